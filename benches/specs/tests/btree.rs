//! A B-tree with get, insert and update, by Lorin Hochstein.
//!
//! Ported from tlaplus/Examples: `btree/btree.tla` with `MCbtree.cfg`.

use std::collections::BTreeSet;

use statepack::prelude::*;

const NODES: usize = 8;
const KEYS: usize = 4;
const MAX_OCCUPANCY: usize = 2;

#[protocol]
enum Value {
    X,
    Y,
    Z,
}

#[protocol]
enum Request {
    Get(#[range(0..KEYS)] usize),
    Insert(#[range(0..KEYS)] usize, Value),
    Update(#[range(0..KEYS)] usize, Value),
}

#[protocol]
enum Reply {
    Found(Value),
    Missing,
    Ok,
    Error,
}

#[protocol]
enum Phase {
    Ready,
    GetValue,
    FindLeaf,
    WhichToSplit,
    AddToLeaf,
    SplitLeaf,
    SplitInner,
    SplitRootLeaf,
    SplitRootInner,
    UpdateLeaf,
}

#[protocol]
struct Node {
    inner: bool,
    #[range(0..KEYS)]
    keys: Set<usize>,
    #[range(0..NODES)]
    children: [Option<usize>; KEYS],
    #[range(0..NODES)]
    last: Option<usize>,
    values: [Option<Value>; KEYS],
}

#[protocol]
struct Tree {
    nodes: [Node; NODES],
    #[range(0..NODES)]
    root: usize,
    #[range(0..NODES)]
    focus: Option<usize>,
    /// A stack: the next node to split is the last.
    #[range(0..NODES)]
    to_split: Fifo<usize, 4>,
    request: Option<Request>,
    reply: Option<Reply>,
    phase: Phase,
}

impl Request {
    fn key(self) -> usize {
        match self {
            Request::Get(key) | Request::Insert(key, _) | Request::Update(key, _) => key,
        }
    }
}

impl Node {
    fn is_full(&self) -> bool {
        self.keys.len() == MAX_OCCUPANCY
    }

    fn child_for(&self, key: usize) -> usize {
        match self.keys.iter().filter(|&k| k > key).min() {
            Some(k) => self.children[k].unwrap(),
            None => self.last.unwrap(),
        }
    }

    fn pivot(&self) -> usize {
        let mut keys: Vec<usize> = self.keys.iter().collect();
        keys.sort();
        keys[keys.len() / 2]
    }
}

#[protocol]
impl Tree {
    #[init]
    fn init() -> Self {
        Self::default()
    }

    fn key(&self) -> usize {
        self.request.unwrap().key()
    }

    fn leaf_for(&self, key: usize) -> usize {
        let mut n = self.root;
        while self.nodes[n].inner {
            n = self.nodes[n].child_for(key);
        }
        n
    }

    fn free_nodes(&self) -> Vec<usize> {
        (0..NODES).filter(|&n| !self.nodes[n].inner && self.nodes[n].keys.is_empty()).collect()
    }

    fn parent(&self, n: usize) -> usize {
        self.nodes.iter().position(|p| p.last == Some(n) || p.children.contains(&Some(n))).unwrap()
    }

    fn next_to_split(&self) -> usize {
        *self.to_split.iter().last().unwrap()
    }

    fn begin(&mut self, request: Request, phase: Phase) {
        self.request = Some(request);
        self.reply = None;
        self.phase = phase;
    }

    fn finish(&mut self, reply: Reply) {
        self.reply = Some(reply);
        self.phase = Phase::Ready;
    }

    /// Moves the upper half of a leaf to a free node, and returns the pivot.
    fn halve_leaf(&mut self, left: usize, right: usize) -> usize {
        let pivot = self.nodes[left].pivot();
        let upper: Vec<usize> = self.nodes[left].keys.iter().filter(|&k| k >= pivot).collect();
        for k in upper {
            self.nodes[left].keys.remove(&k);
            self.nodes[right].keys.insert(k);
            self.nodes[right].values[k] = self.nodes[left].values[k].take();
        }
        self.focus = Some(if self.key() < pivot { left } else { right });
        pivot
    }

    fn grow(&mut self, root: usize, left: usize, pivot: usize, right: usize) {
        self.root = root;
        let node = &mut self.nodes[root];
        node.inner = true;
        node.keys.insert(pivot);
        node.children[pivot] = Some(left);
        node.last = Some(right);
    }

    #[rule(when = self.phase == Phase::Ready)]
    fn get(&mut self, #[range(0..KEYS)] key: usize) {
        self.begin(Request::Get(key), Phase::GetValue);
    }

    #[rule(when = self.phase == Phase::Ready)]
    fn insert(&mut self, #[range(0..KEYS)] key: usize, value: Value) {
        self.begin(Request::Insert(key, value), Phase::FindLeaf);
    }

    #[rule(when = self.phase == Phase::Ready)]
    fn update(&mut self, #[range(0..KEYS)] key: usize, value: Value) {
        self.begin(Request::Update(key, value), Phase::UpdateLeaf);
        self.focus = Some(self.leaf_for(key));
    }

    #[rule(when = self.phase == Phase::GetValue)]
    fn get_value(&mut self) {
        let key = self.key();
        let leaf = &self.nodes[self.leaf_for(key)];
        let reply = if leaf.keys.contains(&key) { Reply::Found(leaf.values[key].unwrap()) } else { Reply::Missing };
        self.finish(reply);
    }

    #[rule(when = self.phase == Phase::UpdateLeaf)]
    fn update_leaf(&mut self) {
        let Some(Request::Update(key, value)) = self.request else { unreachable!() };
        let leaf = &mut self.nodes[self.focus.take().unwrap()];
        if leaf.keys.contains(&key) {
            leaf.values[key] = Some(value);
            self.finish(Reply::Ok);
        } else {
            self.finish(Reply::Error);
        }
    }

    #[rule(when = self.phase == Phase::FindLeaf)]
    fn find_leaf(&mut self) {
        let leaf = self.leaf_for(self.key());
        self.focus = Some(leaf);
        self.to_split.clear();
        if self.nodes[leaf].is_full() {
            self.to_split.push(leaf);
            self.phase = Phase::WhichToSplit;
        } else {
            self.phase = Phase::AddToLeaf;
        }
    }

    #[rule(when = self.phase == Phase::WhichToSplit)]
    fn which_to_split(&mut self) {
        let n = self.next_to_split();
        let inner = self.nodes[n].inner;
        if n == self.root {
            self.phase = if inner { Phase::SplitRootInner } else { Phase::SplitRootLeaf };
        } else if self.nodes[self.parent(n)].is_full() {
            self.to_split.push(self.parent(n));
        } else {
            self.phase = if inner { Phase::SplitInner } else { Phase::SplitLeaf };
        }
    }

    #[rule(when = self.phase == Phase::AddToLeaf)]
    fn add_to_leaf(&mut self) {
        let Some(Request::Insert(key, value)) = self.request else { unreachable!() };
        let leaf = &mut self.nodes[self.focus.unwrap()];
        if leaf.keys.insert(key) {
            leaf.values[key] = Some(value);
            self.finish(Reply::Ok);
        } else {
            self.finish(Reply::Error);
        }
    }

    #[rule(when = self.phase == Phase::SplitLeaf && !self.free_nodes().is_empty())]
    fn split_leaf(&mut self) {
        let (left, right) = (self.next_to_split(), self.free_nodes()[0]);
        let pivot = self.halve_leaf(left, right);
        let parent = self.parent(left);
        let parent = &mut self.nodes[parent];
        let link = if parent.last == Some(left) {
            &mut parent.last
        } else {
            parent.children.iter_mut().find(|child| **child == Some(left)).unwrap()
        };
        *link = Some(right);
        parent.keys.insert(pivot);
        parent.children[pivot] = Some(left);
        self.phase = Phase::AddToLeaf;
    }

    #[rule(when = self.phase == Phase::SplitRootLeaf && self.free_nodes().len() >= 2)]
    fn split_root_leaf(&mut self) {
        let (left, free) = (self.next_to_split(), self.free_nodes());
        let pivot = self.halve_leaf(left, free[0]);
        self.grow(free[1], left, pivot, free[0]);
        self.phase = Phase::AddToLeaf;
    }

    #[rule(when = self.phase == Phase::SplitRootInner && self.free_nodes().len() >= 2)]
    fn split_root_inner(&mut self) {
        let (left, free) = (self.next_to_split(), self.free_nodes());
        let (old, right) = (self.nodes[left], free[0]);
        let pivot = old.pivot();
        self.nodes[left].keys = old.keys.iter().filter(|&k| k < pivot).collect();
        self.nodes[left].last = old.children[pivot];
        self.nodes[right].inner = true;
        self.nodes[right].last = old.last;
        for k in old.keys.iter().filter(|&k| k > pivot) {
            self.nodes[right].keys.insert(k);
            self.nodes[right].children[k] = self.nodes[left].children[k].take();
        }
        self.grow(free[1], left, pivot, right);
        self.to_split.clear();
        self.phase = Phase::AddToLeaf;
    }

    #[always]
    fn only_inner_nodes_have_a_last_child(&self) -> bool {
        self.nodes.iter().all(|node| node.inner == node.last.is_some())
    }

    #[always]
    fn keys_are_ordered(&self) -> bool {
        self.nodes.iter().filter(|node| node.inner).all(|node| {
            node.keys.iter().all(|k| self.nodes[node.children[k].unwrap()].keys.iter().all(|below| below < k))
        })
    }

    #[always]
    fn keys_in_leaves_are_unique(&self) -> bool {
        let mut seen = BTreeSet::new();
        self.nodes.iter().filter(|node| !node.inner).flat_map(|node| node.keys.iter()).all(|k| seen.insert(k))
    }

    #[always]
    fn free_nodes_remain(&self) -> bool {
        !self.free_nodes().is_empty()
    }

    #[terminal]
    fn no_deadlock(&self) -> bool {
        false
    }
}

#[test]
fn matches_tlc() {
    let report = Checker::<Tree>::new().threads(1).run().unwrap();
    println!("states={}", report.states());
    report.assert_holds();
    assert_eq!(report.states(), 374_727);
}
