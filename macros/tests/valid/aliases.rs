//! Signatures are judged by their types, and not by how those are spelled.

use statepack::prelude::*;

use crate::lowered_states;

type Holds = bool;
type Nothing = ();
type Me = Counter<3>;
type Count = usize;
type Exclusive<'a> = &'a mut Me;

#[protocol]
struct Counter<const N: usize> {
    #[range(0..=N)]
    n: Count,
}

#[protocol(branch_free)]
#[expect(clippy::needless_arbitrary_self_type, reason = "that spelling is under test")]
impl Counter<3> {
    #[init]
    fn start() -> Me {
        Self::default()
    }

    fn room(self: &Self) -> Count {
        3 - self.n
    }

    #[rule(when = by <= self.room())]
    fn add(self: &mut Self, #[range(2..=3)] by: Count) -> Nothing {
        self.n += by;
    }

    #[rule]
    fn reset(self: Exclusive<'_>) {
        self.n = 0;
    }

    #[always]
    fn never_one(self: &Me) -> Holds {
        self.n != 1
    }

    #[sometimes]
    fn full(&self) -> core::primitive::bool {
        self.room() == 0
    }
}

#[test]
fn aliases_and_typed_receivers_are_lowered() {
    assert_eq!(lowered_states::<Me>(), 3);
}

#[test]
fn an_alias_of_a_wide_parameter_without_a_range_is_explained() {
    #[protocol]
    struct Wide(bool);

    #[protocol]
    impl Wide {
        #[init]
        fn start(n: Count) -> Self {
            Wide(n > 0)
        }
    }

    let error = Checker::<Wide>::new().run().err().unwrap().to_string();
    assert!(error.contains("narrow its parameters with #[range(..)]"), "{error}");
}

#[test]
fn a_type_may_have_the_name_of_one_in_std() {
    type Vec<T> = Fifo<T, 2>;

    #[protocol]
    enum String {
        Plucked,
        Bowed,
    }

    #[protocol]
    struct Tune(Vec<String>);

    #[protocol]
    impl Tune {
        #[init]
        fn start() -> Self {
            Self::default()
        }

        #[rule(when = !self.0.is_full())]
        fn play(&mut self, string: String) {
            self.0.push(string);
        }
    }

    assert_eq!(Checker::<Tune>::new().run().unwrap().states(), 1 + 2 + 4);
}
