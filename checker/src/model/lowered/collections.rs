//! The lowered methods that all bounded collections have, and those of `Fifo`, `Bag` and `Seq`.

use super::methods::twins;
use super::{Argument, Cx, Nest, Offset, Pair, Place, Val};
use crate::program::QueueCall;
use crate::state::collections::{Bag, Fifo, Map, Seq, SparseSet};
use crate::state::encoding::{Full, Packed, Range, UpTo};

macro_rules! bounded {
    ($($name:ident<$($part:ident),*>)*) => {$(
        twins! {
            impl[$($part: Packed,)* const CAP: usize] $name<$($part,)* CAP>, |this, cx, words, nest|;

            fn __lowered_twin_of_len() -> (usize, UpTo<CAP>) {
                Val::from_word(this.channel().len(words))
            }
            fn __lowered_twin_of_is_empty() -> (bool, Full) {
                let queue = this.channel().begin(QueueCall::IsEmpty);
                let result = cx.boolean(queue.len(words) == 0);
                queue.end();
                result
            }
            fn __lowered_twin_of_is_full() -> (bool, Full) {
                let queue = this.channel().begin(QueueCall::IsFull);
                let result = cx.boolean(queue.len(words) == CAP as u64);
                queue.end();
                result
            }
            fn __lowered_twin_of_clear() -> ((), Full) {
                let live = cx.live;
                this.put(cx, words, Val::ZERO, live);
                cx.unit()
            }
        }
    )*};
}

bounded!(Fifo<T> Bag<T> Seq<T> SparseSet<T> Map<K, T>);

macro_rules! searched {
    ($($name:ident)*) => {$(
        twins! {
            impl[T: Packed, const CAP: usize] $name<T, CAP>, |this, cx, words, nest|;

            fn __lowered_twin_of_contains(item: T) -> (bool, Full) {
                let found = this.channel().contains(cx, words, nest, item);
                cx.boolean(found)
            }
        }
    )*};
}

searched!(Fifo Bag Seq SparseSet);

macro_rules! indexed {
    ($($name:ident)*) => {$(
        twins! {
            impl[T: Packed, const CAP: usize] $name<T, CAP>, |this, cx, words, nest|;

            fn __lowered_twin_of_push(item: T) -> ((), Full) {
                let item = item.narrowed::<R>(cx);
                let queue = this.channel().begin(QueueCall::Push);
                queue.push(cx, words, item);
                queue.end();
                cx.unit()
            }
            fn __lowered_twin_of_get(position: usize) -> (Option<T>, R) {
                this.channel().get(cx, words, position.words[0], position.is_fixed)
            }
        }

        impl<T: Packed, R: Range, const CAP: usize> Place<$name<T, CAP>, R> {
            /// `list[k]`, for a literal `k`.
            #[inline(always)]
            pub fn item_at<const V: usize, const W: usize>(
                self,
                cx: &mut Cx<V>,
                words: &[u64; W],
                k: usize,
            ) -> Place<T, R> {
                cx.fault_if(k as u64 >= self.channel().len(words));
                self.channel().items.slot(if k < CAP { k } else { 0 })
            }
        }

        impl<T: Packed, R: Range, S: Range, const CAP: usize, const V: usize>
            Pair<Place<$name<T, CAP>, R>, Val<usize, S, V>>
        {
            /// `list[index]`.
            #[inline(always)]
            pub fn item<const W: usize>(self, cx: &mut Cx<V>, words: &[u64; W], _: impl Nest) -> Place<T, R> {
                self.0.channel().item(cx, words, self.1.number() as u64, self.1.is_fixed)
            }
        }
    )*};
}

indexed!(Fifo Seq);

twins! {
    impl[T: Packed, const CAP: usize] Fifo<T, CAP>, |this, cx, words, nest|;

    fn __lowered_twin_of_pop() -> (Option<T>, R) {
        let queue = this.channel().begin(QueueCall::Pop);
        let result = queue.remove_at(cx, words, nest, 0);
        queue.end();
        result
    }
    fn __lowered_twin_of_remove(position: usize) -> (Option<T>, R) {
        this.channel().remove_at(cx, words, nest, position.words[0])
    }
    fn __lowered_twin_of_peek() -> (Option<T>, R) {
        let queue = this.channel().begin(QueueCall::Peek);
        let result = queue.items.slot(0).load(cx, words).some_if(cx, queue.len(words) != 0);
        queue.end();
        result
    }
}

twins! {
    impl[T: Packed, const CAP: usize] Bag<T, CAP>, |this, cx, words, nest|;

    fn __lowered_twin_of_insert(item: T) -> ((), Full) {
        let item = item.narrowed::<R>(cx);
        this.channel().insert_sorted(cx, words, nest, item, true);
        cx.unit()
    }
    fn __lowered_twin_of_remove(item: T) -> (bool, Full) {
        let found = this.channel().remove_equal(cx, words, nest, item);
        cx.boolean(found)
    }
}

twins! {
    impl[T: Packed, const CAP: usize] Seq<T, CAP>, |this, cx, words, nest|;

    fn __lowered_twin_of_first() -> (Option<T>, R) {
        this.channel().items.slot(0).load(cx, words).some_if(cx, this.channel().len(words) != 0)
    }
    fn __lowered_twin_of_last() -> (Option<T>, R) {
        this.channel().get(cx, words, this.channel().len(words).wrapping_sub(1), false)
    }
    fn __lowered_twin_of_pop() -> (Option<T>, R) {
        this.channel().pop_last(cx, words)
    }
    fn __lowered_twin_of_truncate(len: usize) -> ((), Full) {
        this.channel().truncate(cx, words, nest, len.words[0]);
        cx.unit()
    }
    fn __lowered_twin_of_insert(index: usize, item: T) -> ((), Full) {
        let (index, item) = (index.words[0], item.narrowed::<R>(cx));
        cx.fault_if(index > this.channel().len(words));
        this.channel().insert_after(
            cx,
            words,
            nest,
            item,
            #[inline(always)]
            |k, _| (k as u64) < index,
        );
        cx.unit()
    }
    fn __lowered_twin_of_remove(index: usize) -> (T, R) {
        let (found, item) = this.channel().remove_at(cx, words, nest, index.words[0]).unwrapped(cx);
        cx.fault_if(!found);
        item
    }
}
