//! Writes random models, builds them, and compares statepack with a naive search of each.
//!
//! Each seed gives a model that mixes every type and most lowered constructs in a state of 10 to 9,000 bits. It is built
//! optimised, with 1 or 16 codegen units, and `RUSTFLAGS` reaches it. Some have a constraint, a step property and a
//! refinement, and the narrow ones have fairness and liveness. None has const generics.
//!
//! With `--counting`, each seed gives a model whose rules only count, so that tables take its steps, or a near miss.
//! With `--symmetric`, it gives one that treats its parties alike, and both searches keep one renaming of each state.
//!
//! `harness/` holds the naive search, and compares counts, verdicts and trace lengths on each instruction set.
//!
//! A model that differs or does not compile fails the run, which prints its seed and keeps its source in
//! `target/random-models/failed/`. A run of eight or more models also fails if it exercised too little, or
//! missed a fast path of its family: see `checker/src/base/coverage.rs`.
//!
//! To add a construct, add a row to one of the weighted tables in `generate/`. To add a type, extend `Ty` in `types.rs`,
//! choose it in `state.rs`, and implement `Domain` for it in the harness. Either change gives each seed a new model.

mod family;
mod generate;
mod options;
mod scratch;
mod summary;

use std::io;
use std::process::ExitCode;
use std::time::Instant;

use options::{Options, USAGE};
use scratch::{Scratch, codegen_units};
use summary::Summary;

/// Models differ in how long they take to build, so several for each job keep the cores busy.
const MODELS_A_JOB: usize = 4;

fn main() -> ExitCode {
    let options = Options::parse(std::env::args().skip(1)).map_err(|error| format!("{error}\n\n{USAGE}"));
    match options.and_then(|options| run(&options).map_err(|error| error.to_string())) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Returns whether every model passed, and the run tested enough.
fn run(options: &Options) -> io::Result<bool> {
    let (scratch, started) = (Scratch::open()?, Instant::now());
    let (mut summary, mut failed) = (Summary::default(), Vec::new());
    let mut seeds = (0..options.models).map(|count| options.seed.wrapping_add(count)).peekable();
    while seeds.peek().is_some() && started.elapsed() < options.time {
        let batch: Vec<_> = seeds.by_ref().take(options.jobs.saturating_mul(MODELS_A_JOB)).collect();
        failed.extend(run_batch(&scratch, options, &batch, &mut summary)?);
    }
    print!("\n{summary}");
    let weakness = summary.weakness(options.family);
    if let Some(reason) = &weakness {
        println!("The run tested too little: {reason}.");
    }
    if !failed.is_empty() {
        println!("These seeds failed: {failed:?}");
    }
    Ok(failed.is_empty() && weakness.is_none())
}

/// Returns the seeds that failed.
fn run_batch(scratch: &Scratch, options: &Options, seeds: &[u64], summary: &mut Summary) -> io::Result<Vec<u64>> {
    let (action, mut failed) = (if options.only_checks { "check" } else { "build" }, Vec::new());
    scratch.write(seeds, options.family)?;
    let are_all_built = scratch.compile(action, None, options.jobs)?.is_ok();
    for (slot, &seed) in seeds.iter().enumerate() {
        let built = if are_all_built { Ok(()) } else { scratch.compile(action, Some(slot), options.jobs)? };
        let result = match built {
            Ok(()) if options.only_checks => Ok("compiles\n".to_owned()),
            Ok(()) => scratch.run(slot)?.inspect(|output| summary.add(output.lines().next().unwrap_or(""))),
            Err(errors) => Err(errors),
        };
        match result {
            Ok(output) => {
                // The summary gives the fast paths.
                let shown = Vec::from_iter(output.trim().lines().filter_map(|line| line.split(" path:").next()));
                println!("seed {seed}: units={} {}", codegen_units(seed), shown.join("\n    "));
            }
            Err(output) => {
                println!("seed {seed} FAILED\n{}", output.trim());
                println!("Its source is kept in {}", scratch.keep(slot, seed)?.display());
                println!(
                    "Repeat it with: cargo run -p random-models -- {} --seed {seed} --models 1\n",
                    options.family.flag()
                );
                failed.push(seed);
            }
        }
    }
    Ok(failed)
}
