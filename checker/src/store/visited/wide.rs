//! A shard of states wider than a word: the states in the order they came, and an index of their hashes.
//!
//! A new state costs one cache miss, in the index. A known one costs a second, to compare all its words.

use super::sizing::{Sizing, round_lines};
use super::{AHEAD, Answers, Batch};
use crate::base::{Isa, OutOfMemory, Pages, Vectors, filled, home, prefetch, with_vectors};

/// A line of the index holds this many tags, then the number of each one's state.
const SLOTS: usize = 8;
/// The states that a line may hold on average.
const LOAD: usize = 6;

type Bucket = [u32; 2 * SLOTS];

pub(crate) struct Wide {
    index: Pages,
    states: Pages,
    words: usize,
    len: usize,
    capacity: usize,
    sizing: Sizing,
}

impl Wide {
    pub(super) fn new(words: usize, sizing: Sizing) -> Self {
        Wide { index: Pages::EMPTY, states: Pages::EMPTY, words, len: 0, capacity: 0, sizing }
    }

    pub(super) fn admit(&mut self, isa: Isa, batch: &Batch, answers: &mut Answers) -> Result<(), OutOfMemory> {
        while self.len + batch.len() > self.capacity {
            self.grow()?;
        }
        // A constant width turns the copies and comparisons of common sizes into a few instructions.
        with_vectors!(isa, |vectors| match self.words {
            2 => self.admit_with(vectors, 2, batch, answers),
            3 => self.admit_with(vectors, 3, batch, answers),
            words => self.admit_with(vectors, words, batch, answers),
        });
        Ok(())
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn states(&self) -> impl Iterator<Item = &[u64]> {
        self.states.view().chunks_exact(self.words).take(self.len)
    }

    #[inline(always)]
    fn admit_with(&mut self, vectors: impl Vectors, words: usize, batch: &Batch, answers: &mut Answers) {
        let (index, states) = (self.index.view_mut::<Bucket>(), self.states.view_mut::<u64>());
        let lines = index.len();
        let state_of = |row| &batch.row(words, row).1[..words];
        let mut waiting = 0;

        // The first pass adds the states whose tags are new, and requests what the others will need.
        for row in 0..batch.len().min(AHEAD) {
            prefetch(&index[line_of(tag_of(batch.key(row)), lines)]);
        }
        for row in 0..batch.len() {
            if row + AHEAD < batch.len() {
                prefetch(&index[line_of(tag_of(batch.key(row + AHEAD)), lines)]);
            }
            let tag = tag_of(batch.key(row));
            let line = line_of(tag, lines);
            let (alike, free) = (holding(vectors, &index[line], tag), holding(vectors, &index[line], 0));
            if alike == 0 && free != 0 {
                fill(&mut index[line], free.trailing_zeros() as usize, tag, self.len as u32);
                states[self.len * words..][..words].copy_from_slice(state_of(row));
                self.len += 1;
                answers.decide(row, true);
                continue;
            }
            if alike == 0 {
                prefetch(&index[after(line, lines)]);
            } else {
                let start = number_in(&index[line], alike) * words;
                prefetch(&states[start]);
                prefetch(&states[start + words - 1]);
            }
            answers.undecided[waiting] = row as u32;
            waiting += 1;
        }

        for i in 0..waiting {
            let row = answers.undecided[i] as usize;
            let (tag, state) = (tag_of(batch.key(row)), state_of(row));
            let mut line = line_of(tag, lines);
            'walk: loop {
                let mut alike = holding(vectors, &index[line], tag);
                while alike != 0 {
                    let stored = &states[number_in(&index[line], alike) * words..][..words];
                    if stored.iter().zip(state).fold(0, |difference, (a, b)| difference | a ^ b) == 0 {
                        break 'walk;
                    }
                    alike &= alike - 1;
                }
                let free = holding(vectors, &index[line], 0);
                if free != 0 {
                    fill(&mut index[line], free.trailing_zeros() as usize, tag, self.len as u32);
                    states[self.len * words..][..words].copy_from_slice(state);
                    self.len += 1;
                    answers.decide(row, true);
                    break;
                }
                line = after(line, lines);
            }
        }
    }

    #[cold]
    fn grow(&mut self) -> Result<(), OutOfMemory> {
        let old_lines = self.capacity / LOAD;
        let bytes = size_of_val(self.index.view::<Bucket>()) + size_of_val(self.states.view::<u64>());
        let lines = round_lines(self.sizing.next_capacity(old_lines, bytes).max(1));
        let capacity = lines * LOAD;
        u32::try_from(capacity).map_err(|_| OutOfMemory)?;

        self.states.extend_to((capacity * self.words).div_ceil(8), &self.sizing.budget)?;

        let mut pages = Pages::zeroed(lines, &self.sizing.budget)?;
        let (index, mut used) = (pages.view_mut::<Bucket>(), filled(0_u8, lines)?);
        for bucket in self.index.view::<Bucket>() {
            for slot in (0..SLOTS).take_while(|&slot| bucket[slot] != 0) {
                let mut line = line_of(bucket[slot], lines);
                while usize::from(used[line]) == SLOTS {
                    line = after(line, lines);
                }
                fill(&mut index[line], used[line].into(), bucket[slot], bucket[SLOTS + slot]);
                used[line] += 1;
            }
        }
        (self.index, self.capacity) = (pages, capacity);
        Ok(())
    }
}

/// Never zero, which marks a free slot.
#[inline(always)]
fn tag_of(key: u64) -> u32 {
    (key >> 32) as u32 | 1
}

/// The tag alone gives the line, so the index grows without reading the states.
#[inline(always)]
fn line_of(tag: u32, lines: usize) -> usize {
    home(u64::from(tag) << 32, lines)
}

#[inline(always)]
fn after(line: usize, lines: usize) -> usize {
    if line + 1 == lines { 0 } else { line + 1 }
}

#[inline(always)]
fn holding(vectors: impl Vectors, bucket: &Bucket, tag: u32) -> u32 {
    vectors.equal_u32(bucket, tag) & ((1 << SLOTS) - 1)
}

/// The number of the state in the first of some slots.
#[inline(always)]
fn number_in(bucket: &Bucket, slots: u32) -> usize {
    bucket[SLOTS + slots.trailing_zeros() as usize % SLOTS] as usize
}

#[inline(always)]
fn fill(bucket: &mut Bucket, slot: usize, tag: u32, number: u32) {
    (bucket[slot % SLOTS], bucket[SLOTS + slot % SLOTS]) = (tag, number);
}
