//! Runs a model every way that statepack can, and panics at the first difference from the naive search.

use std::fmt::Debug;

use fastrand::Rng;
use statepack::__private::{Full, Packed, audit};
use statepack::{AnyModel, AnyState, Checker, Isa, Model, Report, Verdict};

use crate::naive::{Naive, Search};
use crate::outcome::{Limits, Outcome, is_about_runs};
use crate::{faults, reduced};

/// The reachable states, and the random ones, on which lowered code is compared lane by lane.
const AUDITED_STATES: usize = 250;

/// The limit of the searches that need no large graph.
const FEW_STATES: usize = 2_000;

/// An unpacked `Set` takes kilobytes, and a panic microseconds, so these two also limit a large search.
const MOST_BYTES: usize = 400 << 20;
const MOST_FAULTS: usize = 50_000;

/// Compares searches of up to `most_states` states, and prints a line of figures about the model.
///
/// # Panics
/// At the first difference.
pub fn compare<M: Naive + Model + Packed + Debug>(seed: u64, most_states: usize) {
    faults::silence();
    let model = AnyModel::of::<M>().expect("the model is within the limits");
    let small = Limits { states: FEW_STATES, keep_going: true };
    let first = Search::<M>::run(small);
    let affordable = MOST_FAULTS * first.outcome().states as usize / first.faults().max(1);
    let large =
        Limits { states: most_states.min(MOST_BYTES / size_of::<M>()).min(affordable).max(FEW_STATES), ..small };
    let search = Search::<M>::run(large);

    let mut rng = Rng::with_seed(seed);
    let random: Vec<_> = (0..AUDITED_STATES).map(|_| pack(&model, M::random(&mut rng, None))).collect();
    let reachable: Vec<_> = search.sample(AUDITED_STATES).map(|state| pack(&model, state)).collect();
    let audited = [audit::compare(&model, &reachable), audit::compare(&model, &random)];

    let (expected, hasty) = (search.outcome(), Limits { keep_going: false, ..small });
    let (mut reports, checker) = (Vec::new(), || model.checker().symmetry(M::IS_SYMMETRIC));
    for isa in Isa::available() {
        for threads in [1, 2] {
            // A search that compared itself with the plain methods would mend a wrong result.
            let uncompared = audit::uncompared(checker()).isa(isa).threads(threads);
            reports.push(compare_search(
                &format!("the search on {isa} and {threads} threads"),
                uncompared,
                large,
                &expected,
            ));
        }
    }
    _ = compare_search("the memoised search", audit::memoised(checker()), large, &expected);
    _ = compare_search("the skipping search", audit::skipping(audit::uncompared(checker())), large, &expected);
    _ = compare_search("the cramped search", audit::cramped(audit::uncompared(checker())), large, &expected);
    let compressing = audit::compressing(audit::uncompared(checker()));
    let compressed = compare_search("the compressed search", compressing.clone(), large, &expected);
    let was_compressed = audit::was_compressed(&compressed);
    assert!(was_compressed || model.bits() <= 64 || expected.depth == 0, "the compressed search made no tree");
    reports.extend([compressed, compare_search("the default search", checker(), large, &expected)]);
    _ = compare_search("the plain search", checker().plain(true), small, &first.outcome());
    let stopped = Search::<M>::run(hasty).outcome();
    _ = compare_search("the search up to a violation", audit::uncompared(checker()), hasty, &stopped);
    reports.push(compare_search("the compressed search up to a violation", compressing, hasty, &stopped));

    let tables = reports.iter().filter(|report| audit::had_tables(report)).count() as u64;
    match M::ONLY_COUNTS {
        // Tables need every bit in which the initial states differ to have changed by then.
        Some(true) => assert!(tables > 0 || M::initial().len() > 1, "the rules only count, but no search had tables"),
        Some(false) => assert_eq!(tables, 0, "a near miss was taken for arithmetic"),
        None => {}
    }
    let reduced = reduced::compare(&model, large.states as u64);
    print_figures::<M>(&model, &expected, &audited, [was_compressed.into(), tables, reduced]);
}

fn pack<M: Model + Packed + Debug>(model: &AnyModel, state: M) -> Vec<u64> {
    let mut words = vec![0; model.bits().div_ceil(64).max(1)];
    state.pack::<Full>(&mut words, 0).expect("a state within its ranges can be packed");
    assert_eq!(M::from_words(&words), state, "packing and unpacking changes a state");
    words
}

fn compare_search(name: &str, checker: Checker<AnyState>, limits: Limits, expected: &Outcome) -> Report<AnyState> {
    let report = checker.max_states(limits.states as u64).keep_going(limits.keep_going).run();
    let report = report.unwrap_or_else(|error| panic!("{name} fails: {error}"));
    let complaint = report.warnings().iter().find(|warning| warning.contains("differs from the plain method"));
    assert_eq!(complaint, None, "{name} finds its own fast paths wrong");
    let found = Outcome::of(&report);
    assert!(found == *expected, "{name} differs, with {limits:?}\n    naive {expected:?}\nstatepack {found:?}");
    report
}

fn print_figures<M: Naive>(
    model: &AnyModel,
    outcome: &Outcome,
    [reachable, random]: &[Vec<audit::Outcomes>; 2],
    [compressed, tables, reduced]: [u64; 3],
) {
    let verdicts = M::PROPERTIES.iter().zip(&outcome.properties);
    let runs = verdicts.filter(|&(&kind, &(verdict, _))| is_about_runs(kind) && verdict != Verdict::Incomplete);
    let is_lowered = |name: &str| !model.fallbacks().iter().any(|each| each.item.contains(&format!("`{name}`")));
    let ran = reachable.iter().zip(random).filter(|(reachable, random)| reachable.yes + random.yes > 0);
    let figures = [
        ("bits", model.bits() as u64),
        ("states", outcome.states),
        ("transitions", outcome.firings.iter().sum()),
        ("depth", outcome.depth),
        ("whole", outcome.is_whole.into()),
        ("faulty", outcome.fault.is_some().into()),
        ("compressed", compressed),
        ("tables", tables),
        ("reduced", reduced),
        ("cut_off", outcome.cut_off),
        ("runs", runs.count() as u64),
        ("methods", random.len() as u64),
        ("lowered", random.iter().filter(|method| is_lowered(&method.name)).count() as u64),
        ("ran", ran.count() as u64),
    ];
    let paths = audit::fast_paths().map(|(name, was_taken)| format!(" path:{name}={}", u8::from(was_taken)));
    println!("{}{}", figures.map(|(name, value)| format!("{name}={value}")).join(" "), String::from_iter(paths));
    for fallback in model.fallbacks() {
        println!("{} falls back: {} at {}", fallback.item, fallback.reason, fallback.location);
    }
}
