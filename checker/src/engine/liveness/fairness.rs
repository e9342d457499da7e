//! Finds the parts of a product in which a fair run that the automaton accepts can stay for ever.
//!
//! A set of nodes is dropped if the edges inside it miss an acceptance set, or starve a weakly fair action. If they
//! starve a strongly fair action, it loses the nodes that enable that. Both are sound for any set, so they are repeated
//! while they pay, and only then is the rest split into components.

use super::actions::{Action, Actions};
use super::components;
use super::context::Stop;
use super::nodes::{Node, NodeSet};
use super::obligations::Obligations;
use super::product::Product;
use super::sweeps::{self, Start};
use crate::base::List;

/// Removing nodes pays if at least one in so many goes.
const WORTH_A_COUNT: usize = 16;

/// Where a fair run that is accepted may end.
pub(super) struct Ends {
    /// The nodes in which it may stay for ever.
    pub(super) stays: NodeSet,
    /// The largest strongly connected sets of nodes that it may go round for ever, end to end.
    members: List<Node>,
    set_ends: List<u32>,
}

impl Ends {
    /// Looks for nodes to stay in among `nodes`, and for loops among `in_loops`.
    pub(super) fn find(product: &Product, actions: &Actions, nodes: &NodeSet, in_loops: NodeSet) -> Result<Self, Stop> {
        let (context, stays) = (product.graph.context, nodes.emptied()?);
        context.share(&mut context.workers(nodes.len(), || ()), nodes.portions(context.portion()), |(), words| {
            let may_stay = |&node: &Node| {
                actions.may_stutter(&product.graph, product.original(node)) && product.accepts_staying(node)
            };
            nodes.iter_in(words).filter(may_stay).for_each(|node| stays.insert_shared(node));
            Ok(())
        })?;
        let (members, set_ends) = (List::with_capacity(0, context.budget)?, List::with_capacity(0, context.budget)?);
        let mut ends = Ends { stays, members, set_ends };
        // Where a run may stop in any node, no loop is needed.
        if ends.stays.len() < nodes.len() {
            ends.find_loops(product, actions, in_loops)?;
        }
        Ok(ends)
    }

    fn find_loops(&mut self, product: &Product, actions: &Actions, mut nodes: NodeSet) -> Result<(), Stop> {
        let context = product.graph.context;
        let (inside, counts) = (nodes.emptied()?, vec![Obligations::default()]);
        let mut judge = Judge { product, actions, has_self_loops: context.never_pauses(), inside, counts };
        while !nodes.is_empty() {
            let leads_nowhere = |node, left: &NodeSet| !product.any_successor(node, |target| left.contains(target));
            sweeps::eliminate(context, &mut nodes, (Start::Deepest, 0), leads_nowhere)?;
            let (mut again, before) = (nodes.emptied()?, nodes.len());
            let is_large = context.options.tuning.repeats_sweeps && before >= context.portion();
            if is_large {
                // Where one action is starved throughout, as in most proofs that a party is served, this is enough.
                let mut members = nodes.to_list()?;
                if let Judgement::Open(left) = judge.judge(&mut members)? {
                    nodes = nodes.emptied()?;
                    nodes.extend(members[..left].iter().copied());
                    if before - left > before / WORTH_A_COUNT {
                        continue;
                    }
                }
            }
            let mut visit = |members: &mut [Node]| {
                match judge.judge(members)? {
                    Judgement::Fair => {
                        self.members.extend(members)?;
                        self.set_ends.extend(&[self.members.len() as u32])?;
                    }
                    Judgement::Open(count) => again.extend(members[..count].iter().copied()),
                }
                Ok(())
            };
            // Most graphs with cycles have one large component, which all threads can find.
            if is_large && let Some(main) = sweeps::main_component(product, &nodes)? {
                visit(&mut main.to_list()?)?;
                nodes.subtract(&main);
            }
            components::each(product, &nodes, visit)?;
            nodes = again;
        }
        Ok(())
    }

    pub(super) fn all(&self) -> Result<NodeSet, Stop> {
        let mut all = self.stays.try_clone()?;
        all.extend(self.members.iter().copied());
        Ok(all)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.members.is_empty() && self.stays.is_empty()
    }

    /// The set that has a node, or nothing.
    pub(super) fn around(&self, node: Node) -> &[Node] {
        let Some(position) = self.members.iter().position(|&member| member == node) else { return &[] };
        let set = self.set_ends.partition_point(|&end| end as usize <= position);
        let start = set.checked_sub(1).map_or(0, |earlier| self.set_ends[earlier]);
        &self.members[start as usize..self.set_ends[set] as usize]
    }
}

enum Judgement {
    /// A run that takes every edge among the members is fair and accepted, if they are strongly connected.
    Fair,
    /// Such a run may yet stay among the first so many members.
    Open(usize),
}

struct Judge<'a> {
    product: &'a Product<'a>,
    actions: &'a Actions<'a>,
    has_self_loops: bool,
    /// It is empty between two components.
    inside: NodeSet,
    /// One for each thread.
    counts: Vec<Obligations>,
}

impl Judge<'_> {
    fn judge(&mut self, component: &mut [Node]) -> Result<Judgement, Stop> {
        // Only where runs never pause does a graph have steps from a node to itself.
        if let [only] = *component
            && !(self.has_self_loops && self.product.any_successor(only, |target| target == only))
        {
            return Ok(Judgement::Open(0));
        }
        self.inside.extend(component.iter().copied());
        if component.len() >= self.inside.word_count() {
            component.iter_mut().zip(self.inside.iter()).for_each(|(slot, node)| *slot = node);
        }
        let mut left = component.len();
        let judgement = loop {
            self.count(&component[..left])?;
            let owed = &self.counts[0];
            if owed.marks != self.product.all_marks || !owed.unmet().all(Action::is_strong) {
                break Judgement::Open(0);
            } else if owed.unmet().next().is_none() {
                break if left == component.len() { Judgement::Fair } else { Judgement::Open(left) };
            }
            let kept = self.remove_enabling(&mut component[..left])?;
            let before = std::mem::replace(&mut left, kept);
            let pays =
                before - left > before / WORTH_A_COUNT && self.product.graph.context.options.tuning.repeats_sweeps;
            if left == 0 || !pays {
                break Judgement::Open(left);
            }
        };
        component[..left].iter().for_each(|&member| self.inside.remove(member));
        Ok(judgement)
    }

    /// Leaves in the first count what a run owes that takes every edge among the members.
    fn count(&mut self, members: &[Node]) -> Result<(), Stop> {
        let Judge { product, actions, inside, counts, .. } = self;
        let context = product.graph.context;
        let visit = |count: &mut Obligations, members: &[Node]| {
            for (k, &member) in members.iter().enumerate() {
                product.request_ahead(&members[k..]);
                count.visit(product, actions, member, |target| inside.contains(target));
            }
            Ok(())
        };
        counts[0].clear();
        if members.len() <= context.portion() {
            return visit(&mut counts[0], members);
        }
        counts.resize_with(context.options.threads_for(members.len() as u64), Obligations::default);
        context.share(counts, members.chunks(context.portion()), visit)?;
        let (first, others) = counts.split_at_mut(1);
        others.iter_mut().for_each(|other| first[0].take_from(other));
        Ok(())
    }

    /// Removes the members that enable an action which is starved, and returns how many are left at the front.
    fn remove_enabling(&mut self, members: &mut [Node]) -> Result<usize, Stop> {
        let (Judge { product, actions, inside, counts, .. }, mut left) = (&*self, 0);
        let (graph, context) = (&product.graph, product.graph.context);
        let visit = |(): &mut (), members: &[Node]| {
            for (k, &member) in members.iter().enumerate() {
                product.request_ahead(&members[k..]);
                let node = product.original(member);
                if graph.steps(node).any(|(instance, _)| counts[0].is_unmet(actions.of(graph, node, instance))) {
                    inside.take(member);
                }
            }
            Ok(())
        };
        if members.len() <= context.portion() {
            visit(&mut (), members)?;
        } else {
            context.share(&mut context.workers(members.len(), || ()), members.chunks(context.portion()), visit)?;
        }
        for k in 0..members.len() {
            members[left] = members[k];
            left += usize::from(inside.contains(members[k]));
        }
        Ok(left)
    }
}
