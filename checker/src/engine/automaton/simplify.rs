//! Makes an automaton smaller without changing the runs that it accepts.

use std::collections::HashMap;

use super::{Automaton, State, Transition};

pub(super) fn simplified(mut automaton: Automaton) -> Automaton {
    let reach = find_components(&mut automaton);
    let can_accept =
        |from: usize| (reach[from].iter().zip(&automaton.states)).any(|(&is, to)| is && to.component.is_some());
    let (is_useful, mut numbers) = (|state: usize| (state == 0 || reach[0][state]) && can_accept(state), 0..);
    let useful: Vec<_> = (0..reach.len()).map(|state| is_useful(state).then(|| numbers.next())?).collect();
    automaton.states = renumbered(automaton.states, &useful);
    let classes = bisimilar(&automaton.states);
    automaton.states = renumbered(automaton.states, &classes);
    find_components(&mut automaton);
    automaton
}

/// Sets the component of each state. Returns whether a path of one or more edges leads from each state to each.
fn find_components(Automaton { states, all_marks, recurring }: &mut Automaton) -> Vec<Vec<bool>> {
    let targets =
        |state: &State| state.transitions.chunk_by(|a, b| a.to == b.to).map(|parallel| parallel[0].to).collect();
    let targets: Vec<Vec<usize>> = states.iter().map(targets).collect();
    let reach_from = |start: usize| {
        let (mut is_reached, mut stack) = (vec![false; targets.len()], vec![start]);
        while let Some(state) = stack.pop() {
            stack.extend(targets[state].iter().filter(|&&to| !std::mem::replace(&mut is_reached[to], true)));
        }
        is_reached
    };
    let reach: Vec<_> = (0..states.len()).map(reach_from).collect();
    let first_of_cycle = |a: usize| (0..=a).find(|&b| reach[a][b] && reach[b][a]);
    let components: Vec<_> = (0..states.len()).map(first_of_cycle).collect();
    let mut marks = vec![recurring.iter().fold(0, |marks, (mark, _)| marks | mark); states.len()];
    for (state, &component) in states.iter().zip(&components) {
        let Some(first) = component else { continue };
        state.transitions.iter().filter(|it| components[it.to] == component).for_each(|it| marks[first] |= it.marks);
    }
    for (state, component) in states.iter_mut().zip(components) {
        state.component = component.filter(|&first| marks[first] == *all_marks);
    }
    reach
}

/// A class for each state, numbered by first members. The states of one have the same edges to the same classes.
fn bisimilar(states: &[State]) -> Vec<Option<usize>> {
    let mut classes = vec![Some(0); states.len()];
    loop {
        let mut numbers = HashMap::new();
        let class = |(state, &old): (&State, &Option<usize>)| {
            let fresh = numbers.len();
            Some(*numbers.entry((old, redirected(&state.transitions, &classes))).or_insert(fresh))
        };
        let finer: Vec<_> = states.iter().zip(&classes).map(class).collect();
        if finer == classes {
            return classes;
        }
        classes = finer;
    }
}

/// Keeps the first state with each new number. Those must first appear in rising order.
fn renumbered(states: Vec<State>, numbers: &[Option<usize>]) -> Vec<State> {
    let mut kept = Vec::new();
    for (state, &number) in states.into_iter().zip(numbers) {
        if number == Some(kept.len()) {
            kept.push(State { transitions: redirected(&state.transitions, numbers), ..state });
        }
    }
    kept
}

fn redirected(transitions: &[Transition], numbers: &[Option<usize>]) -> Vec<Transition> {
    let mut transitions: Vec<_> =
        transitions.iter().filter_map(|it| Some(Transition { to: numbers[it.to]?, ..*it })).collect();
    transitions.sort_unstable();
    transitions.dedup();
    transitions
}
