//! Passes on a dependency that this crate knows as `sp`.

pub use sp as statepack;
