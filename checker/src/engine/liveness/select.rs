//! Chooses the states that the graph needs, from the deepest level up.
//!
//! A state is *settled*, and left out, if every goal is true in it, or if its steps to the settled states of the next
//! level decide all the properties: any one step for `recoverable`; all of them, one being fair, for `eventually`.
//! That needs a table of one level, which caches hold far better than one of all states, and stores no edge.

use std::sync::Mutex;

use super::index::{AHEAD, Finder, Index};
use super::nodes::{List, Node};
use super::steps::Stepper;
use super::{Context, Stop};
use crate::base::{Column, LANES, LaneSet, OutOfMemory, Vectors, lock, with_vectors};
use crate::program::{Fairness, NO};

/// Trying to settle states stops paying once one state in this many is kept, and a level keeps more than it settles.
const PATIENCE: usize = 64;

/// The states that are not settled, and how many of them there are up to the end of each level.
pub(super) fn select(
    context: &Context,
    levels: &[&[u64]],
    goals: &[usize],
    needs_all_steps: bool,
) -> Result<(List<u64>, List<Node>), Stop> {
    let (words, budget) = (context.words, context.budget);
    let total: usize = levels.iter().map(|level| level.len()).sum();
    let rules = context.program.outline().rules.iter();
    let is_fair: Vec<_> =
        rules.flat_map(|rule| rule.instances.clone().map(|_| rule.fairness != Fairness::Unfair)).collect();
    let mut sorted =
        Sorted { kept: List::with_capacity(total / 64, budget)?, settled: List::with_capacity(0, budget)? };
    let (mut deeper, mut index) = (List::with_capacity(0, budget)?, Index::new(context, &[])?);
    let mut level_ends = List::<Node>::zeroed(levels.len(), budget)?;
    let (mut workers, mut tries_steps) = (Vec::new(), context.options.tuning.repeats_sweeps);
    for (level, size) in levels.iter().zip(&mut *level_ends).rev() {
        let (threads, before) = (context.options.threads_for((level.len() / words) as u64), sorted.kept.len());
        workers.resize_with(threads.max(workers.len()), || Worker::new(context));
        let finder = tries_steps.then(|| index.finder());
        let shared = Mutex::new(&mut sorted);
        let job = Job { context, goals, needs_all_steps, is_fair: &is_fair, deeper: &deeper, finder, sorted: shared };
        context.for_each_block(&mut workers[..threads], level, |worker, _, block| worker.sort(&job, block))?;

        // One more number is needed for the outside, and one to count past it.
        Node::try_from(sorted.kept.len() / words + 2).map_err(|_| OutOfMemory)?;
        *size = ((sorted.kept.len() - before) / words) as Node;
        tries_steps &= sorted.kept.len() <= total / PATIENCE || sorted.kept.len() - before <= sorted.settled.len();
        std::mem::swap(&mut deeper, &mut sorted.settled);
        sorted.settled.clear();
        if tries_steps {
            index.refill(context, &deeper)?;
        }
    }
    sorted.kept.reverse();
    (1..levels.len()).for_each(|depth| level_ends[depth] += level_ends[depth - 1]);
    Ok((sorted.kept, level_ends))
}

struct Sorted {
    /// Backwards, word for word.
    kept: List<u64>,
    /// Of this level only.
    settled: List<u64>,
}

struct Job<'a> {
    context: &'a Context<'a>,
    goals: &'a [usize],
    needs_all_steps: bool,
    /// For each instance.
    is_fair: &'a [bool],
    /// The settled states of the next level.
    deeper: &'a [u64],
    /// Their index, while steps are tried.
    finder: Option<Finder<'a>>,
    sorted: Mutex<&'a mut Sorted>,
}

struct Worker<'a> {
    stepper: Stepper<'a>,
    marks: Column,
    kept: Vec<u64>,
    settled: Vec<u64>,
}

impl<'a> Worker<'a> {
    fn new(context: &Context<'a>) -> Self {
        Worker { stepper: Stepper::new(context), marks: Column::ZERO, kept: Vec::new(), settled: Vec::new() }
    }

    fn sort(&mut self, job: &Job, states: &[u64]) -> Result<(), Stop> {
        self.stepper.block.load(states);
        let lanes = self.stepper.block.lanes;
        let is_settled = with_vectors!(job.context.options.isa, |vectors| self.settle(vectors, job, lanes));
        self.kept.clear();
        self.settled.clear();
        for (state, is_settled) in states.chunks_exact(job.context.words).zip(is_settled) {
            if is_settled { self.settled.extend(state) } else { self.kept.extend(state.iter().rev()) }
        }
        let mut sorted = lock(&job.sorted);
        sorted.kept.extend(&self.kept)?;
        Ok(sorted.settled.extend(&self.settled)?)
    }

    #[inline(always)]
    fn settle(&mut self, vectors: impl Vectors, job: &Job, lanes: usize) -> [bool; LANES] {
        let Context { program, options, words, .. } = *job.context;
        let (states, mut met) = (self.stepper.block.states(words), LaneSet::first(lanes));
        for &goal in job.goals {
            if !met.is_empty() && program.test(options.isa, goal, lanes, states, &mut self.marks).yes < lanes {
                met = met.without(LaneSet::holding(vectors, lanes, &self.marks, NO));
            }
        }
        let mut is_settled = [false; LANES];
        if let Some(finder) = job.finder.filter(|_| met.len() < lanes) {
            self.stepper.fire(job.context);
            let (steps, mut strays) = (&self.stepper.steps[..], [false; LANES]);
            steps.iter().take(AHEAD).for_each(|step| finder.request(step.key));
            for (k, step) in steps.iter().enumerate() {
                let is_open = |lane: u8| job.needs_all_steps || !is_settled[usize::from(lane)];
                if let Some(later) = steps.get(k + AHEAD).filter(|later| is_open(later.lane)) {
                    finder.request(later.key);
                }
                if is_open(step.lane) {
                    let (lane, is_found) =
                        (usize::from(step.lane), self.stepper.target(vectors, k, finder, job.deeper).is_some());
                    is_settled[lane] |= is_found && (!job.needs_all_steps || job.is_fair[usize::from(step.instance)]);
                    strays[lane] |= !is_found && job.needs_all_steps;
                }
            }
            is_settled.iter_mut().zip(strays).for_each(|(is_settled, strays)| *is_settled &= !strays);
        }
        met.list(&mut [0; LANES + 8]).iter().for_each(|&lane| is_settled[usize::from(lane)] = true);
        is_settled
    }
}
