//! Skips the lookup of a successor that another instance is certain to produce. Most successors are already known, and
//! most of those come from two rules that commute. Transitions and faults are still counted in full.
//!
//! Let instance `j` lead from `p` to `s`, and `i` from `s` to `t`, where `i` ranks below `j`.
//! If `j(i(p)) == t` too, `t` is not looked up.
//!
//! No state is lost: `i(p)` is no deeper than `s`, so either `t` is already known, or `j` leads to it from the same
//! level. So the highest instance that leads from a level to a new state is never skipped.
//!
//! If neither `i` nor `j` writes a bit in the footprint of the other, they commute in every state and are not tested.
//! Such an `i` also does in `s` just what it did in `p`. So if it has never escaped or faulted, it does not in `s`, and
//! a diagram that decides its guard gives the count of its steps. An escape or fault in `p` would have been noted:
//! the guard was true there too, so `i` was fired or counted in this way. States that were loaded from a checkpoint, or
//! found by tables, have no origins by the time that they get here.
//!
//! Other pairs are tested only in a block that has its parents. Parents are kept only while the visited set is in
//! shards, where a lookup is a cache miss and costs more than the test.
//!
//! An instance that is disabled or faults leaves its lane unchanged, so marks need not be read. If `i` does that,
//! the result is `s`, which is not `t`. If `j` does, a match means that `t` is `i(p)`, which is already known.

use super::shared::Shared;
use crate::base::{Column, FastPath, LANES, LaneList, LaneSet, Vectors, gather};
use crate::expand::Fired;
use crate::program::{Outline, Site};
use crate::state::encoding::bits;

/// After a level on which skipping saved under a quarter of the lookups, it is left off for this many levels.
const RESTING_LEVELS: u32 = 6;
/// A compressed search ranks its instances once it has expanded this many times the states that a level would need.
const RANKING_COST: u64 = 2;

/// How many successors were tested, and how many of those needed no lookup.
#[derive(Clone, Copy, Default)]
pub(super) struct Yield {
    pub(super) successors: u64,
    pub(super) skipped: u64,
}

pub(super) struct Skipper {
    halfway: Vec<Column>,
    around: Vec<Column>,
    marks: Column,
    /// `i` might then escape in `p`, and lead to a state that is cut off.
    has_constraints: bool,
    pub(super) tally: Yield,
}

impl Skipper {
    pub(super) fn new(outline: &Outline) -> Self {
        let (columns, has_constraints) = (vec![Column::ZERO; outline.words()], outline.constraints().next().is_some());
        Skipper {
            halfway: columns.clone(),
            around: columns,
            marks: Column::ZERO,
            has_constraints,
            tally: Yield::default(),
        }
    }

    /// Whether all of an instance's successors can be skipped unseen, because it cannot interfere with `j`.
    #[inline(always)]
    pub(super) fn skips_all(&mut self, skipped_after_j: &[u64], instance: usize, enabled: usize) -> bool {
        let skipped = bits::get(skipped_after_j, instance, 1) * enabled as u64;
        self.tally = Yield { successors: self.tally.successors + skipped, skipped: self.tally.skipped + skipped };
        FastPath::Skipping.note_if(skipped > 0);
        skipped > 0
    }

    /// The lanes among `changed` whose successors must be looked up.
    #[inline(always)]
    pub(super) fn needed<'a>(
        &mut self,
        vectors: impl Vectors,
        shared: &Shared,
        fired: &Fired,
        changed: LaneSet,
        list: &'a mut LaneList,
    ) -> &'a [u8] {
        let (block, instance, to) = (fired.block, fired.instance, &*fired.to);
        let Some((found_by, order)) = block.found_by.zip(shared.precedence.as_ref()) else { return changed.list(list) };
        if block.parents(shared.words).is_empty() {
            self.tally.successors += changed.len() as u64;
            return changed.list(list);
        }
        // A step back to the parent needs no lookup either.
        let changed = changed.and(LaneSet::differing(vectors, block.lanes, block.parents(shared.words), to));
        let count = changed.len();
        self.tally.successors += count as u64;
        let is_cheap = |instance| shared.program.runs_lowered(Site::Instance(instance));
        if !(order.is_below(instance, found_by) && is_cheap(instance) && is_cheap(found_by)) || self.has_constraints {
            return changed.list(list);
        }
        let (program, isa, parents) = (shared.program, shared.options.isa, block.parents(shared.words));
        let needed = if 3 * count >= block.lanes {
            program.fire(isa, instance, block.lanes, parents, &mut self.halfway, &mut self.marks);
            program.fire(isa, found_by, block.lanes, &self.halfway, &mut self.around, &mut self.marks);
            changed.and(LaneSet::differing(vectors, block.lanes, &self.around, to)).list(list)
        } else {
            // So few lanes changed that it is cheaper to pack them together first.
            let lanes = changed.list(list);
            gather(parents, lanes, &mut self.around);
            program.fire(isa, instance, count, &self.around, &mut self.halfway, &mut self.marks);
            program.fire(isa, found_by, count, &self.halfway, &mut self.around, &mut self.marks);
            gather(to, lanes, &mut self.halfway);
            let mut positions = [0; LANES + 8];
            let positions = LaneSet::differing(vectors, count, &self.around, &self.halfway).list(&mut positions);
            for (kept, &position) in positions.iter().enumerate() {
                lanes[kept] = lanes[usize::from(position)];
            }
            &mut lanes[..positions.len()]
        };
        self.tally.skipped += (count - needed.len()) as u64;
        needed
    }
}

/// Decides level by level whether to keep what skipping needs.
#[derive(Default)]
pub(super) struct Policy {
    resting: u32,
}

impl Policy {
    pub(super) fn keeps_origins(&mut self, shared: &Shared, expanded: u64, level_size: u64, workers: usize) -> bool {
        self.resting = self.resting.saturating_sub(1);
        // Each worker fills a block for each instance, and blocks that are mostly empty run slowly.
        let groups = (shared.program.outline().instances() * workers) as u64;
        // A compressed block has an origin for each lane, so it waits only until the instances are worth ranking.
        let states = if shared.visited.compressed().is_some() { expanded / RANKING_COST } else { level_size };
        states >= groups * shared.options.tuning.states_to_skip
            // Without parents, skipping costs next to nothing.
            && (self.resting == 0 || !shared.visited.wants_parents())
            && shared.program.has_lowered_code()
            && shared.options.reductions.may_skip_commuting()
    }

    pub(super) fn learn(&mut self, last_level: Yield) {
        if 4 * last_level.skipped < last_level.successors {
            self.resting = RESTING_LEVELS;
        }
    }
}
