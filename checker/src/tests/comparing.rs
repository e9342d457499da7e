//! A bug in a fast path ends in the report of the plain methods, with a warning that names the method.

use std::sync::Arc;

use fastrand::Rng;
use tempfile::tempdir;

use super::against_reference::{strained, without_measurements};
use super::counters::Counters;
use super::planted::{Bug, Grid, IS_IN_RANGE, IS_LOW, RAISE, STOPS, checker};
use super::seeded;
use crate::api::audit::uncompared;
use crate::program::Site;
use crate::{Checker, CheckpointEvent, Error, Report, Verdict};

/// A grid of 626 states, and one of 28,562.
const SMALL: usize = 5;
const LARGE: usize = 13;
const SAFETY: [&str; 2] = ["is_low", "is_in_range"];

fn findings(report: &Report<Vec<u64>>) -> serde_json::Value {
    let mut json = without_measurements(report);
    json.as_object_mut().unwrap().retain(|key, _| key != "warnings" && key != "fallbacks");
    json
}

fn denies<const N: usize>(site: Site, test: impl Fn(Grid<N>) -> bool + Send + Sync + 'static) -> Option<Bug<N>> {
    Some(Bug::Denies(site, Arc::new(test)))
}

/// A bug that shows only below depth 30.
fn deep_bug() -> Checker<Vec<u64>> {
    checker::<LARGE>(denies(Site::Instance(1), |it| it.axes.iter().sum::<usize>() > 30)).properties(SAFETY)
}

/// A bug in one state at depth 23.
fn rare_bug() -> Checker<Vec<u64>> {
    checker::<LARGE>(denies(IS_IN_RANGE, |it| it.axes == [5, 9, 2, 7])).properties(SAFETY)
}

fn right_findings() -> serde_json::Value {
    findings(&checker::<LARGE>(None).properties(SAFETY).run().unwrap())
}

#[test]
fn a_bug_in_any_one_state_of_a_small_graph_is_found_by_a_search_and_by_a_simulation() {
    let (right, mut random) = (findings(&checker::<SMALL>(None).run().unwrap()), Rng::with_seed(1));
    for _ in 0..40 {
        let (axes, axis) = ([(); 4].map(|()| random.usize(..SMALL - 1)), random.usize(..4));
        let buggy = checker::<SMALL>(denies(Site::Instance(axis), move |it| it.axes == axes));
        let report = buggy.run().unwrap();
        assert_eq!(findings(&report), right);
        assert_ne!(findings(&uncompared(buggy.clone()).run().unwrap()), right);

        let ([warning], [fallback]) = (report.warnings(), report.fallbacks()) else { panic!("{report}") };
        let start = format!("the lowered code of rule `rise({axis})` ({}) differs", fallback.location);
        assert!(warning.starts_with(&start) && warning.contains(&format!("axes: {axes:?}")), "{warning}");
        assert!(fallback.location.contains("planted.rs:") && fallback.item == "the rule `rise`");
        assert!(buggy.simulate(0, 1).unwrap().to_string().contains(warning));
    }
}

#[test]
fn each_kind_of_bug_in_a_large_graph_is_blamed_alike_on_any_number_of_threads() {
    let right = right_findings();
    for (bug, blame) in [
        (Some(Bug::Idles(RAISE)), "lowered code of rule `raise`"),
        (Some(Bug::Affirms(IS_LOW)), "lowered code of property `is_low`"),
        (denies(IS_IN_RANGE, |it| it.axes == [5, 9, 2, 7]), "lowered code of property `is_in_range`"),
        (denies(Site::Instance(2), |it| it.axes.iter().sum::<usize>() == 40), "lowered code of rule `rise(2)`"),
        (denies(Site::Instance(0), |it| it.axes == [11, 12, 12, 12]), "lowered code of rule `rise(0)`"),
        (Some(Bug::MissesARead(RAISE)), "footprint of rule `raise`"),
        (Some(Bug::MissesWrites(Site::Instance(3))), "footprint of rule `rise(3)`"),
        (Some(Bug::IdlesOnItsFootprint(Site::Instance(1))), "footprint of rule `rise(1)`"),
    ] {
        let reports = [1, 2, 3].map(|threads| {
            let mut checker = checker::<LARGE>(bug.clone()).properties(SAFETY).threads(threads);
            checker.options.tuning.states_a_thread = 64;
            checker.run().unwrap()
        });
        assert_eq!(findings(&reports[0]), right, "{blame}");
        assert!(matches!(reports[0].warnings(), [warning] if warning.contains(blame)), "{}", reports[0]);
        assert!(reports.iter().all(|report| report.warnings() == reports[0].warnings()), "{blame}");
    }
}

#[test]
fn a_guard_diagram_that_hides_the_only_step_of_a_rule_is_found() {
    let mut buggy = checker::<8>(Some(Bug::MissesTheGuard(RAISE))).properties(SAFETY);
    buggy.options.tuning.states_for_diagrams = 0;
    assert_eq!(uncompared(buggy.clone()).run().unwrap().verdict(), Verdict::Holds);
    let report = buggy.run().unwrap();
    assert_eq!(findings(&report), findings(&checker::<8>(None).properties(SAFETY).run().unwrap()));
    assert!(report.warnings()[0].starts_with("the guard diagram of rule `raise`"), "{report}");
}

#[test]
fn a_made_up_state_shows_an_outcome_that_the_wrong_code_never_gives() {
    let buggy = checker::<LARGE>(Some(Bug::Affirms(IS_LOW))).properties(SAFETY).max_states(4_000);
    let report = buggy.run().unwrap();
    assert!(report.warnings()[0].contains("in the made-up state"), "{report}");
}

#[test]
fn liveness_is_decided_by_the_plain_methods_after_a_difference() {
    let buggy = checker::<LARGE>(denies(STOPS, |it| it.axes[0] == LARGE - 1)).properties(["stops"]);
    assert!(matches!(uncompared(buggy.clone()).run(), Err(Error::Disagreement(_))));
    let report = buggy.run().unwrap();
    assert_eq!((report.verdict(), report.warnings().len()), (Verdict::Holds, 1));
}

#[test]
fn walks_find_a_bug_far_beyond_the_first_states_alike_on_any_number_of_threads() {
    let json = |checker: Checker<Vec<u64>>| {
        let mut json = serde_json::to_value(checker.simulate(3, 1_000).unwrap()).unwrap();
        json["seconds"].take();
        (json["warnings"].take(), json["rules"].take())
    };
    let (right, found) = (json(checker::<LARGE>(None).properties(SAFETY)), json(deep_bug().threads(1)));
    assert_ne!(json(uncompared(deep_bug())).1, right.1);
    assert_eq!((found.0.as_array().unwrap().len(), &found.1), (1, &right.1));
    assert_eq!(json(deep_bug().threads(3)), found);
}

#[test]
fn a_plain_search_runs_no_lowered_code_and_gives_the_same_report() {
    let (plain, usual) = (checker::<8>(Some(Bug::Panics)).plain(true), checker::<8>(None));
    assert_eq!(without_measurements(&plain.run().unwrap()), without_measurements(&usual.run().unwrap()));
    assert_eq!(plain.simulate(1, 9).unwrap().steps(), usual.simulate(1, 9).unwrap().steps());
}

#[test]
fn random_models_with_wrong_code_get_the_findings_of_a_plain_search() {
    let mut warned = 0;
    for (seed, mut random) in seeded(0..40) {
        let mut model = Counters::random(12, &mut random);
        let right = model.checker().keep_going(true).run().unwrap();
        assert_eq!(right.warnings(), [""; 0], "seed {seed}");
        model.distort = |state| state[0] ^= 0b0101_0101_0101;
        let report = strained(model.checker().keep_going(true), &mut random).run().unwrap();
        assert_eq!(findings(&report), findings(&right), "seed {seed}");
        warned += usize::from(!report.warnings().is_empty());
    }
    assert!(warned > 30, "only {warned} differed");
}

#[test]
fn checkpoints_of_wrong_code_are_set_aside_and_later_ones_remember_the_difference() {
    let directory = tempdir().unwrap();
    let saving = rare_bug().checkpoint(directory.path()).resume(true);
    assert_eq!(saving.clone().max_depth(20).run().unwrap().warnings(), [""; 0]);
    let stopped = saving.clone().max_depth(40).run().unwrap();
    assert_eq!(stopped.warnings().len(), 1);
    let mut names: Vec<_> = std::fs::read_dir(directory.path()).unwrap().map(|it| it.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(
        names,
        ["statepack-000001-depth-21.untrusted", "statepack-000001-depth-41.checkpoint", "statepack.lock"]
    );

    let (events, heard) = std::sync::mpsc::channel();
    let resumed = saving.on_checkpoint(move |event| events.send(event).unwrap()).run().unwrap();
    assert!(matches!(heard.recv(), Ok(CheckpointEvent::Resumed { depth: 41, .. })));
    assert_eq!((findings(&resumed), resumed.warnings()), (right_findings(), stopped.warnings()));
}

#[test]
fn a_finished_checkpoint_that_was_never_compared_is_not_trusted() {
    let directory = tempdir().unwrap();
    let saving = deep_bug().checkpoint(directory.path()).resume(true);
    assert_ne!(findings(&uncompared(saving.clone()).run().unwrap()), right_findings());
    assert_eq!(findings(&saving.run().unwrap()), right_findings());
}

#[test]
fn a_trace_that_fails_with_no_method_to_blame_makes_all_plain_and_a_resumed_search_too() {
    let (directory, buggy) = (tempdir().unwrap(), checker::<8>(Some(Bug::Faults(RAISE))).properties(SAFETY));
    let saving = buggy.checkpoint(directory.path()).resume(true);
    let stopped = saving.clone().max_depth(20).run().unwrap();
    assert!(stopped.fault().is_none() && stopped.warnings()[0].contains("with every method as plain Rust"));
    let (events, heard) = std::sync::mpsc::channel();
    let resumed = saving.on_checkpoint(move |event| events.send(event).unwrap()).run().unwrap();
    assert!(matches!(heard.recv(), Ok(CheckpointEvent::Resumed { depth: 21, .. })));
    assert_eq!((resumed.states(), resumed.warnings()), (4_097, stopped.warnings()));
}

#[test]
fn a_plain_search_resumes_only_from_a_plain_one() {
    for is_plain in [false, true] {
        let directory = tempdir().unwrap();
        let saving = checker::<SMALL>(None).checkpoint(directory.path()).resume(true);
        assert!(!saving.clone().plain(is_plain).max_depth(4).run().unwrap().is_whole());
        match saving.clone().plain(true).max_depth(8).run() {
            Ok(report) => assert!(is_plain && report.depth() == 8),
            Err(error) => assert!(!is_plain && error.to_string().contains("a plain search trusts none"), "{error}"),
        }
        assert_eq!(saving.run().unwrap().states(), 626);
    }
}

#[cfg(feature = "cluster")]
#[test]
fn every_member_of_a_cluster_drops_the_code_that_one_finds_wrong_and_resumes_without_it() {
    let mut random = Rng::with_seed(0);
    for buggy in [deep_bug(), rare_bug()] {
        let saved = tempdir().unwrap();
        let mut run = |depth| {
            let saving = buggy.clone().checkpoint(saved.path()).resume(true).max_depth(depth);
            let reports = super::cluster::run_together(vec![saving; 2], &mut random);
            reports.into_iter().map(Result::unwrap).collect::<Vec<_>>()
        };
        let stopped = run(40);
        for report in run(u64::MAX) {
            assert_eq!((findings(&report), report.warnings()), (right_findings(), stopped[0].warnings()));
            assert_eq!(report.warnings().len(), 1);
        }
    }
}

#[test]
fn liveness_trusts_no_guard_diagram_in_levels_that_came_before_it() {
    // `raise` fires only at depth 14, where no diagram has been made yet.
    let traces = [None, Some(Bug::MissesTheGuard(RAISE))].map(|bug| {
        let mut checker = uncompared(checker::<8>(bug)).properties(["ends_high"]);
        (checker.options.tuning.states_for_diagrams, checker.options.tuning.forces_diagrams) = (4_000, true);
        checker.run().unwrap().trace("ends_high").map(|trace| trace.labels())
    });
    assert!(traces[0].is_some() && traces[0] == traces[1], "{traces:?}");
}
