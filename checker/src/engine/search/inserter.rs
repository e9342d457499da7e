//! Sorts a worker's successors by shard, hands each shard a batch at a time, and keeps the new ones.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::bitmap_queue::Queue;
use super::level::Level;
use super::shared::Shared;
use crate::base::{Budget, OutOfMemory, state_in, with_width};
use crate::expand::Successors;
use crate::store::{Answers, Batch, Builder, Shard, Visited};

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
    /// One for a set of states of so many words: the visited set itself, or the set of its roots.
    pub(super) fn new(shared: &Shared, words: usize, next: Builder, budget: &Arc<Budget>) -> Self {
        Inserter {
            batches: (0..shared.visited.shards()).map(|_| Batch::new(words, budget)).collect(),
            ready: Vec::new(),
            batch_rows: (shared.options.tuning.batch_words / (1 + words)).max(1),
            answers: Answers::default(),
            queue: None,
            next,
        }
    }

    #[inline(always)]
    pub(super) fn send(&mut self, shared: &Shared, level: &Level, set: &Visited, successors: Successors) {
        if let Some(table) = set.bitmap_table() {
            let queue = self.queue.get_or_insert_with(|| Queue::new(set.words()));
            if with_width!(set.words(), |words| queue.push(words, successors)) {
                queue.deliver(shared, level, table, &mut self.next);
            }
            return;
        }
        let mut outcome = with_width!(set.words(), |words| self.sort(words, set, successors));
        if !self.ready.is_empty() {
            outcome = outcome.and_then(|()| self.deliver_ready(shared, level, set));
        }
        if outcome.is_err() {
            level.out_of_memory.store(true, Relaxed);
        }
    }

    #[inline(always)]
    fn sort(&mut self, words: usize, set: &Visited, successors: Successors) -> Result<(), OutOfMemory> {
        let (from, to, router) = (&successors.from[..words], &successors.to[..words], set.router());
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
    fn deliver_ready(&mut self, shared: &Shared, level: &Level, set: &Visited) -> Result<(), OutOfMemory> {
        for i in (0..self.ready.len()).rev() {
            let shard = self.ready[i];
            let overdue = self.batches[shard].len() >= PATIENCE * self.batch_rows;
            if let Some(owned) = if overdue { Some(set.own(shard)) } else { set.try_own(shard) } {
                self.ready.swap_remove(i);
                self.deliver(shared, level, shard, owned)?;
            }
        }
        Ok(())
    }

    /// Delivers all that is left.
    pub(super) fn flush(&mut self, shared: &Shared, level: &Level, set: &Visited) {
        if let Some((table, queue)) = set.bitmap_table().zip(self.queue.as_mut()) {
            queue.deliver(shared, level, table, &mut self.next);
            return queue.report(level);
        }
        self.ready.clear();
        for shard in 0..self.batches.len() {
            if self.batches[shard].len() > 0 && self.deliver(shared, level, shard, set.own(shard)).is_err() {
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
            if self.next.is_compressed() {
                for &row in self.answers.fresh() {
                    let (instance, root) = batch.row(1, row as usize);
                    self.next.push_root(root[0], level.keeps_origins.then_some(instance))?;
                }
                batch.clear();
                return Ok(());
            }
            let keeps_parents = level.keeps_origins && shared.visited.wants_parents();
            with_width!(shared.words, |words| {
                for &row in self.answers.fresh() {
                    let (instance, state_and_parent) = batch.row(words, row as usize);
                    if keeps_parents {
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
