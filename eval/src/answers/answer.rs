//! What a submission claims about one task.

use serde::Serialize;
use serde_json::Value;
use statepack::cli::json_text::JsonText;

/// How deep the lists and objects of an answer may nest. A trace of flat states needs 4.
pub(crate) const DEEPEST: usize = 64;

/// Whether an answer could be read. Only one that was read claims anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It has a verdict.
    Read,
    /// The task has no entry, or its entry is null or blank, or its request failed.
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
    /// The invariant, if the answer has one that is text. A list stands here as its JSON, and is no proof.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invariant: Option<String>,
    /// Whether it could be read.
    pub status: Status,
    /// Why it is cut off or unreadable, or how its request failed.
    pub problem: Option<&'static str>,
    /// Whether the reply gave both verdicts outside its reasoning.
    pub disagreed: bool,
}

/// An answer whose trace is still text, which takes a fraction of the memory of a tree.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Entry {
    pub violated: bool,
    /// Valid JSON.
    pub trace: Option<Box<str>>,
    pub invariant: Option<Box<str>>,
    pub status: Status,
    pub problem: Option<&'static str>,
    pub disagreed: bool,
    #[serde(skip)]
    pub finish: Finish,
}

/// How a reply ends, as far as that bears on the other replies of its run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Finish {
    /// It closes reasoning that its prompt opened.
    ClosesReasoning,
    /// It marks no reasoning, and ends with its answer.
    WithAnswer,
    /// It marks no reasoning, and ends in prose for no stated reason.
    InProse,
    /// Its request failed, so there is no reply.
    Failed,
    #[default]
    Other,
}

impl Answer {
    /// Reads `{"violated": true, "trace": [...]}` or `{"violated": false, "invariant": "..."}`.
    pub fn from_json(answer: &Value) -> Self {
        Entry::of_value(answer, Entry::of_answer).into()
    }
}

impl Entry {
    /// Reads a tree by way of its text.
    pub fn of_value(value: &Value, read: impl FnOnce(JsonText<'_>) -> Self) -> Self {
        if nests_beyond(value, DEEPEST) {
            // Its text may be too deep to parse, and only an object is read any further.
            return if value.is_object() { Self::too_deep() } else { Self::of_value(&Value::Array(Vec::new()), read) };
        }
        read(JsonText::parse(&value.to_string()).expect("a shallow tree writes valid JSON"))
    }

    pub fn of_answer(answer: JsonText<'_>) -> Self {
        let Some(members) = answer.members() else {
            return match answer.text().as_bytes()[0] {
                b'n' => Self::default(),
                b'"' => Self::unreadable("it is text, which `score-completions` reads and `score` does not"),
                _ => Self::unreadable("it is not an object"),
            };
        };
        if answer.size().depth > DEEPEST {
            return Self::too_deep();
        }
        let (mut violated, mut trace, mut invariant) = (None, None, None);
        for (key, value) in members {
            if key.eq_ignore_ascii_case("violated") {
                violated = Some(value);
            } else if key.eq_ignore_ascii_case("trace") {
                trace = Some(value.text().into());
            } else if key.eq_ignore_ascii_case("invariant") {
                // A list is kept as text that no parser takes, so that the report can say what is wrong with it.
                invariant = value.string().map(Box::from).or_else(|| value.items().map(|_| value.text().into()));
            }
        }
        match violated.map(|violated| verdict(&violated.to_value(1)?)) {
            Some(Some(violated)) => Entry { violated, trace, invariant, status: Status::Read, ..Self::default() },
            Some(None) => Self::unreadable("\"violated\" is neither true nor false"),
            None => Self::unreadable("it has no \"violated\"; if it holds a reply, `score-completions` reads that"),
        }
    }

    pub fn unreadable(problem: &'static str) -> Self {
        Entry { status: Status::Unreadable, problem: Some(problem), ..Self::default() }
    }

    pub fn cut_off(problem: &'static str) -> Self {
        Entry { status: Status::CutOff, problem: Some(problem), ..Self::default() }
    }

    pub fn too_deep() -> Self {
        Self::unreadable("the answer nests beyond the limit of 64 levels")
    }

    pub fn trace(&self) -> JsonText<'_> {
        self.trace.as_deref().map_or(JsonText::NULL, |text| JsonText::parse(text).expect("it was valid JSON"))
    }

    /// All but the trace.
    pub fn claim(&self) -> Answer {
        let Entry { violated, status, problem, disagreed, .. } = *self;
        let invariant = self.invariant.as_deref().map(String::from);
        Answer { violated, trace: Value::Null, invariant, status, problem, disagreed }
    }
}

impl From<Entry> for Answer {
    fn from(entry: Entry) -> Self {
        Answer { trace: entry.trace().to_value(usize::MAX).unwrap_or_default(), ..entry.claim() }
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
