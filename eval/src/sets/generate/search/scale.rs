//! What the protocols of each difficulty are like, and how one is grown to that size.

use std::ops::RangeInclusive;

use super::explored::Explored;
use crate::base::Random;
use crate::sets::generate::compose::{Draft, Family, Procedure};
use crate::task::Difficulty;

/// How many parts are tried on a procedure.
const PARTS: usize = 20;

pub(in crate::sets::generate) struct Scale {
    pub(super) difficulty: Difficulty,
    /// The lengths that a shortest counterexample may have.
    pub(super) steps: RangeInclusive<usize>,
    pub(super) states: RangeInclusive<usize>,
    /// A protocol that breaks fewer claims is not worth editing.
    pub(super) fewest_claims: usize,
    /// A flaw escapes walks of this many steps in all.
    pub(super) walked_steps: usize,
    messages: RangeInclusive<u8>,
    /// How many other messages a step may heed. Small protocols need more, or their rules recur.
    heeded: usize,
    fewest_parts: usize,
}

impl Scale {
    pub fn of(difficulty: Difficulty, depth: Option<RangeInclusive<usize>>) -> Self {
        let (messages, heeded, fewest_parts, states, walked_steps) = match difficulty {
            Difficulty::Easy => (4..=5, 4, 1, 30..=1_000, 0),
            Difficulty::Medium => (4..=6, 3, 2, 300..=4_000, 0),
            Difficulty::Hard => (7..=9, 1, 2, 10_000..=32_000, 500_000),
        };
        // Editing a large protocol is costly. But few have that many flaws at one depth.
        let fewest_claims = if difficulty == Difficulty::Hard && depth.is_none() { 250 } else { 20 };
        let steps = depth.unwrap_or(difficulty.steps());
        Scale { difficulty, steps, states, fewest_claims, walked_steps, messages, heeded, fewest_parts }
    }

    /// Gives a procedure parts until it has enough states, with some to spare for an edit to remove.
    pub(super) fn protocol(&self, family: &'static Family, random: &mut Random) -> Option<(Draft, Explored)> {
        let (messages, runs) = (random.within(self.messages.clone()), random.within(2..=3));
        let mut procedure = Procedure::draw(family, messages.into(), runs, self.heeded, random)?;
        let (fewest, most) = (self.states.start() * 5 / 4, *self.states.end());
        let (mut size, mut misfits) = (1, 0);
        for _ in 0..PARTS {
            let Some(grown) = procedure.with_part(most / size, random) else { continue };
            match Explored::new(grown.draft.machine(None), most) {
                Some(explored) if explored.size() >= fewest && grown.parts >= self.fewest_parts => {
                    return Some((grown.draft, explored));
                }
                Some(explored) => (procedure, size) = (grown, explored.size()),
                None if misfits < procedure.parts => misfits += 1,
                None => return None,
            }
        }
        None
    }
}
