//! Guards that a machine declares as ranges of values, which need no truth table.
//!
//! Many instances ask the same of one field. So each range is tested once a block, and the answer is kept as a further
//! plane. An instance is then enabled in the lanes that a few of those planes have in common.

use std::collections::HashMap;
use std::sync::Arc;

use super::Prediction;
use super::planes::Planes;
use super::product::{SIFTED, Sieve};
use crate::base::{LANES, LaneSet};
use crate::program::Footprint;
use crate::program::arithmetic::{Arithmetic, Interval};

/// One decision diagram for all ranges. Its planes follow those of a state's bits: none, all, and then each node.
pub(super) struct RangeTests {
    first: u32,
    /// A bit, and the planes to take where it is clear and where it is set. Each comes after its children.
    nodes: Vec<[u32; 3]>,
}

/// The planes that one instance asks for. Each list is padded with the plane of all lanes.
pub(super) struct Ranges {
    pub(super) tests: Arc<RangeTests>,
    needs: Vec<[u32; SIFTED]>,
    /// Where it has room. Without these, only running the instance tells what it does.
    room: Option<Vec<[u32; SIFTED]>>,
}

impl Ranges {
    /// Those of each instance that declares any.
    pub(super) fn of(footprints: &[Option<Footprint>], words: usize) -> Vec<Option<Ranges>> {
        let mut builder =
            Builder { tests: RangeTests { first: 64 * words as u32, nodes: Vec::new() }, known: HashMap::new() };
        let mut lists = |Arithmetic { terms, is_complete }: &Arithmetic| {
            let tight = terms.iter().filter(|term| !term.needs.is_within(term.room));
            let needs = builder.list(terms.iter().map(|term| (&term.bits, term.needs)));
            (needs, is_complete.then(|| builder.list(tight.map(|term| (&term.bits, term.room)))))
        };
        let lists = Vec::from_iter(footprints.iter().map(|it| it.as_ref()?.arithmetic.as_ref().map(&mut lists)));
        let tests = Arc::new(builder.tests);
        lists.into_iter().map(|it| it.map(|(needs, room)| Ranges { tests: Arc::clone(&tests), needs, room })).collect()
    }

    pub(super) fn sieve(&self) -> Sieve {
        self.needs.first().map_or(Sieve::default(), |&planes| Sieve::of(planes))
    }

    pub(super) fn is_complete(&self) -> bool {
        self.room.is_some()
    }

    #[inline(always)]
    pub(super) fn predict(&self, planes: &Planes, lanes: LaneSet) -> Prediction {
        let passing = planes.having_all(lanes, &self.needs);
        let sure = self.room.as_ref().map_or(LaneSet::default(), |room| planes.having_all(passing, room));
        Prediction { passing, doubtful: passing.without(sure) }
    }
}

impl RangeTests {
    /// Adds its planes to those of a whole state.
    #[inline(always)]
    pub(super) fn evaluate(&self, Planes(planes): &mut Planes) {
        let first = self.first as usize;
        planes.resize(first + 2 + self.nodes.len(), LaneSet::default());
        let planes = &mut planes[..];
        (planes[first], planes[first + 1]) = (LaneSet::default(), LaneSet::first(LANES));
        for (own, &[bit, if_clear, if_set]) in (first + 2..).zip(&self.nodes) {
            planes[own] = planes[bit as usize].select(planes[if_set as usize], planes[if_clear as usize]);
        }
    }
}

struct Builder {
    tests: RangeTests,
    known: HashMap<[u32; 3], u32>,
}

impl Builder {
    /// The narrowest ranges come first, since they sift best.
    fn list<'a>(&mut self, ranges: impl Iterator<Item = (&'a std::ops::Range<usize>, Interval)>) -> Vec<[u32; SIFTED]> {
        let mut ranges = Vec::from_iter(ranges);
        ranges.sort_by_key(|(bits, it)| (it.most.saturating_sub(it.least).max(0) + 1) << (32 - bits.len()));
        let all = self.tests.first + 1;
        let planes = ranges.into_iter().map(|(bits, values)| self.plane(bits.start, bits.len(), values));
        let planes = Vec::from_iter(planes.filter(|&plane| plane != all));
        planes.chunks(SIFTED).map(|some| std::array::from_fn(|k| some.get(k).copied().unwrap_or(all))).collect()
    }

    /// The plane of the lanes in which some bits have one of these values.
    fn plane(&mut self, start: usize, width: usize, values: Interval) -> u32 {
        let (any, none) = (Interval::of_width(width), self.tests.first);
        if values.and(any).is_empty() || any.is_within(values) {
            return none + u32::from(any.is_within(values));
        }
        let [if_clear, if_set] =
            [0, 1 << (width - 1)].map(|top| self.plane(start, width - 1, values.before_adding(top)));
        let node = [(start + width - 1) as u32, if_clear, if_set];
        if [if_clear, if_set] == [none, none + 1] {
            return node[0];
        }
        *self.known.entry(node).or_insert_with(|| {
            self.tests.nodes.push(node);
            none + 1 + self.tests.nodes.len() as u32
        })
    }
}
