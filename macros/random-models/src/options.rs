//! The command line.

use std::num::NonZero;
use std::time::Duration;

use crate::family::Family;

pub const USAGE: &str = "\
Usage: cargo run -p random-models -- [OPTIONS]

  --seed N      the seed of the first model; each later one has the next (default 1)
  --models N    stop after so many models (default 10, or no limit with --minutes)
  --minutes N   start no model after so long
  --jobs N      build so many models at once (default: one for each core)
  --mixed       write models that mix every type and most lowered constructs (default)
  --counting    write models whose rules only count, and near misses
  --symmetric   write models that treat their parties alike, and search them with symmetry
  --check       only check that the models compile, which is quick";

pub struct Options {
    pub seed: u64,
    pub models: u64,
    pub time: Duration,
    pub jobs: usize,
    pub only_checks: bool,
    pub family: Family,
}

impl Options {
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Options, String> {
        let (mut seed, mut models, mut minutes, mut only_checks, mut family) = (1, None, None, false, Family::Mixed);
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
                "--check" => only_checks = true,
                _ => {
                    family = Family::ALL
                        .into_iter()
                        .find(|it| it.flag() == flag)
                        .ok_or(format!("there is no option {flag}"))?
                }
            }
        }
        let models = models.unwrap_or(if minutes.is_some() { u64::MAX } else { 10 });
        let time = minutes.map_or(Duration::MAX, |minutes| Duration::from_secs(minutes.saturating_mul(60)));
        Ok(Options { seed, models, time, jobs, only_checks, family })
    }
}
