//! Lowered values, and how constants and tuples become them.

use std::marker::PhantomData;

use super::{Cx, Offset, Place};
use crate::state::encoding::{Full, Layout, Packed, Range, Times, Within, WordsOf, bits, unroll, width};

pub(super) const TOO_WIDE: &str =
    "a value that is much wider than the state, or a copy of a large part of a very wide state";

/// The code of a `T` whose integers lie in `R`. References are erased: a `&T` is a copy of the `T`.
pub struct Val<T, R, const V: usize> {
    pub words: [u64; V],
    /// Whether it is the same in every state, so that it names one item of an array or one bit of a `Set`.
    pub is_fixed: bool,
    of: PhantomData<fn() -> (T, R)>,
}

/// The operands of an operation, so that method lookup sees both types.
pub struct Pair<A, B>(pub A, pub B);

/// A literal, a constant or a unit variant.
pub struct Constant<'a, T: ?Sized>(pub &'a T);

/// The parts of a tuple that is about to be built.
pub struct Parts<T>(pub T);

/// The type of an expression that Rust infers from its surroundings, such as `0` or `None`.
///
/// A copy of the plain code, which never runs, shows it that expression.
pub struct Witness<T>(PhantomData<T>);

macro_rules! copy {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*> Copy for $type {}

        impl<$($generics)*> Clone for $type {
            fn clone(&self) -> Self {
                *self
            }
        }
    )*};
}
pub(super) use copy;

copy! {
    [T, R, const V: usize] Val<T, R, V>;
    [T] Witness<T>;
}

/// A value of any type, for code that never runs.
pub fn never<T>() -> T {
    unreachable!("this code exists only for its types")
}

impl<T, R, const V: usize> Val<T, R, V> {
    /// The code of all zeros.
    pub const ZERO: Self = Self::from_words([0; V]);

    #[inline(always)]
    pub(crate) const fn from_words(words: [u64; V]) -> Self {
        Self { words, is_fixed: false, of: PhantomData }
    }

    #[inline(always)]
    pub(super) fn from_word(word: u64) -> Self {
        Self::from_words(bits::small(word))
    }

    /// The same code, which is the same in every state if `is_fixed`.
    #[inline(always)]
    pub fn fixed_if(self, is_fixed: bool) -> Self {
        Self { is_fixed, ..self }
    }

    /// All of this value, as a place within its own words.
    #[inline(always)]
    pub fn place(&self) -> Place<T, R> {
        Place::at(Offset::ZERO)
    }

    /// `place`, for a value that nothing is stored in.
    #[inline(always)]
    pub fn constant_place(&self) -> Place<T, R> {
        Place::at(Offset::of_constant(self.is_fixed))
    }
}

impl<T: Packed, R: Range, const V: usize> Val<T, R, V> {
    /// `if condition { self } else { other }`.
    #[inline(always)]
    pub(super) fn or_else(mut self, condition: bool, other: Self) -> Self {
        unroll::<WordsOf<T, R, V>>(
            #[inline(always)]
            |k| self.words[k] = bits::select_word(condition, self.words[k], other.words[k]),
        );
        self.fixed_if(false)
    }

    #[inline(always)]
    pub(super) fn same_code(self, other: Self) -> bool {
        let mut differences = 0;
        unroll::<WordsOf<T, R, V>>(
            #[inline(always)]
            |k| differences |= self.words[k] ^ other.words[k],
        );
        differences == 0
    }

    /// The argument of a rule or property, from its code.
    #[inline(always)]
    pub fn argument(code: u64) -> Self {
        Self::from_word(code & bits::mask(width::<T, R>())).fixed_if(true)
    }

    /// The same value, with room for any other of its type.
    #[inline(always)]
    #[track_caller]
    pub fn widened(self, cx: &mut Cx<V>) -> Val<T, Full, V> {
        self.recoded(cx).0
    }

    /// The same value in the range `To`, which it is known to lie in.
    #[inline(always)]
    #[track_caller]
    pub fn narrowed<To: Range>(self, cx: &mut Cx<V>) -> Val<T, To, V> {
        let (narrowed, fits) = self.recoded(cx);
        cx.escape_unless_in_range(fits, self.is_fixed);
        narrowed
    }

    /// The same value in the range `To`, and whether it lies there.
    #[inline(always)]
    #[track_caller]
    pub(super) fn recoded<To: Range>(self, cx: &mut Cx<V>) -> (Val<T, To, V>, bool) {
        if const { R::BOUNDS.same_as(To::BOUNDS) } {
            (Val::from_words(self.words).fixed_if(self.is_fixed), true)
        } else if const { width::<T, R>() > 64 * V || width::<T, To>() > 64 * V } {
            (Val::from_words(cx.give_up(TOO_WIDE).words), false)
        } else {
            let (words, fits) = T::recode::<R, To, V>(self.words);
            (Val::from_words(words).fixed_if(self.is_fixed), fits)
        }
    }

    /// `Some(self)`.
    #[inline(always)]
    #[track_caller]
    pub fn some(self, cx: &mut Cx<V>) -> Val<Option<T>, R, V> {
        self.some_if(cx, true).fixed_if(self.is_fixed)
    }

    /// `condition.then_some(self)`.
    #[inline(always)]
    #[track_caller]
    pub fn some_if(self, cx: &mut Cx<V>, condition: bool) -> Val<Option<T>, R, V> {
        let mut option = Val::<Option<T>, R, V>::from_word(1);
        option.place().payload().put(cx, &mut option.words, self, true);
        option.or_else(condition, Val::ZERO)
    }

    /// `[self; N]`.
    #[inline(always)]
    #[track_caller]
    pub fn repeated<const N: usize>(self, cx: &mut Cx<V>) -> Val<[T; N], R, V> {
        let mut array = Val::<[T; N], R, V>::ZERO;
        unroll::<Times<N>>(
            #[inline(always)]
            |k| array.place().slot(k).put(cx, &mut array.words, self, true),
        );
        array
    }

    #[inline(always)]
    #[track_caller]
    fn constant(cx: &mut Cx<V>, value: &T) -> Self {
        if const { width::<T, R>() > 64 * V } {
            return Val::from_words(cx.give_up(TOO_WIDE).words);
        }
        let mut words = [0; V];
        let packed = value.pack::<R>(&mut words, 0);
        cx.escape_unless_in_range(packed.is_ok(), true);
        if const { T::LAYOUT.has_parties() } {
            cx.note_constant(const { &T::LAYOUT }, R::BOUNDS, words);
        }
        Val::from_words(words).fixed_if(true)
    }
}

impl<R, const V: usize> Val<bool, R, V> {
    /// The value, as a mask.
    #[inline(always)]
    pub fn truth(self, _: &mut Cx<V>) -> bool {
        self.words[0] != 0
    }
}

impl<T: Packed, R: Range, const V: usize> Val<Option<T>, R, V> {
    /// Whether it is `Some`, and its payload if so.
    #[inline(always)]
    #[track_caller]
    pub fn unwrapped(self, cx: &mut Cx<V>) -> (bool, Val<T, R, V>) {
        (self.words[0] & 1 != 0, self.place().payload().load(cx, &self.words))
    }
}

impl<const V: usize> Cx<V> {
    /// A mask, as a value.
    #[inline(always)]
    pub fn boolean(&self, mask: bool) -> Val<bool, Full, V> {
        Val::from_word(u64::from(mask))
    }

    /// A count, as a value.
    #[inline(always)]
    pub fn size(&self, count: usize) -> Val<usize, Full, V> {
        Val::from_word(count as u64)
    }

    /// `()`.
    #[inline(always)]
    pub fn unit(&self) -> Val<(), Full, V> {
        Val::ZERO
    }
}

impl<T: Packed, A: Range, B: Range, const V: usize> Pair<Val<T, A, V>, Val<T, B, V>> {
    /// `==`.
    #[inline(always)]
    #[track_caller]
    pub fn equal(self, cx: &mut Cx<V>) -> bool {
        // The wider is moved to the range of the narrower, which is free for a constant.
        if const { width::<T, A>() <= width::<T, B>() } {
            let (right, fits) = self.1.recoded(cx);
            fits & self.0.same_code(right)
        } else {
            let (left, fits) = self.0.recoded(cx);
            fits & self.1.same_code(left)
        }
    }
}

impl<T: Packed> Constant<'_, T> {
    /// The constant's code, which the optimiser works out.
    #[inline(always)]
    #[track_caller]
    pub fn lift<const V: usize>(self, cx: &mut Cx<V>) -> Val<T, Full, V> {
        Val::constant(cx, self.0)
    }

    /// `lift`, for a default or an empty collection. No integer in it needs a bit, however wide its type.
    #[inline(always)]
    #[track_caller]
    pub(super) fn lift_default<const V: usize>(self, cx: &mut Cx<V>) -> Val<T, Within<0, 0>, V> {
        Val::constant(cx, self.0)
    }
}

impl<T: Packed, const N: usize, R: Range, const V: usize> Pair<Constant<'_, [T; N]>, Val<usize, R, V>> {
    /// An entry of a constant table, which may be wider than any value.
    #[inline(always)]
    #[track_caller]
    pub fn look_up(self, cx: &mut Cx<V>) -> Val<T, Full, V> {
        let (table, index) = (self.0.0, self.1.number() as u64);
        self.1.check_index(cx, N);
        let mut entry = Val::ZERO;
        unroll::<Times<N>>(
            #[inline(always)]
            |k| entry = Val::constant(cx, &table[k]).or_else(index == k as u64, entry),
        );
        entry
    }
}

impl<T> Witness<T> {
    /// A type that is yet to be inferred.
    pub const UNKNOWN: Self = Witness(PhantomData);

    /// Gives a constant the type that it has in the plain code.
    #[inline(always)]
    pub fn of(self, value: T) -> T {
        value
    }

    /// Makes `T` the type of an expression in the plain code.
    pub fn of_observed(self, _: &T) {}

    /// The type of the result of some code, which does not run.
    #[inline(always)]
    pub fn of_result(_: impl FnOnce() -> T) -> Self {
        Self::UNKNOWN
    }

    /// Makes `T` the type of an operand in the plain code. Unlike `of_observed`, it passes on the type that is expected.
    pub fn through(self, operand: T) -> T {
        operand
    }

    /// A value of this type, for code that never runs.
    pub fn never(self) -> T {
        never()
    }

    /// The place of a whole value of this type.
    #[inline(always)]
    pub fn place(self) -> Place<T, Full> {
        Place::WHOLE
    }
}

impl<T> Witness<Option<&T>> {
    /// The type as lowered code has it.
    #[inline(always)]
    pub fn erased(self) -> Witness<Option<T>> {
        Witness::UNKNOWN
    }
}

impl<T: Packed> Witness<T> {
    /// A value to fill in.
    #[inline(always)]
    pub fn blank<const V: usize>(self, _: &mut Cx<V>) -> Val<T, Full, V> {
        Val::ZERO.fixed_if(true)
    }
}

macro_rules! parts {
    ($(($($part:ident $range:ident)*))*) => {$(
        impl<$($part: Packed, $range,)* const V: usize> Parts<($(Val<$part, $range, V>,)*)> {
            /// A tuple to fill in.
            #[inline(always)]
            pub fn blank(self, _: &mut Cx<V>) -> Val<($($part,)*), Full, V> {
                Val::ZERO.fixed_if(true)
            }
        }
    )*};
}

parts! {
    (A Ra) (A Ra B Rb) (A Ra B Rb C Rc) (A Ra B Rb C Rc D Rd) (A Ra B Rb C Rc D Rd E Re)
    (A Ra B Rb C Rc D Rd E Re F Rf) (A Ra B Rb C Rc D Rd E Re F Rf G Rg) (A Ra B Rb C Rc D Rd E Re F Rf G Rg H Rh)
}

impl<T: Packed, R: Range, const V: usize> Val<T, R, V> {
    /// Whether this code is at most `other`, as [`Packed::order`] would have it.
    #[inline(always)]
    pub(super) fn sorts_before(self, other: Self) -> bool {
        let mut before = true;
        unroll::<WordsOf<T, R, V>>(
            #[inline(always)]
            |k| before = (self.words[k] < other.words[k]) | ((self.words[k] == other.words[k]) & before),
        );
        before
    }

    /// Escapes unless this is an index into `len` items. One whose range says so is no fault on any path.
    #[inline(always)]
    pub(super) fn check_index(self, cx: &mut Cx<V>, len: usize) {
        cx.may_fault |= const { Layout::limits(&T::LAYOUT, R::BOUNDS).1 } >= len as i128;
        cx.escape_within_footprint_if(self.number() as u64 >= len as u64);
    }

    /// An integer's value, sign-extended, or an `Id`'s index. A `u64` above `i64::MAX` keeps its bits.
    #[inline(always)]
    pub(super) fn number(self) -> i64 {
        (self.words[0] as i64).wrapping_add(const { Layout::limits(&T::LAYOUT, R::BOUNDS).0 as i64 })
    }
}
