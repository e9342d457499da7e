//! One thread's part of a level: it expands blocks, and passes their successors on to be stored.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::changes::Changes;
use super::collector::Collector;
use super::deferred::Deferred;
use super::level::Level;
use super::shared::Shared;
use super::skipping::Skipper;
use super::stepper::{Job, Stepper};
use super::symmetry_test::Tester;
use super::visit::{Recorder, Visit, insert_owned};
use super::visit_of_roots::VisitOfRoots;
use super::work_queues::WorkQueue;
use crate::base::{Budget, Column, LaneSet, Vectors, apart, with_narrow_vectors, with_vectors};
use crate::engine::peers::Forwarder;
use crate::expand::{CutOff, Expander, Successors};
use crate::program::Place;
use crate::store::{Block, Compressed, Decompressed};

/// Steps are deferred in a level of this many times the states that skipping needs for one instance.
const DEFERRING: u64 = 16;

pub(super) struct Worker<'a> {
    pub(super) expander: Expander<'a>,
    pub(super) collector: Collector,
    pub(super) skipper: Skipper,
    /// How often each rule fired in this level, and last how many steps were cut off if there are constraints.
    pub(super) fired: Vec<u64>,
    pub(super) changes: Changes,
    /// In a cluster, it stands between the rules and the collector.
    forwarder: Option<Box<dyn Forwarder>>,
    tester: Option<Tester<'a>>,
    cut: Option<CutOff>,
    /// The compressed block in hand.
    decompressed: Decompressed,
    /// Made when the first block is compressed.
    deferred: Option<Box<Deferred>>,
    /// Kept while there are tables.
    stepper: Option<Box<Stepper>>,
    budget: Arc<Budget>,
    ticked: Instant,
}

impl<'a> Worker<'a> {
    pub(super) fn new(shared: &Shared<'a>, budget: &Arc<Budget>) -> Self {
        let Shared { program, options, properties, is_checking, words, .. } = *shared;
        let expander = Expander::new(program, options.isa, &options.reductions).selecting(&options.reductions);
        let tested = options.reductions.symmetry.as_deref().filter(|_| is_checking);
        Worker {
            expander: expander.checking(properties, is_checking && options.differences.is_some()),
            collector: Collector::new(shared, budget),
            skipper: Skipper::new(program.outline()),
            fired: apart(program.outline().counters()),
            changes: Changes::new(words),
            forwarder: options.peers.partition.as_ref().map(|own| own.forwarder()),
            tester: tested.map(|group| Tester::new(program, options.isa, group, properties)),
            cut: CutOff::new(program),
            decompressed: Decompressed::default(),
            deferred: None,
            stepper: None,
            budget: Arc::clone(budget),
            ticked: Instant::now(),
        }
    }

    /// Offers the initial states as the successors of nothing.
    pub(super) fn seed(&mut self, shared: &Shared, level: &Level, initial: &[Vec<u64>]) {
        let mut to = vec![Column::ZERO; shared.words];
        for state in initial {
            Column::load(&mut to, state);
            self.expander.reducer.iter_mut().for_each(|reducer| reducer.reduce(&mut to, LaneSet::first(1)));
            if shared.options.peers.partition.as_ref().is_none_or(|own| own.owns(&to)) {
                self.collector.send(shared, level, Successors { instance: 0, from: &to, to: &to, lanes: &[0] });
            }
        }
        self.collector.flush(shared, level);
    }

    pub(super) fn expand(&mut self, shared: &Shared, level: &Level, queue: Option<&WorkQueue>) {
        while self.receive(shared, level)
            && let Some(block) = level.take_block(queue)
        {
            shared.reporter.tick(&mut self.ticked, level.depth, || level.found.load(Relaxed));
            if shared.options.must_stop(shared.deadline) {
                level.abandon(block);
                break;
            }
            match shared.visited.compressed().filter(|_| block.is_compressed) {
                Some(_) if Job::new(shared, level).is_some_and(|job| self.expand_by_tables(job, &block)) => {}
                Some(compressed) => self.expand_roots(shared, level, compressed, &block),
                None => with_vectors!(shared.options.isa, |vectors| self.expand_block(vectors, shared, level, &block)),
            }
            let whole = if block.is_compressed { &self.decompressed.block } else { &block };
            if let Some(tester) = &mut self.tester
                && !tester.passes(shared.properties, &shared.diagrams, whole)
            {
                for (site, lanes) in tester.run(shared.properties, whole) {
                    shared.findings.add_asymmetry(site, Place::least(level.depth, whole.states(shared.words), lanes));
                    level.make_last();
                }
            }
            if self.cut.is_some() {
                self.check_cut_off(shared, level);
            }
            self.collector.recycle(block);
        }
        if let Some(deferred) = &mut self.deferred {
            deferred.flush(shared, level, &mut self.collector);
        }
        match self.stepper.as_mut().zip(Job::new(shared, level)) {
            Some((stepper, job)) => stepper.flush(job, &mut self.collector, &mut self.fired),
            None => self.stepper = None,
        }
        if let Some(forwarder) = &mut self.forwarder {
            forwarder.flush(&mut insert_owned(&mut self.collector, shared, level));
        }
        self.collector.flush(shared, level);
    }

    /// Counts and checks the successors of the last block that a constraint has cut off.
    #[inline(never)]
    fn check_cut_off(&mut self, shared: &Shared, level: &Level) {
        let (Worker { expander, cut: Some(cut), fired, changes, tester, .. }, depth) = (self, level.depth + 1) else {
            return;
        };
        while expander.take_cut_off(cut) {
            let states = cut.block.states(shared.words);
            fired[shared.program.outline().rules.len()] += cut.block.lanes as u64;
            changes.note_bits(&cut.changed);
            if let Some(sampler) = &mut expander.sampler {
                sampler.load(states, cut.block.lanes, level.rate, depth);
            }
            expander.check_cut_off(cut, &mut Recorder { shared, level, depth });
            for (site, lanes) in tester.iter_mut().flat_map(|tester| tester.run_cut_off(shared.properties, &cut.block))
            {
                shared.findings.add_asymmetry(site, Place::least(depth, states, lanes));
                level.make_last();
            }
        }
    }

    pub(super) fn receive_rest(&mut self, shared: &Shared, level: &Level) {
        if let Some(forwarder) = &mut self.forwarder {
            forwarder.receive_rest(&mut insert_owned(&mut self.collector, shared, level));
        }
        self.collector.flush(shared, level);
    }

    /// Takes what other members have sent, and returns whether to go on.
    fn receive(&mut self, shared: &Shared, level: &Level) -> bool {
        self.forwarder.as_mut().is_none_or(|it| it.receive(&mut insert_owned(&mut self.collector, shared, level)))
    }

    #[inline(always)]
    fn expand_block(&mut self, vectors: impl Vectors, shared: &Shared, level: &Level, block: &Block) {
        let (Worker { expander, collector, skipper, fired, changes, forwarder, .. }, states) =
            (self, block.states(shared.words));
        if let Some(sampler) = &mut expander.sampler {
            sampler.load(states, block.lanes, level.rate, level.depth);
        }
        let changes = changes.note_states(&shared.baseline, states, block.lanes).then_some(changes);
        let skipped =
            shared.precedence.as_ref().zip(block.found_by).map_or(&[][..], |(order, j)| order.skipped_after(j));
        let mut visit = Visit { shared, level, skipped, collector, skipper, fired, changes, forwarder };
        // With a tree, the diagrams assume what holds only for the states that have roots.
        expander.expand(vectors, block, Some(&shared.diagrams).filter(|_| shared.visited.tree().is_none()), &mut visit);
    }

    /// Does nothing, and returns false, if a step in the block faults or memory is short.
    #[inline(never)]
    fn expand_by_tables(&mut self, job @ Job { shared, level, tables, compressed, .. }: Job, roots: &Block) -> bool {
        let Worker { expander, collector, changes, decompressed, stepper, budget, .. } = self;
        *stepper = stepper.take().or_else(|| Stepper::new(tables, budget).ok());
        let Some(stepper) = stepper else { return false };
        if !stepper.load(job, roots) {
            return false;
        }
        changes.note_bits(tables.varied());
        if let Some(sampler) = &mut expander.sampler {
            stepper.sample(job, roots, sampler);
        }
        let is_read = expander.reads_every_state();
        if is_read {
            compressed.tree.decompress(compressed.tree.whole(), roots.roots(), decompressed);
        }
        if let Some(selector) = &mut expander.selector {
            selector.choose((roots.lanes, decompressed.block.states(shared.words)), &|| false);
            stepper.keep_only(tables, |instance| selector.kept(instance));
        }
        let dead_ends = if expander.needs_dead_ends() { stepper.dead_ends(roots.lanes) } else { LaneSet::default() };
        stepper.take_steps(job, roots, collector);
        if is_read || !dead_ends.is_empty() {
            let block = if is_read { &decompressed.block } else { decompressed.whole(Some(&compressed.tree), roots) };
            expander.check_block(block, dead_ends, &mut Recorder { shared, level, depth: level.depth });
        }
        true
    }

    #[inline(never)]
    fn expand_roots(&mut self, shared: &Shared, level: &Level, compressed: &Compressed, roots: &Block) {
        let Worker { expander, collector, skipper, fired, changes, forwarder, decompressed, deferred, budget, .. } =
            self;
        compressed.tree.decompress(compressed.tree.whole(), roots.roots(), decompressed);
        let (block, deferred) = (&decompressed.block, deferred.get_or_insert_with(|| Deferred::new(shared, budget)));
        with_narrow_vectors!(shared.options.isa, |vectors| {
            let states = block.states(shared.words);
            if let Some(sampler) = &mut expander.sampler {
                sampler.load(states, block.lanes, level.rate, level.depth);
            }
            let changes = changes.note_states(&shared.baseline, states, block.lanes).then_some(changes);
            let deferred = changes.is_none().then_some(&mut **deferred);
            let waits = level.size >= DEFERRING * shared.options.tuning.states_to_skip;
            let visit = Visit { shared, level, skipped: &[], collector, skipper, fired, changes, forwarder };
            let mut visit = VisitOfRoots { visit, compressed, roots, decompressed, deferred, waits };
            expander.expand_by_parts(vectors, block, Some(&shared.diagrams), &shared.subtrees, &mut visit);
        });
    }
}
