//! A rule that compares fields of a state with constants and adds constants to them, as a transition of a net does.

use std::ops::Range;

use super::marks::{FAULT, NO, YES};
use crate::state::encoding::bits;

/// The most bits of a field that is read as a number.
pub(crate) const WIDEST_NUMBER: usize = 32;

/// What a machine declares of such a rule, or what its lowered code shows.
#[derive(Clone, Debug)]
pub struct Arithmetic {
    /// From the lowest bits up. No two overlap.
    pub(crate) terms: Vec<Term>,
    /// Whether the terms say all that the rule does. If not, only their `needs` mean anything.
    pub(crate) is_complete: bool,
}

/// What a rule does with one field.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub(crate) bits: Range<usize>,
    /// With any other value the rule is disabled.
    pub(crate) needs: Interval,
    /// With any other value it faults, or has no room for its successor. With these, the sum fits in the field.
    pub(crate) room: Interval,
    pub(crate) amount: i64,
}

/// The numbers from `least` to `most`, of which there may be none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub(crate) least: i64,
    pub(crate) most: i64,
}

impl Term {
    /// That of a rule which does nothing with a field.
    pub(crate) fn idle(bits: Range<usize>) -> Self {
        let any = Interval::of_width(bits.len().min(WIDEST_NUMBER));
        Term { bits, needs: any, room: any, amount: 0 }
    }

    #[inline(always)]
    pub(crate) fn value_in(&self, state: &[u64]) -> i64 {
        bits::get(state, self.bits.start, self.bits.len()) as i64
    }

    #[inline(always)]
    pub(crate) fn set_in(&self, state: &mut [u64], value: i64) {
        bits::replace(state, self.bits.start, self.bits.len(), value as u64);
    }

    /// The values with which its step is taken.
    pub(crate) fn passing(&self) -> Interval {
        self.needs.and(self.room)
    }
}

/// The mark that some terms give a state.
#[inline]
pub(crate) fn mark(terms: &[Term], state: &[u64]) -> u64 {
    let mut mark = YES;
    for term in terms {
        let value = term.value_in(state);
        if !term.needs.contains(value) {
            return NO;
        } else if !term.room.contains(value) {
            mark = FAULT;
        }
    }
    mark
}

/// Takes the step of some terms, whose mark must be `YES`.
#[inline]
pub(crate) fn add(terms: &[Term], state: &mut [u64]) {
    terms.iter().for_each(|term| term.set_in(state, term.value_in(state) + term.amount));
}

/// The start of each field that some terms change, and what they add to it.
pub(crate) fn effect(terms: &[Term]) -> Vec<(usize, i64)> {
    terms.iter().filter(|term| term.amount != 0).map(|term| (term.bits.start, term.amount)).collect()
}

impl Interval {
    /// The values of a field of this width.
    pub(crate) fn of_width(width: usize) -> Self {
        Interval { least: 0, most: bits::mask(width) as i64 }
    }

    pub(crate) fn and(self, other: Interval) -> Self {
        Interval { least: self.least.max(other.least), most: self.most.min(other.most) }
    }

    /// The numbers that lie in it once an amount is added.
    pub(crate) fn before_adding(self, amount: i64) -> Self {
        Interval { least: self.least.saturating_sub(amount), most: self.most.saturating_sub(amount) }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.least > self.most
    }

    #[inline(always)]
    pub(crate) fn contains(self, value: i64) -> bool {
        self.least <= value && value <= self.most
    }

    pub(crate) fn is_within(self, other: Interval) -> bool {
        self.is_empty() || other.least <= self.least && self.most <= other.most
    }
}

impl Arithmetic {
    /// The terms that change their fields.
    pub(crate) fn changes(&self) -> impl Iterator<Item = &Term> + Clone {
        self.terms.iter().filter(|term| term.amount != 0)
    }

    /// Each word that it changes, and what it adds to it, modulo `2^64`. Each field must lie within a word.
    pub(crate) fn offsets(&self) -> Vec<(usize, u64)> {
        let changes = Vec::from_iter(self.changes());
        let offset = |terms: &[&Term]| {
            terms.iter().fold(0_u64, |sum, term| sum.wrapping_add((term.amount as u64) << (term.bits.start % 64)))
        };
        let words = changes.chunk_by(|low, high| low.bits.start / 64 == high.bits.start / 64);
        words.map(|terms| (terms[0].bits.start / 64, offset(terms))).collect()
    }

    /// Whether another rule takes away just what this one adds.
    pub(crate) fn is_undone_by(&self, other: &Arithmetic) -> bool {
        let undone = other.changes().map(|term| (&term.bits, term.amount.saturating_neg()));
        self.changes().map(|term| (&term.bits, term.amount)).eq(undone)
    }

    /// Whether, wherever this rule and then another can be taken, the two are also enabled in the other order.
    ///
    /// Both must be complete. That order then leads to the same state, unless its first step has no room. A search
    /// has met that step a level before it relies on this.
    pub(crate) fn swaps_with_next(&self, next: &Arithmetic) -> bool {
        let (mut own, mut other, mut swaps) = (&self.terms[..], &next.terms[..], true);
        while let ([first, rest @ ..], [second, others @ ..]) = (own, other) {
            if first.bits.end <= second.bits.start {
                own = rest;
            } else if second.bits.end <= first.bits.start {
                other = others;
            } else if first.bits != second.bits {
                return false;
            } else {
                let before = first.passing().and(second.passing().before_adding(first.amount));
                if before.is_empty() {
                    return true;
                }
                swaps &= before.is_within(second.needs)
                    && before.and(second.room).is_within(first.needs.before_adding(second.amount));
                (own, other) = (rest, others);
            }
        }
        swaps
    }
}
