//! Data that two parties exchange under their assets, while the procedure replaces those.

use crate::base::Random;
use crate::sets::generate::compose::procedure::{Procedure, Step};

/// A packet carries the number of its asset. The receiver counts packets, and one of its steps waits for them.
pub(super) fn traffic(procedure: &mut Procedure, random: &mut Random) -> Option<()> {
    let [sender, receiver] = ends(procedure, random);
    let (from, to, most) = (sender.party, receiver.party, random.within(1..=2));
    let (sending, receiving) = (procedure.asset(from), procedure.asset(to));
    let [draining, waiting] = [from, to].map(|party| procedure.some_step(random, |step| step.party == party));
    let draft = &mut procedure.draft;
    let (packet, count) =
        (draft.field("packet".to_owned(), procedure.runs)?, draft.field(format!("{to}_count"), most)?);
    draft
        .notes
        .push(format!("{packet} ({from} to {to}) carries the number in {sending}, and {count} counts those taken."));
    draft.rule(
        format!("{from}_send_packet"),
        &format!("{sending} > 0; {packet} == 0 | -> {packet} = {sending}"),
        random,
    );
    let clauses = format!(
        "{packet} > 0; {packet} == {receiving} | {packet} <= {receiving} | {packet} >= {receiving}; {count} < {most} \
         -> {count} = {count} + 1; {packet} = 0"
    );
    draft.rule(format!("{to}_take_packet"), &clauses, random);
    let clauses = format!("{packet} > 0; {packet} != {receiving} | {packet} < {receiving} | -> {packet} = 0");
    draft.rule(format!("{to}_drop_packet"), &clauses, random);
    draft.extend(receiver.rule, &format!("-> {count} = 0 |"), random);
    draft.extend(draining?.rule, &format!("{packet} == 0 | ->"), random);
    draft.extend(waiting?.rule, &format!("{receiving} == 0 or {count} == {most} | {count} < {most} | ->"), random);
    draft.may_assume(&format!("{packet} > 0; {count} > 0"));
    draft.may_demand("packet_readable", &format!("{packet} == {receiving}; {packet} <= {receiving}"));
    draft.may_demand("packet_fresh", &format!("{packet} >= {receiving}"));
    Some(())
}

/// Numbered frames in a sliding window, which starts again with each asset. One of the sender's steps waits for it.
pub(super) fn window(procedure: &mut Procedure, random: &mut Random) -> Option<()> {
    let [sender, receiver] = ends(procedure, random);
    let (from, to, size) = (sender.party, receiver.party, random.within(1..=2));
    let (sending, receiving) = (procedure.asset(from), procedure.asset(to));
    let waiting = procedure.some_step(random, |step| step.party == from)?;
    let draft = &mut procedure.draft;
    let names = ["frame".to_owned(), format!("{from}_sent"), format!("{from}_acked"), format!("{to}_received")];
    let [frame, sent, acked, received] = names.map(|name| draft.field(name, 2));
    let (frame, sent, acked, received) = (frame?, sent?, acked?, received?);
    draft.notes.push(format!(
        "{frame} ({from} to {to}) carries a sequence number. {sent}, {acked} and {received} hold the last that was \
         sent, acknowledged and taken."
    ));
    let clauses = format!(
        "{sending} > 0; {frame} == 0; {sent} < 2; {sent} < {acked} + {size} -> {frame} = {sent} + 1; {sent} = {sent} + 1"
    );
    draft.rule(format!("{from}_send_frame"), &clauses, random);
    let agreed = format!("{sending} == {receiving} | {receiving} > 0");
    let clauses =
        format!("{frame} == {received} + 1 | {frame} > {received}; {agreed} -> {received} = {frame}; {frame} = 0");
    draft.rule(format!("{to}_take_frame"), &clauses, random);
    let clauses = format!("{received} > {acked}; {agreed}; {received} <= {sent} | -> {acked} = {received}");
    draft.rule(format!("{to}_ack_frames"), &clauses, random);
    draft.rule(format!("{from}_go_back"), &format!("{acked} < {sent} -> {sent} = {acked}; {frame} = 0 |"), random);
    draft.extend(sender.rule, &format!("-> {sent} = 0 & {acked} = 0 |; {frame} = 0 |"), random);
    draft.extend(receiver.rule, &format!("-> {received} = 0 |"), random);
    draft.extend(waiting.rule, &format!("{acked} == {sent} | {frame} == 0 | {sending} == 0 or {acked} > 0 ->"), random);
    draft.may_assume(&format!("{frame} > 0; {acked} > 0; {received} > 0"));
    draft.may_demand("honest_ack", &format!("{acked} <= {received}"));
    draft.may_demand("frames_in_window", &format!("{received} <= {sent}; {frame} <= {received} + 1"));
    Some(())
}

/// The steps at which the two ends of some message install their assets.
fn ends(procedure: &mut Procedure, random: &mut Random) -> [Step; 2] {
    let message = *random.pick(&procedure.messages);
    [message.sent, message.received].map(|step| procedure.installing(step.party, random))
}
