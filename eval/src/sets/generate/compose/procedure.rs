//! A sequence of messages, as the rules of the parties that send and receive them.
//!
//! The first sender runs the procedure a few times, and numbers the runs from 1. A message field holds the number of
//! its run, or 0. A party takes its steps in order, and its state is how many it has taken in this run.

use super::draft::Draft;
use super::families::Family;
use crate::base::Random;

/// How many selections of a family's messages are tried.
const SELECTIONS: usize = 100;

#[derive(Clone, Debug)]
pub(in crate::sets::generate) struct Procedure {
    pub draft: Draft,
    /// How many parts it has been given.
    pub parts: usize,
    pub(super) family: &'static Family,
    pub(super) runs: u8,
    pub(super) messages: Vec<Message>,
    pub(super) steps: Vec<Step>,
    /// The steps at which parties install their assets.
    pub(super) installs: Vec<Step>,
    /// The rule that lets time pass, once there is a timer.
    pub(super) tick: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Message {
    pub name: &'static str,
    pub sent: Step,
    pub received: Step,
    pub is_lossy: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Step {
    /// Its position among all steps, which is also the number of its rule.
    pub rule: usize,
    pub party: &'static str,
    /// The party's state before it and after it.
    pub before: u8,
    pub after: u8,
    pub receives: Option<&'static str>,
}

impl Procedure {
    /// A procedure of this many messages, with no parts yet. Each step may heed so many other messages. None if
    /// the family seems to have none.
    pub fn draw(
        family: &'static Family,
        messages: usize,
        runs: u8,
        heeded: usize,
        random: &mut Random,
    ) -> Option<Self> {
        let (steps, messages) = arranged(&some_messages(family, messages, random)?, random);
        let (draft, installs) = (Draft::default(), Vec::new());
        let mut procedure = Procedure { draft, parts: 0, family, runs, messages, steps, installs, tick: None };
        procedure.declare();
        for step in procedure.steps.clone() {
            procedure.write(step, random);
            (0..heeded).for_each(|_| procedure.heed_another_message(step, random));
        }
        procedure.describe();
        for message in 0..procedure.messages.len() {
            if random.below(5) < if procedure.messages[message].is_over_the_air() { 3 } else { 1 } {
                procedure.make_lossy(message, random);
            }
        }
        Some(procedure)
    }

    /// The field with the number of the run that a party is in.
    pub(super) fn number(&self, party: &str) -> String {
        format!("{party}_{}", self.family.number)
    }

    pub(super) fn asset(&self, party: &str) -> String {
        format!("{party}_{}", self.family.asset)
    }

    /// The number of a step's run, as its rule can read it.
    pub(super) fn run_at(&self, step: Step) -> String {
        match (step.before, step.receives) {
            (0, None) => format!("{} + 1", self.number(step.party)),
            (0, Some(message)) => message.to_owned(),
            _ => self.number(step.party),
        }
    }

    pub(super) fn parties(&self) -> Vec<&'static str> {
        self.steps.iter().filter(|step| step.before == 0).map(|step| step.party).collect()
    }

    /// One of the steps that pass a test.
    pub(super) fn some_step(&self, random: &mut Random, test: impl Fn(&Step) -> bool) -> Option<Step> {
        let passing: Vec<_> = self.steps.iter().copied().filter(test).collect();
        (!passing.is_empty()).then(|| *random.pick(&passing))
    }

    /// The position of one of the messages that pass a test.
    pub(super) fn some_message(&self, random: &mut Random, test: impl Fn(&Message) -> bool) -> Option<usize> {
        let passing: Vec<_> = (0..self.messages.len()).filter(|&at| test(&self.messages[at])).collect();
        (!passing.is_empty()).then(|| *random.pick(&passing))
    }

    pub(super) fn make_lossy(&mut self, message: usize, random: &mut Random) {
        let Message { name, received, is_lossy, .. } = self.messages[message];
        self.messages[message].is_lossy = true;
        let number = self.number(received.party);
        match random.below(4) {
            _ if is_lossy => return,
            0 => {
                let stale = if received.before == 0 { ["<=", "<"] } else { ["<", "!="] };
                let guard = stale.map(|comparison| format!("{name} {comparison} {number}")).join("|");
                self.draft.rule(format!("discard_{name}"), &format!("{name} > 0; {guard} -> {name} = 0"), random)
            }
            _ => self.draft.rule(format!("lose_{name}"), &format!("{name} > 0 -> {name} = 0"), random),
        };
    }

    fn declare(&mut self) {
        let parties = self.parties();
        for (position, party) in parties.iter().enumerate() {
            let last = self.steps.iter().filter(|step| step.party == *party).count() as u8 - 1;
            if last > 0 {
                self.draft.field(format!("{party}_state"), last);
                (0..=last).for_each(|state| self.draft.may_assume(&format!("{party}_state == {state}")));
                self.draft.may_demand(&format!("{party}_engaged"), &format!("{party}_state > 0"));
                self.draft.may_demand(&format!("{party}_idle"), &format!("{party}_state == 0"));
                for state in (1..=last).filter(|_| last > 1) {
                    self.draft.may_demand(&format!("{party}_in_step"), &format!("{party}_state != {state}"));
                    let comparison = if state == 1 { ">=" } else { "<" };
                    self.draft.may_assume(&format!("{party}_state {comparison} {state}"));
                }
            }
            let number = self.number(party);
            self.draft.field(number.clone(), self.runs);
            (1..=self.runs).for_each(|run| self.draft.may_assume(&format!("{number} == {run}")));
            for earlier in &parties[..position] {
                let (name, other) = (self.family.number, self.number(earlier));
                self.draft.may_assume(&format!("{number} == {other}; {number} < {other}"));
                self.draft.may_demand(&format!("same_{name}"), &format!("{number} == {other}"));
                self.draft.may_demand(&format!("{party}_not_ahead"), &format!("{number} <= {other}"));
                self.draft.may_demand(&format!("{party}_not_behind"), &format!("{number} >= {other}"));
                self.draft.may_demand(&format!("{party}_keeps_up"), &format!("{other} <= {number} + 1"));
            }
        }
        for Message { name, sent, received, .. } in self.messages.clone() {
            let (sender, receiver) = (self.number(sent.party), self.number(received.party));
            self.draft.field(name.to_owned(), self.runs);
            self.draft.may_assume(&format!("{name} > 0; {name} == 0"));
            self.draft.may_assume(&format!("{name} == {receiver}; {name} > {receiver}; {name} == {sender}"));
            self.draft.may_demand(&format!("no_{name}"), &format!("{name} == 0"));
            self.draft.may_demand(&format!("{name}_in_flight"), &format!("{name} > 0"));
            self.draft
                .may_demand(&format!("{name}_in_window"), &format!("{name} <= {receiver} + 1; {sender} <= {name} + 1"));
            self.draft.may_demand(&format!("{name}_current"), &format!("{name} == {sender}; {name} >= {receiver}"));
            self.draft.may_demand(&format!("{name}_expected"), &format!("{name} <= {receiver}"));
        }
    }

    fn write(&mut self, step: Step, random: &mut Random) {
        let Step { rule, party, before, after, receives } = step;
        let (state, number, run) = (format!("{party}_state"), self.number(party), self.run_at(step));
        let sent: Vec<_> = self.messages.iter().filter(|it| it.sent.rule == rule).map(|it| it.name).collect();
        let name = receives.map_or_else(|| format!("{party}_send_{}", sent[0]), |name| format!("{party}_take_{name}"));
        let order = match (before, after, receives) {
            (0, 0, _) => "->".to_owned(),
            (0, _, Some(_)) if random.below(3) == 0 => format!("| {state} == 0 -> {state} = 1"),
            (0, _, _) => format!("{state} == 0 | -> {state} = 1"),
            (_, _, None) if before == 1 => format!("{state} == 1 -> {state} = {after}"),
            (_, _, None) => format!("{state} == {before} | {state} > 0 -> {state} = {after}"),
            _ => {
                let early = if before > 1 { format!("| {state} > 0") } else { String::new() };
                format!(
                    "{state} == {before} | {state} == {before} or {state} == {after} {early} | -> {state} = {after}"
                )
            }
        };
        self.draft.rule(name, &order, random);
        let check = match (before, receives) {
            (0, None) => format!("{number} < {} -> {number} = {run}", self.runs),
            (_, None) => "->".to_owned(),
            (0, Some(it)) => format!(
                "{it} > {number} | {it} > 0 & {it} >= {number} | {it} > 0 & {it} != {number} | {it} == {number} + 1 \
                 -> {number} = {it}; {it} = 0 |"
            ),
            (_, Some(it)) => format!(
                "{it} > 0; {it} == {number} | {it} >= {number} | {it} <= {number} | {it} % 2 == {number} % 2 | \
                 -> {it} = 0 |"
            ),
        };
        self.draft.extend(rule, &check, random);
        for message in sent {
            let echo = receives.filter(|_| before > 0).map(|it| format!("| {message} = {it}")).unwrap_or_default();
            // A sender waits for its last copy to leave the channel, or replaces it.
            let room = if random.coin() { format!("{message} == 0 |") } else { format!("| {message} == 0") };
            self.draft.extend(rule, &format!("{room} -> {message} = {run} {echo}"), random);
        }
    }

    /// A step may wait for another of its party's messages to leave the channel, compare it, or flush it.
    fn heed_another_message(&mut self, step: Step, random: &mut Random) {
        let is_other = |it: &Message| {
            let ends = [it.sent, it.received];
            !ends.contains(&step) && ends.iter().any(|end| end.party == step.party)
        };
        let Some(other) = self.some_message(random, is_other) else { return };
        let (other, number) = (self.messages[other].name, self.number(step.party));
        let own = step.receives.filter(|_| random.coin()).unwrap_or(&number);
        let mut options = match random.below(3) {
            0 => vec![format!("{other} = 0")],
            _ => ["<", "<=", "!="]
                .map(|it| format!("{other} {it} {own}"))
                .into_iter()
                .chain([format!("{other} == 0")])
                .collect(),
        };
        random.shuffle(&mut options);
        options.truncate(2);
        let is_guard = options.len() > 1;
        // The first option is the likeliest, and most often it is to do nothing.
        options.insert(usize::from(random.below(4) == 0), String::new());
        let options = options.join("|");
        self.draft.extend(step.rule, &if is_guard { format!("{options} ->") } else { format!("-> {options}") }, random);
    }

    /// Says what the messages are, and what each value of a party's state means.
    fn describe(&mut self) {
        let Family { topic, number, .. } = self.family;
        let route = |it: &Message| format!("{} ({} to {})", it.name, it.sent.party, it.received.party);
        let routes = Vec::from_iter(self.messages.iter().map(route)).join(", ");
        let (first, runs) = (self.steps[0].party, self.runs);
        self.draft.notes.push(format!(
            "A procedure with some of the messages of {topic}: {routes}. {first} starts it again and again, and numbers \
             the runs from 1 to {runs}. A message's field holds the number that it carries, or 0 when none is in flight. \
             A party's _{number} field holds the number of the run that it is in."
        ));
        for party in self.parties() {
            let steps = self.steps.iter().filter(|step| step.party == party && step.after > 0);
            let value = |step: &Step| format!("{} after {}", step.after, self.draft.rule_name(step.rule));
            let values = Vec::from_iter(steps.map(value)).join(", ");
            if !values.is_empty() {
                self.draft.notes.push(format!("{party}_state is {values}, and 0 between runs."));
            }
        }
    }
}

impl Message {
    pub fn is_over_the_air(&self) -> bool {
        self.sent.is_mobile() || self.received.is_mobile()
    }
}

impl Step {
    pub fn is_mobile(&self) -> bool {
        matches!(self.party, "ue" | "sta")
    }
}

/// Some of a family's messages in their order, such that each later sender has taken part, and the first is answered.
fn some_messages(family: &Family, count: usize, random: &mut Random) -> Option<Vec<[&'static str; 3]>> {
    let words =
        |message: &'static str| Vec::from_iter(message.split(' ')).try_into().expect("a message has three words");
    let flow: Vec<[&str; 3]> = family.flow.split(", ").map(words).collect();
    (0..SELECTIONS).find_map(|_| {
        let mut positions = Vec::from_iter(0..flow.len());
        random.shuffle(&mut positions);
        positions[..count].sort_unstable();
        let chosen: Vec<_> = positions[..count].iter().map(|&at| flow[at]).collect();
        let is_caused = |at: usize| chosen[..at].iter().any(|earlier| earlier[1..].contains(&chosen[at][1]));
        let is_answered = chosen[count / 2..].iter().any(|message| message[2] == chosen[0][1]);
        ((1..count).all(is_caused) && is_answered).then_some(chosen)
    })
}

/// A step for each message that is received. A message is sent in its sender's latest step, or in one of its own.
fn arranged(chosen: &[[&'static str; 3]], random: &mut Random) -> (Vec<Step>, Vec<Message>) {
    let (mut steps, mut links) = (Vec::<Step>::new(), Vec::<[usize; 2]>::new());
    let add = |steps: &mut Vec<Step>, party, receives| {
        let before = steps.iter().filter(|step| step.party == party).count() as u8;
        if let Some(previous) = steps.iter_mut().rfind(|step| step.party == party) {
            previous.after = before;
        }
        steps.push(Step { rule: steps.len(), party, before, after: 0, receives });
        steps.len() - 1
    };
    for &[name, sender, receiver] in chosen {
        let latest = steps.iter().rposition(|step| step.party == sender);
        let shared =
            latest.filter(|&step| random.below(5) < if links.iter().any(|link| link[0] == step) { 2 } else { 4 });
        let sent = shared.unwrap_or_else(|| add(&mut steps, sender, None));
        links.push([sent, add(&mut steps, receiver, Some(name))]);
    }
    let message = |(&[name, ..], [sent, received]): (&[&'static str; 3], [usize; 2])| Message {
        name,
        sent: steps[sent],
        received: steps[received],
        is_lossy: false,
    };
    let messages = chosen.iter().zip(links).map(message).collect();
    (steps, messages)
}
