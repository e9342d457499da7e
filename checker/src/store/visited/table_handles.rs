//! How threads share a table that grows, without touching a common cache line for each batch.
//!
//! A thread uses the table from a handle of its own, and adds leaves out of that handle's quota. Growth takes every
//! handle.

use std::sync::{Arc, Mutex, MutexGuard};

use crossbeam_utils::CachePadded;

use super::leaf_table::Table;
use super::sizing::Sizing;
use crate::base::{OutOfMemory, lock, try_lock};

/// When a quota runs out, it is raised by what is needed at once and by at most this many more leaves.
const MOST_SPARE: usize = 4096;

pub(super) struct TableHandles {
    handles: Vec<CachePadded<Mutex<Handle>>>,
    /// It is locked before any handle.
    quotas: Mutex<Quotas>,
    words: usize,
    sizing: Sizing,
}

pub(super) struct Handle {
    pub(super) table: Arc<Table>,
    /// How many more leaves may be added from here.
    pub(super) quota: usize,
}

struct Quotas {
    /// The leaves, and all quotas.
    granted: usize,
    capacity: usize,
}

impl TableHandles {
    pub(super) fn new(threads: usize, words: usize, sizing: Sizing) -> Self {
        let table = Arc::new(Table::empty());
        let handles = (0..threads)
            .map(|_| CachePadded::new(Mutex::new(Handle { table: Arc::clone(&table), quota: 0 })))
            .collect();
        TableHandles { handles, quotas: Mutex::new(Quotas { granted: 0, capacity: 0 }), words, sizing }
    }

    pub(super) fn leaves(&self) -> usize {
        let quotas = lock(&self.quotas);
        quotas.granted - self.handles.iter().map(|handle| lock(handle).quota).sum::<usize>()
    }

    /// The table as it is now.
    pub(super) fn table(&self) -> Arc<Table> {
        Arc::clone(&lock(&self.handles[0]).table)
    }

    /// A handle from which this many leaves may be added. `usual` is the caller's, which moves on if it is taken.
    pub(super) fn take(&self, usual: &mut usize, leaves: usize) -> Result<MutexGuard<'_, Handle>, OutOfMemory> {
        *usual %= self.handles.len();
        let handle = try_lock(&self.handles[*usual]).unwrap_or_else(|| {
            *usual = (*usual + 1) % self.handles.len();
            lock(&self.handles[*usual])
        });
        if handle.quota > leaves {
            return Ok(handle);
        }
        drop(handle);
        self.raise_quota(*usual, leaves + 1)
    }

    /// Grows the table if it is past its roomy capacity. Memory that is scarce is left for the frontier.
    pub(super) fn loosen(&self) {
        if self.leaves() > self.table().roomy_capacity() && self.sizing.budget.is_plentiful() {
            let mut quotas = lock(&self.quotas);
            quotas.capacity = self.grow(&mut self.lock_all()).unwrap_or(quotas.capacity);
        }
    }

    fn lock_all(&self) -> Vec<MutexGuard<'_, Handle>> {
        self.handles.iter().map(|handle| lock(handle)).collect()
    }

    #[cold]
    fn raise_quota(&self, number: usize, needed: usize) -> Result<MutexGuard<'_, Handle>, OutOfMemory> {
        let mut quotas = lock(&self.quotas);
        if quotas.granted + needed > quotas.capacity {
            let mut handles = self.lock_all();
            quotas.granted -= handles.iter_mut().map(|handle| std::mem::take(&mut handle.quota)).sum::<usize>();
            // With less to spare than this, the next quota would take every handle again.
            while quotas.granted + needed + quotas.capacity / 64 > quotas.capacity {
                quotas.capacity = self.enlarge(&mut handles, quotas.capacity)?;
            }
        }
        let spare = MOST_SPARE.min((quotas.capacity - quotas.granted - needed) / (2 * self.handles.len()));
        quotas.granted += needed + spare;
        let mut handle = lock(&self.handles[number]);
        handle.quota += needed + spare;
        Ok(handle)
    }

    /// Returns a greater capacity. If the table cannot grow, it takes more than is good for its speed.
    fn enlarge(&self, handles: &mut [MutexGuard<'_, Handle>], capacity: usize) -> Result<usize, OutOfMemory> {
        self.grow(handles).or_else(|_| {
            Some(handles[0].table.crowded_capacity()).filter(|&crowded| crowded > capacity).ok_or(OutOfMemory)
        })
    }

    /// Returns the new capacity.
    fn grow(&self, handles: &mut [MutexGuard<'_, Handle>]) -> Result<usize, OutOfMemory> {
        let larger = Arc::new(handles[0].table.larger(self.words, handles.len(), &self.sizing)?);
        handles.iter_mut().for_each(|handle| handle.table = Arc::clone(&larger));
        Ok(larger.capacity())
    }
}

#[cfg(test)]
mod tests {
    use std::panic::resume_unwind;

    use super::*;
    use crate::base::Budget;
    use crate::base::panics;

    #[test]
    fn a_table_grows_early_only_while_memory_is_plentiful() {
        for (others, grows) in [(0, true), (1 << 19, false)] {
            let budget = Budget::new(Some(1 << 20));
            let handles = TableHandles::new(2, 1, Sizing { shards: 1, budget: Arc::clone(&budget) });
            drop(handles.take(&mut 0, 100));
            let (entries, leaves) = (handles.table().entries, handles.table().roomy_capacity() + 1);
            handles.take(&mut 0, leaves).unwrap().quota -= leaves;
            let _others = budget.lease(others).unwrap();
            assert_eq!(handles.table().entries, entries);
            handles.loosen();
            assert_eq!((handles.table().entries > entries, handles.leaves()), (grows, leaves));
        }
    }

    #[test]
    fn the_only_handle_can_be_taken_after_a_panic_in_it() {
        let handles = TableHandles::new(1, 1, Sizing { shards: 1, budget: Budget::new(None) });
        let panicked = panics::catch(|| {
            let _handle = handles.take(&mut 0, 1);
            resume_unwind(Box::new("broken"))
        });
        assert!(panicked.is_err() && handles.handles[0].is_poisoned());
        assert!(handles.take(&mut 0, 1).is_ok_and(|handle| handle.quota > 1));
    }
}
