//! Valid Rust compiles, draws no false warning, and means what it says.

mod aliases;
mod conditions;
mod defaults;
mod lints;
mod names;
mod namesakes;
mod std_traits;

use statepack::prelude::*;

/// The states of a model that holds, and is lowered in full.
#[track_caller]
fn lowered_states<M: Model>() -> u64 {
    let report = Checker::<M>::new().threads(1).run().unwrap();
    report.assert_holds();
    assert_eq!(report.fallbacks(), []);
    report.states()
}
