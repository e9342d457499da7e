//! One thread's means to expand a block of roots by tables.
//!
//! It goes state by state, with a bit for each instance, where the rest of a search goes instance by instance. No loop
//! branches on what a state enables.

mod counts;
mod pending;

use std::sync::Arc;

use super::collector::Collector;
use super::level::Level;
use super::shared::Shared;
use super::tables::{Chunk, Guards, MOST_COMPONENTS, Tables};
use crate::base::{
    Budget, Column, FastPath, LANES, LaneSet, Lease, OutOfMemory, Vectors, no_gathers, with_narrow_vectors, with_width,
};
use crate::compare::Sampler;
use crate::program::Site;
use crate::state::encoding::bits;
use crate::store::{Block, Components, Compressed};
use counts::Counts;
use pending::Pending;

/// The words of a chunk.
const WORDS: usize = LANES / 64;

/// All that is needed to expand blocks of roots.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) shared: &'a Shared<'a>,
    pub(super) level: &'a Level,
    pub(super) tables: &'a Tables,
    pub(super) compressed: &'a Compressed,
    pub(super) components: &'a Components,
}

impl<'a> Job<'a> {
    /// `None` unless the search has tables.
    pub(super) fn new(shared: &'a Shared<'a>, level: &'a Level) -> Option<Self> {
        let (tables, compressed) = shared.tables.as_ref().zip(shared.visited.compressed())?;
        Some(Job { shared, level, tables, compressed, components: compressed.tree.components()? })
    }
}

pub(super) struct Stepper {
    /// For each component, the number of its value in each lane.
    numbers: [Column; MOST_COMPONENTS],
    chunks: Vec<Enabled>,
    /// For the chunk in hand, the words of each lane's steps, end to end. Then those that have steps left, and where they lay.
    words: [Column; WORDS],
    open: [(u64, usize); LANES * WORDS],
    steps: Pending,
    _lease: Lease,
}

/// What is known of one chunk of the instances.
struct Enabled {
    in_lanes: [Chunk; LANES],
    counts: Counts,
    /// Those that have yet to be seen disabled, and enabled.
    unseen: [Chunk; 2],
}

impl Stepper {
    pub(super) fn new(tables: &Tables, budget: &Arc<Budget>) -> Result<Box<Self>, OutOfMemory> {
        let _lease = budget.lease(tables.instances.len() * Pending::BYTES_AN_INSTANCE)?;
        let chunk = |instances: &[_]| Enabled {
            in_lanes: [Chunk::default(); LANES],
            counts: Counts::new(),
            unseen: [Chunk::first(instances.len()); 2],
        };
        let chunks = tables.instances.chunks(LANES).map(chunk).collect();
        let steps = Pending::new(tables.instances.len(), tables.base.len());
        Ok(Box::new(Stepper {
            numbers: [Column::ZERO; MOST_COMPONENTS],
            chunks,
            words: [Column::ZERO; WORDS],
            open: [(0, 0); _],
            steps,
            _lease,
        }))
    }

    /// Finds the instances that are enabled in each lane. Returns whether they all have room.
    #[inline(never)]
    pub(super) fn load(&mut self, Job { shared, tables, components, .. }: Job, block: &Block) -> bool {
        let (lanes, stride, mut faulting) = (block.lanes.min(LANES), self.chunks.len(), Chunk::default());
        with_narrow_vectors!(shared.options.isa, |_vectors| {
            for (part, numbers) in self.numbers[..tables.parts.len()].iter_mut().enumerate() {
                components.read_numbers(part, lanes, &block.origins()[0].0, numbers);
            }
            let parts = tables.padded(|k, part| (&part.guards[..], &self.numbers[k].0));
            with_width!(stride, |stride| {
                for lane in 0..lanes {
                    let rows: [_; MOST_COMPONENTS] =
                        std::array::from_fn(|k| &parts[k].0[parts[k].1[lane] as usize * stride..][..stride]);
                    for (chunk, Enabled { in_lanes, .. }) in self.chunks[..stride].iter_mut().enumerate() {
                        let mut all = rows[0][chunk];
                        for Guards { enabled, with_room } in rows[1..].iter().map(|row| row[chunk]) {
                            all = Guards { enabled: all.enabled.and(enabled), with_room: all.with_room.and(with_room) };
                        }
                        (in_lanes[lane], faulting) = (all.enabled, faulting.or(all.enabled.without(all.with_room)));
                    }
                }
            });
        });
        faulting.is_empty()
    }

    /// Lets a sampler draw from the block, and gives it the first example of each outcome of each instance.
    #[inline(never)]
    pub(super) fn sample(
        &mut self,
        Job { shared, level, tables, components, .. }: Job,
        block: &Block,
        sampler: &mut Sampler,
    ) {
        let Stepper { numbers, chunks, .. } = self;
        let state_in = &mut |lane| tables.state_in(components, numbers, lane);
        with_narrow_vectors!(shared.options.isa, |_vectors| {
            sampler.load_keys(&block.origins()[..1], block.lanes, level.rate, level.depth, state_in);
            for (Enabled { in_lanes, unseen, .. }, instances) in chunks.iter_mut().zip(tables.instances.chunks(LANES)) {
                let (mut always, mut ever) = (Chunk::first(LANES), Chunk::default());
                for &enabled in &in_lanes[..block.lanes] {
                    (always, ever) = (always.and(enabled), ever.or(enabled));
                    no_gathers();
                }
                for (is_true, new) in [(false, unseen[0].without(always)), (true, unseen[1].and(ever))] {
                    for position in bits::positions(&new.0) {
                        let lane = in_lanes.iter().position(|enabled| enabled.contains(position as u8) == is_true);
                        let site = Site::Instance(instances[position].number as usize);
                        sampler.note_lane(site, is_true, lane.expect("some lane has that outcome"), state_in);
                    }
                }
                *unseen = [unseen[0].and(always), unseen[1].without(ever)];
            }
        });
    }

    /// Disables each instance outside the lanes that `kept` gives for it.
    pub(super) fn keep_only(&mut self, tables: &Tables, kept: impl Fn(usize) -> LaneSet) {
        for (Enabled { in_lanes, .. }, instances) in self.chunks.iter_mut().zip(tables.instances.chunks(LANES)) {
            let mut allowed = [Chunk::default(); LANES];
            for (position, instance) in instances.iter().enumerate() {
                let lanes = kept(instance.number as usize);
                bits::positions(&lanes.0).for_each(|lane| bits::set(&mut allowed[lane].0, position, 1, 1));
            }
            in_lanes.iter_mut().zip(allowed).for_each(|(enabled, allowed)| *enabled = enabled.and(allowed));
        }
    }

    /// Those of the first lanes in which no instance is enabled.
    pub(super) fn dead_ends(&self, lanes: usize) -> LaneSet {
        let mut dead_ends = LaneSet::first(lanes);
        for Enabled { in_lanes, .. } in &self.chunks {
            for (dead, some) in dead_ends.0.iter_mut().zip(in_lanes[..lanes].chunks(64)) {
                *dead &= some.iter().rev().fold(0, |dead, enabled| dead << 1 | u64::from(enabled.is_empty()));
            }
        }
        dead_ends
    }

    /// Queues the steps whose successors may be new, and counts every step. What was loaded is then lost.
    #[inline(never)]
    pub(super) fn take_steps(&mut self, job: Job, block: &Block, collector: &mut Collector) {
        with_narrow_vectors!(job.shared.options.isa, |vectors| {
            for chunk in 0..self.chunks.len() {
                if job.level.wants_successors() {
                    self.queue_steps(vectors, &job, (block, chunk), collector);
                }
                let Enabled { in_lanes, counts, .. } = &mut self.chunks[chunk];
                counts.add(in_lanes, block.lanes);
            }
        });
    }

    #[inline(always)]
    fn queue_steps(
        &mut self,
        vectors: impl Vectors,
        job: &Job,
        (block, chunk): (&Block, usize),
        collector: &mut Collector,
    ) {
        let (Stepper { chunks, steps, words, open, .. }, [roots, origins]) = (self, block.origins());
        let (wanted, stride, runs) = (&job.tables.wanted[chunk..], chunks.len(), job.tables.runs[chunk]);
        let lanes = chunks[chunk].in_lanes[..block.lanes].chunks(LANES / WORDS).zip(origins.0.chunks(LANES / WORDS));
        for (column, (enabled, origins)) in words.iter_mut().zip(lanes) {
            for ((own, enabled), &origin) in column.0.as_chunks_mut().0.iter_mut().zip(enabled).zip(origins) {
                *own = runs.first_of_each(enabled.and(wanted[origin as usize * stride])).0;
                no_gathers();
            }
        }
        let mut len = 0;
        // It takes the first step in a word, and keeps the word open if it has more.
        let mut take_one = |open: &mut [(u64, usize); LANES * WORDS], len: &mut usize, (left, at): (u64, usize)| {
            open[*len % (LANES * WORDS)] = (left & (left - 1), at);
            *len += usize::from(left & (left - 1) != 0);
            let position = LANES * chunk + 64 * (at % WORDS) + left.trailing_zeros() as usize;
            FastPath::TableChunks.note_if(chunk > 0);
            steps.push(job, collector, position, roots.0[at / WORDS % LANES]);
        };
        for (column, first) in words.iter().zip((0..WORDS * block.lanes).step_by(LANES)) {
            let used = (WORDS * block.lanes - first).min(LANES);
            let some = LaneSet::first(used).without(LaneSet::holding(vectors, used, column, 0));
            for &row in &*some.list(&mut [0; LANES + 8]) {
                take_one(open, &mut len, (column.0[usize::from(row)], first + usize::from(row)));
            }
        }
        while len > 0 {
            for k in 0..std::mem::take(&mut len) {
                let word = open[k % (LANES * WORDS)];
                take_one(open, &mut len, word);
            }
        }
    }

    /// Sends the successors of all steps that wait, and moves how often each rule has been enabled to `fired`.
    pub(super) fn flush(&mut self, job @ Job { tables, .. }: Job, collector: &mut Collector, fired: &mut [u64]) {
        self.steps.flush(&job, collector);
        for (Enabled { counts, .. }, instances) in self.chunks.iter_mut().zip(tables.instances.chunks(LANES)) {
            counts.drain(|position, count| fired[instances[position].rule as usize] += count);
        }
    }
}
