//! The steps that leave the states of a block, with keys to look their targets up by.

use std::ops::ControlFlow;

use super::graph::Instance;
use super::index::Finder;
use super::nodes::Node;
use super::{Context, index};
use crate::base::{LANES, Vectors, state_in};
use crate::expand::{Expander, Fired, Visitor};
use crate::store::Block;

/// A step from a state of a block, whose target is yet to be looked up.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) key: u64,
    pub(super) instance: Instance,
    pub(super) lane: u8,
}

pub(super) struct Stepper<'a> {
    pub(super) block: Block,
    expander: Expander<'a>,
    words: usize,
    found: Steps,
}

struct Steps {
    steps: Vec<Step>,
    /// The target of each step, for states that are wider than a key.
    wide_targets: Vec<u64>,
    /// How many steps leave each lane.
    degrees: [u32; LANES],
}

impl<'a> Stepper<'a> {
    pub(super) fn new(context: &Context<'a>) -> Self {
        let Context { program, options, words, .. } = *context;
        let found = Steps { steps: Vec::new(), wide_targets: Vec::new(), degrees: [0; LANES] };
        let expander = Expander::new(program, options.isa, &options.reductions);
        Stepper { block: Block::scratch(words), expander, words, found }
    }

    /// Collects the steps that change a state of the block, and returns how many leave each lane.
    #[inline(always)]
    pub(super) fn fire(&mut self, vectors: impl Vectors) -> [u32; LANES] {
        self.found.steps.clear();
        self.found.wide_targets.clear();
        // No guard diagrams: the search never compared them on the levels that came before they were made.
        self.expander.expand(vectors, &self.block, None, &mut self.found);
        std::mem::replace(&mut self.found.degrees, [0; LANES])
    }

    /// In the order of their instances.
    #[inline(always)]
    pub(super) fn steps(&self) -> &[Step] {
        &self.found.steps
    }

    /// The position of the target of a step among the states that `finder` indexes.
    #[inline(always)]
    pub(super) fn target(&self, vectors: impl Vectors, step: usize, finder: Finder, states: &[u64]) -> Option<Node> {
        let words = self.words;
        let is_it = |node: Node| {
            words == 1 || states[node as usize * words..][..words] == self.found.wide_targets[step * words..][..words]
        };
        finder.find(vectors, self.found.steps[step].key, is_it)
    }
}

impl Visitor for Steps {
    #[inline(always)]
    fn fired(&mut self, vectors: impl Vectors, mut fired: Fired) -> ControlFlow<()> {
        let mut list = [0; LANES + 8];
        let (changed, instance) = (fired.successors(vectors).list(&mut list), fired.instance as Instance);
        changed.iter().for_each(|&lane| self.degrees[usize::from(lane)] += 1);
        let step = |lane: u8, key| Step { key, instance, lane };
        match &*fired.to {
            [only] => {
                let key = |lane: u8| index::key([only.0[usize::from(lane)]].into_iter());
                self.steps.extend(changed.iter().map(|&lane| step(lane, key(lane))));
            }
            columns => {
                let target = |lane: u8| state_in(columns, lane.into());
                self.steps.extend(changed.iter().map(|&lane| step(lane, index::key(target(lane)))));
                self.wide_targets.extend(changed.iter().flat_map(|&lane| target(lane)));
            }
        }
        ControlFlow::Continue(())
    }
}
