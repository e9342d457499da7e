//! The loop that runs one lowered rule or property over a block.
//!
//! It is compiled for AVX2 and not for AVX-512, where LLVM 22 miscompiles conditional stores to a field: see
//! [`bits::select_word`]. That also saves compiling each method a third time.

use std::marker::PhantomData;

use super::Universe;
use super::lowered::{Cx, Findings, Mode, Offset};
use crate::base::isa::Level;
use crate::base::{Column, Isa, LANES};
use crate::program::Footprint;
use crate::state::encoding::{Count, bits, unroll};

/// The mark of a lane that the plain method must decide. It is high, so one sum counts these and the enabled lanes.
pub(super) const ESCAPED: u64 = 1 << 32;

/// Lanes run in multiples of this, the most that one turn of a vector loop takes, so there is no loop for the rest.
const LANE_GROUP: usize = 32;

/// On fewer lanes than this, a call for each costs less than one group.
const FEW_LANES: usize = 6;

/// A vector loop stores every word of a state of up to this many. Of a wider one it stores only those that may change.
const NARROW_WORDS: usize = 4;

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

/// The words of a state that a run loads, and those of them that it stores.
pub(super) struct Words {
    loaded: Vec<usize>,
    stored: Vec<usize>,
}

impl Words {
    /// The words that have a bit in a footprint, in a state of this many.
    pub fn of(footprint: &Footprint, words: usize) -> Self {
        let in_use = |bits: &[u64]| (0..words).filter(|&k| bits[k] != 0).collect();
        Words { loaded: in_use(footprint.touched()), stored: in_use(footprint.written()) }
    }
}

/// Lowered code with its types erased.
pub(super) trait Kernel: Send + Sync {
    /// What the instance with these arguments can read and write.
    ///
    /// Of a guard or body that gives up, it has what is read before that, and perhaps more. No mark depends on the rest.
    fn footprint(&self, codes: &[u64]) -> Footprint;

    /// Returns the sum of the marks.
    fn run(&self, isa: Isa, codes: &[u64], block: Block<'_>) -> u64;

    /// `run`, for an instance whose footprint has these words. The other columns need hold nothing, before or after.
    fn run_on(&self, isa: Isa, codes: &[u64], words: &Words, block: Block<'_>) -> u64;

    fn survey(&self) -> Survey;
}

/// What one run shows of lowered code, all of which runs on any state.
pub(super) struct Survey {
    pub findings: Findings,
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
    fn call(&self, mode: Mode, words: &mut [u64; V], codes: &mut Codes<P>) -> Cx<V>;

    /// Runs it on `groups` groups of lanes, and returns the sum of their marks.
    ///
    /// Beyond [`NARROW_WORDS`], it applies each change to what `to` holds, which should be a copy of `from`.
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
    fn call(&self, mode: Mode, words: &mut [u64; V], codes: &mut Codes<P>) -> Cx<V> {
        let mut cx = Cx::new(mode);
        self.0(&mut cx, words, codes);
        cx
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
            let (mut cx, mut new) = (Cx::new(Mode::Lane), old);
            self.0(&mut cx, &mut new, &mut Codes::new(codes));
            let (enabled, escaped) = cx.outcome();
            unroll::<Stored>(
                #[inline(always)]
                |k| {
                    let next = bits::select_word(enabled, new[k], old[k]);
                    // The optimiser drops the loads and the store of a word that the code cannot change.
                    to[k].0[lane] =
                        if const { Stored::N > NARROW_WORDS } { to[k].0[lane] ^ old[k] ^ next } else { next };
                },
            );
            marks.0[lane] = bits::select(escaped, ESCAPED, u64::from(enabled));
            sum = sum.wrapping_add(marks.0[lane]);
        }
        sum
    }
}

struct Lowered<const V: usize, const P: usize> {
    code: Box<dyn Code<V, P>>,
    all_words: Words,
    has_vector_loop: bool,
    /// How it runs on one state.
    mode: Mode,
}

impl<const V: usize, const P: usize> Lowered<V, P> {
    #[inline(never)]
    fn boxed(code: Box<dyn Code<V, P>>, loaded: usize, stored: usize, has_vector_loop: bool) -> Box<dyn Kernel> {
        let all_words = Words { loaded: (0..loaded).collect(), stored: (0..stored).collect() };
        let mut lowered = Lowered { code, all_words, has_vector_loop, mode: Mode::Alone };
        if !lowered.survey().findings.causes[1].is_empty() {
            lowered.mode = Mode::GuardAlone;
        }
        Box::new(lowered)
    }

    fn can_use_vectors(&self, isa: Isa) -> bool {
        // Before AVX2, x86 cannot shift each 64-bit lane by its own amount or compare them cheaply.
        self.has_vector_loop && !(cfg!(target_arch = "x86_64") && isa.level() == Level::Portable)
    }

    fn run_groups(&self, isa: Isa, codes: [u64; P], words: &Words, Block { lanes, from, to, marks }: Block<'_>) -> u64 {
        assert!(self.can_use_vectors(isa));
        if self.all_words.stored.len() > NARROW_WORDS {
            words.stored.iter().for_each(|&k| to[k].0[..lanes].copy_from_slice(&from[k].0[..lanes]));
        }
        let groups = lanes.min(LANES).div_ceil(LANE_GROUP);
        // SAFETY: on x86 the level is AVX2 or above, and such an `Isa` exists only if the processor has its features.
        let sum = unsafe { self.code.vector_loop(codes, groups, from, to, marks) };
        sum - marks.0[lanes..groups * LANE_GROUP].iter().sum::<u64>()
    }

    /// The twin of `run_groups`, with a call for each lane.
    fn run_each(&self, codes: [u64; P], words: &Words, Block { lanes, from, to, marks }: Block<'_>) -> u64 {
        let (mut state, mut codes, mut sum) = ([0; V], Codes::new(codes), 0);
        for lane in 0..lanes {
            words.loaded.iter().for_each(|&k| state[k] = from[k].0[lane]);
            let (enabled, escaped) = self.code.call(self.mode, &mut state, &mut codes).outcome();
            words.stored.iter().for_each(|&k| to[k].0[lane] = bits::select_word(enabled, state[k], from[k].0[lane]));
            marks.0[lane] = bits::select(escaped, ESCAPED, u64::from(enabled));
            sum += marks.0[lane];
        }
        sum
    }
}

impl<const V: usize, const P: usize> Kernel for Lowered<V, P> {
    fn footprint(&self, codes: &[u64]) -> Footprint {
        let mut codes = Codes { is_watched: true, ..Codes::new(one_each(codes)) };
        Footprint::record(V, || _ = self.code.call(Mode::Survey, &mut [0; V], &mut codes))
    }

    fn run(&self, isa: Isa, codes: &[u64], block: Block<'_>) -> u64 {
        match self.can_use_vectors(isa) {
            true => self.run_groups(isa, one_each(codes), &self.all_words, block),
            false => self.run_each(one_each(codes), &self.all_words, block),
        }
    }

    fn run_on(&self, isa: Isa, codes: &[u64], words: &Words, block: Block<'_>) -> u64 {
        match block.lanes >= FEW_LANES && self.can_use_vectors(isa) {
            true => self.run_groups(isa, one_each(codes), words, block),
            false => self.run_each(one_each(codes), words, block),
        }
    }

    fn survey(&self) -> Survey {
        let mut codes = Codes::new([0; P]);
        let (findings, cx) = Findings::of(|| self.code.call(Mode::Survey, &mut [0; V], &mut codes));
        Survey { findings, has_id_loop: cx.has_id_loop, universes: codes.universes.to_vec() }
    }
}

fn one_each<const P: usize>(codes: &[u64]) -> [u64; P] {
    codes.try_into().expect("one code a parameter")
}
