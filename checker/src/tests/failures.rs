//! Even where no comparison sees a bug in lowered code, no trace is shown that the plain methods deny.

use fastrand::Rng;

use super::counters::Counters;
use crate::api::audit::uncompared;
use crate::prelude::*;
use crate::program::{Program, Site};

#[test]
fn lowered_code_that_disagrees_with_the_plain_methods_is_an_error() {
    let mut caught = 0;
    for seed in 0..40 {
        let mut model = Counters::random(12, &mut Rng::with_seed(seed));
        model.distort = |state| state[0] ^= 0b0101_0101_0101;
        match uncompared(model.checker()).keep_going(true).run() {
            Ok(report) => {
                for trace in report.properties().iter().filter_map(|property| property.trace()) {
                    for (from, to) in trace.states().zip(trace.states().skip(1)) {
                        assert!((0..model.outline().instances()).any(|i| model.step(i, &from) == Ok(Some(to.clone()))));
                    }
                }
            }
            Err(Error::Disagreement(_)) => caught += 1,
            Err(other) => panic!("{other}"),
        }
    }
    assert!(caught > 10, "only {caught} were caught");
}

#[test]
fn a_panicking_worker_ends_the_search_with_an_error() {
    let is_large = |model: &Counters| model.checker().keep_going(true).run().unwrap().states() > 1000;
    let mut model = (0..).map(|seed| Counters::random(12, &mut Rng::with_seed(seed))).find(is_large).unwrap();
    model.distort = |state| assert!(state[0] % 97 != 96, "planted");
    for threads in 1..=3 {
        let mut checker = model.checker().keep_going(true).threads(threads);
        checker.options.tuning.states_a_thread = 1;
        assert!(matches!(checker.run(), Err(Error::Panic(message)) if message.starts_with("planted")));
    }
}

#[test]
fn bits_that_are_no_state_fault_and_can_be_shown() {
    #[protocol]
    enum Light {
        Red,
        Amber,
        Green,
    }

    #[protocol]
    struct Road(Fifo<Light, 2>);

    #[protocol]
    impl Road {
        #[init]
        fn start() -> Self {
            Self::default()
        }

        #[rule]
        fn clear(&mut self) {
            self.0.clear();
        }
    }

    // The channel claims three items, and each is a fourth colour.
    let (program, invalid) = (Road::program().unwrap(), [0b11_1111]);
    assert!(program.step(0, &invalid).is_err());
    assert!(program.plain_runner(&invalid)(Site::Instance(0), 0).is_err());
    assert!(program.view(&invalid).to_string().contains("[3, 3, "));
}
