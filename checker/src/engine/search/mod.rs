//! The breadth-first search, one whole level at a time. docs/search.md explains its design.

mod changes;
mod comparing;
mod findings;
pub(crate) mod inserter;
mod level;
mod level_sync;
mod queue;
mod retrace;
mod saved;
mod skipping;
mod work_queues;
mod worker;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub(crate) use findings::Findings;
pub(crate) use retrace::retrace;
#[cfg(feature = "cluster")]
pub(crate) use {level_sync::first_states, saved::saved_division};

use super::options::{Options, time_until};
use super::peers::Member;
use super::progress::Watch;
use crate::base::error::Error;
use crate::base::limit::Limit;
use crate::base::memory::Budget;
use crate::base::sync::unpoisoned;
use crate::base::threads;
use crate::compare::Rate;
use crate::program::path::Place;
use crate::program::{Program, Property, PropertyKind, Site};
use crate::reduce::guard_diagram::schedule::Sieves;
use crate::reduce::precedence::Precedence;
use crate::store::frontier::{Block, count_states};
use crate::store::history::{History, Outlook};
use crate::store::visited::Visited;
use changes::Baseline;
use comparing::Comparisons;
use findings::SharedFindings;
use level::Level;
use level_sync::Membership;
use skipping::{Policy, Yield};
use worker::Worker;

/// The sizes of deeper levels are not kept, so that a long chain costs no memory for them.
const MOST_LEVELS: usize = 10_000;
/// Levels are kept in vain if the graph outgrows the history. A search that is quick to repeat keeps this much less.
const QUICK_SEARCH_SHARE: usize = 6;

/// What a search saw. Its counts cover whole levels only.
pub(crate) struct Outcome {
    pub(crate) states: u64,
    pub(crate) depth: u64,
    /// The size of each of the first levels.
    pub(crate) levels: Vec<u64>,
    /// How often each rule fired.
    pub(crate) fired: Vec<u64>,
    /// The bits of a state that some step changes.
    pub(crate) changed: Vec<u64>,
    /// Whether no state is left unexpanded.
    pub(crate) is_exhaustive: bool,
    pub(crate) limit: Option<Limit>,
    pub(crate) findings: Findings,
    pub(crate) warnings: Vec<String>,
    pub(crate) budget: Arc<Budget>,
    /// Whether the graph is known to fit the budget. That of a checkpoint may have been searched with a larger one.
    has_fitted: bool,
    /// What remains of the timeout, which loading a checkpoint and rebuilding a trace do not use up.
    pub(crate) time_left: Option<Duration>,
    /// What each process of a cluster did.
    pub(crate) members: Vec<Member>,
    membership: Membership,
    /// `states`, and those of a level that was cut short.
    expanded: u64,
    widest_level: u64,
    /// Every level if a property is about paths, and else only those of a small graph.
    pub(crate) history: History,
}

/// Searches from `initial`, checking these properties.
pub(crate) fn search(
    program: &dyn Program,
    initial: &[Vec<u64>],
    options: &Options,
    properties: &[Property],
) -> Result<Outcome, Error> {
    let options = &*options.divided(program, initial)?;
    let outcome = match &options.checkpoints.directory {
        Some(directory) => saved::Task { program, initial, options, properties }.search(directory),
        None => Search::checking(program, options, properties).run(initial),
    };
    outcome?.merge(&options.team)
}

/// Every reachable state, end to end, level by level.
pub(crate) fn reachable(program: &dyn Program, initial: &[Vec<u64>]) -> Result<Vec<u64>, Error> {
    let (options, history) = (Options::default(), History::optional(usize::MAX));
    let outcome = Search::new(program, &options, Budget::new(None), history, None).run(initial)?;
    let levels = outcome.history.levels(program.outline().words()).filter(|_| outcome.is_exhaustive);
    Ok(levels.ok_or(Error::NoMemoryForTrace)?.concat())
}

/// What the workers share for the whole search.
struct Shared<'a> {
    program: &'a dyn Program,
    options: &'a Options,
    words: usize,
    /// False when the search only repeats an earlier one, to rebuild a trace.
    is_checking: bool,
    properties: &'a [Property],
    needs_dead_ends: bool,
    baseline: Baseline,
    /// Set once lookups are skipped.
    precedence: Option<Precedence>,
    sieves: Sieves,
    /// The instances whose successors need no courier.
    staying: Vec<bool>,
    deadline: Option<Instant>,
    watch: Watch,
    visited: Visited,
    findings: SharedFindings,
}

impl Shared<'_> {
    fn fail(&self, level: &Level) {
        if self.is_checking && !self.options.keep_going {
            level.make_last();
        }
    }

    fn outlook(&self) -> Outlook {
        let goals = self.properties.iter().filter(|property| property.kind == PropertyKind::Sometimes);
        let awaited =
            goals.flat_map(|goal| goal.checks.clone()).map(|check| self.findings.wants_witness(check, u64::MAX));
        awaited.max().map_or(Outlook::NoTrace, |any| if any { Outlook::Awaited } else { Outlook::Found })
    }

    fn add_fault(&self, level: &Level, site: Site, place: Place) {
        self.findings.add_fault(site, place);
        self.fail(level);
    }
}

struct Search<'a> {
    shared: Shared<'a>,
    workers: Vec<Worker>,
    skipping: Policy,
    comparisons: Comparisons,
    outcome: Outcome,
}

impl<'a> Search<'a> {
    fn checking(program: &'a dyn Program, options: &'a Options, properties: &'a [Property]) -> Self {
        if properties.iter().any(Property::is_liveness) {
            let budget = Budget::new(options.max_memory);
            let history = History::leased(&budget);
            return Search::new(program, options, budget, history, Some(properties));
        }
        let is_quick = program.fires_cheaply() && options.group.is_none();
        let history = options.tuning.first_history / if is_quick { QUICK_SEARCH_SHARE } else { 1 };
        // The history is small and optional, so it takes its share of a given budget up front.
        let history = history.min(options.max_memory.map_or(usize::MAX, |bytes| bytes / 8 / 64));
        let budget = Budget::new(options.max_memory.map(|bytes| bytes - 8 * history));
        Search::new(program, options, budget, History::optional(history), Some(properties))
    }

    fn new(
        program: &'a dyn Program,
        options: &'a Options,
        budget: Arc<Budget>,
        history: History,
        properties: Option<&'a [Property]>,
    ) -> Self {
        let (outline, is_checking, properties) = (program.outline(), properties.is_some(), properties.unwrap_or(&[]));
        let shared = Shared {
            program,
            options,
            words: outline.words(),
            is_checking,
            properties,
            needs_dead_ends: properties.iter().any(|property| property.kind == PropertyKind::Terminal),
            baseline: Baseline::default(),
            precedence: None,
            sieves: Sieves::default(),
            staying: level_sync::staying_instances(program, options),
            deadline: options.deadline(),
            watch: Watch::new(&options.hooks, &budget),
            visited: Visited::new(outline.bits, options.threads, &budget),
            findings: SharedFindings::new(outline.checks()),
        };
        let workers = vec![Worker::new(0, &shared, &budget)];
        let outcome = Outcome {
            states: 0,
            depth: 0,
            levels: Vec::new(),
            fired: vec![0; outline.rules.len()],
            changed: Vec::new(),
            is_exhaustive: false,
            limit: None,
            findings: Findings::default(),
            warnings: Vec::new(),
            membership: Membership::new(options, &budget),
            budget,
            has_fitted: true,
            time_left: None,
            members: Vec::new(),
            expanded: 0,
            widest_level: 0,
            history,
        };
        Search { shared, workers, skipping: Policy::default(), comparisons: Comparisons::default(), outcome }
    }

    fn run(mut self, initial: &[Vec<u64>]) -> Result<Outcome, Error> {
        let mut level = self.seed(initial, self.shared.options.max_states);
        let mut depth = 0;
        while let Some((blocks, states)) = self.settle(level).map(|done| self.collect_next(done))? {
            level = self.expand(blocks, states, depth)?;
            self.compare_if_due()?;
            depth += 1;
        }
        self.compare()?;
        Ok(self.into_outcome())
    }

    /// A level with no states, whose successors are the initial ones.
    fn seed(&mut self, initial: &[Vec<u64>], room: u64) -> Level {
        let level = Level { room: room.into(), ..Level::default() };
        self.set_baseline(initial);
        self.workers[0].seed(&self.shared, &level, initial);
        level
    }

    fn set_baseline(&mut self, initial: &[Vec<u64>]) {
        self.shared.baseline = Baseline::new(initial, self.shared.options.group.is_some());
    }

    /// The bits that some step has changed so far.
    fn changed(&self) -> Vec<u64> {
        let word = |k: usize| self.workers.iter().fold(0, |changed, worker| changed | worker.changes.bits()[k]);
        (0..self.shared.words).map(word).collect()
    }

    fn into_outcome(self) -> Outcome {
        let time_left = time_until(self.shared.deadline);
        Outcome { time_left, changed: self.changed(), findings: self.shared.findings.into_inner(), ..self.outcome }
    }

    /// The level after one that is done, and its size. If the search ends here, records why.
    fn collect_next(&mut self, done: Level) -> Option<(Vec<Block>, u64)> {
        let (states, room) = (done.found.into_inner(), done.room.into_inner());
        let mut blocks = unpoisoned(done.blocks.into_inner());
        self.outcome.limit = if done.abandoned.into_inner() {
            Some(self.shared.options.hooks.interruption())
        } else if states > room {
            let is_too_deep = self.outcome.states > 0 && done.depth == self.shared.options.max_depth;
            (!done.is_last.into_inner()).then_some(if is_too_deep { Limit::Depth } else { Limit::States })
        } else if done.out_of_memory.into_inner()
            || self.workers.iter_mut().any(|worker| worker.outbox.next.finish(&mut blocks).is_err())
        {
            Some(Limit::Memory)
        } else if states == 0 {
            self.outcome.is_exhaustive = true;
            None
        } else {
            return Some((blocks, states));
        };
        None
    }

    fn expand(&mut self, blocks: Vec<Block>, states: u64, depth: u64) -> Result<Level, Error> {
        let Options { max_depth, max_states, .. } = *self.shared.options;
        self.remember(&blocks);
        let room = if depth == max_depth { 0 } else { max_states - self.outcome.expanded - states };
        let level = self.begin(blocks, states, depth, room, 0);
        self.work(&level, states)?;
        if !level.abandoned.load(Relaxed) {
            self.count(&level, states);
        }
        Ok(level)
    }

    /// Offers a level to the history.
    fn remember(&mut self, blocks: &[Block]) {
        let (Search { shared, outcome, .. }, held) = (self, count_states(blocks));
        outcome.history.plan(held as usize * shared.words, || shared.outlook(), &outcome.budget);
        outcome.history.push(blocks, held, shared.words, shared.options.threads_for(held / 4));
    }

    /// Makes a level of `states` states ready for the workers. If it is resumed, it has `found` successors already.
    fn begin(&mut self, blocks: Vec<Block>, states: u64, depth: u64, room: u64, found: u64) -> Level {
        let threads = self.hire(states);
        let Search { shared, skipping, outcome, .. } = self;
        let rate = Rate::of_level(depth, outcome.expanded, states);
        outcome.expanded += states;
        shared.watch.start_level(depth, outcome.expanded);
        outcome.widest_level = outcome.widest_level.max(count_states(&blocks));

        let Options { isa, ref tuning, .. } = *shared.options;
        let stored = if shared.options.team.part.is_some() { outcome.membership.stored } else { outcome.expanded };
        shared.visited.review(shared.program.outline(), stored + found, tuning.forms, isa);
        shared.sieves.update(shared.program, outcome.expanded, shared.options);
        let keeps_origins = skipping.keeps_origins(shared, states, threads);
        if keeps_origins {
            shared.precedence.get_or_insert_with(|| Precedence::new(shared.program));
        }
        Level {
            depth,
            blocks: Mutex::new(blocks),
            keeps_origins,
            rate,
            room: room.into(),
            found: found.into(),
            ..Level::default()
        }
    }

    /// Returns how many workers so many states are worth, and makes sure that they exist.
    fn hire(&mut self, states: u64) -> usize {
        let threads = self.shared.options.threads_for(states);
        while self.workers.len() < threads {
            self.workers.push(Worker::new(self.workers.len(), &self.shared, &self.outcome.budget));
        }
        threads
    }

    fn work(&mut self, level: &Level, states: u64) -> Result<(), Error> {
        let (shared, workers) = (&self.shared, &mut self.workers[..self.shared.options.threads_for(states)]);
        level.with_piles(workers.len(), |piles| {
            threads::for_each(
                workers,
                |worker| worker.expand(shared, level, piles),
                || level.abandoned.store(true, Relaxed),
            )
        })?;
        level_sync::exchange(shared, level, workers)
    }

    /// Adds a level that was checked to its end to the counts.
    fn count(&mut self, level: &Level, states: u64) {
        let Search { shared, workers, skipping, outcome, .. } = self;
        (outcome.states, outcome.depth) = (outcome.expanded, level.depth);
        outcome.levels.extend((outcome.levels.len() < MOST_LEVELS).then_some(states));
        let mut tally = Yield::default();
        for worker in &mut workers[..shared.options.threads_for(states)] {
            outcome.fired.iter_mut().zip(&mut worker.fired).for_each(|(sum, part)| *sum += std::mem::take(part));
            let part = std::mem::take(&mut worker.skipper.tally);
            tally = Yield { successors: tally.successors + part.successors, skipped: tally.skipped + part.skipped };
        }
        skipping.learn(tally);
    }
}
