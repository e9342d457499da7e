//! XML files, and errors that say where in one they are.

use std::fmt::Display;
use std::path::Path;

use roxmltree::{Document, Error, ParsingOptions};

pub(super) type Element<'a> = roxmltree::Node<'a, 'a>;

/// Elements, comments and runs of text. Each takes about 70 bytes of memory.
const MOST_NODES: u32 = 20_000_000;
/// An error shows so much of a name or a value.
const MOST_QUOTED: usize = 100;

pub(in crate::net) fn text_of_file(path: &Path) -> Result<String, String> {
    std::fs::read_to_string(path).map_err(|error| error.to_string())
}

pub(super) fn parse(text: &str) -> Result<Document<'_>, String> {
    let options = ParsingOptions { allow_dtd: false, nodes_limit: MOST_NODES, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| match error {
        Error::DtdDetected => "it has a DOCTYPE, which could define entities: remove it".into(),
        Error::NodesLimitReached => format!("it has more than the limit of {MOST_NODES} XML nodes"),
        error => format!("it is not well-formed XML: {error}"),
    })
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

/// The text directly inside an element, with each run of white space as one space, and none at the ends.
pub(super) fn text(element: Element<'_>) -> String {
    let whole: String = element.children().filter(Element::is_text).filter_map(|part| part.text()).collect();
    whole.split_whitespace().collect::<Vec<_>>().join(" ")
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

fn shorten(text: &str) -> String {
    text.char_indices().nth(MOST_QUOTED).map_or(text.into(), |(end, _)| format!("{}...", &text[..end]))
}

/// A problem, with the position of an element. It reads the file from the start, so it is only for errors.
pub(super) fn at(element: Element<'_>, problem: impl Display) -> String {
    let position = element.document().text_pos_at(element.range().start);
    format!("line {}, column {}: {problem}", position.row, position.col)
}
