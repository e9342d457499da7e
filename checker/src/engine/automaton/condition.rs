//! Conditions on the leaves of one state.

/// Which values each leaf has had.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Seen {
    pub(crate) ever_true: u64,
    pub(crate) ever_false: u64,
}

impl Seen {
    /// In one state.
    pub(super) fn of(leaves: u64) -> Seen {
        Seen { ever_true: leaves, ever_false: !leaves }
    }

    #[must_use]
    pub(crate) fn merge(self, other: Seen) -> Seen {
        Seen { ever_true: self.ever_true | other.ever_true, ever_false: self.ever_false | other.ever_false }
    }
}

/// Some leaves that must be true, and some that must be false.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Cube {
    yes: u64,
    no: u64,
}

impl Cube {
    pub(super) fn of(leaf: usize, value: bool) -> Self {
        Cube { yes: u64::from(value) << leaf, no: u64::from(!value) << leaf }
    }

    /// `None` if they contradict each other.
    pub(super) fn and(self, other: Cube) -> Option<Cube> {
        Some(Cube { yes: self.yes | other.yes, no: self.no | other.no }).filter(|both| both.yes & both.no == 0)
    }

    pub(super) fn follows_from(self, other: Cube) -> bool {
        self.yes & !other.yes == 0 && self.no & !other.no == 0
    }

    #[inline]
    pub(super) fn is_met(self, leaves: u64) -> bool {
        self.may_be_met(Seen::of(leaves))
    }

    /// Whether each of its leaves has had the value that it asks for.
    #[inline]
    pub(super) fn may_be_met(self, seen: Seen) -> bool {
        self.follows_from(Cube { yes: seen.ever_true, no: seen.ever_false })
    }
}

#[derive(Clone)]
pub(super) enum Condition {
    Cube(Cube),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    pub(super) fn is_met(&self, leaves: u64) -> bool {
        self.may_be_met(Seen::of(leaves))
    }

    pub(super) fn may_be_met(&self, seen: Seen) -> bool {
        match self {
            Condition::Cube(cube) => cube.may_be_met(seen),
            Condition::All(parts) => parts.iter().all(|part| part.may_be_met(seen)),
            Condition::Any(parts) => parts.iter().any(|part| part.may_be_met(seen)),
        }
    }
}
