//! The nodes of a tree that lie above the words in a footprint.

use super::{Node, Source, Tree};
use crate::base::{Column, pick};
use crate::program::Footprint;

pub(crate) struct Subtree {
    pub(crate) read_words: Vec<usize>,
    pub(crate) written_words: Vec<usize>,
    /// The nodes above the words that are read, each before its children.
    pub(super) read: Vec<u32>,
    /// The same for the words that are written.
    pub(super) changed: Vec<u32>,
    /// The nodes above the bits that are written, each after its children.
    pub(super) written: Vec<u32>,
    /// The inner words that hold their codes.
    rewritten: Vec<usize>,
}

impl Tree {
    /// The subtree of a step that touches and writes these bits.
    pub(super) fn subtree(&self, touched: &[u64], written: &[u64]) -> Subtree {
        Subtree::new(&self.nodes, touched, written)
    }

    pub(crate) fn subtree_of(&self, step: &Footprint) -> Subtree {
        self.subtree(step.touched(), step.written())
    }
}

impl Subtree {
    pub(super) fn new(nodes: &[Node], touched: &[u64], written: &[u64]) -> Self {
        let words = |bits: &[u64]| (0..bits.len()).filter(|&word| bits[word] != 0).collect();
        let downwards = |bits: &[u64]| above(nodes, &|word, _| bits[word] != 0).0.into_iter().rev().collect();
        let (read, changed) = (downwards(touched), downwards(written));
        let (written_nodes, rewritten) = above(nodes, &|word, mask| written[word] & mask != 0);
        Subtree {
            read_words: words(touched),
            written_words: words(written),
            read,
            changed,
            written: written_nodes,
            rewritten,
        }
    }

    /// Starts the inner words of some successors from those of their parents, which are in these lanes.
    #[inline]
    pub(crate) fn inherit(&self, parents: &[Column], lanes: &[u8], inner: &mut Vec<Column>) {
        if inner.len() != parents.len() {
            inner.resize(parents.len(), Column::ZERO);
        }
        self.rewritten.iter().for_each(|&word| pick(&parents[word], lanes, &mut inner[word].0));
    }
}

/// The nodes of some pieces and all nodes above them, and the inner words that hold the codes of those.
fn above(nodes: &[Node], is_wanted: &dyn Fn(usize, u64) -> bool) -> (Vec<u32>, Vec<usize>) {
    let (mut found, mut is_reached) = (Vec::new(), vec![false; nodes.len() + 1]);
    is_reached[0] = true;
    for (number, node) in (0..).zip(nodes) {
        if match node.source {
            Source::Piece { word, mask } => is_wanted(word, mask),
            Source::Inner(own) => is_reached[own],
        } {
            is_reached[node.parent] = true;
            found.push(number);
        }
    }
    (found, (0..is_reached.len()).filter(|&word| is_reached[word]).collect())
}
