//! The blocks of a level, dealt out so that each worker goes on with the states that it found.
//!
//! Those share leaves with the states before them, and a leaf that one thread writes stays in that thread's cache.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};

use crate::base::{Padded, lock, unpoisoned};
use crate::store::Block;

pub(super) struct WorkQueues(Vec<Padded<VecDeque<Block>>>);

impl WorkQueues {
    /// `blocks` are in the order of the workers that made them.
    pub(super) fn deal(mut blocks: Vec<Block>, workers: usize) -> Self {
        let all = blocks.len();
        let mut queues: Vec<_> = (1..workers).rev().map(|worker| blocks.split_off(worker * all / workers)).collect();
        queues.push(blocks);
        WorkQueues(queues.into_iter().rev().map(|blocks| Padded(Mutex::new(blocks.into()))).collect())
    }

    /// A block from a worker's own queue, or else from the far end of another.
    pub(super) fn take(&self, worker: usize) -> Option<Block> {
        let own = self.queue(worker).pop_back();
        own.or_else(|| (1..self.0.len()).find_map(|next| self.queue((worker + next) % self.0.len()).pop_front()))
    }

    fn queue(&self, worker: usize) -> MutexGuard<'_, VecDeque<Block>> {
        lock(&self.0[worker].0)
    }

    /// The blocks that were not taken.
    pub(super) fn into_rest(self) -> impl Iterator<Item = Block> {
        self.0.into_iter().flat_map(|queue| unpoisoned(queue.0.into_inner()))
    }
}
