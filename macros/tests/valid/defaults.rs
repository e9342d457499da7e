//! `#[default]`, and traits that are the user's own.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};

use statepack::prelude::*;

#[protocol]
#[derive(Default, PartialOrd)]
enum Level {
    Low,
    #[default]
    Middle,
    High,
}

#[protocol(own(Default, Debug, Hash))]
struct Fuel(#[range(0..=9)] u8);

impl Default for Fuel {
    fn default() -> Self {
        Fuel(2)
    }
}

impl fmt::Debug for Fuel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} litres", self.0)
    }
}

impl Hash for Fuel {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0 / 2).hash(state);
    }
}

#[derive(PartialOrd)]
#[protocol]
struct Above(bool);

#[protocol]
struct Car {
    levels: ById<Level, 2>,
    tank: (Fuel, bool),
}

#[protocol]
impl Car {
    #[init]
    fn start() -> Self {
        Car { levels: ById::from([Level::Low, Level::High]), tank: (Fuel(9), true) }
    }

    #[rule]
    fn reset(&mut self) {
        *self = Self::default();
    }

    #[rule(when = self.tank.0 == Fuel::default() && self.levels.iter().all(|level| *level == Level::default()))]
    fn drive(&mut self) {
        self.tank.0.0 -= 1;
    }

    #[sometimes]
    fn has_driven(&self) -> bool {
        self.tank.0.0 == 1 && self.levels.iter().all(|&level| Level::Low < level && level < Level::High)
    }
}

#[test]
fn a_default_reaches_through_other_types_and_ones_own_runs_as_plain_rust() {
    assert_eq!(Car::default(), Car { levels: ById::from([Level::Middle; 2]), tank: (Fuel(2), false) });
    let report = Checker::<Car>::new().run().unwrap();
    report.assert_holds();
    let plain: Vec<_> = report.fallbacks().iter().map(|fallback| &*fallback.item).collect();
    assert_eq!((report.states(), plain), (3, vec!["the body of `reset`", "the guard of `drive`"]));
}

#[test]
fn the_default_variant_keeps_its_code() {
    use statepack::__private::{Full, Packed};

    let mut words = [0];
    Level::Middle.pack::<Full>(&mut words, 0).unwrap();
    assert_eq!(words, [1]);
}

#[test]
fn own_traits_and_other_derives_above_are_used() {
    assert_eq!(format!("{:?}", Fuel(3)), "3 litres");
    let hasher = RandomState::new();
    assert_eq!(hasher.hash_one(Fuel(2)), hasher.hash_one(Fuel(3)));
    assert!(Above(false) < Above(true));
}

#[test]
fn a_default_that_singles_out_a_party_rules_out_symmetry() {
    #[protocol]
    enum Token {
        Lost,
        #[default]
        With(Id<2>),
    }

    #[protocol]
    struct Ring(Token);

    #[protocol]
    impl Ring {
        #[init]
        fn start() -> Self {
            Ring(Token::Lost)
        }

        #[rule]
        fn renew(&mut self) {
            self.0 = Token::default();
        }
    }

    let error = Checker::<Ring>::new().symmetry(true).run().err().unwrap().to_string();
    assert!(error.contains("singles out an `Id`"), "{error}");
}

#[test]
fn a_trait_that_only_shares_a_name_with_a_supplied_one_is_no_mistake() {
    trait Clone {
        const TWINS: u8;
    }

    #[protocol]
    struct Sheep;

    impl Clone for Sheep {
        const TWINS: u8 = 1;
    }

    assert_eq!(Sheep::TWINS, 1);
}
