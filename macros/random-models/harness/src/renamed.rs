//! Renames the parties in a value, without statepack's layouts.

use statepack::{__private::Packed, Bag, ById, Fifo, Id, Map, Seq, Set, SparseSet};

/// A type that a symmetric model may hold. All its ids are of one kind.
pub trait Renamed: Sized {
    /// The value in which party `k` is called `names[k]`.
    fn renamed(&self, names: &[usize]) -> Self;
}

/// The least of all the renamings of a value that has so many parties.
pub fn least_renaming<T: Renamed + Ord>(value: &T, parties: usize) -> T {
    fn least<T: Renamed + Ord>(value: &T, names: &mut [usize], fixed: usize) -> T {
        let later = fixed..names.len();
        let with_next = |next: usize| {
            names.swap(fixed, next);
            let found = least(value, names, fixed + 1);
            names.swap(fixed, next);
            found
        };
        later.map(with_next).min().unwrap_or_else(|| value.renamed(names))
    }
    least(value, &mut Vec::from_iter(0..parties), 0)
}

impl Renamed for bool {
    fn renamed(&self, _: &[usize]) -> Self {
        *self
    }
}

impl<const N: usize> Renamed for Id<N> {
    fn renamed(&self, names: &[usize]) -> Self {
        Id::new(names[self.index()])
    }
}

impl<T: Renamed> Renamed for Option<T> {
    fn renamed(&self, names: &[usize]) -> Self {
        self.as_ref().map(|payload| payload.renamed(names))
    }
}

impl<A: Renamed, B: Renamed> Renamed for (A, B) {
    fn renamed(&self, names: &[usize]) -> Self {
        (self.0.renamed(names), self.1.renamed(names))
    }
}

impl<T: Renamed, const N: usize> Renamed for ById<T, N> {
    fn renamed(&self, names: &[usize]) -> Self {
        let owner = |new: usize| Id::new(names.iter().position(|&name| name == new).expect("each name is given"));
        ById::from(std::array::from_fn(|new| self[owner(new)].renamed(names)))
    }
}

macro_rules! collections {
    ($($name:ident<T $(, $capacity:ident)?>)*) => {$(
        impl<T: Renamed + Packed $(, const $capacity: usize)?> Renamed for $name<T $(, $capacity)?> {
            fn renamed(&self, names: &[usize]) -> Self {
                self.iter().map(|item| item.renamed(names)).collect()
            }
        }
    )*};
}

collections!(Set<T> Fifo<T, CAP> Bag<T, CAP> Seq<T, CAP> SparseSet<T, CAP>);

impl<K: Renamed + Packed, V: Renamed + Packed, const CAP: usize> Renamed for Map<K, V, CAP> {
    fn renamed(&self, names: &[usize]) -> Self {
        self.iter().map(|(key, value)| (key.renamed(names), value.renamed(names))).collect()
    }
}
