//! Ways to do less work than firing every instance in every state.

pub(crate) mod guard_diagram;
pub(crate) mod precedence;
pub(crate) mod symmetry;
