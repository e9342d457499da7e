//! Plain methods whose reads and writes are easy to miss. A memo table would then give a stale answer.

#![deny(warnings)]

use statepack::__private::audit::memoised;
use statepack::prelude::*;

use crate::support::{checker, compare};

fn is_even(number: u8) -> bool {
    number % 2 == 0
}

#[protocol]
struct Hidden {
    #[range(0..3)]
    queue: Fifo<u8, 3>,
    #[range(0..3)]
    widths: [usize; 2],
    #[range(0..4)]
    last: u8,
    is_on: bool,
}

#[protocol]
impl Hidden {
    #[init]
    fn start() -> Self {
        Self { queue: [1, 1, 2].into_iter().collect(), ..Self::default() }
    }

    /// Drawing changes the state even where the guard is then false.
    #[rule(when = item != 2)]
    fn take(&mut self, #[from(self.queue.pop())] item: u8) {
        self.last = item;
    }

    #[rule(when = (is_even(k) || k == 3) && !self.is_on)]
    fn widen(&mut self, #[range(0..4)] k: u8) {
        self.widths[usize::from(k % 2)] = usize::from(k).min(2);
    }

    #[rule(when = match self.last { 0 => false, _ => true } && self.len() > 0)]
    fn switch(&mut self) {
        self.is_on = self.widths.iter().map(|&width| format!("{:width$}", "")).any(|text| text.len() == 2);
    }

    fn len(&self) -> usize {
        self.queue.len()
    }

    #[rule]
    fn clear(&mut self) {
        self.last = u8::from(Self::len(self) == 2);
    }

    #[always]
    fn is_never_empty(&self) -> bool {
        Vec::from_iter(&self.queue).first().is_some()
    }
}

#[test]
fn a_draw_that_changes_the_state_and_a_read_in_a_format_string_are_seen() {
    compare::<Hidden>();
    let plain = checker::<Hidden>().plain(true).run().unwrap();
    plain.assert_holds();
    for report in [checker::<Hidden>().run().unwrap(), memoised(checker::<Hidden>()).run().unwrap()] {
        assert_eq!((report.verdict(), report.transitions()), (Verdict::Holds, plain.transitions()));
    }
}

#[protocol]
struct Turns {
    #[range(0..16)]
    value: u8,
    #[range(0..32)]
    turn: u8,
    #[range(0..128)]
    clock: u8,
}

fn scrambled(value: u8, by: u8) -> u8 {
    (5 * value + by) % 16
}

#[protocol]
impl Turns {
    #[init]
    fn start(#[range(0..16)] value: u8, #[range(0..32)] turn: u8) -> Self {
        Self { value, turn, clock: 0 }
    }

    #[rule(when = self.turn == party)]
    fn in_turn(&mut self, #[range(0..32)] party: u8) {
        self.value = scrambled(self.value, party);
        self.turn = (party + 1) % 32;
    }

    #[rule(when = self.clock < 127)]
    fn tick(&mut self) {
        self.clock += 1;
    }

    /// Every pair of a value and a turn is initial, so no count would show a wrong successor.
    #[step]
    fn follows_the_turn(&self, next: &Self) -> bool {
        next.clock != self.clock || (next.value, next.turn) == (scrambled(self.value, self.turn), (self.turn + 1) % 32)
    }
}

#[test]
fn instances_with_one_footprint_are_memoised_although_no_two_run_in_one_state() {
    let report = checker::<Turns>().threads(1).profile(true).run().unwrap();
    report.assert_holds();
    assert_eq!((report.states(), report.transitions()), (512 * 128, 512 * (128 + 127)));
    let in_turn = report.profile().iter().find(|method| method.name == "in_turn").unwrap();
    assert!(in_turn.memoised > in_turn.plain, "{in_turn:?}");
}
