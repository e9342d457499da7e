//! A random graph as a machine built at run time, with every declaration and all code for blocks.

use std::ops::Range;

use super::claims::Claim;
use super::graphs::Graph;
use crate::machine::{Access, States, Step, Successors, WideMachine};
use crate::model::wide;
use crate::program::Program;
use crate::program::temporal::Formula;
use crate::{Checker, Fairness, PropertyKind};

/// The first word of a state never changes, and the second has the number of a state of the graph.
const NUMBER: Range<usize> = 64..80;
const CONSTANT: u64 = 77;

/// After the claims of the graph, it has an `eventually` which says that fact 0 follows fact 1.
#[derive(Clone)]
pub(super) struct GraphMachine {
    pub(super) graph: Graph,
    pub(super) fairness: Fairness,
    /// What it declares that its properties read.
    pub(super) read: Range<usize>,
    /// The state in which code for blocks gets the first leaf wrong.
    pub(super) misread: Option<u64>,
    /// The state in which every step has no room for its successor.
    pub(super) full: Option<u64>,
}

impl GraphMachine {
    pub(super) fn new(graph: Graph) -> Self {
        GraphMachine { graph, fairness: Fairness::Unfair, read: NUMBER, misread: None, full: None }
    }

    /// What its properties say.
    pub(super) fn claims(&self) -> Vec<Claim> {
        let last = Claim::LeadsTo(Box::new(Claim::Fact(1)), Box::new(Claim::Fact(0)));
        self.graph.claims.iter().cloned().chain([last]).collect()
    }

    /// One that first tries each formula on a part of this size.
    pub(super) fn checker(&self, probed_states: u64) -> Checker<Vec<u64>> {
        let mut checker = Checker::of_program(wide::program(self.clone()), <[u64]>::to_vec);
        checker.options.tuning.probed_states = probed_states;
        checker.keep_going(true).threads(1)
    }

    fn facts(&self, number: u64) -> u8 {
        self.graph.facts.get(number as usize).copied().unwrap_or(0)
    }
}

impl WideMachine for GraphMachine {
    fn bits(&self) -> usize {
        NUMBER.end
    }

    fn initial(&self) -> Vec<Vec<u64>> {
        self.graph.initial.iter().map(|&number| vec![CONSTANT, number as u64]).collect()
    }

    fn rules(&self) -> Vec<String> {
        (0..self.graph.targets[0].len()).map(|rule| format!("r{rule}")).collect()
    }

    fn step(&self, rule: usize, state: &[u64]) -> Step {
        match self.graph.targets.get(state[1] as usize).and_then(|targets| targets[rule]) {
            Some(_) if self.full == Some(state[1]) => Step::NoRoom("it is full".into()),
            Some(to) => Step::To(vec![state[0], to as u64]),
            None => Step::Disabled,
        }
    }

    fn properties(&self) -> Vec<(String, PropertyKind)> {
        let formulas = (0..self.graph.claims.len()).map(|k| (format!("f{k}"), PropertyKind::Temporal));
        formulas.chain([("follows".into(), PropertyKind::Eventually)]).collect()
    }

    fn holds(&self, _: usize, state: &[u64]) -> bool {
        self.facts(state[1]) & 1 != 0
    }

    fn after(&self, _: usize, state: &[u64], _: bool) -> bool {
        self.facts(state[1]) & 2 != 0
    }

    fn formula(&self, property: usize, state: &[u64]) -> Formula {
        self.graph.claims[property].formula(self.facts(state[1]))
    }

    fn leaf_names(&self, _: usize) -> Vec<String> {
        vec!["the first leaf".into()]
    }

    fn may_pause(&self) -> bool {
        !self.graph.outline().never_pauses
    }

    fn fairness(&self, _: usize) -> Fairness {
        self.fairness
    }

    fn access(&self, _: usize) -> Option<Access> {
        Some(Access::new().tests(NUMBER).writes(NUMBER))
    }

    fn reads(&self, _: usize) -> Option<Vec<Range<usize>>> {
        Some(vec![self.read.clone()])
    }

    /// Every third rule has no such code, and every third leaves some lanes to `step`.
    fn step_block(&self, rule: usize, states: States<'_>, mut next: Successors<'_>, marks: &mut [u64]) -> bool {
        for ((&number, to), mark) in states.word(1).iter().zip(next.word(1)).zip(marks) {
            (*to, *mark) = match self.step(rule, &[0, number]) {
                _ if rule % 3 == 1 && number % 4 == 3 => (0, 2),
                Step::To(state) => (state[1], 1),
                Step::Disabled => (number, 0),
                Step::NoRoom(_) => (0, 2),
            };
        }
        !rule.is_multiple_of(3)
    }

    fn leaves_block(&self, property: usize, states: States<'_>, leaves: &mut [u64]) -> bool {
        for (&number, leaves) in states.word(1).iter().zip(leaves) {
            *leaves = self.formula(property, &[0, number]).values() ^ u64::from(self.misread == Some(number));
        }
        property % 3 != 2
    }
}
