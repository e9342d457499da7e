//! What each property that a draft allows comes to in one machine.

use std::ops::{Range, RangeInclusive};

use super::explored::Explored;
use super::states::{Columns, States};
use crate::base::Random;
use crate::models::{Property, Style, Walker};
use crate::sets::generate::compose::Draft;

/// A property, as positions among a draft's premises and demands. It has one premise if the two are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Claim {
    pub premises: [usize; 2],
    pub demand: usize,
}

pub(super) struct Survey {
    pub explored: Explored,
    /// The states whose shortest paths have a length that is wanted.
    wanted: Range<usize>,
    /// Where each premise is true, and where each demand is false.
    premises: Vec<States>,
    failures: Vec<States>,
    walker: Walker,
    steps_walked: usize,
    walked: States,
}

impl Claim {
    fn has_one_premise(self) -> bool {
        self.premises[0] == self.premises[1]
    }

    pub fn property(self, draft: &Draft) -> Property {
        let [first, second] = self.premises.map(|premise| &draft.premises[premise]);
        let whenever = if self.has_one_premise() { first.clone() } else { format!("{first} and {second}") };
        let demand = &draft.demands[self.demand];
        Property { name: demand.name.clone(), whenever, require: demand.condition.clone() }
    }
}

impl Survey {
    pub fn new(draft: &Draft, explored: Explored, steps: &RangeInclusive<usize>, random: &mut Random) -> Self {
        let columns = Columns::new(explored.machine(), explored.graph.states());
        let [nearest, farthest] =
            [*steps.start(), steps.end().saturating_add(1)].map(|it| explored.states_nearer_than(it));
        Survey {
            wanted: nearest..farthest,
            premises: draft.premises.iter().map(|premise| columns.states(premise, true)).collect(),
            failures: draft.demands.iter().map(|demand| columns.states(&demand.condition, false)).collect(),
            walker: Walker::new(Random::named(&random.word().to_string())),
            steps_walked: 0,
            walked: States::of(explored.size(), |_| false),
            explored,
        }
    }

    /// Takes more walks, until they have this many steps in all.
    pub fn walk(&mut self, steps: usize) {
        if self.steps_walked < steps {
            let mut styles = [Style::Guided, Style::Guided, Style::Even].into_iter().cycle();
            while let Some(style) = styles.next().filter(|_| self.steps_walked < steps) {
                self.steps_walked +=
                    self.walker.walk(&mut self.explored.graph, style).expect("the graph is known").len();
            }
            self.walked = States::of(self.explored.size(), |state| self.walker.has_met(state));
        }
    }

    /// How many states are at least this many steps away, and were met by no walk.
    pub fn hidden_states(&self, steps: usize) -> usize {
        let far = self.explored.states_nearer_than(steps)..self.explored.size();
        far.filter(|&state| !self.walker.has_met(state)).count()
    }

    /// The claims that have a [flaw](Self::flaw) and would have none without one of their premises, each with its flaw.
    pub fn flawed_claims(&self) -> Vec<(usize, Claim)> {
        let plain = States::of(self.explored.size(), |state| state < self.wanted.start || self.walker.has_met(state));
        let together = |first| Vec::from_iter(self.premises.iter().map(|second| States::meet([first, second])));
        let together = Vec::from_iter(self.premises.iter().map(together));
        let (mut found, mut open) = (Vec::new(), Vec::new());
        for (demand, failure) in self.failures.iter().enumerate() {
            // The premises under which the demand fails in a plain state, and so needs another.
            open.clear();
            for (second, premise) in self.premises.iter().enumerate() {
                let plainly = States::words_in([failure, premise, &plain]);
                let mut firsts = match plainly.is_empty() {
                    true => vec![second],
                    false => Vec::from_iter(open.iter().copied().filter(|&first: &usize| together[second][first])),
                };
                open.extend((!plainly.is_empty()).then_some(second));
                firsts.retain(|&first| self.premises[first].first_among(&plainly).is_none());
                let failing = if firsts.is_empty() { continue } else { States::words_in([failure, premise]) };
                for first in firsts {
                    let nearest = self.premises[first].first_among(&failing).filter(|it| self.wanted.contains(it));
                    found.extend(nearest.map(|state| (state, Claim { premises: [first, second], demand })));
                }
            }
        }
        found
    }

    /// Whether a claim holds in some of the states, and is not vacuous there.
    pub fn keeps_within(&self, states: &States, claim: Claim) -> bool {
        let [first, second, _] = self.breaking(claim);
        !self.is_broken_in(states, claim) && States::meet([first, second, states])
    }

    /// The nearest state that breaks a claim, if it is as far away as is wanted, and no walk so far has broken the claim.
    pub fn flaw(&self, claim: Claim) -> Option<usize> {
        let nearest = States::first_in(self.breaking(claim)).filter(|state| self.wanted.contains(state));
        nearest.filter(|_| !self.is_broken_in(&self.walked, claim))
    }

    fn is_broken_in(&self, states: &States, claim: Claim) -> bool {
        let [first, second, failure] = self.breaking(claim);
        States::meet([first, second, failure, states])
    }

    /// Whether a claim holds, is not vacuous, and would not hold without one of its premises.
    pub fn keeps_tightly(&self, claim: Claim) -> bool {
        let [first, second, failure] = self.breaking(claim);
        let is_each_needed = || match claim.has_one_premise() {
            true => States::meet([failure]),
            false => States::meet([first, failure]) && States::meet([second, failure]),
        };
        !States::meet([first, second, failure]) && States::meet([first, second]) && is_each_needed()
    }

    /// A state breaks a claim if it is in all of these.
    fn breaking(&self, claim: Claim) -> [&States; 3] {
        [&self.premises[claim.premises[0]], &self.premises[claim.premises[1]], &self.failures[claim.demand]]
    }
}
