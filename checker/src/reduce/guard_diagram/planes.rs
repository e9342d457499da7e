//! A block turned on its side: for each bit of a state, the lanes that have it set.

use std::array::from_fn;

use crate::base::{Column, LaneSet, no_gathers};

pub(crate) struct Planes(pub(super) Vec<LaneSet>);

impl Planes {
    pub(crate) fn new(words: usize) -> Self {
        Planes(vec![LaneSet::default(); 64 * words])
    }

    #[inline(always)]
    pub(crate) fn load(&mut self, block: &[Column]) {
        for (planes, column) in self.0.as_chunks_mut::<64>().0.iter_mut().zip(block) {
            interleave(column, planes);
            // Four 64 by 64 matrices of bits are transposed side by side, by swapping ever smaller squares.
            for first in 0..8 {
                let rows = swap_three_sides::<32, 16, 8>(from_fn(|i| planes[8 * i + first]));
                (0..8).for_each(|i| planes[8 * i + first] = rows[i]);
                no_gathers();
            }
            for rows in planes.as_chunks_mut().0 {
                *rows = swap_three_sides::<4, 2, 1>(*rows);
                no_gathers();
            }
        }
    }

    #[inline(always)]
    pub(crate) fn having(&self, bit: usize) -> LaneSet {
        self.0[bit]
    }

    /// Those of some lanes that are in each of these planes.
    #[inline(always)]
    pub(super) fn having_all<const N: usize>(&self, mut lanes: LaneSet, planes: &[[u32; N]]) -> LaneSet {
        for some in planes {
            for &plane in some {
                lanes = lanes.and(self.having(plane as usize));
            }
        }
        lanes
    }
}

#[inline(always)]
fn interleave(column: &Column, rows: &mut [LaneSet; 64]) {
    for (lane, row) in rows.iter_mut().enumerate() {
        *row = LaneSet(from_fn(|quarter| column.0[64 * quarter + lane]));
    }
    no_gathers();
}

/// Eight rows that are `SMALL` apart stay in registers for three rounds.
#[inline(always)]
fn swap_three_sides<const LARGE: u32, const MIDDLE: u32, const SMALL: u32>(mut rows: [LaneSet; 8]) -> [LaneSet; 8] {
    for i in [0, 1, 2, 3] {
        (rows[i], rows[i + 4]) = swap_squares::<LARGE>(rows[i], rows[i + 4]);
    }
    for i in [0, 1, 4, 5] {
        (rows[i], rows[i + 2]) = swap_squares::<MIDDLE>(rows[i], rows[i + 2]);
    }
    for i in [0, 2, 4, 6] {
        (rows[i], rows[i + 1]) = swap_squares::<SMALL>(rows[i], rows[i + 1]);
    }
    rows
}

/// Two rows that are `SIDE` apart trade their parts of the squares that are off the diagonal.
#[inline(always)]
fn swap_squares<const SIDE: u32>(upper: LaneSet, lower: LaneSet) -> (LaneSet, LaneSet) {
    // The low `SIDE` bits of every `2 * SIDE`: for 4, that is `0x0F0F..`.
    let low = u64::MAX / ((1 << SIDE) + 1);
    let differing: [u64; 4] = from_fn(|k| (upper.0[k] >> SIDE ^ lower.0[k]) & low);
    (LaneSet(from_fn(|k| upper.0[k] ^ differing[k] << SIDE)), LaneSet(from_fn(|k| lower.0[k] ^ differing[k])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plane_has_the_lanes_in_which_its_bit_is_set() {
        let mut random = fastrand::Rng::with_seed(5);
        let block = [(); 2].map(|()| Column(std::array::from_fn(|_| random.u64(..))));
        let mut planes = Planes::new(2);
        planes.load(&block);
        for bit in 0..128 {
            let expected = (0..=u8::MAX).filter(|&lane| block[bit / 64].0[usize::from(lane)] >> (bit % 64) & 1 == 1);
            assert_eq!(planes.having(bit).list(&mut [0; 264]), expected.collect::<Vec<_>>(), "bit {bit}");
        }
    }
}
