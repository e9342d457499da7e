//! How the transitions of a net depend on one another, for partial-order reduction.
//!
//! Any two commute, so they conflict only where one may take the tokens that the other needs. Nothing here depends on
//! the encoding but the code of each test.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::claim::{Claim, Condition, Question, Sum};
use super::encoding::Encoding;
use super::structure::{Arcs, Structure};
use super::test::Test;
use crate::machine::{self, Dependence, States};

/// The most transitions in the lists of all conditions. Many weights on the arcs of one place make them quadratic.
const MOST_LISTED: usize = 1 << 24;

/// There is none if it would be too large.
pub(super) fn dependence(net: &Arc<Structure>, encoding: &Arc<Encoding>, claims: &[Claim]) -> Option<Dependence> {
    let mut neighbours = vec![Vec::new(); net.places.len()];
    for (number, transition) in net.transitions.iter().enumerate() {
        transition.arcs.iter().for_each(|arcs| neighbours[arcs.place].push((number, *arcs)));
    }
    let mut builder =
        Builder { net, encoding, neighbours, known: HashMap::new(), dependence: Dependence::new(), listed: 0 };
    for transition in 0..net.transitions.len() {
        builder.inputs(transition, true).into_iter().for_each(|input| builder.dependence.guard(transition, input));
        if builder.listed > MOST_LISTED {
            return None;
        }
    }
    for (property, claim) in claims.iter().enumerate() {
        let evidence = match &claim.question {
            Question::Always(condition) => builder.is(condition, false),
            Question::Sometimes(condition) => builder.is(condition, true),
            _ => continue,
        };
        builder.dependence.evidence(property, evidence);
    }
    Some(builder.dependence)
}

struct Builder<'a> {
    net: &'a Arc<Structure>,
    encoding: &'a Arc<Encoding>,
    /// For each place, the transitions that have arcs with it.
    neighbours: Vec<Vec<(usize, Arcs)>>,
    known: HashMap<(Condition, bool), machine::Condition>,
    dependence: Dependence,
    listed: usize,
}

impl Builder<'_> {
    /// That a condition has this value.
    fn is(&mut self, condition: &Condition, value: bool) -> machine::Condition {
        match condition {
            Condition::Not(part) => self.is(part, !value),
            Condition::And(parts) | Condition::Or(parts) => {
                let parts = parts.iter().map(|part| self.is(part, value)).collect();
                self.join(parts, matches!(condition, Condition::And(_)) == value)
            }
            Condition::Fireable(transitions) => {
                let parts = transitions.iter().map(|&transition| self.is_enabled(transition, value)).collect();
                self.join(parts, !value)
            }
            Condition::AtMost(left, right) => {
                let mut slack = BTreeMap::<usize, i128>::new();
                for (sum, sign) in [(left, -1), (right, 1)] {
                    for (transition, arcs) in sum.places.iter().flat_map(|&place| &self.neighbours[place]) {
                        *slack.entry(*transition).or_default() += sign * i128::from(arcs.change());
                    }
                }
                let with_sign = |sign| slack.iter().filter(|it| it.1.signum() == sign).map(|it| *it.0).collect();
                self.atom(condition.clone(), value, |_| [with_sign(1), with_sign(-1)])
            }
        }
    }

    fn is_enabled(&mut self, transition: usize, value: bool) -> machine::Condition {
        let inputs = self.inputs(transition, value);
        self.join(inputs, value)
    }

    /// For each place that a transition takes from, that it has enough tokens, or else that it has too few.
    fn inputs(&mut self, transition: usize, value: bool) -> Vec<machine::Condition> {
        let net = self.net;
        let input = |&Arcs { place, takes: needed, .. }: &Arcs| {
            let least = Sum { places: Vec::new(), constant: needed.into() };
            self.atom(Condition::AtMost(least, Sum { places: vec![place], constant: 0 }), value, |neighbours| {
                // A transition fires with at least what it takes, and leaves at least what it gives.
                let crossing = |ends: fn(Arcs) -> (u32, u32)| {
                    let crosses = |(low, high)| low < high && low < needed;
                    neighbours[place].iter().filter(|(_, arcs)| crosses(ends(*arcs))).map(|it| it.0).collect()
                };
                [crossing(|arcs| (arcs.takes, arcs.gives)), crossing(|arcs| (arcs.gives, arcs.takes))]
            })
        };
        net.transitions[transition].arcs.iter().filter(|arcs| arcs.takes > 0).map(input).collect()
    }

    fn join(&mut self, parts: Vec<machine::Condition>, needs_all: bool) -> machine::Condition {
        if needs_all { self.dependence.all(parts) } else { self.dependence.any(parts) }
    }

    /// `changers` gives the transitions that may make a comparison true, and those that may make it false.
    fn atom(
        &mut self,
        comparison: Condition,
        value: bool,
        changers: impl FnOnce(&[Vec<(usize, Arcs)>]) -> [Vec<usize>; 2],
    ) -> machine::Condition {
        *self.known.entry((comparison, value)).or_insert_with_key(|(comparison, _)| {
            let [up, down] = changers(&self.neighbours);
            self.listed += up.len() + down.len();
            let (condition, makes_true, makes_false) = match value {
                true => (comparison.clone(), up, down),
                false => (Condition::Not(Box::new(comparison.clone())), down, up),
            };
            let test = Test::new(self.net, self.encoding, &condition);
            self.dependence.condition(
                test.reads(),
                #[inline(always)]
                move |states: States<'_>, marks: &mut [u64]| test.holds_block(states, marks),
                makes_true,
                makes_false,
            )
        })
    }
}
