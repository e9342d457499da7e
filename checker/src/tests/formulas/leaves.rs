//! The memo of a formula's leaves agrees with the plain method.

use std::ops::Range;

use crate::base::{Column, LANES, mix};
use crate::engine::automaton::Monitor;
use crate::engine::options::Options;
use crate::program::temporal::{Formula, always};
use crate::program::{Footprint, Outline, Program, Property, Site, footprint};
use crate::state::encoding::bits;
use crate::tests::seeded;
use crate::{PropertyKind, Value};

const WORDS: usize = 3;

/// Its leaves are a hash of some bits of the state.
struct Reader(Outline, Range<usize>);

impl Program for Reader {
    fn outline(&self) -> &Outline {
        &self.0
    }

    fn initial(&self) -> Result<Vec<Vec<u64>>, String> {
        Ok(vec![vec![0; WORDS]])
    }

    fn step(&self, _: usize, _: &[u64]) -> Result<Option<Vec<u64>>, String> {
        Ok(None)
    }

    fn holds(&self, _: usize, _: &[u64]) -> Result<bool, String> {
        Ok(true)
    }

    fn formula(&self, _: usize, state: &[u64]) -> Result<Formula, String> {
        let hash = mix(1, bits::get(state, self.1.start, self.1.len()));
        Ok(always(Formula::all((0..64).map(|leaf| hash >> leaf & 1 == 1))))
    }

    fn view(&self, _: &[u64]) -> Value {
        Value::Tuple(Vec::new())
    }

    fn plain_footprint(&self, _: Site) -> Option<Footprint> {
        Some(Footprint::record(WORDS, || footprint::note(self.1.clone(), false)))
    }
}

#[test]
fn memoised_leaves_are_those_of_the_plain_method() {
    for (seed, mut random) in seeded(0..16) {
        let properties = vec![Property::new("f".into(), PropertyKind::Temporal, 0..1)];
        let start = random.usize(50..70);
        let model =
            Reader(Outline { properties, ..Outline::new("reader".into(), 64 * WORDS) }, start..start + seed as usize);
        let monitor = Monitor::new(&model, 0, &[0; WORDS]).unwrap();
        let options = &Options::default();
        let (mut fast, mut plain) = (monitor.evaluator(&model, options), monitor.evaluator(&model, options));
        let (mut block, mut leaves) = (vec![Column::ZERO; WORDS], Column::ZERO);
        for _ in 0..20 {
            let states: Vec<_> = (0..WORDS * random.usize(1..=LANES)).map(|_| random.u64(..)).collect();
            let lanes = Column::load(&mut block, &states);
            fast.block(lanes, &block, &mut leaves).unwrap();
            let expected: Vec<_> = states.chunks(WORDS).map(|state| plain.one(state).unwrap()).collect();
            assert_eq!((&leaves.0[..lanes], fast.seen()), (&expected[..], plain.seen()));
        }
    }
}
