//! A rule that compares fields of a state with constants and adds constants to them, as a transition of a net does.

use std::ops::Range;

use crate::state::encoding::bits;

/// What a machine declares of such a rule.
#[derive(Clone, Debug)]
pub(crate) struct Arithmetic {
    /// From the lowest bits up. No two overlap.
    pub(crate) terms: Vec<Term>,
    /// Whether the terms say all that the rule does. If not, only their `needs` mean anything.
    pub(crate) is_complete: bool,
}

/// What a rule does with one field, which lies within a word.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub(crate) bits: Range<usize>,
    /// With any other value the rule is disabled.
    pub(crate) needs: Interval,
    /// With any other value there is no room for its successor. With these, the sum fits in the field.
    pub(crate) room: Interval,
    pub(crate) amount: i64,
}

/// The numbers from `least` to `most`, of which there may be none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub(crate) least: i64,
    pub(crate) most: i64,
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

    pub(crate) fn is_within(self, other: Interval) -> bool {
        self.is_empty() || other.least <= self.least && self.most <= other.most
    }
}

impl Arithmetic {
    pub(crate) fn can_be_taken(&self) -> bool {
        self.terms.iter().all(|term| !term.needs.and(term.room).is_empty())
    }

    /// Each word that it changes, and what it adds to it, modulo `2^64`.
    pub(crate) fn offsets(&self) -> Vec<(usize, u64)> {
        let changes = Vec::from_iter(self.terms.iter().filter(|term| term.amount != 0));
        let offset = |terms: &[&Term]| {
            terms.iter().fold(0_u64, |sum, term| sum.wrapping_add((term.amount as u64) << (term.bits.start % 64)))
        };
        let words = changes.chunk_by(|low, high| low.bits.start / 64 == high.bits.start / 64);
        words.map(|terms| (terms[0].bits.start / 64, offset(terms))).collect()
    }

    /// Whether, wherever this rule and then another can be taken, the two are also enabled in the other order.
    ///
    /// Both must be complete. That order then leads to the same state, or has no room, which ends the search before
    /// this one is relied on.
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
                let before = first.needs.and(first.room).and(second.needs.and(second.room).before_adding(first.amount));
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
