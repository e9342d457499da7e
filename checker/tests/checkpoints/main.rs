//! Checkpoints as files: what is refused, what survives damage, and what every later release must still open.

#[cfg(feature = "cluster")]
mod cluster;
mod damage;
mod frozen;
mod refusals;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use frozen::Mailroom;
use statepack::CheckpointEvent;
use statepack::prelude::*;
use tempfile::{TempDir, tempdir};

fn mailroom() -> Checker<Mailroom> {
    Checker::new().keep_going(true)
}

/// A directory with the checkpoints of a search that was stopped at each of these depths.
fn saved_at<M>(checker: &Checker<M>, depths: &[u64]) -> TempDir {
    let directory = tempdir().unwrap();
    for &depth in depths {
        let report = checker.clone().checkpoint(directory.path()).resume(true).max_depth(depth).run().unwrap();
        assert_eq!(report.depth(), depth);
    }
    directory
}

/// Oldest first.
fn checkpoints(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "checkpoint")).collect();
    paths.sort();
    paths
}

/// The report without its measurements, and each event as text.
fn resume<M>(checker: Checker<M>, directory: &Path) -> Result<(serde_json::Value, Vec<String>), String> {
    let events = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&events);
    let note = move |event: CheckpointEvent| log.lock().unwrap().push(event.to_string());
    let report = checker.checkpoint(directory).resume(true).on_checkpoint(note).run().map_err(|it| it.to_string())?;
    Ok((results(&report), events.lock().unwrap().clone()))
}

fn results<M>(report: &Report<M>) -> serde_json::Value {
    let mut json = serde_json::to_value(report).unwrap();
    json.as_object_mut().unwrap().retain(|key, _| key != "seconds" && key != "peak_memory");
    json
}

fn copy_of_fixture(name: &str) -> TempDir {
    let directory = tempdir().unwrap();
    copy_fixture(name, directory.path());
    directory
}

fn copy_fixture(name: &str, directory: &Path) {
    fs::create_dir_all(directory).unwrap();
    for path in checkpoints(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/checkpoints/fixtures").join(name)) {
        fs::copy(&path, directory.join(path.file_name().unwrap())).unwrap();
    }
}

/// The fixtures are never written again: a release that cannot open them has broken the format.
#[test]
fn checkpoints_of_version_one_resume() {
    let reduced = mailroom().symmetry(true).properties(["in_order", "full"]);
    for (name, checker) in [("liveness", mailroom()), ("symmetry", reduced)] {
        let (report, events) = resume(checker.clone(), copy_of_fixture(name).path()).unwrap();
        assert!(events[0].starts_with("resumed at depth 5") && events[1].contains("did not compare"), "{events:?}");
        assert_eq!(report, results(&checker.run().unwrap()));
    }
}

#[test]
fn resuming_with_nothing_saved_starts_afresh_and_says_so() {
    let directory = tempdir().unwrap();
    let (report, events) = resume(mailroom(), &directory.path().join("not/yet/there")).unwrap();
    assert_eq!(events[0], "no checkpoint is saved, so the search starts afresh");
    assert_eq!(report, results(&mailroom().run().unwrap()));
}

#[test]
fn a_search_that_has_ended_resumes_to_its_report_and_saves_nothing_more() {
    let directory = tempdir().unwrap();
    let (first, _) = resume(mailroom(), directory.path()).unwrap();
    let (again, events) = resume(mailroom(), directory.path()).unwrap();
    assert_eq!(again, first);
    assert!(matches!(&events[..], [only] if only.starts_with("resumed")), "{events:?}");
}

#[test]
fn two_generations_are_kept_and_no_other_file_is_touched() {
    let directory = saved_at(&mailroom(), &[1]);
    let foreign =
        ["notes.txt", "statepack-000000-depth-0.checkpoint", "statepack-1-depth-2.checkpoint", "other.checkpoint"];
    foreign.iter().for_each(|name| fs::write(directory.path().join(name), "somebody else's own words").unwrap());
    fs::write(directory.path().join("statepack.draft"), "what a killed run left").unwrap();
    for depth in 2..5 {
        resume(mailroom().max_depth(depth), directory.path()).unwrap();
    }
    for name in foreign {
        assert_eq!(fs::read_to_string(directory.path().join(name)).unwrap(), "somebody else's own words");
        fs::remove_file(directory.path().join(name)).unwrap();
    }
    let kept = ["statepack-000003-depth-4.checkpoint", "statepack-000004-depth-5.checkpoint"];
    assert_eq!(checkpoints(directory.path()), kept.map(|name| directory.path().join(name)));
}
