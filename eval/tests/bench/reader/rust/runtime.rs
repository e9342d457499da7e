//! What the Rust in a prompt is compiled with: the types that the prompt explains, and the comparison with the model.
//!
//! It uses the standard library alone, so it shares no mistake with statepack and needs only `rustc`.

use std::fmt::Debug;
use std::iter::{Flatten, Peekable};
use std::ops::{Index, IndexMut};
use std::{array, io, vec};

/// The `Model` of a prompt.
pub trait Prompt: Data + Debug {
    /// One for each enabled rule and choice of its arguments.
    fn successors(&self) -> Vec<Self>;

    fn satisfies_property(&self) -> bool;
}

/// A type that a prompt uses.
pub trait Data: Copy + Ord {
    fn read(json: &mut Json) -> Self;

    /// What a parameter of this type may be.
    fn values() -> Vec<Self> {
        unimplemented!("a parameter of the type {}", std::any::type_name::<Self>())
    }
}

/// Reads a model's graph from stdin, and panics where the prompt differs.
///
/// A line is either the next state, as a JSON object, or `[state, property, [successors]]`, with states by number.
pub fn compare<Model: Prompt>() {
    let mut states = Vec::new();
    for line in io::stdin().lines().map(Result::unwrap) {
        let json = &mut Json::new(&line);
        if line.starts_with('{') {
            states.push(Model::read(json));
            assert_eq!(json.tokens.next(), None, "the fields differ in {line}");
            continue;
        }
        json.expect("[");
        let (state, is_satisfied) = (states[usize::read(json)], bool::read(json));
        let mut expected: Vec<_> = json.list::<usize>().into_iter().map(|number| states[number]).collect();
        let mut found = state.successors();
        expected.sort();
        found.sort();
        assert_eq!(found, expected, "the successors differ in {state:?}");
        assert_eq!(state.satisfies_property(), is_satisfied, "the property differs in {state:?}");
    }
}

/// A rule is called only where its guard is true.
pub fn require(guard: bool) {
    assert!(guard);
}

/// What a parameter marked `#[from]` may be.
pub fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> std::collections::BTreeSet<T> {
    items.into_iter().collect()
}

/// The words, numbers and square brackets of a line of JSON. The type that is read implies the rest.
pub struct Json<'a> {
    tokens: Peekable<vec::IntoIter<&'a str>>,
    /// Tests an integer against the `#[range]` of the field that is being read.
    pub is_in_range: fn(i128) -> bool,
}

impl<'a> Json<'a> {
    fn new(line: &'a str) -> Self {
        let mut tokens = Vec::new();
        let mut start = 0;
        for (at, mark) in line.match_indices(['{', '}', '[', ']', '"', ':', ',']) {
            tokens.extend((start < at).then(|| &line[start..at]));
            tokens.extend(matches!(mark, "[" | "]").then_some(mark));
            start = at + 1;
        }
        Json { tokens: tokens.into_iter().peekable(), is_in_range: |_| true }
    }

    pub fn token(&mut self) -> &'a str {
        self.tokens.next().expect("the fields differ")
    }

    pub fn expect(&mut self, token: &str) {
        assert_eq!(self.token(), token, "the fields differ");
    }

    fn list<T: Data>(&mut self) -> Vec<T> {
        self.expect("[");
        std::iter::from_fn(|| self.tokens.next_if_eq(&"]").is_none().then(|| T::read(self))).collect()
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Data for $integer {
            fn read(json: &mut Json) -> Self {
                let number = json.token().parse().unwrap();
                assert!((json.is_in_range)(number), "the range leaves out {number}");
                number.try_into().unwrap()
            }
        }
    )*};
}
integers!(u8, i16, usize);

impl Data for bool {
    fn read(json: &mut Json) -> Self {
        json.token().parse().unwrap()
    }

    fn values() -> Vec<Self> {
        vec![false, true]
    }
}

impl<T: Data> Data for Option<T> {
    fn read(json: &mut Json) -> Self {
        json.tokens.next_if_eq(&"null").is_none().then(|| T::read(json))
    }
}

impl<T: Data, const N: usize> Data for [T; N] {
    fn read(json: &mut Json) -> Self {
        json.list()[..].try_into().unwrap()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id<const N: usize>(usize);

pub type ById<T, const N: usize> = [T; N];

impl<const N: usize> Data for Id<N> {
    fn read(json: &mut Json) -> Self {
        Self::values()[usize::read(json)]
    }

    fn values() -> Vec<Self> {
        (0..N).map(Id).collect()
    }
}

impl<T, const N: usize> Index<Id<N>> for [T] {
    type Output = T;

    fn index(&self, id: Id<N>) -> &T {
        &self[id.0]
    }
}

impl<T, const N: usize> IndexMut<Id<N>> for [T] {
    fn index_mut(&mut self, id: Id<N>) -> &mut T {
        &mut self[id.0]
    }
}

/// At most `N` items, with the empty places last. It is an array because a prompt may copy a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Collection<T, const N: usize, const SORTED: bool, const DISTINCT: bool>([Option<T>; N]);

pub type Fifo<T, const N: usize> = Collection<T, N, false, false>;
pub type Bag<T, const N: usize> = Collection<T, N, true, false>;
/// A set that outgrows this capacity panics, and so fails the comparison.
pub type Set<T> = Collection<T, 10, true, true>;

impl<T: Data, const N: usize, const SORTED: bool, const DISTINCT: bool> Collection<T, N, SORTED, DISTINCT> {
    pub fn new() -> Self {
        Collection([None; N])
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map_while(Option::as_ref)
    }

    pub fn len(&self) -> usize {
        self.iter().count()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn is_full(&self) -> bool {
        self.len() == N
    }

    pub fn contains(&self, item: &T) -> bool {
        self.0.contains(&Some(*item))
    }

    pub fn remove(&mut self, item: &T) -> bool {
        let Some(at) = self.iter().position(|held| held == item) else { return false };
        self.0[at] = None;
        self.0[at..].rotate_left(1);
        true
    }

    pub fn clear(&mut self) {
        *self = Self::new();
    }

    fn add(&mut self, item: T) {
        let last = self.len();
        self.0[last] = Some(item);
        if SORTED {
            self.0[..=last].sort();
        }
    }
}

impl<T: Data, const N: usize> Fifo<T, N> {
    pub fn push(&mut self, item: T) {
        self.add(item);
    }

    pub fn peek(&self) -> Option<&T> {
        self.iter().next()
    }

    pub fn pop(&mut self) -> Option<T> {
        self.peek().copied().inspect(|front| _ = self.remove(front))
    }
}

impl<T: Data, const N: usize> Bag<T, N> {
    pub fn insert(&mut self, item: T) {
        self.add(item);
    }
}

impl<T: Data> Set<T> {
    pub fn insert(&mut self, item: T) -> bool {
        let is_new = !self.contains(&item);
        if is_new {
            self.add(item);
        }
        is_new
    }
}

impl<T, const N: usize, const SORTED: bool, const DISTINCT: bool> IntoIterator for Collection<T, N, SORTED, DISTINCT> {
    type Item = T;
    type IntoIter = Flatten<array::IntoIter<Option<T>, N>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter().flatten()
    }
}

impl<T: Data, const N: usize, const SORTED: bool, const DISTINCT: bool> Data for Collection<T, N, SORTED, DISTINCT> {
    fn read(json: &mut Json) -> Self {
        let mut collection = Self::new();
        json.list().into_iter().for_each(|item| collection.add(item));
        collection
    }
}
