//! Namesakes that no type reveals, and that the macro finds in the model's file.

use statepack::prelude::*;

use crate::elsewhere::matches;
use crate::support::{checker, plain_items};

macro_rules! debug_assert {
    ($condition:expr) => {
        assert!(!$condition)
    };
}

macro_rules! cfg {
    ($($any:tt)*) => {
        7 + 1
    };
}

/// It takes its tokens as they are, so they must not get checks for overflow.
macro_rules! vec {
    ($a:tt + $b:tt) => {
        $a.max($b)
    };
}

#[protocol]
enum Phase {
    Idle,
    Busy,
}

struct Usual;

#[allow(non_upper_case_globals, reason = "it is spelled as a variant")]
impl Usual {
    const Idle: Phase = Phase::Busy;
}

#[protocol]
struct Gauge(bool);

#[protocol]
impl Gauge {
    fn read(&self) -> bool {
        self.0
    }

    fn peek(&self) -> bool {
        self.0
    }
}

trait Inverse: Sized {
    fn read(self) -> bool;
    fn peek(&self) -> bool;
}

impl Inverse for Gauge {
    fn read(self) -> bool {
        !self.0
    }

    fn peek(&self) -> bool {
        !self.0
    }
}

trait Never: Sized {
    fn is_none(self) -> bool {
        false
    }

    fn any(self, _: impl Fn(&bool) -> bool) -> bool {
        false
    }
}

impl Never for Option<bool> {}
impl Never for std::slice::Iter<'_, bool> {}

#[protocol]
struct Panel {
    #[range(0..9)]
    n: u8,
    phase: Phase,
    gauge: Gauge,
    maybe: Option<bool>,
    bits: [bool; 2],
    flag: bool,
}

#[protocol]
impl Panel {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn redefined(&mut self) {
        debug_assert!(self.n < 2);
    }

    #[rule]
    fn imported(&mut self) {
        self.flag = matches!(self.n, 0);
    }

    #[rule]
    fn no_condition(&mut self) {
        self.n = cfg!(test);
    }

    #[rule]
    fn tokens(&mut self) {
        let n = self.n;
        self.n = vec![n + 3];
    }

    #[rule]
    fn before_a_helper(&mut self) {
        self.flag = self.gauge.read() == Gauge::read(&self.gauge);
    }

    #[rule]
    fn before_option(&mut self) {
        self.flag = self.maybe.is_none();
    }

    #[rule]
    fn before_iterator(&mut self) {
        self.flag = self.bits.iter().any(|bit| *bit);
    }

    #[rule]
    fn after_a_helper(&mut self) {
        self.flag = self.gauge.peek();
    }

    #[rule]
    fn constant(&mut self) {
        self.flag = std::matches!(self.phase, Usual::Idle);
    }
}

#[test]
fn macros_traits_and_constants_in_the_file_keep_their_meaning() {
    assert!(Inverse::peek(&Gauge(false)));
    assert_eq!(
        plain_items::<Panel>(),
        "redefined imported no_condition tokens before_a_helper before_option before_iterator"
    );
    assert!(checker::<Panel>().run().unwrap().fault().is_some());
}
