//! Properties and rules that conditions leave with one name.

use statepack::AnyModel;
use statepack::prelude::*;

#[protocol]
struct Lamp {
    on: bool,
}

#[protocol]
impl Lamp {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(name = "switch", when = self.on)]
    fn off(&mut self) {
        self.on = false;
    }

    #[rule(name = "switch", when = !self.on)]
    fn on(&mut self) {
        self.on = true;
    }

    #[cfg(test)]
    #[sometimes(name = "safe")]
    fn weak(&self) -> bool {
        true
    }

    #[cfg(any(test, unix))]
    #[always(name = "safe")]
    fn strong(&self) -> bool {
        !self.on
    }
}

#[test]
fn the_worse_of_two_properties_gives_the_verdict_and_the_trace() {
    for checker in [Checker::<Lamp>::new().keep_going(true), Checker::<Lamp>::new().properties(["safe"])] {
        let report = checker.run().unwrap();
        assert_eq!((report.verdict(), report.verdict_of("safe")), (Verdict::Violated, Verdict::Violated));
        assert_eq!(report.trace("safe").unwrap().steps(), 1);
    }
}

#[test]
fn a_state_satisfies_a_name_only_if_it_satisfies_both() {
    let model = AnyModel::of::<Lamp>().unwrap();
    let dark = model.initial_states().unwrap().remove(0);
    let (_, lit) = model.successors(&dark).unwrap().remove(0);
    assert_eq!([&dark, &lit].map(|state| model.satisfies(state, "safe").unwrap()), [true, false]);
}
