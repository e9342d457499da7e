//! Runs a check on the narrowest encoding of a machine that has room, and gives its traces the machine's own states.

use std::sync::Arc;
use std::time::Instant;

use super::confirm;
use super::report::Summary;
use crate::base::{Error, Limit, mix};
use crate::engine::options::Options;
use crate::program::{Encoding, Path, Program};

/// A walk that compares an encoding with its model asks about so many methods, within the least and the most steps.
const WALKED: usize = 1 << 14;
const STEPS: (usize, usize) = (8, 256);

/// The result of an attempt on the model itself, or on its encodings in turn if it has any. They share the timeout.
pub(crate) fn until_room<T>(
    model: &Arc<dyn Program>,
    options: &Options,
    attempt: impl Fn(&Arc<dyn Program>, &Options) -> Result<(Summary, T), Error>,
) -> Result<(Summary, T), Error> {
    let started = Instant::now();
    for (number, Encoding { program, is_last }) in (0..).map_while(|number| Some((number, model.encoding(number)?))) {
        let program = program?;
        confirm_alike(&**model, &*program)?;
        let options = Options {
            can_widen: !is_last,
            timeout: options.timeout.map(|timeout| timeout.saturating_sub(started.elapsed())),
            checkpoints: options.checkpoints.of_encoding(number),
            ..options.clone()
        };
        let (summary, rest) = attempt(&program, &options)?;
        if is_last || summary.limit != Some(Limit::Width) {
            return Ok((Summary { elapsed: started.elapsed(), ..translate(model, summary)? }, rest));
        }
    }
    attempt(model, options)
}

fn translate(model: &Arc<dyn Program>, mut summary: Summary) -> Result<Summary, Error> {
    let encoding = std::mem::replace(&mut summary.program, Arc::clone(model));
    for result in &mut summary.properties {
        if let Some((check, path)) = &mut result.evidence {
            *path = replay(&**model, &*encoding, path)?;
            confirm::confirm_witness(&**model, model.outline().property_of(*check), *check..*check + 1, path)?;
        }
    }
    if let Some(fault) = summary.fault.as_mut().filter(|fault| !fault.path.states.is_empty()) {
        fault.path = replay(&**model, &*encoding, &fault.path)?;
    }
    Ok(summary)
}

/// The run of the model that starts where a path of its encoding does, and takes the same rules.
fn replay(model: &dyn Program, encoding: &dyn Program, path: &Path) -> Result<Path, Error> {
    let (words, first) = (model.outline().words(), &path.states[..encoding.outline().words()]);
    let starts = encoding.initial().into_iter().flatten().zip(model.initial().into_iter().flatten());
    let start = starts.into_iter().find(|(own, _)| own == first).ok_or_else(|| unlike(model, "its initial states"))?;
    let mut run = Path { loop_start: path.loop_start, ..Path::at(&start.1) };
    run.reserve(path.instances.len(), words)?;
    for &instance in &path.instances {
        let Ok(Some(next)) = model.step(instance, run.last(words)) else { return Err(unlike(model, "a trace")) };
        run.push(instance, &next);
    }
    Ok(run)
}

/// Refuses an encoding with other rules or properties, or that parts from the model on a seeded walk of both.
fn confirm_alike(model: &dyn Program, encoding: &dyn Program) -> Result<(), Error> {
    let [own, other] = [model, encoding].map(Program::outline);
    if !own
        .rules
        .iter()
        .map(|rule| (&rule.name, rule.fairness))
        .eq(other.rules.iter().map(|it| (&it.name, it.fairness)))
    {
        return Err(unlike(model, "its rules"));
    }
    if !own.properties.iter().map(|it| (&it.name, it.kind)).eq(other.properties.iter().map(|it| (&it.name, it.kind))) {
        return Err(unlike(model, "its properties"));
    }
    if own.never_pauses != other.never_pauses {
        return Err(unlike(model, "whether its runs may pause"));
    }
    let starts = match (model.initial(), encoding.initial()) {
        (Ok(own), Ok(other)) if own.len() == other.len() => Vec::from_iter(own.into_iter().zip(other)),
        (Err(_), Err(_)) => return Ok(()),
        _ => return Err(unlike(model, "its initial states")),
    };
    let (mut chosen, steps) = (None, (WALKED / (1 + own.sites().count() + own.words())).clamp(STEPS.0, STEPS.1));
    let is_drawn = |turn: usize, among: usize| ((mix(turn as u64, among as u64) >> 32) as usize).is_multiple_of(among);
    for turn in 0..steps {
        let Some((state, encoded)) = chosen.take().or_else(|| starts.get(turn % starts.len().max(1)).cloned()) else {
            break;
        };
        let differ = |what: &str| unlike(model, &format!("{what} in the state {}", model.view(&state)));
        if model.view(&state) != encoding.view(&encoded) {
            return Err(differ("the view"));
        }
        if let Some(check) = (0..own.checks()).find(|&it| answer(model, it, &state) != answer(encoding, it, &encoded)) {
            return Err(differ(&format!("`{}`", own.property_of(check).name)));
        }
        let mut enabled = 0;
        for rule in 0..own.instances() {
            match (model.step(rule, &state), encoding.step(rule, &encoded)) {
                (Ok(Some(own)), Ok(Some(other))) => {
                    enabled += 1;
                    chosen = if is_drawn(turn, enabled) { Some((own, other)) } else { chosen };
                }
                (Ok(None), Ok(None)) | (Ok(Some(_)) | Err(_), Err(_)) => {}
                _ => return Err(differ(&format!("`{}`", own.rules[rule].name))),
            }
        }
    }
    Ok(())
}

/// Whether a check is true in a state, or the leaves of its formula, unless it faults.
fn answer(program: &dyn Program, check: usize, state: &[u64]) -> Option<u64> {
    match program.outline().property_of(check).meaning().has_formula() {
        true => program.formula(check, state).ok().map(|formula| formula.values()),
        false => program.holds(check, state).ok().map(u64::from),
    }
}

fn unlike(model: &dyn Program, what: &str) -> Error {
    Error::InvalidModel(format!("`{}` and one of its encodings differ in {what}", model.outline().name))
}
