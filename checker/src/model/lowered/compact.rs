//! Lowered code that is quick to compile and slow to run: its loops stay loops, and its loads and stores stay calls.

use crate::state::encoding::{Count, unroll};

/// The width of values in compact code. No other code has it, so it tells every operation which kind it is part of.
pub(crate) const COMPACT_WORDS: usize = 5;

/// Whether code with values of `V` words is compact. All code is, in a build that would not vectorise it.
pub(crate) const fn is_compact<const V: usize>() -> bool {
    V == COMPACT_WORDS || !cfg!(vectorised)
}

/// Calls `turn` with each number below `C::N`, in a loop that is written out unless the code is compact.
#[inline(always)]
pub(super) fn repeat<C: Count, const V: usize>(mut turn: impl FnMut(usize)) {
    if const { is_compact::<V>() } {
        let mut k = 0;
        while k < C::N {
            turn(k);
            k += 1;
        }
    } else {
        unroll::<C>(turn);
    }
}
