//! Tests of the whole search that need its private thresholds, or a hand-made `Program`.

mod against_oracle;
mod against_reference;
#[cfg(feature = "cluster")]
mod cluster;
#[cfg(feature = "cluster")]
mod cluster_resuming;
mod comparing;
mod counters;
mod failures;
mod oracle;
mod parties;
mod planted;
mod resuming;
mod simulating;
