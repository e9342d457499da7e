//! What a worker does with the results of expanding a block: it counts them, and passes on those that may be new.

use std::ops::ControlFlow;

use super::changes::Changes;
use super::collector::Collector;
use super::level::Level;
use super::shared::Shared;
use super::skipping::Skipper;
use crate::base::{Column, LANES, LaneSet, Vectors, state_in};
use crate::engine::peers::Forwarder;
use crate::expand::{Fired, Successors, Visitor};
use crate::program::{Place, Site};
use crate::reduce::keeps_to_footprint;
use crate::state::encoding::bits;

pub(super) struct Visit<'a> {
    pub(super) shared: &'a Shared<'a>,
    pub(super) level: &'a Level,
    /// The instances whose successors need no lookup, given the one that found the block's states.
    pub(super) skipped: &'a [u64],
    pub(super) collector: &'a mut Collector,
    pub(super) skipper: &'a mut Skipper,
    pub(super) fired: &'a mut [u64],
    /// Set if they need a look at each step.
    pub(super) changes: Option<&'a mut Changes>,
    pub(super) forwarder: &'a mut Option<Box<dyn Forwarder>>,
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

    #[inline(always)]
    fn needs_only_guard(&self, instance: usize) -> bool {
        bits::get(self.skipped, instance, 1) == 1 && self.shared.acts_as_in_parents(instance)
    }

    fn fault(&mut self, site: Site, states: &[Column], lanes: LaneSet) {
        self.recorder().fault(site, states, lanes);
    }

    #[inline(always)]
    fn wants_witness(&self, check: usize) -> bool {
        self.recorder().wants_witness(check)
    }

    fn witness(&mut self, check: usize, is_violation: bool, states: &[Column], lanes: LaneSet) {
        self.recorder().witness(check, is_violation, states, lanes);
    }
}

/// Records what the checks find in the states at a depth: that of the level, or the next for those that are cut off.
pub(super) struct Recorder<'a> {
    pub(super) shared: &'a Shared<'a>,
    pub(super) level: &'a Level,
    pub(super) depth: u64,
}

impl Visitor for Recorder<'_> {
    fn fired(&mut self, _: impl Vectors, _: Fired) -> ControlFlow<()> {
        ControlFlow::Break(())
    }

    fn fault(&mut self, site: Site, states: &[Column], lanes: LaneSet) {
        let (Shared { program, options, findings, is_checking, .. }, mut faults) = (self.shared, lanes);
        // Only a machine can lack room.
        for lane in bits::positions(&lanes.0).take_while(|_| program.outline().layout.is_none()) {
            if options.is_out_of_room(*program, site, &Vec::from_iter(state_in(states, lane))) {
                faults.remove(lane as u8);
            }
        }
        if !lanes.without(faults).is_empty() && *is_checking {
            findings.add_lack_of_room(site, Place::least(self.depth, states, lanes.without(faults)));
            self.level.make_last();
        }
        if !faults.is_empty() {
            findings.add_fault(site, Place::least(self.depth, states, faults));
            self.fail();
        }
    }

    #[inline(always)]
    fn wants_witness(&self, check: usize) -> bool {
        self.shared.findings.wants_witness(check, self.depth)
    }

    fn witness(&mut self, check: usize, is_violation: bool, states: &[Column], lanes: LaneSet) {
        self.shared.findings.add_witness(check, Place::least(self.depth, states, lanes));
        if is_violation {
            self.fail();
        }
    }
}

impl Recorder<'_> {
    fn fail(&self) {
        if self.shared.is_checking && !self.shared.options.keep_going {
            self.level.make_last();
        }
    }
}

impl Visit<'_> {
    #[inline(always)]
    pub(super) fn count(&mut self, fired: &Fired) {
        self.fired[fired.rule] += fired.tally.yes as u64;
        if fired.tally.faulted || !keeps_to_footprint(fired.tally) {
            self.shared.note_escape(fired.instance);
        }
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
    pub(super) fn send(&mut self, fired: &Fired, lanes: &[u8]) {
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

    #[inline(always)]
    fn recorder(&self) -> Recorder<'_> {
        Recorder { shared: self.shared, level: self.level, depth: self.level.depth }
    }
}

/// Takes the successors that a forwarder finds to be this member's.
pub(super) fn insert_owned(collector: &mut Collector, shared: &Shared, level: &Level) -> impl FnMut(Successors) {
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
