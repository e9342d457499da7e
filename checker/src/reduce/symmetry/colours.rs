//! Colours each party by a hash of how it appears in a state. A renaming moves the colours with the parties.
//!
//! A collision only leaves more ties to try, so it cannot merge two states or split one.

use std::ops::Range;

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
        self.found().for_each(|(party, share)| colours[party] = colours[party].wrapping_add(share));
    }

    /// What `refine` adds to the colours for some of the items of one piece of a state.
    pub(super) fn shares(
        &mut self,
        piece: &(usize, Piece),
        items: Range<usize>,
        state: &[u64],
        colours: &[u64],
    ) -> impl Iterator<Item = (Party, u64)> {
        self.mentions.clear();
        self.piece(piece, items, (state, 0), colours);
        self.found()
    }

    fn found(&self) -> impl Iterator<Item = (Party, u64)> {
        self.mentions.iter().map(|&(party, surroundings)| (party, mix(1, surroundings)))
    }

    /// A hash of a value, with colours in place of parties.
    fn describe(&mut self, shape: &Shape, words: &[u64], start: usize, colours: &[u64]) -> u64 {
        shape.0.iter().fold(0, |whole, piece| mix(whole, self.piece(piece, 0..usize::MAX, (words, start), colours)))
    }

    /// `describe`, for one piece. Of a row, a channel or the bits of a set, it takes only some items.
    #[inline(always)]
    fn piece(
        &mut self,
        (offset, piece): &(usize, Piece),
        items: Range<usize>,
        (words, start): (&[u64], usize),
        colours: &[u64],
    ) -> u64 {
        let (at, earlier) = (start + offset, self.mentions.len());
        let (mut hash, among) = (0u64, |len: usize| items.start..items.end.min(len));
        match piece {
            Piece::Fixed { width } => hash = bits::get(words, at, *width),
            Piece::Id { width, parties } => {
                let party = parties.start + bits::get(words, at, *width) as usize;
                self.mentions.push((party, 0));
                hash = colours[party];
            }
            Piece::Row { parties, stride, item } => {
                for k in among(parties.len()) {
                    let (owner, place) = (parties.start + k, (words, at + k * stride));
                    hash = hash.wrapping_add(self.item(item, place, colours, colours[owner], Some(owner)));
                }
            }
            Piece::Choice { tag_at, tag_width, variants } => {
                let tag = bits::get(words, at + tag_at, *tag_width);
                hash = self.item(&variants[tag as usize], (words, at), colours, tag, None);
            }
            Piece::Set { codes, item } => {
                for code in members(&codes[among(codes.len())], words, at + items.start) {
                    hash = hash.wrapping_add(self.item(item, (&[code], 0), colours, 0, None));
                }
            }
            Piece::Channel { capacity, stride, sorted, item } => {
                for k in among(bits::get(words, at + capacity * stride, bits_for(*capacity as u128)) as usize) {
                    let position = if *sorted { 0 } else { k as u64 };
                    hash = hash.wrapping_add(self.item(item, (words, at + k * stride), colours, position, None));
                }
            }
        }
        self.surround(earlier, *offset as u64);
        hash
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
