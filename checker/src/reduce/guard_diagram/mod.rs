//! Tells in which lanes of a block an instance is enabled, without running it.
//!
//! Whether an instance is enabled, or faults, depends only on the bits of its footprint. If those are few, running it
//! on every combination of them gives its truth table. That reduces to a decision diagram, whose nodes each take three
//! operations for all lanes. The instance then runs on the enabled lanes alone, or is only counted if it cannot fault
//! and its successors would be skipped. An instance with a larger footprint may still get a diagram for its guard, or
//! for the first bits that its guard needs, such as that of a message which `#[from]` draws from a set.
//!
//! The table also shows whether a step always adds the same amounts, as one does that counts, or that turns one known
//! value into another. A compressed search then makes the successors without running the instance.
//!
//! A compressed search knows which bits have been the same in all its states. A diagram may take those for granted,
//! which keeps the table small where fields are wider than the values that they hold.

mod folding;
mod offsets;
mod planes;
mod product;
mod ranges;
mod schedule;
mod truth_table;

pub(crate) use folding::Folding;
pub(crate) use offsets::Offsets;
pub(super) use planes::Planes;
pub(crate) use schedule::GuardDiagrams;

use crate::base::{Column, Isa, LANES, LaneSet};
use crate::program::{Footprint, NO, Program, YES};
use crate::state::encoding::bits;
use product::{Product, Sieve};
use ranges::Ranges;
use truth_table::{TruthTables, UNDECIDED};

/// A byte numbers them. A much larger diagram would be no faster than the instance's own code.
const MOST_NODES: usize = 256;
/// The nodes that stand for false and true.
const CONSTANTS: usize = 2;

pub(crate) struct GuardDiagram {
    /// Each comes after its children, and they are numbered from `CONSTANTS`.
    nodes: Vec<Node>,
    passes: u8,
    is_doubtful: u8,
    /// Whether the guard is true in every lane that passes, so that only the body is in doubt.
    pub(crate) has_whole_guard: bool,
    product: Option<Product>,
    /// If it is set, there are no nodes.
    ranges: Option<Ranges>,
    /// It says nothing of a state that differs from these.
    pub(crate) assumed: Vec<Constant>,
    /// Set if the step adds the same to each word that it writes, in every lane that passes and is not doubtful.
    pub(crate) offsets: Option<Offsets>,
    /// The first generation of a search's diagrams that has it, counting from one.
    pub(crate) generation: u32,
}

/// Some bits of a word, and their values.
#[derive(Clone, Copy)]
pub(crate) struct Constant {
    pub(crate) word: usize,
    pub(crate) mask: u64,
    pub(crate) values: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Node {
    bit: u16,
    /// Where that bit is once the state is folded.
    folded: u16,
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
    folded: Vec<Column>,
    /// Whether the planes of ranges are those of the block.
    has_ranges: bool,
    /// The value of each node in each lane.
    values: [LaneSet; MOST_NODES],
}

impl Predictor {
    pub(crate) fn new(words: usize) -> Box<Self> {
        let values = std::array::from_fn(|node| LaneSet::first(if node == 1 { LANES } else { 0 }));
        Box::new(Predictor { planes: Planes::new(words), folded: Vec::new(), has_ranges: false, values })
    }

    #[inline(always)]
    pub(crate) fn load(&mut self, states: &[Column]) {
        self.planes.load(states);
        self.has_ranges = false;
    }

    /// Loads only the bits that `predict_folded` will read.
    #[inline(always)]
    pub(crate) fn load_folded(&mut self, states: &[Column], lanes: usize, folding: &Folding) {
        self.planes.load(folding.apply(states, lanes, &mut self.folded));
        self.has_ranges = false;
        if let Some(tests) = &folding.tests {
            tests.evaluate(&mut self.planes);
        }
    }

    /// A lane that is not as the diagram assumes passes, and is doubtful.
    #[inline(always)]
    pub(crate) fn predict(&mut self, diagram: &GuardDiagram, lanes: LaneSet) -> Prediction {
        if let Some(ranges) = diagram.ranges.as_ref().filter(|_| !self.has_ranges) {
            ranges.tests.evaluate(&mut self.planes);
            self.has_ranges = true;
        }
        let mut usual = lanes;
        for Constant { word, mask, values } in &diagram.assumed {
            for bit in bits::ones(*mask) {
                let having = self.planes.having(64 * word + bit);
                usual = if values >> bit & 1 == 1 { usual.and(having) } else { usual.without(having) };
            }
        }
        let Prediction { passing, doubtful } = self.evaluate(diagram, lanes, |node| node.bit);
        Prediction { passing: usual.select(passing, lanes), doubtful: usual.select(doubtful, lanes) }
    }

    /// `predict`, for folded states that are known to be as the diagram assumes.
    #[inline(always)]
    pub(crate) fn predict_folded(&mut self, diagram: &GuardDiagram, lanes: LaneSet) -> Prediction {
        self.evaluate(diagram, lanes, |node| node.folded)
    }

    /// Whether `predict_folded` may let any lane pass, for the diagram that a sieve comes from.
    #[inline(always)]
    pub(crate) fn may_pass(&self, sieve: &Sieve, lanes: LaneSet) -> bool {
        sieve.passes_any(&self.planes, lanes)
    }

    #[inline(always)]
    fn evaluate(&mut self, diagram: &GuardDiagram, lanes: LaneSet, bit: impl Fn(&Node) -> u16) -> Prediction {
        let Predictor { planes, values, .. } = self;
        if let Some(ranges) = &diagram.ranges {
            return ranges.predict(planes, lanes);
        }
        let lanes = match &diagram.product {
            Some(product) if product.is_exact => return product.predict(planes, lanes, bit),
            // The diagram would say the same. This way, whatever tests a prediction tests the sieve too.
            Some(product) => product.sift(planes, lanes, &bit),
            None => lanes,
        };
        let at = usize::from;
        // Taken apart, so that a store to a value does not make the loop find the planes again.
        let planes = &planes.0[..];
        for (number, node) in (CONSTANTS..MOST_NODES).zip(&diagram.nodes) {
            values[number] = planes[usize::from(bit(node))].select(values[at(node.if_set)], values[at(node.if_clear)]);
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
        Self::new(&mut TruthTables::new(program, isa, &[]), instance, bits, true)
    }

    /// The same for the bits of its guard alone. It cannot tell whether the body faults.
    pub(crate) fn of_guard(program: &dyn Program, isa: Isa, instance: usize, bits: &[usize]) -> Option<Self> {
        Self::new(&mut TruthTables::new(program, isa, &[]), instance, bits, false)
    }

    /// For an instance whose guard is too large: it passes, in doubt, wherever one of the bits that it needs is set.
    pub(crate) fn of_needed_bits(footprint: &Footprint, state_bits: usize) -> Option<Self> {
        let (bits, mut nodes) =
            (footprint.needed().filter(|bits| bits.iter().all(|&bit| bit < state_bits))?, Vec::new());
        let any =
            |if_clear, &bit| intern(&mut nodes, Node { bit: bit as u16, folded: bit as u16, if_clear, if_set: 1 });
        let passes = bits.iter().try_fold(0, any)?;
        let (product, assumed, offsets) = (None, Vec::new(), None);
        Some(GuardDiagram {
            nodes,
            passes,
            is_doubtful: passes,
            has_whole_guard: false,
            product,
            ranges: None,
            assumed,
            offsets,
            generation: 1,
        })
    }

    /// Those of the instances that a machine declares by ranges of values.
    pub(crate) fn declared(program: &dyn Program) -> Vec<Option<Self>> {
        let diagram = |(ranges, footprint): (Option<Ranges>, &Option<Footprint>)| {
            let offsets = footprint.as_ref()?.complete_arithmetic().map(|it| Offsets(it.offsets()));
            let (nodes, product, assumed) = (Vec::new(), None, Vec::new());
            Some(GuardDiagram {
                nodes,
                passes: 0,
                is_doubtful: 0,
                has_whole_guard: false,
                product,
                ranges: Some(ranges?),
                assumed,
                offsets,
                generation: 1,
            })
        };
        let footprints = program.footprints();
        Ranges::of(footprints, program.outline().words()).into_iter().zip(footprints).map(diagram).collect()
    }

    /// Whether the instance has no room for its successor in any lane that is doubtful.
    pub(crate) fn doubts_only_room(&self) -> bool {
        self.ranges.as_ref().is_some_and(Ranges::is_complete)
    }

    /// Whether the state in a lane has the constants that it assumes.
    pub(crate) fn applies_to(&self, states: &[Column], lane: usize) -> bool {
        self.assumed.iter().all(|constant| states[constant.word].0[lane] & constant.mask == constant.values)
    }

    fn sieve(&self) -> Option<Sieve> {
        self.ranges.as_ref().map(Ranges::sieve).or_else(|| self.product.as_ref().map(Product::sieve))
    }

    fn all_nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().chain(self.product.iter().flat_map(Product::nodes))
    }

    fn all_nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.nodes.iter_mut().chain(self.product.iter_mut().flat_map(Product::nodes_mut))
    }

    fn new(tables: &mut TruthTables, instance: usize, bits: &[usize], is_whole: bool) -> Option<Self> {
        let ((marks, offsets), mut nodes) = (tables.of(instance, bits, is_whole), Vec::new());
        let passes = reduce(&mut nodes, &marks, bits, NO)?;
        let is_doubtful = if is_whole { reduce(&mut nodes, &marks, bits, YES)? } else { passes };
        let product = Product::of(&marks, bits, is_whole);
        Some(GuardDiagram {
            nodes,
            passes,
            is_doubtful,
            has_whole_guard: !marks.contains(&UNDECIDED),
            product,
            ranges: None,
            assumed: Vec::new(),
            offsets,
            generation: 1,
        })
    }
}

/// The node that tells where a truth table has a mark above `bound`, unless there is no room for it.
fn reduce(nodes: &mut Vec<Node>, marks: &[u8], bits: &[usize], bound: u64) -> Option<u8> {
    // Most of a table is runs of one mark, or halves that are alike, and comparing bytes finds those quickly.
    let Some((&bit, rest)) = bits.split_last().filter(|_| marks[1..] != marks[..marks.len() - 1]) else {
        return Some(u8::from(u64::from(marks[0]) > bound));
    };
    let (clear, set) = marks.split_at(marks.len() / 2);
    let if_clear = reduce(nodes, clear, rest, bound)?;
    let if_set = if set == clear { if_clear } else { reduce(nodes, set, rest, bound)? };
    intern(nodes, Node { bit: bit as u16, folded: bit as u16, if_clear, if_set })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diagram_gives_its_truth_table_back_or_has_too_many_nodes() {
        let (mut random, mut sizes) = (fastrand::Rng::with_seed(8), Vec::new());
        for _ in 0..200 {
            let (bits, bound) = (Vec::from_iter(0..random.usize(..=11)), random.u64(NO..=YES));
            let (read, mut nodes) = (random.usize(..) | random.usize(..) | random.usize(..), Vec::new());
            let drawn = Vec::from_iter((0..1 << bits.len()).map(|_| random.u8(..=UNDECIDED)));
            let marks = Vec::from_iter((0..drawn.len()).map(|row| drawn[row & read]));
            let root = reduce(&mut nodes, &marks, &bits, bound);
            sizes.push(root.map(|_| nodes.len()));
            let Some(root) = root else { continue };
            for (row, &mark) in marks.iter().enumerate() {
                let mut at = root;
                while let Some(node) = usize::from(at).checked_sub(CONSTANTS).map(|position| nodes[position]) {
                    at = if row >> node.bit & 1 == 1 { node.if_set } else { node.if_clear };
                }
                assert_eq!(at == 1, u64::from(mark) > bound);
            }
        }
        assert!(sizes.contains(&None) && sizes.iter().any(|&size| size > Some(MOST_NODES / 2)), "{sizes:?}");
    }
}
