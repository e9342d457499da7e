//! Confirms a trap or a lasso on the plain methods, sharing nothing with the code that found it.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use super::formula;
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
            let successors = program.steps(&state).map(|(_, next)| next);
            queue.extend(successors.filter(|next| program.is_within_constraints(next) && seen.insert(next.clone())));
        }
    }
    true
}

/// Whether a lasso is fair, and breaks a check that is about fair runs.
pub(crate) fn is_fair_failure(program: &dyn Program, check: usize, lasso: &Path) -> bool {
    let property = program.outline().property_of(check);
    let is_failure = || match property.relation {
        Some(_) => starved_action(program, check, lasso).is_some(),
        None if property.meaning().has_formula() => formula::fails_on(program, check, lasso),
        None => misses_goal(program, check, lasso),
    };
    is_fair(program, lasso) && is_failure()
}

/// Whether a path closes a loop, stays within the constraints, and is fair to every action if it goes round for ever.
pub(crate) fn is_fair(program: &dyn Program, lasso: &Path) -> bool {
    let mut states = lasso.states.chunks(program.outline().words());
    loop_of(program, lasso).is_some_and(|states| starved(program, &states).is_none())
        && !pauses_wrongly(program, lasso)
        && states.all(|state| program.is_within_constraints(state))
}

/// Whether a lasso stays in a state that enables a rule, although runs never pause.
pub(crate) fn pauses_wrongly(program: &dyn Program, lasso: &Path) -> bool {
    let (outline, stays) = (program.outline(), lasso.loop_start == Some(lasso.instances.len()));
    outline.never_pauses && stays && program.moves(lasso.last(outline.words())).next().is_some()
}

/// What to say of such a lasso.
#[cfg(feature = "cli")]
pub(crate) const WRONG_PAUSE: &str = "a rule is enabled in the last state, and runs of this model never pause";

/// The label of a fair action of the refined model to which the image of a lasso is unfair.
pub(crate) fn starved_action(program: &dyn Program, check: usize, lasso: &Path) -> Option<String> {
    let relation = program.outline().property_of(check).relation.as_ref()?;
    let target = &**relation.target.as_ref()?;
    let images = loop_of(program, lasso)?.into_iter().map(|state| relation.image(check, state).ok());
    let images = images.collect::<Option<Vec<_>>>()?;
    starved(target, &Vec::from_iter(images.iter().map(Vec::as_slice))).map(|action| action_label(target, action))
}

/// The label of an action to which a lasso itself is unfair.
#[cfg(feature = "cli")]
pub(crate) fn unfair_to(program: &dyn Program, lasso: &Path) -> Option<String> {
    starved(program, &loop_of(program, lasso)?).map(|action| action_label(program, action))
}

fn action_label(program: &dyn Program, (rule, arguments): (usize, Vec<Value>)) -> String {
    let rule = &program.outline().rules[rule];
    let (name, arguments) = (rule.grouping.group.unwrap_or(&rule.name), arguments.iter().map(Value::to_string));
    if arguments.len() == 0 { name.into() } else { format!("{name}({})", Vec::from_iter(arguments).join(", ")) }
}

/// The states of the loop, with the first again at the end unless it has no step.
fn loop_of<'a>(program: &dyn Program, lasso: &'a Path) -> Option<Vec<&'a [u64]>> {
    let states: Vec<_> = lasso.states.chunks(program.outline().words()).skip(lasso.loop_start?).collect();
    (states.first()? == states.last()?).then_some(states)
}

/// The first action to which a loop is unfair. A step takes every action that leads from its source to its target.
fn starved(program: &dyn Program, states: &[&[u64]]) -> Option<(usize, Vec<Value>)> {
    let (mut enabling, mut taken) = (BTreeMap::<_, usize>::new(), BTreeSet::new());
    for (position, state) in states.iter().enumerate() {
        let mut enabled = BTreeSet::new();
        for (instance, next) in program.steps(state) {
            let action = program.action(instance, state);
            if states.get(position + 1) == Some(&&next[..]) {
                taken.insert(action.clone());
            }
            enabled.insert(action);
        }
        enabled.into_iter().for_each(|action| *enabling.entry(action).or_default() += 1);
    }
    let is_owed = |rule: usize, enabled_in: usize| match program.outline().rules[rule].fairness {
        Fairness::Unfair => false,
        Fairness::Weak => enabled_in == states.len(),
        Fairness::Strong => true,
    };
    let mut untaken = enabling.into_iter().filter(|(action, _)| !taken.contains(action));
    untaken.find(|((rule, _), enabled_in)| is_owed(*rule, *enabled_in)).map(|(action, _)| action)
}

/// Whether the goal of a check is false from some state in which it falls due, and all round the loop.
fn misses_goal(program: &dyn Program, check: usize, lasso: &Path) -> bool {
    let outline = program.outline();
    let states: Vec<_> = lasso.states.chunks(outline.words()).collect();
    let unmet_from = states.iter().rposition(|state| program.holds(check, state) != Ok(false)).map_or(0, |met| met + 1);
    let falls_due = match outline.property_of(check).after(check) {
        Some(after) => states[unmet_from..].iter().any(|state| program.holds(after, state) == Ok(true)),
        None => unmet_from == 0,
    };
    falls_due && lasso.loop_start.is_some_and(|start| unmet_from <= start)
}
