//! `cfg` and `cfg_attr`. Here `test` always holds, and `not(test)` never does.

use statepack::AnyModel;
use statepack::prelude::*;

use crate::lowered_states;

#[protocol]
#[cfg_attr(test, derive(Default, PartialOrd))]
enum Phase {
    #[cfg(not(test))]
    Absent(Unheard),
    #[cfg_attr(not(test), default)]
    Early,
    #[cfg(true)]
    #[cfg_attr(test, cfg_attr(all(test, not(false)), default))]
    Late,
}

#[protocol]
struct Pair(
    #[cfg(not(test))] Unheard,
    #[cfg_attr(test, range(2..=3))]
    #[cfg_attr(not(test), range(0..=UNHEARD))]
    u8,
    #[cfg(test)] Phase,
);

#[protocol]
struct Shaped<#[cfg(not(test))] const UNUSED: usize> {
    pair: Pair,
    #[cfg(test)]
    #[cfg(not(test))]
    extra: bool,
}

#[protocol(branch_free)]
impl Shaped {
    #[cfg(not(test))]
    #[init]
    fn start() -> Unheard {}

    #[cfg_attr(test, init)]
    fn start() -> Self {
        Self::default()
    }

    #[cfg(not(test))]
    #[rule]
    fn jump(&mut self, #[range(0..=UNHEARD)] to: u8) {
        unheard(to);
    }

    #[cfg_attr(not(test), plain)]
    #[cfg_attr(test, rule(fair, when = Phase::Early < self.pair.1))]
    #[cfg_attr(not(test), rule)]
    fn set(
        &mut self,
        #[cfg(not(test))] unheard: Unheard,
        #[cfg_attr(test, range(3..=3))] to: u8,
        #[cfg_attr(test, from(Some(Phase::Early)))] phase: Phase,
    ) {
        self.pair = Pair(to, phase);
    }

    #[eventually]
    fn is_set(&self) -> bool {
        self.pair.0 == 3
    }
}

#[test]
fn fields_variants_marks_and_parameters_follow_their_conditions() {
    assert_eq!(Shaped::default(), Shaped { pair: Pair(2, Phase::Late) });
    assert_eq!(AnyModel::of::<Shaped>().unwrap().bits(), 2);
    assert_eq!(lowered_states::<Shaped>(), 2);
}

#[protocol]
struct Body {
    #[range(0..=20)]
    n: u8,
    fixed: bool,
}

#[protocol(branch_free)]
impl Body {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    fn stride(&self, #[cfg(not(test))] unheard: u8) -> u8 {
        #[cfg(test)]
        {
            2
        }
        #[cfg(not(test))]
        {
            1
        }
    }

    #[rule(when = self.n < 20)]
    fn step(&mut self) {
        let Body {
            n,
            #[cfg(not(test))]
            unheard,
            ..
        } = *self;
        #[cfg(not(test))]
        let n = 19;
        #[cfg(not(test))]
        panic!();
        let [more] = [
            #[cfg(not(test))]
            7,
            self.stride(
                #[cfg(not(test))]
                0,
            ),
        ];
        *self = match n {
            #[cfg(not(test))]
            0 => unheard(),
            #[cfg(test)]
            4 => Body {
                n: 20,
                #[cfg(not(test))]
                fixed: true,
                #[cfg(test)]
                fixed: false,
            },
            _ => Body { n: n + more, fixed: false },
        };
    }

    #[cfg(not(test))]
    fn fine(&self) -> bool {
        !self.fixed
    }

    #[cfg(test)]
    fn fine(&self) -> bool {
        self.n != 6
    }

    #[always]
    fn safe(&self) -> bool {
        self.fine()
    }
}

#[test]
fn conditions_within_a_body_are_lowered() {
    assert_eq!(lowered_states::<Body>(), [0, 2, 4, 20].len() as u64);
}

#[test]
fn vacuity_goes_by_the_helper_that_is_built() {
    assert!(!Checker::<Body>::new().run().unwrap().properties()[0].is_vacuous());
}

#[test]
fn a_condition_can_make_a_method_plain() {
    #[protocol]
    struct Flag(bool);

    #[protocol]
    impl Flag {
        #[init]
        fn start() -> Self {
            Flag(false)
        }

        #[rule]
        #[cfg_attr(test, plain)]
        fn raise(&mut self) {
            self.0 = true;
        }
    }

    assert_eq!(AnyModel::of::<Flag>().unwrap().fallbacks().len(), 1);
}

#[test]
fn a_model_whose_init_is_left_out_has_no_initial_state() {
    #[protocol]
    struct Unstarted(bool);

    #[protocol]
    impl Unstarted {
        #[cfg(not(test))]
        #[init]
        fn start() -> Self {
            Unstarted(false)
        }

        #[rule]
        fn raise(&mut self) {
            self.0 = true;
        }
    }

    assert!(matches!(Checker::<Unstarted>::new().run(), Err(Error::NoInitialState)));
}

/// A checkpoint holds this hash, so resolving conditions must not change it.
#[test]
fn the_source_hash_is_that_of_the_block_as_written() {
    #[protocol]
    struct Hashed(bool);

    #[protocol]
    impl Hashed {
        #[cfg(test)]
        #[init]
        fn begin() -> Self {
            Hashed(false)
        }

        #[cfg(not(test))]
        #[rule]
        fn lift(&mut self) {}
    }

    assert_eq!(Hashed::program().unwrap().outline().source_hash, 5_056_566_928_390_966_998);
}
