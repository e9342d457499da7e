//! What every stage needs, and how it shares its work among threads.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use crate::base::{Budget, Error, LANES, Limit, OutOfMemory, lock, threads};
use crate::engine::options::Options;
use crate::program::Program;

/// Loops over nodes look at the clock once in so many turns.
const TURNS_A_POLL: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) program: &'a dyn Program,
    pub(super) options: &'a Options,
    pub(super) words: usize,
    pub(super) budget: &'a Arc<Budget>,
    pub(super) deadline: Option<Instant>,
}

impl Context<'_> {
    pub(super) fn never_pauses(&self) -> bool {
        self.program.outline().never_pauses
    }

    pub(super) fn check(&self) -> Result<(), Stop> {
        if self.options.must_stop(self.deadline) { Err(Stop::Limit(self.options.hooks.interruption())) } else { Ok(()) }
    }

    /// `check`, on some turns of a loop.
    #[inline(always)]
    pub(super) fn poll(&self, turn: usize) -> Result<(), Stop> {
        if turn.is_multiple_of(TURNS_A_POLL) { self.check() } else { Ok(()) }
    }

    /// As many workers as so many states are worth.
    pub(super) fn workers<W>(&self, states: usize, new: impl FnMut() -> W) -> Vec<W> {
        std::iter::repeat_with(new).take(self.options.threads_for(states as u64)).collect()
    }

    /// How many nodes a thread takes at a time.
    pub(super) fn portion(&self) -> usize {
        self.options.tuning.states_a_thread as usize
    }

    /// Hands out some items in order, each to the first worker that is free.
    pub(super) fn share<W: Send, T>(
        &self,
        workers: &mut [W],
        items: impl Iterator<Item = T> + Send,
        job: impl Fn(&mut W, T) -> Result<(), Stop> + Sync,
    ) -> Result<(), Stop> {
        let (items, stop) = (Mutex::new(Some(items)), OnceLock::new());
        let (next, end) = (|| lock(&items).as_mut()?.next(), || *lock(&items) = None);
        let work = |worker: &mut W| {
            while let Some(item) = next() {
                if let Err(reason) = self.check().and_then(|()| job(worker, item)) {
                    _ = stop.set(reason);
                    end();
                }
            }
        };
        threads::for_each(workers, work, end)?;
        stop.into_inner().map_or(Ok(()), Err)
    }

    /// States that lie end to end, a block at a time.
    pub(super) fn blocks<'s>(&self, states: &'s [u64]) -> std::slice::Chunks<'s, u64> {
        states.chunks(LANES * self.words)
    }
}

/// Why the work ended early.
pub(super) enum Stop {
    Limit(Limit),
    Error(Error),
}

impl Stop {
    pub(super) fn lost() -> Self {
        Stop::Error(Error::Disagreement("a fair loop that the search found cannot be walked".into()))
    }
}

impl From<OutOfMemory> for Stop {
    fn from(_: OutOfMemory) -> Self {
        Stop::Limit(Limit::Memory)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Stop::Error(error)
    }
}
