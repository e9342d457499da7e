//! The FLASH cache coherence protocol, as specified by Markus Kuppe.
//!
//! Ported from tlaplus/Examples: `FlashProtocol/FlashWithMutex.tla` with `MCFlashWithMutex.cfg`, but with three nodes.
//! No count is published for three. With two nodes and no symmetry, the port has the 8,096 states that are published
//! for `MCFlashWithMutexLive.cfg`. With symmetry it then has 4,048 to the published 2,024, because nodes and values
//! are both `Id<2>` and so are renamed together.

use statepack::prelude::*;

const N: usize = 3;
const VALUES: usize = 2;
type Node = Id<N>;
type Data = Id<VALUES>;

#[protocol]
enum Request {
    Get,
    GetX,
}

#[protocol]
enum Line {
    Invalid,
    Shared(Data),
    Exclusive(Data),
}

#[protocol]
struct Proc {
    waiting: Option<Request>,
    inv_marked: bool,
    line: Line,
}

#[protocol]
struct Directory {
    pending: bool,
    local: bool,
    dirty: bool,
    head_valid: bool,
    head: Option<Node>,
    sharers_valid: bool,
    sharers: Set<Node>,
    invalidating: Set<Node>,
}

#[protocol]
enum Unicast {
    Ask { request: Request, to: Node },
    Put { from: Node, data: Data },
    PutX { from: Node, data: Data },
    Nak { from: Node },
}

#[protocol]
enum Invalidation {
    Sent,
    Acked,
}

#[protocol]
enum OwnerReply {
    SharingWriteback { sharer: Node, data: Data },
    ForwardAck { owner: Node },
}

#[protocol]
struct Flash {
    home: Node,
    procs: ById<Proc, N>,
    dir: Directory,
    memory: Data,
    unicast: ById<Option<Unicast>, N>,
    invalidation: ById<Option<Invalidation>, N>,
    replace: ById<bool, N>,
    writeback: Option<(Node, Data)>,
    owner_reply: Option<OwnerReply>,
    nak_clear: bool,
    current: Data,
    previous: Data,
    pending_source: Option<Node>,
    pending_request: Option<Request>,
    collecting: bool,
    forwarded: Option<Request>,
    forward_source: Option<Node>,
}

impl Proc {
    fn is_exclusive(&self) -> bool {
        matches!(self.line, Line::Exclusive(_))
    }

    fn data(&self) -> Data {
        match self.line {
            Line::Shared(data) | Line::Exclusive(data) => data,
            Line::Invalid => panic!("an invalid line has no data"),
        }
    }

    fn fill_shared(&mut self, data: Data) {
        let line = if self.inv_marked { Line::Invalid } else { Line::Shared(data) };
        *self = Proc { waiting: None, inv_marked: false, line };
    }

    fn fill_exclusive(&mut self, data: Data) {
        *self = Proc { waiting: None, inv_marked: false, line: Line::Exclusive(data) };
    }

    fn invalidate(&mut self) {
        self.line = Line::Invalid;
        if self.waiting == Some(Request::Get) {
            self.inv_marked = true;
        }
    }
}

#[protocol]
impl Flash {
    #[init]
    fn init(home: Node, data: Data) -> Self {
        Self { home, memory: data, current: data, previous: data, ..Self::default() }
    }

    fn may_ask(&self, n: Node, request: Request) -> bool {
        let proc = self.procs[n];
        proc.waiting.is_none()
            && match proc.line {
                Line::Invalid => true,
                Line::Shared(_) => n == self.home && request == Request::GetX,
                Line::Exclusive(_) => false,
            }
    }

    fn asks_home(&self, src: Node, request: Request) -> bool {
        src != self.home
            && self.unicast[src] == Some(Unicast::Ask { request, to: self.home })
            && !(request == Request::Get && self.replace[src])
    }

    fn asks_remote(&self, src: Node, dst: Node, request: Request) -> bool {
        src != dst && dst != self.home && self.unicast[src] == Some(Unicast::Ask { request, to: dst })
    }

    fn home_can_answer(&self) -> bool {
        !self.dir.pending && (!self.dir.dirty || (self.dir.local && self.procs[self.home].is_exclusive()))
    }

    fn home_refuses(&self, src: Node) -> bool {
        let dir = &self.dir;
        dir.pending
            || (dir.dirty && dir.local && !self.procs[self.home].is_exclusive())
            || (dir.dirty && !dir.local && dir.head == Some(src))
    }

    fn forward(&mut self, src: Node, request: Request) {
        let to = self.dir.head.unwrap();
        self.dir.pending = true;
        self.unicast[src] = Some(Unicast::Ask { request, to });
        if to != self.home {
            self.forwarded = Some(request);
        }
        self.pending_source = Some(src);
        self.pending_request = Some(request);
        self.collecting = false;
    }

    fn start_invalidating(&mut self, src: Node) {
        let dir = self.dir;
        let targets: Set<Node> = Node::all()
            .filter(|&p| p != self.home && p != src)
            .filter(|p| (dir.sharers_valid && dir.sharers.contains(p)) || (dir.head_valid && dir.head == Some(*p)))
            .collect();
        for p in Node::all() {
            self.invalidation[p] = targets.contains(&p).then_some(Invalidation::Sent);
        }
        self.dir = Directory { pending: true, invalidating: targets, ..Directory::default() };
        self.pending_source = Some(src);
        self.collecting = true;
        self.previous = self.current;
    }

    #[rule(when = self.procs[n].is_exclusive())]
    fn store(&mut self, n: Node, data: Data) {
        self.procs[n].line = Line::Exclusive(data);
        self.current = data;
    }

    #[rule(when = n != self.home && self.may_ask(n, request))]
    fn remote_asks(&mut self, n: Node, request: Request) {
        self.procs[n].waiting = Some(request);
        self.unicast[n] = Some(Unicast::Ask { request, to: self.home });
    }

    #[rule(when = self.may_ask(self.home, request) && !self.dir.pending && self.dir.dirty)]
    fn home_asks(&mut self, request: Request) {
        self.procs[self.home].waiting = Some(request);
        self.forward(self.home, request);
    }

    #[rule(when = self.may_ask(self.home, Request::Get) && !self.dir.pending && !self.dir.dirty)]
    fn home_takes_shared(&mut self) {
        self.dir.local = true;
        self.procs[self.home].fill_shared(self.memory);
    }

    #[rule(when = self.may_ask(self.home, Request::GetX) && !self.dir.pending && !self.dir.dirty)]
    fn home_takes_exclusive(&mut self) {
        self.procs[self.home].fill_exclusive(self.memory);
        if self.dir.head_valid {
            self.start_invalidating(self.home);
        }
        self.dir.local = true;
        self.dir.dirty = true;
    }

    #[rule(when = self.procs[n].waiting.is_none() && self.procs[n].is_exclusive())]
    fn evict_exclusive(&mut self, n: Node) {
        let data = self.procs[n].data();
        self.procs[n].line = Line::Invalid;
        if n == self.home {
            self.dir.dirty = false;
            self.dir.local &= self.dir.pending;
            self.memory = data;
        } else {
            self.writeback = Some((n, data));
        }
    }

    #[rule(when = self.procs[n].waiting.is_none() && matches!(self.procs[n].line, Line::Shared(_)))]
    fn evict_shared(&mut self, n: Node) {
        self.procs[n].line = Line::Invalid;
        if n == self.home {
            self.dir.local = false;
        } else {
            self.replace[n] = true;
        }
    }

    #[rule(when = matches!(self.unicast[n], Some(Unicast::Nak { .. })))]
    fn receive_nak(&mut self, n: Node) {
        self.unicast[n] = None;
        self.procs[n].waiting = None;
        self.procs[n].inv_marked = false;
    }

    #[rule(when = self.nak_clear)]
    fn receive_nak_clear(&mut self) {
        self.nak_clear = false;
        self.dir.pending = false;
    }

    #[rule(when = self.asks_home(src, request) && self.home_refuses(src))]
    fn home_naks(&mut self, src: Node, request: Request) {
        self.unicast[src] = Some(Unicast::Nak { from: self.home });
    }

    #[rule(when = self.asks_home(src, request)
        && !self.dir.pending && self.dir.dirty && !self.dir.local && self.dir.head != Some(src))]
    fn home_forwards(&mut self, src: Node, request: Request) {
        self.forward(src, request);
    }

    #[rule(when = self.asks_home(src, Request::Get) && self.home_can_answer())]
    fn home_grants_shared(&mut self, src: Node) {
        if self.dir.head_valid && !self.dir.dirty {
            self.dir.sharers_valid = true;
            self.dir.sharers.insert(src);
            self.dir.invalidating = self.dir.sharers;
        } else {
            self.dir.head_valid = true;
            self.dir.head = Some(src);
        }
        if self.dir.dirty {
            self.dir.dirty = false;
            self.memory = self.procs[self.home].data();
            self.procs[self.home].line = Line::Shared(self.memory);
        }
        self.unicast[src] = Some(Unicast::Put { from: self.home, data: self.memory });
    }

    #[rule(when = self.asks_home(src, Request::GetX) && self.home_can_answer())]
    fn home_grants_exclusive(&mut self, src: Node) {
        let (home, dir) = (self.home, self.dir);
        let data = if dir.dirty { self.procs[home].data() } else { self.memory };
        let alone = !dir.head_valid || (dir.head == Some(src) && dir.sharers.iter().all(|p| p == src));
        if dir.local && !dir.dirty {
            self.procs[home].invalidate();
        }
        if dir.dirty || alone {
            self.procs[home].line = Line::Invalid;
            self.dir = Directory::default();
        } else {
            self.start_invalidating(src);
            self.pending_request = Some(Request::GetX);
        }
        self.dir.dirty = true;
        self.dir.head_valid = true;
        self.dir.head = Some(src);
        self.unicast[src] = Some(Unicast::PutX { from: home, data });
    }

    #[rule(when = self.asks_remote(src, dst, request))]
    fn remote_answers(&mut self, src: Node, dst: Node, request: Request) {
        self.forwarded = None;
        self.forward_source = Some(src);
        let Line::Exclusive(data) = self.procs[dst].line else {
            self.unicast[src] = Some(Unicast::Nak { from: dst });
            self.nak_clear = true;
            return;
        };
        let (line, answer, reply) = match request {
            Request::Get => (
                Line::Shared(data),
                Unicast::Put { from: dst, data },
                OwnerReply::SharingWriteback { sharer: src, data },
            ),
            Request::GetX => (Line::Invalid, Unicast::PutX { from: dst, data }, OwnerReply::ForwardAck { owner: src }),
        };
        self.procs[dst].line = line;
        self.unicast[src] = Some(answer);
        if src != self.home {
            self.owner_reply = Some(reply);
        }
    }

    #[rule(when = matches!(self.unicast[n], Some(Unicast::Put { .. })))]
    fn receive_put(&mut self, n: Node) {
        let Some(Unicast::Put { data, .. }) = self.unicast[n].take() else { unreachable!() };
        self.procs[n].fill_shared(data);
        if n == self.home {
            self.dir.pending = false;
            self.dir.dirty = false;
            self.dir.local = true;
            self.memory = data;
        }
    }

    #[rule(when = matches!(self.unicast[n], Some(Unicast::PutX { .. }))
        && (n == self.home || self.procs[n].waiting == Some(Request::GetX)))]
    fn receive_put_x(&mut self, n: Node) {
        let Some(Unicast::PutX { data, .. }) = self.unicast[n].take() else { unreachable!() };
        self.procs[n].fill_exclusive(data);
        if n == self.home {
            self.dir.pending = false;
            self.dir.local = true;
            self.dir.head_valid = false;
            self.dir.head = None;
        }
    }

    #[rule(when = n != self.home && self.invalidation[n] == Some(Invalidation::Sent))]
    fn receive_invalidation(&mut self, n: Node) {
        self.invalidation[n] = Some(Invalidation::Acked);
        self.procs[n].invalidate();
    }

    #[rule(when = n != self.home && self.invalidation[n] == Some(Invalidation::Acked)
        && self.dir.pending && self.dir.invalidating.contains(&n))]
    fn receive_ack(&mut self, n: Node) {
        self.invalidation[n] = None;
        self.dir.invalidating.remove(&n);
        if self.dir.invalidating.is_empty() {
            self.dir.pending = false;
            self.dir.local &= self.dir.dirty;
            self.collecting = false;
        }
    }

    #[rule(when = self.writeback.is_some())]
    fn receive_writeback(&mut self) {
        let (_, data) = self.writeback.take().unwrap();
        self.dir.dirty = false;
        self.dir.head_valid = false;
        self.dir.head = None;
        self.memory = data;
    }

    #[rule(when = self.owner_reply.is_some())]
    fn receive_owner_reply(&mut self) {
        self.dir.pending = false;
        match self.owner_reply.take().unwrap() {
            OwnerReply::ForwardAck { owner } => {
                if self.dir.dirty {
                    self.dir.head = Some(owner);
                }
            }
            OwnerReply::SharingWriteback { sharer, data } => {
                self.dir.dirty = false;
                self.dir.sharers_valid = true;
                self.dir.sharers.insert(sharer);
                self.dir.invalidating = self.dir.sharers;
                self.memory = data;
            }
        }
    }

    #[rule(when = self.replace[n])]
    fn receive_replace(&mut self, n: Node) {
        self.replace[n] = false;
        if self.dir.sharers_valid {
            self.dir.sharers.remove(&n);
            self.dir.invalidating.remove(&n);
        }
    }

    #[always]
    fn one_owner(&self) -> bool {
        self.procs.iter().filter(|proc| proc.is_exclusive()).count() <= 1
    }

    /// This includes the spec's fifth lemma.
    #[always]
    fn caches_are_current(&self) -> bool {
        self.procs.iter().all(|proc| match proc.line {
            Line::Invalid => true,
            Line::Shared(data) => data == if self.collecting { self.previous } else { self.current },
            Line::Exclusive(data) => data == self.current,
        })
    }

    #[always]
    fn memory_is_current(&self) -> bool {
        self.dir.dirty || self.memory == self.current
    }

    #[always]
    fn lemma_1(&self) -> bool {
        !self.procs.iter().any(Proc::is_exclusive)
            || (self.dir.dirty
                && self.writeback.is_none()
                && !matches!(self.owner_reply, Some(OwnerReply::SharingWriteback { .. }))
                && !matches!(self.unicast[self.home], Some(Unicast::Put { .. }))
                && !self.unicast.iter().any(|m| matches!(m, Some(Unicast::PutX { .. }))))
    }

    #[always]
    fn lemmas_2_and_3(&self, src: Node, dst: Node, request: Request) -> bool {
        !self.asks_remote(src, dst, request)
            || (self.dir.pending
                && !self.dir.local
                && self.pending_source == Some(src)
                && self.forwarded == Some(request))
    }

    #[always]
    fn lemma_4(&self) -> bool {
        let acked = Node::all().any(|p| p != self.home && self.invalidation[p] == Some(Invalidation::Acked));
        !acked
            || (self.dir.pending
                && self.collecting
                && !self.nak_clear
                && self.owner_reply.is_none()
                && Node::all().all(|q| match self.unicast[q] {
                    Some(Unicast::Ask { to, .. }) => to == self.home,
                    Some(Unicast::PutX { from, .. }) => from == self.home && self.pending_source == Some(q),
                    _ => true,
                }))
    }

    #[terminal]
    fn no_deadlock(&self) -> bool {
        false
    }
}

#[test]
fn matches_tlc() {
    let report = Checker::<Flash>::new().threads(1).symmetry(true).run().unwrap();
    println!("states={}", report.states());
    report.assert_holds();
    assert_eq!(report.states(), 178_876);
}
