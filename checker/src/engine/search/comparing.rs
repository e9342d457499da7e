//! When a search compares its sample with the plain methods, and how its members agree on the result.

use super::Search;
use crate::base::error::Error;
use crate::compare::{Difference, Distrust, FULLY_COMPARED, FastPaths, Probes};
use crate::engine::options::Options;
use crate::engine::peers::Topic;
use crate::program::footprint::Footprint;
use crate::program::{Outline, Program, Property};

/// A comparison follows a level once the search has grown by this many states, and by this fraction.
const LEAST_STATES: u64 = 4096;
const GROWTH: u64 = 4;
/// Comparing a state takes about as long as expanding so many.
const COST: u64 = 128;
/// So many states are made up each time that the search has doubled.
const PROBES: usize = 64;
/// New sieves are tested on the lesser number of made-up states. At the end they are tested on one for every 256 that
/// were expanded, within these bounds, or on the most if some rule has not fired, since a wrong sieve may be why.
const PROBES_OF_SIEVES: (u64, u64) = (1 << 12, 1 << 15);
/// Of a longer trace, only the last so many states are compared.
const STATES_OF_A_TRACE: usize = 1024;

#[derive(Default)]
pub(super) struct Comparisons {
    /// The states that had been expanded at the last one.
    expanded: u64,
    /// The generation of sieves that was last tested.
    sieves: u32,
    /// Recorded once the search is large enough to use them.
    footprints: Vec<Option<Footprint>>,
    /// Made once the search is too large to compare in full.
    probes: Option<Probes>,
}

impl Search<'_> {
    pub(super) fn compare_if_due(&mut self) -> Result<(), Error> {
        let last = self.comparisons.expanded;
        if self.outcome.expanded - last >= LEAST_STATES.max(last / GROWTH) {
            self.compare_sample(false)
        } else {
            Ok(())
        }
    }

    /// Compares all that the workers have drawn, before the end or a checkpoint. Every member must call it at the same point.
    pub(super) fn compare(&mut self) -> Result<(), Error> {
        self.compare_sample(true)
    }

    fn compare_sample(&mut self, may_be_last: bool) -> Result<(), Error> {
        let Search { shared, workers, comparisons, outcome, .. } = self;
        let mut samplers = workers.iter_mut().filter_map(|worker| worker.sampler.as_mut());
        let Some(sample) = samplers.next().map(|first| &mut first.sample) else { return Ok(()) };
        samplers.for_each(|other| sample.take_from(&mut other.sample));

        let (program, options, expanded) = (shared.program, shared.options, outcome.expanded);
        if comparisons.footprints.is_empty() && expanded >= options.tuning.states_to_skip {
            comparisons.footprints = (0..program.outline().instances()).map(|i| program.footprint(i)).collect();
        }
        let last = std::mem::replace(&mut comparisons.expanded, expanded);
        let has_doubled = expanded > FULLY_COMPARED && (last <= FULLY_COMPARED || expanded.ilog2() > last.ilog2());
        let fast = FastPaths {
            footprints: &comparisons.footprints,
            sieves: shared.sieves.all(),
            ..FastPaths::lowered(program, options.isa, shared.properties)
        };
        let threads = if expanded < LEAST_STATES { 1 } else { options.threads_for(sample.len() as u64 * COST) };
        if has_doubled && comparisons.probes.is_none() {
            comparisons.probes = Probes::new(program.outline());
        }
        let probes = comparisons.probes.as_ref();
        let mut found = sample.compare(fast, probes.zip(has_doubled.then_some(PROBES)), threads);
        let generation = shared.sieves.generation();
        let are_new = std::mem::replace(&mut comparisons.sieves, generation) != generation;
        if let Some(probes) = probes.filter(|_| are_new || may_be_last && generation > 0) {
            let (least, most) = PROBES_OF_SIEVES;
            let at_the_end = if outcome.fired.contains(&0) { most } else { (expanded / 256).clamp(least, most) };
            found.extend(fast.test_sieves(probes, if may_be_last { at_the_end } else { least }, expanded, threads));
        }
        options.report(program.outline(), found)
    }
}

impl Options {
    /// Compares the states of a trace, so that one which does not replay is blamed on the right method.
    pub(crate) fn compare_trace(
        &self,
        program: &dyn Program,
        properties: &[Property],
        states: &[u64],
    ) -> Result<(), Error> {
        if self.differences.is_none() {
            return Ok(());
        }
        let last = &states[states.len().saturating_sub(STATES_OF_A_TRACE * program.outline().words())..];
        self.report(program.outline(), FastPaths::lowered(program, self.isa, properties).compare(last))
    }

    /// Ends the attempt on every member if any has differences.
    pub(crate) fn report(&self, outline: &Outline, found: Vec<Difference>) -> Result<(), Error> {
        let Some(attempt) = &self.differences else { return Ok(()) };
        let differences = self.of_all_members(outline, found)?;
        if differences.is_empty() {
            Ok(())
        } else {
            Err(attempt.end_attempt(Distrust { differences, is_saved: false }))
        }
    }

    /// The least difference that any member has for each method.
    pub(super) fn of_all_members(
        &self,
        outline: &Outline,
        mut found: Vec<Difference>,
    ) -> Result<Vec<Difference>, Error> {
        if let Some(peers) = &self.team.peers {
            let notes = peers.gather(Topic::Differences, &Difference::encode(&found))?;
            found = Difference::decode(&notes.concat(), outline)
                .ok_or_else(|| Error::Cluster("a process reported a method that the model lacks".into()))?;
        }
        Difference::keep_one_a_method(&mut found, outline);
        Ok(found)
    }
}
