//! Looks for traps and fair lassos, once the search has seen the whole graph.
//!
//! A *trap* is a state from which no path reaches the goal of a `recoverable`. A *lasso* is a run that ends in a loop.
//!
//! 1. `select` runs the rules on the kept levels again, and leaves out the states that are plainly settled.
//! 2. `build` stores the edges of the others, in 4 bytes each, or 6 with an `eventually`. Later stages use one thread.
//! 3. Sweeps remove the states that lead out, for a `recoverable`, or that lead nowhere, for an `eventually`.
//! 4. When a sweep no longer pays, Tarjan's algorithm splits the rest into strongly connected components.
//! 5. A component that starves a weakly fair step is dropped. One that starves a strongly fair step loses the states
//!    that enable it, and is split again.
//!
//! Nothing recurses on the graph. Its nodes have 32-bit numbers, so a goal may be false in at most 2^32 - 3 states.

mod build;
mod components;
mod fairness;
mod graph;
mod index;
mod lasso;
mod nodes;
mod select;
mod steps;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::options::{Options, deadline_after, time_until};
use super::search::Outcome;
use crate::base::{Budget, Error, LANES, Limit, OutOfMemory, threads};
use crate::program::{Outline, Program, Property, Witness};
use build::Store;
use fairness::{Actions, FairSets};
use graph::{Graph, Instance};
use lasso::Waiting;
use nodes::NodeSet;

/// Loops over nodes look at the clock once in so many turns.
const TURNS_A_POLL: usize = 4096;

/// What was found for one property.
#[derive(Default)]
pub(crate) struct Found {
    /// The evidence with the shortest trace.
    pub(crate) nearest: Option<Witness>,
    /// Whether every check was looked at to the end.
    pub(crate) is_complete: bool,
}

/// Refuses, before any search, a model whose steps the graph could not label.
pub(crate) fn check_size(outline: &Outline, properties: &[Property]) -> Result<(), Error> {
    let (instances, most) = (outline.instances(), usize::from(Instance::MAX) + 1);
    if instances > most && properties.iter().any(|property| property.meaning().needs_fairness()) {
        return Err(Error::InvalidModel(format!(
            "{} has {instances} rule instances, and the limit with an `eventually` is {most}: narrow its parameters",
            outline.name
        )));
    }
    Ok(())
}

/// Returns what it found for each property. If a limit stops it, it records that in the outcome.
pub(crate) fn search(
    program: &dyn Program,
    options: &Options,
    outcome: &mut Outcome,
    properties: &[&Property],
) -> Result<Vec<Found>, Error> {
    let (words, deadline) = (program.outline().words(), deadline_after(outcome.time_left));
    let context = Context { program, options, words, budget: &outcome.budget, deadline };
    let mut found: Vec<_> = properties.iter().map(|_| Found::default()).collect();
    let result = if properties.is_empty() { Ok(()) } else { find_all(&context, outcome, properties, &mut found) };
    outcome.time_left = time_until(deadline);
    outcome.limit = match result {
        Ok(()) => None,
        Err(Stop::Limit(limit)) => Some(limit),
        Err(Stop::Error(error)) => return Err(error),
    };
    Ok(found)
}

fn find_all(context: &Context, outcome: &Outcome, properties: &[&Property], found: &mut [Found]) -> Result<(), Stop> {
    let goals: Vec<usize> = properties.iter().flat_map(|property| property.checks.clone()).collect();
    let is_labelled = properties.iter().any(|property| property.meaning().needs_fairness());
    let edges_a_state = outcome.fired.iter().sum::<u64>().div_ceil(outcome.states) as usize;
    let levels = outcome.history.levels(context.words).ok_or(OutOfMemory)?;
    let store = Store::build(context, &levels, &goals, is_labelled, edges_a_state)?;
    let graph = store.graph(context);

    for (property, Found { nearest, is_complete }) in properties.iter().zip(found) {
        for check in property.checks.clone() {
            let unmet = graph.nodes_where(check, false)?;
            let witness = match property.meaning().needs_fairness() {
                true => find_lasso(&graph, check, property.after(check), unmet)?,
                false => find_trap(&graph, check, unmet)?,
            };
            let steps = |witness: &Witness| {
                witness.place.depth + witness.lasso.as_ref().map_or(0, |lasso| lasso.instances.len() as u64)
            };
            *nearest = nearest.take().into_iter().chain(witness).min_by_key(steps);
        }
        *is_complete = true;
    }
    Ok(())
}

/// The nearest state from which no path leads to the goal.
fn find_trap(graph: &Graph, check: usize, mut trapped: NodeSet) -> Result<Option<Witness>, Stop> {
    let escapes = |successors: &[_], trapped: &NodeSet| successors.iter().any(|&target| !trapped.contains(target));
    if !graph.sweep(&mut trapped, escapes)? {
        components::each(graph, &trapped.clone(), |members| {
            if members.iter().any(|&member| escapes(graph.successors(member), &trapped)) {
                members.iter().for_each(|&member| trapped.remove(member));
            }
            Ok(())
        })?;
    }
    let Some(first) = trapped.first_from(0) else { return Ok(None) };
    let level_end = graph.level_ends[graph.place(first).depth as usize];
    let place = trapped.iter().take_while(|&node| node < level_end).map(|node| graph.place(node)).min();
    Ok(place.map(|place| Witness { check, place, lasso: None }))
}

/// A fair run on which the goal falls due and then stays false.
fn find_lasso(graph: &Graph, check: usize, after: Option<usize>, unmet: NodeSet) -> Result<Option<Witness>, Stop> {
    let mut sources = NodeSet::empty(graph.len())?;
    match after {
        Some(after) => sources = graph.nodes_where(after, true)?,
        None => (0..graph.level_ends[0]).for_each(|initial| sources.insert(initial)),
    }
    sources.intersect(&unmet);
    let nodes = graph.reached(&sources, &unmet)?;

    let (mut actions, mut ends) = (Actions::new(*graph), NodeSet::empty(graph.len())?);
    nodes.iter().filter(|&node| actions.may_stutter(node)).for_each(|node| ends.insert(node));
    // Where a run may stop in any state, no loop is needed.
    let in_loops = if ends.len() == nodes.len() { NodeSet::empty(graph.len())? } else { nodes.clone() };
    let sets = FairSets::find(&mut actions, in_loops)?;
    sets.members().iter().for_each(|&member| ends.insert(member));
    if ends.is_empty() {
        return Ok(None);
    }
    let (source, lasso) = lasso::find(graph, &mut actions, Waiting { sources, nodes, ends }, &sets)?;
    Ok(Some(Witness { check, place: graph.place(source), lasso: Some(lasso) }))
}

/// What every stage needs.
struct Context<'a> {
    program: &'a dyn Program,
    options: &'a Options,
    words: usize,
    budget: &'a Arc<Budget>,
    deadline: Option<Instant>,
}

impl Context<'_> {
    fn check(&self) -> Result<(), Stop> {
        if self.options.must_stop(self.deadline) { Err(Stop::Limit(self.options.hooks.interruption())) } else { Ok(()) }
    }

    /// Shares states that lie end to end among some workers, a block at a time. `job` also gets the block's number.
    fn for_each_block<W: Send>(
        &self,
        workers: &mut [W],
        states: &[u64],
        job: impl Fn(&mut W, usize, &[u64]) -> Result<(), Stop> + Sync,
    ) -> Result<(), Stop> {
        let (next, stop) = (AtomicUsize::new(0), OnceLock::new());
        let end = || next.store(states.len(), Relaxed);
        let work = |worker: &mut W| {
            while let Some((number, block)) =
                states.chunks(LANES * self.words).enumerate().nth(next.fetch_add(1, Relaxed))
            {
                if let Err(reason) = self.check().and_then(|()| job(worker, number, block)) {
                    _ = stop.set(reason);
                    end();
                }
            }
        };
        threads::for_each(workers, work, end)?;
        stop.into_inner().map_or(Ok(()), Err)
    }

    /// `check`, on some turns of a loop.
    #[inline(always)]
    fn poll(&self, turn: usize) -> Result<(), Stop> {
        if turn.is_multiple_of(TURNS_A_POLL) { self.check() } else { Ok(()) }
    }
}

/// Why the work ended early.
enum Stop {
    Limit(Limit),
    Error(Error),
}

impl Stop {
    fn lost() -> Self {
        Stop::Error(Error::Disagreement("a fair loop that the search found cannot be walked".into()))
    }
}

impl From<OutOfMemory> for Stop {
    fn from(_: OutOfMemory) -> Self {
        Stop::Limit(Limit::Memory)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Stop::Error(error)
    }
}
