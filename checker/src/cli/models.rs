//! The `models` command.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::export::json::FORMAT_VERSION;
use super::{Catalogue, Entry, Failure, print, write_json};
use crate::base::Escaped;

/// The arguments of `models`.
#[derive(Clone, Debug, Args)]
pub struct Models {
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

impl Models {
    pub(super) fn run(&self, catalogue: &Catalogue) -> Result<ExitCode, Failure> {
        let entries = catalogue.entries();
        let object =
            |entry: &Entry| json!({ "name": entry.name(), "description": entry.description(), "sizes": entry.sizes() });
        let models: Vec<_> = entries.iter().map(object).collect();
        print(ExitCode::SUCCESS, |out| match self.json {
            true => write_json(out, &json!({ "format_version": FORMAT_VERSION, "models": models })),
            false => write_table(out, entries),
        })
    }
}

fn write_table(out: &mut dyn Write, entries: &[Entry]) -> io::Result<()> {
    let columns = |entry: &Entry| {
        let (name, description) = (Escaped(entry.name()), Escaped(entry.description()));
        match entry.size_list().as_str() {
            "" => (name.to_string(), description.to_string()),
            sizes => (format!("{name}:N"), format!("{description} (N: {sizes})")),
        }
    };
    let rows: Vec<_> = entries.iter().map(columns).collect();
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    rows.iter().try_for_each(|(name, description)| writeln!(out, "{name:width$}  {description}"))
}
