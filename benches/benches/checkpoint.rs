//! What checkpoints cost. A search takes minutes to meet the default interval, so this times single runs.
//!
//! The arguments are the models. For each it prints the cost of one checkpoint near the end of the search, which is
//! the dearest, and then that of all the checkpoints of a search at the default interval.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use statepack::{AnyState, Checker, CheckpointEvent, Report, protocol};
use statepack_protocols::catalogue;

const MODELS: [&str; 5] = ["two_phase:10", "german:5", "rlc_fixed:8", "scatter", "kanban:10"];

/// A hard case: cheap steps among 2^25 residues of a prime, whose bits have no pattern for leaves to use.
#[protocol]
struct Scatter(#[range(0..3_221_225_473)] u64);

#[protocol(branch_free)]
impl Scatter {
    #[init]
    fn start() -> Self {
        Self(1)
    }

    #[rule]
    fn step(&mut self) {
        self.0 = self.0 * 1_838_654_099 % 3_221_225_473;
    }

    #[rule]
    fn hop(&mut self) {
        self.0 = self.0 * 2_869_414_506 % 3_221_225_473;
    }

    #[rule]
    fn leap(&mut self) {
        self.0 = self.0 * 230_058_117 % 3_221_225_473;
    }
}

#[derive(Clone, Copy, Default)]
struct Costs {
    checkpoints: u32,
    last_bytes: u64,
    paused: Duration,
    loading: Duration,
}

fn measure(checker: Checker<AnyState>) -> (Report<AnyState>, Costs) {
    let (costs, started) = (Arc::new(Mutex::new(Costs::default())), Instant::now());
    let seen = Arc::clone(&costs);
    let note = move |event| {
        let costs = &mut *seen.lock().unwrap();
        match event {
            CheckpointEvent::Saved { bytes, pause, .. } => {
                (costs.checkpoints, costs.last_bytes, costs.paused) =
                    (costs.checkpoints + 1, bytes, costs.paused + pause);
            }
            CheckpointEvent::Resumed { .. } => costs.loading = started.elapsed(),
            other => panic!("{other}"),
        }
    };
    (checker.on_checkpoint(note).run().unwrap(), *costs.lock().unwrap())
}

fn main() {
    let named: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for name in if named.is_empty() { MODELS.map(String::from).to_vec() } else { named } {
        // A witness would add a second search, which takes no checkpoints and so would flatter them.
        let model = catalogue().model::<Scatter>("scatter", "").find(&name).unwrap();
        let invariants = model.properties().filter(|(_, kind)| kind.name() == "always").map(|(name, _)| name);
        let checker = model.checker().properties(invariants);

        let directory = tempfile::tempdir().unwrap();
        let (whole, costs) = measure(checker.clone().checkpoint(directory.path()));
        let share = 100.0 * costs.paused.div_duration_f64(whole.elapsed() - costs.paused);
        println!("{name}: {} states in {:.1?}", whole.states(), whole.elapsed());
        println!(
            "  default interval: {} checkpoints paused it for {:.2?}, or {share:.2}%",
            costs.checkpoints, costs.paused
        );

        let directory = tempfile::tempdir().unwrap();
        let late =
            checker.checkpoint(directory.path()).checkpoint_every(Duration::MAX).max_states(whole.states() / 10 * 9);
        let (part, costs) = measure(late.clone());
        let share = 100.0 * costs.paused.div_duration_f64(part.elapsed() - costs.paused);
        let (rest, resumed) = measure(late.resume(true).max_states(u64::MAX));
        assert_eq!((rest.states(), rest.transitions()), (whole.states(), whole.transitions()));
        println!(
            "  one at {} states: {:.2} bytes a state, a pause of {:.2?}, or {share:.2}%, and {:.2?} to load",
            part.states(),
            costs.last_bytes as f64 / part.states() as f64,
            costs.paused,
            resumed.loading
        );
    }
}
