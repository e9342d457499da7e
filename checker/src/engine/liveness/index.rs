//! Finds the node of a state, mostly in one cache line.

use bytemuck::{Pod, Zeroable};

use super::nodes::{List, Node};
use super::{Context, Stop};
use crate::base::{Vectors, home, mix, prefetch};

/// How many lookups ahead a bucket is requested.
pub(super) const AHEAD: usize = 32;
const SLOTS: usize = 5;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Bucket {
    keys: [u64; SLOTS],
    nodes: [Node; SLOTS],
    /// How many keys came here. Those beyond `SLOTS` went on to the next bucket.
    arrivals: u32,
}

pub(super) struct Index(List<Bucket>);

/// An index, ready for lookups.
#[derive(Clone, Copy)]
pub(super) struct Finder<'a>(&'a [Bucket]);

/// A hash of a state, which for a state of one word is as good as the state.
#[inline(always)]
pub(super) fn key(state: impl Iterator<Item = u64>) -> u64 {
    state.fold(0, mix)
}

impl Index {
    pub(super) fn new(context: &Context, states: &[u64]) -> Result<Self, Stop> {
        let mut index = Index(List::with_capacity(0, context.budget)?);
        index.refill(context, states)?;
        Ok(index)
    }

    /// Indexes other states in the same memory.
    pub(super) fn refill(&mut self, context: &Context, states: &[u64]) -> Result<(), Stop> {
        let (words, nodes) = (context.words, states.len() / context.words);
        self.0.reset(2 * nodes / SLOTS + 1)?;
        let buckets = &mut *self.0;
        let key_of = |node: usize| key(states[node * words..][..words].iter().copied());
        for node in 0..nodes {
            context.poll(node)?;
            prefetch(&buckets[home(key_of((node + AHEAD).min(nodes - 1)), buckets.len())]);
            let key = key_of(node);
            let mut at = home(key, buckets.len());
            while buckets[at].arrivals as usize >= SLOTS {
                buckets[at].arrivals = SLOTS as u32 + 1;
                at = (at + 1) % buckets.len();
            }
            let Bucket { keys, nodes, arrivals } = &mut buckets[at];
            (keys[*arrivals as usize], nodes[*arrivals as usize]) = (key, node as Node);
            *arrivals += 1;
        }
        Ok(())
    }

    pub(super) fn finder(&self) -> Finder<'_> {
        Finder(&self.0)
    }
}

impl Finder<'_> {
    #[inline(always)]
    pub(super) fn request(self, key: u64) {
        prefetch(&self.0[home(key, self.0.len())]);
    }

    /// The node with this key that `is_it` accepts.
    #[inline(always)]
    pub(super) fn find(self, vectors: impl Vectors, key: u64, is_it: impl Fn(Node) -> bool) -> Option<Node> {
        let mut at = home(key, self.0.len());
        loop {
            let bucket = &self.0[at];
            let filled = (1 << bucket.arrivals.min(SLOTS as u32)) - 1;
            let mut matches = vectors.equal_u64(bytemuck::cast_ref(bucket), key) & filled;
            while matches != 0 {
                let node = bucket.nodes[matches.trailing_zeros() as usize];
                if is_it(node) {
                    return Some(node);
                }
                matches &= matches - 1;
            }
            if bucket.arrivals as usize <= SLOTS {
                return None;
            }
            at = if at + 1 == self.0.len() { 0 } else { at + 1 };
        }
    }
}
