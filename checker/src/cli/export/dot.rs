//! A graph in the DOT language of Graphviz.

use super::drawing::{Drawing, Role};
use crate::base::Escaped;

/// Graphviz refuses a quoted string of more than 16,384 bytes, but joins shorter ones.
const LONGEST_PIECE: usize = 2000;

pub(in crate::cli) fn graph(model: &str, drawing: &Drawing) -> String {
    let caption: Vec<_> = [Escaped(model).to_string()].into_iter().chain(drawing.caption.iter().cloned()).collect();
    let mut lines = vec![
        "digraph states {".to_owned(),
        format!("  graph [fontname=\"Helvetica\", fontsize=11, labeljust=l, label={}];", quoted(&caption)),
        "  node [shape=box, style=rounded, fontname=\"Helvetica\", fontsize=10];".to_owned(),
        "  edge [fontname=\"Helvetica\", fontsize=9, color=\"#667085\"];".to_owned(),
    ];
    for (number, (node, text)) in drawing.node_lines().enumerate() {
        let start = if node.depth == 0 { ", peripheries=2" } else { "" };
        let dashed = if node.is_cut { ",dashed" } else { "" };
        let fill =
            if node.problems.is_empty() { "fillcolor=white" } else { "fillcolor=\"#fde3e1\", color=\"#c4271c\"" };
        lines.push(format!("  s{number} [label={}, style=\"rounded,filled{dashed}\", {fill}{start}];", quoted(&text)));
    }
    for edge in &drawing.edges {
        let style = match edge.role {
            Role::None => "",
            Role::Trace => ", color=\"#c4271c\", penwidth=2",
            Role::Loop => ", color=\"#c4271c\", penwidth=2, style=dashed",
        };
        lines.push(format!("  s{} -> s{} [label={}{style}];", edge.from, edge.to, quoted(&edge.labels)));
    }
    lines.join("\n") + "\n}\n"
}

/// Lines, each set flush left. Graphviz reads entities and backslash sequences in a label.
fn quoted(lines: &[String]) -> String {
    let mut text = String::from('"');
    let mut piece_start = 0;
    for line in lines {
        for c in line.chars() {
            if text.len() - piece_start > LONGEST_PIECE {
                text.push_str("\" + \"");
                piece_start = text.len();
            }
            match c {
                '"' | '\\' => text.extend(['\\', c]),
                '&' => text.push_str("&amp;"),
                _ => text.push(c),
            }
        }
        text.push_str("\\l");
    }
    text + "\""
}
