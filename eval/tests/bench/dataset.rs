use std::collections::HashSet;

use protocol_bench::{Facts, Field, Label, Mode, Task, TaskSet};
use serde_json::json;
use statepack::{AnyModel, Machine, PropertyKind};

use crate::{KRACK, TASKS, XN, task};

#[test]
fn the_committed_file_is_the_export() {
    let committed = include_str!("../../../data/protocol_bench.jsonl");
    assert!(TASKS.export(Mode::Model).unwrap() == committed, "run `cargo run -- export -o data/protocol_bench.jsonl`");
}

#[test]
fn a_row_has_the_21_fields_in_order() {
    let fields = "id standards_body spec_clause property prompt_mode prompt state_machine label violated citation \
                  known_finding has_fixed_twin fixed_twin_holds n_state_fields n_reachable_states n_transitions \
                  state_fields initial_state transitions counterexample counterexample_length";
    for task in TASKS.iter() {
        let row = json!(task.row(Mode::Spec).unwrap());
        assert!(row.as_object().unwrap().keys().eq(fields.split(' ')));
        assert_eq!(row["prompt_mode"], "spec");
    }
}

#[test]
fn two_tasks_are_violated_their_traces_replay_and_their_twins_hold() {
    let violated = TASKS.iter().filter(|task| task.label() != Label::ProvenSafe);
    let found: Vec<_> = violated.map(|task| (task.facts().id.as_str(), task.label(), task.twin_holds())).collect();
    assert_eq!(
        found,
        [(KRACK, Label::KnownCounterexample, Some(true)), (XN, Label::CandidateCounterexample, Some(true))]
    );
    for (id, length) in [(KRACK, 4), (XN, 3)] {
        assert_eq!(task(id).replay(&json!(task(id).counterexample())).unwrap().length, Some(length));
    }
}

#[test]
fn labels_counts_and_trace_lengths_agree_with_a_plain_exhaustive_search() {
    assert_eq!(TASKS.iter().len(), 15);
    for task in TASKS.iter() {
        let model = task.model();
        let mut level = model.initial_states().unwrap();
        let mut seen: HashSet<_> = level.iter().cloned().collect();
        let (mut edges, mut length, mut shortest) = (0, 1, None);
        while !level.is_empty() {
            if level.iter().any(|state| !model.satisfies(state, &task.facts().property).unwrap()) {
                shortest.get_or_insert(length);
            }
            level = level.iter().flat_map(|state| model.successors(state).unwrap()).map(|(_, next)| next).collect();
            edges += level.len();
            level.retain(|next| seen.insert(next.clone()));
            length += 1;
        }
        assert_eq!(task.counterexample().map(<[_]>::len), shortest);
        assert_eq!(task.label() == Label::ProvenSafe, shortest.is_none());
        assert_eq!((task.states().unwrap(), task.transitions().unwrap()), (seen.len() as u64, edges as u64));
        assert_eq!(task.edges().unwrap().len(), edges);
    }
}

/// Counts up to `last`, and faults on the way if that needs more than 16 bits.
struct Counter {
    last: u64,
}

impl Machine for Counter {
    fn initial(&self) -> Vec<u64> {
        vec![0]
    }
    fn rules(&self) -> Vec<String> {
        vec!["tick".into(), "double".into(), "double_and_tick".into()]
    }
    fn step(&self, rule: usize, count: u64) -> Option<u64> {
        Some([count + 1, 2 * count, 2 * count + 1][rule]).filter(|&next| next <= self.last)
    }
    fn properties(&self) -> Vec<(String, PropertyKind)> {
        vec![("never".into(), PropertyKind::Always), ("small".into(), PropertyKind::Always)]
    }
    fn holds(&self, property: usize, count: u64) -> bool {
        property == 1 && count < 3
    }
    fn bits(&self) -> u32 {
        16
    }
}

fn counter(last: u64, property: &str, field_name: &str) -> Result<Task, String> {
    let (mut facts, mut field) = (Facts::default(), Field::default());
    field.name = field_name.into();
    (facts.id, facts.property, facts.fields) = ("counter".into(), property.into(), vec![field]);
    Task::new(facts, AnyModel::of_machine(Counter { last }).unwrap()).map_err(|error| error.to_string())
}

#[test]
fn any_model_makes_a_task_that_is_judged_by_its_one_property() {
    let safe = counter(2, "small", "state").unwrap();
    assert_eq!(safe.label(), Label::ProvenSafe);
    let twin = counter(3, "small", "state").unwrap();
    assert_eq!(safe.clone().with_twin(twin.model()).unwrap().twin_holds(), Some(false));
    let large = counter(60_000, "small", "state").unwrap();
    assert_eq!((large.label(), large.states().unwrap()), (Label::CandidateCounterexample, 60_001));
    assert!(large.replay(&json!([[0], [1], [2], [4]])).unwrap().valid);
    assert!(large.edges().unwrap_err().to_string().contains("too many to list"));
    assert!(TaskSet::new(vec![safe, large]).unwrap_err().to_string().contains("two tasks have this id"));
}

#[test]
fn a_model_that_faults_or_does_not_fit_its_facts_makes_no_task() {
    assert!(counter(70_000, "small", "state").unwrap_err().contains("the model faults"));
    assert!(counter(2, "tiny", "state").unwrap_err().contains("no `always` property named `tiny`"));
    assert!(counter(2, "small", "count").unwrap_err().contains("the model's fields, [\"state\"]"));
}
