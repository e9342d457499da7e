//! Runs of bits in arrays of words, least significant first. A run may straddle two words.

use super::{Packed, Range, WordsOf, unroll, width};

/// The lowest `width` bits.
#[inline(always)]
pub const fn mask(width: usize) -> u64 {
    if width >= 64 { u64::MAX } else { (1 << width) - 1 }
}

/// Reads up to 64 bits. Bits beyond the last word are zero.
#[inline(always)]
pub fn get(words: &[u64], at: usize, width: usize) -> u64 {
    let (word, shift) = (at / 64, at % 64);
    let low = if word < words.len() { words[word] >> shift } else { 0 };
    let high = if shift + width > 64 && word + 1 < words.len() { words[word + 1] << (64 - shift) } else { 0 };
    (low | high) & mask(width)
}

/// Sets the bits of `value`, which is `width` bits wide. Bits beyond the last word are dropped.
#[inline(always)]
pub fn set(words: &mut [u64], at: usize, width: usize, value: u64) {
    let (word, shift) = (at / 64, at % 64);
    if word < words.len() {
        words[word] |= value << shift;
    }
    if shift + width > 64 && word + 1 < words.len() {
        words[word + 1] |= value >> (64 - shift);
    }
}

/// `set`, for bits that need not be zero.
#[inline(always)]
pub(crate) fn replace(words: &mut [u64], at: usize, width: usize, value: u64) {
    let flips = get(words, at, width) ^ value & mask(width);
    words[at / 64] ^= flips << (at % 64);
    if at % 64 + width > 64 {
        words[at / 64 + 1] ^= flips >> (64 - at % 64);
    }
}

/// Sets every bit in a span of any length.
pub(crate) fn set_all(words: &mut [u64], span: &std::ops::Range<usize>) {
    runs(span.len()).for_each(|(first, len)| set(words, span.start + first, len, mask(len)));
}

/// [`get`], for up to 128 bits.
#[inline(always)]
pub(crate) fn get_wide(words: &[u64], at: usize, width: usize) -> u128 {
    let high = if width > 64 { get(words, at + 64, width - 64) } else { 0 };
    u128::from(get(words, at, width.min(64))) | u128::from(high) << 64
}

/// [`set`], for up to 128 bits.
#[inline(always)]
pub(crate) fn set_wide(words: &mut [u64], at: usize, width: usize, value: u128) {
    set(words, at, width.min(64), value as u64);
    if width > 64 {
        set(words, at + 64, width - 64, (value >> 64) as u64);
    }
}

/// The positions of the set bits of a word, lowest first.
#[inline(always)]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

/// The positions of the set bits of some words, lowest first.
pub(crate) fn positions(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(k, &word)| ones(word).map(move |bit| 64 * k + bit))
}

/// Cuts so many bits into runs of up to 64, each given as its start and its length.
#[inline(always)]
pub(crate) fn runs(width: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..width.div_ceil(64)).map(move |k| (64 * k, (width - 64 * k).min(64)))
}

/// The position of the first set bit in `start..end`.
#[inline(always)]
pub(crate) fn first_one(words: &[u64], mut start: usize, end: usize) -> Option<usize> {
    while start < end {
        let rest = words.get(start / 64)? >> (start % 64);
        if rest != 0 {
            return Some(start + rest.trailing_zeros() as usize).filter(|&bit| bit < end);
        }
        start = (start | 63) + 1;
    }
    None
}

/// A code of one word.
#[inline(always)]
pub(crate) fn small<const V: usize>(code: u64) -> [u64; V] {
    let mut words = [0; V];
    words[0] = code;
    words
}

/// [`get`], for a code of `T`.
#[inline(always)]
pub(crate) fn extract<T: Packed, R: Range, const V: usize>(words: &[u64; V], at: usize) -> [u64; V] {
    if const { width::<T, R>() <= 64 } {
        return small(get(words, at, width::<T, R>()));
    }
    let mut code = [0; V];
    unroll::<WordsOf<T, R, V>>(
        #[inline(always)]
        |k| code[k] = get(words, at + 64 * k, width::<T, R>().saturating_sub(64 * k).min(64)),
    );
    code
}

/// [`set`], for a code of `T`, if `wanted`.
#[inline(always)]
pub(crate) fn deposit<T: Packed, R: Range, const V: usize>(
    words: &mut [u64; V],
    at: usize,
    code: [u64; V],
    wanted: bool,
) {
    if const { width::<T, R>() <= 64 } {
        return set(words, at, width::<T, R>(), select(wanted, code[0], 0));
    }
    unroll::<WordsOf<T, R, V>>(
        #[inline(always)]
        |k| set(words, at + 64 * k, width::<T, R>().saturating_sub(64 * k).min(64), select(wanted, code[k], 0)),
    );
}

/// `if`, with a promise to the optimiser that a branch would be mispredicted.
#[inline(always)]
pub fn select(condition: bool, yes: u64, no: u64) -> u64 {
    std::hint::select_unpredictable(condition, yes, no)
}

/// [`select`], between two words of which one may have been made from the other.
///
/// With AVX-512, LLVM 22 turns `select(c, a & M | b & !M, a)` into a masked `vpternlog` with the wrong truth table
/// (llvm/llvm-project#157929). Lowered code gets those instructions only if the whole build has them, as with
/// `target-cpu=native`. There, an addition that the compiler cannot remove keeps the two operations apart.
#[inline(always)]
pub(crate) fn select_word(condition: bool, yes: u64, no: u64) -> u64 {
    select(condition, yes.wrapping_add(hidden_zero()), no)
}

#[cfg(all(target_arch = "x86_64", target_feature = "avx512f", not(miri)))]
#[inline(always)]
fn hidden_zero() -> u64 {
    let mut zero = 0;
    // SAFETY: the assembly is a comment. Unlike `black_box` it is pure, so it moves out of loops and they vectorise.
    unsafe { std::arch::asm!("/* {0} */", inout(reg) zero, options(pure, nomem, nostack, preserves_flags)) };
    zero
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "avx512f", not(miri))))]
#[inline(always)]
fn hidden_zero() -> u64 {
    0
}

#[cfg(test)]
mod tests {
    #[test]
    fn replacing_a_run_of_bits_changes_no_others() {
        let mut random = fastrand::Rng::with_seed(1);
        for (at, width) in (0..=64).flat_map(|at| (0..=64).map(move |width| (at, width))) {
            let (old, value, mask) = (random.u128(..), random.u64(..), ((1_u128 << width) - 1) << at);
            let (mut words, new) = ([old as u64, (old >> 64) as u64], old & !mask | u128::from(value) << at & mask);
            super::replace(&mut words, at, width, value);
            assert_eq!(words, [new as u64, (new >> 64) as u64], "{width} bits at {at}");
        }
    }
}
