//! Compares lowered code with the plain methods while a search runs. docs/checking.md says what that shows.
//!
//! Each worker's [`Sampler`] draws states by their hashes, so a sample does not depend on the order of work. From time
//! to time the samples are joined, and [`FastPaths`] runs on them both ways.
//!
//! - Lowered code must give the plain method's answer and successor, in each lane that it does not leave to that
//!   method.
//! - A step must change no bit outside its footprint. It must do the same when the other bits are scrambled, or when an
//!   independent step comes first, and then runs on the words of its footprint alone.
//! - A guard diagram must predict what the lowered code does, and its successors too if it has offsets.
//! - The arithmetic of an instance must give its answer and its successor.
//! - Where plain code runs in place of lowered code, its memo tables and reused values must give the answer of a fresh
//!   call. So must a state that has another's bits outside that code's footprint.
//! - What stubborn sets assume of guards, conflicts and checks must be true of every plain step.
//!
//! A compressed search also checks its roots and looks up plain successors: see `engine/search/comparing.rs`.
//!
//! Liveness runs the same code on the same states as the search before it, so it needs no sample of its own.

mod batch;
mod difference;
mod guard_diagrams;
mod leaves;
pub(crate) mod plain;
mod probes;
mod sample;

pub(crate) use difference::{Culprit, Difference, Differences, Distrust};
pub(crate) use probes::{Probes, random_states};
pub(crate) use sample::{FULLY_COMPARED, Rate, Sampler};

use std::sync::{Arc, Mutex};

use crate::base::{Isa, LANES, lock, threads, unpoisoned};
use crate::program::{Arithmetic, Footprint, Program, Property};
use crate::reduce::GuardDiagram;
use crate::reduce::stubborn::{self, MustStop, Plan};

/// Everything that a search uses in place of the plain methods.
#[derive(Clone, Copy)]
pub(crate) struct FastPaths<'a> {
    pub(crate) program: &'a dyn Program,
    pub(crate) isa: Isa,
    pub(crate) properties: &'a [Property],
    /// One for each instance, or none.
    pub(crate) footprints: &'a [Option<Footprint>],
    /// One for each instance, or none.
    pub(crate) diagrams: &'a [Option<GuardDiagram>],
    /// One for each instance, or none.
    pub(crate) arithmetic: &'a [Arithmetic],
    pub(crate) plan: Option<&'a Arc<Plan>>,
}

impl<'a> FastPaths<'a> {
    /// The lowered code alone.
    pub(crate) fn lowered(program: &'a dyn Program, isa: Isa, properties: &'a [Property]) -> Self {
        FastPaths { program, isa, properties, footprints: &[], diagrams: &[], arithmetic: &[], plan: None }
    }

    /// Compares every instance and check on some states that lie end to end.
    pub(crate) fn compare(self, states: &[u64]) -> Vec<Difference> {
        let batches = batch::Batch::of_all_sites(states, self.program.outline().words(), true);
        self.share(1, batches.collect(), |batch| batch.compare(self))
    }

    /// Tests the plan of stubborn sets on up to so many of some reachable states, which lie end to end.
    pub(crate) fn test_plan(self, states: &[u64], most: usize, must_stop: MustStop<'_>) -> Option<Difference> {
        let (plan, states) = (self.plan?, states.chunks(self.program.outline().words()));
        let some = Vec::from_iter(states.clone().step_by(states.len().div_ceil(most).max(1)).flatten().copied());
        let (site, state) = stubborn::first_contradiction(plan, self.program, self.isa, &some, must_stop)?;
        Some(Difference { is_probe: false, culprit: Culprit::Dependence, site, state })
    }

    /// Tests the guard diagrams on so many made-up states. Those that are not wanted get only one block of them.
    pub(crate) fn test_diagrams(
        self,
        probes: &Probes,
        states: u64,
        seed: u64,
        is_wanted: &guard_diagrams::Filter<'_>,
        threads: usize,
    ) -> Vec<Difference> {
        let seeds = (seed..).take(states as usize / LANES).collect();
        self.share(threads, seeds, |own| {
            guard_diagrams::test_block(self, probes, own, if own == seed { &|_, _| true } else { is_wanted })
        })
    }

    /// The least difference of each method that any job finds.
    fn share<T: Send>(
        self,
        threads: usize,
        jobs: Vec<T>,
        run: impl Fn(T) -> Vec<Difference> + Sync,
    ) -> Vec<Difference> {
        let found = Mutex::new(Vec::new());
        threads::share(threads.min(jobs.len()), jobs.into_iter(), |job| {
            let differences = run(job);
            lock(&found).extend(differences);
        });
        let mut found = unpoisoned(found.into_inner());
        Difference::keep_one_a_method(&mut found, self.program.outline());
        found
    }
}
