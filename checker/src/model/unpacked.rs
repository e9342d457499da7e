//! Runs a plain method on many lanes of a block, at little more than its own cost.
//!
//! Each lane keeps its unpacked value from one call to the next. So a state is unpacked once for all its instances,
//! and only where it differs from the state that had the lane before it. A rule's changes are undone in the same way.

use super::call::Call;
use super::places::Arguments;
use crate::base::panics::catch;
use crate::base::{Column, LANES, state_in};
use crate::program::{FAULT, NO, Picked, YES};
use crate::state::encoding::{Full, OutOfRange, Packed, width};

/// Lanes share their values if a block of them would take more than this.
const MOST_BYTES: usize = 8 << 20;

/// Returns `Some` if the rule fired, or the property holds.
pub(super) type Plain<M> = fn(&mut M, &mut Call<'_>) -> Option<()>;

/// The state in these words.
#[inline(never)]
pub fn unpack<M: Packed>(words: &[u64]) -> M {
    M::unpack::<Full>(words, 0)
}

/// Sets the bits of a state in words that are zero.
#[inline(never)]
pub(super) fn pack<M: Packed>(state: &M, words: &mut [u64]) -> Result<(), OutOfRange> {
    state.pack::<Full>(&mut words[..words_of::<M>()], 0)
}

pub(super) const fn words_of<M: Packed>() -> usize {
    if width::<M, Full>() == 0 { 1 } else { width::<M, Full>().div_ceil(64) }
}

/// The unpacked values of one thread's lanes.
pub(super) struct Values<M> {
    slots: Vec<Option<Box<M>>>,
    /// The state in each slot, end to end.
    states: Vec<u64>,
    changed: Vec<u64>,
    next: Vec<u64>,
}

impl<M: Packed> Values<M> {
    const WORDS: usize = words_of::<M>();
    /// A power of two.
    const SLOTS: usize = 1 << (1 + MOST_BYTES / (1 + size_of::<M>())).ilog2();

    pub(super) fn new() -> Self {
        let (slots, words) = (Self::SLOTS.min(LANES), vec![0; Self::WORDS]);
        Values {
            slots: Vec::from_iter((0..slots).map(|_| None)),
            states: words.repeat(slots),
            changed: words.clone(),
            next: words,
        }
    }

    /// Marks the lanes, and writes the successor of each that a rule is enabled in. `to` is empty for a property.
    pub(super) fn run(&mut self, method: Plain<M>, arguments: Arguments<'_>, block: Picked<'_>) {
        let Picked { mut lanes, from, to, marks } = block;
        // A panic leaves its lane first in the list.
        while catch(
            &mut (|| {
                while let [lane, rest @ ..] = lanes {
                    marks.0[usize::from(*lane)] = self.run_lane(method, arguments, usize::from(*lane), from, to);
                    lanes = rest;
                }
            }) as &mut dyn FnMut(),
        )
        .is_err()
        {
            let lane = usize::from(lanes[0]);
            (marks.0[lane], self.slots[lane % Self::SLOTS], lanes) = (FAULT, None, &lanes[1..]);
        }
    }

    #[inline(always)]
    fn run_lane(
        &mut self,
        method: Plain<M>,
        arguments: Arguments<'_>,
        lane: usize,
        from: &[Column],
        to: &mut [Column],
    ) -> u64 {
        if self.slots[lane % Self::SLOTS].is_none() {
            self.fill(lane % Self::SLOTS, state_in(from, lane));
        }
        let (words, slot) = (Self::WORDS, &mut self.slots[lane % Self::SLOTS]);
        let (state, changed) = (&mut self.states[lane % Self::SLOTS * words..][..words], &mut self.changed[..words]);
        let mut any = 0;
        for ((held, changed), column) in state.iter_mut().zip(&mut *changed).zip(&from[..words]) {
            (*changed, *held) = (*held ^ column.0[lane], column.0[lane]);
            any |= *changed;
        }
        let value = slot.as_mut().expect("it has been filled");
        if any != 0 {
            update(&mut **value, state, changed);
        }
        if method(value, &mut Call::run(arguments.parameters, arguments.codes, None)).is_none() {
            return NO;
        } else if to.is_empty() {
            return YES;
        }
        let next = &mut self.next[..words];
        next.fill(0);
        if pack(&**value, next).is_err() {
            *slot = None;
            return FAULT;
        }
        // The value stays as the rule left it, until the lane is used again.
        state.copy_from_slice(next);
        to.iter_mut().zip(next).for_each(|(column, word)| column.0[lane] = *word);
        YES
    }

    /// Gives an empty slot any value. A copy is the cheapest, since unpacking moves a large value several times.
    #[cold]
    fn fill(&mut self, slot: usize, state: impl Iterator<Item = u64>) {
        let words = |slot: usize| slot * Self::WORDS..(slot + 1) * Self::WORDS;
        self.slots[slot] = if let Some(other) = self.slots.iter().position(Option::is_some) {
            self.states.copy_within(words(other), words(slot).start);
            self.slots[other].clone()
        } else {
            self.states[words(slot)].iter_mut().zip(state).for_each(|(held, word)| *held = word);
            Some(boxed(&self.states[words(slot)]))
        };
    }
}

/// Turns a value into this state, from one that differs in the `changed` bits.
#[inline(never)]
pub(super) fn update<M: Packed>(value: &mut M, state: &[u64], changed: &[u64]) {
    // With their lengths known, the tests of bounds fold away.
    value.update::<Full>(&state[..words_of::<M>()], &changed[..words_of::<M>()], 0);
}

#[inline(never)]
pub(super) fn boxed<M: Packed>(state: &[u64]) -> Box<M> {
    Box::new(unpack(state))
}
