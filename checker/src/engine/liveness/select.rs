//! Chooses the states that the graph needs, from the deepest level up.
//!
//! A state is *settled*, and left out, if every goal is true in it, or if its steps to the settled states of the next
//! level decide all the properties: any one step for `recoverable`; all of them, one being forced, for `eventually`.
//! That needs a table of one level, which caches hold far better than one of all states, and stores no edge.

use std::sync::Mutex;

use super::context::{Context, Stop};
use super::goals::Goals;
use super::graph::span_of;
use super::index::{AHEAD, Finder, Index};
use super::nodes::Node;
use super::projection::Recurring;
use super::steps::Stepper;
use crate::base::{Column, LANES, LaneSet, List, OutOfMemory, Vectors, lock, with_vectors};
use crate::program::{Fairness, Rule};

/// Trying to settle states stops paying once one state in this many is kept, and a level keeps more than it settles.
const PATIENCE: usize = 64;

pub(super) struct Selection {
    /// In the order of their levels.
    pub(super) states: List<u64>,
    /// How many of them there are up to the end of each level.
    pub(super) level_ends: List<Node>,
}

/// Which of the states that some property is concerned with are needed.
#[derive(Clone, Copy)]
pub(super) enum Wanted<'a> {
    /// Those that may lead to a trap, or also to the end of a fair run.
    Unsettled { has_fairness: bool },
    /// Only those in which a fair run may end.
    Recurring(&'a Recurring),
}

pub(super) fn select(context: &Context, levels: &[&[u64]], goals: Goals, wanted: Wanted) -> Result<Selection, Stop> {
    let (words, budget) = (context.words, context.budget);
    let total: usize = levels.iter().map(|level| level.len()).sum();
    let rules = context.program.outline().rules.iter();
    let forces = |rule: &Rule| rule.fairness != Fairness::Unfair || context.never_pauses();
    let is_forced: Vec<_> = rules.flat_map(|rule| rule.instances.clone().map(|_| forces(rule))).collect();
    let mut sorted =
        Sorted { kept: List::with_capacity(total / 64, budget)?, settled: List::with_capacity(0, budget)? };
    let (mut deeper, mut index) = (List::with_capacity(0, budget)?, Index::new(context, &[])?);
    let mut level_ends = List::<Node>::zeroed(levels.len(), budget)?;
    let may_settle = matches!(wanted, Wanted::Unsettled { .. }) && goals.0.is_some();
    let (mut workers, mut tries_steps) = (Vec::new(), may_settle && context.options.tuning.repeats_sweeps);
    for (level, size) in levels.iter().zip(&mut *level_ends).rev() {
        let (threads, before) = (context.options.threads_for((level.len() / words) as u64), sorted.kept.len());
        workers.resize_with(threads.max(workers.len()), || Worker::new(context));
        let finder = tries_steps.then(|| index.finder());
        let shared = Mutex::new(&mut sorted);
        let job = Job { context, goals, wanted, is_forced: &is_forced, deeper: &deeper, finder, sorted: shared };
        context.share(&mut workers[..threads], context.blocks(level), |worker, block| worker.sort(&job, block))?;

        Node::try_from(span_of(sorted.kept.len() / words)).map_err(|_| OutOfMemory)?;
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
    Ok(Selection { states: sorted.kept, level_ends })
}

struct Sorted {
    /// Backwards, word for word.
    kept: List<u64>,
    /// Of this level only.
    settled: List<u64>,
}

struct Job<'a> {
    context: &'a Context<'a>,
    goals: Goals<'a>,
    wanted: Wanted<'a>,
    /// For each instance, whether a run must move on from a state that enables it.
    is_forced: &'a [bool],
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
        let (lanes, words, mut list) = (self.stepper.block.lanes, job.context.words, [0; LANES + 8]);
        let kept = with_vectors!(job.context.options.isa, |vectors| self.unsettled(vectors, job, states));
        let state = |lane: &u8| &states[usize::from(*lane) * words..][..words];
        self.kept.clear();
        self.settled.clear();
        kept.list(&mut list).iter().for_each(|lane| self.kept.extend(state(lane).iter().rev()));
        if job.finder.is_some() {
            LaneSet::first(lanes)
                .without(kept)
                .list(&mut list)
                .iter()
                .for_each(|lane| self.settled.extend(state(lane)));
        }
        let mut sorted = lock(&job.sorted);
        sorted.kept.extend(&self.kept)?;
        Ok(sorted.settled.extend(&self.settled)?)
    }

    #[inline(always)]
    fn unsettled(&mut self, vectors: impl Vectors, job: &Job, block: &[u64]) -> LaneSet {
        let (lanes, states) = (self.stepper.block.lanes, self.stepper.block.states(job.context.words));
        let mut kept = job.goals.unmet(job.context, lanes, states, &mut self.marks);
        let needs_all_steps = match job.wanted {
            Wanted::Recurring(recurring) => return recurring.among(kept, states),
            Wanted::Unsettled { has_fairness } => has_fairness,
        };
        if let Some(finder) = job.finder.filter(|_| !kept.is_empty()) {
            let mut is_settled = [false; LANES];
            self.stepper.fire(job.context, block);
            let (steps, mut strays) = (&self.stepper.steps[..], [false; LANES]);
            steps.iter().take(AHEAD).for_each(|step| finder.request(step.key));
            for (k, step) in steps.iter().enumerate() {
                let is_open = |lane: u8| needs_all_steps || !is_settled[usize::from(lane)];
                if let Some(later) = steps.get(k + AHEAD).filter(|later| is_open(later.lane)) {
                    finder.request(later.key);
                }
                if is_open(step.lane) {
                    let (lane, is_found) =
                        (usize::from(step.lane), self.stepper.target(vectors, k, finder, job.deeper).is_some());
                    is_settled[lane] |= is_found && (!needs_all_steps || job.is_forced[usize::from(step.instance)]);
                    strays[lane] |= !is_found && needs_all_steps;
                }
            }
            (0..lanes).filter(|&lane| is_settled[lane] && !strays[lane]).for_each(|lane| kept.remove(lane as u8));
        }
        kept
    }
}
