//! Makes the nodes and edges of a drawing.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::numbering::Numbering;
use super::{Edge, Node, Role, Transitions};
use crate::api::AnyState;
use crate::base::Escaped;
use crate::cli::finding::Finding;
use crate::cli::standing::{Arrival, Standing};
use crate::cli::step::{fields, shown};
use crate::program::{Evidence, Program, Property, Scope, label};
use crate::verdict::Report;

/// An edge names this many of the instances that take it.
const MOST_LABELS: usize = 4;

pub(super) fn walk(
    program: &dyn Program,
    report: &Report<AnyState>,
    failures: &[Finding<'_>],
    max_depth: u64,
) -> (Vec<Node>, Vec<Edge>, Transitions) {
    let is_checked = |it: &&Property| it.is_constraint() || report.properties().iter().any(|own| own.name() == it.name);
    let numbering = Numbering::of_counted(program, report);
    let mut walk = Walk {
        program,
        checked: program.outline().properties.iter().filter(is_checked).collect(),
        counted: numbering.states.len(),
        numbering,
        traced: HashSet::new(),
        roles: HashMap::new(),
        edges: Vec::new(),
        transitions: Transitions::default(),
    };
    let ends: Vec<_> = failures.iter().map(|failure| walk.follow(failure, max_depth)).collect();
    let mut nodes: Vec<_> = (0..walk.numbering.states.len()).map(|number| walk.expand(number)).collect();
    for (failure, end) in failures.iter().zip(ends) {
        if let Some(end) = end {
            nodes[end].problems.extend(problem_of_the_run(failure));
        }
    }
    (nodes, walk.edges, walk.transitions)
}

struct Walk<'a> {
    program: &'a dyn Program,
    checked: Vec<&'a Property>,
    numbering: Numbering,
    /// The states below this number are the report's.
    counted: usize,
    /// The states on counterexamples.
    traced: HashSet<usize>,
    roles: HashMap<(usize, usize), Role>,
    edges: Vec<Edge>,
    transitions: Transitions,
}

impl Walk<'_> {
    /// Adds the states and steps of a counterexample. Returns its last state, unless that is too deep.
    fn follow(&mut self, failure: &Finding<'_>, max_depth: u64) -> Option<usize> {
        let (path, mut last) = (failure.trace.parts().1, None);
        for (step, state) in path.states.chunks_exact(self.program.outline().words()).enumerate() {
            let number = if step as u64 <= max_depth {
                self.numbering.add(state, step as u64)
            } else {
                self.numbering.find(state)?
            };
            if self.traced.insert(number) {
                // Of the renamings of a state, this one has the fields and labels that the counterexample shows.
                self.numbering.states[number].0 = state.to_vec();
            }
            if let Some(before) = last.replace(number) {
                let role = if path.loop_start.is_some_and(|start| step > start) { Role::Loop } else { Role::Trace };
                self.roles.entry((before, number)).and_modify(|known| *known = role.max(*known)).or_insert(role);
            }
        }
        last
    }

    /// Makes the node of a state, and adds its edges.
    fn expand(&mut self, from: usize) -> Node {
        let (program, (state, depth)) = (self.program, self.numbering.states[from].clone());
        let (is_counted, is_beyond) = (from < self.counted, !program.is_within_constraints(&state));
        let mut problems =
            self.problems(Arrival { before: None, state: &state }, |scope| depth == 0 || scope != Scope::Steps);
        let mut is_cut = false;
        let mut targets = BTreeMap::<usize, (Vec<String>, Vec<String>)>::new();
        for (instance, next) in program.moves(&state).take_while(|_| !is_beyond) {
            let label = Escaped(label(program, instance, &state)).to_string();
            let Ok(next) = next else {
                problems.push(format!("{label} faults"));
                self.transitions.faulting += u64::from(is_counted);
                continue;
            };
            let to = self.numbering.find(&next).filter(|&to| is_counted || self.roles.contains_key(&(from, to)));
            let Some(to) = to else {
                let Transitions { uncounted, cut_off, .. } = &mut self.transitions;
                *if program.is_within_constraints(&next) { uncounted } else { cut_off } += u64::from(is_counted);
                is_cut = true;
                continue;
            };
            self.transitions.drawn += u64::from(is_counted);
            let (labels, broken) = targets.entry(to).or_default();
            labels.push(label);
            for problem in self.problems(Arrival { before: Some(&state), state: &next }, |scope| scope == Scope::Steps)
            {
                broken.extend((!broken.contains(&problem)).then_some(problem));
            }
        }
        for (to, (labels, broken)) in targets {
            let labels = abridged(labels).into_iter().chain(abridged(broken).into_iter().map(|it| format!("✗ {it}")));
            let role = self.roles.get(&(from, to)).copied().unwrap_or(Role::None);
            self.edges.push(Edge { from, to, labels: labels.collect(), role });
        }
        let (fields, hides_zeros) = shown(program, fields(program, &state));
        Node { depth, fields, hides_zeros, problems: abridged(problems), is_counted, is_cut, is_beyond }
    }

    fn problems(&self, arrival: Arrival<'_>, is_asked: impl Fn(Scope) -> bool) -> Vec<String> {
        let asked = self.checked.iter().filter(|property| is_asked(property.meaning().scope));
        asked
            .filter_map(|property| match arrival.standing(self.program, property) {
                Standing::Violated => Some(format!("{} is false", Escaped(&property.name))),
                Standing::Faults => Some(format!("{} faults", Escaped(&property.name))),
                Standing::True | Standing::False | Standing::Open | Standing::Untested => None,
            })
            .collect()
    }
}

/// What to write at the end of a counterexample, if no single state shows the failure.
fn problem_of_the_run(failure: &Finding<'_>) -> Option<String> {
    let property = failure.property()?;
    let problem = match (failure.trace.loop_start(), &failure.commentary) {
        (Some(_), Some(_)) => "is false of a run that loops here",
        (Some(_), None) => "need never come true",
        (None, _) if property.kind().meaning().evidence == Evidence::Trap => "is out of reach",
        (None, _) => return None,
    };
    Some(format!("{} {problem}", Escaped(property.name())))
}

fn abridged(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_LABELS {
        let more = lines.drain(MOST_LABELS - 1..).count();
        lines.push(format!("and {more} more"));
    }
    lines
}
