//! Compares what a machine says of the leaves of a formula with the formula itself.

use std::ops::Range;

use super::FastPaths;
use super::difference::Culprit;
use crate::base::{Column, state_in};
use crate::state::encoding::bits;

/// The first lane in which code for blocks gives other leaves, or in which they depend on bits that are not declared.
pub(super) fn first_wrong(
    FastPaths { program, isa, .. }: FastPaths,
    check: usize,
    states: &[Column],
    lanes: Range<usize>,
) -> Option<(Culprit, usize)> {
    let (outline, mut leaves) = (program.outline(), Column::ZERO);
    if !outline.property_of(check).meaning().has_formula()
        || !program.leaves(isa, check, lanes.end, states, &mut leaves)
    {
        return None;
    }
    let plain = |lane| program.formula(check, &Vec::from_iter(state_in(states, lane))).map(|it| it.values());
    if let Some(lane) = lanes.clone().find(|&lane| plain(lane) != Ok(leaves.0[lane])) {
        return Some((Culprit::Code, lane));
    }
    let (mut altered, mut again) = (states.to_vec(), Column::ZERO);
    for (k, (column, read)) in altered.iter_mut().zip(program.declared_reads(check)?).enumerate() {
        column.0.iter_mut().for_each(|word| *word ^= !read & bits::mask(outline.bits - 64 * k));
    }
    program.leaves(isa, check, lanes.end, &altered, &mut again);
    lanes.into_iter().find(|&lane| again.0[lane] != leaves.0[lane]).map(|lane| (Culprit::Footprint, lane))
}
