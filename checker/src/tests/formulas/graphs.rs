//! Small random graphs with every kind of fairness, and formulas about them.

use std::sync::Arc;

use fastrand::Rng;

use super::claims::{Claim, FACTS};
use crate::program::temporal::Formula;
use crate::program::{Grouping, Outline, Program, Property, Rule};
use crate::{Checker, Fairness, PropertyKind, Value};

const RULES: usize = 3;
/// Each rule has two parameters of one bit.
const INSTANCES: usize = 4;
const BITS: usize = 3;

#[derive(Clone)]
pub(super) struct Graph {
    outline: Outline,
    pub(super) initial: Vec<usize>,
    /// For each state.
    pub(super) facts: Vec<u8>,
    /// For each state, where each instance leads.
    pub(super) targets: Vec<Vec<Option<usize>>>,
    /// For each instance.
    actions: Vec<Action>,
    /// For each state, whether it passes the constraint.
    is_within: Vec<bool>,
    pub(super) claims: Vec<Claim>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Action {
    pub(super) fairness: Fairness,
    /// `None` for the group.
    rule: Option<usize>,
    arguments: usize,
}

impl Graph {
    pub(super) fn random(random: &mut Rng, claims: Vec<Claim>) -> Self {
        Self::of_size(random.usize(2..=7), random, claims)
    }

    /// With more than eight states, it can be checked only as a machine.
    pub(super) fn of_size(states: usize, random: &mut Rng, claims: Vec<Claim>) -> Self {
        let density = random.u8(2..6);
        let mut row =
            || (0..RULES * INSTANCES).map(|_| (random.u8(..16) < density).then(|| random.usize(..states))).collect();
        let targets = (0..states).map(|_| row()).collect();
        let property = |k: usize| Property::new(format!("f{k}"), PropertyKind::Temporal, k..k + 1);
        let mut graph = Graph {
            outline: Outline {
                properties: (0..claims.len()).map(property).collect(),
                ..Outline::new("graph".into(), BITS)
            },
            initial: (0..random.usize(1..=2)).collect(),
            facts: (0..states).map(|_| random.u8(..1 << FACTS)).collect(),
            targets,
            actions: Vec::new(),
            is_within: vec![true; states],
            claims,
        };
        let fairness = [Fairness::Unfair, Fairness::Weak, Fairness::Weak, Fairness::Strong, Fairness::Strong];
        let pers: [Option<&[usize]>; 4] = [None, Some(&[0]), Some(&[1]), Some(&[])];
        let of_group = (fairness[random.usize(1..5)], Grouping { group: Some("g"), per: pers[random.usize(1..4)] });
        for _ in 0..RULES {
            let alone = (fairness[random.usize(..5)], Grouping { group: None, per: pers[random.usize(..4)] });
            graph.add_rule(if random.u8(..3) == 0 { of_group } else { alone });
        }
        graph
    }

    /// With one initial state, and all steps in one action that is weakly fair or not fair.
    pub(super) fn with_one_action(mut self, is_fair: bool) -> Self {
        (self.outline.rules, self.actions, self.initial) = (Vec::new(), Vec::new(), vec![0]);
        let fair = (Fairness::Weak, Grouping { group: Some("g"), per: Some(&[]) });
        (0..RULES).for_each(|_| self.add_rule(if is_fair { fair } else { (Fairness::Unfair, Grouping::default()) }));
        self
    }

    /// With no fairness, and runs that never pause.
    pub(super) fn never_pausing(self) -> Self {
        let mut graph = Graph { initial: self.initial.clone(), ..self.with_one_action(false) };
        graph.outline.never_pauses = true;
        graph
    }

    pub(super) fn may_stay(&self, state: usize) -> bool {
        !self.outline.never_pauses || self.moves(state).next().is_none()
    }

    /// With a constraint that cuts off the last state, unless that is initial.
    pub(super) fn constrained(mut self) -> Self {
        let (last, check) = (self.facts.len() - 1, self.claims.len());
        self.is_within[last] = self.initial.contains(&last);
        self.outline.properties.push(Property::new("within".into(), PropertyKind::Constraint, check..check + 1));
        self
    }

    pub(super) fn checker(&self) -> Checker<Vec<u64>> {
        Checker::of_program(Ok(Arc::new(self.clone())), <[u64]>::to_vec).keep_going(true)
    }

    pub(super) fn actions(&self) -> impl Iterator<Item = Action> {
        self.actions.iter().copied()
    }

    /// The steps that count, and keep within the constraint.
    pub(super) fn steps(&self, state: usize) -> impl Iterator<Item = (Action, usize)> {
        self.moves(state).filter(|&(_, to)| self.is_within[to])
    }

    /// A step that the constraint cuts off counts too.
    pub(super) fn enables(&self, state: usize, action: Action) -> bool {
        self.moves(state).any(|step| step.0 == action)
    }

    fn moves(&self, state: usize) -> impl Iterator<Item = (Action, usize)> {
        self.actions()
            .zip(&self.targets[state])
            .filter_map(move |(action, to)| Some((action, to.filter(|&to| to != state || self.outline.never_pauses)?)))
    }

    fn add_rule(&mut self, (fairness, grouping): (Fairness, Grouping)) {
        let (rule, first) = (self.outline.rules.len(), self.actions.len());
        self.outline.rules.push(Rule { fairness, grouping, ..Rule::new(format!("r{rule}"), first..first + INSTANCES) });
        let told_apart = grouping.per.map_or(3, |per| per.iter().map(|position| 2 >> position).sum());
        let rule = grouping.group.is_none().then_some(rule);
        self.actions.extend((0..INSTANCES).map(|instance| Action { fairness, rule, arguments: instance & told_apart }));
    }
}

impl Program for Graph {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn initial(&self) -> Result<Vec<Vec<u64>>, String> {
        Ok(self.initial.iter().map(|&state| vec![state as u64]).collect())
    }

    fn step(&self, instance: usize, state: &[u64]) -> Result<Option<Vec<u64>>, String> {
        Ok(self.targets[state[0] as usize][instance].map(|to| vec![to as u64]))
    }

    fn holds(&self, check: usize, state: &[u64]) -> Result<bool, String> {
        Ok(check < self.claims.len() || self.is_within[state[0] as usize])
    }

    fn formula(&self, check: usize, state: &[u64]) -> Result<Formula, String> {
        Ok(self.claims[check].formula(self.facts[state[0] as usize]))
    }

    fn arguments(&self, instance: usize, _: &[u64]) -> Vec<Value> {
        vec![Value::Bool(instance & 2 != 0), Value::Bool(instance & 1 != 0)]
    }

    fn view(&self, state: &[u64]) -> Value {
        Value::Int(state[0].into())
    }
}
