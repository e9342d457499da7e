//! The bits that must all be set for an instance to be enabled. Many guards ask for nothing else.
//!
//! Its lists have a fixed length, so it takes no branch to evaluate, where a diagram takes a loop of its own length.

use super::planes::Planes;
use super::{Node, Prediction};
use crate::base::LaneSet;
use crate::program::{NO, YES};
use crate::state::encoding::bits;

/// The length of each list. A shorter one repeats itself.
const WIDTH: usize = 8;
/// So many of the needed bits sift the instances of a block.
pub(super) const SIFTED: usize = 4;

/// Its nodes have no children.
pub(super) struct Product {
    needed: [Node; WIDTH],
    /// A lane that passes is doubtful if it has any of these set.
    risky: Option<[Node; WIDTH]>,
    /// Whether it says all that the diagram does. If not, only `needed` means anything.
    pub(super) is_exact: bool,
}

/// Some planes of a folded state that an instance needs, if it is known to need any.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sieve {
    bits: [u32; SIFTED],
    is_set: bool,
}

impl Product {
    /// From a truth table over some bits. If `is_whole`, it is that of the whole step and not only of the guard.
    pub(super) fn of(marks: &[u8], bits: &[usize], is_whole: bool) -> Option<Self> {
        let passes = |mark: u8| u64::from(mark) != NO;
        let is_doubtful = |mark: u8| if is_whole { u64::from(mark) > YES } else { passes(mark) };
        let rows = || (0_u32..).zip(marks.iter().copied());
        let needed = needed_in(marks)?;
        let least = marks[needed as usize];
        let risks = (0..bits.len()).map(|k| 1 << k).filter(|bit| is_doubtful(marks[(needed | bit) as usize]));
        let risky = if is_doubtful(least) { needed } else { risks.sum() };
        let is_exact = needed.count_ones().max(risky.count_ones()) as usize <= WIDTH
            && rows()
                .filter(|(row, _)| row & needed == needed)
                .all(|(row, mark)| passes(mark) && is_doubtful(mark) == (row & risky != 0));
        Some(Product { needed: list(needed, bits)?, risky: list(risky, bits).filter(|_| is_exact), is_exact })
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.needed.iter().chain(self.risky.iter().flatten())
    }

    pub(super) fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.needed.iter_mut().chain(self.risky.iter_mut().flatten())
    }

    pub(super) fn sieve(&self) -> Sieve {
        Sieve::of(std::array::from_fn(|k| self.needed[k].folded.into()))
    }

    /// The lanes that its sieve lets through.
    #[inline(always)]
    pub(super) fn sift(&self, planes: &Planes, lanes: LaneSet, bit: impl Fn(&Node) -> u16) -> LaneSet {
        planes.having_all::<SIFTED>(lanes, &[std::array::from_fn(|k| bit(&self.needed[k]).into())])
    }

    /// It must be exact.
    #[inline(always)]
    pub(super) fn predict(&self, planes: &Planes, lanes: LaneSet, bit: impl Fn(&Node) -> u16) -> Prediction {
        let mut passing = lanes;
        for node in &self.needed {
            passing = passing.and(planes.having(bit(node).into()));
        }
        let mut sure = passing;
        if let Some(risky) = &self.risky {
            for node in risky {
                sure = sure.without(planes.having(bit(node).into()));
            }
        }
        Prediction { passing, doubtful: passing.without(sure) }
    }
}

impl Sieve {
    pub(super) fn of(bits: [u32; SIFTED]) -> Self {
        Sieve { bits, is_set: true }
    }

    #[inline(always)]
    pub(super) fn passes_any(&self, planes: &Planes, lanes: LaneSet) -> bool {
        !self.is_set | !planes.having_all(lanes, &[self.bits]).is_empty()
    }
}

/// The bits that every row which passes has set, unless none passes.
fn needed_in(marks: &[u8]) -> Option<u32> {
    // `NO` is zero, so a bit is taken out of the table by joining its halves.
    let (mut marks, mut needed) = (marks.to_vec(), 0);
    while let half @ 1.. = marks.len() / 2 {
        let (clear, set) = marks.split_at_mut(half);
        if clear.iter().fold(0, |any, mark| any | mark) == 0 {
            needed |= half as u32;
        }
        clear.iter_mut().zip(set).for_each(|(clear, set)| *clear |= *set);
        marks.truncate(half);
    }
    (marks[0] != 0).then_some(needed)
}

/// The first of the bits that a row of the table has set, unless it has none.
fn list(row: u32, bits: &[usize]) -> Option<[Node; WIDTH]> {
    let set = Vec::from_iter(bits::ones(row.into()).map(|k| bits[k] as u16));
    let node = |bit| Node { bit, folded: bit, if_clear: 0, if_set: 0 };
    (!set.is_empty()).then(|| std::array::from_fn(|k| node(set[k % set.len()])))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::{Column, LANES};

    #[test]
    fn a_product_agrees_with_its_truth_table() {
        let (mut random, mut exact) = (fastrand::Rng::with_seed(6), 0);
        for _ in 0..400 {
            let (width, is_whole) = (random.usize(1..=11), random.bool());
            let (needed, risky) = (random.usize(..1 << width), random.usize(..1 << width) * random.usize(..2));
            let mark = |row: usize| if row & needed != needed { 0 } else { 1 + u8::from(row & risky & !needed != 0) };
            let mut marks = Vec::from_iter((0..1 << width).map(mark));
            for _ in 0..random.usize(..2) {
                marks[random.usize(..1 << width) | (needed * random.usize(..2))] = random.u8(..3);
            }
            let Some(product) = Product::of(&marks, &Vec::from_iter(3..3 + width), is_whole) else { continue };
            exact += usize::from(product.is_exact);
            let (mut planes, all) = (Planes::new(1), LaneSet::first(LANES));
            for (first, marks) in (0..).step_by(LANES).zip(marks.chunks(LANES)) {
                planes.load(&[Column(std::array::from_fn(|lane| (first + lane as u64) << 3))]);
                let sifted = product.sift(&planes, all, |node| node.bit);
                assert_eq!(product.sieve().passes_any(&planes, all), !sifted.is_empty());
                let Prediction { passing, doubtful } = product.predict(&planes, all, |node| node.bit);
                for (lane, &mark) in (0..=u8::MAX).zip(marks) {
                    assert!(mark == 0 || sifted.contains(lane));
                    let said = (passing.contains(lane), doubtful.contains(lane));
                    assert!(!product.is_exact || said == (mark > 0, mark > u8::from(is_whole)));
                }
            }
        }
        assert!((100..350).contains(&exact), "{exact}");
    }
}
