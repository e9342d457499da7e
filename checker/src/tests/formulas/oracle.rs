//! Decides a formula on a small graph straight from the definitions.
//!
//! It guesses, in each state, which "until"s are true there. A run of such guesses is right if each agrees with the
//! next, and no goal is put off for ever. A "next" is guessed in the same way.

use std::collections::BTreeSet;

use super::claims::Claim;
use super::closure;
use super::graphs::{Action, Graph};
use crate::Fairness;

/// Whether some fair run violates a claim. `None` if the claim has too many guesses to try.
pub(super) fn is_violated(graph: &Graph, claim: &Claim) -> Option<bool> {
    let untils = Guess::of(claim, 0, 0).1.len();
    if untils > 5 {
        return None;
    }
    let nodes = (0..graph.facts.len()).flat_map(|state| (0..1 << untils).map(move |guesses| (state, guesses)));
    let nodes: Vec<_> = nodes.map(|(state, guesses)| (state, Guess::of(claim, graph.facts[state], guesses))).collect();
    let successors = |(state, (_, now)): &(usize, (bool, Vec<Guess>))| {
        let follows = |(next, (_, then)): &(usize, (bool, Vec<Guess>))| {
            (next == state && graph.may_stay(*state) || graph.steps(*state).any(|(_, to)| to == *next))
                && now.iter().zip(then).all(|(now, then)| now.agrees_with(then))
        };
        (0..nodes.len()).filter(|&next| follows(&nodes[next])).collect()
    };
    let successors: Vec<Vec<_>> = nodes.iter().map(successors).collect();
    let reach = closure(&successors);
    let starts = (0..nodes.len()).filter(|&node| graph.initial.contains(&nodes[node].0) && !nodes[node].1.0);
    let reached = (0..nodes.len()).filter(|&node| starts.clone().any(|start| reach[start][node]));

    // Each set of nodes is one to which a run might keep in the end.
    let mut sets = vec![reached.collect::<BTreeSet<_>>()];
    while let Some(set) = sets.pop() {
        let within = |from: usize| {
            successors[from].iter().copied().filter(|to| set.contains(&from) && set.contains(to)).collect()
        };
        let edges: Vec<Vec<_>> = (0..nodes.len()).map(within).collect();
        let reach = closure(&edges);
        let cycle = |&a: &usize| set.iter().copied().filter(|&b| reach[a][b] && reach[b][a]).collect();
        for cycle in set.iter().map(cycle).collect::<BTreeSet<BTreeSet<_>>>() {
            let inner = cycle.iter().flat_map(|&from| edges[from].iter().map(move |&to| (from, to)));
            let steps: Vec<_> =
                inner.filter(|(_, to)| cycle.contains(to)).map(|(a, b)| (nodes[a].0, nodes[b].0)).collect();
            let is_met = |k: usize| cycle.iter().map(|&node| &nodes[node].1.1[k]).any(Guess::owes_nothing);
            if steps.is_empty() || !(0..untils).all(is_met) {
                continue;
            }
            match starved(graph, &steps) {
                None => return Some(true),
                Some(action) => {
                    sets.push(cycle.into_iter().filter(|&node| !graph.enables(nodes[node].0, action)).collect());
                }
            }
        }
    }
    Some(false)
}

/// An action that a run wrongs if it takes just these steps again and again. A step from a state to itself stutters.
///
/// As in TLA+, a step is one of an action if the action could have taken it.
pub(super) fn starved(graph: &Graph, steps: &[(usize, usize)]) -> Option<Action> {
    graph.actions().find(|&action| {
        let takes = |&(from, to): &(usize, usize)| graph.steps(from).any(|step| step == (action, to));
        let mut enabled = steps.iter().map(|&(from, _)| graph.enables(from, action));
        !steps.iter().any(takes)
            && match action.fairness {
                Fairness::Unfair => false,
                Fairness::Weak => enabled.all(|is_enabled| is_enabled),
                Fairness::Strong => enabled.any(|is_enabled| is_enabled),
            }
    })
}

/// One "until" in one state, or one "next", whose operand is the goal.
struct Guess {
    is_next: bool,
    meanwhile: bool,
    goal: bool,
    is_true: bool,
}

impl Guess {
    /// The value of a claim, given some facts and a bit for each "until" in it.
    fn of(claim: &Claim, facts: u8, guesses: u64) -> (bool, Vec<Guess>) {
        let mut guesser = Guesser { facts, guesses, made: Vec::new() };
        (guesser.value(claim), guesser.made)
    }

    fn agrees_with(&self, then: &Guess) -> bool {
        self.is_true == if self.is_next { then.goal } else { self.goal || self.meanwhile && then.is_true }
    }

    fn owes_nothing(&self) -> bool {
        self.is_next || self.goal || !self.is_true
    }
}

struct Guesser {
    facts: u8,
    guesses: u64,
    made: Vec<Guess>,
}

impl Guesser {
    fn value(&mut self, claim: &Claim) -> bool {
        let values: Vec<_> = claim.parts().into_iter().map(|part| self.value(part)).collect();
        match claim {
            Claim::Fact(fact) => self.facts >> fact & 1 == 1,
            Claim::Not(_) => !values[0],
            Claim::All(_) => !values.contains(&false),
            Claim::Any(_) => values.contains(&true),
            Claim::Implies(..) => !values[0] || values[1],
            Claim::Next(_) => self.guess(true, true, values[0]),
            Claim::Until(..) => self.until(values[0], values[1]),
            Claim::Eventually(_) => self.until(true, values[0]),
            Claim::Always(_) => !self.until(true, !values[0]),
            Claim::LeadsTo(..) => {
                let is_answered = self.until(true, values[1]);
                !self.until(true, values[0] && !is_answered)
            }
        }
    }

    fn until(&mut self, meanwhile: bool, goal: bool) -> bool {
        self.guess(false, meanwhile, goal)
    }

    fn guess(&mut self, is_next: bool, meanwhile: bool, goal: bool) -> bool {
        let is_true = self.guesses >> self.made.len() & 1 == 1;
        self.made.push(Guess { is_next, meanwhile, goal, is_true });
        is_true
    }
}
