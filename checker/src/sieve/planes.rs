//! A block turned on its side: for each bit of a state, the lanes that have it set.

use crate::program::Column;
use crate::simd::LaneSet;

pub(crate) struct Planes(Vec<LaneSet>);

impl Planes {
    pub(crate) fn new(words: usize) -> Self {
        Planes(vec![LaneSet::default(); 64 * words])
    }

    #[inline(always)]
    pub(crate) fn load(&mut self, block: &[Column]) {
        for (planes, column) in self.0.as_chunks_mut::<64>().0.iter_mut().zip(block) {
            for (lane, plane) in planes.iter_mut().enumerate() {
                *plane = LaneSet(std::array::from_fn(|quarter| column.0[64 * quarter + lane]));
            }
            // Four 64 by 64 matrices of bits are transposed side by side, by swapping ever smaller squares.
            swap_squares::<32>(planes);
            swap_squares::<16>(planes);
            swap_squares::<8>(planes);
            swap_squares::<4>(planes);
            swap_squares::<2>(planes);
            swap_squares::<1>(planes);
        }
    }

    #[inline(always)]
    pub(super) fn having(&self, bit: usize) -> LaneSet {
        self.0[bit]
    }
}

/// In each square of twice this side, swaps the two quarters that are off the diagonal.
#[inline(always)]
fn swap_squares<const SIDE: usize>(rows: &mut [LaneSet; 64]) {
    // The low `SIDE` bits of every `2 * SIDE`: for 4, that is `0x0F0F..`.
    let low = u64::MAX / ((1 << SIDE) + 1);
    for [upper, lower] in rows.as_chunks_mut::<SIDE>().0.as_chunks_mut().0 {
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let differing: [u64; 4] = std::array::from_fn(|k| (upper.0[k] >> SIDE ^ lower.0[k]) & low);
            upper.0 = std::array::from_fn(|k| upper.0[k] ^ differing[k] << SIDE);
            lower.0 = std::array::from_fn(|k| lower.0[k] ^ differing[k]);
        }
    }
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
