//! The states that decide properties, and the first fault. Of several, the shallowest and then the least is kept.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::base::{lock, unpoisoned};
use crate::program::{Outline, Place, Site};

#[derive(Clone, Default)]
pub(crate) struct Findings {
    /// For each check, a state that breaks it, or that satisfies it if it is a `sometimes` or an `after`.
    pub(crate) witnesses: Vec<Option<Place>>,
    pub(crate) fault: Option<(Place, Site)>,
    /// A step whose successor the program cannot hold.
    pub(crate) no_room: Option<(Place, Site)>,
    /// Code that does something else once the parties are renamed.
    pub(crate) asymmetry: Option<(Place, Site)>,
    /// Whether each check is about steps, so that its trace has one step more than its place.
    is_about_steps: Vec<bool>,
}

impl Findings {
    pub(super) fn none(outline: &Outline) -> Self {
        let is_about_steps = (0..outline.checks()).map(|check| outline.property_of(check).relation.is_some()).collect();
        Findings { witnesses: vec![None; outline.checks()], is_about_steps, ..Findings::default() }
    }

    fn add_fault(&mut self, place: Place, site: Site) {
        let is_later = |site| matches!(site, Site::Check(check) if self.is_about_steps[check]);
        let both = self.fault.take().into_iter().chain([(place, site)]);
        self.fault = both.min_by(|a, b| (a.0.depth, is_later(a.1), a).cmp(&(b.0.depth, is_later(b.1), b)));
    }

    /// Each finding as checkpoints and clusters write it: its sort, the number of its check or instance, and its place.
    pub(super) fn entries(&self) -> impl Iterator<Item = ([u64; 2], &Place)> {
        let witnesses = (0..).zip(&self.witnesses).filter_map(|(check, place)| Some(([0, check], place.as_ref()?)));
        let others =
            [(1, &self.fault), (3, &self.asymmetry), (5, &self.no_room)].into_iter().filter_map(|(sort, finding)| {
                let (place, site) = finding.as_ref()?;
                let [is_instance, number] = site.to_words();
                Some(([sort + is_instance, number], place))
            });
        witnesses.chain(others)
    }

    /// Adds one of `entries`, unless it is not about this model.
    pub(super) fn add(&mut self, [sort, number]: [u64; 2], place: Place, outline: &Outline) -> Option<()> {
        let site = || Some(Site::from_words([1 - sort % 2, number])).filter(|&site| outline.has(site));
        match sort {
            0 => keep_least(self.witnesses.get_mut(number as usize)?, place),
            1 | 2 => self.add_fault(place, site()?),
            3 | 4 => keep_least(&mut self.asymmetry, (place, site()?)),
            5 | 6 => keep_least(&mut self.no_room, (place, site()?)),
            _ => return None,
        }
        Some(())
    }
}

/// Findings that workers add to.
pub(super) struct SharedFindings {
    findings: Mutex<Findings>,
    /// The depth of each witness, to read without the lock.
    depths: Vec<AtomicU64>,
}

impl SharedFindings {
    pub(super) fn new(findings: Findings) -> Self {
        let depths = findings.witnesses.iter().map(|place| place.as_ref().map_or(u64::MAX, |it| it.depth).into());
        SharedFindings { depths: depths.collect(), findings: Mutex::new(findings) }
    }

    pub(super) fn wants_witness(&self, check: usize, depth: u64) -> bool {
        depth <= self.depths[check].load(Relaxed)
    }

    pub(super) fn add_witness(&self, check: usize, place: Place) {
        self.depths[check].fetch_min(place.depth, Relaxed);
        keep_least(&mut lock(&self.findings).witnesses[check], place);
    }

    pub(super) fn add_fault(&self, site: Site, place: Place) {
        lock(&self.findings).add_fault(place, site);
    }

    pub(super) fn add_lack_of_room(&self, site: Site, place: Place) {
        keep_least(&mut lock(&self.findings).no_room, (place, site));
    }

    pub(super) fn add_asymmetry(&self, site: Site, place: Place) {
        keep_least(&mut lock(&self.findings).asymmetry, (place, site));
    }

    pub(super) fn has_fault(&self) -> bool {
        lock(&self.findings).fault.is_some()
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
