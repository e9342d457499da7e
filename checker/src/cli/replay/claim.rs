//! Whether a run that has been replayed still shows what it was saved to show.

use std::collections::{HashSet, VecDeque};

use serde_json::json;

use super::saved::Claim;
use super::{Fate, room};
use crate::base::Count;
use crate::cli::standing::{Arrival, Standing};
use crate::conform::matching::excerpt;
use crate::program::{Evidence, Path, Program, Property, Scope, Site, check_label, label};
use crate::verdict::confirm::liveness::{WRONG_PAUSE, is_fair, is_fair_failure, pauses_wrongly, unfair_to};
use crate::verdict::confirm::{self, confirm_witness, formula};

/// A trap is searched on the plain methods, to this many states.
const LARGEST_TRAP: usize = 1_000_000;

type Judgement = (Fate, String);

pub(super) fn judge(program: &dyn Program, claim: &Claim<'_>, run: &Path) -> Judgement {
    let (outline, words) = (program.outline(), program.outline().words());
    let last = run.last(words);
    if let Some(start) = run.loop_start.filter(|&start| run.states[start * words..][..words] != *last) {
        return (Fate::Diverges, format!("the loop does not return to state {start}"));
    } else if pauses_wrongly(program, run) {
        return (Fate::Diverges, WRONG_PAUSE.into());
    }
    match claim {
        Claim::Nothing => (Fate::Replays, "every step is one that the model can take".into()),
        Claim::Fault { culprit } => {
            let mut sites = outline.sites().filter(|&site| confirm::culprit(program, site, last) == *culprit);
            match sites.find_map(|site| fault(program, site, run)) {
                Some(message) => (Fate::Replays, format!("{culprit} still faults: {message}")),
                None => (Fate::Diverges, format!("{} no longer faults", excerpt(culprit))),
            }
        }
        Claim::Property { name, kind } => {
            let namesakes = || outline.claims().filter(|property| property.name == *name);
            let is_of_kind = |property: &&Property| {
                kind.as_deref().is_none_or(|kind| kind == property.kind.name() || json!(property.kind) == kind)
            };
            match namesakes().find(is_of_kind).or(namesakes().next()) {
                None => (Fate::Diverges, format!("the model has no property `{}`", excerpt(name))),
                Some(property) if !is_of_kind(&property) => {
                    (Fate::Diverges, format!("`{name}` is now of kind `{}`", property.kind.name()))
                }
                Some(_) => (namesakes().filter(is_of_kind))
                    .flat_map(|it| it.checks.clone().map(|check| judge_check(program, it, check, run)))
                    .min_by_key(|(fate, _)| *fate)
                    .unwrap_or((Fate::Diverges, format!("`{name}` has no arguments"))),
            }
        }
    }
}

fn arrival<'a>(program: &dyn Program, run: &'a Path) -> Arrival<'a> {
    let words = program.outline().words();
    Arrival { before: run.states.rchunks(words).nth(1), state: run.last(words) }
}

/// The message of a fault at the end of a run, in code that a search would run there.
fn fault(program: &dyn Program, site: Site, run: &Path) -> Option<String> {
    let end = arrival(program, run);
    match site {
        Site::Instance(instance) => {
            program.step(instance, end.state).err().filter(|_| program.is_within_constraints(end.state))
        }
        Site::Check(check) => {
            let is_asked = end.standing(program, program.outline().property_of(check)) != Standing::Untested;
            end.answer(program, check).err().filter(|_| is_asked)
        }
    }
}

fn judge_check(program: &dyn Program, property: &Property, check: usize, run: &Path) -> Judgement {
    let (name, last) = (check_label(program, check), run.last(program.outline().words()));
    let meaning = property.meaning();
    if meaning.has_formula() || (meaning.scope == Scope::Steps && meaning.needs_fairness() && run.loop_start.is_some())
    {
        return judge_run(program, property, check, &name, run);
    } else if meaning.scope == Scope::Steps {
        return judge_step(program, check, &name, run);
    } else if !meaning.reaches_past_constraints() && !program.is_within_constraints(last) {
        return (Fate::Diverges, format!("the last state is beyond a constraint, where `{name}` is not asked"));
    }
    let is_true = match program.holds(check, last) {
        Ok(is_true) => is_true,
        Err(message) => return (Fate::Diverges, format!("`{name}` faults in the last state: {message}")),
    };
    if is_true != meaning.is_proved_by_evidence() {
        return (Fate::Diverges, format!("`{name}` is now {is_true} in the last state"));
    }
    let replays = (Fate::Replays, format!("`{name}` is still {is_true} in the last state"));
    match meaning.evidence {
        Evidence::TrueState | Evidence::FalseState if meaning.scope == Scope::AllStates => replays,
        Evidence::TrueState | Evidence::FalseState => match program.moves(last).next() {
            None => (Fate::Replays, format!("{}, where no rule is enabled", replays.1)),
            Some((instance, _)) => {
                (Fate::Diverges, format!("`{}` is now enabled in the last state", label(program, instance, last)))
            }
        },
        Evidence::Trap => judge_trap(program, check, &name, last),
        Evidence::Lasso => judge_lasso(program, check, &name, run),
    }
}

fn judge_step(program: &dyn Program, check: usize, name: &str, run: &Path) -> Judgement {
    let end = arrival(program, run);
    let place = if end.before.is_some() { "the last step" } else { "the initial state" };
    match end.answer(program, check) {
        Ok(false) => (Fate::Replays, format!("{place} still breaks `{name}`")),
        Ok(true) => (Fate::Diverges, format!("`{name}` now allows {place}")),
        Err(message) => (Fate::Diverges, format!("`{name}` faults on {place}: {message}")),
    }
}

/// For a formula, or the fairness of a refinement.
fn judge_run(program: &dyn Program, property: &Property, check: usize, name: &str, run: &Path) -> Judgement {
    let problem = if run.loop_start.is_none() {
        "the trace of a `temporal` needs a loop".into()
    } else if !program.is_within_constraints(arrival(program, run).state) {
        "the last state is beyond a constraint".into()
    } else if !is_fair(program, run) {
        format!(
            "the loop is unfair to a rule{}",
            unfair_to(program, run).map_or(String::new(), |it| format!(": it never takes `{it}`"))
        )
    } else if confirm_witness(program, property, check..check + 1, run).is_ok() {
        return (Fate::Replays, format!("`{name}` is still false of a fair run that loops"));
    } else if property.meaning().has_formula() && formula::leaves_along(program, check, &run.states).is_none() {
        format!("`{name}` faults on the run, changes its shape, or is refused by `check`")
    } else {
        format!("`{name}` is no longer false of the run")
    };
    (Fate::Diverges, problem)
}

fn judge_trap(program: &dyn Program, check: usize, name: &str, start: &[u64]) -> Judgement {
    let (mut seen, mut queue) = (HashSet::from([start.to_vec()]), VecDeque::from([(start.to_vec(), 0)]));
    let mut judgement = (Fate::Replays, format!("`{name}` can still never become true from the last state"));
    let hidden = || (Fate::Undecided, format!("its steps replay, but a fault hides whether `{name}` can become true"));
    let largest = LARGEST_TRAP.min(room(program));
    while let Some((state, steps)) = queue.pop_front() {
        match program.holds(check, &state) {
            Ok(true) => {
                return (Fate::Diverges, format!("`{name}` can now become true in {} more", Count(steps, "step")));
            }
            Ok(false) => {}
            Err(_) => judgement = hidden(),
        }
        for (_, next) in program.moves(&state) {
            match next {
                Ok(next) if program.is_within_constraints(&next) && seen.insert(next.clone()) => {
                    queue.push_back((next, steps + 1))
                }
                Ok(_) => {}
                Err(_) => judgement = hidden(),
            }
        }
        if seen.len() > largest {
            let limit = Count(largest as u64, "state");
            return (Fate::Undecided, format!("its steps replay, but more than {limit} lie beyond them: use `check`"));
        }
    }
    judgement
}

fn judge_lasso(program: &dyn Program, check: usize, name: &str, run: &Path) -> Judgement {
    let Some(start) = run.loop_start else {
        return (Fate::Diverges, "the trace of an `eventually` needs a loop".into());
    };
    let mut in_loop = run.states.chunks(program.outline().words()).enumerate().skip(start);
    if let Some((index, _)) = in_loop.find(|(_, state)| program.holds(check, state) != Ok(false)) {
        return (Fate::Diverges, format!("`{name}` is no longer false in state {index} of the loop"));
    }
    match is_fair_failure(program, check, run) {
        true => (Fate::Replays, format!("`{name}` still stays false on a fair run that loops")),
        false => (Fate::Diverges, format!("the loop is unfair to a rule, or `{name}` is not due in it")),
    }
}
