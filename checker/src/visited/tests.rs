use std::collections::HashSet;

use super::*;

/// Offers states to shard zero under the given keys, and returns those that were new.
fn offer(visited: &Visited, isa: Isa, states: &[(u64, Vec<u64>)]) -> Vec<Vec<u64>> {
    let words = states[0].1.len();
    let (mut batch, mut answers) = (Batch::new(words, &Budget::new(None)), Answers::default());
    for (key, state) in states {
        batch.push(words, *key, 0).unwrap()[..words].copy_from_slice(state);
    }
    visited.own(0).admit(isa, &batch, &mut answers).unwrap();
    answers.fresh().iter().map(|&row| states[row as usize].1.clone()).collect()
}

fn assert_exact(bits: usize, batches: usize, mut draw: impl FnMut(&mut fastrand::Rng) -> (u64, Vec<u64>)) {
    for isa in Isa::available() {
        let mut random = fastrand::Rng::with_seed(bits as u64);
        let visited = Visited::new(bits, 1, &Budget::new(None));
        let (mut seen, mut offered) = (HashSet::new(), Vec::new());
        for _ in 0..batches {
            let mut states: Vec<_> = (0..random.usize(1..100)).map(|_| draw(&mut random)).collect();
            offered.extend(states.clone());
            states.extend((0..50).map(|_| offered[random.usize(..offered.len())].clone()));
            let mut expected: Vec<_> = states.iter().map(|(_, state)| state.clone()).collect();
            expected.retain(|state| seen.insert(state.clone()));
            let mut fresh = offer(&visited, isa, &states);
            fresh.sort();
            expected.sort();
            assert_eq!(fresh, expected, "{bits} bits on {isa}");
        }
    }
}

#[test]
fn every_narrow_format_agrees_with_a_hash_set() {
    // In turn: a bitmap from the start, short slots then a bitmap, short, long then short, and long.
    for bits in [8, 20, 32, 38, 64] {
        assert_exact(bits, if cfg!(miri) { 3 } else { 200 }, |random| {
            let key = random.u64(..) << (64 - (bits - 4));
            (key, vec![key])
        });
    }
}

#[test]
fn keys_that_run_out_of_hops_make_the_table_grow() {
    // Only the first 256th of the lines is anybody's home.
    assert_exact(64, if cfg!(miri) { 3 } else { 20 }, |random| {
        let key = random.u64(..) >> 12 << 4;
        (key, vec![key])
    });
}

#[test]
fn wide_states_with_equal_hashes_stay_apart() {
    for words in [2, 3, 5] {
        assert_exact(64 * words, if cfg!(miri) { 3 } else { 40 }, |random| {
            let state: Vec<u64> = (0..words).map(|_| random.u64(..20)).collect();
            (state[0] << 59, state)
        });
    }
}

#[test]
fn routing_a_narrow_state_loses_nothing() {
    for bits in [0, 1, 6, 7, 13] {
        let router = Visited::new(bits, 1, &Budget::new(None)).router();
        let key_bits = router.bits - router.shard_bits;
        let routes = (0..1 << bits).map(|state| router.narrow(state));
        let kept: HashSet<_> = routes.map(|(shard, key)| (shard, key >> (64 - key_bits))).collect();
        assert_eq!(kept.len(), 1 << bits);
    }
}

#[test]
fn every_state_is_given_back_once() {
    let mut random = fastrand::Rng::with_seed(7);
    for bits in [0_usize, 5, 13, 20, 33, 47, 64, 65, 190] {
        let (words, budget) = (bits.div_ceil(64).max(1), Budget::new(None));
        let visited = Visited::new(bits, 1, &budget);
        let mut word = |k: usize| random.u64(..) & crate::encoding::bits::mask(bits - 64 * k);
        let count = if cfg!(miri) { 30 } else { 3000 };
        let states: HashSet<Vec<u64>> = (0..count).map(|_| (0..words).map(&mut word).collect()).collect();
        for state in &states {
            let router = visited.router();
            let (shard, key) = if words == 1 { router.narrow(state[0]) } else { router.wide(state.iter().copied()) };
            let mut batch = Batch::new(words, &budget);
            batch.push(words, key, 0).unwrap()[..words].copy_from_slice(state);
            visited.own(shard).admit(Isa::best(), &batch, &mut Answers::default()).unwrap();
        }
        let mut stored = HashSet::new();
        visited.for_each_state(|state| assert!(stored.insert(state.to_vec())));
        assert_eq!(stored, states, "{bits} bits");
    }
}
