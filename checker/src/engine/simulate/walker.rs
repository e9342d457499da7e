//! A block of walks in step, one in each lane, on the same vectorised code as a search.

use super::Plan;
use super::rng::Dice;
use super::totals::{Sighting, Tally};
use crate::base::column::{Column, LANES};
use crate::base::simd::{LaneSet, Vectors, with_vectors};
use crate::compare::{FastPaths, Probes, Rate, Sampler};
use crate::program::{FAULT, NO, PropertyKind, Site, YES};

/// So many states are made up from those of the first batch, and compared with the plain methods.
const PROBES: usize = 512;

pub(super) struct Walker {
    /// The walks that have not ended, in the order of their numbers.
    walks: Vec<Walk>,
    here: Vec<Column>,
    /// The successors under one instance, and under the instance that each walk prefers so far.
    to: Vec<Column>,
    next: Vec<Column>,
    marks: Column,
    sampler: Option<Box<Sampler>>,
}

struct Walk {
    number: u64,
    dice: Dice,
    roll: u64,
    /// The priority and the rule of the step in `next`.
    choice: Option<(u64, usize)>,
}

impl Walker {
    pub(super) fn new(plan: &Plan) -> Self {
        let columns = vec![Column::ZERO; plan.program.outline().words()];
        let sampler = plan.options.differences.as_ref().map(|_| Sampler::new(plan.program.outline()));
        Walker {
            walks: Vec::new(),
            here: columns.clone(),
            to: columns.clone(),
            next: columns,
            marks: Column::ZERO,
            sampler,
        }
    }

    /// Takes the walks of a batch for as long as they are wanted. Also returns whether they were wanted to their end.
    pub(super) fn walk(&mut self, plan: &Plan, batch: u64, is_wanted: impl Fn() -> bool) -> (Tally, bool) {
        self.walks.clear();
        for (lane, number) in (batch * LANES as u64..plan.walks).take(LANES).enumerate() {
            let dice = Dice::of_walk(plan.seed, number);
            let start = &plan.initial[dice.start(plan.initial.len())];
            self.here.iter_mut().zip(start).for_each(|(column, &word)| column.0[lane] = word);
            self.walks.push(Walk { number, dice, roll: dice.roll(0), choice: None });
        }
        let mut tally = Tally { walks: self.walks.len() as u64, ..Tally::new(plan.program.outline()) };
        let mut is_over = false;
        while !is_over && is_wanted() {
            let (lanes, step) = (self.walks.len(), tally.longest);
            let rate = if batch == 0 { Rate::of_level(step, u64::MAX, lanes as u64) } else { Rate::LEAST };
            with_vectors!(plan.options.isa, |vectors| {
                if let Some(sampler) = &mut self.sampler {
                    sampler.load(&self.here, lanes, rate, batch << 32 | step);
                }
                let dead_ends = self.choose_steps(vectors, plan, &mut tally);
                self.check_properties(vectors, plan, &mut tally, dead_ends);
            });
            is_over = step == plan.steps || tally.has_failure && !plan.options.keep_going || !self.advance(&mut tally);
        }
        if let Some(sampler) = &mut self.sampler {
            let fast = FastPaths::lowered(plan.program, plan.options.isa, plan.properties);
            let probes = (batch == 0).then(|| Probes::new(plan.program.outline())).flatten();
            tally.differences = sampler.sample.compare(fast, probes.as_ref().zip(Some(PROBES)), 1);
        }
        (tally, is_over)
    }

    /// Returns the lanes in which no instance is enabled.
    #[inline(always)]
    fn choose_steps(&mut self, vectors: impl Vectors, plan: &Plan, tally: &mut Tally) -> LaneSet {
        let (lanes, mut list) = (self.walks.len(), [0; LANES + 8]);
        let mut dead_ends = LaneSet::first(lanes);
        for (rule, instances) in plan.program.outline().rules.iter().map(|rule| rule.instances.clone()).enumerate() {
            for instance in instances {
                let fired =
                    plan.program.fire(plan.options.isa, instance, lanes, &self.here, &mut self.to, &mut self.marks);
                if let Some(sampler) = &mut self.sampler {
                    let all = (&self.here[..], lanes, LaneSet::first(lanes));
                    sampler.note_marks(vectors, Site::Instance(instance), all, (&self.marks, fired));
                }
                if fired.yes == 0 && !fired.faulted {
                    continue;
                }
                dead_ends = dead_ends.and(LaneSet::holding(vectors, lanes, &self.marks, NO));
                if fired.faulted
                    && let Some(first) = self.first(LaneSet::holding(vectors, lanes, &self.marks, FAULT), tally)
                {
                    tally.add_fault((first, Site::Instance(instance)));
                }
                for &mut lane in LaneSet::differing(vectors, lanes, &self.here, &self.to).list(&mut list) {
                    let (lane, walk) = (usize::from(lane), &mut self.walks[usize::from(lane)]);
                    let choice = Some((walk.dice.priority(walk.roll, rule, instance), rule));
                    if choice >= walk.choice {
                        walk.choice = choice;
                        self.next.iter_mut().zip(&self.to).for_each(|(next, to)| next.0[lane] = to.0[lane]);
                    }
                }
            }
        }
        dead_ends
    }

    #[inline(always)]
    fn check_properties(&mut self, vectors: impl Vectors, plan: &Plan, tally: &mut Tally, dead_ends: LaneSet) {
        let lanes = self.walks.len();
        for property in plan.properties {
            let (scope, telling_mark) = match property.kind {
                PropertyKind::Always => (LaneSet::first(lanes), Some(NO)),
                PropertyKind::Sometimes => (LaneSet::first(lanes), Some(YES)),
                PropertyKind::Terminal => (dead_ends, Some(NO)),
                // No walk decides these, but their code may fault.
                PropertyKind::Recoverable | PropertyKind::Eventually => (LaneSet::first(lanes), None),
            };
            for check in property.all_checks().filter(|_| !scope.is_empty()) {
                let tested = plan.program.test(plan.options.isa, check, lanes, &self.here, &mut self.marks);
                if let Some(sampler) = &mut self.sampler {
                    sampler.note_marks(vectors, Site::Check(check), (&self.here, lanes, scope), (&self.marks, tested));
                }
                let marked = |mark| scope.and(LaneSet::holding(vectors, lanes, &self.marks, mark));
                if let Some(first) = self.first(marked(FAULT), tally) {
                    tally.add_fault((first, Site::Check(check)));
                }
                if let Some(first) = telling_mark.and_then(|mark| self.first(marked(mark), tally)) {
                    tally.add_witness(check, first);
                    tally.has_failure |= telling_mark == Some(NO);
                }
            }
        }
    }

    /// Where the first of the walks in some lanes is now.
    #[inline(always)]
    fn first(&self, lanes: LaneSet, tally: &Tally) -> Option<Sighting> {
        let lane = (!lanes.is_empty()).then(|| lanes.list(&mut [0; LANES + 8])[0])?;
        Some(Sighting { steps: tally.longest, walk: self.walks[usize::from(lane)].number })
    }

    /// Takes the chosen steps, and drops the walks that have none. Returns whether any is left.
    fn advance(&mut self, tally: &mut Tally) -> bool {
        let (mut lane, mut kept) = (0, 0);
        self.walks.retain_mut(|walk| {
            lane += 1;
            let Some((_, rule)) = walk.choice.take() else { return false };
            self.here.iter_mut().zip(&self.next).for_each(|(here, next)| here.0[kept] = next.0[lane - 1]);
            walk.roll = walk.dice.roll(tally.longest + 1);
            tally.taken[rule] += 1;
            kept += 1;
            true
        });
        tally.longest += u64::from(kept > 0);
        kept > 0
    }
}
