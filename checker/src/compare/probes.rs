//! Made-up states, which need not be reachable.
//!
//! A search cannot draw an example of an outcome that wrong code never gives, such as a property that is false.
//! Among made-up states such outcomes are common, and lowered code must be right there too.

use std::ops::Range;

use crate::encoding::{Bounds, Layout, bits, mix};
use crate::program::{Column, LANES};

/// A probe has each field replaced with one of these odds against, so that some are nearly real and some are wild.
const ODDS: [u64; 4] = [1, 2, 6, 24];

/// So many states, end to end, each made from one of `real` by giving some of its fields other values.
pub(super) fn near(layout: &'static Layout, real: &[Vec<u64>], count: usize) -> Vec<u64> {
    let Some(first) = real.first().filter(|_| count > 0) else { return Vec::new() };
    let mut random = Random(first.iter().copied().fold(real.len() as u64, mix));
    let fields = fields(layout, Bounds::Full, 0);
    let probe = |turn: usize| {
        let mut state = real[random.below(real.len() as u64) as usize].clone();
        for &(field, bounds, at) in &fields {
            if random.below(ODDS[turn % ODDS.len()]) == 0 {
                (at..at + field.width(bounds)).for_each(|bit| state[bit / 64] &= !(1 << (bit % 64)));
                random.fill(field, bounds, &mut state, at);
            }
        }
        state
    };
    (0..count).flat_map(probe).collect()
}

/// Makes blocks of states quickly, by dealing out the fields of one random block in other combinations.
pub(super) struct Shuffler {
    pool: Vec<Column>,
    fields: Vec<Range<usize>>,
}

impl Shuffler {
    pub(super) fn new(layout: &'static Layout, words: usize, seed: u64) -> Self {
        let mut pool = vec![Column::ZERO; words];
        Column::load(&mut pool, &random_states(layout, seed).take(LANES).flatten().collect::<Vec<_>>());
        let fields = fields(layout, Bounds::Full, 0).into_iter();
        Shuffler { pool, fields: fields.map(|(field, bounds, at)| at..at + field.width(bounds)).collect() }
    }

    pub(super) fn block(&self, seed: u64) -> Vec<Column> {
        let (mut block, mut random) = (vec![Column::ZERO; self.pool.len()], Random(mix(seed, 1)));
        for field in self.fields.iter().filter(|field| !field.is_empty()) {
            let turn = random.below(LANES as u64) as usize;
            for k in field.start / 64..field.end.div_ceil(64) {
                let mask = bits::mask(field.end - 64 * k) & !bits::mask(field.start.saturating_sub(64 * k));
                let mut turned = self.pool[k].0;
                turned.rotate_left(turn);
                block[k].0.iter_mut().zip(turned).for_each(|(word, other)| *word |= other & mask);
            }
        }
        block
    }
}

/// The type and offset of each of the smallest parts that can take any of their values, whatever the others hold.
fn fields(layout: &'static Layout, bounds: Bounds, at: usize) -> Vec<(&'static Layout, Bounds, usize)> {
    match *layout {
        Layout::Struct(_) | Layout::Tuple(_) => {
            let parts = layout.parts(bounds, 0).into_iter();
            parts.flat_map(|(_, part, bounds, offset)| fields(part, bounds, at + offset)).collect()
        }
        Layout::Array { item, len, .. } => {
            (0..len).flat_map(|k| fields(item, bounds, at + k * item.width(bounds))).collect()
        }
        _ => vec![(layout, bounds, at)],
    }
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
        self.word() % end.max(1)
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
            Layout::Channel { item, capacity, sorted } => {
                let (len, stride) = (self.below(capacity as u64 + 1), item.width(bounds));
                let mut items = vec![vec![0; stride.div_ceil(64)]; len as usize];
                items.iter_mut().for_each(|code| self.fill(item, bounds, code, 0));
                if sorted {
                    items.sort_by(|a, b| a.iter().rev().cmp(b.iter().rev()));
                }
                for (k, code) in items.iter().enumerate() {
                    code.iter().enumerate().for_each(|(w, &word)| bits::set(words, at + k * stride + 64 * w, 64, word));
                }
                bits::set(words, at + capacity * stride, width - capacity * stride, len);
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
