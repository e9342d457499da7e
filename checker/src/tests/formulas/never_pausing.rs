//! Formulas on machines built at run time, above all on those whose runs never pause.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use fastrand::Rng;

use super::claims::Claim;
use super::graphs::Graph;
use super::machines::GraphMachine;
use super::oracle;
use crate::tests::against_reference::{strained, without_measurements};
use crate::tests::seeded;
use crate::{Fairness, Limit, Report, Verdict};

fn random_machine(states: usize, random: &mut Rng) -> GraphMachine {
    let claims = (0..4).map(|size| Claim::random(random, size).with_next(random)).collect();
    GraphMachine::new(Graph::of_size(states, random, claims).never_pausing())
}

/// It counts up to `last`, and then leads back to `back` if there is one. Fact 0 is true only in the last state.
fn chain(last: usize, back: Option<usize>, claim: Claim) -> GraphMachine {
    let mut graph = Graph::of_size(last + 1, &mut Rng::with_seed(0), vec![claim]).never_pausing();
    graph.targets = (1..=last).map(Some).chain([back]).map(|to| vec![None, None, to]).collect();
    (graph.facts, graph.initial) = ((0..=last).map(|state| u8::from(state == last)).collect(), vec![0]);
    GraphMachine::new(graph)
}

fn never(claim: Claim) -> Claim {
    Claim::Always(Box::new(Claim::Not(Box::new(claim))))
}

fn next(claim: Claim) -> Claim {
    Claim::Next(Box::new(claim))
}

fn verdicts(report: &Report<Vec<u64>>) -> Vec<Verdict> {
    report.properties().iter().map(|property| property.verdict()).collect()
}

#[test]
fn formulas_with_next_agree_with_the_oracle_with_a_probe_of_any_size() {
    let (mut held, mut ended, mut self_looped, mut looped) = (0, 0, 0, 0);
    for (seed, mut random) in seeded(0..600) {
        let machine = random_machine(random.usize(2..=7), &mut random);
        let (graph, size) = (&machine.graph, [0, 2, 3, 5, 100][seed as usize % 5]);
        let report = machine.checker(size).run().unwrap();
        assert_eq!(report.warnings(), &[] as &[String]);
        for (claim, property) in machine.claims().iter().zip(report.properties()) {
            let Some(is_violated) = oracle::is_violated(graph, claim) else { continue };
            assert_eq!(property.verdict(), if is_violated { Verdict::Violated } else { Verdict::Holds }, "{claim:?}");
            let Some(trace) = property.trace() else {
                held += 1;
                continue;
            };
            let (states, start) =
                (Vec::from_iter(trace.states().map(|it| it[1] as usize)), trace.loop_start().unwrap());
            assert!(graph.initial.contains(&states[0]) && states.last() == Some(&states[start]));
            assert!(states.windows(2).all(|pair| graph.steps(pair[0]).any(|step| step.1 == pair[1])), "{states:?}");
            assert!(start < trace.steps() || graph.may_stay(states[start]));
            *[&mut ended, &mut self_looped, &mut looped][(trace.steps() - start).min(2)] += 1;
        }
        if seed % 7 == 0 {
            let threaded = strained(machine.checker(size), &mut random).threads(3).run().unwrap();
            let plain = machine.checker(size).plain(true).run().unwrap();
            assert_eq!(without_measurements(&threaded), without_measurements(&report));
            assert_eq!(without_measurements(&plain), without_measurements(&report));
        }
    }
    let counts = [held, ended, self_looped, looped];
    assert!(counts.iter().all(|&count| count > 150), "too tame: {counts:?}");
}

#[test]
fn a_probe_changes_no_verdict_on_a_graph_that_is_larger_than_it() {
    let mut held = 0;
    for (_, mut random) in seeded(0..12) {
        let machine = random_machine(1200, &mut random);
        let (whole, probed) = (machine.checker(0).run().unwrap(), machine.checker(512).run().unwrap());
        assert_eq!(verdicts(&probed), verdicts(&whole));
        let threaded = strained(machine.checker(512), &mut random).threads(3).run().unwrap();
        assert_eq!(without_measurements(&threaded), without_measurements(&probed));
        held += verdicts(&whole).iter().filter(|&&verdict| verdict == Verdict::Holds && whole.states() > 512).count();
    }
    assert!(held > 3, "too tame: {held}");
}

#[test]
fn a_machine_that_may_pause_agrees_with_the_oracle() {
    for (_, mut random) in seeded(0..100) {
        let claims = (1..=3).map(|size| Claim::random(&mut random, size)).collect();
        let machine = GraphMachine::new(Graph::random(&mut random, claims).with_one_action(false));
        for (claim, verdict) in machine.claims().iter().zip(verdicts(&machine.checker(4).run().unwrap())) {
            let is_violated = oracle::is_violated(&machine.graph, claim);
            assert!(is_violated.is_none_or(|it| it == (verdict == Verdict::Violated)), "{claim:?}");
        }
    }
}

#[test]
fn a_lasso_near_the_start_outranks_a_limit_and_ends_a_check_that_does_not_keep_going() {
    let mut machine = chain(500, None, Claim::Eventually(Box::new(Claim::Fact(0))));
    machine.graph.targets[3][1] = Some(2);
    let limited = machine.checker(64).max_states(2).run().unwrap();
    assert_eq!((limited.verdict_of("f0"), limited.limit()), (Verdict::Violated, Some(Limit::States)));
    assert_eq!(limited.trace("f0").unwrap().labels(), ["r2", "r2", "r2", "r1"]);
    let stopped = machine.checker(64).keep_going(false).run().unwrap();
    assert_eq!((stopped.verdict_of("f0"), stopped.limit(), stopped.states()), (Verdict::Violated, None, 64));
    let cancelled = machine.checker(64).cancel_on(Arc::new(AtomicBool::new(true))).run().unwrap();
    assert_eq!((cancelled.verdict_of("f0"), cancelled.limit()), (Verdict::Incomplete, Some(Limit::Cancelled)));
    let starved = machine.checker(64).max_memory(100).run().unwrap();
    assert_eq!((starved.verdict_of("f0"), starved.limit()), (Verdict::Incomplete, Some(Limit::Memory)));
}

#[test]
fn a_formula_that_a_probe_proves_still_needs_the_whole_graph() {
    let machine = chain(500, None, next(Claim::Not(Box::new(Claim::Fact(0)))));
    assert_eq!(machine.checker(64).run().unwrap().verdict_of("f0"), Verdict::Holds);
    assert_eq!(machine.checker(64).max_states(100).run().unwrap().verdict_of("f0"), Verdict::Incomplete);
}

#[test]
fn a_step_with_no_room_is_neither_a_dead_end_nor_a_loop() {
    let machine = GraphMachine { full: Some(5), ..chain(9, None, Claim::Eventually(Box::new(Claim::Fact(0)))) };
    let report = machine.checker(64).run().unwrap();
    assert_eq!((report.verdict_of("f0"), report.limit()), (Verdict::Incomplete, Some(Limit::Width)));
}

#[test]
fn a_report_names_the_leaves_and_tells_a_dead_end_from_a_step_that_changes_nothing() {
    let twice = never(Claim::All(vec![Claim::Fact(0), next(Claim::Fact(0))]));
    let text = |back| chain(2, back, twice.clone()).checker(64).run().unwrap().to_string();
    assert!(text(None).contains("the run stays here for ever, since no rule is enabled"), "{}", text(None));
    assert!(text(Some(2)).contains("the steps from here on repeat for ever"), "{}", text(Some(2)));
    assert!(text(None).contains(". . T  the first leaf"), "{}", text(None));
    assert_eq!(chain(2, Some(1), twice).checker(64).run().unwrap().verdict_of("f0"), Verdict::Holds);
}

#[test]
fn wrong_code_for_the_leaves_of_a_block_is_found_and_changes_no_verdict() {
    let unreached = never(Claim::Fact(1));
    let cases = [(9, never(Claim::Fact(0)), 9, Verdict::Violated), (5000, unreached, 4321, Verdict::Holds)];
    for ((last, claim, misread, verdict), size) in
        cases.iter().flat_map(|case| [(case.clone(), 0), (case.clone(), 8192)])
    {
        let report = GraphMachine { misread: Some(misread), ..chain(last, None, claim) }.checker(size).run().unwrap();
        assert_eq!(report.verdict_of("f0"), verdict);
        assert!(report.warnings()[0].contains("the code for blocks of property `f0`"), "{report}");
    }
}

#[test]
fn a_wrong_declaration_of_what_a_formula_reads_is_found() {
    let report = GraphMachine { read: 0..8, ..chain(9, None, never(Claim::Fact(0))) }.checker(0).run().unwrap();
    assert!(report.warnings().iter().any(|it| it.contains("the declared `reads` of property `f0`")), "{report}");
}

#[test]
fn next_is_refused_where_runs_may_pause_and_fairness_where_they_may_not() {
    let graph = Graph::random(&mut Rng::with_seed(1), vec![next(Claim::Fact(0))]);
    for checker in [graph.checker(), GraphMachine::new(graph).checker(0)] {
        let error = checker.run().err().unwrap().to_string();
        assert!(error.contains("`f0` uses `next`") && error.contains("may pause"), "{error}");
        assert_eq!(checker.simulate(0, 1).err().unwrap().to_string(), error);
    }
    let fair = GraphMachine { fairness: Fairness::Weak, ..chain(2, None, Claim::Fact(0)) };
    let error = fair.checker(0).run().err().unwrap().to_string();
    assert!(error.contains("rule `r0` of machine is fair, but fairness is defined only for runs that may"), "{error}");
}
