//! Numbers the actions, which are what fairness is owed to.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::graph::{Graph, Instance};
use super::nodes::Node;
use crate::base::lock;
use crate::program::{Fairness, Grouping, Program, Rule};
use crate::state::value::Value;

/// Its lowest bit says whether it is strongly fair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Action(u32);

impl Action {
    /// Stands for every step to which nothing is owed.
    pub(super) const UNFAIR: Action = Action(0);
    /// The action of such an instance must be asked for in a state that enables it.
    const UNKNOWN: Action = Action(1);

    fn new(number: usize, fairness: Fairness) -> Self {
        Action(2 * (number as u32 + 1) + u32::from(fairness == Fairness::Strong))
    }

    pub(super) fn is_strong(self) -> bool {
        self.0 & 1 == 1
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// An instance is its own action, unless it is in a group or takes an argument from a position in a collection.
///
/// Fairness follows such an argument's value, so the values are numbered as they are met. Finding them runs plain Rust,
/// which is slower. No result may depend on the numbers.
pub(super) struct Actions<'a> {
    program: &'a dyn Program,
    /// For each instance, its action once that is known to be the same in every state.
    known: Vec<AtomicU32>,
    /// For each rule, whether all the instances of its group were known at the start.
    is_fixed: Vec<bool>,
    named: Mutex<HashMap<(usize, Vec<Value>), Action>>,
    may_pause: bool,
}

impl<'a> Actions<'a> {
    /// It takes any state of the model.
    pub(super) fn new(program: &'a dyn Program, state: &[u64]) -> Self {
        let outline = program.outline();
        let (named, may_pause) = (Mutex::default(), !outline.never_pauses);
        let mut actions = Actions { program, known: Vec::new(), is_fixed: Vec::new(), named, may_pause };
        let mut is_open = vec![false; outline.rules.len()];
        for (number, rule) in outline.rules.iter().enumerate() {
            let first = outline.first_of_group(number);
            for instance in rule.instances.clone() {
                // Where an instance is disabled, some of its arguments may be missing.
                let has_all = |per: &[usize]| {
                    let arguments = program.arguments(instance, state).len();
                    per.iter().all(|&position| position < arguments)
                };
                let action = match rule.grouping {
                    _ if rule.fairness == Fairness::Unfair => Action::UNFAIR,
                    Grouping { per: Some([]), .. } => actions.number((first, Vec::new()), rule.fairness),
                    _ if is_drawn(rule) => Action::UNKNOWN,
                    Grouping { group: None, per: None } => Action::new(instance, rule.fairness),
                    Grouping { per: Some(per), .. } if has_all(per) => actions.name(instance, state),
                    Grouping { .. } => Action::UNKNOWN,
                };
                is_open[first] |= action == Action::UNKNOWN;
                actions.known.push(action.0.into());
            }
        }
        actions.is_fixed = (0..outline.rules.len()).map(|rule| !is_open[outline.first_of_group(rule)]).collect();
        actions
    }

    /// The action of a step from a node of the graph.
    #[inline(always)]
    pub(super) fn of(&self, graph: &Graph, node: Node, instance: Instance) -> Action {
        match self.known(instance.into()) {
            Action::UNKNOWN => self.name(instance.into(), graph.state(node)),
            action => action,
        }
    }

    /// The action of an instance, unless the instances that make it up may depend on the state.
    pub(super) fn fixed(&self, instance: usize) -> Option<Action> {
        self.is_fixed[self.program.outline().rule_number(instance)].then(|| self.known(instance))
    }

    /// Whether a fair run may stay in a node of the graph, because no fair rule can leave it. One that never
    /// pauses may only if no rule is enabled.
    #[inline(always)]
    pub(super) fn may_stutter(&self, graph: &Graph, node: Node) -> bool {
        graph.steps(node).all(|(instance, _)| self.may_pause && self.known(instance.into()) == Action::UNFAIR)
    }

    #[inline(always)]
    fn known(&self, instance: usize) -> Action {
        Action(self.known[instance].load(Relaxed))
    }

    #[inline(never)]
    fn name(&self, instance: usize, state: &[u64]) -> Action {
        let rule = self.program.outline().rule_of(instance);
        let action = self.number(self.program.action(instance, state), rule.fairness);
        if let Some(known) = self.known.get(instance).filter(|_| !is_drawn(rule)) {
            known.store(action.0, Relaxed);
        }
        action
    }

    fn number(&self, name: (usize, Vec<Value>), fairness: Fairness) -> Action {
        let mut named = lock(&self.named);
        let next = Action::new(self.program.outline().instances() + named.len(), fairness);
        *named.entry(name).or_insert(next)
    }
}

/// Whether the action of one instance may differ from state to state.
fn is_drawn(rule: &Rule) -> bool {
    rule.has_slots && !rule.has_fixed_actions
}
