//! What the explorer asks of a model. The path is in each request, so the server remembers nothing.

use std::collections::BTreeMap;
use std::iter::once;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::choices::Choices;
use super::route::{MOST_STEPS, follow, initial_states, start_fingerprint, step_fingerprint};
use crate::api::AnyState;
use crate::base::{Count, Escaped};
use crate::cli::commentary::Commentary;
use crate::cli::finding::{Finding, brief_doubts, cut_off, headline, shortfall};
use crate::cli::messages::drawn_once;
use crate::cli::standing::{Arrival, Standing};
use crate::cli::step::Step;
use crate::program::{Path, Program, Property, check_label};
use crate::verdict::confirm::liveness::{WRONG_PAUSE, pauses_wrongly, unfair_to};
use crate::verdict::{Report, Verdict};

/// An answer has this many steps on each side of the current one.
const WINDOW: usize = 200;
/// An answer has the leaves or the image for this many choices of a property's arguments.
const MOST_CHECKS: usize = 8;
/// An answer names this many choices of a property's arguments for each standing, and counts the others.
const MOST_NAMED: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::cli) struct Query {
    /// The number of an initial state, then the instance of each step. An empty path asks for the initial states.
    path: Vec<usize>,
    /// The step to stand after, if not the last.
    at: Option<usize>,
    /// The step after which the path is said to loop.
    loop_start: Option<usize>,
    /// Text that a choice must show.
    #[serde(default)]
    filter: String,
}

#[derive(Serialize)]
struct Answer {
    initial_states: usize,
    #[serde(flatten)]
    about_path: Json,
    #[serde(flatten)]
    choices: Choices,
}

pub(in crate::cli) fn walk(program: &dyn Program, query: &Query) -> Result<Json, String> {
    let initial = initial_states(program)?;
    let Some((&start, instances)) = query.path.split_first() else {
        let choices = Choices::of_start(program, &initial, &query.filter);
        return Ok(json!(Answer { initial_states: initial.len(), about_path: json!({}), choices }));
    };
    let at = query.at.unwrap_or(instances.len());
    if at > instances.len() {
        return Err(format!("there is no step {at} in a path of {}", Count(instances.len() as u64, "step")));
    }
    let states = follow(program, &initial, start, instances)?;

    let window = at.saturating_sub(WINDOW)..states.len().min(at + WINDOW + 1);
    let steps = window.clone().map(|index| match index.checked_sub(1) {
        None => Step::initial(program, &states[0]),
        Some(before) => Step::taken(program, instances[before], &states[before], &states[index]),
    });
    let fingerprints = instances.iter().zip(&states).map(|(&it, before)| step_fingerprint(program, it, before));
    let arrival = Arrival { before: at.checked_sub(1).map(|before| &states[before][..]), state: &states[at] };
    let about_path = json!({
        "at": at,
        "first": window.start,
        "steps": drawn_once(steps).collect::<Vec<_>>(),
        "fingerprints": once(start_fingerprint(program, &states[0])).chain(fingerprints).collect::<Json>(),
        "loop_problem": query.loop_start.and_then(|start| loop_problem(program, &states, instances, start)),
        "properties": program.outline().properties.iter().map(|it| standings(program, arrival, it)).collect::<Json>(),
        "derived": derived(program, arrival, instances[..at].last().copied()),
        "is_beyond": !program.is_within_constraints(arrival.state),
    });
    let choices = Choices::after(program, &states[..=at], &query.filter);
    Ok(json!(Answer { initial_states: initial.len(), about_path, choices }))
}

/// Why no fair run repeats the steps after this one for ever, if none does.
fn loop_problem(program: &dyn Program, states: &[Vec<u64>], instances: &[usize], start: usize) -> Option<String> {
    let last = &states[instances.len()];
    if states.get(start) != Some(last) {
        return Some(format!("the path does not end in the state after step {start}"));
    } else if !program.is_within_constraints(last) {
        return Some("the path ends beyond a constraint".into());
    }
    let lasso = Path { states: states.concat(), instances: instances.to_vec(), loop_start: Some(start) };
    if pauses_wrongly(program, &lasso) {
        return Some(WRONG_PAUSE.into());
    }
    unfair_to(program, &lasso).map(|action| format!("it is unfair, as it never takes `{}`", Escaped(action)))
}

/// The standing of a property, and the choices of its arguments grouped by theirs.
fn standings(program: &dyn Program, arrival: Arrival<'_>, property: &Property) -> Json {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for check in property.checks.clone() {
        groups.entry(arrival.standing_of_check(program, check)).or_default().push(check);
    }
    let groups = groups.into_iter().map(|(standing, checks)| {
        let labels = checks.iter().take(MOST_NAMED).map(|&check| Escaped(check_label(program, check)).to_string());
        json!({ "standing": standing, "count": checks.len(), "labels": labels.collect::<Json>() })
    });
    json!({
        "name": Escaped(&property.name).to_string(),
        "kind": property.kind.name(),
        "standing": arrival.standing(program, property),
        "groups": groups.collect::<Json>(),
    })
}

/// The verdict of a search, with a path to each finding.
pub(in crate::cli) fn findings(report: &Report<AnyState>) -> Json {
    let traced = Finding::all(report).into_iter().map(|finding| {
        let (program, path) = finding.trace.parts();
        let is_start = |state: &Vec<u64>| path.states.starts_with(state);
        let start = initial_states(program).ok().and_then(|initial| initial.iter().position(is_start));
        let numbers = start.filter(|_| path.instances.len() <= MOST_STEPS).map(|start| [&[start], &path.instances[..]].concat());
        json!({ "headline": finding.headline, "is_failure": finding.is_failure(), "path": numbers, "loop_start": path.loop_start })
    });
    let untraced = report.properties().iter().filter(|it| it.verdict() == Verdict::Violated && it.trace().is_none());
    let untraced = untraced.map(|property| json!({ "headline": headline(property), "is_failure": true }));
    json!({
        "verdict": report.verdict(),
        "states": report.states(),
        "is_reduced": report.is_reduced(),
        "shortfall": shortfall(report),
        "cut_off": cut_off(report),
        "checked": report.properties().len(),
        "left_out": super::report::left_out(report),
        "findings": traced.chain(untraced).collect::<Json>(),
        "doubts": brief_doubts(report),
    })
}

/// The leaves of each formula and the image under each refinement, with the reasons why a step breaks one.
fn derived(program: &dyn Program, arrival: Arrival<'_>, instance: Option<usize>) -> Json {
    let mut path = Path::at(arrival.before.unwrap_or(arrival.state));
    instance.into_iter().for_each(|instance| path.push(instance, arrival.state));
    let is_asked = |property: &&Property| arrival.standing(program, property) != Standing::Untested;
    let checks = program.outline().claims().filter(is_asked).flat_map(|it| it.checks.clone().take(MOST_CHECKS));
    let table = |check| {
        let commentary = Commentary::of(program, check, &path)?;
        let is_broken = arrival.answer(program, check) == Ok(false);
        Some(json!({
            "title": format!("`{}`: {}", Escaped(check_label(program, check)), commentary.title()),
            "fields": commentary.fields(path.instances.len()),
            "remarks": if is_broken { commentary.remarks() } else { Vec::new() },
        }))
    };
    checks.filter_map(table).collect()
}
