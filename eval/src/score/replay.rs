//! Walks a submitted trace on the model itself.

use std::borrow::Borrow;
use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Map, Value};
use statepack::AnyState;
use statepack::cli::json_text::JsonText;

use super::rule_name::RuleName;
use crate::answers::integer;
use crate::base::{Error, excerpt};
use crate::task::{Origin, Step, Task, notation};

/// A step in a file is read as a tree, which is bounded by these.
const MOST_VALUES: usize = 100_000;
const LONGEST_STEP: usize = 4 << 20;
/// A name takes a few bytes to write, and each state that fits it is followed. This bounds those over a whole trace.
const MOST_NAMED_STATES: usize = 20_000;

/// What became of a trace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Replay {
    /// Whether there was a trace to replay.
    pub supplied: bool,
    /// Whether it starts in the initial state, follows transitions and ends where the property is false.
    pub valid: bool,
    /// How many states a valid trace has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<usize>,
    /// Why it is not valid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The step that broke, where the initial state is step 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    /// What was possible from the last state that replayed: the initial state, if none did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<Vec<Step>>,
}

/// A label, unless this is the start, and the state that it leads to.
type Move = (Option<String>, AnyState);

/// What a step of a trace says.
enum Claim {
    /// Null, as the label of the initial state is.
    Start,
    State(Map<String, Value>),
    Rule(RuleName),
}

impl Replay {
    pub(crate) fn refused(supplied: bool, reason: &str) -> Self {
        Replay { supplied, reason: Some(reason.to_owned()), ..Replay::default() }
    }
}

impl Task {
    /// Replays a list of steps. Each is a rule's name, `{"state": {field: value}}`, `{field: value}`, or a list of values
    /// in field order. Null is no trace.
    pub fn replay(&self, trace: &Value) -> Result<Replay, Error> {
        self.replay_steps(trace.is_null(), trace.as_array().map(|steps| steps.iter().map(Some)))
    }

    /// As [`replay`](Self::replay), with one step in memory at a time.
    pub(crate) fn replay_text(&self, trace: JsonText<'_>) -> Result<Replay, Error> {
        let tree = |step: JsonText<'_>| Some(step).filter(|it| it.text().len() <= LONGEST_STEP)?.to_value(MOST_VALUES);
        self.replay_steps(trace.is_null(), trace.items().map(|steps| steps.map(tree)))
    }

    /// There are no steps unless the trace is a list. A step that is too large is `None`.
    fn replay_steps(
        &self,
        is_null: bool,
        steps: Option<impl Iterator<Item = Option<impl Borrow<Value>>>>,
    ) -> Result<Replay, Error> {
        let Some(steps) = steps else {
            let reason = if is_null { "the answer has no trace" } else { "the trace is not a list of steps" };
            return Ok(Replay::refused(!is_null, reason));
        };
        // The states that the steps so far may have led to. Before step 0 there are none.
        let (mut current, mut length, mut named) = (Vec::new(), 0, 0);
        // The last step after which the property may be false.
        let mut violated_at = None;
        for step in steps {
            let step = step.ok_or_else(|| "is beyond the limit of 100,000 values or 4 MiB".to_owned());
            let claim = match step.and_then(|step| self.read_step(step.borrow(), length)) {
                Ok(claim) => claim,
                Err(problem) => return self.broken(length, &problem, &current),
            };
            if length == 0 && matches!(claim, Claim::Rule(_)) {
                (current, length) = (vec![self.initial.clone()], 1);
                violated_at = (!self.satisfied_in(&self.initial)?).then_some(0);
            }
            let next = self.follow(&claim, &current)?;
            if next.is_empty() {
                return self.broken(length, &self.mismatch(&claim, &current), &current);
            }
            named += if matches!(claim, Claim::Rule(_)) { next.len() } else { 0 };
            if named > MOST_NAMED_STATES {
                let problem = "takes the states that fit the names beyond the limit of 20,000; give fewer steps, or \
                               the rules' arguments";
                return self.broken(length, problem, &current);
            }
            for state in &next {
                violated_at = if self.satisfied_in(state)? { violated_at } else { Some(length) };
            }
            (current, length) = (next, length + 1);
        }
        if length == 0 {
            return Ok(Replay::refused(true, "the trace has no steps"));
        }
        let last = self.described(&current);
        let problem = match violated_at {
            Some(step) if step == length - 1 => {
                return Ok(Replay { supplied: true, valid: true, length: Some(length), ..Replay::default() });
            }
            Some(step) => {
                format!("is the last, but the property is true again in {last}; end the trace at step {step}")
            }
            None => format!("is the last, but the property is still true in {last}, so the trace does not violate it"),
        };
        self.broken(length - 1, &problem, &current)
    }

    /// The first state that fits one step from a state, or from before step 0.
    pub(super) fn after(&self, from: Option<&AnyState>, step: &Value) -> Result<Option<AnyState>, Error> {
        let Ok(claim) = self.read_step(step, from.is_some().into()) else { return Ok(None) };
        Ok(self.follow(&claim, from.cloned().as_slice())?.into_iter().next())
    }

    fn read_step(&self, step: &Value, number: usize) -> Result<Claim, String> {
        let is_wrapped = step.get("state").is_some_and(|state| state.is_object() || state.is_array());
        let has_field = self.facts().fields.iter().any(|field| step.get(&field.name).is_some());
        let name = ["label", "rule", "name", "action"].into_iter().find_map(|key| step.get(key)).unwrap_or(step);
        let state = match (is_wrapped, self.read_state(step)) {
            // A model may have a field that is itself called `state`.
            (true, bare) => self.read_state(&step["state"]).or_else(|problem| bare.map_err(|_| problem)),
            (false, bare) => bare,
        };
        match (state, name) {
            (Ok(state), _) => Ok(Claim::State(state)),
            (Err(problem), _) if is_wrapped || has_field || step.is_array() => Err(problem),
            (_, Value::String(name)) => Ok(Claim::Rule(RuleName::new(name, self))),
            (_, Value::Null) if number == 0 => Ok(Claim::Start),
            _ => Err("is neither a rule's name, a state nor a list of values".to_owned()),
        }
    }

    /// The values that a list or an object gives to the model's fields.
    fn read_state(&self, state: &Value) -> Result<Map<String, Value>, String> {
        let names = self.facts().fields.iter().map(|field| field.name.clone());
        match state {
            Value::Array(values) if values.len() == names.len() => Ok(names.zip(values.iter().cloned()).collect()),
            Value::Array(values) => Err(format!("has {} values for {} fields", values.len(), names.len())),
            _ => names
                .map(|name| match state.get(&name) {
                    Some(value) => Ok((name, value.clone())),
                    None => Err(format!("lacks the field \"{name}\"")),
                })
                .collect(),
        }
    }

    /// The distinct states that fit a step, one move on from any of `current`.
    fn follow(&self, claim: &Claim, current: &[AnyState]) -> Result<Vec<AnyState>, Error> {
        let (mut fitting, mut seen) = (Vec::new(), HashSet::new());
        for from in current.iter().map(Some).chain(current.is_empty().then_some(None)) {
            for (label, next) in self.moves(from)? {
                match claim {
                    Claim::Start => return Ok(vec![next]),
                    Claim::State(claimed) if self.same_fields(&self.view(&next), claimed) => return Ok(vec![next]),
                    Claim::Rule(name) if label.is_some_and(|label| name.fits(&label)) && seen.insert(next.clone()) => {
                        fitting.push(next);
                    }
                    _ => {}
                }
            }
        }
        Ok(fitting)
    }

    /// From nowhere, the only move is to the initial state.
    fn moves(&self, from: Option<&AnyState>) -> Result<Vec<Move>, Error> {
        let Some(from) = from else { return Ok(vec![(None, self.initial.clone())]) };
        Ok(self.successors(from)?.into_iter().map(|(label, next)| (Some(label), next)).collect())
    }

    /// Why nothing fits a step.
    fn mismatch(&self, claim: &Claim, current: &[AnyState]) -> String {
        let state = match claim {
            Claim::Rule(name) if name.is_of(self) => {
                return format!(
                    "is {name}, which is not possible in {}, so it is not a transition",
                    self.described(current)
                );
            }
            Claim::Rule(name) => return format!("is {name}, but no rule has that name"),
            Claim::State(state) => excerpt(&notation(state)),
            Claim::Start => "null".to_owned(),
        };
        match current {
            [] => format!("is {state}, which is not the initial state"),
            _ => format!(
                "is {state}, but no move leads there from {}, so it is not a transition",
                self.described(current)
            ),
        }
    }

    /// The first of some states, and how many more there are.
    fn described(&self, states: &[AnyState]) -> String {
        let first = notation(&self.view(&states[0]));
        match states.len() - 1 {
            0 => first,
            others => format!("{first} (the same goes for {others} more that fit the names)"),
        }
    }

    fn broken(&self, step: usize, problem: &str, current: &[AnyState]) -> Result<Replay, Error> {
        let moves = self.moves(current.first())?;
        let moves = moves.into_iter().map(|(label, state)| Step { label, state: self.view(&state) }).collect();
        Ok(Replay { step: Some(step), moves: Some(moves), ..Replay::refused(true, &format!("step {step} {problem}")) })
    }

    fn same_fields(&self, real: &Map<String, Value>, claimed: &Map<String, Value>) -> bool {
        real.iter().all(|(name, real)| match (real, claimed.get(name), &self.origin) {
            (Value::Array(real), Some(Value::Array(claimed)), Origin::Source(source))
                if source.unordered.contains(name) =>
            {
                let copies = |item, among: &[Value]| among.iter().filter(|other| self.same(item, other)).count();
                real.len() == claimed.len() && real.iter().all(|item| copies(item, real) == copies(item, claimed))
            }
            (_, claimed, _) => claimed.is_some_and(|claimed| self.same(real, claimed)),
        })
    }

    fn same(&self, real: &Value, claimed: &Value) -> bool {
        match (real, claimed) {
            (Value::Array(real), Value::Array(claimed)) => {
                real.len() == claimed.len() && real.iter().zip(claimed).all(|(real, claimed)| self.same(real, claimed))
            }
            (Value::Object(real), Value::Object(claimed)) => self.same_fields(real, claimed),
            _ => real == claimed || integer(real).is_some_and(|real| integer(claimed) == Some(real)),
        }
    }
}
