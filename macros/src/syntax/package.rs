//! What the other files of the model's package may do to arrays.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use proc_macro2::Span;

use super::source_file;

/// An editor keeps the macro loaded while files change, so an answer is kept only this long.
const FRESH: Duration = Duration::from_secs(5);

/// Whether the package may have an `Index` or an `iter` of its own for arrays. It may if it cannot be read.
///
/// The files that count are those under `src`, and those under the model's own top folder, such as `tests`.
pub fn may_extend_arrays() -> bool {
    thread_local!(static LAST: RefCell<Option<(PathBuf, Instant, bool)>> = const { RefCell::new(None) });
    if cfg!(test) {
        return false;
    }
    let file = source_file::path(Span::call_site()).and_then(|file| std::path::absolute(file).ok()).unwrap_or_default();
    let Some(top) = file.ancestors().find(|folder| folder.with_file_name("Cargo.toml").exists()) else { return true };
    LAST.with_borrow_mut(|last| {
        last.take_if(|(known, at, _)| known != top || at.elapsed() > FRESH);
        let is_extended = || any_file(top) || any_file(&top.with_file_name("src"));
        last.get_or_insert_with(|| (top.to_owned(), Instant::now(), is_extended())).2
    })
}

fn any_file(path: &Path) -> bool {
    if let Ok(entries) = path.read_dir() {
        return entries.flatten().any(|entry| any_file(&entry.path()));
    }
    path.extension().is_some_and(|it| it == "rs") && std::fs::read_to_string(path).map_or(true, |it| extends(&it))
}

fn extends(source: &str) -> bool {
    let text = String::from_iter(source.split_whitespace());
    ["Index<", "Index::<", "Indexas"].iter().any(|it| text.contains(it))
        || text.contains("trait") && ["fniter(", "fniter<"].iter().any(|it| text.contains(it))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_an_implementation_or_a_trait_extends_arrays() {
        for (source, is_extended) in [
            ("impl ops::Index <Key> for [Node; 2] {}", true),
            ("use std::ops::Index as At;", true),
            ("trait Slots { fn iter(&self); }", true),
            ("/// Index of a node.\nimpl Ring { fn iter(&self) {} }", false),
        ] {
            assert_eq!(super::extends(source), is_extended, "{source}");
        }
    }
}
