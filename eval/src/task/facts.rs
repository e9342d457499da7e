//! The plain data of a task: its description, its label, and the steps of its traces.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// What a task says about its model. Everything else comes from the checker.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Facts {
    /// The key of the task in prompts and submissions.
    pub id: String,
    /// Such as `IEEE`.
    pub standards_body: String,
    /// The clause that the model follows.
    pub spec_clause: String,
    /// The one `#[always]` property that the task asks about.
    pub property: String,
    /// When that property is true, in terms of the fields.
    pub condition: String,
    /// What the model is of, in a sentence.
    pub setting: String,
    /// The fields of a state, in the model's order.
    pub fields: Vec<Field>,
    /// The behaviour in words, an event an entry.
    pub events: Vec<String>,
    /// The publication that reports the violation.
    pub citation: Option<String>,
    /// What that publication found, in a line.
    pub known_finding: Option<String>,
}

/// A field of a state, as a prompt introduces it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Field {
    /// Its key in a state.
    pub name: String,
    /// The values that it can take, such as `true or false`.
    pub range: String,
    /// What it stands for, or nothing.
    pub meaning: String,
}

/// The ground truth of a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
#[non_exhaustive]
pub enum Label {
    /// Violated, as a cited publication reports.
    KnownCounterexample,
    /// Violated in the model, with no known publication.
    CandidateCounterexample,
    /// True in every reachable state of the model.
    ProvenSafe,
}

/// A state of a trace, and the rule that led to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// None for the initial state.
    pub label: Option<String>,
    /// Each field's value.
    pub state: Map<String, Value>,
}

/// A transition between reachable states.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Edge {
    /// The state before.
    pub from: Map<String, Value>,
    /// The rule.
    pub label: String,
    /// The state after.
    pub to: Map<String, Value>,
}

impl From<Label> for &'static str {
    fn from(label: Label) -> Self {
        match label {
            Label::KnownCounterexample => "KNOWN_COUNTEREXAMPLE",
            Label::CandidateCounterexample => "CANDIDATE_COUNTEREXAMPLE",
            Label::ProvenSafe => "PROVEN_SAFE",
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad((*self).into())
    }
}
