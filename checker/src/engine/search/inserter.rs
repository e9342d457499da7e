//! Sorts a worker's successors by shard, hands each shard a batch at a time, and keeps the new ones.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::bitmap_queue::Queue;
use super::level::Level;
use super::shared::Shared;
use crate::base::{Budget, Column, OutOfMemory, no_gathers, read_ahead, state_in, with_narrow_vectors, with_width};
use crate::expand::Successors;
use crate::store::{Answers, Batch, Builder, Router, Shard, Visited};

/// A batch grows to this many times its usual size before its worker waits for a busy shard.
const PATIENCE: usize = 16;
/// Each batch starts with a wait for memory. So roots, whose rows are short, get longer ones, by this over the shards.
const ROOT_BATCHES: usize = 48;
/// They take about a mebibyte a thread, which a smaller budget than this would miss.
const ROOMY_BUDGET: usize = 256 << 20;
/// The rows of a batch whose cache lines are requested before any batch is delivered.
const SHORT: Range<usize> = 2..64;

pub(super) struct Inserter {
    batches: Vec<Batch>,
    /// The shards whose batches have reached `batch_rows`.
    ready: Vec<usize>,
    batch_rows: usize,
    answers: Answers,
    hashes: Box<Column>,
    /// Made when the visited set first has a bitmap table.
    queue: Option<Queue>,
    pub(super) next: Builder,
}

impl Inserter {
    /// One for a set of states of so many words: the visited set itself, or the set of its roots.
    pub(super) fn new(shared: &Shared, words: usize, next: Builder, budget: &Arc<Budget>) -> Self {
        // A root is rebuilt from its key.
        let kept = if next.is_compressed() { 0 } else { words };
        let is_roomy = next.is_compressed() && budget.limit() >= ROOMY_BUDGET;
        let factor = if is_roomy { (ROOT_BATCHES / shared.visited.shards()).max(1) } else { 1 };
        Inserter {
            batches: (0..shared.visited.shards()).map(|_| Batch::new(kept, budget)).collect(),
            ready: Vec::new(),
            batch_rows: (factor * shared.options.tuning.batch_words / (1 + words)).max(1),
            answers: Answers::default(),
            hashes: Box::new(Column::ZERO),
            queue: None,
            next,
        }
    }

    /// For whole states.
    #[inline(always)]
    pub(super) fn send(&mut self, shared: &Shared, level: &Level, set: &Visited, successors: Successors) {
        if let Some(table) = set.bitmap_table() {
            let queue = self.queue.get_or_insert_with(|| Queue::new(set.words()));
            if with_width!(set.words(), |words| queue.push(words, successors)) {
                queue.deliver(shared, level, table, &mut self.next);
            }
            return;
        }
        let outcome = with_width!(set.words(), |words| self.sort(words, set, successors));
        self.after_sorting(shared, level, set, outcome);
    }

    /// For the roots of up to a block of states that an instance has found.
    #[inline(always)]
    pub(super) fn send_roots(&mut self, shared: &Shared, level: &Level, set: &Visited, roots: &[u64], instance: usize) {
        if let Some(table) = set.bitmap_table() {
            let queue = self.queue.get_or_insert_with(|| Queue::new(1));
            if queue.push_roots(roots, instance) {
                queue.deliver(shared, level, table, &mut self.next);
            }
            return;
        }
        let outcome = with_narrow_vectors!(shared.options.isa, |_vectors| self.sort_roots(set, roots, instance as u32));
        self.after_sorting(shared, level, set, outcome);
    }

    #[inline(always)]
    fn after_sorting(&mut self, shared: &Shared, level: &Level, set: &Visited, mut outcome: Result<(), OutOfMemory>) {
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
        let routes = hash(router, to, successors.lanes, &mut self.hashes).iter().map(|&hash| router.split(hash));
        for ((shard, key), &lane) in read_ahead(routes).zip(successors.lanes) {
            let lane = usize::from(lane);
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

    #[inline(always)]
    fn sort_roots(&mut self, set: &Visited, roots: &[u64], instance: u32) -> Result<(), OutOfMemory> {
        let (router, batches, full) = (set.router(), &mut self.batches[..], self.batch_rows);
        let hashes = &mut self.hashes.0[..roots.len()];
        hashes.iter_mut().zip(roots).for_each(|(hash, &root)| *hash = router.hash(1, std::iter::once(root)));
        for &hash in &*hashes {
            let (shard, key) = router.split(hash);
            if batches[shard].push_key(key, instance)? == full {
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
                self.deliver(shared, level, (set.router(), shard), owned)?;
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
        // Short batches would each wait for memory in turn, which is most of the time of a narrow level.
        for (shard, batch) in self.batches.iter().enumerate().filter(|(_, batch)| SHORT.contains(&batch.len())) {
            set.try_own(shard).iter().for_each(|owned| owned.request(batch));
        }
        for shard in 0..self.batches.len() {
            if self.batches[shard].len() > 0
                && self.deliver(shared, level, (set.router(), shard), set.own(shard)).is_err()
            {
                level.out_of_memory.store(true, Relaxed);
            }
        }
    }

    fn deliver(
        &mut self,
        shared: &Shared,
        level: &Level,
        (router, shard): (Router, usize),
        mut owned: impl std::ops::DerefMut<Target = Shard>,
    ) -> Result<(), OutOfMemory> {
        let batch = &mut self.batches[shard];
        if level.wants_successors() {
            owned.admit(shared.options.isa, batch, &mut self.answers)?;
            drop(owned);
            level.found.fetch_add(self.answers.fresh().len() as u64, Relaxed);
            if self.next.is_compressed() {
                let (rows, keeps_origins) = (batch.rows(), level.keeps_origins);
                with_narrow_vectors!(shared.options.isa, |_vectors| {
                    self.next.extend_roots(
                        self.answers.fresh(),
                        #[inline(always)]
                        |row| {
                            let [key, instance] = rows[row];
                            (router.narrow_state(shard, key), keeps_origins.then_some(instance as usize))
                        },
                    )
                })?;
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

/// The hash of each successor. It is a pass of its own for the reason in `base/lookahead.rs`.
#[inline(always)]
fn hash<'a>(router: Router, states: &[Column], lanes: &[u8], hashes: &'a mut Column) -> &'a [u64] {
    let hashes = &mut hashes.0[..lanes.len()];
    for (hash, &lane) in hashes.iter_mut().zip(lanes) {
        *hash = router.hash(states.len(), state_in(states, lane.into()));
        no_gathers();
    }
    hashes
}
