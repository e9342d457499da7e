//! Blocks of states, as a machine's own code sees them.

use crate::base::{Column, LANES};

/// Some states, one in each *lane*, and stored a word at a time so that one loop runs on all of them.
#[derive(Clone, Copy)]
pub struct States<'a> {
    pub(super) columns: &'a [Column],
    pub(super) lanes: usize,
}

/// Room for a successor in each lane of some [`States`].
pub struct Successors<'a> {
    pub(super) columns: &'a mut [Column],
    pub(super) lanes: usize,
}

impl<'a> States<'a> {
    /// The most lanes that a block has.
    pub const MOST_LANES: usize = LANES;

    /// How many lanes this one has. It is a multiple of eight.
    #[inline(always)]
    pub fn lanes(self) -> usize {
        self.lanes
    }

    /// The word with this index, in each lane.
    #[inline(always)]
    pub fn word(self, word: usize) -> &'a [u64] {
        &self.columns[word].0[..self.lanes]
    }
}

impl Successors<'_> {
    /// The word with this index, in each lane.
    #[inline(always)]
    pub fn word(&mut self, word: usize) -> &mut [u64] {
        &mut self.columns[word].0[..self.lanes]
    }
}
