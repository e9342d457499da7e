//! Compares searches with and without partial-order reduction.

use statepack::__private::audit;
use statepack::{AnyModel, AnyState, Isa, PropertyKind, Report, Verdict};

use crate::outcome::Outcome;

/// Checks the faults alone, and then each property that the reduction keeps. Returns how many searches left out a step.
pub fn compare(model: &AnyModel, most_states: u64) -> u64 {
    use PropertyKind::{Always, Sometimes, Terminal};
    let kept = model.properties().filter(|(_, kind)| matches!(kind, Always | Sometimes | Terminal));
    let choices = kept.map(|(name, _)| Some(name)).chain([None]);
    choices.filter(|&property| compare_one(model, property, most_states)).count() as u64
}

fn compare_one(model: &AnyModel, property: Option<&str>, most_states: u64) -> bool {
    let checker = model.checker().properties(property).keep_going(true).max_states(most_states);
    let reducing = audit::reducing(checker.clone());
    let portable = audit::uncompared(reducing.clone()).isa(Isa::available()[0]).threads(1);
    let [whole, reduced, again] = [checker, reducing, portable]
        .map(|checker| checker.run().unwrap_or_else(|error| panic!("a search of {property:?} fails: {error}")));
    assert_eq!(doubts(&reduced), doubts(&whole), "the reduced search of {property:?} has doubts");
    assert_eq!(Outcome::of(&again), Outcome::of(&reduced), "two reduced searches of {property:?} differ");
    assert!(whole.limit().is_some() || reduced.limit().is_none(), "the reduced graph of {property:?} is larger");
    for (complete, other) in [(&whole, &reduced), (&reduced, &whole)].into_iter().filter(|(it, _)| it.limit().is_none())
    {
        assert!(explains(complete, other), "reduction changes the verdict on {property:?}\n{whole}\n{reduced}");
    }
    reduced.limit().is_none() && reduced.transitions() != whole.transitions()
}

/// The warnings, but for those that depend on how far a search got and on which steps it saw cut off.
fn doubts(report: &Report<AnyState>) -> Vec<&String> {
    report.warnings().iter().filter(|warning| !warning.contains("is violated within the constraints")).collect()
}

/// Whether a search that ran to its end has found all that another has.
fn explains(complete: &Report<AnyState>, other: &Report<AnyState>) -> bool {
    let mut pairs = complete.properties().iter().zip(other.properties());
    (complete.fault().is_some() || other.fault().is_none())
        && pairs.all(|(own, other)| [own.verdict(), Verdict::Incomplete].contains(&other.verdict()))
}
