//! Gives the parties of a whole block the colours that the canoniser starts from.
//!
//! Those colours are sums, with a share from each *part* of the state: an item of a row or channel, a few bits of a
//! set, or another field. A part has few values in a search, so the painter's result for each is remembered.

use std::ops::Range;

use super::Group;
use super::colours::Painter;
use super::edit::Field;
use super::editor::padded;
use super::memo::Memo;
use crate::base::{Column, Isa, mix, state_in, with_narrow_vectors, with_width};
use crate::state::parties::{Party, Piece};

/// The words in the memos of all parts together, and in that of any one.
const ROOM: usize = 1 << 19;
const ROOM_OF_A_PART: usize = 1 << 15;
const BITS_OF_A_SET_PART: usize = 12;

pub(super) struct Palette {
    isa: Isa,
    /// The colour of each party before it is refined.
    cells: Vec<u64>,
    parts: Vec<(Part, Memo)>,
    painter: Painter,
    /// The key of the part in hand.
    keys: Vec<Column>,
    state: Vec<u64>,
}

struct Part {
    /// Which piece of the shape it is in, and which items of that piece it holds.
    piece: usize,
    items: Range<usize>,
    bits: Range<usize>,
    /// The length of its channel, if it is in one.
    len: Option<Field>,
    /// Those that it may have a share in.
    parties: Range<Party>,
}

impl Palette {
    pub(super) fn new(group: &Group, isa: Isa) -> Self {
        let parts = if group.is_flat() { Vec::new() } else { parts_of(group) };
        let room = (ROOM / parts.len().max(1)).min(ROOM_OF_A_PART);
        let with_memo = |part: Part| {
            let memo = Memo::new(
                part.bits.len() + usize::from(part.len.is_some()),
                part.fields().len(),
                part.parties.len(),
                room,
            );
            (part, memo)
        };
        Palette {
            isa,
            cells: group.cells.iter().map(|&cell| cell as u64).collect(),
            keys: vec![Column::ZERO; parts.iter().map(|part| part.fields().len()).max().unwrap_or(0)],
            parts: parts.into_iter().map(with_memo).collect(),
            painter: Painter::default(),
            state: vec![0; group.words],
        }
    }

    /// Writes a column of colours for each party. In the lanes that pad the block, the parties of a cell tie.
    #[inline(never)]
    pub(super) fn paint(&mut self, group: &Group, states: &[Column], lanes: usize, colours: &mut [Column]) {
        let is_flat = self.parts.is_empty();
        for (column, &cell) in colours.iter_mut().zip(&self.cells) {
            column.0[..padded(lanes)].fill(if is_flat { 0 } else { mix(0, cell) });
        }
        if is_flat {
            return with_narrow_vectors!(self.isa, |_vectors| paint_own_bits(group, states, padded(lanes), colours));
        }
        let Palette { isa, cells, parts, painter, keys, state } = self;
        for (part, memo) in parts {
            let keys = &mut keys[..part.fields().len()];
            with_narrow_vectors!(*isa, |_vectors| part.read(states, padded(lanes), keys));
            let mut compute = |lane: usize, shares: &mut [u64]| {
                state.iter_mut().zip(state_in(states, lane)).for_each(|(own, word)| *own = word);
                shares.fill(0);
                for (party, share) in painter.shares(&group.shape.0[part.piece], part.items.clone(), state, cells) {
                    let sum = &mut shares[party - part.parties.start];
                    *sum = sum.wrapping_add(share);
                }
            };
            add_shares(memo, keys, lanes, &mut colours[part.parties.clone()], &mut compute);
        }
    }
}

impl Part {
    /// The words of its key. There is one even if it has no bits.
    fn fields(&self) -> impl ExactSizeIterator<Item = Field> + use<> {
        let Range { start, end } = self.bits;
        (start..end.max(start + 1)).step_by(63).map(move |at| Field { at, width: (end - at).min(63) })
    }

    #[inline(always)]
    fn read(&self, states: &[Column], lanes: usize, keys: &mut [Column]) {
        for (field, key) in self.fields().zip(&mut *keys) {
            field.map(states, &mut key.0[..lanes], |_, value, _| value);
        }
        // An item whose code is zero differs from unused room.
        if let Some(len) = self.len {
            let position = self.items.start as i64;
            len.map(states, &mut keys[0].0[..lanes], |_, len, key| key << 1 | u64::from(len as i64 > position));
        }
    }
}

/// Adds the shares of a part to the colours. `compute` writes those of a lane, if they are not remembered.
#[inline(never)]
fn add_shares(
    memo: &mut Memo,
    keys: &[Column],
    lanes: usize,
    colours: &mut [Column],
    compute: &mut dyn FnMut(usize, &mut [u64]),
) {
    let add = |colours: &mut [Column], lane: usize, shares: &[u64]| {
        colours.iter_mut().zip(shares).for_each(|(colour, &share)| colour.0[lane] = colour.0[lane].wrapping_add(share));
    };
    if let [keys] = keys {
        return with_width!(colours.len(), |parties| for (lane, &key) in keys.0[..lanes].iter().enumerate() {
            add(&mut colours[..parties], lane, memo.get(&[key], parties, |shares| compute(lane, shares)));
        });
    }
    let mut key = vec![0; keys.len()];
    for lane in 0..lanes {
        key.iter_mut().zip(state_in(keys, lane)).for_each(|(own, word)| *own = word);
        add(colours, lane, memo.get(&key, colours.len(), |shares| compute(lane, shares)));
    }
}

fn parts_of(group: &Group) -> Vec<Part> {
    let mut parts = Vec::new();
    for (piece, (at, kind)) in group.shape.0.iter().enumerate() {
        let part = |items: Range<usize>, stride: usize| Part {
            piece,
            bits: at + items.start * stride..at + items.end * stride,
            items,
            len: None,
            parties: 0..group.cells.len(),
        };
        match *kind {
            Piece::Fixed { .. } => {}
            Piece::Id { .. } | Piece::Choice { .. } => parts.push(part(0..1, kind.width())),
            Piece::Row { ref parties, stride, ref item } => {
                parts.extend(parties.clone().enumerate().map(|(k, owner)| match part(k..k + 1, stride) {
                    part if item.is_fixed() => Part { parties: owner..owner + 1, ..part },
                    part => part,
                }));
            }
            Piece::Set { ref codes, .. } => {
                let starts = (0..codes.len()).step_by(BITS_OF_A_SET_PART);
                parts.extend(starts.map(|start| part(start..codes.len().min(start + BITS_OF_A_SET_PART), 1)));
            }
            Piece::Channel { capacity, stride, .. } => {
                let len = Some(Field::len_of(*at, capacity, stride));
                parts.extend((0..capacity).map(|k| Part { len, ..part(k..k + 1, stride) }));
            }
        }
    }
    parts
}

/// In a flat state, the colour of a party is its own bits.
#[inline(always)]
fn paint_own_bits(group: &Group, states: &[Column], lanes: usize, colours: &mut [Column]) {
    for (at, piece) in &group.shape.0 {
        let Piece::Row { ref parties, stride, .. } = *piece else { continue };
        for (k, column) in colours[parties.clone()].iter_mut().enumerate() {
            let own = Field { at: at + k * stride, width: stride };
            own.map(states, &mut column.0[..lanes], |_, own, colour| colour << stride | own);
        }
    }
}
