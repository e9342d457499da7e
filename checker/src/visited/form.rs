//! Chooses between shards and leaves, and moves the states from one form to the other.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::{Answers, Batch, Leaves, Lookups, Visited, Window};
use crate::Isa;
use crate::memory::OutOfMemory;
use crate::program::Outline;

/// A set keeps a form until it is this many times as large as when it was last chosen.
const PATIENCE: u64 = 8;
/// A set of more words than this does not move to leaves.
const LARGEST_SAMPLE: u64 = 1 << 22;
/// Up to this size, leaves may take twice the memory of shards: they are faster, and they fill up with time.
const SMALL_SET: u64 = 64 << 20;
/// How many states move at a time.
const BATCH: usize = 256;

/// When a set takes which form.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forms {
    /// Leaves are first considered at this many states.
    pub(crate) first_review: u64,
    /// Whether the set changes form whenever it can, whatever that costs.
    pub(crate) is_restless: bool,
}

impl Default for Forms {
    fn default() -> Self {
        Forms { first_review: 1 << 16, is_restless: false }
    }
}

impl Visited {
    /// Takes the form that suits the states so far, of which there are `states`. If memory is short, nothing changes.
    pub(crate) fn review(&mut self, outline: &Outline, states: u64, forms: Forms, isa: Isa) {
        let words = outline.words() as u64;
        let is_due = states >= forms.first_review.max(self.next_review);
        let later = states * if forms.is_restless { 2 } else { PATIENCE };
        let is_worth = |leaves: u64| {
            let in_leaves = leaves * Leaves::bytes_a_leaf(words as usize) as u64;
            let in_shards = states * if words == 1 { 8 } else { 8 * words + 12 };
            in_leaves <= if in_leaves < SMALL_SET { 2 * in_shards } else { in_shards }
        };
        if let Some(leaves) = &self.leaves {
            if is_due && (forms.is_restless || !is_worth(leaves.len() as u64)) {
                _ = self.move_to_shards(isa);
                self.next_review = later;
            }
        } else if is_due && states * words <= LARGEST_SAMPLE {
            // A leaf seldom has all the states that differ only in its window, so this errs on the side of shards.
            _ = self.try_leaves(outline, states, isa, |rests| forms.is_restless || is_worth((1.5 * rests) as u64));
            self.next_review = later;
        }
    }

    /// Makes a set that is empty use leaves, whose first numbers go to these distinct values of the window.
    pub(crate) fn use_leaves(&mut self, window: Window, values: &[u32]) -> Result<&Leaves, OutOfMemory> {
        Ok(self.leaves.insert(Leaves::new(window, self.words(), values, &self.budget)?))
    }

    fn try_leaves(
        &mut self,
        outline: &Outline,
        states: u64,
        isa: Isa,
        is_worth: impl Fn(f64) -> bool,
    ) -> Result<(), OutOfMemory> {
        let words = self.words();
        let (_lease, mut sample) = (self.budget.lease(8 * (words + 2) * states as usize)?, Vec::new());
        sample.try_reserve_exact(words * states as usize)?;
        self.for_each_state(|state| sample.extend(state));
        let best = Window::best(&Window::candidates(outline), &sample, words);
        let Some((window, _)) = best.filter(|&(_, rests)| is_worth(rests)) else { return Ok(()) };

        // Values that are common go together, as those that are found early will.
        let mut counts = HashMap::<u32, u32>::new();
        sample.chunks_exact(words).step_by(4).for_each(|state| *counts.entry(window.value_in(state)).or_default() += 1);
        let mut values: Vec<u32> = counts.keys().copied().collect();
        values.sort_by_key(|value| (Reverse(counts[value]), *value));

        let (mut new, mut lookups) = (self.emptied(), Lookups::default());
        let leaves = new.use_leaves(window, &values)?;
        for states in sample.chunks(BATCH * words) {
            leaves.admit(isa, states, true, &mut lookups)?;
        }
        *self = new;
        Ok(())
    }

    fn move_to_shards(&mut self, isa: Isa) -> Result<(), OutOfMemory> {
        let (new, words, mut answers) = (self.emptied(), self.words(), Answers::default());
        let mut batches: Vec<_> = (0..new.shards()).map(|_| Batch::new(words, &self.budget)).collect();
        let mut add = |state: &[u64]| {
            let (shard, key) = new.router.route(words, state.iter().copied());
            let batch = &mut batches[shard];
            batch.push(words, key, 0)?[..words].copy_from_slice(state);
            if batch.len() == BATCH {
                new.own(shard).admit(isa, batch, &mut answers)?;
                batch.clear();
            }
            Ok::<_, OutOfMemory>(())
        };
        let mut outcome = Ok(());
        self.for_each_state(|state| outcome = outcome.and_then(|()| add(state)));
        outcome?;
        batches.iter().enumerate().try_for_each(|(shard, batch)| new.own(shard).admit(isa, batch, &mut answers))?;
        *self = new;
        Ok(())
    }

    /// An empty set with as many shards.
    fn emptied(&self) -> Visited {
        Visited::with_shards(self.bits, self.shards(), &self.budget)
    }
}
