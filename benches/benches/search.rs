//! States a second, on each instruction set, the cost of the comparison, and the time of the smallest searches.
#![allow(missing_docs, reason = "criterion's macros declare public functions")]

use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use statepack::__private::audit::uncompared;
use statepack::Isa;
use statepack::prelude::*;
use statepack_protocols::catalogue;

fn searches(criterion: &mut Criterion) {
    for name in ["two_phase:8", "kanban:5", "german:4", "rlc_fixed:6"] {
        let checker = catalogue().find(name).unwrap().checker().threads(1);
        let mut group = criterion.benchmark_group(name.replace(':', "_"));
        group.throughput(Throughput::Elements(checker.run().unwrap().states())).sampling_mode(SamplingMode::Flat);
        for isa in Isa::available() {
            let checker = checker.clone().isa(isa);
            group.bench_function(isa.to_string(), |bencher| bencher.iter(|| checker.run().unwrap()));
        }
    }
}

/// What it costs to compare lowered code with the plain methods.
fn comparison(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("comparison");
    group.sampling_mode(SamplingMode::Flat);
    for name in ["two_phase:7", "two_phase:9", "kanban:6", "german:5", "rlc_fixed:8"] {
        let checker = catalogue().find(name).unwrap().checker();
        for (label, checker) in [("off", uncompared(checker.clone())), ("on", checker)] {
            let id = format!("{}/{label}", name.replace(':', "_"));
            group.bench_function(id, |bencher| bencher.iter(|| checker.run().unwrap()));
        }
    }
}

/// One state a level.
#[protocol]
struct Chain(#[range(0..=1_000_000)] u32);

#[protocol]
impl Chain {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.0 < 1_000_000)]
    fn step(&mut self) {
        self.0 += 1;
    }
}

/// Seven counters from 0 to 9, each of which may rise or fall: ten million states. If `FAILS`, the last one is bad.
#[protocol]
struct Grid<const FAILS: bool>(#[range(0..10)] [u8; 7]);

#[protocol]
impl<const FAILS: bool> Grid<FAILS> {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.0[axis] != if up { 9 } else { 0 })]
    fn step(&mut self, #[range(0..7)] axis: usize, up: bool) {
        self.0[axis] = if up { self.0[axis] + 1 } else { self.0[axis] - 1 };
    }

    #[always]
    fn avoids_the_far_corner(&self) -> bool {
        !FAILS || self.0 != [9; 7]
    }
}

fn extremes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("extremes");
    group.sampling_mode(SamplingMode::Flat);
    let catalogue = catalogue();
    let published = catalogue.entries().iter().map(|entry| entry.name());
    for name in published.filter(|name| name.starts_with("ieee_") || name.starts_with("3gpp_")) {
        group.bench_function(name, |bencher| bencher.iter(|| catalogue.find(name).unwrap().checker().run().unwrap()));
    }
    for threads in [1, 2, 64] {
        let checker = Checker::<Chain>::new().threads(threads);
        group.bench_function(format!("chain/{threads}"), |bencher| bencher.iter(|| checker.run().unwrap()));
    }
    group.bench_function("grid/holds", |bencher| bencher.iter(|| Checker::<Grid<false>>::new().run().unwrap()));
    group.bench_function("grid/fails_last", |bencher| bencher.iter(|| Checker::<Grid<true>>::new().run().unwrap()));
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_secs(1));
    targets = searches, comparison, extremes
}
criterion_main!(benches);
