//! AVX2 and AVX-512. A value of either type is proof that the processor has that instruction set.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Chosen, Portable, Vectors};
use crate::base::isa::{Isa, Level};

#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

#[derive(Clone, Copy)]
pub(crate) struct Avx512 {
    pub(crate) avx2: Avx2,
    _proof: (),
}

#[inline(always)]
pub(super) fn choose(isa: Isa) -> Chosen {
    match isa.level() {
        Level::Portable => Chosen::Portable(Portable),
        Level::Avx2 => Chosen::Avx2(Avx2(())),
        Level::Avx512 => Chosen::Avx512(Avx512 { avx2: Avx2(()), _proof: () }),
    }
}

#[inline(always)]
pub(super) fn prefetch<T>(item: *const T) {
    // SAFETY: every x86-64 processor has SSE, and a prefetch has no effect that a program can see.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(item.cast()) }
}

impl Avx2 {
    #[inline(always)]
    pub(crate) fn enter<T>(self, body: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn enabled<T>(body: impl FnOnce() -> T) -> T {
            body()
        }
        // SAFETY: `self` proves that the processor has these features.
        unsafe { enabled(body) }
    }
}

impl Vectors for Avx2 {
    /// The intrinsic for this needs a target feature that is not stable.
    #[inline(always)]
    fn prefetch_to_write<T>(self, item: *const T) {
        if !cfg!(miri) {
            // SAFETY: every processor with AVX2 runs this instruction or ignores it, and a program can see no effect.
            unsafe { std::arch::asm!("prefetchw [{}]", in(reg) item, options(nostack, preserves_flags, readonly)) }
        }
    }

    #[inline(always)]
    fn equal_u32(self, line: &[u32; 16], value: u32) -> u32 {
        let [low, high]: [__m256i; 2] = cast(*line);
        // SAFETY: `self` proves that the processor has AVX2.
        unsafe {
            let value = _mm256_set1_epi32(value as i32);
            let low = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(low, value)));
            let high = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(high, value)));
            (low | high << 8) as u32
        }
    }

    #[inline(always)]
    fn equal_pairs(self, left: &[u64; 8], right: &[u64; 8]) -> u32 {
        let (left, right): ([__m256i; 2], [__m256i; 2]) = (cast(*left), cast(*right));
        // SAFETY: `self` proves that the processor has AVX2.
        unsafe {
            let low = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(left[0], right[0])));
            let high = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(left[1], right[1])));
            (low | high << 4) as u32
        }
    }
}

impl Avx512 {
    #[inline(always)]
    pub(crate) fn enter<T>(self, body: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt,avx512f,avx512vl,avx512bw,avx512dq")]
        fn enabled<T>(body: impl FnOnce() -> T) -> T {
            body()
        }
        // SAFETY: `self` proves that the processor has these features.
        unsafe { enabled(body) }
    }
}

impl Vectors for Avx512 {
    #[inline(always)]
    fn equal_u32(self, line: &[u32; 16], value: u32) -> u32 {
        // SAFETY: `self` proves that the processor has AVX-512F.
        unsafe { _mm512_cmpeq_epi32_mask(cast(*line), cast([value; 16])) }.into()
    }

    #[inline(always)]
    fn equal_pairs(self, left: &[u64; 8], right: &[u64; 8]) -> u32 {
        // SAFETY: `self` proves that the processor has AVX-512F.
        unsafe { _mm512_cmpeq_epi64_mask(cast(*left), cast(*right)) }.into()
    }
}
