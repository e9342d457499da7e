//! Wide states, large sets, deep loops and many rules, which all build in a time that is in line with their source.

use statepack::AnyModel;
use statepack::prelude::*;

use crate::support::{assert_lowered, checker, plain_items};

/// Its cells take 60,000 bits, and many of them straddle two words.
#[protocol]
struct Tape {
    #[range(0..32)]
    cells: [u8; 12_000],
    #[range(0..12_000)]
    head: usize,
    #[range(0..32)]
    queue: Fifo<u8, 20>,
    #[range(0..4)]
    steps: u8,
}

#[protocol]
impl Tape {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.steps < 3)]
    fn mark(&mut self, #[range(0..2)] jump: usize) {
        self.cells[self.head] += 1;
        self.head = (7 * self.head + 5_001 * jump + 12) % 12_000;
        self.steps += 1;
    }

    #[rule(when = self.steps == 3 && self.queue.len() < 2)]
    fn copy(&mut self) {
        self.queue.push(self.cells[11_999].max(self.cells[12]));
    }

    #[always]
    fn some_cell_is_low(&self) -> bool {
        self.cells.iter().any(|&cell| cell < 2)
    }
}

#[protocol]
struct Copied([u64; 100], bool);

#[protocol]
impl Copied {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn word(&mut self) {
        self.0[99] = self.0[0];
        for word in &self.0 {
            self.1 ^= word % 2 == 1;
        }
    }

    #[rule]
    fn whole(&mut self) {
        let before = self.0;
        self.1 = before[1] < before[2];
    }
}

#[test]
fn a_very_wide_state_is_lowered() {
    assert_lowered::<Tape>("mark");
    assert_eq!(checker::<Tape>().run().unwrap().states(), 1 + 2 + 4 + 8 * 3);
}

#[test]
fn a_copy_of_most_of_a_very_wide_state_falls_back() {
    assert_eq!(plain_items::<Copied>(), "whole");
    assert!(AnyModel::of::<Copied>().unwrap().fallbacks()[0].reason.contains("a very wide state"));
}

#[protocol]
struct Crowd {
    #[range(0..8)]
    ages: [u8; 60],
    awake: ById<bool, 20>,
    known: Set<Id<20>>,
    #[range(0..=4)]
    count: u8,
}

#[protocol]
impl Crowd {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    fn has_twin(&self, i: usize) -> bool {
        (0..60).any(|j| i + 1 == j && self.ages[i] == self.ages[j] && self.ages[j] == 7)
    }

    #[rule]
    fn three_deep(&mut self) {
        self.count = 0;
        'all: for i in Id::all() {
            for j in self.known.iter() {
                for k in 0..5 {
                    if !self.awake[i] || i == j {
                        continue 'all;
                    } else if self.count == 4 {
                        break 'all;
                    }
                    self.count += u8::from(self.awake[j] && self.ages[k] == 0);
                }
            }
        }
    }

    #[always]
    fn all_pairs(&self) -> bool {
        (0..60).all(|i| (0..60).all(|j| i + 30 != j || self.ages[i] + self.ages[j] < 14))
    }

    #[always]
    fn through_a_helper(&self) -> bool {
        (0..60).any(|i| self.has_twin(i))
    }
}

#[test]
fn nested_loops_are_lowered() {
    assert_lowered::<Crowd>("");
}

#[protocol]
struct Mailbox {
    #[range(0..400)]
    held: Set<u16>,
    #[range(0..400)]
    other: Set<u16>,
    #[range(0..400)]
    last: u16,
}

#[protocol]
impl Mailbox {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.held.iter().any(|item| item == self.last))]
    fn first_after(&mut self) {
        self.last = self.held.iter().find(|&item| item > self.last).unwrap_or(0);
    }

    #[rule]
    fn last_before(&mut self) {
        self.last = self.held.iter().rev().find(|&item| item < self.last).unwrap_or(0);
    }

    #[rule]
    fn thin_out(&mut self) {
        let held = self.other;
        self.other.clear();
        for (position, item) in held.iter().enumerate().skip(1) {
            if position % 50 == 0 {
                self.other.insert(item);
            }
        }
        self.last = self.other.iter().map(|item| item / 8).sum::<u16>();
    }

    #[rule]
    fn nothing_held(&mut self) {
        self.held.clear();
        self.last = self.held.iter().count() as u16 + self.held.iter().max().unwrap_or(5);
    }
}

#[test]
fn a_large_set_is_scanned_by_its_members() {
    assert_lowered::<Mailbox>("");
}

#[protocol]
struct Net(#[range(0..=2)] [u8; 40]);

/// Writes a rule for each name, and one more. Each passes a token from one place to another.
macro_rules! net {
    ($($place:literal: $($name:ident)*;)*) => {
        #[protocol]
        impl Net {
            #[init]
            fn start() -> Self {
                Self::default()
            }

            #[rule]
            fn add(&mut self) {
                self.0[0] = 1;
            }

            $($(
                #[rule(when = self.0[$place] > 0 && self.0[39] < 2)]
                fn $name(&mut self) {
                    self.0[$place] -= 1;
                    self.0[39] += 1;
                }
            )*)*
        }
    };
}

net! {
    0: aa ab ac ad ae af ag ah ai aj ba bb bc bd be bf bg bh bi bj ca cb cc cd ce;
    13: cf cg ch ci cj da db dc dd de df dg dh di dj ea eb ec ed ee ef eg eh ei ej;
    31: fa fb fc fd fe ff fg fh fi fj ga gb gc gd ge gf gg gh gi gj ha hb hc hd he;
    32: hf hg hh hi hj ia ib ic id ie ig ih ii ij ik ja jb jc jd je jf jg jh ji jj;
}

#[test]
fn very_many_rules_are_lowered() {
    assert_lowered::<Net>("");
}

#[protocol]
struct Awkward {
    #[range(0..4)]
    rows: [[u8; 2]; 2],
    #[range(0..=6)]
    sum: u8,
}

#[protocol]
impl Awkward {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn point_elsewhere_within_a_loop(&mut self) {
        let (mut row, mut sum) = (&self.rows[0], 0);
        for &item in row.iter() {
            (sum, row) = (sum + item, &self.rows[1]);
        }
        self.sum = sum.max(row[0]);
    }

    #[rule]
    fn leave_long_loops_early(&mut self) {
        for i in 0..50_000u32 {
            for j in 0..50_000u32 {
                if j >= u32::from(self.rows[0][0]) {
                    break;
                }
            }
            if i >= u32::from(self.rows[1][1]) {
                self.sum = i as u8;
                break;
            }
        }
    }

    #[rule]
    fn explain_a_panic(&mut self) {
        assert!(self.sum < 7, "{}", self.description());
    }

    fn description(&self) -> String {
        format!("{self:?}")
    }
}

#[test]
fn a_loop_keeps_its_collection_and_may_be_left_long_before_its_end() {
    assert_lowered::<Awkward>("");
}
