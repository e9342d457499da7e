//! Threads that wait between two jobs of one check.
//!
//! A level may take a millisecond. Starting a thread for it, on a core that has gone to sleep, takes a third of that.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::thread::{self, JoinHandle};

use crate::base::sync::stay_alert;

type Job<'a> = &'a (dyn Fn(usize) + Sync);

thread_local! {
    /// The idle threads that this one has started, while it keeps any.
    static POOL: Cell<Option<Vec<PoolThread>>> = const { Cell::new(None) };
}

/// Runs `body`. The threads that `run` starts from this one are used again, and have ended when this returns.
pub(crate) fn keep<T>(body: impl FnOnce() -> T) -> T {
    struct Restore(Option<Vec<PoolThread>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            POOL.set(self.0.take());
        }
    }
    let _restore = Restore(POOL.replace(Some(Vec::new())));
    body()
}

/// Runs `job(0)` here, and `job(1)` to `job(threads - 1)` each on another thread, as far as threads can be started.
///
/// It returns when all have ended, and only then passes on a panic.
pub(super) fn run(threads: usize, job: Job<'_>) {
    // It is taken out, so that a job which calls this again gets threads of its own.
    let kept = POOL.take();
    let (is_kept, mut pool) = (kept.is_some(), kept.unwrap_or_default());
    let missing = pool.len() + 1..threads;
    pool.extend(missing.map_while(PoolThread::start));
    let busy = &pool[..pool.len().min(threads.saturating_sub(1))];

    // SAFETY: only the lifetime changes. A thread uses the job between taking it and reporting, and nothing from here
    // until the last report can return or unwind: panics are caught, and their payloads are dropped later.
    let lent = unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) };
    let mut outcomes = Vec::with_capacity(busy.len() + 1);
    busy.iter().for_each(|thread| _ = thread.jobs.send(lent));
    outcomes.push(panic::catch_unwind(AssertUnwindSafe(|| job(0))));
    outcomes.extend(busy.iter().filter_map(|thread| next(&thread.reports)));

    POOL.set(is_kept.then_some(pool));
    outcomes.into_iter().collect::<thread::Result<()>>().unwrap_or_else(|payload| panic::resume_unwind(payload));
}

/// Its fields are dropped in order: the thread ends when it finds `jobs` closed.
struct PoolThread {
    jobs: Sender<Job<'static>>,
    reports: Receiver<thread::Result<()>>,
    _thread: Joined,
}

impl PoolThread {
    fn start(number: usize) -> Option<Self> {
        let ((jobs, inbox), (reporter, reports)) = (channel::<Job>(), channel());
        let serve = move || {
            _ = reporter.send(Ok(()));
            let first = inbox.recv().ok();
            for job in first.into_iter().chain(std::iter::from_fn(|| next(&inbox))) {
                _ = reporter.send(panic::catch_unwind(AssertUnwindSafe(|| job(number))));
            }
        };
        let thread = thread::Builder::new().name("statepack".into()).spawn(serve).ok()?;
        // A new thread may wait behind this one for milliseconds. Each sleeps once, to be woken on a core that is free.
        _ = reports.recv();
        Some(PoolThread { jobs, reports, _thread: Joined(Some(thread)) })
    }
}

struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        _ = self.0.take().map(JoinHandle::join);
    }
}

/// The next message, unless the sender has gone.
fn next<T>(messages: &Receiver<T>) -> Option<T> {
    let soon = stay_alert(|| match messages.try_recv() {
        Err(TryRecvError::Empty) => None,
        outcome => Some(outcome.ok()),
    });
    soon.unwrap_or_else(|| messages.recv().ok())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    use std::sync::{Barrier, Mutex};
    use std::thread::ThreadId;

    use super::*;
    use crate::base::panics;
    use crate::base::sync::ALERTNESS;

    fn threads_of(count: usize) -> Vec<ThreadId> {
        let (seen, all_at_once) = (Mutex::new(vec![None; count]), Barrier::new(count));
        run(count, &|number| {
            all_at_once.wait();
            assert_eq!(seen.lock().unwrap()[number].replace(thread::current().id()), None);
        });
        seen.into_inner().unwrap().into_iter().map(Option::unwrap).collect()
    }

    #[test]
    fn a_number_goes_to_the_same_thread_only_while_the_pool_is_kept() {
        let kept = keep(|| [2, 4, 1, 3].map(threads_of));
        assert!(kept.iter().all(|threads| kept[1].starts_with(threads)));
        assert_eq!((kept[1][0], HashSet::<&ThreadId>::from_iter(&kept[1]).len()), (thread::current().id(), 4));
        assert_eq!(HashSet::from([kept[0][1], threads_of(2)[1], threads_of(2)[1]]).len(), 3);
    }

    #[test]
    fn a_job_may_run_jobs_of_its_own() {
        let sum = AtomicUsize::new(0);
        keep(|| run(3, &|outer| run(2, &|inner| _ = sum.fetch_add(1 << (2 * outer + inner), SeqCst))));
        assert_eq!(sum.into_inner(), 0b11_1111);
    }

    #[test]
    fn a_panic_is_passed_on_after_the_other_jobs_have_ended_and_the_pool_lives_on() {
        keep(|| {
            let before = threads_of(3);
            for culprit in 0..3 {
                let ended = AtomicUsize::new(0);
                let job = |number| {
                    if number == culprit {
                        panic::resume_unwind(Box::new("broken"));
                    }
                    thread::sleep(4 * ALERTNESS);
                    ended.fetch_add(1, SeqCst);
                };
                assert_eq!((panics::catch(|| run(3, &job)), ended.load(SeqCst)), (Err("broken".into()), 2));
            }
            assert_eq!(threads_of(3), before);
        });
    }
}
