//! A value's *code* is its number, spread over the bits of a word that a mask has set. A mask grows only by bits above
//! all its others, so no code ever changes.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use crate::base::{Column, no_gathers};
use crate::state::encoding::bits;

/// The bits of an inner word that no mask has taken.
pub(super) struct FreeBits {
    lowest: AtomicU32,
    end: u32,
    has_refused: AtomicBool,
}

impl FreeBits {
    pub(super) fn new(width: u32) -> Self {
        FreeBits { lowest: AtomicU32::new(0), end: width, has_refused: AtomicBool::new(false) }
    }

    /// So many adjacent bits, or all that are left.
    pub(super) fn take(&self, count: u32) -> u64 {
        let after = |lowest: u32| self.end.min(lowest + count);
        let (Ok(lowest) | Err(lowest)) = self.lowest.fetch_update(Relaxed, Relaxed, |lowest| Some(after(lowest)));
        bits::mask(after(lowest) as usize) & !bits::mask(lowest as usize)
    }

    /// Widens a mask if it has no code for this number, and returns it, unless no bits are left.
    pub(super) fn make_room(&self, mask: &AtomicU64, number: usize) -> Option<u64> {
        let old = mask.load(Relaxed);
        if (number as u128) < 1 << old.count_ones() {
            return Some(old);
        }
        // Each run costs time to decode, so bits come in pairs while many are left.
        let taken = self.take(if 2 * self.lowest.load(Relaxed) < self.end { 2 } else { 1 });
        mask.store(old | taken, Relaxed);
        if taken == 0 { self.refuse() } else { Some(old | taken) }
    }

    /// Records that a value gets no code.
    pub(super) fn refuse<T>(&self) -> Option<T> {
        self.has_refused.store(true, Relaxed);
        None
    }

    /// The width of the word.
    pub(super) fn width(&self) -> u32 {
        self.end
    }

    pub(super) fn widen(&mut self, width: u32) {
        self.end = self.end.max(width);
    }

    pub(super) fn len(&self) -> u32 {
        self.end - self.lowest.load(Relaxed)
    }

    pub(super) fn has_refused(&self) -> bool {
        self.has_refused.load(Relaxed)
    }
}

/// The bits of a number, from the lowest up, in the places that a mask has set: `0b101` in `0b1_1010` is `0b1_0010`.
pub(super) fn spread(number: u64, mask: u64) -> u64 {
    runs(mask).fold(0, |code, (run, shift)| code | number << shift & run)
}

/// The lowest run of the bits in a mask.
pub(super) fn first_run(mask: u64) -> Range<usize> {
    let start = mask.trailing_zeros();
    start as usize..(start + mask.unbounded_shr(start).trailing_ones()) as usize
}

/// Undoes `spread` in the first lanes of a column. The mask must have a bit, and `codes` whole groups of 16.
#[inline(always)]
pub(super) fn read_numbers(mask: u64, lanes: usize, codes: &[u64], numbers: &mut Column) {
    let mut kept = 0;
    for (run, shift) in runs(mask) {
        combine(lanes, codes, numbers, |code, number| number & kept | (code & run) >> shift);
        kept = u64::MAX;
    }
}

/// Sets the bits that `spread` gives, in the first lanes of a column.
#[inline(always)]
pub(super) fn add_codes(mask: u64, lanes: usize, numbers: &Column, codes: &mut Column) {
    for (run, shift) in runs(mask) {
        combine(lanes, &numbers.0, codes, |number, code| code | number << shift & run);
    }
}

/// Each run of the bits in a mask, and how far it lies above its place in a number.
#[inline(always)]
fn runs(mut left: u64) -> impl Iterator<Item = (u64, u32)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let run = Some(left & !left.wrapping_add(left & left.wrapping_neg())).filter(|&run| run != 0)?;
        let shift = run.trailing_zeros() - done;
        (left, done) = (left ^ run, done + run.count_ones());
        Some((run, shift))
    })
}

/// Whole groups of lanes need no loop for the rest.
#[inline(always)]
fn combine(lanes: usize, from: &[u64], to: &mut Column, new: impl Fn(u64, u64) -> u64) {
    debug_assert!(from.len() >= lanes.next_multiple_of(16), "some lanes would be left out");
    for (to, from) in to.0.as_chunks_mut::<16>().0[..lanes.div_ceil(16)].iter_mut().zip(from.as_chunks::<16>().0) {
        *to = std::array::from_fn(|lane| new(from[lane], to[lane]));
        no_gathers();
    }
}
