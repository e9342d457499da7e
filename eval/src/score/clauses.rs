//! A learner that reads the clauses of rules: logistic regression on sparse features.

use std::collections::{BTreeSet, HashMap};

use super::forms::Forms;
use crate::base::{Error, Random};
use crate::models::{Rules, tokens};
use crate::sets::without_synonyms;
use crate::task::{Mode, Task};

const EPOCHS: usize = 50;
/// How much a task's error counts against the squares of the weights. Most features are noise, so it is small.
const TRUST: f64 = 0.03;

/// The features that each task has, as columns in ascending order, each as often as it occurs. Without guarded rules,
/// they are its prompt's lines.
pub(super) fn features(tasks: &[&Task]) -> Result<Vec<Vec<usize>>, Error> {
    let mut columns = HashMap::new();
    let row = |task: &&Task| {
        let features = match task.generated() {
            Some(generated) => of_machine(&generated.record.machine),
            None => task.prompt(Mode::Rules)?.lines().map(|line| line.trim().to_owned()).collect(),
        };
        let column = |feature| {
            let unseen = columns.len();
            *columns.entry(feature).or_insert(unseen)
        };
        let mut row = Vec::from_iter(features.into_iter().map(column));
        row.sort_unstable();
        Ok(row)
    };
    tasks.iter().map(row).collect()
}

/// Learns from tasks' features and labels, and gives a way to guess whether another task is violated.
///
/// The best weights are the sum of the tasks, each times `TRUST` and its error. A step moves one task's share towards that.
pub(super) fn learned(known: Vec<(&[usize], bool)>) -> impl Fn(&[usize]) -> bool + use<> {
    let columns = known.iter().filter_map(|(row, _)| row.last()).max().map_or(0, |last| last + 1);
    let (mut weights, mut tasks) = (vec![0.0; columns], Vec::from_iter(known.into_iter().map(|task| (task, 0.0))));
    let score = |weights: &[f64], row: &[usize]| row.iter().filter_map(|&column| weights.get(column)).sum::<f64>();
    let random = &mut Random::named("clauses");
    for _ in 0..EPOCHS {
        random.shuffle(&mut tasks);
        for ((row, label), share) in &mut tasks {
            let error = f64::from(*label) - 1.0 / (1.0 + (-score(&weights, row)).exp());
            let squares: usize = row.chunk_by(usize::eq).map(|copies| copies.len().pow(2)).sum();
            let step = (TRUST * error - *share) / (1.0 + TRUST * squares as f64 / 4.0);
            *share += step;
            row.iter().for_each(|&column| weights[column] += step);
        }
    }
    move |row| score(&weights, row) > 0.0
}

/// Each clause with its names, alone and in its rule. Then each clause's form, with how it and its rule meet the property.
fn of_machine(machine: &Rules) -> Vec<String> {
    let (forms, property) = (Forms::new(machine), &machine.property);
    let folded = |text: &str| Vec::from_iter(tokens(text).into_iter().map(without_synonyms)).join(" ");
    let mut places = HashMap::new();
    for (part, text) in property.whenever.split(" and ").map(|it| ("if", it)).chain([("then", &*property.require)]) {
        let place = |(position, field)| (field, format!("{position} in {part} {}", forms.clause(text)));
        places.extend(forms.fields(text).into_iter().enumerate().map(place));
    }
    let mut features = vec![folded(&property.whenever), folded(&property.require)];
    for rule in &machine.rules {
        let clauses = || rule.when.iter().chain(&rule.then);
        let named = BTreeSet::from_iter(clauses().flat_map(|it| forms.fields(it)).filter(|it| places.contains_key(it)));
        let is_set = |field: &str| rule.then.iter().any(|assignment| assignment.split(' ').next() == Some(field));
        let contacts = Vec::from_iter(named.iter().map(|field| (&places[field], is_set(field))));
        let (name, set) = (folded(&rule.name), contacts.iter().filter(|contact| contact.1).count());
        for clause in clauses() {
            let (text, form) = (folded(clause), forms.clause(clause));
            let own = Vec::from_iter(forms.fields(clause).iter().map(|field| places.get(field)));
            features.extend(contacts.iter().map(|contact| format!("{form} beside {contact:?}")));
            features.extend([format!("{form} at {own:?}"), format!("{form} sets {set} of {}", named.len())]);
            features.extend([format!("{name}: {text}"), text]);
        }
    }
    features
}
