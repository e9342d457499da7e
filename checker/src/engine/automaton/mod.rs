//! Turns a temporal formula into an automaton of the runs that violate it.
//!
//! 1. `terms` negates the formula, pushes the negations to the leaves, and rewrites it to fewer temporal operators.
//! 2. `tableau` expands each set of terms into what must be true now and what is left for later (Couvreur, 1999).
//! 3. `simplify` drops the states that cannot accept, and merges those that behave alike.
//!
//! The result is a generalised Büchi automaton with marks on its edges. It reads the leaves of one state at each step,
//! and accepts a run that collects every mark again and again. `monitor` works out those leaves.

mod condition;
mod monitor;
mod simplify;
mod tableau;
mod terms;

pub(crate) use condition::Seen;
pub(crate) use monitor::{Evaluator, Monitor, check_next, check_size};

use crate::program::temporal::Shape;
use condition::{Condition, Cube};

/// State 0 is the initial one. There is none if no run can violate the formula.
#[derive(Clone)]
pub(crate) struct Automaton {
    states: Vec<State>,
    all_marks: u32,
    /// Marks that every edge has where the leaves meet a condition. Each saves doubling the edges for a `[]<>`.
    recurring: Vec<(u32, Condition)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Edge {
    pub(crate) to: usize,
    pub(crate) marks: u32,
}

impl Automaton {
    /// The error says which limit it exceeds, as in "needs an automaton of more than 1024 states".
    pub(crate) fn of_violations(shape: &Shape) -> Result<Self, String> {
        let mut terms = terms::Terms::default();
        let root = terms.of(shape, false);
        Ok(simplify::simplified(tableau::build(&terms, root)?))
    }

    /// A smaller one, which accepts the same runs among those whose leaves have only these values.
    pub(crate) fn given(&self, seen: Seen) -> Self {
        let mut automaton = self.clone();
        automaton.recurring.retain(|(_, condition)| condition.may_be_met(seen));
        automaton.states.iter_mut().for_each(|state| state.transitions.retain(|it| it.guard.may_be_met(seen)));
        simplify::simplified(automaton)
    }

    pub(crate) fn states(&self) -> usize {
        self.states.len()
    }

    /// One bit for each acceptance set. With none, every endless run accepts.
    pub(crate) fn all_marks(&self) -> u32 {
        self.all_marks
    }

    /// The edges that a state may take on reading these leaves, each to another state.
    ///
    /// Parallel edges are one with the marks of both, since a run that comes again and again can take them in turn.
    pub(crate) fn edges(&self, state: usize, leaves: u64) -> impl Iterator<Item = Edge> {
        let recurring = self.recurring.iter().filter(|(_, condition)| condition.is_met(leaves));
        let given = recurring.fold(0, |marks, (mark, _)| marks | mark);
        self.states[state].transitions.chunk_by(|a, b| a.to == b.to).filter_map(move |parallel| {
            let open = parallel.iter().filter(|transition| transition.guard.is_met(leaves));
            let marks = open.map(|transition| transition.marks).reduce(|a, b| a | b)?;
            Some(Edge { to: parallel[0].to, marks: marks | given })
        })
    }

    /// Whether a state accepts the run in which the leaves keep these values for ever.
    pub(crate) fn accepts_staying(&self, state: usize, leaves: u64) -> bool {
        self.states[state].staying.is_met(leaves)
    }

    /// The strongly connected component of a state, if a cycle in it may accept.
    pub(crate) fn component(&self, state: usize) -> Option<usize> {
        self.states[state].component
    }
}

#[derive(Clone)]
struct State {
    /// Sorted, so that those to one state lie together.
    transitions: Vec<Transition>,
    staying: Condition,
    component: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Transition {
    to: usize,
    guard: Cube,
    marks: u32,
}
