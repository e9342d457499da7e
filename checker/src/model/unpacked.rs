//! Runs a plain method on many lanes of a block, at little more than its own cost.
//!
//! Each lane keeps its unpacked value from one call to the next. So a state is unpacked once for all its instances,
//! and only where it differs from the state that had the lane before it. A rule's changes are undone in the same way.

use super::call::Call;
use super::places::Arguments;
use crate::base::panics::catch;
use crate::base::{FastPath, LANES, state_in};
use crate::program::{FAULT, NO, Picked, YES};
use crate::state::encoding::{Full, OutOfRange, Packed, width};

/// Large values are slow to touch for the first time, which a short search would not repay. So values of more than the
/// free bytes get a slot each only after a call for every so many of the further bytes.
const FREE_BYTES: usize = 4 << 10;
const BYTES_A_CALL: usize = 16;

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

/// Unpacked values. A lane has the slot of its number, as far as there are slots.
pub(super) struct Values<M> {
    /// Their number is a power of two.
    slots: Vec<Option<Box<M>>>,
    /// The state in each slot, end to end.
    states: Vec<u64>,
    /// The lane whose state each slot was last given, unless a rule has changed it since.
    holders: Vec<Option<usize>>,
    /// Whether a lane has the same state in every call. A wide state then need not be read again.
    is_for_one_block: bool,
    changed: Vec<u64>,
    /// Until so many more calls have been made, all lanes share the first slot.
    calls_to_spread: usize,
}

impl<M: Packed> Values<M> {
    const WORDS: usize = words_of::<M>();

    /// Lanes share their slots if a value for each would take more than `bytes`.
    pub(super) fn new(lanes: usize, bytes: usize, is_for_one_block: bool) -> Self {
        let slots = lanes.next_power_of_two().min(LANES).min(1 << (1 + bytes / (1 + size_of::<M>())).ilog2());
        let (states, changed) = (vec![0; slots * Self::WORDS], vec![0; Self::WORDS]);
        let calls_to_spread = slots * size_of::<M>().saturating_sub(FREE_BYTES) / BYTES_A_CALL;
        let holders = vec![None; slots];
        Values {
            slots: Vec::from_iter((0..slots).map(|_| None)),
            states,
            holders,
            is_for_one_block,
            changed,
            calls_to_spread,
        }
    }

    /// Marks the lanes, and writes the successor of each that a rule is enabled in. With `may_spoil`, no value is used again.
    pub(super) fn run(&mut self, method: Plain<M>, may_spoil: bool, arguments: Arguments<'_>, block: Picked<'_>) {
        let Picked { mut lanes, from, to, marks } = block;
        // A panic leaves its lane first in the list.
        while catch(
            &mut (|| {
                while let [lane, rest @ ..] = lanes {
                    let (lane, call) =
                        (usize::from(*lane), &mut Call::run(arguments.parameters, arguments.codes, None));
                    let state = state_in(&from[..Self::WORDS], lane);
                    marks.0[lane] = match self.call(method, !to.is_empty(), call, lane, state) {
                        Ok(Some(next)) => {
                            to.iter_mut().zip(next).for_each(|(column, &word)| column.0[lane] = word);
                            YES
                        }
                        Ok(None) => NO,
                        Err(_) => FAULT,
                    };
                    if may_spoil {
                        self.forget(lane);
                    }
                    lanes = rest;
                }
            }) as &mut dyn FnMut(),
        )
        .is_err()
        {
            self.forget(lanes[0].into());
            (marks.0[usize::from(lanes[0])], lanes) = (FAULT, &lanes[1..]);
        }
    }

    /// The state after a rule that is enabled or a property that holds. After a panic, the lane must be forgotten.
    #[inline(always)]
    pub(super) fn call(
        &mut self,
        method: Plain<M>,
        is_rule: bool,
        call: &mut Call<'_>,
        lane: usize,
        state: impl Iterator<Item = u64>,
    ) -> Result<Option<&[u64]>, OutOfRange> {
        self.calls_to_spread = self.calls_to_spread.saturating_sub(1);
        let slot = self.slot(lane);
        let is_held =
            self.holders[slot].replace(lane) == Some(lane) && self.is_for_one_block && self.slots[slot].is_some();
        FastPath::HeldValue.note_if(is_held);
        let is_empty = self.slots[slot].is_none() && !self.copy_into(slot);
        let (held, changed) = (&mut self.states[slot * Self::WORDS..][..Self::WORDS], &mut self.changed[..Self::WORDS]);
        let mut any = 0;
        if !is_held {
            for ((held, changed), word) in held.iter_mut().zip(&mut *changed).zip(state) {
                (*changed, *held) = (*held ^ word, word);
                any |= *changed;
            }
        }
        let value = self.slots[slot].get_or_insert_with(|| boxed(held));
        if any != 0 && !is_empty {
            FastPath::UpdatedValue.note();
            update(&mut **value, held, changed);
        }
        let is_true = method(value, call).is_some();
        if is_true && is_rule {
            // The value stays as the rule left it, until the slot is used again.
            self.holders[slot] = None;
            held.fill(0);
            pack(&**value, held).inspect_err(|_| self.slots[slot] = None)?;
        }
        Ok(is_true.then_some(held))
    }

    /// Drops a value that may no longer be the state in its slot.
    pub(super) fn forget(&mut self, lane: usize) {
        let slot = self.slot(lane);
        self.slots[slot] = None;
    }

    #[inline(always)]
    fn slot(&self, lane: usize) -> usize {
        if self.calls_to_spread > 0 { 0 } else { lane & (self.slots.len() - 1) }
    }

    /// Fills a slot from any other, if there is one. Unpacking would move a large value several times.
    #[cold]
    fn copy_into(&mut self, slot: usize) -> bool {
        let Some(other) = self.slots.iter().position(Option::is_some) else { return false };
        self.states.copy_within(other * Self::WORDS..(other + 1) * Self::WORDS, slot * Self::WORDS);
        self.slots[slot] = self.slots[other].clone();
        true
    }
}

/// Turns a value into this state, from one that differs in the `changed` bits.
#[inline(never)]
fn update<M: Packed>(value: &mut M, state: &[u64], changed: &[u64]) {
    // With their lengths known, the tests of bounds fold away.
    value.update::<Full>(&state[..words_of::<M>()], &changed[..words_of::<M>()], 0);
}

#[inline(never)]
pub(super) fn boxed<M: Packed>(state: &[u64]) -> Box<M> {
    Box::new(unpack(state))
}

#[cfg(test)]
mod tests {
    use super::*;

    type Large = [u64; 520];

    /// It is disabled in some states, and leaves the range of none.
    fn rule(value: &mut Large, _: &mut Call<'_>) -> Option<()> {
        (value[0] > 0).then(|| value[519] += value[0] + value[7])
    }

    #[test]
    fn a_lane_that_keeps_its_state_gets_the_same_answer_each_time() {
        let (mut values, mut random) = (Values::<Large>::new(4, 1 << 20, true), fastrand::Rng::with_seed(2));
        let states: [Large; 6] = std::array::from_fn(|lane| [lane as u64 % 3; 520]);
        for _ in 0..values.calls_to_spread + 300 {
            let (lane, call) = (random.usize(..states.len()), &mut Call::run(&[], &[], None));
            let mut state = states[lane];
            let found = values.call(rule, true, call, lane, state.into_iter()).unwrap().map(<[u64]>::to_vec);
            assert_eq!(found, rule(&mut state, call).map(|()| state.to_vec()));
            if random.u8(..5) == 0 {
                values.forget(lane);
            }
        }
    }

    #[test]
    fn lanes_get_the_same_answers_before_and_after_each_has_a_slot() {
        let (mut values, mut random) = (Values::<Large>::new(8, 1 << 20, false), fastrand::Rng::with_seed(1));
        let shared_calls = values.calls_to_spread;
        assert!(shared_calls > 8);
        for calls in 1..shared_calls + 200 {
            let (lane, mut state) = (random.usize(..LANES), [0; 520]);
            [0, 7, 519].into_iter().for_each(|word| state[word] = random.u64(..3));
            let call = &mut Call::run(&[], &[], None);
            let found = values.call(rule, true, call, lane, state.into_iter()).unwrap().map(<[u64]>::to_vec);
            assert_eq!(found, rule(&mut state, call).map(|()| state.to_vec()), "call {calls}");
            if random.u8(..5) == 0 {
                values.forget(lane);
                assert!(values.slots[if calls < shared_calls { 0 } else { lane % 8 }].is_none());
            }
            assert!(calls >= shared_calls || values.slots[1..].iter().all(Option::is_none));
        }
        assert!(values.slots.iter().flatten().count() > 1);
    }
}
