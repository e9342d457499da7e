//! Compares lowered code with the plain methods, for this project's tests.

use crate::program::{Column, FAULT, LANES, NO, Program, Tally, YES};
use crate::sieve::{Planes, Sieve, Values};
use crate::simd::LaneSet;
use crate::{AnyModel, Isa};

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
    check_independence(program, states);
    check_sieves(program, states);
    rules.chain(properties).map(compare_all).collect()
}

/// The packed states along seeded random runs, each of which starts again where it gets stuck or faults.
///
/// # Panics
/// If the model has no initial state.
pub fn walk(model: &AnyModel, steps: usize, mut below: impl FnMut(usize) -> usize) -> Vec<Vec<u64>> {
    let program = &*model.program;
    let initial = program.initial().expect("the inits do not fault");
    let next = |state: &Vec<u64>| {
        let moves = (0..program.outline().instances()).filter_map(|instance| program.step(instance, state).ok()?);
        let moves: Vec<_> = moves.filter(|next| next != state).collect();
        let choices = if moves.is_empty() { &initial } else { &moves };
        Some(choices[below(choices.len())].clone())
    };
    std::iter::successors(Some(initial[0].clone()), next).take(steps).collect()
}

/// Where footprints say that two instances are independent, neither may affect the other on the plain methods.
fn check_independence(program: &dyn Program, states: &[Vec<u64>]) {
    let footprints: Vec<_> = (0..program.outline().instances()).map_while(|i| program.footprint(i)).collect();
    let difference = |from: &[u64], outcome: Result<Option<Vec<u64>>, String>| {
        outcome.ok().map(|next| next.map(|next| next.iter().zip(from).map(|(new, old)| new ^ old).collect::<Vec<_>>()))
    };
    for (turn, state) in states.iter().enumerate() {
        // Each state tries one first instance, and the states together try them all.
        let enabled = |j: usize| Some((j, program.step(j, state).ok()??));
        let Some((j, after)) = (0..footprints.len()).map(|j| (j + turn) % footprints.len()).find_map(enabled) else {
            continue;
        };
        for i in (0..footprints.len()).filter(|&i| footprints[i].is_independent_of(&footprints[j])) {
            let (alone, second) =
                (difference(state, program.step(i, state)), difference(&after, program.step(i, &after)));
            assert_eq!(alone, second, "instance {j} affects instance {i} in {}", program.view(state));
        }
    }
}

/// A sieve must pass every state in which the plain method is enabled or faults, and be certain only where it is enabled.
fn check_sieves(program: &dyn Program, states: &[Vec<u64>]) {
    let (words, states) = (program.outline().words(), &states[..states.len().min(LANES)]);
    let (mut block, mut planes, mut values) = (vec![Column::ZERO; words], Planes::new(words), Values::new());
    Column::load(&mut block, &states.concat());
    planes.load(&block);
    let footprints = (0..program.outline().instances()).map_while(|i| Some((i, program.footprint(i)?)));
    let few = |bits: Vec<usize>| (bits.len() <= 12).then_some(bits);
    let sieves = footprints.flat_map(|(instance, footprint)| {
        let whole = few(footprint.bits()).and_then(|bits| Sieve::of_rule(program, Isa::best(), instance, &bits));
        let guard = few(footprint.guard_bits()).and_then(|bits| Sieve::of_guard(program, Isa::best(), instance, &bits));
        whole.into_iter().chain(guard).map(move |sieve| (instance, sieve))
    });
    for (instance, sieve) in sieves {
        for (lane, state) in states.iter().enumerate() {
            let sifted = sieve.sift(&planes, LaneSet::first(lane + 1).without(LaneSet::first(lane)), &mut values);
            let expected = if sifted.passing.is_empty() { NO } else { YES };
            let is_right = !sifted.is_certain || mark(&program.step(instance, state)) == expected;
            assert!(
                is_right && (sifted.is_certain || expected == YES),
                "the sieve of {instance} in {}",
                program.view(state)
            );
        }
    }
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
