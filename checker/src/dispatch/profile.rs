//! Where the time of a search goes, method by method.

use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::program::Fallback;

/// What one rule or property cost a search, or all the inits together.
///
/// An *evaluation* is one choice of arguments in one state. Those that the search could prove needless are not counted.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct MethodProfile {
    /// `init`, `rule`, or the mark of a property, such as `always`.
    pub kind: &'static str,
    /// Its name in reports. The inits have none.
    pub name: String,
    /// How many choices of arguments it has. A `#[from]` on a `Set` makes one for every item that the set could hold.
    pub instances: u64,
    /// The elapsed time in it, added up over the threads of this process.
    #[serde(rename = "seconds", serialize_with = "seconds")]
    pub time: Duration,
    /// The evaluations that lowered code decided.
    pub lowered: u64,
    /// Those that repeated an earlier one of the plain method, whose answer was remembered.
    pub memoised: u64,
    /// Those in which the plain method ran.
    pub plain: u64,
    /// What keeps it and its helpers from being lowered. Causes that only types show may be hidden by the others.
    pub causes: Vec<Fallback>,
}

impl MethodProfile {
    pub(super) fn add(&mut self, other: &MethodProfile) {
        self.time += other.time;
        self.lowered += other.lowered;
        self.memoised += other.memoised;
        self.plain += other.plain;
    }
}

fn seconds<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(time.as_secs_f64())
}
