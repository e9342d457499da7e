//! Confirms on the plain methods whatever the lowered code found, before anyone sees it.

pub(crate) mod formula;
pub(crate) mod liveness;

use std::ops::Range;

use crate::base::{Error, can_spare};
use crate::program::{Evidence, Path, Program, Property, Site, check_label, label};

/// Replays a path, and names each step after the first instance that takes it.
pub(crate) fn confirm_path(program: &dyn Program, initial: &[Vec<u64>], mut path: Path) -> Result<Path, Error> {
    let words = program.outline().words();
    // Judging a lasso takes a few lists of its states, and a report may copy the path.
    can_spare(2 * path.bytes() + 64 * path.instances.len()).map_err(|_| Error::NoMemoryForTrace)?;
    if !initial.iter().any(|state| *state == path.states[..words]) {
        return Err(Error::Disagreement("a trace does not start in an initial state".into()));
    }
    for (step, instance) in path.instances.iter_mut().enumerate() {
        let (from, to) = path.states[step * words..][..2 * words].split_at(words);
        let leads_there =
            |&instance: &usize| program.step(instance, from).is_ok_and(|next| next.as_deref() == Some(to));
        if !leads_there(instance) || !program.is_within_constraints(from) {
            let (label, state) = (label(program, *instance, from), program.view(from));
            return Err(Error::Disagreement(format!("`{label}` does something else when replayed in {state}")));
        }
        // The steps of a loop keep their names, which show that it is fair.
        if path.loop_start.is_none_or(|start| step < start) {
            *instance = (0..*instance).find(leads_there).unwrap_or(*instance);
        }
    }
    Ok(path)
}

/// If these checks are about steps, adds the first step from the end of a path on which one gets an answer that is `sought`.
pub(crate) fn add_last_step(
    program: &dyn Program,
    checks: Range<usize>,
    path: &mut Path,
    sought: fn(&Result<bool, String>) -> bool,
) {
    let state = path.last(program.outline().words()).to_vec();
    let relation = program.outline().property_of(checks.start).relation.as_ref().filter(|_| path.loop_start.is_none());
    // A mapping may fault before any step.
    let Some(relation) = relation.filter(|it| !sought(&it.allows_all(checks.start, &state, &[Vec::new()])[0])) else {
        return;
    };
    let mut steps = program.steps(&state);
    if let Some((instance, next)) =
        steps.find(|(_, next)| checks.clone().any(|it| sought(&relation.allows(it, &state, next))))
    {
        path.push(instance, &next);
    }
}

/// The answer of a check for an initial state alone.
pub(crate) fn holds_at_start(program: &dyn Program, check: usize, state: &[u64]) -> Result<bool, String> {
    match &program.outline().property_of(check).relation {
        Some(relation) => relation.allows_start(check, state),
        None => program.holds(check, state),
    }
}

/// The first of these checks whose verdict a path shows.
pub(crate) fn confirm_witness(
    program: &dyn Program,
    property: &Property,
    checks: Range<usize>,
    path: &Path,
) -> Result<usize, Error> {
    if let Some(target) = property.relation.as_ref().and_then(|relation| relation.target.as_ref()) {
        // A report holds each image as a tree, with at most about a named value for each bit.
        can_spare(path.instances.len() * (target.outline().bits + 1) * 128).map_err(|_| Error::NoMemoryForTrace)?;
    }
    let state = path.last(program.outline().words());
    let before = path.states.rchunks(state.len()).nth(1);
    let is_shown = |&check: &usize| match (&property.relation, before) {
        _ if property.meaning().needs_fairness() && (path.loop_start.is_some() || !property.meaning().is_safety()) => {
            liveness::is_fair_failure(program, check, path)
        }
        (Some(relation), Some(before)) => before != state && relation.allows(check, before, state) == Ok(false),
        (Some(relation), None) => relation.allows_start(check, state) == Ok(false),
        (None, _) => shows(program, property, check, state),
    };
    checks.clone().find(is_shown).ok_or_else(|| {
        let (label, state) = (check_label(program, checks.start), program.view(state));
        Error::Disagreement(format!("`{label}` gives another answer when replayed in {state}"))
    })
}

/// Whether one state is the evidence for a check. For one about steps, it is the state before the step.
pub(crate) fn shows(program: &dyn Program, property: &Property, check: usize, state: &[u64]) -> bool {
    let answers = |answer| program.is_in_scope(property, state) && program.holds(check, state) == Ok(answer);
    match property.meaning().evidence {
        Evidence::TrueState => answers(true),
        Evidence::FalseState => answers(false),
        Evidence::Trap => liveness::looks_trapped(program, check, state),
        Evidence::Lasso => false,
    }
}

/// The first instance of the same rule, or check of the same property, that faults in a state.
pub(crate) fn first_faulting(program: &dyn Program, site: Site, state: &[u64]) -> Site {
    let outline = program.outline();
    let first = match site {
        Site::Instance(instance) => {
            outline.rule_of(instance).instances.clone().find(|&i| program.step(i, state).is_err()).map(Site::Instance)
        }
        Site::Check(check) => {
            outline.property_of(check).checks.clone().find(|&c| program.holds(c, state).is_err()).map(Site::Check)
        }
    };
    first.unwrap_or(site)
}

/// The code that faults at the end of a path, and its message. If it faults on a step, that is added to the path.
pub(crate) fn confirm_fault_after(
    program: &dyn Program,
    site: Site,
    path: &mut Path,
) -> Result<(String, String), Error> {
    let fault = confirm_fault(program, site, path.last(program.outline().words()))?;
    if let Site::Check(check) = site {
        add_last_step(program, check..check + 1, path, Result::is_err);
    }
    Ok(fault)
}

/// The code that faults in a state, and its message.
pub(crate) fn confirm_fault(program: &dyn Program, site: Site, state: &[u64]) -> Result<(String, String), Error> {
    let (culprit, message) = match site {
        Site::Check(check) => (culprit(program, site, state), program.holds(check, state).err()),
        Site::Instance(instance) => (culprit(program, site, state), program.step(instance, state).err()),
    };
    match message {
        Some(message) => Ok((culprit, message)),
        None => Err(Error::Disagreement(format!("{culprit} does not fault when replayed in {}", program.view(state)))),
    }
}

/// The warning for a step whose successor the program cannot hold.
pub(crate) fn lack_of_room(program: &dyn Program, site: Site, state: &[u64]) -> Result<String, Error> {
    confirm_fault(program, site, state).map(|(culprit, reason)| format!("there is no room after {culprit}: {reason}"))
}

/// Such as ``rule `send(1)` ``.
pub(crate) fn culprit(program: &dyn Program, site: Site, state: &[u64]) -> String {
    match site {
        Site::Check(check) => {
            let kind = if program.outline().property_of(check).is_constraint() { "constraint" } else { "property" };
            format!("{kind} `{}`", check_label(program, check))
        }
        Site::Instance(instance) => format!("rule `{}`", label(program, instance, state)),
    }
}
