//! Namesakes from another file that the macro could take for those of std. None may give a wrong verdict.

use statepack::prelude::*;

use crate::elsewhere::{Crowded, Ring, Slots};
use crate::support::{checker, plain_items};

#[protocol]
struct Dial(u8);

#[protocol]
impl Dial {
    #[init]
    fn start() -> Self {
        Dial(250)
    }

    #[rule]
    fn fold(&mut self) {
        self.0 = self.0.abs();
    }
}

#[test]
fn a_method_that_std_lacks_for_the_type_is_the_users() {
    assert_eq!(plain_items::<Dial>(), "fold");
}

#[protocol]
struct Table([Option<bool>; 3]);

#[protocol]
impl Table {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn pick(&mut self, #[from(self.0.iter())] item: Option<bool>) {
        self.0[0] = item;
    }
}

#[test]
fn drawing_from_ones_own_iter_is_a_fault() {
    let report = Checker::<Table>::new().run().unwrap();
    assert!(report.fault().unwrap().message().contains("is not the collection's own"), "{report}");
}

#[protocol]
struct Queue(Fifo<bool, 3>);

#[protocol]
impl Queue {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.0.len() < 2)]
    fn push(&mut self) {
        self.0.push(true);
    }

    #[always]
    fn has_room(&self) -> bool {
        !self.0.is_full()
    }
}

#[test]
fn the_comparison_catches_a_trait_that_no_macro_can_see() {
    assert_eq!(checker::<Queue>().run().unwrap().verdict(), Verdict::Holds);
    let report = Checker::<Queue>::new().run().unwrap();
    assert_eq!(report.trace("has_room").unwrap().steps(), 2);
    assert!(report.warnings()[0].starts_with("the lowered code of property `has_room`"), "{report}");
}
