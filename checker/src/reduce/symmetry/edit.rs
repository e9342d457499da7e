//! Compiles a renaming into steps that work in place on whole words. `editor.rs` runs them on a block.
//!
//! Every renaming is a series of swaps of two parties. A swap exchanges pairs of bits, as in rows and sets, and changes
//! the `Id`s that name either party. Pairs that lie equally far apart in the same words share one step.

use std::collections::BTreeMap;

use crate::state::encoding::{bits, bits_for};
use crate::state::parties::{Party, Piece, Shape, rank, swap};

/// An edit with more steps than this for each bit of the state is slower than renaming each state alone.
const MOST_STEPS_A_BIT: usize = 8;

/// Steps in order, each with the number of conditions that it lies within.
#[derive(Default)]
pub(super) struct Edit(pub(super) Vec<(usize, Step)>);

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// Exchanges the bits of word `low` that are in `mask` with those `rotation` places further left in word `high`.
    Exchange { low: usize, high: usize, rotation: u32, mask: u64 },
    /// Where the bits of a word that are in `mask` hold one of two values, they get the other.
    Relabel { word: usize, mask: u64, values: [u64; 2] },
    /// The same for a field that lies in two words.
    RelabelAcross { field: Field, values: [u64; 2] },
    /// Puts the items of a `Bag` in order.
    Sort { first: Field, capacity: usize, len: Field },
    /// So many of the next steps apply only where a field is in `least..=most`.
    When { field: Field, least: u64, most: u64, steps: usize },
}

/// A run of fewer than 64 bits.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub(super) at: usize,
    pub(super) width: usize,
}

impl Field {
    /// The length of the channel at bit `at`.
    pub(super) fn len_of(at: usize, capacity: usize, stride: usize) -> Self {
        Field { at: at + capacity * stride, width: bits_for(capacity as u128) }
    }

    /// Its word and its bits there, unless it lies in two words.
    fn place(self) -> Option<(usize, u64)> {
        (self.at % 64 + self.width <= 64).then(|| (self.at / 64, bits::mask(self.width) << (self.at % 64)))
    }
}

/// A swap of two parties, and the names that it gives to all.
struct Swap {
    parties: [Party; 2],
    names: Vec<Party>,
}

/// For each low word, high word and rotation, the mask of an [`Step::Exchange`].
type Exchanges = BTreeMap<(usize, usize, u32), u64>;

impl Edit {
    /// Swaps two parties of one kind, out of so many in all. It leaves bags out of order.
    pub(super) fn swapping(shape: &Shape, parties: usize, a: Party, b: Party) -> Self {
        let mut edit = Edit::default();
        edit.swap_within(&Swap { parties: [a, b], names: swap(parties, a, b) }, shape, 0, 0);
        edit
    }

    /// Puts every bag in order, unless one has items that are too wide.
    pub(super) fn sorting_bags(shape: &Shape) -> Option<Self> {
        let mut edit = Edit::default();
        edit.sort_within(shape, 0, 0);
        let is_too_wide = |(_, step): &(usize, Step)| matches!(step, Step::Sort { first, .. } if first.width >= 64);
        (!edit.0.iter().any(is_too_wide)).then_some(edit)
    }

    /// Does what `Shape::rename` does, if that can be done faster.
    pub(super) fn renaming(shape: &Shape, names: &[Party]) -> Option<Self> {
        let (mut edit, mut now, most) = (Edit::default(), Vec::from_iter(0..names.len()), Self::most_steps(shape));
        for (party, &name) in names.iter().enumerate() {
            if now[party] != name {
                edit.0.extend(Self::swapping(shape, names.len(), now[party], name).0);
                let holder = now.iter().position(|&held| held == name)?;
                now.swap(party, holder);
            }
            if edit.0.len() > most {
                return None;
            }
        }
        edit.0.extend(Self::sorting_bags(shape)?.0);
        Some(edit)
    }

    pub(super) fn most_steps(shape: &Shape) -> usize {
        MOST_STEPS_A_BIT * shape.width().max(64)
    }

    /// Swaps within the value at bit `at`, which stays where it is.
    fn swap_within(&mut self, swap: &Swap, shape: &Shape, at: usize, depth: usize) {
        let mut exchanges = Exchanges::new();
        self.swap_and_move(swap, shape, (at, at), depth, &mut exchanges);
        let step = |((low, high, rotation), mask)| (depth, Step::Exchange { low, high, rotation, mask });
        self.0.extend(exchanges.into_iter().map(step));
    }

    /// Adds the steps that change a value where it lies, and notes the exchanges that then take it to its new place.
    fn swap_and_move(&mut self, swap: &Swap, shape: &Shape, starts: (usize, usize), depth: usize, out: &mut Exchanges) {
        for (offset, piece) in &shape.0 {
            let (from, to) = (starts.0 + offset, starts.1 + offset);
            match piece {
                Piece::Row { parties, stride, item } => {
                    for (k, name) in swap.names[parties.clone()].iter().enumerate() {
                        let starts = (from + k * stride, to + (name - parties.start) * stride);
                        self.swap_and_move(swap, item, starts, depth, out);
                    }
                    continue;
                }
                Piece::Set { codes, item } => {
                    for (bit, &code) in codes.iter().enumerate() {
                        exchange(from + bit, to + rank(codes, item.renamed(&swap.names, code)), 1, out);
                    }
                    continue;
                }
                Piece::Fixed { .. } => {}
                Piece::Id { width, parties } => {
                    if parties.contains(&swap.parties[0]) {
                        let values = swap.parties.map(|party| (party - parties.start) as u64);
                        let field = Field { at: from, width: *width };
                        let step = field.place().map_or(Step::RelabelAcross { field, values }, |(word, mask)| {
                            Step::Relabel { word, mask, values: values.map(|value| value << (from % 64)) }
                        });
                        self.0.push((depth, step));
                    }
                }
                Piece::Choice { .. } | Piece::Channel { .. } => {
                    self.in_each_part(piece, from, depth, &|edit, part, at| {
                        edit.swap_within(swap, part, at, depth + 1)
                    });
                }
            }
            exchange(from, to, piece.width(), out);
        }
    }

    fn sort_within(&mut self, shape: &Shape, start: usize, depth: usize) {
        for (offset, piece) in &shape.0 {
            let at = start + offset;
            self.in_each_part(piece, at, depth, &|edit, part, at| edit.sort_within(part, at, depth + 1));
            match *piece {
                Piece::Row { ref parties, stride, ref item } => {
                    (0..parties.len()).for_each(|k| self.sort_within(item, at + k * stride, depth));
                }
                Piece::Channel { capacity: capacity @ 2.., stride: stride @ 1.., sorted: true, .. } => {
                    let (first, len) = (Field { at, width: stride }, Field::len_of(at, capacity, stride));
                    self.0.push((depth, Step::Sort { first, capacity, len }));
                }
                _ => {}
            }
        }
    }

    /// Adds steps for each variant of a choice, or each item of a channel, on the condition that it is there.
    fn in_each_part(&mut self, piece: &Piece, at: usize, depth: usize, add: &dyn Fn(&mut Self, &Shape, usize)) {
        let mut when = |field: Field, least: usize, most: usize, part: &Shape, at: usize| {
            let mut inner = Edit::default();
            add(&mut inner, part, at);
            self.add_when(field, least as u64, most as u64, depth, inner);
        };
        match *piece {
            Piece::Choice { tag_at, tag_width, ref variants } => {
                let field = Field { at: at + tag_at, width: tag_width };
                variants.iter().enumerate().for_each(|(tag, variant)| when(field, tag, tag, variant, at));
            }
            Piece::Channel { capacity, stride, ref item, .. } => {
                let len = Field::len_of(at, capacity, stride);
                (0..capacity).for_each(|k| when(len, k + 1, capacity, item, at + k * stride));
            }
            _ => {}
        }
    }

    fn add_when(&mut self, field: Field, least: u64, most: u64, depth: usize, inner: Edit) {
        // A step that relabels can test a tag in its own word at no cost.
        let with_test = |&(_, step): &(usize, Step)| match (step, field.place()) {
            (Step::Relabel { word, mask, values }, Some((tag_word, tag))) if least == most && word == tag_word => {
                let values = values.map(|value| value | least << (field.at % 64));
                Some((depth, Step::Relabel { word, mask: mask | tag, values }))
            }
            _ => None,
        };
        if let Some(steps) = inner.0.iter().map(with_test).collect::<Option<Vec<_>>>() {
            self.0.extend(steps);
        } else {
            self.0.push((depth, Step::When { field, least, most, steps: inner.0.len() }));
            self.0.extend(inner.0);
        }
    }
}

/// Notes that a run of bits moves. A swap also moves the other run back, so only the move upwards counts.
fn exchange(from: usize, to: usize, width: usize, out: &mut Exchanges) {
    if from < to {
        for (low, high) in (from..from + width).zip(to..) {
            *out.entry((low / 64, high / 64, ((to - from) % 64) as u32)).or_default() |= 1 << (low % 64);
        }
    }
}
