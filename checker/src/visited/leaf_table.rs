//! The hash table of leaves, which threads read and add to without locks.
//!
//! A leaf's key is written once, its first word last. That word is never zero, which marks a free entry.

use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::lookups::{AHEAD, Lookups, ROWS, Rows};
use super::sizing::{Sizing, round_lines};
use super::with_width;
use crate::memory::{OutOfMemory, Pages, SharedPages};
use crate::search::threads;
use crate::simd::{Vectors, prefetch};

/// Probing is linear, so runs grow quickly in a table that is over half full.
pub(super) const ENTRIES_A_LEAF: usize = 2;
/// A table of up to this size has one more entry for each leaf, so that fewer are astray.
const ROOMY_BYTES: usize = 32 << 20;
/// Odd constants with no pattern in their bits, from the fractional parts of pi and of the golden ratio.
const FACTORS: [u64; 3] = [0x85A3_08D3, 0xA409_3823, 0x9E37_79B9];
/// How many entries a thread moves at a time: enough that two seldom wait for one new huge page.
const STRETCH: usize = 1 << 16;
/// The first word of a key that is being written. No key has it, because no leaf has the number zero.
const CLAIMED: u64 = 1 << 63;

pub(super) struct Table {
    pages: SharedPages<AtomicU64>,
    entries: usize,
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

impl Table {
    pub(super) fn empty() -> Self {
        Table { pages: Pages::EMPTY.into(), entries: 0 }
    }

    /// The most leaves that it holds at full speed.
    pub(super) fn capacity(&self) -> usize {
        self.entries / (ENTRIES_A_LEAF + usize::from(8 * self.pages.len() <= ROOMY_BYTES))
    }

    /// The most that it can hold at all.
    pub(super) fn crowded_capacity(&self) -> usize {
        self.entries / 8 * 7
    }

    pub(super) fn larger(&self, words: usize, threads: usize, sizing: &Sizing) -> Result<Table, OutOfMemory> {
        let shape = Shape::of(words);
        // A table that is no larger than it must be stays in the caches for longer.
        let wanted = sizing.next_capacity(self.entries, 8 * self.pages.len()).min(2 * self.entries).max(4);
        let pages = Pages::zeroed(round_lines((wanted * shape.entry).div_ceil(8)), &sizing.budget)?;
        let pages = SharedPages::<AtomicU64>::from(pages);
        let entries = u32::try_from((pages.len() / shape.entry) & !1).map_err(|_| OutOfMemory)?;
        // Homes rise with the hash, so each stretch of the old table fills one stretch of the new.
        let stretches = self.pages.chunks(STRETCH * shape.entry);
        threads::share(threads.min(stretches.len()), stretches, |stretch| {
            with_width!(words, |words| leaves_in(stretch, Shape::of(words)).for_each(|leaf| {
                let hash = leaf[..words].iter().fold(0, |hash, word| absorb(hash, word.load(Relaxed)));
                let (mut entry, first) = (home_of(hash, entries) as usize, leaf[0].load(Relaxed));
                while pages[entry * leaf.len()].compare_exchange(0, first, Relaxed, Relaxed).is_err() {
                    entry = after(entry, entries as usize);
                }
                let rest = pages[entry * leaf.len()..].iter().zip(leaf).skip(1);
                rest.for_each(|(new, old)| new.store(old.load(Relaxed), Relaxed));
            }))
        });
        Ok(Table { pages, entries: entries as usize })
    }

    /// The entries in use in one of so many equal parts. No thread may be adding one.
    #[inline(always)]
    pub(super) fn leaves(&self, shape: Shape, part: usize, parts: usize) -> impl Iterator<Item = &[AtomicU64]> {
        let start = |part: usize| (self.entries as u64 * part as u64 / parts as u64) as usize * shape.entry;
        leaves_in(&self.pages[start(part)..start(part + 1)], shape)
    }

    /// Sets the bit of each row. Returns how many were clear, and how many leaves are new.
    ///
    /// Each pass is a short loop, and only the one for rows that are astray branches on what it reads.
    #[inline(always)]
    pub(super) fn admit(
        &self,
        vectors: impl Vectors,
        shape: Shape,
        lookups: &mut Lookups,
        is_alone: bool,
    ) -> (usize, usize) {
        self.find_homes(lookups);
        let unseen = self.look_at_home(shape, lookups);
        if !is_alone {
            for &row in &lookups.fresh[..unseen] {
                vectors.prefetch_to_write(
                    self.pages.as_ptr().wrapping_add(lookups.entries[row as usize] as usize * shape.entry),
                );
            }
        }
        let leaves = self.look_further(shape, unseen, lookups);
        let fresh = if is_alone {
            self.mark::<true>(shape, unseen, lookups)
        } else {
            self.mark::<false>(shape, unseen, lookups)
        };
        (fresh, leaves)
    }

    #[inline(always)]
    fn find_homes(&self, Lookups { len, keys, hashes, entries, .. }: &mut Lookups) {
        let hashes = &mut hashes[..*len];
        hashes.iter_mut().zip(&keys[0]).for_each(|(hash, &word)| *hash = absorb(0, word));
        for words in &keys[1..] {
            hashes.iter_mut().zip(words).for_each(|(hash, &word)| *hash = absorb(*hash, word));
        }
        entries.iter_mut().zip(hashes).for_each(|(entry, hash)| *entry = home_of(*hash, self.entries as u32));
    }

    /// Looks in the two entries of each row's home, and returns how many rows may be new.
    #[inline(always)]
    fn look_at_home(&self, shape: Shape, Lookups { len, keys, numbers, entries, fresh, .. }: &mut Lookups) -> usize {
        let (table, keys, mut unseen) = (&*self.pages, &keys[..shape.key], 0);
        let request = |entry: u32| prefetch(table.as_ptr().wrapping_add(entry as usize * shape.entry));
        entries[..AHEAD].iter().copied().for_each(request);
        assert!(*len <= ROWS - AHEAD, "too many lookups at once");
        for row in 0..*len {
            request(entries[row + AHEAD]);
            let (start, number) = (entries[row] as usize * shape.entry, numbers[row]);
            let (first, second) = table[start..start + 2 * shape.entry].split_at(shape.entry);
            let leaf = select_unpredictable(second[0].load(Relaxed) == keys[0][row], second, first);
            let is_home = has_key(leaf, keys, row);
            let is_known = leaf[shape.word_of(number)].load(Relaxed) >> (number % 64) & u64::from(is_home);
            fresh[unseen] = row as u32;
            unseen += 1 - is_known as usize;
        }
        unseen
    }

    /// Finds or adds the leaves of the rows that may be new. Returns how many it added.
    #[inline(always)]
    fn look_further(
        &self,
        shape: Shape,
        unseen: usize,
        Lookups { keys, entries, fresh, astray, .. }: &mut Lookups,
    ) -> usize {
        let (table, keys, mut missed) = (&*self.pages, &keys[..shape.key], 0);
        for &row in &fresh[..unseen] {
            let (home, row) = (entries[row as usize] as usize, row as usize);
            let (first, second) = table[home * shape.entry..(home + 2) * shape.entry].split_at(shape.entry);
            let (in_first, in_second) = (has_key(first, keys, row), has_key(second, keys, row));
            entries[row] += u32::from(in_second);
            astray[missed] = row as u32;
            missed += usize::from(!(in_first | in_second));
        }
        for &row in &astray[..missed] {
            prefetch(table.as_ptr().wrapping_add((entries[row as usize] as usize + 2) * shape.entry));
        }
        let mut added = 0;
        for &row in &astray[..missed] {
            let (mut entry, row) = (entries[row as usize] as usize, row as usize);
            loop {
                let leaf = &table[entry * shape.entry..][..shape.entry];
                if leaf[0].load(Acquire) & !CLAIMED == 0 {
                    if claim(leaf, keys, row) {
                        added += 1;
                        break;
                    }
                } else if has_key(leaf, keys, row) {
                    break;
                } else {
                    entry = after(entry, self.entries);
                }
            }
            entries[row] = entry as u32;
        }
        added
    }

    /// Adds a word of bits to the leaf of each row that `admit` has just found new. Returns how many were clear.
    pub(super) fn merge(&self, shape: Shape, lookups: &Lookups, fresh: usize, bitmaps: &[u64]) -> u64 {
        let added = lookups.fresh(fresh).iter().map(|&row| row as usize).map(|row| {
            let word = &self.pages[lookups.entries[row] as usize * shape.entry + shape.word_of(lookups.numbers[row])];
            u64::from((bitmaps[row] & !word.fetch_or(bitmaps[row], Relaxed)).count_ones())
        });
        added.sum()
    }

    /// Sets the bits of the rows that may be new, and keeps those that were the first to set theirs.
    #[inline(always)]
    fn mark<const IS_ALONE: bool>(&self, shape: Shape, unseen: usize, lookups: &mut Lookups) -> usize {
        let (table, fresh, mut kept) = (&*self.pages, &mut lookups.fresh[..unseen], 0);
        for i in 0..unseen {
            let (entry, number) = (lookups.entries[fresh[i] as usize], lookups.numbers[fresh[i] as usize]);
            let (word, bit) =
                (&table[entry as usize * shape.entry + shape.word_of(number)], 1_u64 << (u64::from(number) & 63));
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

#[inline(always)]
fn leaves_in(entries: &[AtomicU64], shape: Shape) -> impl Iterator<Item = &[AtomicU64]> {
    entries.chunks_exact(shape.entry).filter(|leaf| leaf[0].load(Relaxed) != 0)
}

#[inline(always)]
fn has_key(leaf: &[AtomicU64], keys: &[Rows<u64>], row: usize) -> bool {
    let first = leaf[0].load(Acquire) ^ keys[0][row];
    (1..keys.len()).fold(first, |difference, k| difference | leaf[k].load(Relaxed) ^ keys[k][row]) == 0
}

/// Writes a key into a free entry, unless another thread is doing so. The caller must then look at the entry again.
#[inline(always)]
fn claim(leaf: &[AtomicU64], keys: &[Rows<u64>], row: usize) -> bool {
    if leaf[0].compare_exchange(0, CLAIMED, Relaxed, Relaxed).is_err() {
        give_way();
        return false;
    }
    leaf.iter().zip(keys).skip(1).for_each(|(word, keys)| word.store(keys[row], Relaxed));
    leaf[0].store(keys[0][row], Release);
    true
}

#[cold]
fn give_way() {
    std::thread::yield_now();
}

/// Adds a word of a key to its hash. Vectors multiply 32 bits at a time, so each half has a factor of its own.
#[inline(always)]
fn absorb(hash: u64, word: u64) -> u64 {
    let word = hash ^ word;
    (u64::from(word as u32) * FACTORS[0]).wrapping_add((word >> 32) * FACTORS[1])
}

/// The first of the two entries in which a key with this hash belongs.
#[inline(always)]
fn home_of(hash: u64, entries: u32) -> u32 {
    let mixed = u64::from((hash ^ hash >> 32) as u32) * FACTORS[2];
    ((u64::from(mixed as u32) * u64::from(entries)) >> 32) as u32 & !1
}

#[inline(always)]
fn after(entry: usize, entries: usize) -> usize {
    if entry + 1 == entries { 0 } else { entry + 1 }
}
