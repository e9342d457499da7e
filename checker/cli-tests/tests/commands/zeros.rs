//! A machine that hides its zeros.

use statepack::machine::{Step, WideMachine};
use statepack::{AnyModel, PropertyKind, Value};

/// Its one state has a field that is true and one that is false.
struct Flags;

impl WideMachine for Flags {
    fn bits(&self) -> usize {
        1
    }

    fn initial(&self) -> Vec<Vec<u64>> {
        vec![vec![0]]
    }

    fn rules(&self) -> Vec<String> {
        vec!["never".into()]
    }

    fn step(&self, _: usize, _: &[u64]) -> Step {
        Step::Disabled
    }

    fn properties(&self) -> Vec<(String, PropertyKind)> {
        vec![("broken".into(), PropertyKind::Always)]
    }

    fn holds(&self, _: usize, _: &[u64]) -> bool {
        false
    }

    fn view(&self, _: &[u64]) -> Value {
        Value::Array(vec![Value::Bool(true), Value::Bool(false)])
    }

    fn hides_zeros(&self) -> bool {
        true
    }
}

#[test]
fn a_trace_leaves_out_false_as_it_does_zero() {
    let report = AnyModel::of_wide_machine(Flags).unwrap().checker().run().unwrap();
    let text = report.trace("broken").unwrap().to_string();
    assert!(text.contains("= true") && !text.contains("= false"), "{text}");
}
