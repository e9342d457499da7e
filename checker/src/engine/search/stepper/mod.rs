//! One thread's means to expand a block of roots by tables.
//!
//! It goes state by state, with a bit for each instance, where the rest of a search goes instance by instance. No loop
//! branches on what a state enables.

mod counts;
mod pending;

use super::collector::Collector;
use super::level::Level;
use super::shared::Shared;
use super::tables::{Chunk, Guards, MOST_COMPONENTS, Tables};
use crate::base::{Column, LANES, LaneSet, no_gathers, read_ahead, with_narrow_vectors};
use crate::compare::Sampler;
use crate::program::Site;
use crate::state::encoding::bits;
use crate::store::{Block, Components, Compressed};
use counts::Counts;
use pending::{Parents, Pending};

/// The words of a chunk.
const WORDS: usize = LANES / 64;

/// A block of roots, and all that is needed to expand it.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) shared: &'a Shared<'a>,
    pub(super) level: &'a Level,
    pub(super) tables: &'a Tables,
    pub(super) compressed: &'a Compressed,
    pub(super) components: &'a Components,
    pub(super) block: &'a Block,
}

pub(super) struct Stepper {
    /// For each component, the number of its value in each lane.
    numbers: [Column; MOST_COMPONENTS],
    chunks: Vec<Enabled>,
    steps: Pending,
}

/// What is known of one chunk of the instances.
struct Enabled {
    in_lanes: [Chunk; LANES],
    counts: Counts,
    /// Those that have yet to be seen disabled, and enabled.
    unseen: [Chunk; 2],
}

impl Stepper {
    pub(super) fn new(tables: &Tables) -> Box<Self> {
        let chunk = |instances: &[_]| Enabled {
            in_lanes: [Chunk::default(); LANES],
            counts: Counts::new(),
            unseen: [Chunk::first(instances.len()); 2],
        };
        let chunks = tables.instances.chunks(LANES).map(chunk).collect();
        Box::new(Stepper { numbers: [Column::ZERO; MOST_COMPONENTS], chunks, steps: Pending::new(tables.base.len()) })
    }

    /// Finds the instances that are enabled in each lane. Returns whether they all have room.
    #[inline(never)]
    pub(super) fn load(&mut self, Job { shared, tables, components, block, .. }: Job) -> bool {
        let (lanes, stride, mut faulting) = (block.lanes.min(LANES), self.chunks.len(), Chunk::default());
        with_narrow_vectors!(shared.options.isa, |_vectors| {
            for (part, numbers) in self.numbers[..tables.parts.len()].iter_mut().enumerate() {
                components.read_numbers(part, lanes, &block.origins()[0], numbers);
            }
            for (chunk, Enabled { in_lanes, .. }) in self.chunks.iter_mut().enumerate() {
                let parts = tables.padded(|k, part| (&part.guards[chunk..], &self.numbers[k].0));
                for (lane, own) in in_lanes[..lanes].iter_mut().enumerate() {
                    let mut all = Guards { enabled: Chunk::first(LANES), with_room: Chunk::first(LANES) };
                    for (guards, numbers) in parts {
                        let Guards { enabled, with_room } = guards[numbers[lane] as usize * stride];
                        all = Guards { enabled: all.enabled.and(enabled), with_room: all.with_room.and(with_room) };
                    }
                    (*own, faulting) = (all.enabled, faulting.or(all.enabled.without(all.with_room)));
                }
            }
        });
        faulting.is_empty()
    }

    /// Lets a sampler draw from the block, and gives it the first example of each outcome of each instance.
    #[inline(never)]
    pub(super) fn sample(&mut self, Job { shared, level, tables, components, block, .. }: Job, sampler: &mut Sampler) {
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

    /// Sends the successors that may be new, and counts every step. What was loaded is then lost.
    #[inline(never)]
    pub(super) fn take_steps(&mut self, job: Job, collector: &mut Collector) {
        let (Job { shared, level, tables, compressed, components, block }, Stepper { numbers, chunks, steps }) =
            (job, self);
        let parents = Parents { tables, components, roots: &block.origins()[0], numbers };
        let mut send = |steps: &mut Pending| steps.send((shared, level, collector), compressed, parents);
        with_narrow_vectors!(shared.options.isa, |_vectors| {
            let (words, mut open) = (tables.run_starts.len(), [(0, 0); LANES]);
            for (word, &starts) in tables.run_starts.iter().enumerate().filter(|_| level.wants_successors()) {
                let (wanted, ends, mut len) = (&tables.wanted[word..], starts >> 1 | 1 << 63, 0);
                let lanes = chunks[word / WORDS].in_lanes[..block.lanes].iter().zip(&block.origins()[1].0);
                let lanes = lanes.map(|(enabled, &origin)| enabled.0[word % WORDS] & wanted[origin as usize * words]);
                for (lane, left) in read_ahead(lanes).enumerate() {
                    open[len % LANES] = (left, lane as u8);
                    len += usize::from(left != 0);
                }
                // One step of each effect is enough. A borrow goes as far as the first in its run, or else the run's end.
                open[..len].iter_mut().for_each(|(left, _)| *left &= !(*left | ends).wrapping_sub(starts));
                // Each turn takes one step from each lane that has any left.
                while len > 0 {
                    if steps.len + len > LANES {
                        send(steps);
                    }
                    let (first, all) = (steps.len, std::mem::take(&mut len));
                    for k in 0..all {
                        let ((left, lane), row) = (open[k % LANES], (first + k) % LANES);
                        (steps.lanes[row], steps.positions[row]) =
                            (lane, 64 * word as u16 + left.trailing_zeros() as u16);
                        open[len % LANES] = (left & (left - 1), lane);
                        len += usize::from(left & (left - 1) != 0);
                    }
                    steps.len += all;
                }
            }
            send(steps);
            for Enabled { in_lanes, counts, .. } in chunks {
                counts.add(in_lanes, block.lanes);
            }
        });
    }

    /// Adds how often each rule has been enabled to `fired`, and starts again from zero.
    pub(super) fn move_counts(&mut self, tables: &Tables, fired: &mut [u64]) {
        for (Enabled { counts, .. }, instances) in self.chunks.iter_mut().zip(tables.instances.chunks(LANES)) {
            counts.drain(|position, count| fired[instances[position].rule as usize] += count);
        }
    }
}
