//! The words of a state that lowered code uses, and the lanes of a block that it cannot tell apart.

use crate::base::{Column, FastPath, GOLDEN, LANES};
use crate::program::Footprint;

/// Among fewer lanes than this, too few are alike to repay the search for them.
const FEWEST_TO_SHARE: usize = 16;

/// The operands of one run. `to` is empty for a property.
pub(super) struct Operands<'a> {
    pub lanes: usize,
    pub from: &'a [Column],
    pub to: &'a mut [Column],
    pub marks: &'a mut Column,
}

/// The words of a state that a run loads, and those of them that it stores.
#[derive(Default)]
pub(super) struct Words {
    pub loaded: Vec<usize>,
    pub stored: Vec<usize>,
    /// For each loaded word, its bits in the footprint and a rotation, such that no two bits land in the same place.
    key: Option<Vec<(u64, u32)>>,
}

impl Words {
    /// The words that have a bit in a footprint, in a state of this many.
    pub fn of(footprint: &Footprint, words: usize) -> Self {
        let in_use = |bits: &[u64]| Vec::from_iter((0..words).filter(|&k| bits[k] != 0));
        let (loaded, mut taken) = (in_use(footprint.touched()), 0);
        let place = |&k: &usize| {
            let bits = footprint.touched()[k];
            let rotation = (0..64).find(|&rotation| bits.rotate_left(rotation) & taken == 0)?;
            taken |= bits.rotate_left(rotation);
            Some((bits, rotation))
        };
        Words { key: loaded.iter().map(place).collect(), loaded, stored: in_use(footprint.written()) }
    }
}

impl Operands<'_> {
    pub fn copy(&mut self, columns: impl Iterator<Item = usize>) {
        columns.for_each(|k| self.to[k].0[..self.lanes].copy_from_slice(&self.from[k].0[..self.lanes]));
    }

    /// Has `run` settle each lane, but for most of those that have the same bits in a small footprint as an earlier one.
    pub fn settle_each(&mut self, words: &Words, run: &mut dyn FnMut(&mut Operands<'_>, usize)) {
        let lanes = self.lanes.min(LANES);
        let Some(parts) = words.key.as_ref().filter(|_| lanes >= FEWEST_TO_SHARE) else {
            return (0..lanes).for_each(|lane| run(self, lane));
        };
        let mut keys = [0; LANES];
        for (&k, &(bits, rotation)) in words.loaded.iter().zip(parts) {
            keys[..lanes]
                .iter_mut()
                .zip(&self.from[k].0)
                .for_each(|(key, word)| *key |= (word & bits).rotate_left(rotation));
        }
        // Each entry of this hash table is a lane that has run, and so at first the lowest.
        let (mut table, mut sources) = ([0u8; 256], [0u8; LANES]);
        run(self, 0);
        for lane in 1..lanes {
            let entry = &mut table[(keys[lane].wrapping_mul(GOLDEN) >> 56) as usize];
            if keys[usize::from(*entry)] != keys[lane] {
                *entry = lane as u8;
                run(self, lane);
            }
            FastPath::SharedRun.note_if(usize::from(*entry) != lane);
            sources[lane] = *entry;
        }
        let sources = || sources[..lanes].iter().map(|&source| usize::from(source)).enumerate();
        sources().for_each(|(lane, source)| self.marks.0[lane] = self.marks.0[source]);
        for &k in &words.stored {
            let (from, to) = (&self.from[k].0, &mut self.to[k].0);
            sources().for_each(|(lane, source)| to[lane] = from[lane] ^ from[source] ^ to[source]);
        }
    }
}
