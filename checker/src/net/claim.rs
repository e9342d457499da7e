//! What may be asked of a net.

#[derive(Clone, Debug)]
pub(super) struct Claim {
    pub(super) name: String,
    pub(super) question: Question,
}

#[derive(Clone, Debug)]
pub(super) enum Question {
    /// Every reachable marking meets it.
    Always(Condition),
    /// Some reachable marking meets it.
    Sometimes(Condition),
    /// Every reachable marking enables a transition.
    NoDeadlock,
    /// Every run satisfies it.
    Runs(Ltl),
}

/// A statement about one marking.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Condition {
    AtMost(Sum, Sum),
    /// One of these transitions is enabled.
    Fireable(Vec<usize>),
    Not(Box<Condition>),
    /// With no parts, it is true.
    And(Vec<Condition>),
    /// With no parts, it is false.
    Or(Vec<Condition>),
}

/// The tokens in some places, plus a constant. A place that is listed twice counts twice.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Sum {
    pub(super) places: Vec<usize>,
    pub(super) constant: i64,
}

/// A statement about a run. A part with no temporal operator is one `Now`.
#[derive(Clone, Debug)]
pub(super) enum Ltl {
    Now(Condition),
    Not(Box<Ltl>),
    And(Vec<Ltl>),
    Or(Vec<Ltl>),
    Next(Box<Ltl>),
    Finally(Box<Ltl>),
    Globally(Box<Ltl>),
    /// The first is true until the second is, which it must be at some point.
    Until(Box<[Ltl; 2]>),
}
