//! Sorts a worker's successors by shard, hands each shard a batch at a time, and keeps the new ones.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::bitmap_queue::Queue;
use super::level::Level;
use super::shared::Shared;
use crate::base::{Budget, OutOfMemory, state_in, with_width};
use crate::expand::Successors;
use crate::store::{Answers, Batch, Builder, Shard};

/// A batch grows to this many times its usual size before its worker waits for a busy shard.
const PATIENCE: usize = 16;

pub(super) struct Inserter {
    batches: Vec<Batch>,
    /// The shards whose batches have reached `batch_rows`.
    ready: Vec<usize>,
    batch_rows: usize,
    answers: Answers,
    /// Made when the visited set first has a bitmap table.
    queue: Option<Queue>,
    pub(super) next: Builder,
}

impl Inserter {
    pub(super) fn new(shared: &Shared, budget: &Arc<Budget>) -> Self {
        Inserter {
            batches: (0..shared.visited.shards()).map(|_| Batch::new(shared.words, budget)).collect(),
            ready: Vec::new(),
            batch_rows: (shared.options.tuning.batch_words / (1 + shared.words)).max(1),
            answers: Answers::default(),
            queue: None,
            next: Builder::new(shared.words, shared.options.tuning.blocks_to_pool, budget),
        }
    }

    #[inline(always)]
    pub(super) fn send(&mut self, shared: &Shared, level: &Level, successors: Successors) {
        if let Some(table) = shared.visited.bitmap_table() {
            let queue = self.queue.get_or_insert_with(|| Queue::new(shared.words));
            if with_width!(shared.words, |words| queue.push(words, successors)) {
                queue.deliver(shared, level, table, &mut self.next);
            }
            return;
        }
        let mut outcome = with_width!(shared.words, |words| self.sort(words, shared, successors));
        if !self.ready.is_empty() {
            outcome = outcome.and_then(|()| self.deliver_ready(shared, level));
        }
        if outcome.is_err() {
            level.out_of_memory.store(true, Relaxed);
        }
    }

    #[inline(always)]
    fn sort(&mut self, words: usize, shared: &Shared, successors: Successors) -> Result<(), OutOfMemory> {
        let (from, to, router) = (&successors.from[..words], &successors.to[..words], shared.visited.router());
        for &lane in successors.lanes {
            let lane = usize::from(lane);
            let (shard, key) = router.route(words, state_in(to, lane));
            let batch = &mut self.batches[shard];
            let row = batch.push(words, key, successors.instance)?;
            for word in 0..words {
                (row[word], row[words + word]) = (to[word].0[lane], from[word].0[lane]);
            }
            if batch.len() == self.batch_rows {
                self.ready.push(shard);
            }
        }
        Ok(())
    }

    /// Passes over a shard that is busy, so that two threads can grow two shards at once.
    #[inline(never)]
    fn deliver_ready(&mut self, shared: &Shared, level: &Level) -> Result<(), OutOfMemory> {
        for i in (0..self.ready.len()).rev() {
            let shard = self.ready[i];
            let overdue = self.batches[shard].len() >= PATIENCE * self.batch_rows;
            if let Some(owned) = if overdue { Some(shared.visited.own(shard)) } else { shared.visited.try_own(shard) } {
                self.ready.swap_remove(i);
                self.deliver(shared, level, shard, owned)?;
            }
        }
        Ok(())
    }

    /// Delivers all that is left.
    pub(super) fn flush(&mut self, shared: &Shared, level: &Level) {
        if let Some((table, queue)) = shared.visited.bitmap_table().zip(self.queue.as_mut()) {
            queue.deliver(shared, level, table, &mut self.next);
            return queue.report(level);
        }
        self.ready.clear();
        for shard in 0..self.batches.len() {
            if self.batches[shard].len() > 0 && self.deliver(shared, level, shard, shared.visited.own(shard)).is_err() {
                level.out_of_memory.store(true, Relaxed);
            }
        }
    }

    fn deliver(
        &mut self,
        shared: &Shared,
        level: &Level,
        shard: usize,
        mut owned: impl std::ops::DerefMut<Target = Shard>,
    ) -> Result<(), OutOfMemory> {
        let batch = &mut self.batches[shard];
        if level.wants_successors() {
            owned.admit(shared.options.isa, batch, &mut self.answers)?;
            drop(owned);
            level.found.fetch_add(self.answers.fresh().len() as u64, Relaxed);
            with_width!(shared.words, |words| {
                for &row in self.answers.fresh() {
                    let (instance, state_and_parent) = batch.row(words, row as usize);
                    if level.keeps_origins {
                        self.next.push(Some(instance), state_and_parent)?;
                    } else {
                        self.next.push(None, &state_and_parent[..words])?;
                    }
                }
            });
        }
        batch.clear();
        Ok(())
    }
}
