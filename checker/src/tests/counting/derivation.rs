//! Which compiled rules are found to only compare and add. Each has a model, since one miss rules out all the rest.

use crate::prelude::*;
use crate::program::arithmetic::{add, mark};
use crate::program::{FAULT, NO, YES};
use crate::state::encoding::{Full, Packed};

#[protocol]
enum Phase {
    Idle,
    Busy,
    Done,
}

#[protocol]
struct Pool {
    #[range(0..=3)]
    free: u8,
    is_open: bool,
}

#[protocol]
impl Pool {
    fn has(&self, count: u8) -> bool {
        self.free >= count
    }

    fn is_ready(&self) -> bool {
        self.is_open && self.free > 0
    }

    fn take(&mut self, count: u8) {
        self.free -= count;
    }

    fn level(&self) -> u8 {
        self.free
    }
}

const PRICES: [u8; 2] = [2, 1];

fn is_low(number: u8) -> bool {
    number < 2
}

fn subset(members: usize) -> Set<Id<3>> {
    Id::all().filter(|id| members >> id.index() & 1 == 1).collect()
}

/// Every state of a model that has these fields, for each of which it lists the values.
macro_rules! states {
    ($($field:ident in $values:expr),*) => {{
        let states = vec![State::default()];
        $(
            let with = |mut state: State, value| {
                state.$field = value;
                state
            };
            let states = Vec::from_iter(states.iter().flat_map(|&it| $values.into_iter().map(move |new| with(it, new))));
        )*
        states
    }};
}

/// A test for each rule, on a state with the fields that it names.
macro_rules! rules {
    ($is_derived:literal: $($name:ident($($field:ident)*) { $($rule:tt)* })*) => {$(
        rules!(@fields $is_derived $name { $($rule)* } [] [] $($field)*);
    )*};
    (@fields $is_derived:literal $name:ident { $($rule:tt)* } [$($fields:tt)*] [$($field:ident in $values:expr,)*]) => {
        #[test]
        fn $name() {
            #[protocol]
            struct State { $($fields)* }

            #[protocol]
            impl State {
                #[init]
                fn start() -> Self {
                    Self::default()
                }

                $($rule)*
            }

            check($is_derived, states!($($field in $values),*));
        }
    };
    (@fields $is:literal $name:ident $rule:tt [$($fields:tt)*] [$($values:tt)*] $field:ident $($rest:ident)*) => {
        field!($field, ($is $name $rule) [$($fields)*] [$($values)*] $($rest)*);
    };
}

/// Adds the declaration and the values of the field with this name.
macro_rules! field {
    (@ [$($mark:tt)*] $ty:ty, $all:expr, $field:ident, ($($head:tt)*) [$($fields:tt)*] [$($values:tt)*] $($rest:ident)*) => {
        rules!(@fields $($head)* [$($fields)* $($mark)* $field: $ty,] [$($values)* $field in $all,] $($rest)*);
    };
    (a, $($it:tt)*) => { field!(@ [#[range(0..=3)]] u8, 0..=3, a, $($it)*); };
    (b, $($it:tt)*) => { field!(@ [#[range(1..=5)]] u8, 1..=5, b, $($it)*); };
    (byte, $($it:tt)*) => { field!(@ [] u8, 0..=255, byte, $($it)*); };
    (signed, $($it:tt)*) => { field!(@ [#[range(-100..=100)]] i8, -100..=100, signed, $($it)*); };
    (long, $($it:tt)*) => { field!(@ [#[range(7..=12)]] u64, 7..=12, long, $($it)*); };
    (size, $($it:tt)*) => { field!(@ [#[range(0..=3)]] usize, 0..=3, size, $($it)*); };
    (gap, $($it:tt)*) => { field!(@ [#[range(0..1 << 63)]] u64, [0, (1 << 63) - 1], gap, $($it)*); };
    (flag, $($it:tt)*) => { field!(@ [] bool, [false, true], flag, $($it)*); };
    (phase, $($it:tt)*) => { field!(@ [] Phase, [Phase::Idle, Phase::Busy, Phase::Done], phase, $($it)*); };
    (owner, $($it:tt)*) => { field!(@ [] Option<Id<3>>, Id::all().map(Some).chain([None]), owner, $($it)*); };
    (set, $($it:tt)*) => { field!(@ [] Set<Id<3>>, (0..8).map(subset), set, $($it)*); };
    (row, $($it:tt)*) => { field!(@ [#[range(0..=3)]] [u8; 2], (0..16).map(|k| [k / 4, k % 4]), row, $($it)*); };
    (pool, $($it:tt)*) => { field!(@ [] Pool, (0..8).map(|k| Pool { free: k / 2, is_open: k % 2 == 1 }), pool, $($it)*); };
}

/// Any arithmetic must give the answer and the successor of the plain method in every state.
fn check<M: Model + Packed>(is_derived: bool, values: Vec<M>) {
    let program = M::program().unwrap();
    for value in values {
        let mut state = vec![0; program.outline().words()];
        value.pack::<Full>(&mut state, 0).unwrap();
        for (instance, rule) in program.arithmetic().into_iter().flatten().enumerate() {
            let (found, mut next) = (mark(&rule.terms, &state), state.clone());
            add(if found == YES { &rule.terms } else { &[] }, &mut next);
            let expected = match program.step(instance, &state) {
                Ok(Some(next)) => (YES, next),
                Ok(None) => (NO, state.clone()),
                Err(_) => (FAULT, state.clone()),
            };
            assert_eq!((found, next), expected, "instance {instance} in {}: {rule:?}", program.view(&state));
        }
    }
    assert_eq!(program.arithmetic().map(<[_]>::len), is_derived.then(|| program.outline().instances()));
}

rules! { true:
    a_field_may_straddle_words_and_overflow(b a gap) {
        #[rule(when = self.b > 1 && self.b < 5 && self.b != 2)]
        fn rule(&mut self, #[range(0..6)] n: u8) { self.b -= 1; self.a += n; }
    }
    a_sum_may_leave_its_type(byte) {
        #[rule]
        fn rule(&mut self, up: bool, #[range(254..=255)] n: u8) { self.byte += if up { n } else { 1 }; }
    }
    a_range_may_be_signed(signed) {
        #[rule(when = (-99..90).contains(&self.signed))]
        fn rule(&mut self, #[range(-2..=2)] n: i8) { self.signed -= 60 * n; }
    }
    a_range_may_start_above_zero_in_a_wide_type(long) {
        #[rule(when = self.long != 7)]
        fn rule(&mut self, #[range(0..9)] n: u64) { self.long -= n; }
    }
    a_wide_type_may_count_down_to_zero(size) {
        #[rule(when = self.size > 0)]
        fn take(&mut self, #[range(0..3)] n: usize) { self.size -= n; }
        #[rule(when = self.size == 3)]
        fn borrow(&mut self) { self.size -= 1; self.size += 1; }
    }
    a_known_value_may_be_replaced(flag phase owner) {
        #[rule(when = !self.flag && matches!(self.phase, Phase::Busy) && self.owner == from)]
        fn rule(&mut self, from: Option<Id<3>>, to: Option<Id<3>>) {
            (self.flag, self.phase) = (true, Phase::Idle);
            self.owner = to;
        }
    }
    codes_outside_a_range_do_not_count(b phase) {
        #[rule(when = self.phase != Phase::Done && self.b >= 5)]
        fn rule(&mut self) { self.b = 1; }
    }
    an_option_may_be_tested_by_its_methods(a owner) {
        #[rule(when = self.owner.is_none())]
        fn claim(&mut self, by: Id<3>) { self.owner = Some(by); }
        #[rule(when = self.owner.is_some() && self.owner.is_some_and(|id| id.index() <= last))]
        fn work(&mut self, #[range(0..3)] last: usize) { self.a += 1; }
    }
    a_sum_may_follow_one_that_has_room(row) {
        #[rule(when = self.row[from] > 0)]
        fn rule(&mut self, #[range(0..2)] from: usize, #[range(0..2)] to: usize, #[range(0..5)] n: u8) {
            self.row[from] -= 1;
            self.row[to] += n;
        }
    }
    two_sums_may_pass_the_ends_of_their_types(byte signed) {
        #[rule(when = self.byte >= 3)]
        fn unsigned(&mut self, #[range(0..6)] n: u8) { self.byte -= 3; self.byte += n; }
        #[rule(when = self.signed > -99)]
        fn negative(&mut self, #[range(-1..=1)] n: i8) { self.signed -= 2; self.signed += 100 * n; }
    }
    an_assignment_may_follow_a_sum(b) {
        #[rule(when = self.b == 2)]
        fn rule(&mut self) { self.b -= 1; self.b = 5; }
    }
    arguments_may_choose_items_and_amounts(row) {
        #[rule(when = self.row[from] >= PRICES[to] && from != to)]
        fn rule(&mut self, #[range(0..2)] from: usize, #[range(0..2)] to: usize) {
            self.row[from] -= PRICES[to];
            self.row[to] += 1;
        }
    }
    a_loop_may_branch_on_arguments_and_break(row) {
        #[rule]
        fn rule(&mut self, #[range(0..3)] skipped: usize, #[range(0..2)] last: usize) {
            for k in 0..2 {
                if k != skipped { self.row[k] += 1; }
                if k == last { break; }
            }
        }
    }
    a_body_may_return_on_an_argument(a b) {
        #[rule]
        fn rule(&mut self, stops: bool) { self.a += 1; if stops { return; } self.b -= 1; }
    }
    an_argument_may_be_drawn_from_a_set(a set) {
        #[rule(when = self.a < 3)]
        fn rule(&mut self, #[from(self.set)] id: Id<3>) { self.a += id.index() as u8; }
    }
    helpers_may_compare_and_add(pool) {
        #[rule(when = self.pool.is_open && self.pool.has(n))]
        fn rule(&mut self, #[range(0..5)] n: u8) { self.pool.take(n); }
    }
}

rules! { false:
    no_value_may_flow_through_a_let(a b) {
        #[rule(when = self.a == 0)]
        fn rule(&mut self) { let old = self.b; self.a = old / 2; }
    }
    no_value_may_flow_through_an_operand(a b) {
        #[rule]
        fn rule(&mut self) { self.b += self.a; }
    }
    no_field_may_be_its_own_operand(a) {
        #[rule]
        fn rule(&mut self) { self.a += self.a; }
    }
    no_value_may_flow_through_an_index(flag row) {
        #[rule]
        fn rule(&mut self) { self.row[self.flag as usize] += 1; }
    }
    no_value_may_flow_through_a_branch(a flag) {
        #[rule]
        fn rule(&mut self) { if !self.flag { self.a += 1; } }
    }
    no_value_may_flow_through_a_helper(a pool) {
        #[rule]
        fn rule(&mut self) { self.a += self.pool.level(); }
    }
    no_value_may_flow_through_the_end_of_a_loop(a b) {
        #[rule]
        fn rule(&mut self) { for _ in 0..self.a.min(1) { self.b += 1; } }
    }
    no_value_may_flow_through_a_let_chain(a owner) {
        #[rule(when = if let Some(id) = self.owner && usize::from(self.a) >= id.index() { true } else { false })]
        fn rule(&mut self) { self.a += 1; }
    }
    no_value_may_flow_through_a_pattern(a owner) {
        #[rule(when = matches!(self.owner, Some(id) if usize::from(self.a) >= id.index()))]
        fn rule(&mut self) { self.a += 1; }
    }
    no_value_may_flow_through_a_return_in_the_guard(a flag) {
        #[rule(when = (if self.flag { return true } else { true }) && self.a < 2)]
        fn rule(&mut self) { self.a += 1; }
    }
    no_value_may_flow_through_a_mut_parameter(a b) {
        #[allow(unused_mut, reason = "only the guard changes it")]
        #[rule(when = { n += self.a; true } && self.b > n)]
        fn rule(&mut self, #[range(0..2)] mut n: u8) { self.b -= 1; }
    }
    no_condition_may_compare_two_fields(a b) {
        #[rule(when = self.a < self.b)]
        fn rule(&mut self) { self.a += 1; }
    }
    no_helper_may_test_two_fields(pool) {
        #[rule(when = self.pool.is_ready())]
        fn rule(&mut self) { self.pool.take(1); }
    }
    no_guard_may_be_true_of_two_ranges(a) {
        #[rule(when = self.a != 1)]
        fn rule(&mut self) { self.a += 1; }
    }
    no_guard_may_fault(a) {
        #[rule(when = self.a - 1 < 2)]
        fn rule(&mut self) { self.a += 1; }
    }
    no_guard_may_fault_before_it_turns_out_false(a b) {
        #[rule(when = 6 / (3 - self.a) > 0 && self.b > 5)]
        fn rule(&mut self) { self.a += 1; }
    }
    no_unknown_value_may_be_replaced(a) {
        #[rule(when = self.a < 2)]
        fn rule(&mut self) { self.a = 3; }
    }
    no_sum_may_follow_one_that_can_lack_room(a) {
        #[rule]
        fn rule(&mut self) { self.a += 1; self.a -= 1; }
    }
    no_sum_may_follow_an_assignment(a) {
        #[rule(when = self.a == 0)]
        fn rule(&mut self) { self.a = 2; self.a += 1; }
    }
    no_unknown_payload_may_be_replaced(owner) {
        #[rule(when = self.owner.is_some())]
        fn rule(&mut self) { self.owner = None; }
    }
    no_option_may_pass_on_two_ranges(owner) {
        #[rule(when = self.owner.is_none_or(|id| id.index() > 0))]
        fn rule(&mut self) {}
    }
    no_long_loop_may_add_to_one_field(byte) {
        #[rule]
        fn rule(&mut self) { for _ in 0..100 { self.byte += 1; } }
    }
    no_field_may_be_multiplied(a) {
        #[rule]
        fn rule(&mut self) { self.a *= 2; }
    }
    no_body_may_assert_on_the_state(a b) {
        #[rule]
        fn rule(&mut self) { self.a += 1; assert!(self.b < 5); }
    }
    no_amount_may_wrap_round(long) {
        #[rule]
        fn rule(&mut self) { self.long += u64::MAX; }
    }
    no_part_may_overlap_its_whole(pool) {
        #[rule(when = self.pool == Pool { free: 1, is_open: true })]
        fn rule(&mut self) { self.pool.free += 1; }
    }
    no_argument_may_be_drawn_from_the_state(a row) {
        #[rule]
        fn rule(&mut self, #[from(self.row)] n: u8) { self.a += n; }
    }
    no_guard_may_fall_back(a) {
        #[rule(when = is_low(self.a))]
        fn rule(&mut self) { self.a += 1; }
    }
    no_body_may_fall_back(a) {
        #[rule]
        fn rule(&mut self, #[range(0..4)] n: u8) { self.a += u8::from(is_low(n)); }
    }
}
