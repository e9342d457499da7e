//! A breadth-first search of unpacked values, which shares no code with statepack's.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::rc::Rc;

use statepack::{PropertyKind, Verdict};

use crate::domain::Domain;
use crate::faults::catch;
use crate::outcome::{Limits, Outcome, is_about_runs};
use crate::runs::{Action, Edge, Run, has_fair_run};

/// Takes the number of a rule, its action if it is fair, its guard and its body, for one choice of arguments.
pub type Instances<'a, M> = dyn FnMut(usize, &dyn Fn() -> Option<Action>, &dyn Fn() -> bool, &dyn Fn(&mut M)) + 'a;

/// Takes the number of a property and its method, for one choice of arguments.
pub type Checks<'a> = dyn FnMut(usize, &dyn Fn() -> bool) + 'a;

/// Takes the number of a property, and whether it allows a step to some state, or with `None` a start in this one.
pub type Steps<'a, M> = dyn FnMut(usize, &dyn Fn(Option<&M>) -> bool) + 'a;

/// A model as its generator describes it.
pub trait Naive: Domain + Copy + Default + Eq + Hash {
    /// How many rules it has.
    const RULES: usize;
    /// The kind of each property.
    const PROPERTIES: &[PropertyKind];
    /// Whether its rules only count, if the generator knows.
    const ONLY_COUNTS: Option<bool> = None;
    /// Whether it is searched with symmetry.
    const IS_SYMMETRIC: bool = false;

    /// The one of its renamings that a search with symmetry keeps.
    fn representative(self) -> Self {
        self
    }

    /// The initial states.
    fn initial() -> Vec<Self>;

    /// Whether it passes every constraint.
    fn is_within_constraints(&self) -> bool;

    /// Visits every rule with every choice of its arguments in this state.
    fn instances(&self, visit: &mut Instances<'_, Self>);

    /// Visits every property of single states with every choice of its arguments, in the same order in every state.
    fn checks(&self, visit: &mut Checks<'_>);

    /// The same for the properties of steps.
    fn steps(&self, visit: &mut Steps<'_, Self>);

    /// Visits every property of runs, with what this state may be in a run that breaks it.
    fn runs(&self, visit: &mut dyn FnMut(usize, Run));
}

/// What a parameter marked `#[from]` draws from these items.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut found = Vec::new();
    for item in items {
        if !found.contains(&item) {
            found.push(item);
        }
    }
    found
}

/// A search that has ended.
#[derive(Default)]
pub struct Search<M> {
    /// The states in the order that they were found, each with its depth. The first `expanded` were searched.
    states: Vec<(Rc<M>, usize)>,
    expanded: usize,
    numbers: HashMap<Rc<M>, usize>,
    predecessors: Vec<Vec<usize>>,
    /// The steps from each state, if a property is about runs.
    edges: Vec<Vec<Edge>>,
    firings: Vec<u64>,
    cut_off: u64,
    /// For a property and the position of one of its checks, the states that break it or that reach its goal.
    witnesses: BTreeMap<(usize, usize), Vec<usize>>,
    /// For a property, the fewest steps to a step that breaks it, or to a state beyond a constraint that does.
    refuted: BTreeMap<usize, usize>,
    /// The depth of each fault.
    faults: Vec<usize>,
    is_violated: bool,
}

impl<M: Naive> Search<M> {
    pub fn run(limits: Limits) -> Self {
        let mut search = Search { firings: vec![0; M::RULES], ..Self::default() };
        for state in M::initial() {
            assert!(state.fits(None), "the generator wrote an init that faults");
            search.check_step(&state, None, 0);
            if state.is_within_constraints() {
                search.add(state, 0);
            } else {
                search.check_beyond(&state, 0);
            }
        }
        while (search.expanded + 1..=limits.states).contains(&search.states.len()) {
            let level = search.expanded..search.states.len();
            search.expanded = level.end;
            for number in level {
                let is_dead_end = search.expand(number, limits);
                search.check(number, is_dead_end);
            }
            if !limits.keep_going && (search.is_violated || !search.faults.is_empty()) {
                break;
            }
        }
        search
    }

    pub fn faults(&self) -> usize {
        self.faults.len()
    }

    /// About so many of the states, from all depths.
    pub fn sample(&self, count: usize) -> impl Iterator<Item = M> {
        self.states.iter().step_by(self.states.len().div_ceil(count)).map(|(state, _)| **state)
    }

    pub fn outcome(&self) -> Outcome {
        let is_whole = self.expanded == self.states.len() && self.faults.is_empty();
        let properties: Vec<_> = (0..M::PROPERTIES.len()).map(|property| self.judge(property, is_whole)).collect();
        let is_violated = !self.faults.is_empty() || properties.iter().any(|each| each.0 == Verdict::Violated);
        Outcome {
            verdict: match (is_violated, is_whole) {
                (true, _) => Verdict::Violated,
                (false, true) => Verdict::Holds,
                (false, false) => Verdict::Incomplete,
            },
            is_whole,
            states: self.expanded as u64,
            depth: self.states[self.expanded - 1].1 as u64,
            firings: self.firings.clone(),
            cut_off: self.cut_off,
            properties,
            fault: self.faults.iter().min().copied(),
        }
    }

    fn add(&mut self, state: M, depth: usize) -> usize {
        let state = state.representative();
        if let Some(&number) = self.numbers.get(&state) {
            return number;
        }
        let state = Rc::new(state);
        self.numbers.insert(Rc::clone(&state), self.states.len());
        self.states.push((state, depth));
        self.predecessors.push(Vec::new());
        self.edges.push(Vec::new());
        self.states.len() - 1
    }

    /// Returns whether no instance is enabled or faults.
    fn expand(&mut self, number: usize, limits: Limits) -> bool {
        let ((state, depth), mut is_dead_end) = (self.states[number].clone(), true);
        state.instances(&mut |rule, action, guard, body| {
            let is_enabled = catch(guard);
            if is_enabled == Some(false) {
                return;
            }
            is_dead_end = false;
            let mut next = *state;
            if is_enabled.is_none() || catch(|| body(&mut next)).is_none() || !next.fits(None) {
                return self.faults.push(depth);
            }
            self.firings[rule] += 1;
            if next == *state {
                return;
            }
            self.check_step(&state, Some(&next), depth + 1);
            let mut target = None;
            if !next.is_within_constraints() {
                self.cut_off += 1;
                self.check_beyond(&next, depth + 1);
            } else if self.states.len() <= limits.states {
                // One state too many is enough to show that the next level is beyond the limit.
                let successor = self.add(next, depth + 1);
                self.predecessors[successor].push(number);
                target = Some(successor);
            }
            if M::PROPERTIES.iter().any(|&kind| is_about_runs(kind)) {
                self.edges[number].push(Edge { action: action(), target });
            }
        });
        is_dead_end
    }

    fn check_step(&mut self, state: &M, next: Option<&M>, steps: usize) {
        state.steps(&mut |property, allows| {
            if !allows(next) {
                self.refute(property, steps);
            }
        });
    }

    /// Checks a state that fails a constraint.
    fn check_beyond(&mut self, state: &M, steps: usize) {
        state.checks(&mut |property, method| match (M::PROPERTIES[property] == PropertyKind::Always)
            .then(|| catch(method))
        {
            Some(None) => self.faults.push(steps),
            Some(Some(false)) => self.refute(property, steps),
            _ => {}
        });
    }

    /// The search is breadth-first, so the first such finding is the nearest.
    fn refute(&mut self, property: usize, steps: usize) {
        self.refuted.entry(property).or_insert(steps);
        self.is_violated = true;
    }

    fn check(&mut self, number: usize, is_dead_end: bool) {
        let ((state, depth), mut position) = (&self.states[number], 0);
        state.checks(&mut |property, method| {
            let (kind, witnesses) = (M::PROPERTIES[property], self.witnesses.entry((property, position)).or_default());
            position += 1;
            if kind == PropertyKind::Terminal && !is_dead_end {
                return;
            }
            let is_goal = matches!(kind, PropertyKind::Sometimes | PropertyKind::Recoverable);
            match catch(method) {
                None => self.faults.push(*depth),
                Some(value) if value == is_goal => {
                    witnesses.push(number);
                    self.is_violated |= !is_goal;
                }
                Some(_) => {}
            }
        });
    }

    fn judge(&self, property: usize, is_whole: bool) -> (Verdict, Option<usize>) {
        let checks = self.witnesses.range((property, 0)..(property + 1, 0)).map(|(_, witnesses)| witnesses);
        let depth = |number: usize| self.states[number].1;
        let nearest = checks.clone().flatten().min().copied().map(depth);
        let nearest = nearest.into_iter().chain(self.refuted.get(&property).copied()).min();
        let kind = M::PROPERTIES[property];
        let is_safety =
            matches!(kind, PropertyKind::Always | PropertyKind::Terminal | PropertyKind::Step | PropertyKind::Refines);
        match kind {
            _ if is_safety && nearest.is_some() => (Verdict::Violated, nearest),
            PropertyKind::Sometimes if checks.clone().all(|found| !found.is_empty()) => (Verdict::Holds, nearest),
            _ if !is_whole => (Verdict::Incomplete, None),
            _ if is_safety => (Verdict::Holds, None),
            _ if is_about_runs(kind) && self.has_run_that_breaks(property) => (Verdict::Violated, None),
            _ if is_about_runs(kind) => (Verdict::Holds, None),
            PropertyKind::Sometimes => (Verdict::Violated, None),
            PropertyKind::Recoverable => match checks.filter_map(|goals| self.first_without_path_to(goals)).min() {
                Some(lost) => (Verdict::Violated, Some(depth(lost))),
                None => (Verdict::Holds, None),
            },
            kind => panic!("the naive search cannot decide a property of the kind {kind:?}"),
        }
    }

    fn has_run_that_breaks(&self, property: usize) -> bool {
        let mut run = Vec::new();
        for (state, _) in &self.states {
            state.runs(&mut |number, part| run.extend((number == property).then_some(part)));
        }
        has_fair_run(&self.edges, &run)
    }

    fn first_without_path_to(&self, goals: &[usize]) -> Option<usize> {
        let (mut has_path, mut pending) = (vec![false; self.states.len()], goals.to_vec());
        while let Some(number) = pending.pop() {
            if !std::mem::replace(&mut has_path[number], true) {
                pending.extend(&self.predecessors[number]);
            }
        }
        has_path.iter().position(|has_path| !has_path)
    }
}
