//! What each random model is linked with: a naive search of its plain methods, and the comparison with statepack.

mod compare;
mod dial;
mod domain;
mod faults;
mod naive;
mod outcome;
mod reduced;
mod renamed;
mod runs;

pub use compare::compare;
pub use dial::Dial;
pub use domain::{Domain, Range};
pub use fastrand::Rng;
pub use naive::{Checks, Instances, Naive, Steps, distinct};
pub use renamed::{Renamed, least_renaming};
pub use runs::{Action, Run};
