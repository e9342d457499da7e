//! What lowered code keeps in place of control flow.

use std::panic::Location;

use super::Lost;
use crate::state::encoding::{Bounds, Layout, Times, unroll};
use crate::state::parties;

/// Helpers nested deeper than this are taken to be recursive. Without branches, recursion would never end.
const MAX_NESTING: u32 = 24;

/// The masks of one run of a rule or property, whose values are `V` words wide.
pub struct Cx<const V: usize> {
    /// Whether the plain method would be running this statement.
    pub live: bool,
    enabled: bool,
    escaped_in_guard: bool,
    escaped: bool,
    nesting: u32,
    guard_gave_up: Option<GaveUp>,
    gave_up: Option<GaveUp>,
    /// Whether this is a run that learns about the code. In the loops over a block it is false, and folds away.
    is_survey: bool,
    /// The first code that is certain to tell parties apart.
    bias: Option<GaveUp>,
    /// Whether the outcome of a loop over `Id`s may depend on their order, as it does if the loop counts its turns.
    pub(crate) has_id_loop: bool,
    /// Whether the code so far has an operation that faults on some values.
    pub(super) may_fault: bool,
}

/// Why and where code could not be lowered, or tells parties apart.
#[derive(Clone, Copy)]
pub(crate) struct GaveUp {
    pub reason: &'static str,
    pub location: &'static Location<'static>,
}

impl<const V: usize> Cx<V> {
    pub(crate) const START: Self = Cx {
        live: true,
        enabled: false,
        escaped_in_guard: false,
        escaped: false,
        nesting: 0,
        guard_gave_up: None,
        gave_up: None,
        is_survey: false,
        bias: None,
        has_id_loop: false,
        may_fault: false,
    };

    pub(crate) const SURVEY: Self = Cx { is_survey: true, ..Self::START };

    /// Notes that the code here tells parties apart, which rules out symmetry reduction.
    #[inline(always)]
    #[track_caller]
    pub(super) fn note_bias(&mut self, reason: &'static str) {
        if self.bias.is_none() {
            self.bias = Some(GaveUp { reason, location: Location::caller() });
        }
    }

    /// Notes a bias if a renaming would change this constant.
    #[inline(always)]
    #[track_caller]
    pub(super) fn note_constant(&mut self, layout: &Layout, bounds: Bounds, code: [u64; V]) {
        if self.is_survey && !parties::is_impartial(layout, bounds, &code) {
            self.note_bias("a constant or default that singles out an `Id`");
        }
    }

    /// The first place where the code tells parties apart.
    pub(crate) fn bias(&self) -> Option<GaveUp> {
        self.bias
    }

    /// Sends this state to the plain method if `condition` holds here. That method decides whether it is a fault.
    #[inline(always)]
    pub fn escape_if(&mut self, condition: bool) {
        self.escaped |= self.live & condition;
    }

    /// `escape_if`, for a condition on which the plain method panics.
    #[inline(always)]
    pub fn fault_if(&mut self, condition: bool) {
        self.may_fault = true;
        self.escape_if(condition);
    }

    /// Escapes if `condition` holds and some words are not as they were.
    #[inline(always)]
    pub fn escape_if_changed(&mut self, condition: bool, old: &[u64; V], new: &[u64; V]) {
        let mut differences = 0;
        unroll::<Times<V>>(
            #[inline(always)]
            |k| differences |= old[k] ^ new[k],
        );
        self.escape_if(condition & (differences != 0));
    }

    /// Sends every state to the plain method, even on a dead path: nothing is then trusted of the code around it.
    #[inline(always)]
    #[track_caller]
    pub fn give_up(&mut self, reason: &'static str) -> Lost<V> {
        self.escaped = true;
        if self.gave_up.is_none() {
            self.gave_up = Some(GaveUp { reason, location: Location::caller() });
        }
        Lost::ZERO
    }

    /// Ends the guard of a rule, or all of a property, with its result. The body of the rule follows.
    #[inline(always)]
    pub fn end_guard(&mut self, enabled: bool) {
        let Cx { escaped: escaped_in_guard, gave_up: guard_gave_up, is_survey, bias, has_id_loop, .. } = *self;
        if is_survey {
            crate::program::footprint::note_end_of_guard();
        }
        *self = Cx { enabled, escaped_in_guard, guard_gave_up, is_survey, bias, has_id_loop, ..Self::START };
    }

    /// Whether a helper should run. If so, it must call `leave`.
    #[inline(always)]
    #[track_caller]
    pub fn enter(&mut self) -> bool {
        if self.nesting == MAX_NESTING {
            self.give_up("a helper that calls itself");
        }
        self.nesting += u32::from(self.gave_up.is_none());
        self.gave_up.is_none()
    }

    /// Ends a helper, given the mask that it started with.
    #[inline(always)]
    pub fn leave(&mut self, live: bool) {
        self.nesting -= 1;
        self.live = live;
    }

    /// Whether the guard held, and whether the plain method must decide instead.
    #[inline(always)]
    pub(crate) fn outcome(&self) -> (bool, bool) {
        (self.enabled, self.escaped_in_guard | (self.enabled & self.escaped))
    }

    /// What the guard and the body gave up on. This depends on no state, as all code runs on every state.
    pub(crate) fn unlowered(&self) -> [Option<GaveUp>; 2] {
        [self.guard_gave_up, self.gave_up]
    }
}
