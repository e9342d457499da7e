//! Everything that a checkpoint says of a search, apart from its sets of states.
//!
//! The `POSN` section has the fields of `Position` in order, from `stage` to `is_compared`. The findings are a count,
//! and then for each its sort, its check or instance, its depth, and its state as a list of words. The sort is 0 for a
//! witness of a check, 1 for a fault in a check, and 2 for a fault in an instance. In the same way 3 and 4 are for code
//! that tells parties apart, and 5 and 6 for a lack of room.

use super::JOINT;
use super::saver::Reached;
use crate::engine::search::Findings;
use crate::program::{Outline, Place};
use crate::store::checkpoint::{Decoder, Encoder, Reader, Unusable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// A level is being expanded.
    Within = 0,
    /// The same, and a violation or fault makes it the last.
    WithinLast = 1,
    /// The search has ended at a violation or fault, with states beyond.
    Failed = 2,
    /// The search has ended, with no state left.
    Exhausted = 3,
}

pub(super) struct Position {
    pub(super) stage: Stage,
    /// How many levels are checked to their end, which is the depth of the next.
    pub(super) depth: u64,
    /// The states in those levels.
    pub(super) states: u64,
    /// The states in the level at `depth`, how many of those are left, and how many successors the others found.
    pub(super) size: u64,
    pub(super) left: u64,
    pub(super) found: u64,
    /// This and the peak of memory plan the search that rebuilds a trace.
    pub(super) widest_level: u64,
    pub(super) peak_memory: u64,
    /// The size of each level.
    pub(super) levels: Vec<u64>,
    /// How often each rule fired in the levels before `depth`, and so far in that one.
    pub(super) fired: Vec<u64>,
    pub(super) fired_within: Vec<u64>,
    /// The bits that some step has changed.
    pub(super) changed: Vec<u64>,
    pub(super) findings: Findings,
    /// Whether the search was compared with the plain methods from its start, or ran nothing else.
    pub(super) is_compared: bool,
    /// In a cluster. It has a section of its own.
    pub(super) joint: Option<Joint>,
}

/// What a member's checkpoint says beyond its `Position`, in which `left`, `found` and `fired` are its own.
#[derive(Clone, Copy)]
pub(super) struct Joint {
    pub(super) number: u64,
    /// This member's states, down to the level that is being expanded.
    pub(super) stored: u64,
    /// The states of that level that are left on all members.
    pub(super) left: u64,
}

impl Joint {
    pub(super) fn encode(self) -> Encoder {
        let mut out = Encoder::default();
        out.number(self.number).number(self.stored).number(self.left);
        out
    }

    pub(super) fn read(reader: &mut Reader) -> Result<Self, Unusable> {
        let payload = reader.section(JOINT)?;
        let mut fields = Decoder(&payload);
        Ok(Joint { number: fields.number()?, stored: fields.number()?, left: fields.number()? })
    }
}

impl Position {
    pub(super) fn has_ended(&self) -> bool {
        matches!(self.stage, Stage::Failed | Stage::Exhausted)
    }

    /// How many states the visited set has.
    pub(super) fn visited(&self) -> u64 {
        self.joint.map_or(self.states.saturating_add(self.size), |joint| joint.stored).saturating_add(self.found)
    }

    /// How far the search has come, on all members.
    pub(super) fn reached(&self) -> Reached {
        (self.depth, self.joint.map_or(self.left, |joint| joint.left))
    }

    pub(super) fn encode(&self) -> Encoder {
        let mut out = Encoder::default();
        let Position { stage, depth, states, size, left, found, widest_level, peak_memory, .. } = *self;
        for number in [stage as u64, depth, states, size, left, found, widest_level, peak_memory] {
            out.number(number);
        }
        out.list(&self.levels).list(&self.fired).list(&self.fired_within).list(&self.changed);
        out.number(self.findings.entries().count() as u64);
        for ([sort, number], place) in self.findings.entries() {
            out.number(sort).number(number).number(place.depth).list(&place.state);
        }
        out.number(self.is_compared.into());
        out
    }

    pub(super) fn decode(payload: &[u8], outline: &Outline) -> Result<Self, Unusable> {
        let mut fields = Decoder(payload);
        let (stage, stages) = (fields.number()?, [Stage::Within, Stage::WithinLast, Stage::Failed, Stage::Exhausted]);
        Ok(Position {
            stage: stages.into_iter().find(|&known| known as u64 == stage).ok_or_else(Unusable::malformed)?,
            depth: fields.number()?,
            states: fields.number()?,
            size: fields.number()?,
            left: fields.number()?,
            found: fields.number()?,
            widest_level: fields.number()?,
            peak_memory: fields.number()?,
            levels: fields.list()?,
            fired: fields.list_of(outline.counters())?,
            fired_within: fields.list_of(outline.counters())?,
            changed: fields.list_of(outline.words())?,
            findings: decode_findings(&mut fields, outline)?,
            // A release without the comparison ends the section here.
            is_compared: fields.number() == Ok(1),
            joint: None,
        })
    }
}

fn decode_findings(fields: &mut Decoder, outline: &Outline) -> Result<Findings, Unusable> {
    let mut findings = Findings::none(outline);
    for _ in 0..fields.number()? {
        let key = [fields.number()?, fields.number()?];
        let place = Place { depth: fields.number()?, state: fields.list_of(outline.words())? };
        findings.add(key, place, outline).ok_or_else(Unusable::malformed)?;
    }
    Ok(findings)
}
