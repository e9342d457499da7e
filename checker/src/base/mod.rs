//! What any part of the checker may need: errors, text, threads, memory and vectors. It knows nothing of models.

mod column;
mod coverage;
mod error;
mod hash;
#[cfg(feature = "nets")]
pub mod input;
pub(crate) mod isa;
mod limit;
mod lookahead;
mod memory;
pub(crate) mod panics;
pub(crate) mod simd;
pub(crate) mod stack;
pub(crate) mod sync;
mod text;
pub(crate) mod threads;
#[cfg(any(feature = "logs", feature = "nets"))]
pub(crate) mod unicode;

pub use column::{Column, LANES};
pub(crate) use column::{state_in, with_width};
pub(crate) use coverage::FastPath;
pub use error::Error;
pub(crate) use hash::{GOLDEN, home, mix};
pub use isa::Isa;
pub use limit::Limit;
pub(crate) use lookahead::read_ahead;
pub(crate) use memory::{
    Budget, HUGE_PAGE, Lease, Line, List, OutOfMemory, Pages, Pool, Pooled, SharedPages, apart, can_spare, filled,
};
pub(crate) use simd::{
    LaneList, LaneSet, Portable, Vectors, first_lanes, gather, no_gathers, pick, prefetch, with_narrow_vectors,
    with_vectors,
};
pub(crate) use sync::{lock, try_lock, unpoisoned};
pub use text::Escaped;
pub(crate) use text::{Count, Digits, type_name};
