//! Connects every member to every other, and confirms that all were asked to do the same.
//!
//! Timely can make its own connections, but it prints to stdout while it tries, never gives up, and takes any caller
//! for a member.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Cluster;

/// What every member must have in common, each with a name that fits "they differ in the ...".
pub(super) type Terms = Vec<(String, String)>;

/// How often a member looks for callers.
const POLL: Duration = Duration::from_millis(2);
/// The pause between two calls to a member doubles up to this.
const LONGEST_PAUSE: Duration = Duration::from_millis(200);
/// How long a call may ring.
const RINGING: Duration = Duration::from_secs(2);
/// After a disagreement, members that are a little late may still learn of it.
const GRACE: Duration = Duration::from_secs(2);
const LONGEST_GREETING: u64 = 1 << 20;

/// The first line each way on a connection, as JSON. Every version must be able to read it.
#[derive(Serialize, Deserialize)]
struct Greeting {
    statepack_process: usize,
    terms: Terms,
}

enum News {
    Met(Greeting, TcpStream),
    NoAnswer(usize, io::Error),
}

/// A connection to each other member, in the members' order.
pub(super) fn meet(
    cluster: &Cluster,
    terms: Terms,
    is_cancelled: impl Fn() -> bool,
) -> Result<Vec<Option<TcpStream>>, String> {
    let listener = listen(cluster)?;
    // The threads that call and answer stop once this is dropped.
    let own = Arc::new(Greeting { statepack_process: cluster.process, terms });
    let (post, news) = mpsc::channel();
    for (member, address) in cluster.hosts[..cluster.process].iter().cloned().enumerate() {
        let (own, post, patience) = (Arc::downgrade(&own), post.clone(), cluster.patience);
        spawn(move || keep_calling(member, &address, &own, &post, patience))?;
    }

    let mut sockets: Vec<Option<TcpStream>> = cluster.hosts.iter().map(|_| None).collect();
    let mut excuses = vec![String::new(); sockets.len()];
    let (started, mut patience, mut refusal) = (Instant::now(), cluster.patience, None);
    loop {
        let missing: Vec<_> = (0..sockets.len()).filter(|&m| m != cluster.process && sockets[m].is_none()).collect();
        if missing.is_empty() {
            return refusal.map_or(Ok(sockets), Err);
        } else if started.elapsed() > patience || is_cancelled() {
            let missing: Vec<_> = missing.iter().map(|&member| cluster.name(member) + &excuses[member]).collect();
            return Err(refusal.unwrap_or_else(|| match is_cancelled() {
                true => format!("cancelled while waiting for {}", missing.join(", ")),
                false => {
                    format!("waited {patience:?} in vain for {}{}", missing.join(", "), seclusion(cluster, &listener))
                }
            }));
        }
        while let Ok((socket, _)) = listener.accept() {
            let (own, post, patience) = (Arc::downgrade(&own), post.clone(), cluster.patience);
            // A caller that does not greet as a member does is ignored.
            spawn(move || _ = greet(socket, &own, patience).map(|news| post.send(news)))?;
        }
        match news.recv_timeout(POLL) {
            Ok(News::NoAnswer(member, error)) => excuses[member] = format!(" [{error}]"),
            Ok(News::Met(greeting, socket)) => {
                if let Some(problem) = admit(&own, &greeting, socket, &mut sockets) {
                    refusal.get_or_insert(problem);
                    patience = patience.min(started.elapsed() + GRACE);
                }
            }
            Err(_) => {}
        }
    }
}

/// Keeps the connection of a member that has greeted, and returns any reason to refuse the meeting.
fn admit(own: &Greeting, other: &Greeting, socket: TcpStream, sockets: &mut [Option<TcpStream>]) -> Option<String> {
    let member = other.statepack_process;
    let is_taken = member == own.statepack_process
        || sockets.get_mut(member).is_none_or(|slot| slot.replace(socket).is_some_and(|old| is_open(&old)));
    difference(own, other).or_else(|| is_taken.then(|| format!("two processes were started as process {member}")))
}

/// A member that was started again has left a connection that is closed.
fn is_open(socket: &TcpStream) -> bool {
    match socket.set_nonblocking(true).and_then(|()| socket.peek(&mut [0])) {
        Ok(waiting) => waiting > 0,
        Err(error) => error.kind() == io::ErrorKind::WouldBlock,
    }
}

fn listen(cluster: &Cluster) -> Result<TcpListener, String> {
    let (address, process) = (&cluster.hosts[cluster.process], cluster.process);
    let listener = match &cluster.listener {
        Some(listener) => listener.try_clone(),
        None => TcpListener::bind(address),
    };
    listener.and_then(|listener| listener.set_nonblocking(true).map(|()| listener)).map_err(|error| {
        let advice = match error.kind() {
            io::ErrorKind::AddrInUse => format!("; is process {process} running already?"),
            io::ErrorKind::AddrNotAvailable => format!("; is this the machine of process {process}?"),
            _ => String::new(),
        };
        format!("cannot listen on {address}: {error}{advice}")
    })
}

/// Debian and others give a machine's own name a loopback address.
fn seclusion(cluster: &Cluster, listener: &TcpListener) -> String {
    let host = &cluster.hosts[cluster.process];
    match listener.local_addr() {
        Ok(bound) if bound.ip().is_loopback() && host.parse() != Ok(bound) && !host.starts_with("localhost:") => {
            format!("; here {host} means {bound}, which no other machine can reach")
        }
        _ => String::new(),
    }
}

fn spawn(job: impl FnOnce() + Send + 'static) -> Result<(), String> {
    thread::Builder::new().spawn(job).map(drop).map_err(|error| format!("cannot start a thread: {error}"))
}

fn keep_calling(member: usize, address: &str, own: &Weak<Greeting>, post: &Sender<News>, patience: Duration) {
    let mut pause = POLL;
    loop {
        let news = call(address).and_then(|socket| greet(socket, own, patience));
        let is_met = news.is_ok();
        if post.send(news.unwrap_or_else(|error| News::NoAnswer(member, error))).is_err() || is_met {
            return;
        }
        thread::sleep(pause);
        pause = (2 * pause).min(LONGEST_PAUSE);
    }
}

/// The name is looked up each time, since a machine that is still starting may not have one yet.
fn call(address: &str) -> io::Result<TcpStream> {
    let ring = |address: SocketAddr| {
        let socket = TcpStream::connect_timeout(&address, RINGING)?;
        // A call to a free port of this machine is now and then made from that very port, and answers itself.
        if socket.local_addr()? == address { Err(io::ErrorKind::ConnectionRefused.into()) } else { Ok(socket) }
    };
    let unknown = Err(io::Error::other("the name has no address"));
    address.to_socket_addrs()?.fold(unknown, |earlier, address| earlier.or_else(|_| ring(address)))
}

fn greet(mut socket: TcpStream, own: &Weak<Greeting>, patience: Duration) -> io::Result<News> {
    socket.set_nonblocking(false)?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(patience))?;
    let mut line = serde_json::to_vec(&*own.upgrade().ok_or(io::ErrorKind::TimedOut)?)?;
    line.push(b'\n');
    socket.write_all(&line)?;
    line.clear();
    // Byte by byte, since what follows the line is timely's.
    BufReader::with_capacity(1, &socket).take(LONGEST_GREETING).read_until(b'\n', &mut line)?;
    let greeting = serde_json::from_slice(&line).map_err(|_| io::Error::other("it does not answer as statepack"))?;
    socket.set_read_timeout(None)?;
    Ok(News::Met(greeting, socket))
}

fn difference(own: &Greeting, other: &Greeting) -> Option<String> {
    let value = |name: &str| other.terms.iter().find(|term| term.0 == name).map_or("none", |term| &term.1);
    let (name, ours) = own.terms.iter().find(|(name, ours)| value(name) != ours)?;
    let (us, them, theirs) = (own.statepack_process, other.statepack_process, value(name));
    Some(format!("the processes differ in the {name}: process {us} has {ours}, and process {them} has {theirs}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_may_start_again_while_another_is_awaited_but_not_run_twice() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let greeting = |statepack_process| Greeting { statepack_process, terms: Vec::new() };
        let mut sockets = [None, None, None];
        let mut call_as = |member| {
            let caller = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
            let (socket, _) = listener.accept().unwrap();
            let ends = (caller, socket.try_clone().unwrap());
            (admit(&greeting(0), &greeting(member), socket, &mut sockets), ends)
        };
        let (problem, (caller, mut answerer)) = call_as(1);
        drop(caller);
        // This waits until the end of the connection has arrived.
        assert_eq!((problem, answerer.read(&mut [0]).unwrap()), (None, 0));
        let (problem, _open) = call_as(1);
        assert_eq!(problem, None);
        assert_eq!(call_as(1).0.unwrap(), "two processes were started as process 1");
        assert_eq!(call_as(0).0.unwrap(), "two processes were started as process 0");
    }
}
