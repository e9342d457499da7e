//! Leader election on a one-way ring, by Dolev, Klawe and Rodeh (1982).
//!
//! In each round, an active node learns the numbers of the two active nodes before it. It stays active only if the nearer
//! one is the highest of the three, and then takes that number. The others relay. A node that meets its own number has won.

use statepack::prelude::*;

/// The winner's announcement. No node has this number.
const ELECTED: u8 = 0;

#[protocol]
enum Phase {
    SendOwn,
    AwaitFirst,
    Compare,
    SendFirst,
    AwaitSecond,
    Decide,
    Win,
    Announce,
    AwaitAnnouncement,
    Listen,
    Relay,
    Relayed,
    Done,
}

#[protocol]
struct Node {
    phase: Phase,
    #[range(0..16)]
    own: u8,
    #[range(0..16)]
    first: u8,
    #[range(0..16)]
    second: u8,
    is_leader: bool,
}

/// A ring of up to 15 nodes.
#[protocol]
pub struct Leader<const N: usize> {
    nodes: [Node; N],
    #[range(0..16)]
    inboxes: [Fifo<u8, 4>; N],
}

#[protocol]
impl<const N: usize> Leader<N> {
    /// Low and high numbers alternate, so that half of the nodes survive the first round.
    #[init]
    fn start() -> Self {
        let mut ring = Self::default();
        for (i, node) in ring.nodes.iter_mut().enumerate() {
            node.own = if i % 2 == 0 { i / 2 + 1 } else { N - i / 2 } as u8;
        }
        ring
    }

    #[rule(when = self.nodes[i].phase == Phase::SendOwn && self.can_send(i))]
    fn send_own(&mut self, #[range(0..N)] i: usize) {
        self.send(i, self.nodes[i].own);
        self.nodes[i].phase = Phase::AwaitFirst;
    }

    #[rule(when = self.nodes[i].phase == Phase::AwaitFirst && !self.inboxes[i].is_empty())]
    fn receive_first(&mut self, #[range(0..N)] i: usize) {
        self.nodes[i].first = self.inboxes[i].pop().unwrap();
        self.nodes[i].phase = Phase::Compare;
    }

    #[rule(when = self.nodes[i].phase == Phase::Compare)]
    fn compare(&mut self, #[range(0..N)] i: usize) {
        if self.nodes[i].first == self.nodes[i].own {
            self.nodes[i] = Node { phase: Phase::Win, own: 0, first: 0, second: 0, is_leader: false };
        } else {
            self.nodes[i].phase = Phase::SendFirst;
        }
    }

    #[rule(when = self.nodes[i].phase == Phase::SendFirst && self.can_send(i))]
    fn send_first(&mut self, #[range(0..N)] i: usize) {
        self.send(i, self.nodes[i].first);
        self.nodes[i].phase = Phase::AwaitSecond;
    }

    #[rule(when = self.nodes[i].phase == Phase::AwaitSecond && !self.inboxes[i].is_empty())]
    fn receive_second(&mut self, #[range(0..N)] i: usize) {
        self.nodes[i].second = self.inboxes[i].pop().unwrap();
        self.nodes[i].phase = Phase::Decide;
    }

    #[rule(when = self.nodes[i].phase == Phase::Decide)]
    fn decide(&mut self, #[range(0..N)] i: usize) {
        let node = &mut self.nodes[i];
        if node.first > node.own && node.first > node.second {
            (node.phase, node.own) = (Phase::SendOwn, node.first);
        } else {
            (node.phase, node.own) = (Phase::Listen, 0);
        }
        (node.first, node.second) = (0, 0);
    }

    #[rule(when = self.nodes[i].phase == Phase::Win)]
    fn win(&mut self, #[range(0..N)] i: usize) {
        self.nodes[i].is_leader = true;
        self.nodes[i].phase = Phase::Announce;
    }

    #[rule(when = self.nodes[i].phase == Phase::Announce && self.can_send(i))]
    fn announce(&mut self, #[range(0..N)] i: usize) {
        self.send(i, ELECTED);
        self.nodes[i].phase = Phase::AwaitAnnouncement;
    }

    #[rule(when = self.nodes[i].phase == Phase::AwaitAnnouncement && self.inboxes[i].peek() == Some(&ELECTED))]
    fn finish(&mut self, #[range(0..N)] i: usize) {
        self.inboxes[i].pop();
        self.nodes[i].phase = Phase::Done;
    }

    #[rule(when = self.nodes[i].phase == Phase::Listen && !self.inboxes[i].is_empty())]
    fn listen(&mut self, #[range(0..N)] i: usize) {
        self.nodes[i].first = self.inboxes[i].pop().unwrap();
        self.nodes[i].phase = Phase::Relay;
    }

    #[rule(when = self.nodes[i].phase == Phase::Relay && self.can_send(i))]
    fn relay(&mut self, #[range(0..N)] i: usize) {
        self.send(i, self.nodes[i].first);
        self.nodes[i].phase = Phase::Relayed;
    }

    #[rule(when = self.nodes[i].phase == Phase::Relayed)]
    fn go_on(&mut self, #[range(0..N)] i: usize) {
        self.nodes[i].phase = if self.nodes[i].first == ELECTED { Phase::Done } else { Phase::Listen };
        self.nodes[i].first = 0;
    }

    #[always]
    fn at_most_one_leader(&self) -> bool {
        self.nodes.iter().filter(|node| node.is_leader).count() <= 1
    }

    #[terminal]
    fn all_finish(&self) -> bool {
        self.nodes.iter().all(|node| node.phase == Phase::Done)
    }

    fn can_send(&self, from: usize) -> bool {
        !self.inboxes[(from + 1) % N].is_full()
    }

    fn send(&mut self, from: usize, number: u8) {
        self.inboxes[(from + 1) % N].push(number);
    }
}
