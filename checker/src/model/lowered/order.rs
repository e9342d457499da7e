//! `<`, and the order that `min` and `max` go by.

use super::{Cx, Discriminant, Pair, Place, Val};
use crate::state::encoding::compound::part_offset;
use crate::state::encoding::{Bounds, Full, Layout, Packed, Range};

/// A type whose `<` is lowered.
pub trait Ordered: Packed {
    /// Whether every enum in it derives its order.
    const IS_DERIVED: bool;

    /// `a < b`.
    fn less<A: Range, B: Range, const V: usize>(cx: &mut Cx<V>, a: Val<Self, A, V>, b: Val<Self, B, V>) -> bool;
}

impl<T: Discriminant> Ordered for T {
    const IS_DERIVED: bool = T::ORDERED;

    #[inline(always)]
    fn less<A: Range, B: Range, const V: usize>(_: &mut Cx<V>, a: Val<T, A, V>, b: Val<T, B, V>) -> bool {
        let (a, b) = (T::discriminant::<A>(a.words[0]), T::discriminant::<B>(b.words[0]));
        if T::UNSIGNED_64 { (a as u64) < b as u64 } else { a < b }
    }
}

impl<T: Ordered> Ordered for Option<T> {
    const IS_DERIVED: bool = T::IS_DERIVED;

    #[inline(always)]
    #[track_caller]
    fn less<A: Range, B: Range, const V: usize>(cx: &mut Cx<V>, a: Val<Self, A, V>, b: Val<Self, B, V>) -> bool {
        let ((has_a, a), (has_b, b)) = (a.unwrapped(cx), b.unwrapped(cx));
        has_b & (!has_a | T::less(cx, a, b))
    }
}

/// Implements each tuple, given its parts last to first. An earlier part that differs overrules them all.
macro_rules! tuples {
    ($($tuple:ty => $($part:ident $position:literal)*;)*) => {$(
        impl<$($part: Ordered),*> Ordered for $tuple {
            const IS_DERIVED: bool = true $(& $part::IS_DERIVED)*;

            #[inline(always)]
            #[track_caller]
            fn less<A: Range, B: Range, const V: usize>(cx: &mut Cx<V>, a: Val<Self, A, V>, b: Val<Self, B, V>) -> bool {
                let mut less = false;
                $(
                    let left = Place::<$part, A>::at(a.place().offset.plus(part_offset::<Self, A, $position>()));
                    let right = Place::<$part, B>::at(b.place().offset.plus(part_offset::<Self, B, $position>()));
                    let (left, right) = (left.load(cx, &a.words), right.load(cx, &b.words));
                    less = $part::less(cx, left, right) | (less & !$part::less(cx, right, left));
                )*
                less
            }
        }
    )*};
}

tuples! {
    (P, Q) => Q 1 P 0;
    (P, Q, R) => R 2 Q 1 P 0;
    (P, Q, R, S) => S 3 R 2 Q 1 P 0;
}

impl<T: Ordered, A: Range, B: Range, const V: usize> Pair<Val<T, A, V>, Val<T, B, V>> {
    /// `<`.
    #[inline(always)]
    #[track_caller]
    pub fn less(self, cx: &mut Cx<V>) -> bool {
        cx.require(T::IS_DERIVED, "an order that is not derived");
        if const { T::LAYOUT.has_parties() } {
            cx.note_bias("an order on `Id`s");
        }
        T::less(cx, self.0, self.1)
    }
}

impl<T: Discriminant + Ord, A: Range, B: Range, const V: usize> Pair<Val<T, A, V>, Val<T, B, V>> {
    /// `<` as `min` and `max` see it. They go by `Ord`, which may be written by hand beside a derived `PartialOrd`.
    #[inline(always)]
    #[track_caller]
    pub fn precedes(self, cx: &mut Cx<V>) -> bool {
        let codes = [self.0.words[0], self.1.words[0]];
        let less = self.less(cx);
        if const { matches!(T::LAYOUT, Layout::Enum(_)) && T::ORDERED } {
            // A dead path may hold a code that is no variant.
            let variant = |code: u64| T::unpack::<Full>(&[code.min(const { T::LAYOUT.count(Bounds::Full) } - 1)], 0);
            let order = variant(codes[0]).cmp(&variant(codes[1]));
            cx.escape_if((order.is_lt() != less) | (order.is_eq() != (codes[0] == codes[1])));
        }
        less
    }
}
