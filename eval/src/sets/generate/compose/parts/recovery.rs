//! What a party does when the message that it waits for does not come.

use crate::base::Random;
use crate::sets::generate::compose::procedure::{Message, Procedure, Step};

/// A party gives up a run when its timer runs out.
pub(super) fn timer(procedure: &mut Procedure, random: &mut Random) -> Option<()> {
    let Step { rule, party, before, .. } = waiting(procedure, random)?;
    let start = procedure.some_step(random, |step| step.party == party && step.before < before)?;
    let timer = procedure.start_timer(format!("{party}_timer"), start, random)?;
    procedure.draft.extend(rule, &format!("{timer} > 0 | -> {timer} = 0 |"), random);
    let (state, deleting) = (format!("{party}_state"), procedure.deleting(party));
    let wider = if before > 1 { format!("| {state} > 0") } else { String::new() };
    let clauses = format!("{state} == {before} {wider}; {timer} == 0 -> {state} = 0; {deleting}");
    procedure.draft.rule(format!("{party}_time_out"), &clauses, random);
    Some(())
}

/// A party sends a message again, a few times, and then gives up. Its peer may answer again.
pub(super) fn retry(procedure: &mut Procedure, random: &mut Random) -> Option<()> {
    let at = procedure.some_message(random, |message| message.sent.after > 0)?;
    let Message { name, sent: Step { rule, party, after, .. }, received, .. } = procedure.messages[at];
    let (most, number, deleting) = (random.within(1..=2), procedure.number(party), procedure.deleting(party));
    let retries = procedure.draft.field(format!("{party}_retries"), most)?;
    let (state, draft) = (format!("{party}_state"), &mut procedure.draft);
    draft.notes.push(format!("{retries} counts the times that {party} has resent {name}."));
    draft.extend(rule, &format!("-> {retries} = 0 |"), random);
    let again = format!("{name} = {number}; {retries} = {retries} + 1");
    let clauses =
        format!("{state} == {after} | {state} != 0 | {number} > 0; {name} == 0 |; {retries} < {most} -> {again}");
    draft.rule(format!("{party}_resend_{name}"), &clauses, random);
    let clauses = format!("{state} == {after}; {retries} == {most}; | {name} == 0 -> {state} = 0; {deleting}");
    draft.rule(format!("{party}_give_up"), &clauses, random);
    draft.may_assume(&format!("{retries} == 0; {retries} > 0"));
    if let Some(answer) = procedure.some_message(random, |message| message.sent == received).filter(|_| random.coin()) {
        let (answer, peer) = (procedure.messages[answer].name, procedure.number(received.party));
        let clauses = format!(
            "{name} > 0; {name} == {peer} | {name} <= {peer} -> {answer} = {name} | {answer} = {peer}; {name} = 0"
        );
        procedure.draft.rule(format!("{}_repeat_{answer}", received.party), &clauses, random);
    }
    procedure.make_lossy(at, random);
    Some(())
}

/// A party calls a run off, and tells another.
pub(super) fn cancel(procedure: &mut Procedure, random: &mut Random) -> Option<()> {
    let Step { party, before, .. } = waiting(procedure, random)?;
    let peer = procedure.some_step(random, |step| step.party != party && step.before > 0)?.party;
    let cancel = procedure.draft.field(procedure.family.cancel.to_owned(), procedure.runs)?;
    let (state, number, deleting) = (format!("{party}_state"), procedure.number(party), procedure.deleting(party));
    procedure.draft.notes.push(format!("{cancel} ({party} to {peer}) is a message that calls a run off."));
    let clauses = format!("{state} == {before}; {cancel} == 0 | -> {state} = 0; {cancel} = {number}; {deleting}");
    procedure.draft.rule(format!("{party}_send_{cancel}"), &clauses, random);
    let (number, deleting) = (procedure.number(peer), procedure.deleting(peer));
    let clauses = format!(
        "{cancel} > 0; {cancel} == {number} | {cancel} >= {number} | {cancel} <= {number} | \
         -> {peer}_state = 0; {cancel} = 0 |; {deleting}"
    );
    procedure.draft.rule(format!("{peer}_take_{cancel}"), &clauses, random);
    procedure.draft.may_assume(&format!("{cancel} == 0; {cancel} > 0"));
    Some(())
}

/// A step that a party waits for in the middle of a run.
fn waiting(procedure: &Procedure, random: &mut Random) -> Option<Step> {
    procedure.some_step(random, |step| step.before > 0 && step.receives.is_some())
}

impl Procedure {
    /// Adds a timer that a step starts. All timers run down together, and some message arrives within a tick.
    pub(super) fn start_timer(&mut self, name: String, start: Step, random: &mut Random) -> Option<String> {
        let ticks = random.within(1..=2);
        let timer = self.draft.field(name, ticks)?;
        self.draft.notes.push(format!("{timer} holds the ticks that are left."));
        let shorter = if ticks > 1 { format!("| {timer} = 1") } else { String::new() };
        self.draft.extend(start.rule, &format!("-> {timer} = {ticks} {shorter}"), random);
        let tick = *self.tick.get_or_insert_with(|| self.draft.rule("tick".to_owned(), "->", random));
        let prompt = random.pick(&self.messages).name;
        self.draft.extend(tick, &format!("{prompt} == 0 | -> {timer} = max({timer} - 1, 0)"), random);
        self.draft.may_assume(&format!("{timer} == 0; {timer} > 0"));
        Some(timer)
    }
}
