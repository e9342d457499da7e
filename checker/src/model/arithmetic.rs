//! Finds out from lowered code that an instance only compares fields with constants, and adds constants to them.
//!
//! Its anatomy shows that nothing flows from one field to another. Each condition of the guard reads one field, and so
//! can be run on every value of it. The body reads a field only to add to it, so what it stores, adds or branches on is
//! the same in every state, and one run shows it all.

use std::collections::HashMap;
use std::ops::Range;

use super::kernel::Kernel;
use super::words::Operands;
use crate::base::{Column, Isa, state_in};
use crate::program::anatomy::Sum;
use crate::program::arithmetic::{self, Interval, Term, WIDEST_NUMBER};
use crate::program::{Anatomy, Arithmetic, YES};
use crate::state::encoding::{Bounds, Layout};

/// The guards of one model are run so many times at most, which takes some milliseconds.
const MOST_RUNS: i64 = 1 << 19;
/// Lowered code counts the conditions of a guard in a byte.
const MOST_CONDITIONS: usize = 254;

pub(super) struct Deriver {
    bits: usize,
    /// The codes that each number, `bool`, `Id` or plain enum can have, by its bits.
    codes: HashMap<Range<usize>, Interval>,
    runs_left: i64,
    /// Those of the instance in hand, in order.
    terms: Vec<Term>,
    /// One in which its conditions so far are true.
    state: Vec<u64>,
    from: Vec<Column>,
    to: Vec<Column>,
}

impl Deriver {
    pub(super) fn new(state: &'static Layout) -> Self {
        let codes = |(leaf, bounds, at): (&Layout, Bounds, usize)| {
            let count = match leaf {
                Layout::Enum(_) if leaf.tag_offset() == 0 => leaf.variants().len() as u64,
                _ if leaf.is_scalar() && leaf.width(bounds) <= WIDEST_NUMBER => leaf.count(bounds),
                _ => return None,
            };
            Some((at..at + leaf.width(bounds), Interval { least: 0, most: count as i64 - 1 }))
        };
        let (bits, codes) =
            (state.width(Bounds::Full), state.leaves(Bounds::Full, 0).into_iter().filter_map(codes).collect());
        let words = bits.div_ceil(64).max(1);
        let columns = vec![Column::ZERO; words];
        Deriver {
            bits,
            codes,
            runs_left: MOST_RUNS,
            terms: Vec::new(),
            state: vec![0; words],
            to: columns.clone(),
            from: columns,
        }
    }

    /// The arithmetic of an instance that draws no argument from the state, if that is all it does.
    pub(super) fn derive(&mut self, kernel: &dyn Kernel, codes: &[u64], anatomy: &Anatomy) -> Option<Arithmetic> {
        let in_guard = anatomy.conditions.last().copied().unwrap_or(0);
        if anatomy.is_partial
            || anatomy.has_linked_conditions
            || anatomy.conditions.len() > MOST_CONDITIONS
            || anatomy.writes.first().is_some_and(|&(span, _)| span < in_guard)
        {
            return None;
        }
        self.terms.clear();
        self.state.fill(0);
        let mut start = 0;
        for (position, &end) in anatomy.conditions.iter().enumerate() {
            let field = only_field(&anatomy.spans[std::mem::replace(&mut start, end)..end])?;
            let term = self.tabulate(kernel, codes, position, field)?;
            if term.needs.is_empty() {
                return Some(Arithmetic { terms: vec![term.clone()], is_complete: true });
            }
        }
        self.terms.retain(|term| !term.bits.is_empty());
        let assigned = self.add_body(anatomy, in_guard)?;
        if self.terms.iter().all(|term| !term.passing().is_empty()) {
            self.run_once(kernel, codes, &assigned)?;
        }
        Some(Arithmetic { terms: self.terms.clone(), is_complete: true })
    }

    /// The position of a field's term, unless the field cannot be a number.
    fn term(&mut self, field: Range<usize>) -> Option<usize> {
        if field.len() > WIDEST_NUMBER || field.end > self.bits {
            return None;
        }
        let position = self.terms.partition_point(|term| term.bits.end <= field.start && term.bits != field);
        match self.terms.get(position) {
            Some(next) if next.bits == field => {}
            Some(next) if next.bits.start < field.end => return None,
            _ => self.terms.insert(position, Term::idle(field)),
        }
        Some(position)
    }

    /// Narrows what the instance needs of a field to the values that pass a condition, if those are one range.
    fn tabulate(&mut self, kernel: &dyn Kernel, codes: &[u64], condition: usize, field: Range<usize>) -> Option<&Term> {
        let position = self.term(field)?;
        let (term, mut passing) = (&mut self.terms[position], None::<Interval>);
        term.needs = self.codes.get(&term.bits).map_or(term.needs, |&codes| term.needs.and(codes));
        self.runs_left = Some(self.runs_left - (term.needs.most - term.needs.least + 1)).filter(|&left| left >= 0)?;
        for value in term.needs.least..=term.needs.most {
            term.set_in(&mut self.state, value);
            let outcome = kernel.run_guard(codes, &self.state);
            if outcome.has_escaped {
                return None;
            } else if outcome.failed.is_none_or(|failed| failed > condition) {
                let range = passing.get_or_insert(Interval { least: value, most: value - 1 });
                range.most = (range.most + 1 == value).then_some(value)?;
            }
        }
        term.needs = passing.unwrap_or(Interval { least: 1, most: 0 });
        term.set_in(&mut self.state, term.needs.least);
        Some(term)
    }

    /// Adds the sums of the body, whose spans start here. Returns the fields that it assigns a constant.
    fn add_body(&mut self, anatomy: &Anatomy, mut start: usize) -> Option<Vec<Range<usize>>> {
        let (mut assigned, mut written) = (Vec::new(), Vec::new());
        for &(end, sum) in &anatomy.writes {
            // A sum has read its field just before. Any other read could decide what is stored.
            let spans = &anatomy.spans[std::mem::replace(&mut start, end + 1)..=end];
            let field = only_field(spans).filter(|field| !field.is_empty() && !written.contains(field))?;
            let position = self.term(field.clone()).filter(|_| spans.len() == 1 + usize::from(sum.is_some()))?;
            let term = &mut self.terms[position];
            match sum {
                Some(Sum { amount: 0, .. }) => {}
                Some(Sum { amount, most, width }) if width == field.len() => {
                    let codes = Interval { least: 0, most: most as i64 };
                    (term.amount, term.room) = (amount, term.room.and(codes.before_adding(amount)));
                }
                // It adds a constant only if the guard allows one old value.
                None if term.needs.least == term.needs.most => assigned.push(field.clone()),
                _ => return None,
            }
            written.push(field);
        }
        (start == anatomy.spans.len()).then_some(assigned)
    }

    /// Learns what the assignments add, and makes sure that nothing else disables the instance or faults.
    fn run_once(&mut self, kernel: &dyn Kernel, codes: &[u64], assigned: &[Range<usize>]) -> Option<()> {
        let Deriver { terms, state, from, to, .. } = self;
        terms.iter().for_each(|term| term.set_in(state, term.passing().least));
        let (lanes, mut marks) = (Column::load(from, state), Column::ZERO);
        kernel.run(Isa::best(), codes, Operands { lanes, from, to, marks: &mut marks });
        let next = Vec::from_iter(state_in(to, 0));
        for term in terms.iter_mut().filter(|term| assigned.contains(&term.bits)) {
            term.amount = term.value_in(&next) - term.value_in(state);
        }
        arithmetic::add(terms, state);
        (marks.0[0] == YES && *state == next).then_some(())
    }
}

/// The bits of some spans that are all the same. With no spans, there are no bits.
fn only_field(spans: &[(Range<usize>, bool)]) -> Option<Range<usize>> {
    let field = spans.first().map_or(0..0, |(span, _)| span.clone());
    spans.iter().all(|(span, _)| *span == field).then_some(if field.is_empty() { 0..0 } else { field })
}
