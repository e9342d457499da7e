use std::collections::HashMap;

use fastrand::Rng;

use super::*;
use crate::base::state_in;

/// States whose words each have few values, or many. Zero, which a free slot also holds, is common.
fn random_states(words: usize, count: usize, random: &mut Rng) -> Vec<u64> {
    let values: Vec<u64> = (0..words).map(|_| [1, 2, 9, 300, 1 << 40][random.usize(..5)]).collect();
    (0..count * words).map(|k| random.u64(..values[k % words]).wrapping_mul(0x8421_0842_1084_2109)).collect()
}

/// Planned from too few states, so that its dictionaries must grow.
fn tree_of(states: &[u64], words: usize, width: u32) -> Tree {
    let planning = Planning { sample: &states[..8 * words], words, states: 8, caution: 0, width };
    planning.tree(Isa::best(), &Budget::new(None)).unwrap()
}

fn roots_of(tree: &Tree, states: &[u64]) -> Vec<Option<u64>> {
    let (mut block, mut inner, mut roots) = (vec![Column::ZERO; tree.words], Vec::new(), Vec::new());
    for states in states.chunks(LANES * tree.words) {
        let lanes = Column::load(&mut block, states);
        let refused = tree.compress_whole(&block, first_lanes(lanes), &mut inner).unwrap();
        roots.extend((0..lanes).map(|row| (bits_of(refused, row) == 0).then_some(inner[0].0[row])));
    }
    roots
}

fn bits_of(lanes: LaneSet, lane: usize) -> u64 {
    crate::state::encoding::bits::get(&lanes.0, lane, 1)
}

#[test]
fn a_state_keeps_its_root_or_its_lack_of_one_on_any_thread_and_comes_back_from_it() {
    let (mut random, mut outcomes) = (Rng::with_seed(1), [0; 2]);
    for (words, width, count) in [(2, 64, 9000), (3, 20, 900), (9, 64, 900), (40, 64, 300), (1024, 64, 20), (5, 4, 99)]
    {
        let states = random_states(words, if cfg!(miri) { 9 } else { count }, &mut random);
        let mut tree = tree_of(&states, words, width);
        let both = || [(); 2].map(|()| || roots_of(&tree, &states));
        let [roots, others] = std::thread::scope(|scope| both().map(|it| scope.spawn(it)).map(|it| it.join().unwrap()));
        tree.tidy();
        assert!(roots == others && roots == roots_of(&tree, &states), "{words} words");
        assert_eq!(tree.has_overflowed(), roots.contains(&None));

        let (mut decompressed, mut constants) = (Decompressed::default(), Vec::new());
        tree.constant_bits(&mut constants);
        for (state, root) in states.chunks(words).zip(roots) {
            outcomes[usize::from(root.is_some())] += 1;
            let Some(root) = root else { continue };
            tree.decompress(tree.whole(), &[root], &mut decompressed);
            assert!(state_in(decompressed.block.states(words), 0).eq(state.iter().copied()), "{words} words");
            assert!(state.iter().zip(&constants).all(|(word, (mask, values))| word & mask == *values));
        }
    }
    assert!(cfg!(miri) || outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn a_successor_gets_the_same_root_from_its_parent_as_from_all_its_words() {
    let (mut random, mut compared) = (Rng::with_seed(2), HashMap::new());
    for words in [2, 3, 7, 20, 70] {
        let states = random_states(words, 40, &mut random);
        let tree = tree_of(&states, words, 64);
        for (state, root) in states.chunks(words).zip(roots_of(&tree, &states)) {
            let (Some(root), mut written, mut decompressed) = (root, vec![0; words], Decompressed::default()) else {
                continue;
            };
            (0..2).for_each(|_| written[random.usize(..words)] |= 7_u64.rotate_left(random.u32(..64)));
            let subtree = tree.subtree(&written, &written);
            tree.decompress(&subtree, &[root], &mut decompressed);
            let (mut to, mut inner) = (decompressed.block.states(words).to_vec(), Vec::new());
            subtree.written_words.iter().for_each(|&word| to[word].0[0] ^= written[word]);
            subtree.inherit(&decompressed.inner, &[0], &mut inner);
            let root = tree.compress(&subtree, &to, &[0], &mut inner).unwrap().is_empty().then_some(inner[0].0[0]);
            let successor: Vec<u64> = state.iter().zip(&written).map(|(word, flips)| word ^ flips).collect();
            assert_eq!([root], *roots_of(&tree, &successor), "{words} words");
            *compared.entry(words).or_insert(0) += usize::from(root.is_some());
        }
    }
    assert!(compared.len() == 5 && compared.values().all(|&count| count > 5), "{compared:?}");
}

/// The bits of two words go to some components at random, and a few to none.
fn tree_of_components(parts: usize, width: u32, random: &mut Rng) -> Tree {
    let mut parts = vec![(vec![0; 2], 2.0); parts];
    (0..120).for_each(|bit| random.choice(&mut parts).unwrap().0[bit / 64] |= 1 << (bit % 64));
    Tree::of_components(Division { parts, base: vec![5, 1 << 63], width }, Isa::best(), &Budget::new(None)).unwrap()
}

#[test]
fn components_give_a_state_one_root_or_none_on_any_thread_and_keep_it_when_widened() {
    let (mut random, mut outcomes) = (Rng::with_seed(3), [0; 2]);
    for (parts, width) in [(1, 64), (3, 64), (6, 44), (6, 20), (2, 7)] {
        let mut tree = tree_of_components(parts, width, &mut random);
        let mut state = || [random.u64(..16) << 60 | random.u64(..8), 1 << 63 | random.u64(..16) << 10];
        let mut states = Vec::from_iter((0..if cfg!(miri) { 9 } else { 900 }).flat_map(|_| state()));
        // The first differs from the base outside the components.
        states[1] = 0;
        let both = || [(); 2].map(|()| || roots_of(&tree, &states));
        let [roots, others] = std::thread::scope(|scope| both().map(|it| scope.spawn(it)).map(|it| it.join().unwrap()));
        assert!(roots == others && roots == roots_of(&tree, &states), "{parts} parts in {width} bits");
        assert!(roots[0].is_none() && tree.has_overflowed());

        tree.widen();
        let mut decompressed = Decompressed::default();
        for ((state, root), later) in states.chunks(2).zip(roots).zip(roots_of(&tree, &states)) {
            outcomes[usize::from(root.is_some())] += 1;
            let Some(root) = root else { continue };
            assert_eq!((later, root.unbounded_shr(width)), (Some(root), 0));
            tree.decompress(tree.whole(), &[root], &mut decompressed);
            assert!(state_in(decompressed.block.states(2), 0).eq(state.iter().copied()), "{parts} parts");
        }
    }
    assert!(cfg!(miri) || outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}
