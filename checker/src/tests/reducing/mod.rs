//! Partial-order reduction changes no verdict, and its reports depend on nothing but the model.

mod channels;
mod machines;
#[cfg(feature = "nets")]
mod nets;
mod options;
mod scripts;
mod surveys;

use crate::{AnyModel, Checker, Model, Report, Verdict};

type Check = Checker<Vec<u64>>;

/// It compares nothing with the plain methods, which would take most of its time and would mend a wrong result.
fn checker_of(model: &AnyModel) -> Check {
    let mut checker = Checker::of_program(Ok(model.program.clone()), <[u64]>::to_vec).keep_going(true).threads(1);
    checker.options.compares = false;
    checker
}

fn checker<M: Model>() -> Check {
    checker_of(&AnyModel::of::<M>().unwrap())
}

/// It reduces even where that saves little.
fn trusting(checker: &Check) -> Check {
    let mut checker = checker.clone().reduce(true);
    checker.options.tuning.forces_stubborn_sets = true;
    checker
}

/// The same, but it tests what it assumes.
fn testing(checker: &Check) -> Check {
    let mut checker = trusting(checker);
    checker.options.compares = true;
    checker
}

/// The verdict on each property, and whether anything faults.
fn verdicts(report: &Report<Vec<u64>>) -> (Vec<Verdict>, bool) {
    (report.properties().iter().map(|property| property.verdict()).collect(), report.fault().is_some())
}

/// Returns whether the reduction saved any states.
#[track_caller]
fn assert_keeps_verdicts(checker: &Check, reducing: fn(&Check) -> Check) -> bool {
    let [whole, reduced] = [checker.run().unwrap(), reducing(checker).run().unwrap()];
    assert_eq!(verdicts(&reduced), verdicts(&whole));
    assert_eq!((reduced.warnings(), reduced.is_order_reduced()), (whole.warnings(), true));
    assert!(reduced.states() <= whole.states());
    reduced.states() < whole.states()
}
