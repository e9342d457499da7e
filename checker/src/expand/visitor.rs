//! What the firing loop tells its caller.

use std::ops::ControlFlow;

use crate::base::{Column, LaneSet, Vectors};
use crate::program::{Site, Tally};
use crate::reduce::Reducer;
use crate::store::{Block, Subtree};

/// Among fewer lanes than this, looking for a step that changes nothing costs more than storing its successor.
const FEW_LANES: usize = 32;

/// Takes the results of expanding a block. Its methods must be inlined to use the loop's vectors.
pub(crate) trait Visitor {
    /// An instance has fired. `Break` leaves the remaining ones unfired.
    fn fired(&mut self, vectors: impl Vectors, fired: Fired) -> ControlFlow<()>;

    /// A guard diagram shows that an instance is enabled in these lanes. Returns whether that is all that is needed.
    #[inline(always)]
    fn counts_unfired(&mut self, _rule: usize, _instance: usize, _enabled: LaneSet) -> bool {
        false
    }

    /// Whether an instance is known to be enabled wherever its guard passes in this block, and needs only counting.
    #[inline(always)]
    fn needs_only_guard(&self, _instance: usize) -> bool {
        false
    }

    /// A rule or property faults in some lanes.
    fn fault(&mut self, _site: Site, _states: &[Column], _lanes: LaneSet) {}

    #[inline(always)]
    fn wants_witness(&self, _check: usize) -> bool {
        true
    }

    /// Some lanes refute a check if `is_violation`, and else make it true.
    fn witness(&mut self, _check: usize, _is_violation: bool, _states: &[Column], _lanes: LaneSet) {}
}

impl<F: FnMut(Fired) -> ControlFlow<()>> Visitor for F {
    #[inline(always)]
    fn fired(&mut self, _: impl Vectors, fired: Fired) -> ControlFlow<()> {
        self(fired)
    }
}

/// What one instance made of a block.
pub(crate) struct Fired<'a> {
    pub(crate) rule: usize,
    pub(crate) instance: usize,
    /// The block that is being expanded, or some of its lanes packed together.
    pub(crate) block: &'a Block,
    /// The lanes that were packed together, if any were.
    pub(crate) picked: Option<&'a [u8]>,
    /// If it is set, `from` and `to` may have only the words that it writes.
    pub(crate) subtree: Option<&'a Subtree>,
    /// The states of `block`, and the successor of each. A lane that is disabled or faults keeps its own state.
    pub(crate) from: &'a [Column],
    pub(crate) to: &'a mut [Column],
    pub(crate) marks: &'a Column,
    pub(crate) tally: Tally,
    pub(super) reducer: Option<&'a mut Reducer>,
}

impl Fired<'_> {
    /// Returns the lanes whose state the step changed, and turns their successors into states that can be stored.
    ///
    /// With a subtree, some lanes in which the step changed nothing may be among them.
    #[inline(always)]
    pub(crate) fn successors(&mut self, vectors: impl Vectors) -> LaneSet {
        if self.tally.yes == 0 {
            return LaneSet::default();
        }
        if let Some(subtree) = self.subtree {
            let (lanes, mut same) = (self.block.lanes, LaneSet::first(self.block.lanes));
            if self.tally.yes == lanes && lanes < FEW_LANES {
                return same;
            }
            for &word in &subtree.written_words {
                same = same.without(LaneSet::differing(vectors, lanes, &self.from[word..=word], &self.to[word..=word]));
            }
            return LaneSet::first(lanes).without(same);
        }
        let changed = LaneSet::differing(vectors, self.block.lanes, self.from, self.to);
        if let Some(reducer) = &mut self.reducer {
            reducer.reduce(self.to, changed);
        }
        changed
    }
}

/// Successors of a block under one instance.
#[derive(Clone, Copy)]
pub(crate) struct Successors<'a> {
    pub(crate) instance: usize,
    pub(crate) from: &'a [Column],
    pub(crate) to: &'a [Column],
    pub(crate) lanes: &'a [u8],
}
