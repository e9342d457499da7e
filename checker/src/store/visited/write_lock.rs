//! Who may set bits in the leaves.
//!
//! An atomic operation for each new state can be a fifth of a search. So a few threads share one lock instead, take it
//! once for a batch, and use plain stores. Many threads would queue for that lock, so they use atomic operations. A set
//! never mixes the two.

use std::sync::{Mutex, MutexGuard};

use crossbeam_utils::CachePadded;

use crate::base::{Vectors, lock};

/// A thread sets bits for less than a tenth of its time, so this many seldom wait for each other.
pub(super) const MOST_LOCKING: usize = 4;

pub(super) struct WriteLock {
    threads: usize,
    lock: CachePadded<Mutex<()>>,
}

pub(super) enum WriteAccess<'a> {
    /// No other thread sets a bit until this is dropped.
    Alone {
        _guard: MutexGuard<'a, ()>,
    },
    AmongOthers,
}

impl WriteLock {
    pub(super) fn new(threads: usize) -> Self {
        WriteLock { threads, lock: CachePadded::new(Mutex::new(())) }
    }

    #[inline(always)]
    pub(super) fn is_shared(&self) -> bool {
        self.threads > 1
    }

    /// Starts to fetch the lock from the core that had it last.
    #[inline(always)]
    pub(super) fn prepare(&self, vectors: impl Vectors) {
        if self.threads <= MOST_LOCKING {
            vectors.prefetch_to_write(&self.lock);
        }
    }

    #[inline(always)]
    pub(super) fn take(&self) -> WriteAccess<'_> {
        if self.threads <= MOST_LOCKING {
            WriteAccess::Alone { _guard: lock(&self.lock) }
        } else {
            WriteAccess::AmongOthers
        }
    }
}
