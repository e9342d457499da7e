//! Tests of the whole search that need its private thresholds, or a hand-made `Program`.
//!
//! They compare it with a reference search, and each kind of property with its definition, on seeded random models. A
//! whole search is too slow for Miri, so it runs only the tests of the `unsafe` code:
//!
//! ```sh
//! MIRIFLAGS=-Zmiri-tree-borrows \
//! RUSTFLAGS="-C target-feature=+avx2,+bmi1,+bmi2,+popcnt,+avx512f,+avx512vl,+avx512bw,+avx512dq" \
//! cargo +nightly miri test -p statepack --lib -- simd:: every_narrow wide_states pool:: leaves_agree tree::
//! ```

mod against_oracle;
mod against_reference;
#[cfg(feature = "cluster")]
mod cluster;
#[cfg(feature = "cluster")]
mod cluster_resuming;
mod comparing;
mod compressing;
mod counters;
pub(crate) mod counting;
mod failures;
mod fairness;
mod formulas;
mod graphs;
mod oracle;
mod parties;
mod plain_rust;
mod planted;
mod reducing;
mod resuming;
mod simulating;
mod steps;
mod wide_machines;

/// Each seed with its generator. The seed is printed, to name the one that fails.
fn seeded(seeds: std::ops::Range<u64>) -> impl Iterator<Item = (u64, fastrand::Rng)> {
    seeds.inspect(|seed| println!("seed {seed}")).map(|seed| (seed, fastrand::Rng::with_seed(seed)))
}
