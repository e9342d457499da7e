//! Tries to decide each formula on a small part of the graph, before the search, where runs never pause.
//!
//! A depth-first search of the product with the automaton only chooses that part. The usual search for a lasso then
//! runs on it, and takes every step to another state as leaving the graph. A lasso in the part is one of the whole, and
//! if the part has every state of the product and no lasso, then neither has the whole.

use std::time::Duration;

use super::actions::Actions;
use super::build::{Needs, Store};
use super::context::{Context, Stop};
use super::formula;
use super::nodes::Node;
use super::runs::{Answer, Runs};
use super::select::Selection;
use super::steps::Stepper;
use crate::base::{Budget, Column, Error, LANES, Limit, List};
use crate::engine::automaton::{Automaton, Evaluator};
use crate::engine::options::{Options, deadline_after, time_until};
use crate::engine::search::Outcome;
use crate::program::{Program, Property, Witness};
use crate::store::Interner;

/// The part is tried at these fractions of its greatest size, so that a short lasso is found early.
const FRACTIONS: [u64; 3] = [256, 16, 1];
/// A block has a lane for every so many nodes that have been expanded. Few go deeper, and many go faster.
const NODES_A_LANE: usize = 128;

/// What small parts of the graph have shown.
#[derive(Default)]
pub(crate) struct Probe {
    lassos: Vec<Witness>,
    /// The checks that no run violates, unless something faults.
    proved: Vec<usize>,
    /// The most states that a part was to have.
    size: u64,
    time_left: Option<Duration>,
    peak_memory: usize,
}

impl Probe {
    /// A limit or a fault leaves a formula to the search, which then meets the same and reports it.
    pub(crate) fn run(
        program: &dyn Program,
        initial: &[Vec<u64>],
        options: &Options,
        properties: &[Property],
    ) -> Result<Self, Error> {
        let (size, deadline) = (options.tuning.probed_states, deadline_after(options.timeout));
        let mut probe = Probe { size, time_left: options.timeout, ..Probe::default() };
        if !program.outline().never_pauses || initial.len() as u64 > size {
            return Ok(probe);
        }
        let (budget, initial) = (&Budget::new(options.max_memory), initial.concat());
        let context = Context { program, options, words: program.outline().words(), budget, deadline };
        for check in properties.iter().filter(|it| it.meaning().has_formula()).flat_map(|it| it.checks.clone()) {
            match decide(&context, check, &initial) {
                Ok(Answer::Holds) => probe.proved.push(check),
                Ok(Answer::Broken(witness)) => probe.lassos.push(witness),
                Ok(Answer::Open) | Err(Stop::Limit(Limit::Memory)) => {}
                Err(Stop::Limit(_)) => break,
                Err(Stop::Error(Error::Disagreement(_))) if !options.differences.iter().any(|it| it.has_any()) => {}
                Err(Stop::Error(error)) => return Err(error),
            }
        }
        Ok(Probe { time_left: time_until(deadline), peak_memory: budget.peak(), ..probe })
    }

    /// Runs the search that follows. After a violation that ends the check, it goes on only if the graph is small.
    pub(crate) fn then(
        &self,
        options: &Options,
        search: impl FnOnce(&Options) -> Result<Outcome, Error>,
    ) -> Result<Outcome, Error> {
        let is_last = !options.keep_going && !self.lassos.is_empty() && self.size < options.max_states;
        let max_states = if is_last { self.size } else { options.max_states };
        let mut outcome = search(&Options { max_states, timeout: self.time_left, ..options.clone() })?;
        outcome.limit.take_if(|limit| is_last && *limit == Limit::States);
        outcome.budget.raise_peak(self.peak_memory);
        Ok(outcome)
    }

    /// Whether a graph is worth no short cut. Its own lassos are the shorter.
    pub(crate) fn is_outdone_by(&self, outcome: &Outcome) -> bool {
        outcome.states <= self.size
    }

    pub(crate) fn take_lasso(&mut self, property: &Property) -> Option<Witness> {
        let position = self.lassos.iter().position(|witness| property.checks.contains(&witness.check))?;
        Some(self.lassos.remove(position))
    }

    pub(super) fn has_proved(&self, check: usize, outcome: &Outcome) -> bool {
        !self.is_outdone_by(outcome) && self.proved.contains(&check)
    }
}

fn decide(context: &Context, check: usize, initial: &[u64]) -> Result<Answer, Stop> {
    let monitor = formula::monitor(context, check, initial)?;
    if monitor.automaton().states() == 0 {
        return Ok(Answer::Holds);
    }
    let actions = &Actions::new(context.program, &initial[..context.words]);
    let (mut part, mut evaluator) = (Part::new(context, initial)?, monitor.evaluator(context.program, context.options));
    for size in FRACTIONS.map(|fraction| context.options.tuning.probed_states / fraction) {
        while !part.stack.is_empty() && (part.nodes.len() as u64) < size {
            context.check()?;
            part.expand(monitor.automaton(), &mut evaluator)?;
        }
        let store = Store::build(context, part.selection()?, Needs { labels: true, cuts: false }, 1)?;
        let runs = Runs { graph: store.graph(context), actions, recurring: None, has_paths: true };
        match formula::violate(&runs, &monitor, &[])?.0 {
            Answer::Holds if !part.stack.is_empty() => {}
            answer => return Ok(answer),
        }
    }
    Ok(Answer::Open)
}

/// The states that a search of the product has met.
struct Part<'a> {
    context: &'a Context<'a>,
    stepper: Stepper<'a>,
    /// The initial ones come first.
    states: Interner,
    initial: usize,
    /// Each is the number of a state, above that of a state of the automaton.
    nodes: Interner,
    /// Those that are yet to be expanded.
    stack: List<u64>,
}

impl<'a> Part<'a> {
    fn new(context: &'a Context<'a>, initial: &[u64]) -> Result<Self, Stop> {
        let Context { words, budget, .. } = *context;
        let (states, nodes) = (Interner::new(words, budget)?, Interner::new(1, budget)?);
        let (stepper, stack) = (Stepper::new(context), List::with_capacity(0, budget)?);
        let mut part = Part { context, stepper, states, initial: 0, nodes, stack };
        for state in initial.chunks(words) {
            let number = part.states.number(state)?;
            part.add(number, 0)?;
        }
        Ok(Part { initial: part.states.len(), ..part })
    }

    fn add(&mut self, state: u32, layer: usize) -> Result<(), Stop> {
        let (node, known) = (u64::from(state) << 32 | layer as u64, self.nodes.len());
        if self.nodes.number(&[node])? as usize == known {
            self.stack.push(node)?;
        }
        Ok(())
    }

    /// Expands the nodes at the top of the stack. The first step of the last of them is the next to be followed.
    fn expand(&mut self, automaton: &Automaton, evaluator: &mut Evaluator) -> Result<(), Stop> {
        let (context, expanded) = (self.context, self.nodes.len() - self.stack.len());
        let rest = self.stack.len().saturating_sub((expanded / NODES_A_LANE).clamp(1, LANES));
        let nodes = self.stack[rest..].to_vec();
        self.stack.truncate(rest);
        let states = Vec::from_iter(nodes.iter().flat_map(|node| self.states.value((node >> 32) as u32)).copied());
        let mut leaves = Column::ZERO;
        self.stepper.block.load(&states);
        evaluator.block(nodes.len(), self.stepper.block.states(context.words), &mut leaves)?;
        self.stepper.fire(context, &states);

        let mut order = Vec::from_iter((0..self.stepper.steps.len()).rev());
        order.retain(|&step| !self.stepper.steps[step].is_cut_off);
        order.sort_by_key(|&step| self.stepper.steps[step].lane);
        let mut order = &order[..];
        for (lane, &node) in nodes.iter().enumerate() {
            let steps;
            (steps, order) =
                order.split_at(order.partition_point(|&it| usize::from(self.stepper.steps[it].lane) == lane));
            // The edge that looks nearest to acceptance is followed first.
            let mut edges = Vec::from_iter(automaton.edges(node as u32 as usize, leaves.0[lane]));
            edges.sort_by_key(|edge| (automaton.component(edge.to).is_some(), edge.marks.count_ones()));
            for edge in edges {
                for &step in steps {
                    let number = self.states.number(self.stepper.successor(step))?;
                    self.add(number, edge.to)?;
                }
            }
        }
        Ok(())
    }

    fn selection(&self) -> Result<Selection, Stop> {
        let (count, budget) = (self.states.len(), self.context.budget);
        let mut states = List::with_capacity(count * self.context.words, budget)?;
        (0..count as u32).try_for_each(|number| states.extend(self.states.value(number)))?;
        let mut level_ends = List::with_capacity(2, budget)?;
        level_ends.extend(&[self.initial as Node, count as Node])?;
        Ok(Selection { states, level_ends })
    }
}
