//! Which member owns a state: a hash of some of its bits.
//!
//! A step that leaves those bits alone stays with its member and costs no traffic. States that differ only in other
//! bits stay together too, so the visited set can store them as compactly as one process does. Any choice gives the
//! same result; a poor one only costs time, or fills one member before the others.

use crate::base::{Column, LANES, home, with_width};
use crate::expand::Successors;

/// Odd, with no pattern in its bits: the fractional part of the golden ratio.
const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Owners {
    pub(super) members: usize,
    pub(super) seed: u64,
    pub(super) mask: Vec<u64>,
}

impl Owners {
    /// Spreads states evenly whatever the model, and sends most successors to another member.
    pub(super) fn by_whole_state(members: usize, words: usize) -> Self {
        Owners { members, seed: 0, mask: vec![u64::MAX; words] }
    }

    pub(super) fn to_note(&self) -> Vec<u64> {
        [&[self.seed], &self.mask[..]].concat()
    }

    pub(super) fn from_note(members: usize, note: &[u64]) -> Self {
        Owners { members, seed: note[0], mask: note[1..].to_vec() }
    }

    /// Whether any successor differs from its parent in the mask.
    pub(super) fn may_change(&self, Successors { from, to, lanes, .. }: Successors) -> bool {
        self.mask.iter().zip(from.iter().zip(to)).filter(|(mask, _)| **mask != 0).any(|(mask, (from, to))| {
            let changed = |lanes: &[u8]| {
                lanes.iter().fold(0, |bits, &lane| bits | from.0[usize::from(lane)] ^ to.0[usize::from(lane)]) & mask
                    != 0
            };
            // An instance that changes the mask at all mostly does so in every lane.
            lanes.split_at_checked(1).is_some_and(|(first, others)| changed(first) || changed(others))
        })
    }

    /// Writes the owner of each lane in turn, and returns that part of `owners`.
    pub(super) fn of_lanes<'a>(&self, states: &[Column], lanes: &[u8], owners: &'a mut [u8; LANES]) -> &'a [u8] {
        with_width!(states.len(), |words| {
            assert!(states.len() == words && self.mask.len() == words, "equal lengths let the hash unroll");
            for (owner, &lane) in owners.iter_mut().zip(lanes) {
                *owner = self.of_state(states.iter().map(|column| column.0[usize::from(lane)])) as u8;
            }
        });
        &owners[..lanes.len()]
    }

    #[inline(always)]
    pub(super) fn of_state(&self, state: impl Iterator<Item = u64>) -> usize {
        home(hash(self.seed, state.zip(&self.mask).map(|(word, mask)| word & mask)), self.members)
    }
}

/// It must be unlike the hash of the visited set, or a member would fill only some of its shards.
/// Checkpoints are divided by it, so it must never change.
#[inline(always)]
pub(super) fn hash(seed: u64, words: impl Iterator<Item = u64>) -> u64 {
    let mix = |word: u64| {
        let product = u128::from(word) * u128::from(MULTIPLIER);
        product as u64 ^ (product >> 64) as u64
    };
    mix(words.fold(seed.wrapping_add(1).wrapping_mul(MULTIPLIER), |hash, word| mix(hash ^ word)))
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn a_saved_division_keeps_its_meaning() {
        let owners = Owners::from_note(5, &[3, 0xff, 1]);
        let shares: Vec<_> = (250..262).map(|word| owners.of_state([word, word >> 1].into_iter())).collect();
        assert_eq!(shares, [0, 2, 3, 1, 0, 1, 2, 0, 2, 3, 2, 4]);
    }

    #[test]
    fn lanes_have_the_owners_of_their_states_and_a_change_of_mask_is_seen_in_any() {
        let mut random = Rng::with_seed(3);
        for (members, words) in [(2, 1), (3, 2), (5, 3), (256, 7)] {
            let owners = Owners { members, seed: 9, mask: (0..words).map(|_| random.u64(..) | 1).collect() };
            let from: Vec<_> = (0..words).map(|_| Column(std::array::from_fn(|_| random.u64(..)))).collect();
            let lanes: Vec<u8> = (0..=u8::MAX).filter(|_| random.bool()).collect();
            let plain = lanes.iter().map(|&lane| owners.of_state(from.iter().map(|column| column.0[lane as usize])));
            assert!(owners.of_lanes(&from, &lanes, &mut [0; LANES]).iter().map(|&owner| owner as usize).eq(plain));
            for lane in 0..=u8::MAX {
                let (mut to, word, bit) = (from.clone(), random.usize(..words), 1 << random.u32(..64));
                to[word].0[lane as usize] ^= bit;
                let is_changed = lanes.contains(&lane) && owners.mask[word] & bit != 0;
                assert_eq!(
                    owners.may_change(Successors { instance: 0, from: &from, to: &to, lanes: &lanes }),
                    is_changed
                );
            }
        }
    }
}
