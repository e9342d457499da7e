//! The loops that run one lowered rule or property over a block.
//!
//! Its code is compiled in two forms. One runs a state at a time, keeps its loops, and also serves surveys. The other is
//! written out within a loop over the lanes, which the compiler vectorises.
//!
//! That loop is compiled for AVX2 and not for AVX-512, where LLVM 22 miscompiles conditional stores to a field: see
//! [`bits::select_word`]. That also saves compiling each method a third time.

use std::cell::RefCell;
use std::marker::PhantomData;

use super::Universe;
use super::lowered::{Cx, Findings, GuardOutcome, MAX_WORDS, Mode, Offset};
use super::words::{Operands, Words};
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
    /// Whether a footprint is that of these codes alone, and not that of every instance.
    is_fixed: bool,
}

impl<const P: usize> Codes<P> {
    #[inline(always)]
    fn new(codes: [u64; P]) -> Self {
        Codes { codes, universes: [None; P], is_watched: false, is_fixed: true }
    }

    /// Where the state starts.
    #[inline(always)]
    pub fn origin(&self) -> Offset {
        Offset::of_state(self.is_watched, self.is_fixed)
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

/// Lowered code with its types erased.
pub(super) trait Kernel: Send + Sync {
    /// What the instance with these arguments can read and write.
    ///
    /// Of a guard or body that gives up, it has what is read before that, and perhaps more. No mark depends on the rest.
    fn footprint(&self, codes: &[u64]) -> Footprint;

    /// Runs the guard alone, on words that need not be a state.
    fn run_guard(&self, _codes: &[u64], _words: &[u64]) -> GuardOutcome {
        GuardOutcome { failed: None, has_escaped: true }
    }

    /// Returns the sum of the marks.
    fn run(&self, isa: Isa, codes: &[u64], block: Operands<'_>) -> u64;

    /// `run`, for an instance whose footprint has these words. The other columns need hold nothing, before or after.
    fn run_on(&self, isa: Isa, codes: &[u64], words: &Words, block: Operands<'_>) -> u64;

    fn survey(&self) -> Survey;
}

/// Stands for code that is never lowered: every lane escapes.
pub(super) struct Unlowered;

impl Kernel for Unlowered {
    fn footprint(&self, _: &[u64]) -> Footprint {
        unreachable!("every rule has lowered code");
    }

    fn run(&self, _: Isa, _: &[u64], block: Operands<'_>) -> u64 {
        block.marks.0.fill(ESCAPED);
        ESCAPED * block.lanes as u64
    }

    fn run_on(&self, isa: Isa, codes: &[u64], _: &Words, block: Operands<'_>) -> u64 {
        self.run(isa, codes, block)
    }

    fn survey(&self) -> Survey {
        Survey { findings: Findings::default(), has_id_loop: false, universes: Vec::new() }
    }
}

/// What one run shows of lowered code, all of which runs on any state.
pub(super) struct Survey {
    pub findings: Findings,
    pub has_id_loop: bool,
    /// The universe of each parameter.
    pub universes: Vec<Option<fn() -> Universe>>,
}

/// Lowered code that runs one state at a time.
pub(super) type Alone<const V: usize, const P: usize> = fn(Mode, &mut [u64; MAX_WORDS], &mut Codes<P>) -> Cx<V>;

/// The kernel of code for states of `words` words, which are stored if it `is_rule`.
#[inline(never)]
pub(super) fn kernel<const V: usize, const P: usize>(
    words: usize,
    is_rule: bool,
    alone: Alone<V, P>,
    Vectorised(vector_loop): Vectorised<P>,
) -> Box<dyn Kernel> {
    let (stored, used) = (if is_rule { words } else { 0 }, Words::default());
    let mut lowered = Lowered { alone, vector_loop, words, stored, used, mode: Mode::Alone, falls_back: false };
    let (findings, footprint) = Findings::of(|| lowered.record(Codes { is_fixed: P == 0, ..Codes::new([0; P]) }));
    lowered.used = Words::of(&footprint, words);
    lowered.used.stored.truncate(stored);
    lowered.falls_back = findings.causes.iter().any(|causes| !causes.is_empty());
    if !findings.causes[1].is_empty() {
        lowered.mode = Mode::GuardAlone;
    }
    Box::new(lowered)
}

/// The vector loop of some code, if it has one.
pub struct Vectorised<const P: usize>(Option<Box<dyn VectorLoop<P>>>);

impl<const P: usize> Vectorised<P> {
    /// No loop.
    pub const NONE: Self = Vectorised(None);

    /// The loop of code that loads `Loaded` words of each state, and stores `Stored`.
    #[inline(always)]
    pub(super) fn new<Loaded: Count + 'static, Stored: Count + 'static, const V: usize>(
        in_lane: impl Fn(&mut [u64; V], &mut Codes<P>) -> Cx<V> + Send + Sync + 'static,
    ) -> Self {
        Vectorised(Some(Box::new((in_lane, Shape::<Loaded, Stored, V>(PhantomData)))))
    }
}

struct Shape<Loaded, Stored, const V: usize>(PhantomData<fn() -> (Loaded, Stored)>);

/// Lowered code within a loop over the lanes.
trait VectorLoop<const P: usize>: Send + Sync {
    /// Runs it on `groups` groups of lanes, and returns the sum of their marks.
    ///
    /// Beyond [`NARROW_WORDS`], it applies each change to what `to` holds, which should be a copy of `from`.
    ///
    /// # Safety
    /// An x86 processor must have the features of [`Level::Avx2`].
    unsafe fn run(&self, _: [u64; P], groups: usize, from: &[Column], to: &mut [Column], marks: &mut Column) -> u64;
}

// The compiler files a tuple's methods under its first part, so each model gets a codegen unit of its own.
impl<F, Loaded: Count, Stored: Count, const V: usize, const P: usize> VectorLoop<P> for (F, Shape<Loaded, Stored, V>)
where
    F: Fn(&mut [u64; V], &mut Codes<P>) -> Cx<V> + Send + Sync,
{
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,popcnt"))]
    #[inline(never)]
    unsafe fn run(
        &self,
        codes: [u64; P],
        groups: usize,
        from: &[Column],
        to: &mut [Column],
        marks: &mut Column,
    ) -> u64 {
        let (from, to) = (&from[..Loaded::N], &mut to[..Stored::N]);
        let mut sum = 0u64;
        for lane in 0..groups.min(LANES / LANE_GROUP) * LANE_GROUP {
            let old = load::<Loaded, V>(from, lane);
            let mut new = old;
            let (enabled, escaped) = self.0(&mut new, &mut Codes::new(codes)).outcome();
            store::<Stored, V>(to, lane, enabled, old, new);
            marks.0[lane] = bits::select(escaped, ESCAPED, u64::from(enabled));
            sum = sum.wrapping_add(marks.0[lane]);
        }
        sum
    }
}

// These two stand apart so that they are written out once for a model, and not once for each rule.

#[inline(always)]
fn load<Loaded: Count, const V: usize>(from: &[Column], lane: usize) -> [u64; V] {
    let mut words = [0; V];
    unroll::<Loaded>(
        #[inline(always)]
        |k| words[k] = from[k].0[lane],
    );
    words
}

#[inline(always)]
fn store<Stored: Count, const V: usize>(to: &mut [Column], lane: usize, enabled: bool, old: [u64; V], new: [u64; V]) {
    unroll::<Stored>(
        #[inline(always)]
        |k| {
            let next = bits::select_word(enabled, new[k], old[k]);
            // The optimiser drops the loads and the store of a word that the code cannot change.
            to[k].0[lane] = if const { Stored::N > NARROW_WORDS } { to[k].0[lane] ^ old[k] ^ next } else { next };
        },
    );
}

thread_local! {
    /// The words that code which runs alone works on. A run fills in only those that it needs.
    static STATE: RefCell<Box<[u64; MAX_WORDS]>> = RefCell::new(Box::new([0; MAX_WORDS]));
}

struct Lowered<const V: usize, const P: usize> {
    alone: Alone<V, P>,
    vector_loop: Option<Box<dyn VectorLoop<P>>>,
    words: usize,
    /// How many columns a run fills: all for a rule, and none for a property.
    stored: usize,
    /// The words that any instance uses.
    used: Words,
    /// How it runs alone.
    mode: Mode,
    falls_back: bool,
}

impl<const V: usize, const P: usize> Lowered<V, P> {
    fn record(&self, codes: Codes<P>) -> Footprint {
        let mut codes = Codes { is_watched: true, ..codes };
        Footprint::record(self.words, || _ = (self.alone)(Mode::Survey, &mut [0; MAX_WORDS], &mut codes))
    }

    /// Runs the vector loop, if there is one for this instruction set.
    fn run_groups(
        &self,
        isa: Isa,
        codes: [u64; P],
        block: &mut Operands<'_>,
        copy: impl FnOnce(&mut Operands<'_>),
    ) -> Option<u64> {
        // Before AVX2, x86 cannot shift each 64-bit lane by its own amount or compare them cheaply.
        let is_useful = !(cfg!(target_arch = "x86_64") && isa.level() == Level::Portable);
        let vector_loop = self.vector_loop.as_ref().filter(|_| is_useful)?;
        if self.stored > NARROW_WORDS {
            copy(block);
        }
        let groups = block.lanes.min(LANES).div_ceil(LANE_GROUP);
        // SAFETY: on x86 the level is AVX2 or above, and such an `Isa` exists only if the processor has its features.
        let sum = unsafe { vector_loop.run(codes, groups, block.from, block.to, block.marks) };
        Some(sum - block.marks.0[block.lanes..groups * LANE_GROUP].iter().sum::<u64>())
    }

    /// The twin of the vector loop, with a call for each lane that differs from those before it.
    fn run_each(&self, codes: [u64; P], words: &Words, mut block: Operands<'_>) -> u64 {
        let mut codes = Codes::new(codes);
        STATE.with_borrow_mut(|state| {
            block.settle_each(words, &mut |Operands { from, to, marks, .. }, lane| {
                words.loaded.iter().for_each(|&k| state[k % MAX_WORDS] = from[k].0[lane]);
                let (enabled, escaped) = (self.alone)(self.mode, state, &mut codes).outcome();
                for &k in &words.stored {
                    to[k].0[lane] = bits::select_word(enabled, state[k % MAX_WORDS], from[k].0[lane]);
                }
                marks.0[lane] = bits::select(escaped, ESCAPED, u64::from(enabled));
            });
        });
        block.marks.0[..block.lanes].iter().sum()
    }
}

impl<const V: usize, const P: usize> Kernel for Lowered<V, P> {
    fn footprint(&self, codes: &[u64]) -> Footprint {
        self.record(Codes::new(one_each(codes)))
    }

    fn run_guard(&self, codes: &[u64], words: &[u64]) -> GuardOutcome {
        STATE.with_borrow_mut(|state| {
            state[..words.len()].copy_from_slice(words);
            (self.alone)(Mode::GuardAlone, state, &mut Codes::new(one_each(codes))).guard_outcome()
        })
    }

    fn run(&self, isa: Isa, codes: &[u64], mut block: Operands<'_>) -> u64 {
        let copy = |block: &mut Operands<'_>| block.copy(0..self.stored);
        self.run_groups(isa, one_each(codes), &mut block, copy).unwrap_or_else(|| {
            copy(&mut block);
            self.run_each(one_each(codes), &self.used, block)
        })
    }

    fn run_on(&self, isa: Isa, codes: &[u64], words: &Words, mut block: Operands<'_>) -> u64 {
        let copy = |block: &mut Operands<'_>| block.copy(words.stored.iter().copied());
        if block.lanes >= FEW_LANES
            && let Some(sum) = self.run_groups(isa, one_each(codes), &mut block, copy)
            // A guard diagram may come from the other form, which can decide a lane that this one leaves.
            && (sum < ESCAPED || self.falls_back)
        {
            return sum;
        }
        self.run_each(one_each(codes), words, block)
    }

    fn survey(&self) -> Survey {
        let mut codes = Codes::new([0; P]);
        let (findings, cx) = Findings::of(|| (self.alone)(Mode::Survey, &mut [0; MAX_WORDS], &mut codes));
        Survey {
            has_id_loop: cx.has_id_loop || findings.may_be_biased(),
            findings,
            universes: codes.universes.to_vec(),
        }
    }
}

fn one_each<const P: usize>(codes: &[u64]) -> [u64; P] {
    codes.try_into().expect("one code a parameter")
}
