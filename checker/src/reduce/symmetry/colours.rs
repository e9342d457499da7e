//! Colours each party by a hash of how it appears in a state. A renaming moves the colours with the parties.
//!
//! A collision only leaves more ties to try, so it cannot merge two states or split one.

use crate::base::mix;
use crate::state::encoding::{bits, bits_for};
use crate::state::parties::{Party, Piece, Shape, members};

#[derive(Default)]
pub(super) struct Painter {
    /// Each appearance of a party, with a hash of what surrounds it.
    mentions: Vec<(Party, u64)>,
}

impl Painter {
    /// Adds to each colour the surroundings of its party, the colours of other parties included.
    pub(super) fn refine(&mut self, shape: &Shape, state: &[u64], colours: &mut [u64]) {
        self.mentions.clear();
        self.describe(shape, state, 0, colours);
        colours.iter_mut().for_each(|colour| *colour = mix(0, *colour));
        for &(party, surroundings) in &self.mentions {
            colours[party] = colours[party].wrapping_add(mix(1, surroundings));
        }
    }

    /// A hash of a value, with colours in place of parties.
    fn describe(&mut self, shape: &Shape, words: &[u64], start: usize, colours: &[u64]) -> u64 {
        let mut whole = 0;
        for (offset, piece) in &shape.0 {
            let (at, earlier) = (start + offset, self.mentions.len());
            let mut hash = 0u64;
            match piece {
                Piece::Fixed { width } => hash = bits::get(words, at, *width),
                Piece::Id { width, first } => {
                    let party = first + bits::get(words, at, *width) as usize;
                    self.mentions.push((party, 0));
                    hash = colours[party];
                }
                Piece::Row { parties, stride, item } => {
                    for (k, party) in parties.clone().enumerate() {
                        hash = hash.wrapping_add(self.item(
                            item,
                            (words, at + k * stride),
                            colours,
                            colours[party],
                            Some(party),
                        ));
                    }
                }
                Piece::Choice { tag_at, tag_width, variants } => {
                    let tag = bits::get(words, at + tag_at, *tag_width);
                    hash = self.item(&variants[tag as usize], (words, at), colours, tag, None);
                }
                Piece::Set { codes, item } => {
                    for code in members(codes, words, at) {
                        hash = hash.wrapping_add(self.item(item, (&[code], 0), colours, 0, None));
                    }
                }
                Piece::Channel { capacity, stride, sorted, item } => {
                    for k in 0..bits::get(words, at + capacity * stride, bits_for(*capacity as u128)) as usize {
                        let position = if *sorted { 0 } else { k as u64 };
                        hash = hash.wrapping_add(self.item(item, (words, at + k * stride), colours, position, None));
                    }
                }
            }
            self.surround(earlier, *offset as u64);
            whole = mix(whole, hash);
        }
        whole
    }

    /// `describe`, for an item with a label. Its owner and the parties in it learn of the whole item.
    fn item(
        &mut self,
        shape: &Shape,
        (words, at): (&[u64], usize),
        colours: &[u64],
        label: u64,
        owner: Option<Party>,
    ) -> u64 {
        let earlier = self.mentions.len();
        let hash = mix(self.describe(shape, words, at, colours), label);
        if let Some(owner) = owner {
            // A party that names itself differs from one that names another of its colour.
            self.mentions[earlier..].iter_mut().for_each(|(party, hash)| *hash ^= u64::from(*party == owner));
            self.mentions.push((owner, 0));
        }
        self.surround(earlier, hash);
        hash
    }

    fn surround(&mut self, earlier: usize, context: u64) {
        self.mentions[earlier..].iter_mut().for_each(|(_, hash)| *hash = mix(*hash, context));
    }
}
