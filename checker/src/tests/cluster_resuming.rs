//! A cluster that is stopped anywhere, or loses some of its files, resumes to the report of one unbroken process.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use tempfile::tempdir;

use super::against_reference::without_measurements;
use super::cluster::{large_model, run_together};
use super::resuming::for_random_searches;
use crate::{Checker, CheckpointEvent, Error, Limit, PropertyKind, Report};

type Check = Checker<Vec<u64>>;

/// The report of process 0, and the depth that it resumed at.
fn sitting(checkers: Vec<Check>, directory: &Path) -> Result<(Report<Vec<u64>>, Option<u64>), Error> {
    let depth = Arc::new(Mutex::new(None));
    let mut checkers: Vec<_> = checkers.into_iter().map(|checker| checker.checkpoint(directory).resume(true)).collect();
    let note = Arc::clone(&depth);
    checkers[0] = checkers[0].clone().on_checkpoint(move |event| {
        if let CheckpointEvent::Resumed { depth, .. } = event {
            note.lock().unwrap().get_or_insert(depth);
        }
    });
    let reports = run_together(checkers, &mut Rng::with_seed(0)).into_iter().collect::<Result<Vec<_>, _>>();
    Ok((reports?.swap_remove(0), *depth.lock().unwrap()))
}

/// The checkpoints of process 1, oldest first.
fn parts(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory.join("process-1")).unwrap().map(|entry| entry.unwrap().path());
    let mut parts: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "checkpoint")).collect();
    parts.sort();
    parts
}

#[test]
fn a_cluster_that_is_stopped_again_and_again_ends_as_one_unbroken_process_does() {
    let (mut cancelled, mut resumed) = (0, 0);
    for_random_searches(0..12, |search, model, random| {
        let report = search.run().unwrap();
        let is_live = |kind| matches!(kind, PropertyKind::Recoverable | PropertyKind::Eventually);
        let safety = report.properties().iter().filter(|property| !is_live(property.kind()));
        let search = search.properties(safety.map(|property| property.name()));
        let (directory, unbroken, members) = (tempdir().unwrap(), search.run().unwrap(), random.usize(2..=3));
        for _ in 0..3 {
            let (fuse, calls, mut checkers) = (Arc::clone(model), random.i64(0..100), vec![search.clone(); members]);
            let light = move |_| fuse.calls_left.store(calls, Relaxed);
            checkers[1] = search.clone().cancel_on(Arc::clone(&model.cancel)).on_checkpoint(light);
            if random.u8(..4) == 0 {
                checkers[0] = search.clone().checkpoint_every(Duration::ZERO);
            }
            let (report, depth) = sitting(checkers, directory.path()).unwrap();
            assert!(unbroken.levels().starts_with(report.levels()));
            cancelled += usize::from(report.limit() == Some(Limit::Cancelled));
            resumed += usize::from(depth.is_some_and(|depth| depth <= unbroken.depth()));
            model.calls_left.store(-1, Relaxed);
            model.cancel.store(false, Relaxed);
        }
        let (report, _) = sitting(vec![search; members], directory.path()).unwrap();
        assert_eq!(without_measurements(&report), without_measurements(&unbroken));
    });
    assert!(cancelled > 5 && resumed > 5, "too tame: {cancelled} cancelled, {resumed} resumed");
}

#[test]
fn a_part_that_is_missing_or_damaged_sends_every_member_back_to_the_checkpoint_before() {
    let search = large_model().checker().keep_going(true);
    let unbroken = without_measurements(&search.run().unwrap());
    let harms: [fn(&Path, Vec<u8>); 3] = [
        |path, _| fs::remove_file(path).unwrap(),
        |path, bytes| fs::write(path, &bytes[..30]).unwrap(),
        |path, bytes| fs::write(path, &bytes[..bytes.len() - 1]).unwrap(),
    ];
    for harm in harms {
        let directory = tempdir().unwrap();
        for depth in [1, 3, 3] {
            let (report, _) = sitting(vec![search.clone().max_depth(depth); 2], directory.path()).unwrap();
            assert_eq!((report.limit(), report.depth()), (Some(Limit::Depth), depth));
        }
        let newest = &parts(directory.path())[1];
        harm(newest, fs::read(newest).unwrap());
        let (report, depth) = sitting(vec![search.clone(); 2], directory.path()).unwrap();
        assert_eq!((without_measurements(&report), depth), (unbroken.clone(), Some(2)));
    }
}

#[test]
fn the_last_whole_checkpoint_outlives_any_number_that_one_member_fails_to_save() {
    let (search, directory) = (large_model().checker().keep_going(true), tempdir().unwrap());
    let _ = sitting(vec![search.clone().max_depth(1); 2], directory.path()).unwrap();
    let (eager, draft) =
        (search.clone().checkpoint_every(Duration::ZERO), directory.path().join("process-1/statepack.draft"));
    let blocked = draft.clone();
    let unable = eager.clone().on_checkpoint(move |_| _ = fs::create_dir(&blocked));
    let (report, _) = sitting(vec![eager, unable], directory.path()).unwrap();
    assert_eq!(report.warnings(), ["process 1 could not save its part of the last checkpoint"]);

    fs::remove_dir(draft).unwrap();
    let (report, depth) = sitting(vec![search.clone(); 2], directory.path()).unwrap();
    assert_eq!((without_measurements(&report), depth), (without_measurements(&search.run().unwrap()), Some(2)));
}

#[test]
fn a_member_that_has_no_room_to_load_its_part_stops_all() {
    let resumed_without_room = |search: Check| {
        let directory = tempdir().unwrap();
        let (saved, _) = sitting(vec![search.clone().max_depth(3); 2], directory.path()).unwrap();
        sitting(vec![search.clone(), search.max_memory(100)], directory.path()).map(|(report, _)| (report, saved))
    };
    let search = large_model().checker().keep_going(true);
    let (report, saved) = resumed_without_room(search.clone().properties([""; 0])).unwrap();
    assert_eq!((report.limit(), report.states()), (Some(Limit::Memory), saved.states()));
    // Its properties have witnesses by that depth, whose traces have no room either.
    assert_eq!(resumed_without_room(search).err(), Some(Error::NoMemoryForTrace));
}

#[test]
fn another_number_of_members_or_parts_of_two_runs_are_refused() {
    let (search, directories) = (large_model().checker().keep_going(true), [(); 2].map(|()| tempdir().unwrap()));
    let [ours, theirs] = [0, 1].map(|k| directories[k].path());
    for directory in [ours, theirs] {
        let _ = sitting(vec![search.clone().max_depth(2); 2], directory).unwrap();
    }
    let refusal = |members| sitting(vec![search.clone(); members], ours).err().unwrap().to_string();
    assert!(refusal(3).contains("in process 0 of 2, and is now counters in process 0 of 3"), "{}", refusal(3));
    let alone = search.clone().checkpoint(ours).resume(true).run().err().unwrap().to_string();
    assert!(alone.ends_with("was counters in process 0 of 2, and is now counters"), "{alone}");

    fs::copy(&parts(theirs)[0], &parts(ours)[0]).unwrap();
    assert!(refusal(2).contains("no checkpoint has a sound part on every process"));
    fs::remove_file(&parts(ours)[0]).unwrap();
    assert!(refusal(2).contains("(process 0 has depth 3, process 1 has nothing)"));
}
