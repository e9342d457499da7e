//! Steps that are known to be enabled. Each waits, as the root of its parent, until its instance has a batch of them.
//!
//! A batch then needs one short loop for each component that the instance changes.

use std::sync::atomic::Ordering::{Acquire, Relaxed};

use super::super::collector::Collector;
use super::super::tables::{Instance, Part};
use super::Job;
use crate::base::{Column, FastPath, LANES, LaneSet, OutOfMemory, first_lanes, state_in, with_narrow_vectors};
use crate::expand::Successors;
use crate::program::arithmetic;
use crate::state::encoding::bits;
use crate::store::Decompressed;

/// The steps in a batch.
const BATCH: usize = 96;
const _: () = assert!(BATCH < 128 && BATCH.is_multiple_of(16), "as `LaneSet::above` and `read_numbers` need");

pub(super) struct Pending {
    /// These two have an item for each instance of the tables. The second is padded to whole chunks.
    parents: Vec<[u64; BATCH]>,
    lens: Vec<u8>,
    /// For the batch in hand, the number of one component's value in each parent, and the roots of the successors.
    numbers: Column,
    roots: Column,
    /// Scratch space for what the tables do not yet know.
    state: Vec<u64>,
    value: Vec<u64>,
}

impl Pending {
    pub(super) const BYTES_AN_INSTANCE: usize = size_of::<[u64; BATCH]>();

    pub(super) fn new(instances: usize, words: usize) -> Self {
        Pending {
            parents: vec![[0; BATCH]; instances],
            lens: vec![0; instances.next_multiple_of(LANES)],
            numbers: Column::ZERO,
            roots: Column::ZERO,
            state: vec![0; words],
            value: Vec::new(),
        }
    }

    /// Adds the step of the instance at a position in the tables.
    #[inline(always)]
    pub(super) fn push(&mut self, job: &Job, collector: &mut Collector, position: usize, parent: u64) {
        let len = usize::from(self.lens[position]);
        (self.parents[position][len], self.lens[position]) = (parent, len as u8 + 1);
        if len + 1 == BATCH {
            FastPath::TableBatch.note();
            self.send(job, collector, position);
        }
    }

    pub(super) fn flush(&mut self, job: &Job, collector: &mut Collector) {
        for first in (0..self.lens.len()).step_by(LANES) {
            let waiting = LaneSet::above(self.lens[first..].first_chunk().expect("it has whole chunks"), 0);
            bits::positions(&waiting.0).for_each(|position| self.send(job, collector, first + position));
        }
    }

    /// Sends the successors of an instance's steps, and forgets them. It is marked cold to keep the loop that pushes tight.
    #[cold]
    #[inline(never)]
    fn send(&mut self, job: &Job, collector: &mut Collector, position: usize) {
        let (Job { shared, level, tables, compressed, .. }, len) = (*job, std::mem::take(&mut self.lens[position]));
        if !level.wants_successors() {
            return;
        }
        let (instance, len) = (&tables.instances[position], usize::from(len));
        let refused = with_narrow_vectors!(shared.options.isa, |_vectors| self.make_roots(job, position, len));
        let (number, parents) = (instance.number as usize, &self.parents[position]);
        let refused =
            collector.send_from_tables(shared, level, compressed, number, (&parents[..len], &self.roots), refused);
        if !refused.is_empty() {
            FastPath::TableRefusal.note();
            send_whole(job, collector, instance, &Vec::from_iter(bits::positions(&refused.0).map(|row| parents[row])));
        }
    }

    /// Returns the rows that get no root.
    #[inline(always)]
    fn make_roots(&mut self, job: &Job, position: usize, len: usize) -> Result<LaneSet, OutOfMemory> {
        let (Job { tables, components, .. }, Pending { parents, numbers, roots, state, value, .. }) = (*job, self);
        let (parents, mut refused) = (&parents[position], LaneSet::default());
        roots.0[..BATCH].copy_from_slice(parents);
        for &(part, effect) in &tables.routes[position] {
            let (Part { next, codes, effects, .. }, others) = (&tables.parts[part], !components.mask(part));
            let (next, codes, effects) = (&next[effect..], &codes[..], *effects);
            components.read_numbers(part, len, parents, numbers);
            for (row, (root, &number)) in roots.0[..len].iter_mut().zip(&numbers.0).enumerate() {
                let known = usize::from(next[number as usize * effects].load(Acquire));
                let code = match codes.get(known.wrapping_sub(1)) {
                    Some(code) => code.load(Relaxed),
                    None => tables
                        .find_next(components, position, (part, number as usize), (state, value))?
                        .unwrap_or_else(|| {
                            bits::set(&mut refused.0, row, 1, 1);
                            0
                        }),
                };
                *root = *root & others | code;
            }
        }
        Ok(refused)
    }
}

/// Sends the successors of some parents, which have no roots.
#[cold]
fn send_whole(job: &Job, collector: &mut Collector, instance: &Instance, parents: &[u64]) {
    let (Job { shared, level, compressed, .. }, mut decompressed) = (*job, Decompressed::default());
    compressed.tree.decompress(compressed.tree.whole(), parents, &mut decompressed);
    let block = &mut decompressed.block;
    for lane in 0..parents.len() {
        let mut state = Vec::from_iter(state_in(block.states(shared.words), lane));
        arithmetic::add(&instance.terms, &mut state);
        block.set(lane, state);
    }
    let (to, lanes) = (block.states(shared.words), first_lanes(parents.len()));
    collector.send(shared, level, Successors { instance: instance.number as usize, from: to, to, lanes });
}
