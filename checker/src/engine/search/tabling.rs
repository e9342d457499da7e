//! When a search takes its steps from tables, divides the fields anew, or gives the tables up.

use std::sync::Arc;

use super::shared::Shared;
use super::tables::{MOST_COMPONENTS, MOST_INSTANCES, Part, Tables, divide, walk};
use crate::base::{Budget, FastPath, OutOfMemory};
use crate::store::{Block, Components, Division, Tree};

/// States of one word get tables only with more instances than this. With fewer, each fills blocks of its own, which
/// skip an instance in all lanes at once.
const FEW_INSTANCES: usize = 128;
/// The states from which fields are divided. Walks from so many of the frontier give at least half of them.
const SAMPLE: usize = 512;
const STARTS: usize = 64;
/// Roots start with this width if the codes are likely to leave so many of its bits free, since the visited set then keeps
/// each in four bytes. They are widened if the next level may leave only the last few.
const NARROW: u32 = 44;
const SPARE_BITS: u32 = 4;
const LAST_BITS: u32 = 2;
/// Fields are divided anew if there is a value for every so many states, beyond the values that take as long to add as a
/// division takes to make. Those are a fixed number, and some for each field.
const STATES_A_VALUE: u64 = 32;
const VALUES_A_DIVISION: (usize, usize) = (4096, 4);
/// The same goes for tables that take so many bytes a state, and one part in so many of the budget or these bytes.
const BYTES_A_STATE: u64 = 16;
const TOLERATED: (usize, usize) = (32, 64 << 20);
/// Moving many states to a division that may be no better is too dear. So tables are given up after so many divisions, or
/// if they need another once the states have grown by this factor since the first could be made.
const MOST_DIVISIONS: usize = 3;
const LATE: u64 = 64;

#[derive(Default)]
pub(super) struct Tabling {
    has_begun: bool,
    /// The states at the last division, how many divisions there have been, and how many of those ran out of bits.
    divided_at: u64,
    divisions: usize,
    overflows: usize,
}

impl Tabling {
    /// Leaves the search with tables that are ready for its frontier, or with none. The frontier must have every
    /// compressed block, and `changed` gives the bits that some step is known to change.
    pub(super) fn review(
        &mut self,
        shared: &mut Shared,
        states: u64,
        frontier: [&mut Vec<Block>; 2],
        changed: &dyn Fn() -> Vec<u64>,
        budget: &Arc<Budget>,
    ) {
        if states >= shared.options.tuning.forms.first_tree && !std::mem::replace(&mut self.has_begun, true) {
            shared.tables = first_tables(shared, changed);
        }
        // Where a search goes on after a fault, most blocks may have one, and those are faster with dictionaries.
        let Some(mut tables) = shared.tables.take().filter(|_| !shared.findings.has_fault()) else { return };
        if self.prepare(shared, &mut tables, states, frontier, budget) == Ok(true) {
            shared.tables = Some(tables);
        }
    }

    /// Returns whether the tables are worth keeping.
    fn prepare(
        &mut self,
        shared: &mut Shared,
        tables: &mut Tables,
        states: u64,
        frontier: [&mut Vec<Block>; 2],
        budget: &Arc<Budget>,
    ) -> Result<bool, OutOfMemory> {
        let (forms, isa) = (shared.options.tuning.forms, shared.options.isa);
        let is_narrow = |tree: &Tree| tree.root_bits() < forms.inner_bits as usize;
        let overflowed = shared.visited.tree().filter(|tree| tree.has_overflowed());
        let is_poor = || match forms.is_restless {
            true => self.divisions < MOST_DIVISIONS,
            false => are_dear(tables, shared.visited.tree().map_or(0, Tree::bytes), states, budget),
        };
        if self.divisions == 0 || overflowed.is_some() || states >= 2 * self.divided_at && is_poor() {
            let is_late = self.divisions > 0 && states / LATE > forms.first_tree && !forms.is_restless;
            if is_late || self.divisions == MOST_DIVISIONS {
                return Ok(false);
            }
            self.overflows += usize::from(overflowed.is_some_and(|tree| !is_narrow(tree)));
            let _hashes = budget.lease(tables.fields.len() * SAMPLE * size_of::<u32>())?;
            let division = self.division(shared, tables, states, frontier[0], overflowed.is_some());
            tables.set_parts(&Vec::from_iter(division.parts.iter().map(|(bits, _)| &bits[..])), budget);
            shared.visited.divide(division, states, frontier, isa)?;
            shared.subtrees.clear();
            (self.divided_at, self.divisions) = (states, self.divisions + 1);
        } else if shared
            .visited
            .tree()
            .is_some_and(|tree| is_narrow(tree) && tree.room() <= LAST_BITS + likely_growth(tables, tree))
        {
            FastPath::TableWidening.note();
            shared.visited.widen_roots(states, isa)?;
        }
        let components = shared.visited.tree().and_then(Tree::components).expect("the fields have been divided");
        tables.update(components).map(|()| true)
    }

    fn division(&self, shared: &Shared, tables: &Tables, states: u64, frontier: &[Block], is_wide: bool) -> Division {
        let (Shared { visited, words, .. }, forms) = (shared, shared.options.tuning.forms);
        let rules = Vec::from_iter(tables.instances.iter().map(|instance| &instance.terms[..]));
        // The first levels are not like the rest.
        let stored = if self.divisions == 0 { SAMPLE / 8 } else { SAMPLE / 2 };
        let starts = [visited.sample_of(frontier, STARTS), tables.base.clone()].concat();
        let sample = [visited.sample(states, stored), walk(&rules, &starts, *words, SAMPLE - stored)].concat();
        let parts = divide(&tables.fields, &rules, (&sample, *words), MOST_COMPONENTS - self.overflows);
        let likely = SPARE_BITS + parts.iter().map(|(_, values)| values.log2().ceil() as u32).sum::<u32>();
        let narrow = if forms.is_restless { likely } else { NARROW };
        let width = if is_wide || likely > narrow { u64::BITS } else { narrow };
        Division { parts, base: tables.base.clone(), width: width.min(forms.inner_bits) }
    }
}

/// Ones with no parts, if the search can have any.
fn first_tables(shared: &mut Shared, changed: &dyn Fn() -> Vec<u64>) -> Option<Tables> {
    let Shared { program, options, words, .. } = *shared;
    let instances = program.outline().instances();
    let may_pay = words > 1 || instances > FEW_INSTANCES || options.tuning.forms.is_restless;
    // Members of a cluster send each other whole states.
    let is_sound =
        options.reductions.may_use_tables(program.outline(), shared.properties) && options.peers.partition.is_none();
    let base =
        (may_pay && is_sound && instances <= MOST_INSTANCES).then(|| shared.baseline.if_sufficient(&changed()))??;
    let arithmetic = program.arithmetic()?;
    let mut tables = Tables::new(program.outline(), arithmetic, base)?;
    shared.precedence.iter().for_each(|order| tables.skip_by(Some(order)));
    shared.arithmetic = arithmetic;
    Some(tables)
}

/// The further bits that the codes take in the next level, if the values of each component grow as they did in the last.
fn likely_growth(tables: &Tables, tree: &Tree) -> u32 {
    let of_part = |components: &Components, (k, part): (usize, &Part)| {
        let values = components.values(k).pow(2) / part.len().max(1);
        (values as u64).next_power_of_two().ilog2().saturating_sub(components.mask(k).count_ones())
    };
    tree.components().map_or(0, |components| tables.parts.iter().enumerate().map(|it| of_part(components, it)).sum())
}

/// Whether the values of the components take too much time or memory.
fn are_dear(tables: &Tables, tree_bytes: usize, states: u64, budget: &Budget) -> bool {
    let values: usize = tables.parts.iter().map(Part::len).sum();
    let bytes = tree_bytes + tables.parts.iter().map(|part| part.len() * part.bytes_a_value()).sum::<usize>();
    let of_division = VALUES_A_DIVISION.0 + VALUES_A_DIVISION.1 * tables.fields.len();
    values as u64 > states / STATES_A_VALUE + of_division as u64
        || bytes as u64 > BYTES_A_STATE * states && bytes > (budget.limit() / TOLERATED.0).min(TOLERATED.1)
}
