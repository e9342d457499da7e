//! The lowered methods and operators of `Set` and `SparseSet`.

use std::marker::PhantomData;

use super::methods::twins;
use super::nest::unroll_within;
use super::value::TOO_WIDE;
use super::{Argument, Cx, Nest, Offset, Pair, Place, Rolled, Unlowered, Val};
use crate::state::collections::{Set, SparseSet};
use crate::state::encoding::{Bounds, Full, MAX_SET_VALUES, Packed, Range, Times, WordsOf, unroll, width};

impl<T: Packed, R: Range> Place<Set<T>, R> {
    /// The bit of an item that is in the set's range.
    #[inline(always)]
    pub(super) fn bit<const V: usize>(self, item: Val<T, R, V>) -> Offset {
        self.offset.indexed(T::rank::<R>(item.words[0]), item.is_fixed, width::<Set<T>, R>(), 1)
    }

    /// The bit of any item, and whether the set holds it.
    #[inline(always)]
    #[track_caller]
    fn find<const V: usize, const W: usize>(
        self,
        cx: &mut Cx<V>,
        words: &[u64; W],
        item: Val<T, Full, V>,
    ) -> (Offset, bool) {
        let (item, fits) = item.recoded::<R>(cx);
        self.check_room::<V, W>(cx);
        let bit = self.bit(item);
        (bit, fits & (bit.read(words, 1) != 0))
    }
}

twins! {
    impl[T: Packed] Set<T>, |this, cx, words, nest|;

    fn __lowered_twin_of_contains(item: T) -> (bool, Full) {
        let (_, held) = this.find(cx, words, item);
        cx.boolean(held)
    }
    fn __lowered_twin_of_insert(item: T) -> (bool, Full) {
        item.narrowed::<R>(cx);
        let (bit, held) = this.find(cx, words, item);
        bit.write(words, 1, 1, cx.live);
        cx.boolean(!held)
    }
    fn __lowered_twin_of_remove(item: T) -> (bool, Full) {
        let (bit, held) = this.find(cx, words, item);
        bit.write(words, 1, 0, cx.live & held);
        cx.boolean(held)
    }
    fn __lowered_twin_of_len() -> (usize, Full) {
        let (set, mut len) = (this.load(cx, words), 0);
        unroll::<WordsOf<Set<T>, R, V>>(
            #[inline(always)]
            |k| len += set.words[k].count_ones() as usize,
        );
        cx.size(len)
    }
    fn __lowered_twin_of_is_empty() -> (bool, Full) {
        let empty = this.load(cx, words).same_code(Val::ZERO);
        cx.boolean(empty)
    }
    fn __lowered_twin_of_clear() -> ((), Full) {
        let live = cx.live;
        this.put(cx, words, Val::ZERO, live);
        cx.unit()
    }
}

twins! {
    impl[T: Packed, const CAP: usize] SparseSet<T, CAP>, |this, cx, words, nest|;

    fn __lowered_twin_of_insert(item: T) -> (bool, Full) {
        let item = item.narrowed::<R>(cx);
        let is_new = this.add(cx, words, nest, item);
        cx.boolean(is_new)
    }
    fn __lowered_twin_of_remove(item: T) -> (bool, Full) {
        let found = this.channel().remove_equal(cx, words, nest, item);
        cx.boolean(found)
    }
}

impl<T: Packed, R: Range, const CAP: usize> Place<SparseSet<T, CAP>, R> {
    /// Adds an item, and returns whether it is new.
    #[inline(always)]
    #[track_caller]
    pub(super) fn add<const V: usize, const W: usize>(
        self,
        cx: &mut Cx<V>,
        words: &mut [u64; W],
        nest: impl Nest,
        item: Val<T, R, V>,
    ) -> bool {
        let is_new = !self.channel().contains(cx, words, nest, item);
        self.channel().insert_sorted(cx, words, nest, item, is_new);
        is_new
    }
}

impl<T: Packed, R: Range, const V: usize> Val<Set<T>, R, V> {
    #[inline(always)]
    fn word_by_word(mut self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        unroll::<WordsOf<Set<T>, R, V>>(
            #[inline(always)]
            |k| self.words[k] = join(self.words[k], other.words[k]),
        );
        self.fixed_if(self.is_fixed & other.is_fixed)
    }

    #[inline(always)]
    #[track_caller]
    fn union(self, cx: &mut Cx<V>, _: impl Nest, other: Self) -> Self {
        // The plain union of two such sets may have no room.
        cx.require(width::<Set<T>, R>() <= MAX_SET_VALUES, TOO_WIDE);
        self.word_by_word(other, |left, right| left | right)
    }

    /// The items that `other` holds if `held`, and else those that it does not.
    #[inline(always)]
    fn those(self, _: &mut Cx<V>, _: impl Nest, other: Self, held: bool) -> Self {
        self.word_by_word(other, |left, right| left & if held { right } else { !right })
    }

    #[inline(always)]
    fn has_any(self, cx: &mut Cx<V>, nest: impl Nest, other: Self, held: bool) -> bool {
        !self.those(cx, nest, other, held).same_code(Val::ZERO)
    }
}

impl<T: Packed, R: Range, const CAP: usize, const V: usize> Val<SparseSet<T, CAP>, R, V> {
    /// Visits each slot, with whether it holds an item.
    #[inline(always)]
    #[track_caller]
    fn each_slot(self, cx: &mut Cx<V>, nest: impl Nest, mut visit: impl FnMut(&mut Cx<V>, bool, Val<T, R, V>)) {
        let channel = self.place().channel();
        unroll_within::<_, Times<CAP>>(
            nest,
            #[inline(always)]
            |k| {
                let item = channel.items.slot(k).load(cx, &self.words);
                visit(cx, (k as u64) < channel.len(&self.words), item);
            },
        );
    }

    #[inline(always)]
    #[track_caller]
    fn union<N: Nest>(mut self, cx: &mut Cx<V>, nest: N, other: Self) -> Self {
        let live = cx.live;
        other.each_slot(
            cx,
            nest,
            #[inline(always)]
            |cx, present, item| {
                cx.live = live & present;
                self.place().add(cx, &mut self.words, N::Within::<Times<CAP>>::NEW, item);
            },
        );
        cx.live = live;
        self.fixed_if(false)
    }

    #[inline(always)]
    #[track_caller]
    fn those<N: Nest>(self, cx: &mut Cx<V>, nest: N, other: Self, held: bool) -> Self {
        let mut kept = Self::ZERO;
        self.each_slot(
            cx,
            nest,
            #[inline(always)]
            |cx, present, item| {
                let is_held = other.place().channel().contains(cx, &other.words, N::Within::<Times<CAP>>::NEW, item);
                kept.place().channel().push_if(cx, &mut kept.words, item, present & (is_held == held));
            },
        );
        kept
    }

    #[inline(always)]
    #[track_caller]
    fn has_any<N: Nest>(self, cx: &mut Cx<V>, nest: N, other: Self, held: bool) -> bool {
        let mut found = false;
        self.each_slot(
            cx,
            nest,
            #[inline(always)]
            |cx, present, item| {
                let is_held = other.place().channel().contains(cx, &other.words, N::Within::<Times<CAP>>::NEW, item);
                found |= present & (is_held == held);
            },
        );
        found
    }
}

/// The narrowest range that holds both `A` and `B`.
pub struct Hull<A, B>(PhantomData<(A, B)>);

impl<A: Range, B: Range> Range for Hull<A, B> {
    const BOUNDS: Bounds = match (A::BOUNDS, B::BOUNDS) {
        (Bounds::Within { low: a, high: b }, Bounds::Within { low: c, high: d }) => {
            Bounds::Within { low: if a < c { a } else { c }, high: if b > d { b } else { d } }
        }
        _ => Bounds::Full,
    };
}

/// An argument on its way to a method of the set at some place. Other arguments are widened, but a `Set` of integers
/// would then take hundreds of bits.
pub struct ForSet<At, Value>(Value, PhantomData<At>);

impl<At, Value, const V: usize> Unlowered<V> for ForSet<At, Value> {}

/// Stands for a set whose code is in the range `R`, in a value that says that it is widened.
pub struct InRange<S, R>(PhantomData<(S, R)>);

impl<S: Packed, R: Range, Other: Range, const V: usize> ForSet<Place<S, R>, Val<S, Other, V>> {
    /// The argument, in the range of the receiver.
    #[inline(always)]
    #[track_caller]
    pub fn widened(self, cx: &mut Cx<V>) -> Val<InRange<S, R>, Full, V> {
        Val::from_words(self.0.narrowed::<R>(cx).words)
    }
}

macro_rules! algebra {
    ($([$($generics:tt)*] $set:ty;)*) => {$(
        impl<T: Packed, R: Range, $($generics)*> Place<$set, R> {
            /// The argument of a test between two sets.
            #[inline(always)]
            pub fn compared_with<Value>(self, other: Value) -> ForSet<Self, Value> {
                ForSet(other, PhantomData)
            }
        }

        twins! {
            impl[T: Packed, $($generics)*] $set, |this, cx, words, nest|;

            fn __lowered_twin_of_is_subset(other: InRange<$set, R>) -> (bool, Full) {
                let any = this.load(cx, words).has_any(cx, nest, Val::from_words(other.words), false);
                cx.boolean(!any)
            }
            fn __lowered_twin_of_is_superset(other: InRange<$set, R>) -> (bool, Full) {
                let this = this.load(cx, words);
                let any = Val::<$set, R, V>::from_words(other.words).has_any(cx, nest, this, false);
                cx.boolean(!any)
            }
            fn __lowered_twin_of_is_disjoint(other: InRange<$set, R>) -> (bool, Full) {
                let any = this.load(cx, words).has_any(cx, nest, Val::from_words(other.words), true);
                cx.boolean(!any)
            }
        }

        algebra!(@operators [$($generics)*] $set, |cx, left, right|
            bit_or => left.union(cx, Rolled, right);
            bit_and => left.those(cx, Rolled, right, true);
            minus => left.those(cx, Rolled, right, false);
            minus_in_place => left.those(cx, Rolled, right, false);
            bit_xor => {
                let new = right.those(cx, Rolled, left, false);
                left.those(cx, Rolled, right, false).union(cx, Rolled, new)
            };
        );
    )*};
    (@operators [$($generics:tt)*] $set:ty,
        |$cx:ident, $left:ident, $right:ident| $($name:ident => $result:expr;)*) => {
        impl<T: Packed, A: Range, B: Range, const V: usize, $($generics)*> Pair<Val<$set, A, V>, Val<$set, B, V>> {$(
            #[inline(always)]
            #[track_caller]
            pub fn $name(self, $cx: &mut Cx<V>) -> Val<$set, Hull<A, B>, V> {
                let ($left, $right) = (self.0.narrowed::<Hull<A, B>>($cx), self.1.narrowed::<Hull<A, B>>($cx));
                $result
            }
        )*}
    };
}

// An operator is not told of the loops around it, so its own stay loops.
algebra! {
    [] Set<T>;
    [const CAP: usize] SparseSet<T, CAP>;
}
