//! Steps in a linear tree, where the root of a successor is that of its parent plus a constant.
//!
//! Nothing is run or decompressed for them, so the steps of all instances wait in one list, in the order they were made.

use super::collector::Collector;
use super::level::Level;
use super::shared::Shared;
use crate::base::{Column, LANES, LaneSet};
use crate::state::encoding::bits;
use crate::store::{Block, Compressed};

pub(super) struct Sums {
    roots: Column,
    instances: [u32; LANES],
    len: usize,
}

impl Sums {
    pub(super) fn new() -> Box<Self> {
        Box::new(Sums { roots: Column::ZERO, instances: [0; LANES], len: 0 })
    }

    /// Takes the steps of an instance in some lanes of a compressed block. It must be enabled and have room in each.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        (shared, level, collector): (&Shared, &Level, &mut Collector),
        (instance, offset): (usize, u64),
        (compressed, block): (&Compressed, &Block),
        lanes: LaneSet,
    ) {
        if self.len + lanes.len() > LANES {
            self.flush(shared, level, collector);
        }
        let ([parents, origins], skipping, mut end) = (block.origins(), shared.origins_skipping(instance), self.len);
        for (k, &word) in lanes.0.iter().enumerate() {
            for lane in bits::ones(word).map(|bit| (64 * k + bit) % LANES) {
                self.roots.0[end % LANES] = parents.0[lane].wrapping_add(offset);
                self.instances[end % LANES] = instance as u32;
                end += usize::from(!skipping.has(origins.0[lane]));
            }
        }
        if let Some(row) = collector.check.pick(instance, end - self.len) {
            let root = self.roots.0[self.len + row];
            collector.check.check_step(shared, &compressed.tree, instance, [root.wrapping_sub(offset), root]);
        }
        self.len = end;
    }

    #[inline(never)]
    pub(super) fn flush(&mut self, shared: &Shared, level: &Level, collector: &mut Collector) {
        let instances = &self.instances[..std::mem::take(&mut self.len)];
        if let Some(compressed) = shared.visited.compressed().filter(|_| level.wants_successors()) {
            collector.roots.send_mixed(shared, level, &compressed.roots, &self.roots, instances);
        }
    }
}
