//! Puts states into the shards of a set, one at a time, when the set changes its form.

use super::{Answers, Batch, Visited};
use crate::base::{Isa, OutOfMemory};

/// How many states go to a shard at a time.
const BATCH: usize = 256;

pub(super) struct Loader<'a> {
    set: &'a Visited,
    isa: Isa,
    batches: Vec<Batch>,
    answers: Answers,
}

impl<'a> Loader<'a> {
    pub(super) fn new(set: &'a Visited, isa: Isa) -> Self {
        let batches = (0..set.shards()).map(|_| Batch::new(set.words(), &set.budget)).collect();
        Loader { set, isa, batches, answers: Answers::default() }
    }

    pub(super) fn add(&mut self, state: &[u64]) -> Result<(), OutOfMemory> {
        let (shard, key) = self.set.router.route(state.len(), state.iter().copied());
        let row = self.batches[shard].push(state.len(), key, 0)?;
        row.iter_mut().zip(state).for_each(|(own, &word)| *own = word);
        if self.batches[shard].len() == BATCH { self.deliver(shard) } else { Ok(()) }
    }

    pub(super) fn finish(mut self) -> Result<(), OutOfMemory> {
        (0..self.batches.len()).try_for_each(|shard| self.deliver(shard))
    }

    fn deliver(&mut self, shard: usize) -> Result<(), OutOfMemory> {
        self.set.own(shard).admit(self.isa, &self.batches[shard], &mut self.answers)?;
        self.batches[shard].clear();
        Ok(())
    }
}
