//! Sets of a graph's states, as a bit for each.

use crate::models::{Compiled, tokens};

#[derive(Clone, Debug)]
pub(super) struct States(Vec<u64>);

/// For each field and each of its values, the states that have it.
pub(super) struct Columns<'a>(Vec<(&'a str, Vec<States>)>);

impl States {
    pub fn of(count: usize, has: impl Fn(usize) -> bool) -> Self {
        let word =
            |first: usize| (first..count.min(first + 64)).map(|state| u64::from(has(state)) << (state % 64)).sum();
        States((0..count).step_by(64).map(word).collect())
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The lowest number that is in all of the sets.
    pub fn first_in<const N: usize>(sets: [&States; N]) -> Option<usize> {
        Self::shared(sets).find(|&(_, word)| word != 0).map(lowest)
    }

    /// The states that are in all of the sets, as the words that have any and their positions.
    pub fn words_in<const N: usize>(sets: [&States; N]) -> Vec<(usize, u64)> {
        let (mut words, mut count) = (vec![(0, 0); sets[0].0.len()], 0);
        for word in Self::shared(sets) {
            words[count] = word;
            count += usize::from(word.1 != 0);
        }
        words.truncate(count);
        words
    }

    /// The lowest number that is also among [such words](Self::words_in).
    pub fn first_among(&self, words: &[(usize, u64)]) -> Option<usize> {
        words.iter().map(|&(at, word)| (at, word & self.0[at])).find(|&(_, word)| word != 0).map(lowest)
    }

    pub fn meet<const N: usize>(sets: [&States; N]) -> bool {
        Self::first_in(sets).is_some()
    }

    fn shared<const N: usize>(sets: [&States; N]) -> impl Iterator<Item = (usize, u64)> {
        let length = sets[0].0.len();
        let sets = sets.map(|set| &set.0[..length]);
        (0..length).map(move |at| (at, sets.iter().fold(u64::MAX, |shared, set| shared & set[at])))
    }
}

fn lowest((at, word): (usize, u64)) -> usize {
    64 * at + word.trailing_zeros() as usize
}

impl<'a> Columns<'a> {
    pub fn new(machine: &'a Compiled, states: &[u64]) -> Self {
        let mut columns = Vec::new();
        for (field, slot) in machine.source().fields.iter().zip(machine.slots()) {
            let mut values = vec![States(Vec::new()); usize::from(field.max) + 1];
            for chunk in states.chunks(64) {
                let with_bit =
                    |bit| chunk.iter().rev().fold(0, |word, state| word << 1 | state >> (slot.shift + bit) & 1);
                let mut planes = [0; 8];
                (0..slot.mask.count_ones()).for_each(|bit| planes[bit as usize] = with_bit(bit));
                for (value, with_value) in values.iter_mut().enumerate() {
                    let agreeing = (0..8).map(|bit| if value >> bit & 1 == 1 { planes[bit] } else { !planes[bit] });
                    with_value.0.push(agreeing.fold(u64::MAX >> (64 - chunk.len()), |all, one| all & one));
                }
            }
            columns.push((field.name.as_str(), values));
        }
        Columns(columns)
    }

    /// The states in which a condition has this truth. It compares a field with a number, a field, or a field plus 1.
    pub fn states(&self, condition: &str, truth: bool) -> States {
        let words = tokens(condition);
        let column = |name: &str| self.0.iter().find(|(field, _)| *field == name).map(|(_, values)| values);
        let (left, right) = (column(words[0]).expect("a condition starts with a field"), column(words[2]));
        let offset = words[words.len() - 1].parse().unwrap_or(0);
        let mut found = States(vec![0; left[0].0.len()]);
        for (value, with_value) in left.iter().enumerate() {
            for other in 0..right.map_or(1, Vec::len) {
                let order = value.cmp(&(other + offset));
                let holds = match words[1] {
                    "==" => order.is_eq(),
                    "!=" => order.is_ne(),
                    "<" => order.is_lt(),
                    "<=" => order.is_le(),
                    ">" => order.is_gt(),
                    _ => order.is_ge(),
                };
                if holds == truth {
                    let both = with_value.0.iter().zip(&right.map_or(with_value, |values| &values[other]).0);
                    found.0.iter_mut().zip(both).for_each(|(word, (left, right))| *word |= left & right);
                }
            }
        }
        found
    }
}
