//! Runs a few states through the fast paths and through the plain methods.
//!
//! A lane that lowered code leaves to its plain method needs no comparison. So a plain method runs here only where
//! lowered code claims that it does not fault, and code that is not lowered never reads a made-up value.

use std::ops::Range;

use super::FastPaths;
use super::difference::{Culprit, Difference};
use super::guard_diagrams::first_mispredicted;
use super::leaves;
use crate::base::{Column, FastPath, LANES, LaneSet, Portable, mix, state_in, with_narrow_vectors};
use crate::program::arithmetic::{self, Term};
use crate::program::{FAULT, Footprint, NO, Picked, PlainRunner, Site, Unpacked, YES};
use crate::reduce::Predictor;
use crate::state::encoding::bits;

/// The states in a batch: few, so that a small sample can be shared among threads.
pub(super) const STATES: usize = 64;
/// The footprint of a plain method is tested in so many of them.
const CROSSED: usize = 8;
/// With so many instances, it pays to unpack each state a second time, for the calls that find one disabled.
const MANY_INSTANCES: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    states: &'a [u64],
    /// The only site to compare in each state. Without these, all are.
    sites: Option<&'a [Site]>,
    is_reachable: bool,
}

impl<'a> Batch<'a> {
    pub(super) fn of_all_sites(states: &'a [u64], words: usize, is_reachable: bool) -> impl Iterator<Item = Self> {
        states.chunks(STATES * words).map(move |states| Batch { states, sites: None, is_reachable })
    }

    pub(super) fn of_examples(states: &'a [u64], words: usize, sites: &'a [Site]) -> impl Iterator<Item = Self> {
        let batch = |(states, sites)| Batch { states, sites: Some(sites), is_reachable: true };
        states.chunks(STATES * words).zip(sites.chunks(STATES)).map(batch)
    }

    pub(super) fn compare(self, fast: FastPaths) -> Vec<Difference> {
        let (outline, mut comparer, mut found) = (fast.program.outline(), Comparer::new(fast, self), Vec::new());
        let lanes = comparer.lanes;
        let mut compare = |site, lanes| {
            let mut wrong = comparer.compare(site, Range::clone(&lanes));
            if self.is_reachable && !fast.program.runs_lowered(site) {
                wrong = wrong.or_else(|| comparer.compare_plain_paths(site, lanes));
            }
            found.extend(wrong.map(|(culprit, lane)| {
                let state = self.states[lane * outline.words()..][..outline.words()].to_vec();
                Difference { is_probe: !self.is_reachable, culprit, site, state }
            }));
        };
        if let Some(sites) = self.sites {
            sites.chunk_by(PartialEq::eq).fold(0, |start, same| {
                compare(same[0], start..start + same.len());
                start + same.len()
            });
        } else {
            let checks = fast.properties.iter().flat_map(|property| property.all_checks()).map(Site::Check);
            (0..outline.instances()).map(Site::Instance).chain(checks).for_each(|site| compare(site, 0..lanes));
        }
        Difference::keep_one_a_method(&mut found, outline);
        found
    }
}

/// What lowered code makes of a block.
struct Run {
    from: Vec<Column>,
    to: Vec<Column>,
    marks: Box<Column>,
}

impl Run {
    fn new(words: usize) -> Self {
        Run { from: vec![Column::ZERO; words], to: vec![Column::ZERO; words], marks: Box::new(Column::ZERO) }
    }

    fn run(&mut self, fast: FastPaths, site: Site, lanes: usize) {
        fast.program.run_lowered(fast.isa, site, lanes, &self.from, &mut self.to, &mut self.marks);
    }

    fn run_on_footprint(&mut self, fast: FastPaths, instance: usize, lanes: usize) {
        fast.program.run_on_footprint(fast.isa, instance, lanes, &self.from, &mut self.to, &mut self.marks);
    }

    /// Takes the states of another run in some lanes, with other bits outside `kept`. `always` has those sure to differ.
    fn scramble(&mut self, real: &Run, kept: &[u64], (fast, always): (FastPaths, u64), lanes: Range<usize>) {
        let flips = Vec::from_iter(lanes.clone().map(|lane| mix(lane as u64, real.from[0].0[lane]) | always));
        for (k, (own, real)) in self.from.iter_mut().zip(&real.from).enumerate() {
            let unread = !kept[k] & bits::mask(fast.program.outline().bits - 64 * k);
            for ((own, real), flips) in own.0[lanes.clone()].iter_mut().zip(&real.0[lanes.clone()]).zip(&flips) {
                *own = real ^ flips & unread;
            }
        }
    }

    fn is_decided(&self, lane: usize) -> bool {
        self.marks.0[lane] <= YES
    }

    /// The bits that the step changes in a lane, word by word.
    fn change(&self, lane: usize) -> impl Iterator<Item = u64> {
        self.from.iter().zip(&self.to).map(move |(from, to)| from.0[lane] ^ to.0[lane])
    }

    /// The first of these lanes that is decided here, and in which `other` gets another mark, or changes some bits of
    /// `written` in another way.
    fn first_unlike(&self, other: &Run, written: &[u64], lanes: Range<usize>) -> Option<usize> {
        let mut unlike = [0; LANES];
        add_differences(&mut unlike[lanes.clone()], lanes.start, [&self.marks, &other.marks], u64::MAX);
        for k in (0..written.len()).filter(|&k| written[k] != 0) {
            let columns = [&self.from[k], &self.to[k], &other.from[k], &other.to[k]];
            add_differences(&mut unlike[lanes.clone()], lanes.start, columns, u64::MAX);
        }
        lanes.into_iter().find(|&lane| unlike[lane] != 0 && self.is_decided(lane))
    }

    /// The first of these lanes that is decided, and in which the step changes a bit outside `written`.
    fn first_stray(&self, written: &[u64], lanes: Range<usize>) -> Option<usize> {
        let mut strays = [0; LANES];
        for ((from, to), written) in self.from.iter().zip(&self.to).zip(written) {
            add_differences(&mut strays[lanes.clone()], lanes.start, [from, to], !written);
        }
        lanes.into_iter().find(|&lane| strays[lane] != 0 && self.is_decided(lane))
    }
}

/// For each lane from `first` on, sets those bits of `mask` that an odd number of the columns have set.
#[inline(always)]
fn add_differences<const N: usize>(found: &mut [u64], first: usize, columns: [&Column; N], mask: u64) {
    let columns = columns.map(|column| &column.0[first..][..found.len()]);
    for (lane, found) in found.iter_mut().enumerate() {
        *found |= columns.iter().fold(0, |odd, column| odd ^ column[lane]) & mask;
    }
}

struct Comparer<'a> {
    fast: FastPaths<'a>,
    states: &'a [u64],
    lanes: usize,
    plain: PlainRunner<'a>,
    lowered: Run,
    /// The same states with changes that an instance should not notice, if there are footprints.
    altered: Option<Run>,
    /// All ones where a site has too few states to leave those changes to chance.
    always_altered: u64,
    /// An instance, and the states after it.
    neighbour: Option<(usize, Run)>,
    predictor: Option<Box<Predictor>>,
    /// States that have parts of two lanes, once the footprint of a plain method is tested.
    crossed: Option<(Run, Unpacked)>,
    /// For plain methods on many lanes at once, if that pays.
    together: Option<(Run, Unpacked)>,
}

impl<'a> Comparer<'a> {
    fn new(fast: FastPaths<'a>, batch: Batch<'a>) -> Self {
        let words = fast.program.outline().words();
        let mut lowered = Run::new(words);
        let lanes = Column::load(&mut lowered.from, batch.states);
        let altered = fast.footprints.iter().any(Option::is_some).then(|| Run::new(words));
        let mut predictor = (!fast.diagrams.is_empty()).then(|| Predictor::new(words));
        predictor.iter_mut().for_each(|predictor| predictor.load(&lowered.from));
        let plain = fast.program.plain_runner(batch.states);
        let always_altered = if batch.sites.is_some() { u64::MAX } else { 0 };
        let first = (fast.program.outline().instances() >= MANY_INSTANCES).then_some(Site::Instance(0));
        // Only a program that has plain footprints can run a plain method on many lanes.
        let runs_together = first.is_some_and(|site| fast.program.plain_footprint(site).is_some());
        let mut comparer = Comparer {
            fast,
            states: batch.states,
            lanes,
            plain,
            lowered,
            altered,
            always_altered,
            neighbour: None,
            predictor,
            crossed: None,
            together: (batch.sites.is_none() && runs_together)
                .then(|| (Run::new(words), Unpacked { values: None, is_for_one_block: true })),
        };
        if comparer.altered.is_some() && batch.sites.is_none() {
            comparer.neighbour = comparer.take_a_step(batch.states.iter().copied().fold(0, mix));
        }
        comparer
    }

    /// Some instance that is enabled in a lane, and the states after it. Other lanes keep theirs.
    fn take_a_step(&mut self, draw: u64) -> Option<(usize, Run)> {
        let (instances, Comparer { fast, lanes, lowered, .. }) = (self.fast.footprints.len(), self);
        // A rule is drawn first, so that one with many instances does not crowd out the others.
        let rules = &fast.program.outline().rules;
        let among = &rules[(draw % rules.len() as u64) as usize].instances;
        let first = among.start + (draw >> 32) as usize % among.len().max(1);
        let instance = (first..instances).chain(0..first).find(|&instance| {
            lowered.run(*fast, Site::Instance(instance), *lanes);
            lowered.marks.0[..*lanes].contains(&YES)
        })?;
        let mut after = Run { from: lowered.from.clone(), ..Run::new(lowered.from.len()) };
        for lane in (0..*lanes).filter(|&lane| lowered.marks.0[lane] == YES) {
            after.from.iter_mut().zip(&lowered.to).for_each(|(after, to)| after.0[lane] = to.0[lane]);
        }
        Some((instance, after))
    }

    /// What is wrong at a site, and the first lane that shows it.
    fn compare(&mut self, site: Site, lanes: Range<usize>) -> Option<(Culprit, usize)> {
        self.lowered.run(self.fast, site, lanes.end);
        if let Some(lane) = self.first_disagreeing(site, lanes.clone()) {
            return Some((Culprit::Code, lane));
        }
        let instance = match site {
            Site::Instance(instance) => instance,
            Site::Check(check) => {
                let wrong = leaves::first_wrong(self.fast, check, &self.lowered.from, lanes.clone());
                return wrong.or_else(|| self.first_reading_more(check, lanes).map(|lane| (Culprit::Footprint, lane)));
            }
        };
        if let Some(Some(footprint)) = self.fast.footprints.get(instance)
            && let Some(lane) = self.first_beyond(footprint, instance, lanes.clone())
        {
            return Some((Culprit::Footprint, lane));
        }
        if let Some(rule) = self.fast.arithmetic.get(instance)
            && let Some(lane) = lanes.clone().find(|&lane| !self.follows(site, &rule.terms, lane))
        {
            return Some((Culprit::Arithmetic, lane));
        }
        let diagram = self.fast.diagrams.get(instance)?.as_ref()?;
        let prediction = self.predictor.as_mut()?.predict(diagram, LaneSet::first(lanes.end));
        let Run { from, to, marks } = &self.lowered;
        first_mispredicted(Portable, diagram, prediction, (from, to, marks), lanes.end)
            .map(|lane| (Culprit::GuardDiagram, lane))
    }

    /// `compare`, for the ways in which plain code is made fast.
    fn compare_plain_paths(&mut self, site: Site, lanes: Range<usize>) -> Option<(Culprit, usize)> {
        let (FastPaths { program, isa, .. }, Run { from, to, marks }) = (self.fast, &mut self.lowered);
        let footprint = program.plain_footprint(site)?;
        // The second call finds what the first has stored.
        for _ in 0..2 {
            match site {
                Site::Instance(instance) => program.fire(isa, instance, lanes.end, from, to, marks),
                Site::Check(check) => program.test(isa, check, lanes.end, from, marks),
            };
        }
        if let Some(lane) = self.first_beyond_plain(&footprint, site, lanes.clone()) {
            return Some((Culprit::Footprint, lane));
        }
        self.first_disagreeing(site, lanes).map(|lane| (Culprit::Memo, lane))
    }

    /// The first of a few lanes in which a plain method does something else if the bits outside its footprint come from
    /// another lane. That state is made up, but a method that keeps to its footprint cannot tell.
    fn first_beyond_plain(&mut self, footprint: &Footprint, site: Site, lanes: Range<usize>) -> Option<usize> {
        let (real, words) = (&self.lowered, self.lowered.from.len());
        let (crossed, unpacked) = self.crossed.get_or_insert_with(|| (Run::new(words), Unpacked::default()));
        let step = lanes.len().div_ceil(CROSSED).max(1);
        let lanes = Vec::from_iter(lanes.step_by(step).filter(|&lane| real.is_decided(lane)));
        for (slot, &lane) in lanes.iter().enumerate() {
            let kept = if real.marks.0[lane] == YES { footprint.touched() } else { footprint.guard() };
            for (k, (column, kept)) in real.from.iter().zip(kept).enumerate() {
                let word = column.0[lane] & kept | column.0[(lane + self.lanes / 2) % self.lanes] & !kept;
                (crossed.from[k].0[slot], crossed.to[k].0[slot]) = (word, word);
            }
        }
        let (slots, is_rule) = (Vec::from_iter(0..lanes.len() as u8), matches!(site, Site::Instance(_)));
        let Run { from, to, marks } = crossed;
        self.fast.program.run_plain(
            site,
            unpacked,
            Picked { lanes: &slots, from, to: if is_rule { to } else { &mut [] }, marks },
        );
        let is_alike = |slot: usize, lane: usize| {
            let changes = real.change(lane).zip(footprint.written()).map(|(change, may)| change & may);
            crossed.marks.0[slot] == real.marks.0[lane] && (!is_rule || crossed.change(slot).eq(changes))
        };
        (0..).zip(lanes).find(|&(slot, lane)| !is_alike(slot, lane)).map(|(_, lane)| lane)
    }

    /// The first lane that is decided, and in which the plain method does something else.
    fn first_disagreeing(&mut self, site: Site, lanes: Range<usize>) -> Option<usize> {
        let (Run { from, to, .. }, mut changed) = (&self.lowered, [0; LANES]);
        with_narrow_vectors!(self.fast.isa, |_vectors| {
            for (from, to) in from.iter().zip(to).filter(|_| matches!(site, Site::Instance(_))) {
                add_differences(&mut changed[lanes.clone()], lanes.start, [from, to], u64::MAX);
            }
        });
        let disabled = self.surely_disabled(site, lanes.clone().filter(|&lane| changed[lane] == 0));
        let mut open = lanes.filter(|&lane| !disabled.contains(lane as u8));
        open.find(|&lane| self.lowered.is_decided(lane) && !self.agrees(site, lane, changed[lane] != 0))
    }

    /// Some of these lanes in which an instance is disabled both ways. Most are, and one call for them all is quicker.
    fn surely_disabled(&mut self, site: Site, lanes: impl Iterator<Item = usize>) -> LaneSet {
        let mut disabled = LaneSet::default();
        if let (Site::Instance(_), Some((run, unpacked))) = (site, &mut self.together) {
            let Run { from, marks, .. } = &self.lowered;
            let lanes = Vec::from_iter(lanes.filter(|&lane| marks.0[lane] == NO).map(|lane| lane as u8));
            let block = Picked { lanes: &lanes, from, to: &mut run.to, marks: &mut run.marks };
            FastPath::GuardsTogether.note_if(!lanes.is_empty());
            self.fast.program.run_plain(site, unpacked, block);
            for lane in lanes.into_iter().map(usize::from) {
                bits::set(&mut disabled.0, lane, 1, u64::from(run.marks.0[lane] == NO));
            }
        }
        disabled
    }

    fn agrees(&mut self, site: Site, lane: usize, has_changed: bool) -> bool {
        let Run { to, marks, .. } = &self.lowered;
        match (self.plain)(site, lane) {
            Ok(Some(next)) => marks.0[lane] == YES && next.iter().zip(to).all(|(&word, to)| word == to.0[lane]),
            // The search takes any lane that changes for a successor.
            Ok(None) => marks.0[lane] == NO && !has_changed,
            Err(_) => false,
        }
    }

    /// Whether an instance does in a lane what some terms say. Its lowered code has just been found right.
    fn follows(&mut self, site: Site, terms: &[Term], lane: usize) -> bool {
        let Run { from, to, marks } = &self.lowered;
        let state = &self.states[lane * from.len()..][..from.len()];
        let (mark, lowered) = (arithmetic::mark(terms, state), marks.0[lane].min(FAULT));
        let next = (mark == YES).then(|| {
            let mut next = state.to_vec();
            arithmetic::add(terms, &mut next);
            next
        });
        match lowered {
            FAULT => (self.plain)(site, lane).ok() == (mark != FAULT).then_some(next),
            _ => mark == lowered && next.is_none_or(|next| state_in(to, lane).eq(next)),
        }
    }

    /// The first lane in which a check of a machine gives another answer once the bits that it does not declare change.
    fn first_reading_more(&mut self, check: usize, lanes: Range<usize>) -> Option<usize> {
        let (fast, lowered) = (self.fast, &self.lowered);
        let reads = fast.program.declared_reads(check)?;
        let altered = self.altered.get_or_insert_with(|| Run::new(reads.len()));
        altered.scramble(lowered, reads, (fast, self.always_altered), lanes.clone());
        altered.run(fast, Site::Check(check), lanes.end);
        lowered.first_unlike(altered, &[], lanes)
    }

    /// The first lane in which an instance writes or reads a bit outside its footprint, or does something else when
    /// it is run on that alone.
    fn first_beyond(&mut self, footprint: &Footprint, instance: usize, lanes: Range<usize>) -> Option<usize> {
        let (fast, lowered, altered) = (self.fast, &self.lowered, self.altered.as_mut()?);
        if let Some(lane) = lowered.first_stray(footprint.written(), lanes.clone()) {
            return Some(lane);
        }
        altered.scramble(lowered, footprint.touched(), (fast, self.always_altered), lanes.clone());
        altered.run_on_footprint(fast, instance, lanes.end);
        lowered.first_unlike(altered, footprint.written(), lanes.clone()).or_else(|| {
            let (other, after) = self.neighbour.as_mut()?;
            fast.footprints[*other].as_ref().filter(|other| footprint.is_independent_of(other))?;
            after.run_on_footprint(fast, instance, lanes.end);
            lowered.first_unlike(after, footprint.written(), lanes)
        })
    }
}
