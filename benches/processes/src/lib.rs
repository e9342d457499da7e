//! Systems of processes, for the comparison in which both statepack and SPIN reduce.
//!
//! Each model has a twin in `promela/`, with the same graph and the same properties. A rule is one of SPIN's steps, and a
//! variable is cleared where its twin is.

mod filter;
mod leader;
mod philosophers;
mod sieve;

pub use filter::Filter;
pub use leader::Leader;
pub use philosophers::Philosophers;
pub use sieve::Sieve;
