//! One step of a model on its plain methods, as a reader sees it.

use std::collections::HashMap;

use serde::Serialize;

use crate::base::{Escaped, panics};
use crate::program::annotation::{Party, party_name};
use crate::program::{Program, Property, label};

/// A rule instance and the state that it leads to. Control characters in its text are already spelled out.
#[derive(Default, Serialize)]
pub(super) struct Step {
    /// An initial state has no instance and no label.
    pub instance: Option<usize>,
    pub label: Option<String>,
    pub actor: Option<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    pub fields: Vec<Field>,
}

#[derive(Serialize)]
pub(super) struct Field {
    pub path: String,
    pub value: String,
    /// The value before the step, if the step changed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
}

impl Step {
    pub fn initial(program: &dyn Program, state: &[u64]) -> Self {
        Step { fields: fields(program, state), ..Step::default() }
    }

    pub fn taken(program: &dyn Program, instance: usize, before: &[u64], after: &[u64]) -> Self {
        let mut old: HashMap<_, _> = fields(program, before).into_iter().map(|old| (old.path, old.value)).collect();
        let mut fields = fields(program, after);
        for field in &mut fields {
            // The view of a machine built at run time may change shape.
            field.was = Some(old.remove(&field.path).unwrap_or("absent".into())).filter(|was| *was != field.value);
        }
        let arguments = panics::catch(|| program.arguments(instance, before)).unwrap_or_default();
        let parties = program.outline().rule_annotation(instance).map(|rule| [rule.actor, rule.from, rule.to]);
        let name = |party: Option<Party>| Some(Escaped(party_name(party?, &arguments)?).to_string());
        let [actor, from, to] = parties.unwrap_or_default().map(name);
        let label = Some(Escaped(label(program, instance, before)).to_string());
        Step { instance: Some(instance), label, actor, from, to, fields }
    }

    /// Such as `phase: Working → Prepared`.
    pub fn changes(&self) -> impl Iterator<Item = String> {
        self.fields.iter().filter_map(|Field { path, value, was }| Some(format!("{path}: {} → {value}", was.as_ref()?)))
    }
}

pub(super) fn fields(program: &dyn Program, state: &[u64]) -> Vec<Field> {
    let field = |(path, value)| Field { path: Escaped(path).to_string(), value: Escaped(value).to_string(), was: None };
    program.view(state).leaves().into_iter().map(field).collect()
}

/// What one state says of a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Standing {
    True,
    /// False, which this kind of property allows in this state.
    False,
    Violated,
    Faults,
}

pub(super) fn standing(program: &dyn Program, property: &Property, state: &[u64]) -> Standing {
    let answer = property.checks.clone().try_fold(true, |all, check| program.holds(check, state).map(|one| all & one));
    match answer {
        Ok(true) => Standing::True,
        _ if !program.is_in_scope(property, state) => Standing::False,
        Err(_) => Standing::Faults,
        Ok(false) if property.meaning().is_safety() => Standing::Violated,
        Ok(false) => Standing::False,
    }
}
