//! The flags of the command and the formats of the benchmark. `.ci/update-snapshots` accepts a change.

#[path = "../../../.ci/snapshots/shape.rs"]
mod shape;

use std::fs;

use serde_json::{Value, json};
use shape::{assert_snapshot, shape};

use crate::command::{printed, run, scratch};
use crate::{FILS, KRACK, XN};

#[test]
fn the_commands_and_their_flags_are_those_in_the_snapshot() {
    let overview = run(&["-h"], "").1;
    let commands = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = commands.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let pages = names.map(|name| format!("\n# {name}\n{}", run(&[name, "-h"], "").1));
    assert_snapshot("flags.txt", &(overview.clone() + &pages.collect::<String>()));
}

#[test]
fn the_json_of_each_command_has_the_keys_in_the_snapshot() {
    let folder = scratch("snapshots");
    let [replies, tasks] = ["replies.json", "tasks.jsonl"].map(|name| folder.join(name).to_str().unwrap().to_owned());
    let broken = json!({"violated": true, "trace": [[0, 0, 0], [1, 1, 1]]});
    let right = &printed(&["run", "bfs", "-o", "-"])[XN];
    let weak = json!({"violated": false, "invariant": "state <= 2 and not data"});
    let entries = json!({KRACK: broken, XN: right, FILS: ["{\"viol", ""], "3gpp_rrc_state_machine": weak});
    fs::write(&replies, entries.to_string()).unwrap();
    // One half of this pair is small enough to list its transitions, and the other is not.
    run(&["generate", "--seed", "7", "--count", "2", "--difficulty", "easy", "-o", &tasks], "");

    let rows = |text: String| text.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>();
    let states = [".state", ".next", ".initial_state", "transitions[].from", "transitions[].to"];
    let scores =
        [printed(&["score-completions", &replies, "--json"]), printed(&["run", "bfs", "--json", "--tasks", &tasks])];
    let shapes = [
        shape("info --json", [printed(&["info", "--json"])], &[]),
        shape("export", rows(run(&["export", "-o", "-"], "").1), &states),
        shape("generate", rows(fs::read_to_string(&tasks).unwrap()), &states),
        shape("run -o, for each task", [right.clone()], &states),
        shape("run, score and score-completions --json", scores, &states),
        shape("compare --json", [printed(&["compare", &replies, &replies, "--json"])], &["$.first", "$.second"]),
    ];
    assert_snapshot("bench-json.txt", &shapes.concat());
}
