//! Compares a few of the roots that a worker makes with the states that they should stand for.
//!
//! It takes the first root of each instance, and then roots at gaps that grow. That finds a wrong successor even where
//! another path also leads to the right one.

use super::shared::Shared;
use crate::base::state_in;
use crate::compare::{Culprit, Difference};
use crate::program::Site;
use crate::store::{Decompressed, Tree};

/// The gap is one part in so many of the roots so far, within these bounds. A check takes as long as hundreds of steps.
const GAP_SHARE: u64 = 4;
const GAPS: (u64, u64) = (1 << 8, 1 << 17);

pub(super) struct RootCheck {
    /// For each instance, whether it has yet to be checked.
    is_unchecked: Vec<bool>,
    roots: u64,
    /// The number of the next root to check.
    due: u64,
    decompressed: Decompressed,
    pub(super) difference: Option<Difference>,
}

impl RootCheck {
    pub(super) fn new(shared: &Shared) -> Self {
        let is_on = shared.is_checking && shared.options.differences.is_some();
        RootCheck {
            is_unchecked: vec![is_on; shared.program.outline().instances()],
            roots: 0,
            due: if is_on { 0 } else { u64::MAX },
            decompressed: Decompressed::default(),
            difference: None,
        }
    }

    /// Counts so many roots that an instance has made, and returns the row of one that is due a check.
    #[inline(always)]
    pub(super) fn pick(&mut self, instance: usize, rows: usize) -> Option<usize> {
        self.roots += rows as u64;
        if self.roots <= self.due && !self.is_unchecked[instance] || rows == 0 {
            return None;
        }
        let row = (self.due % rows as u64) as usize;
        (self.is_unchecked[instance], self.due) = (false, self.roots + (self.roots / GAP_SHARE).clamp(GAPS.0, GAPS.1));
        Some(row)
    }

    /// The plain method must lead from the state of one root to that of the other.
    #[cold]
    pub(super) fn check_step(&mut self, shared: &Shared, tree: &Tree, instance: usize, parent_and_root: [u64; 2]) {
        let [from, to] = self.states_of(shared, tree, parent_and_root);
        if shared.program.step(instance, &from) != Ok(Some(to)) {
            self.blame(instance, from);
        }
    }

    /// A root must give back the state that it was made from.
    #[cold]
    pub(super) fn check_state(&mut self, shared: &Shared, tree: &Tree, instance: usize, root: u64, state: Vec<u64>) {
        if self.states_of(shared, tree, [root])[0] != state {
            self.blame(instance, state);
        }
    }

    pub(super) fn blame(&mut self, instance: usize, state: Vec<u64>) {
        let (culprit, site) = (Culprit::Compression, Site::Instance(instance));
        self.difference.get_or_insert(Difference { is_probe: false, culprit, site, state });
    }

    fn states_of<const N: usize>(&mut self, shared: &Shared, tree: &Tree, roots: [u64; N]) -> [Vec<u64>; N] {
        tree.decompress(tree.whole(), &roots, &mut self.decompressed);
        std::array::from_fn(|lane| state_in(self.decompressed.block.states(shared.words), lane).collect())
    }
}
