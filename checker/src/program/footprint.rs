//! The bits of a state that a rule instance can read and write.
//!
//! Lowered code takes every path on any state, so one run shows them all. An index that may depend on the state
//! stands for every item that it could choose.

use std::cell::RefCell;
use std::ops::Range;

use super::anatomy;
use super::arithmetic::Arithmetic;
use crate::state::encoding::bits;

/// The more bits that it takes to rule an instance out, the less often they are all zero.
const MOST_NEEDED: usize = 8;

/// One bit for each bit of a state.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    touched: Vec<u64>,
    written: Vec<u64>,
    /// What decides whether it is enabled, if that is known apart from the rest.
    guard: Option<Vec<u64>>,
    /// A few bits such that it is disabled wherever they are all zero, if the start of its guard shows any.
    needed: Option<Vec<usize>>,
    /// What a machine declares of the values of those bits.
    pub(crate) arithmetic: Option<Arithmetic>,
}

thread_local! {
    /// A global, because every load and store would otherwise carry it, in the vector loops too.
    static RECORDING: RefCell<Footprint> = RefCell::default();
}

impl Footprint {
    /// One that a machine declares.
    pub(crate) fn new(touched: Vec<u64>, written: Vec<u64>, guard: Vec<u64>, arithmetic: Option<Arithmetic>) -> Self {
        Footprint { touched, written, guard: Some(guard), needed: None, arithmetic }
    }

    /// What `run` does through watched offsets, in a state of this many words.
    pub(crate) fn record(words: usize, run: impl FnOnce()) -> Self {
        RECORDING.set(Footprint { touched: vec![0; words], written: vec![0; words], ..Footprint::default() });
        run();
        RECORDING.take()
    }

    /// The bits that it touches, lowest first.
    pub fn bits(&self) -> Vec<usize> {
        bits::positions(&self.touched).collect()
    }

    /// Those of them that its guard reads.
    pub(crate) fn guard_bits(&self) -> Vec<usize> {
        bits::positions(self.guard()).collect()
    }

    pub(crate) fn needed(&self) -> Option<&[usize]> {
        self.needed.as_deref()
    }

    pub(crate) fn guard(&self) -> &[u64] {
        self.guard.as_ref().unwrap_or(&self.touched)
    }

    /// The footprint of a plain method, behind lowered code that only tells the lanes in which it need not run.
    ///
    /// Its `guard` is what that code reads, and the plain guard may read more.
    pub(crate) fn behind(mut self, lowered: &Footprint) -> Self {
        self.touched.iter_mut().zip(lowered.guard()).for_each(|(touched, guard)| *touched |= guard);
        Footprint {
            guard: Some(lowered.guard()[..self.touched.len()].to_vec()),
            needed: lowered.needed.clone(),
            ..self
        }
    }

    /// All that either may read or write.
    pub(crate) fn union(&self, other: &Footprint) -> Self {
        let or = |own: &[u64], other: &[u64]| own.iter().zip(other).map(|(own, other)| own | other).collect();
        let (touched, written) = (or(&self.touched, &other.touched), or(&self.written, &other.written));
        Footprint::new(touched, written, or(self.guard(), other.guard()), None)
    }

    pub(crate) fn touched(&self) -> &[u64] {
        &self.touched
    }

    pub(crate) fn written(&self) -> &[u64] {
        &self.written
    }

    pub(crate) fn bits_written(&self) -> u32 {
        self.written.iter().map(|word| word.count_ones()).sum()
    }

    /// Whether neither instance changes what the other reads or writes. Their order then makes no difference.
    pub(crate) fn is_independent_of(&self, other: &Footprint) -> bool {
        !self.may_write(&other.touched) && !other.may_write(&self.touched)
    }

    /// Its arithmetic, if that says all that the instance does.
    pub(crate) fn complete_arithmetic(&self) -> Option<&Arithmetic> {
        self.arithmetic.as_ref().filter(|it| it.is_complete)
    }

    pub(crate) fn may_write(&self, bits: &[u64]) -> bool {
        self.written.iter().zip(bits).any(|(written, bits)| written & bits != 0)
    }
}

#[cold]
#[inline(never)]
pub(crate) fn note(span: Range<usize>, is_written: bool) {
    anatomy::note_span(span.clone(), is_written);
    RECORDING.with_borrow_mut(|Footprint { touched, written, .. }| {
        bits::set_all(touched, &span);
        if is_written {
            bits::set_all(written, &span);
        }
    });
}

/// The guard has just turned out false in the state of all zeros, for no other reason than the bits so far.
#[cold]
#[inline(never)]
pub(crate) fn note_ruled_out() {
    RECORDING.with_borrow_mut(|it| it.needed = Some(it.bits()).filter(|bits| bits.len() <= MOST_NEEDED));
}

#[cold]
#[inline(never)]
pub(crate) fn note_everything() {
    note(0..64 * RECORDING.with_borrow(|footprint| footprint.touched.len()), true);
}

#[cold]
#[inline(never)]
pub(crate) fn note_end_of_guard() {
    RECORDING.with_borrow_mut(|footprint| footprint.guard = Some(footprint.touched.clone()));
}
