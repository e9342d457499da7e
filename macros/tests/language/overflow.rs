//! Overflow in a `#[protocol]` impl is a fault in every profile. These tests bite under `cargo test --release`.

use std::hint::black_box;
use std::num::Wrapping;
use std::panic::catch_unwind;

use statepack::prelude::*;

use crate::support::checker;

#[protocol]
struct Bytes {
    top: u8,
    bottom: i8,
}

type Byte = u8;
type Tiny = i8;

struct Limit<const N: usize>;

#[protocol]
impl<const N: usize> Limit<N> {
    fn below() -> &'static [usize] {
        &[N - 1]
    }
}

fn elsewhere(byte: u8) -> u8 {
    byte + 1
}

#[protocol]
impl Bytes {
    #[init]
    fn start() -> Self {
        Bytes { top: 255, bottom: -128 }
    }

    /// Overflows in the way that has this number, or for any other number in none.
    fn overflow(mut self, way: usize) {
        let (top, row) = (self.top, [self.top; 2]);
        match way {
            0 => _ = top + 1,
            1 => _ = &top * &top,
            2 => self.bottom -= 1,
            3 => _ = -self.bottom,
            4 => _ = self.bottom.abs(),
            5 => _ = top.pow(2),
            6 => _ = 1u8 << top,
            7 => self.top >>= self.bottom,
            8 => _ = row.iter().sum::<u8>(),
            9 => _ = row.into_iter().map(|byte| byte / 2).product::<u8>(),
            10 => assert!(top + 1 == 0),
            11 => _ = matches!(top, byte if byte + 1 == 0),
            12 => _ = vec![top + 1; 2],
            13 => _ = row.map(|byte| byte + 1),
            14 => _ = i8::abs(self.bottom),
            15 => _ = u8::pow(top, 2),
            16 => _ = Self::items(row).sum::<u8>(),
            17 => _ = Byte::pow(top, 2),
            18 => _ = <Tiny>::abs(self.bottom),
            19 => _ = (top / 2).pow(2),
            20 => _ = [self.bottom][Self::items(row).count() - 2].abs(),
            21 => [top][Self::items(row).count() - 2] += 1,
            22 => _ = Limit::<0>::below(),
            23 => _ = (self.bottom / 64).pow(8),
            _ => {
                assert_eq!((Wrapping(top) + Wrapping(1), f32::from(top) * 2.0), (Wrapping(0), 510.0));
                assert_eq!((String::from("a") + "b", top << 7, -(self.bottom + 1)), ("ab".into(), 128, 127));
                assert_eq!([self.bottom, 127, -1].iter().sum::<i8>(), -2);
                assert_eq!(((self.bottom / 64).pow(7), Limit::<1>::below()), (-128, &[0][..]));
            }
        }
    }

    fn items(row: [u8; 2]) -> impl Iterator<Item = u8> {
        row.into_iter()
    }

    #[rule(when = self.top == 255)]
    fn call_out(&mut self) {
        self.top = elsewhere(self.top);
    }

    #[always]
    fn passes_a_function(&self) -> bool {
        Some(self.top / 2).map(elsewhere) != Some(0)
    }

    #[always]
    fn passes_abs(&self) -> bool {
        Some(self.bottom / 2).map(i8::abs) != Some(-1)
    }

    #[always]
    fn sums_what_may_be_no_iterator(&self) -> bool {
        let total: u8 = Self::items([self.top, 0]).sum();
        total == self.top
    }

    #[always(plain)]
    fn names_only_variables(&self, flag: bool) -> bool {
        let top = self.top;
        matches!(Some(top), Some(byte) if byte == top || flag)
    }
}

#[test]
fn each_kind_of_overflow_panics() {
    let fine: Vec<usize> = (0..25).filter(|&way| catch_unwind(|| Bytes::start().overflow(way)).is_ok()).collect();
    assert_eq!(fine, [24]);
}

#[test]
fn overflow_elsewhere_is_a_fault_or_a_warning() {
    let hidden = catch_unwind(|| elsewhere(black_box(255))).is_ok();
    let report = checker::<Bytes>().run().unwrap();
    assert_eq!((report.fault().is_none(), report.warnings().len()), (hidden, usize::from(hidden)));
    let callers = "which `call_out`, `passes_a_function`, `passes_abs`, `sums_what_may_be_no_iterator` may call";
    assert!(report.warnings().iter().all(|warning| warning.contains(callers)), "{report}");
}

const TOP: u8 = 3;
static SHARED: u8 = 4;

/// It is not `Copy`, and its methods are named as those that get checks.
#[derive(Debug, PartialEq)]
struct Big(u32);

impl Big {
    fn abs(self) -> Big {
        self
    }

    fn pow(&mut self, exponent: u32) {
        self.0 = self.0.pow(exponent);
    }

    fn values(&self) -> Big {
        Big(self.0)
    }

    fn sum(self) -> u32 {
        self.0
    }
}

impl std::iter::Sum<u8> for Big {
    fn sum<I: Iterator<Item = u8>>(items: I) -> Big {
        Big(items.map(u32::from).sum())
    }
}

impl std::ops::AddAssign<u32> for Big {
    fn add_assign(&mut self, other: u32) {
        self.0 += other;
    }
}

struct Modular;

impl Modular {
    fn pow(base: u8, exponent: u32) -> u8 {
        base.wrapping_pow(exponent)
    }
}

struct Rewritten;

#[protocol]
impl Rewritten {
    fn promoted() -> (&'static [u8], Option<&'static u8>, impl Iterator<Item = &'static u8>, u8) {
        let table: &'static [u8] = &[TOP - 1, TOP + 1];
        let temporary = &(SHARED + 1);
        (table, Some(&(TOP * 2)), [TOP + 2].iter(), *temporary + u8::clone(&(SHARED + 2)))
    }

    fn namesakes() -> (Big, u32, Big, u8) {
        let mut big = Big(3);
        big.pow(2);
        let sum = big.values().sum();
        (big.abs(), sum, [200u8, 200].into_iter().sum(), Modular::pow(16, 2))
    }

    /// Each operand takes the next turn.
    fn order() -> ([u32; 2], [Big; 2]) {
        let (mut built_in, mut overloaded, mut turns) = ([5, 5], [Big(5), Big(5)], [0, 1, 0, 1].into_iter());
        built_in[turns.next().unwrap()] += turns.next().unwrap() as u32;
        overloaded[turns.next().unwrap()] += turns.next().unwrap() as u32;
        (built_in, overloaded)
    }
}

#[test]
fn the_checks_change_nothing_else() {
    let (table, option, mut items, sum) = Rewritten::promoted();
    assert_eq!((table, option, items.next(), sum), (&[2, 4][..], Some(&6), Some(&5), 11));
    assert_eq!(Rewritten::namesakes(), (Big(9), 9, Big(400), 0));
    assert_eq!(Rewritten::order(), ([5, 5], [Big(6), Big(5)]));
}
