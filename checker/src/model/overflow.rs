//! Makes integer overflow in a `#[protocol]` impl a panic in every build profile.
//!
//! The macro cannot tell an integer from any other operand, and a trait bound would reject the others or disturb
//! inference. So it calls these functions, which take any type and ignore all but integers, beside the operation.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Deref;

/// The integer that `value` is or refers to, if its type is `I` or `&I`.
#[inline(always)]
fn integer<T: ?Sized, I: Copy + 'static>(value: &T) -> Option<I> {
    let address = std::ptr::from_ref(value);
    if typeid::of::<T>() == typeid::of::<I>() {
        // SAFETY: `T` is `I`, which has no lifetime that the comparison could have ignored.
        Some(unsafe { *address.cast::<I>() })
    } else if typeid::of::<T>() == typeid::of::<&I>() {
        // SAFETY: `T` is `&I` with some lifetime, which outlives the borrow `value`, and is only read through here.
        Some(unsafe { **address.cast::<&I>() })
    } else {
        None
    }
}

/// Evaluates `$body` with `$name` bound to `$value`, if that is an integer.
macro_rules! if_integer {
    ($value:expr, |$name:ident| $body:expr) => {
        if_integer!($value, |$name| $body, u8 usize i32 u16 u32 u64 u128 i8 i16 i64 i128 isize)
    };
    ($value:expr, |$name:ident| $body:expr, $($int:ty)*) => {
        $(if let Some($name) = integer::<_, $int>($value) { Some($body) } else)* { None }
    };
}

macro_rules! binary {
    ($($name:ident: $checked:ident, $message:literal;)*) => {$(
        #[doc = concat!("Panics with \"", $message, "\" if Rust would in a debug build.")]
        #[inline]
        #[track_caller]
        pub fn $name<L, R>(left: &L, right: &R) {
            let fits = if_integer!(left, |left| integer(right).is_none_or(|right| left.$checked(right).is_some()));
            assert!(fits != Some(false), $message);
        }
    )*};
}

binary! {
    add: checked_add, "attempt to add with overflow";
    sub: checked_sub, "attempt to subtract with overflow";
    mul: checked_mul, "attempt to multiply with overflow";
}

/// Panics if `left` is an integer that has no bit number `right`.
#[inline]
#[track_caller]
pub fn shift<L, R>(left: &L, right: &R) {
    let bits = if_integer!(left, |left| 8 * size_of_val(&left) as u128);
    let by = if_integer!(right, |right| right as u128);
    assert!(bits.zip(by).is_none_or(|(bits, by)| by < bits), "attempt to shift with overflow");
}

/// Panics if `value` is the lowest of a signed type, which has no negative and no absolute value.
#[inline]
#[track_caller]
pub fn negate<T>(value: &T) {
    let fits = if_integer!(value, |value| value.checked_neg().is_some(), i8 i16 i32 i64 i128 isize);
    assert!(fits != Some(false), "attempt to negate with overflow");
}

/// `value`, after the checks of the constant arithmetic in it.
#[inline(always)]
pub fn after<T>((): (), value: T) -> T {
    value
}

/// The type of a place, which code that never runs shows it.
pub struct TypeOf<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> TypeOf<T> {
    /// A type that is yet to be inferred.
    pub const UNKNOWN: Self = TypeOf(PhantomData);

    /// Makes `T` the type of `place`.
    pub fn shown(&self, _place: &T) -> ! {
        unreachable!("this code exists only for its types")
    }

    /// Whether Rust evaluates the right of `place += right` first.
    #[inline(always)]
    pub fn is_integer(&self) -> bool {
        macro_rules! is_any {
            ($($int:ty)*) => { $(typeid::of::<T>() == typeid::of::<$int>())||* };
        }
        is_any!(u8 usize i32 u16 u32 u64 u128 i8 i16 i64 i128 isize)
    }
}

/// The first operand of `abs` or `pow`, if it is an integer and the function is std's.
///
/// Operands pass through it, so that the call is left as it was written, whoever's function it is of.
pub struct Base(Option<Number>);

struct Number {
    magnitude: u128,
    is_negative: bool,
    /// The highest value of its type.
    highest: u128,
}

impl Base {
    /// No operand yet.
    #[inline(always)]
    pub const fn none() -> Self {
        Base(None)
    }

    /// Notes the receiver of a method.
    #[inline]
    #[allow(clippy::unnecessary_cast, reason = "one of the integer types is `u128`")]
    pub fn see<'a, T: ?Sized>(&mut self, receiver: &'a T) -> &'a T {
        macro_rules! number {
            ($($int:ty)*) => {
                None$(.or(integer::<T, $int>(receiver).map(|value| Number {
                    magnitude: value.abs_diff(0) as u128,
                    is_negative: value.cmp(&0).is_lt(),
                    highest: <$int>::MAX as u128,
                })))*
            };
        }
        self.0 = number!(u8 usize i32 u16 u32 u64 u128 i8 i16 i64 i128 isize);
        receiver
    }

    /// Notes a receiver that lies in no place.
    #[inline]
    pub fn pass<T>(&mut self, receiver: T) -> T {
        self.see(&receiver);
        receiver
    }

    /// Notes the first argument of `function`.
    #[inline]
    pub fn pass_to<F, T>(&mut self, _function: &F, argument: T) -> T {
        macro_rules! is_any {
            ($name:ident: $($int:ty)*) => { $(typeid::of::<F>() == type_of(&<$int>::$name))||* };
        }
        let is_pow = is_any!(pow: u8 usize i32 u16 u32 u64 u128 i8 i16 i64 i128 isize);
        if is_pow || is_any!(abs: i8 i16 i32 i64 i128 isize) { self.pass(argument) } else { argument }
    }

    /// Passes on the exponent, and panics if the power would overflow.
    #[inline]
    #[track_caller]
    pub fn raised<E>(&self, exponent: E) -> E {
        if let (Some(base), Some(exponent)) = (&self.0, integer::<E, u32>(&exponent)) {
            // The lowest value of a signed type is one further from zero than the highest.
            let limit = base.highest + u128::from(base.is_negative && exponent % 2 == 1);
            let fits = base.magnitude.checked_pow(exponent).is_some_and(|power| power <= limit);
            assert!(fits, "attempt to multiply with overflow");
        }
        exponent
    }

    /// Passes on the result of `abs`, and panics if that has overflowed.
    #[inline]
    #[track_caller]
    pub fn absolute<T>(result: T, base: &Base) -> T {
        assert!(base.0.as_ref().is_none_or(|it| it.magnitude <= it.highest), "attempt to negate with overflow");
        result
    }
}

#[inline(always)]
fn type_of<T>(_: &T) -> std::any::TypeId {
    typeid::of::<T>()
}

/// The type that a `sum`, or a `product` if `MULTIPLY`, gives.
pub struct Total<const MULTIPLY: bool, S>(PhantomData<S>);

impl<const MULTIPLY: bool, S> Total<MULTIPLY, S> {
    /// A type that is yet to be inferred.
    pub const UNKNOWN: Self = Total(PhantomData);

    /// Passes on the result.
    #[inline(always)]
    pub fn is(&self, result: S) -> S {
        result
    }
}

/// The receiver of a `sum` or `product`. Method lookup tries it as an iterator, and then follows `Deref`.
pub struct Terms<I>(Other<I>);

/// A receiver that is no iterator, so that the method is not std's.
pub struct Other<T>(Cell<Option<T>>);

/// Wraps the receiver of a `sum` or `product`.
#[inline(always)]
pub fn terms<I>(receiver: I) -> Terms<I> {
    Terms(Other(Cell::new(Some(receiver))))
}

impl<I: Iterator> Terms<I> {
    /// Passes the items on, and panics where a running total of their own type would overflow.
    #[allow(clippy::unnecessary_cast, reason = "one of the integer types is `u128`")]
    pub fn totalled<const MULTIPLY: bool, S>(
        self,
        _: &Total<MULTIPLY, S>,
    ) -> impl Iterator<Item = I::Item> + use<I, MULTIPLY, S> {
        let mut total = u128::from(MULTIPLY);
        self.0.taken().inspect(move |item| {
            let next = if_integer!(item, |item| {
                let so_far = same_type(item, total as _);
                let next = if MULTIPLY { so_far.checked_mul(item) } else { so_far.checked_add(item) };
                if type_of(&item) == typeid::of::<S>() { next.map(|next| next as u128) } else { Some(total) }
            });
            total = next.unwrap_or(Some(total)).expect("attempt to take a sum or product with overflow");
        })
    }
}

impl<I> Deref for Terms<I> {
    type Target = Other<I>;

    fn deref(&self) -> &Other<I> {
        &self.0
    }
}

impl<T> Other<T> {
    /// The receiver as it was.
    pub fn totalled<const MULTIPLY: bool, S>(&self, _: &Total<MULTIPLY, S>) -> T {
        self.taken()
    }

    fn taken(&self) -> T {
        self.0.take().expect("a receiver is used once")
    }
}

fn same_type<T>(_: T, value: T) -> T {
    value
}
