//! Rust that is not lowered still compiles, still gives the right answer, and is named in the report.

use std::cmp::Ordering;
use std::ops::Add;

use statepack::AnyModel;
use statepack::prelude::*;

use crate::support::{checker, compare};

#[protocol]
enum Light {
    Off,
    Dim(#[range(0..3)] u8),
}

#[derive(Clone, Copy, PartialEq)]
enum Mood {
    Calm,
    Cross(u8),
}

#[protocol]
struct Clock(#[range(0..4)] u8);

impl Add<u8> for Clock {
    type Output = Clock;

    fn add(self, ticks: u8) -> Clock {
        Clock((self.0 + ticks) % 4)
    }
}

impl Clock {
    fn hands(&self) -> Vec<u8> {
        (0..self.0).collect()
    }

    fn or(&self, other: Option<u8>, id: Id<2>) -> Option<u8> {
        other.or((self.0 as usize > id.index()).then_some(self.0))
    }
}

const NAMES: [&str; 2] = ["a", "bc"];
static LIMITS: &[u8] = &[1, 2, 3, 0];

fn double(number: u8) -> u8 {
    number * 2 % 4
}

#[protocol]
struct Odd {
    #[range(0..4)]
    a: u8,
    #[range(0..4)]
    b: u8,
    #[range(0..4)]
    row: [u8; 3],
    light: Light,
    clock: Clock,
    huge: u128,
}

#[protocol]
impl Odd {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    fn nonzero(&self) -> Vec<u8> {
        self.row.iter().copied().filter(|&n| n > 0).collect()
    }

    fn mood(&self) -> Mood {
        if self.a == 0 { Mood::Calm } else { Mood::Cross(self.b) }
    }

    fn slot(&mut self) -> &mut u8 {
        &mut self.row[self.a as usize % 3]
    }

    fn steps(&self, from: u8) -> u8 {
        if from == 0 { 0 } else { 1 + self.steps(from - 1).max(self.steps(from - 1)) }
    }

    fn each(&self, test: impl Fn(u8) -> bool) -> bool {
        self.row.iter().all(|&n| test(n))
    }

    #[rule(when = double(self.a) == 2)]
    fn free_function_in_a_guard(&mut self) {
        self.b = 1;
    }

    #[rule(when = self.a > 0)]
    fn free_function(&mut self) {
        self.a = double(self.b);
    }

    #[rule]
    fn vec(&mut self) {
        self.a = (self.nonzero().len() + vec![0; self.b as usize + 1].len()) as u8 % 4;
    }

    #[rule]
    fn struct_update(&mut self) {
        *self = Self { a: self.b, ..Self::default() };
    }

    #[rule]
    fn swaps(&mut self) {
        std::mem::swap(&mut self.a, &mut self.b);
        self.row.swap(0, 2);
    }

    #[rule]
    fn swap_method(&mut self) {
        self.row.swap(0, self.a as usize);
    }

    #[rule]
    fn use_in_a_method(&mut self) {
        use Light::*;
        self.light = if self.light == Off { Dim(1) } else { Off };
    }

    #[rule]
    fn imported_variant(&mut self) {
        self.light = match self.light {
            Off => Faint(2),
            Faint(n) => Faint(n / 2),
        };
    }

    #[rule]
    fn chosen_reference(&mut self) {
        let target = if self.a > 1 { &mut self.a } else { &mut self.b };
        *target = 0;
    }

    #[rule]
    fn returned_reference(&mut self) {
        *self.slot() = 3;
    }

    #[rule]
    fn reference_from_std(&mut self) {
        if let Some(last) = self.row.last_mut() {
            *last = self.a;
        }
    }

    #[rule]
    fn plain_enum(&mut self) {
        if let Mood::Cross(n) = self.mood() {
            self.a = n;
        }
    }

    #[rule]
    fn ordering(&mut self) {
        self.a = match self.a.cmp(&self.b) {
            Ordering::Less => 1,
            _ => 2,
        };
    }

    #[rule]
    fn overloaded_operator(&mut self) {
        self.clock = self.clock + 3;
    }

    #[rule]
    fn plain_helpers(&mut self) {
        let mut best = None;
        for id in Id::all() {
            best = self.clock.or(best, id).or(self.clock.or(None, Id::new(0)));
        }
        self.a = best.unwrap_or(0).max(self.clock.hands().iter().filter(|&&n| n > 0).count() as u8);
    }

    #[rule]
    fn constants_without_an_encoding(&mut self) {
        self.a = NAMES[self.b as usize % 2].len() as u8;
        self.b = LIMITS[self.b as usize];
    }

    #[rule]
    fn floats_and_strings(&mut self) {
        self.a = (f32::from(self.a) * 0.5 + 1.0) as u8;
        self.b = (format!("{}", self.b + 8) + "x").len() as u8;
    }

    #[rule]
    fn while_loop(&mut self) {
        while self.a > self.b {
            self.a -= 1;
        }
    }

    #[rule]
    fn long_loop(&mut self) {
        for _ in 0..self.a * self.b {
            self.row[0] ^= 1;
        }
    }

    #[rule]
    fn recursion(&mut self) {
        self.b = self.steps(self.a);
    }

    #[rule]
    fn wide_integers(&mut self) {
        self.huge -= 1;
    }

    #[rule(plain, when = self.a < 3)]
    fn forced(&mut self) {
        self.a += 1;
    }

    #[always]
    fn generic_helper(&self) -> bool {
        self.each(|n| n != self.a)
    }
}

use Light::{Dim as Faint, Off};

#[test]
fn ordinary_rust_runs_as_plain_rust() {
    let faulting: Vec<_> = compare::<Odd>().into_iter().filter(|each| each.faults > 0).map(|each| each.name).collect();
    assert_eq!(faulting, ["swap_method", "wide_integers"]);
}

#[test]
fn each_fallback_says_which_where_and_why() {
    let model = AnyModel::of::<Odd>().unwrap();
    let source: Vec<&str> = include_str!("fallbacks.rs").lines().collect();
    let expected = [
        ("the guard of `free_function_in_a_guard`", "the function `double`", "when = double"),
        ("the body of `free_function`", "the function `double`", "double(self.b)"),
        ("the body of `vec`", "the macro `vec!`", "vec![0;"),
        ("the body of `struct_update`", "a struct update", "..Self::default()"),
        ("the body of `swaps`", "the function `swap`", "mem::swap"),
        ("the body of `swap_method`", "a call of `swap`", "row.swap(0, self.a"),
        ("the body of `use_in_a_method`", "`use`", "use Light::*"),
        ("the body of `imported_variant`", "imported by `use`", "Faint(n)"),
        ("the body of `chosen_reference`", "`&mut`", "let target"),
        ("the body of `returned_reference`", "a change to something other", "self.slot()"),
        ("the body of `reference_from_std`", "a change to something other", "*last ="),
        ("the body of `plain_enum`", "not marked #[protocol]", "Mood::Calm"),
        ("the body of `ordering`", "a call of `cmp`", ".cmp("),
        ("the body of `overloaded_operator`", "an operator", "clock + 3"),
        ("the body of `plain_helpers`", "a call of `or`", "self.clock.or"),
        ("the body of `constants_without_an_encoding`", "not marked #[protocol]", "NAMES["),
        ("the body of `floats_and_strings`", "the function `from`", "f32::from"),
        ("the body of `while_loop`", "a loop other than `for`", "while "),
        ("the body of `long_loop`", "a loop whose end", "self.a * self.b"),
        ("the body of `recursion`", "calls itself", "fn steps"),
        ("the body of `wide_integers`", "up to 64 bits", "huge -= 1"),
        ("the guard of `forced`", "`plain`", "plain, when"),
        ("the body of `forced`", "`plain`", "fn forced"),
        ("the property `generic_helper`", "a closure", "self.each"),
    ];
    assert_eq!(model.fallbacks().len(), expected.len(), "{:#?}", model.fallbacks());
    for (found, (item, reason, code)) in model.fallbacks().iter().zip(expected) {
        let line: usize = found.location.rsplit_once("fallbacks.rs:").expect(&found.location).1.parse().unwrap();
        assert!(found.item == item && found.reason.contains(reason) && source[line - 1].contains(code), "{found:?}");
    }
    assert!(model.checker().max_depth(0).run().unwrap().to_string().contains("the body of `while_loop`"));
}

#[protocol]
struct Strict(Clock);

#[protocol(branch_free)]
impl Strict {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn tick(&mut self) {
        self.0 = self.0 + 1;
    }
}

#[test]
fn branch_free_refuses_what_only_the_types_reveal() {
    let error = checker::<Strict>().run().unwrap_err().to_string();
    assert!(error.contains("the body of `tick` must be branch-free"), "{error}");
}

#[protocol]
struct Detour {
    #[range(0..4)]
    at: u8,
    clock: Clock,
}

#[protocol]
impl Clock {
    fn gap(self, other: Clock) -> u8 {
        self.0.abs_diff(other.0)
    }

    fn tick(&mut self) -> Clock {
        self.0 = (self.0 + 1) % 4;
        *self
    }
}

#[protocol]
impl Detour {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn leave_the_range_and_return(&mut self) {
        self.at += 3;
        self.at %= 4;
    }

    #[rule]
    fn an_argument_changes_the_receiver(&mut self) {
        self.at = self.clock.gap(self.clock.tick());
    }
}

#[test]
fn what_lowered_code_cannot_represent_is_no_fault() {
    assert!(compare::<Detour>().iter().all(|each| each.faults == 0 && each.escapes > 0));
}

#[protocol]
struct Gate {
    #[range(0..4)]
    a: u8,
    #[range(0..4)]
    held: Set<u8>,
    clock: Clock,
}

/// Each part that cannot be lowered is true, so a lane escapes just if the parts before it hold.
#[protocol]
impl Gate {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(plain)]
    fn every_lane(&mut self) {}

    #[rule(when = self.a > 0 && (self.a < 3 && (self.a == 1 || self.clock.0 == 2)) && double(self.a) < 4)]
    fn opaque_syntax(&mut self) {
        self.a = 0;
    }

    #[rule(when = self.a == 2 && self.clock.hands().len() < 4 && self.a < 4)]
    fn opaque_types(&mut self) {}

    #[rule(when = double(item) < 4)]
    fn absent_slot(&mut self, #[from(self.held)] item: u8) {
        self.a = item;
    }

    #[rule(when = self.a > 0 && { if self.a == 1 { return true; } self.a == 2 } && double(self.a) < 4)]
    fn early_return(&mut self) {}

    #[rule(when = self.a == 3)]
    fn body_alone(&mut self) {
        self.a = double(self.a);
    }
}

#[test]
fn a_guard_is_ruled_out_by_what_comes_before_its_fallback() {
    let outcomes = compare::<Gate>();
    let instruction_sets = outcomes[0].escapes / outcomes[0].yes;
    for each in &outcomes[1..] {
        assert!(each.no > 0 && each.escapes == each.yes * instruction_sets, "{each:?}");
    }
}

#[protocol]
struct Doubt(#[range(0..4)] u8, Clock);

#[protocol]
impl Doubt {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.0 > 0 && self.1.hands().len() > 1 && self.0 < 3)]
    fn lost_value(&mut self) {}

    #[rule(when = self.1 + 1 == Clock(0) && self.0 < 3)]
    fn lost_comparison(&mut self) {}

    #[rule(when = self.0 > 0 && !self.1.hands().contains(&1) && self.0 < 3)]
    fn negated(&mut self, #[from(self.1.hands().pop())] _hand: u8) {}
}

#[test]
fn nothing_after_a_fallback_rules_a_guard_out() {
    compare::<Doubt>();
}
