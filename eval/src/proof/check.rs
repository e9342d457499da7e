//! Checks and finds the proof of a task, and says why an invariant is none.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Map, Value};

use super::circuit::Limit;
use super::decide::{Failure, MOST_WIRES, MOST_WORK, Obligation, first_failure};
use super::find::short_proof;
use super::language::{false_conjunct, parse};
use super::table::tabulated;
use crate::base::{Error, excerpt};
use crate::models::{Compiled, Expression};
use crate::task::{Task, notation};

/// What became of an invariant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Proof {
    /// Whether there was an invariant to check.
    pub supplied: bool,
    /// Whether it meets every [`Obligation`].
    pub valid: bool,
    /// Why it is not valid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The first obligation that it fails. None if it could not be read or decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broken: Option<Obligation>,
    /// A state that shows the failure, which need not be reachable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<Map<String, Value>>,
    /// The rule whose step from that state breaks the proof.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Where that step leads, which may be outside the ranges.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<Map<String, Value>>,
    /// Of several parts that `and` joins, the first that is false in the initial state or after that step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conjunct: Option<String>,
}

impl Proof {
    pub(crate) fn refused(supplied: bool, reason: impl Into<String>) -> Self {
        Proof { supplied, reason: Some(reason.into()), ..Proof::default() }
    }
}

impl Task {
    /// Decides whether an invariant proves the property, over all states within the fields' ranges. One that is
    /// malformed, beyond the limits, or for a task that [takes no proofs](Self::takes_proofs) is not valid, and no error.
    ///
    /// ```
    /// use protocol_bench::{Obligation, published};
    ///
    /// let tasks = published()?;
    /// let task = tasks.find("ieee_fils_auth")?;
    /// assert!(task.check_proof("data implies key")?.valid);
    /// assert_eq!(task.check_proof("not data")?.broken, Some(Obligation::Step));
    /// # Ok::<(), protocol_bench::Error>(())
    /// ```
    pub fn check_proof(&self, invariant: &str) -> Result<Proof, Error> {
        let refused = |reason: String| Ok(Proof::refused(true, reason));
        let Some(machine) = self.machine()? else { return refused("this task takes no proofs".to_owned()) };
        let parsed = match parse(invariant, &machine) {
            Ok(parsed) => parsed,
            Err(cause) => return refused(format!("the invariant cannot be read: {cause}")),
        };
        match first_failure(&machine, &parsed) {
            Ok(None) => Ok(Proof { supplied: true, valid: true, ..Proof::default() }),
            Ok(Some(failure)) if failure.is_real(&machine, &parsed) => Ok(self.explained(failure, invariant, &machine)),
            Ok(Some(_)) => Err(Error::at(&self.facts().id, "the solver and plain evaluation disagree; this is a bug")),
            Err(Limit::Circuit) => refused(format!("its circuit is not built within the limit of {MOST_WIRES} steps")),
            Err(Limit::Search) => {
                refused(format!("the solver does not decide it within the limit of {MOST_WORK} steps"))
            }
        }
    }

    /// A short invariant that [`check_proof`](Self::check_proof) accepts. None if the task is violated or takes no
    /// proofs, or if the search for one reaches its limits.
    pub fn find_proof(&self) -> Result<Option<String>, Error> {
        Ok(self.machine()?.filter(|_| !self.is_violated()).and_then(|machine| short_proof(&machine)))
    }

    /// The rules that a proof is about, if the task takes proofs.
    pub(super) fn machine(&self) -> Result<Option<Cow<'_, Compiled>>, Error> {
        match self.generated() {
            Some(generated) => Ok(Some(Cow::Borrowed(&generated.compiled))),
            None => self.stated_ranges().map(|ranges| tabulated(self, &ranges).map(Cow::Owned)).transpose(),
        }
    }

    fn explained(&self, Failure { broken, state, rule }: Failure, text: &str, machine: &Compiled) -> Proof {
        let false_in = match broken {
            Obligation::Initial => Some(state),
            Obligation::Step => rule.and_then(|rule| machine.steps()[rule].apply(state)),
            Obligation::Property | Obligation::Range => None,
        };
        let conjunct = false_in.and_then(|state| false_conjunct(text, machine, state));
        let view = |values: Vec<i64>| -> Map<String, Value> {
            let like = |start: Value, value: i64| if start.is_boolean() { (value != 0).into() } else { value.into() };
            self.initial_state().into_iter().zip(values).map(|((name, start), it)| (name, like(start, it))).collect()
        };
        let next = rule.map(|rule| view(values_after(machine, rule, state)));
        let state = view(machine.slots().iter().map(|slot| slot.read(state)).collect());
        let rule = rule.map(|rule| machine.source().rules[rule].name.clone());
        let (before, by) = (notation(&state), rule.as_deref().unwrap_or_default());
        let after = next.as_ref().map(notation).unwrap_or_default();
        let reason = match broken {
            Obligation::Initial => format!("the invariant is false in the initial state, {before}"),
            Obligation::Property => format!("the invariant is true in {before}, where the property is false"),
            Obligation::Range => format!("the invariant is true in {before}, but {by} leads out of range, to {after}"),
            Obligation::Step => format!("the invariant is true in {before}, but false after {by}, in {after}"),
        };
        let part = conjunct.as_deref().map(|it| format!("; the part that fails is `{}`", excerpt(it)));
        let reason = reason + &part.unwrap_or_default();
        Proof { broken: Some(broken), state: Some(state), rule, next, conjunct, ..Proof::refused(true, reason) }
    }
}

fn values_after(machine: &Compiled, rule: usize, state: u64) -> Vec<i64> {
    let step = &machine.steps()[rule];
    machine.slots().iter().map(|&slot| step.after(&Expression::Field(slot)).value(state)).collect()
}
