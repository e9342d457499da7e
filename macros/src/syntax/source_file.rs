//! The file in which some tokens were written.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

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

/// Whether the sources around the attribute may implement `Index`. They may if they cannot be read.
pub fn crate_mentions_index() -> bool {
    // An editor keeps the macro loaded while files change.
    const FRESH: Duration = Duration::from_secs(5);
    thread_local!(static LAST: RefCell<Option<(PathBuf, Instant, bool)>> = const { RefCell::new(None) });
    if cfg!(test) {
        return false;
    }
    let file = path(Span::call_site()).and_then(|file| std::path::absolute(file).ok()).unwrap_or_default();
    let is_top = |folder: &&Path| folder.with_file_name("Cargo.toml").exists();
    let Some(top) = file.ancestors().find(is_top) else { return true };
    LAST.with_borrow_mut(|last| {
        last.take_if(|(known, at, _)| known != top || at.elapsed() > FRESH);
        last.get_or_insert_with(|| (top.to_owned(), Instant::now(), mentions_index(top))).2
    })
}

/// An `Index` must be named to be implemented, if only in an import.
fn mentions_index(path: &Path) -> bool {
    if let Ok(entries) = path.read_dir() {
        return entries.flatten().any(|entry| mentions_index(&entry.path()));
    }
    let has_it = |text: String| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == "Index");
    path.extension().is_some_and(|it| it == "rs") && std::fs::read_to_string(path).map_or(true, has_it)
}
