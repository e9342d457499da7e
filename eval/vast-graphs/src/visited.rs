//! The states that a search has seen, and those that it has yet to compare.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::HashMap;

/// States that differ only in six chosen bits share a group, with a bit each. That saves memory and cache misses if
/// those bits vary freely, as the front of a queue does.
pub struct Visited {
    offset: u32,
    groups: HashMap<u64, Group>,
    /// The groups in which some state waits, lowest first.
    queue: BinaryHeap<Reverse<u64>>,
    /// The group that is being handed out, and the states left in it.
    current: (u64, u64),
}

#[derive(Default)]
struct Group {
    seen: u64,
    waiting: u64,
}

impl Visited {
    /// The chosen bits start at `offset`.
    pub fn new(offset: u32) -> Self {
        Visited { offset, groups: HashMap::default(), queue: BinaryHeap::new(), current: (0, 0) }
    }

    pub fn insert(&mut self, state: u64) {
        let (key, member) = (state & !(63 << self.offset), 1 << (state >> self.offset & 63));
        let group = self.groups.entry(key).or_default();
        if group.seen & member == 0 {
            if group.waiting == 0 {
                self.queue.push(Reverse(key));
            }
            group.seen |= member;
            group.waiting |= member;
        }
    }

    /// Gives each state once.
    pub fn pop(&mut self) -> Option<u64> {
        if self.current.1 == 0 {
            let Reverse(key) = self.queue.pop()?;
            self.current = (key, std::mem::take(&mut self.groups.get_mut(&key).unwrap().waiting));
        }
        let (key, left) = self.current;
        self.current.1 &= left - 1;
        Some(key | u64::from(left.trailing_zeros()) << self.offset)
    }
}
