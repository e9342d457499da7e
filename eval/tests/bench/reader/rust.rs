//! The Rust in the prompts of the two fixed sets, run by `prompt-interpreter`.

use std::collections::{HashMap, HashSet, VecDeque};

use prompt_interpreter::{Data, Program};
use protocol_bench::{Mode, Task};
use serde_json::{Value, json};
use statepack::AnyState;

use super::line_after;
use crate::{TASKS, WIRELESS, task};

/// Their flaws open graphs of millions of states.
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

    /// Compares up to `most` states breadth first, and says how many there were.
    fn breadth_first(&mut self, most: u64) -> Result<u64, String> {
        let (mut queue, mut seen) = (VecDeque::from([self.start.clone()]), HashSet::from([self.start.clone()]));
        for compared in 0..most {
            let Some(state) = queue.pop_front() else { return Ok(compared) };
            queue.extend(self.compare(&state)?.into_iter().filter(|next| seen.insert(next.clone())));
        }
        Ok(most)
    }

    /// Compares each state of the counterexample, and returns the last.
    fn along_counterexample(&mut self) -> AnyState {
        self.task.counterexample().unwrap()[1..].iter().fold(self.start.clone(), |state, step| {
            let mut successors = self.compare(&state).unwrap().into_iter();
            successors.find(|next| json!(self.task.model().view(next)) == json!(step.state)).unwrap()
        })
    }
}

fn assert_whole_graphs_agree<'a>(tasks: impl Iterator<Item = &'a Task>) {
    for task in tasks {
        assert_eq!(Reading::of(task).breadth_first(u64::MAX), Ok(task.states().unwrap()), "{}", task.facts().id);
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

#[test]
fn a_prompt_with_a_vast_graph_agrees_near_the_start_on_the_way_to_the_flaw_and_far_beyond_it() {
    let mut random = fastrand::Rng::with_seed(7);
    for id in VAST {
        let mut reading = Reading::of(WIRELESS.find(id).unwrap());
        assert_eq!(reading.breadth_first(5_000), Ok(5_000));
        let broken = reading.along_counterexample();
        for _ in 0..10 {
            (0..500).try_fold(broken.clone(), |state, _| random.choice(reading.compare(&state).unwrap()));
        }
    }
}

#[test]
fn a_drift_in_a_guard_an_assignment_or_the_property_is_caught() {
    let caught = |task: &Task, right: &str, wrong: &str| {
        let prompt = task.prompt(Mode::Rules).unwrap();
        assert!(prompt.contains(right), "{prompt}");
        Reading::new(task, &prompt.replacen(right, wrong, 1)).breadth_first(u64::MAX).unwrap_err()
    };
    let rlc = WIRELESS.find("rlc_fixed:4").unwrap();
    assert!(caught(rlc, "covered > self.outstanding()", "covered >= self.outstanding()").contains("successors"));
    // This one shows only once the numbers wrap.
    assert!(caught(rlc, "(self.rx_next + 1) % (2 * SPACE)", "self.rx_next + 1").contains("successors"));
    assert!(caught(rlc, "sdu) < WINDOW", "sdu) < 1").contains("property"));
    assert!(caught(task(crate::KRACK), "!self.nonce_reused", "true").contains("property"));
}
