//! Steps that are known to be enabled, and wait until there is a block of them to make roots for.

use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicU16, AtomicU64};

use super::super::collector::Collector;
use super::super::level::Level;
use super::super::shared::Shared;
use super::super::tables::{MOST_COMPONENTS, Route, Tables};
use crate::base::{Column, LANES, LaneSet, first_lanes};
use crate::expand::Successors;
use crate::program::arithmetic;
use crate::state::encoding::bits;
use crate::store::{Components, Compressed};

pub(super) struct Pending {
    pub(super) len: usize,
    /// For each, the lane of its parent, and the position of its instance in the tables.
    pub(super) lanes: [u8; LANES],
    pub(super) positions: [u16; LANES],
    /// For each, once it has been looked up.
    instances: [u32; LANES],
    roots: Column,
    misses: Misses,
}

/// The block that steps start from, with the number of each component's value in each lane.
#[derive(Clone, Copy)]
pub(super) struct Parents<'a> {
    pub(super) tables: &'a Tables,
    pub(super) components: &'a Components,
    pub(super) roots: &'a Column,
    pub(super) numbers: &'a [Column; MOST_COMPONENTS],
}

/// What a step needs of a part.
#[derive(Clone, Copy)]
struct Lookup<'a> {
    next: &'a [AtomicU16],
    codes: &'a [AtomicU64],
    effects: usize,
    /// The bits of a root that belong to other parts.
    others: u64,
    numbers: &'a [u64; LANES],
}

/// Works out what the tables do not yet know.
struct Misses {
    /// The rows that get no root, and whether that was for lack of memory.
    refused: LaneSet,
    is_out_of_memory: bool,
    /// Scratch space.
    state: Vec<u64>,
    value: Vec<u64>,
}

/// A step, as its row, the lane of its parent, and the position of its instance.
type Step = (usize, u8, u16);

impl Pending {
    pub(super) fn new(words: usize) -> Self {
        let misses =
            Misses { refused: LaneSet::default(), is_out_of_memory: false, state: vec![0; words], value: Vec::new() };
        Pending { len: 0, lanes: [0; LANES], positions: [0; LANES], instances: [0; LANES], roots: Column::ZERO, misses }
    }

    /// Sends the successor of each step, and forgets them.
    #[inline(never)]
    pub(super) fn send(
        &mut self,
        (shared, level, collector): (&Shared, &Level, &mut Collector),
        compressed: &Compressed,
        parents: Parents,
    ) {
        let len = std::mem::take(&mut self.len);
        self.make_roots(len, parents);
        let (refused, instances) = (std::mem::take(&mut self.misses.refused), &self.instances[..len]);
        if std::mem::take(&mut self.misses.is_out_of_memory) {
            return level.out_of_memory.store(true, Relaxed);
        }
        for row in collector.check.pick_among(instances).into_iter().filter(|&row| !refused.contains(row as u8)) {
            let roots = [parents.roots.0[usize::from(self.lanes[row])], self.roots.0[row]];
            collector.check.check_step(shared, &compressed.tree, instances[row] as usize, roots);
        }
        let mut send_roots = |rows: &[u8], instances: &[u32]| {
            collector.roots.send_roots(
                shared,
                level,
                &compressed.roots,
                (&self.roots, rows),
                instances.iter().copied(),
            );
        };
        if refused.is_empty() {
            return send_roots(first_lanes(len), instances);
        }
        let rows = LaneSet::first(len).without(refused).list(&mut [0; LANES + 8]).to_vec();
        send_roots(&rows, &Vec::from_iter(rows.iter().map(|&row| instances[usize::from(row)])));
        let (Parents { tables, components, numbers, .. }, mut to) = (parents, vec![Column::ZERO; shared.words]);
        for row in bits::positions(&refused.0) {
            let mut state = tables.state_in(components, numbers, self.lanes[row].into());
            arithmetic::add(&tables.instances[usize::from(self.positions[row])].terms, &mut state);
            Column::load(&mut to, &state);
            let instance = instances[row] as usize;
            collector.send(shared, level, Successors { instance, from: &to, to: &to, lanes: &[0] });
        }
    }

    /// Most steps change one or two components. Taking an effect twice does no harm, so they go in pairs with no branch.
    #[inline(never)]
    fn make_roots(&mut self, len: usize, parents: Parents) {
        let (Pending { lanes, positions, instances, roots, misses, .. }, routes) = (self, &parents.tables.routes[..]);
        let lookups = parents.tables.padded(|k, part| Lookup {
            next: &part.next,
            codes: &part.codes,
            effects: part.effects,
            others: !parents.components.mask(k),
            numbers: &parents.numbers[k].0,
        });
        let mut lens = [0; LANES];
        for row in 0..len.min(LANES) {
            let (step, route) = ((row, lanes[row], positions[row]), &routes[usize::from(positions[row])]);
            (instances[row], lens[row]) = (route.instance, route.len);
            let parent = parents.roots.0[usize::from(lanes[row])];
            roots.0[row] = take_pair(parent, step, (route, 0), &lookups, (misses, &parents));
        }
        for first in (2..MOST_COMPONENTS).step_by(2) {
            for row in LaneSet::above(&lens, first as u8).list(&mut [0; LANES + 8]).iter().map(|&row| usize::from(row))
            {
                let (step, route) = ((row, lanes[row], positions[row]), &routes[usize::from(positions[row])]);
                roots.0[row] = take_pair(roots.0[row], step, (route, first), &lookups, (misses, &parents));
            }
        }
    }
}

/// A root after two of the effects on a route, from the `first`.
#[inline(always)]
fn take_pair(
    mut root: u64,
    step @ (_, lane, _): Step,
    (route, first): (&Route, usize),
    lookups: &[Lookup; MOST_COMPONENTS],
    (misses, parents): (&mut Misses, &Parents),
) -> u64 {
    for (part, effect) in [route.effects[first], route.effects[first + 1]] {
        let Lookup { next, codes, effects, others, numbers } = lookups[usize::from(part)];
        let code = match next[numbers[usize::from(lane)] as usize * effects + usize::from(effect)].load(Acquire) {
            0 => misses.code(parents, step, part.into()),
            known => codes[usize::from(known)].load(Relaxed),
        };
        root = root & others | code;
    }
    root
}

impl Misses {
    /// The code of what a step makes of a part.
    #[cold]
    #[inline(never)]
    fn code(&mut self, parents: &Parents, (row, lane, position): Step, part: usize) -> u64 {
        let (value, scratch) =
            (parents.numbers[part].0[usize::from(lane)] as usize, (&mut self.state[..], &mut self.value));
        let code = parents.tables.find_next(parents.components, position.into(), (part, value), scratch);
        self.is_out_of_memory |= code.is_err();
        code.ok().flatten().unwrap_or_else(|| {
            bits::set(&mut self.refused.0, row, 1, 1);
            0
        })
    }
}
