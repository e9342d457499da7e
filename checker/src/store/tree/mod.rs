//! Turns a wide state into one word, its *root*, and back, so that states share their parts. Nothing is lost.
//!
//! Each word of a state, or each piece of one, has a dictionary that gives its values short codes. Several codes fill
//! one *inner word*, which has a dictionary too, and so on up to the root. That is tree compression (Laarman, van de
//! Pol and Weber, 2011), with as many children to a node as fit. A step that writes a few words needs lookups only on
//! their way to the root, and inherits every other code from its parent.
//!
//! A dictionary takes bits of its inner word as it grows. They are zero in all earlier codes, so no root ever changes.
//! Once those bits run out, a new value gets no code, then or later. So a state either always has a root or never does.
//!
//! A tree may have `components.rs` in place of any nodes.

mod codes;
mod components;
mod dictionary;
mod plan;
mod subtree;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use components::{Components, Division};
pub(super) use plan::Planning;
pub(crate) use plan::count_values;
pub(crate) use subtree::Subtree;

use super::frontier::Block;
use crate::base::{Budget, Column, Isa, LANES, LaneSet, OutOfMemory, first_lanes, with_narrow_vectors};
use codes::FreeBits;
use dictionary::Dictionary;

pub(crate) struct Tree {
    words: usize,
    /// Each comes after its children.
    nodes: Vec<Node>,
    /// For each inner word. The first is the root.
    free: Vec<FreeBits>,
    whole: Subtree,
    components: Option<Components>,
    isa: Isa,
    budget: Arc<Budget>,
}

struct Node {
    source: Source,
    /// The inner word that holds its code.
    parent: usize,
    dictionary: Dictionary,
}

/// What a node gives codes to.
#[derive(Clone, Copy)]
enum Source {
    Piece { word: usize, mask: u64 },
    Inner(usize),
}

/// A block of states, with the inner words of each.
pub(crate) struct Decompressed {
    pub(crate) block: Block,
    pub(crate) inner: Vec<Column>,
}

impl Default for Decompressed {
    fn default() -> Self {
        Decompressed { block: Block::scratch(0), inner: Vec::new() }
    }
}

impl Decompressed {
    /// The states of a block, whether or not it is compressed.
    pub(crate) fn whole<'a>(&'a mut self, tree: Option<&Tree>, block: &'a Block) -> &'a Block {
        let Some(tree) = tree.filter(|_| block.is_compressed) else { return block };
        tree.decompress(tree.whole(), block.roots(), self);
        &self.block
    }
}

impl Tree {
    pub(super) fn of_components(division: Division, isa: Isa, budget: &Arc<Budget>) -> Result<Self, OutOfMemory> {
        let (words, components) = (division.base.len(), Some(Components::new(division, budget)?));
        let (all, free, budget) = (vec![u64::MAX; words], vec![FreeBits::new(0)], Arc::clone(budget));
        Ok(Tree { words, nodes: Vec::new(), free, whole: Subtree::new(&[], &all, &all), components, isa, budget })
    }

    /// If it has them, it compresses only whole states.
    #[inline(always)]
    pub(crate) fn components(&self) -> Option<&Components> {
        self.components.as_ref()
    }

    /// The width of a root.
    pub(crate) fn root_bits(&self) -> usize {
        self.components().map_or(64, |components| components.free().width() as usize)
    }

    /// Lets roots take all of a word. None changes.
    pub(super) fn widen(&mut self) {
        self.components.iter_mut().for_each(Components::widen);
    }

    /// The subtree that reads and writes every word.
    pub(crate) fn whole(&self) -> &Subtree {
        &self.whole
    }

    /// Works out the words that a subtree reads, from up to a block of roots. Other columns are left as they were.
    pub(crate) fn decompress(&self, subtree: &Subtree, roots: &[u64], decompressed: &mut Decompressed) {
        self.decode(&subtree.read, roots, decompressed);
    }

    /// The same for just the words that it writes.
    pub(crate) fn decompress_written(&self, subtree: &Subtree, roots: &[u64], decompressed: &mut Decompressed) {
        self.decode(&subtree.changed, roots, decompressed);
    }

    #[inline(never)]
    fn decode(&self, nodes: &[u32], roots: &[u64], Decompressed { block, inner }: &mut Decompressed) {
        if inner.len() != self.free.len() {
            (*block, *inner) = (Block::scratch(self.words), vec![Column::ZERO; self.free.len()]);
        }
        block.lanes = roots.len();
        inner[0].0[..roots.len()].copy_from_slice(roots);
        let (states, mut numbers) = (block.states_mut(self.words), Column::ZERO);
        with_narrow_vectors!(self.isa, |_vectors| {
            if let Some(components) = &self.components {
                components.decode(roots.len(), &inner[0], &mut numbers, states);
            }
            for Node { source, parent, dictionary } in nodes.iter().map(|&node| &self.nodes[node as usize]) {
                let (above, below) = inner.split_at_mut(parent + 1);
                let (values, mask) = match *source {
                    Source::Piece { word, mask } => (&mut states[word], mask),
                    Source::Inner(own) => (&mut below[own - parent - 1], u64::MAX),
                };
                dictionary.decode(roots.len(), &above[*parent], &mut numbers, values, mask);
            }
        });
    }

    /// Gives some lanes of `states` their roots, which go to the first rows of `inner[0]`. Returns the rows with none.
    ///
    /// It reads only the words that the subtree writes. For all others, each row of `inner` must have the codes.
    #[inline(never)]
    pub(crate) fn compress(
        &self,
        subtree: &Subtree,
        states: &[Column],
        lanes: &[u8],
        inner: &mut [Column],
    ) -> Result<LaneSet, OutOfMemory> {
        let mut coded = LaneSet::first(LANES);
        for Node { source, parent, dictionary } in subtree.written.iter().map(|&node| &self.nodes[node as usize]) {
            let (above, below) = inner.split_at_mut(parent + 1);
            let (values, lanes, mask) = match *source {
                Source::Piece { word, mask } => (&states[word], lanes, mask),
                Source::Inner(own) => (&below[own - parent - 1], first_lanes(lanes.len()), u64::MAX),
            };
            dictionary.encode(values, lanes, mask, &mut above[*parent], &mut |row, value| {
                let code = dictionary.add(value, &self.free[*parent], &self.budget)?;
                Ok(code.unwrap_or_else(|| {
                    coded.remove(row as u8);
                    0
                }))
            })?;
        }
        Ok(LaneSet::first(LANES).without(coded))
    }

    /// `compress`, for states that have no parent to inherit from.
    pub(crate) fn compress_whole(
        &self,
        states: &[Column],
        lanes: &[u8],
        inner: &mut Vec<Column>,
    ) -> Result<LaneSet, OutOfMemory> {
        inner.resize(self.free.len(), Column::ZERO);
        inner.iter_mut().for_each(|column| column.0[..lanes.len()].fill(0));
        match &self.components {
            Some(components) => components.encode(states, lanes, &mut inner[0]),
            None => self.compress(&self.whole, states, lanes, inner),
        }
    }

    /// For each word, the bits that are the same in every state that has a root, and their values.
    pub(crate) fn constant_bits(&self, constants: &mut Vec<(u64, u64)>) {
        constants.clear();
        constants.resize(self.words, (0, 0));
        for node in &self.nodes {
            if let Source::Piece { word, mask } = node.source {
                let (set, clear) = node.dictionary.bits_seen();
                constants[word] = (constants[word].0 | mask & (set ^ clear), constants[word].1 | set & !clear);
            }
        }
    }

    fn free_bits(&self) -> &[FreeBits] {
        self.components().map_or(&self.free, |components| std::slice::from_ref(components.free()))
    }

    /// Whether some value has been refused a code.
    pub(crate) fn has_overflowed(&self) -> bool {
        self.free_bits().iter().any(FreeBits::has_refused)
    }

    /// The fewest bits that any inner word has free.
    pub(crate) fn room(&self) -> u32 {
        self.free_bits().iter().map(FreeBits::len).min().unwrap_or(0)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.components().map_or_else(|| self.nodes.iter().map(|node| node.dictionary.bytes()).sum(), Components::bytes)
    }

    /// Where the lowest bits of each code lie in the root, from its least significant bit up.
    pub(super) fn root_fields(&self) -> Vec<Range<usize>> {
        let of_nodes = self.nodes.iter().filter(|node| node.parent == 0).map(|node| node.dictionary.mask());
        let masks = of_nodes.chain(self.components.iter().flat_map(Components::masks));
        masks.filter(|&mask| mask != 0).map(codes::first_run).collect()
    }

    /// Frees the tables that dictionaries have outgrown, which other threads may have been reading until now.
    pub(super) fn tidy(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.dictionary.tidy());
    }
}

#[cfg(test)]
mod tests;
