//! A machine as data: integer fields, guarded rules and one property. Task files hold this, so its meaning is fixed.

use serde::{Deserialize, Serialize};

/// Everything that decides a generated task's graph and label.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rules {
    pub fields: Vec<Counter>,
    pub rules: Vec<Rule>,
    pub property: Property,
}

/// A field with values from 0 to `max`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Counter {
    pub name: String,
    pub max: u8,
    pub initial: u8,
}

/// A step, possible when every guard is true. Its assignments all read the state before it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    pub name: String,
    pub when: Vec<String>,
    pub then: Vec<String>,
}

/// In every reachable state where `whenever` is true, `require` is true.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Property {
    pub name: String,
    pub whenever: String,
    pub require: String,
}

impl Rules {
    /// The rules as a prompt states them.
    pub fn text(&self) -> String {
        let heading = "A step applies one rule whose condition is true. Rules apply one at a time, in any order, and as \
                       often as they are possible. A rule's assignments happen together: each reads the state before the \
                       step. Other fields keep their values. % is the remainder, which is never negative.";
        self.rules.iter().fold(heading.to_owned(), |text, rule| {
            let bracketed = |guard: &String| if guard.contains(" or ") { format!("({guard})") } else { guard.clone() };
            let guards: Vec<_> = rule.when.iter().map(bracketed).collect();
            format!("{text}\nrule {}: when {} then {}", rule.name, guards.join(" and "), rule.then.join("; "))
        })
    }
}

impl Property {
    /// As a prompt states it.
    pub fn condition(&self) -> String {
        format!("({}) implies ({})", self.whenever, self.require)
    }
}
