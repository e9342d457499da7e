//! What a machine declares for partial-order reduction.

use std::ops::Range;

use super::block::States;
use crate::base::panics::catch;
use crate::base::{Column, LaneSet, with_narrow_vectors};
use crate::program::{Fact, Facts, NO, Outline};

/// How the rules of a machine depend on one another, more finely than the bits that they touch can show.
///
/// A machine that declares one promises that no rule or property panics, and that two enabled rules lead to the same
/// state in either order, unless one may make a condition of the other's guard false or they are said to
/// [`conflict`](Self::conflict). All of it need be true only of reachable states.
///
/// ```
/// use statepack::machine::{Dependence, States};
///
/// // Rules 0 and 1 each add an item to the count in word 0, and rule 2 takes one. Only rule 2 has a guard.
/// let mut dependence = Dependence::new();
/// let test = |states: States<'_>, marks: &mut [u64]| {
///     marks.iter_mut().zip(states.word(0)).for_each(|(mark, &count)| *mark = u64::from(count > 0));
/// };
/// let has_items = dependence.condition([0..64], test, vec![0, 1], vec![2]);
/// dependence.guard(2, has_items);
/// ```
#[derive(Default)]
pub struct Dependence(Facts);

/// A statement about one state, in the [`Dependence`] that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition(usize);

impl Dependence {
    /// That of rules which are always enabled, and all commute.
    pub fn new() -> Self {
        Self::default()
    }

    /// A condition, with all the rules that may turn it from false to true, and all that may do the opposite.
    ///
    /// The test may read these bits, whatever they hold. It marks each lane with 1 where it is true, and else with 0.
    pub fn condition(
        &mut self,
        reads: impl IntoIterator<Item = Range<usize>>,
        test: impl Fn(States<'_>, &mut [u64]) + Send + Sync + 'static,
        makes_true: Vec<usize>,
        makes_false: Vec<usize>,
    ) -> Condition {
        let test = move |isa, lanes: usize, columns: &[Column]| {
            let (states, mut marks) = (States { columns, lanes: lanes.next_multiple_of(8) }, Column::ZERO);
            let run = || {
                with_narrow_vectors!(isa, |vectors| {
                    test(states, &mut marks.0[..states.lanes]);
                    LaneSet::first(lanes).without(LaneSet::holding(vectors, lanes, &marks, NO))
                })
            };
            catch(run).unwrap_or_default()
        };
        self.add(Fact::Atom { reads: reads.into_iter().collect(), test: Box::new(test), makes_true, makes_false })
    }

    /// The condition that all of these are true.
    pub fn all(&mut self, parts: impl IntoIterator<Item = Condition>) -> Condition {
        self.add(Fact::All(parts.into_iter().map(|part| part.0).collect()))
    }

    /// The condition that one of these is true.
    pub fn any(&mut self, parts: impl IntoIterator<Item = Condition>) -> Condition {
        self.add(Fact::Any(parts.into_iter().map(|part| part.0).collect()))
    }

    /// Adds a condition to the guard of a rule, which must be enabled exactly where all of its conditions are true.
    pub fn guard(&mut self, rule: usize, condition: Condition) {
        self.0.guards.push((rule, condition.0));
    }

    /// Says that the order of one of these rules and one of those may decide the state that they lead to.
    pub fn conflict(&mut self, these: Vec<usize>, those: Vec<usize>) {
        self.0.conflicts.push([these, those]);
    }

    /// Gives the condition that is true exactly where an `Always` is false, or where a `Sometimes` is true.
    ///
    /// A search of such a property that has none goes by [`access`](super::WideMachine::access) alone.
    pub fn evidence(&mut self, property: usize, condition: Condition) {
        self.0.evidence.push((property, condition.0));
    }

    fn add(&mut self, fact: Fact) -> Condition {
        self.0.conditions.push(fact);
        Condition(self.0.conditions.len() - 1)
    }

    /// It is an error, with the noun, if they name something that the machine lacks.
    pub(super) fn into_facts(self, outline: &Outline) -> Result<Facts, &'static str> {
        let mut facts = self.0;
        let within = |numbers: &[usize], end, noun| numbers.iter().all(|&it| it < end).then_some(()).ok_or(noun);
        let are_rules = |rules: &[usize]| within(rules, outline.instances(), "rule");
        for (position, fact) in facts.conditions.iter().enumerate() {
            match fact {
                Fact::Atom { reads, makes_true, makes_false, .. } => {
                    reads.iter().try_for_each(|bits| within(&[bits.end], outline.bits + 1, "bit"))?;
                    are_rules(makes_true).and(are_rules(makes_false))?;
                }
                Fact::All(parts) | Fact::Any(parts) => within(parts, position, "condition")?,
            }
        }
        facts.conflicts.as_flattened().iter().try_for_each(|rules| are_rules(rules))?;
        facts.guards.iter().try_for_each(|&(rule, _)| are_rules(&[rule]))?;
        let mut named = facts.guards.iter().chain(&facts.evidence);
        named.try_for_each(|&(_, condition)| within(&[condition], facts.conditions.len(), "condition"))?;
        for (property, _) in &mut facts.evidence {
            *property = outline.properties.get(*property).ok_or("property")?.checks.start;
        }
        Ok(facts)
    }
}
