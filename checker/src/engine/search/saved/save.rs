//! Writes a search to a checkpoint, while its workers stand still.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::code::Code;
use super::position::{Position, Stage};
use super::schedule::Keeper;
use super::{CODE, HISTORY, IDENTITY, JOINT, LEFT, LEVEL, NEXT, POSITION, SAMPLES, Underway, count_states};
use crate::base::column::state_in;
use crate::base::error::Error;
use crate::engine::search::{Search, Shared};
use crate::program::Property;
use crate::store::checkpoint::{Encoder, Kind, Writer};
use crate::store::frontier::Block;

impl Search<'_> {
    /// Saves a search within a level, or one that has ended. One that has ended needs no visited set.
    pub(super) fn save(&mut self, mut underway: Option<&mut Underway>, keeper: &mut Keeper) -> Result<(), Error> {
        let (paused, team) = (Instant::now(), &self.shared.options.team);
        self.compare()?;
        let mut position = self.position(underway.as_deref_mut(), keeper.is_compared);
        position.joint = self.joint(position.left)?;
        let mark = position.mark();
        keeper.keep_whole(team)?;
        // An asymmetry ends the search with an error, which a resumed search must meet again.
        if !team.any(keeper.shelf().mark != Some(mark))? || team.any(position.findings.asymmetry.is_some())? {
            keeper.schedule(paused.elapsed());
            return Ok(());
        }
        let mut draft = keeper.shelf().store.draft(position.depth);

        let Shared { program, options, properties, .. } = self.shared;
        draft.section(IDENTITY, &keeper.identity.encode());
        position.joint.inspect(|joint| draft.section(JOINT, &joint.encode()));
        Code::encode(options).inspect(|code| draft.section(CODE, code));
        draft.section(SAMPLES, &keeper.samples.encode(program, options, properties));
        draft.section(POSITION, &position.encode());
        if let Some(underway) = &mut underway {
            match self.gather(underway) {
                Ok(()) => {
                    let written = self.write_visited(&mut draft, position.visited());
                    confirm_count(&mut draft, written, position.visited());
                }
                Err(_) => draft.fail("memory ran out within this level"),
            }
        }
        if properties.iter().any(Property::is_liveness) {
            self.write_history(&mut draft);
        }
        if let Some(underway) = underway {
            self.write_blocks(&mut draft, LEFT, underway.left(), position.left);
            self.write_blocks(&mut draft, NEXT, &underway.next, position.found);
        }
        keeper.commit(draft, mark, paused);
        Ok(())
    }

    fn position(&self, underway: Option<&mut Underway>, is_compared: bool) -> Position {
        let outcome = &self.outcome;
        let fired_within = |rule: usize| self.workers.iter().map(|worker| worker.fired[rule]).sum();
        let ended = Position {
            stage: if outcome.is_exhaustive { Stage::Exhausted } else { Stage::Failed },
            depth: outcome.depth + 1,
            states: outcome.states,
            size: 0,
            left: 0,
            found: 0,
            widest_level: outcome.widest_level,
            peak_memory: outcome.budget.peak() as u64,
            levels: outcome.levels.clone(),
            fired: outcome.fired.clone(),
            fired_within: (0..outcome.fired.len()).map(fired_within).collect(),
            changed: self.changed(),
            findings: self.shared.findings.so_far(),
            is_compared,
            joint: None,
        };
        let Some(underway) = underway else { return ended };
        Position {
            stage: if underway.level.is_last.load(Relaxed) { Stage::WithinLast } else { Stage::Within },
            depth: underway.level.depth,
            size: underway.size,
            left: count_states(underway.left()),
            found: underway.level.found.load(Relaxed),
            ..ended
        }
    }

    /// Each level is a section with its size, and then its states.
    fn write_history(&mut self, draft: &mut Writer) {
        let (bits, words) = (self.shared.program.outline().bits, self.shared.words);
        let Some(levels) = self.outcome.history.levels(words) else {
            return draft.fail("memory ran out for the levels that liveness needs");
        };
        for level in levels {
            draft.section(LEVEL, Encoder::default().number((level.len() / words) as u64));
            let mut run = draft.run(HISTORY);
            level.chunks(words).for_each(|state| run.item().state(bits, state.iter().copied()));
        }
    }

    fn write_blocks(&self, draft: &mut Writer, kind: Kind, blocks: &[Block], expected: u64) {
        confirm_count(draft, count_states(blocks), expected);
        let (bits, mut run) = (self.shared.program.outline().bits, draft.run(kind));
        for block in blocks {
            let columns = block.states(self.shared.words);
            (0..block.lanes).for_each(|lane| run.item().state(bits, state_in(columns, lane)));
        }
    }
}

/// A checkpoint that would not load must not take the place of one that does.
fn confirm_count(draft: &mut Writer, written: u64, expected: u64) {
    if written != expected {
        draft.fail(&format!(
            "the search holds {written} states where it counted {expected}, which is a bug in statepack"
        ));
    }
}
