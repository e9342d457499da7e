//! Random models: a few small counters scattered over a state of any width, and rules that read and write them.

use std::sync::{Arc, OnceLock};

use fastrand::Rng;

use crate::base::Column;
use crate::program::footprint::{note, note_end_of_guard};
use crate::program::{Footprint, Outline, Program, Property, Rule, Tally, mark_lanes};
use crate::{Checker, Isa, PropertyKind, Value};

const COUNTER_BITS: usize = 2;
const COUNTER_VALUES: u64 = 1 << COUNTER_BITS;

/// A counter, and a bit for each of its values that passes.
type Test = (usize, u8);

#[derive(Clone)]
pub(super) struct Counters {
    outline: Outline,
    offsets: Vec<usize>,
    initial: Vec<Vec<u64>>,
    instances: Vec<Instance>,
    footprints: OnceLock<Vec<Option<Footprint>>>,
    /// Each check is true unless, or for a `sometimes` only if, all its tests pass.
    checks: Vec<Vec<Test>>,
    /// Makes `fire` and `test` see another state than `step` and `holds` do, as a bug in lowered code would.
    pub(super) distort: fn(&mut [u64]),
}

#[derive(Clone)]
struct Instance {
    guard: Vec<Test>,
    /// A counter, and its next value for each value of a counter that may be another.
    writes: Vec<(usize, usize, [u64; 4])>,
    faults_if: Option<Vec<Test>>,
}

impl Counters {
    pub(super) fn random(bits: usize, random: &mut Rng) -> Self {
        let mut offsets: Vec<_> = (0..bits / COUNTER_BITS).map(|i| bits - (i + 1) * COUNTER_BITS).collect();
        // The top counter always stays, since top bits are the ones that a table could lose.
        random.shuffle(offsets.get_mut(1..).unwrap_or_default());
        offsets.truncate(random.usize(4..=6));
        let counters = offsets.len();
        let tests = |random: &mut Rng, count: usize, strict: bool| -> Vec<Test> {
            let values = |random: &mut Rng| if strict { 1 << random.u8(..4) } else { 15 ^ 1 << random.u8(..4) };
            (0..count.min(counters)).map(|_| (random.usize(..counters), values(random))).collect()
        };
        let may_fault = random.u8(..4) == 0;
        let instance = |random: &mut Rng| {
            let write = |random: &mut Rng| {
                let target = random.usize(..counters);
                let source = if random.u8(..4) == 0 { random.usize(..counters) } else { target };
                (target, source, std::array::from_fn(|_| random.u64(..COUNTER_VALUES)))
            };
            let (guards, is_strict) = (random.usize(1..=2), random.u8(..3) == 0);
            Instance {
                guard: tests(random, guards, is_strict),
                writes: (0..random.usize(1..=2).min(counters)).map(|_| write(random)).collect(),
                faults_if: (may_fault && random.u8(..4) == 0).then(|| tests(random, 4, true)),
            }
        };
        let rules = random.usize(1..=8);
        let instances = (0..2 * rules).map(|_| instance(random)).collect();
        let kinds = [PropertyKind::Always, PropertyKind::Sometimes, PropertyKind::Terminal];
        let check = |(i, random): (usize, &mut Rng)| tests(random, if i < 4 { 5 } else { 1 }, true);
        let checks = (0..2 * kinds.len()).map(|i| check((i, random))).collect();
        let property = |(i, kind)| Property::new(format!("p{i}"), kind, 2 * i..2 * i + 2);
        let outline = Outline {
            rules: (0..rules).map(|i| Rule::new(format!("r{i}"), 2 * i..2 * i + 2)).collect(),
            properties: kinds.into_iter().enumerate().map(property).collect(),
            ..Outline::new("counters".into(), bits)
        };
        let mut model = Counters {
            outline,
            offsets,
            initial: Vec::new(),
            instances,
            footprints: OnceLock::new(),
            checks,
            distort: |_| (),
        };
        for _ in 0..random.usize(1..=3) {
            let mut state = vec![0; model.outline.words()];
            (0..counters).for_each(|counter| model.write(&mut state, counter, random.u64(..COUNTER_VALUES)));
            model.initial.push(state);
        }
        model
    }

    pub(super) fn checker(&self) -> Checker<Vec<u64>> {
        Checker::of_program(Ok(Arc::new(self.clone())), <[u64]>::to_vec)
    }

    fn read(&self, state: &[u64], counter: usize) -> u64 {
        let bit = |at: usize| state[at / 64] >> (at % 64) & 1;
        bit(self.offsets[counter]) | bit(self.offsets[counter] + 1) << 1
    }

    fn write(&self, state: &mut [u64], counter: usize, value: u64) {
        for (i, at) in (self.offsets[counter]..).take(COUNTER_BITS).enumerate() {
            state[at / 64] = state[at / 64] & !(1 << (at % 64)) | (value >> i & 1) << (at % 64);
        }
    }

    fn passes(&self, state: &[u64], tests: &[Test]) -> bool {
        tests.iter().all(|&(counter, values)| values >> self.read(state, counter) & 1 == 1)
    }

    fn footprint(&self, instance: usize) -> Option<Footprint> {
        let Instance { guard, writes, faults_if } = &self.instances[instance];
        let note =
            |counter: usize, is_written| note(self.offsets[counter]..self.offsets[counter] + COUNTER_BITS, is_written);
        // Some models have none, as those with plain code do.
        (!self.outline.rules.len().is_multiple_of(4)).then(|| {
            Footprint::record(self.outline.words(), || {
                guard.iter().for_each(|&(counter, _)| note(counter, false));
                note_end_of_guard();
                faults_if.iter().flatten().for_each(|&(counter, _)| note(counter, false));
                for &(target, source, _) in writes {
                    note(target, true);
                    note(source, false);
                }
            })
        })
    }

    fn lane(&self, columns: &[Column], lane: usize) -> Vec<u64> {
        let mut state: Vec<_> = columns.iter().map(|column| column.0[lane]).collect();
        (self.distort)(&mut state);
        state
    }
}

impl Program for Counters {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn initial(&self) -> Result<Vec<Vec<u64>>, String> {
        Ok(self.initial.clone())
    }

    fn fire(&self, _: Isa, i: usize, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) -> Tally {
        // The contract lets the other lanes hold anything.
        to.iter_mut().chain([&mut *marks]).for_each(|column| column.0[lanes..].fill(lanes as u64 % 3));
        mark_lanes(lanes, marks, |lane| {
            to.iter_mut().zip(from).for_each(|(to, from)| to.0[lane] = from.0[lane]);
            let Some(next) = self.step(i, &self.lane(from, lane))? else { return Ok(false) };
            to.iter_mut().zip(next).for_each(|(to, word)| to.0[lane] = word);
            Ok(true)
        })
    }

    fn test(&self, _: Isa, check: usize, lanes: usize, states: &[Column], marks: &mut Column) -> Tally {
        mark_lanes(lanes, marks, |lane| self.holds(check, &self.lane(states, lane)))
    }

    fn footprints(&self) -> &[Option<Footprint>] {
        self.footprints.get_or_init(|| (0..self.instances.len()).map(|instance| self.footprint(instance)).collect())
    }

    fn step(&self, instance: usize, state: &[u64]) -> Result<Option<Vec<u64>>, String> {
        let Instance { guard, writes, faults_if } = &self.instances[instance];
        if !self.passes(state, guard) {
            return Ok(None);
        }
        if faults_if.as_ref().is_some_and(|tests| self.passes(state, tests)) {
            return Err("planted".into());
        }
        let mut next = state.to_vec();
        for &(target, source, table) in writes {
            self.write(&mut next, target, table[self.read(state, source) as usize]);
        }
        Ok(Some(next))
    }

    fn holds(&self, check: usize, state: &[u64]) -> Result<bool, String> {
        Ok(self.passes(state, &self.checks[check]) == (self.outline.property_of(check).kind == PropertyKind::Sometimes))
    }

    fn arguments(&self, instance: usize, _: &[u64]) -> Vec<Value> {
        vec![Value::Int(instance as i128 % 2)]
    }

    fn check_arguments(&self, check: usize) -> Vec<Value> {
        vec![Value::Int(check as i128 % 2)]
    }

    fn view(&self, state: &[u64]) -> Value {
        Value::Array((0..self.offsets.len()).map(|counter| Value::Int(self.read(state, counter).into())).collect())
    }
}
