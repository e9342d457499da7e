//! Valid Rust that a macro without types could misread.

use statepack::prelude::*;

use crate::support::{checker, compare};

mod inner {
    use statepack::prelude::*;

    pub const LIMIT: u8 = 3;

    #[protocol]
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Default)]
    pub enum Kind {
        #[default]
        A,
        B,
        ACK,
    }

    #[protocol]
    pub struct Slot<const N: usize> {
        pub r#type: Kind,
        #[range(0..=LIMIT)]
        pub(crate) uses: u8,
        owner: Option<Id<N>>,
    }

    /// Named as methods of std are, with other meanings.
    #[protocol]
    impl<const N: usize> Slot<N> {
        pub const FRESH: Self = Slot { r#type: Kind::B, uses: 1, owner: None };

        pub fn new(owner: Id<N>) -> Self {
            Self { r#type: Kind::A, uses: 0, owner: Some(owner) }
        }

        pub fn len(&self) -> u8 {
            self.uses
        }

        pub fn take(&mut self, count: u8) -> bool {
            self.uses = count;
            self.owner.is_some()
        }

        pub fn sum(&self) -> u8 {
            self.uses * 2
        }

        pub fn min(&self) -> Kind {
            self.r#type
        }

        pub fn count(mut self) -> u8 {
            self.uses += 1;
            self.uses
        }

        pub const fn is_used(&self) -> bool {
            self.uses > 0
        }
    }
}

use inner::Slot;

type Count = u8;
type Pair = (Count, bool);

#[derive(Clone, Copy)]
enum Either<L, R> {
    Left(L),
    Right(R),
}

trait Halve {
    fn halved(self) -> Self;
}

impl Halve for u8 {
    fn halved(self) -> u8 {
        self / 2
    }
}

#[protocol]
struct Shelf<const N: usize, const STRICT: bool> {
    slots: ById<Slot<N>, N>,
    #[range(0..Self::TOP)]
    count: Count,
    #[range(0..4)]
    pair: Pair,
    #[range(0..4)]
    grid: [[u8; 2]; 2],
    kind: inner::Kind,
}

#[protocol]
impl<const N: usize, const STRICT: bool> Shelf<N, STRICT> {
    const TOP: u8 = 8;

    #[init]
    fn start() -> Self {
        Self::default()
    }

    fn pair(&self) -> Pair {
        (self.count % 4, STRICT)
    }

    fn either(&self) -> Result<u8, ()> {
        self.count.checked_sub(2).ok_or(())
    }

    fn slots(&self) -> impl Iterator<Item = &Slot<N>> {
        self.slots.iter()
    }

    fn first(&self) -> &Slot<N> {
        &self.slots[Id::new(0)]
    }

    fn total(rows: &[u8]) -> u8 {
        rows.iter().sum()
    }

    fn same(&self, other: &Self) -> bool {
        self == other
    }

    #[cfg(any())]
    #[rule]
    fn absent(&mut self) {
        missing();
    }

    #[rule]
    fn namesakes(&mut self, id: Id<N>, _: bool, mut r#loop: bool) {
        let len = self.first().len();
        r#loop &= self.slots[id].take(len);
        self.count = self.slots[id].sum().max(self.slots[id].count());
        self.kind = if r#loop { self.slots[id].min() } else { inner::Kind::ACK };
        self.slots[id] = if self.first().is_used() { Slot::new(id) } else { Slot::FRESH };
    }

    #[rule(when = !STRICT || self.kind >= inner::Kind::B)]
    fn aliases_and_paths(&mut self) {
        let mut pair: Pair = self.pair();
        pair.0 = match (self.kind, pair.0) {
            (inner::Kind::A, inner::LIMIT) => 0,
            (inner::Kind::ACK, 0..inner::LIMIT) => 1,
            (_, other) => other as Count,
        };
        self.pair = pair;
        [self.grid[0][1], self.grid[1][0]] = [self.grid[1][0], self.grid[0][1]];
    }

    #[rule]
    fn nested_loops(&mut self) {
        for row in self.grid.iter_mut() {
            for cell in row.iter_mut().rev() {
                *cell = (*cell + self.count) % 4;
            }
        }
        let copy = *self;
        self.pair.1 = self.same(&copy) && self.grid.iter().any(|row| row.contains(&0));
    }

    #[rule]
    fn order_of_evaluation(&mut self) {
        let mut at = 0;
        self.grid[{
            at += 1;
            at - 1
        }][at] = {
            self.count = 1;
            at as u8 + self.count
        };
        self.count += {
            self.count = 2;
            self.count
        };
        let before = self.count + {
            self.count = 0;
            1
        };
        self.pair.0 = before % 4;
    }

    #[rule]
    fn generic_enum(&mut self) {
        let choice = if self.pair.1 { Either::Left(self.count) } else { Either::Right(true) };
        self.count = match choice {
            Either::Left(count) => count.halved(),
            Either::Right(_) => 0,
        };
    }

    #[rule]
    fn results_and_slices(&mut self) {
        self.count = self.either().unwrap_or_default().min(Self::total(&self.grid[0]));
        if let Ok(count) = u8::try_from(self.slots().count()) {
            self.pair.0 = count % 4;
        }
        self.count = self.count.min(Self::total(&self.grid[1][1..]));
    }

    #[rule]
    fn array_methods(&mut self) {
        self.grid[0] = self.grid[1].map(|cell| cell / 2);
        self.count = self.grid[0].into_iter().zip(self.grid[1]).fold(0, |total, (a, b)| total + a + b) % 8;
    }

    #[rule]
    fn zipped(&mut self) {
        for (a, b) in self.grid[0].into_iter().zip(self.grid[1]) {
            self.pair.1 ^= a == b;
        }
    }

    #[rule]
    fn stepped(&mut self) {
        for k in (0..4).step_by(2) {
            self.pair.1 ^= self.count == k;
        }
    }

    #[rule]
    fn deferred_and_labelled(&mut self) {
        let next;
        'found: {
            if self.count > 2 {
                next = 1;
                break 'found;
            }
            next = <u8 as Default>::default();
        }
        self.count = next;
    }

    #[rule]
    fn moved_closure(&mut self) {
        let mut seen = 0;
        let any = self.grid[0].iter().any(move |cell| {
            seen += cell;
            seen > 2
        });
        self.pair = (seen, any);
    }

    #[rule]
    fn std_functions(&mut self) {
        self.count = std::cmp::min(self.count, u8::max(self.pair.0, Ord::max(1, 2)));
    }

    #[rule]
    fn trait_function(&mut self) {
        self.count = Halve::halved(self.count).max(From::from(self.pair.1));
    }

    #[rule]
    fn unit_values(&mut self) {
        match self.kind {
            inner::Kind::A => self.nested_loops(),
            inner::Kind::B => (),
            _ if self.count == 0 => return,
            _ => self.count = 0,
        }
        let () = if self.pair.1 { self.pair.1 = false } else { Self::nested_loops(self) };
        _ = self.pair();
    }
}

/// A model whose state is an enum, written by a macro whose own `k` is not its caller's.
macro_rules! toggle {
    ($name:ident, |$this:ident, $k:ident| $guard:expr) => {
        #[protocol]
        enum $name {
            Off,
            On(#[range(0..4)] u8),
        }

        #[protocol]
        impl $name {
            #[init]
            fn start() -> Self {
                Self::Off
            }

            #[rule(when = { let k = 0; $guard || k > 0 })]
            fn flip(&mut $this, #[range(0..4)] $k: u8) {
                *$this = if let Self::On(_) = $this { Self::Off } else { Self::On($k) };
            }
        }
    };
}

toggle!(Switch, |self, k| *self != Switch::On(k));

#[test]
fn odd_rust_agrees() {
    assert!(compare::<Shelf<2, true>>().iter().all(|each| each.faults == 0));
    assert!(compare::<Switch>().iter().all(|each| each.faults == 0));
}

/// A user's own `Id`, and a tuple as long as they come.
mod namesakes {
    use statepack::protocol;

    #[protocol]
    pub struct Id(bool);

    impl Id {
        fn all() -> [Id; 2] {
            [Id(true), Id(false)]
        }
    }

    #[protocol]
    impl Id {
        #[init]
        fn start() -> Self {
            Id(true)
        }

        #[rule]
        fn take_last(&mut self) {
            for id in Id::all() {
                *self = id;
            }
        }
    }

    #[protocol]
    pub struct Octet((bool, bool, bool, bool, bool, u8, bool, i8));

    #[protocol]
    impl Octet {
        #[init]
        fn start() -> Self {
            Self::default()
        }

        #[rule(when = self.0.5 > 1)]
        fn turn(&mut self) {
            let (a, b, c, d, e, f, g, h) = self.0;
            self.0 = (g, a, b, c, d, h as u8, e, f as i8);
        }
    }
}

#[test]
fn another_id_runs_and_long_tuples_are_lowered() {
    assert_eq!(checker::<namesakes::Id>().run().unwrap().states(), 2);
    crate::support::assert_lowered::<namesakes::Octet>("");
}

#[protocol]
enum Quorum {
    None,
    Some(#[range(1..3)] u8),
    All,
}

#[protocol]
impl Quorum {
    #[init]
    fn start() -> Self {
        Quorum::None
    }

    const fn is_short(&self) -> bool {
        matches!(self, Quorum::None | Quorum::Some(1))
    }

    #[rule(when = self.is_short())]
    fn vote(&mut self) {
        *self = if let Quorum::Some(votes) = *self { Self::Some(votes + 1) } else { Quorum::Some(1) };
    }
}

#[test]
fn another_some_and_a_const_fn_without_arithmetic_are_lowered() {
    crate::support::assert_lowered::<Quorum>("");
}

#[test]
fn a_model_without_a_property_says_how_little_holds() {
    assert!(checker::<Quorum>().run().unwrap().to_string().contains("No property was checked"));
}
