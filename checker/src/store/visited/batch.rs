//! Candidates on their way to one shard, and the shard's answers.

use std::sync::Arc;

use crate::base::{Budget, Lease, OutOfMemory};

/// Rows of words: a key, the instance that fired, the state, and the state that it fired in.
///
/// A batch for states of no words has only the first two, which serves for one word if no parent is wanted.
pub(crate) struct Batch {
    rows: Vec<u64>,
    words: usize,
    len: usize,
    lease: Lease,
}

impl Batch {
    pub(crate) fn new(words: usize, budget: &Arc<Budget>) -> Self {
        Batch { rows: Vec::new(), words, len: 0, lease: budget.empty_lease() }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds a row, and returns the room for its state and parent. `words` lets a caller make the width a constant.
    #[inline(always)]
    pub(crate) fn push(&mut self, words: usize, key: u64, instance: usize) -> Result<&mut [u64], OutOfMemory> {
        let (start, end) = (self.len * (2 + 2 * words), (self.len + 1) * (2 + 2 * words));
        if end > self.rows.len() {
            self.grow(end)?;
        }
        self.len += 1;
        let row = &mut self.rows[start..end];
        (row[0], row[1]) = (key, instance as u64);
        Ok(&mut row[2..])
    }

    /// `push`, for a batch that keeps no states. Returns the rows that it then has.
    #[inline(always)]
    pub(crate) fn push_key(&mut self, key: u64, instance: u32) -> Result<usize, OutOfMemory> {
        let len = self.len;
        match self.rows.as_chunks_mut().0.get_mut(len) {
            Some(row) => (*row, self.len) = ([key, instance.into()], len + 1),
            None => _ = self.push_rarely(key, instance)?,
        }
        Ok(len + 1)
    }

    #[cold]
    #[inline(never)]
    fn push_rarely(&mut self, key: u64, instance: u32) -> Result<&mut [u64], OutOfMemory> {
        self.push(0, key, instance as usize)
    }

    #[cold]
    fn grow(&mut self, needed: usize) -> Result<(), OutOfMemory> {
        let more = 2 * needed - self.rows.len();
        self.lease.extend(more * size_of::<u64>())?;
        self.rows.try_reserve_exact(more)?;
        self.rows.resize(2 * needed, 0);
        Ok(())
    }

    /// The instance of a row, and its state followed by its parent.
    #[inline(always)]
    pub(crate) fn row(&self, words: usize, row: usize) -> (usize, &[u64]) {
        let row = &self.rows[row * (2 + 2 * words)..][..2 + 2 * words];
        (row[1] as usize, &row[2..])
    }

    #[inline(always)]
    pub(super) fn key(&self, row: usize) -> u64 {
        self.rows[row * (2 + 2 * self.words)]
    }

    pub(super) fn has_states(&self) -> bool {
        self.words > 0
    }

    /// The rows, which must have so many words. Each starts with its key.
    #[inline(always)]
    pub(crate) fn rows<const WORDS: usize>(&self) -> &[[u64; WORDS]] {
        assert_eq!(WORDS, 2 + 2 * self.words);
        &self.rows.as_chunks().0[..self.len]
    }
}

/// Row numbers of a batch. The vectors are as long as the batch, so that a row is added without a branch.
#[derive(Default)]
pub(crate) struct Answers {
    pub(super) fresh: Vec<u32>,
    pub(super) fresh_len: usize,
    /// Rows that their first cache line did not decide.
    pub(super) undecided: Vec<u32>,
}

impl Answers {
    /// The rows whose states were new.
    pub(crate) fn fresh(&self) -> &[u32] {
        &self.fresh[..self.fresh_len]
    }

    pub(super) fn reset(&mut self, rows: usize) -> Result<(), OutOfMemory> {
        self.fresh_len = 0;
        for list in [&mut self.fresh, &mut self.undecided] {
            if list.len() < rows {
                list.try_reserve(rows - list.len())?;
                list.resize(rows, 0);
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn decide(&mut self, row: usize, is_fresh: bool) {
        // A batch that is offered again after growth can fill the list before its last row.
        if let Some(entry) = self.fresh.get_mut(self.fresh_len) {
            *entry = row as u32;
        }
        self.fresh_len += usize::from(is_fresh);
    }
}
