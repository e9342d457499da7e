//! Totals that show whether the models of a run tested anything.

use std::collections::BTreeMap;
use std::fmt;

use crate::family::Family;

/// A search makes guard diagrams once it has expanded this many states.
const STATES_FOR_DIAGRAMS: u64 = 1 << 15;

/// So many searches of a model are made to have tables whatever its size.
const FORCED_TABLES: u64 = 2;

/// A run of fewer models may miss a kind of model by chance.
const ENOUGH_MODELS: usize = 8;

/// The figures of each model that passed.
#[derive(Default)]
pub struct Summary(Vec<BTreeMap<String, u64>>);

impl Summary {
    /// Takes a line of `name=number` pairs.
    pub fn add(&mut self, line: &str) {
        let pairs = line.split_whitespace().filter_map(|pair| pair.split_once('='));
        self.0.push(pairs.filter_map(|(name, number)| Some((name.to_owned(), number.parse().ok()?))).collect());
    }

    /// Why the run proves too little, if it does.
    pub fn weakness(&self, family: Family) -> Option<String> {
        let is_most = |name| 4 * self.total(name) >= 3 * self.total("methods");
        let needs = [
            (is_most("lowered"), "over a quarter of the methods fell back"),
            (is_most("ran"), "over a quarter of the methods never fired or held"),
        ];
        let of_family: &[_] = match family {
            Family::Counting => &[
                (self.each("tables").any(|searches| searches > FORCED_TABLES), "no search made tables by itself"),
                (self.each("tables").any(|searches| searches == 0), "no model was a near miss"),
            ],
            Family::Symmetric => &[(self.total("whole") > 0, "no graph was searched whole")],
            Family::Mixed => &[
                (self.large_graphs() > 0, "no graph was large enough for guard diagrams"),
                (self.total("compressed") > 0, "no search stored its states in a tree"),
                (self.total("cut_off") > 0, "no constraint cut off a step"),
            ],
        };
        let unmet = needs.iter().chain(of_family).find(|(is_met, _)| !is_met).map(|&(_, reason)| reason.to_owned());
        let missed =
            Vec::from_iter(self.paths().filter(|&(path, models)| models == 0 && Family::of_path(path) == family));
        let missed = missed.first().map(|(path, _)| format!("no model took the fast path {path}"));
        unmet.or(missed).filter(|_| self.0.len() >= ENOUGH_MODELS)
    }

    /// Each fast path, and how many models took it.
    fn paths(&self) -> impl Iterator<Item = (&str, u64)> {
        let names = self.0.iter().take(1).flat_map(BTreeMap::keys);
        names.filter_map(|name| Some((name.strip_prefix("path:")?, self.total(name))))
    }

    fn each(&self, name: &str) -> impl Iterator<Item = u64> {
        self.0.iter().map(move |figures| figures[name])
    }

    fn total(&self, name: &str) -> u64 {
        self.each(name).sum()
    }

    fn large_graphs(&self) -> usize {
        self.each("states").filter(|&states| states >= STATES_FOR_DIAGRAMS).count()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Some(narrowest), Some(widest)) = (self.each("bits").min(), self.each("bits").max()) else { return Ok(()) };
        let [states, transitions, whole, faulty, methods, lowered, ran] =
            ["states", "transitions", "whole", "faulty", "methods", "lowered", "ran"].map(|name| self.total(name));
        let [compressed, cut_off, runs, reduced, tables] =
            ["compressed", "cut_off", "runs", "reduced", "tables"].map(|name| self.total(name));
        let (models, large) = (self.0.len(), self.large_graphs());
        let paths = Vec::from_iter(self.paths().map(|(path, models)| format!("{path} {models}"))).join(", ");
        writeln!(
            f,
            "{models} models of {narrowest} to {widest} bits agree on {states} states and {transitions} transitions.\n\
             {whole} were searched whole, {large} were large enough for guard diagrams, and {faulty} reach a fault.\n\
             {compressed} were stored in a tree, {cut_off} steps cut off, and {runs} liveness properties decided.\n\
             Partial-order reduction left out steps in {reduced} searches, and {tables} searches had tables.\n\
             Of their {methods} rules and properties, {lowered} were lowered, and {ran} fired or held somewhere.\n\
             So many models took each fast path: {paths}."
        )
    }
}

#[cfg(test)]
mod tests {
    use super::{ENOUGH_MODELS, Family, Summary};

    fn weakness(line: &str) -> Option<String> {
        let mut summary = Summary::default();
        (0..ENOUGH_MODELS).for_each(|_| summary.add(line));
        summary.weakness(Family::Mixed)
    }

    #[test]
    fn a_run_that_tests_little_is_refused() {
        assert_eq!(weakness("methods=8 lowered=6 ran=6 states=32768 compressed=1 cut_off=1"), None);
        assert!(weakness("methods=8 lowered=5 ran=6 states=32768 compressed=1 cut_off=1").is_some());
        assert!(weakness("methods=8 lowered=6 ran=5 states=32768 compressed=1 cut_off=1").is_some());
        assert!(weakness("methods=8 lowered=6 ran=6 states=32767 compressed=1 cut_off=1").is_some());
        assert!(weakness("methods=8 lowered=6 ran=6 states=32768 compressed=0 cut_off=1").is_some());
        assert!(weakness("methods=8 lowered=6 ran=6 states=32768 compressed=1 cut_off=0").is_some());
    }

    #[test]
    fn a_run_must_take_each_fast_path_of_its_own_family() {
        let with = |paths| weakness(&format!("methods=8 lowered=8 ran=8 states=32768 compressed=1 cut_off=1 {paths}"));
        assert_eq!(with("path:Subtree=1 path:TableBatch=0"), None);
        assert_eq!(with("path:Subtree=0 path:TableBatch=1").unwrap(), "no model took the fast path Subtree");
    }

    #[test]
    fn a_run_of_counting_models_needs_unforced_tables_and_a_near_miss() {
        let is_weak = |tables: [u64; 2]| {
            let mut summary = Summary::default();
            (0..ENOUGH_MODELS)
                .for_each(|k| summary.add(&format!("methods=8 lowered=8 ran=8 tables={}", tables[k % 2])));
            summary.weakness(Family::Counting).is_some()
        };
        assert_eq!([[0, 3], [0, 0], [0, 2], [3, 3]].map(is_weak), [false, true, true, true]);
    }
}
