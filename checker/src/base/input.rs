//! Input files, which are bounded and may be in any Unicode encoding. None of it is stable.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::unicode::Encoding;

const LARGEST_FILE_MIB: u64 = 256;
const LARGEST_FILE: u64 = LARGEST_FILE_MIB << 20;

/// Whether a path stands for stdin or stdout.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Reads a file of up to 256 MiB, or stdin for `-`.
pub fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is larger than the limit of {LARGEST_FILE_MIB} MiB"));
    let mut bytes = Vec::new();
    let source: Box<dyn Read> = if is_standard_stream(path) {
        Box::new(io::stdin())
    } else {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        if length > LARGEST_FILE {
            return Err(too_large());
        }
        bytes.try_reserve_exact(length as usize)?;
        Box::new(file)
    };
    if source.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE {
        return Err(too_large());
    }
    bytes.shrink_to_fit();
    Ok(bytes)
}

/// UTF-8, UTF-16 or UTF-32, with or without a byte-order mark. The text may not grow beyond 256 MiB.
pub fn decode(bytes: &[u8]) -> io::Result<Cow<'_, str>> {
    let too_large = || io::Error::other(format!("as UTF-8, it is larger than the limit of {LARGEST_FILE_MIB} MiB"));
    Encoding::of(bytes).decode(bytes, LARGEST_FILE as usize).ok_or_else(too_large)
}
