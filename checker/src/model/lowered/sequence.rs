//! What lowered code can loop over: a fixed number of slots, each of which may hold an item.

use std::marker::PhantomData;

use super::arithmetic::Int;
use super::nest::is_written_out;
use super::proofs::AllIds;
use super::value::copy;
use super::{Cx, MAX_WORDS, Nest, Pair, Place, Val};
use crate::model::Universe;
use crate::program::anatomy::{self, Hazard};
use crate::state::collections::{Bag, ById, Fifo, Id, Map, Seq, Set, SparseSet};
use crate::state::encoding::{
    Bounds, Count, Full, MAX_SET_VALUES, MAX_UNROLLED, Packed, Range, Times, WidthOf, bits, unroll, width,
};

/// A collection, a range or `Id::all()`.
pub trait Sequence<const V: usize>: Copy {
    /// A `Val`, or for an array that is borrowed a `Place`.
    type Item;
    /// How many slots there are.
    type Slots: Count;
    /// Whether a renaming of the parties can change the order of the items.
    const FOLLOWS_IDS: bool = false;
    /// Whether each turn of a loop may have a footprint of its own. None has if the items are copies from the state.
    const TURNS_DIFFER: bool = true;

    /// Whether slot `k` holds an item, and that item.
    fn slot(self, cx: &mut Cx<V>, k: usize) -> (bool, Self::Item);

    /// The first slot from `k` on that may hold an item, or any number past the last slot.
    #[inline(always)]
    fn next_in_use(&self, k: usize) -> usize {
        k
    }

    /// Says that the code depends on the order of the items.
    #[inline(always)]
    #[track_caller]
    fn rely_on_order(self, cx: &mut Cx<V>) {
        if Self::FOLLOWS_IDS {
            cx.note_bias("`find`, `position`, `enumerate`, `skip` or `take` on items in the order of their `Id`s");
        }
    }

    /// Says whether the code may depend on the order of the items. A loop may if it changes something outside itself,
    /// as it could then count its turns, or if it can be left early. So may an `any` or `all` that can fault, and a
    /// `sum` of signed integers, which may overflow in one order only.
    #[inline(always)]
    fn may_rely_on_order(self, cx: &mut Cx<V>, it_may: bool) {
        cx.has_id_loop |= Self::FOLLOWS_IDS & it_may;
    }

    /// `each`, for `any` and `all`. Whether they reach an item that faults depends on the order.
    #[inline(always)]
    fn each_until_decided<N: Nest>(
        self,
        cx: &mut Cx<V>,
        nest: N,
        backward: bool,
        visit: impl FnMut(&mut Cx<V>, N::Within<Self::Slots>, bool, Self::Item) -> bool,
    ) {
        let earlier = std::mem::take(&mut cx.may_fault);
        self.each(cx, nest, backward, visit);
        self.may_rely_on_order(cx, cx.may_fault);
        cx.may_fault |= earlier;
    }

    /// Visits the slots, last first if `backward`. `visit` returns whether it needs more items.
    ///
    /// A loop that is not written out passes over empty slots, and stops once its turns cannot count. It still takes
    /// one turn, so that what gives up depends on no state. A survey takes every turn that could touch other bits.
    #[inline(always)]
    fn each<N: Nest>(
        self,
        cx: &mut Cx<V>,
        _: N,
        backward: bool,
        mut visit: impl FnMut(&mut Cx<V>, N::Within<Self::Slots>, bool, Self::Item) -> bool,
    ) {
        let last = const { Self::Slots::N.saturating_sub(1) };
        if const { is_written_out::<N, Self::Slots>() } {
            return unroll::<Self::Slots>(
                #[inline(always)]
                |k| {
                    let (present, item) = self.slot(cx, if backward { last - k } else { k });
                    visit(cx, Nest::NEW, present, item);
                },
            );
        }
        let needs_all = cx.is_survey() & Self::TURNS_DIFFER;
        let skips_turns = cx.is_survey() & !needs_all;
        let first_call = if skips_turns { anatomy::calls_so_far() } else { 0 };
        let mut k = if backward | needs_all { 0 } else { self.next_in_use(0).min(last) };
        while k < Self::Slots::N {
            let (present, item) = self.slot(cx, if backward { last - k } else { k });
            let goes_on = visit(cx, Nest::NEW, present, item) & cx.live;
            if !(if needs_all { cx.can_survey_a_turn() } else { goes_on }) {
                break;
            }
            k = if backward | needs_all { k + 1 } else { self.next_in_use(k + 1) };
        }
        if skips_turns {
            anatomy::note_repeated(first_call);
        }
    }
}

impl<T: Packed, R: Range, const V: usize> Val<T, R, V>
where
    Self: Sequence<V>,
{
    /// The items.
    #[inline(always)]
    #[track_caller]
    pub fn items(self, cx: &mut Cx<V>) -> Self {
        self.place().load(cx, &self.words)
    }
}

/// Implements `iter()`, with what it makes of the collection's place.
macro_rules! borrowed {
    ($([$($generics:tt)*] $type:ty => $sequence:ty, |$this:ident, $cx:pat_param, $words:pat_param| $items:expr;)*) => {$(
        impl<T: Packed, R: Range, $($generics)*> Place<$type, R> {
            /// The items of a collection that cannot change while they are visited.
            #[inline(always)]
            #[track_caller]
            pub fn borrowed_items<const V: usize, const W: usize>(self, $cx: &mut Cx<V>, $words: &[u64; W]) -> $sequence {
                let $this = self;
                $items
            }
        }
    )*};
}

// An array is read an item at a time where it lies, so it may be wider than any value.
borrowed! {
    [const N: usize] [T; N] => Self, |this, _, _| this;
    [const N: usize] ById<T, N> => Self, |this, _, _| this;
    [const N: usize] Fifo<T, N> => Val<Fifo<T, N>, R, V>, |this, cx, words| this.load(cx, words);
    [const N: usize] Bag<T, N> => Val<Bag<T, N>, R, V>, |this, cx, words| this.load(cx, words);
    [const N: usize] Seq<T, N> => Val<Seq<T, N>, R, V>, |this, cx, words| this.load(cx, words);
    [const N: usize] SparseSet<T, N> => Val<SparseSet<T, N>, R, V>, |this, cx, words| this.load(cx, words);
    [K: Packed, const N: usize] Map<K, T, N> => Val<Map<K, T, N>, R, V>, |this, cx, words| this.load(cx, words);
    [] Set<T> => Val<Set<T>, R, V>, |this, cx, words| this.load(cx, words);
    [] Option<T> => Val<Option<T>, R, V>, |this, cx, words| this.load(cx, words);
}

impl<T, R> Place<T, R> {
    /// The namesake of [`Val::constant_place`], for an item that is read where it lies.
    #[inline(always)]
    pub fn constant_place(self) -> Self {
        self
    }

    /// The words that hold this item, given those of its collection.
    #[inline(always)]
    pub fn words_in<const W: usize>(self, words: &mut [u64; W]) -> &mut [u64; W] {
        words
    }
}

impl<T, R, const V: usize> Val<T, R, V> {
    /// The namesake of [`Place::words_in`].
    #[inline(always)]
    pub fn words_in<const W: usize>(&mut self, _: &mut [u64; W]) -> &mut [u64; V] {
        &mut self.words
    }

    /// The namesake of [`Place::load`], for an item that is a value already.
    #[inline(always)]
    pub fn load<const W: usize>(self, _: &mut Cx<V>, _: &[u64; W]) -> Self {
        self
    }
}

impl<T: Packed, R: Range> Place<Set<T>, R> {
    /// The values that the set has bits for, which a plain `Set` does not know.
    #[inline(always)]
    pub fn universe(self) -> Option<fn() -> Universe> {
        (width::<Set<T>, R>() <= MAX_SET_VALUES).then_some(Universe::of::<T, R>)
    }
}

/// Implements `#[from]` on each collection. Its slots are those of the plain `Choices`.
macro_rules! pools {
    ($(
        [$($generics:tt)*] $type:ty => $item:ty,
        |$this:ident, $cx:ident, $words:ident, $nest:pat, $slot:pat_param| $body:block
    )*) => {$(
        impl<T: Packed, R: Range, $($generics)*> Place<$type, R> {
            /// Whether a slot holds an item that no earlier slot holds, and that item.
            #[inline(always)]
            #[track_caller]
            pub fn draw<const V: usize, const W: usize>(
                self,
                $cx: &mut Cx<V>,
                $words: &[u64; W],
                $nest: impl Nest,
                $slot: u64,
            ) -> (bool, Val<$item, R, V>) {
                let $this = self;
                $body
            }
        }
    )*};
}

pools! {
    [] Option<T> => T, |this, cx, words, _, _| { this.load(cx, words).unwrapped(cx) }
    [] Set<T> => T, |this, cx, words, _, slot| {
        this.check_room::<V, W>(cx);
        let bit = this.offset.indexed(slot, true, width::<Set<T>, R>(), 1);
        (bit.read(words, 1) != 0, Val::argument(T::unrank::<R>(slot)))
    }
}

impl<T: Packed, R: Range, const V: usize> Sequence<V> for Val<Option<T>, R, V> {
    type Item = Val<T, R, V>;
    type Slots = Times<1>;

    #[inline(always)]
    fn slot(self, cx: &mut Cx<V>, _: usize) -> (bool, Self::Item) {
        self.unwrapped(cx)
    }
}

impl<T: Packed, R: Range, const V: usize> Sequence<V> for Val<Set<T>, R, V> {
    type Item = Val<T, R, V>;
    type Slots = WidthOf<Set<T>, R>;
    const FOLLOWS_IDS: bool = T::LAYOUT.has_parties();
    const TURNS_DIFFER: bool = false;

    #[inline(always)]
    fn slot(self, _: &mut Cx<V>, k: usize) -> (bool, Self::Item) {
        (bits::get(&self.words, k, 1) != 0, Val::from_word(T::unrank::<R>(k as u64)))
    }

    #[inline(always)]
    fn next_in_use(&self, mut k: usize) -> usize {
        while k < width::<Set<T>, R>().min(64 * V) {
            match self.words[k / 64] >> (k % 64) {
                0 => k = (k | 63) + 1,
                rest => return k + rest.trailing_zeros() as usize,
            }
        }
        usize::MAX
    }
}

/// Implements a collection that starts with an array of its items, of which the first `$len` are present.
macro_rules! rows {
    ($(
        $type:ty $(where $key:ident)? => $item:ty, follows_ids: $follows_ids:expr, repeats: $repeats:literal,
        |$this:ident| $len:expr;
    )*) => {$(
        impl<$($key: Packed,)? T: Packed, R: Range, const N: usize, const V: usize> Sequence<V> for Val<$type, R, V> {
            type Item = Val<$item, R, V>;
            type Slots = Times<N>;
            const FOLLOWS_IDS: bool = $follows_ids;
            const TURNS_DIFFER: bool = false;

            #[inline(always)]
            fn slot(self, cx: &mut Cx<V>, k: usize) -> (bool, Self::Item) {
                let ($this, items) = (self, Place::<[$item; N], R>::at(self.place().offset));
                ((k as i64) < $len as i64, items.slot(k).load(cx, &self.words))
            }

            #[inline(always)]
            fn next_in_use(&self, k: usize) -> usize {
                let $this = self;
                if k < $len as usize { k } else { N }
            }
        }

        pools! {
            [$($key: Packed,)? const N: usize] $type => $item, |this, cx, words, nest, slot| {
                let $this = this.load(cx, words);
                let items = Place::<[$item; N], R>::at($this.place().offset);
                let item = items.at_index(slot, true).load(cx, &$this.words);
                let repeated = $repeats && items.holds_among(cx, &$this.words, nest, item, slot);
                (((slot as i64) < $len as i64) & !repeated, item)
            }
        }
    )*};
}

rows! {
    [T; N] => T, follows_ids: false, repeats: true, |_row| N;
    ById<T, N> => T, follows_ids: N > 1, repeats: true, |_row| N;
    Fifo<T, N> => T, follows_ids: false, repeats: true, |row| row.place().channel().len(&row.words);
    Seq<T, N> => T, follows_ids: false, repeats: true, |row| row.place().channel().len(&row.words);
    Bag<T, N> => T, follows_ids: T::LAYOUT.has_parties(), repeats: true, |row| row.place().channel().len(&row.words);
    SparseSet<T, N> => T, follows_ids: T::LAYOUT.has_parties(), repeats: false,
        |row| row.place().channel().len(&row.words);
    Map<K, T, N> where K => (K, T), follows_ids: K::LAYOUT.has_parties(), repeats: false,
        |row| row.place().channel().len(&row.words);
}

/// The places of the items of a `Seq`, and how many there are.
pub struct InUse<T, R, const N: usize>(Place<[T; N], R>, u64);

impl<T: Packed, R: Range, const N: usize> Place<Seq<T, N>, R> {
    /// `iter_mut()`.
    #[inline(always)]
    pub fn item_places<const V: usize, const W: usize>(self, _: &mut Cx<V>, words: &[u64; W]) -> InUse<T, R, N> {
        InUse(self.channel().items, self.channel().len(words))
    }
}

impl<T: Packed, R: Range, const N: usize, const V: usize> Sequence<V> for InUse<T, R, N> {
    type Item = Place<T, R>;
    type Slots = Times<N>;

    #[inline(always)]
    fn slot(self, _: &mut Cx<V>, k: usize) -> (bool, Self::Item) {
        ((k as u64) < self.1, Place::slot(self.0, k))
    }

    #[inline(always)]
    fn next_in_use(&self, k: usize) -> usize {
        if (k as u64) < self.1 { k } else { N }
    }
}

impl<T: Packed, R: Range, const N: usize, const V: usize> Sequence<V> for Place<[T; N], R> {
    type Item = Place<T, R>;
    type Slots = Times<N>;

    #[inline(always)]
    fn slot(self, _: &mut Cx<V>, k: usize) -> (bool, Self::Item) {
        (true, Place::slot(self, k))
    }
}

impl<T: Packed, R: Range, const N: usize> Place<[T; N], R> {
    /// `iter_mut()`.
    #[inline(always)]
    pub fn item_places<const V: usize, const W: usize>(self, _: &mut Cx<V>, _: &[u64; W]) -> Self {
        self
    }
}

impl<T: Packed, R: Range, const N: usize> Place<ById<T, N>, R> {
    /// `iter_mut()`.
    #[inline(always)]
    pub fn item_places<const V: usize, const W: usize>(self, _: &mut Cx<V>, _: &[u64; W]) -> Self {
        self
    }
}

impl<T: Packed, R: Range, const N: usize, const V: usize> Sequence<V> for Place<ById<T, N>, R> {
    type Item = Place<T, R>;
    type Slots = Times<N>;
    const FOLLOWS_IDS: bool = N > 1;

    #[inline(always)]
    fn slot(self, _: &mut Cx<V>, k: usize) -> (bool, Self::Item) {
        (true, Place::slot(Place::<[T; N], R>::at(self.offset), k))
    }
}

impl<const N: usize, const V: usize> Sequence<V> for Val<AllIds<N>, Full, V> {
    type Item = Val<Id<N>, Full, V>;
    type Slots = Times<N>;
    const FOLLOWS_IDS: bool = N > 1;

    #[inline(always)]
    fn slot(self, _: &mut Cx<V>, k: usize) -> (bool, Self::Item) {
        (true, Val::from_word(k as u64).fixed_if(true))
    }
}

impl<const N: usize, const V: usize> Val<AllIds<N>, Full, V> {
    /// The ids.
    #[inline(always)]
    pub fn items(self, _: &mut Cx<V>) -> Self {
        self
    }
}

/// `start..end`, or `start..=end` if `INCLUSIVE`. It has a slot for each value that the ranges of its ends allow.
pub struct Span<T, A, B, const INCLUSIVE: bool> {
    start: i64,
    end: i64,
    of: PhantomData<(T, A, B)>,
}

copy! {
    [T, A, B, const INCLUSIVE: bool] Span<T, A, B, INCLUSIVE>;
    [T, R, const N: usize] InUse<T, R, N>;
}

impl<T: Int, A: Range, B: Range, const INCLUSIVE: bool> Span<T, A, B, INCLUSIVE> {
    const FIRST: i128 = T::LAYOUT.limits(A::BOUNDS).0;
    const LAST: i128 = T::LAYOUT.limits(B::BOUNDS).1 - !INCLUSIVE as i128;
    /// A loop to a fixed end may be as long as an array, and so longer than those that are unrolled.
    const TOO_LONG: bool = Self::LAST > i64::MAX as i128
        || Self::LAST - Self::FIRST >= if width::<T, B>() == 0 { 64 * MAX_WORDS as i128 } else { MAX_UNROLLED as i128 };
}

impl<T: Int, A: Range, B: Range, const INCLUSIVE: bool> Count for Span<T, A, B, INCLUSIVE> {
    const N: usize =
        if Self::TOO_LONG || Self::LAST < Self::FIRST { 0 } else { (Self::LAST - Self::FIRST) as usize + 1 };
}

impl<T: Int, A: Range, B: Range, const INCLUSIVE: bool> Range for Span<T, A, B, INCLUSIVE> {
    const BOUNDS: Bounds = Bounds::Within { low: Self::FIRST, high: Self::FIRST + Self::N.saturating_sub(1) as i128 };
}

impl<T: Int, A: Range, B: Range, const INCLUSIVE: bool, const V: usize> Sequence<V> for Span<T, A, B, INCLUSIVE> {
    type Item = Val<T, Self, V>;
    type Slots = Self;

    #[inline(always)]
    fn slot(self, _: &mut Cx<V>, k: usize) -> (bool, Self::Item) {
        let item = Val::<T, Self, V>::from_word(k as u64).fixed_if(true);
        let (started, number) = (!super::arithmetic::less::<T>(item.number(), self.start), item.number());
        (started & if INCLUSIVE { number <= self.end } else { number < self.end }, item)
    }
}

impl<T: Int, A: Range, B: Range, const V: usize> Pair<Val<T, A, V>, Val<T, B, V>> {
    /// The range between two integers.
    #[inline(always)]
    #[track_caller]
    pub fn span<const INCLUSIVE: bool>(self, cx: &mut Cx<V>) -> Span<T, A, B, INCLUSIVE> {
        if Span::<T, A, B, INCLUSIVE>::TOO_LONG {
            cx.give_up("a loop whose end is neither a constant nor a value with a small #[range]");
        }
        cx.note_hazard_if(!(self.0.is_fixed & self.1.is_fixed), Hazard::TrustsRange);
        Span { start: self.0.number(), end: self.1.number(), of: PhantomData }
    }
}
