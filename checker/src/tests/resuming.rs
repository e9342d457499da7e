//! A search that is stopped anywhere and resumed gives the report of an unbroken one, on seeded random models.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use tempfile::{TempDir, tempdir};

use super::against_reference::{strained, without_measurements};
use super::counters::Counters;
use super::parties::{KINDS, Parties};
use super::seeded;
use crate::base::Column;
use crate::program::{Outline, Program, Tally, forward_plain_methods};
use crate::{AnyModel, Checker, CheckpointEvent, Error, Isa, Limit, Machine, PropertyKind};

type Search = Checker<Vec<u64>>;

/// A model that cancels its own search after so many calls of `fire`, which may be in the middle of a level.
pub(super) struct Fused {
    model: Arc<dyn Program>,
    pub(super) calls_left: AtomicI64,
    pub(super) cancel: Arc<AtomicBool>,
}

impl Program for Fused {
    forward_plain_methods!(model);

    fn outline(&self) -> &Outline {
        self.model.outline()
    }

    fn fire(&self, isa: Isa, i: usize, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) -> Tally {
        self.cancel.fetch_or(self.calls_left.fetch_sub(1, Relaxed) == 0, Relaxed);
        self.model.fire(isa, i, lanes, from, to, marks)
    }
}

/// Twelve bits that are set one at a time, so that the middle levels take several blocks.
struct Cube {
    bad: u64,
    faulty: u64,
}

impl Machine for Cube {
    fn initial(&self) -> Vec<u64> {
        vec![0]
    }

    fn rules(&self) -> Vec<String> {
        (0..12).map(|bit| format!("set_{bit}")).collect()
    }

    fn step(&self, bit: usize, state: u64) -> Option<u64> {
        assert_ne!(state, self.faulty);
        (state >> bit & 1 == 0).then_some(state | 1 << bit)
    }

    fn properties(&self) -> Vec<(String, PropertyKind)> {
        let kind = if self.faulty.is_multiple_of(2) { PropertyKind::Terminal } else { PropertyKind::Recoverable };
        vec![("good".into(), PropertyKind::Always), ("good_in_the_end".into(), kind)]
    }

    fn holds(&self, _: usize, state: u64) -> bool {
        state != self.bad
    }
}

/// Models with wide levels, models with wide states, and models of parties, with liveness or symmetry.
pub(super) fn for_random_searches(seeds: std::ops::Range<u64>, mut test: impl FnMut(Search, &Arc<Fused>, &mut Rng)) {
    for (seed, mut random) in seeded(seeds) {
        let model: Arc<dyn Program> = match seed % 4 {
            0 => {
                AnyModel::of_machine(Cube { bad: random.u64(..2 << 12), faulty: random.u64(..4 << 12) })
                    .unwrap()
                    .program
            }
            1 => Arc::new(Counters::random([0, 12, 21, 47, 64, 65, 190][seed as usize % 7], &mut random)),
            _ => Arc::new(Parties::random(&mut random)),
        };
        let model = Arc::new(Fused { model, calls_left: (-1).into(), cancel: Arc::default() });
        let search = Checker::of_program(Ok(model.clone()), <[u64]>::to_vec).keep_going(random.u8(..4) > 0);
        let reduced = search.clone().symmetry(true).properties(KINDS[..4].iter().map(|kind| kind.0));
        test(if seed % 4 == 3 { reduced } else { search }, &model, &mut random);
    }
}

fn shaken(search: &Search, random: &mut Rng) -> Search {
    strained(search.clone(), random).threads(random.usize(1..=3))
}

#[test]
fn a_search_that_is_cancelled_again_and_again_ends_as_an_unbroken_one_does() {
    let mut resumed_within_a_level = 0;
    for_random_searches(0..48, |search, model, random| {
        let (directory, unbroken) = (tempdir().unwrap(), search.run().unwrap());
        let depths = Arc::new(Mutex::new(Vec::new()));
        for _ in 0..12 {
            let (fuse, depths, calls) = (Arc::clone(model), Arc::clone(&depths), random.i64(0..60));
            let light = move |event| {
                if let CheckpointEvent::Resumed { depth, .. } = event {
                    depths.lock().unwrap().push(depth);
                }
                fuse.calls_left.store(calls, Relaxed);
            };
            let sitting = shaken(&search, random).checkpoint(directory.path()).resume(true).on_checkpoint(light);
            let report = sitting.cancel_on(Arc::clone(&model.cancel)).run().unwrap();
            assert_eq!(report.warnings(), unbroken.warnings());
            assert!(unbroken.levels().starts_with(report.levels()));
            model.calls_left.store(-1, Relaxed);
            model.cancel.store(false, Relaxed);
        }
        let depths = depths.lock().unwrap();
        resumed_within_a_level +=
            depths.windows(2).filter(|pair| pair[0] == pair[1] && pair[0] <= unbroken.depth()).count();
        let report = shaken(&search, random).checkpoint(directory.path()).resume(true).run().unwrap();
        assert_eq!(without_measurements(&report), without_measurements(&unbroken));
    });
    assert!(resumed_within_a_level > 10, "only {resumed_within_a_level} levels were cut in parts");
}

#[test]
fn each_higher_limit_on_states_or_depth_gives_the_report_that_it_gives_without_checkpoints() {
    let mut limits = HashMap::new();
    for_random_searches(100..140, |search, _, random| {
        let (directory, unbroken) = (tempdir().unwrap(), search.run().unwrap());
        let (by_depth, mut limit) = (random.bool(), 0);
        for _ in 0..4 {
            limit += random.u64(..=if by_depth { unbroken.depth() / 2 + 1 } else { unbroken.states() / 2 + 1 });
            let limited = if by_depth { search.clone().max_depth(limit) } else { search.clone().max_states(limit) };
            let report = shaken(&limited, random).checkpoint(directory.path()).resume(true).run().unwrap();
            assert_eq!(without_measurements(&report), without_measurements(&limited.run().unwrap()));
            *limits.entry(report.limit()).or_insert(0) += 1;
        }
    });
    assert!(limits.len() == 3 && limits.values().all(|&count| count > 20), "{limits:?}");
}

#[test]
fn a_search_that_runs_out_of_memory_is_saved_near_where_it_stopped() {
    let mut saved_midway = 0;
    for_random_searches(200..280, |search, _, random| {
        let (directory, search) = (tempdir().unwrap(), shaken(&search, random));
        // A search does without leaves and trees if they do not fit, so they are left out of what it needs.
        let mut in_shards = search.clone();
        let forms = &mut in_shards.options.tuning.forms;
        (forms.first_review, forms.first_tree) = (u64::MAX, u64::MAX);
        let unbroken = in_shards.run().unwrap();
        let search = search.checkpoint(directory.path()).resume(true);
        let cut = search.clone().max_memory(random.u64(..unbroken.peak_memory())).run().unwrap();
        let resumed_at = Arc::new(Mutex::new(None));
        let note = Arc::clone(&resumed_at);
        let report = shaken(&search, random).on_checkpoint(move |event| {
            if let CheckpointEvent::Resumed { depth, .. } = event {
                note.lock().unwrap().get_or_insert(depth);
            }
        });
        assert_eq!(without_measurements(&report.run().unwrap()), without_measurements(&unbroken));
        let is_saved = resumed_at.lock().unwrap().is_some_and(|depth| depth >= cut.depth());
        saved_midway += usize::from(cut.limit() == Some(Limit::Memory) && cut.depth() > 0 && is_saved);
    });
    assert!(saved_midway > 15, "only {saved_midway} searches were saved where memory ran out");
}

/// The report of a search that saves after each block, and up to ten of its checkpoints, each in a folder of its own.
pub(super) fn saving_after_each_block(search: Search) -> (crate::Report<Vec<u64>>, Vec<TempDir>) {
    let (directory, files) = (tempdir().unwrap(), Arc::new(Mutex::new(std::collections::BTreeMap::new())));
    let (copies, path) = (Arc::clone(&files), directory.path().to_owned());
    let copy = move |_| {
        let paths = std::fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| path.extension().is_some_and(|it| it == "checkpoint")) {
            copies.lock().unwrap().insert(path.file_name().unwrap().to_owned(), std::fs::read(path).unwrap());
        }
    };
    let report =
        search.checkpoint(directory.path()).checkpoint_every(Duration::ZERO).on_checkpoint(copy).run().unwrap();
    let files = files.lock().unwrap();
    let alone = |(name, bytes): (&std::ffi::OsString, &Vec<u8>)| {
        let directory = tempdir().unwrap();
        std::fs::write(directory.path().join(name), bytes).unwrap();
        directory
    };
    (report, files.iter().step_by(files.len() / 10 + 1).map(alone).collect())
}

#[test]
fn every_checkpoint_of_a_search_that_saves_after_each_block_resumes_to_the_same_report() {
    let mut checkpoints = 0;
    for_random_searches(300..308, |search, _, random| {
        let (unbroken, mut saving) = (without_measurements(&search.run().unwrap()), shaken(&search, random));
        // A block for each instance would make thousands of checkpoints.
        saving.options.tuning.states_to_skip = 64;
        let (report, directories) = saving_after_each_block(saving);
        assert_eq!(without_measurements(&report), unbroken);
        for directory in directories {
            let report = shaken(&search, random).checkpoint(directory.path()).resume(true).run().unwrap();
            assert_eq!(without_measurements(&report), unbroken);
            checkpoints += 1;
        }
    });
    assert!(checkpoints > 30, "only {checkpoints} checkpoints");
}

/// Tests a search that resumes with a violation at depth 9, from a checkpoint midway and from one at the end.
fn with_a_saved_violation(test: impl Fn(Search)) {
    let model = AnyModel::of_machine(Cube { bad: 0b1_1111_1111, faulty: 1 << 13 }).unwrap();
    let search = Checker::of_program(Ok(model.program), <[u64]>::to_vec).keep_going(true);
    let files = |directory: &TempDir| -> HashMap<_, _> {
        let paths = std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), std::fs::read(path).unwrap())).collect()
    };
    for depth in [10, u64::MAX] {
        let directory = tempdir().unwrap();
        let saving = search.clone().checkpoint(directory.path()).resume(true).max_depth(depth);
        let (first, saved) = (saving.run().unwrap(), files(&directory));
        assert!(first.trace("good").is_some());
        test(saving.clone());
        assert!(files(&directory) == saved);
        assert_eq!(without_measurements(&saving.max_memory(64 << 20).run().unwrap()), without_measurements(&first));
    }
}

#[test]
fn the_trace_of_a_saved_violation_is_not_rebuilt_beyond_the_budget() {
    with_a_saved_violation(|search| assert_eq!(search.max_memory(4096).run().err(), Some(Error::NoMemoryForTrace)));
}

#[test]
fn a_search_that_is_cancelled_while_it_loads_searches_nothing_and_claims_nothing() {
    with_a_saved_violation(|search| {
        let report = search.cancel_on(Arc::new(true.into())).run().unwrap();
        assert_eq!((report.limit(), report.states(), report.transitions()), (Some(Limit::Cancelled), 0, 0));
        assert!(report.trace("good").is_none());
    });
}

#[test]
fn a_slow_trace_leaves_the_searches_for_named_parties_their_time() {
    const TIMEOUT: Duration = Duration::from_millis(200);
    let has_shown_it = |seed| {
        // With liveness, the checkpoint would hold the levels that a trace needs.
        let search =
            Parties::random(&mut Rng::with_seed(seed)).checker().properties(KINDS[..3].iter().map(|kind| kind.0));
        let (directory, search) = (tempdir().unwrap(), search.symmetry(true).keep_going(true));
        let search = search.checkpoint(directory.path()).resume(true);
        let unbroken = search.run().unwrap();
        let paths = std::fs::read_dir(&directory).unwrap().map(|entry| entry.unwrap().path());
        if paths.filter(|path| path.is_dir()).map(|path| std::fs::remove_dir_all(path).unwrap()).count() == 0 {
            return false;
        }
        // The main search has ended, so any progress between its event and the next is that of rebuilding a trace.
        let has_slept = Arc::new(AtomicBool::new(false));
        let sitting = |_| {
            let (events, has_slept) = (Arc::new(AtomicUsize::new(0)), Arc::clone(&has_slept));
            let counter = Arc::clone(&events);
            let dawdle = move |progress: crate::Progress| {
                if events.load(Relaxed) == 1 && progress.depth == 0 {
                    has_slept.store(true, Relaxed);
                    std::thread::sleep(TIMEOUT);
                }
            };
            let search = search.clone().on_checkpoint(move |_| _ = counter.fetch_add(1, Relaxed));
            search.on_progress(dawdle).timeout(TIMEOUT).run().unwrap()
        };
        let report = (0..50).map(sitting).find(|report| report.limit().is_none()).expect("some run finishes");
        assert_eq!(without_measurements(&report), without_measurements(&unbroken));
        has_slept.load(Relaxed)
    };
    assert!((0..40).any(has_shown_it), "no model had both a trace and a property about named parties");
}

/// The fixture is never written again: a release that cannot open it has broken the format.
#[test]
fn a_checkpoint_of_version_one_with_bitmaps_resumes() {
    let search = Checker::of_machine(Cube { bad: 0b1011_0111, faulty: 1 << 13 }).keep_going(true);
    let saved = include_bytes!("../../tests/checkpoints/fixtures/bitmaps/statepack-000001-depth-3.checkpoint");
    assert!(saved.windows(4).any(|kind| kind == b"BITS"));
    let directory = tempdir().unwrap();
    std::fs::write(directory.path().join("statepack-000001-depth-3.checkpoint"), saved).unwrap();
    let report = search.clone().checkpoint(directory.path()).resume(true).run().unwrap();
    assert_eq!((report.states(), report.transitions()), (1 << 12, 12 << 11));
    assert_eq!(report.trace("good").unwrap().labels(), search.run().unwrap().trace("good").unwrap().labels());
}
