//! A statement about the runs of a net, as a temporal formula.

use std::ops::Range;
use std::sync::Arc;

use super::claim::{Claim, Condition, Ltl, Question, Sum};
use super::encoding::Encoding;
use super::structure::Structure;
use super::test::Test;
use crate::machine::States;
use crate::temporal::{Formula, always, eventually, next, until};

/// The name of a leaf is cut to so many characters.
const LONGEST_NAME: usize = 100;

/// A statement that is ready for one encoding.
pub(super) struct LtlTest {
    statement: Ltl,
    /// From the left.
    leaves: Vec<Test>,
}

impl LtlTest {
    /// There is none unless the claim is about runs.
    pub(super) fn of(net: &Arc<Structure>, encoding: &Arc<Encoding>, claim: &Claim) -> Option<Self> {
        let Question::Runs(statement) = &claim.question else { return None };
        let leaves = statement.conditions().into_iter().map(|condition| Test::new(net, encoding, condition)).collect();
        Some(LtlTest { statement: statement.clone(), leaves })
    }

    pub(super) fn formula(&self, state: &[u64]) -> Formula {
        self.statement.formula(&mut self.leaves.iter().map(|leaf| leaf.holds(state)))
    }

    /// A formula with more leaves than a lane has bits is refused before this is asked.
    #[inline(always)]
    pub(super) fn leaves_block(&self, states: States<'_>, leaves: &mut [u64]) {
        let marks = &mut [0; States::MOST_LANES][..leaves.len()];
        leaves.fill(0);
        for (position, leaf) in (0..u64::BITS).zip(&self.leaves) {
            leaf.holds_block(states, marks);
            leaves.iter_mut().zip(&*marks).for_each(|(leaves, mark)| *leaves |= mark << position);
        }
    }

    pub(super) fn reads(&self) -> Vec<Range<usize>> {
        self.leaves.iter().flat_map(Test::reads).collect()
    }

    pub(super) fn leaf_names(&self, net: &Structure) -> Vec<String> {
        let name = |condition: &Condition| {
            let text = condition.text(net);
            let is_long = text.chars().count() > LONGEST_NAME;
            if is_long { text.chars().take(LONGEST_NAME - 3).chain("...".chars()).collect() } else { text }
        };
        self.statement.conditions().into_iter().map(name).collect()
    }
}

impl Ltl {
    /// From the left.
    fn conditions(&self) -> Vec<&Condition> {
        match self {
            Ltl::Now(condition) => vec![condition],
            Ltl::Not(part) | Ltl::Next(part) | Ltl::Finally(part) | Ltl::Globally(part) => part.conditions(),
            Ltl::And(parts) | Ltl::Or(parts) => parts.iter().flat_map(Ltl::conditions).collect(),
            Ltl::Until(parts) => parts.iter().flat_map(Ltl::conditions).collect(),
        }
    }

    /// It takes the value of each of its conditions in turn.
    fn formula(&self, values: &mut impl Iterator<Item = bool>) -> Formula {
        match self {
            Ltl::Now(_) => values.next().expect("each condition has a value").into(),
            Ltl::Not(part) => !part.formula(values),
            Ltl::And(parts) => Formula::all(parts.iter().map(|part| part.formula(values))),
            Ltl::Or(parts) => Formula::any(parts.iter().map(|part| part.formula(values))),
            Ltl::Next(part) => next(part.formula(values)),
            Ltl::Finally(part) => eventually(part.formula(values)),
            Ltl::Globally(part) => always(part.formula(values)),
            Ltl::Until(parts) => until(parts[0].formula(values), parts[1].formula(values)),
        }
    }
}

impl Condition {
    /// Such as `idle + busy <= 2 && !fireable(start)`.
    fn text(&self, net: &Structure) -> String {
        let total = |sum: &Sum| {
            let places = sum.places.iter().map(|&place| net.places[place].name.clone());
            let constant = (sum.constant != 0 || sum.places.is_empty()).then(|| sum.constant.to_string());
            Vec::from_iter(places.chain(constant)).join(" + ")
        };
        let operand = |part: &Condition| match part {
            Condition::And(_) | Condition::Or(_) => format!("({})", part.text(net)),
            _ => part.text(net),
        };
        match self {
            Condition::AtMost(left, right) => format!("{} <= {}", total(left), total(right)),
            Condition::Fireable(transitions) => {
                let names = Vec::from_iter(transitions.iter().map(|&it| &net.transitions[it].name[..]));
                format!("fireable({})", names.join(", "))
            }
            Condition::Not(part) => match &**part {
                Condition::AtMost(left, right) => format!("{} > {}", total(left), total(right)),
                Condition::Not(inner) => operand(inner),
                _ => format!("!{}", operand(part)),
            },
            Condition::And(parts) | Condition::Or(parts) if parts.is_empty() => {
                matches!(self, Condition::And(_)).to_string()
            }
            Condition::And(parts) => Vec::from_iter(parts.iter().map(operand)).join(" && "),
            Condition::Or(parts) => Vec::from_iter(parts.iter().map(operand)).join(" || "),
        }
    }
}
