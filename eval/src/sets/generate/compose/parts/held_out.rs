//! The parts that only the held-out families have.

use crate::base::Random;
use crate::sets::generate::compose::procedure::{Message, Procedure};

/// A device dozes between runs and hears nothing, until a beacon tells it that a message waits.
pub(super) fn sleep(procedure: &mut Procedure, random: &mut Random) -> Option<()> {
    let at = procedure.some_message(random, |message| message.received.is_mobile())?;
    let Message { name, received, .. } = procedure.messages[at];
    let (party, deleting, draft) = (received.party, procedure.deleting(received.party), &mut procedure.draft);
    let (asleep, beacon) = (draft.field(format!("{party}_asleep"), 1)?, draft.field("beacon".to_owned(), 1)?);
    draft.notes.push(format!("{asleep} is 1 while {party} dozes, and {beacon} is 1 once it is told to wake."));
    for step in procedure.steps.iter().filter(|step| step.party == party) {
        draft.extend(step.rule, &format!("{asleep} == 0 ->"), random);
    }
    let idle = if received.before + received.after > 0 { format!("{party}_state == 0 |") } else { String::new() };
    let clauses = format!("{asleep} == 0; {idle}; {name} == 0 | -> {asleep} = 1; {beacon} = 0 |; {deleting}");
    draft.rule(format!("{party}_doze"), &clauses, random);
    draft.rule("send_beacon".to_owned(), &format!("{name} > 0; {asleep} == 1 | -> {beacon} = 1"), random);
    draft.rule(
        format!("{party}_wake"),
        &format!("{asleep} == 1; {beacon} == 1 -> {asleep} = 0; {beacon} = 0 |"),
        random,
    );
    draft.rule(format!("age_out_{name}"), &format!("{name} > 0; {asleep} == 1; {beacon} == 0 | -> {name} = 0"), random);
    draft.may_assume(&format!("{asleep} == 1; {beacon} == 1"));
    draft.may_demand(&format!("{party}_awake"), &format!("{asleep} == 0"));
    Some(())
}

/// A party restarts once, and goes back to the run whose number it last saved.
pub(super) fn restart(procedure: &mut Procedure, random: &mut Random) -> Option<()> {
    let saving = procedure.some_step(random, |step| step.before + step.after > 0)?;
    let (party, run) = (saving.party, procedure.run_at(saving));
    let (number, deleting, draft) = (procedure.number(party), procedure.deleting(party), &mut procedure.draft);
    let saved = draft.field(format!("{party}_saved"), procedure.runs)?;
    let restarts = draft.field(format!("{party}_restarts"), 1)?;
    draft.notes.push(format!("{saved} holds the number that {party} last saved, and {restarts} counts its restarts."));
    draft.extend(saving.rule, &format!("-> {saved} = {run}"), random);
    let clauses = format!(
        "{restarts} == 0; {number} > 0; | {number} == {saved} \
         -> {restarts} = 1; {party}_state = 0 |; {number} = {saved} | {number} = 0 |; {deleting}"
    );
    draft.rule(format!("{party}_restart"), &clauses, random);
    draft.may_assume(&format!("{restarts} == 0; {restarts} == 1"));
    draft.may_demand("progress_saved", &format!("{saved} == {number}; {saved} <= {number}"));
    Some(())
}

/// One step takes a unit of a quota. A later step gives it back, and so does an audit that finds it unused.
pub(super) fn quota(procedure: &mut Procedure, random: &mut Random) -> Option<()> {
    let taking = procedure.some_step(random, |step| step.after > 0)?;
    let giving = procedure.some_step(random, |step| step.rule > taking.rule)?;
    let (party, most, pending) = (taking.party, random.within(1..=3), random.pick(&procedure.messages).name);
    let draft = &mut procedure.draft;
    let used = draft.field(format!("{party}_admitted"), most)?;
    draft.notes.push(format!("{used} counts the units of a quota that are in use."));
    draft.extend(taking.rule, &format!("{used} < {most} -> {used} = {used} + 1"), random);
    draft.extend(giving.rule, &format!("{used} > 0 | -> {used} = max({used} - 1, 0) | {used} = 0"), random);
    let clauses =
        format!("{used} > 0; {party}_state == 0 |; {pending} == 0 | -> {used} = {used} - 1; | {party}_state = 0");
    draft.rule(format!("{party}_audit"), &clauses, random);
    draft.may_assume(&format!("{used} == 0; {used} == {most}"));
    draft.may_demand("quota_held", &format!("{used} > 0"));
    draft.may_demand("quota_left", &format!("{used} < {most}"));
    Some(())
}
