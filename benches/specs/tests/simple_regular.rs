//! The algorithm of "Teaching Concurrency" over regular registers, as specified by Leslie Lamport.
//!
//! Ported from tlaplus/Examples: `TeachingConcurrency/SimpleRegular.tla` with `SimpleRegular.cfg`.

use statepack::prelude::*;

const N: usize = 8;

#[protocol]
enum Pc {
    BeginWrite,
    EndWrite,
    Read,
    Done,
}

#[protocol]
struct SimpleRegular {
    /// The values that a read of each register may return.
    #[range(0..=1)]
    x: [Set<u8>; N],
    #[range(0..=1)]
    y: [u8; N],
    pc: [Pc; N],
}

fn left(i: usize) -> usize {
    (i + N - 1) % N
}

#[protocol]
impl SimpleRegular {
    #[init]
    fn init() -> Self {
        Self { x: [Set::from_iter([0]); N], ..Self::default() }
    }

    fn all_done(&self) -> bool {
        self.pc.iter().all(|&pc| pc == Pc::Done)
    }

    #[rule(when = self.pc[i] == Pc::BeginWrite)]
    fn begin_write(&mut self, #[range(0..N)] i: usize) {
        self.x[i] = Set::from_iter([0, 1]);
        self.pc[i] = Pc::EndWrite;
    }

    #[rule(when = self.pc[i] == Pc::EndWrite)]
    fn end_write(&mut self, #[range(0..N)] i: usize) {
        self.x[i] = Set::from_iter([1]);
        self.pc[i] = Pc::Read;
    }

    #[rule(when = self.pc[i] == Pc::Read)]
    fn read(&mut self, #[range(0..N)] i: usize, #[from(self.x[left(i)])] value: u8) {
        self.y[i] = value;
        self.pc[i] = Pc::Done;
    }

    #[always]
    fn correct(&self) -> bool {
        !self.all_done() || self.y.contains(&1)
    }

    #[always]
    fn writes_settle(&self) -> bool {
        self.pc
            .iter()
            .zip(&self.x)
            .filter(|(pc, _)| matches!(pc, Pc::Read | Pc::Done))
            .all(|(_, x)| *x == Set::from_iter([1]))
    }

    #[terminal]
    fn no_deadlock(&self) -> bool {
        self.all_done()
    }
}

#[test]
fn matches_tlc() {
    let report = Checker::<SimpleRegular>::new().threads(1).run().unwrap();
    println!("states={}", report.states());
    report.assert_holds();
    assert_eq!(report.states(), 277_726);
}
