//! The whole graph of a candidate machine, with its shortest paths.

use super::states::States;
use super::tabled::Tabled;
use crate::models::{Compiled, Graph, Rules, Step};

/// A whole graph, numbered breadth first.
pub(super) struct Explored {
    pub graph: Graph<Tabled>,
    /// For each state, the one before it on a shortest path, and the rule between them.
    parents: Vec<(u32, u16)>,
}

impl Explored {
    /// None if the machine is malformed, faults, has too many states, or has a rule that never changes one.
    pub fn new(machine: Rules, most_states: usize) -> Option<Self> {
        let machine = Compiled::new(machine).ok()?;
        let mut has_fired = vec![false; machine.steps().len()];
        let mut graph = Graph::new(Tabled::new(machine)?, most_states / 2);
        let (mut parents, mut state) = (vec![(0, 0)], 0);
        while state < parents.len() {
            for step in graph.moves(state).ok()? {
                has_fired[usize::from(step.rule)] = true;
                if step.to as usize == parents.len() {
                    parents.push((state as u32, step.rule));
                }
            }
            if parents.len() > most_states {
                return None;
            }
            state += 1;
        }

        has_fired.iter().all(|&it| it).then_some(Explored { graph, parents })
    }

    pub fn size(&self) -> usize {
        self.parents.len()
    }

    /// How many states lie fewer than this many steps from the start.
    pub fn states_nearer_than(&self, steps: usize) -> usize {
        let next_level =
            |&end: &usize| (end < self.size()).then(|| self.parents.partition_point(|it| (it.0 as usize) < end));
        let ends = [0].into_iter().chain(std::iter::successors(Some(1), next_level));
        ends.take(steps.saturating_add(1)).last().unwrap_or(0)
    }

    pub fn machine(&self) -> &Compiled {
        self.graph.space.machine()
    }

    /// The states of this graph that a machine with one rule changed reaches without leaving it.
    pub fn kept_by(&mut self, edited: &Step, rule: usize) -> States {
        let (mut is_kept, mut queue) = (vec![false; self.size()], vec![0; self.size() + 1]);
        let (mut taken, mut queued) = (0, 1);
        is_kept[0] = true;
        while taken < queued {
            let state = queue[taken] as usize;
            taken += 1;
            // No branch here depends on the graph, as the processor could not predict one.
            let mut reach = |next: u32, is_step: bool| {
                queue[queued] = next;
                queued += usize::from(is_step & !is_kept[next as usize]);
                is_kept[next as usize] |= is_step;
            };
            let changed = edited.apply(self.graph.states()[state]).and_then(|next| self.graph.number(&next));
            reach(changed.unwrap_or(0), true);
            for step in self.graph.moves(state).expect("the graph is known") {
                reach(step.to, usize::from(step.rule) != rule);
            }
        }
        States::of(self.size(), |state| is_kept[state])
    }

    /// The rules of a shortest path to a state.
    pub fn rules_to(&self, state: usize) -> Vec<usize> {
        let mut rules = Vec::from_iter(self.path_back(state).map(|(_, rule)| rule));
        rules.reverse();
        rules
    }

    /// The steps of a shortest path to a state, from the last: each is a packed state and the rule that leaves it.
    pub fn path_back(&self, mut state: usize) -> impl Iterator<Item = (u64, usize)> {
        std::iter::from_fn(move || {
            let (parent, rule) = *self.parents.get(state).filter(|_| state > 0)?;
            state = parent as usize;
            Some((self.graph.states()[state], rule.into()))
        })
    }
}
