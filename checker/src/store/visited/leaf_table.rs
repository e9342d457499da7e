//! The hash table of leaves: its layout and its growth.
//!
//! The first word of a key is never zero, which marks a free entry.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::sizing::{Sizing, round_lines};
use crate::base::{HUGE_PAGE, OutOfMemory, Pages, SharedPages, lock, threads, unpoisoned, with_width};

/// Probing is linear, so runs grow quickly in a table that is over half full.
pub(super) const ENTRIES_A_LEAF: usize = 2;
/// A table of up to this size gets one more entry for each leaf, so that fewer leaves are *astray*: away from the two
/// entries to which their hash points, which are their *home*.
const ROOMY_BYTES: usize = 32 << 20;
/// Odd constants with no pattern in their bits, from the fractional parts of pi and of the golden ratio.
const FACTORS: [u64; 3] = [0x85A3_08D3, 0xA409_3823, 0x9E37_79B9];
/// How many entries a thread moves at a time: enough that two seldom wait for one new huge page. Tests cross many ends.
const STRETCH: usize = if cfg!(test) { 1 << 4 } else { 1 << 16 };
const WORDS_A_PAGE: usize = 4096 / 8;

pub(super) struct Table {
    pub(super) pages: SharedPages<AtomicU64>,
    pub(super) entries: usize,
}

/// An entry is the words of a key, then the words of a bitmap. A small one does not straddle two cache lines.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) key: usize,
    pub(super) bitmap: usize,
    pub(super) entry: usize,
}

impl Shape {
    #[inline(always)]
    pub(super) fn of(key: usize) -> Self {
        let entry = if key < 8 { (key + 1).next_power_of_two() } else { key + 1 };
        Shape { key, bitmap: 1 << (entry - key).ilog2(), entry }
    }

    #[inline(always)]
    pub(super) fn states(self) -> usize {
        64 * self.bitmap
    }

    /// The word of an entry that has the bit for this number.
    #[inline(always)]
    pub(super) fn word_of(self, number: u32) -> usize {
        self.key + number as usize / 64 % self.bitmap
    }
}

impl Table {
    pub(super) fn empty() -> Self {
        Table { pages: Pages::EMPTY.into(), entries: 0 }
    }

    /// The most leaves that it holds at a good speed.
    pub(super) fn capacity(&self) -> usize {
        self.entries / ENTRIES_A_LEAF
    }

    /// With more leaves than this, it is worth growing while no thread has to wait for that.
    pub(super) fn roomy_capacity(&self) -> usize {
        self.entries / (ENTRIES_A_LEAF + usize::from(8 * self.pages.len() <= ROOMY_BYTES))
    }

    /// The most that it can hold at all.
    pub(super) fn crowded_capacity(&self) -> usize {
        self.entries / 8 * 7
    }

    pub(super) fn larger(&self, words: usize, threads: usize, sizing: &Sizing) -> Result<Table, OutOfMemory> {
        let shape = Shape::of(words);
        // A table that is no larger than it must be stays in the caches for longer. Small pages are slow to fill.
        let is_small = 4 * 8 * self.pages.len() <= HUGE_PAGE && sizing.budget.is_plentiful();
        let most = self.entries * if is_small { 4 } else { 2 };
        let wanted = sizing.next_capacity(self.entries, 8 * self.pages.len()).min(most).max(4);
        let pages = Pages::zeroed(round_lines((wanted * shape.entry).div_ceil(8)), &sizing.budget)?;
        let pages = SharedPages::<AtomicU64>::from(pages);
        let entries = u32::try_from((pages.len() / shape.entry) & !1).map_err(|_| OutOfMemory)?;
        let larger = Table { pages, entries: entries as usize };
        // Homes rise with the hash, so each stretch of the old table fills one stretch of the new, which is its own.
        let (starts, strays) = ((0..self.entries).step_by(STRETCH), Mutex::new(Vec::new()));
        threads::share(threads.min(starts.len()), starts, |start| {
            let end = self.entries.min(start + STRETCH);
            let [from, to] =
                [start, end].map(|entry| (entry as u64 * u64::from(entries) / self.entries as u64) as usize);
            with_width!(words, |words| {
                let shape = Shape::of(words);
                // A new page that is read before it is written faults twice.
                let own = &larger.pages[from * shape.entry..to * shape.entry];
                own.iter().step_by(WORDS_A_PAGE).for_each(|word| word.store(0, Relaxed));
                for leaf in leaves_in(&self.pages[start * shape.entry..end * shape.entry], shape) {
                    let home = larger.home_of_leaf(shape, leaf);
                    if home < from || !larger.place(leaf, home..to) {
                        lock(&strays).push(leaf);
                    }
                }
            })
        });
        for leaf in unpoisoned(strays.into_inner()) {
            let home = larger.home_of_leaf(shape, leaf);
            assert!(larger.place(leaf, home..larger.entries) || larger.place(leaf, 0..home), "it has grown");
        }
        Ok(larger)
    }

    #[inline(always)]
    fn home_of_leaf(&self, shape: Shape, leaf: &[AtomicU64]) -> usize {
        let hash = leaf[..shape.key].iter().fold(0, |hash, word| absorb(hash, word.load(Relaxed)));
        home_of(hash, self.entries as u32) as usize
    }

    /// Copies a leaf to the first of some entries that is free, if one is. No other thread may be writing those.
    #[inline(always)]
    fn place(&self, leaf: &[AtomicU64], entries: Range<usize>) -> bool {
        let free = entries.map(|entry| &self.pages[entry * leaf.len()..]).find(|words| words[0].load(Relaxed) == 0);
        free.map(|words| words.iter().zip(leaf).for_each(|(new, old)| new.store(old.load(Relaxed), Relaxed))).is_some()
    }

    /// The entries in use in one of so many equal parts. No thread may be adding one.
    #[inline(always)]
    pub(super) fn leaves(&self, shape: Shape, part: usize, parts: usize) -> impl Iterator<Item = &[AtomicU64]> {
        let start = |part: usize| (self.entries as u64 * part as u64 / parts as u64) as usize * shape.entry;
        leaves_in(&self.pages[start(part)..start(part + 1)], shape)
    }
}

#[inline(always)]
fn leaves_in(entries: &[AtomicU64], shape: Shape) -> impl Iterator<Item = &[AtomicU64]> {
    entries.chunks_exact(shape.entry).filter(|leaf| leaf[0].load(Relaxed) != 0)
}

/// Adds a word of a key to its hash. Vectors multiply 32 bits at a time, so each half has a factor of its own.
#[inline(always)]
pub(super) fn absorb(hash: u64, word: u64) -> u64 {
    let word = hash ^ word;
    (u64::from(word as u32) * FACTORS[0]).wrapping_add((word >> 32) * FACTORS[1])
}

/// The first of the two entries in which a key with this hash belongs.
#[inline(always)]
pub(super) fn home_of(hash: u64, entries: u32) -> u32 {
    let mixed = u64::from((hash ^ hash >> 32) as u32) * FACTORS[2];
    ((u64::from(mixed as u32) * u64::from(entries)) >> 32) as u32 & !1
}
