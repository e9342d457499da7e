//! Builds the graph of the states that were selected, a block at a time and on all threads.

use std::sync::Mutex;

use super::context::{Context, Stop};
use super::graph::{Graph, Instance};
use super::index::{AHEAD, Finder, Index};
use super::nodes::Node;
use super::select::Selection;
use super::steps::Stepper;
use crate::base::{LANES, List, Vectors, lock, unpoisoned, with_vectors};

/// A step is compared with so many of the steps before it, to see whether one of them has the same target.
const RECENT_STEPS: usize = 32;

/// What the properties need to know of the steps.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    /// The instance of each, for fairness.
    pub(super) labels: bool,
    /// Which of those that leave the graph are cut off by a constraint, for traps.
    pub(super) cuts: bool,
}

/// What a [`Graph`] borrows.
pub(super) struct Store {
    states: List<u64>,
    level_ends: List<Node>,
    edges: Edges,
}

/// The edges of each block lie together, but the blocks are in the order in which threads finished them.
struct Edges {
    block_starts: List<u64>,
    ends: List<u32>,
    targets: List<Node>,
    /// Empty unless fairness needs them.
    instances: List<Instance>,
}

impl Store {
    /// `edges_a_state` is an estimate, which sizes the first allocation.
    pub(super) fn build(
        context: &Context,
        Selection { states, level_ends }: Selection,
        needs: Needs,
        edges_a_state: usize,
    ) -> Result<Self, Stop> {
        let is_labelled = needs.labels;
        let (nodes, budget) = (states.len() / context.words, context.budget);
        let index = Index::new(context, &states)?;
        // A list grows eightfold in place, and only what it reserves is charged.
        let capacity = nodes * edges_a_state / 4;
        let edges = Mutex::new(Edges {
            block_starts: List::zeroed(nodes.div_ceil(LANES), budget)?,
            ends: List::zeroed(nodes, budget)?,
            targets: List::with_capacity(capacity, budget)?,
            instances: List::with_capacity(if is_labelled { capacity } else { 0 }, budget)?,
        });
        let job = Job { context, states: &states, finder: index.finder(), is_labelled, edges: &edges };
        let mut workers = context.workers(nodes, || Worker::new(context, needs));
        let blocks = context.blocks(&states).enumerate();
        context.share(&mut workers, blocks, |worker, (number, block)| worker.add_edges(&job, number, block))?;
        Ok(Store { states, level_ends, edges: unpoisoned(edges.into_inner()) })
    }

    pub(super) fn graph<'a>(&'a self, context: &'a Context) -> Graph<'a> {
        let Store { states, level_ends, edges: Edges { block_starts, ends, targets, instances } } = self;
        Graph { context, states, level_ends, block_starts, ends, targets, instances }
    }
}

struct Job<'a> {
    context: &'a Context<'a>,
    states: &'a [u64],
    finder: Finder<'a>,
    is_labelled: bool,
    edges: &'a Mutex<Edges>,
}

struct Worker<'a> {
    stepper: Stepper<'a>,
    targets: Vec<Node>,
    instances: Vec<Instance>,
}

impl<'a> Worker<'a> {
    fn new(context: &Context<'a>, needs: Needs) -> Self {
        let stepper = if needs.cuts { Stepper::with_constraints(context) } else { Stepper::new(context) };
        Worker { stepper, targets: Vec::new(), instances: Vec::new() }
    }

    fn add_edges(&mut self, job: &Job, block: usize, states: &[u64]) -> Result<(), Stop> {
        self.stepper.block.load(states);
        let lanes = self.stepper.block.lanes;
        let degrees = self.stepper.fire(job.context, states);
        let mut ends = with_vectors!(job.context.options.isa, |vectors| self.look_up(vectors, job, degrees));
        if job.context.never_pauses() {
            with_vectors!(job.context.options.isa, |_vectors| self.drop_parallel(&mut ends[..lanes]));
        }
        let mut edges = lock(job.edges);
        edges.block_starts[block] = edges.targets.len() as u64;
        edges.ends[block * LANES..][..lanes].copy_from_slice(&ends[..lanes]);
        edges.targets.extend(&self.targets)?;
        if job.is_labelled {
            edges.instances.extend(&self.instances)?;
        }
        Ok(())
    }

    /// Sorts the steps by lane as it finds their targets, and returns where the edges of each lane end.
    #[inline(always)]
    fn look_up(&mut self, vectors: impl Vectors, job: &Job, mut cursors: [u32; LANES]) -> [u32; LANES] {
        let (steps, words) = (&self.stepper.steps[..], job.context.words);
        steps.iter().take(AHEAD).for_each(|step| job.finder.request(step.key));
        cursors.iter_mut().fold(0, |start, cursor| start + std::mem::replace(cursor, start));
        self.targets.resize(steps.len(), 0);
        self.instances.resize(steps.len(), 0);
        let (targets, instances, outside) =
            (&mut self.targets[..], &mut self.instances[..], (job.states.len() / words) as Node);
        for (k, step) in steps.iter().enumerate() {
            if let Some(later) = steps.get(k + AHEAD) {
                job.finder.request(later.key);
            }
            let cursor = &mut cursors[usize::from(step.lane)];
            let target = self.stepper.target(vectors, k, job.finder, job.states).filter(|_| !step.is_cut_off);
            targets[*cursor as usize] = target.unwrap_or(outside + Node::from(step.is_cut_off));
            instances[*cursor as usize] = step.instance;
            *cursor += 1;
        }
        cursors
    }

    /// Without fairness, only the first step from one state to another is needed.
    #[inline(always)]
    fn drop_parallel(&mut self, ends: &mut [u32]) {
        let (targets, instances, mut start, mut kept) = (&mut self.targets[..], &mut self.instances[..], 0, 0_usize);
        for end in ends {
            let first = kept;
            for k in std::mem::replace(&mut start, *end as usize)..*end as usize {
                let (target, recent) = (targets[k], &targets[first.max(kept.saturating_sub(RECENT_STEPS))..kept]);
                let is_repeat = recent.iter().fold(false, |is_repeat, &other| is_repeat | (other == target));
                (targets[kept], instances[kept]) = (target, instances[k]);
                kept += usize::from(!is_repeat);
            }
            *end = kept as u32;
        }
        self.targets.truncate(kept);
        self.instances.truncate(kept);
    }
}
