//! The Rust in the prompts of the two fixed sets, compiled and compared with each model state by state.

mod graph;
mod program;
// Only `rustc` uses it. It is a module here so that it is formatted and linted.
#[expect(dead_code)]
mod runtime;

use protocol_bench::{Mode, Task};
use serde_json::{Map, Value};

use super::line_after;
use crate::{TASKS, WIRELESS};
use graph::Graph;
use program::Program;

/// Their flaws open graphs of 2 to 180 million states, so only a sample is compared. Each differs in one constant or
/// rule from a repaired task that is compared whole.
const SAMPLED: [&str; 3] = ["block_ack:6", "rlc_wide:4", "rlc_delayed:4"];

#[test]
fn a_compiled_prompt_has_the_graph_and_the_verdict_of_its_model() {
    let tasks: Vec<&Task> = TASKS.iter().chain(WIRELESS.iter()).collect();
    let prompts: Vec<_> = tasks.iter().map(|task| task.prompt(Mode::Rules).unwrap()).collect();
    let program = Program::compile("released", &prompts);
    for (number, task) in tasks.into_iter().enumerate() {
        let id = task.facts().id.as_str();
        let start: Map<String, Value> =
            serde_json::from_str(line_after(&prompts[number], "The initial state is:")).unwrap();
        assert_eq!(start, task.initial_state(), "{id}");
        let graph = if SAMPLED.contains(&id) { Graph::sample(task) } else { Graph::whole(task) };
        assert_eq!(graph.has_violation, task.is_violated(), "{id}");
        program.compare(number, &graph.text).unwrap_or_else(|difference| panic!("{id}: {difference}"));
    }
}

#[test]
fn an_error_planted_in_a_prompt_is_caught_even_by_a_sample() {
    let errors = [
        ("covered > self.outstanding()", "covered >= self.outstanding()", "the successors differ"),
        // This one shows only once the numbers wrap.
        ("(self.rx_next + 1) % (2 * SPACE)", "self.rx_next + 1", "the successors differ"),
        ("self.outstanding() < WINDOW && ", "", "the successors differ"),
        ("#[range(0..WINDOW)] offset", "#[range(1..WINDOW)] offset", "the successors differ"),
        ("sdu) < WINDOW", "sdu) <= 2 * SPACE", "the property differs"),
        ("#[range(0..2*SPACE)]", "#[range(0..SPACE)]", "the range leaves out"),
    ];
    let task = WIRELESS.find("rlc_wide:4").unwrap();
    let prompt = task.prompt(Mode::Rules).unwrap();
    let program = Program::compile("planted", &errors.map(|(right, wrong, _)| prompt.replacen(right, wrong, 1)));
    let graph = Graph::sample(task);
    for (number, (_, wrong, message)) in errors.into_iter().enumerate() {
        let difference = program.compare(number, &graph.text).expect_err(wrong);
        assert!(difference.contains(message), "{wrong}: {difference}");
    }
}
