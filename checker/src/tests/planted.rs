//! A real model, and bugs to plant in its fast paths.

use std::sync::{Arc, OnceLock};

use crate::base::{Column, Isa};
use crate::prelude::*;
use crate::program::footprint::{note, note_end_of_guard};
use crate::program::{FAULT, Footprint, NO, Outline, Program, Site, Tally, YES, forward_plain_methods};
use crate::state::encoding::{Full, Packed};

/// Four counters below `N`. In one state of theirs a flag may be raised, which stops them.
#[protocol]
pub(super) struct Grid<const N: usize> {
    #[range(0..N)]
    pub(super) axes: [usize; 4],
    pub(super) raised: bool,
}

#[protocol]
impl<const N: usize> Grid<N> {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(fair, when = !self.raised && self.axes[axis] + 1 < N)]
    fn rise(&mut self, #[range(0..4)] axis: usize) {
        self.axes[axis] += 1;
    }

    #[rule(when = self.axes[0] == 3 && self.axes[1] == N - 2 && self.axes[2] == 1 && self.axes[3] == N / 2)]
    fn raise(&mut self) {
        self.raised = true;
    }

    #[always]
    fn is_low(&self) -> bool {
        !self.raised
    }

    #[always]
    fn is_in_range(&self) -> bool {
        self.axes[0] < N
    }

    #[eventually]
    fn stops(&self) -> bool {
        self.raised || self.axes[0] == N - 1
    }

    #[eventually]
    fn ends_high(&self) -> bool {
        self.axes[0] == N - 1
    }
}

pub(super) const RAISE: Site = Site::Instance(4);
pub(super) const IS_LOW: Site = Site::Check(0);
pub(super) const IS_IN_RANGE: Site = Site::Check(1);
pub(super) const STOPS: Site = Site::Check(2);

#[derive(Clone)]
pub(super) enum Bug<const N: usize> {
    /// In the states that pass the test, an instance is disabled or a check is false.
    Denies(Site, Arc<dyn Fn(Grid<N>) -> bool + Send + Sync>),
    /// A check is true everywhere.
    Affirms(Site),
    /// An instance is enabled where it should be, and changes nothing.
    Idles(Site),
    /// An instance faults where it should be enabled, and does not leave that to its plain method.
    Faults(Site),
    /// The footprint of an instance lacks the lowest bit that it reads.
    MissesARead(Site),
    /// It lacks everything that it writes.
    MissesWrites(Site),
    /// Its guard seems to read nothing, so that its guard diagram is wrong.
    MissesTheGuard(Site),
    /// An instance changes nothing when it runs on its footprint alone.
    IdlesOnItsFootprint(Site),
    Panics,
}

struct Planted<const N: usize>(Box<dyn Program>, Bug<N>, OnceLock<Vec<Option<Footprint>>>);

pub(super) fn checker<const N: usize>(bug: Option<Bug<N>>) -> Checker<Vec<u64>> {
    let model = Grid::<N>::program().unwrap();
    let program: Arc<dyn Program> = match bug {
        Some(bug) => Arc::new(Planted(model, bug, OnceLock::new())),
        None => model.into(),
    };
    Checker::of_program(Ok(program), <[u64]>::to_vec).keep_going(true)
}

impl<const N: usize> Planted<N> {
    fn tally(
        &self,
        isa: Isa,
        site: Site,
        lanes: usize,
        from: &[Column],
        to: &mut [Column],
        marks: &mut Column,
    ) -> Tally {
        self.run_lowered(isa, site, lanes, from, to, marks);
        let count = |wanted| marks.0[..lanes].iter().filter(|&&mark| mark == wanted).count();
        Tally { yes: count(YES), faulted: count(FAULT) > 0, escaped: 0 }
    }

    fn footprint(&self, instance: usize) -> Option<Footprint> {
        let (real, site) = (self.0.footprints()[instance].clone()?, Site::Instance(instance));
        let (skipped, writes, misses_guard) = match self.1 {
            Bug::MissesARead(at) if at == site => (real.bits().into_iter().find(|&bit| bit > 0), true, false),
            Bug::MissesWrites(at) if at == site => (None, false, false),
            Bug::MissesTheGuard(at) if at == site => (None, true, true),
            Bug::Denies(at, _) if at == site => return None,
            Bug::Panics => panic!("a footprint was recorded"),
            _ => return Some(real),
        };
        Some(Footprint::record(1, || {
            if misses_guard {
                note_end_of_guard();
            }
            for bit in real.bits().into_iter().filter(|&bit| Some(bit) != skipped) {
                note(bit..bit + 1, writes && real.may_write(&[1 << bit]));
            }
        }))
    }
}

impl<const N: usize> Program for Planted<N> {
    forward_plain_methods!(0);

    fn outline(&self) -> &Outline {
        self.0.outline()
    }

    fn fire(&self, isa: Isa, i: usize, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) -> Tally {
        self.tally(isa, Site::Instance(i), lanes, from, to, marks)
    }

    fn test(&self, isa: Isa, check: usize, lanes: usize, states: &[Column], marks: &mut Column) -> Tally {
        self.tally(isa, Site::Check(check), lanes, states, &mut [], marks)
    }

    fn run_lowered(&self, isa: Isa, site: Site, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) {
        self.0.run_lowered(isa, site, lanes, from, to, marks);
        for (lane, &state) in from[0].0[..lanes].iter().enumerate() {
            marks.0[lane] = match &self.1 {
                Bug::Denies(at, test) if *at == site && test(Packed::unpack::<Full>(&[state], 0)) => NO,
                Bug::Affirms(at) if *at == site => YES,
                Bug::Idles(at) if *at == site => marks.0[lane],
                Bug::Faults(at) if *at == site && marks.0[lane] == YES => FAULT,
                Bug::Panics => panic!("lowered code ran"),
                _ => continue,
            };
            to.iter_mut().for_each(|to| to.0[lane] = state);
        }
    }

    fn run_on_footprint(
        &self,
        isa: Isa,
        i: usize,
        lanes: usize,
        from: &[Column],
        to: &mut [Column],
        marks: &mut Column,
    ) {
        self.run_lowered(isa, Site::Instance(i), lanes, from, to, marks);
        if matches!(self.1, Bug::IdlesOnItsFootprint(at) if at == Site::Instance(i)) {
            to.clone_from_slice(from);
        }
    }

    fn footprints(&self) -> &[Option<Footprint>] {
        self.2.get_or_init(|| (0..self.outline().instances()).map(|instance| self.footprint(instance)).collect())
    }
}
