//! The shapes of a submission file: one object by task id, or records with an `id`, in lines or in a list.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::python_json::standard_json;
use super::submission::{Submission, SubmissionKind};
use crate::base::files::read_with;
use crate::base::{Error, excerpt};
use crate::task::TaskSet;

/// How many characters a message quotes from where JSON breaks.
const CONTEXT: usize = 20;

impl Submission {
    /// Reads a file of up to 256 MiB, or stdin for `-`, as [`parse`](Self::parse) does.
    /// It is an error if no entry is for one of `tasks`.
    pub fn read(path: &Path, kind: SubmissionKind, tasks: &TaskSet) -> Result<Self, Error> {
        read_with(path, |bytes| Self::parse(bytes, kind)?.for_some_of(tasks))
    }

    /// Reads `{task id: entry}`, or records of `{id, completion}` as JSON Lines or a list, in any Unicode encoding.
    /// For [`SubmissionKind::Answers`] a record may be `{id, violated, trace}`. A repeated id is an error.
    pub fn parse(bytes: &[u8], kind: SubmissionKind) -> Result<Self, Error> {
        let text = standard_json(&statepack::cli::files::decode(bytes));
        let mut reader = Reader { submission: Submission::new(kind), places: HashMap::new() };
        let mut documents = serde_json::Deserializer::from_str(&text).into_iter::<Document>();
        let (mut line, mut counted) = (1, 0);
        loop {
            let start = text.len() - text[documents.byte_offset()..].trim_ascii_start().len();
            line += text[counted..start].matches('\n').count();
            counted = start;
            match documents.next().transpose().map_err(|error| explained(&error, &text))? {
                None => return Ok(reader.submission),
                Some(Document::Object(object)) => reader.add(object, &format!("line {line}"))?,
                Some(Document::List(objects)) => {
                    for (number, Object(object)) in (1..).zip(objects) {
                        reader.add(object, &format!("item {number} of the list at line {line}"))?;
                    }
                }
            }
        }
    }

    /// As [`read`](Self::read), for a file of either kind.
    pub(crate) fn read_either(path: &Path, tasks: &TaskSet) -> Result<Self, Error> {
        read_with(path, |bytes| {
            let completions = Self::parse(bytes, SubmissionKind::Completions);
            completions.or_else(|_| Self::parse(bytes, SubmissionKind::Answers))?.for_some_of(tasks)
        })
    }

    fn for_some_of(self, tasks: &TaskSet) -> Result<Self, Error> {
        if self.answers.keys().any(|id| tasks.get(id).is_some()) {
            return Ok(self);
        }
        let advice = "If it answers other tasks, name them with --tasks";
        Err(match self.warnings(tasks).first() {
            Some(example) => Error::new(format_args!("no id in it is a task's: {example}. {advice}")),
            None => Error::new("it has no entries"),
        })
    }
}

struct Reader {
    submission: Submission,
    /// Where each id was first seen.
    places: HashMap<String, String>,
}

impl Reader {
    fn add(&mut self, mut object: Map<String, Value>, place: &str) -> Result<(), Error> {
        let id = match object.shift_remove("id") {
            Some(Value::String(id)) => id,
            Some(_) => return Err(Error::at(place, "\"id\" must be a task's id, as a string")),
            None if object.contains_key("completion") || object.contains_key("violated") => {
                return Err(Error::at(place, "the record has no \"id\""));
            }
            None => return object.into_iter().try_for_each(|(id, entry)| self.insert(id, &entry, place)),
        };
        match (object.get("completion"), self.submission.kind) {
            (Some(completion), _) => self.insert(id, completion, place),
            // Only for answers: a row of the dataset has `violated` too, and its label is not a model's reply.
            (None, SubmissionKind::Answers) => self.insert(id, &object.into(), place),
            (None, SubmissionKind::Completions) => {
                let keys = excerpt(&format!("{:?}", object.keys().collect::<Vec<_>>()));
                Err(Error::at(place, format_args!("the record has no \"completion\"; beside \"id\" it has {keys}")))
            }
        }
    }

    fn insert(&mut self, id: String, entry: &Value, place: &str) -> Result<(), Error> {
        if let Some(first) = self.places.get(&id) {
            return Err(Error::at(place, format_args!("`{}` appears twice; the first is at {first}", excerpt(&id))));
        }
        self.submission.insert(&id, entry);
        self.places.insert(id, place.to_owned());
        Ok(())
    }
}

fn explained(error: &serde_json::Error, text: &str) -> Error {
    let (message, place) = (error.to_string(), format!("line {} column {}", error.line(), error.column()));
    let cause = excerpt(message.trim_end_matches(&format!(" at {place}")));
    if error.is_data() {
        Error::at(place, cause)
    } else if cause.starts_with("recursion limit") {
        Error::at(place, "the file nests beyond the limit of 127 levels")
    } else if error.is_eof() {
        Error::at(place, format_args!("broken JSON: {cause}, so the file may be cut off"))
    } else {
        let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
        let rest = line.char_indices().filter(|&(at, c)| at + c.len_utf8() >= error.column());
        let found: String = rest.map(|(_, c)| c).take(CONTEXT).collect();
        Error::at(place, format_args!("broken JSON: {cause}, at {:?}", found.trim_end()))
    }
}

/// A top-level value. Unlike `Value`, which would keep the last, it refuses a repeated key.
enum Document {
    Object(Map<String, Value>),
    List(Vec<Object>),
}

struct Object(Map<String, Value>);

struct DocumentVisitor;

impl<'de> Visitor<'de> for DocumentVisitor {
    type Value = Document;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object by task id, or a record with an \"id\"")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Document, A::Error> {
        let mut object = Map::new();
        while let Some(key) = access.next_key::<String>()? {
            if object.contains_key(&key) {
                return Err(de::Error::custom(format_args!("`{key}` appears twice")));
            }
            object.insert(key, access.next_value()?);
        }
        Ok(Document::Object(object))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Document, A::Error> {
        std::iter::from_fn(|| access.next_element().transpose()).collect::<Result<_, _>>().map(Document::List)
    }
}

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DocumentVisitor)
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Document::deserialize(deserializer)? {
            Document::Object(object) => Ok(Object(object)),
            Document::List(_) => Err(de::Error::invalid_type(de::Unexpected::Seq, &DocumentVisitor)),
        }
    }
}
