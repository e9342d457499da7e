//! Machines of any width: random ones against a naive search, and wrong declarations, which must be caught.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use fastrand::Rng;

use crate::api::audit;
use crate::machine::{Access, States, Step, Successors, WideMachine};
use crate::state::encoding::bits;
use crate::{AnyModel, Error, Limit, PropertyKind, Value, Verdict};

/// Counters, and rules that each need some of them in ranges and add to them.
#[derive(Clone, Debug)]
struct Counters {
    fields: Vec<Range<usize>>,
    initial: Vec<Vec<u64>>,
    rules: Vec<Vec<(usize, RangeInclusive<u32>, i64)>>,
}

impl Counters {
    /// No step overflows. Later counters often follow earlier ones, so that they vary together.
    fn random(random: &mut Rng) -> Self {
        let (free, stride) = (random.usize(2..=4), [4, 16, 32][random.usize(..3)]);
        let copies = Vec::from_iter((0..random.usize(..6)).map(|_| (random.usize(..free), random.i64(1..=3))));
        let fields = Vec::from_iter((0..free + copies.len()).map(|k| k * stride..k * stride + 4));
        let rule = |random: &mut Rng| {
            let mut terms = Vec::new();
            for field in (0..free).filter(|_| random.usize(..5) < 2).collect::<Vec<_>>() {
                let (amount, [a, b]) = (random.i64(-2..=2), [random.i64(-2..=3), random.i64(2..=8)]);
                terms.push((field, a.max(0).max(-amount) as u32..=b.min(5).min(5 - amount) as u32, amount));
                let own = (free..).zip(&copies).filter(|(_, (original, _))| *original == field);
                terms.extend(own.map(|(copy, (_, times))| (copy, 0..=15, amount * times)));
            }
            terms
        };
        let rules = (0..random.usize(4..=12)).map(|_| rule(random)).collect();
        let mut initial =
            vec![vec![0; fields[fields.len() - 1].end.div_ceil(64)]; 1 + usize::from(random.usize(..4) == 0)];
        // A second initial state may keep to the copies or not, since a spare bit lies between the fields.
        if let [_, second] = &mut initial[..]
            && stride > 4
        {
            second[0] = 1 << 7;
        }
        Counters { fields, initial, rules }
    }

    fn naive_counts(&self) -> (u64, u64) {
        let mut seen = HashSet::<Vec<u64>>::from_iter(self.initial.clone());
        let (mut open, mut transitions) = (Vec::from_iter(seen.clone()), 0);
        while let Some(state) = open.pop() {
            for rule in 0..self.rules.len() {
                let Step::To(next) = self.step(rule, &state) else { continue };
                transitions += 1;
                open.extend(seen.insert(next.clone()).then_some(next));
            }
        }
        (seen.len() as u64, transitions)
    }
}

impl WideMachine for Counters {
    fn bits(&self) -> usize {
        self.fields[self.fields.len() - 1].end
    }

    fn initial(&self) -> Vec<Vec<u64>> {
        self.initial.clone()
    }

    fn rules(&self) -> Vec<String> {
        (0..self.rules.len()).map(|rule| format!("r{rule}")).collect()
    }

    fn step(&self, rule: usize, state: &[u64]) -> Step {
        let value = |field: usize| bits::get(state, self.fields[field].start, 4);
        if !self.rules[rule].iter().all(|(field, needs, _)| needs.contains(&(value(*field) as u32))) {
            return Step::Disabled;
        }
        let mut next = state.to_vec();
        for &(field, _, amount) in &self.rules[rule] {
            let start = self.fields[field].start;
            match value(field).checked_add_signed(amount) {
                Some(sum @ ..16) => next[start / 64] ^= (sum ^ value(field)) << (start % 64),
                _ => return Step::NoRoom("a counter is full".into()),
            }
        }
        Step::To(next)
    }

    fn fields(&self) -> Vec<Range<usize>> {
        self.fields.clone()
    }

    fn access(&self, rule: usize) -> Option<Access> {
        Some(self.rules[rule].iter().fold(Access::new(), |access, (field, needs, amount)| {
            access.needs(self.fields[*field].clone(), needs.clone()).adds(self.fields[*field].clone(), *amount, ..)
        }))
    }
}

#[test]
fn machines_that_add_constants_have_the_counts_of_a_naive_search() {
    let mut with_tables = 0;
    for seed in 0..200 {
        let machine = Counters::random(&mut Rng::with_seed(seed));
        let (expected, checker) =
            (machine.naive_counts(), AnyModel::of_wide_machine(machine.clone()).unwrap().checker());
        let mut eager = audit::compressing(checker.clone()).threads(1 + seed as usize % 2);
        eager.options.tuning.states_a_thread = 1;
        let mut uncompressed = audit::uncompared(eager.clone());
        uncompressed.options.tuning.forms.first_tree = u64::MAX;
        for checker in [audit::uncompared(eager.clone()), uncompressed, eager, checker.plain(true)] {
            let report = checker.run().unwrap();
            assert_eq!((report.states(), report.transitions()), expected, "seed {seed}: {machine:?}");
            assert_eq!((report.verdict(), report.warnings()), (Verdict::Holds, &[][..]), "seed {seed}");
            with_tables += usize::from(audit::had_tables(&report) && expected.0 > 30);
        }
    }
    assert!(with_tables > 40, "{with_tables}");
}

#[test]
fn a_search_of_declared_arithmetic_resumes_with_the_same_counts() {
    for seed in 0..12 {
        let (machine, directory) = (Counters::random(&mut Rng::with_seed(seed)), tempfile::tempdir().unwrap());
        let expected = machine.naive_counts();
        let checker =
            audit::compressing(AnyModel::of_wide_machine(machine).unwrap().checker()).checkpoint(directory.path());
        _ = checker.clone().max_depth(3).run().unwrap();
        let report = checker.resume(true).run().unwrap();
        assert_eq!(((report.states(), report.transitions()), report.warnings()), (expected, &[][..]), "seed {seed}");
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mistake {
    None,
    ReadsMore,
    WritesMore,
    NeedsLess,
    NeedsMore,
    AddsOther,
    WrapsRound,
    BlockCode,
    PropertyReadsMore,
    PropertyBlockCode,
}

/// Three counters, one a word. The last may rise only while it is below the first, and must never reach 20.
struct Race(Mistake);

const LOW: [Range<usize>; 3] = [0..5, 64..69, 128..133];

impl WideMachine for Race {
    fn bits(&self) -> usize {
        133
    }

    fn initial(&self) -> Vec<Vec<u64>> {
        vec![vec![0; 3]]
    }

    fn rules(&self) -> Vec<String> {
        ["lead", "turn", "follow"].map(String::from).into()
    }

    fn step(&self, rule: usize, state: &[u64]) -> Step {
        let (value, mut next) = (|k: usize| state[k] % 32, state.to_vec());
        next[rule] = state[rule] - value(rule) + (value(rule) + 1) % 32;
        if [value(0) < 25, true, value(2) < value(0)][rule] { Step::To(next) } else { Step::Disabled }
    }

    fn properties(&self) -> Vec<(String, PropertyKind)> {
        vec![("small".into(), PropertyKind::Always)]
    }

    fn holds(&self, _: usize, state: &[u64]) -> bool {
        state[2] % 32 < 20
    }

    fn access(&self, rule: usize) -> Option<Access> {
        let ([lead, turn, follow], new) = (LOW, Access::new());
        Some(match (rule, self.0) {
            (0, Mistake::NeedsLess) => new.needs(lead.clone(), ..19).adds(lead, 1, ..),
            (0, Mistake::NeedsMore) => new.needs(lead.clone(), ..26).adds(lead, 1, ..),
            (0, Mistake::AddsOther) => new.needs(lead.clone(), ..25).adds(lead, 2, ..),
            (0, _) => new.needs(lead.clone(), ..25).adds(lead, 1, ..),
            (1, Mistake::WrapsRound) => new.adds(turn, 1, ..),
            (1, Mistake::WritesMore) => new.writes(64..68),
            (1, _) => new.writes(turn),
            (_, Mistake::ReadsMore) => new.tests(follow.clone()).writes(follow),
            _ => new.tests(lead).tests(follow.clone()).writes(follow),
        })
    }

    fn reads(&self, _: usize) -> Option<Vec<Range<usize>>> {
        Some(Vec::from([if self.0 == Mistake::PropertyReadsMore { 128..130 } else { 128..133 }]))
    }

    fn step_block(&self, rule: usize, states: States<'_>, mut next: Successors<'_>, marks: &mut [u64]) -> bool {
        let end = if self.0 == Mistake::BlockCode { 19 } else { 25 };
        for ((mark, next), &word) in marks.iter_mut().zip(next.word(0)).zip(states.word(0)).filter(|_| rule == 0) {
            *mark = u64::from(word % 32 < end);
            *next = word + *mark;
        }
        rule == 0
    }

    fn holds_block(&self, _: usize, states: States<'_>, marks: &mut [u64]) -> bool {
        let end = if self.0 == Mistake::PropertyBlockCode { 30 } else { 20 };
        marks.iter_mut().zip(states.word(2)).for_each(|(mark, word)| *mark = u64::from(word % 32 < end));
        true
    }
}

#[test]
fn a_wrong_declaration_is_named_and_changes_no_result() {
    use Mistake::*;
    for (mistake, culprit) in [
        (None, ""),
        (ReadsMore, "follow"),
        (WritesMore, "turn"),
        (NeedsLess, "lead"),
        (NeedsMore, "lead"),
        (AddsOther, "lead"),
        (WrapsRound, "turn"),
        (BlockCode, "lead"),
        (PropertyReadsMore, "small"),
        (PropertyBlockCode, "small"),
    ] {
        let report = AnyModel::of_wide_machine(Race(mistake)).unwrap().checker().keep_going(true).run().unwrap();
        assert_eq!((report.states(), report.trace("small").unwrap().steps()), (351 * 32, 40), "{mistake:?}");
        let named = Vec::from_iter(report.fallbacks().iter().map(|it| it.item.split('`').nth(1).unwrap()));
        assert_eq!((named.concat(), report.warnings().len()), (culprit.into(), named.len()), "{mistake:?}");
    }
}

/// It counts to 100 in a field of some bits, and offers narrower ones.
#[derive(Clone)]
struct Count {
    bits: usize,
    narrower: Vec<usize>,
    /// An encoding of this width counts in twos.
    wrong: usize,
    access: Option<Access>,
}

const COUNT: Count = Count { bits: 32, narrower: Vec::new(), wrong: 0, access: Option::None };

impl WideMachine for Count {
    fn bits(&self) -> usize {
        self.bits
    }

    fn initial(&self) -> Vec<Vec<u64>> {
        vec![vec![0]]
    }

    fn rules(&self) -> Vec<String> {
        vec!["count".into()]
    }

    fn step(&self, _: usize, state: &[u64]) -> Step {
        match state[0] + 1 + u64::from(self.bits == self.wrong) {
            101.. => Step::Disabled,
            next if next >> self.bits == 0 => Step::To(vec![next]),
            next => Step::NoRoom(format!("{next} is too large")),
        }
    }

    fn view(&self, state: &[u64]) -> Value {
        Value::Int(state[0].into())
    }

    fn access(&self, _: usize) -> Option<Access> {
        self.access.clone()
    }

    fn encodings(&self) -> Vec<Self> {
        self.narrower.iter().map(|&bits| Count { bits, ..self.clone() }).collect()
    }
}

#[test]
fn a_wrong_declaration_from_which_tables_are_made_is_named() {
    for (end, amount) in [(50, 1), (100, 2)] {
        let access = Some(Access::new().needs(0..32, ..end).adds(0..32, amount, ..));
        let checker = audit::compressing(AnyModel::of_wide_machine(Count { access, ..COUNT }).unwrap().checker());
        let (unchecked, report) = (audit::uncompared(checker.clone()).run().unwrap(), checker.run().unwrap());
        assert_eq!((audit::had_tables(&unchecked), unchecked.states(), report.states()), (true, 51, 101));
        assert!(matches!(report.warnings(), [warning] if warning.contains("rule `count`")), "{report}");
    }
}

#[test]
fn a_search_takes_the_first_encoding_that_has_room_and_the_last_is_a_limit() {
    let checker = |narrower: &[usize]| {
        AnyModel::of_wide_machine(Count { narrower: narrower.to_vec(), ..COUNT }).unwrap().checker()
    };
    let report = checker(&[2, 7, 20]).run().unwrap();
    assert_eq!((report.verdict(), report.states(), report.bits()), (Verdict::Holds, 101, 7));

    let report = checker(&[2, 5]).keep_going(true).run().unwrap();
    assert_eq!((report.verdict(), report.limit(), report.states()), (Verdict::Incomplete, Some(Limit::Width), 32));
    assert_eq!(report.warnings(), ["there is no room after rule `count`: 32 is too large"]);
    assert_eq!(checker(&[2, 5]).simulate(1, 1).unwrap().limit(), Some(Limit::Width));
}

#[test]
fn a_machine_that_contradicts_itself_is_refused_with_the_reason() {
    let declaring = |access| Count { access: Some(access), ..COUNT };
    for (machine, reason) in [
        (Count { bits: 65_537, ..COUNT }, "needs 65,537 bits for a state, and the limit is 65,536"),
        (declaring(Access::new().writes(30..33)), "declares the bits 30..33 for rule `count`, but a state has 32"),
        (declaring(Access::new().needs(0..4, 1..).adds(2..6, 1, ..)), "overlaps no other"),
        (Count { narrower: vec![8], wrong: 8, ..COUNT }, "one of its encodings differ in the view in the state 1"),
    ] {
        let error = AnyModel::of_wide_machine(machine).and_then(|model| model.checker().run()).unwrap_err();
        assert!(matches!(&error, Error::InvalidModel(message) if message.contains(reason)), "{error}");
    }
}

/// It counts for ever in three bits. Its second rule panics at one count.
struct Brittle(u64);

impl WideMachine for Brittle {
    fn bits(&self) -> usize {
        3
    }

    fn initial(&self) -> Vec<Vec<u64>> {
        vec![vec![0]]
    }

    fn rules(&self) -> Vec<String> {
        vec!["count".into(), "break".into()]
    }

    fn step(&self, rule: usize, state: &[u64]) -> Step {
        assert!(rule == 0 || state[0] != self.0, "broken");
        match (rule, state[0]) {
            (0, 7) => Step::NoRoom("full".into()),
            (0, count) => Step::To(vec![count + 1]),
            _ => Step::Disabled,
        }
    }
}

#[test]
fn a_fault_and_a_lack_of_room_do_not_hide_each_other() {
    for count in [2, 7] {
        let report = AnyModel::of_wide_machine(Brittle(count)).unwrap().checker().keep_going(true).run().unwrap();
        assert_eq!((report.verdict(), report.limit()), (Verdict::Violated, Some(Limit::Width)));
        assert_eq!(report.fault().unwrap().trace().steps() as u64, count);
    }
}
