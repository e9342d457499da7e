//! Random walks find what a search finds and nothing else, and a seed has one result.

use fastrand::Rng;

use super::counters::Counters;
use super::parties::Parties;
use super::seeded;
use crate::{Checker, Error, Isa, PropertyKind, Simulation, Verdict};

fn without_time(simulation: &Simulation<Vec<u64>>) -> serde_json::Value {
    let mut json = serde_json::to_value(simulation).unwrap();
    json["seconds"].take();
    json
}

fn for_random_models(seeds: std::ops::Range<u64>, mut test: impl FnMut(Checker<Vec<u64>>, u64)) {
    for (seed, mut random) in seeded(seeds) {
        match seed % 3 {
            0 => test(Parties::random(&mut random).checker(), seed),
            _ => test(Counters::random([0, 12, 47, 65, 190][seed as usize % 5], &mut random).checker(), seed),
        }
    }
}

/// These graphs are small enough for shortening to see all of them, so its traces must be the shortest.
#[test]
fn walks_find_most_of_what_a_search_finds_and_nothing_else() {
    let (mut found, mut missed, mut faults) = (0, 0, 0);
    for_random_models(0..90, |checker, seed| {
        let checker = checker.keep_going(true);
        let (report, walked) = (checker.run().unwrap(), checker.max_depth(30).simulate(seed, 100).unwrap());
        assert!(walked.properties().iter().all(|property| walked.verdict_of(property.name()) == property.verdict()));
        assert!(walked.verdict() != Verdict::Holds && !walked.to_string().contains("holds"));
        for (searched, walked) in report.properties().iter().zip(walked.properties()) {
            let is_refuted = walked.trace().is_some() && walked.kind() != PropertyKind::Sometimes;
            assert_eq!(walked.verdict(), if is_refuted { Verdict::Violated } else { Verdict::Incomplete });
            match (searched.trace(), walked.trace()) {
                (shortest, Some(trace)) => {
                    assert_eq!(Some(trace.steps()), shortest.map(|trace| trace.steps()));
                    found += 1;
                }
                (Some(_), None) => {
                    missed +=
                        usize::from(!matches!(walked.kind(), PropertyKind::Recoverable | PropertyKind::Eventually))
                }
                (None, None) => {}
            }
        }
        if let Some(fault) = walked.fault() {
            assert!(fault.trace().steps() >= report.fault().unwrap().trace().steps());
            faults += 1;
        }
    });
    assert!(found > 40 && found > 5 * missed && faults > 0, "{found} found, {missed} missed, {faults} faults");
}

#[test]
fn a_seed_gives_one_result_on_any_threads_and_instruction_set() {
    let mut others_differ = 0;
    for_random_models(100..112, |checker, seed| {
        let checker = checker.keep_going(seed % 2 == 0).max_depth(3);
        let first = without_time(&checker.clone().threads(1).simulate(seed, 1000).unwrap());
        for (isa, threads) in Isa::available().into_iter().zip(2..) {
            let again = checker.clone().threads(threads).isa(isa).simulate(seed, 1000).unwrap();
            assert_eq!(without_time(&again), first, "{threads} threads on {isa}");
        }
        others_differ += usize::from(without_time(&checker.simulate(!seed, 1000).unwrap())["rules"] != first["rules"]);
    });
    assert!(others_differ > 5, "only {others_differ} models walk differently from another seed");
}

#[test]
fn a_finding_that_the_plain_methods_do_not_confirm_is_an_error() {
    let disagreements = (0..20).filter(|&seed| {
        let mut model = Counters::random(12, &mut Rng::with_seed(seed));
        model.distort = |state| state[0] ^= 0b0101_0101_0101;
        matches!(
            crate::api::audit::uncompared(model.checker()).max_depth(10).simulate(seed, 50),
            Err(Error::Disagreement(_))
        )
    });
    let count = disagreements.count();
    assert!(count > 2, "only {count} of the planted bugs were noticed");
}
