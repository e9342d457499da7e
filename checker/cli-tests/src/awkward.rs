//! A machine whose every name would be syntax in some format.

use statepack::{Machine, PropertyKind, Value};

const MARKUP: &str = "</script><img src=x onerror=\"document.title='run'\"> &amp; ]]> \\l \"q\" #35; %%{a}%% **b** `c` [d](e) |;\n\u{1b}[2J";

pub struct Awkward;

impl Machine for Awkward {
    fn initial(&self) -> Vec<u64> {
        vec![0]
    }

    fn rules(&self) -> Vec<String> {
        vec![format!("rule {MARKUP}"), "end".into()]
    }

    fn step(&self, rule: usize, state: u64) -> Option<u64> {
        (state == rule as u64).then_some(state + 1)
    }

    fn properties(&self) -> Vec<(String, PropertyKind)> {
        vec![(format!("property {MARKUP}"), PropertyKind::Terminal)]
    }

    fn holds(&self, _: usize, _: u64) -> bool {
        false
    }

    fn view(&self, state: u64) -> Value {
        Value::Record(vec![(format!("field {MARKUP}"), Value::Variant(format!("{state} {MARKUP}"), None))])
    }
}
