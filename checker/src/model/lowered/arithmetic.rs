//! Operators and casts on integers of up to 64 bits, all worked in 64 bits so that vector lanes keep one width.

use std::marker::PhantomData;

use super::{Cx, Pair, Val, Witness};
use crate::state::collections::Id;
use crate::state::encoding::{Bounds, Full, Layout, Packed, Range, bits};

/// An integer type of at most 64 bits.
pub trait Int: Packed {
    /// The unsigned type of the same width.
    type Unsigned: Int;
    const BITS: u32;
    const MIN: i64;
    /// `u64::MAX` is -1 here.
    const MAX: i64;
    const SIGNED: bool = Self::MIN != 0;
}

/// A type whose values are numbers to `as`, and perhaps to `<`.
pub trait Discriminant: Packed {
    /// Whether `<` compares those numbers. Of an enum that is known only if it derives `PartialOrd`.
    const ORDERED: bool = true;
    /// Whether the number is a `u64`, rather than an `i64`.
    const UNSIGNED_64: bool = false;

    /// The number of the value that has this code in the range `R`.
    #[inline(always)]
    fn discriminant<R: Range>(code: u64) -> i64 {
        Val::<Self, R, 1>::from_word(code).number()
    }
}

macro_rules! ints {
    ($($int:ty => $unsigned:ty),*) => {$(
        impl Int for $int {
            type Unsigned = $unsigned;
            const BITS: u32 = <$int>::BITS;
            const MIN: i64 = <$int>::MIN as i64;
            const MAX: i64 = <$int>::MAX as i64;
        }

        impl Discriminant for $int {
            const UNSIGNED_64: bool = <$int>::BITS == 64 && <$int>::MIN == 0;
        }
    )*};
}

ints!(u8 => u8, u16 => u16, u32 => u32, u64 => u64, usize => usize);
ints!(i8 => u8, i16 => u16, i32 => u32, i64 => u64, isize => usize);

impl Discriminant for bool {}

impl<const N: usize> Discriminant for Id<N> {}

/// The range that a `T` in `R` has after a cast to `U`: its own if that fits, so that loops over it stay short.
pub struct Cast<T, R, U>(PhantomData<(T, R, U)>);

impl<T: Packed, R: Range, U: Int> Range for Cast<T, R, U> {
    const BOUNDS: Bounds = {
        let ((low, high), (min, max)) = (T::LAYOUT.limits(R::BOUNDS), U::LAYOUT.limits(Bounds::Full));
        let is_int = matches!(T::LAYOUT, Layout::Int { .. });
        if is_int && min <= low && high <= max { Bounds::Within { low, high } } else { Bounds::Full }
    };
}

/// The result of an operation before it is checked or cut to size.
#[derive(Clone, Copy)]
pub(super) struct Wide<T> {
    number: i64,
    /// Whether even 64 bits were too few.
    carried: bool,
    of: PhantomData<T>,
}

impl<T: Int> Wide<T> {
    #[inline(always)]
    pub fn new(number: i64) -> Self {
        Self { number, carried: false, of: PhantomData }
    }

    #[inline(always)]
    fn carrying(number: i64, signed: bool, unsigned: bool) -> Self {
        Self { carried: (T::BITS == 64) & if T::SIGNED { signed } else { unsigned }, ..Self::new(number) }
    }

    #[inline(always)]
    pub fn sum(a: i64, b: i64) -> Self {
        let sum = a.wrapping_add(b);
        Self::carrying(sum, (a ^ sum) & (b ^ sum) < 0, (sum as u64) < a as u64)
    }

    #[inline(always)]
    pub fn difference(a: i64, b: i64) -> Self {
        let difference = a.wrapping_sub(b);
        Self::carrying(difference, (a ^ b) & (a ^ difference) < 0, (a as u64) < b as u64)
    }

    #[inline(always)]
    pub fn product(a: i64, b: i64) -> Self {
        Self::carrying(a.wrapping_mul(b), a.overflowing_mul(b).1, (a as u64).overflowing_mul(b as u64).1)
    }

    #[inline(always)]
    fn code(self) -> u64 {
        self.number.wrapping_sub(T::MIN) as u64
    }

    #[inline(always)]
    pub fn overflowed(self) -> bool {
        self.carried | (self.code() > bits::mask(T::BITS as usize))
    }

    #[inline(always)]
    pub fn wrapped<const V: usize>(self) -> Val<T, Full, V> {
        Val::from_word(self.code() & bits::mask(T::BITS as usize))
    }

    /// Zero in place of a `u64` or `usize` that carried. The optimiser then sees that a difference of small numbers is
    /// small, and can divide it in vector lanes.
    #[inline(always)]
    fn bounded(self) -> Self {
        Self { number: bits::select(self.carried & !T::SIGNED, 0, self.number as u64) as i64, ..self }
    }

    /// Needs no mask: a result that does not fit escapes.
    #[inline(always)]
    pub fn checked<const V: usize>(self, cx: &mut Cx<V>) -> Val<T, Full, V> {
        cx.fault_if(self.overflowed());
        Val::from_word(self.code())
    }
}

/// `a < b`, for the numbers of two values of `T`.
#[inline(always)]
pub(super) fn less<T: Int>(a: i64, b: i64) -> bool {
    if T::BITS == 64 && !T::SIGNED { (a as u64) < b as u64 } else { a < b }
}

/// The quotient and remainder. Dividing by zero, or the lowest value by -1, escapes.
#[inline(always)]
pub(super) fn divide<T: Int, const V: usize>(cx: &mut Cx<V>, a: i64, b: i64) -> (i64, i64) {
    let undefined = (b == 0) | (T::SIGNED & (a == T::MIN) & (b == -1));
    cx.fault_if(undefined);
    let b = bits::select(undefined, 1, b as u64);
    // Vector units can divide 32-bit lanes by a constant, but not 64-bit ones. A dead path may hold any divisor.
    let (quotient, remainder) = match (T::BITS <= 32, T::SIGNED) {
        (true, false) => {
            let b = (b as u32).max(1);
            ((a as u32 / b).into(), (a as u32 % b).into())
        }
        (true, true) => {
            let (a, b) = (a as i32, b as i32);
            (a.checked_div(b).unwrap_or(0).into(), a.checked_rem(b).unwrap_or(0).into())
        }
        (false, false) => ((a as u64 / b) as i64, (a as u64 % b) as i64),
        (false, true) => (a.wrapping_div(b as i64), a.wrapping_rem(b as i64)),
    };
    // Left to itself, the optimiser takes a small number modulo a power of two by comparing and subtracting.
    let is_mask = !T::SIGNED & b.is_power_of_two();
    (quotient, bits::select(is_mask, a as u64 & (b - 1), remainder as u64) as i64)
}

macro_rules! operators {
    ($($name:ident($cx:tt, $a:ident, $b:ident) => $result:expr;)*) => {
        impl<T: Int, A: Range, B: Range, const V: usize> Pair<Val<T, A, V>, Val<T, B, V>> {$(
            #[inline(always)]
            pub fn $name(self, $cx: &mut Cx<V>) -> Val<T, Full, V> {
                let ($a, $b) = (self.0.number(), self.1.number());
                $result.fixed_if(self.0.is_fixed & self.1.is_fixed)
            }
        )*}
    };
}

operators! {
    plus(cx, a, b) => Wide::sum(a, b).checked(cx);
    minus(cx, a, b) => Wide::difference(a, b).bounded().checked(cx);
    // A survey learns the amount of a `-=` from what it makes of zero, so that must not be bounded.
    minus_in_place(cx, a, b) => Wide::difference(a, b).checked(cx);
    times(cx, a, b) => Wide::product(a, b).checked(cx);
    quotient(cx, a, b) => Wide::new(divide::<T, V>(cx, a, b).0).wrapped();
    remainder(cx, a, b) => Wide::new(divide::<T, V>(cx, a, b).1).wrapped();
    bit_and(_, a, b) => Wide::new(a & b).wrapped();
    bit_or(_, a, b) => Wide::new(a | b).wrapped();
    bit_xor(_, a, b) => Wide::new(a ^ b).wrapped();
}

impl<A, B, const V: usize> Pair<Val<bool, A, V>, Val<bool, B, V>> {
    #[inline(always)]
    pub fn bit_and(self, _: &mut Cx<V>) -> Val<bool, Full, V> {
        Val::from_word(self.0.words[0] & self.1.words[0])
    }

    #[inline(always)]
    pub fn bit_or(self, _: &mut Cx<V>) -> Val<bool, Full, V> {
        Val::from_word(self.0.words[0] | self.1.words[0])
    }

    #[inline(always)]
    pub fn bit_xor(self, _: &mut Cx<V>) -> Val<bool, Full, V> {
        Val::from_word(self.0.words[0] ^ self.1.words[0])
    }
}

impl<T: Int, U: Int, A: Range, B: Range, const V: usize> Pair<Val<T, A, V>, Val<U, B, V>> {
    #[inline(always)]
    pub fn shifted_left(self, cx: &mut Cx<V>) -> Val<T, Full, V> {
        cx.fault_if(self.1.number() as u64 >= u64::from(T::BITS));
        self.0.wrapping_left(self.1.number())
    }

    #[inline(always)]
    pub fn shifted_right(self, cx: &mut Cx<V>) -> Val<T, Full, V> {
        cx.fault_if(self.1.number() as u64 >= u64::from(T::BITS));
        self.0.wrapping_right(self.1.number())
    }
}

impl<T: Int, R: Range, const V: usize> Val<T, R, V> {
    /// Unary `-`.
    #[inline(always)]
    pub fn negated(self, cx: &mut Cx<V>) -> Val<T, Full, V> {
        Wide::difference(0, self.number()).checked(cx)
    }

    /// `!`.
    #[inline(always)]
    pub fn inverted(self, _: &mut Cx<V>) -> Val<T, Full, V> {
        Wide::new(!self.number()).wrapped()
    }

    #[inline(always)]
    pub(super) fn wrapping_left(self, by: i64) -> Val<T, Full, V> {
        Wide::new(self.number() << (by & i64::from(T::BITS - 1))).wrapped()
    }

    #[inline(always)]
    pub(super) fn wrapping_right(self, by: i64) -> Val<T, Full, V> {
        let (number, by) = (self.number(), by & i64::from(T::BITS - 1));
        Wide::new(if T::SIGNED { number >> by } else { (number as u64 >> by) as i64 }).wrapped()
    }
}

impl<T: Int> Witness<T> {
    /// What a sum starts from.
    #[inline(always)]
    pub fn zero<const V: usize>(self, _: &mut Cx<V>) -> Val<T, Full, V> {
        Wide::new(0).wrapped()
    }

    /// Whether a sum can overflow in one order of its terms and not in another.
    #[inline(always)]
    pub fn is_signed<const V: usize>(self, _: &mut Cx<V>) -> bool {
        T::SIGNED
    }
}

impl<R, const V: usize> Val<bool, R, V> {
    /// `!`.
    #[inline(always)]
    pub fn inverted(self, _: &mut Cx<V>) -> Val<bool, Full, V> {
        Val::from_word(u64::from(self.words[0] == 0))
    }
}

impl<T: Discriminant, R: Range, U: Int, const V: usize> Pair<Val<T, R, V>, Witness<U>> {
    /// `as`.
    #[inline(always)]
    pub fn cast(self, _: &mut Cx<V>) -> Val<U, Cast<T, R, U>, V> {
        if const { matches!(Cast::<T, R, U>::BOUNDS, Bounds::Full) } {
            Val::from_words(Wide::<U>::new(T::discriminant::<R>(self.0.words[0])).wrapped().words)
                .fixed_if(self.0.is_fixed)
        } else {
            Val::from_words(self.0.words).fixed_if(self.0.is_fixed)
        }
    }
}

impl<T: Int, R: Range, U: Int, const V: usize> Pair<Val<T, R, V>, Witness<U>> {
    /// `U::from`, which std defines only where it is the same as `as`.
    #[inline(always)]
    pub fn converted(self, _: &mut Cx<V>) -> Val<U, Cast<T, R, U>, V> {
        Val::from_words(self.0.words).fixed_if(self.0.is_fixed)
    }
}

impl<R, U: Int, const V: usize> Pair<Val<bool, R, V>, Witness<U>> {
    /// `U::from`.
    #[inline(always)]
    pub fn converted(self, _: &mut Cx<V>) -> Val<U, Full, V> {
        Wide::new(self.0.words[0] as i64).wrapped()
    }
}

impl<R: Range, const N: usize, const V: usize> Pair<Val<usize, R, V>, Witness<Id<N>>> {
    /// `Id::new`.
    #[inline(always)]
    #[track_caller]
    pub fn new_id(self, cx: &mut Cx<V>) -> Val<Id<N>, Full, V> {
        if N > 1 {
            cx.note_bias("a call of `Id::new`");
        }
        cx.fault_if(self.0.number() as u64 >= N as u64);
        Val::from_word(self.0.number() as u64).fixed_if(self.0.is_fixed)
    }
}
