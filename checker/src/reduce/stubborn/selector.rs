//! Chooses a stubborn set in every lane of a block at once, by Valmari's deletion algorithm.
//!
//! A set starts with every instance. In each round, each lane leaves out its next enabled instance, and all that must
//! follow. If what remains will not do, the round is undone and that instance stays. So in the end no enabled member
//! can be spared, whichever false condition a disabled member might wait on. No lane's result depends on another lane.

use std::collections::VecDeque;
use std::sync::Arc;

use super::MustStop;
use super::graph::{Graph, NodeId};
use super::plan::{Effect, Plan, Source, Test};
use crate::base::{Column, Isa, LaneSet, Vectors, with_narrow_vectors};
use crate::program::{FAULT, NO, Program, YES};
use crate::reduce::guard_diagram::Planes;

/// Each round looks at every enabled instance, so without a bound, thousands of them would take hours.
const MOST_ROUNDS: usize = 256;

/// One thread's means to choose stubborn sets.
pub(crate) struct Selector<'a> {
    plan: Arc<Plan>,
    program: &'a dyn Program,
    isa: Isa,
    flow: Flow,
    /// In the order of leaving out.
    active: Vec<Active>,
    /// The lanes that must be expanded in full.
    faulting: LaneSet,
    seeds: Vec<(NodeId, LaneSet)>,
    planes: Planes,
    to: Vec<Column>,
    marks: Box<Column>,
}

/// An instance that is enabled in some lane.
#[derive(Clone, Copy)]
struct Active {
    instance: NodeId,
    /// Where it may be a key, and where it changes what a check reads.
    keys: LaneSet,
    visible: LaneSet,
}

/// The lanes in which each thing is true of one node.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Lanes {
    out: LaneSet,
    /// An instance that faults counts as enabled.
    enabled: LaneSet,
    /// It must not be out.
    fixed: LaneSet,
    /// It came to be out in this round.
    gained: LaneSet,
    /// What follows from that is yet to be worked out.
    pending: LaneSet,
}

/// Carries the effects of one round through the graph.
struct Flow {
    nodes: Vec<Lanes>,
    /// The lanes in which the round has not yet failed.
    live: LaneSet,
    queue: VecDeque<NodeId>,
    touched: Vec<NodeId>,
}

impl<'a> Selector<'a> {
    pub(crate) fn new(plan: &Arc<Plan>, program: &'a dyn Program, isa: Isa) -> Box<Self> {
        let nodes = vec![Lanes::default(); plan.graph.nodes.len()];
        let words = program.outline().words();
        Box::new(Selector {
            plan: Arc::clone(plan),
            program,
            isa,
            flow: Flow { nodes, live: LaneSet::default(), queue: VecDeque::new(), touched: Vec::new() },
            active: Vec::new(),
            faulting: LaneSet::default(),
            seeds: Vec::new(),
            planes: Planes::new(words),
            to: vec![Column::ZERO; words],
            marks: Box::new(Column::ZERO),
        })
    }

    /// Chooses the sets of a block. Given a bit for each instance, clears those that no lane keeps.
    #[inline(never)]
    pub(crate) fn sift(&mut self, (lanes, states): (usize, &[Column]), open: &mut [u64]) {
        self.choose((lanes, states), &|| false);
        for (word, nodes) in open.iter_mut().zip(self.flow.nodes.chunks(64)) {
            *word &= nodes.iter().rev().fold(0, |kept, node| kept << 1 | u64::from(!node.kept().is_empty()));
        }
    }

    /// Whether an instance is enabled in a lane whose set lacks it.
    #[inline(always)]
    pub(crate) fn leaves_out(&self, instance: usize) -> bool {
        self.kept(instance) != self.enabled_lanes(instance)
    }

    pub(crate) fn choose(&mut self, (lanes, states): (usize, &[Column]), must_stop: MustStop<'_>) {
        self.load(lanes, states);
        self.leave_out_all(LaneSet::first(lanes).without(self.faulting), must_stop);
    }

    /// The lanes in which an instance is enabled, and in the set.
    #[inline(always)]
    pub(crate) fn kept(&self, instance: usize) -> LaneSet {
        self.flow.nodes[instance].kept()
    }

    /// The instances that are enabled in some lane, each with those lanes.
    pub(super) fn enabled(&self) -> impl Iterator<Item = (usize, LaneSet)> {
        self.active.iter().map(|&Active { instance, .. }| (instance as usize, self.enabled_lanes(instance as usize)))
    }

    pub(super) fn enabled_lanes(&self, instance: usize) -> LaneSet {
        self.flow.nodes[instance].enabled
    }

    /// After `load`, the lanes in which a condition is true.
    pub(super) fn truth(&self, condition: NodeId) -> LaneSet {
        self.flow.nodes[condition as usize].out
    }

    /// Finds where each condition is true and each instance is enabled.
    #[inline(never)]
    pub(super) fn load(&mut self, lanes: usize, states: &[Column]) {
        with_narrow_vectors!(self.isa, |vectors| {
            self.test_conditions(lanes, states);
            self.test_instances(vectors, lanes, states);
        });
    }

    #[inline(always)]
    fn test_conditions(&mut self, lanes: usize, states: &[Column]) {
        let (Selector { plan, flow: Flow { nodes, .. }, planes, isa, .. }, all) = (self, LaneSet::first(lanes));
        nodes.iter_mut().for_each(|node| (node.out, node.fixed) = Default::default());
        planes.load(states);
        for (condition, test) in &plan.conditions {
            let node = &plan.graph.nodes[*condition as usize];
            nodes[*condition as usize].out = match test {
                Test::Declared(test) => test(*isa, lanes, states),
                Test::Bits { bits, values, is_negated } => {
                    let mut found = LaneSet::default();
                    for value in values {
                        let mut equal = all;
                        for (k, &bit) in bits.iter().enumerate() {
                            let having = planes.having(bit);
                            equal = if value >> k & 1 == 1 { equal.and(having) } else { equal.without(having) };
                        }
                        found = found.or(equal);
                    }
                    if *is_negated { all.without(found) } else { found }
                }
                Test::Parts if node.needs_all => all_out(nodes, &node.inputs, all),
                Test::Parts => node.inputs.iter().fold(LaneSet::default(), |any, &it| any.or(nodes[it as usize].out)),
            };
        }
    }

    #[inline(always)]
    fn test_instances(&mut self, vectors: impl Vectors, lanes: usize, states: &[Column]) {
        let Selector { plan, program, isa, flow: Flow { nodes, .. }, active, faulting, to, marks, .. } = self;
        let all = LaneSet::first(lanes);
        active.clear();
        *faulting = LaneSet::default();
        for &id in &plan.graph.order {
            let instance = id as usize;
            let mut found = Active { instance: id, keys: all, visible: LaneSet::default() };
            let mut enabled = all_out(nodes, plan.tested_guard(instance), all);
            if let Source::Footprints { effects, has_proviso, .. } = &plan.source
                && !enabled.is_empty()
            {
                if program.fire(*isa, instance, lanes, states, to, marks).faulted {
                    *faulting = faulting.or(LaneSet::holding(vectors, lanes, marks, FAULT));
                }
                enabled = all.without(LaneSet::holding(vectors, lanes, marks, NO));
                let Effect { digits, checked, .. } = &effects[instance];
                mark_changes(&mut marks.0[..lanes], [states, to], digits, *has_proviso);
                found.keys = LaneSet::holding(vectors, lanes, marks, YES);
                if !checked.is_empty() {
                    mark_changes(&mut marks.0[..lanes], [states, to], checked, false);
                    found.visible = LaneSet::holding(vectors, lanes, marks, YES);
                }
            }
            nodes[instance].enabled = enabled;
            if !enabled.is_empty() {
                active.push(Active { keys: found.keys.and(enabled), ..found });
            }
        }
    }

    #[inline(never)]
    fn leave_out_all(&mut self, mut open: LaneSet, must_stop: MustStop<'_>) {
        if let Source::Declared { goals } = &self.plan.source {
            for &(_, goal) in goals {
                let goal = &mut self.flow.nodes[goal as usize];
                goal.fixed = open.without(goal.out);
            }
        }
        with_narrow_vectors!(self.isa, |_vectors| for _ in 0..MOST_ROUNDS {
            open = self.leave_out_next(open);
            if open.is_empty() || must_stop() {
                break;
            }
        });
    }

    /// Takes one round in some lanes, and returns those that had an instance to try.
    #[inline(always)]
    fn leave_out_next(&mut self, open: LaneSet) -> LaneSet {
        let Selector { plan, flow, active, seeds, .. } = self;
        let (mut with_one, mut with_two) = (LaneSet::default(), LaneSet::default());
        for &Active { instance, .. } in &*active {
            let kept = flow.nodes[instance as usize].kept();
            (with_one, with_two) = (with_one.or(kept), with_two.or(with_one.and(kept)));
        }
        let open = open.and(if plan.needs_key { with_two } else { with_one });
        let mut unseeded = open;
        seeds.clear();
        for &Active { instance, .. } in &*active {
            let node = &flow.nodes[instance as usize];
            let lanes = node.kept().without(node.fixed).and(unseeded);
            if !lanes.is_empty() {
                unseeded = unseeded.without(lanes);
                seeds.push((instance, lanes));
            }
        }
        flow.live = open.without(unseeded);
        for &(instance, lanes) in &*seeds {
            flow.put_out(instance, lanes);
        }
        flow.spread(&plan.graph);
        if plan.needs_key {
            let mut keyed = LaneSet::default();
            for &Active { instance, mut keys, visible } in &*active {
                if let Source::Footprints { effects, .. } = &plan.source {
                    for &group in &effects[instance as usize].fellow_writers {
                        keys = keys.without(visible.and(flow.nodes[group as usize].out));
                    }
                }
                keyed = keyed.or(keys.without(flow.nodes[instance as usize].out));
            }
            flow.live = flow.live.and(keyed);
        }
        flow.undo_failures();
        for &(instance, lanes) in &*seeds {
            let node = &mut flow.nodes[instance as usize];
            node.fixed = node.fixed.or(lanes.without(flow.live));
        }
        open.without(unseeded)
    }
}

impl Lanes {
    #[inline(always)]
    fn kept(&self) -> LaneSet {
        self.enabled.without(self.out)
    }
}

impl Flow {
    #[inline(always)]
    fn put_out(&mut self, id: NodeId, lanes: LaneSet) {
        let node = &mut self.nodes[id as usize];
        let new = lanes.without(node.out);
        if new.is_empty() {
            return;
        }
        if node.pending.is_empty() {
            self.queue.push_back(id);
            if node.gained.is_empty() {
                self.touched.push(id);
            }
        }
        self.live = self.live.without(new.and(node.fixed));
        (node.out, node.gained, node.pending) = (node.out.or(new), node.gained.or(new), node.pending.or(new));
    }

    #[inline(always)]
    fn spread(&mut self, graph: &Graph) {
        while let Some(id) = self.queue.pop_front() {
            let (node, lanes) = (&graph.nodes[id as usize], std::mem::take(&mut self.nodes[id as usize].pending));
            let lanes = lanes.and(self.live);
            if lanes.is_empty() {
                continue;
            }
            for &next in &node.feeds_conflict {
                self.put_out(next, lanes.and(self.nodes[next as usize].enabled));
            }
            for &next in &node.feeds_any {
                self.put_out(next, lanes);
            }
            for &next in &node.feeds_all {
                let Lanes { enabled, out, .. } = &self.nodes[next as usize];
                let waiting = lanes.without(enabled.or(*out));
                if !waiting.is_empty() {
                    self.put_out(next, all_out(&self.nodes, &graph.nodes[next as usize].inputs, waiting));
                }
            }
        }
    }

    #[inline(always)]
    fn undo_failures(&mut self) {
        for id in self.touched.drain(..) {
            let node = &mut self.nodes[id as usize];
            node.out = node.out.without(std::mem::take(&mut node.gained).without(self.live));
        }
    }
}

/// Those of some lanes in which all these nodes are out.
#[inline(always)]
fn all_out(nodes: &[Lanes], ids: &[NodeId], mut lanes: LaneSet) -> LaneSet {
    for &id in ids {
        lanes = lanes.and(nodes[id as usize].out);
    }
    lanes
}

/// Marks the lanes in which a step changes some digits, which come least significant first, or else raises their number.
#[inline(always)]
fn mark_changes(marks: &mut [u64], [from, to]: [&[Column]; 2], digits: &[(usize, u64)], must_rise: bool) {
    marks.fill(NO);
    for &(word, bits) in digits {
        for ((mark, from), to) in marks.iter_mut().zip(&from[word].0).zip(&to[word].0) {
            let (from, to) = (from & bits, to & bits);
            *mark = if from == to { *mark } else { u64::from((from < to) | !must_rise) };
        }
    }
}
