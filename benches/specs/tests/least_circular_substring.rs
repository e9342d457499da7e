//! Booth's algorithm for the least rotation of a string, as specified by Andrew Helwer.
//!
//! Ported from tlaplus/Examples: `LeastCircularSubstring/LeastCircularSubstring.tla` with
//! `MCLeastCircularSubstringMedium.cfg`. No count is published for these constants. With those of
//! `MCLeastCircularSubstringSmall.cfg`, two letters and a length of six, the port has the published 8,554 states.

use statepack::prelude::*;

const LETTERS: u8 = 3;
const MAX_LEN: usize = 8;

#[protocol]
enum Pc {
    L3,
    L5,
    L6,
    L7,
    L8,
    L9,
    L10,
    L11,
    L12,
    L13,
    L14,
    Lvr,
    Done,
}

#[protocol]
struct Booth {
    #[range(0..LETTERS)]
    text: [u8; MAX_LEN],
    #[range(0..=MAX_LEN)]
    n: usize,
    #[range(0..=2 * MAX_LEN)]
    failure: [Option<usize>; 2 * MAX_LEN + 1],
    #[range(0..=2 * MAX_LEN)]
    i: Option<usize>,
    #[range(1..=2 * MAX_LEN)]
    j: usize,
    #[range(0..=2 * MAX_LEN)]
    k: usize,
    pc: Pc,
}

fn rotation(text: &[u8], by: usize) -> Vec<u8> {
    let mut rotated = text.to_vec();
    rotated.rotate_left(by);
    rotated
}

#[protocol]
impl Booth {
    /// The places after the end of the text hold zero.
    #[init(when = text[n..].iter().all(|&letter| letter == 0))]
    fn init(#[range(0..=MAX_LEN)] n: usize, #[range(0..LETTERS)] text: [u8; MAX_LEN]) -> Self {
        Self { text, n, j: 1, ..Self::default() }
    }

    /// The spec's `i + 1`, where its `nil` is -1.
    fn matched(&self) -> usize {
        self.i.map_or(0, |i| i + 1)
    }

    fn letter(&self) -> u8 {
        self.text[self.j % self.n]
    }

    fn expected(&self) -> u8 {
        self.text[(self.k + self.matched()) % self.n]
    }

    #[rule(when = self.pc == Pc::L3)]
    fn l3(&mut self) {
        self.pc = if self.j < 2 * self.n { Pc::L5 } else { Pc::Done };
    }

    #[rule(when = self.pc == Pc::L5)]
    fn l5(&mut self) {
        self.i = self.failure[self.j - self.k - 1];
        self.pc = Pc::L6;
    }

    #[rule(when = self.pc == Pc::L6)]
    fn l6(&mut self) {
        self.pc = if self.letter() != self.expected() && self.i.is_some() { Pc::L7 } else { Pc::L10 };
    }

    #[rule(when = self.pc == Pc::L7)]
    fn l7(&mut self) {
        self.pc = if self.letter() < self.expected() { Pc::L8 } else { Pc::L9 };
    }

    #[rule(when = self.pc == Pc::L8)]
    fn l8(&mut self) {
        self.k = self.j - self.matched();
        self.pc = Pc::L9;
    }

    #[rule(when = self.pc == Pc::L9)]
    fn l9(&mut self) {
        self.i = self.failure[self.i.unwrap()];
        self.pc = Pc::L6;
    }

    #[rule(when = self.pc == Pc::L10)]
    fn l10(&mut self) {
        self.pc = if self.letter() != self.expected() && self.i.is_none() { Pc::L11 } else { Pc::L14 };
    }

    #[rule(when = self.pc == Pc::L11)]
    fn l11(&mut self) {
        self.pc = if self.letter() < self.expected() { Pc::L12 } else { Pc::L13 };
    }

    #[rule(when = self.pc == Pc::L12)]
    fn l12(&mut self) {
        self.k = self.j;
        self.pc = Pc::L13;
    }

    #[rule(when = self.pc == Pc::L13)]
    fn l13(&mut self) {
        self.failure[self.j - self.k] = None;
        self.pc = Pc::Lvr;
    }

    #[rule(when = self.pc == Pc::L14)]
    fn l14(&mut self) {
        self.failure[self.j - self.k] = Some(self.matched());
        self.pc = Pc::Lvr;
    }

    #[rule(when = self.pc == Pc::Lvr)]
    fn lvr(&mut self) {
        self.j += 1;
        self.pc = Pc::L3;
    }

    #[always]
    fn type_invariant(&self) -> bool {
        self.failure.iter().flatten().all(|&f| f <= 2 * self.n)
            && self.i.is_none_or(|i| i <= 2 * self.n)
            && (self.j <= 2 * self.n || self.j == 1)
            && (self.k < self.n || self.k == 0)
    }

    #[always]
    fn correctness(&self) -> bool {
        if self.pc != Pc::Done {
            return true;
        }
        let text = &self.text[..self.n];
        let found = rotation(text, self.k);
        (0..self.n).all(|shift| (&found, self.k) <= (&rotation(text, shift), shift))
    }

    #[terminal]
    fn no_deadlock(&self) -> bool {
        self.pc == Pc::Done
    }
}

#[test]
fn matches_tlc() {
    let report = Checker::<Booth>::new().threads(1).run().unwrap();
    println!("states={}", report.states());
    report.assert_holds();
    assert_eq!(report.states(), 1_007_232);
}
