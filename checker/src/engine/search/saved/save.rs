//! Writes a search to a checkpoint, while its workers stand still.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::code::Code;
use super::position::{Position, Stage};
use super::saver::Saver;
use super::{CODE, HISTORY, IDENTITY, JOINT, LEFT, LEVEL, NEXT, POSITION, SAMPLES};
use crate::base::{Error, OutOfMemory, state_in};
use crate::engine::search::level::Level;
use crate::engine::search::shared::Shared;
use crate::engine::search::{Search, needs_history};
use crate::store::checkpoint::{Encoder, Kind, Writer};
use crate::store::{Block, Decompressed, count_states};

impl Search<'_> {
    /// Saves if a checkpoint is due on any member, and has the workers return when the next one is.
    pub(crate) fn save_if_due(&mut self, level: &mut Level, saver: &mut Saver) -> Result<(), Error> {
        let peers = &self.shared.options.peers;
        let is_intact = !peers.any(level.out_of_memory.load(Relaxed))?;
        if is_intact && peers.any(saver.is_due())? {
            self.save(Some(level), saver)?;
        }
        level.pause_at(saver.due().filter(|_| is_intact));
        Ok(())
    }

    /// Saves a search within a level, or one that has ended. One that has ended needs no visited set.
    pub(crate) fn save(&mut self, mut level: Option<&mut Level>, saver: &mut Saver) -> Result<(), Error> {
        let (paused, peers) = (Instant::now(), &self.shared.options.peers);
        self.compare()?;
        let mut position = self.position(level.as_deref(), saver.is_compared);
        position.joint = self.joint(position.left)?;
        let reached = position.reached();
        saver.keep_whole(peers)?;
        // An asymmetry ends the search with an error, which a resumed search must meet again.
        if !peers.any(saver.committed().reached != Some(reached))?
            || peers.any(position.findings.asymmetry.is_some())?
        {
            saver.restart(paused.elapsed());
            return Ok(());
        }
        let mut draft = saver.committed().store.draft(position.depth);

        let Shared { program, options, properties, .. } = self.shared;
        draft.section(IDENTITY, &saver.identity.encode());
        position.joint.inspect(|joint| draft.section(JOINT, &joint.encode()));
        Code::encode(options).inspect(|code| draft.section(CODE, code));
        draft.section(SAMPLES, &saver.samples.encode(program, options, properties));
        draft.section(POSITION, &position.encode());
        if let Some(level) = &mut level {
            match self.gather(level) {
                Ok(()) => {
                    let written = self.write_visited(&mut draft, position.visited());
                    confirm_count(&mut draft, written, position.visited());
                }
                Err(_) => draft.fail("memory ran out within this level"),
            }
        }
        if needs_history(properties) {
            self.write_history(&mut draft);
        }
        if let Some(level) = level {
            self.write_blocks(&mut draft, LEFT, &level.blocks(), position.left);
            self.write_blocks(&mut draft, NEXT, &level.next, position.found);
        }
        saver.commit(draft, reached, paused);
        Ok(())
    }

    /// Collects the successors from the workers, unless some have been lost.
    fn gather(&mut self, level: &mut Level) -> Result<(), OutOfMemory> {
        if level.out_of_memory.load(Relaxed) {
            return Err(OutOfMemory);
        }
        self.workers.iter_mut().try_for_each(|worker| worker.collector.finish(&mut level.next))
    }

    fn position(&self, level: Option<&Level>, is_compared: bool) -> Position {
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
        let Some(level) = level else { return ended };
        Position {
            stage: if level.is_last.load(Relaxed) { Stage::WithinLast } else { Stage::Within },
            depth: level.depth,
            size: level.size,
            left: count_states(&level.blocks()),
            found: level.found.load(Relaxed),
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
        let mut decompressed = Decompressed::default();
        for block in blocks {
            let columns = decompressed.whole(self.shared.visited.tree(), block).states(self.shared.words);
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
