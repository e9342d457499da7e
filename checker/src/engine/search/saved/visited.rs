//! The visited set in a checkpoint: state by state, or as bitmaps of 64 states where it has a bitmap table.
//!
//! Neither form says where the table keeps a state, so any table and any number of threads can load both.
//!
//! `WNDW` has the start and width of the window, the count of leaves, and a list of the values of the window. `BITS`
//! has pairs of a number and a state. If the window of that state holds `n`, then bit `b` of the number stands for the
//! same state with value `64 * n + b` of the list in its window.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use super::load::Stop;
use super::{BITMAPS, VISITED, WINDOW};
use crate::base::{Column, LANES, Limit, OutOfMemory, lock, state_in, threads};
use crate::engine::search::Search;
use crate::engine::search::level::Level;
use crate::engine::search::shared::Shared;
use crate::engine::search::worker::Worker;
use crate::expand::Successors;
use crate::state::encoding::bits;
use crate::store::checkpoint::{Decoder, Encoder, Kind, Reader, Unusable, Writer};
use crate::store::{BitmapTable, Lookups, Window};

/// One thread writes what they fill, and the budget does not count their buffers.
const MOST_WRITERS: usize = 8;

impl Search<'_> {
    /// Returns how many states it wrote, which should be `states`.
    pub(super) fn write_visited(&self, draft: &mut Writer, states: u64) -> u64 {
        let (bits, visited) = (self.shared.program.outline().bits, &self.shared.visited);
        let threads = self.shared.options.threads_for(states).min(MOST_WRITERS);
        if let Some(table) = visited.bitmap_table() {
            return write_bitmaps(draft, table, bits, threads);
        }
        if visited.compressed().is_some() {
            return sum_on(threads, threads, |part| {
                let (mut run, mut written) = (draft.run(VISITED), 0);
                visited.for_each_block(part, threads, 1, &mut |block| {
                    let states = block.states(visited.words());
                    (0..block.lanes).for_each(|lane| run.item().state(bits, state_in(states, lane)));
                    written += block.lanes as u64;
                });
                written
            });
        }
        sum_on(threads, visited.shards(), |shard| {
            let (mut run, mut written) = (draft.run(VISITED), 0);
            visited.for_each_state_in(
                shard,
                #[inline(always)]
                |state| {
                    run.item().state(bits, state.iter().copied());
                    written += 1;
                },
            );
            written
        })
    }

    /// Returns how many distinct states it read, of which there should be `expected`.
    pub(super) fn read_visited(&mut self, reader: &mut Reader, expected: u64) -> Result<u64, Stop> {
        let bits = self.shared.program.outline().bits;
        let Some(heading) = reader.next_if(WINDOW)? else {
            self.shared.visited.make_room(expected as usize)?;
            // The set may need a tree to fit in memory, so it is reviewed each time that it has grown by a quarter.
            let mut total = 0;
            loop {
                let added =
                    self.read_on_all_threads(reader, VISITED, expected, total / 4, |worker, shared, payload| {
                        admit(worker, shared, &Decoder(payload).states(bits)?)
                    })?;
                if added == 0 {
                    return Ok(total);
                }
                total += added;
                self.shared.review_tree(total, [&mut Vec::new(), &mut Vec::new()]);
            }
        };
        let (window, leaves, values) = decode_window(&heading, bits).ok_or_else(Unusable::malformed)?;
        self.shared.visited.use_bitmap_table(window, &values)?.make_room(leaves.min(expected) as usize)?;
        self.read_on_all_threads(reader, BITMAPS, expected, u64::MAX, |_, shared, payload| {
            let items = Decoder(payload).states(64 + bits)?;
            admit_bitmaps(
                shared.visited.bitmap_table().expect("it has just taken that form"),
                &values,
                items,
                shared.words,
            )
        })
    }

    /// Loads sections of a kind until more than `enough` states were new, and returns how many were.
    fn read_on_all_threads(
        &mut self,
        reader: &mut Reader,
        kind: Kind,
        expected: u64,
        enough: u64,
        load: impl Fn(&mut Worker, &Shared, &[u8]) -> Result<u64, Stop> + Sync,
    ) -> Result<u64, Stop> {
        let threads = self.add_workers(expected);
        let (shared, reader, stop, total) = (&self.shared, Mutex::new(reader), OnceLock::new(), AtomicU64::new(0));
        let load_all = |worker: &mut Worker| {
            let next_section = || lock(&reader).next_if(kind);
            while stop.get().is_none()
                && total.load(Relaxed) <= enough
                && let Some(payload) = next_section()?
            {
                if shared.options.hooks.is_cancelled() {
                    return Err(Stop::Limit(Limit::Cancelled));
                }
                total.fetch_add(load(worker, shared, &payload)?, Relaxed);
            }
            Ok(())
        };
        let job = |worker: &mut Worker| _ = load_all(worker).map_err(|reason| stop.set(reason));
        threads::for_each(&mut self.workers[..threads], job, || ()).map_err(Stop::Error)?;
        stop.into_inner().map_or(Ok(total.into_inner()), Err)
    }
}

/// An item is a bitmap, and then a state whose window says which 64 values the bitmap is about.
fn write_bitmaps(draft: &mut Writer, table: &BitmapTable, bits: usize, threads: usize) -> u64 {
    let (Window { start, width }, values) = (table.window(), Vec::from_iter(table.values().into_iter().map(u64::from)));
    let mut heading = Encoder::default();
    draft.section(WINDOW, heading.number(start as u64).number(width as u64).number(table.len() as u64).list(&values));
    sum_on(threads, threads, |part| {
        let (mut run, mut item, mut written) = (draft.run(BITMAPS), vec![0; 1 + bits.div_ceil(64)], 0);
        table.for_each_bitmap(part, threads, |rest, index, bitmap| {
            item[0] = bitmap;
            item[1..].iter_mut().zip(rest).for_each(|(word, rest)| *word = *rest);
            bits::set(&mut item[1..], start, width, index as u64);
            run.item().state(64 + bits, item.iter().copied());
            written += u64::from(bitmap.count_ones());
        });
        written
    })
}

/// Adds up what `job` gives for each of so many parts.
fn sum_on(threads: usize, parts: usize, job: impl Fn(usize) -> u64 + Sync) -> u64 {
    let total = AtomicU64::new(0);
    threads::share(threads, 0..parts, |part| _ = total.fetch_add(job(part), Relaxed));
    total.into_inner()
}

/// The window, about how many leaves there are, and the window's values.
fn decode_window(heading: &[u8], bits: usize) -> Option<(Window, u64, Vec<u32>)> {
    let mut fields = Decoder(heading);
    let (start, width) = (fields.number().ok()? as usize, fields.number().ok()? as usize);
    let (leaves, values) = (fields.number().ok()?, fields.list().ok()?);
    let mut distinct = values.clone();
    distinct.sort_unstable();
    let fits = (1..=Window::WIDEST).contains(&width) && start.checked_add(width)? <= bits;
    (fits && distinct.is_sorted_by(|a, b| a < b) && distinct.last()? >> width == 0)
        .then(|| (Window { start, width }, leaves, values.into_iter().map(|value| value as u32).collect()))
}

fn admit_bitmaps(table: &BitmapTable, values: &[u32], mut items: Vec<u64>, words: usize) -> Result<u64, Stop> {
    let (window, mut lookups, mut bitmaps, mut added) = (table.window(), Lookups::new(words), Vec::new(), 0);
    for batch in items.chunks_mut(LANES * (1 + words)) {
        lookups.clear();
        bitmaps.clear();
        for item in batch.chunks_mut(1 + words) {
            let (bitmap, state) = (item[0], &mut item[1..]);
            let first = 64 * bits::get(state, window.start, window.width) as usize;
            let last = bitmap.checked_ilog2().and_then(|bit| values.get(first + bit as usize));
            state.iter_mut().enumerate().for_each(|(k, word)| *word &= !window.mask(k));
            bits::set(state, window.start, window.width, u64::from(*last.ok_or_else(Unusable::malformed)?));
            lookups.push(state);
            bitmaps.push(bitmap);
        }
        added += table.admit_bitmaps(&mut lookups, &bitmaps)?;
    }
    Ok(added)
}

/// Puts states in the visited set the way that successors get there, but in no level.
fn admit(worker: &mut Worker, shared: &Shared, states: &[u64]) -> Result<u64, Stop> {
    let level = Level { room: u64::MAX.into(), ..Level::default() };
    let (mut columns, lanes) = (vec![Column::ZERO; shared.words], Vec::from_iter(0..=u8::MAX));
    for block in states.chunks(LANES * shared.words) {
        let lanes = &lanes[..Column::load(&mut columns, block)];
        worker.collector.send(shared, &level, Successors { instance: 0, from: &columns, to: &columns, lanes });
    }
    worker.collector.flush(shared, &level);
    let mut unwanted = Vec::new();
    worker.collector.finish(&mut unwanted)?;
    unwanted.into_iter().for_each(|block| worker.collector.recycle(block));
    if level.out_of_memory.into_inner() { Err(OutOfMemory.into()) } else { Ok(level.found.into_inner()) }
}
