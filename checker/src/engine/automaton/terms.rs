//! Formulas in negation normal form, rewritten as they are built.
//!
//! A term is *eventual* if it stays true when states are put before its run, as `<>a` does, and *universal* if it stays
//! true when its first states are dropped, as `[]a` does (Etessami and Holzmann, 2000).

use std::collections::HashMap;

use super::condition::{Condition, Cube};
use crate::program::temporal::Shape;

/// Equal terms have equal numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TermId(usize);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Leaf(usize, bool),
    /// With no parts, it is true.
    All(Vec<TermId>),
    /// With no parts, it is false.
    Any(Vec<TermId>),
    /// It is true of the run without its first state.
    Next(TermId),
    /// The second becomes true, and the first is true before. `<>b` is `true` until `b`.
    Until(TermId, TermId),
    /// The second is true up to and in the first state where the first is. `[]b` is `false` releases `b`.
    Release(TermId, TermId),
}

#[derive(Default)]
pub(super) struct Terms {
    list: Vec<Term>,
    numbers: HashMap<Term, TermId>,
}

/// Each rule has a dual, with "and" for "or", "release" for "until", and "universal" for "eventual".
#[derive(Clone, Copy, PartialEq)]
enum Side {
    /// Of "and", "release" and "always".
    Every,
    /// Of "or", "until" and "eventually".
    Some,
}

impl Side {
    fn dual(self) -> Side {
        if self == Side::Every { Side::Some } else { Side::Every }
    }
}

impl Terms {
    pub(super) fn get(&self, id: TermId) -> &Term {
        &self.list[id.0]
    }

    /// The term that says that a formula has this value.
    pub(super) fn of(&mut self, shape: &Shape, value: bool) -> TermId {
        let (every, some) = if value { (Side::Every, Side::Some) } else { (Side::Some, Side::Every) };
        let mut pair = |[a, b]: &[Shape; 2], first: bool| [self.of(a, first), self.of(b, value)];
        match shape {
            Shape::Constant(constant) => self.join(if *constant { every } else { some }, &[]),
            Shape::Leaf(leaf) => self.add(Term::Leaf(*leaf, value)),
            Shape::Not(a) => self.of(a, !value),
            // Every run is endless, so there is a next state in which `a` has one value or the other.
            Shape::Next(a) => {
                let a = self.of(a, value);
                self.add(Term::Next(a))
            }
            Shape::Always(a) | Shape::Eventually(a) => {
                let a = self.of(a, value);
                self.unary(if matches!(shape, Shape::Always(_)) { every } else { some }, a)
            }
            Shape::And(both) | Shape::Or(both) | Shape::Implies(both) => {
                let parts = pair(both, value != matches!(shape, Shape::Implies(_)));
                self.join(if matches!(shape, Shape::And(_)) { every } else { some }, &parts)
            }
            Shape::Until(both) => {
                let [a, b] = pair(both, value);
                self.binary(some, a, b)
            }
            Shape::LeadsTo(both) => {
                let [no_cause, effect] = pair(both, !value);
                let later = self.unary(some, effect);
                let now = self.join(some, &[no_cause, later]);
                self.unary(every, now)
            }
        }
    }

    /// The parts of a conjunction, or else the term itself.
    pub(super) fn conjuncts(&self, id: TermId) -> Vec<TermId> {
        self.parts(Side::Every, id)
    }

    /// The `a` of `[]<>a`, if that is about one state.
    pub(super) fn recurring_goal(&self, id: TermId) -> Option<TermId> {
        self.operand(Side::Some, self.operand(Side::Every, id)?).filter(|&goal| self.is_about_one_state(goal))
    }

    /// What a term says of a run in which the leaves never change.
    pub(super) fn when_staying(&self, id: TermId) -> Condition {
        let each = |parts: &[TermId]| parts.iter().map(|&part| self.when_staying(part)).collect();
        match self.get(id) {
            &Term::Leaf(leaf, value) => Condition::Cube(Cube::of(leaf, value)),
            Term::All(parts) => Condition::All(each(parts)),
            Term::Any(parts) => Condition::Any(each(parts)),
            &Term::Next(b) | &Term::Until(_, b) | &Term::Release(_, b) => self.when_staying(b),
        }
    }

    /// The opposite of a term, if that is a cube. Otherwise it is the cube that is always met.
    pub(super) fn unless(&self, id: TermId) -> Cube {
        let opposite = |cube: Cube, part| match *self.get(part) {
            Term::Leaf(leaf, value) => cube.and(Cube::of(leaf, !value)),
            _ => None,
        };
        self.parts(Side::Some, id).into_iter().try_fold(Cube::default(), opposite).unwrap_or_default()
    }

    fn add(&mut self, term: Term) -> TermId {
        *self.numbers.entry(term).or_insert_with_key(|term| {
            self.list.push(term.clone());
            TermId(self.list.len() - 1)
        })
    }

    fn parts(&self, side: Side, id: TermId) -> Vec<TermId> {
        match (side, self.get(id)) {
            (Side::Every, Term::All(parts)) | (Side::Some, Term::Any(parts)) => parts.clone(),
            _ => vec![id],
        }
    }

    /// Whether it is the join of no parts: `true` for `Every`, and `false` for `Some`.
    fn is_empty(&self, side: Side, id: TermId) -> bool {
        self.parts(side, id).is_empty()
    }

    fn operands(&self, side: Side, id: TermId) -> Option<(TermId, TermId)> {
        match (side, self.get(id)) {
            (Side::Every, &Term::Release(a, b)) | (Side::Some, &Term::Until(a, b)) => Some((a, b)),
            _ => None,
        }
    }

    /// The `b` of `[]b`, or of `<>b`.
    fn operand(&self, side: Side, id: TermId) -> Option<TermId> {
        self.operands(side, id).filter(|&(a, _)| self.is_empty(side.dual(), a)).map(|(_, b)| b)
    }

    fn is_about_one_state(&self, id: TermId) -> bool {
        match self.get(id) {
            Term::Leaf(..) => true,
            Term::All(parts) | Term::Any(parts) => parts.iter().all(|&part| self.is_about_one_state(part)),
            Term::Next(_) | Term::Until(..) | Term::Release(..) => false,
        }
    }

    /// Whether it is universal, or eventual, so that `[]`, or `<>`, leaves it as it is.
    fn absorbs(&self, side: Side, id: TermId) -> bool {
        match self.get(id) {
            Term::Leaf(..) => false,
            &Term::Next(a) => self.absorbs(side, a),
            Term::All(parts) | Term::Any(parts) => parts.iter().all(|&part| self.absorbs(side, part)),
            _ => {
                self.operand(side, id).is_some() || self.operand(side.dual(), id).is_some_and(|b| self.absorbs(side, b))
            }
        }
    }

    fn join(&mut self, side: Side, parts: &[TermId]) -> TermId {
        let mut parts: Vec<_> = parts.iter().flat_map(|&part| self.parts(side, part)).collect();
        if let Some(&decisive) = parts.iter().find(|&&part| self.is_empty(side.dual(), part)) {
            return decisive;
        }
        // `<>a | <>b` is `<>(a | b)`. Its dual is not used, since a state of the automaton is a conjunction anyway.
        if side == Side::Some {
            self.factor(side, side, &mut parts, |_, _| true);
        }
        // `<>[]a & <>[]b` is `<>([]a & []b)`, and `[]<>a | []<>b` is `[](<>a | <>b)`.
        self.factor(side, side.dual(), &mut parts, |terms, operand| terms.absorbs(side, operand));
        parts.sort_unstable();
        parts.dedup();
        match (side, &parts[..]) {
            (_, &[only]) => only,
            (Side::Every, _) => self.add(Term::All(parts)),
            (Side::Some, _) => self.add(Term::Any(parts)),
        }
    }

    /// Puts under one `[]` or `<>` all the parts of a join that have it before a fit operand.
    fn factor(&mut self, join: Side, unary: Side, parts: &mut Vec<TermId>, is_fit: impl Fn(&Self, TermId) -> bool) {
        let operand = |part| self.operand(unary, part).filter(|&operand| is_fit(self, operand));
        let operands: Vec<_> = parts.iter().filter_map(|&part| operand(part)).collect();
        if operands.len() > 1 {
            parts.retain(|&part| operand(part).is_none());
            let joined = self.join(join, &operands);
            let factored = self.unary(unary, joined);
            parts.extend(self.parts(join, factored));
        }
    }

    fn unary(&mut self, side: Side, b: TermId) -> TermId {
        let never = self.join(side.dual(), &[]);
        match (side, self.operands(side, b), &self.conjuncts(b)[..]) {
            // `<>(a until b)` is `<>b`.
            (_, Some((_, inner)), _) => self.unary(side, inner),
            // `[](a & b)` is `[]a & []b`, which may show a `[]<>`.
            (Side::Every, _, parts @ [_, _, ..]) => {
                let each: Vec<_> = parts.iter().map(|&part| self.unary(side, part)).collect();
                self.join(side, &each)
            }
            _ if self.absorbs(side, b) => b,
            (Side::Every, ..) => self.add(Term::Release(never, b)),
            (Side::Some, ..) => self.add(Term::Until(never, b)),
        }
    }

    fn binary(&mut self, side: Side, a: TermId, b: TermId) -> TermId {
        match side {
            _ if self.is_empty(side.dual(), a) => self.unary(side, b),
            _ if self.is_empty(side, a) || self.absorbs(side, b) => b,
            Side::Every => self.add(Term::Release(a, b)),
            Side::Some => self.add(Term::Until(a, b)),
        }
    }
}
