//! How many members of a shared memo table are asked about one state. Their guards decide that, so it is sampled.

use crate::base::LaneSet;

/// After the first so many blocks, only one in so many is sampled.
const PERIOD: usize = 16;

#[derive(Default)]
pub(super) struct Overlap {
    /// Members run on a block in order, so one that is below this starts a new block.
    next_member: usize,
    block: usize,
    /// The lanes of this block that some member was asked about.
    seen: LaneSet,
    /// The lanes of the sample, counted once for each member, and once in all.
    asked: usize,
    states: usize,
}

impl Overlap {
    pub(super) fn observe(&mut self, member: usize, lanes: &[u8]) {
        if member < self.next_member {
            (self.block, self.seen) = (self.block + 1, LaneSet::default());
        }
        self.next_member = member + 1;
        if self.block < PERIOD || self.block.is_multiple_of(PERIOD) {
            self.asked += lanes.len();
            for &lane in lanes {
                self.states += usize::from(!self.seen.contains(lane));
                self.seen.insert(lane);
            }
        }
    }

    /// The mean, rounded down. It is at least one.
    pub(super) fn members_a_state(&self) -> usize {
        self.asked.checked_div(self.states).unwrap_or(1)
    }
}
