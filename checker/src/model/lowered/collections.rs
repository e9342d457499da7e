//! The lowered twins of the methods of `Set`, `Fifo` and `Bag`.
//!
//! A twin that changes a channel loads all of it even if it ignores the result. That puts all of it in the footprint,
//! and gives up if it is too wide to lower.

use super::methods::twins;
use super::nest::unroll_within;
use super::{Argument, Cx, Nest, Offset, Place, Val};
use crate::state::collections::{Bag, Fifo, Set};
use crate::state::encoding::{Full, Packed, Range, Times, UpTo, WordsOf, unroll, width};

impl<T: Packed, R: Range> Place<Set<T>, R> {
    /// The bit of an item that is in the set's range.
    #[inline(always)]
    fn bit<const V: usize>(self, item: Val<T, R, V>) -> Offset {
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

/// A `Fifo` or a `Bag`: an array of items, then their number.
pub(super) struct Channel<T, R, const CAP: usize> {
    pub items: Place<[T; CAP], R>,
    len: Offset,
}

impl<T: Packed, R: Range, const CAP: usize> Channel<T, R, CAP> {
    #[inline(always)]
    pub fn at(offset: Offset) -> Self {
        Self { items: Place::at(offset), len: offset.plus(CAP * width::<T, R>()) }
    }

    #[inline(always)]
    pub fn len<const W: usize>(&self, words: &[u64; W]) -> u64 {
        self.len.read(words, width::<usize, UpTo<CAP>>())
    }

    #[inline(always)]
    fn set_len<const W: usize>(&self, words: &mut [u64; W], len: u64, wanted: bool) {
        self.len.adjust(words, width::<usize, UpTo<CAP>>(), len, wanted);
    }

    /// Makes the channel one longer, and returns its old length.
    #[inline(always)]
    fn grow<const V: usize, const W: usize>(&self, cx: &mut Cx<V>, words: &mut [u64; W]) -> u64 {
        let len = self.len(words);
        cx.fault_if(len == CAP as u64);
        self.set_len(words, len + 1, cx.live);
        len
    }

    /// Removes the first item for which `is_it` holds, and returns whether there was one.
    #[inline(always)]
    #[track_caller]
    fn remove_first<const V: usize, const W: usize>(
        &self,
        cx: &mut Cx<V>,
        words: &mut [u64; W],
        nest: impl Nest,
        is_it: impl Fn(usize, Val<T, R, V>) -> bool,
    ) -> bool {
        let (old, len) = (self.items.load(cx, words), self.len(words));
        let (mut new, mut passed) = (Val::<[T; CAP], R, V>::ZERO, false);
        unroll_within::<_, Times<CAP>>(
            nest,
            #[inline(always)]
            |k| {
                let here = old.place().slot(k).load(cx, &old.words);
                let next = if k + 1 < CAP { old.place().slot(k + 1).load(cx, &old.words) } else { Val::ZERO };
                passed |= is_it(k, here);
                new.place().slot(k).put(cx, &mut new.words, next.or_else(passed, here), true);
            },
        );
        // Unused room is all zeros, so a match there moves nothing, and only the length must tell it from an item.
        let mut found = false;
        unroll_within::<_, Times<CAP>>(
            nest,
            #[inline(always)]
            |k| found |= ((k as i64) < len as i64) & is_it(k, old.place().slot(k).load(cx, &old.words)),
        );
        let live = cx.live;
        self.items.put(cx, words, new, live);
        self.set_len(words, len.wrapping_sub(1), live & found);
        found
    }

    /// Removes and returns the item at a position.
    #[inline(always)]
    #[track_caller]
    fn remove_at<const V: usize, const W: usize>(
        &self,
        cx: &mut Cx<V>,
        words: &mut [u64; W],
        nest: impl Nest,
        position: u64,
    ) -> Val<Option<T>, R, V> {
        let item = self.items.at_index(position, false).load(cx, words);
        let found = self.remove_first(
            cx,
            words,
            nest,
            #[inline(always)]
            |k, _| position == k as u64,
        );
        item.some_if(cx, found)
    }

    /// Inserts an item after those that sort before it.
    #[inline(always)]
    #[track_caller]
    fn insert_sorted<const V: usize, const W: usize>(
        &self,
        cx: &mut Cx<V>,
        words: &mut [u64; W],
        nest: impl Nest,
        item: Val<T, R, V>,
    ) {
        let (old, len) = (self.items.load(cx, words), self.grow(cx, words));
        let (mut new, mut carried) = (Val::<[T; CAP], R, V>::ZERO, item);
        unroll_within::<_, Times<CAP>>(
            nest,
            #[inline(always)]
            |k| {
                let here = old.place().slot(k).load(cx, &old.words);
                let stays = ((k as i64) < len as i64) & here.sorts_before(item);
                new.place().slot(k).put(cx, &mut new.words, here.or_else(stays, carried), true);
                carried = item.or_else(stays, here);
            },
        );
        let live = cx.live;
        self.items.put(cx, words, new, live);
    }
}

macro_rules! channel_twins {
    ($($channel:ident)*) => {$(
        impl<T: Packed, R: Range, const CAP: usize> Place<$channel<T, CAP>, R> {
            #[inline(always)]
            pub(super) fn channel(self) -> Channel<T, R, CAP> {
                Channel::at(self.offset)
            }
        }

        twins! {
            impl[T: Packed, const CAP: usize] $channel<T, CAP>, |this, cx, words, nest|;

            fn __lowered_twin_of_len() -> (usize, UpTo<CAP>) {
                Val::from_word(this.channel().len(words))
            }
            fn __lowered_twin_of_is_empty() -> (bool, Full) {
                cx.boolean(this.channel().len(words) == 0)
            }
            fn __lowered_twin_of_is_full() -> (bool, Full) {
                cx.boolean(this.channel().len(words) == CAP as u64)
            }
            fn __lowered_twin_of_contains(item: T) -> (bool, Full) {
                let found = this.channel().items.holds_among(cx, words, nest, item, this.channel().len(words));
                cx.boolean(found)
            }
            fn __lowered_twin_of_clear() -> ((), Full) {
                let live = cx.live;
                this.put(cx, words, Val::ZERO, live);
                cx.unit()
            }
        }
    )*};
}

channel_twins!(Fifo Bag);

twins! {
    impl[T: Packed, const CAP: usize] Fifo<T, CAP>, |this, cx, words, nest|;

    fn __lowered_twin_of_push(item: T) -> ((), Full) {
        let (item, live) = (item.narrowed::<R>(cx), cx.live);
        this.load(cx, words);
        let back = this.channel().grow(cx, words);
        this.channel().items.at_index(back, false).put(cx, words, item, live);
        cx.unit()
    }
    fn __lowered_twin_of_pop() -> (Option<T>, R) {
        this.channel().remove_at(cx, words, nest, 0)
    }
    fn __lowered_twin_of_remove(position: usize) -> (Option<T>, R) {
        this.channel().remove_at(cx, words, nest, position.words[0])
    }
    fn __lowered_twin_of_peek() -> (Option<T>, R) {
        this.channel().items.slot(0).load(cx, words).some_if(cx, this.channel().len(words) != 0)
    }
}

twins! {
    impl[T: Packed, const CAP: usize] Bag<T, CAP>, |this, cx, words, nest|;

    fn __lowered_twin_of_insert(item: T) -> ((), Full) {
        let item = item.narrowed::<R>(cx);
        this.channel().insert_sorted(cx, words, nest, item);
        cx.unit()
    }
    fn __lowered_twin_of_remove(item: T) -> (bool, Full) {
        let (item, fits) = item.recoded::<R>(cx);
        let found = this.channel().remove_first(
            cx,
            words,
            nest,
            #[inline(always)]
            |_, here| fits & here.same_code(item),
        );
        cx.boolean(found)
    }
}
