//! A familiar name means what Rust says it means, as the types prove. An alias means what its type does.

use statepack::prelude::*;

use crate::elsewhere::{self, Factory, Inner, Level, Lit, Outer, Slots, reversed};
use crate::support::{assert_lowered, checker, plain_items};

#[protocol]
struct Table {
    slots: [Option<bool>; 3],
    bits: [bool; 3],
    flag: bool,
}

#[protocol]
impl Table {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.slots.len() < 3)]
    fn len(&mut self, #[range(0..3)] at: usize) {
        self.slots[at] = Some(true);
    }

    #[rule]
    fn contains(&mut self) {
        self.flag = self.slots.contains(true);
    }

    #[rule]
    fn iter(&mut self) {
        self.flag = self.slots.iter().any(|slot| slot.is_some());
    }

    #[rule]
    fn fill(&mut self) {
        self.slots.fill(None);
    }

    #[rule(when = self.bits.len() == 3 && self.bits.contains(&true))]
    fn another_array(&mut self) {
        self.flag = self.bits.iter().all(|bit| *bit);
        self.bits.fill(self.flag);
    }

    #[always]
    fn last_is_free(&self) -> bool {
        self.slots[2].is_none()
    }
}

#[test]
fn a_trait_on_an_array_comes_before_the_slice() {
    assert_eq!(plain_items::<Table>(), "len contains iter fill");
    assert_eq!(checker::<Table>().run().unwrap().verdict(), Verdict::Violated);
}

#[protocol]
#[derive(PartialOrd, Ord)]
struct Clock(bool, bool);

#[protocol]
impl Clock {
    #[allow(dead_code, reason = "calls reach `Ord::max`")]
    fn max(&self, other: Clock) -> Clock {
        Clock(self.0 | other.0, self.1 | other.1)
    }

    fn min(self, other: &Clock) -> Clock {
        Clock(self.0 & other.0, self.1 & other.1)
    }

    fn le(&self, other: &Clock) -> bool {
        self.0 <= other.0 && self.1 <= other.1
    }
}

#[protocol]
struct Unordered(bool);

#[protocol]
impl Unordered {
    fn max(&self, other: Unordered) -> Unordered {
        Unordered(self.0 != other.0)
    }
}

#[protocol]
#[derive(PartialOrd)]
enum Rank {
    Low,
    Middle,
    High,
}

impl Ord for Rank {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (*other as u8).cmp(&(*self as u8))
    }
}

#[protocol]
struct Nodes {
    a: Clock,
    b: Clock,
    other: Unordered,
    ranks: [Rank; 2],
}

#[protocol]
impl Nodes {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn by_value_comes_first(&mut self) {
        self.a = self.a.max(self.b);
    }

    #[rule]
    fn a_reference_is_ordered_too(&mut self) {
        self.a = *(&self.a).min(&self.b);
    }

    #[rule]
    fn so_is_a_reference_to_one(&mut self) {
        self.other.0 = (&&self.a).le(&&self.b);
    }

    #[rule(when = self.a.le(&self.b))]
    fn the_helper_comes_first(&mut self) {
        self.a = self.a.min(&self.b);
        self.other = self.other.max(Unordered(true));
    }

    #[rule]
    fn an_order_by_hand(&mut self) {
        self.ranks[0] = self.ranks.into_iter().max().unwrap();
    }
}

#[test]
fn a_trait_of_the_prelude_may_come_before_a_helper() {
    assert_eq!(plain_items::<Nodes>(), "by_value_comes_first a_reference_is_ordered_too so_is_a_reference_to_one");
}

#[protocol]
struct Calls {
    outer: Outer,
    inner: Inner,
    number: u8,
    owner: Id<3>,
    flag: bool,
}

#[protocol]
impl Calls {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    fn is_on(&self, inner: &Inner) -> bool {
        inner.on
    }

    #[rule]
    fn own_functions(&mut self) {
        self.inner = if self.flag { Inner::new(self.outer.on) } else { Inner::default() };
    }

    #[rule]
    fn new(&mut self) {
        self.inner = Factory::new(self.number);
    }

    #[rule]
    fn from(&mut self) {
        self.number = Factory::from(self.flag);
    }

    #[rule]
    fn default_that_panics(&mut self) {
        if self.flag {
            self.number = Factory::default();
        }
    }

    #[rule]
    fn all(&mut self) {
        self.flag = Factory::all().any(|id| id == self.owner);
    }

    #[rule]
    fn id(&mut self) {
        self.owner = reversed::Id::new(0);
    }

    #[rule]
    fn cloned(&mut self) {
        self.inner = self.inner.clone();
    }

    #[rule]
    fn private(&mut self) {
        self.flag = self.inner.level();
    }

    #[rule]
    fn star(&mut self) {
        let outer = self.outer;
        self.flag = (*outer).on;
    }

    #[rule]
    fn coerced_variable(&mut self) {
        let inner: &Inner = &self.outer;
        self.flag = inner.on;
    }

    #[rule]
    fn coerced_parameter(&mut self) {
        let is_on = |inner: &Inner| inner.on;
        self.flag = is_on(&self.outer);
    }

    #[rule]
    fn coerced_argument(&mut self) {
        self.flag = self.is_on(&self.outer);
    }

    #[rule]
    fn trait_object(&mut self) {
        let inner: &dyn Lit = &self.inner;
        self.flag = inner.is_lit();
    }

    #[rule]
    fn not_coerced(&mut self) {
        let outer: &Outer = &self.outer;
        self.flag = (*outer).on;
    }

    #[rule]
    fn macro_with_a_path(&mut self) {
        self.flag = elsewhere::matches!(self.number, 0);
    }

    #[rule]
    fn macro_of_std(&mut self) {
        self.flag = std::matches!(self.number, 0);
    }
}

#[test]
fn functions_and_coercions_go_by_their_types() {
    assert_eq!(
        plain_items::<Calls>(),
        "new from default_that_panics all id cloned private star coerced_variable coerced_parameter coerced_argument \
         trait_object macro_with_a_path"
    );
}

mod variants {
    use statepack::prelude::*;

    use crate::elsewhere::Lock::{self, *};

    #[protocol]
    pub struct File(Lock, bool);

    #[protocol]
    impl File {
        #[init]
        fn start() -> Self {
            File(Shared, false)
        }

        #[rule(when = !matches!(self.0, None))]
        fn release(&mut self) {
            self.0 = None;
        }

        #[rule]
        fn some(&mut self) {
            self.1 = Some(self.1).is_some();
        }

        #[always]
        fn is_locked(&self) -> bool {
            matches!(self.0, Shared | Some(_))
        }
    }
}

#[test]
fn an_imported_none_is_that_variant() {
    assert_eq!(plain_items::<variants::File>(), "some");
    assert_eq!(checker::<variants::File>().run().unwrap().verdict(), Verdict::Violated);
}

type Node = Id<3>;
type Peers = Set<Node>;
type Count = u8;
type Switch = Inner;

#[protocol]
struct Aliases {
    up: ById<bool, 3>,
    heard: Peers,
    count: Count,
    switch: Switch,
}

#[protocol(branch_free)]
impl Aliases {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = Node::all().any(|j| self.up[j]))]
    fn hear(&mut self, #[range(0..3)] index: usize) {
        self.heard.insert(Node::new(index));
    }

    #[rule]
    fn forget(&mut self) {
        self.heard = Peers::new();
        self.count = Count::from(self.switch.on) + Count::default();
        for i in Node::all() {
            self.switch = Switch::new(self.up[i]);
        }
    }
}

#[test]
fn an_alias_is_lowered_as_its_type_is() {
    assert_lowered::<Aliases>("");
}
