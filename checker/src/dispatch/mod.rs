//! Runs each method of a model in the fastest way that it has, and can say where the time went.
//!
//! Lowered code that is cheap is simply called. A method that falls back runs what lowered code it has, which may rule
//! lanes out. The other lanes are looked up in `memo.rs`, and only those that are new there reach the plain method. For
//! lowered code that is not cheap, `choice.rs` finds out whether that second way is faster. Answers are always the same.

mod choice;
mod memo;
mod memos;
mod overlap;
mod plain;
mod profile;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use thread_local::ThreadLocal;

pub use profile::MethodProfile;

use crate::base::{Column, Isa, lock};
use crate::program::{
    Arithmetic, Footprint, Outline, Picked, PlainRunner, Program, Property, Site, Tally, Unpacked, YES,
    forward_plain_methods,
};
use choice::Choice;
use plain::{Settler, Work};

/// Lowered code that once takes less than this a lane is never timed again, as no memo table would gain much on it.
const CHEAP: Duration = Duration::from_nanos(10);
/// A call on fewer lanes is too short to time.
const FEWEST_TIMED: usize = 32;
/// The most bytes that the memo tables of one thread take.
const MEMO_BYTES: usize = 16 << 20;

/// What may run in place of lowered code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Preference {
    /// Whatever is faster.
    Faster,
    /// Nothing, so that a test sees the lowered code.
    Lowered,
    /// Plain code everywhere, so that a test sees the memo tables.
    Plain,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub(crate) preference: Preference,
    pub(crate) is_profiled: bool,
}

pub(crate) struct Dispatcher {
    model: Arc<dyn Program>,
    settings: Settings,
    /// For each site, the position of its method, and whether it falls back.
    sites: Vec<(usize, bool)>,
    instances: usize,
    /// The rules and then the properties.
    methods: Vec<Method>,
    memo_words: usize,
    threads: ThreadLocal<Mutex<Option<Scratch>>>,
    inits: Mutex<MethodProfile>,
}

struct Method {
    sites: usize,
    /// Whether the model is always left to run it, unless it falls back.
    is_settled: AtomicBool,
    /// Whether plain code has run in place of its lowered code.
    has_run_plain: AtomicBool,
}

struct Scratch {
    settler: Settler,
    methods: Vec<(Choice, MethodProfile)>,
}

impl Dispatcher {
    /// `spare_bytes` is what each thread may take for its memo tables, if memory is limited.
    pub(crate) fn new(model: &Arc<dyn Program>, settings: Settings, spare_bytes: Option<usize>) -> Arc<Self> {
        let outline = model.outline();
        let can_run_plain = outline.sites().next().is_some_and(|site| model.plain_footprint(site).is_some());
        let rules = outline.rules.iter().map(|rule| rule.instances.len());
        let sizes = rules.chain(outline.properties.iter().map(|property| property.all_checks().len()));
        let owners = sizes.clone().enumerate().flat_map(|(method, sites)| std::iter::repeat_n(method, sites));
        let method = |(position, sites): (usize, usize)| {
            // A property about steps has its code in another program.
            let property = position.checked_sub(outline.rules.len()).map(|k| &outline.properties[k]);
            let has_choice = can_run_plain && property.is_none_or(|it| it.relation.is_none());
            Method {
                sites,
                is_settled: (!has_choice || settings.preference == Preference::Lowered).into(),
                has_run_plain: (has_choice && settings.preference == Preference::Plain).into(),
            }
        };
        Arc::new(Dispatcher {
            sites: owners.zip(outline.sites().map(|site| can_run_plain && !model.runs_lowered(site))).collect(),
            instances: outline.instances(),
            methods: sizes.enumerate().map(method).collect(),
            memo_words: spare_bytes.map_or(MEMO_BYTES, |bytes| bytes.min(MEMO_BYTES)) / size_of::<u64>(),
            model: Arc::clone(model),
            settings,
            threads: ThreadLocal::new(),
            inits: Mutex::new(MethodProfile {
                kind: "init",
                instances: outline.init_instances as u64,
                ..MethodProfile::default()
            }),
        })
    }

    /// For one thread's use of a program that serves a property: that of its pairs, or the model that it refines.
    pub(crate) fn of_part(part: &Arc<dyn Program>) -> Arc<Self> {
        Self::new(part, Settings { preference: Preference::Faster, is_profiled: false }, Some(MEMO_BYTES / 4))
    }

    /// Frees the tables, since a report keeps the program. Returns the profile of the rules and of these properties,
    /// costliest first, if one was asked for.
    pub(crate) fn finish(&self, chosen: &[Property]) -> Vec<MethodProfile> {
        let scratches = Vec::from_iter(self.threads.iter().filter_map(|scratch| lock(scratch).take()));
        if !self.settings.is_profiled {
            return Vec::new();
        }
        let outline = self.outline();
        let rules = outline.rules.iter().map(|rule| ("rule", &rule.name, true));
        let is_chosen = |property: &Property| chosen.iter().any(|it| it.name == property.name);
        let properties = outline.properties.iter().map(|it| (it.kind.name(), &it.name, is_chosen(it)));
        let mut profile = vec![lock(&self.inits).clone()];
        for (method, (kind, name, _)) in rules.chain(properties).enumerate().filter(|(_, (.., is_chosen))| *is_chosen) {
            let is_own = |site: Site| self.site(site).0 == method;
            let causes = outline.causes.iter().filter(|(site, _)| is_own(*site)).map(|(_, cause)| cause.clone());
            let instances = self.methods[method].sites as u64;
            let mut row =
                MethodProfile { kind, name: name.clone(), instances, causes: causes.collect(), ..Default::default() };
            scratches.iter().for_each(|scratch| row.add(&scratch.methods[method].1));
            profile.push(row);
        }
        profile.sort_by_key(|row| std::cmp::Reverse(row.time));
        profile
    }

    /// This is `Outline::site_number` without its dynamic call.
    #[inline(always)]
    fn site(&self, site: Site) -> (usize, bool) {
        match site {
            Site::Instance(instance) => self.sites[instance],
            Site::Check(check) => self.sites[self.instances + check],
        }
    }

    fn with_scratch<T>(&self, body: impl FnOnce(&mut Scratch) -> T) -> T {
        body(lock(self.threads.get_or_default()).get_or_insert_with(|| Scratch {
            settler: Settler::new(self.memo_words),
            methods: self.methods.iter().map(|_| Default::default()).collect(),
        }))
    }

    /// `fire` or `test`, as the model has it.
    #[inline(always)]
    fn forward(
        &self,
        isa: Isa,
        site: Site,
        (lanes, from): (usize, &[Column]),
        to: &mut [Column],
        marks: &mut Column,
    ) -> Tally {
        match site {
            Site::Instance(instance) => self.model.fire(isa, instance, lanes, from, to, marks),
            Site::Check(check) => self.model.test(isa, check, lanes, from, marks),
        }
    }

    #[inline(always)]
    fn run(&self, isa: Isa, site: Site, block: (usize, &[Column]), to: &mut [Column], marks: &mut Column) -> Tally {
        let (method, falls_back) = self.site(site);
        let Method { is_settled, has_run_plain, .. } = &self.methods[method];
        let is_lowered = is_settled.load(Relaxed) || block.0 < FEWEST_TIMED && !has_run_plain.load(Relaxed);
        if is_lowered && !falls_back && !self.settings.is_profiled {
            return self.forward(isa, site, block, to, marks);
        }
        self.with_scratch(|scratch| self.run_timed(scratch, isa, site, block, to, marks))
    }

    #[inline(never)]
    fn run_timed(
        &self,
        scratch: &mut Scratch,
        isa: Isa,
        site: Site,
        block @ (lanes, _): (usize, &[Column]),
        to: &mut [Column],
        marks: &mut Column,
    ) -> Tally {
        let (number, falls_back) = self.site(site);
        let (method, (choice, profile)) = (&self.methods[number], &mut scratch.methods[number]);
        let is_open = !falls_back && !method.is_settled.load(Relaxed);
        let started = (is_open || self.settings.is_profiled).then(Instant::now);
        let is_replaced = is_open && (choice.is_plain() || self.settings.preference == Preference::Plain);
        let (tally, work) = if falls_back {
            scratch.settler.settle(&*self.model, (site, Some(isa)), block, to, marks)
        } else if is_replaced {
            if !method.has_run_plain.load(Relaxed) {
                method.has_run_plain.store(true, Relaxed);
            }
            let (tally, work) = scratch.settler.settle(&*self.model, (site, None), block, to, marks);
            // The footprint is that of the lowered code, from which any of these lanes might have escaped.
            (Tally { escaped: lanes, ..tally }, work)
        } else {
            let tally = self.forward(isa, site, block, to, marks);
            let run = if self.model.has_lowered_code() { tally.escaped } else { lanes };
            (tally, Work { asked: run, run })
        };
        let Some(time) = started.map(|started| started.elapsed()) else { return tally };
        if is_open && !is_replaced && lanes >= FEWEST_TIMED && time < CHEAP * lanes as u32 {
            method.is_settled.store(true, Relaxed);
        } else if is_open {
            choice.note(method.sites, lanes, time);
        }
        let [lowered, memoised, plain] = [lanes - work.asked, work.asked - work.run, work.run].map(|n| n as u64);
        profile.add(&MethodProfile { time, lowered, memoised, plain, ..MethodProfile::default() });
        tally
    }
}

impl Program for Dispatcher {
    forward_plain_methods!(model but initial);

    fn outline(&self) -> &Outline {
        self.model.outline()
    }

    fn initial(&self) -> Result<Vec<Vec<u64>>, String> {
        let (started, states) = (self.settings.is_profiled.then(Instant::now), self.model.initial());
        let (time, plain) = (started.map_or(Duration::ZERO, |it| it.elapsed()), self.outline().init_instances as u64);
        lock(&self.inits).add(&MethodProfile { time, plain, ..MethodProfile::default() });
        states
    }

    fn fire(&self, isa: Isa, i: usize, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) -> Tally {
        self.run(isa, Site::Instance(i), (lanes, from), to, marks)
    }

    fn test(&self, isa: Isa, check: usize, lanes: usize, states: &[Column], marks: &mut Column) -> Tally {
        self.run(isa, Site::Check(check), (lanes, states), &mut [], marks)
    }

    fn leaves(&self, isa: Isa, check: usize, lanes: usize, states: &[Column], leaves: &mut Column) -> bool {
        self.model.leaves(isa, check, lanes, states, leaves)
    }

    fn footprints(&self) -> &[Option<Footprint>] {
        self.model.footprints()
    }

    fn arithmetic(&self) -> Option<&[Arithmetic]> {
        self.model.arithmetic()
    }

    fn run_lowered(&self, isa: Isa, site: Site, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) {
        self.model.run_lowered(isa, site, lanes, from, to, marks);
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
        let started = self.settings.is_profiled.then(Instant::now);
        self.model.run_on_footprint(isa, i, lanes, from, to, marks);
        if let Some(time) = started.map(|started| started.elapsed()) {
            let lowered = marks.0[..lanes].iter().filter(|&&mark| mark <= YES).count() as u64;
            let row = MethodProfile { time, lowered, ..MethodProfile::default() };
            self.with_scratch(|scratch| scratch.methods[self.sites[i].0].1.add(&row));
        }
    }

    fn plain_runner<'a>(&'a self, states: &'a [u64]) -> PlainRunner<'a> {
        self.model.plain_runner(states)
    }

    fn sift(&self, block: (usize, &[Column]), open: &mut [u64]) {
        for &rule in &self.outline().sparse_rules {
            self.with_scratch(|scratch| {
                let started = self.settings.is_profiled.then(Instant::now);
                let is_replaced = scratch.methods[rule].0.is_plain();
                self.model.sift_by_slots((rule, is_replaced), &mut scratch.settler.unpacked, block, open);
                scratch.methods[rule].1.time += started.map_or(Duration::ZERO, |started| started.elapsed());
            });
        }
    }

    fn start_timing(&self) -> Option<Instant> {
        self.settings.is_profiled.then(Instant::now)
    }

    fn end_timing(&self, started: Instant, check: usize, lanes: usize) {
        let (time, site) = (started.elapsed(), Site::Check(check));
        let falls_back = self.outline().causes.iter().any(|(cause, _)| *cause == site);
        let [lowered, plain] = if falls_back { [0, lanes as u64] } else { [lanes as u64, 0] };
        let row = MethodProfile { time, lowered, plain, ..MethodProfile::default() };
        self.with_scratch(|scratch| scratch.methods[self.site(site).0].1.add(&row));
    }

    fn has_lowered_code(&self) -> bool {
        self.model.has_lowered_code()
    }

    fn runs_lowered(&self, site: Site) -> bool {
        let (method, falls_back) = self.site(site);
        !falls_back && !self.methods[method].has_run_plain.load(Relaxed) && self.model.runs_lowered(site)
    }

    fn plain_footprint(&self, site: Site) -> Option<Footprint> {
        self.model.plain_footprint(site)
    }

    fn declared_reads(&self, check: usize) -> Option<&[u64]> {
        self.model.declared_reads(check)
    }

    fn run_plain(&self, site: Site, unpacked: &mut Unpacked, block: Picked<'_>) {
        self.model.run_plain(site, unpacked, block);
    }
}
