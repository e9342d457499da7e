//! The limits that can cut a search short.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

/// The limit that cut a search short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// `max_states`.
    States,
    /// `max_depth`.
    Depth,
    /// `max_memory`, its default, or a failed allocation.
    Memory,
    /// `timeout`.
    Time,
    /// The flag given to `cancel_on`, or Ctrl-C.
    Cancelled,
    /// A machine has no room for a successor, as when a place of a net is unbounded.
    Width,
}

impl Display for Limit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Limit::States => "state limit",
            Limit::Depth => "depth limit",
            Limit::Memory => "memory limit",
            Limit::Time => "time limit",
            Limit::Cancelled => "cancellation",
            Limit::Width => "width limit",
        })
    }
}
