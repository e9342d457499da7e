//! The `graph` command.

use std::num::NonZero;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::export::{Drawing, dot, flowchart};
use super::progress::run_watched;
use super::target::Target;
use super::{Catalogue, Failure, print};
use crate::api::{AnyModel, AnyState};
use crate::base::{Count, Error, Limit};
use crate::verdict::Report;

/// No layout program draws more than this.
const MOST_STATES: u64 = 100_000;
/// What is spent on counting a graph that is too large, in order to say how large.
const COUNTING_TIME: Duration = Duration::from_secs(2);
const COUNTING_MEMORY: u64 = 1 << 30;

/// The arguments of `graph`.
#[derive(Clone, Debug, Args)]
pub struct Graph {
    #[command(flatten)]
    target: Target,
    /// How to write the graph
    #[arg(long, value_enum, default_value_t = Format::Dot)]
    format: Format,
    /// Draw only the states within this many steps of an initial one
    #[arg(long, value_name = "N")]
    max_depth: Option<u64>,
    /// Refuse a graph with more states than this
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..=MOST_STATES))]
    max_states: u64,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    /// For Graphviz
    Dot,
    /// A Mermaid flowchart
    Mermaid,
}

impl Graph {
    pub(super) fn run(&self, catalogue: &Catalogue) -> Result<ExitCode, Failure> {
        let model = self.target.load(catalogue)?;
        let depth = self.max_depth.unwrap_or(u64::MAX);
        let report = self.search(&model, depth)?;
        if report.limit() == Some(Limit::States) {
            let advice = match NonZero::new(report.depth()) {
                Some(depth) => format!("--max-depth {depth} draws its first {}", Count(report.states(), "state")),
                None => "raise --max-states".into(),
            };
            let (name, size, limit) = (&self.target.name, size(&model, depth)?, Count(self.max_states, "state"));
            return Err(format!(
                "`{name}` has {size}, and the limit for a drawing is {limit}: {advice}, or use `explore`"
            )
            .into());
        }
        let drawing = Drawing::new(&model, &report, depth);
        let text = match self.format {
            Format::Dot => dot::graph(&self.target.name, &drawing),
            Format::Mermaid => flowchart::graph(&self.target.name, &drawing)
                .map_err(|excess| format!("{excess}: {}", self.advice_on_flowchart(&model, report.depth())))?,
        };
        print(ExitCode::SUCCESS, |out| out.write_all(text.as_bytes()))
    }

    fn search(&self, model: &AnyModel, depth: u64) -> Result<Report<AnyState>, Error> {
        model.checker().keep_going(true).max_depth(depth).max_states(self.max_states).run()
    }

    /// Names the greatest depth below `too_deep` whose flowchart Mermaid draws.
    fn advice_on_flowchart(&self, model: &AnyModel, too_deep: u64) -> String {
        let states_if_fitting = |depth| {
            let report = self.search(model, depth).ok()?;
            flowchart::graph(&self.target.name, &Drawing::new(model, &report, depth))
                .ok()
                .map(|_| (depth, report.states()))
        };
        let depths = Vec::from_iter(0..too_deep);
        let fitting = &depths[..depths.partition_point(|&depth| states_if_fitting(depth).is_some())];
        match fitting.last().copied().and_then(states_if_fitting) {
            Some((depth, states)) => {
                format!("--max-depth {depth} draws its first {}, or use --format dot", Count(states, "state"))
            }
            None => "use --format dot".into(),
        }
    }
}

fn size(model: &AnyModel, depth: u64) -> Result<String, Failure> {
    let checker = model.checker().keep_going(true).max_depth(depth).timeout(COUNTING_TIME).max_memory(COUNTING_MEMORY);
    let report = run_watched(checker)?;
    let states = Count(report.states(), "state");
    Ok(match report.limit() {
        None | Some(Limit::Depth) => format!("{states} and {}", Count(report.transitions(), "transition")),
        Some(_) => format!("at least {states}"),
    })
}
