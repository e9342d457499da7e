//! The latest levels of a search, from which traces are rebuilt.

use std::collections::VecDeque;

use super::frontier::{Block, state_in};
use crate::memory::{Lease, OutOfMemory};

/// The states of each level, followed by their count. The oldest words make way for new ones.
pub(crate) struct History {
    words: VecDeque<u64>,
    capacity: usize,
    /// Whether it gives up when full, so that a large search that needs no trace does not pay for one.
    is_optional: bool,
    /// The depth after the last level held.
    end: u64,
    /// What it has taken from the budget, if it takes as it grows.
    lease: Option<Lease>,
}

impl History {
    pub(super) fn optional(capacity: usize) -> Self {
        History { words: VecDeque::new(), capacity, is_optional: true, end: 0, lease: None }
    }

    /// Keeps every level, for as long as the budget allows.
    pub(super) fn leased(lease: Lease) -> Self {
        History { lease: Some(lease), ..Self::optional(usize::MAX) }
    }

    /// `capacity` must be enough for the widest level.
    pub(super) fn required(capacity: usize) -> Result<Self, OutOfMemory> {
        let mut words = VecDeque::new();
        words.try_reserve_exact(capacity)?;
        Ok(History { words, capacity, is_optional: false, end: 0, lease: None })
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.capacity == 0
    }

    pub(super) fn push(&mut self, level: &[Block], states: u64, width: usize) {
        self.end += 1;
        let needed = states as usize * width + 1;
        let excess = (self.words.len() + needed).saturating_sub(self.capacity);
        let is_refused = self.lease.as_mut().is_some_and(|lease| lease.extend(8 * needed).is_err());
        if self.is_optional && (excess > 0 || is_refused || self.words.try_reserve(needed).is_err()) {
            (self.words, self.capacity, self.lease) = (VecDeque::new(), 0, None);
            return;
        }
        self.words.drain(..excess);
        for block in level {
            match block.states(width) {
                [only] => self.words.extend(&only.0[..block.lanes]),
                columns => self.words.extend((0..block.lanes).flat_map(|lane| state_in(columns, lane))),
            }
        }
        self.words.push_back(states);
    }

    /// The states of each level from the first, unless it gave up. It must be optional, and not yet rewound.
    pub(crate) fn levels(&mut self, width: usize) -> Option<Vec<&[u64]>> {
        let (mut rest, mut levels) = (&*self.words.make_contiguous(), Vec::new());
        levels.try_reserve_exact(self.end as usize).ok()?;
        while let [words @ .., states] = rest {
            let (earlier, level) = words.split_at(words.len() - *states as usize * width);
            levels.push(level);
            rest = earlier;
        }
        levels.reverse();
        (levels.len() as u64 == self.end).then_some(levels)
    }

    /// The states at `depth`, if they are still held. Deeper levels are dropped.
    pub(super) fn rewind_to(&mut self, depth: u64, width: usize) -> Option<&[u64]> {
        loop {
            let end = self.words.len().checked_sub(1)?;
            let start = end.checked_sub(self.words[end] as usize * width)?;
            if self.end == depth + 1 {
                return Some(&self.words.make_contiguous()[start..end]);
            }
            self.words.truncate(start);
            self.end -= 1;
        }
    }
}
