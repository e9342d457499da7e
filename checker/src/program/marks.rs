//! The answer of a rule or property for each lane of a block.

use crate::base::{Column, state_in};

/// The mark of a lane whose instance is disabled, or whose check is false.
pub(crate) const NO: u64 = 0;
/// The mark of a lane whose instance is enabled, or whose check is true.
pub const YES: u64 = 1;
/// The mark of a lane on which the plain method faults.
pub(crate) const FAULT: u64 = 2;

/// A summary of the marks of one call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// How many lanes are marked `YES`.
    pub yes: usize,
    /// Whether any lane is marked `FAULT`.
    pub faulted: bool,
    /// How many lanes lowered code left to the plain method.
    pub escaped: usize,
}

impl Tally {
    /// The tally of some marks of lowered code, unless it left a lane to the plain method.
    #[inline(always)]
    pub(crate) fn if_decided(marks: &[u64]) -> Option<Tally> {
        let (yes, any) = marks.iter().fold((0_u64, NO), |(sum, any), &mark| (sum.wrapping_add(mark), any | mark));
        (any <= YES).then_some(Tally { yes: yes as usize, ..Tally::default() })
    }
}

/// Marks each lane with the answer for it.
pub(crate) fn mark_lanes(
    lanes: usize,
    marks: &mut Column,
    mut answer: impl FnMut(usize) -> Result<bool, String>,
) -> Tally {
    let mut tally = Tally::default();
    for (lane, mark) in marks.0[..lanes].iter_mut().enumerate() {
        *mark = answer(lane).map_or(FAULT, |yes| if yes { YES } else { NO });
        tally.yes += usize::from(*mark == YES);
        tally.faulted |= *mark == FAULT;
    }
    tally
}

/// Lets a plain method decide each lane that is marked neither `NO` nor `YES`, and tallies all the lanes.
///
/// It gives the successor of a rule, and no words for a check that is true. `to` is empty for a check.
pub(crate) fn settle(
    (lanes, from): (usize, &[Column]),
    to: &mut [Column],
    marks: &mut Column,
    plain: impl Fn(&[u64]) -> Result<Option<Vec<u64>>, String>,
) -> Tally {
    let (mut state, mut tally) = (Vec::new(), Tally::default());
    for (lane, mark) in marks.0[..lanes].iter_mut().enumerate() {
        if *mark > YES {
            state.clear();
            state.extend(state_in(from, lane));
            let outcome = plain(&state);
            let next = if let Ok(Some(next)) = &outcome { next } else { &state };
            to.iter_mut().zip(next).for_each(|(to, &word)| to.0[lane] = word);
            *mark = outcome.map_or(FAULT, |next| if next.is_some() { YES } else { NO });
            (tally.faulted, tally.escaped) = (tally.faulted | (*mark == FAULT), tally.escaped + 1);
        }
        tally.yes += usize::from(*mark == YES);
    }
    tally
}
