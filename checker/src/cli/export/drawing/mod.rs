//! The graph that a search counted, walked again on the plain methods and marked with what its report found.
//!
//! A node shows the fields that differ between states. Initial states get a heavier border, and states with a
//! successor that is not drawn get a dashed one. Failing states and the steps of counterexamples are red, and a loop is
//! dashed. A state that the search did not count is drawn only if a counterexample reaches it.

mod numbering;
mod walk;

use std::collections::HashMap;

use serde::Serialize;

use crate::api::{AnyModel, AnyState};
use crate::base::Count;
use crate::cli::finding::{Finding, brief_doubts, cut_off, shortfall};
use crate::cli::step::Field;
use crate::verdict::Report;

#[derive(Serialize)]
pub(in crate::cli) struct Drawing {
    /// The counted states in breadth-first order, then the others.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// How many transitions from the counted states the edges stand for.
    pub transitions: u64,
    /// Each way in which the drawing differs from the report's counts.
    pub differences: Vec<String>,
    /// Lines to print under a graph that has no report beside it.
    #[serde(skip)]
    pub caption: Vec<String>,
}

#[derive(Serialize)]
pub(in crate::cli) struct Node {
    /// Zero for an initial state.
    pub depth: u64,
    pub fields: Vec<Field>,
    /// Whether those leave out some that are zero.
    pub hides_zeros: bool,
    /// What goes wrong in this state.
    pub problems: Vec<String>,
    /// Whether it is among the report's states.
    pub is_counted: bool,
    /// Whether it has successors that are not drawn.
    pub is_cut: bool,
    /// Whether it fails a constraint, and so is not expanded.
    pub is_beyond: bool,
}

/// Every instance that leads from one state to another.
#[derive(Serialize)]
pub(in crate::cli) struct Edge {
    pub from: usize,
    pub to: usize,
    pub labels: Vec<String>,
    pub role: Role,
}

/// An edge's part in the counterexamples.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::cli) enum Role {
    None,
    Trace,
    Loop,
}

/// The steps from the counted states, by where they lead. One that faults is no transition.
#[derive(Default)]
struct Transitions {
    drawn: u64,
    uncounted: u64,
    cut_off: u64,
    faulting: u64,
}

impl Drawing {
    /// The states that a report counts, and the first `max_depth` steps of its counterexamples.
    pub fn new(model: &AnyModel, report: &Report<AnyState>, max_depth: u64) -> Self {
        let failures: Vec<_> = Finding::all(report).into_iter().filter(Finding::is_failure).collect();
        let (nodes, edges, transitions) = walk::walk(&*model.program, report, &failures, max_depth);
        let differences = differences(report, &nodes, &transitions);
        let caption = failures.iter().flat_map(|it| [it.headline.clone()].into_iter().chain(it.remarks()));
        let caption = caption.chain(shortfall(report)).chain(cut_off(report)).chain(differences.iter().cloned());
        let constant = if nodes.len() > 1 { ", or the same in every state," } else { "" };
        let zeros =
            nodes.iter().any(|node| node.hides_zeros).then(|| format!("Fields that are 0{constant} are left out"));
        let caption = caption.chain(zeros).chain(brief_doubts(report)).collect();
        Drawing { nodes, edges, transitions: transitions.drawn, differences, caption }
    }

    /// The lines of each node: its fields, less those that are the same in every node, and then its problems.
    pub fn node_lines(&self) -> impl Iterator<Item = (&Node, Vec<String>)> {
        let mut counts = HashMap::<_, usize>::new();
        for field in self.nodes.iter().flat_map(|node| &node.fields) {
            *counts.entry((&field.path, &field.value)).or_default() += 1;
        }
        self.nodes.iter().map(move |node| {
            let shown = node.fields.iter().filter(|it| counts[&(&it.path, &it.value)] < self.nodes.len().max(2));
            let fields = shown.map(|field| format!("{} = {}", field.path, field.value));
            let why = if node.is_beyond { "(beyond a constraint)" } else { "(not counted)" };
            let fields = fields.chain((!node.is_counted).then(|| why.into()));
            (node, fields.chain(node.problems.iter().map(|problem| format!("✗ {problem}"))).collect())
        })
    }
}

fn differences(report: &Report<AnyState>, nodes: &[Node], transitions: &Transitions) -> Vec<String> {
    let counted = |count: u64, noun, what| (count > 0).then(|| format!("{} {what}", Count(count, noun)));
    let missing = [
        counted(transitions.uncounted, "transition", "into the part that was not searched"),
        counted(transitions.cut_off, "transition", "that constraints cut off"),
        counted(transitions.faulting, "faulting step", "that no count includes"),
    ];
    let added = nodes.iter().filter(|node| !node.is_counted).count() as u64;
    let added =
        counted(added, "state", "that a counterexample reaches").map(|it| format!("Drawn but not counted: {it}"));
    let renamed =
        "Each state stands for all its renamings, so an arrow may lead to a renaming of the state that is shown";
    let lines = missing.into_iter().flatten().map(|it| format!("Not drawn: {it}")).chain(added);
    lines.chain(report.is_reduced().then(|| renamed.into())).collect()
}
