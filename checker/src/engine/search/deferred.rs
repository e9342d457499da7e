//! Steps that are known to be enabled, and wait until their instance has a block of them.
//!
//! In a model with many instances, each is enabled in few lanes of a block, and running it on those is mostly overhead.
//! A step waits as the root of its parent. When its turn comes, only the words that it needs are decompressed.
//! In a small level few steps would gather, so those that have offsets are taken at once.

use std::sync::Arc;

use super::collector::{Collector, Steps};
use super::level::Level;
use super::shared::Shared;
use crate::base::{Budget, Column, FastPath, LANES, LaneSet, Lease, first_lanes};
use crate::program::YES;
use crate::state::encoding::bits;
use crate::store::{Block, Decompressed, Subtree};

/// No more instances than this get a queue from one worker.
const MOST_QUEUES: usize = 1 << 13;

pub(super) struct Deferred {
    /// The number of each instance's queue, once it has one.
    numbers: Vec<Option<u16>>,
    queues: Vec<Queue>,
    lease: Lease,
    parents: Decompressed,
    to: Vec<Column>,
    marks: Column,
    lanes: [u8; LANES],
}

struct Queue {
    instance: usize,
    len: usize,
    roots: Box<Column>,
}

impl Deferred {
    pub(super) fn new(shared: &Shared, budget: &Arc<Budget>) -> Box<Self> {
        Box::new(Deferred {
            numbers: vec![None; shared.program.outline().instances()],
            queues: Vec::new(),
            lease: budget.empty_lease(),
            parents: Decompressed::default(),
            to: vec![Column::ZERO; shared.words],
            marks: Column::ZERO,
            lanes: [0; LANES],
        })
    }

    /// Takes the steps of an instance in some lanes of a compressed block, unless there is no memory for them.
    ///
    /// The instance must have a subtree, and its lowered code must say yes in each of those lanes.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        (shared, level, collector): (&Shared, &Level, &mut Collector),
        instance: usize,
        block: &Block,
        lanes: LaneSet,
    ) -> bool {
        let Some(number) = self.numbers[instance].or_else(|| self.add_queue(instance)) else { return false };
        if self.queues[usize::from(number)].len + lanes.len() > LANES {
            self.run(shared, level, collector, number.into());
        }
        let (Queue { len, roots, .. }, [parents, origins]) = (&mut self.queues[usize::from(number)], block.origins());
        let (skipping, mut end) = (shared.origins_skipping(instance), *len);
        for (k, &word) in lanes.0.iter().enumerate() {
            for lane in bits::ones(word).map(|bit| (64 * k + bit) % LANES) {
                roots.0[end % LANES] = parents.0[lane];
                end += usize::from(!skipping.has(origins.0[lane]));
            }
        }
        *len = end;
        true
    }

    /// Takes such steps at once, from a block that is decompressed, unless the instance has no offsets.
    #[inline(always)]
    pub(super) fn take_now(
        &mut self,
        (shared, level, collector): (&Shared, &Level, &mut Collector),
        (instance, subtree): (usize, &Subtree),
        (block, parents): (&Block, &Decompressed),
        lanes: LaneSet,
    ) -> bool {
        let Some((offsets, compressed)) = shared.diagrams.offsets(instance).zip(shared.visited.compressed()) else {
            return false;
        };
        let (skipping, [_, origins], mut len) = (shared.origins_skipping(instance), block.origins(), 0);
        for (k, &word) in lanes.0.iter().enumerate() {
            for lane in bits::ones(word).map(|bit| (64 * k + bit) % LANES) {
                self.lanes[len % LANES] = lane as u8;
                len += usize::from(!skipping.has(origins.0[lane]));
            }
        }
        if len > 0 && level.wants_successors() {
            let (parent_lanes, to, lanes) = (&self.lanes[..len], &mut self.to, first_lanes(len));
            FastPath::OffsetsAtOnce.note();
            offsets.apply_to(parent_lanes, parents.block.states(shared.words), to);
            let steps = Steps { instance, subtree, to, lanes, parents: &parents.inner, parent_lanes };
            collector.send_steps(shared, level, compressed, steps);
        }
        true
    }

    #[cold]
    fn add_queue(&mut self, instance: usize) -> Option<u16> {
        (self.queues.len() < MOST_QUEUES).then(|| self.lease.extend(size_of::<Column>()))?.ok()?;
        self.numbers[instance] = Some(self.queues.len() as u16);
        self.queues.push(Queue { instance, len: 0, roots: Box::new(Column::ZERO) });
        self.numbers[instance]
    }

    pub(super) fn flush(&mut self, shared: &Shared, level: &Level, collector: &mut Collector) {
        for number in 0..self.queues.len() {
            if self.queues[number].len > 0 {
                self.run(shared, level, collector, number);
            }
        }
    }

    #[inline(never)]
    fn run(&mut self, shared: &Shared, level: &Level, collector: &mut Collector, number: usize) {
        let Deferred { queues, parents, to, marks, .. } = self;
        let (instance, len) = (queues[number].instance, std::mem::take(&mut queues[number].len));
        let (compressed, subtree) =
            shared.visited.compressed().zip(shared.subtrees[instance].as_ref()).expect("it was deferred in this level");
        if level.wants_successors() {
            let (offsets, roots) = (shared.diagrams.offsets(instance), &queues[number].roots.0[..len]);
            if offsets.is_some() { FastPath::DeferredOffsets } else { FastPath::DeferredRun }.note();
            match offsets {
                Some(_) => compressed.tree.decompress_written(subtree, roots, parents),
                None => compressed.tree.decompress(subtree, roots, parents),
            }
            let (from, lanes) = (parents.block.states(shared.words), first_lanes(len));
            match offsets {
                Some(offsets) => offsets.apply(len, from, to),
                None => {
                    shared.program.run_on_footprint(shared.options.isa, instance, len, from, to, marks);
                    // Wrong code is for the comparison to find, but a lane that nothing decides would be lost unseen.
                    assert!(marks.0[..len].iter().all(|&mark| mark <= YES), "a step that was sure has escaped");
                }
            }
            let steps = Steps { instance, subtree, to, lanes, parents: &parents.inner, parent_lanes: lanes };
            collector.send_steps(shared, level, compressed, steps);
        }
    }
}
