//! Two processes of one thread against two threads of one process, and what a cluster stores and sends.
//!
//! It prints a table of each. The processes are this program again, run as the `check` command.

use std::net::TcpListener;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use serde_json::Value as Json;

const MODELS: [&str; 4] = ["two_phase:10", "kanban:7", "german:5", "rlc_fixed:8"];
const RUNS: usize = 5;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if arguments.first().is_some_and(|first| first == "check") {
        return statepack_protocols::catalogue().main();
    }
    let named: Vec<_> = arguments.iter().map(String::as_str).filter(|word| !word.starts_with('-')).collect();
    let models = if named.is_empty() { &MODELS[..] } else { &named };

    println!("| Graph | States | Two threads | Two processes | Ratio |\n|---|--:|--:|--:|--:|");
    for model in models {
        // Runs alternate, so that both sides meet the same noise.
        let pair = |_| (check(model, 1, &["--threads", "2"]), check(model, 2, &["--threads", "1"]));
        let (alone, together): (Vec<_>, Vec<_>) = (0..RUNS).map(pair).unzip();
        let counts = |run: &Run| (run.number("states"), run.number("transitions"));
        assert!(together.iter().all(|run| counts(run) == counts(&alone[0])), "the counts of {model} differ");
        let (states, threads, processes) = (alone[0].number("states"), median(&alone), median(&together));
        println!("| `{model}` | {states} | {threads:.2} s | {processes:.2} s | {:.2} |", processes / threads);
    }

    println!("\n| Graph | Owners | Memory a state | Sent a transition | Transitions a state | Largest share |");
    println!("|---|---|--:|--:|--:|--:|");
    for model in models {
        for (owners, flags) in [("chosen bits", &[][..]), ("all bits", &["--spread-evenly"])] {
            let run = check(model, 4, &[&["--threads", "1"], flags].concat());
            let (states, transitions) = (run.number("states"), run.number("transitions"));
            let memory = run.members("peak_memory").sum::<f64>() / states;
            let sent = run.members("bytes_sent").sum::<f64>() / transitions;
            let (steps, largest) = (transitions / states, 100.0 * run.members("states").fold(0.0, f64::max) / states);
            println!("| `{model}` | {owners} | {memory:.1} bytes | {sent:.2} bytes | {steps:.1} | {largest:.0}% |");
        }
    }
    ExitCode::SUCCESS
}

struct Run {
    report: Json,
    /// From the start of the first process to the end of the last.
    seconds: f64,
}

impl Run {
    fn number(&self, key: &str) -> f64 {
        self.report[key].as_f64().unwrap()
    }

    fn members(&self, key: &str) -> impl Iterator<Item = f64> {
        self.report["members"].as_array().unwrap().iter().map(move |member| member[key].as_f64().unwrap())
    }
}

fn check(model: &str, processes: usize, flags: &[&str]) -> Run {
    let free_ports: Vec<_> = (0..processes).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
    let lines: String = free_ports.into_iter().map(|port| format!("{}\n", port.local_addr().unwrap())).collect();
    let hosts = std::env::temp_dir().join(format!("statepack-bench-hosts-{}", std::process::id()));
    std::fs::write(&hosts, lines).unwrap();

    let started = Instant::now();
    let start = |process: usize| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["check", model, "--json"]).args(flags).stdout(Stdio::piped());
        if processes > 1 {
            command.arg("--hosts").arg(&hosts).args(["--process", &process.to_string()]);
        }
        command.spawn().unwrap()
    };
    let members: Vec<_> = (0..processes).map(start).collect();
    let outputs: Vec<_> = members.into_iter().map(|member| member.wait_with_output().unwrap()).collect();
    let seconds = started.elapsed().as_secs_f64();
    std::fs::remove_file(hosts).unwrap();
    assert!(outputs.iter().all(|output| output.status.success()), "{model} did not hold");
    Run { report: serde_json::from_slice(&outputs[0].stdout).unwrap(), seconds }
}

fn median(runs: &[Run]) -> f64 {
    let mut seconds: Vec<_> = runs.iter().map(|run| run.seconds).collect();
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}
