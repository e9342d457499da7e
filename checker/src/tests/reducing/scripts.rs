//! Seeded random processes as a compiled model. Their scripts are part of the state, so one model serves every seed.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{assert_keeps_verdicts, checker, trusting};
use crate::prelude::*;

static SEED: AtomicU64 = AtomicU64::new(0);

/// Three processes of three lines. A line is twice the number of its rule, plus the flag or queue that it is about.
#[protocol]
struct Scripts {
    #[range(0..=3)]
    lines: [usize; 3],
    #[range(0..20)]
    scripts: [[usize; 3]; 3],
    own: [bool; 3],
    flags: [bool; 2],
    queues: [Fifo<bool, 2>; 2],
}

fn random_scripts() -> [[usize; 3]; 3] {
    let mut random = fastrand::Rng::with_seed(SEED.load(Relaxed));
    [[(); 3]; 3].map(|script| script.map(|()| random.usize(..20)))
}

#[protocol]
impl Scripts {
    #[init]
    fn start() -> Self {
        Self { scripts: random_scripts(), ..Self::default() }
    }

    #[rule(when = self.lines[i] == at && self.scripts[i][at] / 2 == 0)]
    fn think(&mut self, #[range(0..3)] i: usize, #[range(0..3)] at: usize) {
        (self.own[i], self.lines[i]) = (!self.own[i], at + 1);
    }

    #[rule(when = self.lines[i] == at && self.scripts[i][at] / 2 == 1)]
    fn start_again(&mut self, #[range(0..3)] i: usize, #[range(0..3)] at: usize) {
        self.lines[i] = 0;
    }

    #[rule(when = self.lines[i] == at && self.scripts[i][at] == 4 + k)]
    fn write(&mut self, #[range(0..3)] i: usize, #[range(0..3)] at: usize, #[range(0..2)] k: usize) {
        (self.flags[k], self.lines[i]) = (!self.own[i], at + 1);
    }

    #[rule(when = self.lines[i] == at && self.scripts[i][at] == 6 + k)]
    fn read(&mut self, #[range(0..3)] i: usize, #[range(0..3)] at: usize, #[range(0..2)] k: usize) {
        (self.own[i], self.lines[i]) = (self.flags[k], at + 1);
    }

    #[rule(when = self.lines[i] == at && self.scripts[i][at] == 8 + k && self.flags[k] == self.own[i])]
    fn wait(&mut self, #[range(0..3)] i: usize, #[range(0..3)] at: usize, #[range(0..2)] k: usize) {
        self.lines[i] = at + 1;
    }

    #[rule(when = self.lines[i] == at && self.scripts[i][at] == 10 + k && !self.queues[k].is_full())]
    fn send(&mut self, #[range(0..3)] i: usize, #[range(0..3)] at: usize, #[range(0..2)] k: usize) {
        self.queues[k].push(i == 0);
        self.lines[i] = at + 1;
    }

    #[rule(when = self.lines[i] == at && self.scripts[i][at] == 12 + k && !self.queues[k].is_empty())]
    fn receive(&mut self, #[range(0..3)] i: usize, #[range(0..3)] at: usize, #[range(0..2)] k: usize) {
        (self.own[i], self.lines[i]) = (self.queues[k].pop() == Some(true), at + 1);
    }

    #[rule(when = self.lines[i] == at && self.scripts[i][at] == 14 + k)]
    fn poll(&mut self, #[range(0..3)] i: usize, #[range(0..3)] at: usize, #[range(0..2)] k: usize) {
        (self.own[i], self.lines[i]) = (self.queues[k].pop().is_some(), at + 1);
    }

    #[rule(when = self.lines[i] == at && self.scripts[i][at] == 16 + k)]
    fn insist(&mut self, #[range(0..3)] i: usize, #[range(0..3)] at: usize, #[range(0..2)] k: usize) {
        assert!(!self.flags[k]);
        self.lines[i] = at + 1;
    }

    #[rule(when = self.lines[i] == at && self.scripts[i][at] == 18 + k && is_set(self.flags[k]))]
    fn wait_plainly(&mut self, #[range(0..3)] i: usize, #[range(0..3)] at: usize, #[range(0..2)] k: usize) {
        (self.own[i], self.lines[i]) = (true, at + 1);
    }

    #[always]
    fn one_flag(&self) -> bool {
        !(self.flags[0] && self.flags[1])
    }

    #[sometimes]
    fn overtakes(&self) -> bool {
        self.lines[0] == 1 && self.lines[1] == 3 && self.own[1]
    }

    #[terminal]
    fn agrees(&self) -> bool {
        self.own[0] == self.own[1] || self.lines[2] < 3
    }
}

fn is_set(flag: bool) -> bool {
    std::hint::black_box(flag)
}

#[test]
fn reduction_keeps_the_verdicts_and_faults_of_random_scripts() {
    let (seeds, whole) = (60, checker::<Scripts>());
    let saves = |&seed: &u64| {
        SEED.store(seed, Relaxed);
        let property = ["one_flag", "overtakes", "agrees"][seed as usize % 3];
        assert_keeps_verdicts(&whole.clone().properties([property]), trusting)
    };
    let saving = (0..seeds).filter(saves).count() as u64;
    assert!(3 * saving > seeds, "{saving} of {seeds}");
}
