//! A `#[range]` narrows the integers in a field and nothing beside them, wherever in a word they lie.

use statepack::Isa;
use statepack::prelude::*;

use crate::support::{assert_lowered, checker};

#[protocol]
#[derive(PartialOrd)]
enum Phase {
    Idle,
    Prepared,
    Done,
}

#[protocol]
struct Mixed {
    #[range(1..=3)]
    above: (u8, bool, Phase, Id<3>),
    #[range(-2..=1)]
    below: [Option<(Phase, i8, bool)>; 2],
    total: i8,
}

#[protocol(branch_free)]
impl Mixed {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn cast(&mut self) {
        self.total = self.above.1 as i8 + self.above.2 as i8 + self.above.3.index() as i8 + i8::from(self.above.1);
    }

    #[rule(when = self.above.2 < phase && self.above.3 <= to && self.above.1 < accepted)]
    fn order(&mut self, phase: Phase, to: Id<3>, accepted: bool) {
        self.above = (2, accepted, phase, to);
    }

    #[rule]
    fn drawn(&mut self, #[from(self.below[1])] item: (Phase, i8, bool)) {
        self.total = if item.0 >= Phase::Prepared { item.2 as i8 } else { item.1 };
    }

    #[rule]
    fn given(&mut self, #[range(5..7)] pair: (Phase, i8)) {
        self.total = pair.0 as i8 * pair.1;
    }
}

#[test]
fn a_range_leaves_a_bool_an_enum_and_an_id_beside_its_integer_alone() {
    assert_lowered::<Mixed>("");
}

/// Place 35 lies across two words. With AVX-512, LLVM 22 would compile a store to it into one that changes place 42.
#[protocol]
struct Net<const N: usize> {
    #[range(0..=256)]
    places: [u16; N],
}

#[protocol]
impl<const N: usize> Net<N> {
    #[init]
    fn start() -> Self {
        let mut net = Self::default();
        net.places[33] = 1;
        net
    }

    #[rule(when = self.places[33] >= 1)]
    fn pass(&mut self) {
        self.places[33] -= 1;
        self.places[35] += 1;
    }

    #[always]
    fn covered(&self) -> bool {
        self.places[35] == 0 || self.places[42] > 0
    }
}

#[test]
fn a_store_across_two_words_changes_no_other_field() {
    fn check<const N: usize>() {
        for isa in Isa::available() {
            let report = checker::<Net<N>>().isa(isa).run().unwrap();
            assert_eq!((report.verdict(), report.states()), (Verdict::Violated, 2), "{N} places on {isa}");
        }
    }
    check::<43>();
    check::<163>();
}
