//! Chooses between the lowered and the plain code of a method, by timing both.
//!
//! Lowered code takes every path and every turn of a loop, so a method that stops early may be faster as plain Rust.
//! Which is faster can change as the states grow, so the slower one keeps a small share of the time.

use std::time::Duration;

/// The slower way gets one part in so many of the time that the faster has had.
const SHARE: u32 = 24;
/// Plain code counts as having had this much time already, so that a short search never tries it.
const HANDICAP: Duration = Duration::from_micros(40);
/// Plain code must be faster by this factor, since fewer of its successors are skipped.
const MARGIN: f64 = 1.5;

#[derive(Default)]
pub(super) struct Choice {
    is_plain: bool,
    /// For lowered and for plain code, the time in all, and the seconds a lane in the last turn.
    spent: [Duration; 2],
    pace: [Option<f64>; 2],
    turn: Turn,
}

#[derive(Default)]
struct Turn {
    calls: usize,
    lanes: usize,
    time: Duration,
}

impl Choice {
    pub(super) fn is_plain(&self) -> bool {
        self.is_plain
    }

    /// Counts a call. A turn covers all `sites` of the method several times, as they share the cost of unpacking.
    pub(super) fn note(&mut self, sites: usize, lanes: usize, time: Duration) {
        self.turn = Turn { calls: self.turn.calls + 1, lanes: self.turn.lanes + lanes, time: self.turn.time + time };
        if self.turn.calls < (2 * sites).max(8) {
            return;
        }
        let (Turn { lanes, time, .. }, way) = (std::mem::take(&mut self.turn), usize::from(self.is_plain));
        (self.spent[way], self.pace[way]) = (self.spent[way] + time, Some(time.as_secs_f64() / lanes as f64));
        let is_plain_faster = matches!(self.pace, [Some(lowered), Some(plain)] if plain * MARGIN < lowered);
        let [lowered, plain] = [self.spent[0], self.spent[1] + HANDICAP];
        self.is_plain = if is_plain_faster { lowered * SHARE >= plain } else { plain * SHARE < lowered };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of the time that goes to plain code, where a call takes so many microseconds each way.
    fn plain_share(choice: &mut Choice, micros: [u64; 2]) -> f64 {
        let mut spent = [0, 0];
        for _ in 0..100_000 {
            let way = usize::from(choice.is_plain());
            spent[way] += micros[way];
            choice.note(3, 256, Duration::from_micros(micros[way]));
        }
        spent[1] as f64 / (spent[0] + spent[1]) as f64
    }

    #[test]
    fn the_faster_way_gets_nearly_all_the_time_even_after_a_change() {
        let mut choice = Choice::default();
        assert!((0.01..0.05).contains(&plain_share(&mut choice, [5, 50])));
        assert!(plain_share(&mut choice, [500, 50]) > 0.9);
    }
}
