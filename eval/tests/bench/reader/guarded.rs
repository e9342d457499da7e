//! The rules of a generated prompt, read by splitting their text.

use std::collections::{HashMap, VecDeque};

use protocol_bench::{Mode, Task};
use serde_json::{Map, Value};

use super::line_after;

type Formula = Box<dyn Fn(&[i64]) -> i64>;
type Operation = fn(i64, i64) -> i64;

/// From the loosest. The rightmost `-` is looked for after `+`, which keeps `a - b + c` and `a + b - c` right.
const OPERATORS: [(&str, Operation); 13] = [
    (", ", i64::max),
    (" implies ", |a, b| (a == 0 || b != 0).into()),
    (" or ", |a, b| (a != 0 || b != 0).into()),
    (" and ", |a, b| (a != 0 && b != 0).into()),
    (" == ", |a, b| (a == b).into()),
    (" != ", |a, b| (a != b).into()),
    (" <= ", |a, b| (a <= b).into()),
    (" >= ", |a, b| (a >= b).into()),
    (" < ", |a, b| (a < b).into()),
    (" > ", |a, b| (a > b).into()),
    (" + ", |a, b| a + b),
    (" - ", |a, b| a - b),
    (" % ", i64::rem_euclid),
];

fn formula(text: &str, names: &[&String]) -> Formula {
    let is_outermost = |at: usize| text[..at].matches('(').count() == text[..at].matches(')').count();
    for (sign, operation) in OPERATORS {
        if let Some((at, _)) = text.rmatch_indices(sign).find(|&(at, _)| is_outermost(at)) {
            let (left, right) = (formula(&text[..at], names), formula(&text[at + sign.len()..], names));
            return Box::new(move |state| operation(left(state), right(state)));
        }
    }
    if let Some(inner) = text.strip_prefix("max(").or(text.strip_prefix('(')) {
        return formula(&inner[..inner.len() - 1], names);
    }
    match (text.parse(), names.iter().position(|name| *name == text)) {
        (Ok(number), _) => Box::new(move |_| number),
        (_, Some(field)) => Box::new(move |state| state[field]),
        _ => panic!("cannot read {text:?}"),
    }
}

/// The prompt alone gives the task's counts and shortest trace, and its edges one by one if they are few enough to list.
pub fn assert_reads_back(task: &Task) {
    let prompt = task.prompt(Mode::Rules).unwrap();
    let start: Map<String, Value> = serde_json::from_str(line_after(&prompt, "The initial state is:")).unwrap();
    let names: Vec<_> = start.keys().collect();
    let numbers = |state: &Map<String, Value>| state.values().map(|value| value.as_i64().unwrap()).collect::<Vec<_>>();
    let condition = formula(line_after(&prompt, "Its condition on a state is:"), &names);
    let rules = prompt.lines().filter_map(|line| line.strip_prefix("rule ")).map(|line| {
        let (name, rest) = line.split_once(": when ").unwrap();
        let (when, then) = rest.split_once(" then ").unwrap();
        let assignments = then.split("; ").map(|assignment| assignment.split_once(" = ").unwrap());
        let read = |(field, value)| (names.iter().position(|name| *name == field).unwrap(), formula(value, &names));
        (name, formula(when, &names), assignments.map(read).collect::<Vec<_>>())
    });
    let rules: Vec<_> = rules.collect();

    let (mut depths, mut queue) = (HashMap::from([(numbers(&start), 0)]), VecDeque::from([numbers(&start)]));
    let (mut edges, mut shortest) = (Vec::new(), None);
    while let Some(state) = queue.pop_front() {
        let depth = depths[&state];
        shortest = shortest.or((condition(&state) == 0).then_some(depth));
        for (name, _, assignments) in rules.iter().filter(|(_, when, _)| when(&state) != 0) {
            let mut next = state.clone();
            assignments.iter().for_each(|(field, value)| next[*field] = value(&state));
            depths.entry(next.clone()).or_insert_with(|| {
                queue.push_back(next.clone());
                depth + 1
            });
            edges.push((state.clone(), *name, next));
        }
    }
    assert_eq!(task.states(), Ok(depths.len() as u64), "{prompt}");
    assert_eq!(task.transitions(), Ok(edges.len() as u64), "{prompt}");
    assert_eq!(shortest, task.counterexample().map(|states| states.len() - 1), "{prompt}");
    assert!(rules.iter().all(|(name, ..)| edges.iter().any(|edge| edge.1 == *name)), "a rule never fires: {prompt}");
    if edges.len() < 5_000 {
        let listed = task.edges().unwrap();
        assert!(listed.iter().map(|edge| (numbers(&edge.from), edge.label.as_str(), numbers(&edge.to))).eq(edges));
    }
}
