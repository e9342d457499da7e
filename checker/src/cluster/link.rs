//! The thread that runs a member's timely worker, and watches the other members.
//!
//! Its dataflow is one exchange of letters, whose timestamp is the round. It never runs a model, so its heartbeats go
//! out however busy the search is.

use std::cell::RefCell;
use std::net::TcpStream;
use std::rc::Rc;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use timely::communication::allocator::zero_copy::allocator::TcpBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::{Allocator, ProcessBuilder};
use timely::communication::{Hooks, Push};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::InputHandle;
use timely::dataflow::channels::Message;
use timely::dataflow::channels::pact::DistributorPact;
use timely::dataflow::channels::pushers::exchange::Distributor;
use timely::dataflow::operators::Operator;
use timely::progress::Stamp;
use timely::worker::{Config as WorkerConfig, Worker};

use super::Cluster;
use super::mailbox::{Body, Farewell, Letter, Mailbox, Order};
use super::wire::Wire;
use crate::base::panics;

const HEARTBEAT: Duration = Duration::from_millis(100);
/// A longer gap between two of our own heartbeats means that we were stopped, which is not the others' silence.
const LONGEST_GAP: Duration = Duration::from_millis(300);
/// Timely reads and writes a connection through buffers of this size.
pub(super) const SLAB: usize = 1 << 20;

/// Starts the thread. It ends after `Mailbox::leave` or a failure, once each other member has left too or is lost.
pub(super) fn start(
    cluster: &Cluster,
    sockets: Vec<Option<TcpStream>>,
    mailbox: &Arc<Mailbox>,
) -> std::io::Result<JoinHandle<()>> {
    let (cluster, shared) = (cluster.clone(), Arc::clone(mailbox));
    let link = thread::Builder::new().name("statepack link".into()).spawn(move || serve(&cluster, sockets, &shared))?;
    mailbox.link.get_or_init(|| link.thread().clone());
    Ok(link)
}

fn serve(cluster: &Cluster, sockets: Vec<Option<TcpStream>>, mailbox: &Mailbox) {
    let wires: Vec<_> = sockets.into_iter().map(|socket| socket.map(Wire::new)).collect();
    let mut threads = None;
    let outcome = panics::catch(|| {
        let mut hooks = Hooks::default();
        hooks.refill.limit = Some(0);
        let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let (mut builders, guard) = initialize_networking_from_sockets(local, wires.clone(), cluster.process, 1, hooks)
            .map_err(|error| error.to_string())?;
        threads = Some(guard);
        Link::new(cluster, &wires, mailbox, builders.remove(0)).run();
        Ok(())
    });
    if let Err(problem) = outcome.flatten() {
        mailbox.fail(&format!("the network failed in {}: {problem}", cluster.name(cluster.process)));
    }
    wires.iter().flatten().for_each(Wire::release);
    // The guard joins timely's threads, and objects to the way in which a wire ends them.
    let _ = panics::catch(|| drop(threads));
}

struct Link<'a> {
    cluster: &'a Cluster,
    mailbox: &'a Mailbox,
    input: InputHandle<u64, CapacityContainerBuilder<Vec<Letter>>>,
    worker: Worker,
    arrived: Rc<RefCell<Arrived>>,
    /// The members that have neither left nor been lost.
    present: Vec<Other<'a>>,
    last_heartbeat: Instant,
    /// The farewell that allows the fewest rounds.
    end: Option<Farewell>,
    has_left: bool,
}

#[derive(Default)]
struct Arrived {
    letters: Vec<(u64, Letter)>,
    frontier: u64,
}

struct Other<'a> {
    member: usize,
    wire: &'a Wire,
    silence: Duration,
}

impl<'a> Link<'a> {
    fn new(cluster: &'a Cluster, wires: &'a [Option<Wire>], mailbox: &'a Mailbox, builder: TcpBuilder) -> Self {
        // The cores are the search's. A worker without a clock would never park.
        let config = WorkerConfig::default().idle_spin(Duration::ZERO);
        let mut worker = Worker::new(config, Allocator::Tcp(builder.build()), Some(Instant::now()));
        let (mut input, arrived) = (InputHandle::new(), Rc::new(RefCell::new(Arrived::default())));
        let sink = Rc::clone(&arrived);
        worker.dataflow::<u64, _, _>(|scope| {
            input.to_stream(scope).sink(DistributorPact(|_| ByAddress), "mailbox", move |(letters, frontier)| {
                let mut sink = sink.borrow_mut();
                letters.for_each(|sent, letters: &mut Vec<Letter>| {
                    let round = *sent.stamp().expect_singleton();
                    sink.letters.extend(letters.drain(..).map(|letter| (round, letter)));
                });
                sink.frontier = frontier.frontier().first().copied().unwrap_or(sink.frontier);
            });
        });
        let other =
            |(member, wire): (_, &'a Option<_>)| Some(Other { member, wire: wire.as_ref()?, silence: Duration::ZERO });
        let present = wires.iter().enumerate().filter_map(other).collect();
        Link {
            cluster,
            mailbox,
            input,
            worker,
            arrived,
            present,
            last_heartbeat: Instant::now(),
            end: None,
            has_left: false,
        }
    }

    fn run(mut self) {
        let mut frontier = 0;
        loop {
            for order in self.mailbox.take_orders() {
                self.obey(order);
            }
            // This comes before the step, which may sleep until the next heartbeat.
            if let Some(end) = self.end.as_ref().filter(|end| frontier >= end.rounds && !self.has_left).cloned() {
                self.mailbox.fail(&end.reason);
                self.send_to_others(Body::Farewell(end));
                self.has_left = true;
            }
            // Those who are still in the last round need our part of its progress, so we stay until all have left.
            // Our own farewell may not be on its way yet, but whoever would read it has left.
            if self.has_left && self.present.is_empty() {
                return;
            }
            // A farewell arrives before its connection breaks, so the step comes between seeing a break and judging it.
            let broken = self.present.iter().find(|other| other.wire.is_broken()).map(|other| other.member);
            self.worker.step_or_park(Some(if broken.is_some() { Duration::ZERO } else { HEARTBEAT }));
            frontier = self.receive();
            if let Some(member) = broken {
                self.lose(member, format!("{} has gone: its connection closed", self.cluster.name(member)));
            }
            if self.last_heartbeat.elapsed() >= HEARTBEAT {
                self.beat();
            }
        }
    }

    fn obey(&mut self, order: Order) {
        match order {
            _ if self.has_left => {}
            Order::Send(member, body) => self.send(member, body),
            Order::Close(note) => {
                self.send_to_others(Body::Note(note.clone()));
                self.send(self.cluster.process, Body::Note(note));
                self.input.advance_to(self.input.time() + 1);
            }
            Order::Leave(farewell) => self.end_with(farewell),
        }
    }

    /// Returns the frontier.
    fn receive(&mut self) -> u64 {
        let letters = std::mem::take(&mut self.arrived.borrow_mut().letters);
        for (_, letter) in &letters {
            if let Body::Farewell(farewell) = &letter.body {
                self.present.retain(|other| other.member != letter.from);
                self.end_with(farewell.clone());
            }
        }
        let frontier = self.arrived.borrow().frontier;
        self.mailbox.deliver(letters, frontier);
        frontier
    }

    fn beat(&mut self) {
        let gap = std::mem::replace(&mut self.last_heartbeat, Instant::now()).elapsed().min(LONGEST_GAP);
        self.send_to_others(Body::Heartbeat);
        for other in &mut self.present {
            other.silence = if other.wire.was_heard() { Duration::ZERO } else { other.silence + gap };
        }
        let (cluster, patience) = (self.cluster, self.cluster.patience);
        let silent: Vec<_> = self.present.iter().filter(|other| other.silence >= patience).map(|o| o.member).collect();
        let names: Vec<_> = silent.iter().map(|&member| cluster.name(member)).collect();
        for member in silent {
            let (names, us) = (names.join(" or "), cluster.process);
            self.lose(member, format!("process {us} heard nothing from {names} for {patience:?}"));
        }
    }

    fn lose(&mut self, member: usize, reason: String) {
        if let Some(position) = self.present.iter().position(|other| other.member == member) {
            self.present.remove(position);
            self.end_with(Farewell { rounds: 0, reason });
        }
    }

    fn end_with(&mut self, farewell: Farewell) {
        if self.end.as_ref().is_none_or(|end| farewell.rounds < end.rounds) {
            self.end = Some(farewell);
        }
    }

    fn send_to_others(&mut self, body: Body) {
        let us = self.cluster.process;
        (0..self.cluster.hosts.len()).filter(|&member| member != us).for_each(|member| self.send(member, body.clone()));
    }

    fn send(&mut self, to: usize, body: Body) {
        self.input.send_batch(&mut vec![Letter { from: self.cluster.process, to, body }]);
    }
}

/// Sends each letter at once. Timely's own exchange would hold it back until the round ends or a buffer fills.
struct ByAddress;

impl Distributor<Vec<Letter>> for ByAddress {
    fn partition<T: Clone, P: Push<Message<T, Vec<Letter>>>>(
        &mut self,
        letters: &mut Vec<Letter>,
        stamp: &Stamp<T>,
        members: &mut [P],
    ) {
        for letter in letters.drain(..) {
            let member = &mut members[letter.to];
            Message::push_at(&mut vec![letter], stamp.clone(), member);
        }
    }

    fn flush<T: Clone, P: Push<Message<T, Vec<Letter>>>>(&mut self, _: &Stamp<T>, _: &mut [P]) {}
}
