//! A fragment from `macro_rules!` stays one expression, pattern or type.

#![deny(unused_parens)]

use statepack::prelude::*;

use crate::support::{assert_lowered, checker};

macro_rules! model {
    ($this:ident, $a:ident, $c:ident; $either:expr, $guard:expr, $sum:expr, $low:literal, $few:pat, $row:expr, $int:ty) => {
        #[protocol]
        struct Grouped {
            a: bool,
            b: bool,
            c: bool,
            #[range(0..=$sum * 2)]
            n: $int,
        }

        #[protocol]
        impl Grouped {
            #[init(when = $guard && !b)]
            fn start($a: bool, b: bool, $c: bool) -> Self {
                Self { a: $a, b, c: $c, n: 0 }
            }

            fn values(&$this) -> [$int; 6] {
                let bound = match $this.n {
                    few @ $few => few,
                    $low..=-1 => -1,
                    _ => 9,
                };
                assert!(!$either == !($this.a || $this.b));
                [(!$either).into(), $sum * 2, -$sum, $low.abs(), bound, matches!($this.n, _n @ $few).into()]
            }

            #[rule(when = !$either)]
            fn set(&mut $this, #[range(0..=$sum * 2)] n: $int, #[from([$sum * 2, $row[0]])] _drawn: $int) {
                $this.n = n;
                $this.b = _drawn == 6;
            }

            #[always]
            fn values_agree(&$this) -> bool {
                $this.values()[1] == 6
            }
        }
    };
}

model!(self, a, c; self.a || self.b, a || c, 1 + 2, -5i8, 1 | 2, &[4i8, 5], i8);

#[test]
fn fragments_keep_their_grouping() {
    assert_eq!(Grouped { a: false, b: true, c: false, n: 2 }.values(), [0, 6, -3, 5, 2, 1]);
    assert_lowered::<Grouped>("");
    // Three initial states. The one without `a` leads to seven numbers, with and without `b`.
    assert_eq!(checker::<Grouped>().run().unwrap().states(), 2 + 7 * 2);
}
