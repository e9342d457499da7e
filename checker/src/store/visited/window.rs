//! The run of bits in which the states of a leaf differ, and how a sample of states chooses it.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{MULTIPLIERS, mix};
use crate::base::{Isa, filled, read_ahead, threads, with_vectors, with_width};
use crate::program::Outline;
use crate::state::encoding::{Bounds, Layout, bits};

/// Some adjacent bits of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    pub(crate) start: usize,
    pub(crate) width: usize,
}

/// Bits with no known structure are cut into parts of this many.
const STEP: usize = 4;
/// How many states a thread sums at a time.
const STRETCH: usize = 1 << 15;
/// About the fewest states of a large sample that are counted.
const COUNTED: usize = 1 << 16;
/// After every so many states, a window is dropped if it has already lost to another.
const BETWEEN_LOOKS: usize = 1 << 10;

impl Window {
    /// Each value of a window takes four bytes, whether or not it occurs.
    pub(crate) const WIDEST: usize = 20;

    /// Windows that split no part of a state that would fit. Half a field puts unrelated values in one leaf.
    pub(crate) fn candidates(outline: &Outline) -> Vec<Window> {
        if !outline.fields.is_empty() {
            return Window::of_fields(&outline.fields);
        }
        let mut windows = Vec::new();
        Part { layout: outline.layout, bounds: Bounds::Full, width: outline.bits }.list_windows(0, &mut windows);
        windows
    }

    /// The same for a root, given its adjacent fields. Of one that is too wide, the low bits vary most.
    pub(super) fn of_fields(fields: &[Range<usize>]) -> Vec<Window> {
        let window = |(first, field): (usize, &Range<usize>)| {
            let widths = fields[first..].iter().map(|last| last.end - field.start);
            let width = widths.take_while(|&width| width <= Window::WIDEST).last().unwrap_or(Window::WIDEST);
            Window { start: field.start, width }
        };
        let mut windows = Vec::from_iter(fields.iter().enumerate().map(window));
        // A field adds nothing if the window before has all of the one that starts with it.
        windows.dedup_by_key(|window| window.start + window.width);
        windows
    }

    /// The window without which the fewest of these states differ, and about how many do. A window that there is no
    /// memory to try is passed over.
    pub(crate) fn best(
        candidates: &[Window],
        sample: &[u64],
        words: usize,
        threads: usize,
        isa: Isa,
    ) -> Option<(Window, f64)> {
        // A sum of one term a word, so that blanking a window takes the same time in a state of any width.
        let factors = Vec::from_iter((0..words as u64).map(|k| mix([k].into_iter()) | 1));
        let sum = |state: &[u64]| {
            state.iter().zip(&factors).fold(0_u64, |sum, (word, &factor)| sum.wrapping_add(word.wrapping_mul(factor)))
        };
        let mut sums = filled(0, sample.len() / words).ok()?;
        let stretches = sums.chunks_mut(STRETCH).zip(sample.chunks(STRETCH * words));
        threads::share(threads.min(stretches.len()), stretches, |(sums, states)| {
            with_width!(words, |words| {
                sums.iter_mut().zip(states.chunks_exact(words)).for_each(|(own, state)| *own = sum(state));
            });
        });
        // Of a large sample, only the hashes that start with some zeros are counted.
        let zeros = (sums.len() / COUNTED).max(1).ilog2();
        let size = ((sums.len() >> zeros) / 16).next_power_of_two();
        let (unused, mut scores) =
            (64 - (64 * size).ilog2(), Vec::from_iter(candidates.iter().map(|&window| (window, f64::INFINITY))));
        let fewest_set = AtomicU64::new(u64::MAX);
        threads::share(threads.min(candidates.len()), scores.iter_mut(), |(window, score)| {
            let Ok(mut seen) = filled(0_u64, size) else { return };
            let (mut set, mut hashes, mut counted) = (0, [0; BETWEEN_LOOKS], [0; BETWEEN_LOOKS]);
            for (states, sums) in sample.chunks(BETWEEN_LOOKS * words).zip(sums.chunks(BETWEEN_LOOKS)) {
                hashes[..sums.len()].copy_from_slice(sums);
                window.blank_and_hash(isa, &factors, states, &mut hashes[..sums.len()]);
                let mut count = 0;
                for &hash in &hashes[..sums.len()] {
                    counted[count % BETWEEN_LOOKS] = hash;
                    count += usize::from(hash <= u64::MAX >> zeros);
                }
                for bit in read_ahead(counted[..count].iter().map(|hash| (hash << zeros >> unused) as usize)) {
                    set += !seen[bit / 64] >> (bit % 64) & 1;
                    seen[bit / 64] |= 1 << (bit % 64);
                }
                if set > fewest_set.load(Relaxed) {
                    return;
                }
            }
            fewest_set.fetch_min(set, Relaxed);
            // Linear counting: after `n` distinct hashes, a share `e^(-n/all)` of the bits is still clear.
            let all = 64.0 * seen.len() as f64;
            *score = all * (all / (all - set as f64)).ln() * f64::from(1 << zeros);
        });
        scores.into_iter().filter(|(_, score)| score.is_finite()).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Turns the sum of each state into a hash of its bits outside the window.
    #[inline(never)]
    fn blank_and_hash(self, isa: Isa, factors: &[u64], states: &[u64], sums: &mut [u64]) {
        with_vectors!(isa, |_vectors| {
            for k in self.start / 64..(self.start + self.width).div_ceil(64) {
                let (mask, factor) = (self.mask(k), factors[k]);
                with_width!(factors.len(), |words| {
                    for (sum, state) in sums.iter_mut().zip(states.chunks_exact(words)) {
                        *sum = sum.wrapping_sub((state[k % words] & mask).wrapping_mul(factor));
                    }
                });
            }
            sums.iter_mut().for_each(|sum| *sum = (*sum ^ *sum >> 32).wrapping_mul(MULTIPLIERS[0]));
        });
    }

    /// Its bits in word `k` of a state.
    pub(crate) fn mask(self, k: usize) -> u64 {
        let below = |bit: usize| bits::mask(bit.saturating_sub(64 * k));
        below(self.start + self.width) & !below(self.start)
    }

    pub(super) fn value_in(self, state: &[u64]) -> u32 {
        bits::get(state, self.start, self.width) as u32
    }
}

#[derive(Clone, Copy)]
struct Part {
    layout: Option<&'static Layout>,
    bounds: Bounds,
    width: usize,
}

impl Part {
    fn of(layout: &'static Layout, bounds: Bounds) -> Self {
        Part { layout: Some(layout), bounds, width: layout.width(bounds) }
    }

    fn opaque(width: usize) -> Self {
        Part { layout: None, bounds: Bounds::Full, width }
    }

    /// Its parts from the least significant up, but for a tag or a length after them.
    fn parts(self) -> Vec<Part> {
        let of = |layout| Part::of(layout, self.bounds);
        match self.layout {
            Some(Layout::Struct(variant)) => {
                variant.fields.iter().rev().map(|field| Part::of(field.layout, field.bounds)).collect()
            }
            Some(Layout::Tuple(parts)) => parts.iter().rev().map(of).collect(),
            Some(&Layout::Option(payload)) => vec![Part::opaque(1), of(payload)],
            Some(&(Layout::Array { item, len, .. } | Layout::Channel { item, capacity: len, .. })) => {
                vec![of(item); len]
            }
            _ => (0..self.width).step_by(STEP).map(|start| Part::opaque(STEP.min(self.width - start))).collect(),
        }
    }

    /// Adds each longest run of its parts that fits, and does the same inside each part that does not.
    fn list_windows(self, mut start: usize, windows: &mut Vec<Window>) {
        let (mut parts, mut covered) = (self.parts(), start);
        parts.retain(|part| part.width > 0);
        for (i, part) in parts.iter().enumerate() {
            let widths =
                parts[i..].iter().scan(0, |width, part| Some(*width + part.width).inspect(|&sum| *width = sum));
            match widths.take_while(|&width| width <= Window::WIDEST).last() {
                Some(width) if start + width > covered => {
                    windows.push(Window { start, width });
                    covered = start + width;
                }
                Some(_) => {}
                None => part.list_windows(start, windows),
            }
            start += part.width;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_window_is_the_one_in_which_states_vary() {
        let mut random = fastrand::Rng::with_seed(3);
        for (words, start, rests) in [(1, 24, 200), (2, 60, 200), (3, 128, 200), (5, 252, 200), (1, 40, 6000)] {
            let candidates = [0, start - 4, start, start + 4].map(|start| Window { start, width: 8 });
            let mut sample = Vec::new();
            for _ in 0..rests {
                let mut state = Vec::from_iter((0..words).map(|_| random.u64(..)));
                for value in 0..50 {
                    bits::replace(&mut state, start, 8, 5 * value);
                    sample.extend(&state);
                }
            }
            for isa in Isa::available() {
                let (window, estimate) = Window::best(&candidates, &sample, words, 2, isa).unwrap();
                assert_eq!(window, candidates[2], "{isa}");
                assert!((0.92..1.08).contains(&(estimate / f64::from(rests))), "{estimate} on {isa}");
            }
        }
    }
}
