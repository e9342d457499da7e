//! A tree of one level, whose parts are any sets of bits: SPIN's collapse compression (Holzmann, 1997).
//!
//! Each *component* numbers its values as they turn up, and a root has the code of each. Components are meant to have
//! few values, so that a search can keep tables by their numbers and seldom come here. So a lock is fast enough.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, RwLock};

use super::codes::{self, FreeBits};
use crate::base::{Budget, Column, LaneSet, OutOfMemory, unpoisoned};
use crate::store::interner::Interner;

/// The most values of a component. One more than a number then fits in 16 bits.
const MOST_VALUES: usize = u16::MAX as usize;

/// What the components of a tree will be.
pub(crate) struct Division {
    /// For each, a state in which just its bits are set, and about how many values it has.
    pub(crate) parts: Vec<(Vec<u64>, f64)>,
    /// A state. Any that has a root has the same bits outside the components.
    pub(crate) base: Vec<u64>,
    /// The bits of a root, which must be at least one for each component.
    pub(crate) width: u32,
}

pub(crate) struct Components {
    parts: Vec<Component>,
    /// For each word, the bits outside the components, and their values.
    rest: Vec<(u64, u64)>,
    free: FreeBits,
}

struct Component {
    /// Each word that it lies in, with its bits there.
    words: Vec<(usize, u64)>,
    /// The bits that its codes use.
    mask: AtomicU64,
    values: RwLock<Interner>,
}

impl Components {
    pub(super) fn new(Division { parts, base, width }: Division, budget: &Arc<Budget>) -> Result<Self, OutOfMemory> {
        let outside = |k: usize| parts.iter().fold(u64::MAX, |outside, (bits, _)| outside & !bits[k]);
        let rest = base.iter().enumerate().map(|(k, word)| (outside(k), word & outside(k))).collect();
        let (free, share) = (FreeBits::new(width), width / parts.len() as u32);
        let component = |(bits, values): (Vec<u64>, f64)| {
            let words = Vec::from_iter(bits.into_iter().enumerate().filter(|&(_, bits)| bits != 0));
            let mask = free.take((values.log2().ceil() as u32).clamp(1, share)).into();
            Ok(Component { values: Interner::new(words.len(), budget)?.into(), words, mask })
        };
        Ok(Components { parts: parts.into_iter().map(component).collect::<Result<_, OutOfMemory>>()?, rest, free })
    }

    pub(super) fn free(&self) -> &FreeBits {
        &self.free
    }

    /// Lets roots take all of a word.
    pub(super) fn widen(&mut self) {
        self.free.widen(u64::BITS);
    }

    /// How many values a component has.
    pub(crate) fn values(&self, part: usize) -> usize {
        unpoisoned(self.parts[part].values.read()).len()
    }

    /// Gives a state a component's value with this number.
    pub(crate) fn load(&self, part: usize, number: usize, state: &mut [u64]) {
        let Component { words, values, .. } = &self.parts[part];
        for (&(k, bits), word) in words.iter().zip(unpoisoned(values.read()).value(number as u32)) {
            state[k] = state[k] & !bits | word;
        }
    }

    /// The number and the code of a component's value in a state, unless it can never have them.
    pub(crate) fn code(
        &self,
        part: usize,
        state: &[u64],
        value: &mut Vec<u64>,
    ) -> Result<Option<(u32, u64)>, OutOfMemory> {
        let component = &self.parts[part];
        value.clear();
        value.extend(component.words.iter().map(|&(k, bits)| state[k] & bits));
        let mut values = unpoisoned(component.values.write());
        let number = self.number(&mut values, &component.mask, value)?;
        Ok(number.map(|number| (number, codes::spread(number.into(), self.mask(part)))))
    }

    /// The bits that a component's codes use so far.
    #[inline(always)]
    pub(crate) fn mask(&self, part: usize) -> u64 {
        self.parts[part].mask.load(Relaxed)
    }

    #[inline(always)]
    fn number(&self, values: &mut Interner, mask: &AtomicU64, value: &[u64]) -> Result<Option<u32>, OutOfMemory> {
        match values.find(value) {
            None if values.len() == MOST_VALUES => Ok(self.free.refuse()),
            None => self.free.make_room(mask, values.len()).map(|_| values.number(value)).transpose(),
            known => Ok(known),
        }
    }

    /// Puts a component's number in each of the first roots into that lane of `numbers`.
    #[inline(always)]
    pub(crate) fn read_numbers(&self, part: usize, lanes: usize, roots: &[u64], numbers: &mut Column) {
        codes::read_numbers(self.mask(part), lanes, roots, numbers);
    }

    #[inline(always)]
    pub(super) fn decode(&self, lanes: usize, roots: &Column, numbers: &mut Column, states: &mut [Column]) {
        states.iter_mut().zip(&self.rest).for_each(|(column, &(_, word))| column.0[..lanes].fill(word));
        for (part, Component { words, values, .. }) in self.parts.iter().enumerate() {
            self.read_numbers(part, lanes, &roots.0, numbers);
            let values = unpoisoned(values.read());
            for (position, &(k, _)) in words.iter().enumerate() {
                let all = &values.all()[position..];
                for (word, &number) in states[k].0[..lanes].iter_mut().zip(&numbers.0) {
                    *word |= all[number as usize * words.len()];
                }
            }
        }
    }

    /// Puts the roots of some lanes in the first rows, which must be zero. Returns the rows whose states have none.
    pub(super) fn encode(&self, states: &[Column], lanes: &[u8], roots: &mut Column) -> Result<LaneSet, OutOfMemory> {
        let (mut coded, mut numbers, mut value) = (LaneSet::first(lanes.len()), Column::ZERO, vec![0; states.len()]);
        let rows = || (0..=u8::MAX).zip(lanes.iter().map(|&lane| usize::from(lane)));
        for (column, &(bits, word)) in states.iter().zip(&self.rest) {
            for (row, _) in rows().filter(|&(_, lane)| column.0[lane] & bits != word) {
                self.free.refuse().unwrap_or_else(|| coded.remove(row));
            }
        }
        for Component { words, mask, values } in &self.parts {
            let (mut values, mut last) = (unpoisoned(values.write()), None);
            for (row, lane) in rows() {
                // Neighbours often have the same value, which then needs no hash.
                let mut flips = u64::from(row == 0);
                for (own, &(k, bits)) in value.iter_mut().zip(words) {
                    flips |= std::mem::replace(own, states[k].0[lane] & bits) ^ states[k].0[lane] & bits;
                }
                if flips != 0 {
                    last = self.number(&mut values, mask, &value[..words.len()])?;
                }
                numbers.0[usize::from(row)] = last
                    .unwrap_or_else(|| {
                        coded.remove(row);
                        0
                    })
                    .into();
            }
            codes::add_codes(mask.load(Relaxed), lanes.len(), &numbers, roots);
        }
        Ok(LaneSet::first(lanes.len()).without(coded))
    }

    /// What the values take.
    pub(super) fn bytes(&self) -> usize {
        self.parts.iter().map(|part| size_of_val(unpoisoned(part.values.read()).all())).sum()
    }

    /// The bits that the codes of each component use.
    pub(super) fn masks(&self) -> impl Iterator<Item = u64> {
        (0..self.parts.len()).map(|part| self.mask(part))
    }
}
