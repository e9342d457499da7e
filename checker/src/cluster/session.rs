//! One check on a cluster, from the greeting to the farewell.

use std::net::TcpStream;
use std::sync::Arc;

use xxhash_rust::xxh64::xxh64;

use super::batch::Format;
use super::forwarder::HashPartition;
use super::mailbox::Mailbox;
use super::meet::{Terms, meet};
use super::owners::Owners;
use super::sample::{Sample, likely_windows};
use super::{Cluster, link};
use crate::base::{Budget, Error, panics};
use crate::engine::identity::Identity;
use crate::engine::options::{Divider, Options};
use crate::engine::peers::{Partition, Peers, Topic, Transport};
use crate::engine::samples::Samples;
use crate::engine::search::saved_division;
use crate::program::{Program, Property};
use crate::store::Window;
use crate::verdict::decide;
use crate::verdict::report::Summary;

/// Raise it with any change to what members send each other.
const PROTOCOL: u32 = 5;
/// However many members there are, each may send another this fraction of the whole window.
const MOST_WINDOWS: usize = 8;

impl Cluster {
    /// `decide::check`, together with the other members. All of them get the same summary.
    pub(crate) fn check(
        &self,
        program: &Arc<dyn Program>,
        options: &Options,
        chosen: Option<&[String]>,
        symmetry: bool,
    ) -> Result<Summary, Error> {
        // Timely's threads can be ended only by unwinding.
        if !panics::CAN_CATCH {
            return Err(Error::Cluster(format!("a cluster needs a build that can catch a panic: {}", panics::REMEDY)));
        }
        let properties = decide::choose(program.outline(), chosen)?;
        refuse_liveness(&properties)?;
        let initial = program.initial().unwrap_or_default();
        let sample = Sample::take(&**program, &initial, options);
        let mut terms = self.terms(Identity::of(program.outline(), &initial, options, &properties), options, symmetry);
        terms.push(("behaviour of the model".into(), behaviour(&**program, &sample, options, &properties)));
        let sockets = meet(self, terms, || options.hooks.is_cancelled()).map_err(Error::Cluster)?;
        let max_memory = options.max_memory.or_else(|| share_of_machine(&sockets));

        let window = self.window / (self.processes() - 1).clamp(1, MOST_WINDOWS);
        let mailbox = Arc::new(Mailbox::new(self.processes(), window));
        let link =
            link::start(self, sockets, &mailbox).map_err(|e| Error::Cluster(format!("cannot start a thread: {e}")))?;
        let session = Arc::new(Session { cluster: self.clone(), mailbox: Arc::clone(&mailbox), sample });
        let peers = Peers { transport: Some(session.clone()), partition: None };
        // Members may share a disk. Process 0 keeps the directory itself, so it finds what a run of any size left
        // there.
        let checkpoints = match self.process {
            0 => options.checkpoints.clone(),
            process => options.checkpoints.within(&format!("process-{process}")),
        };
        let options = Options { peers, divider: Some(session), max_memory, checkpoints, ..options.clone() };
        // The others must hear of a panic too, or they would wait for a member whose heart still beats.
        let summary =
            panics::catch(|| decide::check(program, &options, chosen, symmetry)).map_err(Error::Panic).flatten();
        let name = self.name(self.process);
        mailbox
            .leave(summary.as_ref().map_or_else(|e| format!("{name} gave up: {e}"), |_| format!("{name} ended early")));
        link.join().expect("the link catches its panics");
        summary
    }

    fn terms(&self, identity: Identity, options: &Options, symmetry: bool) -> Terms {
        let limit = |limit: u64| if limit == u64::MAX { "none".into() } else { limit.to_string() };
        let switch = |is_on: bool| String::from(if is_on { "on" } else { "off" });
        let mut terms = vec![
            ("version of statepack", format!("{} (protocol {PROTOCOL})", env!("CARGO_PKG_VERSION"))),
            ("number of hosts", self.processes().to_string()),
        ];
        terms.extend(identity.into_facts());
        terms.extend([
            ("use of symmetry", switch(symmetry)),
            ("reduce option", switch(options.wants_stubborn_sets)),
            ("plain option", switch(options.is_plain)),
            ("limit on states", limit(options.max_states)),
            ("limit on depth", limit(options.max_depth)),
            ("spread-evenly option", switch(self.spreads_evenly)),
            ("use of checkpoints", switch(options.checkpoints.directory.is_some())),
            ("resume option", switch(options.checkpoints.resume)),
        ]);
        terms.into_iter().map(|(name, value)| (name.into(), value)).collect()
    }
}

/// A hash of what the rules and properties do in a sample of states, which sees code that the hash of the source
/// cannot.
fn behaviour(program: &dyn Program, sample: &Sample, options: &Options, properties: &[Property]) -> String {
    let mut samples = Samples::new(program.outline());
    sample.levels.concat().chunks(sample.words).for_each(|state| samples.offer(state.iter().copied()));
    format!(
        "#{:016x}",
        xxh64(samples.encode(program, options, &program.outline().with_constraints(properties)).bytes(), 0)
    )
}

fn refuse_liveness(properties: &[Property]) -> Result<(), Error> {
    let Some(live) = properties.iter().find(|property| property.meaning().is_liveness()) else { return Ok(()) };
    let others: Vec<_> =
        properties.iter().filter(|p| !p.meaning().is_liveness()).map(|p| format!("`{}`", p.name)).collect();
    let advice = if others.is_empty() { String::new() } else { format!(", or choose from {}", others.join(", ")) };
    Err(Error::InvalidOption(format!(
        "a cluster cannot check `{}`, which is marked `{}`: check it in one process{advice}",
        live.name,
        live.kind.name()
    )))
}

/// Members on one machine split its default budget, since each would otherwise count on all of it.
fn share_of_machine(sockets: &[Option<TcpStream>]) -> Option<usize> {
    let is_here = |socket: &&TcpStream| match (socket.local_addr(), socket.peer_addr()) {
        (Ok(ours), Ok(theirs)) => theirs.ip() == ours.ip() || theirs.ip().is_loopback(),
        _ => false,
    };
    let neighbours = sockets.iter().flatten().filter(is_here).count();
    (neighbours > 0).then(|| Budget::new(None).limit() / (neighbours + 1))
}

#[derive(Debug)]
struct Session {
    cluster: Cluster,
    mailbox: Arc<Mailbox>,
    /// Of the graph without reductions.
    sample: Sample,
}

impl Session {
    /// Chooses the owners, on process 0. All members wait for that, so process 1 helps by predicting the windows.
    fn fit_owners(
        &self,
        program: &dyn Program,
        initial: &[Vec<u64>],
        options: &Options,
    ) -> Result<Option<Owners>, Error> {
        let Cluster { process, unevenness, .. } = self.cluster;
        let reduced =
            (process == 0 && options.reductions.renames_states()).then(|| Sample::take(program, initial, options));
        let windows = if process == 1 { likely_windows(program, initial, options)? } else { Vec::new() };
        let note = windows.iter().flat_map(|window| [window.start as u64, window.width as u64]);
        let notes = self.gather(Topic::Windows, &note.collect::<Vec<_>>())?;
        let window = |&[start, width]: &[u64; 2]| Window { start: start as usize, width: width as usize };
        let windows: Vec<_> = notes[1].as_chunks().0.iter().map(window).collect();
        let sample = reduced.as_ref().unwrap_or(&self.sample);
        Ok((process == 0).then(|| Owners::fitting(self.cluster.processes(), sample, &windows, unevenness)))
    }
}

impl Divider for Session {
    fn divide(
        &self,
        program: &dyn Program,
        initial: &[Vec<u64>],
        options: &Options,
    ) -> Result<Arc<dyn Partition>, Error> {
        let (process, members, outline) = (self.cluster.process, self.cluster.processes(), program.outline());
        // A search goes on as it was divided, whichever release or option divided it.
        let saved =
            saved_division(&options.checkpoints).filter(|note| process == 0 && note.len() == 1 + outline.words());
        let proposal = if options.peers.any(saved.is_some())? {
            saved
        } else if self.cluster.spreads_evenly || members == 1 {
            Some(Owners::by_whole_state(members, outline.words()).to_note())
        } else {
            self.fit_owners(program, initial, options)?.map(|owners| owners.to_note())
        };
        Ok(Arc::new(HashPartition {
            process,
            threads: options.threads,
            owners: Owners::from_note(members, &self.gather(Topic::Owners, &proposal.unwrap_or_default())?[0]),
            format: Format::new(outline.bits),
            mailbox: Arc::clone(&self.mailbox),
            sent_before: self.mailbox.bytes_sent(),
        }))
    }
}

impl Transport for Session {
    fn gather(&self, topic: Topic, note: &[u64]) -> Result<Vec<Vec<u64>>, Error> {
        self.mailbox.close_round(topic, note);
        self.mailbox.finish_round(topic)
    }
}
