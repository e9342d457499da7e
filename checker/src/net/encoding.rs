//! Where the tokens of each place lie in a state.

use std::ops::Range;

use super::structure::Structure;

pub(super) struct Encoding {
    fields: Vec<Range<usize>>,
}

impl Encoding {
    pub(super) fn uniform(net: &Structure, width: usize) -> Self {
        Encoding { fields: (0..net.places.len()).map(|place| place * width..(place + 1) * width).collect() }
    }

    pub(super) fn bits(&self) -> usize {
        self.fields.last().map_or(0, |field| field.end)
    }

    /// The bits that tell how many tokens a place holds.
    pub(super) fn bits_of(&self, place: usize) -> Vec<Range<usize>> {
        vec![self.fields[place].clone()]
    }

    pub(super) fn tokens(&self, place: usize, state: &[u64]) -> i64 {
        let field = &self.fields[place];
        (state[field.start / 64] >> (field.start % 64) & !(u64::MAX << field.len())) as i64
    }

    /// Returns whether there was room.
    pub(super) fn add(&self, place: usize, change: i64, state: &mut [u64]) -> bool {
        let (field, tokens) = (&self.fields[place], self.tokens(place, state) + change);
        state[field.start / 64] = state[field.start / 64].wrapping_add((change as u64) << (field.start % 64));
        tokens >> field.len() == 0
    }
}
