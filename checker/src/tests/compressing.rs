//! A search of wide states gives the same report whether or not it compresses them, and takes less memory if it does.

use tempfile::tempdir;

use super::against_reference::{strained, without_measurements};
use super::counters::Counters;
use super::seeded;
use crate::api::audit::{compressing, uncompared};
use crate::prelude::*;

/// Counters that are far apart, and far wider than their values. `spill` starts to use its high bits late.
#[protocol]
struct Meters {
    readings: [u32; 48],
    spill: u64,
}

fn is_odd(number: u32) -> bool {
    number % 2 == 1
}

#[protocol]
impl Meters {
    #[init]
    fn start() -> Self {
        Self { readings: [0; 48], spill: 1 }
    }

    #[rule(when = self.readings[9 * meter] < 4)]
    fn tick(&mut self, #[range(0..5)] meter: usize) {
        self.readings[9 * meter] += 1;
    }

    #[rule(when = self.readings[0] == 4 && self.readings[36] > 2 && self.spill < 1 << 48)]
    fn grow(&mut self) {
        self.spill <<= 8;
        self.readings[36] = 0;
    }

    #[rule(when = self.readings[18] == 3 && is_odd(self.readings[9]))]
    fn copy(&mut self) {
        self.readings[47] = self.readings[9];
    }

    #[always]
    fn stays_small(&self) -> bool {
        self.spill < 1 << 48 || self.readings[47] < 3
    }

    #[terminal]
    fn ends_without_a_copy(&self) -> bool {
        self.readings[47] == 0
    }
}

fn meters() -> Checker<Vec<u64>> {
    let mut checker = Checker::of_program(Ok(Meters::program().unwrap().into()), <[u64]>::to_vec);
    checker.options.tuning.forms.first_tree = 200;
    checker.keep_going(true).threads(1)
}

fn whole(mut checker: Checker<Vec<u64>>) -> Checker<Vec<u64>> {
    checker.options.tuning.forms.first_tree = u64::MAX;
    checker
}

#[test]
fn a_wide_model_has_one_report_in_any_form_and_fits_in_less_memory_when_compressed() {
    let (plain, usual) = (whole(meters()).run().unwrap(), meters().run().unwrap());
    assert_eq!(without_measurements(&usual), without_measurements(&plain));
    let (states, bytes) = (plain.states(), [usual.peak_memory(), plain.peak_memory()]);
    assert!(states > 8_000 && 2 * bytes[0] < bytes[1], "{states} states in {bytes:?} bytes");
    for (_, mut random) in seeded(0..3) {
        let report = strained(uncompared(meters()), &mut random).threads(random.usize(1..=3)).run().unwrap();
        assert_eq!(without_measurements(&report), without_measurements(&plain));
    }
}

#[test]
fn a_checkpoint_of_either_form_resumes_in_the_other() {
    let unbroken = without_measurements(&meters().run().unwrap());
    for [first, second] in [[meters(), whole(meters())], [whole(meters()), meters()]] {
        let directory = tempdir().unwrap();
        assert!(first.checkpoint(directory.path()).max_depth(24).run().unwrap().states() > 4_000);
        assert_eq!(without_measurements(&second.checkpoint(directory.path()).resume(true).run().unwrap()), unbroken);
    }
}

#[test]
fn the_widest_states_are_compressed_exactly() {
    for (_, mut random) in seeded(0..2) {
        let checker = uncompared(Counters::random(1 << 16, &mut random).checker()).keep_going(true).max_states(100);
        let (plain, report) = (whole(checker.clone()).run().unwrap(), compressing(checker).run().unwrap());
        assert_eq!(without_measurements(&report), without_measurements(&plain));
    }
}
