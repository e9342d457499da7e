//! How a batch of states finds its leaves and sets its bits, while other threads do the same.
//!
//! Each pass is a short loop, and only the one for rows that are astray branches on what it reads.
//! Reading takes no lock: a key is written once, its first word last, and a bit is never cleared.

use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::leaf_table::{Shape, Table, absorb, home_of};
use super::lookups::{AHEAD, Lookups, ROWS, Rows, Spot};
use super::write_lock::{WriteAccess, WriteLock};
use crate::base::{Vectors, prefetch};

/// The first word of a key that is being written. No key has it, because no leaf has the number zero.
const CLAIMED: u64 = 1 << 63;

impl Table {
    /// Sets the bit of each row. Returns how many were clear, and how many leaves are new.
    #[inline(always)]
    pub(super) fn admit(
        &self,
        vectors: impl Vectors,
        shape: Shape,
        lookups: &mut Lookups,
        write_lock: &WriteLock,
    ) -> (usize, usize) {
        // A line that another core wrote moves between cores once if it is requested for writing, and twice if it is
        // read first. But taking a line that is only read slows the others, so the last batch decides.
        let takes_lines = write_lock.is_shared() && lookups.were_mostly_unseen;
        let unseen = if takes_lines {
            self.look_at_home(shape, lookups, |line| vectors.prefetch_to_write(line))
        } else {
            self.look_at_home(shape, lookups, prefetch)
        };
        lookups.were_mostly_unseen = 2 * unseen > lookups.len;
        if write_lock.is_shared() {
            write_lock.prepare(vectors);
            if !takes_lines {
                lookups.spots[..unseen].iter().for_each(|&spot| vectors.prefetch_to_write(self.address(shape, spot)));
            }
        }
        let leaves = self.look_further(shape, unseen, lookups);
        let fresh = match write_lock.take() {
            WriteAccess::Alone { _guard } => {
                self.mark(shape, unseen, lookups, |word, bit| set_alone(word, bit) & bit == 0)
            }
            WriteAccess::AmongOthers => {
                self.mark(shape, unseen, lookups, |word, bit| word.fetch_or(bit, Relaxed) & bit == 0)
            }
        };
        (fresh, leaves)
    }

    /// Sets a word of bits for each row whose own bit is clear. Returns how many were clear, and how many leaves are
    /// new.
    pub(super) fn merge(
        &self,
        shape: Shape,
        lookups: &mut Lookups,
        bitmaps: &[u64],
        write_lock: &WriteLock,
    ) -> (u64, usize) {
        let unseen = self.look_at_home(shape, lookups, prefetch);
        let leaves = self.look_further(shape, unseen, lookups);
        let access = write_lock.take();
        let added = lookups.spots[..unseen].iter().map(|spot| {
            let word = &self.pages[spot.entry() * shape.entry + shape.word_of(spot.number())];
            let bits = bitmaps[spot.row()];
            let old = match access {
                WriteAccess::Alone { .. } => set_alone(word, bits),
                WriteAccess::AmongOthers => word.fetch_or(bits, Relaxed),
            };
            u64::from((bits & !old).count_ones())
        });
        (added.sum(), leaves)
    }

    #[inline(always)]
    fn address(&self, shape: Shape, spot: Spot) -> *const AtomicU64 {
        self.pages.as_ptr().wrapping_add(spot.entry() * shape.entry)
    }

    #[inline(always)]
    fn find_homes(&self, Lookups { len, keys, hashes, numbers, spots, .. }: &mut Lookups) {
        let hashes = &mut hashes[..*len];
        hashes.iter_mut().zip(&keys[0]).for_each(|(hash, &word)| *hash = absorb(0, word));
        for words in &keys[1..] {
            hashes.iter_mut().zip(words).for_each(|(hash, &word)| *hash = absorb(*hash, word));
        }
        for (row, ((spot, hash), number)) in spots.iter_mut().zip(hashes).zip(numbers).enumerate() {
            *spot = Spot::new(home_of(*hash, self.entries as u32), row, *number);
        }
    }

    /// Looks in the two entries of each row's home. Keeps the spots of rows that may be new, and returns how many.
    #[inline(always)]
    fn look_at_home(&self, shape: Shape, lookups: &mut Lookups, fetch: impl Fn(*const AtomicU64)) -> usize {
        self.find_homes(lookups);
        let Lookups { len, keys, spots, .. } = lookups;
        let (table, keys, mut unseen) = (&*self.pages, &keys[..shape.key], 0);
        let request = |spot: Spot| fetch(table.as_ptr().wrapping_add(spot.entry() * shape.entry));
        spots[..AHEAD].iter().copied().for_each(request);
        assert!(*len <= ROWS - AHEAD, "too many lookups at once");
        for row in 0..*len {
            request(spots[row + AHEAD]);
            let (home, start) = (spots[row], spots[row].entry() * shape.entry);
            let (first, second) = table[start..start + 2 * shape.entry].split_at(shape.entry);
            let is_second = second[0].load(Relaxed) == keys[0][row];
            let (leaf, spot) = select_unpredictable(is_second, (second, home.next()), (first, home));
            let is_home = has_key(leaf, keys, row);
            let is_known =
                leaf[shape.word_of(home.number())].load(Relaxed) >> (home.number() % 64) & u64::from(is_home);
            spots[unseen] = select_unpredictable(is_home, spot, home.astray());
            unseen += 1 - is_known as usize;
        }
        unseen
    }

    /// Finds or adds the leaves of the rows that are astray. Returns how many it added.
    #[inline(always)]
    fn look_further(&self, shape: Shape, unseen: usize, Lookups { keys, spots, astray, .. }: &mut Lookups) -> usize {
        let (table, keys, mut missed) = (&*self.pages, &keys[..shape.key], 0);
        for (position, spot) in spots[..unseen].iter().enumerate() {
            astray[missed] = position as u32;
            missed += usize::from(spot.is_astray());
        }
        for &position in &astray[..missed] {
            prefetch(self.address(shape, spots[position as usize].next().next()));
        }
        let mut added = 0;
        for &position in &astray[..missed] {
            let spot = &mut spots[position as usize];
            let (mut entry, row) = (spot.entry(), spot.row());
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
                    entry = if entry + 1 == self.entries { 0 } else { entry + 1 };
                }
            }
            *spot = spot.at(entry);
        }
        added
    }

    /// Lists the rows that are the first to set their bits. `set` sets a bit, and tells whether it was clear.
    #[inline(always)]
    fn mark(
        &self,
        shape: Shape,
        unseen: usize,
        Lookups { spots, fresh, .. }: &mut Lookups,
        set: impl Fn(&AtomicU64, u64) -> bool,
    ) -> usize {
        let (table, mut kept) = (&*self.pages, 0);
        for spot in &spots[..unseen] {
            let word = &table[spot.entry() * shape.entry + shape.word_of(spot.number())];
            fresh[kept] = spot.row() as u32;
            kept += usize::from(set(word, 1 << (spot.number() % 64)));
        }
        kept
    }
}

/// `fetch_or`, for a thread that holds the write lock.
#[inline(always)]
fn set_alone(word: &AtomicU64, bits: u64) -> u64 {
    let old = word.load(Relaxed);
    word.store(old | bits, Relaxed);
    old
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
