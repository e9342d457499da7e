//! Dijkstra's dining philosophers. Each takes the lower of two forks first, which prevents deadlock.

use statepack::prelude::*;

#[protocol]
enum Phase {
    Thinking,
    Hungry,
    HasLow,
    Eating,
    Leaving,
}

/// A table of `N` philosophers, with a fork between each two.
#[protocol]
pub struct Philosophers<const N: usize> {
    phases: [Phase; N],
    taken: [bool; N],
}

#[protocol]
impl<const N: usize> Philosophers<N> {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.phases[i] == Phase::Thinking)]
    fn think(&mut self, #[range(0..N)] i: usize) {
        self.phases[i] = Phase::Hungry;
    }

    #[rule(when = self.phases[i] == Phase::Hungry && !self.taken[Self::low(i)])]
    fn take_low(&mut self, #[range(0..N)] i: usize) {
        self.taken[Self::low(i)] = true;
        self.phases[i] = Phase::HasLow;
    }

    #[rule(when = self.phases[i] == Phase::HasLow && !self.taken[Self::high(i)])]
    fn take_high(&mut self, #[range(0..N)] i: usize) {
        self.taken[Self::high(i)] = true;
        self.phases[i] = Phase::Eating;
    }

    #[rule(when = self.phases[i] == Phase::Eating)]
    fn return_high(&mut self, #[range(0..N)] i: usize) {
        self.taken[Self::high(i)] = false;
        self.phases[i] = Phase::Leaving;
    }

    #[rule(when = self.phases[i] == Phase::Leaving)]
    fn return_low(&mut self, #[range(0..N)] i: usize) {
        self.taken[Self::low(i)] = false;
        self.phases[i] = Phase::Thinking;
    }

    #[terminal]
    fn no_deadlock(&self) -> bool {
        false
    }

    fn low(i: usize) -> usize {
        i.min((i + 1) % N)
    }

    fn high(i: usize) -> usize {
        i.max((i + 1) % N)
    }
}
