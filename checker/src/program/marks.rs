//! The answer of a rule or property for one lane.

/// The mark of a lane whose instance is disabled, or whose check is false.
pub(crate) const NO: u64 = 0;
/// The mark of a lane whose instance is enabled, or whose check is true.
pub const YES: u64 = 1;
/// The mark of a lane on which the plain method faults.
pub(crate) const FAULT: u64 = 2;
