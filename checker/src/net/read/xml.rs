//! XML files, and errors that say where in one they are.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Display;
use std::io;
use std::path::Path;

use roxmltree::{Document, Error, ParsingOptions};

use crate::input;

pub(super) type Element<'a> = roxmltree::Node<'a, 'a>;

/// Elements, comments and runs of text.
const MOST_NODES: u32 = 20_000_000;
/// The parser compares each pair of an element's attributes, and copies the prefixes wherever one is declared.
const MOST_ATTRIBUTES: usize = 200;
const MOST_PREFIXES: usize = 32;
/// An error shows so much of a name or a value.
const MOST_QUOTED: usize = 200;

pub(in crate::net) fn text_of_file(path: &Path) -> io::Result<String> {
    let bytes = input::read_bounded(path)?;
    if bytes.contains(&0) {
        return Ok(input::decode(&bytes)?.into_owned());
    }
    // What is not UTF-16, UTF-32 or UTF-8 is Latin-1, which PIPE and ProM save.
    Ok(String::from_utf8(bytes).unwrap_or_else(|other| other.as_bytes().iter().copied().map(char::from).collect()))
}

pub(super) fn parse(text: &str) -> Result<Document<'_>, String> {
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\x1a');
    if text.trim().is_empty() {
        return Err("the file is empty".into());
    }
    refuse_what_parses_slowly(text)?;
    let options = ParsingOptions { allow_dtd: false, nodes_limit: MOST_NODES, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| match error {
        Error::DtdDetected => "the file has a DOCTYPE, which could define entities and is not supported".into(),
        Error::NodesLimitReached => format!("the file has more than the limit of {MOST_NODES} XML nodes"),
        Error::NoRootNode | Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            format!("line {}: the XML is malformed: the file ends too soon", text.lines().count())
        }
        error => {
            let (position, problem) = (error.pos(), error.to_string());
            let problem = shorten(&problem.replace(&format!(" at {position}"), ""));
            format!("line {}, column {}: the XML is malformed: {problem}", position.row, position.col)
        }
    })
}

fn refuse_what_parses_slowly(text: &str) -> Result<(), String> {
    // An attribute has no `<` in it, and takes at least five bytes.
    let long = text.split('<').filter(|markup| markup.len() > 5 * MOST_ATTRIBUTES && !markup.starts_with(['!', '?']));
    for mut rest in long {
        for count in 1.. {
            let Some(start) = rest.find(['"', '\'', '>']).filter(|&it| !rest[it..].starts_with('>')) else { break };
            rest = rest[start + 1..].split_once(&rest[start..=start]).map_or("", |(_, after)| after);
            if count > MOST_ATTRIBUTES {
                return Err(format!("an element has more than the limit of {MOST_ATTRIBUTES} attributes"));
            }
        }
    }
    let mut prefixes = HashSet::new();
    for declaration in text.split("xmlns:").skip(1) {
        prefixes.insert(declaration.split('=').next());
        if prefixes.len() > MOST_PREFIXES {
            return Err(format!("the file has more than the limit of {MOST_PREFIXES} namespace prefixes"));
        }
    }
    Ok(())
}

/// The name of an element, in whatever namespace.
pub(super) fn tag<'a>(element: Element<'a>) -> &'a str {
    element.tag_name().name()
}

pub(super) fn children<'a>(parent: Element<'a>) -> impl DoubleEndedIterator<Item = Element<'a>> {
    parent.children().filter(Element::is_element)
}

/// The child with this name, of which there may not be two.
pub(super) fn child<'a>(parent: Element<'a>, name: &str) -> Result<Option<Element<'a>>, String> {
    let mut found = children(parent).filter(|&it| tag(it) == name);
    match (found.next(), found.next()) {
        (_, Some(second)) => Err(at(second, format!("{} has a second <{name}>", describe(parent)))),
        (first, None) => Ok(first),
    }
}

/// The text directly inside an element, without comments, or white space at its ends.
pub(super) fn text(element: Element<'_>) -> Cow<'_, str> {
    let mut parts = element.children().filter(Element::is_text).filter_map(|part| part.text());
    match (parts.next().unwrap_or_default(), parts.next()) {
        (only, None) => only.trim().into(),
        (first, Some(second)) => [first, second].into_iter().chain(parts).collect::<String>().trim().to_owned().into(),
    }
}

/// What a label says. The standard puts it in `<text>`, and editors also in `<value>`, in `value`, or directly inside.
pub(super) fn value(label: Element<'_>) -> Cow<'_, str> {
    match children(label).find(|&it| matches!(tag(it), "text" | "value")) {
        Some(holder) => text(holder),
        None => label.attribute("value").map_or_else(|| text(label), |value| value.trim().into()),
    }
}

/// Such as ``place `p1` `` or `<net>`.
pub(super) fn describe(element: Element<'_>) -> String {
    match element.attribute("id") {
        Some(id) => format!("{} {}", shorten(tag(element)), quote(id)),
        None => format!("<{}>", shorten(tag(element))),
    }
}

pub(super) fn quote(text: &str) -> String {
    format!("`{}`", shorten(text))
}

pub(super) fn shorten(text: &str) -> String {
    text.char_indices().nth(MOST_QUOTED).map_or(text.into(), |(end, _)| format!("{}...", &text[..end]))
}

/// A problem, with the position of an element. It reads the file from the start, so it is only for errors.
pub(super) fn at(element: Element<'_>, problem: impl Display) -> String {
    let position = element.document().text_pos_at(element.range().start);
    format!("line {}, column {}: {problem}", position.row, position.col)
}
