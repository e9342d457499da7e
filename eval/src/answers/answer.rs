//! What a submission claims about one task.

use serde::Serialize;
use serde_json::Value;

/// How deep the lists and objects of an answer may nest. A trace of flat states needs 4.
pub(crate) const DEEPEST: usize = 64;

/// Whether an answer could be read. Only one that was read claims anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It has a verdict.
    Read,
    /// The task has no entry, or its entry is null or blank.
    #[default]
    Missing,
    /// The reply ends inside its answer or its reasoning.
    CutOff,
    /// There is a reply, but no verdict can be read from it.
    Unreadable,
}

/// A claim about one task. The default is a missing answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// Whether it claims that the property is violated.
    pub violated: bool,
    /// The trace as it was given, or null.
    pub trace: Value,
    /// Whether it could be read.
    pub status: Status,
    /// Why it is cut off or unreadable.
    pub problem: Option<&'static str>,
    /// Whether the reply gave both verdicts outside its reasoning.
    pub disagreed: bool,
}

impl Answer {
    /// Reads `{"violated": bool, "trace": [...]}`.
    pub fn from_json(answer: &Value) -> Self {
        let fields = match answer {
            Value::Null => return Self::default(),
            Value::Object(fields) => fields,
            Value::String(_) => {
                return Self::unreadable("it is text, which `score-completions` reads and `score` does not");
            }
            _ => return Self::unreadable("it is not an object"),
        };
        if nests_beyond(answer, DEEPEST) {
            return Self::too_deep();
        }
        let field = |name| fields.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
        match field("violated").map(verdict) {
            Some(Some(violated)) => {
                let trace = field("trace").cloned().unwrap_or_default();
                Answer { violated, trace, status: Status::Read, ..Self::default() }
            }
            Some(None) => Self::unreadable("\"violated\" is neither true nor false"),
            None => Self::unreadable("it has no \"violated\""),
        }
    }

    pub(crate) fn unreadable(problem: &'static str) -> Self {
        Answer { status: Status::Unreadable, problem: Some(problem), ..Self::default() }
    }

    pub(crate) fn cut_off(problem: &'static str) -> Self {
        Answer { status: Status::CutOff, problem: Some(problem), ..Self::default() }
    }

    pub(crate) fn too_deep() -> Self {
        Self::unreadable("the answer nests beyond the limit of 64 levels")
    }
}

/// The meaning of the value of `violated`.
pub(crate) fn verdict(value: &Value) -> Option<bool> {
    match value {
        Value::String(word) => match word.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "1" => Some(true),
            "false" | "no" | "0" => Some(false),
            _ => None,
        },
        _ => integer(value).filter(|number| matches!(number, 0 | 1)).map(|number| number == 1),
    }
}

/// `true`, `1` and `1.0` are all one.
pub(crate) fn integer(value: &Value) -> Option<i128> {
    match value {
        Value::Bool(value) => Some((*value).into()),
        Value::Number(number) => {
            number.as_i128().or_else(|| number.as_f64().filter(|float| float.fract() == 0.0).map(|float| float as i128))
        }
        _ => None,
    }
}

fn nests_beyond(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(|item| nests_beyond(item, levels - 1)),
        Value::Object(fields) => levels == 0 || fields.values().any(|field| nests_beyond(field, levels - 1)),
        _ => false,
    }
}
