//! Turns the states of a block into their canonical forms.
//!
//! The canoniser defines those forms. The sorter finds most of them far faster, and leaves it the rest. A sample of the
//! results is compared with the canoniser's, since a wrong one could merge states that are not alike.

use std::sync::Arc;

use super::Group;
use super::canoniser::Canoniser;
use super::memo::Memo;
use super::sorter::Sorter;
use crate::base::{Column, FastPath, Isa, LANES, LaneSet, gather, state_in};

/// The words in the memo of states that the sorter left.
const ROOM: usize = 1 << 17;
/// Samples are dense at first, and thin out to one in so many states.
const WIDEST_GAP: usize = 2048;

pub(crate) struct Reducer {
    group: Arc<Group>,
    canoniser: Canoniser,
    /// Set until the first block comes, if the fast path may be used.
    isa: Option<Isa>,
    fast: Option<Box<Fast>>,
    state: Vec<u64>,
}

struct Fast {
    sorter: Sorter,
    /// The states in hand, packed together.
    picked: Vec<Column>,
    with_ties: Memo,
    reduced: usize,
    next_sample: usize,
}

impl Reducer {
    /// With no instruction set, it uses the canoniser alone.
    pub(crate) fn new(group: &Arc<Group>, isa: Option<Isa>) -> Self {
        let (canoniser, state) = (Canoniser::new(group), vec![0; group.words]);
        Reducer { group: Arc::clone(group), canoniser, isa, fast: None, state }
    }

    /// Replaces the states in some lanes by their canonical forms.
    #[inline(never)]
    pub(crate) fn reduce(&mut self, block: &mut [Column], lanes: LaneSet) {
        if lanes.is_empty() {
            return;
        }
        if let Some(isa) = self.isa.take() {
            self.fast = Fast::new(&self.group, isa);
        }
        let (Reducer { group, canoniser, fast, state, .. }, mut list) = (self, [0; LANES + 8]);
        let lanes = &*lanes.list(&mut list);
        let Some(fast) = fast else {
            for &lane in lanes {
                put(canoniser.canonical(take(block, lane, state)), block, lane);
            }
            return;
        };
        gather(block, lanes, &mut fast.picked);
        for &lane in &*fast.sorter.sort(group, &mut fast.picked, lanes.len()).list(&mut [0; LANES + 8]) {
            FastPath::SymmetryTies.note();
            let state = take(&fast.picked, lane, state);
            let canonical =
                fast.with_ties.get(state, state.len(), |value| value.copy_from_slice(canoniser.canonical(state)));
            put(canonical, &mut fast.picked, lane);
        }
        if let Some(sample) = fast.sample(lanes.len()) {
            let expected = canoniser.canonical(take(block, lanes[sample], state));
            let is_right = state_in(&fast.picked, sample).eq(expected.iter().copied());
            assert!(
                is_right,
                "symmetry gave a state two canonical forms, which is a bug in statepack that `--plain` avoids"
            );
        }
        for (column, picked) in block.iter_mut().zip(&fast.picked) {
            lanes.iter().zip(&picked.0).for_each(|(&lane, &word)| column.0[usize::from(lane)] = word);
        }
    }

    pub(crate) fn canonical(&mut self, state: &[u64]) -> &[u64] {
        self.canoniser.canonical(state)
    }
}

impl Fast {
    #[cold]
    fn new(group: &Group, isa: Isa) -> Option<Box<Self>> {
        let (sorter, words) = (Sorter::new(group, isa)?, group.words);
        let with_ties = Memo::new(64 * words, words, words, if group.is_flat() { 0 } else { ROOM });
        Some(Box::new(Fast { sorter, picked: vec![Column::ZERO; words], with_ties, reduced: 0, next_sample: 0 }))
    }

    /// Which of the next so many states to compare, if any.
    fn sample(&mut self, states: usize) -> Option<usize> {
        let sample = self.next_sample.saturating_sub(self.reduced);
        self.reduced = self.reduced.wrapping_add(states);
        (sample < states).then(|| {
            self.next_sample = self.reduced.wrapping_add((self.reduced / 16).min(WIDEST_GAP));
            sample
        })
    }
}

fn take<'a>(block: &[Column], lane: u8, state: &'a mut [u64]) -> &'a [u64] {
    state.iter_mut().zip(state_in(block, lane.into())).for_each(|(own, word)| *own = word);
    state
}

fn put(state: &[u64], block: &mut [Column], lane: u8) {
    block.iter_mut().zip(state).for_each(|(column, &word)| column.0[usize::from(lane)] = word);
}
