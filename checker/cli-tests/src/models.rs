//! Models with parties, a bug and its repair, a fault, and a graph too large to finish.

use statepack::prelude::*;

#[protocol]
struct Request {
    sender: Id<2>,
}

#[protocol]
enum Client {
    Idle,
    Waiting,
    Done,
}

#[protocol]
pub struct Transfer<const FIXED: bool> {
    clients: ById<Client, 2>,
    network: Set<Request>,
    #[range(0..=2)]
    debits: ById<u8, 2>,
    last: Option<Id<2>>,
    audited: bool,
}

#[protocol]
impl<const FIXED: bool> Transfer<FIXED> {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.clients[i] != Client::Done, actor = "Client {i}")]
    fn request(&mut self, i: Id<2>) {
        self.clients[i] = Client::Waiting;
        self.network.insert(Request { sender: i });
    }

    #[rule(when = self.debits[request.sender] < 2, actor = "Bank", from = "Client {request.sender}")]
    fn debit(&mut self, #[from(self.network)] request: Request) {
        self.network.remove(&request);
        if !FIXED || self.debits[request.sender] == 0 {
            self.debits[request.sender] += 1;
        }
        self.last = Some(request.sender);
    }

    #[rule(when = self.debits[i] > 0, actor = "Bank", to = "Client {i}")]
    fn confirm(&mut self, i: Id<2>) {
        self.clients[i] = Client::Done;
    }

    #[rule(when = self.audited)]
    fn refund(&mut self) {
        self.last = None;
    }

    #[always]
    fn debited_once(&self) -> bool {
        self.debits.iter().all(|debits| *debits <= 1)
    }

    #[always]
    fn unaudited(&self) -> bool {
        !self.audited
    }

    #[sometimes]
    fn confirmed(&self) -> bool {
        self.clients.iter().any(|client| *client == Client::Done)
    }
}

#[protocol]
pub struct Counters<const N: usize> {
    counts: ById<u8, N>,
    loud: bool,
}

#[protocol]
impl<const N: usize> Counters<N> {
    #[init]
    fn start(loud: bool) -> Self {
        Self { loud, ..Self::default() }
    }

    #[rule(actor = i)]
    fn add(&mut self, i: Id<N>) {
        self.counts[i] += if N == 1 { 100 } else { 1 };
    }
}

#[protocol]
pub struct Link<const FAIR: bool> {
    in_flight: bool,
    arrived: bool,
}

#[protocol]
impl<const FAIR: bool> Link<FAIR> {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(fair, when = !self.in_flight && !self.arrived, actor = "Sender")]
    fn send(&mut self) {
        self.in_flight = true;
    }

    #[rule(fair, when = self.in_flight)]
    fn lose(&mut self) {
        self.in_flight = false;
    }

    #[rule(strongly_fair, when = FAIR && self.in_flight, actor = "Receiver", from = "Sender")]
    fn receive(&mut self) {
        self.arrived = true;
    }

    #[eventually]
    fn arrives(&self) -> bool {
        self.arrived
    }

    #[recoverable]
    fn can_arrive(&self) -> bool {
        self.arrived
    }
}

#[protocol]
pub struct Tree {
    node: u32,
    /// All of it differs from node to node, so that no two states can share any storage.
    ballast: [u64; 31],
}

#[protocol]
impl Tree {
    #[init]
    fn root() -> Self {
        Self { node: 1, ..Self::default() }
    }

    #[rule(when = self.node < 1 << 17)]
    fn descend(&mut self, right: bool) {
        self.node = 2 * self.node + u32::from(right);
        let mut noise = u64::from(self.node);
        for word in &mut self.ballast {
            noise = noise.wrapping_mul(0x9E37_79B9_7F4A_7C15);
            *word = noise;
        }
    }

    #[always]
    fn avoids_the_last_leaf(&self) -> bool {
        self.node != (1 << 18) - 1
    }
}

#[protocol]
pub struct Stuck(bool);

#[protocol]
impl Stuck {
    #[init]
    fn start() -> Self {
        Self(false)
    }

    #[sometimes]
    fn is_off(&self) -> bool {
        !self.0
    }

    #[sometimes]
    fn is_on(&self) -> bool {
        self.0
    }
}
