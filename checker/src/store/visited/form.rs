//! Chooses between shards and a bitmap table, and moves the states from one form to the other.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::loader::Loader;
use super::{BitmapTable, Compressed, Lookups, Visited, Window, mix};
use crate::base::{FastPath, Isa, OutOfMemory, Pages, lock, threads, unpoisoned, with_width};
use crate::program::Outline;

/// The window is chosen again each time that the set has grown by this factor.
const PATIENCE: u64 = 8;
/// Choosing a window copies every state, so a set with more words than this keeps the window that it has.
const LARGEST_SAMPLE: u64 = 1 << 23;
/// What a bitmap table must offer a set of whole states, and a set of roots. Roots seldom have a good window later if
/// they had none at first, and a table that barely pays is likely to stop paying.
const OF_STATES: Terms = Terms { last_in_shards: 1 << 20, most_cost: 1.0, tolerance: 1, haste: 16 };
const OF_ROOTS: Terms = Terms { last_in_shards: 1 << 18, most_cost: 0.5, tolerance: 32, haste: 1 };
/// Where roots are made of components, skipping leaves few lookups, so a table must save more to be worth choosing and
/// filling. That is not so with this many steps a state.
const OF_COMPONENTS: Terms = Terms { most_cost: 0.25, ..OF_ROOTS };
const MANY_STEPS: u64 = 16;
/// A window is first tried on the states of one in so many leaves.
const TRIAL: u64 = 16;
/// A window is kept if its leaves take at most this share of the memory that shards would.
const GOOD: f64 = 0.3;
/// A set that is still small takes a window only if they take less than this share.
const MOST_EARLY_COST: f64 = 0.5;
/// About how many states are counted to find the commonest values of the window, which are numbered first.
const COUNTED: usize = 1 << 14;
/// How many states move at a time.
const BATCH: usize = 256;
/// How many batches a thread takes at a time.
const SHARE: usize = 64;
/// How much a thread adds to a sample at a time.
const COPIED_WORDS: usize = 1 << 13;

/// When a set takes which form.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forms {
    /// A bitmap table is considered in full at this many states.
    pub(crate) first_review: u64,
    /// A tree is first considered at this many states.
    pub(crate) first_tree: u64,
    /// The bits of an inner word of a tree that codes may use.
    pub(crate) inner_bits: u32,
    /// A bitmap table or a tree of up to this size stays, even if shards would be smaller.
    pub(crate) tolerated_bytes: usize,
    /// Whether the set changes form whenever it can, whatever that costs.
    pub(crate) is_restless: bool,
}

#[derive(Clone, Copy)]
struct Terms {
    /// A set that is still in shards with more states than this stays there.
    last_in_shards: u64,
    /// Shards give way to leaves that take less than this share of their memory.
    most_cost: f64,
    /// A table that is larger than shards stays only within one of so many parts of `Forms::tolerated_bytes`.
    tolerance: usize,
    /// The first look is so many times sooner than `Forms::first_review`. Until that, a window must cost under `MOST_EARLY_COST`.
    haste: u64,
}

/// A look at which window, if any, suits the set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Review {
    /// One before `Forms::first_review`.
    Early,
    AfterEarly,
    Usual,
}

impl Default for Forms {
    fn default() -> Self {
        Forms {
            first_review: 1 << 16,
            first_tree: 1 << 11,
            inner_bits: 64,
            tolerated_bytes: 128 << 20,
            is_restless: false,
        }
    }
}

impl Visited {
    /// Takes the form that suits the states and steps so far. If memory is short, nothing changes.
    pub(crate) fn review(&mut self, outline: &Outline, (states, steps): (u64, u64), forms: Forms, isa: Isa) {
        match self.compressed.as_deref_mut() {
            Some(Compressed { tree, roots }) => {
                let has_few_lookups = tree.components().is_some() && steps / MANY_STEPS < states;
                let terms = if has_few_lookups { OF_COMPONENTS } else { OF_ROOTS };
                roots.review_table(&|| Window::of_fields(&tree.root_fields()), terms, states, forms, isa);
            }
            None => self.review_table(&|| Window::candidates(outline), OF_STATES, states, forms, isa),
        }
    }

    fn review_table(&mut self, windows: &dyn Fn() -> Vec<Window>, terms: Terms, states: u64, forms: Forms, isa: Isa) {
        // Counting the leaves locks every thread's handle, which is too slow for each level of a long chain.
        if states < self.next_count {
            return;
        }
        self.next_count = states + states / 1024;
        let review = self.due_review(terms, states, forms);
        let leaves = self.bitmap_table.as_ref().map(BitmapTable::len);
        let cost = leaves.map(|leaves| self.cost(leaves as f64, states));
        let bytes = leaves.unwrap_or(0) * BitmapTable::bytes_a_leaf(self.words());
        // A table that was taken early is not tolerated at any size, if it has already stopped paying.
        let must_pay = review == Some(Review::AfterEarly) || bytes > forms.tolerated_bytes / terms.tolerance;
        if cost.is_some_and(|cost| if forms.is_restless { review.is_some() } else { must_pay && cost > 1.0 }) {
            self.is_stuck = self.is_stuck || self.move_to_shards(isa).is_err();
            if review == Some(Review::AfterEarly) {
                // Another window may do better, and the set may soon be too large to try one.
                self.next_review = (0, Review::Usual);
            }
        } else if review.is_some()
            && cost.map_or(states <= terms.last_in_shards, |cost| cost > GOOD)
            && states * self.words() as u64 <= LARGEST_SAMPLE
        {
            // The first levels are not like the rest, so a poor window may be replaced.
            let most = cost.unwrap_or(if review == Some(Review::Early) { MOST_EARLY_COST } else { terms.most_cost });
            let most = if forms.is_restless { f64::INFINITY } else { most };
            _ = self.try_bitmap_table(&windows(), states, most, isa);
        }
        FastPath::EarlyWindow.note_if(self.bitmap_table.is_some() && states < forms.first_review);
        self.bitmap_table.iter().for_each(BitmapTable::loosen);
    }

    /// If a review is due, it also sets the next.
    fn due_review(&mut self, terms: Terms, states: u64, forms: Forms) -> Option<Review> {
        let (due_at, review) = self.next_review;
        if states < due_at.max(forms.first_review / terms.haste) {
            None
        } else if states < forms.first_review {
            self.next_review = (forms.first_review, Review::AfterEarly);
            Some(Review::Early)
        } else {
            self.next_review = (states * if forms.is_restless { 2 } else { PATIENCE }, Review::Usual);
            Some(review)
        }
    }

    /// The memory of so many leaves, as a share of what so many states take in shards.
    fn cost(&self, leaves: f64, states: u64) -> f64 {
        leaves * BitmapTable::bytes_a_leaf(self.words()) as f64 / (states as f64 * self.bytes_in_shards())
    }

    fn bytes_in_shards(&self) -> f64 {
        if self.words() == 1 { 10.0 } else { (8 * self.words() + 12) as f64 }
    }

    /// About what each of its `states` takes, if they are whole.
    pub(super) fn bytes_a_state(&self, states: u64) -> f64 {
        self.bytes_in_shards() * self.bitmap_table.as_ref().map_or(1.0, |table| self.cost(table.len() as f64, states))
    }

    /// Makes a set that is empty use a bitmap table, whose first numbers go to these distinct values of the window.
    pub(crate) fn use_bitmap_table(&mut self, window: Window, values: &[u32]) -> Result<&BitmapTable, OutOfMemory> {
        Ok(self.bitmap_table.insert(BitmapTable::new(window, self.words(), values, self.threads, &self.budget)?))
    }

    /// Moves to a bitmap table with the best window, if it costs less than `most`.
    fn try_bitmap_table(&mut self, windows: &[Window], states: u64, most: f64, isa: Isa) -> Result<(), OutOfMemory> {
        let words = self.words();
        // Choosing a window takes up to two more words a state.
        let _lease = self.budget.lease(8 * 2 * states as usize)?;
        let mut pages = Pages::zeroed((words * states as usize).div_ceil(8), &self.budget)?;
        let sample = self.copy_states(pages.view_mut())?;
        let best = Window::best(windows, sample, words, self.threads, isa);
        let is_new = |window| self.bitmap_table.as_ref().is_none_or(|held| held.window() != window);
        let Some((window, fewest)) =
            best.filter(|&(window, fewest)| self.cost(fewest, states) < most && is_new(window))
        else {
            return Ok(());
        };

        let values = commonest_first(window, sample, words);
        if self.cost(leaves_on_trial(window, &values, sample, words)?, states) >= most {
            return Ok(());
        }

        let (mut new, has_failed) = (self.emptied(), AtomicBool::new(false));
        let table = new.use_bitmap_table(window, &values)?;
        table.make_room((fewest as usize).min(sample.len() / words))?;
        threads::share(self.threads, sample.chunks(SHARE * BATCH * words), |share| {
            let mut lookups = Lookups::new(words);
            let mut admit = |batch: &[u64]| {
                lookups.clear();
                batch.chunks_exact(words).for_each(|state| lookups.push(state));
                table.admit(isa, &mut lookups).is_ok()
            };
            let goes_on = !has_failed.load(Relaxed) && share.chunks(BATCH * words).all(&mut admit);
            has_failed.fetch_or(!goes_on || self.cost(table.len() as f64, states) >= most, Relaxed);
        });
        if !has_failed.into_inner() {
            *self = new;
        }
        Ok(())
    }

    /// Lays every state end to end at the start of `room`, and returns that part of it.
    pub(super) fn copy_states<'a>(&self, room: &'a mut [u64]) -> Result<&'a [u64], OutOfMemory> {
        let (words, parts) = (self.words(), self.threads.min(self.shards()));
        let (free, has_overflowed) = (Mutex::new(&mut *room), AtomicBool::new(false));
        let put = |states: &mut Vec<u64>| {
            let own = lock(&free).split_off_mut(..states.len());
            own.map_or_else(|| has_overflowed.store(true, Relaxed), |own| own.copy_from_slice(states));
            states.clear();
        };
        threads::share(parts, 0..parts, |part| {
            let mut states = Vec::new();
            self.for_each_state(part, parts, |state| {
                with_width!(words, |words| states.extend_from_slice(&state[..words]));
                if states.len() >= COPIED_WORDS {
                    put(&mut states);
                }
            });
            put(&mut states);
        });
        let unused = unpoisoned(free.into_inner()).len();
        if has_overflowed.into_inner() { Err(OutOfMemory) } else { Ok(&room[..room.len() - unused]) }
    }

    fn move_to_shards(&mut self, isa: Isa) -> Result<(), OutOfMemory> {
        let new = self.emptied();
        new.load_all(self, isa)?;
        *self = new;
        Ok(())
    }

    /// Puts the whole states of another set in its shards.
    pub(super) fn load_all(&self, other: &Visited, isa: Isa) -> Result<(), OutOfMemory> {
        let (mut loader, mut outcome) = (Loader::new(self, isa), Ok(()));
        other.for_each_state(0, 1, |state| outcome = outcome.and_then(|()| loader.add(state)));
        outcome.and_then(|()| loader.finish())
    }

    /// An empty set with as many shards.
    pub(super) fn emptied(&self) -> Visited {
        Visited {
            next_review: self.next_review,
            schedule: self.schedule,
            ..Visited::new(self.bits, self.threads, &self.budget)
        }
    }
}

/// About how many leaves a sample takes. A window with more values than a leaf has bits takes more than `Window::best`
/// says.
fn leaves_on_trial(window: Window, values: &[u32], sample: &[u64], words: usize) -> Result<f64, OutOfMemory> {
    let in_leaf = BitmapTable::states_a_leaf(words);
    if values.len() <= in_leaf {
        return Ok(0.0);
    }
    let masks = Vec::from_iter((0..words).map(|k| !window.mask(k)));
    let (mut numbers, mut leaves) = (HashMap::<u32, usize>::from_iter(values.iter().copied().zip(0..)), HashSet::new());
    for state in sample.chunks_exact(words) {
        let rest = mix(state.iter().zip(&masks).map(|(word, mask)| word & mask));
        if rest <= u64::MAX / TRIAL {
            numbers.try_reserve(1).and(leaves.try_reserve(1))?;
            let next = numbers.len();
            leaves.insert((rest, *numbers.entry(window.value_in(state)).or_insert(next) / in_leaf));
        }
    }
    Ok((leaves.len() as u64 * TRIAL) as f64)
}

/// Values of the window in a sample. Common ones then share leaves, as those that a search finds together will.
fn commonest_first(window: Window, sample: &[u64], words: usize) -> Vec<u32> {
    let counted = sample.chunks_exact(words).step_by(1 + sample.len() / words / COUNTED);
    let mut values: Vec<u32> = counted.map(|state| window.value_in(state)).collect();
    values.sort_unstable();
    let mut runs: Vec<&[u32]> = values.chunk_by(|a, b| a == b).collect();
    runs.sort_by_key(|run| Reverse(run.len()));
    runs.iter().map(|run| run[0]).collect()
}
