//! Confirms on the plain methods whatever the lowered code found, before anyone sees it.

pub(crate) mod liveness;

use std::ops::Range;

use crate::base::error::Error;
use crate::program::label::{check_label, label};
use crate::program::path::Path;
use crate::program::{Program, Property, PropertyKind, Site};

/// Replays a path, and names each step after the first instance that takes it.
pub(crate) fn confirm_path(program: &dyn Program, initial: &[Vec<u64>], mut path: Path) -> Result<Path, Error> {
    let words = program.outline().words();
    if !initial.iter().any(|state| *state == path.states[..words]) {
        return Err(Error::Disagreement("a trace does not start in an initial state".into()));
    }
    for (step, instance) in path.instances.iter_mut().enumerate() {
        let (from, to) = path.states[step * words..][..2 * words].split_at(words);
        let leads_there =
            |&instance: &usize| program.step(instance, from).is_ok_and(|next| next.as_deref() == Some(to));
        if !leads_there(instance) {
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

/// The first of these checks whose verdict a path shows.
pub(crate) fn confirm_witness(
    program: &dyn Program,
    property: &Property,
    checks: Range<usize>,
    path: &Path,
) -> Result<usize, Error> {
    let state = path.last(program.outline().words());
    let is_shown = |&check: &usize| match property.kind {
        PropertyKind::Eventually => liveness::is_fair_failure(program, check, path),
        kind => shows(program, kind, check, state),
    };
    checks.clone().find(is_shown).ok_or_else(|| {
        let (label, state) = (check_label(program, checks.start), program.view(state));
        Error::Disagreement(format!("`{label}` gives another answer when replayed in {state}"))
    })
}

/// Whether one state shows the verdict of a check. It takes a run to show that of an `eventually`.
pub(crate) fn shows(program: &dyn Program, kind: PropertyKind, check: usize, state: &[u64]) -> bool {
    match kind {
        PropertyKind::Always => program.holds(check, state) == Ok(false),
        PropertyKind::Recoverable => liveness::looks_trapped(program, check, state),
        PropertyKind::Eventually => false,
        PropertyKind::Sometimes => program.holds(check, state) == Ok(true),
        PropertyKind::Terminal => program.holds(check, state) == Ok(false) && is_dead_end(program, state),
    }
}

pub(crate) fn is_dead_end(program: &dyn Program, state: &[u64]) -> bool {
    (0..program.outline().instances()).all(|instance| program.step(instance, state) == Ok(None))
}

/// The code that faults, and its message.
pub(crate) fn confirm_fault(program: &dyn Program, site: Site, state: &[u64]) -> Result<(String, String), Error> {
    let (culprit, message) = match site {
        Site::Check(check) => {
            (format!("property `{}`", check_label(program, check)), program.holds(check, state).err())
        }
        Site::Instance(instance) => {
            (format!("rule `{}`", label(program, instance, state)), program.step(instance, state).err())
        }
    };
    match message {
        Some(message) => Ok((culprit, message)),
        None => Err(Error::Disagreement(format!("{culprit} does not fault when replayed in {}", program.view(state)))),
    }
}
