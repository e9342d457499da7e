//! Looks for traps and fair lassos, once the search has seen the whole graph.
//!
//! A *trap* is a state from which no path reaches the goal of a `recoverable`. A *lasso* is a run that ends in a loop.
//!
//! 1. `projection` runs the rules on the kept levels again, and rules out the states that a few of their bits show to
//!    be on no fair loop. If few are left, a check holds unless a run that breaks it can end among those.
//! 2. For the other checks, `select` leaves out the states that are plainly settled.
//! 3. `build` stores the edges of the rest, in 4 bytes each, or 6 with fairness.
//! 4. An `eventually`, a `formula` and a `refinement` each ask `runs` for a fair run that an automaton accepts. That
//!    search works on a `product`, whose edges are never stored.
//! 5. `sweeps` remove the nodes that lead nowhere, and find the largest strongly connected component, on all threads.
//!    Tarjan's algorithm splits what they leave, on one. `fairness` judges each component.
//!
//! Where runs never pause, a step that changes nothing is an edge, and a run stays only in a dead end. Before the
//! search, `probe` then takes steps 3 to 5 on a small part of the graph, which decides most formulas.
//!
//! Nothing recurses on the graph. Its nodes have 32-bit numbers, and so do those of a product.

mod actions;
mod build;
mod components;
mod context;
mod fairness;
mod formula;
mod goals;
mod graph;
mod index;
mod interner;
mod lasso;
mod nodes;
mod obligations;
mod probe;
mod product;
mod projection;
mod refinement;
mod runs;
mod select;
mod steps;
mod sweeps;
mod trap;

pub(crate) use probe::Probe;

use super::automaton::Seen;
use super::options::{Options, deadline_after, time_until};
use super::search::Outcome;
use crate::base::{Error, LaneSet, OutOfMemory};
use crate::program::{Fairness, Outline, Program, Property, Witness};
use actions::Actions;
use build::{Needs, Store};
use context::{Context, Stop};
use goals::Goals;
use graph::Instance;
use projection::Recurring;
use runs::{Answer, Runs};
use select::{Wanted, select};

/// What was found for one property.
#[derive(Default)]
pub(crate) struct Found {
    /// The evidence with the shortest trace.
    pub(crate) nearest: Option<Witness>,
    /// Whether every check was looked at to the end.
    pub(crate) is_complete: bool,
    /// For each check of a formula, the values that its leaves have in all states. It is empty unless `is_complete`.
    pub(crate) seen: Vec<Seen>,
}

/// Refuses, before any search, a model whose steps the graph could not label, or whose fairness has no meaning.
pub(crate) fn check_size(outline: &Outline, properties: &[Property]) -> Result<(), Error> {
    let most = usize::from(Instance::MAX) + 1;
    for property in properties.iter().filter(|property| property.meaning().needs_fairness()) {
        if let Some(rule) = outline.rules.iter().find(|it| outline.never_pauses && it.fairness != Fairness::Unfair) {
            return Err(Error::InvalidModel(format!(
                "rule `{}` of {} is fair, but fairness is defined only for runs that may pause, in which a step that \
                 changes nothing is no step: state it as a premise of a formula",
                rule.name, outline.name
            )));
        }
        let target = property.relation.as_ref().and_then(|relation| relation.target.as_ref());
        if let Some(large) = [outline].into_iter().chain(target.map(|it| it.outline())).find(|it| it.instances() > most)
        {
            let (name, instances, kind) = (&large.name, large.instances(), property.kind.with_article());
            return Err(Error::InvalidModel(format!(
                "{name} has {instances} rule instances, and the limit with {kind} is {most}: narrow its \
                 parameters"
            )));
        }
    }
    Ok(())
}

/// Returns what it found for each property. If a limit stops it, it records that in the outcome.
pub(crate) fn search(
    program: &dyn Program,
    options: &Options,
    outcome: &mut Outcome,
    properties: &[&Property],
    probe: &Probe,
) -> Result<Vec<Found>, Error> {
    let (words, deadline) = (program.outline().words(), deadline_after(outcome.time_left));
    let context = Context { program, options, words, budget: &outcome.budget, deadline };
    let mut tasks: Vec<_> = properties.iter().map(|property| Task::new(property)).collect();
    let result = if properties.is_empty() { Ok(()) } else { find_all(&context, outcome, &mut tasks, probe) };
    outcome.time_left = time_until(deadline);
    outcome.limit = match result {
        Ok(()) => None,
        Err(Stop::Limit(limit)) => Some(limit),
        Err(Stop::Error(error)) => return Err(error),
    };
    Ok(tasks.into_iter().map(Task::into_found).collect())
}

fn find_all(context: &Context, outcome: &Outcome, tasks: &mut [Task], probe: &Probe) -> Result<(), Stop> {
    let edges_a_state = outcome.fired.iter().sum::<u64>().div_ceil(outcome.states) as usize;
    let levels = &outcome.history.levels(context.words).ok_or(OutOfMemory)?;
    let actions = &Actions::new(context.program, &levels[0][..context.words]);
    if context.never_pauses() && tasks.iter().any(|task| task.property.meaning().has_formula()) {
        settle_by_leaves(context, levels, tasks, |check| probe.has_proved(check, outcome))?;
    }

    let mut fair: Vec<_> = tasks.iter_mut().filter(|task| task.needs_fairness()).collect();
    let goals = goals_of(fair.iter().map(|task| &**task));
    let goals = Goals(goals.as_deref());
    let recurring = if fair.is_empty() { None } else { Recurring::find(context, actions, levels, goals)? };
    if let Some(recurring) = &recurring {
        let selection = select(context, levels, goals, Wanted::Recurring(recurring))?;
        let store = Store::build(context, selection, Needs { labels: true, cuts: false }, edges_a_state)?;
        let runs = Runs { graph: store.graph(context), actions, recurring: None, has_paths: false };
        fair.iter_mut().try_for_each(|task| task.work(&runs, levels))?;
    }

    let open = || tasks.iter().filter(|task| !task.open.is_empty());
    if open().next().is_none() {
        return Ok(());
    }
    let needs = Needs { labels: open().any(Task::needs_fairness), cuts: !open().all(Task::needs_fairness) };
    let wanted = Wanted::Unsettled { has_fairness: needs.labels };
    let selection = select(context, levels, Goals(goals_of(open()).as_deref()), wanted)?;
    let store = Store::build(context, selection, needs, edges_a_state)?;
    let graph = store.graph(context);
    let recurring = recurring.map(|it| graph.nodes_chosen(|lanes, states, _| it.among(LaneSet::first(lanes), states)));
    let recurring = recurring.transpose()?;
    let runs = Runs { graph, actions, recurring: recurring.as_ref(), has_paths: true };
    tasks.iter_mut().try_for_each(|task| task.work(&runs, levels))
}

/// Closes the formulas that need no edges: those that are proved, and those that their constant leaves make true.
fn settle_by_leaves(
    context: &Context,
    levels: &[&[u64]],
    tasks: &mut [Task],
    is_proved: impl Fn(usize) -> bool,
) -> Result<(), Stop> {
    let formulas = tasks.iter().filter(|task| task.property.meaning().has_formula());
    let monitors = formulas.flat_map(|task| &task.open).map(|&check| formula::monitor(context, check, levels[0]));
    let monitors = monitors.collect::<Result<Vec<_>, _>>()?;
    for (monitor, seen) in monitors.iter().zip(formula::seen(context, &monitors, levels)?) {
        let check = monitor.check();
        if is_proved(check) || monitor.automaton().given(seen).states() == 0 {
            let task = tasks.iter_mut().find(|task| task.open.contains(&check)).expect("the check is open");
            task.open.retain(|&open| open != check);
            task.found.seen[check - task.property.checks.start] = seen;
        }
    }
    Ok(())
}

/// The open checks, if each is a goal, so that it is concerned only with the states in which it is false.
fn goals_of<'a>(tasks: impl Iterator<Item = &'a Task<'a>>) -> Option<Vec<usize>> {
    let goals = tasks.map(|task| task.property.meaning().is_about_one_state().then_some(&task.open[..]));
    Some(goals.collect::<Option<Vec<_>>>()?.concat())
}

/// A property, and how far it has been decided.
struct Task<'a> {
    property: &'a Property,
    /// The checks that are undecided, in order.
    open: Vec<usize>,
    found: Found,
}

impl<'a> Task<'a> {
    fn new(property: &'a Property) -> Self {
        let seen = vec![Seen::default(); if property.meaning().has_formula() { property.checks.len() } else { 0 }];
        Task { property, open: property.checks.clone().collect(), found: Found { seen, ..Found::default() } }
    }

    fn needs_fairness(&self) -> bool {
        self.property.meaning().needs_fairness()
    }

    /// Decides the open checks that this graph can.
    fn work(&mut self, runs: &Runs, levels: &[&[u64]]) -> Result<(), Stop> {
        let (property, found, mut still_open) = (self.property, &mut self.found, Vec::new());
        for &check in &self.open {
            let answer = if let Some(relation) = &property.relation {
                refinement::starve(runs, check, relation)?
            } else if property.meaning().has_formula() {
                let (monitor, answer);
                monitor = formula::monitor(runs.graph.context, check, levels[0])?;
                (answer, found.seen[check - property.checks.start]) = formula::violate(runs, &monitor, levels)?;
                answer
            } else if property.meaning().needs_fairness() {
                runs.miss_goal(check, property.after(check))?
            } else {
                trap::find(&runs.graph, check)?.map_or(Answer::Holds, Answer::Broken)
            };
            match answer {
                Answer::Holds => {}
                Answer::Broken(witness) => found.nearest = runs::nearer(found.nearest.take(), witness),
                Answer::Open => still_open.push(check),
            }
        }
        self.open = still_open;
        Ok(())
    }

    fn into_found(self) -> Found {
        let Task { open, found, .. } = self;
        if open.is_empty() { Found { is_complete: true, ..found } } else { Found { seen: Vec::new(), ..found } }
    }
}
