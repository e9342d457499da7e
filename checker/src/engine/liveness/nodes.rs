//! Sets and lists of the nodes of a graph.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bytemuck::Pod;

use crate::base::{Budget, Line, OutOfMemory, Pages, filled};
use crate::state::encoding::bits::ones;

/// The number of a state. Those nearer to an initial state have lower numbers.
pub(super) type Node = u32;

/// A bit for each node, and one that is never set for the node that stands for all states outside the graph.
#[derive(Clone)]
pub(super) struct NodeSet(Vec<u64>);

impl NodeSet {
    pub(super) fn empty(nodes: usize) -> Result<Self, OutOfMemory> {
        Ok(NodeSet(filled(0, nodes / 64 + 1)?))
    }

    #[inline(always)]
    pub(super) fn contains(&self, node: Node) -> bool {
        self.0[node as usize / 64] >> (node % 64) & 1 != 0
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, node: Node) {
        self.0[node as usize / 64] |= 1 << (node % 64);
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, node: Node) {
        self.0[node as usize / 64] &= !(1 << (node % 64));
    }

    pub(super) fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Node> {
        self.0.iter().enumerate().flat_map(|(k, &word)| ones(word).map(move |bit| (64 * k + bit) as Node))
    }

    /// The lowest member that is at least `node`.
    #[inline]
    pub(super) fn first_from(&self, node: Node) -> Option<Node> {
        let (mut k, mut mask) = (node as usize / 64, u64::MAX << (node % 64));
        while self.0.get(k)? & mask == 0 {
            (k, mask) = (k + 1, u64::MAX);
        }
        Some(64 * k as Node + (self.0[k] & mask).trailing_zeros())
    }

    /// The highest member that is less than `node`.
    #[inline]
    pub(super) fn last_before(&self, node: Node) -> Option<Node> {
        let (mut k, mut mask) = (node as usize / 64, !(u64::MAX << (node % 64)));
        while self.0[k] & mask == 0 {
            (k, mask) = (k.checked_sub(1)?, u64::MAX);
        }
        Some(64 * k as Node + (self.0[k] & mask).ilog2())
    }

    pub(super) fn intersect(&mut self, other: &NodeSet) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word &= other);
    }

    pub(super) fn subtract(&mut self, other: &NodeSet) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word &= !other);
    }
}

/// A vector on huge pages, paid for from the budget.
pub(super) struct List<T> {
    pages: Pages,
    len: usize,
    budget: Arc<Budget>,
    of: PhantomData<T>,
}

impl<T: Pod> List<T> {
    pub(super) fn zeroed(len: usize, budget: &Arc<Budget>) -> Result<Self, OutOfMemory> {
        Ok(List { len, ..Self::with_capacity(len, budget)? })
    }

    pub(super) fn with_capacity(capacity: usize, budget: &Arc<Budget>) -> Result<Self, OutOfMemory> {
        let mut list = List { pages: Pages::EMPTY, len: 0, budget: Arc::clone(budget), of: PhantomData };
        list.reserve(capacity.max(1))?;
        Ok(list)
    }

    pub(super) fn extend(&mut self, items: &[T]) -> Result<(), OutOfMemory> {
        let len = self.len + items.len();
        if len > self.pages.view::<T>().len() {
            self.reserve(len + len / 8)?;
        }
        self.pages.view_mut()[self.len..len].copy_from_slice(items);
        self.len = len;
        Ok(())
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// Makes it `len` zeros.
    pub(super) fn reset(&mut self, len: usize) -> Result<(), OutOfMemory> {
        let held = self.pages.view_mut::<T>();
        let reused = len.min(held.len());
        bytemuck::fill_zeroes(&mut held[..reused]);
        if len > reused {
            self.reserve(len)?;
        }
        self.len = len;
        Ok(())
    }

    fn reserve(&mut self, capacity: usize) -> Result<(), OutOfMemory> {
        self.pages.extend_to(capacity.div_ceil(size_of::<Line>() / size_of::<T>()), &self.budget)
    }
}

impl<T: Pod> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.pages.view()[..self.len]
    }
}

impl<T: Pod> DerefMut for List<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.pages.view_mut()[..self.len]
    }
}
