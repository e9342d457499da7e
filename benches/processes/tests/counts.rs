//! The counts are those that SPIN 6.5.2 gives for the twins in `promela/`, without reduction.

use statepack::prelude::*;
use statepack_processes::{Filter, Leader, Philosophers, Sieve};

#[test]
fn a_ring_of_four_elects_one_leader() {
    let report = Checker::<Leader<4>>::new().run().unwrap();
    report.assert_holds();
    assert_eq!((report.states(), report.transitions()), (1_174, 3_102));
}

#[test]
fn three_stages_keep_the_numbers_in_order() {
    let report = Checker::<Sieve<3>>::new().run().unwrap();
    report.assert_holds();
    assert_eq!((report.states(), report.transitions()), (74_384, 291_762));
}

#[test]
fn four_philosophers_never_deadlock() {
    let report = Checker::<Philosophers<4>>::new().run().unwrap();
    report.assert_holds();
    assert_eq!((report.states(), report.transitions()), (320, 1_060));
}

#[test]
fn the_filter_admits_one_of_three_threads() {
    let report = Checker::<Filter<3>>::new().run().unwrap();
    report.assert_holds();
    assert_eq!((report.states(), report.transitions()), (9_048, 24_213));
}
