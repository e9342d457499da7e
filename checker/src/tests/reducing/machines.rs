//! Random processes with program counters and shared variables, known by their footprints or by their dependence.

use std::ops::Range;

use fastrand::Rng;

use super::{Check, assert_keeps_verdicts, checker_of, testing, trusting, verdicts};
use crate::machine::{Access, Condition, Dependence, States, Step, WideMachine};
use crate::tests::seeded;
use crate::{AnyModel, PropertyKind};

/// The first fields are shared, and the others are program counters. Each has two bits.
const SHARED: usize = 3;

/// A field, and a bit for each of its values that passes.
type Test = (usize, u8);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Lie {
    NothingMakesTrue,
    NothingMakesFalse,
    NothingConflicts,
    GuardIsStricter,
    EvidenceIsOpposite,
    NoSharedTest,
    PropertiesReadNothing,
}

#[derive(Clone)]
pub(super) struct Processes {
    fields: usize,
    stride: usize,
    rules: Vec<Rule>,
    /// An `Always` is false, and any other property true, where all its tests pass.
    properties: Vec<(PropertyKind, Vec<Test>)>,
    is_declared: bool,
    lie: Option<Lie>,
}

#[derive(Clone)]
struct Rule {
    guard: Vec<Test>,
    /// A field, and its next value for each value.
    writes: Vec<(usize, [u64; 4])>,
    faults_if: Option<Test>,
}

impl Processes {
    pub(super) fn random(is_declared: bool, processes: usize, random: &mut Rng) -> Self {
        let (fields, may_fault) = (SHARED + processes, !is_declared && random.u8(..3) == 0);
        let rule = |(counter, from): (usize, u64), random: &mut Rng| {
            let to = if random.u8(..4) == 0 { random.u64(..4) } else { (from + 1) % 4 };
            let mut rule =
                Rule { guard: vec![(counter, 1 << from)], writes: vec![(counter, [to; 4])], faults_if: None };
            rule.guard.extend((random.u8(..5) == 0).then(|| (random.usize(..SHARED), random.u8(1..15))));
            let table = std::array::from_fn(|_| random.u64(..4));
            rule.writes.extend((random.u8(..3) == 0).then(|| (random.usize(..SHARED), table)));
            rule.faults_if = (may_fault && random.u8(..8) == 0).then(|| (random.usize(..SHARED), 1 << random.u8(1..4)));
            rule
        };
        let mut rules = Vec::new();
        for place in (SHARED..fields).flat_map(|counter| (0..4).map(move |from| (counter, from))) {
            (0..[0, 1, 1, 1, 1, 1, 2][random.usize(..7)]).for_each(|_| rules.push(rule(place, random)));
        }
        let properties = [PropertyKind::Always, PropertyKind::Sometimes, PropertyKind::Terminal].map(|kind| {
            let among = if random.u8(..3) == 0 { fields } else { SHARED };
            (kind, (0..random.usize(1..=2)).map(|_| (random.usize(..among), 1 << random.u8(..4))).collect())
        });
        let properties = properties.into_iter().filter(|_| random.u8(..3) > 0).collect();
        Processes { fields, stride: [2, 10, 48][random.usize(..3)], rules, properties, is_declared, lie: None }
    }

    pub(super) fn checker(&self) -> Check {
        checker_of(&AnyModel::of_wide_machine(self.clone()).unwrap())
    }

    fn bits_of(&self, field: usize) -> Range<usize> {
        field * self.stride..field * self.stride + 2
    }

    fn get(&self, field: usize, state: &[u64]) -> u64 {
        state[field * self.stride / 64] >> (field * self.stride % 64) & 3
    }

    fn passes(&self, tests: &[Test], state: &[u64]) -> bool {
        tests.iter().all(|&(field, values)| values >> self.get(field, state) & 1 == 1)
    }

    fn condition(&self, dependence: &mut Dependence, (field, values): Test) -> Condition {
        let passes = move |value: u64| values >> value & 1 == 1;
        let making = |wanted: bool, lie: Lie| {
            let turns =
                |table: &[u64; 4]| (0..4).any(|it| passes(it) != wanted && passes(table[it as usize]) == wanted);
            let may_turn = |rule: &usize| self.rules[*rule].writes.iter().any(|it| it.0 == field && turns(&it.1));
            (0..self.rules.len()).filter(may_turn).filter(|_| self.lie != Some(lie) || field >= SHARED).collect()
        };
        let at = field * self.stride;
        let test = move |states: States<'_>, marks: &mut [u64]| {
            let words = marks.iter_mut().zip(states.word(at / 64));
            words.for_each(|(mark, word)| *mark = passes(word >> (at % 64) & 3).into());
        };
        // A wide condition is tested by its own code, and a narrow one by a table.
        let reads = Some(if self.stride > 8 && field % 2 == 0 { at..at + self.stride } else { self.bits_of(field) });
        dependence.condition(reads, test, making(true, Lie::NothingMakesTrue), making(false, Lie::NothingMakesFalse))
    }
}

impl WideMachine for Processes {
    fn bits(&self) -> usize {
        self.fields * self.stride
    }

    fn initial(&self) -> Vec<Vec<u64>> {
        vec![vec![0; self.bits().div_ceil(64)]]
    }

    fn rules(&self) -> Vec<String> {
        (0..self.rules.len()).map(|rule| format!("r{rule}")).collect()
    }

    fn step(&self, rule: usize, state: &[u64]) -> Step {
        let Rule { guard, writes, faults_if } = &self.rules[rule];
        if !self.passes(guard, state) {
            return Step::Disabled;
        } else if faults_if.is_some_and(|test| self.passes(&[test], state)) {
            // A successor with no words is a fault, and is quicker than a panic.
            return Step::To(Vec::new());
        }
        let mut next = state.to_vec();
        for &(field, table) in writes {
            let (at, old) = (field * self.stride, self.get(field, state));
            next[at / 64] ^= (old ^ table[old as usize]) << (at % 64);
        }
        Step::To(next)
    }

    fn properties(&self) -> Vec<(String, PropertyKind)> {
        self.properties.iter().map(|(kind, _)| (kind.name().into(), *kind)).collect()
    }

    fn holds(&self, property: usize, state: &[u64]) -> bool {
        let (kind, tests) = &self.properties[property];
        self.passes(tests, state) != (*kind == PropertyKind::Always)
    }

    fn access(&self, rule: usize) -> Option<Access> {
        let Rule { guard, writes, faults_if } = &self.rules[rule];
        let tested = guard.iter().filter(|test| self.lie != Some(Lie::NoSharedTest) || test.0 >= SHARED);
        let access = tested.fold(Access::new(), |access, test| access.tests(self.bits_of(test.0)));
        let access = faults_if.iter().fold(access, |access, test| access.reads(self.bits_of(test.0)));
        Some(writes.iter().fold(access, |access, write| access.writes(self.bits_of(write.0))))
    }

    fn reads(&self, property: usize) -> Option<Vec<Range<usize>>> {
        let tests = self.properties[property].1.iter().filter(|_| self.lie != Some(Lie::PropertiesReadNothing));
        Some(tests.map(|test| self.bits_of(test.0)).collect())
    }

    fn dependence(&self) -> Option<Dependence> {
        let mut dependence = self.is_declared.then(Dependence::new)?;
        for (rule, Rule { guard, .. }) in self.rules.iter().enumerate() {
            for &test in guard.iter().chain((self.lie == Some(Lie::GuardIsStricter)).then_some(&(0, 7))) {
                let condition = self.condition(&mut dependence, test);
                dependence.guard(rule, condition);
            }
        }
        for field in (0..SHARED).filter(|_| self.lie != Some(Lie::NothingConflicts)) {
            let writes = |rule: &usize| self.rules[*rule].writes.iter().any(|write| write.0 == field);
            let writers = Vec::from_iter((0..self.rules.len()).filter(writes));
            dependence.conflict(writers.clone(), writers);
        }
        let flip = if self.lie == Some(Lie::EvidenceIsOpposite) { 15 } else { 0 };
        for (property, (_, tests)) in self.properties.iter().enumerate() {
            let parts =
                Vec::from_iter(tests.iter().map(|test| self.condition(&mut dependence, (test.0, test.1 ^ flip))));
            let evidence = dependence.all(parts);
            dependence.evidence(property, evidence);
        }
        Some(dependence)
    }
}

fn small(is_declared: bool, random: &mut Rng) -> Processes {
    std::iter::repeat_with(|| Processes::random(is_declared, 3, random)).find(|it| !it.rules.is_empty()).unwrap()
}

#[test]
fn reduction_keeps_the_verdicts_and_faults_of_random_processes() {
    for is_declared in [false, true] {
        let is_smaller = |(seed, mut random): (u64, Rng)| {
            assert_keeps_verdicts(
                &small(is_declared, &mut random).checker(),
                if seed % 4 == 0 { testing } else { trusting },
            )
        };
        let smaller = seeded(0..1000).map(is_smaller).filter(|&it| it).count();
        assert!(smaller > 500, "{smaller}");
    }
}

#[test]
fn without_the_proviso_a_verdict_changes() {
    let is_wrong = |(_, mut random): (u64, Rng)| {
        let checker = small(false, &mut random).checker();
        let mut ignoring = trusting(&checker);
        ignoring.options.tuning.alter_plan = |mut plan| {
            plan.set_proviso(false);
            plan
        };
        verdicts(&ignoring.run().unwrap()) != verdicts(&checker.run().unwrap())
    };
    assert!(seeded(0..1000).any(is_wrong));
}

#[test]
fn a_wrong_declaration_that_would_change_a_verdict_is_caught() {
    use Lie::*;
    let declared = [NothingMakesTrue, NothingMakesFalse, NothingConflicts, GuardIsStricter, EvidenceIsOpposite];
    for lie in declared.into_iter().chain([NoSharedTest, PropertiesReadNothing]) {
        let harmful = seeded(0..3000).filter_map(|(_, mut random)| {
            let honest = small(declared.contains(&lie), &mut random);
            let (lying, truth) =
                (Processes { lie: Some(lie), ..honest.clone() }.checker(), honest.checker().run().unwrap());
            (trusting(&lying).run().map(|report| verdicts(&report)) != Ok(verdicts(&truth))).then_some((lying, truth))
        });
        let harmful = Vec::from_iter(harmful.take(2));
        assert_eq!(harmful.len(), 2, "{lie:?}");
        for (lying, truth) in harmful {
            let report = testing(&lying).run().unwrap();
            assert_eq!((verdicts(&report), report.states()), (verdicts(&truth), truth.states()), "{lie:?}");
            assert!(!report.is_order_reduced() && report.warnings()[0].contains("differs from the plain method"));
        }
    }
}
