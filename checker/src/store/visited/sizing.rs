//! How much a shard grows by.

use std::sync::Arc;

use crate::base::{Budget, HUGE_PAGE, Line};

/// With a budget of this many bytes, a few unused mebibytes do not matter.
const PLENTY: usize = 256 << 20;

pub(super) struct Sizing {
    pub(super) shards: usize,
    pub(super) budget: Arc<Budget>,
}

impl Sizing {
    /// The capacity to follow `capacity`, which takes `bytes`. A small set grows in large steps, to copy less often. A
    /// large one grows in small steps, to leave less memory unused.
    pub(super) fn next_capacity(&self, capacity: usize, bytes: usize) -> usize {
        let mebibytes = bytes.saturating_mul(self.shards) >> 20;
        match mebibytes {
            ..4 => capacity * 4,
            // Tables that are too small for huge pages are slow to make and to search.
            4..8 if self.budget.limit() >= PLENTY => capacity * 4,
            4..128 => capacity * 2,
            128..2048 => capacity + capacity / 2,
            _ => capacity + capacity / 5,
        }
    }
}

/// The nearest whole number of huge pages, once a shard is over half of one.
pub(super) fn round_lines(lines: usize) -> usize {
    const PAGE: usize = HUGE_PAGE / size_of::<Line>();
    if lines <= PAGE / 2 { lines.next_power_of_two() } else { (lines + PAGE / 2) / PAGE * PAGE }
}
