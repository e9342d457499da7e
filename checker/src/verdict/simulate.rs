//! Turns what random walks saw into verdicts. Walks can refute a property, and never prove one.

use std::sync::Arc;
use std::time::Instant;

use super::report::{FaultResult, PropertyResult, Summary, Verdict};
use super::start::Start;
use super::{confirm, decide, retry};
use crate::base::{Error, Limit};
use crate::engine::automaton;
use crate::engine::options::Options;
use crate::engine::simulate::{Plan, Record, Sighting};
use crate::program::{Path, Program, Property, Site};

/// The steps of a walk, unless `max_depth` says.
const USUAL_STEPS: u64 = 1_000;
/// A walk that shows something is held in memory, to be shortened.
const MOST_STEPS: u64 = 1_000_000;

/// Returns what the walks showed, and how many there were. `fired` counts the steps that were taken.
pub(crate) fn simulate(
    program: &Arc<dyn Program>,
    options: &Options,
    chosen: Option<&[String]>,
    (seed, walks): (u64, u64),
) -> Result<(Summary, u64), Error> {
    let started = Instant::now();
    let steps = steps_of_a_walk(options, walks)?;
    let properties = &decide::choose(program.outline(), chosen)?;
    let (summary, walks) = retry::until_agreed(program, options, |program, options| {
        attempt(program, options, properties, [seed, walks, steps])
    })?;
    Ok((Summary { elapsed: started.elapsed(), ..summary }, walks))
}

pub(crate) fn steps_of_a_walk(options: &Options, walks: u64) -> Result<u64, Error> {
    let steps = if options.max_depth == u64::MAX { USUAL_STEPS } else { options.max_depth };
    if walks == 0 || steps > MOST_STEPS {
        return Err(Error::InvalidOption("a simulation needs at least one walk, of at most 1,000,000 steps".into()));
    }
    Ok(steps)
}

fn attempt(
    program: &Arc<dyn Program>,
    options: &Options,
    properties: &[Property],
    [seed, walks, steps]: [u64; 3],
) -> Result<(Summary, u64), Error> {
    let (mut summary, dispatcher) = (Summary::unsearched(program, properties), options.dispatcher(program));
    let program: &dyn Program = &*dispatcher;
    let mut record = Record::new(program.outline());
    let start = Start::of(program, properties)?;
    if let Some(first) = start.states.first() {
        automaton::check_next(program, properties, first)?;
        let plan = Plan { program, initial: &start.states, options, properties, seed, walks, steps };
        (record, summary.limit) = plan.walk_all()?;
        summary.properties = properties.iter().map(|it| result_of(&plan, it, &record)).collect::<Result<_, _>>()?;
        if let Some((sighting, site)) = record.fault {
            let fault = explain(&plan, sighting, site)?;
            let state = fault.path.last(program.outline().words());
            if options.is_out_of_room(program, site, state) {
                summary.limit = Some(Limit::Width);
                summary.warnings.push(confirm::lack_of_room(program, site, state)?);
            } else {
                summary.fault = Some(fault);
            }
        }
    }
    start.enter(&mut summary);
    let profile = dispatcher.finish(&program.outline().with_constraints(properties));
    Ok((Summary { profile, depth: record.longest, fired: record.taken, ..summary }, record.walks))
}

/// A property that evidence would prove gets a trace once each of its checks has some. It stays undecided.
fn result_of(plan: &Plan, property: &Property, record: &Record) -> Result<PropertyResult, Error> {
    let (program, meaning, undecided) = (plan.program, property.meaning(), PropertyResult::undecided(property));
    let seen = record.witnesses.range(property.checks.clone()).map(|(_, &sighting)| sighting);
    let is_shown =
        meaning.is_safety() || meaning.is_proved_by_evidence() && seen.clone().count() == property.checks.len();
    let Some(nearest) = seen.min().filter(|_| is_shown) else { return Ok(undecided) };
    let shows = |state: &[u64]| property.checks.clone().any(|check| confirm::shows(program, property, check, state));
    let mut path = trace(plan, nearest, &shows)?;
    confirm::add_last_step(program, property.checks.clone(), &mut path, |answer| *answer == Ok(false));
    let check = confirm::confirm_witness(program, property, property.checks.clone(), &path)?;
    let verdict = if meaning.is_safety() { Verdict::Violated } else { Verdict::Incomplete };
    Ok(PropertyResult { verdict, evidence: Some((check, path)), ..undecided })
}

fn explain(plan: &Plan, sighting: Sighting, site: Site) -> Result<FaultResult, Error> {
    let (program, outline) = (plan.program, plan.program.outline());
    let faults = |state: &[u64]| match site {
        Site::Instance(i) => {
            program.is_within_constraints(state)
                && outline.rule_of(i).instances.clone().any(|i| program.step(i, state).is_err())
        }
        Site::Check(check) => {
            program.is_in_scope(outline.property_of(check), state) && program.holds(check, state).is_err()
        }
    };
    let mut path = trace(plan, sighting, &faults)?;
    let site = confirm::first_faulting(program, site, path.last(outline.words()));
    let (culprit, message) = confirm::confirm_fault_after(program, site, &mut path)?;
    Ok(FaultResult { culprit, message, path })
}

/// A short run to a state that `shows` what a walk came upon.
fn trace(plan: &Plan, sighting: Sighting, shows: &dyn Fn(&[u64]) -> bool) -> Result<Path, Error> {
    confirm::confirm_path(plan.program, plan.initial, plan.short_run(sighting, shows)?)
}
