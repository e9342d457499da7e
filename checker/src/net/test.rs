//! A condition on a marking, made ready for one encoding.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use super::claim::{Condition, Sum};
use super::encoding::{Encoding, Slot};
use super::firing::{Firing, Guard};
use super::structure::Structure;
use crate::machine::States;

pub(super) struct Test {
    net: Arc<Structure>,
    encoding: Arc<Encoding>,
    condition: Condition,
    code: Code,
}

/// Operations on a stack of truth values. Each lane keeps its stack in the bits of its mark, with the top lowest.
struct Code {
    operations: Vec<Operation>,
    /// The most values that it has on the stack. Deep operands go first, so this is at most one more than the
    /// logarithm of its length.
    depth: u32,
}

enum Operation {
    Push(bool),
    PushGuard(Guard),
    /// Whether a constant plus some multiples of the tokens in places is at least zero.
    PushSum(i64, Vec<(Slot, i64)>),
    Not,
    And,
    Or,
}

impl Test {
    pub(super) fn new(net: &Arc<Structure>, encoding: &Arc<Encoding>, condition: &Condition) -> Self {
        let code = Code::of(net, encoding, condition);
        Test { net: Arc::clone(net), encoding: Arc::clone(encoding), condition: condition.clone(), code }
    }

    pub(super) fn holds(&self, state: &[u64]) -> bool {
        self.condition.is_met(&self.net, &|place| self.encoding.tokens(place, state))
    }

    /// Marks each lane with 1 where it holds, and else with 0.
    #[inline(always)]
    pub(super) fn holds_block(&self, states: States<'_>, marks: &mut [u64]) {
        marks.fill(0);
        for operation in &self.code.operations {
            match *operation {
                Operation::Push(value) => marks.iter_mut().for_each(|stack| *stack = *stack << 1 | u64::from(value)),
                Operation::PushGuard(guard) => {
                    for (stack, &word) in marks.iter_mut().zip(states.word(guard.word)) {
                        *stack = *stack << 1 | u64::from(guard.misses(word) == 0);
                    }
                }
                Operation::PushSum(constant, ref terms) => {
                    let mut sums = [constant; States::MOST_LANES];
                    for &(slot, times) in terms {
                        add_tokens(&mut sums, states, slot, times);
                    }
                    for (stack, &sum) in marks.iter_mut().zip(&sums) {
                        *stack = *stack << 1 | !sum as u64 >> 63;
                    }
                }
                Operation::Not => marks.iter_mut().for_each(|stack| *stack ^= 1),
                Operation::And => marks.iter_mut().for_each(|stack| *stack = *stack >> 1 & (*stack | !1)),
                Operation::Or => marks.iter_mut().for_each(|stack| *stack = *stack >> 1 | *stack & 1),
            }
        }
    }

    pub(super) fn reads(&self) -> Vec<Range<usize>> {
        self.condition.places(&self.net).into_iter().flat_map(|place| self.encoding.bits_of(place)).collect()
    }
}

/// `times` is 1 or -1.
#[inline(always)]
fn add_tokens(sums: &mut [i64], states: States<'_>, slot: Slot, times: i64) {
    match slot {
        Slot::Constant(_) => unreachable!("it is part of the constant"),
        Slot::Counter(field) => {
            let (most, sign) = (field.most(), times >> 63);
            for (sum, &word) in sums.iter_mut().zip(states.word(field.word)) {
                *sum += ((word >> field.shift & most) as i64 ^ sign) - sign;
            }
        }
        Slot::Member(field, code) => {
            let (mask, code) = (field.most() << field.shift, code << field.shift);
            for (sum, &word) in sums.iter_mut().zip(states.word(field.word)) {
                *sum += times & -i64::from(word & mask == code);
            }
        }
    }
}

impl Code {
    fn of(net: &Structure, encoding: &Encoding, condition: &Condition) -> Self {
        let of = |part| Code::of(net, encoding, part);
        let enabled = |&number: &usize| match Firing::new(encoding, number, &net.transitions[number]).guards() {
            Some(guards) => Code::join(true, guards.map(|guard| Code::single(Operation::PushGuard(guard)))),
            None => Code::single(Operation::Push(false)),
        };
        match condition {
            Condition::AtMost(left, right) => Code::single(at_most(encoding, left, right)),
            Condition::Fireable(transitions) => Code::join(false, transitions.iter().map(enabled)),
            Condition::And(parts) => Code::join(true, parts.iter().map(of)),
            Condition::Or(parts) => Code::join(false, parts.iter().map(of)),
            Condition::Not(part) => {
                let mut code = of(part);
                match &mut code.operations[..] {
                    [Operation::Push(value)] => *value = !*value,
                    _ => code.operations.push(Operation::Not),
                }
                code
            }
        }
    }

    fn single(operation: Operation) -> Self {
        Code { operations: vec![operation], depth: 1 }
    }

    /// Whether all of the parts are true, or else whether any is.
    fn join(wants_all: bool, parts: impl Iterator<Item = Code>) -> Self {
        let is_constant =
            |part: &Code, value: bool| matches!(part.operations[..], [Operation::Push(it)] if it == value);
        let mut parts = Vec::from_iter(parts.filter(|part| !is_constant(part, wants_all)));
        if parts.iter().any(|part| is_constant(part, !wants_all)) {
            return Code::single(Operation::Push(!wants_all));
        }
        parts.sort_by_key(|part| Reverse(part.depth));
        let joined = parts.into_iter().reduce(|mut whole, part| {
            whole.operations.extend(part.operations);
            whole.operations.push(if wants_all { Operation::And } else { Operation::Or });
            Code { depth: whole.depth.max(part.depth + 1), ..whole }
        });
        joined.unwrap_or(Code::single(Operation::Push(wants_all)))
    }
}

/// It is a constant if no values of the fields could change it.
fn at_most(encoding: &Encoding, left: &Sum, right: &Sum) -> Operation {
    let (mut constant, mut terms) = (i128::from(right.constant) - i128::from(left.constant), Vec::new());
    let [mut most_taken, mut most_added] = [0, 0];
    for (sum, times, most) in [(left, -1, &mut most_taken), (right, 1, &mut most_added)] {
        for slot in sum.places.iter().map(|&place| encoding.slot(place)) {
            match slot {
                Slot::Constant(tokens) => constant += i128::from(times) * i128::from(tokens),
                Slot::Counter(field) => *most += i128::from(field.most()),
                Slot::Member(..) => *most += 1,
            }
            terms.extend((!matches!(slot, Slot::Constant(_))).then_some((slot, times)));
        }
    }
    match constant {
        _ if constant >= most_taken => Operation::Push(true),
        _ if constant + most_added < 0 => Operation::Push(false),
        _ => Operation::PushSum(constant as i64, terms),
    }
}
