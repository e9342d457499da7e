//! Numbers the values of a word as they turn up. A value's *code* is its number, spread over some bits of another word.
//!
//! Reading takes no lock: a slot is written once, its code last. A table that is outgrown stays until no thread can be
//! reading it, and a value that it lacks is sought again under the lock.

use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};

use super::codes::{self, FreeBits};
use crate::base::{Budget, Column, GOLDEN, OutOfMemory, Pages, SharedPages, lock, prefetch};

const FIRST_SLOTS: usize = 16;
/// A table of up to this many slots is kept a quarter full at most, so that nearly every value is in its first pair.
const ROOMY_SLOTS: usize = 1 << 14;
/// In a table with more pairs of slots than this, all lookups of a block are requested before the first is made.
const CACHED_PAIRS: usize = 1 << 12;
/// Each table is at least twice the one before, so no memory holds this many.
const MOST_TABLES: usize = 40;

pub(super) struct Dictionary {
    tables: [OnceLock<Box<Table>>; MOST_TABLES],
    newest: AtomicUsize,
    /// The bits that its codes use. New ones are above all the others.
    mask: AtomicU64,
    /// The bits that are set in some value, and those that are clear in some value.
    set: AtomicU64,
    clear: AtomicU64,
    /// The count of values. A thread holds it to change anything.
    len: Mutex<usize>,
}

struct Table {
    /// A slot is a value, then its code with every bit flipped, or zero if the slot is free.
    slots: SharedPages<AtomicU64>,
    /// In the order of their numbers. It is as long as the table's capacity.
    values: SharedPages<AtomicU64>,
}

impl Dictionary {
    pub(super) fn new(mask: u64, budget: &Arc<Budget>) -> Result<Self, OutOfMemory> {
        let mut tables = [const { OnceLock::new() }; MOST_TABLES];
        tables[0] = Table::new(FIRST_SLOTS, budget)?.into();
        Ok(Dictionary { tables, newest: 0.into(), mask: mask.into(), set: 0.into(), clear: 0.into(), len: 0.into() })
    }

    #[inline(always)]
    fn table(&self) -> &Table {
        self.tables[self.newest.load(Acquire)].get().expect("a table is set before it becomes the newest")
    }

    /// Puts the value of the code in each lane of `codes` into the bits `mask` of that lane of `values`.
    #[inline(always)]
    pub(super) fn decode(&self, lanes: usize, codes: &Column, numbers: &mut Column, values: &mut Column, mask: u64) {
        // Whole groups of lanes need no loop for the rest.
        let groups = lanes.div_ceil(16);
        let (set, clear) = self.bits_seen();
        if set & clear == 0 {
            let values = values.0.as_chunks_mut::<16>().0[..groups].as_flattened_mut();
            return match mask {
                u64::MAX => values.fill(set),
                _ => values.iter_mut().for_each(|value| *value = *value & !mask | set),
            };
        }
        codes::read_numbers(self.mask.load(Relaxed), lanes, &codes.0, numbers);
        let known = &*self.table().values;
        let found =
            values.0[..lanes].iter_mut().zip(numbers.0.iter().map(|&number| known[number as usize].load(Relaxed)));
        if mask == u64::MAX {
            found.for_each(|(value, found)| *value = found);
        } else {
            found.for_each(|(value, found)| *value = *value & !mask | found);
        }
    }

    /// Puts the code of the bits `mask` of each lane into a row of `codes`. `missing` is asked for those not found.
    #[inline(always)]
    pub(super) fn encode(
        &self,
        values: &Column,
        lanes: &[u8],
        mask: u64,
        codes: &mut Column,
        missing: &mut dyn FnMut(usize, u64) -> Result<u64, OutOfMemory>,
    ) -> Result<(), OutOfMemory> {
        let (table, others) = (self.table(), !self.mask.load(Relaxed));
        let pairs = table.slots.as_chunks::<2>().0.as_chunks::<2>().0;
        let shift = 64 - pairs.len().ilog2();
        if pairs.len() > CACHED_PAIRS {
            for &lane in lanes {
                prefetch(pairs.as_ptr().wrapping_add((hash(values.0[usize::from(lane)] & mask) >> shift) as usize));
            }
        }
        for (row, (word, &lane)) in codes.0.iter_mut().zip(lanes).enumerate() {
            let value = values.0[usize::from(lane)] & mask;
            let [first, second] = &pairs[(hash(value) >> shift) as usize];
            let slot = select_unpredictable(first[0].load(Relaxed) == value, first, second);
            let flipped = slot[1].load(Acquire);
            let code = if flipped != 0 && slot[0].load(Relaxed) == value {
                !flipped
            } else {
                table.find(value).or_else(|_| missing(row, value))?
            };
            *word = *word & others | code;
        }
        Ok(())
    }

    /// The code of a value that had none a moment ago, unless it can never have one.
    pub(super) fn add(&self, value: u64, free: &FreeBits, budget: &Arc<Budget>) -> Result<Option<u64>, OutOfMemory> {
        let mut len = lock(&self.len);
        if let Ok(code) = self.table().find(value) {
            return Ok(Some(code));
        }
        let Some(mask) = free.make_room(&self.mask, *len) else { return Ok(None) };
        if *len == self.table().values.len() {
            self.grow(mask, budget)?;
        }
        self.set.store(self.set.load(Relaxed) | value, Relaxed);
        self.clear.store(self.clear.load(Relaxed) | !value, Relaxed);
        let code = codes::spread(*len as u64, mask);
        self.table().put(*len, value, code);
        *len += 1;
        Ok(Some(code))
    }

    /// Values move in the order that they came, so the early ones, which tend to be common, keep the best slots.
    #[cold]
    fn grow(&self, mask: u64, budget: &Arc<Budget>) -> Result<(), OutOfMemory> {
        let (old, next) = (self.table(), self.newest.load(Relaxed) + 1);
        let slots = old.slots.len() / 2;
        let (larger, mut code) = (Table::new(slots * if slots < ROOMY_SLOTS { 4 } else { 2 }, budget)?, 0_u64);
        for (number, value) in old.values.iter().enumerate() {
            larger.put(number, value.load(Relaxed), code);
            // Setting the other bits lets a carry pass over them.
            code = (code | !mask).wrapping_add(1) & mask;
        }
        self.tables.get(next).ok_or(OutOfMemory)?.get_or_init(|| larger);
        self.newest.store(next, Release);
        Ok(())
    }

    /// The bits that are set in some value, and those that are clear in some value.
    #[inline(always)]
    pub(super) fn bits_seen(&self) -> (u64, u64) {
        (self.set.load(Relaxed), self.clear.load(Relaxed))
    }

    /// The bits that its codes use.
    pub(super) fn mask(&self) -> u64 {
        self.mask.load(Relaxed)
    }

    pub(super) fn bytes(&self) -> usize {
        8 * (self.table().slots.len() + self.table().values.len())
    }

    pub(super) fn tidy(&mut self) {
        let newest = *self.newest.get_mut();
        self.tables[..newest].iter_mut().rev().map_while(OnceLock::take).for_each(drop);
    }
}

impl Table {
    fn new(slots: usize, budget: &Arc<Budget>) -> Result<Box<Self>, OutOfMemory> {
        let capacity = if slots <= ROOMY_SLOTS { slots / 4 } else { slots / 8 * 5 };
        let words = |count: usize| Pages::zeroed(count.div_ceil(8), budget).map(SharedPages::from);
        Ok(Box::new(Table { slots: words(2 * slots)?, values: words(capacity)? }))
    }

    /// The code of a value, or else the free slot for it.
    #[inline(never)]
    fn find(&self, value: u64) -> Result<u64, &[AtomicU64; 2]> {
        let slots = self.slots.as_chunks::<2>().0;
        let mut position = (hash(value) >> (64 - slots.len().ilog2())) as usize & !1;
        loop {
            match slots[position][1].load(Acquire) {
                0 => return Err(&slots[position]),
                flipped if slots[position][0].load(Relaxed) == value => return Ok(!flipped),
                _ => position = (position + 1) & (slots.len() - 1),
            }
        }
    }

    /// Adds a value that is new. No code has every bit set, because no table holds so many values.
    fn put(&self, number: usize, value: u64, code: u64) {
        let slot = self.find(value).expect_err("the value is new");
        self.values[number].store(value, Relaxed);
        slot[0].store(value, Relaxed);
        slot[1].store(!code, Release);
    }
}

/// Its top bits are the best. Values often differ only in a few high bits, so those are folded down first.
#[inline(always)]
fn hash(value: u64) -> u64 {
    (value ^ value >> 29).wrapping_mul(GOLDEN)
}
