//! Ways for a message to arrive late, twice or out of order.

use crate::base::Random;
use crate::sets::generate::compose::procedure::{Message, Procedure};

/// A message may take a slower path, so that a later copy passes it.
pub(super) fn detour(procedure: &mut Procedure, random: &mut Random) -> Option<()> {
    let Message { name, sent, .. } = *random.pick(&procedure.messages);
    let (sender, draft) = (procedure.number(sent.party), &mut procedure.draft);
    let held = draft.field(format!("delayed_{name}"), procedure.runs)?;
    draft.notes.push(format!("{held} holds a {name} that takes a slower path, or 0."));
    draft.rule(format!("delay_{name}"), &format!("{name} > 0; {held} == 0 -> {held} = {name}; {name} = 0 |"), random);
    let clauses = format!(
        "{held} > 0; {name} == 0 |; {held} + 1 >= {sender} | {held} == {sender} | -> {name} = {held}; {held} = 0"
    );
    draft.rule(format!("forward_{name}"), &clauses, random);
    draft.may_assume(&format!("{held} == 0"));
    Some(())
}

/// An attacker records a message on the air. It replays it, or passes it off as another.
pub(super) fn attacker(procedure: &mut Procedure, random: &mut Random) -> Option<()> {
    let name = procedure.messages[procedure.some_message(random, Message::is_over_the_air)?].name;
    let other = procedure.messages[procedure.some_message(random, Message::is_over_the_air)?].name;
    let (draft, sent) = (&mut procedure.draft, if random.below(3) == 0 { other } else { name });
    let copy = draft.field(format!("recorded_{name}"), procedure.runs)?;
    draft.notes.push(format!("{copy} holds an attacker's copy of {name}, or 0."));
    let clauses = format!("{name} > 0 & {copy} == 0 | {name} > {copy} -> {copy} = {name}; | {name} = 0");
    draft.rule(format!("attacker_record_{name}"), &clauses, random);
    let verb = if sent == name { "replay" } else { "forge" };
    let clauses = format!("{copy} > 0; {sent} == 0 | -> {sent} = {copy}; {copy} = 0 |");
    draft.rule(format!("attacker_{verb}_{sent}"), &clauses, random);
    Some(())
}
