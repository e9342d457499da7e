//! Counts how often each of 256 bits is set, with all the counters side by side.

use crate::base::{LANES, LaneSet, no_gathers};
use crate::state::encoding::bits;

pub(super) struct Counts {
    /// The binary digits of each counter, from the lowest, and how many of those are in use.
    digits: [LaneSet; 64],
    len: usize,
}

impl Counts {
    pub(super) fn new() -> Self {
        Counts { digits: [LaneSet::default(); 64], len: 0 }
    }

    /// Adds the first `len` sets, of which there must be one, and leaves anything in them.
    ///
    /// Each full adder takes two sets and a digit, and carries one set to the next digit.
    #[inline(always)]
    pub(super) fn add(&mut self, sets: &mut [LaneSet; LANES], mut len: usize) {
        for (position, digit) in self.digits.iter_mut().enumerate() {
            if len % 2 == 1 {
                sets[len % LANES] = LaneSet::default();
            }
            let mut sum = *digit;
            len = len.div_ceil(2);
            for pair in 0..len {
                let (first, second) = (sets[2 * pair % LANES], sets[(2 * pair + 1) % LANES]);
                (sets[pair % LANES], sum) = (first.xor(second).select(sum, first), first.xor(second).xor(sum));
                no_gathers();
            }
            *digit = sum;
            if len <= 1 && sets[0].is_empty() {
                self.len = self.len.max(position + 1);
                break;
            }
        }
    }

    /// Hands out each counter in parts, with its position, and starts again from zero.
    pub(super) fn drain(&mut self, mut take: impl FnMut(usize, u64)) {
        for (power, digit) in self.digits[..std::mem::take(&mut self.len)].iter_mut().map(std::mem::take).enumerate() {
            bits::positions(&digit.0).for_each(|position| take(position, 1 << power));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_counter_is_the_number_of_sets_that_had_its_bit() {
        let (mut random, mut counts) = (fastrand::Rng::with_seed(3), Counts::new());
        for blocks in [1, 40, 2] {
            let mut expected = [0; LANES];
            for len in [1, LANES].into_iter().chain((3..LANES).rev().step_by(7)).take(blocks) {
                let mut sets = std::array::from_fn(|_| LaneSet([u64::MAX, random.u64(..), random.u64(..2), 0]));
                sets[..len].iter().flat_map(|set| bits::positions(&set.0)).for_each(|bit| expected[bit] += 1);
                counts.add(&mut sets, len);
            }
            let mut found = [0; LANES];
            counts.drain(|position, count| found[position] += count);
            assert_eq!(found, expected);
        }
    }
}
