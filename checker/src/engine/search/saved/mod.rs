//! A search that saves itself, and goes on from where it was saved.
//!
//! A checkpoint is taken between two blocks, so it holds a level in two parts: the states that are left to expand, and
//! the successors found so far. That needs every successor to be stored, so a limit on states or depth stops the search
//! only once it has the next level whole.

mod code;
mod joint;
mod load;
mod position;
mod save;
mod schedule;
mod visited;

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use super::level::Level;
use super::{Findings, Outcome, Search};
use crate::base::error::Error;
use crate::base::limit::Limit;
use crate::base::memory::OutOfMemory;
use crate::base::sync::unpoisoned;
use crate::engine::options::Options;
use crate::program::{Program, Property};
use crate::store::checkpoint::{CheckpointEvent, Identity, Kind};
use crate::store::frontier::{Block, count_states};
use crate::store::history::History;
#[cfg(feature = "cluster")]
pub(crate) use joint::saved_division;
use load::Start;
use schedule::Keeper;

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

/// A level that is being expanded.
struct Underway {
    level: Level,
    /// How many states it has, expanded or not.
    size: u64,
    /// The successors that the workers have handed over.
    next: Vec<Block>,
}

impl Task<'_> {
    pub(super) fn search(self, directory: &Path) -> Result<Outcome, Error> {
        let Task { program, initial, options, properties } = self;
        let identity = Identity::of(program.outline(), initial, options, properties);
        let mut keeper = Keeper::open(directory, &options.checkpoints, identity, program.outline())?;
        self.adopt_saved_differences(&mut keeper)?;
        let start = self.start(&mut keeper)?;
        if start.resumed().is_none() {
            self.refuse_parts(&mut keeper)?;
        }
        match start.resumed() {
            Some(event) => options.checkpoints.tell(event),
            None if options.checkpoints.resume && options.distrust.is_none() => {
                options.checkpoints.tell(CheckpointEvent::StartedAfresh)
            }
            None => {}
        }
        if !keeper.is_compared && options.differences.is_some() {
            options.checkpoints.tell(CheckpointEvent::NotCompared);
        }
        let mut outcome = self.run(start, &mut keeper)?;
        if outcome.limit == Some(Limit::Memory) && keeper.is_behind(outcome.depth, &options.team)? {
            if self.needs_history() {
                outcome.history = History::optional(0);
            }
            self.save_again(&mut keeper, &outcome)?;
        }
        outcome.warnings.extend(self.warnings(keeper)?);
        Ok(outcome)
    }

    /// Once memory has run out, the level in hand is spent and its successors are lost. So the search is repeated from
    /// the last checkpoint up to the start of that level, which fitted, and saved there.
    fn save_again(self, keeper: &mut Keeper, first: &Outcome) -> Result<(), Error> {
        let mut depth = first.depth;
        while keeper.is_behind(depth, &self.options.team)? {
            let max_memory = self.options.max_memory.or(Some(first.budget.limit()));
            let options = &Options { max_depth: depth - 1, max_memory, timeout: None, ..self.options.clone() };
            let task = Task { options, ..self };
            let again = task.run(task.start(keeper)?, keeper)?;
            if again.limit != Some(Limit::Memory) {
                break;
            }
            depth = again.depth;
        }
        Ok(())
    }

    fn needs_history(self) -> bool {
        self.properties.iter().any(Property::is_liveness)
    }

    fn run(self, start: Start, keeper: &mut Keeper) -> Result<Outcome, Error> {
        let (mut search, mut underway) = match start {
            Start::Afresh(mut search) => {
                let seeds = search.seed(self.initial, u64::MAX);
                let first = search.begin_next(seeds, 0, keeper)?;
                (search, first)
            }
            Start::Within(search, underway) => (search.compare_saved(keeper)?, Some(underway)),
            Start::Stopped(search, _) => return Ok(search.compare_saved(keeper)?.into_saved_outcome()),
        };
        while let Some(mut current) = underway {
            if self.needs_history() && search.outcome.history.has_given_up() {
                search.outcome.limit = Some(Limit::Memory);
            } else {
                search.outcome.limit = search.expand_saving(&mut current, keeper)?;
            }
            if search.outcome.limit.is_some() {
                break;
            }
            let Underway { mut level, size, next } = current;
            search.count(&level, size);
            search.compare_if_due()?;
            level.blocks = next.into();
            let depth = level.depth + 1;
            underway = search.begin_next(level, depth, keeper)?;
        }
        search.compare()?;
        if search.outcome.limit.is_none() {
            search.save(None, keeper)?;
        }
        Ok(search.into_outcome())
    }
}

impl Search<'_> {
    /// Compares the samples of a checkpoint, which a release without the comparison may have made.
    fn compare_saved(mut self, keeper: &Keeper) -> Result<Self, Error> {
        if let Some(sampler) = self.workers[0].sampler.as_mut().filter(|_| !self.shared.options.hooks.is_cancelled()) {
            keeper.samples.states().for_each(|state| sampler.sample.add(state.to_vec()));
        }
        self.compare().map(|()| self)
    }

    /// The outcome of a search that only loaded, or tried to.
    fn into_saved_outcome(self) -> Outcome {
        let mut outcome = Outcome { has_fitted: false, ..self.into_outcome() };
        if outcome.limit == Some(Limit::Cancelled) {
            // Each finding would need a search for its trace. The counts go too, or they would read as free of any.
            outcome.findings =
                Findings { witnesses: vec![None; outcome.findings.witnesses.len()], ..Findings::default() };
            (outcome.states, outcome.depth, outcome.levels) = (0, 0, Vec::new());
            outcome.fired.fill(0);
        }
        outcome
    }

    fn begin_next(&mut self, done: Level, depth: u64, keeper: &mut Keeper) -> Result<Option<Underway>, Error> {
        let Some((blocks, size)) = self.settle(done).map(|done| self.collect_next(done))? else { return Ok(None) };
        keeper.sample(&blocks, count_states(&blocks), self.shared.words);
        self.remember(&blocks);
        Ok(Some(self.begin_unbounded(blocks, size, depth, 0)))
    }

    fn begin_unbounded(&mut self, blocks: Vec<Block>, size: u64, depth: u64, found: u64) -> Underway {
        Underway { level: self.begin(blocks, size, depth, u64::MAX, found), size, next: Vec::new() }
    }

    /// The limit that leaves out the level that was begun last.
    fn limit_before(&self, depth: u64) -> Option<Limit> {
        let options = self.shared.options;
        let too_many = (self.outcome.expanded > options.max_states).then_some(Limit::States);
        (depth > options.max_depth).then_some(Limit::Depth).or(too_many)
    }

    /// Expands a level to its end, with a pause for each checkpoint, unless a limit stops it.
    fn expand_saving(&mut self, underway: &mut Underway, keeper: &mut Keeper) -> Result<Option<Limit>, Error> {
        if let Some(limit) = self.limit_before(underway.level.depth) {
            self.save(Some(underway), keeper)?;
            return Ok(Some(limit));
        }
        let team = &self.shared.options.team;
        while team.any(!underway.left().is_empty())? {
            let is_intact = !team.any(underway.level.out_of_memory.load(Relaxed))?;
            if is_intact && team.any(keeper.is_due())? {
                self.save(Some(underway), keeper)?;
            }
            underway.level.pause_at(keeper.due().filter(|_| is_intact));
            self.work(&underway.level, underway.size)?;
            if underway.level.abandoned.load(Relaxed) {
                self.save(Some(underway), keeper)?;
                return Ok(Some(self.shared.options.hooks.interruption()));
            }
        }
        Ok(None)
    }

    /// Collects the successors from the workers, unless some have been lost.
    fn gather(&mut self, underway: &mut Underway) -> Result<(), OutOfMemory> {
        if underway.level.out_of_memory.load(Relaxed) {
            return Err(OutOfMemory);
        }
        self.workers.iter_mut().try_for_each(|worker| worker.outbox.next.finish(&mut underway.next))
    }
}

impl Underway {
    /// The blocks that are yet to be expanded.
    fn left(&mut self) -> &[Block] {
        unpoisoned(self.level.blocks.get_mut()).as_slice()
    }
}
