//! An automaton accepts just the looping words of which its formula is false.

use super::claims::Claim;
use crate::engine::automaton::{Automaton, Seen};
use crate::program::temporal::{Formula, always, eventually, leads_to, until};
use crate::tests::seeded;
use crate::verdict::confirm::formula::is_true;

fn automaton(formula: Formula) -> Result<Automaton, String> {
    Automaton::of_violations(&formula.shape()?)
}

/// Whether some cycle of positions and states can be reached, and has every mark.
fn accepts(automaton: &Automaton, word: &[u64], loop_start: usize) -> bool {
    let edges = |node: usize| {
        let (state, at) = (node / word.len(), node % word.len());
        let next = if at + 1 < word.len() { at + 1 } else { loop_start };
        automaton.edges(state, word[at]).map(|edge| (edge.to * word.len() + next, edge.marks)).collect()
    };
    let edges: Vec<Vec<_>> = (0..automaton.states() * word.len()).map(edges).collect();
    let reach = super::closure(&edges.iter().map(|from| from.iter().map(|edge| edge.0).collect()).collect::<Vec<_>>());
    (0..edges.len()).filter(|&node| reach[0][node]).any(|node| {
        let is_inside = |other: usize| reach[node][other] && reach[other][node];
        let inner = (0..edges.len()).filter(|&from| is_inside(from)).flat_map(|from| &edges[from]);
        let marks = inner.filter(|edge| is_inside(edge.0)).map(|edge| edge.1).reduce(|a, b| a | b);
        let (state, is_accepted) = (node / word.len(), marks == Some(automaton.all_marks()));
        assert!(!is_accepted || automaton.component(state).is_some());
        is_accepted
    })
}

#[test]
fn an_automaton_accepts_the_words_that_violate_its_formula() {
    let mut outcomes = [0, 0];
    for (seed, mut random) in seeded(0..4000) {
        let claim = Claim::random(&mut random, 1 + seed as usize % 9);
        let claim = if seed % 2 == 0 { claim.with_next(&mut random) } else { claim };
        let shape = claim.formula(0).shape().unwrap();
        let automaton = Automaton::of_violations(&shape).unwrap();
        for _ in 0..12 {
            let word: Vec<_> = (0..random.usize(1..=6)).map(|_| random.u64(..)).collect();
            let loop_start = random.usize(..word.len());
            let is_violated = !is_true(&shape, &word, loop_start);
            assert_eq!(accepts(&automaton, &word, loop_start), is_violated, "{claim:?} on {word:x?} from {loop_start}");
            let seen =
                Seen { ever_true: word.iter().fold(0, |a, b| a | b), ever_false: word.iter().fold(0, |a, b| a | !b) };
            assert_eq!(accepts(&automaton.given(seen), &word, loop_start), is_violated, "{claim:?} on {word:x?}");
            let stays = automaton.states() > 0 && automaton.accepts_staying(0, word[0]);
            assert_eq!(stays, !is_true(&shape, &word[..1], 0), "{claim:?} on {:x}", word[0]);
            outcomes[usize::from(is_violated)] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 15_000), "{outcomes:?}");
}

#[test]
fn the_usual_formulas_have_small_automata() {
    let each = |count: usize, formula: fn() -> Formula| Formula::all((0..count).map(|_| formula()));
    let recurs = || always(eventually(true));
    for (formula, states) in [
        (Formula::all([true; 0]), 0),
        (eventually(true), 1),
        (always(true), 2),
        (until(true, true), 2),
        (leads_to(true, true), 2),
        (recurs(), 2),
        (eventually(always(true)), 1),
        (recurs().implies(eventually(always(true))), 1),
        (each(30, recurs).implies(recurs()), 2),
        (each(30, || eventually(always(true))).implies(recurs()), 2),
        (each(64, || eventually(always(true))), 1),
        (each(32, || leads_to(true, true)), 33),
    ] {
        assert_eq!(automaton(formula.clone()).unwrap().states(), states, "{formula:?}");
    }
}

#[test]
fn a_formula_beyond_a_limit_is_refused_by_that_limit() {
    let assuming = |count: usize, formula: fn() -> Formula| !Formula::all((0..count).map(|_| formula()));
    for (formula, excess) in [
        (assuming(65, || always(true)), "has 65 leaves, and the limit is 64"),
        ((0..257).fold(Formula::from(true), |formula, _| !formula), "has 257 operators, and the limit is 256"),
        (assuming(33, || always(eventually(true))), "more than 32 acceptance sets"),
        (assuming(11, || eventually(true)), "more than 1024 states"),
        (assuming(32, || leads_to(true, true)), "more than 4096 edges from one state"),
    ] {
        let error = automaton(formula).err().expect(excess);
        assert!(error.contains(excess), "{error}");
    }
}
