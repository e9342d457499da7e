//! Successors on their way to the leaves, in the order they were made.
//!
//! That order keeps states of one leaf near each other from level to level, so most lookups hit the cache.

use super::frontier::Builder;
use super::outbox::Successors;
use crate::memory::OutOfMemory;
use crate::program::LANES;

#[derive(Default)]
pub(super) struct Queue {
    /// End to end, with room for a block beyond the last.
    states: Vec<u64>,
    len: usize,
    /// Each run of rows from one instance, and where it ends.
    runs: Vec<(usize, usize)>,
}

impl Queue {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn states(&self, words: usize) -> &[u64] {
        &self.states[..self.len * words]
    }

    #[inline(always)]
    pub(super) fn push(&mut self, words: usize, Successors { instance, to, lanes, .. }: Successors) {
        if self.states.len() < (self.len + LANES) * words {
            self.states.resize((self.len + LANES) * words, 0);
        }
        let (to, rows) = (&to[..words], self.states[self.len * words..].chunks_exact_mut(words));
        for (row, &lane) in rows.zip(lanes) {
            row.iter_mut().zip(to).for_each(|(word, column)| *word = column.0[usize::from(lane)]);
        }
        self.len += lanes.len();
        self.runs.push((instance, self.len));
    }

    /// Adds some rows, given in order, to the next level.
    #[inline(always)]
    pub(super) fn keep(
        &self,
        words: usize,
        mut rows: &[u32],
        by_instance: bool,
        next: &mut Builder,
    ) -> Result<(), OutOfMemory> {
        if !by_instance {
            return next.extend(None, words, &self.states, rows);
        }
        for &(instance, end) in &self.runs {
            let run;
            (run, rows) = rows.split_at(rows.partition_point(|&row| (row as usize) < end));
            next.extend(Some(instance), words, &self.states, run)?;
        }
        Ok(())
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
        self.runs.clear();
    }
}
