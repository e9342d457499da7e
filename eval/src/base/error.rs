//! Errors, and other people's text made safe for a terminal.

use std::fmt;

use statepack::__private::Escaped;

/// The most characters of other people's text that a message quotes.
const LONGEST_QUOTE: usize = 200;

/// Why a task could not be built, or a file read or written. The message names the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Error(printable(&message.to_string()))
    }

    pub(crate) fn at(place: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::new(format_args!("{place}: {cause}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// The start of a text, escaped.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => printable(&text[..end]) + "...",
        None => printable(text),
    }
}

/// Escapes whatever could move the cursor, reorder a line or hide in it.
pub(crate) fn printable(text: &str) -> String {
    Escaped(text).to_string()
}
