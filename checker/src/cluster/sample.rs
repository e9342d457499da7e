//! A quick sample of a graph, from a search that keeps only one block of each level.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::ControlFlow;

use super::owners::hash;
use crate::base::{Error, LANES, LaneSet, Portable, state_in};
use crate::engine::options::Options;
use crate::engine::search::first_states;
use crate::expand::Expander;
use crate::program::Program;
use crate::reduce::Precedence;
use crate::store::{Block, Window};

/// A model whose later levels vary in other bits may balance poorly, and then needs `Cluster::spread_evenly`.
const MOST_LEVELS: usize = 64;
/// The sample ends early once its successors have had this many words.
const MOST_WORDS: usize = 1 << 18;
/// At most one step in so many is kept.
const STEPS_A_CHANGE: usize = 17;
/// More instances are not ranked, since that compares every pair.
const MOST_RANKED: usize = 1024;
/// If a leaf would hold fewer states than this, the visited set will probably stay in shards.
const USEFUL_LEAF: f64 = 2.0;
/// If a leaf would hold fewer states than this, the visited set may later change to another window.
const GOOD_LEAF: f64 = 16.0;

#[derive(Debug)]
pub(super) struct Sample {
    pub(super) words: usize,
    /// The states of each level, end to end.
    pub(super) levels: Vec<Vec<u64>>,
    /// The bits that some of their steps change, end to end. Steps that a search would seldom skip are drawn most.
    pub(super) changes: Vec<u64>,
}

impl Sample {
    /// The levels that are over half as large as the largest.
    pub(super) fn wide_levels(&self) -> impl Iterator<Item = &[u64]> {
        let widest = self.levels.iter().map(Vec::len).max().unwrap_or(0);
        self.levels.iter().map(Vec::as_slice).filter(move |level| 2 * level.len() > widest)
    }

    /// It is the same on every run.
    pub(super) fn take(program: &dyn Program, initial: &[Vec<u64>], options: &Options) -> Self {
        let words = program.outline().words();
        let mut sample = Sample { words, levels: Vec::new(), changes: Vec::new() };
        let (mut expander, mut block) =
            (Expander::new(program, options.isa, &options.reductions), Block::scratch(words));
        let (mut next, mut seen, mut steps) = (initial.concat(), HashSet::new(), 0);
        let mut instances = Vec::from_iter(0..program.outline().instances());
        let order = (instances.len() <= MOST_RANKED && options.reductions.may_skip_commuting())
            .then(|| Precedence::new(program, &[]));
        order.iter().for_each(|order| instances.sort_unstable_by_key(|&instance| Reverse(order.rank(instance))));
        while !next.is_empty() && sample.levels.len() < MOST_LEVELS && steps * words < MOST_WORDS {
            let level = thin(&std::mem::take(&mut next), words, &mut seen, sample.levels.len() as u64);
            block.load(&level);
            sample.levels.push(level);
            let mut higher: Vec<(usize, LaneSet)> = Vec::new();
            expander.for_each(&block, instances.iter().copied().filter(|_| block.lanes > 0), |mut fired| {
                let (changed, instance) = (fired.successors(Portable), fired.instance);
                // The more instances could make a step redundant, the less often it is sent.
                let odds = |lane: u8| {
                    let is_rival = |&&(other, lanes): &&(usize, LaneSet)| {
                        lanes.contains(lane)
                            && order.as_ref().is_some_and(|it| it.swaps(instance, other) && it.swaps(other, instance))
                    };
                    1 + higher.iter().filter(is_rival).count()
                };
                for lane in changed.list(&mut [0; LANES + 8]).iter().map(|&lane| usize::from(lane)) {
                    next.extend(state_in(fired.to, lane));
                    if steps % STEPS_A_CHANGE == 0 && (steps / STEPS_A_CHANGE).is_multiple_of(odds(lane as u8)) {
                        sample
                            .changes
                            .extend(fired.from.iter().zip(&*fired.to).map(|(from, to)| from.0[lane] ^ to.0[lane]));
                    }
                    steps += 1;
                }
                higher.extend((order.is_some() && !changed.is_empty()).then_some((instance, changed)));
                if next.len() > MOST_WORDS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
        }
        sample
    }
}

/// The windows that the visited set is likely to take for its leaves, the likeliest first.
///
/// Only whole levels show which states have such neighbours, so this takes the first levels and not a `Sample`.
pub(super) fn likely_windows(
    program: &dyn Program,
    initial: &[Vec<u64>],
    options: &Options,
) -> Result<Vec<Window>, Error> {
    let words = program.outline().words();
    let (reductions, max_states) = (options.reductions.clone(), (MOST_WORDS / words.max(2)) as u64);
    let mut alone = Options { threads: 1, max_states, reductions, isa: options.isa, ..Options::default() };
    alone.tuning.forms.first_review = u64::MAX;
    let states = first_states(program, initial, &alone)?;
    let best = |candidates: &[Window]| Window::best(candidates, &states, words, options.threads, options.isa);
    let mut candidates = Window::candidates(program.outline());
    let Some((first, leaves)) = best(&candidates) else { return Ok(Vec::new()) };
    let states_a_leaf = (states.len() / words) as f64 / leaves;
    if states_a_leaf >= GOOD_LEAF {
        return Ok(vec![first]);
    }
    candidates.retain(|other| (0..words).all(|k| other.mask(k) & first.mask(k) == 0));
    let both = [first].into_iter().chain(best(&candidates).map(|(second, _)| second));
    Ok(both.filter(|_| states_a_leaf >= USEFUL_LEAF).collect())
}

/// Up to a block of the states that are not yet `seen`, drawn evenly. The hashes in `seen` never touch a result.
fn thin(states: &[u64], words: usize, seen: &mut HashSet<u64>, draw: u64) -> Vec<u64> {
    let ranked = |state| (hash(draw + 1, <[u64]>::iter(state).copied()), state);
    let mut states: Vec<(u64, &[u64])> = states.chunks_exact(words).map(ranked).collect();
    states.sort_unstable_by_key(|&(rank, _)| rank);
    let new = states.into_iter().map(|(_, state)| state).filter(|state| seen.insert(hash(0, state.iter().copied())));
    new.take(LANES).flatten().copied().collect()
}
