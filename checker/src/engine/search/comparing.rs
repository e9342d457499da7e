//! When a search compares its sample with the plain methods.
//!
//! A compressed search has more between a rule and the visited set: roots, deferred steps and offsets. `root_check.rs`
//! finds a successor that they get wrong. One that they lose is found here, by looking up the plain successors of some
//! of the sample once its level is done.

use std::sync::atomic::Ordering::Relaxed;

use super::Search;
use super::level::Level;
use super::shared::Shared;
use crate::base::{Column, Error, mix};
use crate::compare::{FULLY_COMPARED, FastPaths, Probes};
use crate::program::{Outline, Site};

/// A comparison follows a level once the search has grown by at least `LEAST_STATES`, and by one part in `GROWTH`.
const LEAST_STATES: u64 = 4096;
const GROWTH: u64 = 4;
/// Comparing a state takes about as long as expanding so many.
const COST: u64 = 128;
/// The least and the most states that are made up each time that the search has doubled.
const PROBES: (u64, u64) = (4, 64);
/// Such a state may enable every instance, and each plain step packs all of it. So it costs its bits times the instances.
/// A doubling may spend so much, which is about a millisecond, and so much more for each state that was expanded.
const COST_OF_PROBES: (u64, u64) = (1 << 21, 4);
/// The least and the most made-up states on which guard diagrams are tested. New diagrams get the least. At the end
/// they get one for every 256 states that were expanded, or the most if their rule never fired, since a wrong diagram
/// may be the cause.
const PROBES_OF_DIAGRAMS: (u64, u64) = (1 << 12, 1 << 15);
/// The successors of one sampled state in so many are looked up, which takes about as long as comparing it.
const LOOKED_UP: u64 = 8;

#[derive(Default)]
pub(super) struct Comparisons {
    /// The states that had been expanded at the last one.
    expanded: u64,
    /// The generation of guard diagrams that was last tested.
    diagrams: u32,
    /// Made once the search is too large to compare in full.
    probes: Option<Probes>,
}

impl Search<'_> {
    /// Follows a level that was expanded to its end.
    pub(super) fn compare_if_due(&mut self, done: &Level) -> Result<(), Error> {
        self.look_up_successors(done);
        let last = self.comparisons.expanded;
        if self.outcome.expanded - last >= LEAST_STATES.max(last / GROWTH) {
            self.compare_sample(false)
        } else {
            Ok(())
        }
    }

    /// Compares all that the workers have drawn, before the end or a checkpoint. Every member must call it at the same
    /// point.
    pub(super) fn compare(&mut self) -> Result<(), Error> {
        self.compare_sample(true)
    }

    fn look_up_successors(&mut self, done: &Level) {
        let Search { shared, workers, .. } = self;
        let (program, is_compressed) = (shared.program, shared.visited.tree().is_some());
        let is_picked = |state: &&Vec<u64>| state.iter().copied().fold(done.depth, mix) <= u64::MAX / LOOKED_UP;
        for worker in workers {
            let Some(sampler) = &mut worker.expander.sampler else { return };
            let latest = sampler.sample.latest();
            for state in latest
                .iter()
                .filter(|_| is_compressed && done.wants_successors())
                .filter(is_picked)
                .filter(|state| program.is_within_constraints(state))
            {
                let (mut plain, mut instances, mut stored) = (program.plain_runner(state), Vec::new(), Vec::new());
                let selector = worker.expander.selector.as_mut().map(|selector| {
                    let mut columns = vec![Column::ZERO; shared.words];
                    selector.choose((Column::load(&mut columns, state), &columns), &|| false);
                    &*selector
                });
                let is_fired = |&instance: &usize| selector.is_none_or(|it| it.kept(instance).contains(0));
                for instance in (0..program.outline().instances()).filter(is_fired) {
                    let Ok(Some(next)) = plain(Site::Instance(instance), 0) else { continue };
                    let next = worker.expander.reducer.as_mut().map_or(&next[..], |reducer| reducer.canonical(&next));
                    if is_kept_here(shared, next) {
                        instances.push(instance);
                        stored.extend(next);
                    }
                }
                match shared.visited.first_missing(shared.options.isa, &stored) {
                    Ok(None) => {}
                    Ok(Some(missing)) => worker.collector.check.blame(instances[missing], state.clone()),
                    Err(_) => done.out_of_memory.store(true, Relaxed),
                }
            }
        }
    }

    fn compare_sample(&mut self, may_be_last: bool) -> Result<(), Error> {
        let Search { shared, workers, comparisons, outcome, .. } = self;
        let of_roots = Vec::from_iter(workers.iter_mut().filter_map(|worker| worker.collector.check.difference.take()));
        let mut samplers = workers.iter_mut().filter_map(|worker| worker.expander.sampler.as_mut());
        let Some(sample) = samplers.next().map(|first| &mut first.sample) else { return Ok(()) };
        samplers.for_each(|other| sample.take_from(&mut other.sample));
        // Another fast path may be the cause, and is then the one to be named.
        of_roots.iter().for_each(|difference| sample.add(difference.state.clone()));

        let (program, options, expanded) = (shared.program, shared.options, outcome.expanded);
        let last = std::mem::replace(&mut comparisons.expanded, expanded);
        let has_doubled = expanded > FULLY_COMPARED && (last <= FULLY_COMPARED || expanded.ilog2() > last.ilog2());
        let plan = options.reductions.stubborn.as_ref();
        let fast = FastPaths {
            // A smaller search does not use them. With tables, the arithmetic says all that they do.
            footprints: if expanded >= options.tuning.states_to_skip && shared.tables.is_none() || plan.is_some() {
                program.footprints()
            } else {
                &[]
            },
            diagrams: shared.diagrams.all(),
            arithmetic: shared.arithmetic,
            plan,
            ..FastPaths::lowered(program, options.isa, shared.properties)
        };
        let threads = if expanded < LEAST_STATES { 1 } else { options.threads_for(sample.len() as u64 * COST) };
        if has_doubled && comparisons.probes.is_none() {
            comparisons.probes = Some(Probes::new(program.outline()));
        }
        let probes = comparisons.probes.as_ref();
        let mut found = sample.compare(
            fast,
            probes.zip(has_doubled.then(|| affordable_probes(program.outline(), expanded))),
            threads,
        );
        let generation = shared.diagrams.generation();
        let tested = std::mem::replace(&mut comparisons.diagrams, generation);
        if let Some(probes) = probes.filter(|_| tested != generation || may_be_last && generation > 0) {
            let (least, most) = PROBES_OF_DIAGRAMS;
            let (states, tested) = if may_be_last { ((expanded / 256).clamp(least, most), 0) } else { (least, tested) };
            found.extend(fast.test_diagrams(probes, states, expanded, &|_, it| it.generation > tested, threads));
            let has_never_fired = |instance| outcome.fired[program.outline().rule_number(instance)] == 0;
            if may_be_last && outcome.fired.contains(&0) {
                let (states, seed) = (most - states, expanded + states);
                found.extend(fast.test_diagrams(
                    probes,
                    states,
                    seed,
                    &|instance, _| has_never_fired(instance),
                    threads,
                ));
            }
        }
        found.extend(of_roots);
        options.report(program.outline(), found)
    }
}

fn affordable_probes(outline: &Outline, expanded: u64) -> usize {
    let allowance = expanded.saturating_mul(COST_OF_PROBES.1).saturating_add(COST_OF_PROBES.0);
    (allowance / (outline.instances() as u64 * outline.bits as u64).max(1)).clamp(PROBES.0, PROBES.1) as usize
}

/// Whether this process must store a successor.
fn is_kept_here(shared: &Shared, state: &[u64]) -> bool {
    let is_owned = shared.options.peers.partition.as_ref().is_none_or(|own| {
        let mut columns = vec![Column::ZERO; shared.words];
        Column::load(&mut columns, state);
        own.owns(&columns)
    });
    is_owned && shared.program.is_within_constraints(state)
}
