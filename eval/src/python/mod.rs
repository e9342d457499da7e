//! `protocol_bench._native`. Data crosses as JSON text, and the Python package gives it types.

mod bind;
mod model;
mod tasks;
mod training;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::ptr;

use pyo3::exceptions::PyOSError;
use pyo3::ffi;
use pyo3::prelude::*;

use crate::answers::{Entry, Submission, SubmissionKind};
use crate::base::Error;
use crate::base::files::write_whole;
use crate::cli;
use crate::score::Baseline;
use crate::task::{Edge, Mode, TaskSet, notation};
use bind::{add, empty_module, named, to_json, with_json};
use tasks::{Choice, Key, chosen, describe, find, known, reopened};

/// What Python calls to import the module.
#[unsafe(no_mangle)]
extern "C" fn PyInit__native() -> *mut ffi::PyObject {
    Python::attach(|py| {
        module(py).map(Bound::into_ptr).unwrap_or_else(|error| {
            error.restore(py);
            ptr::null_mut()
        })
    })
}

fn module(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    let module = empty_module(py)?;
    add(&module, c"main", |(arguments,): (Vec<OsString>,)| Ok(exit_status(cli::run(arguments))))?;
    add(&module, c"info", |(choice,)| to_json(&chosen(&choice)?.info()))?;
    add(&module, c"tasks", |(set,): (PathBuf,)| to_json(&reopened(&set)?.iter().map(describe).collect::<Vec<_>>()))?;
    add(&module, c"model", model::model)?;
    add(&module, c"prompts", |(mode, choice)| to_json(&in_mode(mode, choice, TaskSet::prompts)?))?;
    add(&module, c"export", |(mode, choice)| Ok(in_mode(mode, choice, TaskSet::export)?))?;
    add(&module, c"write", |(path, text): (PathBuf, String)| {
        write_whole(&path, &text).map_err(|error| PyOSError::new_err(error.to_string()))
    })?;
    add(&module, c"state_machine", state_machine)?;
    add(&module, c"baseline", |(name, choice): (String, Choice)| {
        to_json(&named::<Baseline>(&name, "baseline")?.answers(&chosen(&choice)?)?)
    })?;
    add(&module, c"replay", |(set, key, trace): (PathBuf, Key, String)| {
        to_json(&with_json(&trace, |trace| find(&set, &key)?.replay_text(trace))?)
    })?;
    add(&module, c"compare", |(first, second, choice): (String, String, Choice)| {
        let (first, second) =
            (submission(&first, SubmissionKind::Completions)?, submission(&second, SubmissionKind::Completions)?);
        let known = known(&choice)?;
        let warnings = [warnings(&first, &known), warnings(&second, &known)].concat();
        Ok((to_json(&first.compare(&second, &chosen(&choice)?)?)?, warnings))
    })?;
    add(&module, c"read_reply", |(reply,): (String,)| {
        to_json(&with_json(&reply, |reply| Ok(Entry::of_completion(reply)))?)
    })?;
    add(&module, c"score", score)?;
    add(&module, c"check_proof", |(set, key, invariant): (PathBuf, Key, String)| {
        let invariant = with_json(&invariant, |text| Ok(text.string().unwrap_or_default().into_owned()))?;
        to_json(&find(&set, &key)?.check_proof(&invariant)?)
    })?;
    add(&module, c"reward", training::reward)?;
    add(&module, c"generator", training::generator)?;
    Ok(module)
}

/// The fields, the initial state, and the transitions that leave the first states in breadth-first order.
fn state_machine((set, key, most_states): (PathBuf, Key, Option<usize>)) -> PyResult<String> {
    let task = find(&set, &key)?;
    let text = task.state_machine()?;
    let Some(most_states) = most_states else { return Ok(text) };
    let (edges, mut listed) = (task.edges()?, HashSet::new());
    let is_listed = |edge: &&Edge| {
        listed.insert(notation(&edge.from));
        listed.len() <= most_states
    };
    Ok(match edges.len() - edges.iter().take_while(is_listed).count() {
        0 => text,
        // The text ends with a line for each edge.
        omitted => format!("{}\nTransitions left out: {omitted}", text.rsplitn(omitted + 1, '\n').last().unwrap_or("")),
    })
}

/// An `ExitCode` can be compared, but not read.
fn exit_status(status: ExitCode) -> u8 {
    (0..=u8::MAX).find(|&code| ExitCode::from(code) == status).unwrap_or(u8::MAX)
}

/// The report, and the warnings.
fn score((entries, completions, choice): (String, bool, Choice)) -> PyResult<(String, Vec<String>)> {
    let submission =
        submission(&entries, if completions { SubmissionKind::Completions } else { SubmissionKind::Answers })?;
    let warnings = warnings(&submission, &*known(&choice)?);
    Ok((to_json(&submission.score(&chosen(&choice)?)?)?, warnings))
}

/// Those that the command gives. A harness may score its replies one by one, and a single reply says nothing of a run.
fn warnings(submission: &Submission, tasks: &TaskSet) -> Vec<String> {
    let doubts = if submission.answers.len() > 1 { submission.doubts(tasks) } else { Vec::new() };
    [submission.warnings(tasks), doubts].concat()
}

fn submission(entries: &str, kind: SubmissionKind) -> Result<Submission, Error> {
    with_json(entries, |entries| {
        let entries = entries.members().ok_or_else(|| Error::new("expected a mapping from task ids to entries"))?;
        Ok(Submission::of_members(kind, entries))
    })
}

fn in_mode<T>(mode: Option<String>, choice: Choice, job: fn(&TaskSet, Mode) -> Result<T, Error>) -> Result<T, Error> {
    let tasks = chosen(&choice)?;
    job(&tasks, mode.map_or(Ok(tasks.default_mode()), |mode| named(&mode, "mode"))?)
}
