//! Where the tokens of each place lie in a state.
//!
//! A place that never changes takes no bits. Places that hold at most one token between them share a field, which names
//! the marked one. Any other place has a counter. A step whose successor does not fit says so, and the search then takes
//! a wider encoding.

mod groups;
mod pairs;
mod plan;
mod state_equation;
#[cfg(test)]
mod tests;
mod walks;

use std::collections::HashSet;
use std::ops::Range;

pub(super) use plan::Plan;

use super::structure::{Arcs, Structure, Transition};
use crate::machine::Access;

/// The most bits of a counter.
const WIDEST: u32 = u32::BITS;

pub(super) struct Encoding {
    slots: Vec<Slot>,
    /// From the lowest up. None lies in two words.
    fields: Vec<Range<usize>>,
    /// The encoding has no room for the step of any other transition.
    may_fire: Vec<bool>,
}

/// What tells how many tokens a place holds.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Constant(u32),
    Counter(Field),
    /// It holds one where the field has this value. A field is zero if none of its places does.
    Member(Field, u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Field {
    pub(super) word: usize,
    pub(super) shift: u32,
    pub(super) width: u32,
}

#[derive(Clone)]
enum Variable {
    /// A place, and its width in each encoding.
    Counter(usize, [u32; 4]),
    Group(Vec<usize>),
}

impl Variable {
    fn places(&self) -> &[usize] {
        match self {
            Variable::Counter(place, _) => std::slice::from_ref(place),
            Variable::Group(places) => places,
        }
    }
}

impl Field {
    pub(super) fn most(self) -> u64 {
        (1 << self.width) - 1
    }

    fn get(self, state: &[u64]) -> u64 {
        state[self.word] >> self.shift & self.most()
    }

    fn set(self, state: &mut [u64], value: u64) {
        state[self.word] = state[self.word] & !(self.most() << self.shift) | value << self.shift;
    }

    fn bits(self) -> Range<usize> {
        let start = 64 * self.word + self.shift as usize;
        start..start + self.width as usize
    }
}

impl Encoding {
    /// The one that defines the net: each place has the widest counter, in the order of the file.
    pub(super) fn plain(net: &Structure) -> Self {
        let variables = Vec::from_iter((0..net.places.len()).map(|place| Variable::Counter(place, [WIDEST; 4])));
        Self::new(net, &variables, 0, &vec![true; net.transitions.len()])
    }

    fn new(net: &Structure, variables: &[Variable], turn: usize, may_fire: &[bool]) -> Self {
        let mut slots = Vec::from_iter(net.places.iter().map(|place| Slot::Constant(place.tokens)));
        let (is_full, mut fields) = (never_empty(net, variables, may_fire), Vec::<Range<usize>>::new());
        for (variable, is_full) in variables.iter().zip(is_full) {
            // A group that always holds a token needs no value for none.
            let first = u64::from(!is_full);
            let width = match variable {
                Variable::Counter(_, widths) => widths[turn],
                Variable::Group(places) => width_of(first + places.len() as u64 - 1).max(1),
            };
            let end = fields.last().map_or(0, |last| last.end);
            let start = if end % 64 + width as usize > 64 { end.next_multiple_of(64) } else { end };
            let field = Field { word: start / 64, shift: (start % 64) as u32, width };
            fields.push(field.bits());
            match variable {
                Variable::Counter(place, _) => slots[*place] = Slot::Counter(field),
                Variable::Group(places) => {
                    places.iter().zip(first..).for_each(|(&it, code)| slots[it] = Slot::Member(field, code))
                }
            }
        }
        Encoding { slots, fields, may_fire: may_fire.to_vec() }
    }

    pub(super) fn bits(&self) -> usize {
        self.fields.last().map_or(0, |field| field.end)
    }

    pub(super) fn fields(&self) -> &[Range<usize>] {
        &self.fields
    }

    pub(super) fn slot(&self, place: usize) -> Slot {
        self.slots[place]
    }

    pub(super) fn may_fire(&self, transition: usize) -> bool {
        self.may_fire[transition]
    }

    /// The bits that tell how many tokens a place holds.
    pub(super) fn bits_of(&self, place: usize) -> Option<Range<usize>> {
        match self.slots[place] {
            Slot::Constant(_) => None,
            Slot::Counter(field) | Slot::Member(field, _) => Some(field.bits()),
        }
    }

    pub(super) fn tokens(&self, place: usize, state: &[u64]) -> i64 {
        match self.slots[place] {
            Slot::Constant(tokens) => tokens.into(),
            Slot::Counter(field) => field.get(state) as i64,
            Slot::Member(field, code) => (field.get(state) == code).into(),
        }
    }

    pub(super) fn initial(&self, net: &Structure) -> Vec<u64> {
        let mut state = vec![0; self.bits().div_ceil(64).max(1)];
        for (place, tokens) in net.places.iter().map(|place| place.tokens).enumerate() {
            let is_constant = matches!(self.slots[place], Slot::Constant(_));
            assert!(is_constant || self.add(place, tokens.into(), &mut state), "the initial marking has room");
        }
        state
    }

    /// Whether any state has room for the step of a transition, as far as its constants and groups tell.
    pub(super) fn has_room(&self, number: usize, transition: &Transition) -> bool {
        let mut filled = HashSet::new();
        let fits = |arcs: &Arcs| match self.slots[arcs.place] {
            Slot::Constant(_) => arcs.change() == 0,
            Slot::Counter(field) => arcs.change() <= field.most() as i64,
            Slot::Member(field, _) => arcs.gives == 0 || arcs.gives == 1 && filled.insert(field.bits()),
        };
        self.may_fire[number] && transition.arcs.iter().all(fits)
    }

    /// What a transition needs of each field, and adds to it.
    pub(super) fn access(&self, number: usize, transition: &Transition) -> Access {
        // An empty range of any field says that a transition is never enabled, or never has room.
        let Some(any) = self.fields.first().cloned() else { return Access::new().tests(0..0) };
        let mut access =
            if self.has_room(number, transition) { Access::new() } else { Access::new().adds(any.clone(), 0, 0..0) };
        for arcs in &transition.arcs {
            let is_taken = |field| {
                transition.inputs().any(|it| matches!(self.slots[it.place], Slot::Member(own, _) if own == field))
            };
            access = match self.slots[arcs.place] {
                Slot::Constant(tokens) if tokens < arcs.takes => access.needs(any.clone(), 0..0),
                Slot::Constant(_) => access,
                Slot::Counter(field) => access.needs(field.bits(), arcs.takes..).adds(field.bits(), arcs.change(), ..),
                Slot::Member(field, _) if arcs.takes > 1 => access.needs(field.bits(), 0..0),
                Slot::Member(field, code) => {
                    let (own, amount) = (code as u32..=code as u32, arcs.change().signum() * code as i64);
                    let access = if arcs.takes == 1 { access.needs(field.bits(), own) } else { access };
                    access.adds(field.bits(), amount, if is_taken(field) { 0..=u32::MAX } else { 0..=0 })
                }
            };
        }
        access
    }

    /// Returns whether there was room. A step must take its tokens before it gives any.
    pub(super) fn add(&self, place: usize, change: i64, state: &mut [u64]) -> bool {
        let (field, value) = match self.slots[place] {
            _ if change == 0 => return true,
            Slot::Counter(field) => (field, field.get(state).wrapping_add_signed(change)),
            Slot::Member(field, _) if change == -1 => (field, 0),
            Slot::Member(field, code) if change == 1 && field.get(state) == 0 => (field, code),
            Slot::Constant(_) | Slot::Member(..) => return false,
        };
        field.set(state, value & field.most());
        value <= field.most()
    }
}

/// For each variable, whether it is a group that starts with one token, and to which each step gives what it takes.
fn never_empty(net: &Structure, variables: &[Variable], may_fire: &[bool]) -> Vec<bool> {
    let (mut owners, mut is_full) = (vec![None; net.places.len()], vec![false; variables.len()]);
    for (number, variable) in variables.iter().enumerate() {
        if let Variable::Group(places) = variable {
            places.iter().for_each(|&place| owners[place] = Some(number));
            is_full[number] = places.iter().any(|&place| net.places[place].tokens == 1);
        }
    }
    let mut changes = vec![0; variables.len()];
    for (transition, _) in net.transitions.iter().zip(may_fire).filter(|(_, may_fire)| **may_fire) {
        let own = transition.arcs.iter().filter_map(|arcs| Some((owners[arcs.place]?, arcs.change())));
        own.clone().for_each(|(group, change)| changes[group] += change);
        own.for_each(|(group, _)| is_full[group] &= std::mem::take(&mut changes[group]) == 0);
    }
    is_full
}

/// The bits that it takes to count up to a number.
fn width_of(most: u64) -> u32 {
    u64::BITS - most.leading_zeros()
}
