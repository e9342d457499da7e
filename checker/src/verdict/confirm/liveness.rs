//! Confirms a trap or a lasso on the plain methods, sharing nothing with the code that found it.

use std::collections::{BTreeSet, HashSet, VecDeque};

use crate::program::{Fairness, Path, Program};
use crate::state::value::Value;

/// A trap may be as large as the graph, so only this many of its states are confirmed.
const TRAP_SAMPLE: usize = 256;

/// Whether a goal is false in a state and in the nearest of those that it leads to.
pub(crate) fn looks_trapped(program: &dyn Program, check: usize, state: &[u64]) -> bool {
    let (mut seen, mut queue) = (HashSet::from([state.to_vec()]), VecDeque::from([state.to_vec()]));
    while let Some(state) = queue.pop_front() {
        if program.holds(check, &state) != Ok(false) {
            return false;
        } else if seen.len() < TRAP_SAMPLE {
            queue.extend(program.steps(&state).map(|(_, next)| next).filter(|next| seen.insert(next.clone())));
        }
    }
    true
}

/// Whether a lasso is fair, and its goal is false from some state in which it falls due.
pub(crate) fn is_fair_failure(program: &dyn Program, check: usize, lasso: &Path) -> bool {
    let outline = program.outline();
    let states: Vec<_> = lasso.states.chunks(outline.words()).collect();
    let Some(start) = lasso.loop_start.filter(|&start| states.get(start) == states.last()) else { return false };
    let unmet_from = states.iter().rposition(|state| program.holds(check, state) != Ok(false)).map_or(0, |met| met + 1);
    let falls_due = match outline.property_of(check).after(check) {
        Some(after) => states[unmet_from..].iter().any(|state| program.holds(after, state) == Ok(true)),
        None => unmet_from == 0,
    };

    let action = |instance: usize, state: &[u64]| -> (usize, Vec<Value>) {
        (outline.rule_of(instance).instances.start, program.arguments(instance, state))
    };
    let enabled = |state: &&[u64]| program.steps(state).map(|(instance, _)| action(instance, state)).collect();
    let enabled: Vec<BTreeSet<_>> = states[start..].iter().map(enabled).collect();
    let taken: BTreeSet<_> =
        lasso.instances.iter().zip(&states).skip(start).map(|(&i, state)| action(i, state)).collect();
    let is_excused = |action: &(usize, Vec<Value>)| match outline.rule_of(action.0).fairness {
        Fairness::Unfair => true,
        Fairness::Weak => enabled.iter().any(|enabled| !enabled.contains(action)),
        Fairness::Strong => false,
    };
    let untaken: BTreeSet<_> = enabled.iter().flatten().filter(|action| !taken.contains(action)).collect();
    unmet_from <= start && falls_due && untaken.into_iter().all(is_excused)
}
