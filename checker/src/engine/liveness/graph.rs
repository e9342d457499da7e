//! The states that `select` does not settle, with every step that leaves one of them.

use std::ops::Range;

use super::nodes::{List, Node, NodeSet};
use super::{Context, Stop};
use crate::base::{Column, LANES, LaneSet, Portable, prefetch};
use crate::program::{Place, YES};

/// The number of a rule instance.
pub(super) type Instance = u16;

/// A sweep is repeated while it removes at least one node in so many, which keeps the total work linear.
const WORTH_A_SWEEP: usize = 16;

/// A step to a settled state leads to the node `len()`, which is in no set.
#[derive(Clone, Copy)]
pub(super) struct Graph<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) states: &'a [u64],
    pub(super) level_ends: &'a [Node],
    pub(super) block_starts: &'a [u64],
    /// Where the edges of each node end, counted from the start of its block.
    pub(super) ends: &'a [u32],
    pub(super) targets: &'a [Node],
    pub(super) instances: &'a [Instance],
}

impl<'a> Graph<'a> {
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn state(&self, node: Node) -> &'a [u64] {
        &self.states[node as usize * self.context.words..][..self.context.words]
    }

    pub(super) fn place(&self, node: Node) -> Place {
        Place { depth: self.level_ends.partition_point(|&end| end <= node) as u64, state: self.state(node).to_vec() }
    }

    #[inline(always)]
    pub(super) fn edges(&self, node: Node) -> Range<usize> {
        let (node, block) = (node as usize, self.block_starts[node as usize / LANES] as usize);
        block + if node % LANES == 0 { 0 } else { self.ends[node - 1] as usize }..block + self.ends[node] as usize
    }

    /// In the order of their instances.
    #[inline(always)]
    pub(super) fn successors(&self, node: Node) -> &'a [Node] {
        &self.targets[self.edges(node)]
    }

    #[inline(always)]
    pub(super) fn steps(&self, node: Node) -> impl Iterator<Item = (Instance, Node)> + use<'a> {
        let edges = self.edges(node);
        self.instances[edges.clone()].iter().copied().zip(self.targets[edges].iter().copied())
    }

    /// Starts to load what the nodes ahead in a list will need.
    #[inline(always)]
    pub(super) fn request_ahead(&self, upcoming: &[Node]) {
        if let [_, _, _, _, _, _, _, near, _, _, _, _, _, _, _, far, ..] = *upcoming {
            prefetch(&self.ends[far as usize]);
            self.targets.get(self.edges(near).start).inspect(|&item| prefetch(item));
            self.instances.get(self.edges(near).start).inspect(|&item| prefetch(item));
        }
    }

    /// The nodes in which a check has this answer.
    pub(super) fn nodes_where(&self, check: usize, answer: bool) -> Result<NodeSet, Stop> {
        let Context { program, options, words, .. } = *self.context;
        let (mut found, mut block, mut marks) = (NodeSet::empty(self.len())?, vec![Column::ZERO; words], Column::ZERO);
        for (number, states) in self.states.chunks(LANES * words).enumerate() {
            self.context.check()?;
            let lanes = Column::load(&mut block, states);
            program.test(options.isa, check, lanes, &block, &mut marks);
            let yes = LaneSet::holding(Portable, lanes, &marks, YES);
            for &lane in &*if answer { yes } else { LaneSet::first(lanes).without(yes) }.list(&mut [0; LANES + 8]) {
                found.insert((number * LANES) as Node + Node::from(lane));
            }
        }
        Ok(found)
    }

    /// The nodes of `within` that a path inside it leads to from `sources`.
    pub(super) fn reached(&self, sources: &NodeSet, within: &NodeSet) -> Result<NodeSet, Stop> {
        let (mut pending, mut unreached) = (sources.clone(), within.clone());
        unreached.subtract(sources);
        let mut left = unreached.len();
        // Nodes are taken in ascending order, which reads the edges in order. Those found behind that wait here.
        let mut list = List::<Node>::zeroed(left, self.context.budget)?;
        let (behind, mut taken, mut added, mut cursor) = (&mut *list, 0, 0, 0);
        for turn in 0.. {
            self.context.poll(turn)?;
            let node = if left == 0 {
                break;
            } else if let Some(node) = pending.first_from(cursor) {
                cursor = node + 1;
                node
            } else if taken < added {
                cursor = self.len() as Node;
                self.request_ahead(&behind[taken..added]);
                taken += 1;
                behind[taken - 1]
            } else {
                break;
            };
            for &target in self.successors(node) {
                if unreached.contains(target) {
                    unreached.remove(target);
                    left -= 1;
                    if target < cursor {
                        behind[added] = target;
                        added += 1;
                    } else {
                        pending.insert(target);
                    }
                }
            }
        }
        let mut reached = within.clone();
        reached.subtract(&unreached);
        Ok(reached)
    }

    /// Removes the nodes that `goes` names, given their successors and the nodes that are left, while that pays.
    ///
    /// Returns whether none that it would name is left. Sweeps start at the deep end, as most steps lead that way.
    #[inline(always)]
    pub(super) fn sweep(&self, nodes: &mut NodeSet, goes: impl Fn(&[Node], &NodeSet) -> bool) -> Result<bool, Stop> {
        let mut left = nodes.len();
        loop {
            let (before, mut cursor, mut turn) = (left, self.len() as Node, 0);
            while let Some(node) = nodes.last_before(cursor) {
                self.context.poll(turn)?;
                if goes(self.successors(node), nodes) {
                    nodes.remove(node);
                    left -= 1;
                }
                (cursor, turn) = (node, turn + 1);
            }
            if left == before || left == 0 {
                return Ok(true);
            } else if before - left <= before / WORTH_A_SWEEP || !self.context.options.tuning.repeats_sweeps {
                return Ok(false);
            }
        }
    }
}
