//! What lowered code keeps in place of control flow.

use std::any::type_name;

use super::{Lost, survey};
use crate::program::anatomy::{self, Hazard};
use crate::program::footprint;
use crate::state::encoding::{Bounds, Layout, Times, unroll};
use crate::state::parties;

/// Helpers nested deeper than this are taken to be recursive. Without branches, recursion would never end.
const MAX_NESTING: u8 = 24;

/// A survey ignores `break`, so nested loops could take it for ever.
const MOST_SURVEYED_TURNS: u32 = 1 << 18;

/// What a run is for. In a vector loop it is a constant, and folds away.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// It is one lane of a vector loop, so the body of a rule runs whatever its guard says.
    Lane,
    /// It runs alone, so it can pass over the body of a disabled rule.
    Alone,
    /// It runs alone, and the body is known to give up.
    GuardAlone,
    /// It learns about the code, all of which runs.
    Survey,
}

/// How a run of a guard ended.
#[derive(Clone, Copy)]
pub(crate) struct GuardOutcome {
    /// The position of the condition that rules the instance out, whatever the later ones read.
    pub(crate) failed: Option<usize>,
    pub(crate) has_escaped: bool,
}

/// The masks of one run of a rule or property, whose values are `V` words wide.
pub struct Cx<const V: usize> {
    /// Whether the plain method would be running this statement.
    pub live: bool,
    enabled: bool,
    escaped_in_guard: bool,
    escaped: bool,
    /// Whether a part of the guard was false before anything gave up.
    is_ruled_out: bool,
    /// Whether that was also before anything escaped, and how many parts came before it.
    is_refused: bool,
    passed: u8,
    has_given_up: bool,
    nesting: u8,
    is_recursive: bool,
    surveyed_turns: u32,
    mode: Mode,
    /// Whether the outcome of a loop over `Id`s may depend on their order, as it does if the loop counts its turns.
    pub(crate) has_id_loop: bool,
    /// Whether the code so far has an operation that faults on some values.
    pub(super) may_fault: bool,
}

impl<const V: usize> Cx<V> {
    /// The masks at the start of a run.
    #[inline(always)]
    pub fn new(mode: Mode) -> Self {
        Cx {
            live: true,
            enabled: false,
            escaped_in_guard: false,
            escaped: false,
            is_ruled_out: false,
            is_refused: false,
            passed: 0,
            has_given_up: false,
            nesting: 0,
            is_recursive: false,
            surveyed_turns: 0,
            mode,
            has_id_loop: false,
            may_fault: false,
        }
    }

    #[inline(always)]
    pub(super) fn is_survey(&self) -> bool {
        matches!(self.mode, Mode::Survey)
    }

    /// Notes that the code here tells parties apart, which rules out symmetry reduction.
    #[inline(always)]
    #[track_caller]
    pub(super) fn note_bias(&mut self, reason: &'static str) {
        if self.is_survey() {
            survey::note_bias(reason);
        }
    }

    /// Notes a bias if a renaming would change this constant.
    #[inline(always)]
    #[track_caller]
    pub(super) fn note_constant(&mut self, layout: &Layout, bounds: Bounds, code: [u64; V]) {
        if self.is_survey() && !parties::is_impartial(layout, bounds, &code) {
            survey::note_constant();
        }
    }

    /// Notes that some fields of a constant may be replaced, so that one which singles out an `Id` proves nothing.
    #[inline(always)]
    pub fn note_struct_update(&self) {
        if self.is_survey() {
            survey::note_struct_update();
        }
    }

    /// Whether a survey can afford one more turn of a loop. Once it cannot, its footprint is the whole state.
    #[inline(always)]
    pub(super) fn can_survey_a_turn(&mut self) -> bool {
        self.surveyed_turns = self.surveyed_turns.saturating_add(1);
        if self.surveyed_turns == MOST_SURVEYED_TURNS {
            footprint::note_everything();
        }
        self.surveyed_turns < MOST_SURVEYED_TURNS
    }

    /// Notes one more reason why a method gives up.
    #[inline(always)]
    #[track_caller]
    pub fn note_cause(&self, reason: &'static str) {
        if self.is_survey() {
            survey::note_cause(reason, "");
        }
    }

    #[inline(always)]
    pub(super) fn note_hazard_if(&self, condition: bool, hazard: Hazard) {
        if self.is_survey() && condition {
            anatomy::note_hazard(hazard);
        }
    }

    /// Sends this state to the plain method if `condition` holds here. That method decides whether it is a fault.
    #[inline(always)]
    pub fn escape_if(&mut self, condition: bool) {
        self.note_hazard_if(true, Hazard::Differs);
        self.escape_within_footprint_if(condition);
    }

    /// `escape_if`, where the plain method then faults or touches no other bits.
    #[inline(always)]
    pub(super) fn escape_within_footprint_if(&mut self, condition: bool) {
        self.escaped |= self.live & condition;
    }

    /// `escape_if`, unless a value `fits` its range. Of one that `is_fixed`, a survey sees whether it ever does.
    #[inline(always)]
    pub(super) fn escape_unless_in_range(&mut self, fits: bool, is_fixed: bool) {
        self.note_hazard_if(is_fixed & !fits, Hazard::Differs);
        self.note_hazard_if(!is_fixed, Hazard::LeavesRange);
        self.escape_within_footprint_if(!fits);
    }

    /// `escape_if`, for a condition on which the plain method panics.
    #[inline(always)]
    pub fn fault_if(&mut self, condition: bool) {
        self.may_fault = true;
        self.escape_within_footprint_if(condition);
    }

    /// Escapes if `condition` holds and some words are not as they were.
    #[inline(always)]
    pub fn escape_if_changed<const W: usize>(&mut self, condition: bool, old: &[u64; W], new: &[u64; W]) {
        let mut differences = 0;
        unroll::<Times<W>>(
            #[inline(always)]
            |k| differences |= old[k] ^ new[k],
        );
        self.escape_if(condition & (differences != 0));
    }

    /// Says that the plain method goes no further unless `holds`. After code has given up, `holds` means nothing.
    #[inline(always)]
    pub fn rule_out_unless(&mut self, holds: bool) {
        let is_ruled_out = self.live & !holds & !self.has_given_up;
        if self.is_survey() && is_ruled_out && !self.is_ruled_out && !self.escaped {
            footprint::note_ruled_out();
        }
        if self.is_survey() {
            anatomy::note_end_of_condition();
        }
        self.is_ruled_out |= is_ruled_out;
        self.is_refused |= is_ruled_out & !self.escaped & (self.passed < u8::MAX);
        self.passed = self.passed.saturating_add(u8::from(!self.is_refused));
    }

    /// Notes that a part of the guard binds or changes a variable, or returns.
    #[inline(always)]
    pub fn note_linked_conditions(&self) {
        if self.is_survey() {
            anatomy::note_linked_conditions();
        }
    }

    pub(crate) fn guard_outcome(&self) -> GuardOutcome {
        GuardOutcome { failed: self.is_refused.then_some(self.passed.into()), has_escaped: self.escaped_in_guard }
    }

    /// Sends every state that is not yet ruled out to the plain method, even on a dead path: nothing is then trusted of
    /// the code around it.
    #[inline(always)]
    #[track_caller]
    pub fn give_up(&mut self, reason: &'static str) -> Lost<V> {
        self.give_up_on::<()>(reason)
    }

    /// `give_up`, for an operation whose operands may be values that were given up on before.
    #[inline(always)]
    #[track_caller]
    pub fn give_up_on<Operands: ?Sized>(&mut self, reason: &'static str) -> Lost<V> {
        self.escaped |= !self.is_ruled_out;
        self.has_given_up = true;
        if self.is_survey() {
            survey::note_cause(reason, type_name::<Operands>());
        }
        Lost::ZERO
    }

    /// Ends the guard of a rule, or all of a property, with its result. Returns whether the body should run.
    #[inline(always)]
    pub fn end_guard(&mut self, holds: bool) -> bool {
        let Cx { escaped: escaped_in_guard, has_given_up, mode, has_id_loop, is_refused, passed, .. } = *self;
        let enabled = holds & !has_given_up;
        *self = Cx { enabled, escaped_in_guard, has_id_loop, is_refused, passed, ..Self::new(mode) };
        if self.is_survey() {
            survey::note_end_of_guard();
            return true;
        }
        self.escaped = matches!(mode, Mode::GuardAlone);
        if let Mode::Lane = mode { !has_given_up } else { enabled & !self.escaped }
    }

    /// Whether a helper should run. If so, it must call `leave`. Once code has given up, only a survey goes on.
    #[inline(always)]
    #[track_caller]
    pub fn enter(&mut self) -> bool {
        if self.nesting == MAX_NESTING && !self.is_recursive {
            self.is_recursive = true;
            self.give_up("a helper that calls itself");
        }
        let enters = !self.has_given_up | (self.is_survey() & !self.is_recursive);
        self.nesting += u8::from(enters);
        enters
    }

    /// Ends a helper, given the mask that it started with.
    #[inline(always)]
    pub fn leave(&mut self, live: bool) {
        self.nesting -= 1;
        self.live = live;
    }

    /// Whether the words that the body left count, and whether the plain method must decide instead.
    ///
    /// A body that gave up never counts, so the optimiser drops all of it from a vector loop.
    #[inline(always)]
    pub(crate) fn outcome(&self) -> (bool, bool) {
        (self.enabled & !self.has_given_up, self.escaped_in_guard | (self.enabled & self.escaped))
    }
}
