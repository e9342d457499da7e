//! The graph on the page of a report, and the scripts that draw it.

use serde_json::{Value as Json, json};

use crate::api::{AnyModel, AnyState};
use crate::base::Count;
use crate::cli::export::Drawing;
use crate::verdict::Report;

/// A larger graph is left out, because it would be slow to lay out and too dense to read.
const MOST_STATES: u64 = 150;
const MOST_ARROWS: u64 = 600;

/// The page's data for its graph, and the script that defines `graphCard`.
pub(super) fn graph(model: &AnyModel, report: &Report<AnyState>) -> (Json, String) {
    let view = include_str!("graph.js");
    match drawing(model, report) {
        Ok(drawing) => (json!(drawing), [&dagre(), include_str!("layout.js"), view].concat()),
        Err(refusal) => (json!({ "refusal": refusal }), view.to_owned()),
    }
}

/// The error says why there is none.
fn drawing(model: &AnyModel, report: &Report<AnyState>) -> Result<Drawing, String> {
    let too_many = |count, most, noun| {
        let (count, most) = (Count(count, noun), Count(most, noun));
        format!("It has {count}, too many to draw here, where the limit is {most}. The `explore` command walks it.")
    };
    if report.is_order_reduced() {
        return Err("Partial-order reduction left out part of it. The `explore` command walks all of it.".into());
    } else if report.states() > MOST_STATES {
        return Err(too_many(report.states(), MOST_STATES, "state"));
    }
    let drawing = Drawing::new(model, report, u64::MAX);
    match drawing.edges.len() as u64 {
        _ if drawing.nodes.is_empty() => Err("The search counted no state.".into()),
        arrows if arrows > MOST_ARROWS => Err(too_many(arrows, MOST_ARROWS, "arrow")),
        _ => Ok(drawing),
    }
}

/// The layout library, with its licence in place of its closing comments, which name other files.
fn dagre() -> String {
    let (code, _) = include_str!("vendor/dagre.min.js").split_once("/*!").expect("it ends with such a comment");
    [include_str!("vendor/dagre.min.js.LEGAL.txt"), code].concat()
}
