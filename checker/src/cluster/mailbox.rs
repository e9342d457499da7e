//! What the search and the link thread share: letters to send, and the rounds in which they arrive.
//!
//! In a round, each member sends any number of batches and then one note to all. The round is complete when timely's
//! frontier has passed it and every note is here. A member that fails sends no note, so it can never pass for one that
//! had nothing to say.

use std::collections::VecDeque;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock};
use std::thread::Thread;

use serde::{Deserialize, Serialize};

use crate::base::sync::stay_alert;
use crate::base::{Error, lock, unpoisoned};
use crate::engine::peers::Topic;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Letter {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) body: Body,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Body {
    Batch(#[serde(with = "serde_bytes")] Vec<u8>),
    /// So many bytes of batches were taken, and as many more may be sent.
    Credit(usize),
    /// It starts with its topic.
    Note(Vec<u64>),
    Heartbeat,
    Farewell(Farewell),
}

/// No more than `rounds` rounds can be complete.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Farewell {
    pub(super) rounds: u64,
    pub(super) reason: String,
}

/// What the search asks of the link.
pub(super) enum Order {
    Send(usize, Body),
    /// Sends this note to all, and ends the round.
    Close(Vec<u64>),
    Leave(Farewell),
}

/// How long `Mailbox::take` waits for a batch.
#[derive(Clone, Copy)]
pub(super) enum Wait {
    Never,
    /// Until more may be sent to this member.
    ForCredit(usize),
    ForRound,
}

pub(super) struct Mailbox {
    /// The bytes that one member may have sent to another and not yet seen taken.
    pub(super) window: usize,
    pub(super) link: OnceLock<Thread>,
    mail: Mutex<Mail>,
    changed: Condvar,
    /// Lets a worker look between blocks without the lock.
    has_batches: AtomicBool,
    is_halted: AtomicBool,
}

#[derive(Default)]
struct Mail {
    orders: Vec<Order>,
    /// The round that the search is in.
    round: u64,
    /// The frontier: every letter of an earlier round has arrived.
    delivered: u64,
    /// This round and the next, by parity. No member can be further ahead, since it needs our note.
    rounds: [Round; 2],
    accounts: Vec<Account>,
    bytes_sent: u64,
    failure: Option<String>,
}

#[derive(Default)]
struct Round {
    batches: VecDeque<(usize, Vec<u8>)>,
    notes: Vec<(usize, Vec<u64>)>,
}

#[derive(Clone, Copy, Default)]
struct Account {
    /// Sent to this member, and not yet credited.
    sent: usize,
    /// Taken from it, and not yet credited.
    taken: usize,
}

/// The search's side.
impl Mailbox {
    pub(super) fn new(members: usize, window: usize) -> Self {
        let mail = Mutex::new(Mail { accounts: vec![Account::default(); members], ..Mail::default() });
        let (link, changed, has_batches, is_halted) = Default::default();
        Mailbox { window, link, mail, changed, has_batches, is_halted }
    }

    pub(super) fn post(&self, to: usize, batch: Vec<u8>) {
        let mut mail = self.lock();
        mail.accounts[to].sent += batch.len();
        mail.bytes_sent += batch.len() as u64;
        if mail.failure.is_none() {
            self.order(mail, Order::Send(to, Body::Batch(batch)));
        }
    }

    /// A batch of this round. It gives none once the wait is over, or the cluster has failed.
    pub(super) fn take(&self, wait: Wait) -> Option<Vec<u8>> {
        if matches!(wait, Wait::Never) && !self.has_batches.load(Relaxed) {
            return None;
        }
        let mut mail = self.wait_until(|mail| match wait {
            _ if !mail.current().batches.is_empty() => true,
            Wait::Never => true,
            Wait::ForCredit(member) => mail.accounts[member].sent < self.window,
            Wait::ForRound => mail.is_complete(),
        });
        let arrival = mail.current().batches.pop_front();
        self.refresh(&mut mail);
        let (from, batch) = arrival?;
        mail.accounts[from].taken += batch.len();
        if 4 * mail.accounts[from].taken >= self.window {
            let credit = Body::Credit(std::mem::take(&mut mail.accounts[from].taken));
            self.order(mail, Order::Send(from, credit));
        }
        Some(batch)
    }

    /// Whether the cluster has failed, or some member has closed this round with a note that is not empty.
    pub(super) fn is_halted(&self) -> bool {
        self.is_halted.load(Relaxed)
    }

    pub(super) fn bytes_sent(&self) -> u64 {
        self.lock().bytes_sent
    }

    pub(super) fn close_round(&self, topic: Topic, note: &[u64]) {
        self.order(self.lock(), Order::Close([&[topic as u64], note].concat()));
    }

    /// Waits for the notes of a round that was closed, and goes on to the next.
    pub(super) fn finish_round(&self, topic: Topic) -> Result<Vec<Vec<u64>>, Error> {
        let mut mail = self.wait_until(Mail::is_complete);
        if !mail.is_complete() {
            return Err(Error::Cluster(mail.failure.clone().expect("the wait ends for a reason")));
        }
        let Round { batches, mut notes } = std::mem::take(mail.current());
        if !batches.is_empty() || notes.iter().any(|(_, note)| note[0] != topic as u64) {
            return Err(Error::Cluster("the processes are out of step, which is a bug in statepack".into()));
        }
        mail.round += 1;
        self.refresh(&mut mail);
        notes.sort_unstable();
        Ok(notes.into_iter().map(|(_, note)| note[1..].to_vec()).collect())
    }

    pub(super) fn leave(&self, reason: String) {
        let mail = self.lock();
        let farewell = Farewell { rounds: mail.round, reason };
        self.order(mail, Order::Leave(farewell));
    }

    fn order(&self, mut mail: MutexGuard<Mail>, order: Order) {
        mail.orders.push(order);
        drop(mail);
        self.link.get().inspect(|link| link.unpark());
    }

    fn wait_until(&self, is_over: impl Fn(&mut Mail) -> bool) -> MutexGuard<'_, Mail> {
        let must_wait = |mail: &mut Mail| !is_over(mail) && mail.failure.is_none();
        let ready = stay_alert(|| Some(self.lock()).and_then(|mut mail| (!must_wait(&mut mail)).then_some(mail)));
        ready.unwrap_or_else(|| unpoisoned(self.changed.wait_while(self.lock(), must_wait)))
    }

    fn lock(&self) -> MutexGuard<'_, Mail> {
        lock(&self.mail)
    }

    fn refresh(&self, mail: &mut Mail) {
        let (has_failed, round) = (mail.failure.is_some(), mail.current());
        self.has_batches.store(!round.batches.is_empty(), Relaxed);
        self.is_halted.store(has_failed || round.notes.iter().any(|(_, note)| note.len() > 1), Relaxed);
    }
}

/// The link's side.
impl Mailbox {
    pub(super) fn take_orders(&self) -> Vec<Order> {
        std::mem::take(&mut self.lock().orders)
    }

    /// Hands over letters with the rounds that they were sent in, and then the frontier.
    pub(super) fn deliver(&self, letters: Vec<(u64, Letter)>, frontier: u64) {
        let mut mail = self.lock();
        let mut is_news = std::mem::replace(&mut mail.delivered, frontier) < frontier;
        for (round, Letter { from, body, .. }) in letters {
            is_news |= matches!(body, Body::Batch(_) | Body::Credit(_));
            match body {
                Body::Batch(batch) => mail.rounds[round as usize % 2].batches.push_back((from, batch)),
                Body::Note(note) => mail.rounds[round as usize % 2].notes.push((from, note)),
                Body::Credit(bytes) => mail.accounts[from].sent -= bytes,
                Body::Heartbeat | Body::Farewell(_) => {}
            }
        }
        self.refresh(&mut mail);
        drop(mail);
        if is_news {
            self.changed.notify_all();
        }
    }

    /// Rounds that are complete can still be finished.
    pub(super) fn fail(&self, reason: &str) {
        let mut mail = self.lock();
        mail.failure.get_or_insert_with(|| reason.into());
        self.refresh(&mut mail);
        self.changed.notify_all();
    }
}

impl fmt::Debug for Mailbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mailbox").field("window", &self.window).finish_non_exhaustive()
    }
}

impl Mail {
    fn current(&mut self) -> &mut Round {
        &mut self.rounds[self.round as usize % 2]
    }

    fn is_complete(&mut self) -> bool {
        self.delivered > self.round && self.current().notes.len() == self.accounts.len()
    }
}
