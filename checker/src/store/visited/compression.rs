//! Decides when a set of wide states holds their roots instead, and moves the states from one tree to another.
//!
//! A state that the tree has no root for stays whole, in the shards. When there are many, the tree is planned again.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::loader::Loader;
use super::{Forms, Shard, Visited};
use crate::base::{Column, Isa, LANES, OutOfMemory, first_lanes, state_in, threads};
use crate::store::frontier::{Block, Builder, count_states};
use crate::store::tree::{Decompressed, Division, Planning, Tree};

/// States of this many words are compressed from the start. Narrower ones first get a chance in a bitmap table.
const WIDE: usize = 4;
/// Narrower states are compressed if each takes more bytes than this. A bitmap table that takes fewer is also faster.
const MANY_BYTES: f64 = 23.0;
/// A tree whose dictionaries take as much is planned again, once the set has grown by this factor.
const PATIENCE: u64 = 8;
/// A tree is planned again once one state in so many has no root, or those take a word for every state.
const FEW_WHOLE: u64 = 16;
/// With this many words, even one level of states without roots is dear. So a tree is planned again as soon as some
/// inner word is down to the last few bits.
const VERY_WIDE: usize = 16;
const LAST_BITS: u32 = 2;
/// If a tree runs out of room before the set has doubled, the next keeps so many more bits free for each code. That
/// ends in a tree that has room for any set.
const CAUTION: u32 = 3;
/// A tree that takes more than whole states would is dropped before it has one part in so many of the budget.
const TOLERATED_SHARE: usize = 32;
/// A tree that is dropped with this many states is not tried again.
const LAST_TRY: u64 = 1 << 14;
/// The most states and words in a sample.
const SAMPLE: (usize, usize) = (1 << 12, 1 << 18);

/// The states that have roots.
pub(crate) struct Compressed {
    pub(crate) tree: Tree,
    pub(crate) roots: Visited,
}

/// Its `u64`s are counts of states.
#[derive(Clone, Copy, Default)]
pub(super) struct Schedule {
    /// No tree is planned before this.
    next_try: u64,
    /// When the memory of the set is next looked at.
    next_look: u64,
    planned_at: u64,
    caution: u32,
}

enum Change {
    NewTree,
    NoTree,
}

impl Visited {
    /// Takes a new tree of dictionaries, or none, if that suits the `states` so far. Returns whether it did. A tree of
    /// components gives way as soon as there is memory for that.
    ///
    /// The two lists must have every compressed block there is, and are rewritten. If memory is short, nothing changes.
    pub(crate) fn review_tree(
        &mut self,
        states: u64,
        [left, next]: [&mut Vec<Block>; 2],
        forms: Forms,
        isa: Isa,
    ) -> bool {
        self.compressed.iter_mut().for_each(|compressed| compressed.tree.tidy());
        let Some(mut change) = self.due_change(states, forms) else { return false };
        let tree = match change {
            Change::NewTree => self.plan(states, left, forms, isa).map(Some),
            Change::NoTree => Ok(None),
        };
        let has_changed = tree.and_then(|tree| self.move_to(tree, states, [left, next], isa)).is_ok();
        // Dictionaries grow severalfold at a time, so one more level could take all the memory.
        if has_changed && self.is_tree_wasteful(states, forms) && self.move_to(None, states, [left, next], isa).is_ok()
        {
            change = Change::NoTree;
        }
        self.schedule.planned_at = states;
        self.schedule.next_try = match change {
            // Small dictionaries are mostly empty, so they may yet pay in a larger set.
            Change::NoTree if has_changed && !forms.is_restless && states < LAST_TRY => states * PATIENCE,
            Change::NoTree if has_changed && !forms.is_restless => u64::MAX,
            _ => states * if has_changed { 1 } else { 2 },
        };
        has_changed
    }

    /// Takes a tree of these components. The frontier is as for `review_tree`.
    pub(crate) fn divide(
        &mut self,
        division: Division,
        states: u64,
        frontier: [&mut Vec<Block>; 2],
        isa: Isa,
    ) -> Result<(), OutOfMemory> {
        self.move_to(Some(Tree::of_components(division, isa, &self.budget)?), states, frontier, isa)?;
        self.schedule = Schedule::default();
        Ok(())
    }

    /// Lets roots take all of a word. If memory is short, nothing changes.
    pub(crate) fn widen_roots(&mut self, states: u64, isa: Isa) -> Result<(), OutOfMemory> {
        let Some(Compressed { tree, roots }) = self.compressed.as_deref_mut() else { return Ok(()) };
        let mut wider = Visited { next_review: roots.next_review, ..Visited::new(64, self.threads, &self.budget) };
        wider.bitmap_table = roots.bitmap_table.take();
        if wider.bitmap_table.is_none() {
            wider.make_room(states as usize)?;
            wider.load_all(roots, isa)?;
        }
        *roots = wider;
        tree.widen();
        Ok(())
    }

    fn due_change(&mut self, states: u64, forms: Forms) -> Option<Change> {
        let words = self.words();
        if self.tree().is_some_and(|tree| tree.components().is_some()) {
            return (states >= self.schedule.next_try).then_some(if words > 1 {
                Change::NewTree
            } else {
                Change::NoTree
            });
        }
        let first = if words >= WIDE { forms.first_tree } else { forms.first_tree.max(forms.first_review) };
        if words == 1 || states < first.max(self.schedule.next_try) {
            return None;
        }
        let is_due = states >= self.schedule.next_look;
        if is_due {
            self.schedule.next_look = 2 * states;
        }
        let Some(Compressed { tree, .. }) = self.compressed.as_deref() else {
            let is_wanted = || forms.is_restless || words >= WIDE || self.bytes_a_state(states) > MANY_BYTES;
            return (is_due && is_wanted()).then_some(Change::NewTree);
        };
        let is_tight = words >= VERY_WIDE && 4 * states >= 5 * self.schedule.planned_at && tree.room() <= LAST_BITS;
        let is_full = is_tight || tree.has_overflowed() && self.whole_states() * FEW_WHOLE.max(words as u64) > states;
        let bytes = (is_due || is_full).then(|| tree.bytes())?;
        let bytes_a_state = bytes as f64 / states as f64;
        if self.is_tree_wasteful(states, forms) {
            Some(Change::NoTree)
        } else if is_full {
            let was_rash = states < 2 * self.schedule.planned_at;
            self.schedule.caution = (self.schedule.caution + CAUTION * u32::from(was_rash)).min(64);
            Some(Change::NewTree)
        } else if forms.is_restless {
            Some(if states.is_multiple_of(3) { Change::NoTree } else { Change::NewTree })
        } else {
            (bytes_a_state > MANY_BYTES && states >= PATIENCE * self.schedule.planned_at).then_some(Change::NewTree)
        }
    }

    /// Whether it has a large tree that takes more memory than whole states would.
    fn is_tree_wasteful(&self, states: u64, forms: Forms) -> bool {
        let bytes = self.tree().filter(|_| !forms.is_restless).map_or(0, Tree::bytes);
        bytes as u64 > 8 * self.words() as u64 * states
            && bytes > forms.tolerated_bytes.min(self.budget.limit() / TOLERATED_SHARE)
    }

    fn whole_states(&self) -> u64 {
        let len = |shard| match &*self.own(shard) {
            Shard::Narrow(narrow) => narrow.len as u64,
            Shard::Wide(wide) => wide.len() as u64,
        };
        (0..self.shards()).map(len).sum()
    }

    /// Up to half of the sample comes from the frontier, which shows best where the search is going.
    fn plan(&self, states: u64, frontier: &[Block], forms: Forms, isa: Isa) -> Result<Tree, OutOfMemory> {
        let words = self.words();
        let half = SAMPLE.0.min(SAMPLE.1 / words) / 2;
        let _lease = self.budget.lease(3 * 8 * words * states.min(2 * half as u64) as usize)?;
        let mut sample = self.sample(states, half);
        if states > half as u64 {
            sample.extend(self.sample_of(frontier, half));
        }
        sample.truncate(2 * half * words);
        let (caution, width) = (self.schedule.caution, forms.inner_bits);
        Planning { sample: &sample, words, states, caution, width }.tree(isa, &self.budget)
    }

    /// About so many of its `states`, end to end.
    pub(crate) fn sample(&self, states: u64, count: usize) -> Vec<u64> {
        let (mut sample, step) = (Vec::new(), states.div_ceil(count as u64) as usize);
        self.for_each_block(0, 1, step, &mut |block| self.add_lanes(&mut sample, block, 1));
        sample
    }

    /// About so many of the states in some blocks, end to end.
    pub(crate) fn sample_of(&self, blocks: &[Block], count: usize) -> Vec<u64> {
        let (mut sample, mut decompressed) = (Vec::new(), Decompressed::default());
        let step = count_states(blocks).div_ceil(count as u64).max(1) as usize;
        for block in blocks.iter().step_by(step.div_ceil(LANES)) {
            self.add_lanes(&mut sample, decompressed.whole(self.tree(), block), step.min(LANES));
        }
        sample
    }

    fn add_lanes(&self, sample: &mut Vec<u64>, block: &Block, step: usize) {
        (0..block.lanes).step_by(step).for_each(|lane| sample.extend(state_in(block.states(self.words()), lane)));
    }

    fn move_to(
        &mut self,
        tree: Option<Tree>,
        states: u64,
        frontier: [&mut Vec<Block>; 2],
        isa: Isa,
    ) -> Result<(), OutOfMemory> {
        let compressed =
            tree.map(|tree| Compressed { roots: Visited::new(tree.root_bits(), self.threads, &self.budget), tree });
        let new = Visited { compressed: compressed.map(Box::new), ..self.emptied() };
        new.compressed.iter().try_for_each(|compressed| compressed.roots.make_room(states as usize))?;
        let (parts, has_failed) = (self.threads.min(1 + states as usize / SAMPLE.0), AtomicBool::new(false));
        threads::share(parts, 0..parts, |part| {
            has_failed.fetch_or(self.copy_part(part, parts, &new, isa).is_err(), Relaxed);
        });
        if has_failed.into_inner() {
            return Err(OutOfMemory);
        }
        let rewritten = [self.rewrite(frontier[0], &new)?, self.rewrite(frontier[1], &new)?];
        frontier.into_iter().zip(rewritten).for_each(|(old, new)| *old = new);
        *self = new;
        Ok(())
    }

    fn copy_part(&self, part: usize, parts: usize, new: &Visited, isa: Isa) -> Result<(), OutOfMemory> {
        let mut roots = Loader::new(new.compressed().map_or(new, |compressed| &compressed.roots), isa);
        let (mut whole, mut inner, mut outcome) = (Loader::new(new, isa), Vec::new(), Ok(()));
        self.for_each_block(part, parts, 1, &mut |block| {
            let (keep_root, keep_whole) = (&mut |root| roots.add(&[root]), &mut |state: &[u64]| whole.add(state));
            outcome = outcome.and_then(|()| new.sort_out(block, &mut inner, keep_root, keep_whole));
        });
        outcome.and_then(|()| roots.finish()).and_then(|()| whole.finish())
    }

    /// The states of some blocks, in the form that this set holds them in.
    pub(crate) fn compress(&self, blocks: &[Block]) -> Result<Vec<Block>, OutOfMemory> {
        self.rewrite(blocks, self)
    }

    /// The same states, as `new` would hold them. They no longer say which instance found them.
    fn rewrite(&self, blocks: &[Block], new: &Visited) -> Result<Vec<Block>, OutOfMemory> {
        let mut roots = Builder::of_roots(usize::MAX, &self.budget);
        let mut whole = Builder::new(self.words(), usize::MAX, &self.budget);
        let (mut decompressed, mut inner, mut rewritten) = (Decompressed::default(), Vec::new(), Vec::new());
        for block in blocks {
            let keep_root = &mut |root| roots.push_root(root, None);
            new.sort_out(decompressed.whole(self.tree(), block), &mut inner, keep_root, &mut |it| {
                whole.push(None, it)
            })?;
        }
        roots.finish(&mut rewritten).and_then(|()| whole.finish(&mut rewritten)).map(|()| rewritten)
    }

    /// Gives each state of a block as its root if it has one, and else whole.
    fn sort_out(
        &self,
        block: &Block,
        inner: &mut Vec<Column>,
        keep_root: &mut dyn FnMut(u64) -> Result<(), OutOfMemory>,
        keep_whole: &mut dyn FnMut(&[u64]) -> Result<(), OutOfMemory>,
    ) -> Result<(), OutOfMemory> {
        let (states, lanes) = (block.states(self.words()), first_lanes(block.lanes));
        let refused = self.tree().map(|tree| tree.compress_whole(states, lanes, inner)).transpose()?;
        lanes.iter().try_for_each(|&lane| match refused {
            Some(refused) if !refused.contains(lane) => keep_root(inner[0].0[usize::from(lane)]),
            _ => keep_whole(&Vec::from_iter(state_in(states, lane.into()))),
        })
    }

    /// Gives back one in `step` of the states of one of so many parts, whole, in no fixed order.
    pub(crate) fn for_each_block(&self, part: usize, parts: usize, step: usize, visit: &mut dyn FnMut(&Block)) {
        let (mut block, mut decompressed) = (Block::scratch(self.words()), Decompressed::default());
        self.for_each_batch(part, parts, step, &mut |states| {
            block.load(states);
            visit(&block);
        });
        if let Some(Compressed { tree, roots }) = self.compressed() {
            roots.for_each_batch(part, parts, step, &mut |roots| {
                tree.decompress(tree.whole(), roots, &mut decompressed);
                visit(&decompressed.block);
            });
        }
    }

    /// The same for what its own table holds, up to a block at a time and end to end.
    fn for_each_batch(&self, part: usize, parts: usize, step: usize, visit: &mut dyn FnMut(&[u64])) {
        let (mut batch, mut passed) = (Vec::new(), 0);
        self.for_each_state(part, parts, |state| {
            passed += 1;
            if passed >= step {
                batch.extend(state.iter().copied());
                passed = 0;
            }
            if batch.len() == LANES * state.len() {
                visit(&batch);
                batch.clear();
            }
        });
        visit(&batch);
    }
}
