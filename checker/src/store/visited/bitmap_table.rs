//! One table for all threads, in which states that differ only in a window share an entry and take a bit each.
//!
//! A state is rotated so that the window comes first, and the window's value is replaced by its number. The low bits of
//! that number choose a bit in the leaf, and all else is the leaf's key. Each step can be undone, so the set is exact.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::leaf_table::{ENTRIES_A_LEAF, Shape};
use super::lookups::Lookups;
use super::numbering::Numbering;
use super::sizing::Sizing;
use super::table_handles::TableHandles;
use super::window::Window;
use super::write_lock::WriteLock;
use crate::base::{Budget, Isa, OutOfMemory, with_narrow_vectors, with_width};
use crate::state::encoding::bits;

pub(crate) struct BitmapTable {
    window: Window,
    words: usize,
    numbering: Numbering,
    handles: TableHandles,
    write_lock: WriteLock,
}

impl BitmapTable {
    /// An empty set, whose first numbers go to these distinct values of the window.
    pub(super) fn new(
        window: Window,
        words: usize,
        values: &[u32],
        threads: usize,
        budget: &Arc<Budget>,
    ) -> Result<Self, OutOfMemory> {
        Ok(BitmapTable {
            window,
            words,
            numbering: Numbering::new(window, Shape::of(words).states(), values, budget)?,
            handles: TableHandles::new(threads, words, Sizing { shards: 1, budget: Arc::clone(budget) }),
            write_lock: WriteLock::new(threads),
        })
    }

    pub(crate) fn window(&self) -> Window {
        self.window
    }

    pub(crate) fn len(&self) -> usize {
        self.handles.leaves()
    }

    pub(super) fn bytes_a_leaf(words: usize) -> usize {
        8 * Shape::of(words).entry * ENTRIES_A_LEAF
    }

    pub(super) fn states_a_leaf(words: usize) -> usize {
        Shape::of(words).states()
    }

    /// Adds some states, and returns how many were new.
    pub(crate) fn admit(&self, isa: Isa, lookups: &mut Lookups) -> Result<usize, OutOfMemory> {
        let mut handle = self.handles.take(&mut lookups.handle, lookups.len)?;
        let (fresh, leaves) = with_narrow_vectors!(isa, |vectors| {
            self.write_keys(lookups);
            with_width!(self.words, |words| handle.table.admit(vectors, Shape::of(words), lookups, &self.write_lock))
        });
        handle.quota -= leaves;
        Ok(fresh)
    }

    /// Adds bitmaps as `for_each_bitmap` gives them, each with one of its states. Returns how many states were new.
    pub(crate) fn admit_bitmaps(&self, lookups: &mut Lookups, bitmaps: &[u64]) -> Result<u64, OutOfMemory> {
        let (shape, mut handle) = (Shape::of(self.words), self.handles.take(&mut lookups.handle, lookups.len)?);
        self.write_keys(lookups);
        let (fresh, leaves) = handle.table.merge(shape, lookups, bitmaps, &self.write_lock);
        handle.quota -= leaves;
        Ok(fresh)
    }

    /// Grows a small table that would soon have to. Between levels all threads can help, and none is put to sleep.
    pub(super) fn loosen(&self) {
        self.handles.loosen();
    }

    /// Grows ahead of a load. Leaves that come in the order of a larger table would pile up in a smaller one.
    pub(crate) fn make_room(&self, leaves: usize) -> Result<(), OutOfMemory> {
        self.handles.take(&mut 0, leaves).map(drop)
    }

    /// Works out the key and the number of each state.
    #[inline(always)]
    fn write_keys(&self, Lookups { len, states, keys, numbers, .. }: &mut Lookups) {
        let (first, shift) = (self.window.start / 64, self.window.start as u32 % 64);
        for (k, keys) in keys.iter_mut().enumerate() {
            let (low, high) = (&states[(first + k) % self.words], &states[(first + k + 1) % self.words]);
            keys[..*len].iter_mut().zip(low).zip(high).for_each(|((key, &low), &high)| *key = funnel(low, high, shift));
        }
        let (mask, keys) = (bits::mask(self.window.width), &mut keys[0][..*len]);
        let known = &self.numbering.numbers()[..=mask as usize];
        let numbers = &mut numbers[..*len];
        numbers.iter_mut().zip(&*keys).for_each(|(number, key)| *number = known[(key & mask) as usize].load(Relaxed));
        if numbers.contains(&0) {
            let unknown = numbers.iter_mut().zip(&*keys).filter(|(number, _)| **number == 0);
            unknown.for_each(|(number, key)| *number = self.numbering.assign((key & mask) as usize));
        }
        let in_leaf = Shape::of(self.words).states().ilog2();
        keys.iter_mut().zip(&*numbers).for_each(|(key, number)| *key = *key & !mask | u64::from(number >> in_leaf));
    }

    /// The values of the window, in the order of their numbers.
    pub(crate) fn values(&self) -> Vec<u32> {
        self.numbering.values()
    }

    /// Gives each word of each bitmap that is not zero, with a state whose window is zero and an index `n` into
    /// `values`. Bit `b` of the word stands for that state with `values[64 * n + b]` in its window.
    ///
    /// It covers one of so many parts of the set.
    pub(crate) fn for_each_bitmap(&self, part: usize, parts: usize, mut visit: impl FnMut(&[u64], usize, u64)) {
        let (shape, mask) = (Shape::of(self.words), bits::mask(self.window.width));
        let back = (64 * self.words - self.window.start) % (64 * self.words);
        let (mut key, mut rest) = (vec![0; self.words], vec![0; self.words]);
        let around = |k: usize| k.checked_sub(self.words).unwrap_or(k);
        for leaf in self.handles.table().leaves(shape, part, parts) {
            let number = (leaf[0].load(Relaxed) & mask) as usize - 1;
            key.iter_mut().zip(leaf).for_each(|(key, word)| *key = word.load(Relaxed));
            key[0] &= !mask;
            for (k, word) in (back / 64..).zip(&mut rest) {
                *word = funnel(key[around(k)], key[around(k + 1)], back as u32 % 64);
            }
            for (k, word) in leaf[shape.key..][..shape.bitmap].iter().enumerate() {
                match word.load(Relaxed) {
                    0 => {}
                    word => visit(&rest, number * shape.bitmap + k, word),
                }
            }
        }
    }

    pub(super) fn for_each_state(&self, part: usize, parts: usize, mut visit: impl FnMut(&[u64])) {
        let (values, mut state, Window { start, width }) = (self.values(), vec![0; self.words], self.window);
        self.for_each_bitmap(part, parts, |rest, index, bitmap| {
            for bit in bits::ones(bitmap) {
                with_width!(self.words, |words| {
                    state[..words].copy_from_slice(&rest[..words]);
                    bits::set(&mut state[..words], start, width, values[64 * index + bit].into());
                });
                visit(&state);
            }
        });
    }
}

/// The word that starts `shift` bits into `low` and goes on in `high`.
#[inline(always)]
fn funnel(low: u64, high: u64, shift: u32) -> u64 {
    low >> shift | high << 1 << (63 - shift)
}
