//! Divides places into groups that hold at most one token between them, as the places of a process do.

use std::cmp::Reverse;

use super::pairs::{Pairs, has, members, set};

/// Groups of these places, none of which may hold two tokens. A group grows from the place that excludes the most
/// others, and first takes those that exclude the same ones.
pub(super) fn groups(pairs: &Pairs, places: &[usize]) -> Vec<Vec<usize>> {
    let mut free = vec![0; pairs.may_hold_two.len().div_ceil(64)];
    places.iter().for_each(|&place| set(&mut free, place));
    let excluded = |place: usize, among: &[u64]| -> u32 {
        among.iter().zip(pairs.row(place)).map(|(among, row)| (among & !row).count_ones()).sum()
    };
    let mut seeds = places.to_vec();
    seeds.sort_by_cached_key(|&place| Reverse(excluded(place, &free)));

    let mut groups = Vec::new();
    for seed in seeds {
        if !has(&free, seed) {
            continue;
        }
        let mut open = Vec::from_iter(free.iter().zip(pairs.row(seed)).map(|(free, row)| free & !row));
        let (mut candidates, mut group) = (Vec::from_iter(members(&open)), vec![seed]);
        candidates.sort_by_cached_key(|&place| Reverse(excluded(place, &open)));
        for place in candidates {
            if has(&open, place) {
                open.iter_mut().zip(pairs.row(place)).for_each(|(open, row)| *open &= !row);
                group.push(place);
            }
        }
        group.iter().for_each(|place| free[place / 64] &= !(1 << (place % 64)));
        group.sort_unstable();
        groups.push(group);
    }
    groups
}
