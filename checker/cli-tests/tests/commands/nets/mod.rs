//! Petri nets: reading them and their formulas, and every command on them.

mod commands;
mod formulas;
mod pnml;
mod runs;

use std::fs;

use statepack::net::Net;
use tempfile::TempDir;

use crate::{Ran, command};

const MANUAL: &str = include_str!("../../../../../docs/nets.md");

/// The block of the manual with this name after its language.
fn block(name: &str) -> &'static str {
    let (_, rest) = MANUAL.split_once(&format!(" {name}\n")).unwrap();
    rest.split_once("```").unwrap().0
}

/// Three coins, of which a cup costs two, and returning it gives one back.
fn cups() -> Net {
    Net::parse(block("cups.pnml")).unwrap()
}

fn pnml(objects: &str) -> String {
    format!("<pnml><net id='n'><page id='top'>{objects}</page></net></pnml>")
}

fn place(id: &str, tokens: u32) -> String {
    format!("<place id='{id}'><initialMarking><text>{tokens}</text></initialMarking></place>")
}

fn arc(source: &str, target: &str, weight: u32) -> String {
    format!("<arc source='{source}' target='{target}'><inscription><text>{weight}</text></inscription></arc>")
}

/// A formula file, from the short form `name(part, part)`. A bare number is a constant, and `#p` counts tokens.
fn formula_file(formulas: &[(&str, &str)]) -> String {
    let property = |(id, short): &(&str, &str)| {
        let (mut xml, mut open) = (String::new(), Vec::new());
        for piece in short.split_inclusive(['(', ',', ')']).map(str::trim) {
            let word = piece.trim_end_matches(['(', ',', ')']);
            xml += &match word.chars().next() {
                None => String::new(),
                _ if piece.ends_with('(') => {
                    open.push(word);
                    format!("<{word}>")
                }
                Some('#') => format!("<tokens-count><place>{}</place></tokens-count>", &word[1..]),
                Some('-' | '0'..='9') => format!("<integer-constant>{word}</integer-constant>"),
                _ if matches!(open.last(), Some(&("place" | "transition" | "strength"))) => word.into(),
                _ => format!("<{word}/>"),
            };
            if piece.ends_with(')') {
                xml += &format!("</{}>", open.pop().unwrap());
            }
        }
        format!("<property><id>{id}</id><description>A test</description><formula>{xml}</formula></property>\n")
    };
    format!("<property-set>\n{}</property-set>", formulas.iter().map(property).collect::<String>())
}

/// A folder in which commands run. It starts with the manual's two files.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Folder(tempfile::tempdir().unwrap());
        ["cups.pnml", "cups.xml"].into_iter().for_each(|name| _ = folder.write(name, block(name)));
        folder
    }

    /// Returns the whole path.
    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.0.path().join(name);
        fs::write(&path, content).unwrap();
        path.to_str().unwrap().into()
    }

    fn run(&self, arguments: &str) -> Ran {
        Ran::of(command(arguments).current_dir(&self.0).spawn().unwrap())
    }
}
