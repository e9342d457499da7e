//! What a search saw.

use std::sync::Arc;
use std::time::Duration;

use super::findings::Findings;
use crate::base::{Budget, Lease, Limit};
use crate::engine::options::Options;
use crate::engine::peers::Member;
use crate::program::Outline;
use crate::store::History;

/// Its counts cover whole levels only.
#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) states: u64,
    pub(crate) depth: u64,
    /// The size of each of the first levels.
    pub(crate) levels: Vec<u64>,
    /// How often each rule fired, and last how many steps were cut off if there are constraints.
    pub(crate) fired: Vec<u64>,
    /// The bits of a state that some step changes.
    pub(crate) changed: Vec<u64>,
    /// Whether no state is left unexpanded.
    pub(crate) is_exhaustive: bool,
    /// Whether some level was stored as the roots of a tree.
    pub(crate) was_compressed: bool,
    /// Whether some level had tables to take its steps.
    pub(crate) had_tables: bool,
    pub(crate) limit: Option<Limit>,
    pub(crate) findings: Findings,
    pub(crate) warnings: Vec<String>,
    pub(crate) budget: Arc<Budget>,
    /// Whether the graph is known to fit the budget. That of a checkpoint may have been searched with a larger one.
    pub(super) has_fitted: bool,
    /// What remains of the timeout, which loading a checkpoint and rebuilding a trace do not use up.
    pub(crate) time_left: Option<Duration>,
    /// What each process of a cluster did.
    pub(crate) members: Vec<Member>,
    /// In a cluster, the memory set aside for successors on their way, unless the budget refused it.
    pub(super) in_flight: Option<Lease>,
    /// In a cluster, this member's states in the levels that are whole.
    pub(super) stored: u64,
    /// `states`, and those of a level that was cut short.
    pub(super) expanded: u64,
    pub(super) widest_level: u64,
    /// Every level if a property is about paths, and else only those of a small graph.
    pub(crate) history: History,
}

impl Outcome {
    pub(super) fn new(outline: &Outline, options: &Options, budget: Arc<Budget>, history: History) -> Self {
        let in_flight = budget.lease(options.peers.partition.as_ref().map_or(0, |own| own.bytes_in_flight())).ok();
        let fired = vec![0; outline.counters()];
        Outcome { fired, in_flight, budget, history, has_fitted: true, ..Outcome::default() }
    }
}
