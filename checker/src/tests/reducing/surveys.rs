//! Rules that do more than one run of their lowered code shows.

use super::{Check, assert_keeps_verdicts, checker, trusting, verdicts};
use crate::prelude::*;

/// With `N` of 60, the race lies beyond the trial's walks.
#[protocol]
struct PlainGuard<const N: u8> {
    #[range(0..=60)]
    counts: [u8; 2],
    #[range(0..=2)]
    level: u8,
    is_closed: bool,
    has_failed: bool,
}

#[protocol]
impl<const N: u8> PlainGuard<N> {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.counts[i] < N)]
    fn count(&mut self, #[range(0..2)] i: usize) {
        self.counts[i] += 1;
    }

    #[rule(when = self.level < 2 && self.counts[0] == N && self.counts[1] == N)]
    fn raise(&mut self) {
        self.level += 1;
    }

    #[rule(when = !self.is_closed && self.counts[0] == N && self.counts[1] == N)]
    fn close(&mut self) {
        self.is_closed = true;
    }

    // The guard must fall back to plain code before it reads `level`.
    #[plain]
    #[rule(when = self.level == 2 && !self.is_closed)]
    fn fail(&mut self) {
        self.has_failed = true;
    }

    #[always]
    fn never_fails(&self) -> bool {
        !self.has_failed
    }
}

#[test]
fn a_plain_guard_waits_for_all_that_it_reads() {
    assert_keeps_verdicts(&checker::<PlainGuard<0>>(), trusting);
}

#[test]
fn a_plain_guard_beyond_the_trial_waits_for_all_that_it_reads() {
    let public = |checker: &Check| {
        let mut checker = checker.clone().reduce(true);
        checker.options.compares = true;
        checker
    };
    assert!(assert_keeps_verdicts(&checker::<PlainGuard<60>>(), public));
}

/// Each race has two outcomes, and each `terminal` denies one.
#[track_caller]
fn assert_finds_both_outcomes(checker: &Check) {
    for checker in [checker, &trusting(checker)] {
        let report = checker.run().unwrap();
        assert_eq!((verdicts(&report), report.fallbacks().len()), ((vec![Verdict::Violated; 2], false), 0));
    }
}

/// A survey takes one turn of a loop over a set or a queue. `HOW` picks the rule that pops twice.
#[protocol]
struct Drain<const HOW: u8> {
    has_sent: bool,
    has_drained: bool,
    #[range(0..=2)]
    got: u8,
    queue: Fifo<bool, 2>,
    #[range(0..100)]
    waiting: Set<u8>,
    turns: Fifo<bool, 2>,
}

#[protocol]
impl<const HOW: u8> Drain<HOW> {
    #[init]
    fn start() -> Self {
        let mut start = Self::default();
        start.queue.push(true);
        start.waiting.insert(0);
        start.waiting.insert(1);
        start.turns.extend([true; 2]);
        start
    }

    #[rule(when = !self.has_sent && !self.queue.is_full())]
    fn send(&mut self) {
        self.queue.push(true);
        self.has_sent = true;
    }

    #[rule(when = HOW == 0 && !self.has_drained && !self.queue.is_empty())]
    fn drain(&mut self) {
        let waiting = self.waiting;
        for _ in waiting.iter() {
            if self.queue.pop().is_some() {
                self.got += 1;
            }
        }
        self.has_drained = true;
    }

    #[rule(when = HOW == 1 && !self.has_drained && !self.queue.is_empty())]
    fn drain_by_a_helper(&mut self) {
        let turns = self.turns;
        for _ in turns.iter() {
            self.take();
        }
        self.has_drained = true;
    }

    fn take(&mut self) {
        if self.queue.pop().is_some() {
            self.got += 1;
        }
    }

    #[terminal]
    fn gets_one(&self) -> bool {
        self.got == 1
    }

    #[terminal]
    fn gets_two(&self) -> bool {
        self.got == 2
    }
}

#[test]
fn a_pop_in_a_loop_is_not_one_pop() {
    assert_finds_both_outcomes(&checker::<Drain<0>>());
    assert_finds_both_outcomes(&checker::<Drain<1>>());
}

/// The lowered loop has one turn, but `len` leaves its range for a while, and the plain loop takes two.
#[protocol]
struct Excursion {
    has_marked: bool,
    has_looked: bool,
    #[range(0..=1)]
    len: usize,
    marks: [bool; 2],
    saw: bool,
}

#[protocol]
impl Excursion {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = !self.has_marked)]
    fn mark(&mut self) {
        self.len += 2;
        for k in 0..self.len {
            self.marks[k] = true;
        }
        self.len -= 2;
        self.has_marked = true;
    }

    #[rule(when = !self.has_looked)]
    fn look(&mut self) {
        (self.has_looked, self.saw) = (true, self.marks[1]);
    }

    #[terminal]
    fn sees(&self) -> bool {
        self.saw
    }

    #[terminal]
    fn misses(&self) -> bool {
        !self.saw
    }
}

#[test]
fn a_rule_that_escapes_conflicts_by_what_its_plain_method_touches() {
    assert_finds_both_outcomes(&checker::<Excursion>());
}
