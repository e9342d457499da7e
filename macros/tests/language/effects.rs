//! Guards and closures see each variable when Rust would.

use statepack::prelude::*;

use crate::support::{assert_lowered, checker, compare};

#[protocol]
struct Tries {
    a: bool,
    b: bool,
    #[range(0..8)]
    tries: u8,
    #[range(0..8)]
    seen: u8,
}

#[protocol(branch_free)]
impl Tries {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    fn attempt(&mut self) -> bool {
        self.tries = (self.tries + 1) % 8;
        self.seen == 3
    }

    #[rule]
    fn a_later_arm_binds_after_an_earlier_guard(&mut self) {
        match self.tries {
            _ if self.attempt() => {}
            n => self.seen = n,
        }
    }

    #[rule]
    fn a_guard_runs_for_each_alternative(&mut self) {
        match (self.a, self.b) {
            (false, _) | (_, false) if self.attempt() => self.a = true,
            _ => {}
        }
    }

    #[rule]
    fn so_does_one_that_changes_a_variable(&mut self) {
        let mut runs = 0;
        self.a = matches!((self.a, self.b), (false, _) | (_, false) if { runs += 1; runs == 2 });
        self.seen = runs;
    }

    #[rule]
    fn a_guard_without_effects(&mut self) {
        self.a = matches!((self.a, self.b), (false, _) | (_, false) if self.seen.is_multiple_of(2));
    }
}

#[test]
fn a_match_guard_may_have_effects() {
    let escaping: Vec<bool> = compare::<Tries>().iter().map(|each| each.escapes > 0).collect();
    assert_eq!(escaping, [false, true, true, false]);
}

#[protocol]
struct Flood {
    infected: [bool; 4],
}

#[protocol]
impl Flood {
    #[init]
    fn start() -> Self {
        Self { infected: [true, false, false, false] }
    }

    /// Each node that was infected at the start infects the next.
    #[rule]
    fn round(&mut self) {
        let mut seen = self.infected;
        for i in (0..3).filter(move |&i| seen[i]) {
            seen[i + 1] = true;
        }
        self.infected = seen;
    }

    #[rule]
    fn the_same_by_closures(&mut self) {
        let mut seen = self.infected;
        (0..3).map(move |i| (i, seen[i])).for_each(|(i, was)| seen[i + 1] |= was);
        self.infected = seen;
    }
}

#[test]
fn a_move_closure_sees_its_copy() {
    assert_lowered::<Flood>("");
    assert_eq!(checker::<Flood>().run().unwrap().states(), 4);
}

#[protocol]
struct Histogram {
    flags: [bool; 2],
    #[range(0..=2)]
    counts: [u8; 3],
}

#[protocol]
impl Histogram {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn count(&mut self) {
        self.counts[self.flags.iter().map(|&flag| usize::from(flag)).sum::<usize>()] += 1;
    }
}

#[test]
fn the_place_of_a_compound_assignment_may_hold_a_closure() {
    assert_lowered::<Histogram>("count");
}

#[protocol]
struct Ledger {
    #[range(0..4)]
    owed: u8,
    #[range(0..4)]
    paid: u8,
    is_open: bool,
}

#[protocol]
impl Ledger {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    fn pay(&mut self) -> u8 {
        self.paid ^= 1;
        self.paid
    }

    #[rule]
    fn the_rest_is_read_last(&mut self) {
        *self = Self { owed: self.pay(), ..*self };
    }

    #[rule]
    fn a_field_leaves_its_range(&mut self) {
        let closed = Ledger { is_open: false, ..*self };
        *self = Ledger { paid: closed.owed + 1, owed: self.paid, ..closed };
    }
}

#[test]
fn a_struct_update_keeps_the_other_fields() {
    assert_lowered::<Ledger>("a_field_leaves_its_range");
}
