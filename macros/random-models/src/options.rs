//! The command line.

use std::num::NonZero;
use std::time::Duration;

pub const USAGE: &str = "\
Usage: cargo run -p random-models -- [OPTIONS]

  --seed N      the seed of the first model; each later one has the next (default 1)
  --models N    stop after so many models (default 10, or no limit with --minutes)
  --minutes N   start no model after so long
  --jobs N      build so many models at once (default: one for each core)
  --counting    write models whose rules only count, and near misses
  --check       only check that the models compile, which is quick";

pub struct Options {
    pub seed: u64,
    pub models: u64,
    pub time: Duration,
    pub jobs: usize,
    pub only_checks: bool,
    pub is_counting: bool,
}

impl Options {
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Options, String> {
        let (mut seed, mut models, mut minutes, mut only_checks, mut is_counting) = (1, None, None, false, false);
        let mut jobs = std::thread::available_parallelism().map_or(1, NonZero::get);
        while let Some(flag) = arguments.next() {
            let mut at_least = |least: u64| {
                let number = arguments.next().and_then(|text| text.parse().ok()).filter(|number| *number >= least);
                number.ok_or(format!("{flag} takes a whole number of at least {least}"))
            };
            match flag.as_str() {
                "--seed" => seed = at_least(0)?,
                "--models" => models = Some(at_least(1)?),
                "--minutes" => minutes = Some(at_least(1)?),
                "--jobs" => jobs = at_least(1)? as usize,
                "--counting" => is_counting = true,
                "--check" => only_checks = true,
                _ => return Err(format!("there is no option {flag}")),
            }
        }
        let models = models.unwrap_or(if minutes.is_some() { u64::MAX } else { 10 });
        let time = minutes.map_or(Duration::MAX, |minutes| Duration::from_secs(minutes.saturating_mul(60)));
        Ok(Options { seed, models, time, jobs, only_checks, is_counting })
    }
}
