//! Seeded random nets, against a search of their markings that knows no encoding.

use std::collections::HashSet;
use std::sync::Arc;

use fastrand::Rng;

use super::pairs::{Pairs, has};
use super::walks::Walks;
use super::{Slot, state_equation};
use crate::api::audit;
use crate::base::{Column, Isa, Limit};
use crate::compare::{FastPaths, Probes};
use crate::machine::WideMachine;
use crate::net::claim::{Claim, Condition, Question, Sum};
use crate::net::machine::NetMachine;
use crate::net::structure::{Arcs, Place, Structure, Transition};
use crate::reduce::GuardDiagram;
use crate::{AnyModel, Verdict};

const MOST_MARKINGS: usize = 1500;

/// Each transition is the places that it takes from and those that it gives to, once for each token.
fn net(tokens: &[u32], transitions: &[(Vec<usize>, Vec<usize>)]) -> Arc<Structure> {
    let transition = |(number, (takes, gives)): (usize, &(Vec<usize>, Vec<usize>))| {
        let count = |places: &[usize], place| places.iter().filter(|&&it| it == place).count() as u32;
        let arcs =
            (0..tokens.len()).map(|place| Arcs { place, takes: count(takes, place), gives: count(gives, place) });
        Transition { name: format!("t{number}"), arcs: arcs.filter(|it| it.takes + it.gives > 0).collect() }
    };
    let places = tokens.iter().enumerate().map(|(number, &tokens)| Place { name: format!("p{number}"), tokens });
    let transitions = transitions.iter().enumerate().map(transition).collect();
    Arc::new(Structure { name: "net".into(), places: places.collect(), transitions })
}

/// Processes of a few places each, some of which hold several tokens. Their steps may synchronise, read and count.
fn random_net(random: &mut Rng) -> Arc<Structure> {
    let (processes, size, counters) = (random.usize(1..=4), random.usize(2..=5), random.usize(0..=24));
    let mut tokens = vec![0; processes * size + counters];
    (0..processes).for_each(|process| tokens[process * size] = [1, 1, 1, 2, 5][random.usize(..5)]);
    (processes * size..tokens.len()).for_each(|counter| tokens[counter] = [0, 1, 2, 6, 40][random.usize(..5)]);
    let transition = |number: usize| {
        let (first, from) = (number % processes * size, number / processes % size);
        let (mut takes, mut gives) = (vec![first + from], vec![first + (from + random.usize(1..=2)) % size]);
        for _ in 0..random.usize(..3) {
            let (other, any) = (random.usize(..processes) * size, [(); 2].map(|()| random.usize(..tokens.len())));
            let (more_taken, more_given) = match random.usize(..12) {
                0..3 => (vec![other + random.usize(..size)], vec![other + random.usize(..size)]),
                3..5 => (vec![any[0]], vec![any[0]]),
                5..8 => (vec![any[0]; random.usize(1..=3)], vec![any[1]; random.usize(1..=2)]),
                8..10 => (vec![any[0]], Vec::new()),
                _ => (Vec::new(), vec![any[0]]),
            };
            takes.extend(more_taken);
            gives.extend(more_given);
        }
        (takes, gives)
    };
    net(&tokens.clone(), &Vec::from_iter((0..processes * size + 2).map(transition)))
}

fn random_condition(random: &mut Rng, net: &Structure, depth: u32) -> Condition {
    let parts = |random: &mut Rng| (0..random.usize(..4)).map(|_| random_condition(random, net, depth - 1)).collect();
    let sum = |random: &mut Rng| Sum {
        places: (0..random.usize(..3)).map(|_| random.usize(..net.places.len())).collect(),
        constant: random.i64(-1..4),
    };
    match random.usize(..if depth == 0 { 2 } else { 5 }) {
        0 => Condition::AtMost(sum(random), sum(random)),
        1 => Condition::Fireable((0..random.usize(..3)).map(|_| random.usize(..net.transitions.len())).collect()),
        2 => Condition::Not(Box::new(random_condition(random, net, depth - 1))),
        3 => Condition::And(parts(random)),
        _ => Condition::Or(parts(random)),
    }
}

fn random_claims(random: &mut Rng, net: &Structure) -> Vec<Claim> {
    let claim = |k| Claim { name: format!("c{k}"), question: Question::Always(random_condition(random, net, 3)) };
    (0..3).map(claim).chain([Claim { name: "live".into(), question: Question::NoDeadlock }]).collect()
}

/// Each reachable marking with the transitions that it enables, unless there are too many.
fn markings(net: &Structure) -> Option<Vec<(Vec<i64>, Vec<usize>)>> {
    let first = Vec::from_iter(net.places.iter().map(|place| i64::from(place.tokens)));
    let (mut seen, mut open, mut done) = (HashSet::from([first.clone()]), vec![first], Vec::new());
    while let Some(marking) = open.pop() {
        let is_enabled =
            |&it: &usize| net.transitions[it].arcs.iter().all(|arcs| marking[arcs.place] >= arcs.takes.into());
        let enabled = Vec::from_iter((0..net.transitions.len()).filter(is_enabled));
        for &transition in &enabled {
            let mut next = marking.clone();
            net.transitions[transition].arcs.iter().for_each(|arcs| next[arcs.place] += arcs.change());
            open.extend(seen.insert(next.clone()).then_some(next));
        }
        done.push((marking, enabled));
        if seen.len() > MOST_MARKINGS {
            return None;
        }
    }
    Some(done)
}

fn model(net: &Arc<Structure>, claims: &[Claim]) -> AnyModel {
    AnyModel::of_wide_machine(NetMachine::new(net, claims)).unwrap()
}

#[test]
fn no_reachable_marking_contradicts_the_analyses() {
    let (mut excluded, mut bounded, mut unbounded) = (0, 0, 0);
    for seed in 0..300 {
        let net = random_net(&mut Rng::with_seed(seed));
        let (pairs, is_unbounded) = (Pairs::of(&net).unwrap(), seed < 60 && Walks::of(&net).unbounded.is_some());
        unbounded += usize::from(is_unbounded);
        let Some(markings) = markings(&net) else { continue };
        assert!(!is_unbounded, "seed {seed}");
        let places = Vec::from_iter(0..net.places.len());
        let bounds = state_equation::bounds(&net, &pairs.may_fire, &places);
        for (marking, enabled) in markings {
            assert!(enabled.iter().all(|&transition| pairs.may_fire[transition]), "seed {seed}");
            let marked = Vec::from_iter(places.iter().copied().filter(|&place| marking[place] > 0));
            for &place in &marked {
                assert!(marked.iter().all(|&other| has(pairs.row(place), other)), "seed {seed}");
                assert!(marking[place] == 1 || pairs.may_hold_two[place], "seed {seed}");
                assert!(bounds[place].is_none_or(|bound| marking[place] as u64 <= bound), "seed {seed}");
            }
        }
        excluded += usize::from(pairs.may_be_marked(0) && pairs.may_be_marked(1) && !has(pairs.row(0), 1));
        bounded += usize::from(bounds.iter().all(Option::is_some));
    }
    assert!(excluded > 30 && bounded > 100 && unbounded > 3, "{excluded}, {bounded} and {unbounded}");
}

#[test]
fn a_search_finds_the_markings_and_verdicts_of_the_definition() {
    let (mut searched, mut compressed) = (0, 0);
    for seed in 0..120 {
        let mut random = Rng::with_seed(seed);
        let net = random_net(&mut random);
        let (claims, Some(markings)) = (random_claims(&mut random, &net), markings(&net)) else { continue };
        let holds = |claim: &Claim| {
            markings.iter().all(|(marking, enabled)| match &claim.question {
                Question::Always(condition) => condition.is_met(&net, &|place| marking[place]),
                _ => !enabled.is_empty(),
            })
        };
        let transitions: usize = markings.iter().map(|(_, enabled)| enabled.len()).sum();
        let expected = (markings.len() as u64, transitions as u64, Vec::from_iter(claims.iter().map(holds)));
        let checker = model(&net, &claims).checker().keep_going(true).threads(1);
        let eager = audit::compressing(checker.clone());
        for checker in [checker, audit::uncompared(eager.clone()), eager] {
            let report = checker.run().unwrap();
            let verdicts = report.properties().iter().map(|it| it.verdict() == Verdict::Holds).collect();
            assert_eq!((report.states(), report.transitions(), verdicts), expected, "seed {seed}");
            assert_eq!(report.warnings(), [""; 0], "seed {seed}");
            compressed += usize::from(audit::was_compressed(&report) && markings.len() > 20);
        }
        searched += usize::from(markings.len() > 20);
    }
    assert!(searched > 15 && compressed > 15, "{searched} and {compressed}");
}

#[test]
fn code_for_blocks_and_declarations_agree_with_the_plain_methods_on_any_bits() {
    let (mut wide, mut shared) = (0, 0);
    for seed in 0..80 {
        let mut random = Rng::with_seed(seed);
        let net = random_net(&mut random);
        let members = super::Plan::of(&net, 0).encodings.remove(0).slots;
        shared += usize::from(members.iter().any(|slot| matches!(slot, Slot::Member(_, 2))));
        let model = model(&net, &random_claims(&mut random, &net));
        for encoding in (0..).map_while(|number| model.program.encoding(number)) {
            let program = &*encoding.program.unwrap();
            let (outline, diagrams) = (program.outline(), GuardDiagram::declared(program));
            let block: Vec<Column> = Probes::new(outline).block(seed);
            let states = Vec::from_iter((0..64).flat_map(|lane| block.iter().map(move |column| column.0[lane])));
            for isa in Isa::available() {
                let lowered = FastPaths::lowered(program, isa, &outline.properties);
                let fast = FastPaths { footprints: program.footprints(), diagrams: &diagrams, ..lowered };
                assert_eq!(fast.compare(&states), [], "seed {seed}");
            }
            wide += usize::from(outline.words() > 1);
        }
    }
    assert!(wide > 2 && shared > 10, "{wide} and {shared}");
}

#[test]
fn the_places_of_a_process_share_a_field_and_a_constant_place_takes_none() {
    let steps = Vec::from_iter((0..16).map(|place| (vec![place, 16], vec![(place + 1) % 16, 16])));
    let mut tokens = [0; 17];
    (tokens[0], tokens[16]) = (1, 9);
    let report = model(&net(&tokens, &steps), &[]).checker().run().unwrap();
    assert_eq!((report.states(), report.bits()), (16, 4));
}

/// Place 1 fills while 0 has tokens, but nearly every run ends early by transition 1. Transition 2 is never enabled, and
/// keeps the state equation from bounding place 1.
fn fills_unseen(tokens: u32) -> Arc<Structure> {
    let (fill, stop, pump) = ((vec![0, 2], vec![1, 2]), (vec![2], vec![]), (vec![0, 1, 3, 3], vec![0, 1, 1, 3, 3]));
    let lock = [(vec![4], vec![3]), (vec![3, 5, 5], vec![3, 3, 5, 5]), (vec![5, 6], vec![5, 5, 6, 6])];
    net(&[tokens, 0, 1, 0, 1, 1, 0], &[vec![fill, stop, pump], lock.to_vec()].concat())
}

#[test]
fn a_search_starts_again_with_more_room_and_its_trace_has_the_nets_own_markings() {
    let net = fills_unseen(300);
    let below = Condition::AtMost(Sum { places: vec![1], constant: 0 }, Sum { places: Vec::new(), constant: 299 });
    let claims = [Claim { name: "below".into(), question: Question::Always(below) }];
    let (narrowest, model) = (NetMachine::new(&net, &claims).encodings()[0].bits(), model(&net, &claims));
    let report = model.checker().keep_going(true).run().unwrap();
    assert_eq!(report.states(), markings(&net).unwrap().len() as u64);
    assert!(report.bits() > narrowest && report.limit().is_none());
    let trace = report.trace("below").unwrap();
    let last = model.view(&trace.states().last().unwrap());
    assert_eq!((trace.steps(), last.leaves()[1].1.to_string()), (300, "300".into()));
}

#[test]
fn an_unbounded_net_is_incomplete_unless_a_formula_is_broken_first() {
    let net = net(&[1, 0], &[(vec![0], vec![0, 1])]);
    let report = model(&net, &[]).checker().run().unwrap();
    assert_eq!((report.verdict(), report.limit()), (Verdict::Incomplete, Some(Limit::Width)));
    assert!(report.warnings()[0].contains("place `p1` is unbounded"), "{report}");

    let below = Condition::AtMost(Sum { places: vec![1], constant: 0 }, Sum { places: Vec::new(), constant: 5000 });
    let model = model(&net, &[Claim { name: "below".into(), question: Question::Always(below) }]);
    assert_eq!(model.checker().run().unwrap().trace("below").unwrap().steps(), 5001);
}

/// If this fails, a checkpoint of a net that an earlier release saved would be refused, or misread.
#[test]
fn the_encodings_are_those_that_checkpoints_hold() {
    let mut facts = Vec::new();
    for net in (0..40).map(|seed| random_net(&mut Rng::with_seed(seed))) {
        for encoding in super::Plan::of(&net, 0).encodings {
            facts.extend(encoding.slots.iter().flat_map(|slot| match *slot {
                Slot::Constant(tokens) => [0, 0, tokens.into()],
                Slot::Counter(field) => [field.bits().start as u64, field.width.into(), u64::MAX],
                Slot::Member(field, code) => [field.bits().start as u64, field.width.into(), code],
            }));
        }
    }
    assert_eq!(
        xxhash_rust::xxh64::xxh64(&Vec::from_iter(facts.iter().flat_map(|it| it.to_le_bytes())), 0),
        5_504_482_531_434_962_735
    );
}
