//! Operators, casts and methods on every integer type, at the ends of their ranges.

use statepack::prelude::*;

use crate::support::assert_lowered;

macro_rules! integers {
    ($($test:ident: $int:ident $unsigned:ident $(, $negative:ident)?;)*) => {$(
        #[test]
        fn $test() {
            #[protocol]
            struct Numbers {
                a: $int,
                b: $int,
                distance: $unsigned,
                maybe: Option<$int>,
                #[range(0..70)]
                by: u32,
            }

            #[protocol]
            impl Numbers {
                #[init]
                fn start() -> Self {
                    Self::default()
                }

                #[rule]
                fn checked(&mut self, #[range(0..7)] operator: u8) {
                    match operator {
                        0 => self.a += self.b,
                        1 => self.a -= self.b,
                        2 => self.a *= self.b,
                        3 => self.a /= self.b,
                        4 => self.a = self.a % self.b ^ self.a.rem_euclid(self.b) ^ self.a.div_euclid(self.b),
                        5 => self.a <<= self.by,
                        _ => self.a = self.a >> self.by,
                    }
                }

                #[rule]
                fn total(&mut self, #[range(0..7)] operator: u8) {
                    let (a, b) = (self.a, self.b);
                    (self.a, self.b) = match operator {
                        0 => (a.wrapping_add(b), a.wrapping_sub(b)),
                        1 => (a.wrapping_mul(b), a.wrapping_neg()),
                        2 => (a.wrapping_shl(self.by), a.wrapping_shr(self.by)),
                        3 => (a.saturating_add(b), a.saturating_sub(b)),
                        4 => (a.min(b), a.max(b)),
                        5 => (a & b | !a, a ^ $int::MAX),
                        _ => (a as u8 as $int ^ b as i16 as $int, (a as i64 >> 9) as $int ^ (b as u64 >> 3) as $int),
                    };
                    self.distance = a.abs_diff(b);
                    self.maybe = if operator < 3 { a.checked_add(b) } else { a.checked_sub(b) };
                    self.by = a.count_ones();
                }

                $(#[rule]
                fn $negative(&mut self, absolute: bool) {
                    self.a = if absolute { self.a.abs() } else { -self.a };
                })?

                #[always]
                fn compares(&self, #[range(0..5)] operator: u8) -> bool {
                    match operator {
                        0 => self.a < self.b,
                        1 => self.a >= self.b,
                        2 => (self.a <= 2) != (self.b > 1),
                        3 => (1..self.b).contains(&self.a),
                        _ => matches!(self.a, 0 | 2..=3 | $int::MAX),
                    }
                }
            }

            assert_lowered::<Numbers>(concat!("checked " $(, stringify!($negative))?));
        }
    )*};
}

integers! {
    u8_agrees: u8 u8;
    u32_agrees: u32 u32;
    u64_agrees: u64 u64;
    i8_agrees: i8 u8, negative;
    i32_agrees: i32 u32, negative;
    i64_agrees: i64 u64, negative;
}

#[protocol]
#[derive(PartialOrd, Ord)]
enum Level {
    Low = 7,
    Lowest = -3,
    High = 300,
}

const STEPS: [usize; 5] = [2, 0, 1, 4, 3];
const GRID: [[u8; 2]; 3] = [[1, 2], [3, 4], [5, 6]];

#[protocol]
struct Ranged<const N: usize> {
    #[range(-3..=4)]
    small: i16,
    #[range(1..=N)]
    count: u8,
    #[range(0..6)]
    index: usize,
    #[range(2..=9)]
    maybe: Option<u8>,
    level: Level,
    other: Level,
    flag: bool,
}

#[protocol]
impl<const N: usize> Ranged<N> {
    const TOP: u8 = N as u8;

    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn leave_the_range(&mut self, #[range(-2..=2)] by: i16) {
        self.small += by;
    }

    #[rule]
    fn move_between_ranges(&mut self) {
        self.maybe = Some(self.count);
    }

    #[rule(when = self.count < Self::TOP && self.maybe != Some(self.count))]
    fn stay_within(&mut self) {
        self.count += 1;
        self.small = (self.small + 3 + i16::from(self.flag)) % 8 - 3;
        self.index = usize::from(self.count) % 6;
    }

    #[rule]
    fn look_up(&mut self) {
        self.count = GRID[self.index / 2][self.index % 2].min(Self::TOP);
        self.index = STEPS[self.index];
    }

    #[rule]
    fn infer_from_far_away(&mut self) {
        let mut total = 250;
        for _ in 0..self.count {
            total += 2;
        }
        self.flag = Self::is_odd(total / 2);
    }

    fn is_odd(number: u8) -> bool {
        number % 2 == 1
    }

    #[rule]
    fn cast_literals(&mut self) {
        let wide: u64 = self.count.into();
        self.flag = (3_000_000_000 as u64 + wide) % 7 == (!0 as u64) % 7;
        self.flag ^= (self.level as u8 > 100) & (self.level < self.other) | (self.other as i32 == -3);
    }
}

#[test]
fn ranges_constants_and_inferred_types_agree() {
    assert_lowered::<Ranged<5>>("leave_the_range move_between_ranges look_up infer_from_far_away");
}
