//! The Unicode encodings of a JSON or XML file.

use std::borrow::Cow;
use std::char::REPLACEMENT_CHARACTER;

#[derive(Clone, Copy)]
pub(crate) enum Encoding {
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
    Utf32(fn([u8; 4]) -> u32),
}

impl Encoding {
    /// With or without a byte-order mark: such a file starts with ASCII, so the zeros in its first four bytes tell which.
    pub(crate) fn of(start: &[u8]) -> Self {
        match start {
            [0xff, 0xfe, 0, 0, ..] | [1..=255, 0, 0, 0, ..] => Encoding::Utf32(u32::from_le_bytes),
            [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=255, ..] => Encoding::Utf32(u32::from_be_bytes),
            [0xff, 0xfe, ..] | [1..=255, 0, ..] => Encoding::Utf16(u16::from_le_bytes),
            [0xfe, 0xff, ..] | [0, 1..=255, ..] => Encoding::Utf16(u16::from_be_bytes),
            _ => Encoding::Utf8,
        }
    }

    /// The bytes in a code unit.
    #[cfg(feature = "logs")]
    pub(crate) fn unit(self) -> usize {
        match self {
            Encoding::Utf8 => 1,
            Encoding::Utf16(_) => 2,
            Encoding::Utf32(_) => 4,
        }
    }

    /// Whether the last whole code unit is a line feed.
    #[cfg(feature = "logs")]
    pub(crate) fn ends_line(self, bytes: &[u8]) -> bool {
        match self {
            Encoding::Utf8 => bytes.ends_with(b"\n"),
            Encoding::Utf16(unit) => bytes.as_chunks().0.last().is_some_and(|&last| unit(last) == u16::from(b'\n')),
            Encoding::Utf32(unit) => bytes.as_chunks().0.last().is_some_and(|&last| unit(last) == u32::from(b'\n')),
        }
    }

    /// The text, unless it grows beyond so many bytes. Other bytes, as a Windows code page leaves in prose, become U+FFFD.
    pub(crate) fn decode(self, bytes: &[u8], most: usize) -> Option<Cow<'_, str>> {
        match self {
            Encoding::Utf32(unit) => collect(bytes.as_chunks().0.iter().map(|&quad| char::from_u32(unit(quad))), most),
            Encoding::Utf16(unit) => {
                collect(char::decode_utf16(bytes.as_chunks().0.iter().map(|&pair| unit(pair))).map(Result::ok), most)
            }
            Encoding::Utf8 => str::from_utf8(bytes).ok().map(Cow::Borrowed).or_else(|| {
                let characters = bytes.utf8_chunks().flat_map(|chunk| {
                    chunk.valid().chars().map(Some).chain((!chunk.invalid().is_empty()).then_some(None))
                });
                collect(characters, most)
            }),
        }
    }
}

fn collect(characters: impl Iterator<Item = Option<char>>, most: usize) -> Option<Cow<'static, str>> {
    let mut text = String::new();
    for character in characters {
        text.push(character.unwrap_or(REPLACEMENT_CHARACTER));
        if text.len() > most {
            return None;
        }
    }
    text.shrink_to_fit();
    Some(text.into())
}
