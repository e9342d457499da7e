//! Which member owns a state: a hash of some of its bits.
//!
//! A step that leaves those bits alone stays with its member and costs no traffic. States that differ only in other
//! bits stay together too, so the visited set can store them as compactly as one process does. Any choice gives the
//! same result; a poor one only costs time, or fills one member before the others.

use super::sample::Sample;
use crate::program::Column;
use crate::search::Successors;

/// Odd, with no pattern in its bits: the fractional part of the golden ratio.
const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;
/// A model that needs more bits than this to balance is spread by all of them.
const MOST_BITS: usize = 32;
/// How many hash functions are tried on the sample.
const SEEDS: u64 = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Owners {
    members: usize,
    seed: u64,
    mask: Vec<u64>,
}

impl Owners {
    /// Spreads states evenly whatever the model, and sends most successors to another member.
    pub(super) fn by_whole_state(members: usize, words: usize) -> Self {
        Owners { members, seed: 0, mask: vec![u64::MAX; words] }
    }

    /// Takes bits that few of the sample's steps change and that balance its levels, or else all bits.
    ///
    /// If two states of a level agree on the mask with chance `p`, the share of one member in `m` strays from the mean
    /// by a fraction of about `sqrt((m - 1) * p)`. Bits are added until that is at most `unevenness`.
    pub(super) fn fitting(members: usize, sample: &Sample, unevenness: f64) -> Self {
        let Some(mask) = choose_mask(sample, unevenness.powi(2) / (members - 1) as f64) else {
            return Self::by_whole_state(members, sample.words);
        };
        let candidates = (0..SEEDS).map(|seed| Owners { members, seed, mask: mask.clone() });
        candidates.min_by_key(|owners| owners.longest_shares(sample)).expect("there is a seed")
    }

    pub(super) fn to_note(&self) -> Vec<u64> {
        [&[self.seed], &self.mask[..]].concat()
    }

    pub(super) fn from_note(members: usize, note: &[u64]) -> Self {
        Owners { members, seed: note[0], mask: note[1..].to_vec() }
    }

    /// It goes through `hash`, so it also changes if that does.
    pub(super) fn digest(&self) -> u64 {
        hash(self.seed, self.mask.iter().copied())
    }

    pub(super) fn members(&self) -> usize {
        self.members
    }

    pub(super) fn words(&self) -> usize {
        self.mask.len()
    }

    #[inline(always)]
    pub(super) fn of(&self, states: &[Column], lane: u8) -> usize {
        self.of_state(states.iter().map(|column| column.0[usize::from(lane)]))
    }

    /// Whether any successor differs from its parent in the mask.
    pub(super) fn may_change(&self, Successors { from, to, lanes, .. }: Successors) -> bool {
        self.mask.iter().zip(from.iter().zip(to)).filter(|(mask, _)| **mask != 0).any(|(mask, (from, to))| {
            lanes.iter().any(|&lane| (from.0[usize::from(lane)] ^ to.0[usize::from(lane)]) & mask != 0)
        })
    }

    /// Adds each lane to the list of its owner.
    pub(super) fn sort(&self, states: &[Column], lanes: &[u8], lists: &mut [Vec<u8>]) {
        match states {
            [_] => lanes.iter().for_each(|&lane| lists[self.of(&states[..1], lane)].push(lane)),
            _ => lanes.iter().for_each(|&lane| lists[self.of(states, lane)].push(lane)),
        }
    }

    #[inline(always)]
    fn of_state(&self, state: impl Iterator<Item = u64>) -> usize {
        let hash = hash(self.seed, state.zip(&self.mask).map(|(word, mask)| word & mask));
        ((u128::from(hash) * self.members as u128) >> 64) as usize
    }

    /// A level takes as long as its largest share.
    fn longest_shares(&self, sample: &Sample) -> usize {
        let longest = |level: &Vec<u64>| {
            let mut shares = vec![0; self.members];
            level.chunks_exact(sample.words).for_each(|state| shares[self.of_state(state.iter().copied())] += 1);
            shares.into_iter().max().unwrap_or(0)
        };
        sample.levels.iter().map(longest).sum()
    }
}

/// It must be unlike the hash of the visited set, or a member would fill only some of its shards.
#[inline(always)]
pub(super) fn hash(seed: u64, words: impl Iterator<Item = u64>) -> u64 {
    let mix = |word: u64| {
        let product = u128::from(word) * u128::from(MULTIPLIER);
        product as u64 ^ (product >> 64) as u64
    };
    mix(words.fold((seed + 1).wrapping_mul(MULTIPLIER), |hash, word| mix(hash ^ word)))
}

/// Adds the bit that tells most states apart for the fewest steps newly changed, until at most `target` of the pairs of
/// states in a level agree on all the chosen bits.
fn choose_mask(sample: &Sample, target: f64) -> Option<Vec<u64>> {
    let has = |state: &[u64], bit: usize| state[bit / 64] >> (bit % 64) & 1 == 1;
    let pairs = |states: usize| (states * states.saturating_sub(1) / 2) as f64;
    // The states of a class are in one level, and agree on the mask so far.
    let mut classes: Vec<Vec<&[u64]>> = sample.levels.iter().map(|l| l.chunks_exact(sample.words).collect()).collect();
    let mut unchanged: Vec<&[u64]> = sample.changes.chunks_exact(sample.words).collect();
    let mut agreeing: f64 = classes.iter().map(|class| pairs(class.len())).sum();
    let (goal, steps) = (target * agreeing, unchanged.len() as f64);
    let mut mask = vec![0; sample.words];
    // With so few pairs, none may agree by chance alone.
    if goal < 8.0 {
        return None;
    }
    for _ in 0..MOST_BITS {
        let mut parted = vec![0; 64 * sample.words];
        for class in &classes {
            let ones = count_ones(class, sample.words);
            parted.iter_mut().zip(ones).for_each(|(parted, ones)| *parted += ones * (class.len() - ones));
        }
        let changed = count_ones(&unchanged, sample.words);
        // A bit that no further step changes still has a small price, so that useless ones come last.
        let worth =
            |bit: usize| -(1.0 - parted[bit] as f64 / agreeing).ln() / (changed[bit] as f64 + steps / 100.0 + 1.0);
        let bit = (0..parted.len()).filter(|&bit| parted[bit] > 0).max_by(|&a, &b| worth(a).total_cmp(&worth(b)))?;
        mask[bit / 64] |= 1 << (bit % 64);
        agreeing -= parted[bit] as f64;
        if agreeing <= goal {
            return Some(mask);
        }
        unchanged.retain(|change| !has(change, bit));
        let halves = classes.into_iter().map(|class| class.into_iter().partition(|state| has(state, bit)));
        classes = halves.flat_map(<[Vec<_>; 2]>::from).filter(|class| class.len() > 1).collect();
    }
    None
}

/// For each bit, how many of the states have it set.
fn count_ones(states: &[&[u64]], words: usize) -> Vec<usize> {
    let mut counts = vec![0; 64 * words];
    for (k, &word) in states.iter().flat_map(|state| state.iter().enumerate()) {
        let mut rest = word;
        while rest != 0 {
            counts[64 * k + rest.trailing_zeros() as usize] += 1;
            rest &= rest - 1;
        }
    }
    counts
}
