//! Turns what the engine saw into verdicts, confirms each on the plain methods, and reports them.

pub(crate) mod confirm;
pub(crate) mod decide;
pub(crate) mod encodings;
mod partial_order;
pub(crate) mod refinement;
pub(crate) mod report;
mod retry;
pub(crate) mod simulate;
pub(crate) mod start;
mod trace;
mod vacuity;

pub use refinement::Refinement;
pub use report::{Fault, PropertyReport, Report, Simulation, Verdict};
pub use trace::Trace;
