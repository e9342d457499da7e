//! Takes a whole block of states through the renamings that it is tested with, each from the one before.

use super::Group;
use super::edit::Edit;
use super::editor::{EVERYWHERE, Editor};
use crate::base::{Column, Isa};

pub(crate) struct Renamer {
    editor: Editor,
    edits: Vec<Edit>,
    /// The edit that leads to each trial. Rotations that follow one another share theirs.
    edit_of: Vec<usize>,
}

impl Renamer {
    /// One for the trials of a group, unless it would be no faster than renaming each state alone.
    pub(crate) fn new(group: &Group, isa: Isa) -> Option<Self> {
        let identity = Vec::from_iter(0..group.cells.len());
        let (mut edits, mut edit_of, mut last_change) = (Vec::new(), Vec::new(), Vec::new());
        for (before, after) in [&identity].into_iter().chain(&group.trials).zip(&group.trials) {
            let mut change = identity.clone();
            before.iter().zip(after).for_each(|(&before, &after)| change[before] = after);
            if change != last_change {
                edits.push(Edit::renaming(&group.shape, &change)?);
                last_change = change;
            }
            edit_of.push(edits.len() - 1);
        }
        Some(Renamer { editor: Editor::new(isa), edits, edit_of })
    }

    /// Renames states as a trial does, given that they are renamed as the trial before it does, if there is one.
    pub(crate) fn advance(&mut self, trial: usize, states: &mut [Column], lanes: usize) {
        self.editor.apply(&self.edits[self.edit_of[trial]], states, lanes, &EVERYWHERE);
    }
}
