//! How a batch of states finds its leaves and sets its bits, while other threads do the same.
//!
//! Each pass is a short loop, and only the one for rows that are far astray branches on what it reads.
//! Reading takes no lock: a key is written once, its first word last, and a bit is never cleared.

use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::leaf_table::{Shape, Table, absorb, home_of};
use super::lookups::{AHEAD, Lookups, ROWS, Rows, Spot, count_if};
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
        let (unseen, missed) = if takes_lines {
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
        let leaves = self.look_further(shape, missed, lookups);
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
        let (unseen, missed) = self.look_at_home(shape, lookups, prefetch);
        let leaves = self.look_further(shape, missed, lookups);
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

    /// Looks in the two entries of each row's home. Keeps the spots of rows that may be new, and lists those of them
    /// that are astray. Returns how many there are of each.
    #[inline(always)]
    fn look_at_home(&self, shape: Shape, lookups: &mut Lookups, fetch: impl Fn(*const AtomicU64)) -> (usize, usize) {
        self.find_homes(lookups);
        let Lookups { len, keys, spots, astray, .. } = lookups;
        let (table, keys, mut unseen, mut missed) = (&*self.pages, &keys[..shape.key], 0, 0);
        let request = |spot: Spot| fetch(table.as_ptr().wrapping_add(spot.entry() * shape.entry));
        spots[..AHEAD].iter().copied().for_each(request);
        assert!(*len <= ROWS - AHEAD, "too many lookups at once");
        for row in 0..*len {
            request(spots[row + AHEAD]);
            let (spot, leaf, is_home) = find_in_pair(table, shape, spots[row], keys, row);
            let bitmap = select_unpredictable(is_home, leaf[shape.word_of(spot.number())].load(Relaxed), 0);
            (spots[unseen], astray[missed]) = (spot, unseen as u32);
            missed = count_if(missed, !is_home);
            unseen = count_if(unseen, bitmap >> (spot.number() % 64) & 1 == 0);
        }
        (unseen, missed)
    }

    /// Finds or adds the leaves of the `missed` rows that are astray. Returns how many it added.
    #[inline(always)]
    fn look_further(&self, shape: Shape, missed: usize, Lookups { keys, spots, astray, .. }: &mut Lookups) -> usize {
        let (table, keys) = (&*self.pages, &keys[..shape.key]);
        let next_pair = |spot: Spot| spot.at((spot.pair() + 2).min(self.entries - 2));
        for &position in &astray[..missed] {
            prefetch(self.address(shape, next_pair(spots[position as usize])));
        }
        // Most leaves that are astray lie in the next two entries, and looking there needs no branch.
        let (mut left, mut added) = (0, 0);
        for k in 0..missed {
            let spot = &mut spots[astray[k] as usize];
            let (further, _, is_found) = find_in_pair(table, shape, next_pair(*spot), keys, spot.row());
            (*spot, astray[left]) = (select_unpredictable(is_found, further, *spot), astray[k]);
            left = count_if(left, !is_found);
        }
        for &position in &astray[..left] {
            let spot = &mut spots[position as usize];
            let (mut entry, row) = (spot.pair(), spot.row());
            loop {
                let leaf = &table[entry * shape.entry..][..shape.entry];
                if leaf[0].load(Acquire) & !CLAIMED == 0 {
                    if claim(leaf, keys, row) {
                        added += 1;
                        break;
                    }
                } else if has_key(leaf, keys[0][row], keys, row) {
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
            kept = count_if(kept, set(word, 1 << (spot.number() % 64)));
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

/// Of the two entries from a spot on, the one that is likelier to be a row's leaf, and whether it is.
#[inline(always)]
fn find_in_pair<'a>(
    table: &'a [AtomicU64],
    shape: Shape,
    spot: Spot,
    keys: &[Rows<u64>],
    row: usize,
) -> (Spot, &'a [AtomicU64], bool) {
    let (start, key) = (spot.entry() * shape.entry, keys[0][row]);
    let (first, second) = table[start..start + 2 * shape.entry].split_at(shape.entry);
    let (spot, leaf) = select_unpredictable(second[0].load(Relaxed) == key, (spot.next(), second), (spot, first));
    (spot, leaf, has_key(leaf, key, keys, row))
}

/// `first` is the first word of the row's key, which would be read again after the leaf's.
#[inline(always)]
fn has_key(leaf: &[AtomicU64], first: u64, keys: &[Rows<u64>], row: usize) -> bool {
    let first = leaf[0].load(Acquire) ^ first;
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
