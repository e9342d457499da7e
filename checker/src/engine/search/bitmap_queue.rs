//! Successors on their way to the bitmap table, in the order they were made.
//!
//! That order keeps states of one leaf near each other from level to level, so most lookups hit the cache.

use std::sync::atomic::Ordering::Relaxed;

use super::level::Level;
use super::shared::Shared;
use crate::base::{FastPath, OutOfMemory};
use crate::expand::Successors;
use crate::store::{BitmapTable, Builder, Lookups};

const MOST_UNREPORTED: u64 = 4096;

pub(super) struct Queue {
    lookups: Box<Lookups>,
    /// For whole states, the instance of each run of rows, and where the run ends. For roots, whose runs
    /// are shorter, that of each row.
    runs: Vec<(usize, usize)>,
    instances: Vec<u32>,
    /// New states that the level does not yet count. Its counter is slow to reach from two cores.
    unreported: u64,
}

impl Queue {
    pub(super) fn new(words: usize) -> Self {
        Queue { lookups: Lookups::new(words), runs: Vec::new(), instances: Vec::new(), unreported: 0 }
    }

    /// Returns whether the queue must now be delivered.
    #[inline(always)]
    pub(super) fn push(&mut self, words: usize, Successors { instance, to, lanes, .. }: Successors) -> bool {
        self.lookups.extend(words, to, lanes);
        self.runs.push((instance, self.lookups.len()));
        self.lookups.len().max(self.runs.len()) >= Lookups::MOST
    }

    /// The same for the roots that an instance has found.
    #[inline(always)]
    pub(super) fn push_roots(&mut self, roots: &[u64], instance: usize) -> bool {
        self.lookups.extend_narrow(roots);
        self.instances.resize(self.lookups.len(), instance as u32);
        self.lookups.len() >= Lookups::MOST
    }

    /// Offers every row to the bitmap table, and adds the new states to the next level.
    #[inline(never)]
    pub(super) fn deliver(&mut self, shared: &Shared, level: &Level, table: &BitmapTable, next: &mut Builder) {
        if level.wants_successors() && self.keep_new(shared, level, table, next).is_err() {
            level.out_of_memory.store(true, Relaxed);
        }
        self.lookups.clear();
        self.runs.clear();
        self.instances.clear();
    }

    pub(super) fn report(&mut self, level: &Level) {
        level.found.fetch_add(std::mem::take(&mut self.unreported), Relaxed);
    }

    fn keep_new(
        &mut self,
        shared: &Shared,
        level: &Level,
        table: &BitmapTable,
        next: &mut Builder,
    ) -> Result<(), OutOfMemory> {
        let count = table.admit(shared.options.isa, &mut self.lookups)?;
        FastPath::BitmapTable.note_if(count > 0);
        FastPath::TableBitmap.note_if(count > 0 && next.is_compressed() && shared.tables.is_some());
        self.unreported += count as u64;
        if self.unreported >= MOST_UNREPORTED {
            self.report(level);
        }
        let (mut rows, column) = (self.lookups.fresh(count), |k| self.lookups.column(k));
        if next.is_compressed() {
            let (roots, instances, keeps_origins) = (column(0), &self.instances[..], level.keeps_origins);
            return next.extend_roots(rows, |row| (roots[row], keeps_origins.then_some(instances[row] as usize)));
        } else if !level.keeps_origins {
            return next.extend(None, shared.words, column, rows);
        }
        for &(instance, end) in &self.runs {
            let run;
            (run, rows) = rows.split_at(rows.partition_point(|&row| (row as usize) < end));
            next.extend(Some(instance), shared.words, column, run)?;
        }
        Ok(())
    }
}
