//! Turns what a reduced search found back into the model's own terms.

use std::sync::Arc;

use super::Group;
use super::canoniser::Canoniser;
use crate::base::Error;
use crate::program::{Path, Program, Site, check_label};

/// The first run of the model whose states are renamings of those on a path.
pub(crate) fn real_run(
    program: &dyn Program,
    group: &Arc<Group>,
    initial: &[Vec<u64>],
    path: &Path,
) -> Result<Path, Error> {
    let (outline, mut canoniser) = (program.outline(), Canoniser::new(group));
    let (first, rest) = path.states.split_at(outline.words());
    let start = initial.iter().find(|state| canoniser.canonical(state) == first);
    let start = start.ok_or_else(|| Error::Disagreement("a trace does not start in an initial state".into()))?;
    let mut run = Path { states: start.clone(), ..Path::default() };
    for (target, &reduced) in rest.chunks(outline.words()).zip(&path.instances) {
        let here = run.last(outline.words());
        let mut steps = program.moves(here).filter_map(|(instance, next)| Some((instance, next.ok()?)));
        let Some((instance, next)) = steps.find(|(_, next)| canoniser.canonical(next) == target) else {
            return Err(refusal(program, Site::Instance(reduced), here));
        };
        drop(steps);
        run.instances.push(instance);
        run.states.extend(next);
    }
    Ok(run)
}

/// The error for code that does not commute with renaming.
pub(crate) fn refusal(program: &dyn Program, site: Site, state: &[u64]) -> Error {
    let culprit = match site {
        Site::Instance(instance) => format!("rule `{}`", program.outline().rule_of(instance).name),
        Site::Check(check) => format!("property `{}`", check_label(program, check)),
    };
    let state = program.view(state);
    Error::NotSymmetric(format!("{culprit} tells parties apart, as it does something else in a renaming of {state}"))
}
