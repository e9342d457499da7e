//! An index or item that is the same in every state puts only its own bits in a footprint.

use statepack::Model;
use statepack::prelude::*;

use crate::support::assert_lowered;

#[protocol]
enum Note {
    Stop,
    Vote(Id<3>, #[range(0..2)] u8),
}

#[protocol]
struct Cursor {
    #[range(0..3)]
    at: usize,
    is_shown: bool,
}

#[protocol]
impl Cursor {
    fn moved(&mut self, to: usize) -> usize {
        self.at = to;
        self.at
    }
}

/// Its fields have 7, 3, 2 and 1 bits.
#[protocol]
struct Board {
    notes: Set<Note>,
    lamps: [bool; 3],
    #[range(0..3)]
    at: usize,
    flag: bool,
}

const ORDER: [u8; 3] = [1, 0, 1];

#[protocol]
impl Board {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = !self.notes.contains(&Note::Stop))]
    fn constant(&mut self) {
        self.notes.insert(Note::Stop);
    }

    #[rule]
    fn built_from_arguments(&mut self, voter: Id<3>) {
        self.notes.remove(&Note::Vote(voter, 1));
    }

    #[rule(when = Id::all().any(|voter| self.notes.contains(&Note::Vote(voter, 0))))]
    fn in_a_loop(&mut self) {}

    #[rule]
    fn drawn(&mut self, #[from(self.notes)] note: Note) {
        self.notes.remove(&note);
    }

    #[rule]
    fn neighbour(&mut self, #[range(0..3)] k: usize) {
        self.lamps[(k + 1) % 3] = true;
    }

    #[rule]
    fn built_from_the_state(&mut self, voter: Id<3>) {
        self.notes.insert(Note::Vote(voter, u8::from(self.flag)));
    }

    #[rule]
    fn chosen_from_a_constant(&mut self, voter: Id<3>) {
        let order = ORDER;
        self.notes.insert(Note::Vote(voter, order[self.at]));
    }

    #[rule]
    fn changed_in_a_temporary(&mut self) {
        self.lamps[Cursor { at: 0, is_shown: true }.moved(self.at)] = true;
    }

    #[rule]
    fn updated_from_the_state(&mut self) {
        let hidden = Cursor { at: self.at, is_shown: false };
        self.lamps[Cursor { is_shown: true, ..hidden }.at] = true;
    }
}

#[test]
fn a_footprint_has_only_the_items_that_its_instance_can_reach() {
    assert_lowered::<Board>("");
    let program = Board::program().unwrap();
    let bits = |instance: usize| program.footprints()[instance].as_ref().unwrap().bits().len();
    let most = program.outline().rules.iter().map(|rule| rule.instances.clone().map(bits).max().unwrap());
    assert_eq!(Vec::from_iter(most), [1, 1, 3, 1, 1, 7 + 1, 7 + 2, 3 + 2, 3 + 2]);
}
