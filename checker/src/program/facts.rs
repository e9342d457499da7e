//! What a machine declares of how its rules depend on one another.

use std::ops::Range;

use crate::base::{Column, Isa, LaneSet};

/// The lanes of a block in which a condition is true.
pub(crate) type BlockTest = Box<dyn Fn(Isa, usize, &[Column]) -> LaneSet + Send + Sync>;

/// Conditions are named by their positions, and the parts of one come before it.
#[derive(Default)]
pub struct Facts {
    pub(crate) conditions: Vec<Fact>,
    /// An instance is enabled exactly where all the conditions that are paired with it are true.
    pub(crate) guards: Vec<(usize, usize)>,
    /// Any instance of one list may fail to commute with any of the other.
    pub(crate) conflicts: Vec<[Vec<usize>; 2]>,
    /// A check, and the condition that is true of exactly the states that decide it.
    pub(crate) evidence: Vec<(usize, usize)>,
}

pub(crate) enum Fact {
    Atom { reads: Vec<Range<usize>>, test: BlockTest, makes_true: Vec<usize>, makes_false: Vec<usize> },
    All(Vec<usize>),
    Any(Vec<usize>),
}
