//! Reads `rules` prompts back with code that the product does not share, and compares the graphs.

mod guarded;
mod rust;

use std::collections::BTreeSet;

use protocol_bench::Mode;
use serde_json::json;

pub use guarded::assert_reads_back;

use crate::{TASKS, WIRELESS};

fn line_after<'a>(prompt: &'a str, heading: &str) -> &'a str {
    prompt.split_once(heading).unwrap().1.lines().nth(1).unwrap()
}

#[test]
fn the_code_in_a_prompt_never_hints_at_the_verdict() {
    let hints = "repair fixed flaw bug naive premature early reinstall krack cve vanhoef await_ awaits_ delays expires \
                 wnm_sleep // sometimes";
    for task in TASKS.iter().chain(WIRELESS.iter()) {
        let prompt = task.prompt(Mode::Rules).unwrap().to_lowercase();
        let found: Vec<_> = hints.split(' ').filter(|hint| prompt.contains(hint)).collect();
        assert!(found.is_empty() && !prompt.contains(&task.facts().id), "{} says {found:?}", task.facts().id);
    }
}

#[test]
fn every_wireless_family_has_both_verdicts_and_no_other_model_is_left_out() {
    let catalogue = statepack_protocols::catalogue();
    let has_source = |name: &String| statepack_protocols::source(catalogue.find(name).unwrap().name()).is_some();
    let smallest = catalogue.entries().iter().filter_map(|it| Some(format!("{}:{}", it.name(), it.sizes().first()?)));
    let ids = WIRELESS.iter().map(|task| task.facts().id.clone());
    assert_eq!(smallest.filter(has_source).collect::<BTreeSet<_>>(), ids.collect());
    for task in WIRELESS.iter() {
        assert!(
            WIRELESS.iter().any(|other| other.family() == task.family() && other.is_violated() != task.is_violated())
        );
        assert_eq!(task.twin_holds(), task.is_violated().then_some(true));
    }
}

#[test]
fn a_trace_may_list_a_set_or_a_bag_in_any_order_but_not_a_queue() {
    let replays_reversed = |id: &str, field: &str| {
        let task = WIRELESS.find(id).unwrap();
        let mut trace = json!(task.counterexample());
        trace.as_array_mut().unwrap().iter_mut().for_each(|it| it["state"][field].as_array_mut().unwrap().reverse());
        assert_ne!(trace, json!(task.counterexample()));
        task.replay(&trace).unwrap().valid
    };
    assert!(replays_reversed("four_way:4", "requests"));
    assert!(!replays_reversed("rlc_wide:4", "pdus"));
}
