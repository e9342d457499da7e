//! `check` and `models`, as processes.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::{KRACK, command};

fn run(arguments: &str) -> (i32, String, String) {
    command::run(&Vec::from_iter(arguments.split(' ')), "")
}

#[test]
fn a_trace_shows_each_rule_and_what_it_changed() {
    let (status, text, errors) = run(&format!("check {KRACK}"));
    assert_eq!((status, errors.as_str()), (1, ""));
    let last_step = text.split_once("ReinstallPTK_msg3retx\n").expect(&text).1;
    let changes: Vec<_> = last_step.lines().take(2).map(str::trim).collect();
    assert_eq!(changes, ["tx_nonce: 1 -> 0", "nonce_reused: false -> true"]);
}

#[test]
fn json_has_the_counts_and_the_trace() {
    let report: Value = serde_json::from_str(&run(&format!("check {KRACK} --json --keep-going")).1).unwrap();
    assert_eq!([&report["model"], &report["verdict"]], [KRACK, "violated"]);
    assert_eq!([&report["states"], &report["transitions"], &report["depth"]], [7, 11, 5]);
    let start = json!({"label": null, "state": {"ptk_installed": false, "tx_nonce": 0, "nonce_reused": false}});
    assert_eq!(report["properties"][0]["trace"][0], start);
}

#[test]
fn the_exit_status_is_the_verdict() {
    for (limit, status) in [("--threads 2", 0), ("--max-states 100", 3), ("--max-depth 2", 3), ("--max-memory 1KiB", 3)]
    {
        assert_eq!(run(&format!("check kanban:2 {limit}")).0, status, "{limit}");
    }
}

#[test]
fn a_slip_exits_2_and_suggests_the_nearest() {
    let slips = [
        ("check kanbam:2", "`kanban:2`"),
        ("check kanban:11", "`kanban:10`"),
        ("check kanban:2 --thread 1", "--threads"),
    ];
    for (arguments, suggestion) in slips {
        let (status, text, errors) = run(arguments);
        assert!(status == 2 && text.is_empty() && errors.contains(suggestion), "{arguments}: {errors}");
    }
}

#[test]
fn models_lists_names_and_sizes() {
    let (status, text, _) = run("models");
    assert!(status == 0 && text.contains(KRACK) && text.contains("1-10"), "{text}");
}

#[test]
fn a_closed_pipe_changes_nothing() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_protocol-bench"));
    let output = command.args(["check", KRACK]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), vec![]));
}
