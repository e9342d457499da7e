//! The `trace` command.

use std::process::ExitCode;

use clap::{Args, ValueEnum};

use super::check::{Search, status_of};
use super::export::{itf, json, sequence};
use super::finding::{Finding, headline, left_out, shortfall};
use super::{Catalogue, Failure, note, print, write_json};
use crate::verdict::Verdict;

/// The arguments of `trace`.
#[derive(Clone, Debug, Args)]
pub struct ShowTrace {
    #[command(flatten)]
    search: Search,
    /// How to write the trace
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    /// Each rule with the fields that it changes
    Text,
    /// Each label and state
    Json,
    /// The Informal Trace Format of Apalache and Quint
    Itf,
    /// A Mermaid sequence diagram
    Mermaid,
}

impl ShowTrace {
    pub(super) fn run(&self, catalogue: &Catalogue) -> Result<ExitCode, Failure> {
        let (model, report) = (&self.search.target.name, self.search.run(&self.search.load(catalogue)?)?);
        if let Some(left_out) = left_out(&report) {
            note(format_args!("{left_out}."));
        }
        let unwitnessed =
            report.properties().iter().find(|it| it.verdict() == Verdict::Violated && it.trace().is_none());
        let Some(finding) = Finding::all(&report).into_iter().next() else {
            let reason = unwitnessed
                .map(headline)
                .or(shortfall(&report))
                .unwrap_or("Every property that was checked holds".into());
            note(format_args!("{reason}, so there is no trace."));
            self.search.target.note_if_bare_net(catalogue);
            return Ok(status_of(report.verdict()));
        };
        if let Some(property) = unwitnessed.filter(|_| !finding.is_failure()) {
            note(format_args!(
                "{}. That violation has no trace, so this one is of another property.",
                headline(property)
            ));
        }
        print(status_of(report.verdict()), |out| match self.format {
            Format::Text => match finding.property() {
                Some(property) => write!(out, "{}", property.evidence(usize::MAX)),
                None => write!(out, "{}:\n{}", finding.headline, finding.trace),
            },
            Format::Json => write_json(out, &json::trace(model, &finding)),
            Format::Itf => write_json(out, &itf::trace(model, &finding)),
            Format::Mermaid => sequence::write(out, model, &finding),
        })
    }
}
