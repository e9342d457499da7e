//! What follows if an instance is left out of a stubborn set.
//!
//! A node is *out* in a state if it may happen before any member of the set has fired: an instance may fire, or a
//! condition may be true. The first nodes are the instances.

use std::cmp::Reverse;
use std::collections::HashMap;

pub(super) type NodeId = u32;

#[derive(Default)]
pub(super) struct Node {
    /// In order. Those of an instance are the conditions of its guard, and matter where it is disabled.
    pub(super) inputs: Vec<NodeId>,
    /// Whether it is out once all its inputs are, or once any is.
    pub(super) needs_all: bool,
    /// An enabled instance is out once any of these groups is.
    pub(super) conflicts: Vec<NodeId>,
    /// The nodes that list this one, in each of those three ways.
    pub(super) feeds_any: Vec<NodeId>,
    pub(super) feeds_all: Vec<NodeId>,
    pub(super) feeds_conflict: Vec<NodeId>,
}

pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    pub(super) instances: usize,
    /// The order in which instances are left out, where there is a choice.
    pub(super) order: Vec<NodeId>,
    groups: HashMap<Vec<NodeId>, NodeId>,
}

impl Graph {
    pub(super) fn new(instances: usize) -> Self {
        let nodes = (0..instances).map(|_| Node { needs_all: true, ..Node::default() }).collect();
        Graph { nodes, instances, order: Vec::new(), groups: HashMap::new() }
    }

    pub(super) fn add(&mut self, inputs: impl IntoIterator<Item = NodeId>, needs_all: bool) -> NodeId {
        self.nodes.push(Node { inputs: in_order(inputs), needs_all, ..Node::default() });
        self.nodes.len() as NodeId - 1
    }

    /// The node that is out once any of these instances is.
    pub(super) fn group(&mut self, instances: impl IntoIterator<Item = usize>) -> NodeId {
        let members = in_order(instances.into_iter().map(|instance| instance as NodeId));
        if let Some(&group) = self.groups.get(&members) {
            return group;
        }
        let group = self.add(members.clone(), false);
        self.groups.insert(members, group);
        group
    }

    /// Makes each of these instances conflict with each of those.
    pub(super) fn set_against(&mut self, these: &[usize], those: &[usize]) {
        for (members, others) in [(these, those), (those, these)] {
            let group = self.group(others.iter().copied());
            members.iter().for_each(|&member| self.nodes[member].conflicts.push(group));
        }
    }

    pub(super) fn finish(mut self) -> Self {
        self.groups = HashMap::new();
        for id in 0..self.nodes.len() as NodeId {
            let Node { inputs, needs_all, conflicts, .. } = &self.nodes[id as usize];
            let has_others = |group: &NodeId| self.nodes[*group as usize].inputs.iter().any(|&member| member != id);
            let (inputs, conflicts) =
                (in_order(inputs.clone()), in_order(conflicts.iter().copied().filter(has_others)));
            let needs_all = *needs_all;
            for &input in &inputs {
                let input = &mut self.nodes[input as usize];
                if needs_all { &mut input.feeds_all } else { &mut input.feeds_any }.push(id);
            }
            conflicts.iter().for_each(|&group| self.nodes[group as usize].feeds_conflict.push(id));
            (self.nodes[id as usize].inputs, self.nodes[id as usize].conflicts) = (inputs, conflicts);
        }
        // What is left out last is kept, and an instance with few conflicts tends to need few others.
        let size = |&group: &NodeId| self.nodes[group as usize].inputs.len();
        let rivals = |id: NodeId| self.nodes[id as usize].conflicts.iter().map(size).sum::<usize>();
        let mut order = Vec::from_iter(0..self.instances as NodeId);
        order.sort_by_cached_key(|&id| Reverse(rivals(id)));
        Graph { order, ..self }
    }

    /// Whether an instance is one of these nodes, or in one of these groups.
    pub(super) fn is_among(&self, instance: usize, nodes: &[NodeId]) -> bool {
        let (instance, groups) = (instance as NodeId, nodes.partition_point(|&node| (node as usize) < self.instances));
        nodes[..groups].binary_search(&instance).is_ok()
            || nodes[groups..].iter().any(|&group| self.nodes[group as usize].inputs.binary_search(&instance).is_ok())
    }
}

fn in_order(nodes: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
    let mut nodes = Vec::from_iter(nodes);
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}
