//! Turns what a search saw into verdicts, each with a trace that the plain methods confirm.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::partial_order::{self, Decision};
use super::report::{FaultResult, PropertyResult, Summary, Verdict, rules_against_tables};
use super::start::Start;
use super::{confirm, retry, vacuity};
use crate::base::{Error, Limit, threads};
use crate::engine::liveness::{Found, Probe};
use crate::engine::options::{Options, deadline_after, time_until};
use crate::engine::search::{Findings, Outcome};
use crate::engine::{automaton, liveness, search};
use crate::program::{Outline, Path, Place, Program, Property, Witness};
use crate::reduce::{Reductions, symmetry};

/// One search, and what it must decide.
#[derive(Clone, Copy)]
struct Case<'a> {
    program: &'a Arc<dyn Program>,
    initial: &'a [Vec<u64>],
    options: &'a Options,
    properties: &'a [Property],
    /// Whether something has faulted in an initial state, before the search.
    has_fault: bool,
}

pub(crate) fn check(
    program: &Arc<dyn Program>,
    options: &Options,
    chosen: Option<&[String]>,
    symmetry: bool,
) -> Result<Summary, Error> {
    let started = Instant::now();
    let summary =
        retry::until_agreed(program, options, |program, options| attempt(program, options, chosen, symmetry))?;
    Ok(Summary { elapsed: started.elapsed(), ..summary })
}

fn attempt(
    program: &Arc<dyn Program>,
    options: &Options,
    chosen: Option<&[String]>,
    symmetry: bool,
) -> Result<Summary, Error> {
    let properties = &choose(program.outline(), chosen)?;
    liveness::check_size(program.outline(), properties)?;
    if options.wants_stubborn_sets {
        Reductions::allow_stubborn_sets(properties, symmetry, options.is_plain && options.distrust.is_none())?;
    }
    let mut reductions = Reductions::choose(program.outline(), properties, symmetry)?;
    let (model, dispatcher) = (&**program, options.dispatcher(program));
    let program = &(Arc::clone(&dispatcher) as Arc<dyn Program>);
    let start = Start::of(&**program, properties)?;
    let mut summary = Summary::unsearched(program, properties);
    let (mut unreduced, deadline) = (None, deadline_after(options.timeout));
    match partial_order::decide(model, &**program, options, (&start.states, properties), deadline)? {
        Decision::Reduce(plan) => reductions.stubborn = Some(plan),
        Decision::SearchAll(reason) => unreduced = reason,
        Decision::Widen => return Ok(Summary { limit: Some(Limit::Width), ..summary }),
        Decision::Stop(limit) => summary.limit = Some(limit),
    }
    let options = &Options { reductions, timeout: time_until(deadline), ..options.clone() };
    if let Some(first) = start.states.first().filter(|_| summary.limit.is_none()) {
        automaton::check_size(&**program, properties, first)?;
        // As any violation does, one in an initial state makes its level the last.
        let is_last = start.has_failure() && !options.keep_going;
        let options = &Options { max_depth: if is_last { 0 } else { options.max_depth }, ..options.clone() };
        summary = threads::keep(|| {
            Case { program, initial: &start.states, options, properties, has_fault: start.has_fault() }.decide()
        })?
        .0;
        summary.limit.take_if(|limit| is_last && *limit == Limit::Depth);
    }
    start.enter(&mut summary);
    warn_of_constraints(&mut summary);
    summary.profile = dispatcher.finish(&program.outline().with_constraints(properties));
    if !summary.profile.is_empty() {
        summary.rules_against_tables = rules_against_tables(model);
    }
    summary.is_reduced = options.reductions.renames_states();
    summary.is_order_reduced = options.reductions.stubborn.is_some();
    summary.warnings.extend(unreduced.map(|reason| format!("partial-order reduction was not used, since {reason}")));
    summary.warnings.extend(options.reductions.symmetry.as_ref().and_then(|group| group.warning()));
    Ok(summary)
}

/// A constraint leaves out runs, and so may decide a property about paths.
fn warn_of_constraints(summary: &mut Summary) {
    for PropertyResult { name, kind, verdict, .. } in summary.properties.iter().filter(|_| summary.cut_off > 0) {
        summary.warnings.extend(match (verdict, kind.meaning()) {
            (Verdict::Holds, meaning) if meaning.needs_fairness() => Some(format!(
                "`{name}` may hold vacuously: a run that fairness drives past a constraint is not checked, \
                 and neither is one that goes past it by choice"
            )),
            (Verdict::Violated, meaning) if meaning.asks_for_a_state() => {
                Some(format!("`{name}` is violated within the constraints, and its goal may lie beyond them"))
            }
            _ => None,
        });
    }
}

pub(crate) fn choose(outline: &Outline, names: Option<&[String]>) -> Result<Vec<Property>, Error> {
    let known: Vec<_> = outline.claims().map(|property| &property.name).collect();
    if let Some(name) = names.into_iter().flatten().find(|name| !known.contains(name)) {
        let model = &outline.name;
        return Err(Error::InvalidOption(format!(
            "{model} has no property named {name:?}; its properties are {known:?}"
        )));
    }
    let is_chosen = |property: &&Property| names.is_none_or(|names| names.contains(&property.name));
    Ok(outline.claims().filter(is_chosen).cloned().collect())
}

impl Case<'_> {
    /// Also returns what remains of the timeout.
    fn decide(self) -> Result<(Summary, Option<Duration>), Error> {
        let program = &**self.program;
        let mut probe = Probe::run(program, self.initial, self.options, self.properties)?;
        let mut outcome = probe.then(self.options, |it| search::search(program, self.initial, it, self.properties))?;
        let findings = std::mem::take(&mut outcome.findings);
        if let Some((place, site)) = &findings.asymmetry {
            self.options.compare_trace(program, self.properties, &place.state)?;
            return Err(symmetry::refusal(program, *site, &place.state));
        }
        // A step that faults has no successor, so the graph beyond it is unknown.
        let is_whole =
            outcome.is_exhaustive && findings.fault.is_none() && findings.no_room.is_none() && !self.has_fault;
        let needs_own_searches = |property: &Property| self.options.reductions.needs_own_searches(property);
        if let Some((place, site)) = &findings.no_room {
            outcome.limit = Some(Limit::Width);
            if self.options.can_widen {
                return Ok((
                    Summary { limit: outcome.limit, ..Summary::unsearched(self.program, self.properties) },
                    None,
                ));
            }
            outcome.warnings.push(confirm::lack_of_room(program, *site, &place.state)?);
        }

        let is_about_states =
            |it: &Property| (it.meaning().is_safety() || !it.meaning().is_liveness()) && !needs_own_searches(it);
        let mut decided: Vec<_> = (self.properties.iter())
            .map(|it| {
                if is_about_states(it) {
                    decide_by_states(it, &findings.witnesses, is_whole)
                } else {
                    (Verdict::Incomplete, None)
                }
            })
            .collect();
        if !probe.is_outdone_by(&outcome) {
            self.decide_by_probe(&mut probe, &mut decided);
        }
        let idle = if is_whole { self.decide_by_paths(&mut outcome, &mut decided, &probe)? } else { Vec::new() };
        self.decide_by_probe(&mut probe, &mut decided);
        let (properties, fault) = self.with_traces(&mut outcome, decided, &findings)?;

        let Outcome {
            states, depth, levels, mut fired, limit, budget, changed, is_exhaustive, history, warnings, ..
        } = outcome;
        drop(history);
        let (peak_memory, unsearched) = (budget.peak() as u64, Summary::unsearched(self.program, &[]));
        let cut_off = fired.drain(program.outline().rules.len()..).sum();
        let mut summary = Summary {
            states,
            depth,
            levels,
            fired,
            cut_off,
            is_whole,
            limit,
            peak_memory,
            properties,
            fault,
            ..unsearched
        };
        summary.is_reduced = self.options.reductions.renames_states();
        summary.warnings.extend(warnings);
        (summary.members, summary.was_compressed) = (outcome.members, outcome.was_compressed);
        summary.had_tables = outcome.had_tables;
        for (position, property) in
            self.properties.iter().enumerate().filter(|(_, property)| needs_own_searches(property))
        {
            if is_whole || (property.meaning().is_proved_by_evidence() && states > 0) {
                let max_depth = if is_exhaustive { u64::MAX } else { depth };
                summary.properties[position] =
                    self.decide_each_check(property, max_depth, &mut summary, &mut outcome.time_left)?;
            }
        }
        // A step that is left out may change any field.
        if is_whole && self.options.reductions.stubborn.is_none() {
            vacuity::find(&mut summary, self.properties, self.initial, &changed, &findings);
            idle.into_iter().for_each(|position| summary.properties[position].is_vacuous = true);
        }
        Ok((summary, outcome.time_left))
    }

    /// Gives its lasso to each formula that has none. A violation outranks a limit.
    fn decide_by_probe(self, probe: &mut Probe, decided: &mut [(Verdict, Option<Witness>)]) {
        for (property, decision) in self.properties.iter().zip(decided).filter(|(_, (_, witness))| witness.is_none()) {
            if let Some(lasso) = probe.take_lasso(property) {
                *decision = (Verdict::Violated, Some(lasso));
            }
        }
    }

    /// Decides the liveness properties that are still open. Returns the positions of those whose premises are never true.
    fn decide_by_paths(
        self,
        outcome: &mut Outcome,
        decided: &mut [(Verdict, Option<Witness>)],
        probe: &Probe,
    ) -> Result<Vec<usize>, Error> {
        let is_open = |&(position, it): &(usize, &Property)| {
            it.meaning().is_liveness()
                && decided[position].0 != Verdict::Violated
                && !self.options.reductions.needs_own_searches(it)
        };
        let (positions, properties): (Vec<_>, Vec<_>) = self.properties.iter().enumerate().filter(is_open).unzip();
        let (program, mut idle) = (&**self.program, Vec::new());
        for (position, found) in
            positions.into_iter().zip(liveness::search(program, self.options, outcome, &properties, probe)?)
        {
            let Found { nearest, is_complete, seen } = found;
            if nearest.is_none()
                && vacuity::rests_on_false_premises(program, &self.properties[position], &self.initial[0], &seen)
            {
                idle.push(position);
            }
            decided[position] = (unless_refuted(nearest.is_some(), is_complete), nearest);
        }
        Ok(idle)
    }

    fn with_traces(
        self,
        outcome: &mut Outcome,
        decided: Vec<(Verdict, Option<Witness>)>,
        findings: &Findings,
    ) -> Result<(Vec<PropertyResult>, Option<FaultResult>), Error> {
        let (program, group) = (&**self.program, self.options.reductions.symmetry.as_ref());
        let witnesses = decided.iter().filter_map(|(_, witness)| Some(&witness.as_ref()?.place));
        let places: Vec<&Place> = witnesses.chain(findings.fault.iter().map(|(place, _)| place)).collect();
        let mut paths = search::retrace(program, self.initial, self.options, outcome, &places)?.into_iter();
        let mut next_path = |lasso: Option<Path>| {
            let mut path = paths.next().expect("a path for each place");
            if let Some(lasso) = lasso {
                path = path.followed_by(lasso, program.outline().words())?;
            }
            self.options.compare_trace(program, self.properties, &path.states)?;
            if let Some(group) = group {
                path = symmetry::real_run(program, group, self.initial, &path)?;
            }
            confirm::confirm_path(program, self.initial, path)
        };

        let mut results = Vec::new();
        for (property, (verdict, witness)) in self.properties.iter().zip(decided) {
            let mut evidence = None;
            if let Some(Witness { check, lasso, .. }) = witness {
                // A real run ends in some renaming of the witness, which may concern other parties.
                let checks = if group.is_some() { property.checks.clone() } else { check..check + 1 };
                let mut path = next_path(lasso)?;
                confirm::add_last_step(program, checks.clone(), &mut path, |answer| *answer == Ok(false));
                evidence = Some((confirm::confirm_witness(program, property, checks, &path)?, path));
            }
            results.push(PropertyResult { verdict, evidence, ..PropertyResult::undecided(property) });
        }
        let Some((_, site)) = findings.fault else { return Ok((results, None)) };
        let mut path = next_path(None)?;
        let state = path.last(program.outline().words());
        let site = if group.is_some() { confirm::first_faulting(program, site, state) } else { site };
        let (culprit, message) = confirm::confirm_fault_after(program, site, &mut path)?;
        Ok((results, Some(FaultResult { culprit, message, path })))
    }

    /// Decides each check of a property in a search of its own, which leaves the parties that it names in place.
    fn decide_each_check(
        self,
        property: &Property,
        max_depth: u64,
        main: &mut Summary,
        time_left: &mut Option<Duration>,
    ) -> Result<PropertyResult, Error> {
        let group = self.options.reductions.symmetry.as_ref().expect("only symmetry needs further searches");
        let mut results = Vec::new();
        for (check, group) in group.searches_of(property, self.initial) {
            // A depth that a limit chose may be less next time, and a checkpoint beyond it would be refused.
            let checkpoints = match max_depth {
                u64::MAX => self.options.checkpoints.of_check(check),
                _ => Default::default(),
            };
            let (reductions, timeout) = (self.options.reductions.with_symmetry(group), *time_left);
            let options =
                &Options { reductions, keep_going: true, max_depth, timeout, checkpoints, ..self.options.clone() };
            let properties = &[Property { checks: check..check + 1, ..property.clone() }];
            let mut part;
            (part, *time_left) = Case { options, properties, ..self }.decide()?;
            let mut result = part.properties.remove(0);
            if !main.is_whole && result.verdict == Verdict::Violated {
                result.verdict = Verdict::Incomplete;
            } else if main.is_whole && result.verdict == Verdict::Incomplete {
                main.limit = main.limit.or(part.limit);
            }
            main.peak_memory = main.peak_memory.max(part.peak_memory);
            part.warnings.retain(|warning| !main.warnings.contains(warning));
            main.warnings.append(&mut part.warnings);
            results.push(result);
        }
        let worst_first = |result: &PropertyResult| {
            let steps = result.evidence.as_ref().map(|(_, path)| path.instances.len());
            (result.verdict != Verdict::Violated, result.verdict == Verdict::Holds, steps)
        };
        Ok(results.into_iter().min_by_key(worst_first).expect("such a property has a check"))
    }
}

/// The worst verdict of the checks of a property about single states, and the nearest state that shows it.
fn decide_by_states(property: &Property, witnesses: &[Option<Place>], is_whole: bool) -> (Verdict, Option<Witness>) {
    let found = property.checks.clone().filter_map(|check| Some((witnesses[check].as_ref()?, check)));
    let all_found = found.clone().count() == property.checks.len();
    let nearest = found.min_by_key(|&(place, check)| (place.depth, check));
    let nearest = nearest.map(|(place, check)| Witness { check, place: place.clone(), lasso: None });
    match property.meaning().is_proved_by_evidence() {
        true if all_found => (Verdict::Holds, nearest),
        true => (if is_whole { Verdict::Violated } else { Verdict::Incomplete }, None),
        false => (unless_refuted(nearest.is_some(), is_whole), nearest),
    }
}

/// A violation outranks a limit that left other states or checks unseen.
fn unless_refuted(is_refuted: bool, is_complete: bool) -> Verdict {
    match (is_refuted, is_complete) {
        (true, _) => Verdict::Violated,
        (false, true) => Verdict::Holds,
        (false, false) => Verdict::Incomplete,
    }
}
