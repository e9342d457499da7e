//! The tables of one component, with a row for each of its values.
//!
//! Rows are added between levels, since a level has only values that the one before it found. Where a step leads is
//! filled in when it is first taken, so no value is numbered that no state has.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, AtomicU64};

use crate::base::{Budget, LANES, LaneSet, Lease, OutOfMemory};
use crate::program::arithmetic::{self, Term, effect};
use crate::program::{NO, YES};
use crate::state::encoding::bits;

/// There is room for so many codes for each value. The steps to any further ones are worked out anew until the level ends.
const CODES_A_VALUE: usize = 4;
const FIRST_VALUES: usize = 64;

/// A bit for each of 256 instances, in the type that has the vector operations.
pub(crate) type Chunk = LaneSet;

/// The instances of a chunk that a value allows, and those of them that it also has room for.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Guards {
    pub(crate) enabled: Chunk,
    pub(crate) with_room: Chunk,
}

pub(crate) struct Part {
    /// For each instance, its terms on this component, and the number of their effect if they have any.
    pub(crate) terms: Vec<Vec<Term>>,
    pub(crate) effect_numbers: Vec<Option<u16>>,
    pub(crate) effects: usize,
    /// For each value, and then each chunk.
    pub(crate) guards: Vec<Guards>,
    /// For each value and then each effect, one more than the number of the value that it leads to, once that is known.
    pub(crate) next: Vec<AtomicU16>,
    /// The code of each value that a step leads to. There is room for values that a level adds.
    pub(crate) codes: Vec<AtomicU64>,
    len: usize,
    capacity: usize,
    /// Each field, in order, with the instances that have a term on it.
    fields: Vec<(Range<usize>, Vec<usize>)>,
    /// The guards of the base, from which those of most values differ little.
    base: Vec<Guards>,
    lease: Lease,
}

impl Part {
    pub(super) fn new(terms: Vec<Vec<Term>>, base: &[u64], budget: &Arc<Budget>) -> Self {
        let (mut effects, mut fields) = (HashMap::new(), BTreeMap::<_, Vec<_>>::new());
        let number = |own: &Vec<Term>| {
            let new = effects.len() as u16;
            Some(effect(own)).filter(|effect| !effect.is_empty()).map(|effect| *effects.entry(effect).or_insert(new))
        };
        let effect_numbers = terms.iter().map(number).collect();
        let mut guards = vec![Guards::default(); terms.len().div_ceil(LANES)];
        for (instance, own) in terms.iter().enumerate() {
            own.iter().for_each(|term| fields.entry((term.bits.start, term.bits.end)).or_default().push(instance));
            evaluate(&mut guards, instance, own, base);
        }
        Part {
            terms,
            effect_numbers,
            effects: effects.len(),
            guards: Vec::new(),
            next: Vec::new(),
            codes: Vec::new(),
            len: 0,
            capacity: 0,
            fields: fields.into_iter().map(|((start, end), instances)| (start..end, instances)).collect(),
            base: guards,
            lease: budget.empty_lease(),
        }
    }

    /// Its values so far.
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn bytes_a_value(&self) -> usize {
        size_of_val(&self.base[..]) + size_of::<AtomicU16>() * self.effects + CODES_A_VALUE * size_of::<u64>()
    }

    /// Makes room for so many values in all.
    pub(super) fn reserve(&mut self, values: usize) -> Result<(), OutOfMemory> {
        if values > self.capacity {
            let (capacity, len) = ((values + values / 2).max(FIRST_VALUES), self.len());
            self.lease.extend((capacity - self.capacity) * self.bytes_a_value())?;
            self.guards.try_reserve_exact((capacity - len) * self.base.len())?;
            self.next.try_reserve_exact((capacity - len) * self.effects)?;
            self.codes.try_reserve_exact(CODES_A_VALUE * capacity - self.codes.len())?;
            self.codes.resize_with(CODES_A_VALUE * capacity, AtomicU64::default);
            self.capacity = capacity;
        }
        Ok(())
    }

    /// Adds the row of the value that a state has, which is otherwise the base. Sets the bits that differ in `varied`.
    pub(super) fn push(&mut self, base: &[u64], state: &[u64], varied: &mut [u64]) {
        let (row, mut done) = (self.guards.len(), 0);
        self.guards.extend(&self.base);
        for (k, flips) in base.iter().zip(state).map(|(base, word)| base ^ word).enumerate() {
            varied[k] |= flips;
            for bit in bits::ones(flips).map(|bit| 64 * k + bit) {
                if bit >= done {
                    let (field, instances) = &self.fields[self.fields.partition_point(|(field, _)| field.end <= bit)];
                    instances.iter().for_each(|&it| evaluate(&mut self.guards[row..], it, &self.terms[it], state));
                    done = field.end;
                }
            }
        }
        self.len += 1;
        self.next.resize_with(self.len() * self.effects, AtomicU16::default);
    }
}

/// Sets the bits of an instance in a row, by its terms.
#[inline(always)]
fn evaluate(row: &mut [Guards], instance: usize, terms: &[Term], state: &[u64]) {
    let (Guards { enabled, with_room }, mark) = (&mut row[instance / LANES], arithmetic::mark(terms, state));
    bits::replace(&mut enabled.0, instance % LANES, 1, u64::from(mark != NO));
    bits::replace(&mut with_room.0, instance % LANES, 1, u64::from(mark == YES));
}
