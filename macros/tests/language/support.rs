//! Random states from all of a type's values, reachable or not.

use statepack::__private::audit::{self, Outcomes};
use statepack::__private::{Full, Packed, width};
use statepack::{AnyModel, Checker, Model};

const STATES: usize = 300;

/// A search that would not repair a bug in lowered code, and so hide it.
pub fn checker<M: Model>() -> Checker<M> {
    audit::uncompared(Checker::new())
}

pub fn words<T: Packed>() -> Vec<u64> {
    vec![0; width::<T, Full>().div_ceil(64).max(1)]
}

pub fn pack<T: Packed>(value: &T) -> Vec<u64> {
    let mut words = words::<T>();
    value.pack::<Full>(&mut words, 0).unwrap();
    words
}

/// Valid codes, built from the layout and not by `pack`.
pub fn random_codes<T: Packed>(seed: u64) -> Vec<Vec<u64>> {
    audit::random_codes::<T>(seed, STATES)
}

pub fn compare<M: Model + Packed>() -> Vec<Outcomes> {
    let outcomes = audit::compare(&AnyModel::of::<M>().unwrap(), &random_codes::<M>(7));
    for each in &outcomes {
        assert!(each.yes > 0, "`{}` never ran to its end: {each:?}", each.name);
    }
    outcomes
}

/// Lowered code agrees with the plain methods and leaves them nothing but faults, which exactly these rules have.
#[track_caller]
pub fn assert_lowered<M: Model + Packed>(faulting: &str) {
    assert_eq!(AnyModel::of::<M>().unwrap().fallbacks(), []);
    let outcomes = compare::<M>();
    let named =
        |wanted: fn(&Outcomes) -> bool| outcomes.iter().filter(|o| wanted(o)).map(|o| &*o.name).collect::<Vec<_>>();
    assert_eq!(named(|each| each.escapes > 0), [""; 0], "these ran as plain Rust on some states");
    assert_eq!(named(|each| each.faults > 0), faulting.split_whitespace().collect::<Vec<_>>());
}

/// The methods that fall back, once lowered code is seen to agree with the plain methods.
pub fn plain_items<M: Model + Packed>() -> String {
    compare::<M>();
    let model = AnyModel::of::<M>().unwrap();
    let mut names: Vec<_> = model.fallbacks().iter().map(|fallback| fallback.item.split('`').nth(1).unwrap()).collect();
    names.dedup();
    names.join(" ")
}
