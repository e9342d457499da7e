//! Ways to do less work than firing every instance in every state. `soundness.rs` says when each may be used.

pub(crate) mod guard_diagram;
pub(crate) mod precedence;
mod soundness;
pub(crate) mod symmetry;

pub(crate) use soundness::{Reductions, keeps_to_footprint};
