//! Decides whether a search that is asked to reduce will do so.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Instant;

use crate::base::{Error, Limit};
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
    /// Time ran out or the check was cancelled. Nothing is searched, since counts must not depend on timing.
    Stop(Limit),
}

/// `model` is the program without its dispatcher, whose answers about its code depend on timing.
pub(super) fn decide(
    model: &dyn Program,
    program: &dyn Program,
    options: &Options,
    (initial, properties): (&[Vec<u64>], &[Property]),
    deadline: Option<Instant>,
) -> Result<Decision, Error> {
    if !options.wants_stubborn_sets || initial.is_empty() {
        return Ok(Decision::SearchAll(None));
    }
    let has_stopped = Cell::new(false);
    let must_stop = &|| {
        has_stopped.set(has_stopped.get() || options.must_stop(deadline));
        has_stopped.get()
    };
    let properties = &model.outline().with_constraints(properties);
    let plan = match stubborn::plan(model, properties)? {
        Ok(plan) => Trial::relax(plan, program, options.isa, initial, must_stop),
        Err(reason) => return Ok(Decision::SearchAll(Some(reason))),
    };
    let plan = Arc::new((options.tuning.alter_plan)(plan));
    let trial = Trial::of(&plan, program, options.isa, initial, must_stop);
    let refusal = if trial.lacks_room && options.can_widen {
        Some(Decision::Widen)
    } else if !trial.pays && !options.tuning.forces_stubborn_sets {
        Some(Decision::SearchAll(Some("a trial showed that it would save too little")))
    } else {
        None
    };
    let fast =
        FastPaths { plan: refusal.is_none().then_some(&plan), ..FastPaths::lowered(program, options.isa, properties) };
    let difference = fast.test_plan(&trial.states, TESTED_STATES, must_stop);
    // Nothing above counts if it was cut short, here or on another member of the cluster.
    if options.peers.any(has_stopped.get())? {
        let is_cancelled = options.peers.any(options.hooks.is_cancelled())?;
        return Ok(Decision::Stop(if is_cancelled { Limit::Cancelled } else { Limit::Time }));
    } else if let Some(refusal) = refusal {
        return Ok(refusal);
    }
    options.report(model.outline(), Vec::from_iter(difference))?;
    Ok(Decision::Reduce(plan))
}
