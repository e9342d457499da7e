//! The encodings of `bool` and the integers.

use std::cmp::Ordering;

use super::{Bounds, Layout, OutOfRange, Packed, Range, bits, width};

impl Packed for bool {
    const LAYOUT: Layout = Layout::Bool;
    const SAMPLE: Self = false;

    #[inline(always)]
    fn default_in<R: Range>() -> Self {
        false
    }

    #[inline(always)]
    fn pack<R: Range>(&self, words: &mut [u64], at: usize) -> Result<(), OutOfRange> {
        bits::set(words, at, 1, u64::from(*self));
        Ok(())
    }

    #[inline]
    fn unpack<R: Range>(words: &[u64], at: usize) -> Self {
        bits::get(words, at, 1) != 0
    }

    fn order(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }
}

macro_rules! integers {
    ($($int:ty)*) => {$(
        impl Packed for $int {
            const LAYOUT: Layout = Layout::Int { bits: <$int>::BITS, signed: <$int>::MIN != 0 };
            const SAMPLE: Self = 0;

            #[inline(always)]
            fn default_in<R: Range>() -> Self {
                match R::BOUNDS {
                    Bounds::Full => 0,
                    Bounds::Within { low, .. } => low as $int,
                }
            }

            #[inline(always)]
            fn pack<R: Range>(&self, words: &mut [u64], at: usize) -> Result<(), OutOfRange> {
                pack_integer::<Self, R>(*self as i128, words, at)
            }

            #[inline]
            fn unpack<R: Range>(words: &[u64], at: usize) -> Self {
                let low = const { Self::LAYOUT.limits(R::BOUNDS).0 };
                (bits::get_wide(words, at, width::<Self, R>()) as $int).wrapping_add(low as $int)
            }

            fn order(&self, other: &Self) -> Ordering {
                self.cmp(other)
            }

            #[inline(always)]
            fn recode<From: Range, To: Range, const V: usize>(code: [u64; V]) -> ([u64; V], bool) {
                recode_integer::<Self, From, To, V>(code)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

#[inline(always)]
fn pack_integer<T: Packed, R: Range>(value: i128, words: &mut [u64], at: usize) -> Result<(), OutOfRange> {
    let (low, high) = const { T::LAYOUT.limits(R::BOUNDS) };
    if const { !matches!(R::BOUNDS, Bounds::Full) } && (value < low || value > high) {
        return Err(OutOfRange { field: None, value, low, high });
    }
    bits::set_wide(words, at, width::<T, R>(), value.wrapping_sub(low) as u128);
    Ok(())
}

#[inline(always)]
fn recode_integer<T: Packed, From: Range, To: Range, const V: usize>(code: [u64; V]) -> ([u64; V], bool) {
    let (old_low, _) = const { T::LAYOUT.limits(From::BOUNDS) };
    let (low, high) = const { T::LAYOUT.limits(To::BOUNDS) };
    let always_fits = const { matches!(To::BOUNDS, Bounds::Full) };
    // A value below the range wraps round to above it, so one comparison checks both ends.
    if const { size_of::<T>() <= 8 } {
        let moved = code[0].wrapping_add(old_low.wrapping_sub(low) as u64);
        (bits::small(moved), always_fits | (moved <= high.abs_diff(low) as u64))
    } else {
        let moved = bits::get_wide(&code, 0, 128).wrapping_add(old_low.wrapping_sub(low) as u128);
        let mut code = [0; V];
        bits::set_wide(&mut code, 0, 128, moved);
        (code, always_fits | (moved <= high.abs_diff(low)))
    }
}
