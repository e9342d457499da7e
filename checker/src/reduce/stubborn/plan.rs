//! All that is worked out about a model before its stubborn sets are chosen.

use std::fmt;

use super::graph::{Graph, NodeId};
use crate::program::BlockTest;

pub(crate) struct Plan {
    pub(super) graph: Graph,
    /// How to tell where each condition is true. Its parts come before it.
    pub(super) conditions: Vec<(NodeId, Test)>,
    pub(super) source: Source,
    /// Whether a set must have a key.
    pub(super) needs_key: bool,
}

pub(super) enum Test {
    Declared(BlockTest),
    /// True if these bits hold one of the values, or else if they hold none.
    Bits {
        bits: Vec<usize>,
        values: Vec<u32>,
        is_negated: bool,
    },
    /// Its inputs decide.
    Parts,
}

pub(super) enum Source {
    /// The conditions tell where each instance is enabled, and nothing faults.
    Declared {
        /// Each check, and the condition that decides it. Where that is false, it must not be out.
        goals: Vec<(usize, NodeId)>,
    },
    /// Only running an instance tells.
    Footprints {
        /// Each check, and the group that may change its answer.
        writers: Vec<(usize, NodeId)>,
        /// For each instance, the words and bits that it may write, from the least significant in the order of states.
        /// It is empty for one that can be no key.
        digits: Vec<Vec<(usize, u64)>>,
        /// Whether a key must lead up in that order.
        has_proviso: bool,
    },
}

impl Plan {
    /// The plan without its proviso against ignoring, which is sound only for a graph in which no cycle ignores.
    pub(crate) fn set_proviso(&mut self, is_needed: bool) {
        if let Source::Footprints { has_proviso, .. } = &mut self.source {
            *has_proviso = is_needed;
        }
    }

    pub(super) fn has_proviso(&self) -> bool {
        matches!(self.source, Source::Footprints { has_proviso: true, .. })
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan").field("nodes", &self.graph.nodes.len()).finish_non_exhaustive()
    }
}
