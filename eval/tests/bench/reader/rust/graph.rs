//! A model's graph, or a sample of it, in the form that `runtime::compare` reads.

use std::collections::HashMap;
use std::fmt::Write;

use protocol_bench::Task;
use serde_json::json;
use statepack::AnyState;

/// A sample has this many states nearest the start, and those on some random walks.
const NEAREST_STATES: usize = 10_000;
const WALKS: usize = 20;
const WALK_STEPS: usize = 500;

/// States are numbered as they are found, from 0 for the initial one.
pub struct Graph<'a> {
    pub text: String,
    /// Whether the property is false in a state that is listed.
    pub has_violation: bool,
    task: &'a Task,
    states: Vec<AnyState>,
    numbers: HashMap<AnyState, usize>,
    /// The successors of each state that is listed.
    successors: HashMap<usize, Vec<usize>>,
}

impl<'a> Graph<'a> {
    pub fn whole(task: &'a Task) -> Self {
        let graph = Self::breadth_first(task, usize::MAX);
        let transitions: usize = graph.successors.values().map(Vec::len).sum();
        assert_eq!((task.states(), task.transitions()), (Ok(graph.states.len() as u64), Ok(transitions as u64)));
        graph
    }

    /// Every state in it is reached through states in it, so a violation in it is one in the prompt's graph too.
    pub fn sample(task: &'a Task) -> Self {
        let mut graph = Self::breadth_first(task, NEAREST_STATES);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..WALKS {
            (0..WALK_STEPS).try_fold(0, |state, _| random.choice(graph.list(state)).copied());
        }
        graph
    }

    fn breadth_first(task: &'a Task, most_states: usize) -> Self {
        let (text, states, numbers, successors) = Default::default();
        let mut graph = Graph { text, has_violation: false, task, states, numbers, successors };
        let mut next = graph.number(task.model().initial_states().unwrap().remove(0));
        while next < graph.states.len().min(most_states) {
            graph.list(next);
            next += 1;
        }
        graph
    }

    fn number(&mut self, state: AnyState) -> usize {
        *self.numbers.entry(state).or_insert_with_key(|state| {
            writeln!(self.text, "{}", serde_json::to_string(&self.task.model().view(state)).unwrap()).unwrap();
            self.states.push(state.clone());
            self.states.len() - 1
        })
    }

    /// Writes what the model makes of a state, unless that is written already, and returns its successors.
    fn list(&mut self, number: usize) -> &[usize] {
        if !self.successors.contains_key(&number) {
            let (model, state) = (self.task.model(), &self.states[number]);
            let is_satisfied = model.satisfies(state, &self.task.facts().property).unwrap();
            let steps = model.successors(state).unwrap();
            let successors: Vec<_> = steps.into_iter().map(|(_, next)| self.number(next)).collect();
            writeln!(self.text, "{}", json!([number, is_satisfied, successors])).unwrap();
            self.has_violation |= !is_satisfied;
            self.successors.insert(number, successors);
        }
        &self.successors[&number]
    }
}
