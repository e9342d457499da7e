//! The `simulate` command.

use std::num::NonZero;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;

use super::check::status_of;
use super::progress::watch;
use super::target::Target;
use super::{Catalogue, Failure, print, write_json};
use crate::api::Checker;
use crate::base::Count;
use crate::engine::progress::Progress;

const USUAL_WALKS: u64 = 10_000;

/// The arguments of `simulate`.
#[derive(Clone, Debug, Args)]
pub struct Simulate {
    #[command(flatten)]
    target: Target,
    /// One seed gives the same walks on any machine and any number of threads
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Take this many walks [default: 10000, or as many as --timeout allows]
    #[arg(long, value_name = "N")]
    walks: Option<u64>,
    /// End each walk after this many steps [default: 1000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..u64::MAX))]
    max_depth: Option<u64>,
    /// Stop after this long, such as 60s or 2h
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    /// Use at most this many threads [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// Take every walk, even after a violation
    #[arg(long)]
    keep_going: bool,
    /// Run the plain methods alone, without lowered code, which takes far longer
    #[arg(long)]
    plain: bool,
    /// Test only this property; may be repeated [default: all]
    #[arg(long = "property", value_name = "NAME")]
    properties: Vec<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Also report the time in each rule and property, how it ran, and all that keeps it from being lowered
    #[arg(long)]
    profile: bool,
}

impl Simulate {
    pub(super) fn run(&self, catalogue: &Catalogue) -> Result<ExitCode, Failure> {
        let model = self.target.load_with(catalogue, &self.properties)?;
        let checker = model.checker().keep_going(self.keep_going).plain(self.plain).profile(self.profile);
        let checker = if self.properties.is_empty() { checker } else { checker.properties(&self.properties) };
        let checker = self.threads.map(NonZero::get).into_iter().fold(checker, Checker::threads);
        let checker = self.max_depth.into_iter().fold(checker, Checker::max_depth);
        let checker = self.timeout.into_iter().fold(checker, Checker::timeout);
        let walks = self.walks.unwrap_or(if self.timeout.is_some() { u64::MAX } else { USUAL_WALKS });
        let found = watch(checker, describe, |checker, _| checker.simulate(self.seed, walks))?.named(&self.target.name);
        let status =
            print(
                status_of(found.verdict()),
                |out| if self.json { write_json(out, &found) } else { write!(out, "{found}") },
            );
        if !self.json {
            self.target.note_if_bare_net(catalogue);
        }
        status
    }
}

fn describe(progress: Progress) -> String {
    format!("{}, {}s", Count(progress.states, "step"), progress.elapsed.as_secs())
}
