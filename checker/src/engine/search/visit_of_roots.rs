//! The same as `visit.rs` for a compressed block, whose lanes each have an origin of their own for skipping.

use std::ops::ControlFlow;

use super::collector::Steps;
use super::deferred::Deferred;
use super::visit::Visit;
use crate::base::{Column, LANES, LaneSet, Vectors};
use crate::expand::{Fired, Visitor};
use crate::program::Site;
use crate::reduce::{Origins, keeps_to_footprint};
use crate::state::encoding::bits;
use crate::store::{Block, Compressed, Decompressed};

pub(super) struct VisitOfRoots<'a> {
    pub(super) visit: Visit<'a>,
    pub(super) compressed: &'a Compressed,
    pub(super) roots: &'a Block,
    pub(super) decompressed: &'a Decompressed,
    /// Set unless each step must be seen.
    pub(super) deferred: Option<&'a mut Deferred>,
    /// Whether the level is large enough for steps to wait.
    pub(super) waits: bool,
}

impl Visitor for VisitOfRoots<'_> {
    #[inline(always)]
    fn fired(&mut self, vectors: impl Vectors, mut fired: Fired) -> ControlFlow<()> {
        let Visit { shared, level, .. } = self.visit;
        let Fired { instance, picked, tally, .. } = fired;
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
                let parents = &self.decompressed.inner;
                let steps = Steps { instance, subtree, to: fired.to, lanes, parents, parent_lanes };
                self.visit.collector.send_steps(shared, level, self.compressed, steps);
            }
            None => self.send_whole(&fired, lanes),
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn counts_unfired(&mut self, rule: usize, instance: usize, enabled: LaneSet) -> bool {
        let Visit { shared, level, collector, fired, .. } = &mut self.visit;
        let (Some(deferred), Some(Some(subtree))) = (&mut self.deferred, shared.subtrees.get(instance)) else {
            return false;
        };
        let context = (&**shared, &**level, &mut **collector);
        let is_taken = match self.waits {
            true => deferred.push(context, instance, self.roots, enabled),
            false => deferred.take_now(context, (instance, subtree), (self.roots, self.decompressed), enabled),
        };
        fired[rule] += if is_taken { enabled.len() as u64 } else { 0 };
        is_taken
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
