//! Operations on the code of a bounded collection, which is an array of items and then their number.
//!
//! One that changes the length loads every item even if it ignores the result. That puts them all in the footprint, and
//! gives up if they are too wide to lower.

use super::nest::unroll_within;
use super::{Cx, Nest, Offset, Place, Val};
use crate::program::QueueCall;
use crate::state::collections::{Bag, Fifo, Map, Seq, SparseSet};
use crate::state::encoding::{Full, Packed, Range, Times, UpTo, width};

macro_rules! channels {
    ($([$($part:ident),*] $name:ident => $item:ty;)*) => {$(
        impl<$($part: Packed,)* R: Range, const CAP: usize> Place<$name<$($part,)* CAP>, R> {
            #[inline(always)]
            pub(super) fn channel(self) -> Channel<$item, R, CAP> {
                Channel::at(self.offset)
            }
        }
    )*};
}

channels! {
    [T] Fifo => T;
    [T] Bag => T;
    [T] Seq => T;
    [T] SparseSet => T;
    [K, T] Map => (K, T);
}

/// Where the items and the length of any collection but a `Set` lie.
pub(super) struct Channel<T, R, const CAP: usize> {
    pub items: Place<[T; CAP], R>,
    len: Offset,
}

impl<T: Packed, R: Range, const CAP: usize> Channel<T, R, CAP> {
    #[inline(always)]
    pub fn at(offset: Offset) -> Self {
        Self { items: Place::at(offset), len: offset.plus(CAP * width::<T, R>()) }
    }

    /// Starts a call that keeps to one end of a queue.
    #[inline(always)]
    pub fn begin(self, call: QueueCall) -> Self {
        self.note_call(Some(call));
        self
    }

    /// Ends that call.
    #[inline(always)]
    pub fn end(self) {
        self.note_call(None);
    }

    #[inline(always)]
    fn note_call(&self, call: Option<QueueCall>) {
        self.items.offset.note_call([CAP * width::<T, R>(), width::<usize, UpTo<CAP>>()], CAP, call);
    }

    #[inline(always)]
    pub fn len<const W: usize>(&self, words: &[u64; W]) -> u64 {
        self.len.read(words, width::<usize, UpTo<CAP>>())
    }

    #[inline(always)]
    pub fn set_len<const W: usize>(&self, words: &mut [u64; W], len: u64, wanted: bool) {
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

    /// The item at a position, if there is one.
    #[inline(always)]
    #[track_caller]
    pub fn get<const V: usize, const W: usize>(
        &self,
        cx: &mut Cx<V>,
        words: &[u64; W],
        position: u64,
        is_fixed: bool,
    ) -> Val<Option<T>, R, V> {
        self.items.at_index(position, is_fixed).load(cx, words).some_if(cx, position < self.len(words))
    }

    /// The place of the item at a position. It is a fault if there is none.
    #[inline(always)]
    pub fn item<const V: usize, const W: usize>(
        &self,
        cx: &mut Cx<V>,
        words: &[u64; W],
        position: u64,
        is_fixed: bool,
    ) -> Place<T, R> {
        cx.fault_if(position >= self.len(words));
        self.items.at_index(position, is_fixed)
    }

    #[inline(always)]
    #[track_caller]
    pub fn contains<S: Range, const V: usize, const W: usize>(
        &self,
        cx: &mut Cx<V>,
        words: &[u64; W],
        nest: impl Nest,
        item: Val<T, S, V>,
    ) -> bool {
        self.items.holds_among(cx, words, nest, item, self.len(words))
    }

    #[inline(always)]
    #[track_caller]
    pub fn push<const V: usize, const W: usize>(&self, cx: &mut Cx<V>, words: &mut [u64; W], item: Val<T, R, V>) {
        self.items.load(cx, words);
        let (back, live) = (self.grow(cx, words), cx.live);
        self.items.at_index(back, false).put(cx, words, item, live);
    }

    /// `push`, for an item that there is room for, if `wanted`.
    #[inline(always)]
    #[track_caller]
    pub fn push_if<const V: usize, const W: usize>(
        &self,
        cx: &mut Cx<V>,
        words: &mut [u64; W],
        item: Val<T, R, V>,
        wanted: bool,
    ) {
        let back = self.len(words);
        self.items.at_index(back, false).put(cx, words, item, wanted);
        self.set_len(words, back + 1, wanted);
    }

    /// Removes and returns the last item.
    #[inline(always)]
    #[track_caller]
    pub fn pop_last<const V: usize, const W: usize>(
        &self,
        cx: &mut Cx<V>,
        words: &mut [u64; W],
    ) -> Val<Option<T>, R, V> {
        self.items.load(cx, words);
        let (last, wanted) = (self.len(words).wrapping_sub(1), cx.live & (self.len(words) != 0));
        let item = self.get(cx, words, last, false);
        self.items.at_index(last, false).put(cx, words, Val::ZERO, wanted);
        self.set_len(words, last, wanted);
        item
    }

    #[inline(always)]
    #[track_caller]
    pub fn truncate<const V: usize, const W: usize>(
        &self,
        cx: &mut Cx<V>,
        words: &mut [u64; W],
        nest: impl Nest,
        len: u64,
    ) {
        let (mut items, wanted) = (self.items.load(cx, words), cx.live & (len < self.len(words)));
        unroll_within::<_, Times<CAP>>(
            nest,
            #[inline(always)]
            |k| items.place().slot(k).put(cx, &mut items.words, Val::ZERO, k as u64 >= len),
        );
        self.items.put(cx, words, items, wanted);
        self.set_len(words, len, wanted);
    }

    /// Removes one item that is equal to this, and returns whether there was one.
    #[inline(always)]
    #[track_caller]
    pub fn remove_equal<const V: usize, const W: usize>(
        &self,
        cx: &mut Cx<V>,
        words: &mut [u64; W],
        nest: impl Nest,
        item: Val<T, Full, V>,
    ) -> bool {
        let (item, fits) = item.recoded::<R>(cx);
        self.remove_first(
            cx,
            words,
            nest,
            #[inline(always)]
            |_, here| fits & here.same_code(item),
        )
    }

    /// Removes the first item for which `is_it` holds, and returns whether there was one.
    #[inline(always)]
    #[track_caller]
    pub fn remove_first<const V: usize, const W: usize>(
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
    pub fn remove_at<const V: usize, const W: usize>(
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

    /// Inserts an item after those that sort before it, if `wanted`.
    #[inline(always)]
    #[track_caller]
    pub fn insert_sorted<const V: usize, const W: usize>(
        &self,
        cx: &mut Cx<V>,
        words: &mut [u64; W],
        nest: impl Nest,
        item: Val<T, R, V>,
        wanted: bool,
    ) {
        let live = cx.live;
        cx.live &= wanted;
        self.insert_after(
            cx,
            words,
            nest,
            item,
            #[inline(always)]
            |_, here| here.sorts_before(item),
        );
        cx.live = live;
    }

    /// Inserts an item after the first few, which are those for which `is_before` holds.
    #[inline(always)]
    #[track_caller]
    pub fn insert_after<const V: usize, const W: usize>(
        &self,
        cx: &mut Cx<V>,
        words: &mut [u64; W],
        nest: impl Nest,
        item: Val<T, R, V>,
        is_before: impl Fn(usize, Val<T, R, V>) -> bool,
    ) {
        let (old, len) = (self.items.load(cx, words), self.grow(cx, words));
        let (mut new, mut carried) = (Val::<[T; CAP], R, V>::ZERO, item);
        unroll_within::<_, Times<CAP>>(
            nest,
            #[inline(always)]
            |k| {
                let here = old.place().slot(k).load(cx, &old.words);
                let stays = ((k as i64) < len as i64) & is_before(k, here);
                new.place().slot(k).put(cx, &mut new.words, here.or_else(stays, carried), true);
                carried = item.or_else(stays, here);
            },
        );
        let live = cx.live;
        self.items.put(cx, words, new, live);
    }
}
