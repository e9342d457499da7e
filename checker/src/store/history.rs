//! Levels of a search that are kept, from which traces are rebuilt.

use std::collections::VecDeque;
use std::sync::Arc;

use super::frontier::{Block, count_states};
use super::tree::{Decompressed, Tree};
use crate::base::{Budget, OutOfMemory, Pages, threads, with_width};

/// The words of the first chunk, and the most that a chunk has unless one level needs more.
const CHUNK_WORDS: (usize, usize) = (64, 1 << 20);
/// The most words of levels that are kept while a `sometimes` has no witness, and so will probably need a trace.
const MOST_FOR_A_WITNESS: usize = 1 << 27;

/// By default it keeps nothing.
#[derive(Default)]
pub(crate) struct History {
    chunks: VecDeque<Chunk>,
    /// The words in use, and the most there may be.
    len: usize,
    capacity: usize,
    /// The depth after the last level held.
    end: u64,
    when_full: WhenFull,
    budget: Arc<Budget>,
    /// Whether it has outgrown its first capacity, and now takes from the search's budget.
    is_extended: bool,
}

/// Whole levels, each its states end to end and then their count.
struct Chunk {
    pages: Pages,
    len: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum WhenFull {
    /// It drops every level, so that a large search that needs no trace does not pay for one.
    GiveUp,
    DropOldest,
    /// It takes no more levels.
    #[default]
    Closed,
}

/// What a search knows of the traces that it will need.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outlook {
    /// Only a violation would need one.
    NoTrace,
    /// A `sometimes` has no witness yet.
    Awaited,
    /// Every witness has been found.
    Found,
}

impl History {
    pub(crate) fn optional(capacity: usize) -> Self {
        let when_full = if capacity == 0 { WhenFull::Closed } else { WhenFull::GiveUp };
        History { capacity, when_full, budget: Budget::new(Some(usize::MAX)), ..Self::default() }
    }

    /// Keeps every level, for as long as the budget allows.
    pub(crate) fn leased(budget: &Arc<Budget>) -> Self {
        History { budget: Arc::clone(budget), ..Self::optional(usize::MAX) }
    }

    /// Keeps the last level, and as many before it as fit in `capacity` and the budget.
    pub(crate) fn latest(capacity: usize, budget: &Arc<Budget>) -> Self {
        History { capacity, when_full: WhenFull::DropOldest, ..Self::leased(budget) }
    }

    /// Prepares a first search's history for a level of `words` words.
    ///
    /// The trace to a witness is all but certain to be needed, so its levels are kept while memory is plentiful.
    pub(crate) fn plan(&mut self, words: usize, outlook: impl FnOnce() -> Outlook, budget: &Arc<Budget>) {
        let is_scarce = || budget.used() > budget.limit() / 2;
        if self.is_extended && is_scarce() {
            self.give_up();
        } else if self.when_full == WhenFull::GiveUp && (self.is_extended || self.len + words >= self.capacity) {
            match outlook() {
                Outlook::Awaited if !is_scarce() => {
                    self.capacity = self.capacity.max(MOST_FOR_A_WITNESS.min(budget.limit() / 8 / 8));
                    (self.budget, self.is_extended) = (Arc::clone(budget), true);
                }
                Outlook::Found => self.when_full = WhenFull::Closed,
                Outlook::Awaited | Outlook::NoTrace => {}
            }
        }
    }

    pub(crate) fn push(&mut self, level: &[Block], tree: Option<&Tree>, states: u64, width: usize, threads: usize) {
        let needed = states as usize * width + 1;
        match self.when_full {
            WhenFull::Closed => return,
            WhenFull::GiveUp if self.len + needed > self.capacity => return self.give_up(),
            WhenFull::GiveUp => {}
            WhenFull::DropOldest => while self.len + needed > self.capacity && self.drop_oldest() {},
        }
        while self.make_room(needed).is_err() {
            if self.when_full != WhenFull::DropOldest || !self.drop_oldest() {
                return self.give_up();
            }
        }
        let chunk = self.chunks.back_mut().expect("room was made");
        let (count, mut rest) =
            chunk.pages.view_mut::<u64>()[chunk.len..][..needed].split_last_mut().expect("it has a count");
        *count = states;
        let parts = level.chunks(level.len().div_ceil(threads).max(1));
        let parts = parts.map(|blocks| {
            (blocks, rest.split_off_mut(..count_states(blocks) as usize * width).expect("it is counted"))
        });
        threads::share(threads, parts, |(blocks, words)| with_width!(width, |width| write(blocks, tree, width, words)));
        (chunk.len, self.len, self.end) = (chunk.len + needed, self.len + needed, self.end + 1);
    }

    fn make_room(&mut self, needed: usize) -> Result<(), OutOfMemory> {
        if self.chunks.back().is_none_or(|chunk| chunk.pages.view::<u64>().len() - chunk.len < needed) {
            let usual = self.len.clamp(CHUNK_WORDS.0, CHUNK_WORDS.1).min(self.capacity / 8);
            // The room left in a chunk is lost, so a level takes either a small part of one or all of it.
            let words = if 8 * needed > usual { needed } else { usual };
            self.chunks.try_reserve(1)?;
            self.chunks.push_back(Chunk { pages: Pages::zeroed(words.div_ceil(8), &self.budget)?, len: 0 });
        }
        Ok(())
    }

    fn drop_oldest(&mut self) -> bool {
        self.chunks.pop_front().inspect(|chunk| self.len -= chunk.len).is_some()
    }

    fn give_up(&mut self) {
        (self.chunks, self.len, self.end) = (VecDeque::new(), 0, 0);
        (self.when_full, self.is_extended) = (WhenFull::Closed, false);
    }

    /// Whether some level is missing, and every later one will be.
    pub(crate) fn has_given_up(&self) -> bool {
        self.when_full == WhenFull::Closed
    }

    /// The states of each level from the first, unless it gave up. It must not drop levels, or have been rewound.
    pub(crate) fn levels(&self, width: usize) -> Option<Vec<&[u64]>> {
        let mut levels = Vec::new();
        levels.try_reserve_exact(self.end as usize).ok().filter(|()| !self.has_given_up())?;
        for chunk in self.chunks.iter().rev() {
            let mut rest = &chunk.pages.view::<u64>()[..chunk.len];
            while let [words @ .., states] = rest {
                let level;
                (rest, level) = words.split_at(words.len() - *states as usize * width);
                levels.push(level);
            }
        }
        levels.reverse();
        Some(levels)
    }

    /// The states at `depth`, if they are held. Deeper levels are dropped.
    pub(crate) fn rewind_to(&mut self, depth: u64, width: usize) -> Option<&[u64]> {
        while self.end > depth + 1 {
            let chunk = self.chunks.back_mut()?;
            chunk.len = chunk.last_level(width).start;
            self.end -= 1;
            if chunk.len == 0 {
                self.chunks.pop_back();
            }
        }
        let chunk = self.chunks.back().filter(|_| self.end == depth + 1)?;
        Some(&chunk.pages.view()[chunk.last_level(width)])
    }
}

/// Lays the states of some blocks end to end.
#[inline(always)]
fn write(blocks: &[Block], tree: Option<&Tree>, width: usize, mut words: &mut [u64]) {
    let mut decompressed = Decompressed::default();
    for block in blocks {
        let block = decompressed.whole(tree, block);
        let states = words.split_off_mut(..block.lanes * width).expect("it is counted");
        for (k, column) in block.states(width).iter().enumerate() {
            states.chunks_exact_mut(width).zip(&column.0).for_each(|(state, &word)| state[k] = word);
        }
    }
}

impl Chunk {
    fn last_level(&self, width: usize) -> std::ops::Range<usize> {
        let end = self.len - 1;
        end - self.pages.view::<u64>()[end] as usize * width..end
    }
}
