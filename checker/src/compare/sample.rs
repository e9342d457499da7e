//! Which states are compared: a share of each level, and an example of each outcome of each instance and check.
//!
//! A state is drawn if its hash is low enough, and an example is the state with the lowest hash that has its outcome.

use super::batch::Batch;
use super::{Difference, FastPaths, Probes};
use crate::base::{Column, LANES, LaneSet, Vectors, mix, state_in};
use crate::program::{NO, Outline, Site, Tally};

/// Every one of the first so many states is compared.
pub(crate) const FULLY_COMPARED: u64 = 1_000;
/// Beyond them, one in so many is. A plain method takes tens of times as long as lowered code.
const STATES_A_DRAW: f64 = 16384.0;
/// So many more are drawn from each level, down to a depth. Deeper levels get fewer, so that a long chain stays quick.
const DRAWS_A_LEVEL: f64 = 8.0;
const EVEN_DEPTH: f64 = 64.0;
/// So many examples of the rarest outcomes are compared at every site, and so are the states that they lead to.
const RAREST: usize = 4;
/// The plan of stubborn sets is tested on up to so many states, and as many examples.
const STATES_FOR_A_PLAN: usize = 128;

/// The share of some states that is drawn, as the number of 32-bit hashes that are.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rate(u64);

impl Rate {
    const ALL: u64 = 1 << 32;
    pub(crate) const LEAST: Rate = Rate(Self::ALL / STATES_A_DRAW as u64);

    /// For a level of `size` states, which has `earlier` states above it.
    pub(crate) fn of_level(depth: u64, earlier: u64, size: u64) -> Self {
        let draws = size as f64 / STATES_A_DRAW + DRAWS_A_LEVEL * (EVEN_DEPTH / depth as f64).min(1.0);
        let share = draws.max(FULLY_COMPARED.saturating_sub(earlier) as f64) / size as f64;
        Rate((share.min(1.0) * Self::ALL as f64) as u64)
    }
}

/// What has been drawn since the last comparison.
pub(crate) struct Sample {
    states: Vec<Vec<u64>>,
    /// How many of them `latest` has given.
    given: usize,
    /// For each instance and then each check, one where it is false and one where it is true.
    examples: Vec<[Example; 2]>,
    instances: usize,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Example {
    hash: u32,
    /// Whether there is no example yet.
    is_missing: bool,
    state: Vec<u64>,
}

impl Example {
    const MISSING: Example = Example { hash: u32::MAX, is_missing: true, state: Vec::new() };
}

impl Sample {
    fn new(outline: &Outline) -> Self {
        let (instances, checks) = (outline.instances(), outline.checks());
        Sample { states: Vec::new(), given: 0, examples: vec![[Example::MISSING; 2]; instances + checks], instances }
    }

    pub(crate) fn len(&self) -> usize {
        self.states.len()
    }

    pub(crate) fn add(&mut self, state: Vec<u64>) {
        self.states.push(state);
    }

    /// The states that were drawn since the last call.
    pub(crate) fn latest(&mut self) -> &[Vec<u64>] {
        &self.states[std::mem::replace(&mut self.given, self.states.len())..]
    }

    /// Moves all of another sample into this one.
    pub(crate) fn take_from(&mut self, other: &mut Sample) {
        self.states.append(&mut other.states);
        other.given = 0;
        for (own, other) in self.examples.as_flattened_mut().iter_mut().zip(other.examples.as_flattened_mut()) {
            let other = std::mem::replace(other, Example::MISSING);
            if other < *own {
                *own = other;
            }
        }
    }

    /// Compares the sample, and so many states that are made up from it. It is then empty.
    pub(crate) fn compare(
        &mut self,
        fast: FastPaths,
        probes: Option<(&Probes, usize)>,
        threads: usize,
    ) -> Vec<Difference> {
        let (outline, examples) = (fast.program.outline(), self.take_examples());
        let mut rarest: Vec<_> = examples.iter().collect();
        rarest.sort_unstable_by(|(_, a), (_, b)| b.cmp(a));
        for (site, Example { state, .. }) in rarest.into_iter().take(RAREST) {
            self.add(state.clone());
            if let Site::Instance(instance) = *site {
                self.states.extend(fast.program.step(instance, state).ok().flatten());
            }
        }
        let mut states = std::mem::take(&mut self.states);
        self.given = 0;
        states.sort_unstable();
        states.dedup();
        let made_up = probes.map_or(Vec::new(), |(probes, count)| probes.near(&states, count));
        let (sites, examples): (Vec<_>, Vec<_>) = examples.into_iter().map(|(site, it)| (site, it.state)).unzip();

        let (words, states, examples) = (outline.words(), states.concat(), examples.concat());
        let batches: Vec<_> = Batch::of_all_sites(&states, words, true)
            .chain(Batch::of_all_sites(&made_up, words, false))
            .chain(Batch::of_examples(&examples, words, &sites))
            .collect();
        let mut found = fast.share(threads, batches, |batch| batch.compare(fast));
        found.extend(
            [&states, &examples].into_iter().find_map(|states| fast.test_plan(states, STATES_FOR_A_PLAN, &|| false)),
        );
        found
    }

    fn take_examples(&mut self) -> Vec<(Site, Example)> {
        let mut taken = Vec::new();
        for (index, pair) in self.examples.iter_mut().enumerate() {
            let site = index.checked_sub(self.instances).map_or(Site::Instance(index), Site::Check);
            let present = pair.iter_mut().filter(|example| !example.is_missing);
            taken.extend(present.map(|example| (site, std::mem::replace(example, Example::MISSING))));
        }
        taken
    }
}

/// Gives the state in a lane.
type StateIn<'a> = &'a mut dyn FnMut(usize) -> Vec<u64>;

/// Draws from the blocks that one worker runs.
pub(crate) struct Sampler {
    pub(crate) sample: Sample,
    hashes: [u32; LANES],
    /// The lowest hash in the block, or more than any if every state of it is drawn anyway.
    lowest: u64,
    /// The few lanes whose hashes are next to it, once an example has been sought in the block.
    low_lanes: Option<LaneSet>,
}

impl Sampler {
    pub(crate) fn new(outline: &Outline) -> Box<Self> {
        Box::new(Sampler { sample: Sample::new(outline), hashes: [0; LANES], lowest: u64::MAX, low_lanes: None })
    }

    /// Takes up a block. Hashes depend on `salt`, so that a state that comes up again gets another chance.
    #[inline(always)]
    pub(crate) fn load(&mut self, states: &[Column], lanes: usize, rate: Rate, salt: u64) {
        self.load_keys(states, lanes, rate, salt, &mut |lane| state_in(states, lane).collect());
    }

    /// `load`, for states that are at hand only as keys, such as their roots.
    #[inline(always)]
    pub(crate) fn load_keys(&mut self, keys: &[Column], lanes: usize, Rate(drawn): Rate, salt: u64, state: StateIn) {
        let hashes = &mut self.hashes[..lanes];
        hashes.fill(mix(salt, 0) as u32);
        // Multiplying is most of the cost, so the words of a wide state are first folded four at a time.
        let (fours, rest) = keys.as_chunks::<4>();
        for [a, b, c, d] in fours {
            for (lane, hash) in hashes.iter_mut().enumerate() {
                let (low, high) = (a.0[lane] ^ b.0[lane].rotate_left(13), c.0[lane] ^ d.0[lane].rotate_left(13));
                *hash = absorb(*hash, low.wrapping_add(high.rotate_left(29)));
            }
        }
        for column in rest {
            hashes.iter_mut().zip(&column.0).for_each(|(hash, &word)| *hash = absorb(*hash, word));
        }
        self.lowest = hashes.iter().fold(u32::MAX, |lowest, &hash| lowest.min(hash)).into();
        self.low_lanes = None;
        if self.lowest < drawn {
            self.draw(state, lanes, drawn);
        }
    }

    #[inline(never)]
    fn draw(&mut self, state: StateIn, lanes: usize, drawn: u64) {
        for lane in (0..lanes).filter(|&lane| u64::from(self.hashes[lane]) < drawn) {
            self.sample.states.push(state(lane));
        }
        if drawn == Rate::ALL {
            self.lowest = u64::MAX;
        }
    }

    /// Whether the block may have a better example of a site that is true in `yes` of its `lanes`.
    #[inline(always)]
    pub(crate) fn wants(&self, site: Site, yes: usize, lanes: usize) -> bool {
        let [if_false, if_true] = &self.sample.examples[self.index(site)];
        (yes < lanes) & (self.lowest <= if_false.hash.into()) | (yes > 0) & (self.lowest <= if_true.hash.into())
    }

    /// `note`, from the marks of a site in the first `lanes` lanes. A fault counts as true.
    #[inline(always)]
    pub(crate) fn note_marks(
        &mut self,
        vectors: impl Vectors,
        site: Site,
        (states, lanes, scope): (&[Column], usize, LaneSet),
        (marks, tally): (&Column, Tally),
    ) {
        if tally.faulted || self.wants(site, tally.yes, lanes) {
            self.note(site, states, scope, scope.without(LaneSet::holding(vectors, lanes, marks, NO)));
        }
    }

    /// Takes examples from the lanes of the block in `scope`, given those in which the site is true.
    #[inline(never)]
    pub(crate) fn note(&mut self, site: Site, states: &[Column], scope: LaneSet, yes: LaneSet) {
        let index = self.index(site);
        for (best, lanes) in self.sample.examples[index].iter_mut().zip([scope.without(yes), scope.and(yes)]) {
            if self.lowest > best.hash.into() {
                continue;
            }
            let low =
                lanes.and(*self.low_lanes.get_or_insert_with(|| up_to(&self.hashes, self.lowest + Rate::ALL / 32)));
            for lane in
                if low.is_empty() { lanes } else { low }.list(&mut [0; LANES + 8]).iter().map(|&lane| usize::from(lane))
            {
                let (hash, state) = (self.hashes[lane], || states.iter().map(|column| column.0[lane]));
                if hash < best.hash || hash == best.hash && (best.is_missing || state().lt(best.state.iter().copied()))
                {
                    (best.hash, best.is_missing) = (hash, false);
                    best.state.clear();
                    best.state.extend(state());
                }
            }
        }
    }

    /// Takes the state in a lane of the block as an example, unless there is one.
    pub(crate) fn note_lane(&mut self, site: Site, is_true: bool, lane: usize, state: StateIn) {
        let index = self.index(site);
        let example = &mut self.sample.examples[index][usize::from(is_true)];
        if example.is_missing {
            *example = Example { hash: self.hashes[lane], is_missing: false, state: state(lane) };
        }
    }

    #[inline(always)]
    fn index(&self, site: Site) -> usize {
        match site {
            Site::Instance(instance) => instance,
            Site::Check(check) => self.sample.instances + check,
        }
    }
}

/// The lanes whose hash is at most `bound`.
fn up_to(hashes: &[u32; LANES], bound: u64) -> LaneSet {
    let (bound, quarters) = (bound.min(u32::MAX.into()) as u32, hashes.as_chunks::<64>().0);
    LaneSet(std::array::from_fn(|k| quarters[k].iter().rev().fold(0, |low, &hash| low << 1 | u64::from(hash <= bound))))
}

/// Adds a word to a hash, with only the 32-bit multiplications that AVX2 has. The factors are any odd numbers.
#[inline(always)]
fn absorb(hash: u32, word: u64) -> u32 {
    let low = (hash ^ word as u32).wrapping_mul(0x9E37_79B1);
    let both = ((low ^ low >> 15).wrapping_add((word >> 32) as u32)).wrapping_mul(0x85EB_CA6B);
    (both ^ both >> 13).wrapping_mul(0xC2B2_AE35)
}
