//! Decides whether a search that is asked to reduce will do so.

use std::sync::Arc;

use crate::base::Error;
use crate::compare::FastPaths;
use crate::engine::options::Options;
use crate::program::{Program, Property};
use crate::reduce::stubborn::{self, Plan, Trial};

/// So many of a trial's states are tested with the plain methods. The search's own sample has only those that it keeps.
const TESTED_STATES: usize = 256;

pub(super) enum Decision {
    Reduce(Arc<Plan>),
    /// Every state is searched, for this reason if the report should give one.
    SearchAll(Option<&'static str>),
    /// It is left to a wider encoding, so that all which have room decide alike.
    Widen,
}

/// `model` is the program without its dispatcher, whose answers about its code depend on timing.
pub(super) fn decide(
    model: &dyn Program,
    program: &dyn Program,
    options: &Options,
    (initial, properties): (&[Vec<u64>], &[Property]),
) -> Result<Decision, Error> {
    if !options.wants_stubborn_sets || initial.is_empty() {
        return Ok(Decision::SearchAll(None));
    }
    let properties = &model.outline().with_constraints(properties);
    let Some(plan) = stubborn::plan(model, properties)? else {
        return Ok(Decision::SearchAll(Some("nothing reliable is known of what its rules read and write")));
    };
    let plan = Arc::new((options.tuning.alter_plan)(Trial::relax(plan, program, options.isa, initial)));
    let trial = Trial::of(&plan, program, options.isa, initial);
    if trial.lacks_room && options.can_widen {
        return Ok(Decision::Widen);
    } else if !trial.pays && !options.tuning.forces_stubborn_sets {
        return Ok(Decision::SearchAll(Some("a trial showed that it would save too little")));
    }
    let fast = FastPaths { plan: Some(&plan), ..FastPaths::lowered(program, options.isa, properties) };
    options.report(model.outline(), Vec::from_iter(fast.test_plan(&trial.states, TESTED_STATES)))?;
    Ok(Decision::Reduce(plan))
}
