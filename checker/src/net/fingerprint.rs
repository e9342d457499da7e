//! A hash of a net and its claims. Checkpoints hold it, so its value for a given net must never change.

use xxhash_rust::xxh64::xxh64;

use super::claim::{Claim, Condition, Ltl, Question, Sum};
use super::structure::Structure;

pub(super) fn of(net: &Structure, claims: &[Claim]) -> u64 {
    let mut out = Bytes(Vec::new());
    out.list(&net.places, |out, place| out.text(&place.name).number(place.tokens.into()));
    out.list(&net.transitions, |out, transition| {
        out.text(&transition.name).list(&transition.arcs, |out, arcs| {
            out.number(arcs.place as u64).number(arcs.takes.into()).number(arcs.gives.into())
        })
    });
    out.list(claims, |out, claim| out.text(&claim.name).question(&claim.question));
    xxh64(&out.0, 0)
}

/// Each list starts with its length, and each variant with its name, so no two nets give the same bytes.
struct Bytes(Vec<u8>);

impl Bytes {
    fn question(&mut self, question: &Question) -> &mut Self {
        match question {
            Question::Always(condition) => self.text("always").condition(condition),
            Question::Sometimes(condition) => self.text("sometimes").condition(condition),
            Question::NoDeadlock => self.text("no deadlock"),
            Question::Runs(formula) => self.text("runs").formula(formula),
        }
    }

    fn formula(&mut self, formula: &Ltl) -> &mut Self {
        match formula {
            Ltl::Now(condition) => self.text("now").condition(condition),
            Ltl::Not(part) => self.text("not").formula(part),
            Ltl::And(parts) => self.text("and").list(parts, Self::formula),
            Ltl::Or(parts) => self.text("or").list(parts, Self::formula),
            Ltl::Next(part) => self.text("next").formula(part),
            Ltl::Finally(part) => self.text("finally").formula(part),
            Ltl::Globally(part) => self.text("globally").formula(part),
            Ltl::Until(parts) => self.text("until").list(&**parts, Self::formula),
        }
    }

    fn condition(&mut self, condition: &Condition) -> &mut Self {
        match condition {
            Condition::AtMost(left, right) => self.text("at most").sum(left).sum(right),
            Condition::Fireable(transitions) => self.text("fireable").indices(transitions),
            Condition::Not(part) => self.text("not").condition(part),
            Condition::And(parts) => self.text("and").list(parts, Self::condition),
            Condition::Or(parts) => self.text("or").list(parts, Self::condition),
        }
    }

    fn sum(&mut self, sum: &Sum) -> &mut Self {
        self.indices(&sum.places).number(sum.constant as u64)
    }

    fn indices(&mut self, indices: &[usize]) -> &mut Self {
        self.list(indices, |out, &index| out.number(index as u64))
    }

    fn list<T>(&mut self, items: &[T], write: impl for<'a> Fn(&'a mut Self, &T) -> &'a mut Self) -> &mut Self {
        items.iter().fold(self.number(items.len() as u64), write)
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.number(text.len() as u64).0.extend_from_slice(text.as_bytes());
        self
    }

    fn number(&mut self, number: u64) -> &mut Self {
        self.0.extend_from_slice(&number.to_le_bytes());
        self
    }
}
