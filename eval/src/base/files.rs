//! Files in and out.

mod decode;
mod entries;
mod tasks;

use std::borrow::Cow;
use std::path::Path;

use statepack::cli::files::{is_standard_stream, read_bounded};

use crate::{Error, Submission, SubmissionKind, TaskSet};
#[cfg(feature = "python")]
pub(crate) use decode::standard_json;

impl Submission {
    /// Reads a file of up to 256 MiB, or stdin for `-`, as [`parse`](Self::parse) does.
    /// It is an error if no entry is for one of `tasks`.
    pub fn read(path: &Path, kind: SubmissionKind, tasks: &TaskSet) -> Result<Self, Error> {
        Self::read_with(path, tasks, |bytes| Self::parse(bytes, kind))
    }

    /// The same for a file of either kind.
    pub(crate) fn read_either(path: &Path, tasks: &TaskSet) -> Result<Self, Error> {
        Self::read_with(path, tasks, |bytes| {
            Self::parse(bytes, SubmissionKind::Completions).or_else(|_| Self::parse(bytes, SubmissionKind::Answers))
        })
    }

    fn read_with(path: &Path, tasks: &TaskSet, parse: impl Fn(&[u8]) -> Result<Self, Error>) -> Result<Self, Error> {
        let name = name_of(path);
        let bytes = read_bounded(path).map_err(|error| Error::at(&name, error))?;
        let submission = parse(&bytes).map_err(|error| Error::at(&name, error))?;
        if submission.answers.keys().any(|id| tasks.get(id).is_some()) {
            return Ok(submission);
        }
        Err(match submission.warnings(tasks).first() {
            Some(example) => {
                let advice = "If it answers other tasks, name them with --tasks";
                Error::at(name, format_args!("no id in it is a task's: {example}. {advice}"))
            }
            None => Error::at(name, "it has no entries"),
        })
    }
}

fn name_of(path: &Path) -> Cow<'_, str> {
    if is_standard_stream(path) { "stdin".into() } else { path.to_string_lossy() }
}

pub(crate) fn write_whole(path: &Path, text: &str) -> Result<(), Error> {
    statepack::cli::files::write_whole(path, text).map_err(Error::new)
}
