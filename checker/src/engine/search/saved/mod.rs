//! A search that saves itself, and goes on from where it was saved.
//!
//! A checkpoint is taken between two blocks, so it holds a level in two parts: the states that are left to expand, and
//! the successors found so far. That needs every successor to be stored, so a limit on states or depth stops the search
//! only once it has the next level whole.
//!
//! A search that has ended saves only its counts and findings, unless liveness needs the graph. Nothing new is saved if
//! a signal comes while a checkpoint loads, or if the search is stopped in a level where memory has already run out.
//!
//! docs/formats.md gives the format. Every later release must open the files in `checker/tests/checkpoints/fixtures/`.

mod code;
mod joint;
mod load;
mod position;
mod save;
mod saver;
mod visited;

use std::path::Path;

use super::{Findings, Outcome, Search, needs_history};
use crate::base::{Error, Limit};
use crate::engine::identity::Identity;
use crate::engine::options::Options;
use crate::program::{Program, Property};
use crate::store::History;
use crate::store::checkpoint::{CheckpointEvent, Kind};
#[cfg(feature = "cluster")]
pub(crate) use joint::saved_division;
use load::Start;
pub(super) use saver::Saver;

/// The sections of a checkpoint, in their order.
const IDENTITY: Kind = *b"MODL";
const JOINT: Kind = *b"JOIN";
const CODE: Kind = *b"CODE";
const SAMPLES: Kind = *b"SMPL";
const POSITION: Kind = *b"POSN";
const VISITED: Kind = *b"SEEN";
const WINDOW: Kind = *b"WNDW";
const BITMAPS: Kind = *b"BITS";
const LEVEL: Kind = *b"LEVL";
const HISTORY: Kind = *b"HIST";
const LEFT: Kind = *b"LEFT";
const NEXT: Kind = *b"NEXT";

/// What is searched.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub(super) program: &'a dyn Program,
    pub(super) initial: &'a [Vec<u64>],
    pub(super) options: &'a Options,
    pub(super) properties: &'a [Property],
}

impl Task<'_> {
    pub(super) fn search(self, directory: &Path) -> Result<Outcome, Error> {
        let Task { program, initial, options, properties } = self;
        let identity = Identity::of(program.outline(), initial, options, properties);
        let mut saver = Saver::open(directory, &options.checkpoints, identity, program.outline())?;
        self.adopt_saved_differences(&mut saver)?;
        let start = self.start(&mut saver)?;
        if start.resumed().is_none() {
            self.refuse_parts(&mut saver)?;
        }
        match start.resumed() {
            Some(event) => options.checkpoints.tell(event),
            None if options.checkpoints.resume && options.distrust.is_none() => {
                options.checkpoints.tell(CheckpointEvent::StartedAfresh)
            }
            None => {}
        }
        if !saver.is_compared && options.differences.is_some() {
            options.checkpoints.tell(CheckpointEvent::NotCompared);
        }
        let mut outcome = self.run(start, &mut saver)?;
        if outcome.limit == Some(Limit::Memory) && saver.is_behind(outcome.depth, &options.peers)? {
            if needs_history(properties) {
                outcome.history = History::default();
            }
            self.save_again(&mut saver, &outcome)?;
        }
        outcome.warnings.extend(self.warnings(saver)?);
        Ok(outcome)
    }

    /// Once memory has run out, the level in hand is spent and its successors are lost. So the search is repeated from
    /// the last checkpoint up to the start of that level, which fitted, and saved there.
    fn save_again(self, saver: &mut Saver, first: &Outcome) -> Result<(), Error> {
        let mut depth = first.depth;
        while saver.is_behind(depth, &self.options.peers)? {
            let max_memory = self.options.max_memory.or(Some(first.budget.limit()));
            let options = &Options { max_depth: depth - 1, max_memory, timeout: None, ..self.options.clone() };
            let task = Task { options, ..self };
            let again = task.run(task.start(saver)?, saver)?;
            if again.limit != Some(Limit::Memory) {
                break;
            }
            depth = again.depth;
        }
        Ok(())
    }

    fn run(self, start: Start, saver: &mut Saver) -> Result<Outcome, Error> {
        match start {
            Start::Afresh(search) => search.run(self.initial, Some(saver)),
            Start::Within(search, level) => search.compare_saved(saver)?.run_from(Some(level), Some(saver)),
            Start::Stopped(search, _) => Ok(search.compare_saved(saver)?.into_saved_outcome()),
        }
    }
}

impl Search<'_> {
    /// Compares the samples of a checkpoint, which a release without the comparison may have made.
    fn compare_saved(mut self, saver: &Saver) -> Result<Self, Error> {
        if let Some(sampler) =
            self.workers[0].expander.sampler.as_mut().filter(|_| !self.shared.options.hooks.is_cancelled())
        {
            saver.samples.states().for_each(|state| sampler.sample.add(state.to_vec()));
        }
        self.compare().map(|()| self)
    }

    /// The outcome of a search that only loaded, or tried to.
    fn into_saved_outcome(self) -> Outcome {
        let none = Findings::none(self.shared.program.outline());
        let mut outcome = Outcome { has_fitted: false, ..self.into_outcome() };
        if outcome.limit == Some(Limit::Cancelled) {
            // Each finding would need a search for its trace. The counts go too, or they would read as free of any.
            outcome.findings = none;
            (outcome.states, outcome.depth, outcome.levels) = (0, 0, Vec::new());
            outcome.fired.fill(0);
        }
        outcome
    }
}
