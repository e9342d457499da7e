//! The file in which some tokens were written.

use std::path::PathBuf;

use proc_macro2::Span;

/// A model in a page of documentation has no file of Rust.
pub fn path(span: Span) -> Option<PathBuf> {
    let path = proc_macro::is_available().then(|| span.unwrap().local_file())??;
    path.extension().is_some_and(|it| it == "rs").then_some(path)
}

/// The text of the file that has the attribute, or none if it cannot be read.
pub fn text() -> String {
    path(Span::call_site()).and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default()
}
