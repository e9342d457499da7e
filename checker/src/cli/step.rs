//! One step of a model on its plain methods, as a reader sees it.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::Not;

use serde::Serialize;

use crate::base::{Escaped, panics};
use crate::program::annotation::{Party, party_name};
use crate::program::{Path, Program, label};
use crate::state::value::Value;

/// A rule instance and the state that it leads to. Control characters in its text are already spelled out.
#[derive(Default, Serialize)]
pub(super) struct Step {
    /// An initial state has no instance and no label.
    pub instance: Option<usize>,
    pub label: Option<String>,
    pub actor: Option<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    /// If it both receives and sends, the label of the arrow for what it sends: what its collections gain, if anything.
    pub reply: Option<String>,
    pub fields: Vec<Field>,
    /// Whether those leave out some that are zero, and that the step did not change.
    #[serde(skip_serializing_if = "Not::not")]
    pub hides_zeros: bool,
    /// In the trace of a formula its leaves, and in that of a refinement the fields of the image.
    pub derived: Vec<Field>,
    /// Whether the state fails a constraint.
    pub is_beyond: bool,
}

#[derive(Default, Serialize)]
pub(super) struct Field {
    pub path: String,
    pub value: String,
    /// The value before the step, if the step changed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
    /// The items that the step added to a collection, and those that it removed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gained: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<String>,
    #[serde(skip)]
    items: Vec<String>,
}

impl Step {
    pub fn initial(program: &dyn Program, state: &[u64]) -> Self {
        let (fields, hides_zeros) = shown(program, fields(program, state));
        Step { fields, hides_zeros, is_beyond: !program.is_within_constraints(state), ..Step::default() }
    }

    pub fn taken(program: &dyn Program, instance: usize, before: &[u64], after: &[u64]) -> Self {
        let (fields, hides_zeros) = shown(program, mark_changes(fields(program, before), fields(program, after)));
        let arguments = panics::catch(|| program.arguments(instance, before)).unwrap_or_default();
        let parties = program.outline().rule_annotation(instance).map(|rule| [rule.actor, rule.from, rule.to]);
        let name = |party: Option<Party>| Some(Escaped(party_name(party?, &arguments)?).to_string());
        let [actor, from, to] = parties.unwrap_or_default().map(name);
        let label = Some(Escaped(label(program, instance, before)).to_string());
        let reply = from.as_ref().zip(to.as_ref()).map(|(from, to)| {
            let gains: Vec<_> = fields.iter().filter_map(Field::gain).collect();
            match (gains.is_empty(), from == to) {
                (false, _) => gains.join("; "),
                (true, true) => "reply".into(),
                (true, false) => "message".into(),
            }
        });
        Step {
            instance: Some(instance),
            label,
            actor,
            reply,
            from,
            to,
            fields,
            hides_zeros,
            derived: Vec::new(),
            is_beyond: !program.is_within_constraints(after),
        }
    }

    /// Each step of a path from this one on, where step 0 is its first state.
    pub fn along(program: &dyn Program, path: &Path, first: usize) -> impl Iterator<Item = Self> {
        let words = program.outline().words();
        let state = move |index: usize| &path.states[index * words..][..words];
        (first..path.states.len() / words).map(move |index| match index.checked_sub(1) {
            None => Step::initial(program, state(0)),
            Some(before) => Step::taken(program, path.instances[before], state(before), state(index)),
        })
    }

    /// Such as `phase: Working → Prepared`.
    pub fn changes(&self) -> impl Iterator<Item = String> {
        self.fields
            .iter()
            .chain(&self.derived)
            .filter_map(|Field { path, value, was, .. }| Some(format!("{path}: {} → {value}", was.as_ref()?)))
    }
}

impl Field {
    pub fn new(path: impl Display, value: impl Display) -> Self {
        Field { path: Escaped(path).to_string(), value: Escaped(value).to_string(), ..Field::default() }
    }

    /// A field that knows its items, if it is a collection.
    pub fn of(path: impl Display, value: &Value) -> Self {
        let items = match value {
            Value::Set(items) | Value::List(items) => items.iter().map(|item| Escaped(item).to_string()).collect(),
            Value::Map(items) => items.iter().map(|(key, it)| Escaped(format!("{key}: {it}")).to_string()).collect(),
            _ => Vec::new(),
        };
        Field { items, ..Field::new(path, value) }
    }

    /// Such as `votes gains 1, 2`.
    pub fn gain(&self) -> Option<String> {
        (!self.gained.is_empty()).then(|| format!("{} gains {}", self.path, self.gained.join(", ")))
    }
}

pub(super) fn fields(program: &dyn Program, state: &[u64]) -> Vec<Field> {
    program.view(state).leaves().into_iter().map(|(path, value)| Field::of(path, value)).collect()
}

/// The fields that the model wants shown, and whether any is left out.
pub(super) fn shown(program: &dyn Program, mut fields: Vec<Field>) -> (Vec<Field>, bool) {
    let all = fields.len();
    let is_zero = |field: &Field| matches!(&*field.value, "0" | "false");
    fields.retain(|field| !program.outline().hides_zeros || !is_zero(field) || field.was.is_some());
    fields.shrink_to_fit();
    let is_short = fields.len() < all;
    (fields, is_short)
}

/// The fields after a step, each with the value that it had if that differs.
pub(super) fn mark_changes(before: Vec<Field>, mut after: Vec<Field>) -> Vec<Field> {
    let old: HashMap<_, _> = before.iter().map(|old| (&old.path, old)).collect();
    // The view of a machine built at run time may change shape.
    let absent = Field::new("", "absent");
    for field in &mut after {
        let old = old.get(&field.path).copied().unwrap_or(&absent);
        if old.value != field.value {
            field.was = Some(old.value.clone());
            (field.gained, field.lost) = (surplus(&field.items, &old.items), surplus(&old.items, &field.items));
        }
    }
    after
}

/// What is left of some items when each of the others has cancelled one that equals it.
fn surplus(items: &[String], others: &[String]) -> Vec<String> {
    let mut counts = HashMap::<&str, isize>::new();
    others.iter().for_each(|other| *counts.entry(other).or_default() += 1);
    let is_left = |item: &&String| {
        counts.get_mut(item.as_str()).is_none_or(|count| {
            *count -= 1;
            *count < 0
        })
    };
    items.iter().filter(is_left).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_collection_says_what_it_gained_and_lost_and_repeats_count() {
        let list = |items: &[i128]| Value::List(items.iter().copied().map(Value::Int).collect());
        let map = |value| Value::Map(vec![(Value::Int(0), Value::Int(0)), (Value::Int(1), Value::Int(value))]);
        for (before, after, gained, lost) in [
            (list(&[1, 1, 2]), list(&[1, 2, 2, 3]), "2 3", "1"),
            (list(&[1, 2]), list(&[2, 1]), "", ""),
            (map(5), map(6), "1: 6", "1: 5"),
            (Value::Int(1), Value::Int(2), "", ""),
        ] {
            let field = mark_changes(vec![Field::of("it", &before)], vec![Field::of("it", &after)]).remove(0);
            assert_eq!([field.gained.join(" "), field.lost.join(" ")], [gained, lost]);
            assert_eq!(field.was, Some(before.to_string()));
        }
    }
}
