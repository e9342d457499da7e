//! A search at a terminal: a line of progress on stderr, and the signals that stop it.

use std::ffi::c_int;
use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use bytesize::ByteSize;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use super::note;
use crate::api::{AnyState, Checker};
use crate::base::{Count, Error, Limit, lock};
use crate::engine::progress::Progress;
use crate::store::checkpoint::CheckpointEvent;
use crate::verdict::Report;

/// The line is drawn this often, so a shorter search draws nothing.
const REDRAW: Duration = Duration::from_millis(100);

/// Ctrl-C, and the request to end that a scheduler or a shutdown sends.
const SIGNALS: [c_int; 2] = [SIGINT, SIGTERM];

/// Whether a signal ends the process, as it does outside a search and the second time within one.
static IS_FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let is_fatal = Arc::new(AtomicBool::new(true));
    for signal in SIGNALS {
        // Actions run in this order. If they cannot be registered, the signal keeps its default meaning.
        let _ = flag::register_conditional_default(signal, Arc::clone(&is_fatal))
            .and_then(|_| flag::register(signal, Arc::clone(&is_fatal)));
    }
    is_fatal
});

/// Runs a job on a checker that shows its progress on a line, and that the first signal cancels.
pub(super) fn watch<T>(
    checker: Checker<AnyState>,
    describe: fn(Progress) -> String,
    job: impl FnOnce(Checker<AnyState>, &ProgressBar) -> T,
) -> T {
    let (cancelled, is_fatal) = (Arc::new(AtomicBool::new(false)), &*IS_FATAL);
    let actions = SIGNALS.map(|signal| flag::register(signal, Arc::clone(&cancelled)));
    is_fatal.store(actions.iter().any(Result::is_err), Relaxed);

    let mut checker = checker.cancel_on(Arc::clone(&cancelled));
    let line =
        ProgressBar::no_length().with_style(ProgressStyle::with_template("{spinner} {wide_msg}").expect("valid"));
    if io::stderr().is_terminal() {
        let (line, drawn) = (line.clone(), AtomicU64::new(0));
        checker = checker.on_progress(move |progress| {
            let period = progress.elapsed.div_duration_f64(REDRAW) as u64;
            if drawn.swap(period, Relaxed) != period {
                let prefix = if cancelled.load(Relaxed) { "stopping (Ctrl-C again to quit): " } else { "" };
                line.set_message(format!("{prefix}{}", describe(progress)));
                line.tick();
            }
        });
    }
    let result = job(checker, &line);
    line.finish_and_clear();
    is_fatal.store(true, Relaxed);
    actions.into_iter().flatten().for_each(|action| _ = low_level::unregister(action));
    result
}

/// Runs a search that shows its progress, and that a signal ends with a partial report.
pub(super) fn run_watched(checker: Checker<AnyState>) -> Result<Report<AnyState>, Error> {
    let saved = Arc::new(Mutex::new(None));
    let report = watch(checker, describe, |checker, line| checker.on_checkpoint(announcer(line, &saved)).run())?;
    if let (Some(saved), Some(limit)) = (&*lock(&saved), report.limit()) {
        // Another run would have no more room for a state.
        let advice = if limit == Limit::Width { "" } else { ". Run again with --resume to go on" };
        note(format_args!("note: {saved}{advice}"));
    }
    Ok(report)
}

/// Tells of each event at once, except that of the checkpoints that were saved it only keeps the latest.
fn announcer(line: &ProgressBar, saved: &Arc<Mutex<Option<CheckpointEvent>>>) -> impl Fn(CheckpointEvent) + use<> {
    let (line, saved) = (line.clone(), Arc::clone(saved));
    move |event| match event {
        CheckpointEvent::Saved { .. } => *lock(&saved) = Some(event),
        CheckpointEvent::StartedAfresh | CheckpointEvent::Resumed { .. } => {
            line.suspend(|| note(format_args!("note: {event}")))
        }
        _ => line.suspend(|| note(format_args!("warning: {event}"))),
    }
}

pub(super) fn describe(Progress { depth, states, memory, elapsed }: Progress) -> String {
    let rate = HumanCount((states as f64 / elapsed.as_secs_f64().max(1e-3)) as u64);
    let (states, memory) = (Count(states, "state"), ByteSize(memory).display().iec());
    format!("depth {depth}, {states}, {rate} a second, {memory}, {}s", elapsed.as_secs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_has_depth_states_rate_and_memory() {
        let progress = Progress { depth: 12, states: 5_000_000, memory: 3 << 20, elapsed: Duration::from_secs(2) };
        assert_eq!(describe(progress), "depth 12, 5,000,000 states, 2,500,000 a second, 3.0 MiB, 2s");
    }
}
