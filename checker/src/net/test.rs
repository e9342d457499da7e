//! A condition on a marking, made ready for one encoding.

use std::ops::Range;
use std::sync::Arc;

use super::claim::{Condition, Sum};
use super::encoding::Encoding;
use super::structure::Structure;
use crate::machine::States;

pub(super) struct Test {
    net: Arc<Structure>,
    encoding: Arc<Encoding>,
    condition: Condition,
}

impl Test {
    pub(super) fn new(net: &Arc<Structure>, encoding: &Arc<Encoding>, condition: &Condition) -> Self {
        Test { net: Arc::clone(net), encoding: Arc::clone(encoding), condition: condition.clone() }
    }

    pub(super) fn holds(&self, state: &[u64]) -> bool {
        self.condition.is_met(&self.net, &|place| self.encoding.tokens(place, state))
    }

    /// Marks each lane with 1 where it holds, and else with 0.
    #[inline(always)]
    pub(super) fn holds_block(&self, states: States<'_>, marks: &mut [u64]) {
        let mut state = vec![0; self.encoding.bits().div_ceil(64).max(1)];
        for (lane, mark) in marks.iter_mut().enumerate() {
            state.iter_mut().enumerate().for_each(|(k, word)| *word = states.word(k)[lane]);
            *mark = self.holds(&state).into();
        }
    }

    pub(super) fn reads(&self) -> Vec<Range<usize>> {
        self.condition.places(&self.net).into_iter().flat_map(|place| self.encoding.bits_of(place)).collect()
    }
}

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
}
