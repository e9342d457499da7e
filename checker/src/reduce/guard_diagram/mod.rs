//! Tells in which lanes of a block an instance is enabled, without running it.
//!
//! Whether an instance is enabled, or faults, depends only on the bits of its footprint. If those are few, running it
//! on every combination of them gives its truth table. That reduces to a decision diagram, whose nodes each take three
//! operations for all lanes. The instance then runs on the enabled lanes alone, or is only counted if it cannot fault
//! and its successors would be skipped. An instance with a larger footprint may still get a diagram for its guard.

mod planes;
mod schedule;

pub(crate) use schedule::GuardDiagrams;

use crate::base::{Column, Isa, LANES, LaneSet};
use crate::program::{NO, Program, Site, YES};
use planes::Planes;

/// A larger diagram is no faster than the instance's own code.
const MOST_NODES: usize = 64;
/// The nodes that stand for false and true.
const CONSTANTS: usize = 2;

pub(crate) struct GuardDiagram {
    /// Each comes after its children, and they are numbered from `CONSTANTS`.
    nodes: Vec<Node>,
    passes: u8,
    is_doubtful: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Node {
    bit: u16,
    if_clear: u8,
    if_set: u8,
}

/// What a guard diagram says of a block.
#[derive(Clone, Copy)]
pub(crate) struct Prediction {
    /// In every other lane the instance is disabled.
    pub(crate) passing: LaneSet,
    /// Of those, the lanes in which only running it tells whether it is enabled, or faults.
    pub(crate) doubtful: LaneSet,
}

/// Evaluates guard diagrams on one block at a time.
pub(crate) struct Predictor {
    planes: Planes,
    /// The value of each node in each lane.
    values: [LaneSet; MOST_NODES],
}

impl Predictor {
    pub(crate) fn new(words: usize) -> Box<Self> {
        let values = std::array::from_fn(|node| LaneSet::first(if node == 1 { LANES } else { 0 }));
        Box::new(Predictor { planes: Planes::new(words), values })
    }

    #[inline(always)]
    pub(crate) fn load(&mut self, states: &[Column]) {
        self.planes.load(states);
    }

    #[inline(always)]
    pub(crate) fn predict(&mut self, diagram: &GuardDiagram, lanes: LaneSet) -> Prediction {
        let Predictor { planes, values } = self;
        let at = |node: u8| usize::from(node) % MOST_NODES;
        for (number, node) in (CONSTANTS..MOST_NODES).zip(&diagram.nodes) {
            values[number] = planes.having(node.bit.into()).select(values[at(node.if_set)], values[at(node.if_clear)]);
        }
        Prediction {
            passing: values[at(diagram.passes)].and(lanes),
            doubtful: values[at(diagram.is_doubtful)].and(lanes),
        }
    }
}

impl GuardDiagram {
    /// The guard diagram of an instance whose footprint has just these bits, unless it would be too large.
    pub(crate) fn of_rule(program: &dyn Program, isa: Isa, instance: usize, bits: &[usize]) -> Option<Self> {
        Self::new(program, isa, instance, bits, |mark| mark > YES)
    }

    /// The same for the bits of its guard alone. It cannot tell whether the body faults.
    pub(crate) fn of_guard(program: &dyn Program, isa: Isa, instance: usize, bits: &[usize]) -> Option<Self> {
        Self::new(program, isa, instance, bits, |mark| mark != NO)
    }

    fn new(
        program: &dyn Program,
        isa: Isa,
        instance: usize,
        bits: &[usize],
        is_doubtful: fn(u64) -> bool,
    ) -> Option<Self> {
        let (marks, mut nodes) = (truth_table(program, isa, instance, bits), Vec::new());
        let mut reduce = |wanted: fn(u64) -> bool| {
            let mut row: Vec<u8> = marks.iter().map(|&mark| wanted(mark.into()).into()).collect();
            for &bit in bits {
                let node =
                    |&[if_clear, if_set]: &[u8; 2]| intern(&mut nodes, Node { bit: bit as u16, if_clear, if_set });
                row = row.as_chunks().0.iter().map(node).collect::<Option<_>>()?;
            }
            Some(row[0])
        };
        let (passes, is_doubtful) = (reduce(|mark| mark != NO)?, reduce(is_doubtful)?);
        Some(GuardDiagram { nodes, passes, is_doubtful })
    }
}

/// The number of a node, unless there is no room for it.
#[inline(always)]
fn intern(nodes: &mut Vec<Node>, node: Node) -> Option<u8> {
    if node.if_clear == node.if_set {
        return Some(node.if_set);
    }
    let position = nodes.iter().rposition(|&other| other == node).unwrap_or_else(|| {
        nodes.push(node);
        nodes.len() - 1
    });
    (CONSTANTS + position < MOST_NODES).then_some((CONSTANTS + position) as u8)
}

/// The mark for each combination of some bits, the first changing fastest. Any but `NO` and `YES` is the one above
/// them.
fn truth_table(program: &dyn Program, isa: Isa, instance: usize, bits: &[usize]) -> Vec<u8> {
    let (in_lane, in_block) = bits.split_at(bits.len().min(LANES.ilog2() as usize));
    let mut from = vec![Column::ZERO; program.outline().words()];
    let (mut to, mut marks, mut table) = (from.clone(), Column::ZERO, Vec::with_capacity(1 << bits.len()));
    for (k, bit) in in_lane.iter().enumerate() {
        from[bit / 64].0.iter_mut().zip(0_u64..).for_each(|(word, lane)| *word |= (lane >> k & 1) << (bit % 64));
    }
    for block in 1..=1_usize << in_block.len() {
        program.run_lowered(isa, Site::Instance(instance), LANES, &from, &mut to, &mut marks);
        table.extend(marks.0[..1 << in_lane.len()].iter().map(|&mark| mark.min(YES + 1) as u8));
        // Counting up flips each bit as far as the first that becomes set.
        for bit in in_block.iter().take(1 + block.trailing_zeros() as usize) {
            from[bit / 64].0.iter_mut().for_each(|word| *word ^= 1 << (bit % 64));
        }
    }
    table
}
