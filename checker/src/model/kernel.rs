//! The loop that runs one lowered rule or property over a block.
//!
//! It is compiled for AVX2 and not for AVX-512, where LLVM 22 miscompiles conditional stores to a field: see
//! [`bits::select_word`]. That also saves compiling each method a third time.

use std::marker::PhantomData;

use super::Universe;
use super::lowered::{Cx, GaveUp, Offset};
use crate::base::isa::Level;
use crate::base::{Column, Isa, LANES};
use crate::program::Footprint;
use crate::state::encoding::{Count, bits, unroll};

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

/// The kernel of code that loads `Loaded` words of each state, and stores `Stored`. If `SMALL`, it has no vector loop.
pub(super) fn kernel<
    Loaded: Count + 'static,
    Stored: Count + 'static,
    const SMALL: bool,
    const V: usize,
    const P: usize,
>(
    lowered: impl Fn(&mut Cx<V>, &mut [u64; V], &mut Codes<P>) + Send + Sync + 'static,
) -> Box<dyn Kernel> {
    let code = Box::new((lowered, Shape::<Loaded, Stored, SMALL>(PhantomData)));
    Lowered::boxed(code, Loaded::N, Stored::N, cfg!(vectorised) && !SMALL)
}

struct Shape<Loaded, Stored, const SMALL: bool>(PhantomData<fn() -> (Loaded, Stored)>);

/// All that is compiled for each rule or property.
trait Code<const V: usize, const P: usize>: Send + Sync {
    /// Runs it on one state.
    fn call(&self, cx: &mut Cx<V>, words: &mut [u64; V], codes: &mut Codes<P>);

    /// Runs it on `groups` groups of lanes, and returns the sum of their marks.
    ///
    /// # Safety
    /// An x86 processor must have the features of [`Level::Avx2`].
    unsafe fn vector_loop(
        &self,
        _: [u64; P],
        groups: usize,
        from: &[Column],
        to: &mut [Column],
        marks: &mut Column,
    ) -> u64;
}

// The compiler files a tuple's methods under its first part, so each model gets a codegen unit of its own.
impl<F, Loaded: Count, Stored: Count, const SMALL: bool, const V: usize, const P: usize> Code<V, P>
    for (F, Shape<Loaded, Stored, SMALL>)
where
    F: Fn(&mut Cx<V>, &mut [u64; V], &mut Codes<P>) + Send + Sync,
{
    #[inline(never)]
    fn call(&self, cx: &mut Cx<V>, words: &mut [u64; V], codes: &mut Codes<P>) {
        self.0(cx, words, codes);
    }

    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,popcnt"))]
    #[inline(never)]
    unsafe fn vector_loop(
        &self,
        codes: [u64; P],
        groups: usize,
        from: &[Column],
        to: &mut [Column],
        marks: &mut Column,
    ) -> u64 {
        if const { SMALL || !cfg!(vectorised) } {
            unreachable!("this code has no vector loop");
        }
        let (from, to) = (&from[..Loaded::N], &mut to[..Stored::N]);
        let mut sum = 0u64;
        for lane in 0..groups.min(LANES / LANE_GROUP) * LANE_GROUP {
            let mut old = [0; V];
            unroll::<Loaded>(
                #[inline(always)]
                |k| old[k] = from[k].0[lane],
            );
            let (mut cx, mut new) = (Cx::START, old);
            self.0(&mut cx, &mut new, &mut Codes::new(codes));
            let (enabled, escaped) = cx.outcome();
            unroll::<Stored>(
                #[inline(always)]
                |k| to[k].0[lane] = bits::select_word(enabled, new[k], old[k]),
            );
            marks.0[lane] = bits::select(escaped, ESCAPED, u64::from(enabled));
            sum = sum.wrapping_add(marks.0[lane]);
        }
        sum
    }
}

struct Lowered<const V: usize, const P: usize> {
    code: Box<dyn Code<V, P>>,
    loaded: usize,
    stored: usize,
    has_vector_loop: bool,
}

impl<const V: usize, const P: usize> Lowered<V, P> {
    #[inline(never)]
    fn boxed(code: Box<dyn Code<V, P>>, loaded: usize, stored: usize, has_vector_loop: bool) -> Box<dyn Kernel> {
        Box::new(Lowered { code, loaded, stored, has_vector_loop })
    }

    /// The twin of [`Code::vector_loop`], with a call for each lane.
    fn scalar_loop(&self, codes: [u64; P], Block { lanes, from, to, marks }: Block<'_>) -> u64 {
        let (from, to) = (&from[..self.loaded], &mut to[..self.stored]);
        let mut sum = 0;
        for lane in 0..lanes {
            let mut old = [0; V];
            for k in 0..from.len() {
                old[k] = from[k].0[lane];
            }
            let (mut cx, mut new) = (Cx::START, old);
            self.code.call(&mut cx, &mut new, &mut Codes::new(codes));
            let (enabled, escaped) = cx.outcome();
            for k in 0..to.len() {
                to[k].0[lane] = bits::select_word(enabled, new[k], old[k]);
            }
            marks.0[lane] = bits::select(escaped, ESCAPED, u64::from(enabled));
            sum += marks.0[lane];
        }
        sum
    }
}

impl<const V: usize, const P: usize> Kernel for Lowered<V, P> {
    fn footprint(&self, codes: &[u64]) -> Footprint {
        let mut codes = Codes { is_watched: true, ..Codes::new(codes.try_into().expect("one code a parameter")) };
        Footprint::record(V, || self.code.call(&mut { Cx::SURVEY }, &mut [0; V], &mut codes))
    }

    fn run(&self, isa: Isa, codes: &[u64], block: Block<'_>) -> u64 {
        let codes = codes.try_into().expect("one code a parameter");
        // Before AVX2, x86 cannot shift each 64-bit lane by its own amount or compare them cheaply.
        if !self.has_vector_loop || (cfg!(target_arch = "x86_64") && isa.level() == Level::Portable) {
            return self.scalar_loop(codes, block);
        }
        let Block { lanes, from, to, marks } = block;
        let groups = lanes.min(LANES).div_ceil(LANE_GROUP);
        // SAFETY: on x86 the level is AVX2 or above, and such an `Isa` exists only if the processor has its features.
        let sum = unsafe { self.code.vector_loop(codes, groups, from, to, marks) };
        sum - marks.0[lanes..groups * LANE_GROUP].iter().sum::<u64>()
    }

    fn survey(&self) -> Survey {
        let (mut cx, mut codes) = (Cx::SURVEY, Codes::new([0; P]));
        self.code.call(&mut cx, &mut [0; V], &mut codes);
        Survey {
            unlowered: cx.unlowered(),
            bias: cx.bias(),
            has_id_loop: cx.has_id_loop,
            universes: codes.universes.to_vec(),
        }
    }
}
