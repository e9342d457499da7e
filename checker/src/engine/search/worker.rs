//! One thread's part of a level: it takes blocks, checks their properties and fires every rule on them.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::Shared;
use super::changes::Changes;
use super::inserter::{Outbox, Successors};
use super::level::Level;
use super::skipping::Skipper;
use super::work_queues::Piles;
use crate::base::column::{Column, LANES};
use crate::base::memory::{Budget, apart};
use crate::base::simd::{LaneSet, Vectors, with_vectors};
use crate::compare::Sampler;
use crate::engine::peers::Courier;
use crate::program::path::Place;
use crate::program::{FAULT, NO, PropertyKind, Site, Tally, YES};
use crate::reduce::guard_diagram::Sifted;
use crate::reduce::guard_diagram::schedule::Sifter;
use crate::reduce::precedence::Precedence;
use crate::reduce::symmetry::{Reducer, Tester};
use crate::store::frontier::Block;

pub(super) struct Worker {
    number: usize,
    pub(super) outbox: Outbox,
    pub(super) skipper: Skipper,
    /// How often each rule fired in this level.
    pub(super) fired: Vec<u64>,
    pub(super) changes: Changes,
    pub(super) sampler: Option<Box<Sampler>>,
    /// In a cluster, it stands between the rules and the outbox.
    courier: Option<Box<dyn Courier>>,
    reducer: Option<Reducer>,
    tester: Option<Tester>,
    sifter: Sifter,
    /// The lanes that passed a sieve. It is taken out while in use.
    picked: Option<Block>,
    to: Vec<Column>,
    marks: Column,
    ticked: Instant,
}

impl Worker {
    pub(super) fn new(number: usize, shared: &Shared, budget: &Arc<Budget>) -> Self {
        Worker {
            number,
            outbox: Outbox::new(shared, budget),
            skipper: Skipper::new(shared.words),
            fired: apart(shared.program.outline().rules.len()),
            changes: Changes::new(shared.words),
            sampler: (shared.is_checking && shared.options.differences.is_some())
                .then(|| Sampler::new(shared.program.outline())),
            courier: shared.options.team.part.as_ref().map(|part| part.courier()),
            reducer: shared.options.group.as_ref().map(Reducer::new),
            tester: shared.options.group.as_ref().filter(|_| shared.is_checking).map(Tester::new),
            sifter: Sifter::new(shared.words),
            picked: Some(Block::scratch(0)),
            to: vec![Column::ZERO; shared.words],
            marks: Column::ZERO,
            ticked: Instant::now(),
        }
    }

    /// Offers the initial states as the successors of nothing.
    pub(super) fn seed(&mut self, shared: &Shared, level: &Level, initial: &[Vec<u64>]) {
        for state in initial {
            self.to.iter_mut().zip(state).for_each(|(column, &word)| column.0[0] = word);
            if let Some(reducer) = &mut self.reducer {
                reducer.reduce(&mut self.to, LaneSet::first(1));
            }
            if shared.options.team.part.as_ref().is_none_or(|part| part.owns(&self.to)) {
                self.outbox.send(shared, level, Successors { instance: 0, from: &self.to, to: &self.to, lanes: &[0] });
            }
        }
        self.outbox.flush(shared, level);
    }

    pub(super) fn expand(&mut self, shared: &Shared, level: &Level, piles: Option<&Piles>) {
        while self.receive(shared, level)
            && let Some(block) = level.take_block(piles, self.number)
        {
            shared.watch.tick(&mut self.ticked, level.depth, || level.found.load(Relaxed));
            if shared.options.hooks.is_cancelled() || shared.deadline.is_some_and(|end| Instant::now() >= end) {
                level.abandon(block);
                break;
            }
            with_vectors!(shared.options.isa, |vectors| {
                if let Some(sampler) = &mut self.sampler {
                    sampler.load(block.states(shared.words), block.lanes, level.rate, level.depth);
                }
                let dead_ends = self.fire_rules(vectors, shared, level, &block);
                if shared.is_checking {
                    self.check_properties(vectors, shared, level, &block, dead_ends);
                }
            });
            if let Some(tester) = &mut self.tester {
                let states = block.states(shared.words);
                for (site, lanes) in
                    tester.run(shared.program, shared.options.isa, shared.properties, states, block.lanes)
                {
                    shared.findings.add_asymmetry(site, Place::least(level.depth, states, lanes));
                    level.make_last();
                }
            }
            self.outbox.next.recycle(block);
        }
        if let Some(courier) = &mut self.courier {
            courier.flush(&mut keeper(&mut self.outbox, shared, level));
        }
        self.outbox.flush(shared, level);
    }

    /// Takes what other members have sent, and returns whether to go on.
    fn receive(&mut self, shared: &Shared, level: &Level) -> bool {
        self.courier.as_mut().is_none_or(|courier| courier.receive(&mut keeper(&mut self.outbox, shared, level)))
    }

    pub(super) fn receive_rest(&mut self, shared: &Shared, level: &Level) {
        if let Some(courier) = &mut self.courier {
            courier.receive_rest(&mut keeper(&mut self.outbox, shared, level));
        }
        self.outbox.flush(shared, level);
    }

    /// Returns the lanes in which no instance is enabled, if any property asks.
    #[inline(always)]
    fn fire_rules(&mut self, vectors: impl Vectors, shared: &Shared, level: &Level, block: &Block) -> LaneSet {
        let mut dead_ends = LaneSet::first(if shared.needs_dead_ends { block.lanes } else { 0 });
        let (mut picked, mut list) = (self.picked.take().expect("it is put back"), [0; LANES + 8]);
        let watches_steps = self.changes.note_states(&shared.baseline, block.states(shared.words), block.lanes);
        self.sifter.load(&shared.sieves, block, shared.words);
        for (number, rule) in shared.program.outline().rules.iter().enumerate() {
            for instance in rule.instances.clone() {
                let mut few = None;
                let (site, sifted) = (Site::Instance(instance), self.sifter.sift(&shared.sieves, instance));
                if let Some(Sifted { passing, doubtful }) = sifted {
                    let (count, is_certain) = (passing.len(), doubtful.is_empty());
                    if let Some(sampler) = self.sampler.as_mut().filter(|it| it.wants(site, count, block.lanes)) {
                        sampler.note(site, block.states(shared.words), LaneSet::first(block.lanes), passing);
                    }
                    if count == 0
                        || is_certain && !watches_steps && self.skipper.skips_all(shared, block, instance, count)
                    {
                        self.fired[number] += count as u64;
                        dead_ends = dead_ends.without(passing);
                        continue;
                    }
                    if 2 * count <= block.lanes {
                        picked.pick(block, few.insert(passing.list(&mut list)));
                    }
                }
                let block = if few.is_some() { &picked } else { block };
                let tally = self.fire(vectors, shared, level, block, instance);
                self.fired[number] += tally.yes as u64;
                if let Some(sampler) = self.sampler.as_mut().filter(|_| sifted.is_none()) {
                    let all = (block.states(shared.words), block.lanes, LaneSet::first(block.lanes));
                    sampler.note_marks(vectors, site, all, (&self.marks, tally));
                }
                if !dead_ends.is_empty() {
                    match few {
                        Some(lanes) => {
                            let enabled = lanes.iter().zip(&self.marks.0).filter(|&(_, &mark)| mark != NO);
                            enabled.for_each(|(&lane, _)| dead_ends.remove(lane));
                        }
                        None => dead_ends = dead_ends.and(LaneSet::holding(vectors, block.lanes, &self.marks, NO)),
                    }
                }
                if watches_steps {
                    self.changes.note_steps(block.states(shared.words), &self.to, block.lanes);
                }
                // A footprint is that of lowered code. The plain method of a lane that escapes may touch other bits.
                let keeps_to_footprint = tally.escaped == 0;
                if tally.yes > 0 && !(keeps_to_footprint && self.skipper.skips_all(shared, block, instance, tally.yes))
                {
                    self.send_successors(vectors, shared, level, (block, instance), keeps_to_footprint);
                }
            }
        }
        self.picked = Some(picked);
        dead_ends
    }

    #[inline(always)]
    fn fire(&mut self, vectors: impl Vectors, shared: &Shared, level: &Level, block: &Block, instance: usize) -> Tally {
        let (from, lanes) = (block.states(shared.words), block.lanes);
        let tally = shared.program.fire(shared.options.isa, instance, lanes, from, &mut self.to, &mut self.marks);
        if tally.faulted {
            let faults = LaneSet::holding(vectors, lanes, &self.marks, FAULT);
            shared.add_fault(level, Site::Instance(instance), Place::least(level.depth, from, faults));
        }
        tally
    }

    /// Passes on those of the successors just made that may be new.
    #[inline(always)]
    fn send_successors(
        &mut self,
        vectors: impl Vectors,
        shared: &Shared,
        level: &Level,
        (block, instance): (&Block, usize),
        keeps_to_footprint: bool,
    ) {
        let (from, mut list) = (block.states(shared.words), [0; LANES + 8]);
        let changed = LaneSet::differing(vectors, block.lanes, from, &self.to);
        if changed.is_empty() || !level.wants_successors() {
            return;
        }
        if let Some(reducer) = &mut self.reducer {
            reducer.reduce(&mut self.to, changed);
        }
        let lanes = self.skipper.needed(vectors, shared, (block, instance), (&self.to, changed), &mut list);
        let stays = keeps_to_footprint && shared.staying.get(instance) == Some(&true);
        let instance =
            if keeps_to_footprint { instance } else { shared.precedence.as_ref().map_or(0, Precedence::lowest) };
        let successors = Successors { instance, from, to: &self.to, lanes };
        match self.courier.as_mut().filter(|_| !stays) {
            None => self.outbox.send(shared, level, successors),
            Some(courier) => {
                let with_parents = level.keeps_origins && shared.visited.leaves().is_none();
                courier.send(successors, with_parents, &mut keeper(&mut self.outbox, shared, level));
            }
        }
    }

    #[inline(always)]
    fn check_properties(
        &mut self,
        vectors: impl Vectors,
        shared: &Shared,
        level: &Level,
        block: &Block,
        dead_ends: LaneSet,
    ) {
        let (states, lanes) = (block.states(shared.words), block.lanes);
        for property in shared.properties {
            let (scope, telling_mark) = match property.kind {
                PropertyKind::Always => (LaneSet::first(lanes), NO),
                // A liveness property is decided later. Here it may fault, and its `after` may prove to be true.
                PropertyKind::Sometimes | PropertyKind::Recoverable | PropertyKind::Eventually => {
                    (LaneSet::first(lanes), YES)
                }
                PropertyKind::Terminal => (dead_ends, NO),
            };
            if scope.is_empty() {
                continue;
            }
            // A check that is already decided still runs, because it may yet fault.
            for check in property.all_checks() {
                let tally = shared.program.test(shared.options.isa, check, lanes, states, &mut self.marks);
                if let Some(sampler) = &mut self.sampler {
                    sampler.note_marks(vectors, Site::Check(check), (states, lanes, scope), (&self.marks, tally));
                }
                if tally.faulted {
                    let faults = scope.and(LaneSet::holding(vectors, lanes, &self.marks, FAULT));
                    if !faults.is_empty() {
                        shared.add_fault(level, Site::Check(check), Place::least(level.depth, states, faults));
                    }
                }
                let is_quiet = tally.yes == if telling_mark == NO { lanes } else { 0 };
                if is_quiet || !shared.findings.wants_witness(check, level.depth) {
                    continue;
                }
                let witnesses = scope.and(LaneSet::holding(vectors, lanes, &self.marks, telling_mark));
                if !witnesses.is_empty() {
                    shared.findings.add_witness(check, Place::least(level.depth, states, witnesses));
                    if telling_mark == NO {
                        shared.fail(level);
                    }
                }
            }
        }
    }
}

/// Takes the successors that a courier finds to be this member's.
fn keeper(outbox: &mut Outbox, shared: &Shared, level: &Level) -> impl FnMut(Successors) {
    |mut successors| {
        // Shards want parents, which the sender may not keep. After the lowest instance nothing is skipped but a step
        // back to the parent, so a state may then pass for its own.
        if successors.from.is_empty() && shared.visited.leaves().is_none() {
            successors.instance = shared.precedence.as_ref().map_or(0, Precedence::lowest);
            successors.from = successors.to;
        }
        outbox.send(shared, level, successors);
    }
}
