//! What an operation does on types that cannot be lowered: it gives up, and yields a value that accepts anything.

use super::proofs::{NOT_LOWERED, NoArray, RIVAL};
use super::{Constant, Cx, Nest, Offset, Pair, Parts, Place, Sequence, Val, Witness, never};
use crate::model::Universe;
use crate::state::encoding::Times;

/// The type, and the range, of a value that lowering has given up on.
pub struct Unknown;

/// A value that lowering has given up on.
pub type Lost<const V: usize> = Val<Unknown, Unknown, V>;

/// A sequence that lowering has given up on. It has one empty slot, so that a survey sees the body of a loop over it.
#[derive(Clone, Copy)]
pub struct Nothing<Item>(Item);

impl<Item: Copy, const V: usize> Sequence<V> for Nothing<Item> {
    type Item = Item;
    type Slots = Times<1>;

    #[inline(always)]
    fn slot(self, _: &mut Cx<V>, _: usize) -> (bool, Item) {
        (false, self.0)
    }
}

type Nowhere = Place<Unknown, Unknown>;

const NOWHERE: Nowhere = Place::at(Offset::ZERO);
const NO_ENCODING: &str = "a value whose type is not marked #[protocol]";
const NO_INTEGER: &str = "an operator or cast on something other than integers of up to 64 bits";
const NO_ORDER: &str =
    "an order on something other than integers, enums without payloads, and tuples and Options of those";
const NO_SEQUENCE: &str = "items of something other than a range, an array, an Option or a statepack collection";

macro_rules! give_up {
    ($($reason:expr => { $(fn $name:ident $(<$($word:ident)+ $(: $kind:ty)?>)? ($($argument:ty),*) -> $result:ty = $value:expr;)* })*) => {$($(
        #[inline(always)]
        #[track_caller]
        fn $name $(<$($word)+ $(: $kind)?>)? (self, cx: &mut Cx<V> $(, _: $argument)*) -> $result {
            cx.give_up_on::<Self>($reason);
            $value
        }
    )*)*};
}

/// The last resort of method lookup. Each method has an inherent namesake on the types that can be lowered.
#[allow(clippy::wrong_self_convention, reason = "each takes `self` as its inherent namesake does")]
pub trait Unlowered<const V: usize>: Sized {
    give_up! {
        NO_ENCODING => {
            fn lift() -> Lost<V> = Lost::ZERO;
            fn look_up() -> Lost<V> = Lost::ZERO;
            fn blank() -> Lost<V> = Lost::ZERO;
            fn widened() -> Lost<V> = Lost::ZERO;
            fn narrowed<To>() -> Lost<V> = Lost::ZERO;
            fn repeated<const N: usize>() -> Lost<V> = Lost::ZERO;
            fn some() -> Lost<V> = Lost::ZERO;
            fn some_if(bool) -> Lost<V> = Lost::ZERO;
            fn new_id() -> Lost<V> = Lost::ZERO;
            fn load<const W: usize>(&[u64; W]) -> Lost<V> = Lost::ZERO;
            fn store<const W: usize>(&mut [u64; W], bool) -> () = ();
            fn store_whole(&mut [u64; V], bool) -> () = ();
            fn adjust<const W: usize>(&mut [u64; W], bool) -> () = ();
            fn prove_built_in() -> () = ();
            fn truth() -> bool = false;
            fn equal() -> bool = false;
        }
        NO_INTEGER => {
            fn is_signed() -> bool = false;
            fn zero() -> Lost<V> = Lost::ZERO;
            fn plus() -> Lost<V> = Lost::ZERO;
            fn minus() -> Lost<V> = Lost::ZERO;
            fn minus_in_place() -> Lost<V> = Lost::ZERO;
            fn times() -> Lost<V> = Lost::ZERO;
            fn quotient() -> Lost<V> = Lost::ZERO;
            fn remainder() -> Lost<V> = Lost::ZERO;
            fn bit_and() -> Lost<V> = Lost::ZERO;
            fn bit_or() -> Lost<V> = Lost::ZERO;
            fn bit_xor() -> Lost<V> = Lost::ZERO;
            fn shifted_left() -> Lost<V> = Lost::ZERO;
            fn shifted_right() -> Lost<V> = Lost::ZERO;
            fn negated() -> Lost<V> = Lost::ZERO;
            fn inverted() -> Lost<V> = Lost::ZERO;
            fn cast() -> Lost<V> = Lost::ZERO;
            fn converted() -> Lost<V> = Lost::ZERO;
        }
        NO_ORDER => {
            fn less() -> bool = false;
            fn precedes() -> bool = false;
        }
        NOT_LOWERED => {
            fn default_value() -> Lost<V> = Lost::ZERO;
            fn empty_value() -> Lost<V> = Lost::ZERO;
            fn all_ids() -> Lost<V> = Lost::ZERO;
            fn prove_new() -> () = ();
            fn prove_from() -> () = ();
        }
        "a closure that is passed to `retain`" => {
            fn none_kept() -> Lost<V> = Lost::ZERO;
            fn keep(&mut [u64; V], bool) -> () = ();
        }
        RIVAL => {
            fn prove_of_slices() -> () = ();
        }
        "an overloaded `*`" => {
            fn prove_reference() -> () = ();
        }
        NO_SEQUENCE => {
            fn item<const W: usize>(&[u64; W], impl Nest) -> Nowhere = NOWHERE;
            fn item_at<const W: usize>(&[u64; W], usize) -> Nowhere = NOWHERE;
            fn items() -> Nothing<Lost<V>> = Nothing(Lost::ZERO);
            fn borrowed_items<const W: usize>(&[u64; W]) -> Nothing<Lost<V>> = Nothing(Lost::ZERO);
            fn item_places<const W: usize>(&[u64; W]) -> Nothing<Nowhere> = Nothing(NOWHERE);
            fn parts_of_map() -> Nothing<Lost<V>> = Nothing(Lost::ZERO);
            fn span<const INCLUSIVE: bool>() -> Nothing<Lost<V>> = Nothing(Lost::ZERO);
            fn draw<const W: usize>(&[u64; W], impl Nest, u64) -> (bool, Lost<V>) = (false, Lost::ZERO);
        }
        "a closure or `?` on something other than an Option or an iterator" => {
            fn unwrapped() -> (bool, Lost<V>) = (false, Lost::ZERO);
        }
    }
}

impl<T, R, const V: usize> Unlowered<V> for Val<T, R, V> {}
impl<T, R, const V: usize> Unlowered<V> for Place<T, R> {}
impl<A, B, const V: usize> Unlowered<V> for Pair<A, B> {}
impl<T: ?Sized, const V: usize> Unlowered<V> for Constant<'_, T> {}
impl<T, const V: usize> Unlowered<V> for Parts<T> {}
impl<T, const V: usize> Unlowered<V> for Witness<T> {}

macro_rules! lacks_trait {
    ($($test:ident)*) => {$(
        /// The type lacks the trait.
        #[inline(always)]
        fn $test(self) -> bool {
            false
        }
    )*};
}

/// The last resort for the operations that need no masks.
#[allow(clippy::wrong_self_convention, reason = "each takes `self` as its inherent namesake does")]
pub trait Undeclared: Sized {
    lacks_trait!(is_ord is_partial_ord is_displayed is_iterator has_deref);

    /// Only an array can be probed for the methods of slices.
    fn shared_array<'a>(self) -> &'a NoArray {
        never()
    }

    /// The same, to change.
    fn unique_array<'a>(self) -> &'a mut NoArray {
        never()
    }

    /// The place of a type that is not marked `#[protocol]` has any twins itself.
    #[inline(always)]
    fn probe(self) -> Self {
        self
    }

    /// Most types have no reference to erase.
    #[inline(always)]
    fn erased(self) -> Self {
        self
    }

    /// Only a set takes an argument in its own range.
    #[inline(always)]
    fn compared_with<Value>(self, other: Value) -> Value {
        other
    }

    /// Only a `Set` has a universe.
    #[inline(always)]
    fn universe(self) -> Option<fn() -> Universe> {
        None
    }
}

impl<T, R> Undeclared for Place<T, R> {}
impl<T> Undeclared for Witness<T> {}
