//! Ways to do less work than firing every instance in every state. `soundness.rs` says when each may be used.

mod guard_diagram;
mod precedence;
mod soundness;
pub(crate) mod stubborn;
pub(crate) mod symmetry;

pub(crate) use guard_diagram::{Folding, GuardDiagram, GuardDiagrams, Prediction, Predictor};
pub(crate) use precedence::{Origins, Precedence};
pub(crate) use soundness::{Reductions, keeps_to_footprint, may_be_cut_off};
pub(crate) use symmetry::{Group, Reducer, Renamer};
