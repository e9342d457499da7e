//! Fields and items as offsets into packed words, and the loads and stores on them.

use std::marker::PhantomData;

use super::value::{TOO_WIDE, copy};
use super::{Cx, MAX_WORDS, Nest, Offset, Pair, Val};
use crate::state::collections::{ById, Id};
use crate::state::encoding::compound::part_offset;
use crate::state::encoding::{Declared, Full, Layout, Packed, Range, WordsOf, unroll, width};

/// Where a `T` with integers in `R` lies within some words.
pub struct Place<T, R> {
    pub offset: Offset,
    of: PhantomData<fn() -> (T, R)>,
}

/// A field, relative to the value that holds it. `None` stands for a field that has no encoding.
pub struct Member<T, R>(pub Option<usize>, PhantomData<fn() -> (T, R)>);

/// How to tell a variant: where its enum keeps the position, and which position it has.
#[derive(Clone, Copy)]
pub struct Tag {
    offset: usize,
    width: usize,
    position: u64,
}

copy! {
    [T, R] Place<T, R>;
}

impl<T, R> Member<T, R> {
    /// The field at this offset.
    #[inline(always)]
    pub const fn at(offset: usize) -> Self {
        Member(Some(offset), PhantomData)
    }

    /// No field of a `#[protocol]` type.
    pub const MISSING: Self = Member(None, PhantomData);
}

impl Tag {
    const ONLY: Tag = Tag { offset: 0, width: 0, position: 0 };

    /// The tag of a variant. That of a struct has no bits, so every value has it.
    pub const fn of(layout: &Layout, position: usize) -> Tag {
        Tag { offset: layout.tag_offset(), width: layout.tag_width(), position: position as u64 }
    }
}

impl<T, R> Place<T, R> {
    /// The place at this offset.
    #[inline(always)]
    pub const fn at(offset: Offset) -> Self {
        Place { offset, of: PhantomData }
    }

    /// A field.
    #[inline(always)]
    #[track_caller]
    pub fn member<F, S, const V: usize>(self, cx: &mut Cx<V>, member: Member<F, S>) -> Place<F, S> {
        if member.0.is_none() {
            cx.give_up_on::<T>("a field of a type that is not marked #[protocol]");
        }
        Place::at(self.offset.plus(member.0.unwrap_or(0)))
    }

    /// Whether the value here is the variant with this tag.
    #[inline(always)]
    #[track_caller]
    pub fn has_tag<const V: usize, const W: usize>(self, cx: &mut Cx<V>, words: &[u64; W], tag: Option<Tag>) -> bool {
        let tag = Self::known(cx, tag);
        self.offset.plus(tag.offset).read(words, tag.width) == tag.position
    }

    /// Makes the blank value here the variant with this tag.
    #[inline(always)]
    #[track_caller]
    pub fn set_tag<const V: usize, const W: usize>(self, cx: &mut Cx<V>, words: &mut [u64; W], tag: Option<Tag>) {
        let tag = Self::known(cx, tag);
        self.offset.plus(tag.offset).write(words, tag.width, tag.position, true);
    }

    #[inline(always)]
    #[track_caller]
    fn known<const V: usize>(cx: &mut Cx<V>, tag: Option<Tag>) -> Tag {
        if tag.is_none() {
            cx.give_up_on::<T>("a variant that is imported by `use`, or whose enum is not marked #[protocol]");
        }
        tag.unwrap_or(Tag::ONLY)
    }
}

impl<T: Declared, R> Place<T, R> {
    /// What the fields and helpers of `T` are methods of. For any other type, that is the place itself.
    #[inline(always)]
    pub fn probe(self) -> &'static T {
        T::probe()
    }
}

impl<T: Packed, R: Range> Place<T, R> {
    /// The value here.
    #[inline(always)]
    #[track_caller]
    pub fn load<const V: usize, const W: usize>(self, cx: &mut Cx<V>, words: &[u64; W]) -> Val<T, R, V> {
        self.check_room::<V, W>(cx);
        if const { width::<T, R>() <= 64 } {
            return Val::from_word(self.offset.read(words, width::<T, R>())).fixed_if(self.offset.holds_fixed);
        }
        let mut value = Val::ZERO;
        unroll::<WordsOf<T, R, V>>(
            #[inline(always)]
            |k| value.words[k] = self.offset.plus(64 * k).read(words, Self::bits_in_word(k)),
        );
        value
    }

    /// Stores a value that is in this place's range already, if `wanted`.
    #[inline(always)]
    #[track_caller]
    pub(super) fn put<const V: usize, const W: usize>(
        self,
        cx: &mut Cx<V>,
        words: &mut [u64; W],
        value: Val<T, R, V>,
        wanted: bool,
    ) {
        self.check_room::<V, W>(cx);
        if const { width::<T, R>() <= 64 } {
            return self.offset.write(words, width::<T, R>(), value.words[0], wanted);
        }
        unroll::<WordsOf<T, R, V>>(
            #[inline(always)]
            |k| self.offset.plus(64 * k).write(words, Self::bits_in_word(k), value.words[k], wanted),
        );
    }

    #[inline(always)]
    fn bits_in_word(k: usize) -> usize {
        width::<T, R>().saturating_sub(64 * k).min(64)
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn check_room<const V: usize, const W: usize>(self, cx: &mut Cx<V>) {
        // A part of the state always lies within it.
        if const { width::<T, R>() > 64 * V }
            || (const { W != MAX_WORDS } && !self.offset.has_room::<W>(width::<T, R>()))
        {
            cx.give_up(TOO_WIDE);
        }
    }
}

impl<T: Packed, R: Range, S: Range, const V: usize> Pair<Place<T, R>, Val<T, S, V>> {
    /// Stores the value, if `wanted`. One outside the range escapes: the rule may yet bring it back.
    #[inline(always)]
    #[track_caller]
    pub fn store<const W: usize>(self, cx: &mut Cx<V>, words: &mut [u64; W], wanted: bool) {
        let value = self.1.narrowed(cx);
        self.0.put(cx, words, value, wanted);
    }

    /// `store`, for a place that is all of a value. It leaves the compiler less to do.
    #[inline(always)]
    #[track_caller]
    pub fn store_whole(self, cx: &mut Cx<V>, words: &mut [u64; V], wanted: bool) {
        self.0.check_room::<V, V>(cx);
        *words = self.1.narrowed::<R>(cx).or_else(wanted, Val::from_words(*words)).words;
    }

    /// `store`, for the result of `+=` or `-=`.
    #[inline(always)]
    #[track_caller]
    pub fn adjust<const W: usize>(self, cx: &mut Cx<V>, words: &mut [u64; W], wanted: bool) {
        if const { !T::LAYOUT.is_scalar() } {
            return self.store(cx, words, wanted);
        }
        let value = self.1.narrowed::<R>(cx);
        self.0.offset.adjust(words, width::<T, R>(), value.words[0], wanted);
        let (low, high) = const { T::LAYOUT.limits(R::BOUNDS) };
        self.0.offset.note_sum(width::<T, R>(), high.abs_diff(low) as u64, value.words[0], wanted);
    }
}

impl<T: Packed, R: Range, const N: usize> Place<[T; N], R> {
    /// The item at a constant index.
    #[inline(always)]
    pub(super) fn slot(self, k: usize) -> Place<T, R> {
        Place::at(self.offset.plus(k * width::<T, R>()))
    }

    /// `array[k]`, for a literal `k`.
    #[inline(always)]
    pub fn item_at<const V: usize, const W: usize>(self, cx: &mut Cx<V>, _: &[u64; W], k: usize) -> Place<T, R> {
        cx.may_fault |= k >= N;
        cx.escape_within_footprint_if(k >= N);
        self.slot(if k < N { k } else { 0 })
    }

    /// The item at any index, which `is_fixed` if it is the same in every state.
    #[inline(always)]
    pub(super) fn at_index(self, index: u64, is_fixed: bool) -> Place<T, R> {
        Place::at(self.offset.indexed(index, is_fixed, N, width::<T, R>()))
    }
}

impl<T: Packed, R: Range, S: Range, const N: usize, const V: usize> Pair<Place<[T; N], R>, Val<usize, S, V>> {
    /// `array[index]`.
    #[inline(always)]
    pub fn item<const W: usize>(self, cx: &mut Cx<V>, _: &[u64; W], _: impl Nest) -> Place<T, R> {
        self.1.check_index(cx, N);
        self.0.at_index(self.1.number() as u64, self.1.is_fixed)
    }
}

impl<T: Packed, R: Range, S: Range, const N: usize, const V: usize> Pair<Place<ById<T, N>, R>, Val<Id<N>, S, V>> {
    /// `by_id[id]`.
    #[inline(always)]
    pub fn item<const W: usize>(self, _: &mut Cx<V>, _: &[u64; W], _: impl Nest) -> Place<T, R> {
        Place::<[T; N], R>::at(self.0.offset).at_index(self.1.words[0], self.1.is_fixed)
    }
}

#[allow(non_snake_case, reason = "the macro derives these names from `Some`")]
impl<T, R> Place<Option<T>, R> {
    #[inline(always)]
    pub(super) fn payload(self) -> Place<T, R> {
        Place::at(self.offset.plus(1))
    }

    #[inline(always)]
    pub fn __tag_Some(&self) -> Option<Tag> {
        Some(Tag { offset: 0, width: 1, position: 1 })
    }

    #[inline(always)]
    pub fn __tag_None(&self) -> Option<Tag> {
        Some(Tag { offset: 0, width: 1, position: 0 })
    }

    #[inline(always)]
    pub fn __field_Some__0(&self) -> Member<T, R> {
        Member::at(1)
    }
}

macro_rules! tuple_fields {
    ($($parts:tt => $($field:ident $part:ident $position:literal),*;)*) => {$(
        $(tuple_fields!(@field $parts $field $part $position);)*
    )*};
    (@field ($($all:ident)*) $field:ident $part:ident $position:literal) => {
        impl<$($all: Packed,)* R: Range> Place<($($all,)*), R> {
            #[inline(always)]
            pub fn $field(&self) -> Member<$part, R> {
                Member::at(part_offset::<($($all,)*), R, $position>())
            }
        }
    };
}

tuple_fields! {
    (A) => __field_0 A 0;
    (A B) => __field_0 A 0, __field_1 B 1;
    (A B C) => __field_0 A 0, __field_1 B 1, __field_2 C 2;
    (A B C D) => __field_0 A 0, __field_1 B 1, __field_2 C 2, __field_3 D 3;
    (A B C D E) => __field_0 A 0, __field_1 B 1, __field_2 C 2, __field_3 D 3, __field_4 E 4;
    (A B C D E F) => __field_0 A 0, __field_1 B 1, __field_2 C 2, __field_3 D 3, __field_4 E 4, __field_5 F 5;
    (A B C D E F G) =>
        __field_0 A 0, __field_1 B 1, __field_2 C 2, __field_3 D 3, __field_4 E 4, __field_5 F 5, __field_6 G 6;
    (A B C D E F G H) => __field_0 A 0, __field_1 B 1, __field_2 C 2, __field_3 D 3,
        __field_4 E 4, __field_5 F 5, __field_6 G 6, __field_7 H 7;
}

impl<T> Place<T, Full> {
    /// The place of a whole state.
    pub const WHOLE: Self = Place::at(Offset::ZERO);
}
