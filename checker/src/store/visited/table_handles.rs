//! How threads share a table that grows, without touching a common cache line for each batch.
//!
//! A thread uses the table from a seat of its own, and adds leaves out of that seat's quota. Growth takes every seat.

use std::sync::{Arc, Mutex, MutexGuard};

use super::leaf_table::Table;
use super::sizing::Sizing;
use crate::base::memory::OutOfMemory;
use crate::base::sync::{Padded, lock, try_lock};

/// The most that a quota is raised by, beyond what is needed at once.
const MOST_SPARE: usize = 4096;

pub(super) struct Seats {
    seats: Vec<Padded<Seat>>,
    /// It is locked before any seat.
    ledger: Mutex<Ledger>,
    words: usize,
    sizing: Sizing,
}

pub(super) struct Seat {
    pub(super) table: Arc<Table>,
    /// How many more leaves may be added from here.
    pub(super) quota: usize,
}

struct Ledger {
    /// The leaves, and all quotas.
    granted: usize,
    capacity: usize,
}

impl Seats {
    pub(super) fn new(threads: usize, words: usize, sizing: Sizing) -> Self {
        let table = Arc::new(Table::empty());
        let seats = (0..threads).map(|_| Padded(Mutex::new(Seat { table: Arc::clone(&table), quota: 0 }))).collect();
        Seats { seats, ledger: Mutex::new(Ledger { granted: 0, capacity: 0 }), words, sizing }
    }

    pub(super) fn leaves(&self) -> usize {
        let ledger = lock(&self.ledger);
        ledger.granted - self.seats.iter().map(|seat| lock(&seat.0).quota).sum::<usize>()
    }

    /// The table as it is now.
    pub(super) fn table(&self) -> Arc<Table> {
        Arc::clone(&lock(&self.seats[0].0).table)
    }

    /// A seat from which this many leaves may be added. `usual` is the caller's, which moves on if it is taken.
    pub(super) fn take(&self, usual: &mut usize, leaves: usize) -> Result<MutexGuard<'_, Seat>, OutOfMemory> {
        *usual %= self.seats.len();
        let seat = try_lock(&self.seats[*usual].0).unwrap_or_else(|| {
            *usual = (*usual + 1) % self.seats.len();
            lock(&self.seats[*usual].0)
        });
        if seat.quota > leaves {
            return Ok(seat);
        }
        drop(seat);
        self.raise_quota(*usual, leaves + 1)
    }

    /// Grows the table if it is past its roomy capacity. Memory that is scarce is left for the frontier.
    pub(super) fn loosen(&self) {
        if self.leaves() > self.table().roomy_capacity() && self.sizing.budget.is_plentiful() {
            let mut ledger = lock(&self.ledger);
            ledger.capacity = self.grow(&mut self.lock_all()).unwrap_or(ledger.capacity);
        }
    }

    fn lock_all(&self) -> Vec<MutexGuard<'_, Seat>> {
        self.seats.iter().map(|seat| lock(&seat.0)).collect()
    }

    #[cold]
    fn raise_quota(&self, number: usize, needed: usize) -> Result<MutexGuard<'_, Seat>, OutOfMemory> {
        let mut ledger = lock(&self.ledger);
        if ledger.granted + needed > ledger.capacity {
            let mut seats = self.lock_all();
            ledger.granted -= seats.iter_mut().map(|seat| std::mem::take(&mut seat.quota)).sum::<usize>();
            // With less to spare than this, the next quota would take every seat again.
            while ledger.granted + needed + ledger.capacity / 64 > ledger.capacity {
                ledger.capacity = self.enlarge(&mut seats, ledger.capacity)?;
            }
        }
        let spare = MOST_SPARE.min((ledger.capacity - ledger.granted - needed) / (2 * self.seats.len()));
        ledger.granted += needed + spare;
        let mut seat = lock(&self.seats[number].0);
        seat.quota += needed + spare;
        Ok(seat)
    }

    /// Returns a greater capacity. If the table cannot grow, it takes more than is good for its speed.
    fn enlarge(&self, seats: &mut [MutexGuard<'_, Seat>], capacity: usize) -> Result<usize, OutOfMemory> {
        self.grow(seats).or_else(|_| {
            Some(seats[0].table.crowded_capacity()).filter(|&crowded| crowded > capacity).ok_or(OutOfMemory)
        })
    }

    /// Returns the new capacity.
    fn grow(&self, seats: &mut [MutexGuard<'_, Seat>]) -> Result<usize, OutOfMemory> {
        let larger = Arc::new(seats[0].table.larger(self.words, seats.len(), &self.sizing)?);
        seats.iter_mut().for_each(|seat| seat.table = Arc::clone(&larger));
        Ok(larger.capacity())
    }
}

#[cfg(test)]
mod tests {
    use std::panic::resume_unwind;

    use super::*;
    use crate::base::memory::Budget;
    use crate::base::panics;

    #[test]
    fn a_table_grows_early_only_while_memory_is_plentiful() {
        for (others, grows) in [(0, true), (1 << 19, false)] {
            let budget = Budget::new(Some(1 << 20));
            let seats = Seats::new(2, 1, Sizing { shards: 1, budget: Arc::clone(&budget) });
            drop(seats.take(&mut 0, 100));
            let (entries, leaves) = (seats.table().entries, seats.table().roomy_capacity() + 1);
            seats.take(&mut 0, leaves).unwrap().quota -= leaves;
            let _others = budget.lease(others).unwrap();
            assert_eq!(seats.table().entries, entries);
            seats.loosen();
            assert_eq!((seats.table().entries > entries, seats.leaves()), (grows, leaves));
        }
    }

    #[test]
    fn the_only_seat_can_be_taken_after_a_panic_in_it() {
        let seats = Seats::new(1, 1, Sizing { shards: 1, budget: Budget::new(None) });
        let panicked = panics::catch(|| {
            let _seat = seats.take(&mut 0, 1);
            resume_unwind(Box::new("broken"))
        });
        assert!(panicked.is_err() && seats.seats[0].0.is_poisoned());
        assert!(seats.take(&mut 0, 1).is_ok_and(|seat| seat.quota > 1));
    }
}
