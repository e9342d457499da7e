//! Tests sieves against the lowered code that they foretell.
//!
//! A search draws its examples by what the sieves say, so it has none of a rare step that a wrong sieve hides. This
//! test runs no plain method, so it can afford far more made-up states than the others.

use super::FastPaths;
use super::difference::{Culprit, Difference};
use super::probes::Probes;
use crate::base::column::{Column, LANES};
use crate::base::simd::{LaneSet, Vectors, with_vectors};
use crate::program::{NO, Site, YES};
use crate::reduce::guard_diagram::{Planes, Sifted, Values};

/// Tests every sieve on one block of made-up states.
pub(super) fn test_block(fast: FastPaths, probes: &Probes, seed: u64) -> Vec<Difference> {
    let (words, mut marks, mut values) = (fast.program.outline().words(), Column::ZERO, Values::new());
    let (mut to, mut planes, mut found) = (vec![Column::ZERO; words], Planes::new(words), Vec::new());
    with_vectors!(fast.isa, |vectors| {
        let from = probes.block(seed);
        planes.load(&from);
        for (instance, sieve) in fast.sieves.iter().enumerate() {
            let (Some(sieve), site) = (sieve, Site::Instance(instance)) else { continue };
            fast.program.run_lowered(fast.isa, site, LANES, &from, &mut to, &mut marks);
            let sifted = sieve.sift(&planes, LaneSet::first(LANES), &mut values);
            if let Some(lane) = first_missifted(vectors, sifted, &marks, LANES) {
                let state = from.iter().map(|column| column.0[lane]).collect();
                found.push(Difference { is_probe: true, culprit: Culprit::Sieve, site, state });
            }
        }
    });
    found
}

/// The first lane that a sieve drops though it is enabled, or is sure of though it is not.
#[inline(always)]
pub(super) fn first_missifted(vectors: impl Vectors, sifted: Sifted, marks: &Column, lanes: usize) -> Option<usize> {
    let not_no = LaneSet::first(lanes).without(LaneSet::holding(vectors, lanes, marks, NO));
    let not_yes = LaneSet::first(lanes).without(LaneSet::holding(vectors, lanes, marks, YES));
    let wrong = sifted.passing.select(not_yes.without(sifted.doubtful), not_no);
    (!wrong.is_empty()).then(|| wrong.list(&mut [0; LANES + 8])[0].into())
}
