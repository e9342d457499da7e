//! Roots that need no dictionaries, for a machine whose rules all add constants to fields.
//!
//! Its states are one state plus some sum of those rules, so a few of the fields decide all the others, as the
//! invariants of a net say. If those few fit in a word, they are the root. A step then adds a constant to the root.

use std::ops::Range;

use crate::base::{Column, LaneSet};
use crate::program::Footprint;
use crate::program::arithmetic::Arithmetic;
use crate::state::encoding::bits;

/// What is known of the steps between stored states.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rules<'a> {
    pub(crate) fields: &'a [Range<usize>],
    pub(crate) footprints: &'a [Option<Footprint>],
}

pub(super) struct Linear {
    /// From the lowest bits of the root up.
    kept: Vec<Kept>,
    /// The words of a state are these plus a multiple of each field that is kept, modulo `2^64`.
    base: Vec<u64>,
}

struct Kept {
    /// Where it lies in a state, and in the root.
    bits: Range<usize>,
    shift: usize,
    /// Each word that depends on it, with the multiplier.
    multipliers: Vec<(usize, u64)>,
}

/// A change to each field, modulo `2^128`. Halving spoils the top bits, and only the low 64 are used.
type Vector = Vec<u128>;

impl Linear {
    /// For the states that these rules reach from one, if they have such roots.
    pub(super) fn new(Rules { fields, footprints }: Rules, state: &[u64]) -> Option<Self> {
        let rules: Vec<_> = footprints.iter().map(|it| it.as_ref()?.complete_arithmetic()).collect::<Option<_>>()?;
        let rules = Vec::from_iter(rules.into_iter().filter(|rule| rule.can_be_taken()));
        let mut basis = basis(fields, &rules).filter(|basis| !basis.is_empty())?;
        basis.sort_by_key(|&(field, _)| field);
        let mut linear = Linear { kept: Vec::new(), base: state.to_vec() };
        for (field, vector) in basis {
            let mut words = vec![0_u64; state.len()];
            for (bits, &change) in fields.iter().zip(&vector) {
                words[bits.start / 64] = words[bits.start / 64].wrapping_add((change as u64) << (bits.start % 64));
            }
            let (bits, shift) = (fields[field].clone(), linear.bits());
            let value = bits::get(state, bits.start, bits.len());
            linear
                .base
                .iter_mut()
                .zip(&words)
                .for_each(|(base, times)| *base = base.wrapping_sub(times.wrapping_mul(value)));
            let multipliers = words.into_iter().enumerate().filter(|&(_, times)| times != 0).collect();
            linear.kept.push(Kept { bits, shift, multipliers });
        }
        // Nothing then rests on the elimination.
        rules.iter().all(|rule| linear.follows(rule)).then_some(linear)
    }

    /// The width of a root.
    pub(super) fn bits(&self) -> usize {
        self.fields().last().map_or(0, |last| last.end)
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = Range<usize>> {
        self.kept.iter().map(|kept| kept.shift..kept.shift + kept.bits.len())
    }

    /// What a step of a rule adds to the root.
    pub(super) fn offset(&self, rule: &Arithmetic) -> u64 {
        self.changes(rule).fold(0, |offset, (kept, amount)| offset.wrapping_add(amount << kept.shift))
    }

    fn changes(&self, rule: &Arithmetic) -> impl Iterator<Item = (&Kept, u64)> {
        let kept = |bits: &Range<usize>| self.kept.iter().find(|kept| kept.bits == *bits);
        rule.terms.iter().filter_map(move |term| Some((kept(&term.bits)?, term.amount as u64)))
    }

    /// Whether what a rule adds to the root makes it add the right amount to each word.
    fn follows(&self, rule: &Arithmetic) -> bool {
        let mut words = vec![0_u64; self.base.len()];
        rule.offsets().into_iter().for_each(|(word, offset)| words[word] = offset);
        for (kept, amount) in self.changes(rule) {
            kept.multipliers
                .iter()
                .for_each(|&(k, times)| words[k] = words[k].wrapping_sub(times.wrapping_mul(amount)));
        }
        words.iter().all(|&rest| rest == 0)
    }

    #[inline(always)]
    pub(super) fn decode(&self, roots: &[u64], states: &mut [Column]) {
        states.iter_mut().zip(&self.base).for_each(|(column, &base)| column.0[..roots.len()].fill(base));
        for kept in &self.kept {
            let (shift, mask) = (kept.shift, bits::mask(kept.bits.len()) as u32);
            for &(word, times) in &kept.multipliers {
                for (word, &root) in states[word].0.iter_mut().zip(roots) {
                    *word = word.wrapping_add(u64::from((root >> shift) as u32 & mask).wrapping_mul(times));
                }
            }
        }
    }

    /// Puts the roots of some lanes in the first rows, and returns the rows whose states have none.
    pub(super) fn encode(&self, states: &[Column], lanes: &[u8], roots: &mut Column) -> LaneSet {
        let (mut refused, mut rests) = (LaneSet::first(lanes.len()), Vec::new());
        for (row, (root, &lane)) in roots.0.iter_mut().zip(lanes).enumerate() {
            let word = |k: usize| states[k].0[usize::from(lane)];
            rests.clear();
            rests.extend(self.base.iter().enumerate().map(|(k, &base)| word(k).wrapping_sub(base)));
            *root = 0;
            for Kept { bits, shift, multipliers } in &self.kept {
                let value = word(bits.start / 64) >> (bits.start % 64) & bits::mask(bits.len());
                multipliers.iter().for_each(|&(k, times)| rests[k] = rests[k].wrapping_sub(times.wrapping_mul(value)));
                *root |= value << shift;
            }
            if rests.iter().all(|&rest| rest == 0) {
                refused.remove(row as u8);
            }
        }
        refused
    }
}

/// The fields to keep, each with how all fields change if it gains one and the other kept ones stay. It is Gauss-Jordan
/// elimination with odd pivots, since those have inverses. `None` if they do not fit in a word.
fn basis(fields: &[Range<usize>], rules: &[&Arithmetic]) -> Option<Vec<(usize, Vector)>> {
    let (mut basis, mut width) = (Vec::<(usize, Vector)>::new(), 0);
    let eliminate = |vector: &mut Vector, (field, own): &(usize, Vector)| {
        let times = vector[*field];
        if times != 0 {
            vector.iter_mut().zip(own).for_each(|(change, own)| *change = change.wrapping_sub(own.wrapping_mul(times)));
        }
    };
    for rule in rules {
        let mut vector = vec![0; fields.len()];
        for term in rule.terms.iter().filter(|term| term.amount != 0) {
            let field = fields.binary_search_by_key(&(term.bits.start, term.bits.end), |it| (it.start, it.end)).ok()?;
            vector[field] = i128::from(term.amount) as u128;
        }
        basis.iter().for_each(|own| eliminate(&mut vector, own));
        let zeros = |field: usize| (vector[field] as u64).trailing_zeros();
        let pivot = (0..fields.len()).min_by_key(|&field| (zeros(field), fields[field].len()))?;
        let halvings = zeros(pivot);
        if halvings == u64::BITS {
            continue;
        }
        let times = inverse(vector[pivot] >> halvings);
        let own = (pivot, Vec::from_iter(vector.iter().map(|change| (change >> halvings).wrapping_mul(times))));
        basis.iter_mut().for_each(|(_, vector)| eliminate(vector, &own));
        basis.push(own);
        width += fields[pivot].len();
        if width > u64::BITS as usize {
            return None;
        }
    }
    Some(basis)
}

/// Of an odd number, by Newton's method, which doubles the bits that are right. The first three are.
fn inverse(odd: u128) -> u128 {
    (0..6).fold(odd, |guess, _| guess.wrapping_mul(2_u128.wrapping_sub(odd.wrapping_mul(guess))))
}
