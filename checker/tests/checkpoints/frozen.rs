//! The model of the fixtures, with every kind of field. Any change to its code would make them be refused.

use statepack::prelude::*;

#[protocol]
enum Letter {
    Blank,
    Signed {
        sender: Id<2>,
        #[range(-1..=0)]
        tone: i8,
    },
}

#[protocol]
pub struct Mailroom {
    tray: Fifo<Letter, 2>,
    sack: Bag<Letter, 1>,
    senders: Set<Id<2>>,
    has_written: ById<bool, 2>,
    last: Option<(Id<2>, bool)>,
    stamps: [u32; 2],
}

#[protocol]
impl Mailroom {
    #[init]
    fn start() -> Self {
        Self { stamps: [7, 1 << 31], ..Self::default() }
    }

    #[rule(fair, when = !self.has_written[i] && !self.tray.is_full())]
    fn write(&mut self, i: Id<2>, is_cross: bool) {
        self.has_written[i] = true;
        self.tray.push(Letter::Signed { sender: i, tone: if is_cross { -1 } else { 0 } });
    }

    #[rule(fair, when = !self.tray.is_empty() && self.sack.is_empty())]
    fn collect(&mut self) {
        if let Some(letter) = self.tray.pop() {
            self.sack.insert(letter);
        }
    }

    #[rule(fair)]
    fn deliver(&mut self, #[from(self.sack)] letter: Letter) {
        self.sack.remove(&letter);
        if let Letter::Signed { sender, tone } = letter {
            self.senders.insert(sender);
            self.last = Some((sender, tone < 0));
            self.stamps[0] -= 1;
        }
    }

    #[always]
    fn in_order(&self) -> bool {
        self.senders.len() < 2
    }

    #[sometimes]
    fn full(&self) -> bool {
        self.tray.is_full()
    }

    #[eventually]
    fn delivered(&self) -> bool {
        self.senders.len() == 2
    }
}
