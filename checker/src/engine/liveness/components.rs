//! The strongly connected components of part of a graph, by Tarjan's algorithm on explicit stacks.

use bytemuck::{Pod, Zeroable};

use super::Stop;
use super::graph::Graph;
use super::nodes::{List, Node, NodeSet};
use crate::base::prefetch;

/// A node on the path of the search.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Frame {
    /// Its position on the stack of open nodes.
    position: u32,
    /// The lowest position that it is known to lead to.
    low: u32,
    /// How many of its edges have been followed.
    followed: u32,
    node: Node,
}

/// Calls `visit` with each component of the graph on `nodes`, after every component that it leads to.
pub(super) fn each(
    graph: &Graph,
    nodes: &NodeSet,
    mut visit: impl FnMut(&[Node]) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (count, budget) = (nodes.len(), graph.context.budget);
    if count == 0 {
        return Ok(());
    }
    let (mut positions, mut stack, mut frames) = (
        List::<u32>::zeroed(graph.len(), budget)?,
        List::<Node>::zeroed(count, budget)?,
        List::<Frame>::zeroed(count, budget)?,
    );
    let (positions, stack, frames) = (&mut *positions, &mut *stack, &mut *frames);
    let (mut unseen, mut open) = (nodes.clone(), NodeSet::empty(graph.len())?);
    let (mut height, mut depth, mut root, mut turn) = (0, 0, 0, 0);
    let mut entering = None;
    loop {
        graph.context.poll(turn)?;
        turn += 1;
        if depth == 0 {
            let Some(next) = unseen.first_from(root) else { return Ok(()) };
            (root, entering) = (next, Some(next));
        }
        if let Some(node) = entering.take() {
            unseen.remove(node);
            open.insert(node);
            (positions[node as usize], stack[height]) = (height as u32, node);
            // An open node stays open for as long as this one does, so its position can be read at once.
            let mut low = height as u32;
            for &target in graph.successors(node) {
                if open.contains(target) {
                    low = low.min(positions[target as usize]);
                } else if unseen.contains(target) {
                    prefetch(&graph.ends[target as usize]);
                }
            }
            frames[depth] = Frame { position: height as u32, low, followed: 0, node };
            (height, depth) = (height + 1, depth + 1);
        }
        let frame = &mut frames[depth - 1];
        let rest = &graph.successors(frame.node)[frame.followed as usize..];
        if let Some(skipped) = rest.iter().position(|&target| unseen.contains(target)) {
            frame.followed += skipped as u32 + 1;
            entering = Some(rest[skipped]);
            continue;
        }
        let Frame { position, low, .. } = *frame;
        depth -= 1;
        if low == position {
            let members = &stack[position as usize..height];
            members.iter().for_each(|&member| open.remove(member));
            visit(members)?;
            height = position as usize;
        } else {
            frames[depth - 1].low = frames[depth - 1].low.min(low);
        }
    }
}
