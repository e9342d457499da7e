//! The states of one level, in blocks that rules run on as they are.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use crate::base::{Budget, Column, LANES, Lease, OutOfMemory, Pool, Pooled, filled, gather, pick, prefetch};

/// Expanded blocks that a worker keeps to fill again.
const SPARE_BLOCKS: usize = 64;
/// A processor waits for no more cache lines at once than so many columns have.
const PREFETCHED_COLUMNS: usize = 4;

pub(crate) struct Block {
    /// A column for each word of the states, then of their parents if `found_by` is set. A compressed block has one of
    /// roots instead, and one of origins: one more than the instance that found each state, or zero.
    columns: Columns,
    pub(crate) lanes: usize,
    /// The instance that led from each parent to its state.
    pub(crate) found_by: Option<usize>,
    pub(crate) is_compressed: bool,
}

enum Columns {
    Allocated { columns: Vec<Column>, _lease: Option<Lease> },
    Pooled(Pooled),
}

impl Deref for Columns {
    type Target = [Column];

    #[inline(always)]
    fn deref(&self) -> &[Column] {
        match self {
            Columns::Allocated { columns, .. } => columns,
            Columns::Pooled(columns) => columns,
        }
    }
}

impl DerefMut for Columns {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Column] {
        match self {
            Columns::Allocated { columns, .. } => columns,
            Columns::Pooled(columns) => columns,
        }
    }
}

impl Block {
    /// A block that no budget counts.
    pub(crate) fn scratch(columns: usize) -> Self {
        let columns = Columns::Allocated { columns: vec![Column::ZERO; columns], _lease: None };
        Block { columns, lanes: 0, found_by: None, is_compressed: false }
    }

    /// Becomes up to a block of states that lie end to end.
    pub(crate) fn load(&mut self, states: &[u64]) {
        self.lanes = Column::load(&mut self.columns, states);
    }

    /// Puts a state in a lane.
    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, state: impl IntoIterator<Item = u64>) {
        self.columns.iter_mut().zip(state).for_each(|(column, word)| column.0[lane] = word);
    }

    /// Becomes some lanes of another block.
    #[inline(always)]
    pub(crate) fn pick(&mut self, other: &Block, lanes: &[u8]) {
        if self.columns.len() != other.columns.len() {
            *self = Block::scratch(other.columns.len());
        }
        gather(&other.columns, lanes, &mut self.columns);
        (self.lanes, self.found_by) = (lanes.len(), other.found_by);
    }

    /// The same for some words of the states. The other columns may then hold anything.
    #[inline(always)]
    pub(crate) fn pick_words(&mut self, other: &Block, lanes: &[u8], words: &[usize]) {
        if self.columns.len() != other.columns.len() {
            *self = Block::scratch(other.columns.len());
        }
        let (from, to) = (&*other.columns, &mut *self.columns);
        words.iter().for_each(|&word| pick(&from[word], lanes, &mut to[word].0));
        (self.lanes, self.found_by) = (lanes.len(), None);
    }

    /// Starts to load its first columns. A large level has left the caches by the time that it is expanded.
    pub(crate) fn prefetch(&self) {
        for column in self.columns.iter().take(PREFETCHED_COLUMNS) {
            column.0[..self.lanes].chunks(8).for_each(|line| prefetch(line.as_ptr()));
        }
    }

    /// Of a compressed block.
    pub(crate) fn roots(&self) -> &[u64] {
        &self.columns[0].0[..self.lanes]
    }

    /// The roots and the origins of a compressed block.
    #[inline(always)]
    pub(crate) fn origins(&self) -> &[Column; 2] {
        self.columns.first_chunk().expect("the block is compressed")
    }

    #[inline(always)]
    pub(crate) fn states(&self, words: usize) -> &[Column] {
        debug_assert!(!self.is_compressed, "a block must be decompressed first");
        &self.columns[..words]
    }

    pub(crate) fn states_mut(&mut self, words: usize) -> &mut [Column] {
        &mut self.columns[..words]
    }

    #[inline(always)]
    pub(crate) fn parents(&self, words: usize) -> &[Column] {
        &self.columns[words..]
    }
}

pub(crate) fn count_states(blocks: &[Block]) -> u64 {
    blocks.iter().map(|block| block.lanes as u64).sum()
}

/// Collects one worker's part of the next level.
pub(crate) struct Builder {
    /// The block being filled for each instance, or just the first when parents are not kept.
    open: Vec<Option<Block>>,
    opened: Vec<usize>,
    full: Vec<Block>,
    spare: Vec<Block>,
    budget: Arc<Budget>,
    /// For the blocks of wide levels that keep no parents.
    pool: Arc<Pool>,
    blocks_to_pool: usize,
    is_compressed: bool,
}

impl Builder {
    pub(crate) fn new(words: usize, blocks_to_pool: usize, budget: &Arc<Budget>) -> Self {
        Builder {
            open: Vec::new(),
            opened: Vec::new(),
            full: Vec::new(),
            spare: Vec::new(),
            budget: Arc::clone(budget),
            pool: Pool::new(words, budget),
            blocks_to_pool,
            is_compressed: false,
        }
    }

    /// One that makes compressed blocks.
    pub(crate) fn of_roots(blocks_to_pool: usize, budget: &Arc<Budget>) -> Self {
        Builder { is_compressed: true, ..Builder::new(2, blocks_to_pool, budget) }
    }

    #[inline(always)]
    pub(crate) fn is_compressed(&self) -> bool {
        self.is_compressed
    }

    #[inline(always)]
    pub(crate) fn push_root(&mut self, root: u64, found_by: Option<usize>) -> Result<(), OutOfMemory> {
        self.push(None, &[root, found_by.map_or(0, |instance| instance as u64 + 1)])
    }

    /// Adds the root and the origin that `root` gives for each row.
    #[inline(always)]
    pub(crate) fn extend_roots(
        &mut self,
        mut rows: &[u32],
        root: impl Fn(usize) -> (u64, Option<usize>),
    ) -> Result<(), OutOfMemory> {
        while !rows.is_empty() {
            let block = self.open_block(None, 2)?;
            let (first, fitting);
            (first, (fitting, rows)) = (block.lanes, rows.split_at(rows.len().min(LANES - block.lanes)));
            block.lanes += fitting.len();
            let [roots, origins] = block.columns.first_chunk_mut().expect("the block is compressed");
            for ((own, origin), &row) in roots.0[first..].iter_mut().zip(&mut origins.0[first..]).zip(fitting) {
                let (root, found_by) = root(row as usize);
                (*own, *origin) = (root, found_by.map_or(0, |instance| instance as u64 + 1));
            }
        }
        Ok(())
    }

    /// Adds a state, which is followed in `words` by its parent if `found_by` is set.
    #[inline(always)]
    pub(crate) fn push(&mut self, found_by: Option<usize>, words: &[u64]) -> Result<(), OutOfMemory> {
        let block = self.open_block(found_by, words.len())?;
        let lane = block.lanes % LANES;
        for (column, &word) in block.columns[..words.len()].iter_mut().zip(words) {
            column.0[lane] = word;
        }
        block.lanes = lane + 1;
        Ok(())
    }

    /// Adds some rows of states, of which `column(k)` has word `k`, without their parents.
    #[inline(always)]
    pub(crate) fn extend<'a>(
        &mut self,
        found_by: Option<usize>,
        words: usize,
        column: impl Fn(usize) -> &'a [u64],
        mut rows: &[u32],
    ) -> Result<(), OutOfMemory> {
        while !rows.is_empty() {
            let block = self.open_block(found_by, words)?;
            let fitting;
            (fitting, rows) = rows.split_at(rows.len().min(LANES - block.lanes));
            for (k, to) in block.columns[..words].iter_mut().enumerate() {
                let from = column(k);
                to.0[block.lanes..].iter_mut().zip(fitting).for_each(|(lane, &row)| *lane = from[row as usize]);
            }
            block.lanes += fitting.len();
        }
        Ok(())
    }

    /// A block with a free lane.
    #[inline(always)]
    fn open_block(&mut self, found_by: Option<usize>, columns: usize) -> Result<&mut Block, OutOfMemory> {
        let group = found_by.unwrap_or(0);
        if !matches!(self.open.get(group), Some(Some(block)) if block.lanes < LANES) {
            return self.start_block(found_by, columns);
        }
        Ok(self.open[group].as_mut().expect("it was just seen"))
    }

    #[inline(never)]
    fn start_block(&mut self, found_by: Option<usize>, columns: usize) -> Result<&mut Block, OutOfMemory> {
        let block = match self.spare.pop().filter(|block| block.columns.len() == columns) {
            Some(block) => Block { lanes: 0, found_by, ..block },
            None => {
                Block { columns: self.new_columns(columns)?, lanes: 0, found_by, is_compressed: self.is_compressed }
            }
        };
        let group = found_by.unwrap_or(0);
        if group >= self.open.len() {
            self.open.resize_with(group + 1, || None);
        }
        self.full.try_reserve(1)?;
        match self.open[group].take() {
            Some(full) => self.full.push(full),
            None => self.opened.push(group),
        }
        Ok(self.open[group].insert(block))
    }

    fn new_columns(&self, count: usize) -> Result<Columns, OutOfMemory> {
        if self.full.len() >= self.blocks_to_pool
            && let Some(columns) = self.pool.take(count)
        {
            return Ok(Columns::Pooled(columns));
        }
        let lease = self.budget.lease(count * size_of::<Column>())?;
        Ok(Columns::Allocated { columns: filled(Column::ZERO, count)?, _lease: Some(lease) })
    }

    pub(crate) fn recycle(&mut self, block: Block) {
        if self.spare.len() < SPARE_BLOCKS {
            self.spare.push(block);
        }
    }

    /// Moves every block into `level`.
    pub(crate) fn finish(&mut self, level: &mut Vec<Block>) -> Result<(), OutOfMemory> {
        level.try_reserve(self.full.len() + self.opened.len())?;
        level.append(&mut self.full);
        level.extend(self.opened.drain(..).filter_map(|group| self.open[group].take()));
        Ok(())
    }
}
