//! The commands `check`, `simulate`, `trace`, `graph`, `replay`, `conform`, `explore` and `models`, for any crate's models.
//!
//! ```
//! use statepack::cli::Catalogue;
//! # use statepack::prelude::*;
//! # #[protocol]
//! # struct Votes<const N: usize>(ById<bool, N>);
//! # #[protocol]
//! # impl<const N: usize> Votes<N> {
//! #     #[init]
//! #     fn start() -> Self { Self::default() }
//! # }
//!
//! let catalogue = Catalogue::new()
//!     .model::<Votes<1>>("vote", "One voter")
//!     .family("votes", "Several voters", statepack::sizes!(Votes: 2, 3));
//! assert_eq!(catalogue.find("votes:3")?.name(), "Votes<3>");
//! # Ok::<(), statepack::cli::LookupError>(())
//! ```
//!
//! A program's `main` then returns [`Catalogue::main`]. One with commands of its own flattens [`Command`] into its
//! parser instead, and may add [`Completions`].

mod catalogue;
mod check;
#[cfg(feature = "cluster")]
mod cluster;
mod commentary;
mod conform;
mod explore;
pub(crate) mod export;
#[doc(hidden)]
pub mod files;
mod finding;
mod graph;
mod messages;
mod models;
mod page;
mod program;
mod progress;
mod replay;
mod simulate;
mod standing;
mod step;
mod target;
mod trace;

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;

use clap::Subcommand;

pub use catalogue::{Build, Catalogue, Entry, LookupError};
pub use program::Completions;

use crate::base::Escaped;
#[doc(hidden)]
pub use crate::conform::json_text;

/// Why a command could not do its work.
type Failure = Box<dyn std::error::Error>;

/// The exit status for bad usage or input, which is also the one that clap uses.
const BAD_INPUT: u8 = 2;

/// The commands that work on any catalogue.
#[derive(Clone, Debug, Subcommand)]
#[non_exhaustive]
pub enum Command {
    /// Search every reachable state of a model and judge its properties
    #[command(after_help = "Exit status: 0 holds, 1 violated, 2 bad usage or input, 3 incomplete.")]
    Check(check::Check),
    /// Look for violations on seeded random walks, in a model too large to search
    #[command(after_help = "Exit status: 1 violated, 2 bad usage or input, 3 nothing found. Walks prove nothing.")]
    Simulate(simulate::Simulate),
    /// Print the trace of the first violation, as text, JSON, ITF or a sequence diagram
    #[command(after_help = "Without a violation or a fault, it prints the witness of a `sometimes`.\n\
                            Exit status: 0 holds, 1 violated, 2 bad usage or input, 3 incomplete.")]
    Trace(trace::ShowTrace),
    /// Print the state graph of a small model, for Graphviz or Mermaid
    Graph(graph::Graph),
    /// Run a saved trace on the model as it is now, and name the first step that no longer holds
    #[command(after_help = "Exit status: 0 replays, 1 diverges, 2 bad usage or input, 3 undecided.")]
    Replay(replay::Replay),
    /// Check a log of real code, a JSON step on each line, against a model
    #[command(
        after_help = "A line is like {\"rule\": \"prepare\", \"args\": {\"i\": 2}, \"state\": {\"decision\": null}}, \
                            and any part may be missing.\n\
                            Exit status: 0 a run explains the log, 1 none does, 2 bad usage or input, 3 incomplete."
    )]
    Conform(conform::Conform),
    /// Walk a model of any size in a browser
    #[command(after_help = "It looks for counterexamples meanwhile, by default for up to 60s and in up to 1GiB.")]
    Explore(explore::Explore),
    /// List the models and their sizes
    Models(models::Models),
}

impl Command {
    /// Runs the command, with results on stdout and errors on stderr.
    pub fn run(&self, catalogue: &Catalogue) -> ExitCode {
        match self {
            Command::Check(check) => check.run(catalogue),
            Command::Simulate(simulate) => simulate.run(catalogue),
            Command::Trace(trace) => trace.run(catalogue),
            Command::Graph(graph) => graph.run(catalogue),
            Command::Replay(replay) => replay.run(catalogue),
            Command::Conform(conform) => conform.run(catalogue),
            Command::Explore(explore) => explore.run(catalogue),
            Command::Models(models) => models.run(catalogue),
        }
        .unwrap_or_else(fail)
    }
}

/// Writes a result to stdout and ends with `status`. A reader that has gone does not change the answer.
fn print(status: ExitCode, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<ExitCode, Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("cannot write the result: {error}").into()),
        _ => Ok(status),
    }
}

fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

fn fail(message: impl Display) -> ExitCode {
    note(format_args!("error: {message}"));
    ExitCode::from(BAD_INPUT)
}

fn note(message: impl Display) {
    // With stderr gone too, the exit status is all that is left to say it with.
    let _ = writeln!(io::stderr(), "{}", Escaped(message));
}
