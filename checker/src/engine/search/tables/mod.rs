//! Tables that take every step from a root, for a model whose rules only compare fields and add to them.
//!
//! The fields are divided into a few components. Such a rule is enabled if each component's value allows it, and what it
//! makes of one component depends on no other. So each value has a set of the instances that it allows, and the value that
//! each leads to. A step then costs the same however wide the state is.

mod division;
mod part;
mod walks;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

pub(super) use division::{MOST_COMPONENTS, divide};
pub(super) use part::{Chunk, Guards, Part};
pub(super) use walks::walk;

use crate::base::{Budget, Column, LANES, LaneSet, OutOfMemory};
use crate::program::arithmetic::{self, Term, effect};
use crate::program::{Arithmetic, NO, Outline};
use crate::reduce::Precedence;
use crate::state::encoding::bits;
use crate::store::Components;

/// Each state takes a bit for each instance and component, so a model with more instances than this gets no tables.
pub(super) const MOST_INSTANCES: usize = 4096;

pub(super) struct Instance {
    pub(super) number: u32,
    pub(super) rule: u32,
    /// Those on fields that some instance changes, or that leave it no room.
    pub(super) terms: Vec<Term>,
}

pub(super) struct Tables {
    /// The instances that may be enabled. Those with the same effect lie together.
    pub(super) instances: Vec<Instance>,
    /// One for each chunk of them.
    pub(super) runs: Vec<Runs>,
    /// For each origin and then each chunk, those whose successors must be looked up.
    pub(super) wanted: Vec<Chunk>,
    /// One for each component.
    pub(super) parts: Vec<Part>,
    /// For each of `instances`, each part that it changes, with the number of its effect there.
    pub(super) routes: Vec<Vec<(usize, usize)>>,
    /// The fields that some instance changes, in order.
    pub(super) fields: Vec<Range<usize>>,
    /// An initial state.
    pub(super) base: Vec<u64>,
    /// The bits in which some state so far differs from that.
    varied: Vec<u64>,
    origins: usize,
}

/// The runs of instances with one effect in a chunk. None goes beyond a word.
#[derive(Clone, Copy)]
pub(super) struct Runs {
    starts: Chunk,
    ends: Chunk,
}

impl Runs {
    fn of(instances: &[Instance]) -> Self {
        let effect_of = |k: usize| instances.get(k).map(|instance| effect(&instance.terms));
        let starts = chunk_of(LANES, |k| k % 64 == 0 || effect_of(k - 1) != effect_of(k));
        Runs { starts, ends: LaneSet(starts.0.map(|starts| starts >> 1 | 1 << 63)) }
    }

    /// The first instance that a set has in each run. A borrow goes as far as that, or else to the run's end.
    #[inline(always)]
    pub(super) fn first_of_each(self, set: Chunk) -> Chunk {
        set.without(LaneSet(std::array::from_fn(|k| (set.0[k] | self.ends.0[k]).wrapping_sub(self.starts.0[k]))))
    }
}

/// Those of the first positions that pass a test.
fn chunk_of(len: usize, test: impl Fn(usize) -> bool) -> Chunk {
    let mut chunk = Chunk::default();
    (0..len).for_each(|k| bits::set(&mut chunk.0, k, 1, test(k).into()));
    chunk
}

impl Tables {
    /// Ones with no parts yet, for the states that some rules reach from `base`. `None` if fields overlap, or none change.
    pub(super) fn new(outline: &Outline, rules: &[Arithmetic], base: &[u64]) -> Option<Self> {
        let ends = |term: &Term| (term.bits.start, term.bits.end);
        let all = BTreeSet::from_iter(rules.iter().flat_map(|rule| &rule.terms).map(ends));
        let changed = BTreeSet::from_iter(rules.iter().flat_map(Arithmetic::changes).map(ends));
        if changed.is_empty() || !all.iter().is_sorted_by(|low, high| low.1 <= high.0) {
            return None;
        }
        let instance = |(number, rule): (usize, &Arithmetic)| {
            let is_fixed = |term: &&Term| !changed.contains(&ends(term));
            let mark = |term: &Term| arithmetic::mark(std::slice::from_ref(term), base);
            let is_dead = rule.terms.iter().any(|term| term.needs.is_empty() || is_fixed(&term) && mark(term) == NO);
            let terms = rule.terms.iter().filter(|term| !is_fixed(term) || !term.room.contains(term.value_in(base)));
            let (number, rule) = (number as u32, outline.rule_number(number) as u32);
            (!is_dead).then(|| Instance { number, rule, terms: terms.cloned().collect() })
        };
        let mut instances = Vec::from_iter(rules.iter().enumerate().filter_map(instance));
        instances.sort_by_cached_key(|instance| effect(&instance.terms));
        let mut tables = Tables {
            runs: instances.chunks(LANES).map(Runs::of).collect(),
            instances,
            wanted: Vec::new(),
            parts: Vec::new(),
            routes: Vec::new(),
            fields: changed.into_iter().map(|(start, end)| start..end).collect(),
            base: base.to_vec(),
            varied: vec![0; base.len()],
            origins: 1 + rules.len(),
        };
        tables.skip_by(None);
        Some(tables)
    }

    /// Something of each part, and then of the first ones again. A loop of a fixed length is faster.
    #[inline(always)]
    pub(super) fn padded<'a, T>(&'a self, of: impl Fn(usize, &'a Part) -> T) -> [T; MOST_COMPONENTS] {
        std::array::from_fn(|k| of(k % self.parts.len(), &self.parts[k % self.parts.len()]))
    }

    /// The state whose components have the numbers in a lane.
    #[inline(never)]
    pub(super) fn state_in(&self, components: &Components, numbers: &[Column], lane: usize) -> Vec<u64> {
        let mut state = self.base.clone();
        (0..self.parts.len()).for_each(|part| components.load(part, numbers[part].0[lane] as usize, &mut state));
        state
    }

    pub(super) fn varied(&self) -> &[u64] {
        &self.varied
    }

    /// Leaves out the successors that an order skips, as well as those of instances that change nothing.
    pub(super) fn skip_by(&mut self, order: Option<&Precedence>) {
        let has_effect = Vec::from_iter(self.instances.iter().map(|instance| !effect(&instance.terms).is_empty()));
        self.wanted.clear();
        for origin in 0..self.origins {
            let skipped = order.zip(origin.checked_sub(1)).map_or(&[][..], |(order, j)| order.skipped_after(j));
            for (instances, has_effect) in self.instances.chunks(LANES).zip(has_effect.chunks(LANES)) {
                let is_wanted = |k: usize| has_effect[k] && bits::get(skipped, instances[k].number as usize, 1) == 0;
                self.wanted.push(chunk_of(instances.len(), is_wanted));
            }
        }
    }

    /// Starts again, with components that have these bits. The first takes the terms on bits that none has.
    pub(super) fn set_parts(&mut self, components: &[&[u64]], budget: &Arc<Budget>) {
        let owner =
            |term: &Term| components.iter().position(|own| bits::get(own, term.bits.start, 1) == 1).unwrap_or(0);
        let part = |part: usize| {
            let own = |it: &Instance| it.terms.iter().filter(|term| owner(term) == part).cloned().collect();
            Part::new(self.instances.iter().map(own).collect(), &self.base, budget)
        };
        self.parts = (0..components.len()).map(part).collect();
        let route = |position: usize| {
            let effect = |(k, part): (usize, &Part)| Some((k, part.effect_numbers[position]?.into()));
            self.parts.iter().enumerate().filter_map(effect).collect()
        };
        self.routes = (0..self.instances.len()).map(route).collect();
    }

    /// The code of what the instance at a position makes of a part's value, unless that can have no code. The
    /// tables then know it. `state` and `words` are scratch space.
    #[cold]
    #[inline(never)]
    pub(super) fn find_next(
        &self,
        components: &Components,
        position: usize,
        (part, value): (usize, usize),
        (state, words): (&mut [u64], &mut Vec<u64>),
    ) -> Result<Option<u64>, OutOfMemory> {
        let Part { terms, effect_numbers, effects, next, codes, .. } = &self.parts[part];
        components.load(part, value, state);
        arithmetic::add(&terms[position], state);
        let Some((number, code)) = components.code(part, state, words)? else { return Ok(None) };
        if let Some((own, effect)) = codes.get(number as usize).zip(effect_numbers[position]) {
            own.store(code, Relaxed);
            next[value * effects + usize::from(effect)].store(number as u16 + 1, Release);
        }
        Ok(Some(code))
    }

    /// Adds a row for each new value.
    pub(super) fn update(&mut self, components: &Components) -> Result<(), OutOfMemory> {
        for (number, part) in self.parts.iter_mut().enumerate() {
            let values = part.len()..components.values(number);
            if !values.is_empty() {
                part.reserve(values.end)?;
                let mut state = self.base.clone();
                for value in values {
                    components.load(number, value, &mut state);
                    part.push(&self.base, &state, &mut self.varied);
                }
            }
        }
        Ok(())
    }
}
