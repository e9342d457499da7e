//! The steps that leave the states of a block, with keys to look their targets up by.

use std::ops::ControlFlow;

use super::context::Context;
use super::graph::Instance;
use super::index::{self, Finder};
use super::nodes::Node;
use crate::base::{Column, LANES, LaneSet, Portable, Vectors, state_in, with_narrow_vectors};
use crate::expand::Expander;
use crate::program::{NO, Site, Tally, YES};
use crate::store::Block;

/// A step from a state of a block, whose target is yet to be looked up.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) key: u64,
    pub(super) instance: Instance,
    pub(super) lane: u8,
    /// Whether its target is known to fail a constraint, or it faults.
    pub(super) is_cut_off: bool,
}

pub(super) struct Stepper<'a> {
    pub(super) block: Block,
    expander: Expander<'a>,
    words: usize,
    /// In the order of their instances.
    pub(super) steps: Vec<Step>,
    /// The target of each step, for states that are wider than a key, and wherever runs never pause.
    wide_targets: Vec<u64>,
    /// The checks that targets are put to.
    constraints: Vec<usize>,
    marks: Column,
    /// Where runs never pause: room for successors, and the words that each instance writes if it can run on those.
    to: Vec<Column>,
    written: Vec<Option<Vec<usize>>>,
}

impl<'a> Stepper<'a> {
    pub(super) fn new(context: &Context<'a>) -> Self {
        let Context { program, options, words, .. } = *context;
        let expander = Expander::new(program, options.isa, &options.reductions);
        let (steps, wide_targets, constraints, marks) = (Vec::new(), Vec::new(), Vec::new(), Column::ZERO);
        let (block, to, written) = (Block::scratch(words), Vec::new(), Vec::new());
        let mut stepper = Stepper { block, expander, words, steps, wide_targets, constraints, marks, to, written };
        if context.never_pauses() {
            let written = |instance: usize| {
                let footprint = program.footprints().get(instance)?.as_ref()?;
                let words = (0..words).filter(|&word| footprint.written()[word] != 0);
                program.runs_lowered(Site::Instance(instance)).then(|| words.collect())
            };
            stepper.written = (0..program.outline().instances()).map(written).collect();
            stepper.to = vec![Column::ZERO; words];
        }
        stepper
    }

    /// One that tells which steps are cut off. To any other, their targets are just states that are not found.
    pub(super) fn with_constraints(context: &Context<'a>) -> Self {
        Stepper { constraints: context.program.outline().constraints().collect(), ..Self::new(context) }
    }

    /// Collects the steps that runs take from the block, which holds these states. Returns how many leave each lane.
    pub(super) fn fire(&mut self, context: &Context, states: &[u64]) -> [u32; LANES] {
        self.steps.clear();
        self.wide_targets.clear();
        if context.never_pauses() { self.fire_all(context, states) } else { self.fire_changing(context) }
    }

    /// A step that changes nothing counts, and one that faults leads out of the graph. Such a machine has no
    /// constraints or symmetry, but may have thousands of rules that each write a word or two of a wide state.
    fn fire_all(&mut self, context: &Context, states: &[u64]) -> [u32; LANES] {
        let (Stepper { block, words, steps, wide_targets, marks, to, written, .. }, mut degrees) = (self, [0; LANES]);
        let (program, isa, words) = (context.program, context.options.isa, *words);
        let (from, lanes, all_words) = (block.states(words), block.lanes, Vec::from_iter(0..words));
        for (instance, written) in written.iter().enumerate() {
            let on_footprint = written.as_ref().and_then(|written| {
                program.run_on_footprint(isa, instance, lanes, from, to, marks);
                Some((with_narrow_vectors!(isa, |_vectors| Tally::if_decided(&marks.0[..lanes]))?, written))
            });
            let (tally, written) =
                on_footprint.unwrap_or_else(|| (program.fire(isa, instance, lanes, from, to, marks), &all_words));
            if tally.yes == 0 && !tally.faulted {
                continue;
            }
            let disabled = with_narrow_vectors!(isa, |vectors| LaneSet::holding(vectors, lanes, marks, NO));
            for &lane in &*LaneSet::first(lanes).without(disabled).list(&mut [0; LANES + 8]) {
                let (at, start) = (usize::from(lane), wide_targets.len());
                wide_targets.extend_from_slice(&states[at * words..][..words]);
                let target = &mut wide_targets[start..];
                written.iter().for_each(|&word| target[word] = to[word].0[at]);
                let key = index::key(target.iter().copied());
                steps.push(Step { key, instance: instance as Instance, lane, is_cut_off: marks.0[at] != YES });
                degrees[at] += 1;
            }
        }
        degrees
    }

    /// Only a step that changes its state counts.
    fn fire_changing(&mut self, context: &Context) -> [u32; LANES] {
        let (Stepper { block, expander, steps, wide_targets, constraints, marks, .. }, mut degrees) =
            (self, [0; LANES]);
        // No guard diagrams: the search never compared them on the levels that came before they were made.
        expander.for_each(block, 0..context.program.outline().instances(), |mut fired| {
            let mut list = [0; LANES + 8];
            let changed =
                with_narrow_vectors!(context.options.isa, |vectors| fired.successors(vectors).list(&mut list));
            changed.iter().for_each(|&lane| degrees[usize::from(lane)] += 1);
            let (first, instance) = (steps.len(), fired.instance as Instance);
            let step = |lane: u8, key| Step { key, instance, lane, is_cut_off: false };
            if let [only] = &*fired.to {
                let key = |lane: u8| index::key([only.0[usize::from(lane)]].into_iter());
                steps.extend(changed.iter().map(|&lane| step(lane, key(lane))));
            } else {
                let target = |lane: u8| state_in(fired.to, lane.into());
                steps.extend(changed.iter().map(|&lane| step(lane, index::key(target(lane)))));
                wide_targets.extend(changed.iter().flat_map(|&lane| target(lane)));
            }
            for &check in constraints.iter().filter(|_| !changed.is_empty()) {
                context.program.test(context.options.isa, check, block.lanes, fired.to, marks);
                let within = LaneSet::holding(Portable, block.lanes, marks, YES);
                steps[first..].iter_mut().for_each(|step| step.is_cut_off |= !within.contains(step.lane));
            }
            ControlFlow::Continue(())
        });
        degrees
    }

    /// The state that a step leads to, where runs never pause.
    pub(super) fn successor(&self, step: usize) -> &[u64] {
        &self.wide_targets[step * self.words..][..self.words]
    }

    /// The position of the target of a step among the states that `finder` indexes.
    #[inline(always)]
    pub(super) fn target(&self, vectors: impl Vectors, step: usize, finder: Finder, states: &[u64]) -> Option<Node> {
        let words = self.words;
        let is_it = |node: Node| {
            words == 1 || states[node as usize * words..][..words] == self.wide_targets[step * words..][..words]
        };
        finder.find(vectors, self.steps[step].key, is_it)
    }
}
