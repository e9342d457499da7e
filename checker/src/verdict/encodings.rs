//! Runs a check on the narrowest encoding of a machine that has room, and gives its traces the machine's own states.

use std::sync::Arc;
use std::time::Instant;

use super::confirm;
use super::report::Summary;
use crate::base::{Error, Limit};
use crate::engine::options::Options;
use crate::program::{Encoding, Path, Program};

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

/// Refuses an encoding with other rules or properties.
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
    Ok(())
}

fn unlike(model: &dyn Program, what: &str) -> Error {
    Error::InvalidModel(format!("`{}` and one of its encodings differ in {what}", model.outline().name))
}
