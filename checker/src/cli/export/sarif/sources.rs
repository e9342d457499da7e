//! Locations in the source, with paths from the root of the repository.
//!
//! The compiler names a file from the root of its workspace, which may be any folder of the repository. The
//! workspace is found at run time, since a folder in the binary would make each build depend on where it was made.

use std::cell::RefCell;
use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use crate::program::Annotation;

pub(super) struct Sources {
    /// The file and line where the model comes from, which is all the source that a machine built at run time has.
    entry: (String, u32),
    uris: RefCell<HashMap<String, String>>,
}

impl Sources {
    pub fn new(entry: (String, u32)) -> Self {
        Sources { entry, uris: RefCell::default() }
    }

    pub fn location(&self, place: Option<&Annotation>) -> Json {
        let (file, line) = place.map_or((&*self.entry.0, self.entry.1), |it| (it.file, it.line));
        let mut uris = self.uris.borrow_mut();
        let uri = uris.entry(file.into()).or_insert_with(|| {
            // `cargo run` names the package.
            let package = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
            let nearby = [package, env::current_exe().ok(), env::current_dir().ok()];
            uri(&nearby.iter().flatten().find_map(|near| in_repository(file, near)).unwrap_or(file.into()))
        });
        let region = json!({ "startLine": line, "startColumn": 1, "endLine": line });
        json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } })
    }
}

/// The path of a file from the root of its repository, if its workspace has `near` in it.
fn in_repository(file: &str, near: &Path) -> Option<String> {
    // A code host does not follow links.
    let file = near.ancestors().find_map(|workspace| workspace.join(file).canonicalize().ok())?;
    // Cargo marks its own copy of a dependency, which is no part of the user's repository.
    let root = file.ancestors().take_while(|it| !it.join(".cargo-ok").exists()).find(|it| it.join(".git").exists())?;
    Some(file.strip_prefix(root).ok()?.to_string_lossy().into_owned())
}

fn uri(path: &str) -> String {
    let path = path.replace('\\', "/");
    let (mut uri, rest) = match path.as_bytes() {
        [b'/', b'/', ..] => ("file:".to_owned(), &path[..]),
        [b'/', ..] => ("file://".to_owned(), &path[..]),
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => (format!("file:///{}", &path[..2]), &path[2..]),
        _ => (String::new(), &path[..]),
    };
    for byte in rest.bytes() {
        match byte {
            b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => uri.push(byte.into()),
            _ => uri.push_str(&format!("%{byte:02X}")),
        }
    }
    uri
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_path_starts_at_the_repository_wherever_the_workspace_is() {
        let root = tempfile::tempdir().unwrap();
        let at = |path: &str| root.path().join(path);
        for file in [".git", "src/main.rs", "specs/src/main.rs", "specs/lock/src/lib.rs", "dep/.cargo-ok", "dep/lib.rs"]
        {
            fs::create_dir_all(at(file).parent().unwrap()).unwrap();
            fs::write(at(file), "").unwrap();
        }
        let found = |file: &str, package: &str| in_repository(file, &at(package)).map(|path| uri(&path));
        assert_eq!(found("src/main.rs", "").unwrap(), "src/main.rs");
        assert_eq!(found("src/main.rs", "specs").unwrap(), "specs/src/main.rs");
        assert_eq!(found("lock/src/lib.rs", "specs/lock").unwrap(), "specs/lock/src/lib.rs");
        assert_eq!(found("src/../../src/main.rs", "specs").unwrap(), "src/main.rs");
        assert_eq!(found(at("specs/src/main.rs").to_str().unwrap(), "specs").unwrap(), "specs/src/main.rs");
        assert_eq!([found("lib.rs", "dep"), found("src/gone.rs", "specs")], [None, None]);
    }

    #[test]
    fn a_path_of_any_system_becomes_a_uri() {
        for (path, expected) in [
            (r"my specs\src\é#.rs", "my%20specs/src/%C3%A9%23.rs"),
            (r"C:\specs\lib.rs", "file:///C:/specs/lib.rs"),
            (r"\\host\specs\lib.rs", "file://host/specs/lib.rs"),
            ("/specs/lib.rs", "file:///specs/lib.rs"),
            ("ab:c/lib.rs", "ab%3Ac/lib.rs"),
        ] {
            assert_eq!(uri(path), expected);
        }
    }
}
