//! The sieve of Eratosthenes as a pipeline.
//!
//! A source sends the numbers from 2 up. Each stage keeps the first that reaches it, which is a prime, and passes on those
//! that it does not divide. A sink asserts that the rest arrive in order.

use statepack::prelude::*;

#[protocol]
enum Phase {
    AwaitPrime,
    Receive,
    Test,
    Send,
}

#[protocol]
struct Stage {
    phase: Phase,
    prime: u8,
    number: u8,
}

/// A pipeline of `N` stages, which is given the numbers up to `10 * N`.
#[protocol]
pub struct Sieve<const N: usize> {
    next: u8,
    is_sending: bool,
    stages: [Stage; N],
    inputs: [Fifo<u8, 2>; N],
    output: Fifo<u8, 2>,
    arrived: Option<u8>,
    latest: u8,
}

#[protocol]
impl<const N: usize> Sieve<N> {
    #[init]
    fn start() -> Self {
        Self { next: 2, ..Self::default() }
    }

    #[rule(when = !self.is_sending && self.next as usize <= 10 * N)]
    fn prepare(&mut self) {
        self.is_sending = true;
    }

    #[rule(when = self.is_sending && !self.inputs[0].is_full())]
    fn generate(&mut self) {
        self.inputs[0].push(self.next);
        self.next += 1;
        self.is_sending = false;
    }

    #[rule(when = self.stages[i].phase == Phase::AwaitPrime && !self.inputs[i].is_empty())]
    fn keep_prime(&mut self, #[range(0..N)] i: usize) {
        self.stages[i].prime = self.inputs[i].pop().unwrap();
        self.stages[i].phase = Phase::Receive;
    }

    #[rule(when = self.stages[i].phase == Phase::Receive && !self.inputs[i].is_empty())]
    fn receive(&mut self, #[range(0..N)] i: usize) {
        self.stages[i].number = self.inputs[i].pop().unwrap();
        self.stages[i].phase = Phase::Test;
    }

    #[rule(when = self.stages[i].phase == Phase::Test)]
    fn test(&mut self, #[range(0..N)] i: usize) {
        let stage = &mut self.stages[i];
        if stage.number.is_multiple_of(stage.prime) {
            (stage.phase, stage.number) = (Phase::Receive, 0);
        } else {
            stage.phase = Phase::Send;
        }
    }

    #[rule(when = self.stages[i].phase == Phase::Send && !self.inputs[i + 1].is_full())]
    fn pass_on(&mut self, #[range(0..N - 1)] i: usize) {
        self.inputs[i + 1].push(self.stages[i].number);
        (self.stages[i].phase, self.stages[i].number) = (Phase::Receive, 0);
    }

    #[rule(when = self.stages[N - 1].phase == Phase::Send && !self.output.is_full())]
    fn put_out(&mut self) {
        self.output.push(self.stages[N - 1].number);
        (self.stages[N - 1].phase, self.stages[N - 1].number) = (Phase::Receive, 0);
    }

    #[rule(when = self.arrived.is_none() && !self.output.is_empty())]
    fn arrive(&mut self) {
        self.arrived = self.output.pop();
    }

    #[rule(when = self.arrived.is_some())]
    fn record(&mut self) {
        let number = self.arrived.take().unwrap();
        assert!(number > self.latest);
        self.latest = number;
    }

    #[terminal]
    fn all_wait_for_more(&self) -> bool {
        !self.is_sending && self.arrived.is_none() && self.stages.iter().all(|stage| stage.phase == Phase::Receive)
    }
}
