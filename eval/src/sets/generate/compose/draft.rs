//! A machine whose clauses each have alternatives, and the conditions that a property may be made of.

use crate::base::Random;
use crate::models::{Counter, Rule, Rules, tokens};

#[derive(Clone, Debug, Default)]
pub(in crate::sets::generate) struct Draft {
    pub fields: Vec<Counter>,
    /// Sentences that say what is modelled, and what the fields mean.
    pub notes: Vec<String>,
    rules: Vec<String>,
    choices: Vec<Choice>,
    /// What a property may assume, each as `field comparison field-or-number`.
    pub premises: Vec<String>,
    pub demands: Vec<Demand>,
}

/// What a property may require, in the same form as a premise, and the name that the property then has.
#[derive(Clone, Debug)]
pub(in crate::sets::generate) struct Demand {
    pub name: String,
    pub condition: String,
}

/// A place in a rule, and the clauses that may stand there. An empty option leaves the place empty.
#[derive(Clone, Debug)]
struct Choice {
    rule: usize,
    is_guard: bool,
    options: Vec<String>,
    taken: usize,
}

/// Another option for one choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::sets::generate) struct Edit {
    choice: usize,
    option: usize,
    pub rule: usize,
}

impl Draft {
    /// The machine, with no property yet.
    pub fn machine(&self, edit: Option<Edit>) -> Rules {
        let rules = (0..self.rules.len()).map(|rule| self.written(rule, edit)).collect();
        let mut machine = Rules { fields: self.fields.clone(), rules, ..Rules::default() };
        (machine.property.name, machine.property.whenever, machine.property.require) =
            ("undecided".to_owned(), "1".to_owned(), "1".to_owned());
        machine
    }

    /// One rule of the machine.
    pub fn written(&self, number: usize, edit: Option<Edit>) -> Rule {
        let mut rule = Rule { name: self.rules[number].clone(), when: Vec::new(), then: Vec::new() };
        for (position, choice) in self.choices.iter().enumerate().filter(|(_, choice)| choice.rule == number) {
            let option = edit.filter(|edit| edit.choice == position).map_or(choice.taken, |edit| edit.option);
            let clauses = if choice.is_guard { &mut rule.when } else { &mut rule.then };
            for clause in choice.options[option].split('&').map(str::trim) {
                if !clause.is_empty() && !clauses.iter().any(|earlier| earlier == clause) {
                    clauses.push(clause.to_owned());
                }
            }
        }
        // A machine's rule needs a guard. Only the tick can lack one, and it has no effect while no timer runs.
        if rule.when.is_empty() {
            let running = rule.then.iter().map(|assignment| format!("{} > 0", tokens(assignment)[0]));
            rule.when.push(running.collect::<Vec<_>>().join(" or "));
        }
        rule
    }

    /// Every option that was not taken.
    pub fn edits(&self) -> Vec<Edit> {
        let others = self.choices.iter().enumerate().flat_map(|(choice, Choice { rule, options, taken, .. })| {
            (0..options.len()).filter(move |option| option != taken).map(move |option| Edit {
                choice,
                option,
                rule: *rule,
            })
        });
        others.collect()
    }

    /// The fields that a text names, as a bit for each.
    pub fn fields_in(&self, text: &str) -> u64 {
        let position = |word| self.fields.iter().position(|field| field.name == word);
        text.split([' ', '(', ')', ',']).filter_map(position).fold(0, |fields, at| fields | 1 << at)
    }

    /// The fields that an edit's rule names, before the edit or after it.
    pub fn fields_around(&self, edit: Edit) -> u64 {
        let added = self.fields_in(&self.choices[edit.choice].options[edit.option]);
        let choices = self.choices.iter().filter(|choice| choice.rule == edit.rule);
        choices.fold(added, |fields, choice| fields | self.fields_in(&choice.options[choice.taken]))
    }

    pub(super) fn rule_name(&self, rule: usize) -> &str {
        &self.rules[rule]
    }

    /// Adds a field that starts at 0. None if the name is taken, which means that the part is already there.
    pub(super) fn field(&mut self, name: String, max: u8) -> Option<String> {
        let is_new = self.fields.iter().all(|field| field.name != name);
        is_new.then(|| self.fields.push(Counter { name: name.clone(), max, initial: 0 }))?;
        Some(name)
    }

    /// Adds a rule, with clauses as [`extend`](Self::extend) takes them, and gives its number.
    pub(super) fn rule(&mut self, name: String, clauses: &str, random: &mut Random) -> usize {
        self.rules.push(name);
        self.extend(self.rules.len() - 1, clauses, random);
        self.rules.len() - 1
    }

    /// Adds `guards -> assignments` to a rule. `;` parts the choices, `|` the options of a choice, and `&` the clauses
    /// of an option. The first option is the careful one, and is taken two times in three.
    pub(super) fn extend(&mut self, rule: usize, clauses: &str, random: &mut Random) {
        let (guards, assignments) = clauses.split_once("->").expect("an arrow parts guards from assignments");
        for (side, is_guard) in [(guards, true), (assignments, false)] {
            for choice in side.split(';') {
                let options: Vec<String> = choice.split('|').map(|option| option.trim().to_owned()).collect();
                let is_careful = options.len() == 1 || random.below(3) > 0;
                let taken = if is_careful { 0 } else { 1 + random.below(options.len() - 1) };
                self.choices.push(Choice { rule, is_guard, options, taken });
            }
        }
    }

    /// Adds premises, parted by `;`.
    pub(super) fn may_assume(&mut self, conditions: &str) {
        self.premises.extend(conditions.split(';').map(|condition| condition.trim().to_owned()));
    }

    /// Adds demands of one name, parted by `;`.
    pub(super) fn may_demand(&mut self, name: &str, conditions: &str) {
        let demand = |condition: &str| Demand { name: name.to_owned(), condition: condition.trim().to_owned() };
        self.demands.extend(conditions.split(';').map(demand));
    }
}
