//! The `replay` command: does a saved trace still happen in the model as it is now?

mod claim;
mod follow;
mod label;
mod saved;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use serde::Serialize;

use super::export::json::FORMAT_VERSION;
use super::files::{decode, read_bounded};
use super::target::Target;
use super::{Catalogue, Failure, note, print, write_json};
use crate::base::{Count, Escaped};
use crate::conform::matching::{MOST_UNCOMPARED, listed};
use crate::program::Program;

/// What the packed states that a replay holds for one purpose may take.
const MOST_BYTES: usize = 256 << 20;

/// The arguments of `replay`.
#[derive(Clone, Debug, Args)]
pub struct Replay {
    #[command(flatten)]
    target: Target,
    /// What `check --json` or `trace --format json|itf` wrote, or a JSON list of labels; - is stdin
    file: PathBuf,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Document<'a> {
    format_version: u64,
    model: &'a str,
    result: Fate,
    traces: &'a [Outcome],
}

/// What became of one trace.
#[derive(Serialize)]
struct Outcome {
    /// The property or the culprit that the trace is about.
    subject: Option<String>,
    result: Fate,
    steps: usize,
    /// The first step that no longer holds. Step 0 is the initial state.
    step: Option<usize>,
    message: String,
    /// The fields that only one of the file and the model has.
    uncompared: Vec<String>,
}

/// From best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Fate {
    Replays,
    Undecided,
    Diverges,
}

impl Replay {
    pub(super) fn run(&self, catalogue: &Catalogue) -> Result<ExitCode, Failure> {
        let model = self.target.load(catalogue)?;
        let in_file = |problem: &dyn Display| format!("{}: {problem}", self.file.display());
        let bytes = read_bounded(&self.file).map_err(|error| in_file(&error))?;
        let text = decode(&bytes).map_err(|error| in_file(&error))?;
        let traces = saved::parse(&text).map_err(|problem| in_file(&problem))?;
        let outcomes: Vec<_> = traces.iter().map(|saved| follow::follow(&*model.program, saved)).collect();
        let worst = outcomes.iter().map(|outcome| outcome.result).max().unwrap_or(Fate::Undecided);
        let status = match worst {
            Fate::Replays => 0,
            Fate::Diverges => 1,
            Fate::Undecided => 3,
        };
        let status = print(status.into(), |out| match self.json {
            true => write_json(
                out,
                &Document {
                    format_version: FORMAT_VERSION,
                    model: &self.target.name,
                    result: worst,
                    traces: &outcomes,
                },
            ),
            false => outcomes.iter().try_for_each(|outcome| outcome.write(out)),
        });
        let advice = traces.iter().filter_map(|saved| match &saved.claim {
            saved::Claim::Property { name, .. } => self.target.advice_if_missing(catalogue, &model, name),
            _ => None,
        });
        BTreeSet::from_iter(advice).into_iter().for_each(|advice| note(format_args!("note: {advice}")));
        status
    }
}

/// How many of a model's states a replay may hold for one purpose.
fn room(program: &dyn Program) -> usize {
    MOST_BYTES / (program.outline().words() * size_of::<u64>())
}

impl Outcome {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let subject = self.subject.as_ref().map_or("The trace".into(), |subject| format!("The trace of {subject}"));
        let steps = Count(self.steps as u64, "step");
        let result = match (self.result, self.step) {
            (Fate::Replays, _) => format!("replays in {steps}"),
            (Fate::Undecided, _) => "is undecided".into(),
            (Fate::Diverges, Some(step)) => format!("diverges at step {step} of {}", self.steps),
            (Fate::Diverges, None) => format!("diverges after its {steps}"),
        };
        writeln!(out, "{}", Escaped(format!("{subject} {result}: {}.", self.message)))?;
        if !self.uncompared.is_empty() {
            let fields = Escaped(listed(self.uncompared.iter().map(|field| format!("`{field}`")), ", "));
            let more = if self.uncompared.len() == MOST_UNCOMPARED { " There may be more." } else { "" };
            writeln!(out, "note: only one of the file and the model has {fields}, which is not compared.{more}")?;
        }
        Ok(())
    }
}
