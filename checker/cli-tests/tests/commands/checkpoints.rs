//! Checkpoints of real processes, which are killed, signalled and refused room on the disk.

use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use serde_json::Value as Json;
use tempfile::tempdir;

use super::{command, run};

/// Eight counters have C(8 + 7, 8) ways to add up to at most seven, and there is one flag.
const SEARCH: &str = "check counters:8 --json --max-depth 7";
const STATES: u64 = 2 * 6435;

fn saving(directory: &Path) -> String {
    format!("--checkpoint {} --resume", directory.display())
}

fn without_measurements(mut report: Json) -> Json {
    report.as_object_mut().unwrap().retain(|key, _| key != "seconds" && key != "peak_memory");
    report
}

fn newest(directory: &Path) -> Option<String> {
    let names = std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(".checkpoint")).max()
}

/// Starts a search, and waits until it has saved once more or has ended.
fn start_and_wait_for_a_checkpoint(arguments: &str, directory: &Path) -> Child {
    let before = newest(directory);
    let mut child = command(&format!("{arguments} {}", saving(directory))).spawn().unwrap();
    while newest(directory) == before && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    child
}

#[test]
fn a_search_that_is_killed_again_and_again_ends_with_the_report_of_an_unbroken_one() {
    let directory = tempdir().unwrap();
    for round in 0..12 {
        let arguments = format!("{SEARCH} --checkpoint-every 0s --threads {}", 1 + round % 3);
        let mut child = start_and_wait_for_a_checkpoint(&arguments, directory.path());
        std::thread::sleep(Duration::from_millis(3 * round));
        child.kill().unwrap();
        let errors = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
        assert!(!errors.contains("warning") && !errors.contains("error"), "{errors}");
    }
    let ran = run(&format!("{SEARCH} {}", saving(directory.path())));
    assert!(ran.err.starts_with("note: resumed at depth"), "{}", ran.err);
    assert_eq!(ran.json()["states"], STATES);
    assert_eq!(without_measurements(ran.json()), without_measurements(run(SEARCH).json()));
}

#[test]
fn ctrl_c_and_a_request_to_terminate_save_the_search() {
    let directory = tempdir().unwrap();
    for signal in ["INT", "TERM"] {
        let child = start_and_wait_for_a_checkpoint(
            "check counters:8 --json --checkpoint-every 50ms --timeout 60s",
            directory.path(),
        );
        assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
        let output = child.wait_with_output().unwrap();
        let report: Json = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), &report["limit"]), (Some(3), &"cancelled".into()));
        assert!(String::from_utf8_lossy(&output.stderr).ends_with("Run again with --resume to go on\n"));
        let resumed = run(&format!("check counters:8 --json --timeout 0s {}", saving(directory.path())));
        assert_eq!(resumed.json()["levels"], report["levels"]);
    }
}

#[test]
fn a_full_disk_is_reported_and_the_last_good_checkpoint_survives() {
    let directory = tempdir().unwrap();
    assert_eq!(run(&format!("check counters:8 --max-depth 2 {}", saving(directory.path()))).status, 3);
    let (good, arguments) = (newest(directory.path()), format!("{SEARCH} {}", saving(directory.path())));
    let script = format!("trap '' XFSZ; ulimit -f 16; exec \"$0\" {arguments}");
    let output = Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_own-crate")]).output().unwrap();
    let report: Json = serde_json::from_slice(&output.stdout).unwrap();
    let warning = report["warnings"][0].as_str().unwrap();
    assert!(warning.starts_with("no checkpoint was saved") && warning.ends_with("go on from depth 3"), "{warning}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("warning: no checkpoint was saved"));
    assert_eq!((newest(directory.path()), directory.path().join("statepack.draft").exists()), (good, false));
    assert_eq!(without_measurements(run(&arguments).json()), without_measurements(run(SEARCH).json()));
}

#[test]
fn a_misuse_of_checkpoints_exits_with_two_and_names_the_cause() {
    let directory = tempdir().unwrap();
    let first = run(&format!("check transfer {}", saving(directory.path())));
    assert_eq!((first.status, &*first.err), (1, "note: no checkpoint is saved, so the search starts afresh\n"));
    for (arguments, cause) in [
        (format!("check transfer_fixed {}", saving(directory.path())), "the model was Transfer<false>"),
        (format!("check transfer --checkpoint {}", directory.path().display()), "it holds a saved search"),
        (format!("explore transfer {}", saving(directory.path())), "`explore` keeps no checkpoints"),
        ("check transfer --resume".into(), "--checkpoint <DIR>"),
    ] {
        let ran = run(&arguments);
        assert!(ran.status == 2 && ran.out.is_empty() && ran.err.contains(cause), "{}", ran.err);
    }
}
