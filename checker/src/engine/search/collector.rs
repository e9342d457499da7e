//! Takes a worker's successors, in whichever form the visited set wants them, and collects the new ones.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::inserter::Inserter;
use super::level::Level;
use super::root_check::RootCheck;
use super::shared::Shared;
use crate::base::{Budget, Column, FastPath, LANES, LaneSet, OutOfMemory, first_lanes, state_in};
use crate::expand::Successors;
use crate::store::{Block, Builder, Compressed, Decompressed, Subtree};

pub(super) struct Collector {
    whole: Inserter,
    roots: Inserter,
    /// The inner words of the successors in hand.
    inner: Vec<Column>,
    /// Successors that have no root, while they are made whole.
    refused: Decompressed,
    pub(super) check: RootCheck,
}

/// Successors of which only the words that a subtree writes are known.
#[derive(Clone, Copy)]
pub(super) struct Steps<'a> {
    pub(super) instance: usize,
    pub(super) subtree: &'a Subtree,
    pub(super) to: &'a [Column],
    pub(super) lanes: &'a [u8],
    /// The inner words of their parents, and the lane of each one's parent there.
    pub(super) parents: &'a [Column],
    pub(super) parent_lanes: &'a [u8],
}

impl Collector {
    pub(super) fn new(shared: &Shared, budget: &Arc<Budget>) -> Self {
        let pooled = shared.options.tuning.blocks_to_pool;
        Collector {
            whole: Inserter::new(shared, shared.words, Builder::new(shared.words, pooled, budget), budget),
            roots: Inserter::new(shared, 1, Builder::of_roots(pooled, budget), budget),
            inner: Vec::new(),
            refused: Decompressed::default(),
            check: RootCheck::new(shared),
        }
    }

    #[inline(always)]
    pub(super) fn send(&mut self, shared: &Shared, level: &Level, successors: Successors) {
        match shared.visited.compressed() {
            None => self.whole.send(shared, level, &shared.visited, successors),
            Some(compressed) => self.compress(shared, level, compressed, successors),
        }
    }

    #[inline(never)]
    fn compress(&mut self, shared: &Shared, level: &Level, compressed: &Compressed, successors: Successors) {
        let Successors { instance, to, lanes, .. } = successors;
        let refused = compressed.tree.compress_whole(to, lanes, &mut self.inner);
        if let Some(row) = self.row_to_check(instance, lanes.len(), &refused) {
            let state = state_in(&to[..shared.words], lanes[row].into()).collect();
            self.check.check_state(shared, &compressed.tree, instance, self.inner[0].0[row], state);
        }
        let refused =
            send_roots(&mut self.roots, (shared, level, compressed), instance, (&self.inner[0], lanes.len()), refused);
        if !refused.is_empty() {
            let lanes = Vec::from_iter(refused.list(&mut [0; LANES + 8]).iter().map(|&row| lanes[usize::from(row)]));
            send_rarely(&mut self.whole, shared, level, to, &lanes);
        }
    }

    /// Looks up only what the steps wrote, and takes the rest of each root from its parent.
    #[inline(never)]
    pub(super) fn send_steps(&mut self, shared: &Shared, level: &Level, compressed: &Compressed, steps: Steps) {
        let (Steps { instance, subtree, to, lanes, parents, parent_lanes }, tree) = (steps, &compressed.tree);
        FastPath::Subtree.note();
        subtree.inherit(parents, parent_lanes, &mut self.inner);
        let refused = tree.compress(subtree, to, lanes, &mut self.inner);
        if let Some(row) = self.row_to_check(instance, lanes.len(), &refused) {
            let parent = parents[0].0[usize::from(parent_lanes[row])];
            self.check.check_step(shared, tree, instance, [parent, self.inner[0].0[row]]);
        }
        let refused =
            send_roots(&mut self.roots, (shared, level, compressed), instance, (&self.inner[0], lanes.len()), refused);
        if refused.is_empty() {
            return;
        }
        let rows = Vec::from_iter(refused.list(&mut [0; LANES + 8]).iter().map(|&row| usize::from(row)));
        let roots = Vec::from_iter(rows.iter().map(|&row| parents[0].0[usize::from(parent_lanes[row])]));
        tree.decompress(tree.whole(), &roots, &mut self.refused);
        let states = self.refused.block.states_mut(shared.words);
        for &word in &subtree.written_words {
            states[word].0.iter_mut().zip(&rows).for_each(|(own, &row)| *own = to[word].0[usize::from(lanes[row])]);
        }
        send_rarely(&mut self.whole, shared, level, states, first_lanes(rows.len()));
    }

    /// Sends the roots that tables have made from some parents, and returns the rows that have none.
    #[inline(always)]
    pub(super) fn send_from_tables(
        &mut self,
        shared: &Shared,
        level: &Level,
        compressed: &Compressed,
        instance: usize,
        (parents, roots): (&[u64], &Column),
        refused: Result<LaneSet, OutOfMemory>,
    ) -> LaneSet {
        if let Some(row) = self.row_to_check(instance, parents.len(), &refused) {
            self.check.check_step(shared, &compressed.tree, instance, [parents[row], roots.0[row]]);
        }
        send_roots(&mut self.roots, (shared, level, compressed), instance, (roots, parents.len()), refused)
    }

    /// One of the roots that have just been made, if it is due a check.
    #[inline(always)]
    fn row_to_check(&mut self, instance: usize, rows: usize, refused: &Result<LaneSet, OutOfMemory>) -> Option<usize> {
        self.check.pick(instance, rows).filter(|&row| refused.as_ref().is_ok_and(|it| !it.contains(row as u8)))
    }

    /// Delivers all that is left.
    pub(super) fn flush(&mut self, shared: &Shared, level: &Level) {
        self.whole.flush(shared, level, &shared.visited);
        if let Some(compressed) = shared.visited.compressed() {
            self.roots.flush(shared, level, &compressed.roots);
        }
    }

    pub(super) fn recycle(&mut self, block: Block) {
        if block.is_compressed { &mut self.roots } else { &mut self.whole }.next.recycle(block);
    }

    /// Moves the blocks of new states into `level`.
    pub(super) fn finish(&mut self, level: &mut Vec<Block>) -> Result<(), OutOfMemory> {
        self.whole.next.finish(level).and_then(|()| self.roots.next.finish(level))
    }
}

/// Sends the roots in the first rows of a column, and returns the rows that have none.
#[inline(never)]
fn send_roots(
    inserter: &mut Inserter,
    (shared, level, compressed): (&Shared, &Level, &Compressed),
    instance: usize,
    (roots, rows): (&Column, usize),
    refused: Result<LaneSet, OutOfMemory>,
) -> LaneSet {
    let Ok(refused) = refused else {
        level.out_of_memory.store(true, Relaxed);
        return LaneSet::default();
    };
    let kept: Vec<u64>;
    let roots = match refused.is_empty() {
        true => &roots.0[..rows],
        false => {
            kept = (0..rows).filter(|&row| !refused.contains(row as u8)).map(|row| roots.0[row]).collect();
            &kept
        }
    };
    inserter.send_roots(shared, level, &compressed.roots, roots, instance);
    refused
}

/// Sends states that have no root. They keep no origin, so any instance will do.
#[cold]
#[inline(never)]
fn send_rarely(whole: &mut Inserter, shared: &Shared, level: &Level, states: &[Column], lanes: &[u8]) {
    whole.send(shared, level, &shared.visited, Successors { instance: 0, from: states, to: states, lanes });
}
