//! Finds the places that never hold two tokens, and the pairs of places that are never marked together.
//!
//! It starts from the pairs in the initial marking, and adds those that a transition could make if all pairs of its
//! inputs are possible. That overestimates what is reachable, so a pair that is never added is impossible.

use crate::net::structure::{Structure, Transition};

/// The table has a bit for each pair, and is not made for more places than this.
const MOST_PLACES: usize = 1 << 15;
/// The most words of it that are read, and bits that are set, in all.
const MOST_WORK: usize = 1 << 28;

pub(super) struct Pairs {
    words: usize,
    /// For each place, those that may be marked together with it. It is among them if it may be marked at all.
    rows: Vec<u64>,
    pub(super) may_hold_two: Vec<bool>,
    pub(super) may_fire: Vec<bool>,
    marked: Vec<u64>,
    /// Counts the changes, and tells for each place when it last had one.
    clock: usize,
    changed_at: Vec<usize>,
}

impl Pairs {
    /// `None` if the net is too large.
    pub(super) fn of(net: &Structure) -> Option<Self> {
        let places = Some(net.places.len()).filter(|&places| places <= MOST_PLACES)?;
        let words = places.div_ceil(64);
        let mut pairs = Pairs {
            words,
            rows: vec![0; places * words],
            may_hold_two: net.places.iter().map(|place| place.tokens > 1).collect(),
            may_fire: vec![false; net.transitions.len()],
            marked: vec![0; words],
            clock: 1,
            changed_at: vec![1; places],
        };
        let initial = Vec::from_iter((0..places).filter(|&place| net.places[place].tokens > 0));
        let mut after = vec![0; words];
        initial.iter().for_each(|&place| set(&mut after, place));
        initial.iter().for_each(|&place| pairs.join(place, &after));

        let (mut tried_at, mut work) = (vec![0; net.transitions.len()], 0);
        loop {
            let before = pairs.clock;
            for (number, transition) in net.transitions.iter().enumerate() {
                let mut inputs = transition.inputs().map(|arcs| pairs.changed_at[arcs.place]).peekable();
                let changed_at = if inputs.peek().is_some() { inputs.max().unwrap_or(0) } else { pairs.clock };
                work += transition.arcs.len();
                if changed_at > tried_at[number] {
                    (tried_at[number], work) = (pairs.clock, work + transition.arcs.len() * words);
                    pairs.may_fire[number] = pairs.fire(transition, &mut after);
                }
                if work + pairs.clock > MOST_WORK {
                    return None;
                }
            }
            if pairs.clock == before {
                return Some(pairs);
            }
        }
    }

    pub(super) fn row(&self, place: usize) -> &[u64] {
        &self.rows[place * self.words..][..self.words]
    }

    pub(super) fn may_be_marked(&self, place: usize) -> bool {
        has(&self.marked, place)
    }

    /// Adds the pairs that a transition makes, if it may fire. `after` is room for the places that may then be marked.
    fn fire(&mut self, transition: &Transition, after: &mut [u64]) -> bool {
        after.copy_from_slice(&self.marked);
        for arcs in transition.inputs() {
            after.iter_mut().zip(self.row(arcs.place)).for_each(|(after, row)| *after &= row);
        }
        if !transition.inputs().all(|it| has(after, it.place) && (it.takes == 1 || self.may_hold_two[it.place])) {
            return false;
        }
        for arcs in transition.inputs().filter(|arcs| !self.may_hold_two[arcs.place]) {
            after[arcs.place / 64] &= !(1 << (arcs.place % 64));
        }
        let outputs = transition.arcs.iter().filter(|arcs| arcs.gives > 0);
        for arcs in outputs.clone() {
            if (arcs.gives > 1 || has(after, arcs.place)) && !self.may_hold_two[arcs.place] {
                self.may_hold_two[arcs.place] = true;
                self.note_change(arcs.place);
            }
            set(after, arcs.place);
        }
        outputs.for_each(|arcs| self.join(arcs.place, after));
        true
    }

    /// Notes that a place may be marked together with each of some others.
    fn join(&mut self, place: usize, others: &[u64]) {
        set(&mut self.marked, place);
        for (k, &others) in others.iter().enumerate() {
            let new = others & !self.rows[place * self.words + k];
            self.rows[place * self.words + k] |= new;
            for other in members(&[new]).map(|bit| 64 * k + bit) {
                set(&mut self.rows[other * self.words..], place);
                [place, other].into_iter().for_each(|place| self.note_change(place));
            }
        }
    }

    fn note_change(&mut self, place: usize) {
        self.clock += 1;
        self.changed_at[place] = self.clock;
    }
}

pub(super) fn has(places: &[u64], place: usize) -> bool {
    places[place / 64] >> (place % 64) & 1 == 1
}

pub(super) fn set(places: &mut [u64], place: usize) {
    places[place / 64] |= 1 << (place % 64);
}

pub(super) fn members(places: &[u64]) -> impl Iterator<Item = usize> {
    places.iter().enumerate().flat_map(|(k, &word)| {
        let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(move |rest| 64 * k + rest.trailing_zeros() as usize)
    })
}
