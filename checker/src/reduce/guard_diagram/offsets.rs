//! The effect of a step that adds a constant to each word that it writes.

use crate::base::{Column, no_gathers};
use crate::program::{Footprint, YES};

/// Each word that the step may write, and what it adds to it, modulo `2^64`.
pub(crate) struct Offsets(pub(super) Vec<(usize, u64)>);

impl Offsets {
    /// Takes the step in the first `lanes` lanes. Other words of `to` are left as they are.
    #[inline(always)]
    pub(crate) fn apply(&self, lanes: usize, from: &[Column], to: &mut [Column]) {
        for &(word, offset) in &self.0 {
            let groups = to[word].0.as_chunks_mut::<8>().0.iter_mut().zip(from[word].0.as_chunks::<8>().0);
            groups.take(lanes.div_ceil(8)).for_each(|(to, from)| *to = from.map(|word| word.wrapping_add(offset)));
        }
    }

    /// The same for some lanes, whose successors are packed together.
    #[inline(always)]
    pub(crate) fn apply_to(&self, lanes: &[u8], from: &[Column], to: &mut [Column]) {
        for &(word, offset) in &self.0 {
            let from = &from[word].0;
            for (to, &lane) in to[word].0.iter_mut().zip(lanes) {
                *to = from[usize::from(lane)].wrapping_add(offset);
                no_gathers();
            }
        }
    }

    /// Whether a lane of `to` is what the step makes of that lane of `from`.
    pub(crate) fn explain(&self, lane: usize, from: &[Column], to: &[Column]) -> bool {
        self.0.iter().all(|&(word, offset)| from[word].0[lane].wrapping_add(offset) == to[word].0[lane])
    }
}

/// Finds the offsets of an instance from all its steps, if it has any.
pub(super) struct Finder {
    /// Each word that it may write, with the bits that are set in some difference so far, and those set in all.
    words: Option<Vec<(usize, u64, u64)>>,
}

impl Finder {
    /// Without a footprint, it finds nothing.
    pub(super) fn new(footprint: Option<&Footprint>) -> Self {
        let written = |bits: &[u64]| (0..bits.len()).filter(|&k| bits[k] != 0).map(|k| (k, 0, u64::MAX)).collect();
        Finder { words: footprint.map(|footprint| written(footprint.written())) }
    }

    /// Takes the steps in the lanes that are marked `YES`.
    #[inline(always)]
    pub(super) fn note(&mut self, marks: &[u64], from: &[Column], to: &[Column]) {
        for (word, some, all) in self.words.iter_mut().flatten() {
            for ((&mark, from), to) in marks.iter().zip(&from[*word].0).zip(&to[*word].0) {
                let (difference, counts) = (to.wrapping_sub(*from), u64::from(mark == YES).wrapping_neg());
                (*some, *all) = (*some | difference & counts, *all & (difference | !counts));
            }
        }
        self.words.take_if(|words| words.iter().any(|(_, some, all)| some & !all != 0));
    }

    pub(super) fn finish(self) -> Option<Offsets> {
        self.words.map(|words| Offsets(words.into_iter().map(|(word, offset, _)| (word, offset)).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::footprint::note;

    #[test]
    fn steps_in_some_lanes_are_those_lanes_of_the_steps_in_all() {
        let (mut random, offsets) = (fastrand::Rng::with_seed(7), Offsets(vec![(0, 3), (2, u64::MAX << 40)]));
        let from = [(); 3].map(|()| Column(std::array::from_fn(|_| random.u64(..))));
        let (lanes, mut all, mut some) =
            (Vec::from_iter((0..=u8::MAX).filter(|_| random.bool())), from.clone(), from.clone());
        offsets.apply(256, &from, &mut all);
        offsets.apply_to(&lanes, &from, &mut some);
        for (row, &lane) in lanes.iter().enumerate() {
            assert!([0, 2].iter().all(|&word| some[word].0[row] == all[word].0[usize::from(lane)]));
        }
    }

    #[test]
    fn offsets_are_found_only_if_every_enabled_lane_agrees() {
        let mut random = fastrand::Rng::with_seed(4);
        let footprint = Footprint::record(3, || [0..5, 130..140].into_iter().for_each(|bits| note(bits, true)));
        for odd_mark in [0, YES, YES + 1] {
            let from = [(); 3].map(|()| Column(std::array::from_fn(|_| random.u64(..))));
            let (mut to, mut marks, mut finder) = (from.clone(), [YES; 200], Finder::new(Some(&footprint)));
            Offsets(vec![(0, 3), (2, 4_u64.wrapping_neg())]).apply(200, &from, &mut to);
            finder.note(&marks, &from, &to);
            (to[2].0[199], marks[199]) = (!to[2].0[199], odd_mark);
            finder.note(&marks, &from, &to);
            let explained =
                finder.finish().map(|offsets| (0..200).filter(|&lane| offsets.explain(lane, &from, &to)).count());
            assert_eq!(explained, (odd_mark != YES).then_some(199));
        }
    }
}
