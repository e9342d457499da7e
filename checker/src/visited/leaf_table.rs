//! The hash table of leaves, which threads read and add to without locks.
//!
//! A leaf's key is written once, its first word last. That word is never zero, which marks a free entry.

use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::sizing::{Sizing, round_lines};
use super::{AHEAD, MULTIPLIERS, with_width};
use crate::memory::{OutOfMemory, Pages, SharedPages};
use crate::simd::prefetch;

/// Probing is linear, so runs grow quickly in a table that is over half full.
pub(super) const ENTRIES_A_LEAF: usize = 2;
/// The first word of a key that is being written. No key has it, because no leaf has the number zero.
const CLAIMED: u64 = 1 << 63;

pub(super) struct Table {
    pages: SharedPages<AtomicU64>,
    pub(super) entries: usize,
    /// The most leaves that it may hold.
    pub(super) capacity: usize,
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
    fn word_of(self, number: u32) -> usize {
        self.key + number as usize / 64 % self.bitmap
    }
}

/// The room in which states are looked up.
#[derive(Default)]
pub(crate) struct Lookups {
    pub(super) keys: Vec<u64>,
    pub(super) places: Vec<Place>,
    /// Rows that are not known to be old, and in the end those that were new.
    pub(super) fresh: Vec<u32>,
    /// Rows whose leaf is not at home.
    astray: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// The home of the state's leaf, and later the leaf itself.
    pub(super) entry: u32,
    /// The number of the value in its window.
    pub(super) number: u32,
}

impl Lookups {
    pub(super) fn make_room(&mut self, rows: usize, words: usize) {
        if self.places.len() < rows + AHEAD {
            self.keys.resize(rows * words, 0);
            self.places.resize(rows + AHEAD, Place::default());
            self.fresh.resize(rows, 0);
            self.astray.resize(rows, 0);
        }
    }
}

impl Table {
    pub(super) fn empty() -> Self {
        Table { pages: Pages::EMPTY.into(), entries: 0, capacity: 0 }
    }

    /// Makes room for more leaves. If it cannot grow, it takes more than is good for its speed.
    #[cold]
    pub(super) fn enlarge(&mut self, words: usize, sizing: &Sizing) -> Result<(), OutOfMemory> {
        let crowded = self.entries / 8 * 7;
        match self.larger(words, sizing) {
            Ok(larger) => *self = larger,
            Err(OutOfMemory) if self.capacity < crowded => self.capacity = crowded,
            Err(OutOfMemory) => return Err(OutOfMemory),
        }
        Ok(())
    }

    fn larger(&self, words: usize, sizing: &Sizing) -> Result<Table, OutOfMemory> {
        let shape = Shape::of(words);
        // A table that is no larger than it must be stays in the caches for longer.
        let wanted = sizing.next_capacity(self.entries, 8 * self.pages.len()).min(2 * self.entries).max(4);
        let mut pages = Pages::zeroed(round_lines((wanted * shape.entry).div_ceil(8)), &sizing.budget)?;
        let new = pages.view_mut::<u64>();
        let entries = u32::try_from((new.len() / shape.entry) & !1).map_err(|_| OutOfMemory)? as usize;
        with_width!(words, |words| {
            let shape = Shape::of(words);
            for leaf in self.leaves(shape) {
                let mut entry = home_of(leaf[..words].iter().map(|word| word.load(Relaxed)), entries) as usize;
                while new[entry * shape.entry] != 0 {
                    entry = after(entry, entries);
                }
                let words = new[entry * shape.entry..][..shape.entry].iter_mut();
                words.zip(leaf).for_each(|(new, old)| *new = old.load(Relaxed));
            }
        });
        Ok(Table { pages: pages.into(), entries, capacity: entries / ENTRIES_A_LEAF })
    }

    /// The entries in use. No thread may be adding one.
    #[inline(always)]
    pub(super) fn leaves(&self, shape: Shape) -> impl Iterator<Item = &[AtomicU64]> {
        self.pages.chunks_exact(shape.entry).filter(|leaf| leaf[0].load(Relaxed) != 0)
    }

    /// Sets the bit of each of the first `rows` lookups. Returns how many were clear, and how many leaves are new.
    #[inline(always)]
    pub(super) fn admit(&self, shape: Shape, rows: usize, is_alone: bool, lookups: &mut Lookups) -> (usize, usize) {
        let (unseen, astray) = self.look_at_home(shape, rows, lookups);
        let leaves = self.look_further(shape, astray, lookups);
        let fresh = if is_alone {
            self.mark::<true>(shape, unseen, lookups)
        } else {
            self.mark::<false>(shape, unseen, lookups)
        };
        (fresh, leaves)
    }

    /// Looks in the two entries of each row's home. Returns how many rows may be new, and how many of those are astray.
    #[inline(always)]
    fn look_at_home(&self, shape: Shape, rows: usize, lookups: &mut Lookups) -> (usize, usize) {
        let (table, places) = (&*self.pages, &mut lookups.places[..rows + AHEAD]);
        let (fresh, astray) = (&mut lookups.fresh[..rows], &mut lookups.astray[..rows]);
        places[..AHEAD].iter().for_each(|place| self.request(shape, place.entry as usize));
        let (mut unseen, mut missed) = (0, 0);
        for (row, key) in (0..rows).zip(lookups.keys.chunks_exact(shape.key)) {
            prefetch(table.as_ptr().wrapping_add(places[row + AHEAD].entry as usize * shape.entry));
            let Place { entry, number } = places[row];
            let start = entry as usize * shape.entry;
            let (first, second) = table[start..start + 2 * shape.entry].split_at(shape.entry);
            let is_second = difference(second, key) == 0;
            let leaf = select_unpredictable(is_second, second, first);
            let is_home = difference(leaf, key) == 0;
            let bit = leaf[shape.word_of(number)].load(Relaxed) >> (number % 64) & u64::from(is_home);
            places[row].entry = entry + u32::from(is_second);
            (fresh[unseen], astray[missed]) = (row as u32, row as u32);
            unseen += 1 - bit as usize;
            missed += usize::from(!is_home);
        }
        (unseen, missed)
    }

    /// Finds or adds the leaves of the rows that are astray. Returns how many it added.
    #[inline(always)]
    fn look_further(&self, shape: Shape, astray: usize, lookups: &mut Lookups) -> usize {
        let (astray, places) = (&lookups.astray[..astray], &mut lookups.places[..]);
        astray.iter().for_each(|&row| self.request(shape, places[row as usize].entry as usize + 2));
        let mut added = 0;
        for &row in astray {
            let key = &lookups.keys[row as usize * shape.key..][..shape.key];
            let mut entry = places[row as usize].entry as usize;
            loop {
                let leaf = &self.pages[entry * shape.entry..][..shape.entry];
                if leaf[0].load(Acquire) & !CLAIMED == 0 {
                    if claim(leaf, key) {
                        added += 1;
                        break;
                    }
                } else if difference(leaf, key) == 0 {
                    break;
                } else {
                    entry = after(entry, self.entries);
                }
            }
            places[row as usize].entry = entry as u32;
        }
        added
    }

    #[inline(always)]
    fn request(&self, shape: Shape, entry: usize) {
        prefetch(self.pages.as_ptr().wrapping_add(entry * shape.entry));
    }

    /// Sets the bits of the rows that may be new, and keeps those that were the first to set theirs.
    #[inline(always)]
    fn mark<const IS_ALONE: bool>(&self, shape: Shape, unseen: usize, lookups: &mut Lookups) -> usize {
        let (table, places, fresh) = (&*self.pages, &lookups.places[..], &mut lookups.fresh[..unseen]);
        let mut kept = 0;
        for i in 0..unseen {
            let Place { entry, number } = places[fresh[i] as usize];
            let (word, bit) = (&table[entry as usize * shape.entry + shape.word_of(number)], 1 << (number % 64));
            let is_new = if IS_ALONE {
                let old = word.load(Relaxed);
                word.store(old | bit, Relaxed);
                old & bit == 0
            } else {
                word.fetch_or(bit, Relaxed) & bit == 0
            };
            fresh[kept] = fresh[i];
            kept += usize::from(is_new);
        }
        kept
    }
}

/// Zero if the leaf has this key.
#[inline(always)]
fn difference(leaf: &[AtomicU64], key: &[u64]) -> u64 {
    (1..key.len()).fold(leaf[0].load(Acquire) ^ key[0], |difference, k| difference | leaf[k].load(Relaxed) ^ key[k])
}

/// Writes a key into a free entry, unless another thread is doing so. The caller must then look at the entry again.
#[inline(always)]
fn claim(leaf: &[AtomicU64], key: &[u64]) -> bool {
    if leaf[0].compare_exchange(0, CLAIMED, Relaxed, Relaxed).is_err() {
        yield_now();
        return false;
    }
    leaf.iter().zip(key).skip(1).for_each(|(word, &key)| word.store(key, Relaxed));
    leaf[0].store(key[0], Release);
    true
}

#[cold]
fn yield_now() {
    std::thread::yield_now();
}

/// The first of two entries in which a key belongs.
#[inline(always)]
pub(super) fn home_of(key: impl Iterator<Item = u64>, entries: usize) -> u32 {
    let mixed = key.fold(0, |mixed: u64, word| {
        let product = u128::from(mixed ^ word) * u128::from(MULTIPLIERS[0]);
        product as u64 ^ (product >> 64) as u64
    });
    (((mixed >> 32) * entries as u64) >> 32) as u32 & !1
}

#[inline(always)]
pub(super) fn after(entry: usize, entries: usize) -> usize {
    if entry + 1 == entries { 0 } else { entry + 1 }
}
