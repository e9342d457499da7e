//! Decides a `temporal` check, on the product with the automaton of the runs that violate it.

use super::context::{Context, Stop};
use super::interner::{Interned, intern};
use super::product::{Moves, Product};
use super::runs::{Answer, Question, Runs};
use crate::base::Column;
use crate::engine::automaton::{Evaluator, Monitor, Seen};

pub(super) fn monitor(context: &Context, check: usize, initial: &[u64]) -> Result<Monitor, Stop> {
    // The first state of a level depends on the threads, and an error shows the state that gave the shape.
    let first = initial.chunks(context.words).min().expect("a graph has an initial state");
    Ok(Monitor::new(context.program, check, first)?)
}

/// The values that the leaves of each of some formulas have in all the levels.
pub(super) fn seen(context: &Context, monitors: &[Monitor], levels: &[&[u64]]) -> Result<Vec<Seen>, Stop> {
    let evaluators = || Vec::from_iter(monitors.iter().map(|it| it.evaluator(context.program, context.options)));
    let states = levels.iter().map(|level| level.len() / context.words).sum();
    let mut workers = context.workers(states, || (evaluators(), vec![Column::ZERO; context.words], Column::ZERO));
    let blocks = levels.iter().flat_map(|level| context.blocks(level));
    context.share(&mut workers, blocks, |(evaluators, block, leaves), states| {
        let lanes = Column::load(block, states);
        Ok(evaluators.iter_mut().try_for_each(|evaluator| evaluator.block(lanes, block, leaves))?)
    })?;
    let merged =
        |k: usize| workers.iter().fold(Seen::default(), |seen, (evaluators, ..)| seen.merge(evaluators[k].seen()));
    Ok((0..monitors.len()).map(merged).collect())
}

/// A fair run that violates the formula. With `Holds` or `Broken` come the values of the leaves in all the `levels`.
pub(super) fn violate(runs: &Runs, monitor: &Monitor, levels: &[&[u64]]) -> Result<(Answer, Seen), Stop> {
    let (graph, context) = (&runs.graph, runs.graph.context);
    let states = levels.iter().map(|level| level.len() / context.words).sum();
    let mut readers = context.workers(states, || Reader::new(context, monitor));
    let Interned { numbers, values } = intern(graph, 1, &mut readers, |reader, _, states, letters| {
        letters.extend(reader.read(states)?);
        Ok(())
    })?;

    let seen = |readers: &[Reader]| readers.iter().fold(Seen::default(), |seen, it| seen.merge(it.evaluator.seen()));
    // A smaller automaton may give another lasso, and those of models that pause are kept as they have been.
    let smaller = context.never_pauses().then(|| monitor.automaton().given(seen(&readers)));
    let automaton = smaller.as_ref().unwrap_or(monitor.automaton());
    let mut answer = Answer::Holds;
    if automaton.states() > 0 {
        let read = |letter: usize, state| {
            let edges = automaton.edges(state, values[letter]).map(|edge| (edge.to, edge.marks));
            (edges, automaton.accepts_staying(state, values[letter]))
        };
        let moves = Moves::new(graph, (values.len(), automaton.states()), automaton.all_marks(), read)?;
        let (product, sources, within) =
            (Product::new(*graph, &numbers, &moves), graph.initial_nodes()?, graph.all_nodes()?);
        let may_loop = &|state| automaton.component(state).is_some();
        let question = Question { product, sources: Some(&sources), within: &within, may_loop };
        answer = runs.answer(monitor.check(), &question)?;
    }
    if graph.len() < states && !matches!(answer, Answer::Open) {
        let blocks = levels.iter().flat_map(|level| context.blocks(level));
        context.share(&mut readers, blocks, |reader, states| reader.read(states).map(drop))?;
    }
    Ok((answer, seen(&readers)))
}

struct Reader<'a> {
    evaluator: Evaluator<'a>,
    block: Vec<Column>,
    leaves: Column,
}

impl<'a> Reader<'a> {
    fn new(context: &Context<'a>, monitor: &'a Monitor) -> Self {
        let block = vec![Column::ZERO; context.words];
        Reader { evaluator: monitor.evaluator(context.program, context.options), block, leaves: Column::ZERO }
    }

    /// The leaves in each state of a block.
    fn read(&mut self, states: &[u64]) -> Result<&[u64], Stop> {
        let lanes = Column::load(&mut self.block, states);
        self.evaluator.block(lanes, &self.block, &mut self.leaves)?;
        Ok(&self.leaves.0[..lanes])
    }
}
