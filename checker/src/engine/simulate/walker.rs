//! A block of walks in step, one in each lane, on the same vectorised code as a search.

use std::ops::ControlFlow;

use super::Plan;
use super::rng::Rng;
use super::totals::{Record, Sighting};
use crate::base::{Column, LANES, LaneSet, Vectors, state_in, with_narrow_vectors};
use crate::compare::{FastPaths, Probes, Rate};
use crate::expand::{CutOff, Expander, Fired, Visitor};
use crate::program::Site;
use crate::store::Block;

/// So many states are made up from those of the first batch, and compared with the plain methods.
const PROBES: usize = 512;

pub(super) struct Walker<'a> {
    expander: Expander<'a>,
    /// The state of each walk that has not ended.
    here: Block,
    cut: Option<CutOff>,
}

/// The walks that take their steps together.
struct Batch {
    /// Those that have not ended, in the order of their numbers.
    walks: Vec<Walk>,
    /// The successor that each prefers so far.
    next: Vec<Column>,
    record: Record,
}

struct Walk {
    number: u64,
    rng: Rng,
    roll: u64,
    /// The priority and the rule of the step in `next`.
    choice: Option<(u64, usize)>,
}

impl<'a> Walker<'a> {
    pub(super) fn new(plan: &Plan<'a>) -> Self {
        let Plan { program, options, properties, .. } = *plan;
        let expander = Expander::new(program, options.isa, &options.reductions);
        let here = Block::scratch(program.outline().words());
        Walker {
            expander: expander.checking(properties, options.differences.is_some()),
            here,
            cut: CutOff::new(program),
        }
    }

    /// Takes the walks of a batch for as long as they are wanted. Also returns whether they were wanted to their end.
    pub(super) fn walk(&mut self, plan: &Plan, number: u64, is_wanted: impl Fn() -> bool) -> (Record, bool) {
        let (outline, mut walks) = (plan.program.outline(), Vec::new());
        for (lane, number) in (number * LANES as u64..plan.walks).take(LANES).enumerate() {
            let rng = Rng::of_walk(plan.seed, number);
            self.here.set(lane, plan.initial[rng.start(plan.initial.len())].iter().copied());
            walks.push(Walk { number, rng, roll: rng.roll(0), choice: None });
        }
        let record = Record { walks: walks.len() as u64, ..Record::new(outline) };
        let (mut batch, mut is_over) = (Batch { walks, next: vec![Column::ZERO; outline.words()], record }, false);
        while !is_over && is_wanted() {
            let (lanes, step) = (batch.walks.len(), batch.record.longest);
            let rate = if number == 0 { Rate::of_level(step, u64::MAX, lanes as u64) } else { Rate::LEAST };
            self.here.lanes = lanes;
            with_narrow_vectors!(plan.options.isa, |vectors| {
                if let Some(sampler) = &mut self.expander.sampler {
                    sampler.load(self.here.states(outline.words()), lanes, rate, number << 32 | step);
                }
                self.expander.expand(vectors, &self.here, None, &mut batch);
            });
            while let Some(cut) = &mut self.cut
                && self.expander.take_cut_off(cut)
            {
                if let Some(sampler) = &mut self.expander.sampler {
                    sampler.load(cut.block.states(outline.words()), cut.block.lanes, rate, number << 32 | step);
                }
                self.expander.check_cut_off(cut, &mut Beyond { batch: &mut batch, origins: &cut.origins });
            }
            let has_failed = batch.record.has_failure && !plan.options.keep_going;
            is_over = step == plan.steps || has_failed || !batch.advance(&mut self.here);
        }
        if let Some(sampler) = &mut self.expander.sampler {
            let fast = FastPaths::lowered(plan.program, plan.options.isa, plan.properties);
            let probes = (number == 0).then(|| Probes::new(outline));
            batch.record.differences = sampler.sample.compare(fast, probes.as_ref().zip(Some(PROBES)), 1);
        }
        (batch.record, is_over)
    }
}

impl Visitor for Batch {
    #[inline(always)]
    fn fired(&mut self, vectors: impl Vectors, mut fired: Fired) -> ControlFlow<()> {
        for &mut lane in fired.successors(vectors).list(&mut [0; LANES + 8]) {
            let (lane, walk) = (usize::from(lane), &mut self.walks[usize::from(lane)]);
            let choice = Some((walk.rng.priority(walk.roll, fired.rule, fired.instance), fired.rule));
            if choice >= walk.choice {
                walk.choice = choice;
                self.next.iter_mut().zip(&*fired.to).for_each(|(next, to)| next.0[lane] = to.0[lane]);
            }
        }
        ControlFlow::Continue(())
    }

    fn fault(&mut self, site: Site, _: &[Column], lanes: LaneSet) {
        self.record.add_fault((self.first(lanes), site));
    }

    fn witness(&mut self, check: usize, is_violation: bool, _: &[Column], lanes: LaneSet) {
        self.record.add_witness(check, self.first(lanes));
        self.record.has_failure |= is_violation;
    }
}

/// Credits what is found in a successor that is cut off to the state that it came from.
struct Beyond<'a> {
    batch: &'a mut Batch,
    origins: &'a [u8],
}

impl Visitor for Beyond<'_> {
    fn fired(&mut self, _: impl Vectors, _: Fired) -> ControlFlow<()> {
        ControlFlow::Break(())
    }

    fn fault(&mut self, site: Site, states: &[Column], lanes: LaneSet) {
        self.batch.fault(site, states, self.sources(lanes));
    }

    fn witness(&mut self, check: usize, is_violation: bool, states: &[Column], lanes: LaneSet) {
        self.batch.witness(check, is_violation, states, self.sources(lanes));
    }
}

impl Beyond<'_> {
    fn sources(&self, lanes: LaneSet) -> LaneSet {
        let mut others = LaneSet::first(LANES);
        lanes.list(&mut [0; LANES + 8]).iter().for_each(|&lane| others.remove(self.origins[usize::from(lane)]));
        LaneSet::first(LANES).without(others)
    }
}

impl Batch {
    /// Where the first of the walks in some lanes is now.
    fn first(&self, lanes: LaneSet) -> Sighting {
        let lane = lanes.list(&mut [0; LANES + 8])[0];
        Sighting { steps: self.record.longest, walk: self.walks[usize::from(lane)].number }
    }

    /// Takes the chosen steps, and drops the walks that have none. Returns whether any is left.
    fn advance(&mut self, here: &mut Block) -> bool {
        let (mut lane, mut kept) = (0, 0);
        self.walks.retain_mut(|walk| {
            lane += 1;
            let Some((_, rule)) = walk.choice.take() else { return false };
            here.set(kept, state_in(&self.next, lane - 1));
            walk.roll = walk.rng.roll(self.record.longest + 1);
            self.record.taken[rule] += 1;
            kept += 1;
            true
        });
        self.record.longest += u64::from(kept > 0);
        kept > 0
    }
}
