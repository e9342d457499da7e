//! What a machine declares of one rule.

use std::collections::BTreeMap;
use std::ops::{Bound, Range, RangeBounds};

use crate::program::Footprint;
use crate::program::arithmetic::{Arithmetic, Interval, Term, WIDEST_NUMBER};
use crate::state::encoding::bits;

/// The bits of a state that a rule may read and write.
///
/// A search then runs the rule on those words alone, learns where it is enabled without running it, and passes over
/// successors that independent rules reach in another order.
///
/// A rule that declares only [`needs`](Self::needs) and [`adds`](Self::adds) is taken to be just that: it is enabled
/// wherever all its needs are met, and its successor is the sum. Searches of such rules are the fastest. The fields of
/// those two methods have up to 32 bits, lie within one word, and do not overlap unless they are the same.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Access {
    tested: Vec<Range<usize>>,
    read: Vec<Range<usize>>,
    written: Vec<Range<usize>>,
    /// By the start and the end of each field.
    terms: BTreeMap<(usize, usize), Term>,
}

impl Access {
    /// That of a rule which is always enabled, and changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// These bits may decide whether the rule is enabled. It may also read them.
    pub fn tests(mut self, bits: Range<usize>) -> Self {
        self.tested.push(bits);
        self
    }

    /// Once the rule is enabled, these bits may decide what it does.
    pub fn reads(mut self, bits: Range<usize>) -> Self {
        self.read.push(bits);
        self
    }

    /// The rule may change these bits. It may also read them once it is enabled.
    pub fn writes(mut self, bits: Range<usize>) -> Self {
        self.written.push(bits);
        self
    }

    /// The rule is disabled unless these bits, as a number, have one of these values.
    pub fn needs(mut self, bits: Range<usize>, values: impl RangeBounds<u32>) -> Self {
        let term = self.term(bits);
        term.needs = term.needs.and(interval(values));
        self
    }

    /// The rule adds an amount to these bits, as a number, if they have one of the values in `room`.
    ///
    /// With any other value, or if the sum does not fit in the bits, its step must be [`Step::NoRoom`](super::Step).
    pub fn adds(mut self, bits: Range<usize>, amount: i64, room: impl RangeBounds<u32>) -> Self {
        let term = self.term(bits);
        (term.room, term.amount) = (term.room.and(interval(room)), term.amount.saturating_add(amount));
        self
    }

    fn term(&mut self, bits: Range<usize>) -> &mut Term {
        self.terms.entry((bits.start, bits.end)).or_insert(Term::idle(bits))
    }

    /// It is an error, with that range, if one lies beyond a state of this width or cannot be read as a number.
    pub(super) fn footprint(self, width: usize) -> Result<Footprint, Range<usize>> {
        let Access { mut tested, mut read, mut written, terms } = self;
        let (is_complete, mut end) = (tested.is_empty() && read.is_empty() && written.is_empty(), 0);
        let mut terms = Vec::from_iter(terms.into_values());
        for Term { bits, needs, room, amount } in &mut terms {
            if bits.start < end || !(1..=WIDEST_NUMBER).contains(&bits.len()) || bits.start % 64 + bits.len() > 64 {
                return Err(bits.clone());
            }
            let any = Interval::of_width(bits.len());
            (*room, end) = (room.and(any.before_adding(*amount)), bits.end);
            tested.extend((*needs != any).then(|| bits.clone()));
            if *amount == 0 { &mut read } else { &mut written }.push(bits.clone());
        }
        let touched = mask(tested.iter().chain(&read).chain(&written), width)?;
        let arithmetic = (is_complete || !terms.is_empty()).then_some(Arithmetic { terms, is_complete });
        Ok(Footprint::new(touched, mask(&written, width)?, mask(&tested, width)?, arithmetic))
    }
}

fn interval(values: impl RangeBounds<u32>) -> Interval {
    let end = |bound: Bound<&u32>, inwards: i64, none: u32| match bound {
        Bound::Included(&value) => i64::from(value),
        Bound::Excluded(&value) => i64::from(value) + inwards,
        Bound::Unbounded => none.into(),
    };
    Interval { least: end(values.start_bound(), 1, 0), most: end(values.end_bound(), -1, u32::MAX) }
}

/// The state in which just these bits are set.
pub(super) fn mask<'a>(
    ranges: impl IntoIterator<Item = &'a Range<usize>>,
    width: usize,
) -> Result<Vec<u64>, Range<usize>> {
    let mut words = vec![0; width.div_ceil(64).max(1)];
    for range in ranges {
        if range.end > width || range.start > range.end {
            return Err(range.clone());
        }
        bits::set_all(&mut words, range);
    }
    Ok(words)
}
