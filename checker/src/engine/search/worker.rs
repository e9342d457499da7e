//! One thread's part of a level: it expands blocks, and passes their successors on to be stored.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::changes::Changes;
use super::collector::{Collector, Steps};
use super::deferred::Deferred;
use super::level::Level;
use super::shared::Shared;
use super::skipping::Skipper;
use super::symmetry_test::Tester;
use super::work_queues::WorkQueue;
use crate::base::{Budget, Column, LANES, LaneSet, Vectors, apart, with_narrow_vectors, with_vectors};
use crate::engine::peers::Forwarder;
use crate::expand::{Expander, Fired, Successors, Visitor};
use crate::program::{Place, Site};
use crate::reduce::{Origins, keeps_to_footprint};
use crate::state::encoding::bits;
use crate::store::{Block, Compressed, Decompressed};

/// Steps are deferred in a level of this many times the states that skipping needs for one instance.
const DEFERRING: u64 = 16;

pub(super) struct Worker<'a> {
    pub(super) expander: Expander<'a>,
    pub(super) collector: Collector,
    pub(super) skipper: Skipper,
    /// How often each rule fired in this level.
    pub(super) fired: Vec<u64>,
    pub(super) changes: Changes,
    /// In a cluster, it stands between the rules and the collector.
    forwarder: Option<Box<dyn Forwarder>>,
    tester: Option<Tester<'a>>,
    /// The compressed block in hand.
    decompressed: Decompressed,
    /// Made when the first block is compressed.
    deferred: Option<Box<Deferred>>,
    budget: Arc<Budget>,
    ticked: Instant,
}

impl<'a> Worker<'a> {
    pub(super) fn new(shared: &Shared<'a>, budget: &Arc<Budget>) -> Self {
        let Shared { program, options, properties, is_checking, words, .. } = *shared;
        let expander = Expander::new(program, options.isa, &options.reductions);
        let tested = options.reductions.symmetry.as_deref().filter(|_| is_checking);
        Worker {
            expander: expander.checking(properties, is_checking && options.differences.is_some()),
            collector: Collector::new(shared, budget),
            skipper: Skipper::new(words),
            fired: apart(program.outline().rules.len()),
            changes: Changes::new(words),
            forwarder: options.peers.partition.as_ref().map(|own| own.forwarder()),
            tester: tested.map(|group| Tester::new(program, options.isa, group)),
            decompressed: Decompressed::default(),
            deferred: None,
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
            self.collector.recycle(block);
        }
        if let Some(deferred) = &mut self.deferred {
            deferred.flush(shared, level, &mut self.collector);
        }
        if let Some(forwarder) = &mut self.forwarder {
            forwarder.flush(&mut insert_owned(&mut self.collector, shared, level));
        }
        self.collector.flush(shared, level);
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

    #[inline(never)]
    fn expand_roots(&mut self, shared: &Shared, level: &Level, compressed: &Compressed, roots: &Block) {
        let Worker { expander, collector, skipper, fired, changes, forwarder, decompressed, deferred, budget, .. } =
            self;
        compressed.tree.decompress(compressed.tree.whole(), roots.roots(), decompressed);
        let (Decompressed { block, inner }, deferred) =
            (&*decompressed, deferred.get_or_insert_with(|| Deferred::new(shared, budget)));
        with_narrow_vectors!(shared.options.isa, |vectors| {
            let states = block.states(shared.words);
            if let Some(sampler) = &mut expander.sampler {
                sampler.load(states, block.lanes, level.rate, level.depth);
            }
            let changes = changes.note_states(&shared.baseline, states, block.lanes).then_some(changes);
            let defers = changes.is_none() && level.size >= DEFERRING * shared.options.tuning.states_to_skip;
            let visit = Visit { shared, level, skipped: &[], collector, skipper, fired, changes, forwarder };
            let mut visit = VisitOfRoots { visit, compressed, roots, inner, deferred: defers.then_some(deferred) };
            expander.expand_by_parts(vectors, block, Some(&shared.diagrams), &shared.subtrees, &mut visit);
        });
    }
}

/// What a worker does with the results of one block.
struct Visit<'a> {
    shared: &'a Shared<'a>,
    level: &'a Level,
    /// The instances whose successors need no lookup, given the one that found the block's states.
    skipped: &'a [u64],
    collector: &'a mut Collector,
    skipper: &'a mut Skipper,
    fired: &'a mut [u64],
    /// Set if they need a look at each step.
    changes: Option<&'a mut Changes>,
    forwarder: &'a mut Option<Box<dyn Forwarder>>,
}

impl Visitor for Visit<'_> {
    #[inline(always)]
    fn fired(&mut self, vectors: impl Vectors, fired: Fired) -> ControlFlow<()> {
        let Fired { instance, tally, .. } = fired;
        self.count(&fired);
        if tally.yes > 0
            && !(keeps_to_footprint(tally) && self.skipper.skips_all(self.skipped, instance, tally.yes))
            && self.level.wants_successors()
        {
            self.send_successors(vectors, fired);
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn counts_unfired(&mut self, rule: usize, instance: usize, enabled: LaneSet) -> bool {
        let enabled = enabled.len();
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
    #[inline(always)]
    fn count(&mut self, fired: &Fired) {
        self.fired[fired.rule] += fired.tally.yes as u64;
        if let Some(changes) = &mut self.changes {
            changes.note_steps(fired);
        }
    }

    /// Passes on those of an instance's successors that may be new.
    #[inline(always)]
    fn send_successors(&mut self, vectors: impl Vectors, mut fired: Fired) {
        let (changed, mut list) = (fired.successors(vectors), [0; LANES + 8]);
        if changed.is_empty() {
            return;
        }
        let lanes = self.skipper.needed(vectors, self.shared, &fired, changed, &mut list);
        self.send(&fired, lanes);
    }

    #[inline(always)]
    fn send(&mut self, fired: &Fired, lanes: &[u8]) {
        let (shared, level) = (self.shared, self.level);
        let is_bounded = keeps_to_footprint(fired.tally);
        let stays = is_bounded && shared.staying.get(fired.instance) == Some(&true);
        let instance = if is_bounded { fired.instance } else { shared.lowest_instance() };
        let successors = Successors { instance, from: fired.from, to: fired.to, lanes };
        match self.forwarder.as_mut().filter(|_| !stays) {
            None => self.collector.send(shared, level, successors),
            Some(forwarder) => {
                let with_parents = level.keeps_origins && shared.visited.wants_parents();
                forwarder.send(successors, with_parents, &mut insert_owned(self.collector, shared, level));
            }
        }
    }

    fn fail(&self) {
        if self.shared.is_checking && !self.shared.options.keep_going {
            self.level.make_last();
        }
    }
}

/// What a worker does with the results of one compressed block.
struct VisitOfRoots<'a> {
    visit: Visit<'a>,
    compressed: &'a Compressed,
    roots: &'a Block,
    /// The inner words of its states.
    inner: &'a [Column],
    /// Set if steps may wait.
    deferred: Option<&'a mut Deferred>,
}

impl Visitor for VisitOfRoots<'_> {
    #[inline(always)]
    fn fired(&mut self, vectors: impl Vectors, mut fired: Fired) -> ControlFlow<()> {
        let (Visit { shared, level, .. }, Fired { instance, picked, tally, .. }) = (&self.visit, &fired);
        let (shared, level, instance, picked, tally) = (*shared, *level, *instance, *picked, *tally);
        self.visit.count(&fired);
        if tally.yes == 0 || !level.wants_successors() {
            return ControlFlow::Continue(());
        }
        let skipping = if keeps_to_footprint(tally) { shared.origins_skipping(instance) } else { Origins::default() };
        let (mut lanes, mut parent_lanes, mut len, [_, origins]) = ([0; LANES], [0; LANES], 0, self.roots.origins());
        for lane in bits::positions(&fired.successors(vectors).0) {
            let parent = picked.map_or(lane as u8, |picked| picked[lane]);
            (lanes[len % LANES], parent_lanes[len % LANES]) = (lane as u8, parent);
            len += usize::from(!skipping.has(origins.0[usize::from(parent)]));
        }
        let (lanes, parent_lanes) = (&lanes[..len], &parent_lanes[..len]);
        match fired.subtree {
            _ if len == 0 => {}
            Some(subtree) => {
                let steps = Steps { instance, subtree, to: fired.to, lanes, parents: self.inner, parent_lanes };
                self.visit.collector.send_steps(shared, level, self.compressed, steps);
            }
            None => self.send_whole(&fired, lanes),
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn counts_unfired(&mut self, rule: usize, instance: usize, enabled: LaneSet) -> bool {
        let Visit { shared, level, collector, fired, .. } = &mut self.visit;
        let (Some(deferred), Some(Some(_))) = (&mut self.deferred, shared.subtrees.get(instance)) else { return false };
        let is_deferred = deferred.push((shared, level, collector), instance, self.roots, enabled);
        fired[rule] += if is_deferred { enabled.len() as u64 } else { 0 };
        is_deferred
    }

    fn fault(&mut self, site: Site, states: &[Column], lanes: LaneSet) {
        self.visit.fault(site, states, lanes);
    }

    #[inline(always)]
    fn wants_witness(&self, check: usize) -> bool {
        self.visit.wants_witness(check)
    }

    fn witness(&mut self, check: usize, is_violation: bool, states: &[Column], lanes: LaneSet) {
        self.visit.witness(check, is_violation, states, lanes);
    }
}

impl VisitOfRoots<'_> {
    #[inline(never)]
    fn send_whole(&mut self, fired: &Fired, lanes: &[u8]) {
        self.visit.send(fired, lanes);
    }
}

/// Takes the successors that a forwarder finds to be this member's.
fn insert_owned(collector: &mut Collector, shared: &Shared, level: &Level) -> impl FnMut(Successors) {
    |mut successors| {
        // Shards want parents, which the sender may not keep. After the lowest instance nothing is skipped but a step
        // back to the parent, so a state may then pass for its own.
        if successors.from.is_empty() && shared.visited.wants_parents() {
            successors.instance = shared.lowest_instance();
            successors.from = successors.to;
        }
        collector.send(shared, level, successors);
    }
}
