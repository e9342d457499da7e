//! A model's plain methods behind a trait, so that what calls them is compiled once and not for each model.

use std::ops::DerefMut;

use super::call::Call;
use super::places::Arguments;
use super::unpacked::{Plain, Values, boxed, pack, update, words_of};
use crate::base::panics::catch;
use crate::program::{Picked, Unpacked};
use crate::state::encoding::Packed;

/// Returns a state if its guard holds.
pub(super) type Init<M> = fn(&mut Call<'_>) -> Option<M>;

/// The new state if an init or rule fired, no words if a property holds, or the message of a fault.
pub(super) type Answer = Result<Option<Vec<u64>>, String>;

/// Calls a rule or property in the state with this index.
pub(super) type Runner<'a> = Box<dyn FnMut(MethodId, usize, &mut Call<'_>) -> Answer + 'a>;

/// Where a rule or property is among [`Typed::routines`].
#[derive(Clone, Copy)]
pub(super) struct MethodId {
    pub index: usize,
    pub is_rule: bool,
}

/// The plain methods, on packed states.
pub(super) trait Methods: Send + Sync {
    fn init(&self, index: usize, call: &mut Call<'_>) -> Answer;

    fn call(&self, method: MethodId, state: &[u64], call: &mut Call<'_>) -> Answer;

    /// Makes a call that needs no state, because it only lists parameters or arguments.
    fn inspect(&self, method: MethodId, call: &mut Call<'_>);

    /// `call`, on some lanes of a block.
    fn call_on_lanes(&self, method: MethodId, arguments: Arguments<'_>, unpacked: &mut Unpacked, block: Picked<'_>);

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

    #[inline(never)]
    fn pack(state: &M) -> Answer {
        let mut words = vec![0; words_of::<M>()];
        pack(state, &mut words).map_err(|error| error.to_string())?;
        Ok(Some(words))
    }

    /// Wrong lowered code may write bits that are no state. As a fault, they show up as a difference from that code.
    ///
    /// It is quicker with some other state and its value to copy.
    fn unpack(words: &[u64], other: Option<(&[u64], &Result<Box<M>, String>)>) -> Result<Box<M>, String> {
        let mut state = None;
        catch_fault(&mut || {
            state = Some(match other {
                Some((old, Ok(value))) => Self::changed(value.clone(), old, words),
                _ => boxed(words),
            });
            None
        })?;
        Ok(state.expect("it did not panic"))
    }

    fn changed<Value: DerefMut<Target = M>>(mut value: Value, old: &[u64], new: &[u64]) -> Value {
        update(&mut *value, new, &Vec::from_iter(old.iter().zip(new).map(|(old, new)| old ^ new)));
        value
    }

    #[inline(never)]
    fn call_on(&self, method: MethodId, state: &mut M, call: &mut Call<'_>) -> Answer {
        match catch_fault(&mut || self.routines[method.index](state, call))? {
            Some(()) if method.is_rule => Self::pack(state),
            held => Ok(held.map(|()| Vec::new())),
        }
    }
}

impl<M: Packed> Methods for Typed<M> {
    fn init(&self, index: usize, call: &mut Call<'_>) -> Answer {
        let mut packed = Ok(None);
        catch_fault(&mut || self.inits[index](call).map(|state| packed = Self::pack(&state)))?;
        packed
    }

    fn call(&self, method: MethodId, state: &[u64], call: &mut Call<'_>) -> Answer {
        self.call_on(method, &mut *Self::unpack(state, None)?, call)
    }

    fn inspect(&self, method: MethodId, call: &mut Call<'_>) {
        self.routines[method.index](&mut { M::SAMPLE }, call);
    }

    fn call_on_lanes(&self, method: MethodId, arguments: Arguments<'_>, unpacked: &mut Unpacked, block: Picked<'_>) {
        let values = unpacked.get_or_insert_with(|| Box::new(Values::<M>::new())).downcast_mut::<Values<M>>();
        values.expect("each model has its own values").run(self.routines[method.index], arguments, block);
    }

    /// A state is restored only once a rule has changed it, which a guard cannot.
    fn runner<'a>(&'a self, states: &'a [u64]) -> Runner<'a> {
        let mut values = Vec::new();
        for state in states.chunks(words_of::<M>()) {
            values.push(Self::unpack(state, values.first().map(|first| (&states[..state.len()], first))));
        }
        Box::new(move |method, index, call| {
            let value = &mut **values[index].as_mut().map_err(|message| message.clone())?;
            let (outcome, state) =
                (self.call_on(method, value, call), &states[index * words_of::<M>()..][..words_of::<M>()]);
            match &outcome {
                Ok(Some(next)) if method.is_rule => _ = Self::changed(value, next, state),
                Err(_) => values[index] = Self::unpack(state, None),
                Ok(_) => {}
            }
            outcome
        })
    }
}

#[inline(never)]
fn catch_fault(method: &mut dyn FnMut() -> Option<()>) -> Result<Option<()>, String> {
    catch(method)
}
