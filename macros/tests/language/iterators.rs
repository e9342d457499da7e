//! Loops and iterator chains.

use statepack::prelude::*;

use crate::support::assert_lowered;

#[protocol]
struct Station {
    awake: bool,
    #[range(0..4)]
    queued: u8,
}

#[protocol]
struct Cell<const N: usize> {
    stations: ById<Station, N>,
    #[range(0..=100)]
    loads: [u8; 4],
    #[range(0..5)]
    recent: Fifo<u8, 3>,
    #[range(0..5)]
    seen: Set<u8>,
    chosen: Option<Id<N>>,
    #[range(0..=100)]
    best: Option<u8>,
    #[range(0..=20)]
    count: usize,
    flag: bool,
}

#[protocol]
impl<const N: usize> Cell<N> {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn quantifiers(&mut self) {
        let busy = |station: &Station| station.queued > 1;
        self.flag = self.stations.iter().any(busy) && !self.stations.iter().filter(|s| s.awake).all(busy);
        self.flag ^= Id::all().all(|i| Id::all().any(|j| i != j && self.stations[i] == self.stations[j]));
        self.count = self.recent.iter().filter(|&&n| self.seen.contains(&n)).count() + (1..N).rev().count();
    }

    #[deny(unused_variables)]
    #[rule(when = self.stations[only_in_the_guard].awake)]
    fn a_loop_ends_at_a_quotient(&mut self, only_in_the_guard: Id<N>) {
        self.count = (0..3 * N / 2).count();
    }

    #[rule]
    fn the_nth_item(&mut self) {
        self.best = self.recent.iter().nth(self.count % 4).copied();
        self.flag = self.seen.iter().filter(|&n| n != 2).nth(1) == self.loads.iter().rev().nth(self.count).copied();
    }

    #[rule]
    fn a_quantifier_stops_early(&mut self) {
        let mut calls = 0;
        self.flag = self.loads.iter().any(|load| {
            calls += 1;
            *load == 0 || 100 / load > 30
        });
        self.count = calls;
    }

    #[rule]
    fn searches(&mut self) {
        self.chosen = Id::all().rev().find(|&id| self.stations[id].awake);
        self.count = self.recent.iter().position(|n| *n > 2).unwrap_or(9);
        self.best = if self.flag { self.seen.iter().max() } else { self.loads.iter().skip(1).min().copied() };
    }

    #[rule]
    fn closures_borrow_from_closures(&mut self) {
        self.flag = self.loads.iter().all(|load| self.loads.iter().filter(|other| *other == load).count() == 1);
    }

    #[rule]
    fn sums(&mut self) {
        self.count = self.stations.iter().map(|s| usize::from(s.queued)).sum();
        self.flag = self.loads.iter().sum::<u8>() > 100;
    }

    #[rule]
    fn loops(&mut self) {
        for station in self.stations.iter_mut().filter(|station| station.awake) {
            station.queued /= 2;
        }
        for (k, load) in self.loads.iter_mut().enumerate().take(self.count) {
            *load = k as u8;
        }
        for Station { awake, .. } in &mut self.stations {
            *awake = !*awake;
        }
        for (k, n) in self.seen.iter().filter(|n| n % 2 == 0).enumerate() {
            self.loads[k] = n;
        }
        self.recent.iter().for_each(|n| self.flag ^= *n == 1);
    }

    #[rule]
    fn a_loop_over_a_copy_does_not_see_its_own_changes(&mut self) {
        for load in self.loads {
            self.loads[3] = self.loads[3].max(load) / 2;
        }
        for k in 0..self.recent.len() {
            self.loads[k] = self.recent.pop().unwrap();
        }
        for k in (1..=N - 1).rev() {
            self.stations[Id::new(k)] = self.stations[Id::new(k - 1)];
        }
    }

    #[rule]
    fn arrays(&mut self) {
        self.flag = self.loads.contains(&0) && !self.loads.is_empty();
        if self.loads.len() == self.count {
            self.loads.fill(7);
        } else if self.count == 0 {
            self.loads = [1; 4];
        }
    }
}

#[test]
fn iterators_agree() {
    assert_lowered::<Cell<3>>("sums");
}
