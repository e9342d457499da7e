//! Partial-order reduction: a state fires only the enabled instances of a *stubborn set* (Valmari, 1990).
//!
//! Such a set holds every instance that conflicts with one of its enabled members. For each disabled member it holds
//! every instance that may make one false condition of that member's guard true. So in any run, the first member to fire
//! could have fired first, and have led to the same state.
//!
//! - A dead end is kept if the set has an enabled member, its *key*, since a run to a dead end must fire some member.
//! - Where a machine declares its dependence, nothing faults, and each property has a condition that decides it. The set
//!   treats that as one more guard, so any run to it fires some member, and nothing can be ignored for ever.
//! - Otherwise any instance may fault, and a run to that fault may fire no member. It is then still there after the key.
//!   The key must lead up in a fixed order of all states, so it cannot be put off for ever. It must change nothing that a check
//!   reads, unless the set has all the writers of that. A state that has no such key, or in which something faults, is
//!   expanded in full.
//!
//! A set depends on its state alone, so threads, checkpoints and clusters need know nothing of it.

mod audit;
mod declared;
mod derived;
mod graph;
mod guards;
mod plan;
mod selector;
mod trial;

pub(crate) use audit::first_contradiction;
pub(crate) use plan::Plan;
pub(crate) use selector::Selector;
pub(crate) use trial::Trial;

use crate::base::Error;
use crate::program::{Program, Property};

/// Tells long work to end early, with a result that means nothing. Once it is true, it stays true.
pub(crate) type MustStop<'a> = &'a dyn Fn() -> bool;

/// How to choose stubborn sets that keep these properties and constraints, or why none can be chosen.
pub(crate) fn plan(model: &dyn Program, properties: &[Property]) -> Result<Result<Plan, &'static str>, Error> {
    let declared = model.facts().transpose()?.and_then(|facts| declared::plan(model.outline(), facts, properties));
    Ok(declared.map_or_else(|| derived::plan(model, properties), Ok))
}
