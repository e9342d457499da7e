//! A hash table that stores only the bits of a key that its position does not imply.
//!
//! Each key has a *home* cache line, and *hops* on to other lines while they are full. The keys with one home are a run
//! of at most `2^remainder_bits` integers, so their low bits tell them apart. A slot holds those bits and, above them,
//! one more than the hops taken, so the whole key can be recovered. Zero is a free slot.

use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::Pod;

use super::{AHEAD, Answers};
use crate::base::{Budget, OutOfMemory, Pages, Vectors, filled, home, prefetch};

/// With fewer hops than these bits count, a table would run out of them well before it is full.
const FEWEST_HOP_BITS: u32 = 4;
const MOST_HOP_BITS: u32 = 8;
const RECENT_LINES: usize = 64;

/// The slots of one cache line. They fill from the front and are never freed.
pub(super) trait Bucket: Pod {
    const SLOTS: usize;
    const SLOT_BITS: u32 = 512 / Self::SLOTS as u32;

    fn get(&self, slot: usize) -> u64;
    fn set(&mut self, slot: usize, tag: u64);
    fn holding(&self, vectors: impl Vectors, tag: u64) -> u32;
}

macro_rules! bucket {
    ([$slot:ty; $slots:literal], $equal:ident) => {
        impl Bucket for [$slot; $slots] {
            const SLOTS: usize = $slots;

            #[inline(always)]
            fn get(&self, slot: usize) -> u64 {
                self[slot].into()
            }

            #[inline(always)]
            fn set(&mut self, slot: usize, tag: u64) {
                self[slot % $slots] = tag as $slot;
            }

            #[inline(always)]
            fn holding(&self, vectors: impl Vectors, tag: u64) -> u32 {
                vectors.$equal(self, tag as $slot)
            }
        }
    };
}
bucket!([u32; 16], equal_u32);
bucket!([u64; 8], equal_u64);

pub(super) struct Quotient<B> {
    pages: Pages,
    shape: Shape,
    bucket: PhantomData<B>,
}

#[derive(Clone, Copy)]
struct Shape {
    lines: usize,
    key_bits: u32,
    remainder_bits: u32,
    /// How many lines a key may try.
    hops: usize,
}

impl<B: Bucket> Quotient<B> {
    /// Fewer lines than this imply too few bits for the rest to fit in a slot.
    pub(super) fn fewest_lines(key_bits: u32) -> u64 {
        1 << (key_bits + FEWEST_HOP_BITS).saturating_sub(B::SLOT_BITS)
    }

    pub(super) fn new(key_bits: u32, lines: usize, budget: &Arc<Budget>) -> Result<Self, OutOfMemory> {
        assert!(lines as u64 >= Self::fewest_lines(key_bits), "a slot would lose bits of its key");
        let remainder_bits = key_bits - lines.ilog2();
        let hops = (1 << (B::SLOT_BITS - remainder_bits).min(MOST_HOP_BITS)) - 1;
        let shape = Shape { lines, key_bits, remainder_bits, hops };
        Ok(Quotient { pages: Pages::zeroed(lines, budget)?, shape, bucket: PhantomData })
    }

    /// Adds the key of each row, and returns whether all found a place.
    #[inline(always)]
    pub(super) fn admit(&mut self, vectors: impl Vectors, rows: &[[u64; 4]], answers: &mut Answers) -> bool {
        let shape = self.shape;
        let lines = self.pages.view_mut::<B>();
        let (fresh, undecided) = (&mut answers.fresh[..], &mut answers.undecided[..]);
        let (mut fresh_len, mut waiting) = (answers.fresh_len, 0);
        // As `Answers::decide`, with the count in a register.
        let mut decide = |number: usize, is_fresh: bool| {
            if let Some(entry) = fresh.get_mut(fresh_len) {
                *entry = number as u32;
            }
            fresh_len += usize::from(is_fresh);
        };

        for row in rows.iter().take(AHEAD) {
            prefetch(&lines[home(row[0], shape.lines)]);
        }
        for (number, &[key, ..]) in rows.iter().enumerate() {
            if let Some(later) = rows.get(number + AHEAD) {
                prefetch(&lines[home(later[0], shape.lines)]);
            }
            match put(vectors, &mut lines[home(key, shape.lines)], shape.tag(key, 0)) {
                Some(is_fresh) => decide(number, is_fresh),
                None => {
                    prefetch(&lines[shape.line(key, 1)]);
                    undecided[waiting] = number as u32;
                    waiting += 1;
                }
            }
        }
        // Rows whose line was full hop together, so that their cache misses overlap too.
        let mut hop = 1;
        while waiting > 0 && hop < shape.hops {
            for i in 0..std::mem::take(&mut waiting) {
                let number = undecided[i] as usize;
                let key = rows[number][0];
                match put(vectors, &mut lines[shape.line(key, hop)], shape.tag(key, hop)) {
                    Some(is_fresh) => decide(number, is_fresh),
                    None => {
                        prefetch(&lines[shape.line(key, hop + 1)]);
                        undecided[waiting] = number as u32;
                        waiting += 1;
                    }
                }
            }
            hop += 1;
        }
        answers.fresh_len = fresh_len;
        waiting == 0
    }

    #[inline(always)]
    pub(super) fn for_each_key(&self, mut visit: impl FnMut(u64)) {
        let shape = self.shape;
        // The least keys of the lines just before this one, where nearly every key that hopped has its home.
        let mut recent = [0; RECENT_LINES];
        for (line, bucket) in self.pages.view::<B>().iter().enumerate() {
            recent[line % RECENT_LINES] = shape.least_key(line);
            for tag in (0..B::SLOTS).map(|slot| bucket.get(slot)).take_while(|&tag| tag != 0) {
                let distance = ((tag >> shape.remainder_bits) as usize - 1).pow(2);
                let least = if distance <= line.min(RECENT_LINES - 1) {
                    recent[(line - distance) % RECENT_LINES]
                } else {
                    shape.least_key((line + shape.lines - distance % shape.lines) % shape.lines)
                };
                visit((least + (tag.wrapping_sub(least) & shape.remainder_mask())) << (64 - shape.key_bits));
            }
        }
    }

    /// Fills an empty table with keys that are known to differ.
    pub(super) fn loader(&mut self) -> Result<Loader<'_, B>, OutOfMemory> {
        Ok(Loader { used: filled(0, self.shape.lines)?, lines: self.pages.view_mut(), shape: self.shape })
    }
}

/// Whether the tag is new to the bucket, or `None` if it is not there and the bucket is full.
#[inline(always)]
fn put<B: Bucket>(vectors: impl Vectors, bucket: &mut B, tag: u64) -> Option<bool> {
    let (found, free) = (bucket.holding(vectors, tag), bucket.holding(vectors, 0));
    if found | free == 0 {
        return None;
    }
    // A tag that is present comes before every free slot, and writing it again saves a branch.
    bucket.set((found | free).trailing_zeros() as usize, tag);
    Some(found == 0)
}

pub(super) struct Loader<'a, B> {
    lines: &'a mut [B],
    used: Vec<u8>,
    shape: Shape,
}

impl<B: Bucket> Loader<'_, B> {
    /// Returns whether the key found a place.
    #[inline(always)]
    pub(super) fn place(&mut self, key: u64) -> bool {
        let (mut line, mut hop) = (home(key, self.shape.lines), 0);
        while usize::from(self.used[line]) == B::SLOTS {
            hop += 1;
            if hop == self.shape.hops {
                return false;
            }
            line = self.shape.line(key, hop);
        }
        let slot = self.used[line];
        self.used[line] = slot + 1;
        self.lines[line].set(slot.into(), self.shape.tag(key, hop));
        true
    }
}

impl Shape {
    /// Hops lengthen, because runs of full lines would otherwise merge.
    #[inline(always)]
    fn line(self, key: u64, hop: usize) -> usize {
        let line = home(key, self.lines) + hop * hop;
        if line < self.lines { line } else { line % self.lines }
    }

    #[inline(always)]
    fn tag(self, key: u64, hop: usize) -> u64 {
        key >> (64 - self.key_bits) & self.remainder_mask() | (hop as u64 + 1) << self.remainder_bits
    }

    #[inline(always)]
    fn remainder_mask(self) -> u64 {
        (1 << self.remainder_bits) - 1
    }

    /// The least key whose home is `line`, as a `key_bits`-bit integer.
    #[inline(always)]
    fn least_key(self, line: usize) -> u64 {
        ((line as u128) << self.key_bits).div_ceil(self.lines as u128) as u64
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::base::Portable;

    /// Keys at both ends of a line's run are the ones that an error of one would confuse.
    fn keys_come_back<B: Bucket>(key_bits: u32, lines: usize) {
        let mut table = Quotient::<B>::new(key_bits, lines, &Budget::new(None)).unwrap();
        let ends = (0..lines).flat_map(|line| [table.shape.least_key(line), table.shape.least_key(line + 1) - 1]);
        let crowd = 0..2 * B::SLOTS as u64;
        let keys: BTreeSet<u64> = ends.chain(crowd).map(|key| key << (64 - key_bits)).collect();
        let rows: Vec<_> = keys.iter().chain(&keys).map(|&key| [key, 0, 0, 0]).collect();
        let mut answers = Answers::default();
        answers.reset(rows.len()).unwrap();
        assert!(table.admit(Portable, &rows, &mut answers));
        assert_eq!(answers.fresh().len(), keys.len());
        let mut stored = BTreeSet::new();
        table.for_each_key(|key| assert!(stored.insert(key)));
        assert_eq!(stored, keys);
    }

    #[test]
    fn keys_are_rebuilt_exactly_from_any_number_of_lines() {
        for lines in [8, 9, 15, 16, 100, 255] {
            keys_come_back::<[u32; 16]>(20, lines);
            keys_come_back::<[u32; 16]>(28 + lines.ilog2(), lines);
            keys_come_back::<[u64; 8]>(60, lines);
        }
    }
}
