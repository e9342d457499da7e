//! Numbers the values of a window as they turn up, so that a leaf has no bits for values that never do.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::window::Window;
use crate::base::{Budget, OutOfMemory, Pages, SharedPages, lock};

pub(super) struct Numbering {
    /// For each value, its number or zero.
    numbers: SharedPages<AtomicU32>,
    /// The values in the order of their numbers.
    values: Mutex<Vec<u32>>,
    first: u32,
}

impl Numbering {
    /// Numbers start at `first`, which is not zero, and go to `values` before any other.
    pub(super) fn new(window: Window, first: usize, values: &[u32], budget: &Arc<Budget>) -> Result<Self, OutOfMemory> {
        let numbers = Pages::zeroed((size_of::<AtomicU32>() << window.width).div_ceil(64), budget)?.into();
        let numbering = Numbering { numbers, values: Mutex::default(), first: first as u32 };
        values.iter().for_each(|&value| _ = numbering.assign(value as usize));
        Ok(numbering)
    }

    #[inline(always)]
    pub(super) fn numbers(&self) -> &[AtomicU32] {
        &self.numbers
    }

    /// The number of a value that had none a moment ago.
    #[cold]
    pub(super) fn assign(&self, value: usize) -> u32 {
        let (mut values, number) = (lock(&self.values), &self.numbers()[value]);
        if number.load(Relaxed) == 0 {
            number.store(self.first + values.len() as u32, Relaxed);
            values.push(value as u32);
        }
        number.load(Relaxed)
    }

    pub(super) fn values(&self) -> Vec<u32> {
        lock(&self.values).clone()
    }
}
