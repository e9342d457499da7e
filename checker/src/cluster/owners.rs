//! Which member owns a state: a hash of some of its bits.
//!
//! A step that leaves those bits alone stays with its member and costs no traffic. States that differ only in other
//! bits stay together too, so the visited set can store them as compactly as one process does. Any choice gives the
//! same result; a poor one only costs time, or fills one member before the others.

use super::sample::Sample;
use crate::encoding::bits;
use crate::program::{Column, LANES};
use crate::search::Successors;
use crate::visited::{Window, home, with_width};

/// Odd, with no pattern in its bits: the fractional part of the golden ratio.
const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;
/// A model that needs more bits than this to balance is spread by all of them.
const MOST_BITS: usize = 32;
/// Shares may be up to so many times less even than was asked, if that keeps the mask out of the window.
const SLACKS: [f64; 3] = [1.0, 1.5, 2.5];
/// How many hash functions are tried on the sample.
const SEEDS: u64 = 32;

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

    /// Takes bits that few of the sample's steps change and that balance its levels, or else all bits. It takes none
    /// in the `windows` if it can, since each member would then hold a copy of every leaf.
    ///
    /// If two states of a level agree on the mask with chance `p`, the share of one member in `m` strays from the mean
    /// by a fraction of about `sqrt((m - 1) * p)`. Bits are added until that is at most `unevenness`.
    pub(super) fn fitting(members: usize, sample: &Sample, windows: &[Window], unevenness: f64) -> Self {
        let choose = |avoided: &[Window], slack: f64| {
            let bits = |k| avoided.iter().fold(0, |bits, window| bits | window.mask(k));
            let avoided: Vec<u64> = (0..sample.words).map(bits).collect();
            choose_mask(sample, &avoided, (slack * unevenness).powi(2) / (members - 1) as f64)
        };
        let outside = |count| SLACKS.into_iter().find_map(|slack| choose(&windows[..count], slack));
        let Some(mask) = (1..=windows.len()).rev().find_map(outside).or_else(|| choose(&[], 1.0)) else {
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

    pub(super) fn members(&self) -> usize {
        self.members
    }

    pub(super) fn words(&self) -> usize {
        self.mask.len()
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
            let (states, mask) = (&states[..words], &self.mask[..words]);
            for (owner, &lane) in owners.iter_mut().zip(lanes) {
                let masked = (0..words).map(|k| states[k].0[usize::from(lane)] & mask[k]);
                *owner = home(hash(self.seed, masked), self.members) as u8;
            }
        });
        &owners[..lanes.len()]
    }

    pub(super) fn of_state(&self, state: impl Iterator<Item = u64>) -> usize {
        home(hash(self.seed, state.zip(&self.mask).map(|(word, mask)| word & mask)), self.members)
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
/// Checkpoints are divided by it, so it must never change.
#[inline(always)]
pub(super) fn hash(seed: u64, words: impl Iterator<Item = u64>) -> u64 {
    let mix = |word: u64| {
        let product = u128::from(word) * u128::from(MULTIPLIER);
        product as u64 ^ (product >> 64) as u64
    };
    mix(words.fold(seed.wrapping_add(1).wrapping_mul(MULTIPLIER), |hash, word| mix(hash ^ word)))
}

/// Adds the bit that tells most states apart for the fewest steps newly changed, until in half of the levels at most
/// `target` of the pairs of states agree on all the chosen bits.
///
/// The sample gives each level the same weight, but the first and last few are small and alike, and do not matter.
fn choose_mask(sample: &Sample, avoided: &[u64], target: f64) -> Option<Vec<u64>> {
    let widest = sample.levels.iter().map(Vec::len).max()?;
    let wide = sample.levels.iter().filter(|level| 2 * level.len() > widest);
    let mut levels: Vec<Classes> =
        wide.map(|level| Classes(vec![level.chunks_exact(sample.words).collect()])).collect();
    let goals: Vec<f64> = levels.iter().map(|level| target * level.pairs() as f64).collect();
    // With so few pairs, none may agree by chance alone.
    if goals.iter().all(|&goal| goal < 1.0) {
        return None;
    }
    let mut unchanged: Vec<&[u64]> = sample.changes.chunks_exact(sample.words).collect();
    // A bit that no further step changes still has a small price, so that useless ones come last.
    let least_price = unchanged.len() as f64 / 100.0 + 1.0;
    let mut mask = vec![0; sample.words];
    for _ in 0..MOST_BITS {
        let mut worth = vec![0.0; 64 * sample.words];
        levels.iter().for_each(|level| level.add_information(&mut worth));
        let prices = count_ones(&unchanged, sample.words);
        worth.iter_mut().zip(prices).for_each(|(worth, changed)| *worth /= changed as f64 + least_price);
        let useful = (0..worth.len()).filter(|&bit| worth[bit] > 0.0 && !has(avoided, bit));
        let bit = useful.max_by(|&a, &b| worth[a].total_cmp(&worth[b]))?;
        mask[bit / 64] |= 1 << (bit % 64);
        unchanged.retain(|change| !has(change, bit));
        levels.iter_mut().for_each(|level| level.split(bit));
        if 2 * levels.iter().zip(&goals).filter(|&(level, &goal)| level.pairs() as f64 <= goal).count() >= levels.len()
        {
            return Some(mask);
        }
    }
    None
}

/// The states of a level, in classes that agree on the mask so far. A state that is alone is left out.
struct Classes<'a>(Vec<Vec<&'a [u64]>>);

impl Classes<'_> {
    fn pairs(&self) -> usize {
        self.0.iter().map(|class| class.len() * (class.len() - 1) / 2).sum()
    }

    /// Adds, for each bit, the logarithm of the factor by which it would cut the pairs.
    fn add_information(&self, sums: &mut [f64]) {
        let (pairs, mut parted) = (self.pairs() as f64 + 1.0, vec![0; sums.len()]);
        for class in &self.0 {
            let ones = count_ones(class, sums.len() / 64);
            parted.iter_mut().zip(ones).for_each(|(parted, ones)| *parted += ones * (class.len() - ones));
        }
        for (sum, parted) in sums.iter_mut().zip(parted).filter(|&(_, parted)| parted > 0) {
            *sum -= (1.0 - parted as f64 / pairs).ln();
        }
    }

    fn split(&mut self, bit: usize) {
        let halves = self.0.iter().map(|class| class.iter().partition(|state| has(state, bit)));
        self.0 = halves.flat_map(<[Vec<_>; 2]>::from).filter(|class| class.len() > 1).collect();
    }
}

fn has(state: &[u64], bit: usize) -> bool {
    state[bit / 64] >> (bit % 64) & 1 == 1
}

/// For each bit, how many of the states have it set.
fn count_ones(states: &[&[u64]], words: usize) -> Vec<usize> {
    let mut counts = vec![0; 64 * words];
    for (k, &word) in states.iter().flat_map(|state| state.iter().enumerate()) {
        bits::ones(word).for_each(|bit| counts[64 * k + bit] += 1);
    }
    counts
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const TARGET: f64 = 0.08;

    /// Levels of random states in the `varying` bits. Most steps change the low half of a word, and few the high half.
    fn sample(varying: u64, states: usize) -> Sample {
        let mut random = Rng::with_seed(1);
        let levels = (0..8).map(|_| (0..states).map(|_| random.u64(..) & varying).collect()).collect();
        let changes = (0..1000).map(|step| 1 << if step % 10 == 0 { random.u32(32..64) } else { random.u32(..32) });
        Sample { words: 1, levels, changes: changes.collect() }
    }

    #[test]
    fn a_few_quiet_bits_outside_the_window_balance_states_that_were_not_sampled() {
        for members in [2, 3, 4, 16] {
            let owners = Owners::fitting(members, &sample(u64::MAX, 256), &[Window { start: 56, width: 8 }], TARGET);
            assert!(owners.mask[0] & !0x00ff_ffff_0000_0000 == 0 && owners.mask[0].count_ones() < 14, "{owners:x?}");
            let (mut shares, mut random) = (vec![0; members], Rng::with_seed(2));
            (0..2000 * members).for_each(|_| shares[owners.of_state([random.u64(..)].into_iter())] += 1);
            assert!(shares.iter().all(|share| (1500..2500).contains(share)), "{shares:?}");
        }
    }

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

    #[test]
    fn the_window_is_entered_if_the_other_bits_do_not_balance() {
        let owners = Owners::fitting(4, &sample(0x3_ffff, 256), &[Window { start: 0, width: 16 }], TARGET);
        assert!(owners.mask[0] & 0xffff != 0 && owners.mask[0] <= 0x3_ffff, "{owners:x?}");
    }

    #[test]
    fn all_bits_are_taken_if_no_mask_balances_or_the_sample_cannot_tell() {
        for sample in [sample(0b111, 256), sample(u64::MAX, 10), sample(0, 0)] {
            assert_eq!(Owners::fitting(4, &sample, &[], TARGET), Owners::by_whole_state(4, 1));
        }
    }
}
