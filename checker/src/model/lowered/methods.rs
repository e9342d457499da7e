//! The lowered twins of std's methods on integers, `bool`, `Option` and arrays.
//!
//! A twin is named `__lowered_twin_of_` and the method's name, as the macro names those of helpers.

use super::arithmetic::{Int, Wide, divide, less};
use super::nest::unroll_within;
use super::proofs::{COERCED, RIVAL, is_same};
use super::{Cx, Nest, Offset, Pair, Place, Val};
use crate::state::collections::Id;
use crate::state::encoding::{Full, Packed, Range, Times, UpTo, Within, bits};

/// What a parameter of type `T` accepts: any value, so that the call compiles even where Rust coerces the argument.
pub trait Argument<T, const V: usize> {
    /// The argument. It gives up on one that is no `T`.
    fn received(self, cx: &mut Cx<V>) -> Val<T, Full, V>;
}

impl<T, U, R, const V: usize> Argument<T, V> for Val<U, R, V> {
    #[inline(always)]
    #[track_caller]
    fn received(self, cx: &mut Cx<V>) -> Val<T, Full, V> {
        let is_right = is_same::<(T, Full), (U, R)>();
        if !is_right {
            cx.give_up_on::<U>(COERCED);
        }
        Val::from_words(if is_right { self.words } else { [0; V] }).fixed_if(self.is_fixed)
    }
}

/// Writes twins with the signature that call sites expect. `this` is the receiver's place within `words`.
macro_rules! twins {
    (
        impl[$($generics:tt)*] $type:ty, |$this:ident, $cx:ident, $words:ident, $nest:ident|;
        $(fn $name:ident($($argument:ident: $argument_type:ty),*) -> ($result:ty, $range:ty) $body:block)*
    ) => {
        impl<R: Range, $($generics)*> Place<$type, R> {$(
            #[inline(always)]
            #[track_caller]
            #[allow(unused_variables, reason = "not every twin needs the masks, the words or the loops around it")]
            pub fn $name<const V: usize, const W: usize>(
                &self,
                $cx: &mut Cx<V>,
                $words: &mut [u64; W],
                _: Offset,
                $nest: impl Nest,
                ($($argument,)*): ($(impl Argument<$argument_type, V>,)*),
            ) -> Val<$result, $range, V> {
                let ($this, $($argument,)*) = (*self, $($argument.received($cx),)*);
                $body
            }
        )*}
    };
}
pub(super) use twins;

impl<T: Int, R: Range> Place<T, R> {
    #[inline(always)]
    fn number<const V: usize, const W: usize>(self, cx: &mut Cx<V>, words: &[u64; W]) -> i64 {
        self.load(cx, words).number()
    }
}

#[inline(always)]
fn choose<T: Int, const V: usize>(condition: bool, yes: i64, no: i64) -> Val<T, Full, V> {
    Wide::new(bits::select(condition, yes as u64, no as u64) as i64).wrapped()
}

/// The result, or on overflow the highest value if `upward` and else the lowest.
#[inline(always)]
fn saturated<T: Int, const V: usize>(result: Wide<T>, upward: bool) -> Val<T, Full, V> {
    choose(upward, T::MAX, T::MIN).or_else(result.overflowed(), result.wrapped())
}

#[inline(always)]
fn unless_overflowed<T: Int, const V: usize>(cx: &mut Cx<V>, result: Wide<T>) -> Val<Option<T>, Full, V> {
    result.wrapped().some_if(cx, !result.overflowed())
}

twins! {
    impl[T: Int] T, |this, cx, words, nest|;

    fn __lowered_twin_of_min(other: T) -> (T, Full) {
        let (a, b) = (this.number(cx, words), other.number());
        choose(less::<T>(a, b), a, b)
    }
    fn __lowered_twin_of_max(other: T) -> (T, Full) {
        let (a, b) = (this.number(cx, words), other.number());
        choose(less::<T>(a, b), b, a)
    }
    fn __lowered_twin_of_abs() -> (T, Full) {
        let a = this.number(cx, words);
        cx.require(T::SIGNED, RIVAL);
        cx.fault_if(a == T::MIN);
        choose(a < 0, a.wrapping_neg(), a)
    }
    fn __lowered_twin_of_abs_diff(other: T) -> (T::Unsigned, Full) {
        let (a, b) = (this.number(cx, words), other.number());
        choose(less::<T>(a, b), b.wrapping_sub(a), a.wrapping_sub(b))
    }
    fn __lowered_twin_of_wrapping_add(other: T) -> (T, Full) {
        Wide::sum(this.number(cx, words), other.number()).wrapped()
    }
    fn __lowered_twin_of_wrapping_sub(other: T) -> (T, Full) {
        Wide::difference(this.number(cx, words), other.number()).wrapped()
    }
    fn __lowered_twin_of_wrapping_mul(other: T) -> (T, Full) {
        Wide::product(this.number(cx, words), other.number()).wrapped()
    }
    fn __lowered_twin_of_wrapping_neg() -> (T, Full) {
        Wide::difference(0, this.number(cx, words)).wrapped()
    }
    fn __lowered_twin_of_wrapping_shl(by: u32) -> (T, Full) {
        this.load(cx, words).wrapping_left(by.number())
    }
    fn __lowered_twin_of_wrapping_shr(by: u32) -> (T, Full) {
        this.load(cx, words).wrapping_right(by.number())
    }
    fn __lowered_twin_of_saturating_add(other: T) -> (T, Full) {
        saturated(Wide::sum(this.number(cx, words), other.number()), !T::SIGNED | (other.number() > 0))
    }
    fn __lowered_twin_of_saturating_sub(other: T) -> (T, Full) {
        saturated(Wide::difference(this.number(cx, words), other.number()), T::SIGNED & (other.number() < 0))
    }
    fn __lowered_twin_of_checked_add(other: T) -> (Option<T>, Full) {
        let sum = Wide::sum(this.number(cx, words), other.number());
        unless_overflowed(cx, sum)
    }
    fn __lowered_twin_of_checked_sub(other: T) -> (Option<T>, Full) {
        let difference = Wide::difference(this.number(cx, words), other.number());
        unless_overflowed(cx, difference)
    }
    fn __lowered_twin_of_rem_euclid(other: T) -> (T, Full) {
        let (a, b) = (this.number(cx, words), other.number());
        let remainder = divide::<T, V>(cx, a, b).1;
        choose(T::SIGNED & (remainder < 0), remainder.wrapping_add(b.wrapping_abs()), remainder)
    }
    fn __lowered_twin_of_div_euclid(other: T) -> (T, Full) {
        let (a, b) = (this.number(cx, words), other.number());
        let (quotient, remainder) = divide::<T, V>(cx, a, b);
        choose(T::SIGNED & (remainder < 0), quotient.wrapping_sub(b.signum()), quotient)
    }
    fn __lowered_twin_of_is_multiple_of(other: T) -> (bool, Full) {
        let a = this.number(cx, words);
        let remainder = divide::<T, V>(cx, a, other.number()).1;
        cx.require(!T::SIGNED, RIVAL);
        cx.boolean(remainder == 0)
    }
    fn __lowered_twin_of_count_ones() -> (u32, Within<0, 64>) {
        Val::from_word((this.number(cx, words) as u64 & bits::mask(T::BITS as usize)).count_ones().into())
    }
}

twins! {
    impl[const N: usize] Id<N>, |this, cx, words, nest|;

    fn __lowered_twin_of_index() -> (usize, UpTo<N>) {
        if N > 1 {
            cx.note_bias("a call of `index`");
        }
        let id = this.load(cx, words);
        Val::from_words(id.words).fixed_if(id.is_fixed)
    }
}

twins! {
    impl[T: Packed] Option<T>, |this, cx, words, nest|;

    fn __lowered_twin_of_is_some() -> (bool, Full) {
        cx.boolean(this.offset.read(words, 1) != 0)
    }
    fn __lowered_twin_of_is_none() -> (bool, Full) {
        cx.boolean(this.offset.read(words, 1) == 0)
    }
    fn __lowered_twin_of_unwrap() -> (T, R) {
        cx.fault_if(this.offset.read(words, 1) == 0);
        this.payload().load(cx, words)
    }
    fn __lowered_twin_of_unwrap_or(other: T) -> (T, Full) {
        this.payload().load(cx, words).widened(cx).or_else(this.offset.read(words, 1) != 0, other)
    }
    fn __lowered_twin_of_or(other: Option<T>) -> (Option<T>, Full) {
        this.load(cx, words).widened(cx).or_else(this.offset.read(words, 1) != 0, other)
    }
    fn __lowered_twin_of_take() -> (Option<T>, R) {
        let (old, live) = (this.load(cx, words), cx.live);
        this.put(cx, words, Val::ZERO, live);
        old
    }
    fn __lowered_twin_of_replace(payload: T) -> (Option<T>, R) {
        let (old, live) = (this.load(cx, words), cx.live);
        Pair(this, payload.some(cx)).store(cx, words, live);
        old
    }
    fn __lowered_twin_of_as_ref() -> (Option<T>, R) {
        this.load(cx, words)
    }
    fn __lowered_twin_of_copied() -> (Option<T>, R) {
        this.load(cx, words)
    }
    fn __lowered_twin_of_cloned() -> (Option<T>, R) {
        this.load(cx, words)
    }
}

twins! {
    impl[T: Packed, const N: usize] [T; N], |this, cx, words, nest|;

    fn __lowered_twin_of_len() -> (usize, UpTo<N>) {
        Val::from_word(N as u64)
    }
    fn __lowered_twin_of_is_empty() -> (bool, Full) {
        cx.boolean(N == 0)
    }
    fn __lowered_twin_of_contains(item: T) -> (bool, Full) {
        let found = this.holds_among(cx, words, nest, item, N as u64);
        cx.boolean(found)
    }
    fn __lowered_twin_of_fill(item: T) -> ((), Full) {
        let (filled, live) = (item.narrowed::<R>(cx).repeated::<N>(cx), cx.live);
        this.put(cx, words, filled, live);
        cx.unit()
    }
}

impl<T: Packed, R: Range, const N: usize> Place<[T; N], R> {
    /// Whether `item` is among the first `len`.
    #[inline(always)]
    #[track_caller]
    pub(super) fn holds_among<S: Range, const V: usize, const W: usize>(
        self,
        cx: &mut Cx<V>,
        words: &[u64; W],
        nest: impl Nest,
        item: Val<T, S, V>,
        len: u64,
    ) -> bool {
        let (item, fits) = item.recoded::<R>(cx);
        let mut found = false;
        unroll_within::<_, Times<N>>(
            nest,
            #[inline(always)]
            |k| found |= ((k as i64) < len as i64) & self.slot(k).load(cx, words).same_code(item),
        );
        found & fits
    }
}
