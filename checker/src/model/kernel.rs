//! The loop that runs one lowered rule or property over a block.
//!
//! It is compiled for AVX2 and not for AVX-512, where LLVM 22 miscompiles conditional stores to a field: see
//! [`bits::select_word`]. That also saves compiling each method a third time.

use std::marker::PhantomData;

use super::Universe;
use super::lowered::{Cx, GaveUp, Offset};
use crate::base::column::{Column, LANES};
use crate::base::isa::{Isa, Level};
use crate::program::footprint::Footprint;
use crate::state::encoding::{Count, Full, Packed, WordsOf, bits, unroll};

/// The mark of a lane that the plain method must decide. It is high, so one sum counts these and the enabled lanes.
pub(super) const ESCAPED: u64 = 1 << 32;

/// Lanes run in multiples of this, the most that one turn of a vector loop takes, so there is no loop for the rest.
const LANE_GROUP: usize = 32;

/// The codes of the `P` arguments of an instance.
pub struct Codes<const P: usize> {
    codes: [u64; P],
    universes: [Option<fn() -> Universe>; P],
    is_watched: bool,
}

impl<const P: usize> Codes<P> {
    #[inline(always)]
    fn new(codes: [u64; P]) -> Self {
        Codes { codes, universes: [None; P], is_watched: false }
    }

    /// Where the state starts.
    #[inline(always)]
    pub fn origin(&self) -> Offset {
        Offset::of_state(self.is_watched)
    }

    /// The code of a parameter that takes every value.
    #[inline(always)]
    pub fn code(&self, position: usize) -> u64 {
        self.codes[position]
    }

    /// The slot of a parameter marked `#[from]`. The plain method needs the universe to agree on what a slot means.
    #[inline(always)]
    pub fn slot(&mut self, position: usize, universe: Option<fn() -> Universe>) -> u64 {
        self.universes[position] = universe;
        self.codes[position]
    }
}

/// The operands of one run. `to` is empty for a property.
pub(super) struct Block<'a> {
    pub lanes: usize,
    pub from: &'a [Column],
    pub to: &'a mut [Column],
    pub marks: &'a mut Column,
}

/// Lowered code with its types erased.
pub(super) trait Kernel: Send + Sync {
    /// What the instance with these arguments can read and write.
    fn footprint(&self, codes: &[u64]) -> Footprint;

    /// Returns the sum of the marks.
    fn run(&self, isa: Isa, codes: &[u64], block: Block<'_>) -> u64;

    fn survey(&self) -> Survey;
}

/// What one run shows of lowered code, all of which runs on any state.
pub(super) struct Survey {
    /// What the guard and the body gave up on.
    pub unlowered: [Option<GaveUp>; 2],
    pub bias: Option<GaveUp>,
    pub has_id_loop: bool,
    /// The universe of each parameter.
    pub universes: Vec<Option<fn() -> Universe>>,
}

/// The code of a rule of `M` if `STORES`, and else of a property.
pub(super) struct Lowered<M, F, const V: usize, const P: usize, const STORES: bool>(pub F, pub PhantomData<M>);

impl<M: Packed, F, const V: usize, const P: usize, const STORES: bool> Kernel for Lowered<M, F, V, P, STORES>
where
    F: Fn(&mut Cx<V>, &mut [u64; V], &mut Codes<P>) + Send + Sync,
{
    fn footprint(&self, codes: &[u64]) -> Footprint {
        let mut codes = Codes { is_watched: true, ..Codes::new(codes.try_into().expect("one code a parameter")) };
        Footprint::record(V, || self.shared_copy(&mut { Cx::SURVEY }, &mut [0; V], &mut codes))
    }

    fn run(&self, isa: Isa, codes: &[u64], Block { lanes, from, to, marks }: Block<'_>) -> u64 {
        let codes = codes.try_into().expect("one code a parameter");
        let groups = lanes.min(LANES).div_ceil(LANE_GROUP);
        let sum = match isa.level() {
            Level::Portable => self.portable(codes, groups, from, to, marks),
            // SAFETY: an `Isa` of either level exists only if the processor has these features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => unsafe { self.avx2(codes, groups, from, to, marks) },
        };
        sum - marks.0[lanes..groups * LANE_GROUP].iter().sum::<u64>()
    }

    fn survey(&self) -> Survey {
        let (mut cx, mut codes) = (Cx::SURVEY, Codes::new([0; P]));
        self.shared_copy(&mut cx, &mut [0; V], &mut codes);
        Survey {
            unlowered: cx.unlowered(),
            bias: cx.bias(),
            has_id_loop: cx.has_id_loop,
            universes: codes.universes.to_vec(),
        }
    }
}

macro_rules! loops {
    ($($(#[$attribute:meta])* $name:ident, inlined: $inlined:expr;)*) => {$(
        $(#[$attribute])*
        #[inline(never)]
        fn $name(&self, codes: [u64; P], groups: usize, from: &[Column], to: &mut [Column], marks: &mut Column) -> u64 {
            let (from, to) = (&from[..WordsOf::<M, Full, V>::N], &mut to[..if STORES { WordsOf::<M, Full, V>::N } else { 0 }]);
            let mut sum = 0u64;
            for lane in 0..groups.min(LANES / LANE_GROUP) * LANE_GROUP {
                marks.0[lane] = self.lane::<{ $inlined }>(codes, lane, from, to);
                sum = sum.wrapping_add(marks.0[lane]);
            }
            sum
        }
    )*};
}

impl<M: Packed, F, const V: usize, const P: usize, const STORES: bool> Lowered<M, F, V, P, STORES>
where
    F: Fn(&mut Cx<V>, &mut [u64; V], &mut Codes<P>),
{
    loops! {
        // Before AVX2, x86 cannot shift each 64-bit lane by its own amount or compare them cheaply.
        portable, inlined: cfg!(all(vectorised, not(target_arch = "x86_64")));
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        avx2, inlined: cfg!(vectorised);
    }

    /// The code as a call. A loop that would not be vectorised uses this, which saves compiling the code again.
    #[inline(never)]
    fn shared_copy(&self, cx: &mut Cx<V>, words: &mut [u64; V], codes: &mut Codes<P>) {
        self.0(cx, words, codes);
    }

    #[inline(always)]
    fn lane<const INLINED: bool>(&self, codes: [u64; P], lane: usize, from: &[Column], to: &mut [Column]) -> u64 {
        let mut old = [0; V];
        unroll::<WordsOf<M, Full, V>>(
            #[inline(always)]
            |k| old[k] = from[k].0[lane],
        );
        let (mut cx, mut new) = (Cx::START, old);
        if const { INLINED } {
            self.0(&mut cx, &mut new, &mut Codes::new(codes));
        } else {
            self.shared_copy(&mut cx, &mut new, &mut Codes::new(codes));
        }
        let (enabled, escaped) = cx.outcome();
        if STORES {
            unroll::<WordsOf<M, Full, V>>(
                #[inline(always)]
                |k| to[k].0[lane] = bits::select_word(enabled, new[k], old[k]),
            );
        }
        bits::select(escaped, ESCAPED, u64::from(enabled))
    }
}
