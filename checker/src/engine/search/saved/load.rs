//! Rebuilds a search from the newest checkpoint that is sound.

use std::path::Path;
use std::time::Instant;

use super::code::Code;
use super::position::{Joint, Position, Stage};
use super::saver::Saver;
use super::{HISTORY, IDENTITY, LEFT, LEVEL, NEXT, POSITION, SAMPLES, Task};
use crate::base::{Error, Limit, OutOfMemory};
use crate::engine::options::deadline_after;
use crate::engine::samples::Samples;
use crate::engine::search::findings::SharedFindings;
use crate::engine::search::level::Level;
use crate::engine::search::{Search, needs_history};
use crate::store::checkpoint::{CheckpointEvent, Decoder, Generation, Kind, Reader, Unusable};
use crate::store::{Block, Builder, History, count_states};

/// Where a search starts.
pub(super) enum Start<'a> {
    Afresh(Search<'a>),
    Within(Search<'a>, Level),
    /// The saved search had ended, at this depth, or a limit stopped it from loading.
    Stopped(Search<'a>, u64),
}

impl Start<'_> {
    pub(super) fn resumed(&self) -> Option<CheckpointEvent> {
        let (search, depth) = match self {
            Start::Afresh(_) => return None,
            Start::Within(search, level) => (search, level.depth),
            Start::Stopped(search, depth) => (search, *depth),
        };
        Some(CheckpointEvent::Resumed { depth, states: search.outcome.states })
    }
}

/// Why loading did not end.
#[derive(Clone)]
pub(super) enum Stop {
    Unusable(Unusable),
    Limit(Limit),
    Error(Error),
}

impl From<Unusable> for Stop {
    fn from(unusable: Unusable) -> Self {
        Stop::Unusable(unusable)
    }
}

impl From<OutOfMemory> for Stop {
    fn from(_: OutOfMemory) -> Self {
        Stop::Limit(Limit::Memory)
    }
}

impl<'a> Task<'a> {
    pub(super) fn start(self, saver: &mut Saver) -> Result<Start<'a>, Error> {
        let (generations, peers) = (self.whole_generations(saver)?, &self.options.peers);
        for (position, &generation) in generations.iter().enumerate() {
            let path = saver.committed().store.path(generation);
            let refusal = |reason: String| refusal(&path, &reason);
            match self.load(generation, saver) {
                // Another member's part is damaged.
                Ok(_) if peers.any(false)? => {}
                Ok(start) => return self.start_together(start),
                Err(Stop::Unusable(Unusable::Damaged(reason))) if position + 1 < generations.len() => {
                    saver.settings.tell(CheckpointEvent::Damaged { path, reason });
                    peers.any(true)?;
                }
                Err(Stop::Unusable(Unusable::Damaged(reason))) => {
                    return Err(refusal(format!("it is damaged ({reason}), and there is no earlier checkpoint")));
                }
                Err(Stop::Unusable(Unusable::Refused(reason))) => return Err(refusal(reason)),
                Err(Stop::Limit(limit)) => unreachable!("the {limit} gives a report"),
                Err(Stop::Error(error)) => return Err(error),
            }
        }
        Ok(Start::Afresh(Search::checking(self.program, self.options, self.properties)))
    }

    fn load(self, generation: Generation, saver: &mut Saver) -> Result<Start<'a>, Stop> {
        let Task { program, initial, options, properties } = self;
        let started = Instant::now();
        let mut reader = saver.committed().store.read(generation)?;
        saver.identity.confirm(&reader.section(IDENTITY)?)?;
        let joint = options.peers.partition.is_some().then(|| Joint::read(&mut reader)).transpose()?;
        Code::read(&mut reader, program.outline())?.confirm(options)?;
        let samples = Samples::confirmed(&reader.section(SAMPLES)?, program, options, properties)?;
        let position = Position { joint, ..Position::decode(&reader.section(POSITION)?, program.outline())? };
        self.confirm_limits(&position)?;

        let mut search = Search::checking(program, options, properties);
        search.set_baseline(initial);
        search.restore_counts(&position);
        let restored = search.restore_states(reader, &position);
        // Time spent loading is not counted, or a short timeout would never get anywhere.
        search.shared.deadline = deadline_after(options.timeout);
        let start = match search.heed_cancel().and(restored) {
            Ok(Some(level)) => Start::Within(search, level),
            Ok(None) => Start::Stopped(search, position.depth),
            Err(Stop::Limit(limit)) => {
                (search.outcome.limit, search.outcome.history) = (Some(limit), History::default());
                search.outcome.is_exhaustive = false;
                Start::Stopped(search, position.depth)
            }
            Err(stop) => return Err(stop),
        };
        (saver.samples, saver.is_compared) = (samples, position.is_compared);
        // Loading takes longer than saving did, so the interval that follows it errs on the cheap side.
        saver.restart(started.elapsed() / 8);
        let mut committed = saver.committed();
        committed.store.kept = Some(generation);
        committed.reached = Some(position.reached());
        Ok(start)
    }

    /// A report must not cover more than its limits allow.
    fn confirm_limits(self, position: &Position) -> Result<(), Unusable> {
        let (depth, states) = match position.reached().1 < position.size {
            true => (position.depth, position.states.saturating_add(position.size)),
            false => (position.depth.saturating_sub(1), position.states),
        };
        let refusal =
            |what| Err(Unusable::Refused(format!("it has already reached {what}, which is beyond the limit")));
        if depth > self.options.max_depth {
            refusal(format!("depth {depth}"))
        } else if states > self.options.max_states {
            refusal(format!("{states} states"))
        } else {
            Ok(())
        }
    }
}

impl Search<'_> {
    fn restore_counts(&mut self, position: &Position) {
        let outcome = &mut self.outcome;
        (outcome.states, outcome.expanded) = (position.states, position.states);
        (outcome.depth, outcome.widest_level) = (position.depth.saturating_sub(1), position.widest_level);
        (outcome.levels, outcome.fired) = (position.levels.clone(), position.fired.clone());
        outcome.stored = position.joint.map_or(0, |joint| joint.stored);
        // A search that rebuilds a trace must leave room for what this one needed.
        outcome.budget.raise_peak(usize::try_from(position.peak_memory).unwrap_or(usize::MAX));
        outcome.has_fitted = outcome.budget.peak() <= outcome.budget.limit();
        self.workers[0].fired.clone_from(&position.fired_within);
        self.workers[0].changes.note_bits(&position.changed);
        self.shared.findings = SharedFindings::new(position.findings.clone());
    }

    /// Returns the level to go on with, unless the search had ended.
    fn restore_states(&mut self, mut reader: Reader, position: &Position) -> Result<Option<Level>, Stop> {
        if !position.has_ended() {
            confirm_count(self.read_visited(&mut reader, position.visited())?, position.visited())?;
        }
        if needs_history(self.shared.properties) {
            self.read_history(&mut reader, position)?;
        } else {
            self.outcome.history = History::default();
        }
        let left = self.read_blocks(&mut reader, LEFT, position.left)?;
        let next = self.read_blocks(&mut reader, NEXT, position.found)?;
        reader.finish()?;
        if position.has_ended() {
            self.outcome.is_exhaustive = position.stage == Stage::Exhausted;
            return Ok(None);
        }
        let (depth, size, found) = (position.depth, position.size, position.found.into());
        let level = Level { depth, size, blocks: left.into(), next, room: u64::MAX.into(), found, ..Level::default() };
        let level = self.begin(level);
        if position.stage == Stage::WithinLast {
            level.make_last();
        }
        Ok(Some(level))
    }

    fn heed_cancel(&self) -> Result<(), Stop> {
        if self.shared.options.hooks.is_cancelled() { Err(Stop::Limit(Limit::Cancelled)) } else { Ok(()) }
    }

    fn read_history(&mut self, reader: &mut Reader, position: &Position) -> Result<(), Stop> {
        let mut total = 0;
        for _ in 0..position.depth + u64::from(!position.has_ended()) {
            let size = Decoder(&reader.section(LEVEL)?).number()?;
            let level = self.read_blocks(reader, HISTORY, size)?;
            self.outcome.history.push(&level, None, size, self.shared.words, 1);
            total += size;
        }
        if self.outcome.history.has_given_up() {
            return Err(OutOfMemory.into());
        }
        confirm_count(total, position.states.saturating_add(position.size))
    }

    fn read_blocks(&self, reader: &mut Reader, kind: Kind, expected: u64) -> Result<Vec<Block>, Stop> {
        let mut builder =
            Builder::new(self.shared.words, self.shared.options.tuning.blocks_to_pool, &self.outcome.budget);
        let mut blocks = Vec::new();
        while let Some(payload) = reader.next_if(kind)? {
            self.heed_cancel()?;
            let states = Decoder(&payload).states(self.shared.program.outline().bits)?;
            states.chunks(self.shared.words).try_for_each(|state| builder.push(None, state))?;
            // Whole states may take far more memory than the saved search did.
            if kind != HISTORY && self.shared.visited.tree().is_some() {
                let mut whole = Vec::new();
                builder.finish(&mut whole)?;
                let compressed = self.shared.visited.compress(&whole)?;
                blocks.try_reserve(compressed.len()).map_err(OutOfMemory::from)?;
                blocks.extend(compressed);
            }
        }
        builder.finish(&mut blocks)?;
        confirm_count(count_states(&blocks), expected).map(|()| blocks)
    }
}

pub(super) fn refusal(path: &Path, reason: &str) -> Error {
    Error::Checkpoint(format!("cannot resume from {}: {reason}", path.display()))
}

fn confirm_count(read: u64, expected: u64) -> Result<(), Stop> {
    if read == expected { Ok(()) } else { Err(Unusable::malformed().into()) }
}
