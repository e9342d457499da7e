//! Compares lowered code with the plain methods, for this project's tests.

use super::any_model::AnyModel;
use super::checker::Checker;
use crate::base::{Column, FastPath, Isa, LANES};
use crate::compare::{Difference, FastPaths, random_states};
use crate::dispatch::{Dispatcher, Preference, Settings};
use crate::program::{FAULT, Fallback, Footprint, NO, Program, Site, Tally, YES};
use crate::reduce::GuardDiagram;
use crate::state::encoding::Packed;

/// How often each outcome came up for one rule or property, so that a test can tell that it compared something.
#[derive(Clone, Debug, Default)]
pub struct Outcomes {
    pub name: String,
    pub no: usize,
    pub yes: usize,
    pub faults: usize,
    /// The times that lowered code handed a state to the plain method, which then did not fault.
    pub escapes: usize,
}

/// Runs every rule and property on these packed states, both ways and on each instruction set.
///
/// # Panics
/// At the first difference.
pub fn compare(model: &AnyModel, states: &[Vec<u64>]) -> Vec<Outcomes> {
    let (program, outline) = (&*model.program, model.program.outline());
    let rules = outline.rules.iter().map(|rule| (&rule.name, rule.instances.clone(), true));
    let properties = outline.properties.iter().map(|property| (&property.name, property.all_checks(), false));
    let compare_all = |(name, instances, is_rule): (&String, std::ops::Range<usize>, bool)| {
        let mut outcomes = Outcomes { name: name.clone(), ..Outcomes::default() };
        for instance in instances {
            states.chunks(LANES).for_each(|block| compare_block(program, is_rule, instance, block, &mut outcomes));
        }
        outcomes
    };
    let outcomes = rules.chain(properties).map(compare_all).collect();
    compare_footprints_and_diagrams(program, states);
    compare_runs_on_footprints(program, states);
    compare_plain_paths(model, states);
    outcomes
}

/// The same search without its comparison with the plain methods, which would hide a bug in lowered code from a test.
pub fn uncompared<M>(mut checker: Checker<M>) -> Checker<M> {
    checker.options.compares = false;
    checker.options.dispatch.preference = Preference::Lowered;
    checker
}

/// The same search with partial-order reduction, even where that saves little.
pub fn reducing<M>(mut checker: Checker<M>) -> Checker<M> {
    checker.options.tuning.forces_stubborn_sets = true;
    checker.reduce(true)
}

/// Every cause of the model's fallbacks.
pub fn causes(model: &AnyModel) -> Vec<Fallback> {
    model.program.outline().causes.iter().map(|(_, cause)| cause.clone()).collect()
}

/// The same search, which compresses states of over a word from the start, and often changes how.
pub fn compressing<M>(mut checker: Checker<M>) -> Checker<M> {
    let tuning = &mut checker.options.tuning;
    (tuning.forms.first_tree, tuning.forms.first_review, tuning.forms.is_restless) = (1, 1, true);
    (tuning.states_to_skip, tuning.forces_diagrams) = (0, true);
    checker
}

/// `compressing`, with roots so narrow that some states get none, and with no step that waits or is skipped.
pub fn cramped<M>(checker: Checker<M>) -> Checker<M> {
    let mut checker = compressing(checker);
    (checker.options.tuning.forms.inner_bits, checker.options.tuning.states_to_skip) = (10, 1 << 32);
    checker
}

/// The same search, which keeps its states whole, and skips steps and uses guard diagrams from the start.
pub fn skipping<M>(mut checker: Checker<M>) -> Checker<M> {
    let tuning = &mut checker.options.tuning;
    (tuning.forms.first_tree, tuning.states_to_skip, tuning.states_for_diagrams) = (u64::MAX, 0, 0);
    tuning.forces_diagrams = true;
    checker
}

/// Whether a search stored some level as the roots of a tree.
pub fn was_compressed<M>(report: &crate::verdict::Report<M>) -> bool {
    report.summary.was_compressed
}

/// Whether a search had tables to take the steps of some level.
pub fn had_tables<M>(report: &crate::verdict::Report<M>) -> bool {
    report.summary.had_tables
}

/// The name of each fast path, and whether this process has taken it. That needs the feature `test-coverage`.
pub fn fast_paths() -> impl Iterator<Item = (String, bool)> {
    FastPath::all().map(|path| (format!("{path:?}"), path.was_taken()))
}

/// Seeded random codes from all the values of a type.
pub fn random_codes<T: Packed>(seed: u64, count: usize) -> Vec<Vec<u64>> {
    random_states(&T::LAYOUT, seed).take(count).collect()
}

/// The packed states along seeded random runs, each of which starts again where it gets stuck or faults.
///
/// # Panics
/// If the model has no initial state.
pub fn walk(model: &AnyModel, steps: usize, mut below: impl FnMut(usize) -> usize) -> Vec<Vec<u64>> {
    let program = &*model.program;
    let initial = program.initial().expect("the inits do not fault");
    let next = |state: &Vec<u64>| {
        let moves: Vec<_> = program.steps(state).map(|(_, next)| next).collect();
        let choices = if moves.is_empty() { &initial } else { &moves };
        Some(choices[below(choices.len())].clone())
    };
    std::iter::successors(Some(initial[0].clone()), next).take(steps).collect()
}

/// Runs the comparison of a search, with a guard diagram for every guard or instance that is small enough.
fn compare_footprints_and_diagrams(program: &dyn Program, states: &[Vec<u64>]) {
    let (outline, isa) = (program.outline(), Isa::best());
    let footprints = program.footprints();
    let few = |bits: &Vec<usize>| bits.len() <= 12 && bits.iter().all(|&bit| bit < outline.bits);
    type Build<'a> = &'a dyn Fn(usize, &Footprint) -> Option<GuardDiagram>;
    let kinds: [Build; 3] = [
        &|instance, it| GuardDiagram::of_rule(program, isa, instance, &Some(it.bits()).filter(few)?),
        &|instance, it| GuardDiagram::of_guard(program, isa, instance, &Some(it.guard_bits()).filter(few)?),
        &|_, it| GuardDiagram::of_needed_bits(it, outline.bits),
    ];
    for kind in kinds {
        let diagram = |(instance, footprint): (usize, &Option<Footprint>)| kind(instance, footprint.as_ref()?);
        let diagrams: Vec<_> = footprints.iter().enumerate().map(diagram).collect();
        let fast = FastPaths { footprints, diagrams: &diagrams, ..FastPaths::lowered(program, isa, &[]) };
        assert_no_difference(fast, states);
    }
}

/// Runs each instance on few lanes and on many, with junk in the columns that its footprint leaves out.
fn compare_runs_on_footprints(program: &dyn Program, states: &[Vec<u64>]) {
    let (isa, junk) = (Isa::best(), vec![Column([0x9E37_79B9_7F4A_7C15; LANES]); program.outline().words()]);
    let mut from = junk.clone();
    let all_lanes = Column::load(&mut from, &states[..states.len().min(LANES)].concat());
    for (instance, footprint) in program.footprints().iter().enumerate() {
        let Some(footprint) = footprint else { continue };
        let (mut expected, mut expected_marks) = (junk.clone(), Column::ZERO);
        program.run_lowered(isa, Site::Instance(instance), all_lanes, &from, &mut expected, &mut expected_marks);
        let column = |k: usize| if footprint.touched()[k] == 0 { junk[k].clone() } else { from[k].clone() };
        let touched = Vec::from_iter((0..from.len()).map(column));
        for lanes in [all_lanes.min(5), all_lanes] {
            let (mut to, mut marks) = (junk.clone(), Column::ZERO);
            program.run_on_footprint(isa, instance, lanes, &touched, &mut to, &mut marks);
            assert_eq!(marks.0[..lanes], expected_marks.0[..lanes], "the marks of instance {instance}");
            for k in (0..to.len()).filter(|&k| footprint.written()[k] != 0) {
                let is_right = |lane: usize| marks.0[lane] > YES || to[k].0[lane] == expected[k].0[lane];
                assert!((0..lanes).all(is_right), "word {k} after instance {instance}");
            }
        }
    }
}

/// Runs that comparison with every method on memo tables and reused values, as if none were lowered.
fn compare_plain_paths(model: &AnyModel, states: &[Vec<u64>]) {
    let program = Dispatcher::new(&model.program, Settings { preference: Preference::Plain, is_profiled: false }, None);
    assert_no_difference(FastPaths::lowered(&*program, Isa::best(), &program.outline().properties), states);
}

fn assert_no_difference(fast: FastPaths, states: &[Vec<u64>]) {
    if let Some(Difference { culprit, site, state, .. }) = fast.compare(&states.concat()).first() {
        panic!("the {} of {site:?} is wrong in {}", culprit.name(), fast.program.view(state));
    }
}

/// The same search with every method on memo tables and reused values, and with no comparison.
pub fn memoised<M>(checker: Checker<M>) -> Checker<M> {
    let mut checker = uncompared(checker);
    checker.options.dispatch.preference = Preference::Plain;
    checker
}

fn compare_block(program: &dyn Program, is_rule: bool, instance: usize, block: &[Vec<u64>], outcomes: &mut Outcomes) {
    let plain = |state: &Vec<u64>| match is_rule {
        true => program.step(instance, state),
        false => program.holds(instance, state).map(|holds| holds.then(|| state.clone())),
    };
    let expected: Vec<_> = block.iter().map(plain).collect();
    let count = |wanted| expected.iter().filter(|outcome| mark(outcome) == wanted).count();
    // Unused lanes hold bits that need not be a state.
    let column = |word| Column(std::array::from_fn(|lane| block.get(lane).map_or(u64::MAX, |state| state[word])));
    let from: Vec<Column> = (0..program.outline().words()).map(column).collect();
    for isa in Isa::available() {
        let (mut to, mut marks) = (from.clone(), Column::ZERO);
        let Tally { yes, faulted, escaped } = match is_rule {
            true => program.fire(isa, instance, block.len(), &from, &mut to, &mut marks),
            false => program.test(isa, instance, block.len(), &from, &mut marks),
        };
        for (lane, (state, outcome)) in block.iter().zip(&expected).enumerate() {
            let next: Vec<u64> = to.iter().map(|column| column.0[lane]).collect();
            assert!(
                marks.0[lane] == mark(outcome)
                    && &next == outcome.as_ref().ok().and_then(Option::as_ref).unwrap_or(state),
                "instance {instance} of `{}` differs on {isa}\n   from {}\n  plain {:?}\nlowered {} with mark {}",
                outcomes.name,
                program.view(state),
                outcome.as_ref().map(|next| next.as_ref().map(|next| program.view(next).to_string())),
                program.view(&next),
                marks.0[lane],
            );
        }
        assert_eq!((yes, faulted), (count(YES), count(FAULT) > 0), "the tally of `{}` on {isa}", outcomes.name);
        outcomes.escapes += escaped - count(FAULT);
    }
    outcomes.no += count(NO);
    outcomes.yes += count(YES);
    outcomes.faults += count(FAULT);
}

fn mark(outcome: &Result<Option<Vec<u64>>, String>) -> u64 {
    outcome.as_ref().map_or(FAULT, |next| if next.is_some() { YES } else { NO })
}
