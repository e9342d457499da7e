//! A hash table that stores only the bits of a key that its position does not imply.
//!
//! Each key has a *home* cache line, and *hops* on to other lines while they are full. The keys with one home are a run
//! of at most `2^remainder_bits` integers, so their low bits tell them apart. A slot holds those bits and, above them,
//! one more than the hops taken, so the whole key can be recovered. Zero is a free slot.

use std::marker::PhantomData;
use std::sync::Arc;

use super::Answers;
use super::bucket::{Bucket, GROUP, Lists, Try};
use crate::base::{Budget, OutOfMemory, Pages, Vectors, filled, home, prefetch, read_ahead};

/// With fewer hops than these bits count, a table would run out of them well before it is full.
const FEWEST_HOP_BITS: u32 = 4;
const MOST_HOP_BITS: u32 = 8;
/// How many lookups ahead a cache line is requested. These lookups are shorter than those of other shards.
const FAR_AHEAD: usize = 64;
const RECENT_LINES: usize = 64;

pub(super) struct Quotient<B> {
    pages: Pages,
    shape: Shape,
    bucket: PhantomData<B>,
}

#[derive(Clone, Copy)]
struct Shape {
    lines: usize,
    key_bits: u32,
    remainder_bits: u32,
    /// How many lines a key may try.
    hops: usize,
}

impl<B: Bucket> Quotient<B> {
    /// Fewer lines than this imply too few bits for the rest to fit in a slot.
    pub(super) fn fewest_lines(key_bits: u32) -> u64 {
        1 << (key_bits + FEWEST_HOP_BITS).saturating_sub(B::SLOT_BITS)
    }

    pub(super) fn new(key_bits: u32, lines: usize, budget: &Arc<Budget>) -> Result<Self, OutOfMemory> {
        assert!(lines as u64 >= Self::fewest_lines(key_bits), "a slot would lose bits of its key");
        let remainder_bits = key_bits - lines.ilog2();
        let hops = (1 << (B::SLOT_BITS - remainder_bits).min(MOST_HOP_BITS)) - 1;
        let shape = Shape { lines, key_bits, remainder_bits, hops };
        Ok(Quotient { pages: Pages::zeroed(lines, budget)?, shape, bucket: PhantomData })
    }

    /// Starts to load the first two lines that a key may be in.
    #[inline(always)]
    pub(super) fn request(&self, key: u64) {
        let first = self.pages.view::<B>().as_ptr().wrapping_add(home(key, self.shape.lines));
        [first, first.wrapping_add(1)].into_iter().for_each(prefetch);
    }

    /// Adds the key of each row, and returns whether all found a place.
    #[inline(always)]
    pub(super) fn admit<const N: usize>(
        &mut self,
        vectors: impl Vectors,
        rows: &[[u64; N]],
        answers: &mut Answers,
    ) -> bool {
        let shape = self.shape;
        let lines = self.pages.view_mut::<B>();
        let (fresh, undecided) = (&mut answers.fresh[..], &mut answers.undecided[..]);
        let mut lists = Lists { fresh, fresh_len: answers.fresh_len, undecided, waiting: 0 };
        let request = |lines: &[B], line: usize| prefetch(lines.as_ptr().wrapping_add(line));
        let at_home = |number: usize| {
            let key = rows[number][0];
            Try { number, line: home(key, shape.lines), tag: shape.tag(key, 0) }
        };

        rows.iter().take(FAR_AHEAD).for_each(|row| request(lines, home(row[0], shape.lines)));
        let grouped = rows.len() / GROUP * GROUP;
        for first in (0..grouped).step_by(GROUP) {
            if let Some(later) = rows.get(first + FAR_AHEAD..first + FAR_AHEAD + GROUP) {
                later.iter().for_each(|row| request(lines, home(row[0], shape.lines)));
            }
            lists.put_group(
                vectors,
                lines,
                [at_home(first), at_home(first + 1), at_home(first + 2), at_home(first + 3)],
            );
        }
        for number in grouped..rows.len() {
            lists.put(vectors, lines, at_home(number));
        }
        // Rows whose line was full hop together, so that their cache misses overlap too.
        let mut hop = 1;
        while lists.waiting > 0 && hop < shape.hops {
            let waiting = std::mem::take(&mut lists.waiting);
            let further = |number: u32| {
                let key = rows[number as usize][0];
                Try { number: number as usize, line: shape.line(key, hop), tag: shape.tag(key, hop) }
            };
            lists.undecided[..waiting].iter().for_each(|&number| request(lines, further(number).line));
            let grouped = waiting / GROUP * GROUP;
            for first in (0..grouped).step_by(GROUP) {
                let numbers = &lists.undecided[first..][..GROUP];
                let group = [further(numbers[0]), further(numbers[1]), further(numbers[2]), further(numbers[3])];
                lists.put_group(vectors, lines, group);
            }
            for position in grouped..waiting {
                lists.put(vectors, lines, further(lists.undecided[position]));
            }
            hop += 1;
        }
        answers.fresh_len = lists.fresh_len;
        lists.waiting == 0
    }

    #[inline(always)]
    pub(super) fn for_each_key(&self, mut visit: impl FnMut(u64)) {
        let shape = self.shape;
        // The least keys of the lines just before this one, where nearly every key that hopped has its home.
        let mut recent = [0; RECENT_LINES];
        for (line, bucket) in self.pages.view::<B>().iter().enumerate() {
            recent[line % RECENT_LINES] = shape.least_key(line);
            for tag in (0..B::SLOTS).map(|slot| bucket.get(slot)).take_while(|&tag| tag != 0) {
                let distance = ((tag >> shape.remainder_bits) as usize - 1).pow(2);
                let least = if distance <= line.min(RECENT_LINES - 1) {
                    recent[(line - distance) % RECENT_LINES]
                } else {
                    shape.least_key((line + shape.lines - distance % shape.lines) % shape.lines)
                };
                visit((least + (tag.wrapping_sub(least) & shape.remainder_mask())) << (64 - shape.key_bits));
            }
        }
    }

    /// Fills an empty table with keys that are known to differ.
    pub(super) fn loader(&mut self) -> Result<Loader<'_, B>, OutOfMemory> {
        Ok(Loader { used: filled(0, self.shape.lines)?, lines: self.pages.view_mut(), shape: self.shape })
    }
}

pub(super) struct Loader<'a, B> {
    lines: &'a mut [B],
    used: Vec<u8>,
    shape: Shape,
}

impl<B: Bucket> Loader<'_, B> {
    /// Returns whether every key found a place.
    #[inline(never)]
    pub(super) fn place(&mut self, keys: &[u64]) -> bool {
        let (lines, used, shape) = (&mut *self.lines, &mut self.used[..], self.shape);
        for (key, mut line) in read_ahead(keys.iter().map(|&key| (key, home(key, shape.lines)))) {
            let mut hop = 0;
            while usize::from(used[line]) == B::SLOTS {
                hop += 1;
                if hop == shape.hops {
                    return false;
                }
                line = shape.line(key, hop);
            }
            let slot = used[line];
            used[line] = slot + 1;
            lines[line].set(slot.into(), shape.tag(key, hop));
        }
        true
    }
}

impl Shape {
    /// Hops lengthen, because runs of full lines would otherwise merge.
    #[inline(always)]
    fn line(self, key: u64, hop: usize) -> usize {
        let line = home(key, self.lines) + hop * hop;
        if line < self.lines { line } else { line % self.lines }
    }

    #[inline(always)]
    fn tag(self, key: u64, hop: usize) -> u64 {
        key >> (64 - self.key_bits) & self.remainder_mask() | (hop as u64 + 1) << self.remainder_bits
    }

    #[inline(always)]
    fn remainder_mask(self) -> u64 {
        (1 << self.remainder_bits) - 1
    }

    /// The least key whose home is `line`, as a `key_bits`-bit integer.
    #[inline(always)]
    fn least_key(self, line: usize) -> u64 {
        if self.lines.is_power_of_two() {
            return (line as u64) << self.remainder_bits;
        }
        ((line as u128) << self.key_bits).div_ceil(self.lines as u128) as u64
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::base::Portable;

    /// Keys at both ends of a line's run are the ones that an error of one would confuse.
    fn keys_come_back<B: Bucket>(key_bits: u32, lines: usize) {
        let mut table = Quotient::<B>::new(key_bits, lines, &Budget::new(None)).unwrap();
        let ends = (0..lines).flat_map(|line| [table.shape.least_key(line), table.shape.least_key(line + 1) - 1]);
        let crowd = 0..2 * B::SLOTS as u64;
        let keys: BTreeSet<u64> = ends.chain(crowd).map(|key| key << (64 - key_bits)).collect();
        let rows: Vec<_> = keys.iter().chain(&keys).map(|&key| [key, 0, 0, 0]).collect();
        let mut answers = Answers::default();
        answers.reset(rows.len()).unwrap();
        assert!(table.admit(Portable, &rows, &mut answers));
        assert_eq!(answers.fresh().len(), keys.len());
        let mut stored = BTreeSet::new();
        table.for_each_key(|key| assert!(stored.insert(key)));
        assert_eq!(stored, keys);
    }

    /// In so few lines, rows of one group often meet, and many must hop.
    #[test]
    fn the_fresh_rows_are_those_that_a_plain_set_takes() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..50 {
            let mut table = Quotient::<[u64; 8]>::new(40, 13, &Budget::new(None)).unwrap();
            let keys = Vec::from_iter((0..85).map(|_| random.u64(..) << 24));
            let (mut plain, mut answers) = (BTreeSet::new(), Answers::default());
            for _ in 0..6 {
                let rows = Vec::from_iter((0..random.usize(..90)).map(|_| [keys[random.usize(..keys.len())], 0]));
                answers.reset(rows.len()).unwrap();
                if !table.admit(Portable, &rows, &mut answers) {
                    break;
                }
                let mut fresh = Vec::from_iter(answers.fresh().iter().map(|&row| rows[row as usize][0]));
                let mut expected = Vec::from_iter(rows.iter().map(|row| row[0]).filter(|&key| plain.insert(key)));
                fresh.sort_unstable();
                expected.sort_unstable();
                assert_eq!(fresh, expected);
            }
            assert!(plain.len() > 20);
        }
    }

    #[test]
    fn keys_are_rebuilt_exactly_from_any_number_of_lines() {
        for lines in [8, 9, 15, 16, 100, 255] {
            keys_come_back::<[u32; 16]>(20, lines);
            keys_come_back::<[u32; 16]>(28 + lines.ilog2(), lines);
            keys_come_back::<[u64; 8]>(60, lines);
        }
    }
}
