//! Builds a fair run that never reaches its goal. No choice here depends on how the nodes of a level are numbered.

use super::Stop;
use super::fairness::{Actions, FairSets, Obligations};
use super::graph::{Graph, Instance};
use super::nodes::{List, Node, NodeSet};
use crate::program::Path;

/// The nodes that matter to one `eventually`.
pub(super) struct Waiting {
    /// Those in which the goal falls due, and is false.
    pub(super) sources: NodeSet,
    /// Those that the sources lead to while the goal is false.
    pub(super) nodes: NodeSet,
    /// Those in which a fair run may stay, or go round for ever.
    pub(super) ends: NodeSet,
}

/// The source and the run from it that together reach a loop in the fewest steps.
pub(super) fn find(
    graph: &Graph,
    actions: &mut Actions,
    waiting: Waiting,
    sets: &FairSets,
) -> Result<(Node, Path), Stop> {
    let mut walker = Walker::new(graph, waiting.nodes)?;
    let entry = walker.nearest_end(&waiting.sources, &waiting.ends)?;
    let mut run = walker.route(entry);
    let (source, loop_start) = (run.first().map_or(entry, |&(node, _)| node), run.len());

    let mut set = NodeSet::empty(graph.len())?;
    sets.around(entry).iter().for_each(|&member| set.insert(member));
    (walker.unseen, walker.queued) = (set.clone(), 0);
    let (mut here, mut obligations) = (entry, Obligations::default());
    obligations.visit(actions, here, |_| false);
    loop {
        // Each leg settles one action for good, or returns to the entry, which may enable others on the way.
        let unmet: Vec<_> = obligations.unmet(actions).collect();
        let (leg, end) = if !unmet.is_empty() {
            let mut last_step = None;
            let node = walker.nearest(here, |node| {
                let steps: Vec<_> = graph.steps(node).map(|step| (actions.of(node, step.0), step)).collect();
                let meets = |action: Option<_>| action.is_some_and(|action| obligations.is_unmet(actions, action));
                let is_disabled = |owed| steps.iter().all(|&(action, _)| action != Some(owed));
                last_step =
                    steps.iter().find(|&&(action, (_, to))| meets(action) && set.contains(to)).map(|found| found.1);
                last_step.is_some() || unmet.iter().any(|&owed| !actions.is_strong(owed) && is_disabled(owed))
            })?;
            let mut leg = walker.route(node);
            leg.extend(last_step.map(|(instance, _)| (node, instance)));
            (leg, last_step.map_or(node, |(_, target)| target))
        } else if here != entry {
            walker.nearest(here, |node| node == entry)?;
            (walker.route(entry), entry)
        } else {
            break;
        };
        let targets = leg.iter().skip(1).map(|&(node, _)| node).chain([end]);
        for (&(node, instance), target) in leg.iter().zip(targets) {
            actions.of(node, instance).inspect(|&action| obligations.take(action));
            obligations.visit(actions, target, |_| false);
        }
        run.extend(leg);
        here = end;
    }
    let states = run.iter().map(|&(node, _)| node).chain([entry]).flat_map(|node| graph.state(node)).copied().collect();
    let instances = run.iter().map(|&(_, instance)| instance.into()).collect();
    Ok((source, Path { states, instances, loop_start: Some(loop_start) }))
}

/// Breadth-first searches within a set of nodes.
struct Walker<'a> {
    graph: &'a Graph<'a>,
    unseen: NodeSet,
    queue: List<Node>,
    /// For each position of the queue, that of the node which led there, or itself for a start.
    parents: List<u32>,
    queued: usize,
}

impl<'a> Walker<'a> {
    fn new(graph: &'a Graph<'a>, within: NodeSet) -> Result<Self, Stop> {
        let (len, budget) = (within.len(), graph.context.budget);
        Ok(Walker {
            graph,
            unseen: within,
            queue: List::zeroed(len, budget)?,
            parents: List::zeroed(len, budget)?,
            queued: 0,
        })
    }

    /// The end that is nearest to an initial state, by way of a source. Each source starts at its own depth.
    fn nearest_end(&mut self, sources: &NodeSet, ends: &NodeSet) -> Result<Node, Stop> {
        let (graph, mut sources, mut head) = (self.graph, sources.iter().peekable(), 0);
        for depth in 0.. {
            let level_end = graph.level_ends.get(depth).copied().unwrap_or(Node::MAX);
            let level = std::iter::from_fn(|| sources.next_if(|&source| source < level_end));
            let mut starts: Vec<Node> = level.filter(|&source| self.unseen.contains(source)).collect();
            starts.sort_unstable_by(|&a, &b| graph.state(a).iter().rev().cmp(graph.state(b).iter().rev()));
            starts.into_iter().for_each(|source| self.start(source));
            let tail = self.queued;
            if let Some(&end) = self.queue[head..tail].iter().find(|&&node| ends.contains(node)) {
                return Ok(end);
            } else if head == tail && sources.peek().is_none() {
                break;
            }
            self.expand(head..tail)?;
            head = tail;
        }
        Err(Stop::lost())
    }

    /// The nearest node that is wanted, in a new search.
    fn nearest(&mut self, start: Node, mut is_wanted: impl FnMut(Node) -> bool) -> Result<Node, Stop> {
        self.queue[..std::mem::take(&mut self.queued)].iter().for_each(|&node| self.unseen.insert(node));
        self.start(start);
        let mut head = 0;
        while head < self.queued {
            let tail = self.queued;
            if let Some(&node) = self.queue[head..tail].iter().find(|&&node| is_wanted(node)) {
                return Ok(node);
            }
            self.expand(head..tail)?;
            head = tail;
        }
        Err(Stop::lost())
    }

    fn start(&mut self, node: Node) {
        self.unseen.remove(node);
        (self.queue[self.queued], self.parents[self.queued]) = (node, self.queued as u32);
        self.queued += 1;
    }

    fn expand(&mut self, positions: std::ops::Range<usize>) -> Result<(), Stop> {
        let (queue, parents) = (&mut *self.queue, &mut *self.parents);
        for position in positions {
            self.graph.context.poll(position)?;
            self.graph.request_ahead(&queue[position..self.queued]);
            for &target in self.graph.successors(queue[position]) {
                if self.unseen.contains(target) {
                    self.unseen.remove(target);
                    (queue[self.queued], parents[self.queued]) = (target, position as u32);
                    self.queued += 1;
                }
            }
        }
        Ok(())
    }

    /// The steps by which the last search came to a node, each with the node that it leaves.
    fn route(&self, end: Node) -> Vec<(Node, Instance)> {
        let mut position =
            self.queue[..self.queued].iter().rposition(|&node| node == end).expect("the search found it");
        let mut route = Vec::new();
        while self.parents[position] as usize != position {
            let (to, parent) = (self.queue[position], self.parents[position] as usize);
            let step = self.graph.steps(self.queue[parent]).find(|&(_, target)| target == to);
            route.push((self.queue[parent], step.expect("a parent leads to its child").0));
            position = parent;
        }
        route.reverse();
        route
    }
}
