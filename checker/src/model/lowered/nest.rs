//! Which loops are written out, so that the code of a method stays within a fixed multiple of its source.
//!
//! The compiler copies a loop's body before it knows any value, so the loops around some code are told to it as a type.
//! That type is passed to each helper. From the outermost in, a loop is written out if the copies stay few enough.

use std::marker::PhantomData;

use crate::state::encoding::{Count, MAX_UNROLLED, unroll};

/// The most copies of the body of a loop in a method.
const MAX_COPIES: usize = 128;

/// The same for a loop within an operation, whose body is small.
const MAX_SMALL_COPIES: usize = 4 * MAX_COPIES;

/// The loops around some code.
pub trait Nest: Copy {
    /// The only value.
    const NEW: Self;
    /// How many copies of that code they make, or `None` if every further loop stays a loop.
    const COPIES: Option<usize>;
    /// The same loops, and in them one of `C` turns.
    type Within<C: Count>: Nest;
}

/// No loop is written out, as in code that runs one state at a time.
#[derive(Clone, Copy)]
pub struct Rolled;

/// `DEPTH` loops that make `Copies` copies. The depth is bounded, or a recursive helper would have endless types.
pub struct Unrolled<Copies, const DEPTH: usize>(PhantomData<Copies>);

/// No loop yet, in code for a vector loop.
pub type Outermost = Unrolled<crate::state::encoding::Times<1>, 0>;

/// The copies of the body of a loop of `C` turns within `N`.
pub struct CopiesOfBody<N, C>(PhantomData<(N, C)>);

super::value::copy! {
    [Copies, const DEPTH: usize] Unrolled<Copies, DEPTH>;
}

impl Nest for Rolled {
    const NEW: Self = Rolled;
    const COPIES: Option<usize> = None;
    type Within<C: Count> = Rolled;
}

macro_rules! depths {
    ($($depth:literal => $within:ty,)*) => {$(
        impl<Copies: Count> Nest for Unrolled<Copies, $depth> {
            const NEW: Self = Unrolled(PhantomData);
            const COPIES: Option<usize> = Some(Copies::N);
            type Within<C: Count> = $within;
        }
    )*};
}

depths! {
    0 => Unrolled<CopiesOfBody<Self, C>, 1>,
    1 => Unrolled<CopiesOfBody<Self, C>, 2>,
    2 => Unrolled<CopiesOfBody<Self, C>, 3>,
    3 => Unrolled<CopiesOfBody<Self, C>, 4>,
    4 => Rolled,
}

impl<N: Nest, C: Count> Count for CopiesOfBody<N, C> {
    const N: usize = match N::COPIES {
        Some(copies) if is_written_out::<N, C>() => copies * C::N,
        Some(copies) => copies,
        None => 1,
    };
}

/// Whether a loop in a method, of `C` turns within `N`, is written out.
pub(super) const fn is_written_out<N: Nest, C: Count>() -> bool {
    fits::<N, C>(MAX_COPIES)
}

const fn fits<N: Nest, C: Count>(most: usize) -> bool {
    matches!(N::COPIES, Some(copies) if C::N <= MAX_UNROLLED && copies * C::N <= most)
}

/// [`unroll`], for a loop within an operation.
#[inline(always)]
pub(super) fn unroll_within<N: Nest, C: Count>(_: N, mut turn: impl FnMut(usize)) {
    if const { fits::<N, C>(MAX_SMALL_COPIES) } {
        unroll::<C>(turn);
    } else {
        for k in 0..C::N {
            turn(k);
        }
    }
}
