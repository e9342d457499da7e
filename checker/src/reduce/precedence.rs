//! Which instances are independent, and the order among them that lets a search skip the most.
//!
//! A state found by `j` needs lookups for the instances that depend on `j` or rank above it. So the top rank goes to
//! the instance with the fewest dependants, and so on down among those that are left.
//!
//! Any order is sound if a whole level uses it. This one depends on the model alone, so members of a cluster agree.

use std::sync::OnceLock;

use super::soundness::may_be_cut_off;
use crate::program::{Arithmetic, Footprint, Program};
use crate::state::encoding::bits;

/// Ranking looks at every pair, so more instances than this keep the order of their numbers.
const MOST_RANKED: usize = 1 << 14;

pub(crate) struct Precedence<'a> {
    ranks: Vec<u32>,
    lowest: usize,
    may_be_cut_off: Vec<bool>,
    footprints: &'a [Option<Footprint>],
    /// For each instance, its complete arithmetic if that is to be used.
    arithmetic: Vec<Option<&'a Arithmetic>>,
    /// For each instance, once it is asked for, a bit for each one that is below it and swaps with it.
    skipped: Vec<OnceLock<Vec<u64>>>,
    /// The same the other way round.
    skipping: Vec<OnceLock<Vec<u64>>>,
    /// A bit for each 64th of the state that an instance touches, which tells most pairs of a wide model apart at once.
    regions: Vec<u64>,
}

/// Some origins. An origin is one more than the instance that found a state, or zero if that is not known.
#[derive(Clone, Copy, Default)]
pub(crate) struct Origins<'a>(&'a [u64]);

impl Origins<'_> {
    #[inline(always)]
    pub(crate) fn has(self, origin: u64) -> bool {
        self.0.get(origin as usize / 64).is_some_and(|word| word >> (origin % 64) & 1 == 1)
    }
}

impl<'a> Precedence<'a> {
    /// With the program's arithmetic in `all`, it holds only for as long as no instance has faulted. What footprints have
    /// of it always holds, since that is a machine's, whose lack of room ends a search.
    pub(crate) fn new(program: &'a dyn Program, all: &'a [Arithmetic]) -> Self {
        let instances = 0..program.outline().instances();
        let arithmetic = |(i, footprint): (usize, &'a Option<Footprint>)| {
            all.get(i).or_else(|| footprint.as_ref()?.complete_arithmetic())
        };
        let mut order = Precedence {
            ranks: vec![0; instances.end],
            lowest: 0,
            may_be_cut_off: may_be_cut_off(program),
            footprints: program.footprints(),
            arithmetic: program.footprints().iter().enumerate().map(arithmetic).collect(),
            skipped: vec![OnceLock::new(); instances.end],
            skipping: vec![OnceLock::new(); instances.end],
            regions: program.footprints().iter().map(|footprint| footprint.as_ref().map_or(0, regions)).collect(),
        };
        if instances.end > MOST_RANKED {
            return Precedence { ranks: (0..instances.end as u32).collect(), ..order };
        }
        let dependants = |j| instances.clone().filter(|&i| !order.swaps(j, i)).count();
        let mut left: Vec<(usize, usize)> = instances.clone().map(|j| (j, dependants(j))).collect();
        while let Some(fewest) = (0..left.len()).rev().min_by_key(|&k| left[k].1) {
            let (chosen, _) = left.remove(fewest);
            (order.ranks[chosen], order.lowest) = (left.len() as u32, chosen);
            left.iter_mut().for_each(|(j, count)| *count -= usize::from(!order.swaps(*j, chosen)));
        }
        order
    }

    /// The instance that no other is below. A state that is credited to it has nothing skipped.
    pub(crate) fn lowest(&self) -> usize {
        self.lowest
    }

    #[cfg(feature = "cluster")]
    pub(crate) fn rank(&self, instance: usize) -> u32 {
        self.ranks[instance]
    }

    /// A bit for each instance whose successors need no lookup in a state that `j` found.
    pub(crate) fn skipped_after(&self, j: usize) -> &[u64] {
        self.skipped[j].get_or_init(|| {
            let mut row = vec![0; self.ranks.len().div_ceil(64)];
            let skipped = (0..self.ranks.len()).filter(|&i| self.skips(j, i));
            skipped.for_each(|i| bits::set(&mut row, i, 1, 1));
            row
        })
    }

    /// The origins of the states in which the successors by `i` need no lookup.
    #[inline]
    pub(crate) fn origins_skipping(&self, i: usize) -> Origins<'_> {
        Origins(self.skipping[i].get_or_init(|| {
            let mut row = vec![0; (self.ranks.len() + 1).div_ceil(64)];
            let skipping = (0..self.ranks.len()).filter(|&j| self.skips(j, i));
            skipping.for_each(|j| bits::set(&mut row, j + 1, 1, 1));
            row
        }))
    }

    /// Whether a step of `i` after one of `j` leads to a state that another order reaches, or back to where `j` began.
    fn skips(&self, j: usize, i: usize) -> bool {
        let undoes = || self.arithmetic[j].zip(self.arithmetic[i]).is_some_and(|(j, i)| j.is_undone_by(i));
        self.is_below(i, j) && self.swaps(j, i) || j != self.lowest && self.may_meet(j, i) && undoes()
    }

    /// Whether `i` is skipped only after steps that change nothing in its footprint. Only arithmetic shows that
    /// two steps swap though one writes what the other reads.
    #[inline(always)]
    pub(crate) fn skips_by_footprint(&self, i: usize) -> bool {
        self.arithmetic.get(i).is_some_and(Option::is_none)
    }

    /// False if they have footprints that are far apart, or have none at all.
    fn may_meet(&self, j: usize, i: usize) -> bool {
        self.regions.get(i).zip(self.regions.get(j)).is_some_and(|(i, j)| i & j != 0)
    }

    /// An instance that may be cut off is below none.
    #[inline(always)]
    pub(crate) fn is_below(&self, i: usize, j: usize) -> bool {
        self.ranks[i] < self.ranks[j] && !self.may_be_cut_off[i]
    }

    /// Whether a step of `j` and then one of `i` can always be taken in the other order.
    pub(crate) fn swaps(&self, j: usize, i: usize) -> bool {
        let footprint = |instance: usize| self.footprints.get(instance)?.as_ref();
        let Some((first, second)) = footprint(j).zip(footprint(i)) else { return false };
        !self.may_meet(j, i)
            || match self.arithmetic[j].zip(self.arithmetic[i]) {
                Some((first, second)) => first.swaps_with_next(second),
                None => first.is_independent_of(second),
            }
    }
}

fn regions(footprint: &Footprint) -> u64 {
    bits::positions(footprint.touched()).fold(0, |regions, bit| regions | 1 << (bit / footprint.touched().len()))
}
