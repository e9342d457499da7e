//! The states that decide properties, and the first fault. Of several, the shallowest and then the least is kept.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::base::{lock, unpoisoned};
use crate::program::{Place, Site};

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
