//! The `conform` command: does some run of the model explain a log?

use std::fs::{self, File};
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use clap::Args;

use super::check::{parse_size, refuse_unusable, status_of};
use super::files::{is_standard_stream, write_whole};
use super::progress::watch;
use super::target::Target;
use super::{Catalogue, Failure, fail, print, write_json};
use crate::api::{AnyState, Checker};
use crate::base::{Count, Error};
use crate::conform::log::LogReport;
use crate::engine::progress::Progress;

/// A pipe is read in parts of up to so many bytes, and so many of them may wait.
const PART: usize = 64 << 10;
const WAITING_PARTS: usize = 4;
/// How long to wait on a silent pipe before looking for Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(100);

/// The arguments of `conform`.
#[derive(Clone, Debug, Args)]
pub struct Conform {
    #[command(flatten)]
    target: Target,
    /// The log; - is stdin
    file: PathBuf,
    /// Let this rule fire any number of times before each line; may be repeated
    #[arg(long, value_name = "RULE")]
    hidden: Vec<String>,
    /// Keep only this `always` or `step` property; may be repeated [default: all]
    #[arg(long = "property", value_name = "NAME")]
    properties: Vec<String>,
    /// Read the JSON of `tracing-subscriber`, where each event with a field `rule` is a step
    #[arg(long)]
    tracing: bool,
    /// Wait for the file to grow, until a line is rejected, time runs out or Ctrl-C is pressed
    #[arg(long)]
    follow: bool,
    /// Stop if more states than this explain the lines so far [default: 1000000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..u64::MAX))]
    max_states: Option<u64>,
    /// Stop before those states take more memory than this, such as 12GiB [default: nine tenths of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_memory: Option<u64>,
    /// Stop after this long, such as 60s or 2h
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Also write the report as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Conform {
    pub(super) fn run(&self, catalogue: &Catalogue) -> Result<ExitCode, Failure> {
        let checker = self.target.load(catalogue)?.checker();
        let checker = if self.properties.is_empty() { checker } else { checker.properties(&self.properties) };
        let checker = self.max_states.into_iter().fold(checker, Checker::max_states);
        let checker = self.max_memory.into_iter().fold(checker, Checker::max_memory);
        let checker = self.timeout.into_iter().fold(checker, Checker::timeout);
        let page = self.html.as_deref();
        refuse_unusable(page.as_slice())?;
        self.target.refuse_overwriting(page.as_slice())?;
        let log = fs::canonicalize(&self.file).ok();
        if log.is_some() && page.and_then(|page| fs::canonicalize(page).ok()) == log {
            return Err(format!("cannot write {}: it is the log", self.file.display()).into());
        }

        let mut report = watch(checker, describe, |checker, _| self.check(&checker))?;
        report.findings.model.clone_from(&self.target.name);
        let status = status_of(report.verdict());
        let status = match self.json {
            _ if page.is_some_and(is_standard_stream) => Ok(status),
            true => print(status, |out| write_json(out, &report)),
            false => print(status, |out| write!(out, "{report}")),
        }
        .unwrap_or_else(fail);
        page.map_or(Ok(()), |page| write_whole(page, &report.html()))?;
        Ok(status)
    }

    fn check(&self, checker: &Checker<AnyState>) -> Result<LogReport, Error> {
        let logs = checker.logs().hidden(&self.hidden).tracing(self.tracing);
        let is_pipe = fs::metadata(&self.file).is_ok_and(|it| !it.is_file() && !it.is_dir());
        match self.follow {
            _ if is_pipe || is_standard_stream(&self.file) => logs.check(Pipe::open(&self.file)),
            true => logs.follow_file(&self.file),
            false => logs.check_file(&self.file),
        }
    }
}

fn describe(Progress { depth, states, elapsed, .. }: Progress) -> String {
    format!("{}, {}, {}s", Count(depth, "line"), Count(states, "state"), elapsed.as_secs())
}

/// A pipe that another thread reads, so that a silent writer cannot hold off Ctrl-C or the limit on time.
struct Pipe {
    parts: Receiver<io::Result<Vec<u8>>>,
    part: Cursor<Vec<u8>>,
}

impl Pipe {
    fn open(path: &Path) -> Self {
        let (path, (sender, parts)) = (path.to_owned(), mpsc::sync_channel(WAITING_PARTS));
        thread::spawn(move || {
            let forward = || {
                let mut source: Box<dyn Read> =
                    if is_standard_stream(&path) { Box::new(io::stdin()) } else { Box::new(File::open(&path)?) };
                let mut buffer = vec![0; PART];
                loop {
                    let part = source.read(&mut buffer).map(|bytes| buffer[..bytes].to_vec());
                    if part.as_ref().is_ok_and(Vec::is_empty) || sender.send(part).is_err() {
                        return Ok(());
                    }
                }
            };
            forward().or_else(|error| sender.send(Err(error)))
        });
        Pipe { parts, part: Cursor::default() }
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.part.position() == self.part.get_ref().len() as u64 {
            self.part = Cursor::new(match self.parts.recv_timeout(PATIENCE) {
                Ok(part) => part?,
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::WouldBlock.into()),
                Err(RecvTimeoutError::Disconnected) => Vec::new(),
            });
        }
        self.part.read(buffer)
    }
}
