//! Which bits of a state some step changes, at almost no cost to the search.
//!
//! A bit on which the initial states agree changes exactly if some state differs from them in it, which takes one
//! look at each state. Only the other bits need a look at each step, and only until they are seen to change.

use crate::base::Column;
use crate::expand::Fired;

#[derive(Default)]
pub(super) struct Baseline {
    first: Vec<u64>,
    /// The bits that only steps can tell about.
    watched: Vec<u64>,
}

impl Baseline {
    /// With `is_reduced`, stored states are renamed, so comparing them tells nothing.
    pub(super) fn new(initial: &[Vec<u64>], is_reduced: bool) -> Self {
        let first = initial.first().cloned().unwrap_or_default();
        let differing = |k: usize| initial.iter().fold(0, |bits, state| bits | (state[k] ^ first[k]));
        let watched = (0..first.len()).map(|k| if is_reduced { u64::MAX } else { differing(k) }).collect();
        Baseline { first, watched }
    }

    /// An initial state, if the bits in which any state differs from it tell of every change beyond `changed`.
    pub(super) fn if_sufficient(&self, changed: &[u64]) -> Option<&[u64]> {
        self.watched.iter().zip(changed).all(|(watched, changed)| watched & !changed == 0).then_some(&self.first)
    }
}

/// The bits that one worker has seen to change.
pub(super) struct Changes(Vec<u64>);

impl Changes {
    pub(super) fn new(words: usize) -> Self {
        Changes(crate::base::apart(words))
    }

    pub(super) fn bits(&self) -> &[u64] {
        &self.0
    }

    pub(super) fn note_bits(&mut self, bits: &[u64]) {
        self.0.iter_mut().zip(bits).for_each(|(changed, bits)| *changed |= bits);
    }

    /// Returns whether the steps from these states must be noted too.
    #[inline(always)]
    pub(super) fn note_states(&mut self, baseline: &Baseline, states: &[Column], lanes: usize) -> bool {
        let mut unseen = 0;
        for (k, (changed, column)) in self.0.iter_mut().zip(states).enumerate() {
            let (first, watched) = (baseline.first[k], baseline.watched[k]);
            *changed |= column.0[..lanes].iter().fold(0, |bits, word| bits | (word ^ first)) & !watched;
            unseen |= watched & !*changed;
        }
        unseen != 0
    }

    #[inline(always)]
    pub(super) fn note_steps(&mut self, fired: &Fired) {
        let (lanes, written) = (fired.block.lanes, fired.subtree.map(|subtree| &subtree.written_words));
        for k in 0..written.map_or(self.0.len(), Vec::len) {
            let word = written.map_or(k, |words| words[k]);
            let (from, to) = (&fired.from[word].0[..lanes], &fired.to[word].0);
            self.0[word] |= from.iter().zip(to).fold(0, |bits, (from, to)| bits | (from ^ to));
        }
    }
}
