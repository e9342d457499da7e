//! A fast, exact model checker for protocols written as Rust types.

#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the commands read annotations"))]
mod annotation;
mod any_model;
#[doc(hidden)]
mod audit;
mod checker;
mod checkpoint;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "cluster")]
mod cluster;
mod collections;
mod coverage;
#[doc(hidden)]
mod encoding;
mod error;
mod isa;
mod judge;
mod liveness;
#[doc(hidden)]
mod lowered;
mod machine;
mod memory;
mod model;
mod panics;
mod program;
mod replay;
mod report;
mod search;
mod simd;
mod simulate;
mod stages;
mod symmetry;
#[cfg(test)]
mod tests;
mod trace;
mod value;
mod visited;

pub use any_model::{AnyModel, AnyState};
pub use checker::Checker;
pub use checkpoint::CheckpointEvent;
#[cfg(feature = "cluster")]
pub use cluster::Cluster;
pub use collections::{Bag, ById, Fifo, Id, Set};
pub use error::Error;
pub use isa::Isa;
pub use machine::Machine;
pub use model::Model;
pub use program::{Fairness, Fallback, PropertyKind};
pub use report::{Fault, Limit, PropertyReport, Report, Simulation, Verdict};
pub use search::{Member, Progress};
#[doc(hidden)]
pub use stages::Stages;
pub use statepack_macros::protocol;
pub use trace::Trace;
pub use value::Value;

/// What a model and its tests need.
pub mod prelude {
    #[doc(hidden)]
    pub use statepack_macros::init;

    pub use crate::{Bag, ById, Fifo, Id, Set, protocol};
    pub use crate::{Checker, Error, Fairness, Fault, Machine, Model, PropertyKind, Report, Trace, Verdict};
}

/// What generated code needs. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use crate::annotation::{Annotation, Piece};
    pub use crate::encoding::*;
    pub use crate::lowered::*;
    pub use crate::model::{Call, Codes, Defined, Definition, Method, overflow, program, unpack};
    pub use crate::program::Program;

    /// For this project's tests.
    pub mod audit {
        pub use crate::audit::*;
    }
}
