//! Searches of random nets give the same report with tables as with nothing declared.

use std::collections::HashSet;

use tempfile::tempdir;

use super::nets::{Change, Net};
use super::{assert_reports, counts, tabled, untabled};
use crate::api::audit::{compressing, had_tables, uncompared};
use crate::tests::resuming::saving_after_each_block;
use crate::tests::seeded;
use crate::{Isa, Limit};

#[test]
fn tables_change_no_report_on_any_instruction_set() {
    let (mut with_tables, mut faulty, mut verdicts) = (0, 0, HashSet::new());
    for (seed, mut random) in seeded(0..60) {
        let (net, keep_going) = (Net::random(&mut random), seed % 4 > 0);
        let (search, expected) =
            (net.checker().keep_going(keep_going), net.undeclared().checker().keep_going(keep_going));
        let expected = expected.run().unwrap();
        for isa in Isa::available() {
            let mut search = tabled(&search, &mut random).isa(isa);
            // The comparison must find nothing either.
            search.options.compares = random.u8(..4) == 0;
            if assert_reports(&search, &expected) && expected.states() > 50 {
                (with_tables, faulty) = (with_tables + 1, faulty + usize::from(expected.fault().is_some()));
                verdicts.extend(expected.properties().iter().map(|it| (it.name().to_owned(), it.verdict())));
            }
        }
    }
    let sets = Isa::available().len();
    assert!(with_tables > 15 * sets && faulty > 2 * sets && verdicts.len() > 9, "{with_tables} {faulty} {verdicts:?}");
}

#[test]
fn a_state_is_kept_if_the_other_order_of_its_two_steps_faults() {
    // A full tank can be drained and then filled, but not filled first. A clock delays both.
    let drain = |delay| vec![(0, 1..=2, -1), (1, 0..=0, 1), (3, delay..=15, 0)];
    let fill = |delay| vec![(0, 0..=15, 1), (2, 0..=0, 1), (3, delay..=15, 0)];
    for delay in [0, 1, 5] {
        let mut instances: Vec<Vec<Change>> = vec![drain(delay), fill(delay), vec![(3, 0..=delay - 1, 1)]];
        for _ in 0..3 {
            instances.rotate_left(1);
            let net = Net::new(31, &[2, 1, 1, 9], &[vec![2, 0, 0, 0]], instances.clone());
            let (search, expected) =
                (compressing(uncompared(net.checker())), net.undeclared().checker().run().unwrap());
            assert_eq!((expected.states(), expected.fault().is_some()), (delay as u64 + 3, true));
            assert!(assert_reports(&search, &expected) && !assert_reports(&untabled(&search), &expected));
        }
    }
}

#[test]
fn a_search_that_is_stopped_by_limits_resumes_with_or_without_tables() {
    let mut changes = HashSet::new();
    for (_, mut random) in seeded(100..124) {
        let (net, directory, mut had) = (Net::random(&mut random), tempdir().unwrap(), None);
        let (search, plain) = (net.checker(), net.undeclared().checker());
        let unbroken = plain.run().unwrap();
        for third in 1..=3 {
            let limited = |search: &super::Search| match third {
                1 => search.clone().max_depth(unbroken.depth() / 3),
                2 => search.clone().max_states(unbroken.levels()[..=unbroken.depth() as usize / 2].iter().sum()),
                _ => search.clone(),
            };
            let sitting = tabled(&limited(&search), &mut random).checkpoint(directory.path()).resume(true);
            let sitting = if random.u8(..3) == 0 { untabled(&sitting) } else { sitting };
            let has = assert_reports(&sitting, &limited(&plain).run().unwrap());
            changes.extend(had.replace(has).map(|had| (had, has)));
        }
    }
    assert_eq!(changes.len(), 4, "{changes:?}");
}

#[test]
fn a_checkpoint_within_a_level_has_the_steps_that_were_waiting_for_a_batch() {
    let net = Net::new(21, &[4; 5], &[vec![0; 5]], (0..5).map(|counter| vec![(counter, 0..=3, 1)]).collect());
    let [search, plain] = [net.checker(), net.undeclared().checker()].map(|it| it.max_states(u64::MAX));
    let [search, plain] = [compressing(uncompared(search)), plain].map(|it| it.properties(["p0"]).threads(1));
    let (expected, (report, directories)) = (counts(&plain.run().unwrap()), saving_after_each_block(search.clone()));
    assert!(had_tables(&report) && expected.0.iter().any(|&size| size > 256), "no level has several blocks");
    assert_eq!(counts(&report), expected);
    for directory in directories {
        assert_eq!(counts(&search.clone().checkpoint(directory.path()).resume(true).run().unwrap()), expected);
    }
}

#[test]
fn a_wide_search_that_resumes_with_dictionaries_and_then_has_tables_finds_a_fault() {
    let rise = |counter| vec![(counter, 0..=if counter == 4 { 15 } else { 1 }, 1)];
    let net = Net::new(62, &[2, 2, 2, 2, 3], &[vec![0; 5]], (0..5).map(rise).collect());
    let (search, directory) = (compressing(uncompared(net.checker())), tempdir().unwrap());
    let (search, expected) = (search.checkpoint(directory.path()), net.undeclared().checker().run().unwrap());
    assert!(search.clone().max_depth(1).run().unwrap().fault().is_none() && expected.fault().is_some());
    assert!(assert_reports(&search.resume(true), &expected));
}

#[test]
fn running_out_of_memory_with_tables_leaves_a_true_partial_report() {
    let [search, plain] = [Net::cube(0), Net::cube(0).undeclared()].map(|net| net.checker().max_states(u64::MAX));
    let [search, plain] = [compressing(uncompared(search)), plain].map(|it| it.properties(["p0"]).threads(1));
    let mut depths = HashSet::new();
    for bytes in std::iter::successors(Some(1 << 12), |bytes| Some(bytes + bytes / 8)) {
        let report = search.clone().max_memory(bytes).run().unwrap();
        if report.limit() != Some(Limit::Memory) {
            assert_eq!(counts(&report), counts(&plain.run().unwrap()));
            break;
        } else if had_tables(&report) && report.states() > 0 && depths.insert(report.depth()) {
            assert_eq!(counts(&report), counts(&plain.clone().max_depth(report.depth()).run().unwrap()));
        }
    }
    assert!(depths.len() > 1, "searches with tables ran out of memory only at the depths {depths:?}");
}
