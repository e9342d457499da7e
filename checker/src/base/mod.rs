//! What any part of the checker may need: errors, text, threads, memory and vectors. It knows nothing of models.

pub(crate) mod column;
pub(crate) mod error;
pub(crate) mod hash;
pub(crate) mod isa;
pub(crate) mod limit;
pub(crate) mod memory;
pub(crate) mod panics;
pub(crate) mod simd;
pub(crate) mod sync;
pub(crate) mod text;
pub(crate) mod threads;
