//! A model's plain methods behind a trait, so that what calls them is compiled once and not for each model.

use super::call::Call;
use super::places::Arguments;
use super::unpacked::{Plain, Values, boxed, pack, words_of};
use crate::base::panics::catch;
use crate::base::{Column, LANES, can_spare, state_in};
use crate::program::{NO_MEMORY_FOR_INITS, Picked, Unpacked, most_initial_states};
use crate::state::encoding::Packed;

/// The most bytes of unpacked values that a thread keeps for a whole search, and that a runner keeps for a moment.
const BYTES_OF_A_THREAD: usize = 8 << 20;
const BYTES_OF_A_RUNNER: usize = 256 << 10;

/// Hands over each of its states if its guard holds, until it gets `None` for one.
pub(super) type Init<M> = fn(&mut Call<'_>, &mut dyn FnMut(&M) -> Option<()>) -> Option<()>;

/// The new state if a rule fired, no words if a property holds, or the message of a fault.
pub(super) type Answer = Result<Option<Vec<u64>>, String>;

/// Calls a rule or property in the state with this index.
pub(super) type Runner<'a> = Box<dyn FnMut(MethodId, usize, &mut Call<'_>) -> Answer + 'a>;

/// Where a rule or property is among [`Typed::routines`].
#[derive(Clone, Copy)]
pub(super) struct MethodId {
    pub index: usize,
    pub is_rule: bool,
    /// Whether a `#[from]` may change the state, as `pop()` does, although the guard then turns out false.
    pub may_spoil: bool,
}

/// The plain methods, on packed states.
pub(super) trait Methods: Send + Sync {
    /// Adds the states of an init, and stops once there are more than [`most_initial_states`].
    fn init(&self, index: usize, call: &mut Call<'_>, states: &mut Vec<Vec<u64>>) -> Result<(), String>;

    fn call(&self, method: MethodId, state: &[u64], call: &mut Call<'_>) -> Answer;

    /// Makes a call that needs no state, because it only lists parameters or arguments.
    fn inspect(&self, method: MethodId, call: &mut Call<'_>);

    /// `call`, on some lanes of a block.
    fn call_on_lanes(&self, method: MethodId, arguments: Arguments<'_>, unpacked: &mut Unpacked, block: Picked<'_>);

    /// Makes a call that runs no rule in each lane of a block. Returns whether none of them faulted.
    fn inspect_lanes(
        &self,
        method: MethodId,
        call: &mut Call<'_>,
        unpacked: &mut Unpacked,
        lanes: usize,
        states: &[Column],
    ) -> bool;

    /// `call`, for many calls on a few states that lie end to end.
    fn runner<'a>(&'a self, states: &'a [u64]) -> Runner<'a>;
}

/// The plain methods, on states of type `M`.
pub(super) struct Typed<M> {
    pub inits: Vec<Init<M>>,
    pub routines: Vec<Plain<M>>,
}

impl<M: Packed> Typed<M> {
    /// Adds a rule or property.
    #[inline(never)]
    pub fn add(&mut self, routine: Plain<M>) -> &dyn Methods {
        self.routines.push(routine);
        self
    }

    fn values(unpacked: &mut Unpacked) -> &mut Values<M> {
        let Unpacked { values, is_for_one_block } = unpacked;
        let values =
            values.get_or_insert_with(|| Box::new(Values::<M>::new(LANES, BYTES_OF_A_THREAD, *is_for_one_block)));
        values.downcast_mut().expect("each model has its own values")
    }

    #[inline(never)]
    fn pack(state: &M) -> Answer {
        let mut words = vec![0; words_of::<M>()];
        pack(state, &mut words).map_err(|error| error.to_string())?;
        Ok(Some(words))
    }
}

impl<M: Packed> Methods for Typed<M> {
    fn init(&self, index: usize, call: &mut Call<'_>, states: &mut Vec<Vec<u64>>) -> Result<(), String> {
        let mut outcome = Ok(());
        catch_fault(&mut || {
            self.inits[index](call, &mut |state| {
                outcome = Self::pack(state).and_then(|words| add_initial(states, words));
                (outcome.is_ok() && states.len() <= most_initial_states(words_of::<M>())).then_some(())
            })
        })?;
        outcome
    }

    fn call(&self, method: MethodId, state: &[u64], call: &mut Call<'_>) -> Answer {
        // Wrong lowered code may write bits that are no state. As a fault, they show up as a difference from that code.
        let mut answer = Ok(None);
        catch_fault(&mut || {
            let mut value = boxed(state);
            self.routines[method.index](&mut value, call)?;
            answer = if method.is_rule { Self::pack(&value) } else { Ok(Some(Vec::new())) };
            None
        })?;
        answer
    }

    fn inspect(&self, method: MethodId, call: &mut Call<'_>) {
        self.routines[method.index](&mut { M::SAMPLE }, call);
    }

    fn call_on_lanes(&self, method: MethodId, arguments: Arguments<'_>, unpacked: &mut Unpacked, block: Picked<'_>) {
        Self::values(unpacked).run(self.routines[method.index], method.may_spoil, arguments, block);
    }

    fn inspect_lanes(
        &self,
        method: MethodId,
        call: &mut Call<'_>,
        unpacked: &mut Unpacked,
        lanes: usize,
        states: &[Column],
    ) -> bool {
        let (values, mut lane) = (Self::values(unpacked), 0);
        let outcome = catch_fault(&mut || {
            while lane < lanes {
                _ = values.call(self.routines[method.index], false, call.rewind(), lane, state_in(states, lane));
                lane += 1;
            }
            None
        });
        outcome.inspect_err(|_| values.forget(lane)).is_ok()
    }

    fn runner<'a>(&'a self, states: &'a [u64]) -> Runner<'a> {
        let mut values = Values::new(states.len() / words_of::<M>(), BYTES_OF_A_RUNNER, true);
        Box::new(move |MethodId { index: method, is_rule, may_spoil }, index, call| {
            let (state, mut answer) = (&states[index * words_of::<M>()..][..words_of::<M>()], Ok(None));
            let outcome = catch_fault(&mut || {
                let next = values.call(self.routines[method], is_rule, call, index, state.iter().copied());
                answer = next.map(|next| next.map(|next| if is_rule { next.to_vec() } else { Vec::new() }));
                None
            });
            if outcome.is_err() || may_spoil {
                values.forget(index);
            }
            outcome?;
            answer.map_err(|error| error.to_string())
        })
    }
}

#[inline(never)]
fn catch_fault(method: &mut dyn FnMut() -> Option<()>) -> Result<Option<()>, String> {
    catch(method)
}

fn add_initial(states: &mut Vec<Vec<u64>>, state: Option<Vec<u64>>) -> Result<(), String> {
    let bytes = state.as_deref().map_or(0, size_of_val) + 2 * size_of::<Vec<u64>>();
    states.try_reserve(1).ok().and(can_spare(bytes).ok()).ok_or(NO_MEMORY_FOR_INITS)?;
    states.extend(state);
    Ok(())
}
