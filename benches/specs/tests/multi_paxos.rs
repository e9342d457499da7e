//! Multi-Paxos as a replicated log of reads and writes on one key, by Guanzhou Hu.
//!
//! Ported from tlaplus/Examples: `MultiPaxos-SMR/MultiPaxos.tla` with `MultiPaxos_MC_small.cfg`, which renames the replicas.

use statepack::prelude::*;

const N: usize = 3;
const MAJORITY: usize = N / 2 + 1;
const MAX_BALLOT: u8 = 2;
const SLOTS: usize = 2;
const COMMANDS: [Command; SLOTS] = [Command::Write, Command::Read];
type Replica = Id<N>;

#[protocol]
enum Command {
    Write,
    Read,
}

/// What a client sees. The value of the key is the last write, if there was one.
#[protocol]
enum Event {
    Request(Command),
    Ack(Command, Option<Command>),
}

#[protocol]
enum Status {
    Empty,
    Preparing,
    Accepting,
    Committed,
}

#[protocol]
struct Vote {
    #[range(1..=MAX_BALLOT)]
    ballot: u8,
    command: Command,
}

#[protocol]
struct Entry {
    status: Status,
    command: Option<Command>,
    voted: Option<Vote>,
}

#[protocol]
struct Node {
    leader: Option<Replica>,
    value: Option<Command>,
    #[range(0..=SLOTS)]
    committed: usize,
    #[range(0..=MAX_BALLOT)]
    prepared: u8,
    #[range(0..=MAX_BALLOT)]
    known: u8,
    log: [Entry; SLOTS],
    done: bool,
}

#[protocol]
enum Msg {
    Prepare {
        from: Replica,
        #[range(1..=MAX_BALLOT)]
        ballot: u8,
    },
    Promise {
        from: Replica,
        #[range(1..=MAX_BALLOT)]
        ballot: u8,
        votes: [Option<Vote>; SLOTS],
    },
    Accept {
        from: Replica,
        #[range(0..SLOTS)]
        slot: usize,
        vote: Vote,
    },
    Accepted {
        from: Replica,
        #[range(1..=MAX_BALLOT)]
        ballot: u8,
        #[range(0..SLOTS)]
        slot: usize,
    },
    Commit {
        #[range(0..SLOTS)]
        slot: usize,
    },
}

#[protocol]
struct MultiPaxos {
    msgs: Set<Msg>,
    nodes: ById<Node, N>,
    pending: Fifo<Command, SLOTS>,
    observed: Fifo<Event, 4>,
}

impl Node {
    fn follow(&mut self, leader: Replica, ballot: u8) {
        self.leader = Some(leader);
        self.known = ballot;
        for entry in self.log.iter_mut().filter(|entry| entry.status == Status::Accepting) {
            entry.status = Status::Preparing;
        }
    }

    fn votes(&self) -> [Option<Vote>; SLOTS] {
        self.log.map(|entry| entry.voted)
    }

    fn vote(&mut self, slot: usize, vote: Vote) {
        self.log[slot] = Entry { status: Status::Accepting, command: Some(vote.command), voted: Some(vote) };
    }

    fn awaits_commit(&self) -> bool {
        self.log.get(self.committed).is_some_and(|entry| entry.status == Status::Accepting)
    }

    fn commit(&mut self) -> Command {
        let entry = &mut self.log[self.committed];
        entry.status = Status::Committed;
        let command = entry.command.unwrap();
        if command == Command::Write {
            self.value = Some(command);
        }
        self.committed += 1;
        command
    }
}

fn promises(msgs: &Set<Msg>, wanted: u8) -> Vec<[Option<Vote>; SLOTS]> {
    msgs.iter()
        .filter_map(|m| match m {
            Msg::Promise { ballot, votes, .. } if ballot == wanted => Some(votes),
            _ => None,
        })
        .collect()
}

fn orders(commands: &[Command]) -> Vec<Vec<Command>> {
    if commands.is_empty() {
        return vec![vec![]];
    }
    let mut all = Vec::new();
    for i in 0..commands.len() {
        let mut rest = commands.to_vec();
        let last = rest.remove(i);
        for mut order in orders(&rest) {
            order.push(last);
            all.push(order);
        }
    }
    all
}

/// Whether running the commands in this order gives the observed results, and respects real time.
fn explains(order: &[Command], events: &[Event]) -> bool {
    let mut value = None;
    for (i, &command) in order.iter().enumerate() {
        let Some(ack) = events.iter().position(|&e| e == Event::Ack(command, value)) else {
            return false;
        };
        if order[..i].iter().any(|&earlier| events[ack..].contains(&Event::Request(earlier))) {
            return false;
        }
        if command == Command::Write {
            value = Some(command);
        }
    }
    true
}

#[protocol]
impl MultiPaxos {
    #[init]
    fn init() -> Self {
        Self { pending: COMMANDS.into_iter().collect(), ..Self::default() }
    }

    fn terminated(&self) -> bool {
        self.pending.is_empty()
            && COMMANDS.iter().all(|&c| {
                self.observed.contains(&Event::Request(c))
                    && self.observed.iter().any(|&e| matches!(e, Event::Ack(acked, _) if acked == c))
            })
    }

    fn leads(&self, r: Replica) -> bool {
        self.nodes[r].leader == Some(r)
    }

    fn is_prepared(&self, r: Replica) -> bool {
        self.leads(r) && self.nodes[r].prepared == self.nodes[r].known
    }

    fn is_taken(&self, b: u8) -> bool {
        self.msgs.iter().any(|m| matches!(m, Msg::Prepare { ballot, .. } if ballot == b))
    }

    fn unseen(&self, r: Replica) -> Option<Command> {
        self.pending.iter().copied().find(|&c| self.nodes[r].log.iter().all(|entry| entry.command != Some(c)))
    }

    fn free_slot(&self, r: Replica) -> Option<usize> {
        self.nodes[r].log.iter().position(|entry| entry.status == Status::Empty)
    }

    fn is_chosen(&self, r: Replica) -> bool {
        let (ballot, slot) = (self.nodes[r].prepared, self.nodes[r].committed);
        Replica::all().filter(|&from| self.msgs.contains(&Msg::Accepted { from, ballot, slot })).count() >= MAJORITY
    }

    fn can_accept(&self, r: Replica, slot: usize, vote: Vote) -> bool {
        let node = &self.nodes[r];
        vote.ballot >= node.known && node.log[slot].voted.is_none_or(|old| vote.ballot > old.ballot)
    }

    fn observe(&mut self, event: Event) {
        if !self.observed.contains(&event) {
            self.observed.push(event);
        }
    }

    #[rule(when = !self.terminated() && !self.leads(r) && ballot > self.nodes[r].known && !self.is_taken(ballot))]
    fn become_leader(&mut self, r: Replica, #[range(1..=MAX_BALLOT)] ballot: u8) {
        self.nodes[r].follow(r, ballot);
        self.nodes[r].prepared = 0;
        self.msgs.insert(Msg::Prepare { from: r, ballot });
        self.msgs.insert(Msg::Promise { from: r, ballot, votes: self.nodes[r].votes() });
    }

    #[rule(when = !self.terminated() && matches!(m, Msg::Prepare { ballot, .. } if ballot > self.nodes[r].known))]
    fn handle_prepare(&mut self, r: Replica, #[from(self.msgs)] m: Msg) {
        let Msg::Prepare { from, ballot } = m else { unreachable!() };
        self.nodes[r].follow(from, ballot);
        self.msgs.insert(Msg::Promise { from: r, ballot, votes: self.nodes[r].votes() });
    }

    #[rule(when = !self.terminated() && self.leads(r) && self.nodes[r].prepared == 0
        && promises(&self.msgs, self.nodes[r].known).len() >= MAJORITY)]
    fn handle_promises(&mut self, r: Replica) {
        let node = &mut self.nodes[r];
        let ballot = node.known;
        let promises = promises(&self.msgs, ballot);
        node.prepared = ballot;
        for (slot, entry) in node.log.iter_mut().enumerate() {
            let latest = promises.iter().filter_map(|votes| votes[slot]).max_by_key(|vote| vote.ballot);
            entry.command = latest.map(|vote| vote.command);
            if entry.status == Status::Preparing || (entry.status == Status::Empty && latest.is_some()) {
                entry.status = Status::Accepting;
            }
            if entry.status == Status::Accepting {
                let vote = Vote { ballot, command: entry.command.unwrap() };
                self.msgs.insert(Msg::Accept { from: r, slot, vote });
            }
        }
    }

    #[rule(when = !self.terminated() && self.is_prepared(r) && self.free_slot(r).is_some() && self.unseen(r).is_some())]
    fn take_request(&mut self, r: Replica) {
        let slot = self.free_slot(r).unwrap();
        let vote = Vote { ballot: self.nodes[r].prepared, command: self.unseen(r).unwrap() };
        self.nodes[r].vote(slot, vote);
        self.msgs.insert(Msg::Accept { from: r, slot, vote });
        self.msgs.insert(Msg::Accepted { from: r, ballot: vote.ballot, slot });
        self.observe(Event::Request(vote.command));
    }

    #[rule(when = !self.terminated() && matches!(m, Msg::Accept { slot, vote, .. } if self.can_accept(r, slot, vote)))]
    fn handle_accept(&mut self, r: Replica, #[from(self.msgs)] m: Msg) {
        let Msg::Accept { from, slot, vote } = m else { unreachable!() };
        self.nodes[r].leader = Some(from);
        self.nodes[r].known = vote.ballot;
        self.nodes[r].vote(slot, vote);
        self.msgs.insert(Msg::Accepted { from: r, ballot: vote.ballot, slot });
    }

    #[rule(when = !self.terminated() && self.is_prepared(r) && self.nodes[r].awaits_commit() && self.is_chosen(r))]
    fn handle_accepted(&mut self, r: Replica) {
        let (slot, old) = (self.nodes[r].committed, self.nodes[r].value);
        let command = self.nodes[r].commit();
        self.observe(Event::Ack(command, old));
        self.pending = self.pending.iter().copied().filter(|&c| c != command).collect();
        self.msgs.insert(Msg::Commit { slot });
    }

    #[rule(when = !self.terminated() && !self.leads(r) && self.nodes[r].awaits_commit()
        && self.msgs.contains(&Msg::Commit { slot: self.nodes[r].committed }))]
    fn handle_commit(&mut self, r: Replica) {
        self.nodes[r].commit();
    }

    #[rule(when = self.terminated() && !self.nodes[r].done)]
    fn stop(&mut self, r: Replica) {
        self.nodes[r].done = true;
    }

    #[always]
    fn linearizable(&self) -> bool {
        let events: Vec<Event> = self.observed.iter().copied().collect();
        !self.terminated() || orders(&COMMANDS).iter().any(|order| explains(order, &events))
    }

    #[terminal]
    fn no_deadlock(&self) -> bool {
        self.nodes.iter().all(|node| node.done)
    }
}

#[test]
fn matches_tlc() {
    let report = Checker::<MultiPaxos>::new().symmetry(true).threads(1).run().unwrap();
    println!("states={}", report.states());
    report.assert_holds();
    assert_eq!(report.states(), 343_796);
}
