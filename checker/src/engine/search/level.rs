//! What the workers share while they expand one level.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use super::work_queues::WorkQueue;
use crate::base::lock;
use crate::compare::Rate;
use crate::store::Block;

#[derive(Default)]
pub(super) struct Level {
    pub(super) depth: u64,
    /// How many states it has on all members, expanded or not.
    pub(super) size: u64,
    /// The blocks that are yet to be expanded.
    pub(super) blocks: Mutex<Vec<Block>>,
    /// The successors that the workers have handed over.
    pub(super) next: Vec<Block>,
    /// Whether the next level's states are stored with the instance that found them and, in shards, their parents.
    pub(super) keeps_origins: bool,
    /// The share of its states that are compared with the plain methods.
    pub(super) rate: Rate,
    /// The most states that the next level may have and still be searched.
    pub(super) room: AtomicU64,
    /// The states of the next level so far.
    pub(super) found: AtomicU64,
    /// A property or a fault ends the search at this level.
    pub(super) is_last: AtomicBool,
    pub(super) out_of_memory: AtomicBool,
    /// Time ran out, the search was cancelled or a worker panicked, so the remaining blocks are left.
    pub(super) abandoned: AtomicBool,
    /// When the workers return for a checkpoint, and whether one has taken a block since that was set.
    pub(super) pause: Option<(Instant, AtomicBool)>,
}

impl Level {
    pub(super) fn blocks(&self) -> MutexGuard<'_, Vec<Block>> {
        lock(&self.blocks)
    }

    /// A worker that is alone needs no queue.
    pub(super) fn take_block(&self, queue: Option<&WorkQueue>) -> Option<Block> {
        // One block is always taken, so that even the shortest interval gets somewhere.
        // The flag is read before it is written, so that it stays in every core's cache.
        let is_paused = |(at, has_moved): &(Instant, AtomicBool)| {
            (has_moved.load(Relaxed) || has_moved.swap(true, Relaxed)) && Instant::now() >= *at
        };
        if self.abandoned.load(Relaxed) || self.pause.as_ref().is_some_and(is_paused) {
            return None;
        }
        let take_last = || {
            let mut blocks = self.blocks();
            blocks.pop().inspect(|_| blocks.last().into_iter().for_each(Block::prefetch))
        };
        queue.map_or_else(take_last, WorkQueue::take)
    }

    /// Gives back a block that was taken and not expanded, and leaves it with the rest.
    pub(super) fn abandon(&self, block: Block) {
        self.blocks().push(block);
        self.abandoned.store(true, Relaxed);
    }

    pub(super) fn pause_at(&mut self, time: Option<Instant>) {
        self.pause = time.map(|time| (time, AtomicBool::new(false)));
    }

    /// Whether the next level may yet be searched. If not, this one is still checked and counted to its end.
    #[inline]
    pub(super) fn wants_successors(&self) -> bool {
        self.found.load(Relaxed) <= self.room.load(Relaxed) && !self.out_of_memory.load(Relaxed)
    }

    /// Successors are still looked up until one is new, which tells whether the graph ends here anyway.
    pub(super) fn make_last(&self) {
        self.is_last.store(true, Relaxed);
        self.room.store(0, Relaxed);
    }
}
