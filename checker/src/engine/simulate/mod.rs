//! Seeded random walks, for a model too large to search. They can refute a property, and never prove one.

mod rng;
mod shorten;
mod totals;
mod walker;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::options::Options;
use super::search;
use crate::base::column::LANES;
use crate::base::error::Error;
use crate::base::threads;
use crate::compare::FULLY_COMPARED;
use crate::program::path::Path;
use crate::program::{Program, Property, PropertyKind, Site};
use crate::reduce::symmetry;
use crate::verdict::report::{FaultResult, PropertyResult, Summary, Verdict};
use crate::verdict::{confirm, decide, retry};
use rng::Dice;
use totals::{Ledger, Sighting, Tally};
use walker::Walker;

/// The steps of a walk, unless `max_depth` says.
const USUAL_STEPS: u64 = 1_000;
/// A walk that shows something is held in memory, to be shortened.
const MOST_STEPS: u64 = 1_000_000;

/// What is walked, and how.
struct Plan<'a> {
    program: &'a dyn Program,
    initial: &'a [Vec<u64>],
    options: &'a Options,
    properties: &'a [Property],
    seed: u64,
    walks: u64,
    steps: u64,
}

/// Returns what the walks showed, and how many there were. `fired` counts the steps that were taken.
pub(crate) fn simulate(
    program: &Arc<dyn Program>,
    options: &Options,
    chosen: Option<&[String]>,
    (seed, walks): (u64, u64),
) -> Result<(Summary, u64), Error> {
    let started = Instant::now();
    let steps = if options.max_depth == u64::MAX { USUAL_STEPS } else { options.max_depth };
    if walks == 0 || steps > MOST_STEPS {
        return Err(Error::InvalidOption("a simulation needs at least one walk, of at most 1,000,000 steps".into()));
    }
    let properties = &decide::choose(program.outline(), chosen)?;
    let (summary, walks) = retry::until_agreed(program, options, |program, options| {
        attempt(program, options, properties, [seed, walks, steps])
    })?;
    Ok((Summary { elapsed: started.elapsed(), ..summary }, walks))
}

fn attempt(
    program: &Arc<dyn Program>,
    options: &Options,
    properties: &[Property],
    [seed, walks, steps]: [u64; 3],
) -> Result<(Summary, u64), Error> {
    let mut summary = Summary::unsearched(program, properties);
    let mut tally = Tally::new(program.outline());
    match program.initial() {
        Ok(initial) if initial.is_empty() => return Err(Error::NoInitialState),
        Ok(initial) => {
            let options = &Options {
                timeout: compare_first_states(&**program, &initial, options, properties)?,
                ..options.clone()
            };
            let plan = Plan { program: &**program, initial: &initial, options, properties, seed, walks, steps };
            let is_cut_short;
            (tally, is_cut_short) = plan.walk_all()?;
            options.report(program.outline(), std::mem::take(&mut tally.differences))?;
            summary.limit = is_cut_short.then(|| options.hooks.interruption());
            summary.properties = properties.iter().map(|it| plan.judge(it, &tally)).collect::<Result<_, _>>()?;
            summary.fault = tally.fault.map(|(sighting, site)| plan.explain(sighting, site)).transpose()?;
        }
        Err(message) => summary.fault = Some(FaultResult::in_an_init(message)),
    }
    Ok((Summary { depth: tally.longest, fired: tally.taken, ..summary }, tally.walks))
}

/// A short search compares each state of a small graph once, where walks would meet it again and again.
///
/// Returns what remains of the timeout.
fn compare_first_states(
    program: &dyn Program,
    initial: &[Vec<u64>],
    options: &Options,
    properties: &[Property],
) -> Result<Option<Duration>, Error> {
    if options.differences.is_none() {
        return Ok(options.timeout);
    }
    let mut options = Options { threads: 1, keep_going: true, max_states: FULLY_COMPARED, ..options.clone() };
    options.hooks.on_progress = None;
    Ok(search::search(program, initial, &options, properties)?.time_left)
}

impl Plan<'_> {
    /// Also returns whether time or a cancellation stopped the walks.
    fn walk_all(&self) -> Result<(Tally, bool), Error> {
        let batches = self.walks.div_ceil(LANES as u64);
        let (ledger, next) = (Ledger::new(self.program.outline(), self.options, batches), AtomicU64::new(0));
        let mut walkers: Vec<_> = (0..batches.min(self.options.threads as u64)).map(|_| Walker::new(self)).collect();
        let job = |walker: &mut Walker| {
            while let Some(batch) = Some(next.fetch_add(1, Relaxed)).filter(|&batch| ledger.wants(batch)) {
                let (tally, is_whole) = walker.walk(self, batch, || ledger.wants(batch));
                ledger.enter(batch, tally, is_whole);
            }
        };
        threads::for_each(&mut walkers, job, || ledger.abandon())?;
        Ok(ledger.close())
    }

    /// A `sometimes` gets a trace once each of its checks is seen to be true. It stays undecided, like all the rest.
    fn judge(&self, property: &Property, tally: &Tally) -> Result<PropertyResult, Error> {
        let seen: Vec<_> = tally.witnesses.range(property.checks.clone()).map(|(_, &sighting)| sighting).collect();
        let (undecided, is_wanted) = (PropertyResult::undecided(property), property.kind == PropertyKind::Sometimes);
        let Some(&nearest) = seen.iter().min().filter(|_| !is_wanted || seen.len() == property.checks.len()) else {
            return Ok(undecided);
        };
        let shows =
            |state: &[u64]| property.checks.clone().any(|c| confirm::shows(self.program, property.kind, c, state));
        let path = self.trace(nearest, &shows)?;
        let check = confirm::confirm_witness(self.program, property, property.checks.clone(), &path)?;
        let verdict = if is_wanted { Verdict::Incomplete } else { Verdict::Violated };
        Ok(PropertyResult { verdict, evidence: Some((check, path)), ..undecided })
    }

    fn explain(&self, sighting: Sighting, site: Site) -> Result<FaultResult, Error> {
        let (program, outline) = (self.program, self.program.outline());
        let faults = |state: &[u64]| match site {
            Site::Instance(i) => outline.rule_of(i).instances.clone().any(|i| program.step(i, state).is_err()),
            Site::Check(check) => {
                let is_asked = || {
                    outline.property_of(check).kind != PropertyKind::Terminal || confirm::is_dead_end(program, state)
                };
                program.holds(check, state).is_err() && is_asked()
            }
        };
        let path = self.trace(sighting, &faults)?;
        let state = path.last(outline.words());
        let (culprit, message) = confirm::confirm_fault(program, symmetry::real_site(program, site, state), state)?;
        Ok(FaultResult { culprit, message, path })
    }

    /// A short run to a state that `shows` what a walk came upon.
    fn trace(&self, sighting: Sighting, shows: &dyn Fn(&[u64]) -> bool) -> Result<Path, Error> {
        let walk = self.walk_plainly(sighting);
        self.options.compare_trace(self.program, self.properties, &walk.states)?;
        if walk.instances.len() as u64 != sighting.steps || !shows(walk.last(self.program.outline().words())) {
            return Err(Error::Disagreement(format!("walk {} shows something else when replayed", sighting.walk)));
        }
        confirm::confirm_path(self.program, self.initial, shorten::shorten(self.program, self.initial, walk, shows))
    }

    /// The plain twin of `Walker`, for one walk. Walks are not stored, so this is also how one is got back.
    fn walk_plainly(&self, Sighting { steps, walk }: Sighting) -> Path {
        let (outline, dice) = (self.program.outline(), Dice::of_walk(self.seed, walk));
        let mut path = Path { states: self.initial[dice.start(self.initial.len())].clone(), ..Path::default() };
        for step in 0..steps {
            let (here, roll) = (path.last(outline.words()), dice.roll(step));
            let instances =
                outline.rules.iter().enumerate().flat_map(|(rule, it)| it.instances.clone().map(move |i| (rule, i)));
            let moves = instances.filter_map(|(rule, instance)| {
                let next = self.program.step(instance, here).ok()?.filter(|next| next != here)?;
                Some((dice.priority(roll, rule, instance), instance, next))
            });
            let Some((_, instance, next)) = moves.max() else { break };
            path.instances.push(instance);
            path.states.extend(next);
        }
        path
    }
}
