//! One search on several processes, each of which owns a part of the states.
//!
//! Each process, or *member*, runs the ordinary search on the states that it owns. A successor that belongs elsewhere
//! is sent there in a batch, with the instance that found it, so that skipping works across members. A member stops
//! sending to one that has not yet taken its earlier batches, and what can be on its way counts against the budget.
//!
//! A level ends when timely's progress tracking has passed it and every member has said that it is done. Each step back
//! along a trace is the best predecessor that any member finds in its own levels, so none needs room for the whole
//! graph.

mod batch;
mod fitting;
mod forwarder;
mod hosts;
mod link;
mod mailbox;
mod meet;
mod owners;
mod sample;
mod session;
mod wire;

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use crate::base::Error;

/// Heartbeats come ten times a second, so a shorter silence may be chance.
const LEAST_PATIENCE: Duration = Duration::from_secs(1);

/// The processes that share a search, and which of them this one is. Give it to
/// [`Checker::cluster`](crate::Checker::cluster).
///
/// The connections are neither authenticated nor encrypted, so they belong on a private network.
///
/// ```
/// let cluster = statepack::Cluster::new(["10.0.0.1:7100", "10.0.0.2:7100"], 1).unwrap();
/// assert_eq!((cluster.process(), cluster.processes()), (1, 2));
/// ```
#[derive(Clone, Debug)]
pub struct Cluster {
    hosts: Vec<String>,
    process: usize,
    patience: Duration,
    spreads_evenly: bool,
    /// The bytes that a member may have on their way to all the others. Tests lower it, to make members wait.
    pub(crate) window: usize,
    /// How far a share may be expected to stray from the mean. Tests raise it, so that small graphs get a mask.
    pub(crate) unevenness: f64,
    listener: Option<Arc<TcpListener>>,
}

impl Cluster {
    /// Process number `process`, counted from zero, of those that listen at `hosts`, each a `host:port`.
    pub fn new(hosts: impl IntoIterator<Item: AsRef<str>>, process: usize) -> Result<Self, Error> {
        let hosts: Vec<_> = hosts.into_iter().collect();
        Self::of(hosts::check(hosts.iter().map(AsRef::as_ref).enumerate(), "host"), process)
    }

    /// The same from the text of a hosts file: one `host:port` a line, with any blank lines and `#` comments.
    pub fn from_hosts_file(text: &str, process: usize) -> Result<Self, Error> {
        Self::of(hosts::parse(text), process)
    }

    fn of(hosts: Result<Vec<String>, String>, process: usize) -> Result<Self, Error> {
        let hosts = hosts.map_err(Error::InvalidOption)?;
        if process >= hosts.len() {
            let last = hosts.len() - 1;
            return Err(Error::InvalidOption(format!("there is no process {process}: they count from 0 to {last}")));
        }
        let patience = Duration::from_secs(30);
        Ok(Cluster {
            hosts,
            process,
            patience,
            spreads_evenly: false,
            window: 2 << 20,
            unevenness: 0.12,
            listener: None,
        })
    }

    /// Gives up on a process that has not started, or has been silent, for this long: 30 seconds by default, and at
    /// least one.
    #[must_use]
    pub fn patience(self, patience: Duration) -> Self {
        Cluster { patience: patience.max(LEAST_PATIENCE), ..self }
    }

    /// Chooses owners by a hash of the whole state. That balances any model, but sends far more.
    #[must_use]
    pub fn spread_evenly(self, spreads_evenly: bool) -> Self {
        Cluster { spreads_evenly, ..self }
    }

    /// Takes calls on this socket instead of binding this process's own address, as behind a forwarded port.
    #[must_use]
    pub fn listen_on(self, listener: TcpListener) -> Self {
        Cluster { listener: Some(Arc::new(listener)), ..self }
    }

    /// The number of this process.
    pub fn process(&self) -> usize {
        self.process
    }

    /// How many processes there are.
    pub fn processes(&self) -> usize {
        self.hosts.len()
    }

    fn name(&self, member: usize) -> String {
        format!("process {member} ({})", self.hosts[member])
    }
}
