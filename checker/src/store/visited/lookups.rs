//! States on their way to the bitmap table, stored as columns so that their keys and hashes are worked out in vectors.

use crate::base::{Column, LANES, pick};

/// How many lookups ahead a cache line is requested. One that another core holds may take 400 ns to come.
pub(super) const AHEAD: usize = 96;
/// The rows of a column. It is no multiple of a page, so that the same row of each column is not in one cache set.
pub(super) const ROWS: usize = (Lookups::MOST + LANES + AHEAD).next_power_of_two() + 8;

pub(super) type Rows<T> = [T; ROWS];

/// A count of rows, with one more if `counts`. It never wraps, but the `%` saves a check of bounds.
#[inline(always)]
pub(super) fn count_if(rows: usize, counts: bool) -> usize {
    const { assert!(ROWS - AHEAD < 1 << ROWS.ilog2(), "a full batch would wrap") };
    (rows + usize::from(counts)) % (1 << ROWS.ilog2())
}

pub(crate) struct Lookups {
    pub(super) len: usize,
    /// The handle at the table that was used last.
    pub(super) handle: usize,
    /// Whether most rows of the last batch went on to set a bit.
    pub(super) were_mostly_unseen: bool,
    pub(super) states: Vec<Rows<u64>>,
    pub(super) keys: Vec<Rows<u64>>,
    pub(super) hashes: Rows<u64>,
    /// The number of the value in each state's window.
    pub(super) numbers: Rows<u32>,
    /// Each row at its home, and later those that are not known to be old at their leaves.
    pub(super) spots: Rows<Spot>,
    /// Positions in `spots` whose leaf is not at home.
    pub(super) astray: Rows<u32>,
    /// The rows that were new.
    pub(super) fresh: Rows<u32>,
}

impl Lookups {
    /// With fewer rows than this, there is room for a block more.
    pub(crate) const MOST: usize = 512;

    pub(crate) fn new(words: usize) -> Box<Self> {
        let (states, keys, rows) = (vec![[0; ROWS]; words], vec![[0; ROWS]; words], [0; ROWS]);
        Box::new(Lookups {
            len: 0,
            handle: 0,
            were_mostly_unseen: false,
            states,
            keys,
            hashes: [0; ROWS],
            numbers: rows,
            spots: [Spot(0); ROWS],
            fresh: rows,
            astray: rows,
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    pub(crate) fn push(&mut self, state: &[u64]) {
        self.states.iter_mut().zip(state).for_each(|(column, &word)| column[self.len] = word);
        self.len += 1;
    }

    /// Adds some lanes of a block. `words` lets a caller make the width a constant.
    #[inline(always)]
    pub(crate) fn extend(&mut self, words: usize, block: &[Column], lanes: &[u8]) {
        for (column, from) in self.states[..words].iter_mut().zip(&block[..words]) {
            pick(from, lanes, &mut column[self.len..][..lanes.len()]);
        }
        self.len += lanes.len();
    }

    /// Adds up to a block of states of one word.
    #[inline(always)]
    pub(crate) fn extend_narrow(&mut self, states: &[u64]) {
        self.states[0][self.len..][..states.len()].copy_from_slice(states);
        self.len += states.len();
    }

    /// Word `k` of every state.
    #[inline(always)]
    pub(crate) fn column(&self, k: usize) -> &[u64] {
        &self.states[k]
    }

    /// The rows whose states were new, in order, given how many there were.
    pub(crate) fn fresh(&self, count: usize) -> &[u32] {
        &self.fresh[..count]
    }
}

/// A row, an entry of the table and a bit of its bitmap, in one word so that a pass moves them together.
#[derive(Clone, Copy)]
pub(super) struct Spot(u64);

impl Spot {
    /// Of `number`, only the bits that can choose within a leaf are kept.
    #[inline(always)]
    pub(super) fn new(entry: u32, row: usize, number: u32) -> Self {
        Spot(u64::from(entry) << 32 | (row as u64) << 16 | u64::from(number as u8))
    }

    #[inline(always)]
    pub(super) fn entry(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline(always)]
    pub(super) fn row(self) -> usize {
        (self.0 as u32 >> 16) as usize
    }

    #[inline(always)]
    pub(super) fn number(self) -> u32 {
        u32::from(self.0 as u8)
    }

    /// The first of the two entries that it is in.
    #[inline(always)]
    pub(super) fn pair(self) -> usize {
        self.entry() & !1
    }

    #[inline(always)]
    pub(super) fn next(self) -> Self {
        Spot(self.0 + (1 << 32))
    }

    #[inline(always)]
    pub(super) fn at(self, entry: usize) -> Self {
        Spot((entry as u64) << 32 | u64::from(self.0 as u32))
    }
}
