//! The commands, run as a user runs them. What needs a browser or Graphviz is in `browser/`.

#[cfg(unix)]
mod checkpoints;
mod cluster;
mod completions;
mod conform;
mod diagrams;
mod explore;
mod formats;
mod kinds;
#[cfg(target_os = "linux")]
mod memory;
mod nets;
mod replay;
mod simulate;
mod snapshots;
mod zeros;

use std::io::Write;
use std::process::{Child, Command, Stdio};

use serde_json::Value as Json;

struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Ran {
    fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code().unwrap(), out, err }
    }

    fn json(&self) -> Json {
        serde_json::from_str(&self.out).expect(&self.err)
    }
}

fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_own-crate"));
    command.args(arguments.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run(arguments: &str) -> Ran {
    run_on(arguments, b"")
}

fn run_on(arguments: &str, input: &[u8]) -> Ran {
    let mut child = command(arguments).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    Ran::of(child)
}

#[cfg(target_os = "linux")]
fn signal_once_busy(child: &Child, signal: &str) {
    // Processor time, in ticks, shows that the search is under way.
    let stat = || std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
    while stat().split(' ').nth(13).unwrap().parse::<u64>().unwrap() < 20 {
        assert_ne!(stat().split(' ').nth(2), Some("Z"), "it ended too soon");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_prints_the_partial_report_as_incomplete() {
    let child = command("check counters:8 --json --threads 1 --timeout 60s").spawn().unwrap();
    signal_once_busy(&child, "INT");
    let output = child.wait_with_output().unwrap();
    let report: Json = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(3), &b""[..]));
    assert_eq!([&report["verdict"], &report["limit"]], ["incomplete", "cancelled"]);
}

#[test]
fn a_report_that_cannot_be_written_is_refused_before_the_search() {
    for (flags, problem) in [
        ("--html missing/report.html", "its folder does not exist"),
        ("--junit src", "it is a folder"),
        ("--junit - --sarif -", "it is named for two reports"),
    ] {
        let ran = run(&format!("check transfer {flags}"));
        assert!(ran.status == 2 && ran.out.is_empty() && ran.err.contains(problem), "{}", ran.err);
    }
}

#[test]
fn a_profile_has_a_row_for_each_method_that_ran_and_only_if_it_is_asked_for() {
    let (usual, profiled) = (run("check transfer"), run("check transfer --profile --property debited_once"));
    assert!(usual.out.contains(" bits a state\n") && !usual.out.contains("memoised"), "{}", usual.out);
    let (_, table) = profiled.out.split_once("memoised").expect(&profiled.out);
    assert!(["the inits", "rule debit", "always debited_once"].iter().all(|row| table.contains(row)), "{table}");
    assert!(profiled.status == 1 && !table.contains("confirmed"), "{table}");
}
