//! The `check` command.

use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use bytesize::ByteSize;
use clap::Args;

use super::export::{junit, sarif};
use super::files::{is_standard_stream, write_whole_with};
use super::progress::run_watched;
use super::target::Target;
use super::{Catalogue, Failure, fail, page, print, write_json};
use crate::api::{AnyModel, AnyState, Checker};
use crate::base::Isa;
use crate::verdict::{Report, Verdict};

/// The arguments of `check`.
#[derive(Clone, Debug, Args)]
pub struct Check {
    #[command(flatten)]
    search: Search,
    /// Leave out orders of independent steps that cannot change a verdict
    #[arg(long)]
    reduce: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Also report the time in each rule and property, how it ran, and all that keeps it from being lowered
    #[arg(long)]
    profile: bool,
    /// Also write the report as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the report as SARIF
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    #[cfg(feature = "cluster")]
    #[command(flatten)]
    cluster: super::cluster::Joining,
}

type Render<'a> = &'a dyn Fn(&mut dyn Write, &Report<AnyState>) -> io::Result<()>;

// The arguments of every command that searches. A doc comment here would replace their descriptions.
#[derive(Clone, Debug, Args)]
pub(super) struct Search {
    #[command(flatten)]
    pub(super) target: Target,
    /// Use at most this many threads [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// Go on after a violation, to decide every property and count the whole graph
    #[arg(long)]
    keep_going: bool,
    /// Search one state for each way to rename the parties
    #[arg(long)]
    symmetry: bool,
    /// Run the plain methods alone, without lowered code, which takes far longer
    #[arg(long)]
    plain: bool,
    /// Check only this property; may be repeated [default: all]
    #[arg(long = "property", value_name = "NAME")]
    properties: Vec<String>,
    /// Stop before the level that would take the count of states above this
    #[arg(long, value_name = "N")]
    max_states: Option<u64>,
    /// Check only the states within this many steps of an initial one
    #[arg(long, value_name = "N")]
    max_depth: Option<u64>,
    /// Stop before the search takes more memory than this, such as 12GiB [default: nine tenths of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_memory: Option<u64>,
    /// Stop after this long, such as 60s or 2h
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    /// Save the search in this directory: from time to time, at a limit, and on Ctrl-C or SIGTERM
    #[arg(long, value_name = "DIR")]
    pub(super) checkpoint: Option<PathBuf>,
    /// Search this long between checkpoints [default: 60s, or more to keep their cost small]
    #[arg(long, value_name = "TIME", requires = "checkpoint", value_parser = humantime::parse_duration)]
    checkpoint_every: Option<Duration>,
    /// Go on from the checkpoint in the directory, or start afresh if it has none
    #[arg(long, requires = "checkpoint")]
    resume: bool,
    /// The instruction set: portable, avx2, avx512 or neon [default: the fastest here]
    #[arg(long, value_name = "NAME", value_parser = parse_isa)]
    isa: Option<Isa>,
}

impl Check {
    pub(super) fn run(&self, catalogue: &Catalogue) -> Result<ExitCode, Failure> {
        let (name, model) = (&self.search.target.name, self.search.load(catalogue)?);
        let checker = self.search.configure(model.checker()).profile(self.profile).reduce(self.reduce);
        #[cfg(feature = "cluster")]
        let checker = self.cluster.configure(checker)?;
        #[cfg(feature = "cluster")]
        if self.cluster.is_quiet() {
            return Ok(status_of(run_watched(checker)?.verdict()));
        }
        let entry = self.search.target.origin(catalogue)?;
        let files: [(_, Render<'_>); 3] = [
            (&self.html, &|out, report| out.write_all(page::report(name, &model, report).as_bytes())),
            (&self.junit, &|out, report| out.write_all(junit::report(name, report).as_bytes())),
            (&self.sarif, &|out, report| sarif::write(out, name, &model, entry.clone(), report)),
        ];
        let files: Vec<_> = files.into_iter().filter_map(|(path, render)| Some((path.as_deref()?, render))).collect();
        let paths: Vec<_> = files.iter().map(|&(path, _)| path).collect();
        refuse_unusable(&paths)?;
        self.search.target.refuse_overwriting(&paths)?;

        let report = run_watched(checker)?.named(name);
        // Whatever cannot be written, the rest is.
        let mut status = match self.json {
            _ if paths.iter().any(|path| is_standard_stream(path)) => Ok(status_of(report.verdict())),
            true => print(status_of(report.verdict()), |out| write_json(out, &report)),
            false => print(status_of(report.verdict()), |out| write!(out, "{report}")),
        }
        .unwrap_or_else(fail);
        if !self.json {
            self.search.target.note_if_bare_net(catalogue);
        }
        for (path, render) in files {
            status = write_whole_with(path, &|out| render(out, &report)).map_or_else(fail, |()| status);
        }
        Ok(status)
    }
}

/// A mistake in a path should not cost a whole search.
pub(super) fn refuse_unusable(paths: &[&Path]) -> Result<(), String> {
    for (position, path) in paths.iter().enumerate() {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let problem = if paths[..position].contains(path) {
            "it is named for two reports"
        } else if path.is_dir() {
            "it is a folder"
        } else if folder.is_some_and(|folder| !folder.is_dir()) {
            "its folder does not exist"
        } else {
            continue;
        };
        return Err(format!("cannot write {}: {problem}", path.display()));
    }
    Ok(())
}

impl Search {
    pub(super) fn load(&self, catalogue: &Catalogue) -> Result<AnyModel, Failure> {
        self.target.load_with(catalogue, &self.properties)
    }

    pub(super) fn run(&self, model: &AnyModel) -> Result<Report<AnyState>, Failure> {
        Ok(run_watched(self.configure(model.checker()))?.named(&self.target.name))
    }

    pub(super) fn configure(&self, checker: Checker<AnyState>) -> Checker<AnyState> {
        let checker = checker.keep_going(self.keep_going).symmetry(self.symmetry).plain(self.plain);
        let checker = if self.properties.is_empty() { checker } else { checker.properties(&self.properties) };
        let checker = self.threads.map(NonZero::get).into_iter().fold(checker, Checker::threads);
        let checker = self.max_states.into_iter().fold(checker, Checker::max_states);
        let checker = self.max_depth.into_iter().fold(checker, Checker::max_depth);
        let checker = self.max_memory.into_iter().fold(checker, Checker::max_memory);
        let checker = self.timeout.into_iter().fold(checker, Checker::timeout);
        let checker = self.checkpoint.iter().fold(checker.resume(self.resume), Checker::checkpoint);
        let checker = self.checkpoint_every.into_iter().fold(checker, Checker::checkpoint_every);
        self.isa.into_iter().fold(checker, Checker::isa)
    }
}

pub(super) fn status_of(verdict: Verdict) -> ExitCode {
    ExitCode::from(match verdict {
        Verdict::Holds => 0,
        Verdict::Violated => 1,
        Verdict::Incomplete => 3,
    })
}

pub(super) fn parse_size(text: &str) -> Result<u64, &'static str> {
    text.parse().map(|ByteSize(bytes)| bytes).map_err(|_| "expected a size such as 512MiB or 12GiB")
}

fn parse_isa(name: &str) -> Result<Isa, String> {
    let available = Isa::available();
    available.iter().copied().find(|isa| isa.name() == name).ok_or_else(|| {
        format!("this processor has {}", available.iter().map(|isa| isa.name()).collect::<Vec<_>>().join(", "))
    })
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::cli::Command;
    use crate::model::machine::Machine;
    use crate::program::PropertyKind;

    /// Counts to five, and claims to stay below its field.
    struct Counter(u64);

    impl Machine for Counter {
        fn initial(&self) -> Vec<u64> {
            vec![0]
        }

        fn rules(&self) -> Vec<String> {
            vec!["count".into()]
        }

        fn step(&self, _: usize, state: u64) -> Option<u64> {
            (state < 5).then_some(state + 1)
        }

        fn properties(&self) -> Vec<(String, PropertyKind)> {
            vec![("below".into(), PropertyKind::Always)]
        }

        fn holds(&self, _: usize, state: u64) -> bool {
            state < self.0
        }
    }

    #[derive(Parser)]
    struct Arguments {
        #[command(subcommand)]
        command: Command,
    }

    fn parse(arguments: &str) -> Result<Check, clap::Error> {
        match Arguments::try_parse_from(["program", "check"].into_iter().chain(arguments.split(' ')))?.command {
            Command::Check(check) => Ok(check),
            other => panic!("parsed as {other:?}"),
        }
    }

    #[test]
    fn the_exit_status_tells_the_verdict() {
        let catalogue =
            Catalogue::new()
                .built("safe", "", || AnyModel::of_machine(Counter(6)))
                .built("unsafe", "", || AnyModel::of_machine(Counter(3)));
        for (arguments, expected) in [
            ("safe --threads 2 --isa portable --max-memory 12GiB --timeout 60s", 0),
            ("unsafe", 1),
            ("safe --max-states 5", 3),
            ("safe --max-depth 4", 3),
            ("safe --max-memory 1KiB", 3),
            ("safe --timeout 0s", 3),
        ] {
            let search = parse(arguments).unwrap().search;
            let report = search.run(&search.target.load(&catalogue).unwrap()).unwrap();
            assert_eq!(status_of(report.verdict()), ExitCode::from(expected), "{arguments}");
        }
    }

    #[test]
    fn a_bad_flag_exits_with_two_and_says_the_fix() {
        for (arguments, advice) in [
            ("safe --thread 2", "--threads"),
            ("safe --threads 0", "zero"),
            ("safe --max-memory lots", "such as 512MiB"),
            ("safe --timeout 60", "unit"),
            ("safe --isa mmx", "portable"),
        ] {
            let error = parse(arguments).unwrap_err();
            assert!(error.exit_code() == 2 && error.to_string().contains(advice), "{error}");
        }
    }
}
