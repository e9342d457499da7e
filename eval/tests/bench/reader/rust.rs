//! The Rust in the prompts of the two fixed sets, run by `prompt-interpreter`.

use std::collections::{HashMap, HashSet, VecDeque};

use prompt_interpreter::{Data, Program};
use protocol_bench::{Mode, Task};
use serde_json::{Value, json};
use statepack::AnyState;

use super::line_after;
use crate::{TASKS, WIRELESS, task};

/// Their flaws open graphs of millions of states, so each has an ignored test, which `.ci/checks/25-vast` runs.
const VAST: [&str; 3] = ["block_ack:6", "rlc_wide:4", "rlc_delayed:4"];

/// A prompt beside the model that it should describe.
struct Reading<'a> {
    task: &'a Task,
    program: Program,
    start: AnyState,
    known: HashMap<AnyState, Data>,
}

impl<'a> Reading<'a> {
    fn new(task: &'a Task, prompt: &str) -> Self {
        let program = Program::new(prompt.split("```").nth(1).unwrap().trim_start_matches("rust"));
        let start = task.model().initial_states().unwrap().remove(0);
        let stated: Value = serde_json::from_str(line_after(prompt, "The initial state is:")).unwrap();
        assert_eq!(program.state(&stated), program.state(&json!(task.model().view(&start))), "{}", task.facts().id);
        Reading { task, program, start, known: HashMap::new() }
    }

    fn of(task: &'a Task) -> Self {
        Self::new(task, &task.prompt(Mode::Rules).unwrap())
    }

    fn read(&mut self, state: &AnyState) -> Data {
        let read = || self.program.state(&json!(self.task.model().view(state)));
        self.known.entry(state.clone()).or_insert_with(read).clone()
    }

    /// The successors of a state, if both agree on them and on the property.
    fn compare(&mut self, state: &AnyState) -> Result<Vec<AnyState>, String> {
        let (model, facts, here) = (self.task.model(), self.task.facts(), self.read(state));
        let successors: Vec<_> = model.successors(state).unwrap().into_iter().map(|(_, next)| next).collect();
        let mut expected: Vec<_> = successors.iter().map(|next| self.read(next)).collect();
        expected.sort();
        if self.program.successors(&here) != expected {
            return Err(format!("{}: the successors differ in {}", facts.id, model.view(state)));
        }
        if self.program.holds(&here) != model.satisfies(state, &facts.property).unwrap() {
            return Err(format!("{}: the property differs in {}", facts.id, model.view(state)));
        }
        Ok(successors)
    }

    /// Compares every reachable state, and says how many there are.
    fn breadth_first(&mut self) -> Result<u64, String> {
        let (mut queue, mut seen) = (VecDeque::from([self.start.clone()]), HashSet::from([self.start.clone()]));
        while let Some(state) = queue.pop_front() {
            queue.extend(self.compare(&state)?.into_iter().filter(|next| seen.insert(next.clone())));
        }
        Ok(seen.len() as u64)
    }

    /// The same on packed states, which is much faster. It counts the transitions too.
    fn packed(&self) -> Result<(u64, u64), String> {
        vast_graphs::compare(&self.program, self.task.model().name(), &self.task.facts().property)
    }
}

fn assert_whole_graphs_agree<'a>(tasks: impl Iterator<Item = &'a Task>) {
    for task in tasks {
        assert_eq!(Reading::of(task).breadth_first(), Ok(task.states().unwrap()), "{}", task.facts().id);
    }
}

#[test]
fn a_published_prompt_gives_the_whole_graph_of_its_model() {
    assert_whole_graphs_agree(TASKS.iter());
}

#[test]
fn a_safe_wireless_prompt_gives_the_whole_graph_of_its_model() {
    assert_whole_graphs_agree(WIRELESS.iter().filter(|task| !task.is_violated()));
}

#[test]
fn a_violated_wireless_prompt_gives_the_whole_graph_of_its_model() {
    assert_whole_graphs_agree(WIRELESS.iter().filter(|task| task.is_violated() && !VAST.contains(&&*task.facts().id)));
}

fn compare_packed(id: &str) -> Result<(u64, u64), String> {
    Reading::of(WIRELESS.find(id).unwrap()).packed()
}

#[test]
#[ignore = "slow"]
fn the_vast_prompt_of_block_ack_gives_the_whole_graph_of_its_model() {
    assert_eq!(compare_packed(VAST[0]), Ok((1_988_796, 16_384_632)));
}

#[test]
#[ignore = "slow"]
fn the_vast_prompt_of_a_wide_rlc_window_gives_the_whole_graph_of_its_model() {
    assert_eq!(compare_packed(VAST[1]), Ok((135_024_128, 763_227_072)));
}

#[test]
#[ignore = "slow"]
fn the_vast_prompt_of_a_delaying_rlc_channel_gives_the_whole_graph_of_its_model() {
    assert_eq!(compare_packed(VAST[2]), Ok((179_868_960, 1_122_957_696)));
}

#[test]
fn the_packed_comparison_reaches_all_that_the_checker_does() {
    let rlc = WIRELESS.find("rlc_fixed:4").unwrap();
    assert_eq!(Reading::of(rlc).packed(), Ok((rlc.states().unwrap(), rlc.transitions().unwrap())));
}

fn drifted<'a>(task: &'a Task, right: &str, wrong: &str) -> Reading<'a> {
    let prompt = task.prompt(Mode::Rules).unwrap();
    assert!(prompt.contains(right), "{prompt}");
    Reading::new(task, &prompt.replacen(right, wrong, 1))
}

#[test]
fn a_drift_in_a_guard_an_assignment_or_the_property_is_caught() {
    let drifts = [
        ("covered > self.outstanding()", "covered >= self.outstanding()", "successors"),
        // This one shows only once the numbers wrap.
        ("(self.rx_next + 1) % (2 * SPACE)", "self.rx_next + 1", "successors"),
        // The rule no longer names a field that the model's rule reads.
        ("self.outstanding() < WINDOW && ", "", "successors"),
        ("sdu) < WINDOW", "sdu) < 1", "property"),
    ];
    for (right, wrong, what) in drifts {
        let mut reading = drifted(WIRELESS.find("rlc_fixed:4").unwrap(), right, wrong);
        assert!(reading.breadth_first().unwrap_err().contains(what), "{wrong}");
        assert!(reading.packed().unwrap_err().contains(what), "{wrong}");
    }
    let mut krack = drifted(task(crate::KRACK), "!self.nonce_reused", "true");
    assert!(krack.breadth_first().unwrap_err().contains("property"));
}
