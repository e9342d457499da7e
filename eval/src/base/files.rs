//! Whole files in and out, where `-` is a standard stream.

use std::path::Path;

use statepack::cli::files;

use super::error::Error;

/// Reads a file of up to 256 MiB and parses it. Any error starts with the file's name.
pub(crate) fn read_with<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, Error>) -> Result<T, Error> {
    let name = if files::is_standard_stream(path) { "stdin".into() } else { path.to_string_lossy() };
    let bytes = files::read_bounded(path).map_err(|error| Error::at(&name, error))?;
    parse(&bytes).map_err(|error| Error::at(&name, error))
}

pub(crate) fn write_whole(path: &Path, text: &str) -> Result<(), Error> {
    files::write_whole(path, text).map_err(Error::new)
}
