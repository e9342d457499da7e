//! One check of a `#[temporal]` property: its automaton, and the leaves that this reads in each state.

use super::{Automaton, Seen};
use crate::base::{Column, Error, home, mix, state_in};
use crate::compare::{Culprit, Difference};
use crate::engine::options::Options;
use crate::program::temporal::Formula;
use crate::program::{Program, Property, Site, check_label};

/// The size of a memo in words, which keeps it in a core's own cache.
const MEMO_WORDS: usize = 1 << 14;

/// Refuses, before any search, a formula beyond the limits. One that faults in this state is left to the search.
pub(crate) fn check_size(program: &dyn Program, properties: &[Property], initial: &[u64]) -> Result<(), Error> {
    for property in properties.iter().filter(|property| property.meaning().has_formula()) {
        let mut last: Option<Formula> = None;
        for check in property.checks.clone() {
            let Ok(formula) = program.formula(check, initial) else { continue };
            if !last.as_ref().is_some_and(|last| last.has_shape_of(&formula)) {
                last = Some(Monitor::new(program, check, initial)?.formula);
            }
        }
    }
    Ok(())
}

/// Refuses `next` where runs may pause. It is for walks, which need no automaton.
pub(crate) fn check_next(program: &dyn Program, properties: &[Property], initial: &[u64]) -> Result<(), Error> {
    let mut checks = properties.iter().filter(|it| it.meaning().has_formula()).flat_map(|it| it.checks.clone());
    checks.try_for_each(|check| program.formula(check, initial).map_or(Ok(()), |it| check_next_of(program, check, &it)))
}

fn check_next_of(program: &dyn Program, check: usize, formula: &Formula) -> Result<(), Error> {
    if formula.has_next() && !program.outline().never_pauses {
        return Err(Error::InvalidModel(format!(
            "the formula of `{}` uses `next`, but a run of {} may pause, so its next state can always be the same \
                 one: use a `#[step]` property, or a `WideMachine` whose `may_pause` is false",
            check_label(program, check),
            program.outline().name
        )));
    }
    Ok(())
}

pub(crate) struct Monitor {
    check: usize,
    /// The state that gave the shape, and its formula.
    initial: Vec<u64>,
    formula: Formula,
    automaton: Automaton,
}

impl Monitor {
    pub(crate) fn new(program: &dyn Program, check: usize, initial: &[u64]) -> Result<Self, Error> {
        let formula = formula_in(program, check, initial)?;
        check_next_of(program, check, &formula)?;
        let automaton = formula.shape().and_then(|shape| Automaton::of_violations(&shape)).map_err(|excess| {
            Error::InvalidModel(format!(
                "the formula of `{}` {excess}: split it into several properties, give it parameters, or state its \
                 assumptions as fairness",
                check_label(program, check)
            ))
        })?;
        Ok(Monitor { check, initial: initial.to_vec(), formula, automaton })
    }

    pub(crate) fn check(&self) -> usize {
        self.check
    }

    pub(crate) fn automaton(&self) -> &Automaton {
        &self.automaton
    }

    /// Each thread needs its own.
    pub(crate) fn evaluator<'a>(&'a self, program: &'a dyn Program, options: &'a Options) -> Evaluator<'a> {
        let memo = program.plain_footprint(Site::Check(self.check)).map(|footprint| Memo::new(footprint.touched()));
        Evaluator { monitor: self, program, options, memo, state: Vec::new(), seen: Seen::default() }
    }
}

/// Gives the leaves of a formula in a state, as one bit for each.
pub(crate) struct Evaluator<'a> {
    monitor: &'a Monitor,
    program: &'a dyn Program,
    options: &'a Options,
    memo: Option<Memo>,
    /// Room for one state.
    state: Vec<u64>,
    seen: Seen,
}

impl Evaluator<'_> {
    pub(crate) fn block(&mut self, lanes: usize, states: &[Column], leaves: &mut Column) -> Result<(), Error> {
        if self.program.leaves(self.options.isa, self.monitor.check, lanes, states, leaves) {
            return self.compare_new_values(states, &leaves.0[..lanes]);
        }
        let (mut memo, mut state) = (self.memo.take(), std::mem::take(&mut self.state));
        for (lane, leaves) in leaves.0[..lanes].iter_mut().enumerate() {
            let mut work_out = || {
                state.clear();
                state.extend(state_in(states, lane));
                self.one(&state)
            };
            *leaves = match &mut memo {
                Some(memo) => memo.get_or_insert(states, lane, work_out)?,
                None => work_out()?,
            };
        }
        (self.memo, self.state) = (memo, state);
        Ok(())
    }

    /// A sample would miss a leaf that is rarely true, so the first state with each value of each leaf is compared.
    fn compare_new_values(&mut self, states: &[Column], leaves: &[u64]) -> Result<(), Error> {
        if leaves.iter().fold(self.seen, |seen, &leaves| seen.merge(Seen::of(leaves))) == self.seen {
            return Ok(());
        }
        for (lane, &leaves) in leaves.iter().enumerate() {
            if self.seen.merge(Seen::of(leaves)) != self.seen {
                let (site, state) = (Site::Check(self.monitor.check), Vec::from_iter(state_in(states, lane)));
                if self.one(&state)? != leaves {
                    let difference = Difference { is_probe: false, culprit: Culprit::Code, site, state };
                    self.options.report(self.program.outline(), vec![difference])?;
                }
            }
        }
        Ok(())
    }

    /// The plain twin of `block`.
    pub(crate) fn one(&mut self, state: &[u64]) -> Result<u64, Error> {
        let (program, Monitor { check, initial, formula: first, .. }) = (self.program, self.monitor);
        let formula = formula_in(program, *check, state)?;
        if !formula.has_shape_of(first) {
            return Err(Error::InvalidModel(format!(
                "the shape of `{}` depends on the state: it is `{first:?}` in {}, but `{formula:?}` in {}. Put the \
                 condition in a leaf, as in `Formula::from(condition).implies(..)`",
                check_label(program, *check),
                program.view(initial),
                program.view(state)
            )));
        }
        self.seen = self.seen.merge(Seen::of(formula.values()));
        Ok(formula.values())
    }

    /// Of all the states that it has been given.
    pub(crate) fn seen(&self) -> Seen {
        self.seen
    }
}

/// The search has already run the method in every state, and would have stopped at a fault.
fn formula_in(program: &dyn Program, check: usize, state: &[u64]) -> Result<Formula, Error> {
    program.formula(check, state).map_err(|message| {
        let (label, state) = (check_label(program, check), program.view(state));
        Error::Disagreement(format!("`{label}` faults only when it is run again in {state}: {message}"))
    })
}

/// Leaves by the bits that the method reads. An entry holds its whole key, and a collision replaces the older one.
struct Memo {
    /// The position of a word in a state, and the bits of it that are read.
    read: Vec<(usize, u64)>,
    /// Each is whether it is in use, the leaves, and the key.
    entries: Vec<u64>,
    capacity: usize,
}

impl Memo {
    fn new(touched: &[u64]) -> Self {
        let read: Vec<_> = touched.iter().copied().enumerate().filter(|&(_, mask)| mask != 0).collect();
        let (bits, stride) = (touched.iter().map(|mask| mask.count_ones()).sum::<u32>(), 2 + read.len());
        // Many more places than keys keep collisions rare.
        let capacity = (MEMO_WORDS / stride).clamp(1, 64 << bits.min(16));
        Memo { read, entries: vec![0; capacity * stride], capacity }
    }

    #[inline(always)]
    fn get_or_insert(
        &mut self,
        states: &[Column],
        lane: usize,
        work_out: impl FnOnce() -> Result<u64, Error>,
    ) -> Result<u64, Error> {
        let key = self.read.iter().map(|&(word, mask)| states[word].0[lane] & mask);
        let stride = 2 + self.read.len();
        let start = home(key.clone().fold(0, mix), self.capacity) * stride;
        let (head, stored) = self.entries[start..][..stride].split_at_mut(2);
        if head[0] == 0 || !key.clone().eq(stored.iter().copied()) {
            head.copy_from_slice(&[1, work_out()?]);
            stored.iter_mut().zip(key).for_each(|(stored, word)| *stored = word);
        }
        Ok(head[1])
    }
}
