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

/// Its fields have 4, 1 and 2 bits.
#[protocol]
struct Seat {
    #[range(0..16)]
    row: u8,
    is_taken: bool,
    guest: Option<bool>,
}

#[protocol]
struct Hall {
    seats: [Seat; 3],
    boxes: ById<Seat, 2>,
    flag: bool,
}

#[protocol]
impl Hall {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.seats.iter().any(|seat| seat.is_taken))]
    fn in_a_closure(&mut self) {}

    #[rule(when = self.boxes.iter().filter(|seat| seat.is_taken).all(|Seat { guest, .. }| guest.is_none()))]
    fn in_a_pattern(&mut self) {}

    #[rule(when = { let seat = &self.seats[1]; seat.is_taken })]
    fn through_a_reference(&mut self) {}

    fn taken(&self) -> usize {
        let mut count = 0;
        for seat in &self.seats {
            count += usize::from(seat.is_taken);
        }
        count
    }

    #[rule(when = self.taken() == 1)]
    fn in_a_loop(&mut self) {}
}

#[test]
fn a_footprint_has_only_the_fields_that_are_read_of_a_borrowed_item() {
    assert_lowered::<Hall>("");
    let program = Hall::program().unwrap();
    let bits = program.footprints().iter().map(|footprint| footprint.as_ref().unwrap().bits().len());
    assert_eq!(Vec::from_iter(bits), [3, 2 * 2, 1, 3]);
}

/// Each rule names an item, changes it, and then reads what it named.
#[protocol]
struct Changing {
    #[range(0..4)]
    counts: [u8; 3],
    #[range(0..4)]
    pair: (u8, Option<u8>),
    #[range(0..4)]
    seen: u8,
}

#[protocol]
impl Changing {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn before_leaving_a_loop(&mut self) {
        for count in self.counts.iter().copied() {
            if count > 1 {
                self.counts = [0; 3];
                self.seen = count;
                break;
            }
        }
    }

    #[rule]
    fn copied_out_of_a_reference(&mut self) {
        let &(first, second) = &self.pair;
        self.pair = (0, None);
        self.seen = first.max(second.unwrap_or(0));
    }

    #[rule]
    fn matched(&mut self) {
        if let Some(second) = self.pair.1 {
            self.pair.1 = Some(3 - second);
            self.seen = second;
        }
    }

    #[rule]
    fn found(&mut self) {
        let Some(&count) = self.counts.iter().find(|&&count| count > 0) else { return };
        self.counts = [0; 3];
        self.seen = count;
    }

    #[rule]
    fn in_a_variable(&mut self) {
        let mut counts = self.counts;
        let [first, ..] = counts;
        counts[0] = 3 - first;
        (self.counts, self.seen) = (counts, first);
    }
}

#[test]
fn a_copy_keeps_its_value_when_the_original_changes() {
    assert_lowered::<Changing>("");
}
