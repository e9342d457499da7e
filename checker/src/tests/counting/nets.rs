//! Random models whose rules move tokens between counters, with their arithmetic written out.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use fastrand::Rng;

use super::Search;
use crate::program::arithmetic::{Interval, Term};
use crate::program::footprint::{note, note_end_of_guard};
use crate::program::{Arithmetic, Footprint, Outline, Program, Property, Rule};
use crate::state::encoding::bits;
use crate::{Checker, PropertyKind, Value};

const WIDTH: usize = 4;
const KINDS: [PropertyKind; 4] =
    [PropertyKind::Always, PropertyKind::Sometimes, PropertyKind::Terminal, PropertyKind::Recoverable];

/// A counter, the values that it must have, and what is added to it.
pub(super) type Change = (usize, RangeInclusive<i64>, i64);

#[derive(Clone)]
pub(crate) struct Net {
    outline: Outline,
    /// The first bit of each counter, and the value above which it faults.
    counters: Vec<(usize, i64)>,
    initial: Vec<Vec<u64>>,
    instances: Vec<Vec<Change>>,
    footprints: Vec<Option<Footprint>>,
    pub(super) arithmetic: Vec<Arithmetic>,
}

impl Net {
    /// Some have over 256 instances, steps that change every counter, faults, or two initial states.
    pub(crate) fn random(random: &mut Rng) -> Self {
        let (is_faulty, is_roomy) = (random.u8(..3) == 0, random.u8(..4) == 0);
        let most = |random: &mut Rng| if is_roomy { 15 } else { [1, 2, 3, 9][random.usize(..4)] };
        let mosts = Vec::from_iter((0..random.usize(3..=7)).map(|_| most(random)));
        let change = |counter: usize, random: &mut Rng| {
            let (most, amount) = (mosts[counter], [-2, -1, -1, 0, 1, 1, 1, 2][random.usize(..8)]);
            let (low, high) = if is_faulty && random.u8(..8) == 0 { (0, 15) } else { (-amount, most - amount) };
            let mut margin = || i64::from(random.u8(..4) == 0);
            (counter, low.max(0) + margin()..=high.min(15) - margin(), amount)
        };
        let mut instances: Vec<Vec<Change>> = Vec::new();
        for _ in 0..if random.u8(..8) == 0 { random.usize(300..340) } else { random.usize(6..20) } {
            let copied = random.choice(&instances).cloned().unwrap_or_default().into_iter();
            let share = if random.u8(..6) == 0 { mosts.len() } else { 2 };
            let chosen = Vec::from_iter((0..mosts.len()).filter(|_| random.usize(..mosts.len()) < share));
            // A step may undo another, or have its effect under another guard.
            instances.push(match random.u8(..6) {
                0 => copied
                    .map(|(k, needs, n)| (k, (needs.start() + n).max(0)..=(needs.end() + n).min(15), -n))
                    .collect(),
                1 => copied.map(|(k, needs, n)| (k, needs.start() + random.i64(0..2)..=*needs.end(), n)).collect(),
                _ => chosen.into_iter().map(|counter| change(counter, random)).collect(),
            });
        }
        if random.bool() {
            // A step that is always enabled would leave no dead end.
            instances.retain(|changes| changes.iter().map(|change| change.2).sum::<i64>() > 0);
            instances.push(vec![(0, 0..=0, 1)]);
        }
        let mut initial = vec![Vec::from_iter(mosts.iter().map(|&most| random.i64(0..=most / 2)))];
        if random.u8(..4) == 0 {
            initial.push([&[initial[0][0] ^ 1], &initial[0][1..]].concat());
        }
        Net::new([WIDTH, 21, 31, 62][random.usize(..4)], &mosts, &initial, instances)
    }

    /// Three counters that rise to 15, unless one of many `traps` stops them. A random walk then spins there for ever.
    pub(crate) fn cube(traps: usize) -> Self {
        let rises = (0..3).map(|counter| vec![(counter, 0..=14, 1), (3, 0..=0, 0)]);
        let others = (0..traps).map(|_| vec![(3, 0..=0, 1)]).chain([vec![(3, 1..=1, 0)]]);
        Net::new(31, &[15, 15, 15, 1], &[vec![0; 4]], rises.chain(others).collect())
    }

    /// Its counters lie `stride` bits apart.
    pub(super) fn new(stride: usize, mosts: &[i64], initial: &[Vec<i64>], instances: Vec<Vec<Change>>) -> Self {
        let counters = Vec::from_iter((0..).step_by(stride).zip(mosts.iter().copied()));
        let rule = |first: usize| Rule::new(format!("r{first}"), first..instances.len().min(first + 2));
        let outline = Outline {
            rules: (0..instances.len()).step_by(2).map(rule).collect(),
            properties: (0..).zip(KINDS).map(|(k, kind)| Property::new(format!("p{k}"), kind, k..k + 1)).collect(),
            ..Outline::new("net".into(), stride * (mosts.len() - 1) + WIDTH)
        };
        let span = |counter: usize| -> Range<usize> { counters[counter].0..counters[counter].0 + WIDTH };
        let pack = |values: &Vec<i64>| {
            let mut state = vec![0; outline.words()];
            values.iter().enumerate().for_each(|(k, &value)| bits::set(&mut state, span(k).start, WIDTH, value as u64));
            state
        };
        let footprint = |changes: &Vec<Change>| {
            Some(Footprint::record(outline.words(), || {
                changes.iter().for_each(|change| note(span(change.0), false));
                note_end_of_guard();
                changes.iter().filter(|change| change.2 != 0).for_each(|change| note(span(change.0), true));
            }))
        };
        let term = |&(counter, ref needs, amount): &Change| Term {
            bits: span(counter),
            needs: Interval { least: *needs.start(), most: *needs.end() },
            room: Interval { least: (-amount).max(0), most: (mosts[counter] - amount).min(15) },
            amount,
        };
        let rule = |changes: &Vec<Change>| Arithmetic { terms: changes.iter().map(term).collect(), is_complete: true };
        let (initial, footprints) = (initial.iter().map(pack).collect(), instances.iter().map(footprint).collect());
        Net { arithmetic: instances.iter().map(rule).collect(), outline, counters, initial, instances, footprints }
    }

    pub(crate) fn checker(&self) -> Search {
        let most_states = if self.instances.len() > 100 { 300 } else { 1_000 };
        Checker::of_program(Ok(Arc::new(self.clone())), <[u64]>::to_vec).keep_going(true).max_states(most_states)
    }

    /// The same model with nothing from which a search could skip a step or make tables.
    pub(super) fn undeclared(&self) -> Self {
        Net { footprints: vec![None; self.instances.len()], arithmetic: Vec::new(), ..self.clone() }
    }

    fn value(&self, state: &[u64], counter: usize) -> i64 {
        bits::get(state, self.counters[counter].0, WIDTH) as i64
    }
}

impl Program for Net {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn initial(&self) -> Result<Vec<Vec<u64>>, String> {
        Ok(self.initial.clone())
    }

    fn footprints(&self) -> &[Option<Footprint>] {
        &self.footprints
    }

    fn arithmetic(&self) -> Option<&[Arithmetic]> {
        Some(&self.arithmetic[..]).filter(|all| !all.is_empty())
    }

    fn step(&self, instance: usize, state: &[u64]) -> Result<Option<Vec<u64>>, String> {
        if !self.instances[instance].iter().all(|(counter, needs, _)| needs.contains(&self.value(state, *counter))) {
            return Ok(None);
        }
        let mut next = state.to_vec();
        for &(counter, _, amount) in &self.instances[instance] {
            let ((start, most), sum) = (self.counters[counter], self.value(state, counter) + amount);
            if !(0..=most).contains(&sum) {
                return Err(format!("counter {counter} leaves its range"));
            }
            bits::replace(&mut next, start, WIDTH, sum as u64);
        }
        Ok(Some(next))
    }

    fn holds(&self, check: usize, state: &[u64]) -> Result<bool, String> {
        let is_full = |counter: usize| self.value(state, counter) == self.counters[counter].1;
        Ok([!(0..3).all(is_full), is_full(1) && is_full(2), is_full(0), !is_full(1)][check])
    }

    fn view(&self, state: &[u64]) -> Value {
        Value::Array((0..self.counters.len()).map(|counter| Value::Int(self.value(state, counter).into())).collect())
    }
}
