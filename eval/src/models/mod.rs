//! The two forms in which a task holds its model's rules: guarded rules as data, and Rust source.

mod algebra;
mod compiled;
mod expression;
mod graph;
mod rules;
mod source;
mod walk;

pub(crate) use compiled::{Compiled, Step};
pub(crate) use expression::{Expression, Operator, Slot, spaced, tokens};
pub(crate) use graph::{Graph, Move, Packed, Space};
pub(crate) use rules::{Counter, Property, Rule, Rules};
pub(crate) use source::Source;
pub(crate) use walk::{Style, Walker, first_bad_walk};
