//! Rules that only compare and add: which are taken for such, and that tables of their steps change no report.

mod compiled;
mod derivation;
pub(crate) mod nets;
mod searches;

use fastrand::Rng;

use super::against_reference::{strained, without_measurements};
use crate::api::audit::{had_tables, uncompared};
use crate::{Checker, Report};

type Search = Checker<Vec<u64>>;

/// A search with low thresholds and no comparison, which makes tables early if it can.
pub(crate) fn tabled(search: &Search, random: &mut Rng) -> Search {
    let mut search = strained(uncompared(search.clone()), random).threads(random.usize(1..=3));
    let forms = &mut search.options.tuning.forms;
    (forms.first_tree, forms.is_restless) = ([1, 8, 30][random.usize(..3)], random.u8(..4) > 0);
    forms.inner_bits = [64, 64, 64, 14, 9, 6][random.usize(..6)];
    search
}

fn untabled(search: &Search) -> Search {
    let mut search = search.clone();
    search.options.tuning.forms.first_tree = u64::MAX;
    search
}

/// The size of each level, the firings of each rule, and whether there was a fault.
fn counts(report: &Report<Vec<u64>>) -> (Vec<u64>, Vec<u64>, bool) {
    (report.levels().to_vec(), report.firings().map(|(_, fired)| fired).collect(), report.fault().is_some())
}

/// Returns whether the search had tables.
#[track_caller]
fn assert_reports(search: &Search, expected: &Report<Vec<u64>>) -> bool {
    let report = search.run().unwrap();
    assert_eq!(without_measurements(&report), without_measurements(expected));
    assert!(!had_tables(expected));
    had_tables(&report)
}
