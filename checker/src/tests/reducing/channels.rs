//! Compiled models: program counters, the two ends of a queue, and constraints.

use super::{assert_keeps_verdicts, checker, testing, trusting};
use crate::prelude::*;

/// Six numbers pass through three stages, each of which takes one and then sends it on.
#[protocol]
pub(super) struct Pipeline {
    #[range(0..=6)]
    sent: u8,
    is_holding: [bool; 3],
    held: [u8; 3],
    queues: [Fifo<u8, 2>; 4],
    #[range(0..=6)]
    received: u8,
}

#[protocol]
impl Pipeline {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.sent < 6 && !self.queues[0].is_full())]
    fn send(&mut self) {
        self.queues[0].push(self.sent);
        self.sent += 1;
    }

    #[rule(when = !self.is_holding[i] && !self.queues[i].is_empty())]
    fn take(&mut self, #[range(0..3)] i: usize) {
        self.held[i] = self.queues[i].pop().unwrap();
        self.is_holding[i] = true;
    }

    // The whole guard is too wide for a table.
    #[rule(when = self.is_holding[i] && !self.queues[i + 1].is_full() && self.held[i] as u32 * 2 < 99)]
    fn pass_on(&mut self, #[range(0..3)] i: usize) {
        self.queues[i + 1].push(self.held[i]);
        (self.is_holding[i], self.held[i]) = (false, 0);
    }

    #[rule(when = !self.queues[3].is_empty())]
    fn receive(&mut self) {
        assert!(self.queues[3].pop() == Some(self.received));
        self.received += 1;
    }

    #[terminal]
    fn all_arrive(&self) -> bool {
        self.received == 6
    }
}

#[test]
fn a_pipeline_of_queues_is_searched_along_one_run() {
    let report = checker::<Pipeline>().reduce(true).run().unwrap();
    assert_eq!((report.verdict(), report.states(), report.warnings()), (Verdict::Holds, 6 * 8 + 1, &[][..]));
    assert!(checker::<Pipeline>().run().unwrap().states() > 1000);
}

/// One sender and one receiver act once. `HOW` picks a rule of each, and most pairs do not commute.
#[protocol]
struct Ends<const HOW: usize> {
    has_sent: bool,
    has_received: bool,
    sender_saw: bool,
    receiver_saw: bool,
    queue: Fifo<bool, 2>,
}

#[protocol]
impl<const HOW: usize> Ends<HOW> {
    #[init]
    fn start() -> Self {
        let mut start = Self::default();
        start.queue.extend(std::iter::repeat_n(true, [1, 1, 1, 2, 1, 0, 1][HOW]));
        start
    }

    #[rule(when = !matches!(HOW, 1..=3) && !self.has_sent && !self.queue.is_full())]
    fn send(&mut self) {
        self.queue.push(true);
        self.has_sent = true;
    }

    #[rule(when = HOW == 1 && !self.has_sent && !self.queue.is_full())]
    fn send_and_look(&mut self) {
        self.queue.push(true);
        (self.has_sent, self.sender_saw) = (true, self.queue.is_full());
    }

    #[rule(when = HOW == 2 && !self.has_sent && !self.queue.is_full())]
    fn send_twice(&mut self) {
        self.queue.push(true);
        self.queue.push(true);
        self.has_sent = true;
    }

    #[rule(when = HOW == 3 && !self.has_sent)]
    fn send_or_drop(&mut self) {
        if !self.queue.is_full() {
            self.queue.push(true);
        }
        self.has_sent = true;
    }

    #[rule(when = HOW < 4 && !self.has_received && self.queue.peek() == Some(&true))]
    fn receive(&mut self) {
        self.queue.pop();
        self.has_received = true;
    }

    #[rule(when = HOW == 4 && !self.has_received && !self.queue.is_empty())]
    fn receive_and_look(&mut self) {
        self.queue.pop();
        (self.has_received, self.receiver_saw) = (true, self.queue.is_empty());
    }

    #[rule(when = HOW == 5 && !self.has_received)]
    fn poll(&mut self) {
        (self.has_received, self.receiver_saw) = (true, self.queue.pop().is_some());
    }

    #[rule(when = HOW == 6 && !self.has_received && !self.queue.is_empty())]
    fn count_and_receive(&mut self) {
        (self.has_received, self.receiver_saw) = (true, self.queue.len() == 2);
        self.queue.pop();
    }
}

#[test]
fn only_rules_that_wait_at_opposite_ends_of_a_queue_commute() {
    let checkers = [
        checker::<Ends<0>>(),
        checker::<Ends<1>>(),
        checker::<Ends<2>>(),
        checker::<Ends<3>>(),
        checker::<Ends<4>>(),
        checker::<Ends<5>>(),
        checker::<Ends<6>>(),
    ];
    let are_smaller = checkers.map(|checker| assert_keeps_verdicts(&checker, trusting));
    assert_eq!(are_smaller, [true, false, false, false, false, false, false]);
}

/// The clock is at its bound from the start, so its step leads nowhere, and cannot stand in for the others.
#[protocol]
struct Bounded {
    has_ticked: bool,
    #[range(0..=2)]
    counts: [u8; 2],
}

#[protocol]
impl Bounded {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = !self.has_ticked)]
    fn tick(&mut self) {
        self.has_ticked = true;
    }

    #[rule(when = self.counts[i] < 2)]
    fn count(&mut self, #[range(0..2)] i: usize) {
        self.counts[i] += 1;
    }

    #[constraint]
    fn in_time(&self) -> bool {
        !self.has_ticked
    }

    #[sometimes]
    fn finishes(&self, #[range(0..2)] i: usize) -> bool {
        self.counts[i] == 2
    }

    #[always]
    fn never_ticks_late(&self) -> bool {
        !self.has_ticked || self.counts[0] < 2
    }
}

#[test]
fn a_step_that_is_cut_off_hides_no_other() {
    for properties in [&["finishes"][..], &["never_ticks_late"], &[]] {
        assert!(assert_keeps_verdicts(&checker::<Bounded>().properties(properties.iter().copied()), testing));
    }
}
