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
            let key = random.u64(..) << (64 - (bits - 3));
            (key, vec![key])
        });
    }
}

#[test]
fn keys_that_run_out_of_hops_make_the_table_grow() {
    // Only the first 256th of the lines is anybody's home.
    assert_exact(64, if cfg!(miri) { 3 } else { 20 }, |random| {
        let key = random.u64(..) >> 11 << 3;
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
        let routes = (0..1 << bits).map(|state| router.route(1, [state].into_iter()));
        let kept: HashSet<_> = routes.map(|(shard, key)| (shard, key >> (64 - key_bits))).collect();
        assert_eq!(kept.len(), 1 << bits);
    }
}

/// In order. There must be no more than `most`.
fn stored_in(visited: &Visited, most: usize) -> Vec<Vec<u64>> {
    let mut room = vec![0; most * visited.words()];
    let mut states: Vec<_> = visited.copy_states(&mut room).unwrap().chunks(visited.words()).map(Vec::from).collect();
    states.sort();
    states
}

#[test]
fn every_state_is_given_back_once() {
    let mut random = fastrand::Rng::with_seed(7);
    for bits in [0_usize, 5, 13, 20, 33, 47, 64, 65, 190] {
        let (words, budget) = (bits.div_ceil(64).max(1), Budget::new(None));
        let visited = Visited::new(bits, 1 + bits % 3, &budget);
        let mut word = |k: usize| random.u64(..) & crate::state::encoding::bits::mask(bits - 64 * k);
        let count = if cfg!(miri) { 30 } else { 3000 };
        let states: HashSet<Vec<u64>> = (0..count).map(|_| (0..words).map(&mut word).collect()).collect();
        for state in &states {
            let router = visited.router();
            let (shard, key) = router.route(words, state.iter().copied());
            let mut batch = Batch::new(words, &budget);
            batch.push(words, key, 0).unwrap()[..words].copy_from_slice(state);
            visited.own(shard).admit(Isa::best(), &batch, &mut Answers::default()).unwrap();
        }
        let mut states = Vec::from_iter(states);
        states.sort();
        assert_eq!(stored_in(&visited, states.len()), states, "{bits} bits");
        assert_eq!(visited.copy_states(&mut vec![0; words * states.len() - 1]), Err(OutOfMemory));
    }
}

/// Returns the states that were new.
fn offer_to_table(table: &BitmapTable, isa: Isa, states: &[Vec<u64>]) -> Vec<Vec<u64>> {
    let mut lookups = Lookups::new(states[0].len());
    states.iter().for_each(|state| lookups.push(state));
    let count = table.admit(isa, &mut lookups).unwrap();
    assert!(lookups.fresh(count).is_sorted());
    lookups.fresh(count).iter().map(|&row| states[row as usize].clone()).collect()
}

/// On both sides of the count at which threads stop taking write_lock.
const THREADS: [usize; 5] = [1, 2, write_lock::MOST_LOCKING + 1, 3, write_lock::MOST_LOCKING];

#[test]
fn leaves_agree_with_a_hash_set_on_any_window_and_thread_count() {
    let mut random = fastrand::Rng::with_seed(11);
    for round in 0..if cfg!(miri) { 4 } else { 90 } {
        let bits = [1_usize, 7, 40, 64, 65, 128, 150, 256, 300, 449, 600][round % 11];
        let (words, width, threads) = (bits.div_ceil(64), random.usize(1..=bits.min(12)), THREADS[round % 5]);
        // Every other window straddles two words, if it can.
        let start = if round % 2 == 0 && bits > 80 { 64 - width / 2 } else { random.usize(..=bits - width) };
        let (window, mut visited) = (Window { start, width }, Visited::new(bits, threads, &Budget::new(None)));
        // Keys that share all but one word are those that a partial comparison would confuse.
        let masks: Vec<u64> = (0..words).map(|k| crate::state::encoding::bits::mask(bits - 64 * k)).collect();
        let mut draw = || -> Vec<u64> {
            let odd = random.usize(..words);
            let rest = |k, random: &mut fastrand::Rng| {
                if k == odd { random.u64(..8).wrapping_mul(0x2492_4924_9249_2493) } else { 0 }
            };
            (0..words)
                .map(|k| (rest(k, &mut random) & !window.mask(k) | random.u64(..) & window.mask(k)) & masks[k])
                .collect()
        };
        let states: Vec<Vec<u64>> = (0..if cfg!(miri) { 60 } else { 3000 }).map(|_| draw()).collect();
        let (table, isa) =
            (visited.use_bitmap_table(window, &[1]).unwrap(), Isa::available()[round % Isa::available().len()]);
        let offer_all = || {
            let batches = states.chunks(37);
            batches.flat_map(|batch| offer_to_table(table, isa, batch)).collect::<Vec<_>>()
        };
        let mut fresh: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..threads).map(|_| scope.spawn(offer_all)).collect();
            threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
        });
        let (mut expected, stored) = (states.clone(), stored_in(&visited, states.len()));
        [&mut fresh, &mut expected].into_iter().for_each(|states| states.sort());
        expected.dedup();
        assert!(fresh == expected && stored == expected, "{window:?} of {bits} bits on {threads} threads");
    }
}

/// Adds some states of 60 bits to a set at a time, and gives the window that it has after each review.
fn windows_after(forms: Forms, additions: &[Vec<u64>]) -> Vec<Option<Window>> {
    let outline = crate::program::Outline::new(String::new(), 60);
    let (mut visited, mut held) = (Visited::new(60, 1, &Budget::new(None)), HashSet::new());
    let add = |states: &Vec<u64>| {
        if let Some(table) = visited.bitmap_table() {
            states.iter().for_each(|&state| _ = offer_to_table(table, Isa::best(), &[vec![state]]));
        }
        for &state in states.iter().filter(|_| visited.bitmap_table().is_none()) {
            let ((shard, key), mut batch) =
                (visited.router().route(1, [state].into_iter()), Batch::new(1, &Budget::new(None)));
            batch.push(1, key, 0).unwrap();
            visited.own(shard).admit(Isa::best(), &batch, &mut Answers::default()).unwrap();
        }
        held.extend(states);
        visited.review(&outline, (held.len() as u64, 0), forms, Isa::best());
        let mut stored = HashSet::new();
        visited.for_each_state(0, 1, |state| assert!(stored.insert(state[0])));
        assert_eq!(stored, held);
        visited.bitmap_table().map(BitmapTable::window)
    };
    additions.iter().map(add).collect()
}

const VARIED: Window = Window { start: 24, width: 20 };

/// So many random states, each with so many values of `VARIED`.
fn product(rests: usize, values: u64, random: &mut fastrand::Rng) -> Vec<u64> {
    let rests = (0..rests).map(|_| random.u64(..1 << 60) & !VARIED.mask(0));
    rests.flat_map(|rest| (0..values).map(move |i| rest | (i * 32_749) << VARIED.start)).collect()
}

#[test]
fn a_set_takes_leaves_while_they_pay() {
    let (forms, mut random) =
        (Forms { first_review: 1, tolerated_bytes: 0, ..Forms::default() }, fastrand::Rng::with_seed(3));
    let additions = [(20, 1), (20, 32), (6000, 1)].map(|(rests, values)| product(rests, values, &mut random));
    assert_eq!(windows_after(forms, &additions), [None, Some(VARIED), None]);
}

#[test]
fn a_small_set_takes_only_a_good_window_and_keeps_it_only_if_it_still_pays() {
    let (forms, mut random) = (Forms { first_review: 2000, ..Forms::default() }, fastrand::Rng::with_seed(4));
    let mut after = |sizes: [(usize, u64); 2]| {
        windows_after(forms, &sizes.map(|(rests, values)| product(rests, values, &mut random)))
    };
    assert_eq!(after([(20, 32), (60, 32)]), [Some(VARIED), Some(VARIED)]);
    assert_eq!(after([(20, 32), (6000, 1)]), [Some(VARIED), None]);
    assert_eq!(after([(100, 5), (400, 5)]), [None, Some(VARIED)]);
}
