//! The blocks of a level, dealt out so that each worker goes on with the states that it found.
//!
//! Those share leaves with the states before them, and a leaf that one thread writes stays in that thread's cache.

use std::sync::Arc;

use crossbeam_deque::{Steal, Stealer, Worker};

use crate::store::Block;

pub(super) struct WorkQueue {
    own: Worker<Block>,
    all: Arc<[Stealer<Block>]>,
}

impl WorkQueue {
    /// A queue for each worker. `blocks` are in the order of the workers that made them.
    pub(super) fn deal(blocks: Vec<Block>, workers: usize) -> Vec<Self> {
        let (queues, count) = (Vec::from_iter((0..workers).map(|_| Worker::new_lifo())), blocks.len());
        blocks.into_iter().enumerate().for_each(|(k, block)| queues[k * workers / count].push(block));
        let all: Arc<[_]> = queues.iter().map(Worker::stealer).collect();
        queues.into_iter().map(|own| WorkQueue { own, all: Arc::clone(&all) }).collect()
    }

    /// A block of its own, or else one from the far end of another queue.
    pub(super) fn take(&self) -> Option<Block> {
        let mut steals = std::iter::repeat_with(|| self.all.iter().map(Stealer::steal).collect::<Steal<_>>());
        let block = self.own.pop().or_else(|| steals.find(|steal| !steal.is_retry())?.success());
        if let Some(next) = self.own.pop() {
            next.prefetch();
            self.own.push(next);
        }
        block
    }
}
