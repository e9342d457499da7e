//! A compiled model that only counts has the report of its plain methods when tables take its steps.

use std::sync::Arc;

use super::{Search, assert_reports, counts, tabled, untabled};
use crate::api::audit::{compressing, had_tables, reducing, uncompared};
use crate::base::{Column, Isa};
use crate::prelude::*;
use crate::program::arithmetic::Term;
use crate::program::{Arithmetic, Footprint, Outline, Program, Site, forward_plain_methods};
use crate::tests::seeded;

#[protocol]
enum Phase {
    Idle,
    Busy,
    Done,
}

/// Workers share two tools, and each finishes twice. `gap` makes `tools` straddle two words, and never changes.
#[protocol]
struct Shop {
    #[range(-1..=1)]
    jobs: ById<i8, 3>,
    phases: ById<Phase, 3>,
    #[range(0..=2)]
    tools: u8,
    #[range(0..1 << 63)]
    gap: u64,
}

#[protocol]
impl Shop {
    #[init]
    fn start() -> Self {
        Self { tools: 2, ..Self::default() }
    }

    #[rule(fair, when = self.phases[by] == Phase::Idle && self.jobs[by] < 1 && self.tools > 0)]
    fn take(&mut self, by: Id<3>) {
        self.phases[by] = Phase::Busy;
        self.tools -= 1;
    }

    #[rule(when = self.phases[by] == Phase::Busy)]
    fn give_up(&mut self, by: Id<3>) {
        self.phases[by] = Phase::Idle;
        self.tools += 1;
    }

    #[rule(fair, when = self.phases[by] == Phase::Busy)]
    fn finish(&mut self, by: Id<3>) {
        self.phases[by] = Phase::Done;
        self.tools += 1;
    }

    #[rule(fair, when = self.phases[by] == Phase::Done)]
    fn rest(&mut self, by: Id<3>) {
        self.phases[by] = Phase::Idle;
        self.jobs[by] += 1;
    }

    #[rule(when = self.tools > 2)]
    fn sell(&mut self) {
        self.tools -= 1;
    }

    #[always]
    fn is_vacuous(&self) -> bool {
        self.gap == 0
    }

    #[always]
    fn has_a_tool_left(&self) -> bool {
        self.tools > 0
    }

    #[terminal]
    fn never_ends(&self) -> bool {
        false
    }

    #[recoverable]
    fn can_be_tidied(&self) -> bool {
        self.tools == 2
    }

    #[eventually]
    fn finishes(&self, by: Id<3>) -> bool {
        self.jobs[by] == 1
    }

    #[eventually]
    fn begins(&self) -> bool {
        self.tools < 2
    }
}

fn shop() -> Search {
    Checker::of_program(Ok(Shop::program().unwrap().into()), <[u64]>::to_vec).keep_going(true)
}

#[test]
fn tables_keep_the_traces_the_vacuity_and_the_liveness_of_the_plain_methods() {
    let expected = compressing(shop()).plain(true).run().unwrap();
    let verdicts = ["never_ends", "can_be_tidied", "finishes", "begins"].map(|name| expected.verdict_of(name));
    assert_eq!(verdicts, [Verdict::Violated, Verdict::Holds, Verdict::Violated, Verdict::Holds]);
    assert!(expected.properties()[0].is_vacuous());
    for (_, mut random) in seeded(0..4) {
        assert!(assert_reports(&tabled(&shop(), &mut random), &expected));
    }
}

#[test]
fn tables_take_just_the_steps_that_stubborn_sets_keep() {
    let search = reducing(shop()).properties(["never_ends"]);
    let expected = untabled(&search).run().unwrap();
    assert!(expected.transitions() < shop().run().unwrap().transitions());
    for (_, mut random) in seeded(0..4) {
        assert!(assert_reports(&tabled(&search, &mut random), &expected));
    }
}

/// Its last rule does more than count.
#[protocol]
struct Till {
    #[range(0..=3)]
    coins: u8,
}

#[protocol]
impl Till {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.coins < 3)]
    fn earn(&mut self) {
        self.coins += 1;
    }

    #[rule(when = self.coins > 0)]
    fn spend(&mut self) {
        self.coins -= 1;
    }

    #[rule]
    fn empty(&mut self) {
        self.coins = 0;
    }
}

#[test]
fn a_profile_says_that_there_were_tables_or_names_the_rule_against_them() {
    let with = compressing(shop()).properties(["is_vacuous"]).profile(true).run().unwrap().to_string();
    let without = Checker::<Till>::new().profile(true).run().unwrap().to_string();
    assert!(with.contains("tables") && !with.contains("Tables cannot"), "{with}");
    assert!(without.contains("these rules do more than compare and add: `empty`."), "{without}");
}

/// Its total is too wide for a truth table, and overflows only after several rules have added to it.
#[protocol]
struct Tolls {
    #[range(0..=3)]
    cars: [u8; 3],
    #[range(0..1 << 24)]
    total: u32,
}

#[protocol]
impl Tolls {
    #[init]
    fn start() -> Self {
        Self { cars: [0; 3], total: (1 << 24) - 7 }
    }

    #[rule(when = self.cars[gate] < 3)]
    fn pay(&mut self, #[range(0..3)] gate: usize) {
        self.cars[gate] += 1;
        self.total += 1;
    }
}

#[test]
fn a_skipped_step_that_another_has_left_no_room_for_is_not_counted() {
    let search = Checker::of_program(Ok(Tolls::program().unwrap().into()), <[u64]>::to_vec).keep_going(true);
    let expected = search.clone().plain(true).run().unwrap();
    assert!(expected.fault().is_some());
    for (_, mut random) in seeded(0..8) {
        assert_reports(&tabled(&search, &mut random), &expected);
    }
}

#[test]
fn a_search_with_symmetry_has_no_tables() {
    let search = compressing(uncompared(shop())).properties(["never_ends"]);
    assert!(had_tables(&search.run().unwrap()) && !had_tables(&search.symmetry(true).run().unwrap()));
}

/// A model with other arithmetic than its own.
struct Planted(Box<dyn Program>, Vec<Arithmetic>);

impl Program for Planted {
    forward_plain_methods!(0);

    fn outline(&self) -> &Outline {
        self.0.outline()
    }

    fn footprints(&self) -> &[Option<Footprint>] {
        self.0.footprints()
    }

    fn arithmetic(&self) -> Option<&[Arithmetic]> {
        Some(&self.1)
    }

    fn run_lowered(&self, isa: Isa, site: Site, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) {
        self.0.run_lowered(isa, site, lanes, from, to, marks);
    }
}

#[test]
fn wrong_arithmetic_is_named_and_changes_no_count() {
    let right = counts(&shop().properties(["never_ends"]).run().unwrap());
    // The terms of `take` are on the tools, a phase and a count of jobs.
    let mistakes: [fn(&mut [Term]); 4] = [
        |terms| terms[0].needs.least = 2,
        |terms| terms[0].needs.most = 1,
        |terms| terms[1].amount = 2,
        |terms| terms[2].needs.most = 0,
    ];
    let mut is_blamed = false;
    for (number, mistake) in mistakes.into_iter().enumerate() {
        let model = Shop::program().unwrap();
        let mut arithmetic = model.arithmetic().unwrap().to_vec();
        mistake(&mut arithmetic[1].terms);
        let search = Checker::of_program(Ok(Arc::new(Planted(model, arithmetic))), <[u64]>::to_vec);
        let search = compressing(search).properties(["never_ends"]).keep_going(true).max_states(5_000);
        let unchecked = uncompared(search.clone()).properties([""; 0]).run().unwrap();
        assert!(had_tables(&unchecked) && counts(&unchecked) != right, "mistake {number}");
        let report = search.run().unwrap();
        assert_eq!(counts(&report), right, "mistake {number}");
        // The lookup of a plain successor may notice first.
        let [warning] = report.warnings() else { panic!("mistake {number}: {:?}", report.warnings()) };
        let blames = |culprit: &str| warning.starts_with(&format!("the {culprit} of rule `take(1)`"));
        assert!(blames("arithmetic") || blames("compressed successor"), "mistake {number}: {warning}");
        is_blamed |= blames("arithmetic");
    }
    assert!(is_blamed);
}

/// Two counters that only a constraint stops, and keeps off the shortest way to their goal.
#[protocol]
struct Detour {
    sides: [u8; 2],
}

#[protocol]
impl Detour {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn lengthen(&mut self, #[range(0..2)] side: usize, #[range(1..=3)] by: u8) {
        self.sides[side] += by;
    }

    #[constraint]
    fn is_allowed(&self) -> bool {
        self.sides[0] + self.sides[1] < 20 && !self.sides[0].is_multiple_of(3) || self.sides == [0, 0]
    }

    #[always]
    fn falls_short(&self) -> bool {
        self.sides != [10, 6]
    }
}

#[test]
fn a_constraint_rules_out_tables_even_in_the_repeated_search_for_a_trace() {
    let search = Checker::of_program(Ok(Detour::program().unwrap().into()), <[u64]>::to_vec);
    let (expected, mut search) = (search.clone().plain(true).run().unwrap(), compressing(uncompared(search)));
    (search.options.tuning.first_history, search.options.tuning.later_history) = (0, 40);
    assert!(expected.trace("falls_short").is_some() && !assert_reports(&search, &expected));
}
