//! What a condition says of a marking, in any encoding.

use super::claim::{Condition, Ltl, Question, Sum};
use super::structure::Structure;

impl Condition {
    pub(super) fn is_met(&self, net: &Structure, tokens: &impl Fn(usize) -> i64) -> bool {
        let total = |sum: &Sum| {
            sum.places.iter().map(|&place| i128::from(tokens(place))).sum::<i128>() + i128::from(sum.constant)
        };
        let is_enabled = |&it: &usize| {
            net.transitions[it].arcs.iter().all(|arcs| arcs.takes == 0 || tokens(arcs.place) >= arcs.takes.into())
        };
        match self {
            Condition::AtMost(left, right) => total(left) <= total(right),
            Condition::Fireable(transitions) => transitions.iter().any(is_enabled),
            Condition::Not(part) => !part.is_met(net, tokens),
            Condition::And(parts) => parts.iter().all(|part| part.is_met(net, tokens)),
            Condition::Or(parts) => parts.iter().any(|part| part.is_met(net, tokens)),
        }
    }

    /// The places that it depends on, perhaps with repeats.
    pub(super) fn places(&self, net: &Structure) -> Vec<usize> {
        match self {
            Condition::AtMost(left, right) => [&left.places[..], &right.places].concat(),
            Condition::Fireable(transitions) => {
                let arcs = transitions.iter().flat_map(|&it| &net.transitions[it].arcs);
                arcs.filter(|arcs| arcs.takes > 0).map(|arcs| arcs.place).collect()
            }
            Condition::Not(part) => part.places(net),
            Condition::And(parts) | Condition::Or(parts) => parts.iter().flat_map(|part| part.places(net)).collect(),
        }
    }

    fn largest_constant(&self) -> u64 {
        match self {
            Condition::AtMost(left, right) => left.constant.abs_diff(right.constant),
            Condition::Fireable(_) => 0,
            Condition::Not(part) => part.largest_constant(),
            Condition::And(parts) | Condition::Or(parts) => parts.iter().map(Self::largest_constant).max().unwrap_or(0),
        }
    }
}

impl Ltl {
    fn largest_constant(&self) -> u64 {
        let parts = match self {
            Ltl::Now(condition) => return condition.largest_constant(),
            Ltl::Not(part) | Ltl::Next(part) | Ltl::Finally(part) | Ltl::Globally(part) => {
                std::slice::from_ref(&**part)
            }
            Ltl::And(parts) | Ltl::Or(parts) => parts,
            Ltl::Until(parts) => &parts[..],
        };
        parts.iter().map(Self::largest_constant).max().unwrap_or(0)
    }
}

impl Question {
    /// The most tokens that it compares with.
    pub(super) fn largest_constant(&self) -> u64 {
        match self {
            Question::Always(condition) | Question::Sometimes(condition) => condition.largest_constant(),
            Question::NoDeadlock => 0,
            Question::Runs(formula) => formula.largest_constant(),
        }
    }
}
