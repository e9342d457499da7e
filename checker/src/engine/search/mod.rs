//! The breadth-first search. It expands one whole level at a time, so its counts and traces do not depend on threads.
//!
//! A level is a list of blocks of up to 256 states, with each state in one *lane*. `driver.rs` goes from level to
//! level. Each thread's `worker.rs` takes a block, fires the rule instances on it and checks its properties. The worker
//! drops the successors that `skipping.rs` shows to be redundant, and offers the rest to the visited set. Those that
//! are new make up the next level. The search is not generic over the model, so a new model compiles none of it again.
//!
//! Where states are wide, a block holds their roots in a tree, and is decompressed for its turn. An instance then runs
//! on the words in its footprint, often later and together with its steps from other blocks: see `deferred.rs`. If every
//! rule only compares and adds, tables take the steps instead: see `tables/`.
//!
//! A violation or a fault makes its level the last, and that level is still finished. A limit on states or depth leaves
//! out whole levels. All of these give the same report on every run. When memory runs out, the level is finished
//! without storing successors. A timeout leaves the level out, but reports a violation that was already found in it.

mod bitmap_queue;
mod changes;
mod collector;
mod comparing;
mod deferred;
mod driver;
mod findings;
mod inserter;
mod level;
mod level_sync;
mod outcome;
mod retrace;
mod root_check;
mod saved;
mod shared;
mod skipping;
mod stepper;
mod symmetry_test;
mod tables;
mod tabling;
mod visit;
mod visit_of_roots;
mod work_queues;
mod worker;

use std::sync::Arc;

pub(crate) use findings::Findings;
pub(crate) use outcome::Outcome;
pub(crate) use retrace::retrace;
#[cfg(feature = "cluster")]
pub(crate) use saved::saved_division;

use super::options::Options;
use crate::base::{Budget, Error};
use crate::program::{Program, Property};
use crate::store::History;
use comparing::Comparisons;
use shared::Shared;
use skipping::Policy;
use tabling::Tabling;
use worker::Worker;

/// Keeping levels for traces is wasted work if the graph outgrows the history. So the history of a search that is quick
/// to repeat is smaller by this factor.
const QUICK_SEARCH_SHARE: usize = 6;

/// Searches from `initial`, which must all pass the constraints, and checks these properties.
pub(crate) fn search(
    program: &dyn Program,
    initial: &[Vec<u64>],
    options: &Options,
    properties: &[Property],
) -> Result<Outcome, Error> {
    let (options, properties) = (&*options.divided(program, initial)?, &program.outline().with_constraints(properties));
    let outcome = match &options.checkpoints.directory {
        Some(directory) => saved::Task { program, initial, options, properties }.search(directory),
        None => Search::checking(program, options, properties).run(initial, None),
    };
    outcome?.merge(&options.peers, program.outline())
}

/// The states of the first levels, end to end, as far as the limits in `options` allow. Nothing is checked.
#[cfg(feature = "cluster")]
pub(crate) fn first_states(program: &dyn Program, initial: &[Vec<u64>], options: &Options) -> Result<Vec<u64>, Error> {
    let history = History::optional(usize::MAX);
    let outcome = Search::new(program, options, Budget::new(None), history, None).run(initial, None)?;
    Ok(outcome.history.levels(program.outline().words()).unwrap_or_default().concat())
}

/// Whether a property needs every level to be kept.
fn needs_history(properties: &[Property]) -> bool {
    properties.iter().any(|property| property.meaning().is_liveness())
}

struct Search<'a> {
    shared: Shared<'a>,
    workers: Vec<Worker<'a>>,
    skipping: Policy,
    tabling: Tabling,
    comparisons: Comparisons,
    outcome: Outcome,
}

impl<'a> Search<'a> {
    fn checking(program: &'a dyn Program, options: &'a Options, properties: &'a [Property]) -> Self {
        if needs_history(properties) {
            let budget = Budget::new(options.max_memory);
            let history = History::leased(&budget);
            return Search::new(program, options, budget, history, Some(properties));
        }
        let is_quick = program.has_lowered_code() && !options.reductions.renames_states();
        let history = options.tuning.first_history / if is_quick { QUICK_SEARCH_SHARE } else { 1 };
        // The history is small and optional, so it takes its share of a given budget up front.
        let history = history.min(options.max_memory.map_or(usize::MAX, |bytes| bytes / 8 / 64));
        let budget = Budget::new(options.max_memory.map(|bytes| bytes - 8 * history));
        Search::new(program, options, budget, History::optional(history), Some(properties))
    }

    /// Without `properties`, it only repeats a search whose findings are known.
    fn new(
        program: &'a dyn Program,
        options: &'a Options,
        budget: Arc<Budget>,
        history: History,
        properties: Option<&'a [Property]>,
    ) -> Self {
        let shared = Shared::new(program, options, properties, &budget);
        let workers = vec![Worker::new(&shared, &budget)];
        let outcome = Outcome::new(program.outline(), options, budget, history);
        let (skipping, tabling, comparisons) = Default::default();
        Search { shared, workers, skipping, tabling, comparisons, outcome }
    }
}
