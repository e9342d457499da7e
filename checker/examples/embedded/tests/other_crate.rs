//! A `#[protocol]` type is a field like any other in another crate, where its helpers are lowered too.

use embedded::Workers;
use statepack::prelude::*;

#[protocol]
struct Racks([Workers<false>; 2]);

#[protocol(branch_free)]
impl Racks {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.0[rack].next_lock(0) == 0)]
    fn begin(&mut self, #[range(0..2)] rack: usize) {
        self.0[rack].take(0);
    }
}

#[test]
fn a_type_from_another_crate_is_lowered() {
    let report = Checker::<Racks>::new().run().unwrap();
    assert_eq!((report.verdict(), report.states(), report.transitions()), (Verdict::Holds, 4, 4));
}
