//! Made-up states, which need not be reachable.
//!
//! A search cannot draw an example of an outcome that wrong code never gives, such as a property that is false.
//! Among made-up states such outcomes are common, and lowered code must be right there too.

use std::ops::Range;

use crate::base::{Column, LANES, mix};
use crate::program::Outline;
use crate::state::encoding::{Bounds, Layout, bits};

/// Each probe takes one of these as `n`, and replaces about one field in `n`. So some are nearly real, and some are
/// wild.
const ODDS: [u64; 4] = [1, 2, 6, 24];

/// Makes states quickly, by dealing out the fields of one block of random states in other combinations.
pub(crate) struct Probes {
    pool: Vec<Column>,
    /// Each field, as the words that it lies in and its bits in each.
    fields: Vec<Vec<(usize, u64)>>,
}

impl Probes {
    /// A machine built at run time has no layout. Its fields take any bits, and if it declares none, each byte does.
    pub(crate) fn new(outline: &Outline) -> Self {
        let typed = outline.layout.map_or(Vec::new(), |layout| layout.leaves(Bounds::Full, 0));
        let untyped = match outline.layout {
            Some(_) => Vec::new(),
            None if outline.fields.is_empty() => pieces(&(0..outline.bits), 8).collect(),
            None => outline.fields.iter().flat_map(|field| pieces(field, 64)).collect(),
        };
        let mut pool = vec![Column::ZERO; outline.words()];
        let (mut random, mut states) = (Random(0), vec![0; LANES * pool.len()]);
        for state in states.chunks_mut(pool.len()) {
            typed.iter().for_each(|&(field, bounds, at)| random.fill(field, bounds, state, at));
            for field in &untyped {
                bits::set_wide(state, field.start, field.len(), random.integer((0, bits::mask(field.len()).into())));
            }
        }
        Column::load(&mut pool, &states);
        let masks = |Range { start, end }: Range<usize>| {
            let mask = |k: usize| (k, bits::mask(end - 64 * k) & !bits::mask(start.saturating_sub(64 * k)));
            (start / 64..end.div_ceil(64)).map(mask).collect()
        };
        let spans = typed.into_iter().map(|(field, bounds, start)| start..start + field.width(bounds));
        Probes { pool, fields: spans.chain(untyped).map(masks).collect() }
    }

    /// So many states, end to end, each made from one of `real` by giving some of its fields other values.
    pub(super) fn near(&self, real: &[Vec<u64>], count: usize) -> Vec<u64> {
        let Some(first) = real.first() else { return Vec::new() };
        let mut random = Random(first.iter().copied().fold(real.len() as u64, mix));
        let probe = |turn: usize| {
            let mut state = real[random.below(real.len() as u64) as usize].clone();
            for field in &self.fields {
                if random.below(ODDS[turn % ODDS.len()]) == 0 {
                    let lane = random.below(LANES as u64) as usize;
                    field.iter().for_each(|&(k, mask)| state[k] = state[k] & !mask | self.pool[k].0[lane] & mask);
                }
            }
            state
        };
        (0..count).flat_map(probe).collect()
    }

    /// A whole block of states.
    #[inline(always)]
    pub(crate) fn block(&self, seed: u64) -> Vec<Column> {
        let (mut block, mut random) = (vec![Column::ZERO; self.pool.len()], Random(mix(seed, 1)));
        for field in &self.fields {
            let turn = random.below(LANES as u64) as usize;
            for &(k, mask) in field {
                let ((front, back), (first, last)) =
                    (block[k].0.split_at_mut(LANES - turn), self.pool[k].0.split_at(turn));
                for (words, others) in [(front, last), (back, first)] {
                    words.iter_mut().zip(others).for_each(|(word, other)| *word |= other & mask);
                }
            }
        }
        block
    }
}

fn pieces(field: &Range<usize>, width: usize) -> impl Iterator<Item = Range<usize>> {
    field.clone().step_by(width).map(move |start| start..field.end.min(start + width))
}

/// Valid codes from all of a type's values.
pub(crate) fn random_states(layout: &Layout, seed: u64) -> impl Iterator<Item = Vec<u64>> {
    let mut random = Random(mix(seed, 0));
    std::iter::repeat_with(move || {
        let mut state = vec![0; layout.width(Bounds::Full).div_ceil(64).max(1)];
        random.fill(layout, Bounds::Full, &mut state, 0);
        state
    })
}

struct Random(u64);

impl Random {
    fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(1);
        mix(0, self.0)
    }

    fn below(&mut self, end: u64) -> u64 {
        ((u128::from(self.word()) * u128::from(end)) >> 64) as u64
    }

    /// Sets the bits of some value, which must be zero.
    fn fill(&mut self, layout: &Layout, bounds: Bounds, words: &mut [u64], at: usize) {
        let width = layout.width(bounds);
        match *layout {
            Layout::Bool | Layout::Id { .. } => bits::set(words, at, width, self.below(layout.count(bounds))),
            Layout::Int { .. } => bits::set_wide(words, at, width, self.integer(layout.limits(bounds))),
            Layout::Option(payload) if self.below(3) > 0 => {
                bits::set(words, at, 1, 1);
                self.fill(payload, bounds, words, at + 1);
            }
            Layout::Option(_) => {}
            Layout::Array { item, len, .. } => {
                (0..len).for_each(|k| self.fill(item, bounds, words, at + k * item.width(bounds)));
            }
            Layout::Set(_) => {
                let density = self.below(4);
                (0..width).for_each(|k| bits::set(words, at + k, 1, u64::from(self.below(3) < density)));
            }
            Layout::Channel { item, capacity, .. } => {
                let (len, stride) = (self.below(capacity as u64 + 1), item.width(bounds));
                let mut items = vec![vec![0; stride.div_ceil(64)]; len as usize];
                items.iter_mut().for_each(|code| self.fill(item, bounds, code, 0));
                layout.arrange(bounds, &mut items);
                for (k, code) in items.iter().enumerate() {
                    code.iter().enumerate().for_each(|(w, &word)| bits::set(words, at + k * stride + 64 * w, 64, word));
                }
                bits::set(words, at + capacity * stride, width - capacity * stride, items.len() as u64);
            }
            Layout::Tuple(_) | Layout::Struct(_) | Layout::Enum(_) => {
                let tag = self.below(layout.variants().len() as u64);
                bits::set(words, at + layout.tag_offset(), layout.tag_width(), tag);
                for (_, part, bounds, offset) in layout.parts(bounds, tag as usize) {
                    self.fill(part, bounds, words, at + offset);
                }
            }
        }
    }

    /// The code of an integer. Faults and carries happen near the ends and near zero, so half are there.
    fn integer(&mut self, (low, high): (i128, i128)) -> u128 {
        let (span, any) = (high.abs_diff(low), u128::from(self.word()) << 64 | u128::from(self.word()));
        match [0, span, low.min(0).unsigned_abs()].get(self.below(6) as usize) {
            Some(edge) => edge.saturating_add_signed(i128::from(self.below(7)) - 3).min(span),
            None => span.checked_add(1).map_or(any, |count| any % count),
        }
    }
}
