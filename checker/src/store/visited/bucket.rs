//! One cache line of a quotient table, and how rows put their tags in such lines with no branch on what they find.

use std::hint::select_unpredictable;

use bytemuck::Pod;

use crate::base::Vectors;

/// So many rows look at their lines together.
pub(super) const GROUP: usize = 4;

/// The slots of one cache line. They fill from the front and are never freed.
pub(super) trait Bucket: Pod {
    const SLOTS: usize;
    const SLOT_BITS: u32 = 512 / Self::SLOTS as u32;

    fn get(&self, slot: usize) -> u64;
    /// `slot` counts modulo the slots.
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

/// A row that seeks its tag in a line.
#[derive(Clone, Copy)]
pub(super) struct Try {
    pub(super) number: usize,
    pub(super) line: usize,
    pub(super) tag: u64,
}

/// The slots of a line that hold the tag, and those that are free.
#[derive(Clone, Copy)]
struct Sight {
    found: u32,
    free: u32,
    /// What the slot that ends the search must then hold. In a full line, the first stays as it is.
    written: u64,
}

/// `Answers`, with the counts in registers.
pub(super) struct Lists<'a> {
    pub(super) fresh: &'a mut [u32],
    pub(super) fresh_len: usize,
    pub(super) undecided: &'a mut [u32],
    pub(super) waiting: usize,
}

impl Lists<'_> {
    #[inline(always)]
    pub(super) fn put<B: Bucket>(&mut self, vectors: impl Vectors, lines: &mut [B], row: Try) {
        let sight = look(vectors, lines, row);
        self.settle(lines, row, sight);
    }

    /// Reads all the lines before it writes any, for the reason in `base/lookahead.rs`, unless two are the same.
    #[inline(always)]
    pub(super) fn put_group<B: Bucket>(&mut self, vectors: impl Vectors, lines: &mut [B], rows: [Try; GROUP]) {
        let [a, b, c, d] = rows;
        if a.line == b.line
            || a.line == c.line
            || a.line == d.line
            || b.line == c.line
            || b.line == d.line
            || c.line == d.line
        {
            for row in rows {
                self.put(vectors, lines, row);
            }
            return;
        }
        let sights =
            [look(vectors, lines, a), look(vectors, lines, b), look(vectors, lines, c), look(vectors, lines, d)];
        self.settle(lines, a, sights[0]);
        self.settle(lines, b, sights[1]);
        self.settle(lines, c, sights[2]);
        self.settle(lines, d, sights[3]);
    }

    #[inline(always)]
    fn settle<B: Bucket>(&mut self, lines: &mut [B], row: Try, Sight { found, free, written }: Sight) {
        // A tag that is present comes before every free slot, and writing it again saves a branch.
        lines[row.line].set((found | free).trailing_zeros() as usize, written);
        // A batch that is offered again after growth can fill the list before its last row.
        if let Some(entry) = self.fresh.get_mut(self.fresh_len) {
            *entry = row.number as u32;
        }
        self.fresh_len += usize::from((found == 0) & (free != 0));
        self.undecided[self.waiting] = row.number as u32;
        self.waiting += usize::from(found | free == 0);
    }
}

#[inline(always)]
fn look<B: Bucket>(vectors: impl Vectors, lines: &[B], Try { line, tag, .. }: Try) -> Sight {
    let bucket = &lines[line];
    let (found, free) = (bucket.holding(vectors, tag), bucket.holding(vectors, 0));
    Sight { found, free, written: select_unpredictable(found | free == 0, bucket.get(0), tag) }
}
