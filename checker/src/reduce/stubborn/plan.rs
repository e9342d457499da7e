//! All that is worked out about a model before its stubborn sets are chosen.

use std::fmt;

use super::graph::{Graph, NodeId};
use crate::program::BlockTest;

/// The most operations on the planes of a block that one test may take.
const MOST_OPERATIONS: usize = 96;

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
        /// One for each instance.
        effects: Vec<Effect>,
        /// Whether a key must lead up in that order.
        has_proviso: bool,
    },
}

/// What decides whether an instance may be a key. Bits are given with the index of their word.
pub(super) struct Effect {
    /// Those that it may write, from the least significant in the order of states. It is empty if it is never a key.
    pub(super) digits: Vec<(usize, u64)>,
    /// Those of them that a check reads. Where it changes any, it is a key only if none of these groups is out.
    pub(super) checked: Vec<(usize, u64)>,
    pub(super) fellow_writers: Vec<NodeId>,
}

impl Test {
    /// Given whether it is true of each value of these bits. There is none if it would be slow.
    pub(super) fn of_table(bits: &[usize], table: &[bool]) -> Option<Self> {
        let is_negated = 2 * table.iter().filter(|&&it| it).count() > table.len();
        let values = Vec::from_iter((0..).zip(table).filter(|&(_, &it)| it != is_negated).map(|(value, _)| value));
        (values.len() * bits.len() <= MOST_OPERATIONS).then(|| Test::Bits { bits: bits.to_vec(), values, is_negated })
    }
}

impl Plan {
    /// Without its proviso against ignoring, it is sound only for a graph in which no cycle ignores.
    pub(crate) fn set_proviso(&mut self, is_needed: bool) {
        if let Source::Footprints { has_proviso, .. } = &mut self.source {
            *has_proviso = is_needed;
        }
    }

    /// The conditions of a guard that have tests. With footprints, one more follows them and stands for the rest.
    #[inline(always)]
    pub(super) fn tested_guard(&self, instance: usize) -> &[NodeId] {
        let guard = &self.graph.nodes[instance].inputs;
        &guard[..guard.len() - usize::from(matches!(self.source, Source::Footprints { .. }))]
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
