//! The encodings of `Option`, arrays and tuples.

use std::cmp::Ordering;

use super::bits::{deposit, extract, select};
use super::{Layout, OutOfRange, Packed, Range, Times, bits, unroll, width};
use crate::base::FastPath;
use crate::state::value::Value;

impl<T: Packed> Packed for Option<T> {
    const LAYOUT: Layout = Layout::Option(&T::LAYOUT);
    const SAMPLE: Self = None;

    #[inline(always)]
    fn default_in<R: Range>() -> Self {
        None
    }

    #[inline(always)]
    fn pack<R: Range>(&self, words: &mut [u64], at: usize) -> Result<(), OutOfRange> {
        let Some(payload) = self else { return Ok(()) };
        bits::set(words, at, 1, 1);
        payload.pack::<R>(words, at + 1)
    }

    #[inline]
    fn unpack<R: Range>(words: &[u64], at: usize) -> Self {
        (bits::get(words, at, 1) != 0).then(|| T::unpack::<R>(words, at + 1))
    }

    #[inline]
    fn update<R: Range>(&mut self, words: &[u64], changed: &[u64], at: usize) {
        match self {
            Some(payload) if size_of::<T>() > 64 && bits::get(words, at, 1) != 0 => {
                payload.update::<R>(words, changed, at + 1);
            }
            _ => *self = Self::unpack::<R>(words, at),
        }
    }

    fn value(&self) -> Value {
        Self::LAYOUT.assemble(0, self.iter().map(Packed::value).collect())
    }

    fn order(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Some(left), Some(right)) => left.order(right),
            _ => self.is_some().cmp(&other.is_some()),
        }
    }

    #[inline(always)]
    fn recode<From: Range, To: Range, const V: usize>(code: [u64; V]) -> ([u64; V], bool) {
        let mut recoded = bits::small(code[0] & 1);
        let fits = recode_part::<T, From, To, V>(&code, 1, &mut recoded, 1, code[0] & 1 != 0);
        (recoded, fits)
    }

    #[inline(always)]
    fn rank<R: Range>(code: u64) -> u64 {
        select(code & 1 != 0, T::rank::<R>(code >> 1).wrapping_add(1), 0)
    }

    #[inline(always)]
    fn unrank<R: Range>(rank: u64) -> u64 {
        select(rank != 0, T::unrank::<R>(rank.wrapping_sub(1)) << 1 | 1, 0)
    }
}

impl<T: Packed, const N: usize> Packed for [T; N] {
    const LAYOUT: Layout = Layout::Array { item: &T::LAYOUT, len: N, by_id: false };
    const SAMPLE: Self = [T::SAMPLE; N];

    #[inline(always)]
    fn default_in<R: Range>() -> Self {
        [T::default_in::<R>(); N]
    }

    #[inline(always)]
    fn pack<R: Range>(&self, words: &mut [u64], at: usize) -> Result<(), OutOfRange> {
        pack_items::<T, R>(self, words, at)
    }

    #[inline]
    fn unpack<R: Range>(words: &[u64], at: usize) -> Self {
        std::array::from_fn(|k| T::unpack::<R>(words, at + k * width::<T, R>()))
    }

    #[inline]
    fn update<R: Range>(&mut self, words: &[u64], changed: &[u64], at: usize) {
        update_items::<T, R>(self, words, changed, at);
    }

    fn value(&self) -> Value {
        Self::LAYOUT.assemble(0, self.iter().map(Packed::value).collect())
    }

    fn order(&self, other: &Self) -> Ordering {
        order_from_last(self, other)
    }

    #[inline(always)]
    fn recode<From: Range, To: Range, const V: usize>(code: [u64; V]) -> ([u64; V], bool) {
        recode_items::<T, From, To, N, V>(&code, N as u64)
    }

    #[inline(always)]
    fn rank<R: Range>(code: u64) -> u64 {
        let mut rank = 0;
        unroll::<Times<N>>(
            #[inline(always)]
            |k| T::push_digit::<R>(&mut rank, code, (N - 1 - k) * width::<T, R>()),
        );
        rank
    }

    #[inline(always)]
    fn unrank<R: Range>(mut rank: u64) -> u64 {
        let mut code = 0;
        unroll::<Times<N>>(
            #[inline(always)]
            |k| code |= T::take_digit::<R>(&mut rank).unbounded_shl((k * width::<T, R>()) as u32),
        );
        code
    }
}

/// Implements a tuple, given its parts first to last and then last to first.
macro_rules! tuple {
    ($($part:ident $position:tt)* ; $($back:ident $back_position:tt)*) => {
        #[allow(unused, clippy::unused_unit, reason = "the empty tuple uses no argument")]
        impl<$($part: Packed),*> Packed for ($($part,)*) {
            const LAYOUT: Layout = Layout::Tuple(&[$($part::LAYOUT),*]);
            const SAMPLE: Self = ($($part::SAMPLE,)*);

            #[inline(always)]
            fn default_in<R: Range>() -> Self {
                ($($part::default_in::<R>(),)*)
            }

            #[inline(always)]
            fn pack<R: Range>(&self, words: &mut [u64], at: usize) -> Result<(), OutOfRange> {
                $(self.$position.pack::<R>(words, at + part_offset::<Self, R, $position>())?;)*
                Ok(())
            }

            #[inline]
            fn unpack<R: Range>(words: &[u64], at: usize) -> Self {
                ($($part::unpack::<R>(words, at + part_offset::<Self, R, $position>()),)*)
            }

            #[inline]
            fn update<R: Range>(&mut self, words: &[u64], changed: &[u64], at: usize) {
                $(self.$position.update_part::<R>(words, changed, at + part_offset::<Self, R, $position>());)*
            }

            fn value(&self) -> Value {
                Self::LAYOUT.assemble(0, vec![$(Packed::value(&self.$position)),*])
            }

            fn order(&self, other: &Self) -> Ordering {
                Ordering::Equal$(.then_with(|| self.$position.order(&other.$position)))*
            }

            #[inline(always)]
            fn recode<From: Range, To: Range, const V: usize>(code: [u64; V]) -> ([u64; V], bool) {
                let (mut recoded, mut fits) = ([0; V], true);
                $(
                    let (from, to) = (part_offset::<Self, From, $position>(), part_offset::<Self, To, $position>());
                    fits &= recode_part::<$part, From, To, V>(&code, from, &mut recoded, to, true);
                )*
                (recoded, fits)
            }

            #[inline(always)]
            fn rank<R: Range>(code: u64) -> u64 {
                let mut rank = 0;
                $($part::push_digit::<R>(&mut rank, code, part_offset::<Self, R, $position>());)*
                rank
            }

            #[inline(always)]
            fn unrank<R: Range>(mut rank: u64) -> u64 {
                0 $(| $back::take_digit::<R>(&mut rank).unbounded_shl(part_offset::<Self, R, $back_position>() as u32))*
            }
        }
    };
}

tuple!(;);
tuple!(A 0; A 0);
tuple!(A 0 B 1; B 1 A 0);
tuple!(A 0 B 1 C 2; C 2 B 1 A 0);
tuple!(A 0 B 1 C 2 D 3; D 3 C 2 B 1 A 0);
tuple!(A 0 B 1 C 2 D 3 E 4; E 4 D 3 C 2 B 1 A 0);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5; F 5 E 4 D 3 C 2 B 1 A 0);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6; G 6 F 5 E 4 D 3 C 2 B 1 A 0);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7; H 7 G 6 F 5 E 4 D 3 C 2 B 1 A 0);

/// Where a part of the tuple `T` starts.
#[inline(always)]
pub(crate) const fn part_offset<T: Packed, R: Range, const POSITION: usize>() -> usize {
    const {
        match T::LAYOUT {
            Layout::Tuple(parts) => Layout::Tuple(parts.split_at(POSITION + 1).1).width(R::BOUNDS),
            _ => 0,
        }
    }
}

/// Packs items one after another.
#[inline(always)]
pub(crate) fn pack_items<T: Packed, R: Range>(items: &[T], words: &mut [u64], at: usize) -> Result<(), OutOfRange> {
    /// From so many small items on, it pays to gather a word of them in a register, as each store waits for the last.
    const MANY: usize = 32;
    let stride = width::<T, R>();
    if const { T::LAYOUT.is_scalar() && matches!(width::<T, R>(), 1..=16) } && items.len() >= MANY {
        FastPath::LongArray.note();
        for (group, at) in items.chunks(64 / stride).zip((at..).step_by(64 / stride * stride)) {
            let mut word = 0;
            for (k, item) in group.iter().enumerate() {
                let mut code = [0];
                item.pack::<R>(&mut code, 0)?;
                word |= code[0] << (k * stride);
            }
            bits::set(words, at, group.len() * stride, word);
        }
        return Ok(());
    }
    for (k, item) in items.iter().enumerate() {
        item.pack::<R>(words, at + k * stride)?;
    }
    Ok(())
}

/// Updates those of some items that have a changed bit.
#[inline(always)]
pub(crate) fn update_items<T: Packed, R: Range>(items: &mut [T], words: &[u64], changed: &[u64], at: usize) {
    let (stride, mut next) = (width::<T, R>().max(1), at);
    while let Some(bit) = bits::first_one(changed, next, at + items.len() * width::<T, R>()) {
        let k = (bit - at) / stride;
        items[k].update::<R>(words, changed, at + k * stride);
        next = at + (k + 1) * stride;
    }
}

/// Orders two runs of items by their last difference. If one is the end of the other, it comes first.
pub(crate) fn order_from_last<T: Packed>(left: &[T], right: &[T]) -> Ordering {
    let mut orders = left.iter().rev().zip(right.iter().rev()).map(|(left, right)| left.order(right));
    orders.find(|order| order.is_ne()).unwrap_or(left.len().cmp(&right.len()))
}

/// Recodes the first `len` of `N` items, and leaves zeros for the rest.
#[inline(always)]
pub(crate) fn recode_items<T: Packed, From: Range, To: Range, const N: usize, const V: usize>(
    code: &[u64; V],
    len: u64,
) -> ([u64; V], bool) {
    let (mut recoded, mut fits) = ([0; V], true);
    unroll::<Times<N>>(
        #[inline(always)]
        |k| {
            let (from, to) = (k * width::<T, From>(), k * width::<T, To>());
            fits &= recode_part::<T, From, To, V>(code, from, &mut recoded, to, (k as u64) < len);
        },
    );
    (recoded, fits)
}

/// Recodes the `T` at bit `from` into `recoded` at bit `to`, if it is present, and returns whether that fits.
#[inline(always)]
fn recode_part<T: Packed, From: Range, To: Range, const V: usize>(
    code: &[u64; V],
    from: usize,
    recoded: &mut [u64; V],
    to: usize,
    present: bool,
) -> bool {
    let (part, fits) = T::recode::<From, To, V>(extract::<T, From, V>(code, from));
    deposit::<T, To, V>(recoded, to, part, present);
    fits | !present
}
