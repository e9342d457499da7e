//! Tests of the whole search that need its private thresholds, or a hand-made `Program`.

mod against_oracle;
mod against_reference;
mod counters;
mod failures;
mod oracle;
mod parties;
mod resuming;
