//! Chooses the bits that decide owners, from a sample of the graph: few steps should change them, and levels balance.
//!
//! The chosen bits are the *mask*. A step that changes the mask may send its successor to another member, so traffic
//! favours a small mask. Balance favours a large one, which tells more states apart. The choice never changes a result.

use super::owners::Owners;
use super::sample::Sample;
use crate::state::encoding::bits;
use crate::store::Window;

/// A model that needs more bits than this to balance is spread by all of them.
const MOST_BITS: usize = 32;
/// A mask may be this many times less even than was asked, if it saves enough traffic and stays outside the window.
const SLACK: f64 = 4.0;
/// How many hash functions are tried on the sample.
const SEEDS: u64 = 16;
/// A sample looks more even than the graph is: the shares of whole levels stray about this many times as far.
const OPTIMISM: f64 = 2.0;

impl Owners {
    /// Takes bits that few of the sample's steps change and that balance its levels, or else all bits. It avoids the
    /// `windows` of the bitmap table if it can. A mask inside the window would spread the states of one leaf over all
    /// members, and each would then store a copy of that leaf.
    ///
    /// If two states of a level agree on the mask with chance `p`, the share of one member in `m` strays from the mean
    /// by a fraction of about `sqrt((m - 1) * p)`. No bits are added once that is at most `unevenness`.
    pub(super) fn fitting(members: usize, sample: &Sample, windows: &[Window], unevenness: f64) -> Self {
        let choose = |avoided: &[Window], slack: f64| {
            let bits = |k| avoided.iter().fold(0, |bits, window| bits | window.mask(k));
            let avoided: Vec<u64> = (0..sample.words).map(bits).collect();
            let chance = |stray: f64| stray.powi(2) / (members - 1) as f64;
            let masks = candidate_masks(sample, &avoided, chance(slack * unevenness), chance(unevenness));
            let seeded =
                masks.into_iter().filter_map(|(mask, chance)| Self::best_seeded(members, &mask, chance, sample));
            least(seeded).map(|(_, owners)| owners)
        };
        let outside = (1..=windows.len()).rev().find_map(|count| choose(&windows[..count], SLACK));
        outside.or_else(|| choose(&[], 1.0)).unwrap_or_else(|| Self::by_whole_state(members, sample.words))
    }

    /// The owners that balance best with a mask on which states agree with this chance, and what they would cost.
    fn best_seeded(members: usize, mask: &[u64], chance: f64, sample: &Sample) -> Option<(f64, Self)> {
        let owners = (0..SEEDS).map(|seed| Owners { members, seed, mask: mask.to_vec() });
        let (stray, owners) = least(owners.map(|owners| (owners.stray(sample), owners)))?;
        // A lucky seed can even out two shares but not many, so anything better than this is the sample's noise.
        let stray = stray.max(chance.sqrt() * (((members - 1) as f64).sqrt() - 1.0));
        // A level takes as long as its largest share, and a step that may leave costs about twice as much.
        let largest_share = 1.0 + OPTIMISM * stray * (members as f64).log2().sqrt();
        Some((largest_share * (1.0 + owners.leaving(sample)), owners))
    }

    /// The fraction by which a share strays from the mean in most levels. It goes by pairs of states with one owner,
    /// because the shares of so small a sample would stray by chance.
    fn stray(&self, sample: &Sample) -> f64 {
        let variance = |level: &[u64]| {
            let mut shares = vec![0; self.members];
            level.chunks_exact(sample.words).for_each(|state| shares[self.of_state(state.iter().copied())] += 1);
            let together: usize = shares.into_iter().map(pairs_among).sum();
            (self.members * together) as f64 / pairs_among(level.len() / sample.words).max(1) as f64 - 1.0
        };
        let mut variances: Vec<f64> = sample.wide_levels().map(variance).collect();
        variances.sort_unstable_by(f64::total_cmp);
        // The first and last levels are small and alike, however many of their states the sample has.
        let most = &variances[..variances.len() - variances.len() / 8];
        (most.iter().sum::<f64>() / most.len() as f64).max(0.0).sqrt()
    }

    /// The share of the sample's steps that change the mask.
    fn leaving(&self, sample: &Sample) -> f64 {
        let changes = sample.changes.chunks_exact(sample.words);
        let leaves = |change: &&[u64]| change.iter().zip(&self.mask).any(|(change, mask)| change & mask != 0);
        changes.clone().filter(leaves).count() as f64 / changes.len().max(1) as f64
    }
}

fn least<T>(scored: impl Iterator<Item = (f64, T)>) -> Option<(f64, T)> {
    scored.min_by(|a, b| a.0.total_cmp(&b.0))
}

fn pairs_among(states: usize) -> usize {
    states * states.saturating_sub(1) / 2
}

/// Adds the bit that tells most states apart for the fewest steps newly changed, until two states of the median level
/// agree on all the chosen bits with no more than an `ample` chance. Returns each mask on the way whose chance is low
/// `enough`, with that chance.
fn candidate_masks(sample: &Sample, avoided: &[u64], enough: f64, ample: f64) -> Vec<(Vec<u64>, f64)> {
    let classes = |level| Classes(vec![<[u64]>::chunks_exact(level, sample.words).collect()]);
    let (mut levels, mut masks): (Vec<Classes>, _) = (sample.wide_levels().map(classes).collect(), Vec::new());
    let pairs: Vec<f64> = levels.iter().map(|level| level.pairs() as f64).collect();
    // With so few pairs, none may agree by chance alone.
    if pairs.iter().all(|pairs| enough * pairs < 1.0) {
        return masks;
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
        let Some(bit) = useful.max_by(|&a, &b| worth[a].total_cmp(&worth[b])) else { break };
        mask[bit / 64] |= 1 << (bit % 64);
        unchanged.retain(|change| !has(change, bit));
        levels.iter_mut().for_each(|level| level.split(bit));
        let mut chances = Vec::from_iter(levels.iter().zip(&pairs).map(|(level, all)| level.pairs() as f64 / all));
        chances.sort_unstable_by(f64::total_cmp);
        let chance = chances[(chances.len() - 1) / 2];
        masks.extend((chance <= enough).then(|| (mask.clone(), chance)));
        if chance <= ample {
            break;
        }
    }
    masks
}

/// The states of a level, in classes that agree on the mask so far. A state that is alone is left out.
struct Classes<'a>(Vec<Vec<&'a [u64]>>);

impl Classes<'_> {
    fn pairs(&self) -> usize {
        self.0.iter().map(|class| pairs_among(class.len())).sum()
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
