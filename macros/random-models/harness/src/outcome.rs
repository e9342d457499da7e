//! What two searches of one model must agree on.

use statepack::{Report, Verdict};

/// Where a search stops.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// It stops before the level that would take it above this many states.
    pub states: usize,
    /// Whether it goes past the level of the first violation or fault.
    pub keep_going: bool,
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub verdict: Verdict,
    pub is_whole: bool,
    pub states: u64,
    pub depth: u64,
    /// The transitions of each rule.
    pub firings: Vec<u64>,
    /// The verdict on each property, and the steps in its trace.
    pub properties: Vec<(Verdict, Option<usize>)>,
    /// The steps to the nearest fault.
    pub fault: Option<usize>,
}

impl Outcome {
    pub fn of<M>(report: &Report<M>) -> Self {
        let properties = report.properties().iter();
        Outcome {
            verdict: report.verdict(),
            is_whole: report.is_whole(),
            states: report.states(),
            depth: report.depth(),
            firings: report.firings().map(|(_, fired)| fired).collect(),
            properties: properties.map(|each| (each.verdict(), each.trace().map(|trace| trace.steps()))).collect(),
            fault: report.fault().map(|fault| fault.trace().steps()),
        }
    }
}
