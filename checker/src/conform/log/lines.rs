//! Cuts a stream of bytes into lines of text.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};

use crate::base::unicode::Encoding;

const LONGEST_MIB: usize = 16;
const LONGEST: usize = LONGEST_MIB << 20;
const BUFFER: usize = 64 << 10;

pub(super) struct Lines<R> {
    reader: BufReader<Chain<Cursor<Vec<u8>>, R>>,
    encoding: Encoding,
    bytes: Vec<u8>,
}

impl<R: Read> Lines<R> {
    pub fn new(mut reader: R) -> io::Result<Self> {
        let mut start = Vec::new();
        reader.by_ref().take(4).read_to_end(&mut start)?;
        let encoding = Encoding::of(&start);
        Ok(Lines {
            reader: BufReader::with_capacity(BUFFER, Cursor::new(start).chain(reader)),
            encoding,
            bytes: vec![],
        })
    }

    /// The next line with its line break, which only the last may lack. It is empty at the end.
    pub fn next_line(&mut self) -> io::Result<Cow<'_, str>> {
        let (bytes, unit) = (&mut self.bytes, self.encoding.unit());
        bytes.clear();
        while !self.encoding.ends_line(bytes) && bytes.len() <= LONGEST {
            if self.reader.by_ref().take((LONGEST + 1 - bytes.len()) as u64).read_until(b'\n', bytes)? == 0 {
                break;
            }
            // In a wider encoding, that byte is part of a code unit, which may not be a line feed.
            let rest = bytes.len().next_multiple_of(unit) - bytes.len();
            if rest > 0 {
                self.reader.by_ref().take(rest as u64).read_to_end(bytes)?;
            }
        }
        let text = Some(bytes).filter(|it| it.len() <= LONGEST).and_then(|it| self.encoding.decode(it, LONGEST));
        text.ok_or_else(|| io::Error::other(format!("it is longer than the limit of {LONGEST_MIB} MiB")))
    }
}
