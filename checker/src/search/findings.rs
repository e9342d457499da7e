//! The states that decide properties, and the first fault. Of several, the shallowest and then the least is kept.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::frontier::state_in;
use crate::program::{Column, LANES, Site};
use crate::simd::LaneSet;
use crate::sync::{lock, unpoisoned};

/// A state, and the number of steps to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) depth: u64,
    pub(crate) state: Vec<u64>,
}

impl Place {
    /// The least of the states in some lanes, of which there must be one.
    pub(crate) fn least(depth: u64, states: &[Column], lanes: LaneSet) -> Self {
        let number = |lane: &u8| state_in(states, usize::from(*lane)).rev();
        let lane = lanes.list(&mut [0; LANES + 8]).iter().copied().min_by(|a, b| number(a).cmp(number(b)));
        Place { depth, state: state_in(states, lane.expect("some lane is marked").into()).collect() }
    }
}

impl Ord for Place {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.depth.cmp(&other.depth).then_with(|| self.state.iter().rev().cmp(other.state.iter().rev()))
    }
}

impl PartialOrd for Place {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Findings {
    /// For each check, a state that breaks it, or that satisfies it if it is a `sometimes` or an `after`.
    pub(crate) witnesses: Vec<Option<Place>>,
    pub(crate) fault: Option<(Place, Site)>,
    /// Code that does something else once the parties are renamed.
    pub(crate) asymmetry: Option<(Place, Site)>,
}

/// Findings that workers add to.
pub(super) struct SharedFindings {
    findings: Mutex<Findings>,
    /// The depth of each witness, to read without the lock.
    depths: Vec<AtomicU64>,
}

impl SharedFindings {
    pub(super) fn new(checks: usize) -> Self {
        let findings = Mutex::new(Findings { witnesses: vec![None; checks], ..Findings::default() });
        SharedFindings { findings, depths: (0..checks).map(|_| AtomicU64::new(u64::MAX)).collect() }
    }

    pub(super) fn wants_witness(&self, check: usize, depth: u64) -> bool {
        depth <= self.depths[check].load(Relaxed)
    }

    pub(super) fn add_witness(&self, check: usize, place: Place) {
        self.depths[check].fetch_min(place.depth, Relaxed);
        keep_least(&mut lock(&self.findings).witnesses[check], place);
    }

    pub(super) fn add_fault(&self, site: Site, place: Place) {
        keep_least(&mut lock(&self.findings).fault, (place, site));
    }

    pub(super) fn add_asymmetry(&self, site: Site, place: Place) {
        keep_least(&mut lock(&self.findings).asymmetry, (place, site));
    }

    pub(super) fn so_far(&self) -> Findings {
        lock(&self.findings).clone()
    }

    pub(super) fn into_inner(self) -> Findings {
        unpoisoned(self.findings.into_inner())
    }
}

fn keep_least<T: Ord>(least: &mut Option<T>, other: T) {
    if least.as_ref().is_none_or(|least| other < *least) {
        *least = Some(other);
    }
}
