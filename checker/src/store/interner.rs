//! Numbers distinct values of a fixed width, in the order in which they come.

use std::sync::Arc;

use crate::base::{Budget, GOLDEN, List, OutOfMemory, home, mix};

const FIRST_SLOTS: usize = 16;

pub(crate) struct Interner {
    words: usize,
    /// One more than the number of a value, or zero. At most half are in use.
    slots: List<u32>,
    values: List<u64>,
}

impl Interner {
    pub(crate) fn new(words: usize, budget: &Arc<Budget>) -> Result<Self, OutOfMemory> {
        Ok(Interner { words, slots: List::zeroed(FIRST_SLOTS, budget)?, values: List::with_capacity(0, budget)? })
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len() / self.words
    }

    /// Adds a value if it is new. If there is no memory for that, nothing changes.
    #[inline(always)]
    pub(crate) fn number(&mut self, value: &[u64]) -> Result<u32, OutOfMemory> {
        self.find(value).map_or_else(|| self.add(value), Ok)
    }

    #[inline(always)]
    pub(crate) fn find(&self, value: &[u64]) -> Option<u32> {
        self.slots[self.slot(value)].checked_sub(1)
    }

    #[inline(always)]
    pub(crate) fn value(&self, number: u32) -> &[u64] {
        &self.values[number as usize * self.words..][..self.words]
    }

    /// The values, end to end.
    #[inline(always)]
    pub(crate) fn all(&self) -> &[u64] {
        &self.values
    }

    /// Forgets every value, and keeps the memory.
    #[cfg(feature = "logs")]
    pub(crate) fn clear(&mut self) {
        self.values.clear();
        self.slots.reset(FIRST_SLOTS).expect("it has had that many slots from the start");
    }

    /// The values, end to end.
    pub(crate) fn into_values(self) -> List<u64> {
        self.values
    }

    /// The slot that has a value, or the free one where it belongs.
    #[inline(always)]
    fn slot(&self, value: &[u64]) -> usize {
        let (slots, values) = (&*self.slots, &*self.values);
        let mut at = home(hash(value), slots.len());
        while let Some(number) = slots[at].checked_sub(1)
            && !values[number as usize * self.words..][..self.words].iter().eq(value)
        {
            at = if at + 1 == slots.len() { 0 } else { at + 1 };
        }
        at
    }

    fn add(&mut self, value: &[u64]) -> Result<u32, OutOfMemory> {
        let count = u32::try_from(self.len() + 1).map_err(|_| OutOfMemory)?;
        if 2 * count as usize > self.slots.len() {
            self.slots.reset(4 * count as usize)?;
            for number in 0..count - 1 {
                let slot = self.slot(self.value(number));
                self.slots[slot] = number + 1;
            }
        }
        let slot = self.slot(value);
        self.values.extend(value)?;
        self.slots[slot] = count;
        Ok(count - 1)
    }
}

/// Each word waits for one multiplication of the word before, where `mix` would make it wait for three.
#[inline(always)]
fn hash(value: &[u64]) -> u64 {
    mix(0, value.iter().fold(0, |hash: u64, &word| hash.wrapping_mul(GOLDEN).rotate_left(29) ^ word ^ word >> 32))
}
