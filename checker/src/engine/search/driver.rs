//! The loop over levels. It is the same for a search that saves checkpoints, resumes one, or runs in a cluster.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use super::changes::Baseline;
use super::level::Level;
use super::outcome::Outcome;
use super::saved::Saver;
use super::skipping::Yield;
use super::work_queues::WorkQueue;
use super::worker::Worker;
use super::{Search, level_sync, needs_history};
use crate::base::{Error, Limit, threads, unpoisoned};
use crate::compare::Rate;
use crate::engine::options::{Options, time_until};
use crate::store::{Block, count_states};

/// The sizes of deeper levels are not kept, so that a long chain costs no memory for them.
const MOST_LEVELS: usize = 10_000;

impl Search<'_> {
    /// Searches from the initial states. With a saver, it saves checkpoints.
    pub(super) fn run(mut self, initial: &[Vec<u64>], mut saver: Option<&mut Saver>) -> Result<Outcome, Error> {
        // The initial states are the successors of a level that has no states.
        let room = if saver.is_some() { u64::MAX } else { self.shared.options.max_states };
        let seeds = Level { room: room.into(), ..Level::default() };
        self.set_baseline(initial);
        self.workers[0].seed(&self.shared, &seeds, initial);
        let first = self.begin_next(seeds, 0, saver.as_deref_mut())?;
        self.run_from(first, saver)
    }

    /// Searches from a level that has been begun.
    pub(super) fn run_from(mut self, mut next: Option<Level>, mut saver: Option<&mut Saver>) -> Result<Outcome, Error> {
        while let Some(mut level) = next {
            self.outcome.limit = self.expand(&mut level, saver.as_deref_mut())?;
            if self.outcome.limit.is_some() {
                self.outcome.stored += if saver.is_none() { level.found.into_inner() } else { 0 };
                break;
            }
            self.count(&level);
            self.compare_if_due(&level)?;
            let depth = level.depth + 1;
            next = self.begin_next(level, depth, saver.as_deref_mut())?;
        }
        self.compare()?;
        if let Some(saver) = saver.filter(|_| self.outcome.limit.is_none()) {
            self.save(None, saver)?;
        }
        Ok(self.into_outcome())
    }

    /// Expands a level to its end, with a pause for each checkpoint. Returns the limit that stopped it, if one did.
    fn expand(&mut self, level: &mut Level, mut saver: Option<&mut Saver>) -> Result<Option<Limit>, Error> {
        let options = self.shared.options;
        if saver.is_some() && needs_history(self.shared.properties) && self.outcome.history.has_given_up() {
            return Ok(Some(Limit::Memory));
        }
        let mut limit = self.limit_before(level.depth);
        while limit.is_none() {
            if let Some(saver) = saver.as_deref_mut() {
                self.save_if_due(level, saver)?;
            }
            self.work(level)?;
            if level.abandoned.load(Relaxed) {
                limit = Some(options.hooks.interruption());
            } else if saver.is_none() || !options.peers.any(!level.blocks().is_empty())? {
                return Ok(None);
            }
        }
        saver.map_or(Ok(()), |saver| self.save(Some(level), saver)).map(|()| limit)
    }

    /// The limit that leaves out the level that was begun last. Only a search that saves itself begins such a level.
    fn limit_before(&self, depth: u64) -> Option<Limit> {
        let options = self.shared.options;
        let too_many = (self.outcome.expanded > options.max_states).then_some(Limit::States);
        (depth > options.max_depth).then_some(Limit::Depth).or(too_many)
    }

    fn work(&mut self, level: &Level) -> Result<(), Error> {
        let (shared, workers) = (&self.shared, &mut self.workers[..self.shared.options.threads_for(level.size)]);
        let abandon = || level.abandoned.store(true, Relaxed);
        if workers.len() == 1 {
            threads::for_each(workers, |worker| worker.expand(shared, level, None), abandon)?;
        } else {
            let queues = WorkQueue::deal(std::mem::take(&mut level.blocks()), workers.len());
            let mut pairs: Vec<_> = workers.iter_mut().zip(queues).collect();
            threads::for_each(&mut pairs, |(worker, queue)| worker.expand(shared, level, Some(queue)), abandon)?;
            level.blocks().extend(std::iter::from_fn(|| pairs[0].1.take()));
        }
        level_sync::exchange(shared, level, workers)
    }

    /// Adds a level that was checked to its end to the counts.
    fn count(&mut self, level: &Level) {
        let Search { shared, workers, skipping, outcome, .. } = self;
        (outcome.states, outcome.depth) = (outcome.expanded, level.depth);
        outcome.levels.extend((outcome.levels.len() < MOST_LEVELS).then_some(level.size));
        let mut tally = Yield::default();
        for worker in &mut workers[..shared.options.threads_for(level.size)] {
            outcome.fired.iter_mut().zip(&mut worker.fired).for_each(|(sum, part)| *sum += std::mem::take(part));
            let part = std::mem::take(&mut worker.skipper.tally);
            tally = Yield { successors: tally.successors + part.successors, skipped: tally.skipped + part.skipped };
        }
        skipping.learn(tally);
    }

    /// Begins the level at `depth`, which follows one that is done. If the search ends instead, records why.
    fn begin_next(&mut self, done: Level, depth: u64, saver: Option<&mut Saver>) -> Result<Option<Level>, Error> {
        let Some((blocks, size)) = self.settle(done).map(|done| self.collect_next(done))? else { return Ok(None) };
        let (Search { shared, outcome, .. }, held) = (&mut *self, count_states(&blocks));
        let Options { max_depth, max_states, .. } = *shared.options;
        let room = match saver {
            // A checkpoint needs every successor, even of a level that a limit makes the last.
            Some(saver) => {
                saver.sample(&blocks, held, &shared.visited);
                u64::MAX
            }
            None if depth == max_depth => 0,
            None => max_states - outcome.expanded - size,
        };
        outcome.history.plan(held as usize * shared.words, || shared.outlook(), &outcome.budget);
        outcome.history.push(&blocks, shared.visited.tree(), held, shared.words, shared.options.threads_for(held / 4));
        Ok(Some(self.begin(Level { depth, size, blocks: Mutex::new(blocks), room: room.into(), ..Level::default() })))
    }

    /// The successors of a level that is done, and how many there are, unless the search ends here.
    fn collect_next(&mut self, done: Level) -> Option<(Vec<Block>, u64)> {
        let (states, room, mut blocks) = (done.found.into_inner(), done.room.into_inner(), done.next);
        self.outcome.limit = if states > room {
            let is_too_deep = self.outcome.states > 0 && done.depth == self.shared.options.max_depth;
            (!done.is_last.into_inner()).then_some(if is_too_deep { Limit::Depth } else { Limit::States })
        } else if done.out_of_memory.into_inner()
            || self.workers.iter_mut().any(|worker| worker.collector.finish(&mut blocks).is_err())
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

    /// Makes a level ready for the workers. One that is resumed has some successors already.
    pub(super) fn begin(&mut self, mut level: Level) -> Level {
        let threads = self.add_workers(level.size);
        let Search { shared, workers, skipping, tabling, outcome, .. } = self;
        let (program, options) = (shared.program, shared.options);
        let rate = Rate::of_level(level.depth, outcome.expanded, level.size);
        outcome.expanded += level.size;
        shared.reporter.start_level(level.depth, outcome.expanded);
        outcome.widest_level = outcome.widest_level.max(count_states(&level.blocks()));

        let stored = if options.peers.partition.is_some() { outcome.stored } else { outcome.expanded };
        let stored = stored + level.found.load(Relaxed);
        shared.visited.review(
            program.outline(),
            (stored, outcome.fired.iter().sum()),
            options.tuning.forms,
            options.isa,
        );
        let [left, next] = [unpoisoned(level.blocks.get_mut()), &mut level.next];
        tabling.review(shared, stored, [left, next], &|| changed(workers), &outcome.budget);
        if shared.tables.is_none() {
            shared.review_tree(stored, [left, next]);
            shared.update_diagrams(outcome.expanded);
        }
        outcome.was_compressed |= shared.visited.tree().is_some();
        outcome.had_tables |= shared.tables.is_some();
        let wants_origins = skipping.keeps_origins(shared, outcome.expanded, level.size, threads);
        let keeps_origins = shared.update_precedence(wants_origins);
        Level { keeps_origins, rate, ..level }
    }

    /// Returns how many workers so many states are worth, and makes sure that they exist.
    pub(super) fn add_workers(&mut self, states: u64) -> usize {
        let threads = self.shared.options.threads_for(states);
        while self.workers.len() < threads {
            self.workers.push(Worker::new(&self.shared, &self.outcome.budget));
        }
        threads
    }

    pub(super) fn set_baseline(&mut self, initial: &[Vec<u64>]) {
        self.shared.baseline = Baseline::new(initial, self.shared.options.reductions.renames_states());
    }

    /// The bits that some step has changed so far.
    pub(super) fn changed(&self) -> Vec<u64> {
        changed(&self.workers)
    }

    pub(super) fn into_outcome(self) -> Outcome {
        let (time_left, changed) = (time_until(self.shared.deadline), self.changed());
        Outcome { time_left, changed, findings: self.shared.findings.into_inner(), ..self.outcome }
    }
}

fn changed(workers: &[Worker]) -> Vec<u64> {
    let word = |k: usize| workers.iter().fold(0, |changed, worker| changed | worker.changes.bits()[k]);
    (0..workers[0].changes.bits().len()).map(word).collect()
}

#[cfg(test)]
mod tests;
