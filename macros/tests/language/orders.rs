//! `<` on tuples and `Option`s.

use statepack::prelude::*;

use crate::support::{assert_lowered, plain_items};

#[protocol]
#[derive(PartialOrd)]
enum Rank {
    High = 9,
    Low = -1,
}

#[protocol]
struct Ballots {
    #[range(-1..=1)]
    left: (i8, Option<i8>, Rank),
    #[range(-2..=0)]
    right: (i8, Option<i8>, Rank),
    owners: [Option<Id<2>>; 2],
    flags: [bool; 4],
}

#[protocol]
impl Ballots {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn tuples(&mut self) {
        let (left, right) = (self.left, self.right);
        self.flags = [left < right, left <= right, left > right, left >= right];
    }

    #[rule]
    fn options(&mut self) {
        let (left, right) = (self.left.1, self.right.1);
        self.flags = [left < right, left.as_ref() >= Some(&0), None < right, self.owners[0] <= self.owners[1]];
    }

    #[rule]
    fn built_in_place(&mut self) {
        let [a, b, c, d] = self.flags;
        self.flags[0] = (a, self.left.2) < (b, self.right.2);
        self.flags[1] = (a, (b, c), self.owners[0], d) > (b, (c, d), self.owners[1], a);
    }
}

#[test]
fn tuples_and_options_are_ordered_as_in_rust() {
    assert_lowered::<Ballots>("");
}

#[protocol]
enum Reversed {
    First,
    Last,
}

impl PartialOrd for Reversed {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        (*other as u8).partial_cmp(&(*self as u8))
    }
}

#[protocol]
struct Entries([(bool, Option<Reversed>); 2]);

#[protocol]
impl Entries {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[always]
    fn are_sorted(&self) -> bool {
        self.0[0] <= self.0[1]
    }
}

#[test]
fn a_part_with_an_order_of_its_own_falls_back() {
    assert_eq!(plain_items::<Entries>(), "are_sorted");
}
