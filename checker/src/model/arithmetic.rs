//! Finds out from lowered code that an instance only compares fields with constants, and adds constants to them.
//!
//! Its anatomy shows that nothing flows from one field to another. Each condition of the guard reads one field, and so
//! can be run on every value of it. The body reads a field only to add to it, so what it stores, adds or branches on is
//! the same in every state, and one run shows it all.

use std::ops::Range;

use super::kernel::Kernel;
use super::words::Operands;
use crate::base::{Column, Isa, state_in};
use crate::program::anatomy::Sum;
use crate::program::arithmetic::{self, Interval, Term, WIDEST_NUMBER};
use crate::program::{Anatomy, Arithmetic, YES};
use crate::state::encoding::{Bounds, Layout, bits};

/// The guards of one model are run so many times at most, which takes some milliseconds.
const MOST_RUNS: i64 = 1 << 19;
/// Lowered code counts the conditions of a guard in a byte.
const MOST_CONDITIONS: usize = 254;

pub(super) struct Deriver {
    bits: usize,
    /// In order.
    fields: Vec<Field>,
    runs_left: i64,
    /// Those of the instance in hand, in order.
    terms: Vec<Term>,
    /// One in which its conditions so far are true.
    state: Vec<u64>,
    from: Vec<Column>,
    to: Vec<Column>,
}

/// A number, `bool`, `Id` or plain enum, or an `Option` of one. Not all of its codes need stand for a value.
#[derive(Clone)]
struct Field {
    bits: Range<usize>,
    values: i64,
    is_optional: bool,
}

impl Field {
    fn of((leaf, bounds, at): (&Layout, Bounds, usize)) -> Option<Self> {
        let (inner, is_optional) = if let Layout::Option(payload) = leaf { (*payload, true) } else { (leaf, false) };
        let values = match inner {
            _ if !(1..=WIDEST_NUMBER).contains(&leaf.width(bounds)) => return None,
            Layout::Enum(_) if inner.tag_offset() == 0 => inner.variants().len() as i64,
            _ => inner.is_scalar().then(|| inner.count(bounds) as i64)?,
        };
        Some(Field { bits: at..at + leaf.width(bounds), values: values + i64::from(is_optional), is_optional })
    }

    /// From the lowest. `None` is zero, and `Some` has the lowest bit set.
    fn codes(&self) -> impl Iterator<Item = i64> {
        (0..self.values).map(|rank| if self.is_optional { (2 * rank - 1).max(0) } else { rank })
    }
}

impl Deriver {
    pub(super) fn new(state: &'static Layout) -> Self {
        let mut fields = Vec::from_iter(state.leaves(Bounds::Full, 0).into_iter().filter_map(Field::of));
        fields.sort_unstable_by_key(|field| field.bits.start);
        let bits = state.width(Bounds::Full);
        let words = bits.div_ceil(64).max(1);
        let columns = vec![Column::ZERO; words];
        Deriver {
            bits,
            fields,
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
            let spans = &anatomy.spans[std::mem::replace(&mut start, end)..end];
            let field = self.field_around(spans)?;
            let term = self.tabulate(kernel, codes, position, &field)?;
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

    /// The one field that has all of some spans. Spans that are the same make a field of any bits, even of none.
    fn field_around(&self, spans: &[(Range<usize>, bool)]) -> Option<Field> {
        let start = spans.first().map_or(usize::MAX, |(span, _)| span.start);
        let known = self.fields.get(self.fields.partition_point(|field| field.bits.end <= start));
        let has_all =
            |it: &&Field| spans.iter().all(|(span, _)| it.bits.start <= span.start && span.end <= it.bits.end);
        known.filter(has_all).cloned().or_else(|| {
            let bits = only_span(spans).filter(|bits| bits.len() <= WIDEST_NUMBER)?;
            Some(Field { values: 1 << bits.len(), bits, is_optional: false })
        })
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
    fn tabulate(&mut self, kernel: &dyn Kernel, codes: &[u64], condition: usize, field: &Field) -> Option<&Term> {
        let position = self.term(field.bits.clone())?;
        let (term, mut passing, mut has_ended) = (&mut self.terms[position], None::<Interval>, false);
        self.runs_left = Some(self.runs_left - field.values).filter(|&left| left >= 0)?;
        for value in field.codes().filter(|&code| term.needs.contains(code)) {
            term.set_in(&mut self.state, value);
            let outcome = kernel.run_guard(codes, &self.state);
            let passes = outcome.failed.is_none_or(|failed| failed > condition);
            if outcome.has_escaped || passes && has_ended {
                return None;
            } else if passes {
                passing = Some(Interval { least: passing.map_or(value, |range| range.least), most: value });
            }
            has_ended = passing.is_some() && !passes;
        }
        term.needs = passing.unwrap_or(Interval { least: 1, most: 0 });
        term.set_in(&mut self.state, term.needs.least);
        Some(term)
    }

    /// Adds the sums of the body, whose spans start here. Returns the fields that it assigns a constant.
    fn add_body(&mut self, anatomy: &Anatomy, mut start: usize) -> Option<Vec<Range<usize>>> {
        let mut assigned = Vec::new();
        for &(end, sum) in &anatomy.writes {
            // A sum has read its field just before. Any other read could decide what is stored.
            let spans = &anatomy.spans[std::mem::replace(&mut start, end + 1)..=end];
            let field = only_span(spans).filter(|field| !field.is_empty() && !assigned.contains(field))?;
            let position = self.term(field.clone()).filter(|_| spans.len() == 1 + usize::from(sum.is_some()))?;
            let term = &mut self.terms[position];
            // Only the end of a rule must be within the range, so an earlier sum must always have room.
            let has_room = term.needs.is_within(term.room);
            match sum {
                Some(Sum { result: None, .. }) => {}
                Some(Sum { result: Some(result), most, width }) if width == field.len() && has_room => {
                    // The survey began from zero, and has kept the low bits of the sums so far.
                    let kept = term.amount & bits::mask(width) as i64;
                    term.amount = term.amount.checked_add(result.checked_sub(kept)?)?;
                    let codes = Interval { least: 0, most: most as i64 };
                    term.room = Interval::of_width(width).and(codes.before_adding(term.amount));
                }
                // It adds a constant only if the guard allows one old value.
                None if term.needs.least == term.needs.most && has_room => assigned.push(field),
                _ => return None,
            }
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
fn only_span(spans: &[(Range<usize>, bool)]) -> Option<Range<usize>> {
    let field = spans.first().map_or(0..0, |(span, _)| span.clone());
    spans.iter().all(|(span, _)| *span == field).then_some(if field.is_empty() { 0..0 } else { field })
}
