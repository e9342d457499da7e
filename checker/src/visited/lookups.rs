//! States on their way to the leaves, stored as columns so that their keys and hashes are worked out in vectors.

use crate::program::{Column, LANES};

/// How many lookups ahead a cache line is requested. One that another core holds may take 400 ns to come.
pub(super) const AHEAD: usize = 96;
/// The rows of a column. It is no multiple of a page, so that the same row of each column is not in one cache set.
pub(super) const ROWS: usize = Lookups::MOST + LANES + AHEAD + 8;

pub(super) type Rows<T> = [T; ROWS];

pub(crate) struct Lookups {
    pub(super) len: usize,
    /// The seat at the table that was used last.
    pub(super) seat: usize,
    pub(super) states: Vec<Rows<u64>>,
    pub(super) keys: Vec<Rows<u64>>,
    pub(super) hashes: Rows<u64>,
    /// The number of the value in each state's window.
    pub(super) numbers: Rows<u32>,
    /// The home of each state's leaf, and later the leaf itself.
    pub(super) entries: Rows<u32>,
    /// Rows that are not known to be old, and in the end those that were new.
    pub(super) fresh: Rows<u32>,
    /// Rows whose leaf is not at home.
    pub(super) astray: Rows<u32>,
}

impl Lookups {
    /// With fewer rows than this, there is room for a block more.
    pub(crate) const MOST: usize = 512;

    pub(crate) fn new(words: usize) -> Box<Self> {
        let (states, keys, rows) = (vec![[0; ROWS]; words], vec![[0; ROWS]; words], [0; ROWS]);
        Box::new(Lookups {
            len: 0,
            seat: 0,
            states,
            keys,
            hashes: [0; ROWS],
            numbers: rows,
            entries: rows,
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
            column[self.len..][..lanes.len()]
                .iter_mut()
                .zip(lanes)
                .for_each(|(word, &lane)| *word = from.0[usize::from(lane)]);
        }
        self.len += lanes.len();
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
