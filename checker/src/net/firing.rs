//! A transition as arithmetic on whole words, which tests and changes all the fields of one word at once.

use super::encoding::{Encoding, Field, Slot};
use super::structure::Transition;
use crate::machine::{States, Successors};

/// The marks of a lane, as `step_block` gives them.
const TAKEN: u64 = 1;
const NO_ROOM: u64 = 2;

pub(super) struct Firing {
    /// One for each word that it reads or writes. There are none if no state enables it.
    parts: Option<Vec<Part>>,
    has_room: bool,
    /// Those of its places.
    words: Vec<usize>,
}

/// What a transition needs of one word.
#[derive(Clone, Copy, Default)]
pub(super) struct Guard {
    pub(super) word: usize,
    /// Fields that must have certain values, and those values.
    named: u64,
    values: u64,
    /// The least that each counter must hold, and the top bit of each.
    least: u64,
    tops: u64,
}

#[derive(Clone, Copy, Default)]
struct Part {
    guard: Guard,
    /// What it takes from the fields, and then adds to them.
    taken: u64,
    added: u64,
    /// Fields that must be empty in between.
    emptied: u64,
}

impl Guard {
    /// It is zero just if the guard is met. A counter that holds too little makes the subtraction borrow at its top.
    #[inline(always)]
    pub(super) fn misses(&self, word: u64) -> u64 {
        let borrows = (!word & self.least) | (!(word ^ self.least) & word.wrapping_sub(self.least));
        (word & self.named ^ self.values) | (borrows & self.tops)
    }
}

impl Part {
    /// The word after the step, and a number that is zero just if it has room: no counter carries at its top.
    #[inline(always)]
    fn apply(&self, word: u64) -> (u64, u64) {
        let between = word.wrapping_sub(self.taken);
        let after = between.wrapping_add(self.added);
        let carries = (between & self.added) | ((between | self.added) & !after);
        (after, (carries & self.guard.tops) | (between & self.emptied))
    }
}

impl Firing {
    pub(super) fn new(encoding: &Encoding, number: usize, transition: &Transition) -> Self {
        let (mut parts, has_room) = (Vec::<Part>::new(), encoding.has_room(number, transition));
        let words = transition.arcs.iter().filter_map(|arcs| Some(encoding.bits_of(arcs.place)?.start / 64)).collect();
        for arcs in &transition.arcs {
            let (takes, change) = (u64::from(arcs.takes), arcs.change());
            let (field @ Field { word, shift, width }, code) = match encoding.slot(arcs.place) {
                Slot::Constant(tokens) if tokens < arcs.takes => return Firing { parts: None, has_room, words },
                Slot::Constant(_) => continue,
                Slot::Counter(field) => (field, None),
                Slot::Member(field, code) => (field, Some(code << field.shift)),
            };
            let position = parts.iter().position(|part| part.guard.word == word).unwrap_or_else(|| {
                parts.push(Part { guard: Guard { word, ..Guard::default() }, ..Part::default() });
                parts.len() - 1
            });
            let (Part { guard, taken, added, emptied }, mask) = (&mut parts[position], field.most() << shift);
            let most = if code.is_some() { 1 } else { field.most() };
            if takes > most || takes > 0 && guard.named & mask != 0 {
                return Firing { parts: None, has_room, words };
            }
            let amount = match code {
                Some(code) => {
                    (guard.named, guard.values) = (guard.named | (mask * takes), guard.values | (code * takes));
                    *emptied |= if change > 0 { mask } else { 0 };
                    code
                }
                None => {
                    (guard.least, guard.tops) = (guard.least | takes << shift, guard.tops | 1 << (shift + width - 1));
                    change.unsigned_abs() << shift & mask
                }
            };
            *taken |= if change < 0 { amount } else { 0 };
            *added |= if change > 0 { amount } else { 0 };
        }
        Firing { parts: Some(parts), has_room, words }
    }

    /// What it needs of each word, unless no state enables it.
    pub(super) fn guards(&self) -> Option<impl Iterator<Item = Guard>> {
        Some(self.parts.as_ref()?.iter().map(|part| part.guard).filter(|guard| guard.named | guard.least != 0))
    }

    #[inline(always)]
    pub(super) fn fire(&self, states: States<'_>, mut next: Successors<'_>, marks: &mut [u64]) {
        let Some(parts) = self.parts.as_ref() else {
            self.words.iter().for_each(|&word| next.word(word).copy_from_slice(states.word(word)));
            return marks.fill(0);
        };
        let all_if = |condition: bool| u64::from(condition).wrapping_neg();
        if let ([part], true) = (&parts[..], self.has_room) {
            let (part, word) = (*part, part.guard.word);
            for ((mark, next), &word) in marks.iter_mut().zip(next.word(word)).zip(states.word(word)) {
                let ((after, overflow), enabled) = (part.apply(word), all_if(part.guard.misses(word) == 0));
                *mark = enabled & NO_ROOM.wrapping_add(all_if(overflow == 0));
                *next = word ^ (word ^ after) & enabled;
            }
            return;
        }
        marks.fill(if self.has_room { TAKEN } else { NO_ROOM });
        for &part in parts {
            for (mark, &word) in marks.iter_mut().zip(states.word(part.guard.word)) {
                let overflow = all_if(*mark != 0) & !all_if(part.apply(word).1 == 0) & NO_ROOM;
                *mark = (*mark | overflow) & all_if(part.guard.misses(word) == 0);
            }
        }
        for part in parts.iter().filter(|part| !self.has_room || part.taken != part.added) {
            let (word, change) = (part.guard.word, part.added.wrapping_sub(part.taken));
            for ((&mark, next), &word) in marks.iter().zip(next.word(word)).zip(states.word(word)) {
                *next = word.wrapping_add(change & (mark & TAKEN).wrapping_neg());
            }
        }
    }
}
