//! One thread's part of a level: it expands blocks, and passes their successors on to be stored.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::changes::Changes;
use super::inserter::Inserter;
use super::level::Level;
use super::shared::Shared;
use super::skipping::Skipper;
use super::symmetry_test::Tester;
use super::work_queues::WorkQueue;
use crate::base::{Budget, Column, LANES, LaneSet, Vectors, apart, with_vectors};
use crate::engine::peers::Forwarder;
use crate::expand::{Expander, Fired, Successors, Visitor};
use crate::program::{Place, Site};
use crate::reduce::keeps_to_footprint;
use crate::store::Block;

pub(super) struct Worker<'a> {
    pub(super) expander: Expander<'a>,
    pub(super) inserter: Inserter,
    pub(super) skipper: Skipper,
    /// How often each rule fired in this level.
    pub(super) fired: Vec<u64>,
    pub(super) changes: Changes,
    /// In a cluster, it stands between the rules and the inserter.
    forwarder: Option<Box<dyn Forwarder>>,
    tester: Option<Tester<'a>>,
    ticked: Instant,
}

impl<'a> Worker<'a> {
    pub(super) fn new(shared: &Shared<'a>, budget: &Arc<Budget>) -> Self {
        let Shared { program, options, properties, is_checking, words, .. } = *shared;
        let expander = Expander::new(program, options.isa, &options.reductions);
        let tested = options.reductions.symmetry.as_deref().filter(|_| is_checking);
        Worker {
            expander: expander.checking(properties, is_checking && options.differences.is_some()),
            inserter: Inserter::new(shared, budget),
            skipper: Skipper::new(words),
            fired: apart(program.outline().rules.len()),
            changes: Changes::new(words),
            forwarder: options.peers.partition.as_ref().map(|own| own.forwarder()),
            tester: tested.map(|group| Tester::new(program, options.isa, group)),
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
                self.inserter.send(shared, level, Successors { instance: 0, from: &to, to: &to, lanes: &[0] });
            }
        }
        self.inserter.flush(shared, level);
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
            with_vectors!(shared.options.isa, |vectors| self.expand_block(vectors, shared, level, &block));
            if let Some(tester) = &mut self.tester
                && !tester.passes(shared.properties, &shared.diagrams, &block)
            {
                for (site, lanes) in tester.run(shared.properties, &block) {
                    shared.findings.add_asymmetry(site, Place::least(level.depth, block.states(shared.words), lanes));
                    level.make_last();
                }
            }
            self.inserter.next.recycle(block);
        }
        if let Some(forwarder) = &mut self.forwarder {
            forwarder.flush(&mut insert_owned(&mut self.inserter, shared, level));
        }
        self.inserter.flush(shared, level);
    }

    pub(super) fn receive_rest(&mut self, shared: &Shared, level: &Level) {
        if let Some(forwarder) = &mut self.forwarder {
            forwarder.receive_rest(&mut insert_owned(&mut self.inserter, shared, level));
        }
        self.inserter.flush(shared, level);
    }

    /// Takes what other members have sent, and returns whether to go on.
    fn receive(&mut self, shared: &Shared, level: &Level) -> bool {
        self.forwarder.as_mut().is_none_or(|it| it.receive(&mut insert_owned(&mut self.inserter, shared, level)))
    }

    #[inline(always)]
    fn expand_block(&mut self, vectors: impl Vectors, shared: &Shared, level: &Level, block: &Block) {
        let (Worker { expander, inserter, skipper, fired, changes, forwarder, .. }, states) =
            (self, block.states(shared.words));
        if let Some(sampler) = &mut expander.sampler {
            sampler.load(states, block.lanes, level.rate, level.depth);
        }
        let changes = changes.note_states(&shared.baseline, states, block.lanes).then_some(changes);
        let skipped =
            shared.precedence.as_ref().zip(block.found_by).map_or(&[][..], |(order, j)| order.skipped_after(j));
        let mut visit = Visit { shared, level, skipped, inserter, skipper, fired, changes, forwarder };
        expander.expand(vectors, block, Some(&shared.diagrams), &mut visit);
    }
}

/// What a worker does with the results of one block.
struct Visit<'a> {
    shared: &'a Shared<'a>,
    level: &'a Level,
    /// The instances whose successors need no lookup, given the one that found the block's states.
    skipped: &'a [u64],
    inserter: &'a mut Inserter,
    skipper: &'a mut Skipper,
    fired: &'a mut [u64],
    /// Set if they need a look at each step.
    changes: Option<&'a mut Changes>,
    forwarder: &'a mut Option<Box<dyn Forwarder>>,
}

impl Visitor for Visit<'_> {
    #[inline(always)]
    fn fired(&mut self, vectors: impl Vectors, fired: Fired) -> ControlFlow<()> {
        let Fired { rule, instance, block, tally, .. } = fired;
        self.fired[rule] += tally.yes as u64;
        if let Some(changes) = &mut self.changes {
            changes.note_steps(fired.from, fired.to, block.lanes);
        }
        if tally.yes > 0
            && !(keeps_to_footprint(tally) && self.skipper.skips_all(self.skipped, instance, tally.yes))
            && self.level.wants_successors()
        {
            self.send_successors(vectors, fired);
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn counts_unfired(&mut self, rule: usize, instance: usize, enabled: usize) -> bool {
        let is_skipped = self.changes.is_none() && self.skipper.skips_all(self.skipped, instance, enabled);
        self.fired[rule] += if is_skipped { enabled as u64 } else { 0 };
        is_skipped
    }

    fn fault(&mut self, site: Site, states: &[Column], lanes: LaneSet) {
        self.shared.findings.add_fault(site, Place::least(self.level.depth, states, lanes));
        self.fail();
    }

    #[inline(always)]
    fn wants_witness(&self, check: usize) -> bool {
        self.shared.findings.wants_witness(check, self.level.depth)
    }

    fn witness(&mut self, check: usize, is_violation: bool, states: &[Column], lanes: LaneSet) {
        self.shared.findings.add_witness(check, Place::least(self.level.depth, states, lanes));
        if is_violation {
            self.fail();
        }
    }
}

impl Visit<'_> {
    /// Passes on those of an instance's successors that may be new.
    #[inline(always)]
    fn send_successors(&mut self, vectors: impl Vectors, mut fired: Fired) {
        let (shared, level) = (self.shared, self.level);
        let (changed, mut list) = (fired.successors(vectors), [0; LANES + 8]);
        if changed.is_empty() {
            return;
        }
        let lanes = self.skipper.needed(vectors, shared, &fired, changed, &mut list);
        let is_bounded = keeps_to_footprint(fired.tally);
        let stays = is_bounded && shared.staying.get(fired.instance) == Some(&true);
        let instance = if is_bounded { fired.instance } else { shared.lowest_instance() };
        let successors = Successors { instance, from: fired.from, to: fired.to, lanes };
        match self.forwarder.as_mut().filter(|_| !stays) {
            None => self.inserter.send(shared, level, successors),
            Some(forwarder) => {
                let with_parents = level.keeps_origins && shared.visited.bitmap_table().is_none();
                forwarder.send(successors, with_parents, &mut insert_owned(self.inserter, shared, level));
            }
        }
    }

    fn fail(&self) {
        if self.shared.is_checking && !self.shared.options.keep_going {
            self.level.make_last();
        }
    }
}

/// Takes the successors that a forwarder finds to be this member's.
fn insert_owned(inserter: &mut Inserter, shared: &Shared, level: &Level) -> impl FnMut(Successors) {
    |mut successors| {
        // Shards want parents, which the sender may not keep. After the lowest instance nothing is skipped but a step
        // back to the parent, so a state may then pass for its own.
        if successors.from.is_empty() && shared.visited.bitmap_table().is_none() {
            successors.instance = shared.lowest_instance();
            successors.from = successors.to;
        }
        inserter.send(shared, level, successors);
    }
}
