//! Lets tests run the manual's examples that span several code blocks. A crate needs none of this to embed the checker.
//!
//! A block is named by the word after its language. Those with one name are joined into a file of that name.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs, io};

const PAGES: [&str; 3] = ["../../../README.md", "../../../docs/machines.md", "../../../docs/tutorial-conformance.md"];

fn main() -> io::Result<()> {
    let mut files = BTreeMap::<String, String>::new();
    for page in PAGES {
        println!("cargo::rerun-if-changed={page}");
        let mut name = None;
        for line in fs::read_to_string(page)?.lines() {
            if let Some(fence) = line.strip_prefix("```") {
                name = fence.split_once(' ').map(|(_, name)| name);
            } else if let Some(name) = name {
                files.entry(name.to_owned()).or_default().extend([line, "\n"]);
            }
        }
    }
    let folder = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    files.iter().try_for_each(|(name, text)| fs::write(Path::new(&folder).join(name), text))
}
