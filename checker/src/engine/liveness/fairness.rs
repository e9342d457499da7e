//! Finds the parts of a graph in which a fair run can stay for ever.

use std::collections::HashMap;

use super::graph::{Graph, Instance};
use super::nodes::{List, Node, NodeSet};
use super::{Stop, components};
use crate::program::Fairness;
use crate::state::value::Value;

/// The number of a rule with the values of its arguments, which is what fairness is owed to.
pub(super) type Action = usize;

/// An instance is its own action, unless it takes an argument from a position in a collection. Fairness then follows
/// the value, so the values are numbered as they are met. Finding them runs plain Rust, which is slower.
pub(super) struct Actions<'a> {
    graph: Graph<'a>,
    /// For each action.
    fairness: Vec<Fairness>,
    /// For each instance, the first of its rule if that has slots.
    slotted: Vec<Option<usize>>,
    drawn: HashMap<(usize, Vec<Value>), Action>,
}

impl<'a> Actions<'a> {
    pub(super) fn new(graph: Graph<'a>) -> Self {
        let rules = graph.context.program.outline().rules.iter();
        let instances = rules.flat_map(|rule| rule.instances.clone().map(move |_| rule));
        let (fairness, slotted) =
            instances.map(|rule| (rule.fairness, rule.has_slots.then_some(rule.instances.start))).unzip();
        Actions { graph, fairness, slotted, drawn: HashMap::new() }
    }

    /// The action of a step from a node, if its rule is fair.
    #[inline(always)]
    pub(super) fn of(&mut self, node: Node, instance: Instance) -> Option<Action> {
        let instance = usize::from(instance);
        if self.fairness[instance] == Fairness::Unfair {
            return None;
        }
        Some(self.slotted[instance].map_or(instance, |rule| self.draw(node, instance, rule)))
    }

    #[inline(never)]
    fn draw(&mut self, node: Node, instance: usize, rule: usize) -> Action {
        let arguments = self.graph.context.program.arguments(instance, self.graph.state(node));
        *self.drawn.entry((rule, arguments)).or_insert_with(|| {
            self.fairness.push(self.fairness[instance]);
            self.fairness.len() - 1
        })
    }

    pub(super) fn is_strong(&self, action: Action) -> bool {
        self.fairness[action] == Fairness::Strong
    }

    /// Whether a fair run may stay in a node, because no fair rule can leave it.
    #[inline(always)]
    pub(super) fn may_stutter(&self, node: Node) -> bool {
        self.graph.steps(node).all(|(instance, _)| self.fairness[usize::from(instance)] == Fairness::Unfair)
    }
}

/// What a run that goes round some nodes for ever does with each action.
#[derive(Default)]
pub(super) struct Obligations {
    /// For each action, how many of the nodes enable it, and whether it is taken.
    entries: Vec<(usize, bool)>,
    enabled: Vec<Action>,
    nodes: usize,
}

impl Obligations {
    /// Adds a node, from which the run takes the steps whose targets `takes` accepts.
    #[inline(always)]
    pub(super) fn visit(&mut self, actions: &mut Actions, node: Node, takes: impl Fn(Node) -> bool) {
        self.nodes += 1;
        for (instance, target) in actions.graph.steps(node) {
            let Some(action) = actions.of(node, instance) else { continue };
            if action >= self.entries.len() {
                self.entries.resize(action + 1, (0, false));
            }
            let (enabling, is_taken) = &mut self.entries[action];
            if *enabling == 0 {
                self.enabled.push(action);
            }
            *enabling += 1;
            *is_taken |= takes(target);
        }
    }

    /// Notes a step from a node that was visited.
    pub(super) fn take(&mut self, action: Action) {
        self.entries[action].1 = true;
    }

    /// Whether the run is unfair to an action.
    #[inline]
    pub(super) fn is_unmet(&self, actions: &Actions, action: Action) -> bool {
        self.entries.get(action).is_some_and(|&(enabling, is_taken)| {
            !is_taken && enabling > 0 && (enabling == self.nodes || actions.is_strong(action))
        })
    }

    pub(super) fn unmet(&self, actions: &Actions) -> impl Iterator<Item = Action> {
        self.enabled.iter().copied().filter(|&action| self.is_unmet(actions, action))
    }

    fn clear(&mut self) {
        self.enabled.drain(..).for_each(|action| self.entries[action] = (0, false));
        self.nodes = 0;
    }
}

/// The largest strongly connected sets of two or more nodes that are fair to a run which takes all their edges.
pub(super) struct FairSets {
    members: List<Node>,
    ends: List<u32>,
}

impl FairSets {
    pub(super) fn find(actions: &mut Actions, mut nodes: NodeSet) -> Result<Self, Stop> {
        let (graph, budget) = (actions.graph, &actions.graph.context.budget);
        let mut sets = FairSets { members: List::with_capacity(0, budget)?, ends: List::with_capacity(0, budget)? };
        let (mut inside, mut obligations) = (NodeSet::empty(graph.len())?, Obligations::default());
        while !nodes.is_empty() {
            graph.sweep(&mut nodes, |successors, left| !successors.iter().any(|&target| left.contains(target)))?;
            let mut again = NodeSet::empty(graph.len())?;
            components::each(&graph, &nodes, |members| {
                if members.len() == 1 {
                    return Ok(());
                }
                members.iter().for_each(|&member| inside.insert(member));
                obligations.clear();
                for (k, &member) in members.iter().enumerate() {
                    graph.context.poll(k + 1)?;
                    graph.request_ahead(&members[k..]);
                    obligations.visit(actions, member, |target| inside.contains(target));
                }
                members.iter().for_each(|&member| inside.remove(member));
                if obligations.unmet(actions).next().is_none() {
                    sets.members.extend(members)?;
                    sets.ends.extend(&[sets.members.len() as u32])?;
                } else if obligations.unmet(actions).all(|action| actions.is_strong(action)) {
                    // A fair run may yet stay among the nodes that enable none of these.
                    for (k, &member) in members.iter().enumerate() {
                        graph.context.poll(k + 1)?;
                        graph.request_ahead(&members[k..]);
                        let mut owed =
                            |instance| actions.of(member, instance).is_some_and(|a| obligations.is_unmet(actions, a));
                        if !graph.steps(member).any(|(instance, _)| owed(instance)) {
                            again.insert(member);
                        }
                    }
                }
                Ok(())
            })?;
            nodes = again;
        }
        Ok(sets)
    }

    pub(super) fn members(&self) -> &[Node] {
        &self.members
    }

    /// The set that has a node, or nothing.
    pub(super) fn around(&self, node: Node) -> &[Node] {
        let Some(position) = self.members.iter().position(|&member| member == node) else { return &[] };
        let set = self.ends.partition_point(|&end| end as usize <= position);
        &self.members[set.checked_sub(1).map_or(0, |earlier| self.ends[earlier] as usize)..self.ends[set] as usize]
    }
}
