//! NEON, on 64-bit ARM. A value of the type is proof that the processor has it.
//!
//! No instruction turns a comparison into a mask. So each element keeps one bit of its own, and the elements are summed.

use std::arch::aarch64::*;
use std::arch::asm;

use super::{Chosen, Portable, Vectors};
use crate::base::isa::{Isa, Level};

#[derive(Clone, Copy)]
pub(crate) struct Neon(());

#[inline(always)]
pub(super) fn choose(isa: Isa) -> Chosen {
    match isa.level() {
        Level::Portable => Chosen::Portable(Portable),
        Level::Neon => Chosen::Neon(Neon(())),
    }
}

/// The intrinsic for this is not stable.
#[inline(always)]
pub(super) fn prefetch<T>(item: *const T) {
    if !cfg!(miri) {
        // SAFETY: every AArch64 processor has this instruction. It is a hint, which faults on no address.
        unsafe { asm!("prfm pldl1keep, [{}]", in(reg) item, options(nostack, preserves_flags, readonly)) }
    }
}

impl Vectors for Neon {
    #[inline(always)]
    fn prefetch_to_write<T>(self, item: *const T) {
        if !cfg!(miri) {
            // SAFETY: every AArch64 processor has this instruction. It is a hint, which faults on no address.
            unsafe { asm!("prfm pstl1keep, [{}]", in(reg) item, options(nostack, preserves_flags, readonly)) }
        }
    }

    #[inline(always)]
    fn equal_u32(self, line: &[u32; 16], value: u32) -> u32 {
        // SAFETY: `self` proves that the processor has NEON, and each load reads the four elements of its slice.
        unsafe {
            let four = |i: usize| vmovn_u32(vceqq_u32(vld1q_u32(line[i..i + 4].as_ptr()), vdupq_n_u32(value)));
            let (low, high) = (self.own_bits(four(0), four(4)), self.own_bits(four(8), four(12)));
            vaddvq_u16(vorrq_u16(low, vshlq_n_u16::<8>(high))).into()
        }
    }

    #[inline(always)]
    fn equal_pairs(self, left: &[u64; 8], right: &[u64; 8]) -> u32 {
        // SAFETY: `self` proves that the processor has NEON, and each load reads the two elements of its slice.
        unsafe {
            let load = |line: &[u64; 8], i: usize| vld1q_u64(line[i..i + 2].as_ptr());
            let two = |i: usize| vmovn_u64(vceqq_u64(load(left, i), load(right, i)));
            let four = |i: usize| vmovn_u32(vcombine_u32(two(i), two(i + 2)));
            vaddvq_u16(self.own_bits(four(0), four(4))).into()
        }
    }
}

impl Neon {
    /// Keeps bit `i` of element `i`: `[!0, 0, !0, 0]` and `[0, 0, 0, !0]` give `[1, 0, 4, 0, 0, 0, 0, 128]`.
    #[inline(always)]
    fn own_bits(self, low: uint16x4_t, high: uint16x4_t) -> uint16x8_t {
        const BITS: &[u16; 8] = &[1, 2, 4, 8, 16, 32, 64, 128];
        // SAFETY: `self` proves that the processor has NEON, and the load reads the eight elements of `BITS`.
        unsafe { vandq_u16(vcombine_u16(low, high), vld1q_u16(BITS.as_ptr())) }
    }
}
