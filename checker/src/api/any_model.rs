//! A model whose type is not known, to check or to walk a step at a time.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use super::checker::Checker;
use crate::base::Error;
use crate::model::machine::Machine;
use crate::model::wide::WideMachine;
use crate::model::{Model, machine, wide};
use crate::program::{Fallback, Program, PropertyKind, label};
use crate::state::value::Value;

/// A model whose type is not known. Its steps and properties run on the plain methods.
///
/// Where a method returns a `String` as its error, that is the message of a fault in the model.
#[derive(Clone)]
pub struct AnyModel {
    pub(crate) program: Arc<dyn Program>,
}

/// A packed state. It means something only to the [`AnyModel`] that it came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AnyState(Vec<u64>);

impl AnyState {
    /// The state with this packed form, reachable or not.
    #[doc(hidden)]
    pub fn of_words(words: &[u64]) -> Self {
        AnyState(words.to_vec())
    }

    /// Its packed form, which for a machine is the state that its methods take.
    pub fn words(&self) -> &[u64] {
        &self.0
    }
}

impl AnyModel {
    /// Erases the type of a `#[protocol]` model.
    pub fn of<M: Model>() -> Result<Self, Error> {
        Ok(AnyModel { program: M::program().map_err(Error::InvalidModel)?.into() })
    }

    /// Erases the type of a machine built at run time.
    pub fn of_machine(machine: impl Machine) -> Result<Self, Error> {
        Ok(AnyModel { program: machine::program(machine)? })
    }

    /// Erases the type of a machine built at run time, whose states have any width.
    pub fn of_wide_machine(machine: impl WideMachine) -> Result<Self, Error> {
        Ok(AnyModel { program: wide::program(machine)? })
    }

    /// Its name, such as `TwoPhase<5>`.
    pub fn name(&self) -> &str {
        &self.program.outline().name
    }

    /// The width of a packed state.
    pub fn bits(&self) -> usize {
        self.program.outline().bits
    }

    /// The names of its rules, in source order.
    pub fn rules(&self) -> impl Iterator<Item = &str> {
        self.program.outline().rules.iter().map(|rule| rule.name.as_str())
    }

    /// The names and kinds of its properties, in source order.
    pub fn properties(&self) -> impl Iterator<Item = (&str, PropertyKind)> {
        self.program.outline().claims().map(|property| (property.name.as_str(), property.kind))
    }

    /// Every place where a search runs plain Rust in place of lowered code.
    pub fn fallbacks(&self) -> &[Fallback] {
        &self.program.outline().fallbacks
    }

    /// A search of this model.
    pub fn checker(&self) -> Checker<AnyState> {
        Checker::of_program(Ok(Arc::clone(&self.program)), |words| AnyState(words.to_vec()))
    }

    /// The distinct initial states, in a fixed order.
    pub fn initial_states(&self) -> Result<Vec<AnyState>, String> {
        let mut seen = HashSet::new();
        Ok(self.program.initial()?.into_iter().filter(|state| seen.insert(state.clone())).map(AnyState).collect())
    }

    /// The label and result of each enabled instance in source order, self-loops included.
    pub fn successors(&self, state: &AnyState) -> Result<Vec<(String, AnyState)>, String> {
        let labelled =
            |(instance, next): (_, Result<_, _>)| Ok((label(&*self.program, instance, &state.0), AnyState(next?)));
        self.program.moves(&state.0).map(labelled).collect()
    }

    /// Whether the method of a property is true in a state, for every choice of its arguments. If several
    /// properties have the name, all must be true.
    ///
    /// # Panics
    /// If the model has no such property.
    #[track_caller]
    pub fn satisfies(&self, state: &AnyState, property: &str) -> Result<bool, String> {
        let mut found = self.program.outline().properties.iter().filter(|known| known.name == property).peekable();
        if found.peek().is_none() {
            let known: Vec<_> = self.properties().map(|(name, _)| name).collect();
            panic!("{:?} has no property named {property:?}; its properties are {known:?}", self.name());
        }
        found
            .flat_map(|found| found.checks.clone())
            .try_fold(true, |all, check| Ok(all & self.program.holds(check, &state.0)?))
    }

    /// A state with its fields named.
    pub fn view(&self, state: &AnyState) -> Value {
        self.program.view(&state.0)
    }
}

impl fmt::Debug for AnyModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AnyModel").field(&self.name()).finish()
    }
}
