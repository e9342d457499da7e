//! Clusters of real processes on loopback.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Child;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::time::Duration;

use serde_json::Value as Json;

use super::{Ran, command, run};

/// A hosts file of free ports.
pub(crate) struct Hosts {
    addresses: Vec<String>,
    file: PathBuf,
}

/// A process that is killed if a test fails before it has ended.
struct Member(Option<Child>);

impl Hosts {
    pub(crate) fn new(count: usize) -> Self {
        static FILES: AtomicU8 = AtomicU8::new(1);
        let (number, [.., high, low]) = (FILES.fetch_add(1, Relaxed), std::process::id().to_be_bytes());
        // Where all of 127/8 is loopback, an address of its own keeps these ports free until the members bind them.
        let ip = if cfg!(target_os = "linux") { Ipv4Addr::new(127, high, low, number) } else { Ipv4Addr::LOCALHOST };
        let listeners: Vec<_> = (0..count).map(|_| TcpListener::bind((ip, 0)).unwrap()).collect();
        let addresses: Vec<_> = listeners.iter().map(|listener| listener.local_addr().unwrap().to_string()).collect();
        let file = PathBuf::from(format!("{}/hosts-{high}-{low}-{number}", env!("CARGO_TARGET_TMPDIR")));
        std::fs::write(&file, addresses.join("\n")).unwrap();
        Hosts { addresses, file }
    }

    fn start(&self, process: usize, arguments: &str) -> Member {
        let mut command = command(&format!("check {arguments} --process {process}"));
        Member(Some(command.arg("--hosts").arg(&self.file).spawn().unwrap()))
    }

    fn start_all(&self, arguments: &str) -> Vec<Member> {
        (0..self.addresses.len()).map(|process| self.start(process, arguments)).collect()
    }

    /// What process 0 printed. The others must print nothing, and end with the same status.
    pub(crate) fn check(&self, arguments: &str) -> Ran {
        let mut all: Vec<_> = self.start_all(arguments).into_iter().map(Member::wait).collect();
        for other in &all[1..] {
            assert_eq!((other.status, &*other.out, &*other.err), (all[0].status, "", ""));
        }
        all.swap_remove(0)
    }

    fn name(&self, process: usize) -> String {
        format!("process {process} ({})", self.addresses[process])
    }
}

impl Drop for Hosts {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.file);
    }
}

impl Member {
    fn wait(mut self) -> Ran {
        Ran::of(self.0.take().unwrap())
    }

    #[cfg(target_os = "linux")]
    fn signal_once_searching(&self, signal: &str) {
        let child = self.0.as_ref().unwrap();
        let name = |thread: std::fs::DirEntry| std::fs::read_to_string(thread.path().join("comm")).unwrap_or_default();
        let has_met = || {
            std::thread::sleep(Duration::from_millis(10));
            let threads = std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap();
            threads.flatten().any(|thread| name(thread).starts_with("timely"))
        };
        assert!((0..6000).any(|_| has_met()));
        super::signal_once_busy(child, signal);
    }

    fn assert_fails_with(self, message: &str) {
        let Ran { status, out, err } = self.wait();
        assert!(status == 2 && out.is_empty() && err.contains(message), "{status}: {out}{err}");
        assert_eq!(err.lines().count(), 1, "{err}");
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

pub(crate) fn without_measurements(ran: &Ran) -> (i32, Json) {
    let mut report = ran.json();
    report.as_object_mut().unwrap().retain(|key, _| !["seconds", "peak_memory", "members"].contains(&&**key));
    (ran.status, report)
}

#[test]
fn two_three_and_four_processes_report_what_one_does() {
    for arguments in [
        "transfer",
        "transfer --keep-going --spread-evenly",
        "transfer_fixed --symmetry",
        "counters:1",
        "counters:8 --max-states 100000",
    ] {
        let alone = run(&format!("check {} --json", arguments.replace(" --spread-evenly", "")));
        for processes in 2..=4 {
            let together = Hosts::new(processes).check(&format!("{arguments} --json"));
            assert_eq!(without_measurements(&together), without_measurements(&alone), "{arguments}");
            assert_eq!((together.json()["members"].as_array().unwrap().len(), &*together.err), (processes, ""));
        }
    }
}

#[test]
fn four_processes_finish_and_trace_a_graph_that_one_has_no_room_for() {
    let search = "tree --json --threads 1 --max-memory 88MiB";
    let alone = run(&format!("check {search}"));
    assert_eq!((alone.status, &alone.json()["limit"]), (3, &"memory".into()));
    let together = Hosts::new(4).check(search);
    let report = together.json();
    assert_eq!((together.status, &report["states"]), (1, &((1 << 18) - 1).into()));
    let trace = report["properties"][0]["trace"].as_array().unwrap();
    assert_eq!(trace[1..].iter().map(|step| &step["label"]).collect::<Vec<_>>(), ["descend(true)"; 17]);
}

#[test]
fn a_cluster_that_loses_a_member_again_and_again_resumes_to_the_report_of_one_process() {
    let (search, directory) = ("counters:8 --json --max-depth 8", tempfile::tempdir().unwrap());
    let saving = format!("{search} --spread-evenly --checkpoint {} --resume", directory.path().display());
    assert_eq!(
        Hosts::new(3).start_all(&saving.replace("depth 8", "depth 1")).into_iter().map(|m| m.wait().status).max(),
        Some(3)
    );
    let newest = || {
        let names = std::fs::read_dir(directory.path()).unwrap().map(|entry| entry.unwrap().file_name());
        names.filter(|name| name.to_string_lossy().ends_with(".checkpoint")).max()
    };
    for victim in [0, 1, 2, 1] {
        let (before, hosts) = (newest(), Hosts::new(3));
        let mut members = hosts.start_all(&format!("{saving} --checkpoint-every 0s"));
        while newest() == before && members[0].0.as_mut().unwrap().try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        drop(members.remove(victim));
        for Ran { status, err, .. } in members.into_iter().map(Member::wait) {
            assert!(status == 3 || status == 2 && err.contains(&hosts.name(victim)), "{status}: {err}");
        }
    }
    let hosts = Hosts::new(3);
    let ran = hosts.start_all(&saving).into_iter().map(Member::wait).collect::<Vec<_>>().remove(0);
    assert!(ran.err.starts_with("note: resumed at depth"), "{}", ran.err);
    assert_eq!(without_measurements(&ran), without_measurements(&run(&format!("check {search}"))));
}

#[test]
fn a_process_that_never_starts_is_named() {
    for absent in [0, 2] {
        let hosts = Hosts::new(3);
        let members: Vec<_> = [1, 2 - absent].map(|process| hosts.start(process, "transfer --patience 1s")).into();
        members.into_iter().for_each(|member| member.assert_fails_with(&hosts.name(absent)));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_process_that_is_killed_or_stopped_is_named() {
    for (signal, patience) in [("KILL", "60s"), ("STOP", "5s")] {
        let hosts = Hosts::new(3);
        let mut members = hosts.start_all(&format!("counters:8 --threads 1 --max-memory 1GiB --patience {patience}"));
        let victim = members.remove(1);
        victim.signal_once_searching(signal);
        members.into_iter().for_each(|member| member.assert_fails_with(&hosts.name(1)));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_in_any_process_ends_all_with_a_partial_report() {
    let members = Hosts::new(2);
    let [first, second] = [0, 1].map(|process| members.start(process, "counters:8 --threads 1 --json --timeout 60s"));
    second.signal_once_searching("INT");
    let (first, second) = (first.wait(), second.wait());
    assert_eq!((first.status, second.status, &first.json()["limit"]), (3, 3, &"cancelled".into()));
}

#[test]
fn processes_with_different_tasks_all_refuse() {
    for (odd, difference) in [
        ("transfer_fixed", "differ in the model"),
        ("transfer --keep-going", "differ in the keep-going option"),
        ("transfer --max-depth 3", "differ in the limit on depth"),
        ("transfer --property confirmed", "differ in the list of properties"),
    ] {
        let hosts = Hosts::new(2);
        for member in [hosts.start(0, "transfer"), hosts.start(1, odd)] {
            member.assert_fails_with(difference);
        }
    }
}

#[test]
fn a_caller_that_is_no_member_is_ignored() {
    let hosts = Hosts::new(2);
    let first = hosts.start(0, "transfer_fixed");
    let call =
        || TcpStream::connect(&hosts.addresses[0]).inspect_err(|_| std::thread::sleep(Duration::from_millis(10)));
    let _silent = (0..3000).find_map(|_| call().ok()).unwrap();
    std::io::Write::write_all(&mut call().unwrap(), b"GET / HTTP/1.0\r\n\r\n").unwrap();
    assert_eq!((hosts.start(1, "transfer_fixed").wait().status, first.wait().status), (0, 0));
}

#[test]
fn bad_usage_is_refused_before_any_waiting() {
    let hosts = Hosts::new(2);
    hosts.start(2, "transfer").assert_fails_with("there is no process 2: they count from 0 to 1");
    hosts.start(0, "link").assert_fails_with("cannot check `arrives`, which is marked `eventually`");
    let _taken = TcpListener::bind(&hosts.addresses[0]).unwrap();
    hosts.start(0, "transfer").assert_fails_with("is process 0 running already?");
    let utf16: Vec<_> = "\u{feff}# rack\r\nfirst:1\r\nsecond\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(&hosts.file, utf16).unwrap();
    hosts.start(0, "transfer").assert_fails_with("line 3: \"second\" has no port");
    for flags in ["--hosts missing --process 0", "--hosts missing", "--process 0"] {
        let ran = run(&format!("check transfer {flags}"));
        assert!(ran.status == 2 && ran.out.is_empty(), "{}", ran.err);
    }
}
