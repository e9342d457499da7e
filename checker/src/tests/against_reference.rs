//! Seeded random models give the same answers as a search too simple to be wrong.

use std::collections::HashSet;

use fastrand::Rng;

use super::counters::Counters;
use super::seeded;
use crate::program::Program;
use crate::store::Forms;
use crate::{Checker, Isa, PropertyKind, Report, Verdict};

const WIDTHS: [usize; 12] = [0, 2, 12, 21, 33, 47, 64, 65, 128, 190, 300, 4096];

/// Every level of the graph, where a step that faults leads nowhere.
fn reference_levels(model: &Counters) -> Vec<Vec<Vec<u64>>> {
    let mut seen = HashSet::new();
    let mut levels = Vec::new();
    let mut next = model.initial().unwrap();
    loop {
        next.retain(|state| seen.insert(state.clone()));
        if next.is_empty() {
            return levels;
        }
        let successors = next.iter().flat_map(|state| steps(model, state).flatten().flatten()).collect();
        levels.push(std::mem::replace(&mut next, successors));
    }
}

fn steps(model: &Counters, state: &[u64]) -> impl Iterator<Item = Result<Option<Vec<u64>>, String>> {
    (0..model.outline().instances()).map(move |instance| model.step(instance, state))
}

fn witness_depth(model: &Counters, levels: &[Vec<Vec<u64>>], check: usize) -> Option<usize> {
    let shows = |state: &Vec<u64>| match (model.outline().property_of(check).kind, model.holds(check, state).unwrap()) {
        (PropertyKind::Always, holds) => !holds,
        (PropertyKind::Sometimes, holds) => holds,
        (PropertyKind::Terminal, holds) => !holds && steps(model, state).all(|step| step == Ok(None)),
        _ => unreachable!("these models have no other kind"),
    };
    levels.iter().position(|level| level.iter().any(shows))
}

fn fault_depth(model: &Counters, levels: &[Vec<Vec<u64>>]) -> Option<usize> {
    levels.iter().position(|level| level.iter().any(|state| steps(model, state).any(|step| step.is_err())))
}

/// Checks a report that should have covered just the first `searched` levels.
fn assert_agrees(report: &Report<Vec<u64>>, model: &Counters, all_levels: &[Vec<Vec<u64>>], searched: usize) {
    let levels = &all_levels[..searched];
    let states = || levels.iter().flatten();
    assert_eq!(report.states(), states().count() as u64);
    assert_eq!(report.depth(), searched.saturating_sub(1) as u64);
    for (rule, (_, fired)) in model.outline().rules.iter().zip(report.firings()) {
        let enabled = |state: &Vec<u64>| rule.instances.clone().flat_map(|i| model.step(i, state)).flatten().count();
        assert_eq!(fired, states().map(enabled).sum::<usize>() as u64);
    }
    let fault = fault_depth(model, levels);
    assert_eq!(report.fault().map(|fault| fault.trace().steps()), fault);
    let is_whole = searched == all_levels.len() && fault.is_none();
    let mut overall = if is_whole { Verdict::Holds } else { Verdict::Incomplete };
    for property in &model.outline().properties {
        let depths: Vec<_> = property.checks.clone().filter_map(|check| witness_depth(model, levels, check)).collect();
        let nearest = depths.iter().min().copied();
        let expected = match (property.kind == PropertyKind::Sometimes, is_whole) {
            (true, _) if depths.len() == property.checks.len() => (Verdict::Holds, nearest),
            (true, true) => (Verdict::Violated, None),
            (false, _) if nearest.is_some() => (Verdict::Violated, nearest),
            (false, true) => (Verdict::Holds, None),
            (_, false) => (Verdict::Incomplete, None),
        };
        assert_eq!((report.verdict_of(&property.name), report.trace(&property.name).map(|t| t.steps())), expected);
        if expected.0 == Verdict::Violated || fault.is_some() {
            overall = Verdict::Violated;
        }
    }
    assert_eq!(report.verdict(), overall);
}

/// Lowers every threshold, so that a small graph is shared among threads, skipped in, and searched again for traces.
pub(super) fn strained(mut checker: Checker<Vec<u64>>, random: &mut Rng) -> Checker<Vec<u64>> {
    let tuning = &mut checker.options.tuning;
    tuning.states_a_thread = random.u64(1..20);
    tuning.states_to_skip = 0;
    tuning.blocks_to_pool = random.usize(..3);
    (tuning.states_for_diagrams, tuning.forces_diagrams) = (0, random.bool());
    tuning.batch_words = random.usize(1..40);
    tuning.first_history = random.usize(..100);
    tuning.later_history = random.usize(..2000);
    tuning.repeats_sweeps = random.bool();
    tuning.forms = Forms {
        first_review: 1 << random.u32(..10),
        first_tree: 1 << random.u32(..12),
        inner_bits: [64, 64, 10, 6][random.usize(..4)],
        tolerated_bytes: random.usize(..2) << 30,
        is_restless: random.bool(),
    };
    checker
}

pub(super) fn without_measurements(report: &Report<Vec<u64>>) -> serde_json::Value {
    let mut json = serde_json::to_value(report).unwrap();
    json.as_object_mut().unwrap().retain(|key, _| key != "seconds" && key != "peak_memory" && key != "members");
    json
}

fn for_random_models(seeds: std::ops::Range<u64>, mut test: impl FnMut(&Counters, &[Vec<Vec<u64>>], &mut Rng)) {
    for (seed, mut random) in seeded(seeds) {
        let model = Counters::random(WIDTHS[seed as usize % WIDTHS.len()], &mut random);
        test(&model, &reference_levels(&model), &mut random);
    }
}

#[test]
fn whole_graphs_agree_on_every_thread_count_and_instruction_set() {
    let (mut largest, mut verdicts) = (0, HashSet::new());
    for_random_models(0..120, |model, levels, random| {
        let checker = model.checker().keep_going(true);
        let plain = checker.run().unwrap();
        assert_agrees(&plain, model, levels, levels.len());
        for isa in Isa::available() {
            for threads in [1, 2, 3, 5] {
                let report = strained(checker.clone(), random).threads(threads).isa(isa).run().unwrap();
                assert_eq!(without_measurements(&report), without_measurements(&plain), "{threads} threads on {isa}");
            }
        }
        largest = largest.max(plain.states());
        verdicts.extend(plain.properties().iter().map(|property| (property.name().to_owned(), property.verdict())));
    });
    assert!(largest > 1000 && verdicts.len() == 9, "the models are too tame: {largest} states, {verdicts:?}");
}

#[test]
fn a_search_ends_with_the_level_of_its_first_failure() {
    for_random_models(200..320, |model, levels, random| {
        let checks =
            (0..model.outline().checks()).filter(|&c| model.outline().property_of(c).kind != PropertyKind::Sometimes);
        let first =
            checks.filter_map(|check| witness_depth(model, levels, check)).chain(fault_depth(model, levels)).min();
        let report = strained(model.checker(), random).threads(random.usize(1..=3)).run().unwrap();
        assert_agrees(&report, model, levels, first.map_or(levels.len(), |depth| depth + 1));
        assert_eq!(report.limit(), None);
    });
}

#[test]
fn limits_on_states_and_depth_keep_whole_levels() {
    for_random_models(400..520, |model, levels, random| {
        let checker = strained(model.checker(), random).keep_going(true).threads(random.usize(1..=3));
        let kept = random.usize(1..=levels.len());
        let states = levels[..kept].iter().map(Vec::len).sum::<usize>() as u64;
        for (checker, searched) in [
            (checker.clone().max_depth(kept as u64 - 1), kept),
            (checker.clone().max_states(states), kept),
            (checker.clone().max_states(states - 1), kept - 1),
        ] {
            let report = checker.run().unwrap();
            assert_agrees(&report, model, levels, searched);
            assert_eq!(report.limit().is_some(), searched < levels.len());
        }
    });
}

#[test]
fn running_out_of_memory_at_any_point_leaves_a_true_partial_report() {
    let mut cut_midway = 0;
    for_random_models(600..840, |model, levels, random| {
        let checker = strained(model.checker(), random).keep_going(true).threads(random.usize(1..=3));
        let needed = checker.run().unwrap().peak_memory();
        let report = checker.max_memory(random.u64(..needed)).run().unwrap();
        let searched = if report.states() == 0 { 0 } else { report.depth() as usize + 1 };
        assert_agrees(&report, model, levels, searched);
        cut_midway += usize::from(0 < searched && searched < levels.len());
    });
    assert!(cut_midway > 20, "only {cut_midway} searches ran out of memory midway");
}
