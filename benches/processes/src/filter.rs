//! Peterson's filter lock (1981), in shared memory.
//!
//! A thread climbs through `N - 1` levels. At each it makes itself the victim, and then waits for every other thread in turn,
//! until that one is lower or there is a new victim.

use statepack::prelude::*;

#[protocol]
enum Phase {
    Climb,
    Announce,
    Yield,
    Scan,
    Wait,
    Enter,
    Inside,
    Release,
}

#[protocol]
struct Thread<const N: usize> {
    phase: Phase,
    #[range(1..=N)]
    level: usize,
    #[range(0..=N)]
    other: usize,
}

/// A lock for `N` threads.
#[protocol]
pub struct Filter<const N: usize> {
    threads: [Thread<N>; N],
    #[range(0..N)]
    levels: [usize; N],
    #[range(0..N)]
    victims: [usize; N],
    #[range(0..=N)]
    inside: usize,
}

#[protocol]
impl<const N: usize> Filter<N> {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.threads[i].phase == Phase::Climb)]
    fn climb(&mut self, #[range(0..N)] i: usize) {
        let thread = &mut self.threads[i];
        if thread.level < N {
            thread.phase = Phase::Announce;
        } else {
            (thread.phase, thread.level) = (Phase::Enter, 1);
        }
    }

    #[rule(when = self.threads[i].phase == Phase::Announce)]
    fn announce(&mut self, #[range(0..N)] i: usize) {
        self.levels[i] = self.threads[i].level;
        self.threads[i].phase = Phase::Yield;
    }

    #[rule(when = self.threads[i].phase == Phase::Yield)]
    fn become_victim(&mut self, #[range(0..N)] i: usize) {
        self.victims[self.threads[i].level] = i;
        self.threads[i].phase = Phase::Scan;
    }

    #[rule(when = self.threads[i].phase == Phase::Scan)]
    fn scan(&mut self, #[range(0..N)] i: usize) {
        let thread = &mut self.threads[i];
        if thread.other < N {
            thread.phase = Phase::Wait;
        } else {
            (thread.phase, thread.other) = (Phase::Climb, 0);
            thread.level += 1;
        }
    }

    #[rule(when = self.threads[i].phase == Phase::Wait && self.may_pass(i))]
    fn pass(&mut self, #[range(0..N)] i: usize) {
        self.threads[i].other += 1;
        self.threads[i].phase = Phase::Scan;
    }

    #[rule(when = self.threads[i].phase == Phase::Enter)]
    fn enter(&mut self, #[range(0..N)] i: usize) {
        self.inside += 1;
        self.threads[i].phase = Phase::Inside;
    }

    #[rule(when = self.threads[i].phase == Phase::Inside)]
    fn leave(&mut self, #[range(0..N)] i: usize) {
        self.inside -= 1;
        self.threads[i].phase = Phase::Release;
    }

    #[rule(when = self.threads[i].phase == Phase::Release)]
    fn release(&mut self, #[range(0..N)] i: usize) {
        self.levels[i] = 0;
        self.threads[i].phase = Phase::Climb;
    }

    #[always]
    fn exclusive(&self) -> bool {
        self.inside <= 1
    }

    #[terminal]
    fn no_deadlock(&self) -> bool {
        false
    }

    fn may_pass(&self, i: usize) -> bool {
        let Thread { level, other, .. } = self.threads[i];
        other == i || self.levels[other] < level || self.victims[level] != i
    }
}
