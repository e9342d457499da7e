//! Folds the bits that diagrams read into as few words as they fit in, since each word costs a transposition.
//!
//! A word moves as a whole, by a rotation. Fields that are wider than their values leave gaps for other words to fill.

use std::sync::Arc;

use super::GuardDiagram;
use super::ranges::RangeTests;
use crate::base::Column;

/// A word is tried in so many of the latest folded words.
const TRIED: usize = 4;

/// Where the bits of a state go.
#[derive(Default)]
pub(crate) struct Folding {
    /// In the order of the words that they go to. There are none if nothing is folded.
    moves: Vec<Move>,
    words: usize,
    /// The ranges that some diagrams ask for. Nothing is folded if there are any.
    pub(super) tests: Option<Arc<RangeTests>>,
}

#[derive(Clone, Copy, Default)]
struct Move {
    to: usize,
    from: usize,
    mask: u64,
    rotation: u32,
}

impl Folding {
    /// Gives each node of some diagrams its place in the folded words.
    pub(super) fn arrange(diagrams: &mut [Option<GuardDiagram>], words: usize) {
        if Self::tests(diagrams).is_some() {
            return;
        }
        let (mut moves, mut taken) = (Self::moves(diagrams, words), Vec::<u64>::new());
        for own in moves.iter_mut().filter(|own| own.mask != 0) {
            let mut places =
                (taken.len().saturating_sub(TRIED)..taken.len()).flat_map(|to| (0..64).map(move |by| (to, by)));
            let free = places.find(|&(to, rotation)| taken[to] & own.mask.rotate_left(rotation) == 0);
            (own.to, own.rotation) = free.unwrap_or((taken.len(), 0));
            taken.resize(taken.len().max(own.to + 1), 0);
            taken[own.to] |= own.mask.rotate_left(own.rotation);
        }
        for node in diagrams.iter_mut().flatten().flat_map(GuardDiagram::all_nodes_mut) {
            let Move { to, rotation, .. } = moves[usize::from(node.bit / 64)];
            let folded = 64 * to as u16 + (node.bit % 64 + rotation as u16) % 64;
            node.folded = if taken.len() < words { folded } else { node.bit };
        }
    }

    /// The one that the nodes of some diagrams expect, in a state of so many words.
    pub(crate) fn of(diagrams: &[Option<GuardDiagram>], words: usize) -> Self {
        if let tests @ Some(_) = Self::tests(diagrams) {
            return Folding { moves: Vec::new(), words, tests };
        }
        let mut moves = Self::moves(diagrams, words);
        moves.retain(|own| own.mask != 0);
        moves.sort_by_key(|own| own.to);
        let words = moves.last().map_or(0, |last| last.to + 1);
        let is_idle = moves.iter().all(|own| own.from == own.to && own.rotation == 0);
        Folding { moves: if is_idle { Vec::new() } else { moves }, words, tests: None }
    }

    fn tests(diagrams: &[Option<GuardDiagram>]) -> Option<Arc<RangeTests>> {
        diagrams.iter().flatten().find_map(|diagram| Some(Arc::clone(&diagram.ranges.as_ref()?.tests)))
    }

    /// One for each word of a state.
    fn moves(diagrams: &[Option<GuardDiagram>], words: usize) -> Vec<Move> {
        let mut moves = vec![Move::default(); words];
        for node in diagrams.iter().flatten().flat_map(GuardDiagram::all_nodes) {
            let (from, to) = (usize::from(node.bit / 64), usize::from(node.folded / 64));
            let rotation = u32::from(node.folded.wrapping_sub(node.bit) % 64);
            moves[from] = Move { to, from, mask: moves[from].mask | 1 << (node.bit % 64), rotation };
        }
        moves
    }

    pub(super) fn words(&self) -> usize {
        self.words
    }

    /// The folded words of the first lanes of a block, which may be written to `room`.
    #[inline(always)]
    pub(super) fn apply<'a>(&self, states: &'a [Column], lanes: usize, room: &'a mut Vec<Column>) -> &'a [Column] {
        if self.moves.is_empty() {
            return &states[..self.words];
        }
        room.resize(self.words, Column::ZERO);
        let (lanes, mut last) = (lanes.next_multiple_of(16), usize::MAX);
        for &Move { to, from, mask, rotation } in &self.moves {
            let kept = if std::mem::replace(&mut last, to) == to { u64::MAX } else { 0 };
            for (folded, word) in room[to].0[..lanes].iter_mut().zip(&states[from].0) {
                *folded = *folded & kept | (word & mask).rotate_left(rotation);
            }
        }
        room
    }
}
