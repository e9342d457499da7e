//! Successors as they travel: a batch is a series of runs, each from one block and one instance.
//!
//! A run is its instance (4 bytes), its length less one (1 byte), whether it has parents (1 byte), and then each word
//! of its states as a column, and of their parents likewise. Numbers are little-endian, and the last word of a state
//! takes only the bytes that it uses.

use crate::base::{Column, LANES, first_lanes};
use crate::expand::Successors;

const HEADER: usize = 6;
/// Every word is read and written as eight bytes, so a batch ends with this many spare ones.
const SLACK: usize = 8;

/// The format of batches for states of one width.
#[derive(Clone, Copy, Debug)]
pub(super) struct Format {
    bits: usize,
}

impl Format {
    pub(super) fn new(bits: usize) -> Self {
        Format { bits: bits.max(1) }
    }

    /// The most bytes that `write` adds.
    pub(super) fn longest_run(self) -> usize {
        HEADER + 2 * LANES * self.bits.div_ceil(8) + SLACK
    }

    /// Adds a run, which must not be empty.
    pub(super) fn write(self, batch: &mut Vec<u8>, run: Successors, with_parents: bool) {
        let mut at = batch.len().saturating_sub(SLACK);
        let sides = &[run.to, run.from][..1 + usize::from(with_parents)];
        batch.resize(at + HEADER + sides.len() * run.lanes.len() * self.bits.div_ceil(8) + SLACK, 0);
        batch[at..][..4].copy_from_slice(&(run.instance as u32).to_le_bytes());
        (batch[at + 4], batch[at + 5]) = ((run.lanes.len() - 1) as u8, with_parents.into());
        at += HEADER;
        for (column, width) in sides.iter().flat_map(|side| side.iter().zip(self.widths())) {
            for &lane in run.lanes {
                batch[at..][..8].copy_from_slice(&column.0[usize::from(lane)].to_le_bytes());
                at += width;
            }
        }
    }

    /// Unpacks each run into `scratch`, which has two columns for each word of a state.
    pub(super) fn read(self, batch: &[u8], scratch: &mut [Column], mut visit: impl FnMut(Successors)) {
        let (mut at, words) = (0, scratch.len() / 2);
        while at + SLACK < batch.len() {
            let instance = u32::from_le_bytes(*batch[at..].first_chunk().expect("a run has a header")) as usize;
            let (lanes, sides) = (usize::from(batch[at + 4]) + 1, 1 + usize::from(batch[at + 5]));
            at += HEADER;
            for (column, width) in scratch[..sides * words].iter_mut().zip(self.widths().cycle()) {
                let used = u64::MAX >> (64 - 8 * width);
                for word in &mut column.0[..lanes] {
                    *word = u64::from_le_bytes(*batch[at..].first_chunk().expect("a batch has slack")) & used;
                    at += width;
                }
            }
            let (to, from) = scratch[..sides * words].split_at(words);
            visit(Successors { instance, from, to, lanes: first_lanes(lanes) });
        }
    }

    /// The bytes of each word.
    fn widths(self) -> impl Iterator<Item = usize> + Clone {
        (0..self.bits).step_by(64).map(move |start| (self.bits - start).min(64).div_ceil(8))
    }
}
