//! An endless supply of tasks, in pairs of one safe and one violated, each labelled by the checker.

mod disguise;
mod draft;
mod edit;
mod families;
mod layers;
mod pair;
#[cfg(test)]
mod tests;

use crate::base::{Error, Random, hash, map_in_order};
use crate::task::{Difficulty, Record, Task, TaskSet};
use families::FAMILIES;
use pair::Pair;

/// The most tasks in a set, whose file must stay small enough to read.
const MOST_TASKS: usize = 5_000;

/// Makes `count` tasks, the same for a seed on any machine. `count` is even, from 2 to 5,000.
/// `progress` hears how many are done, and of how many.
///
/// ```
/// use protocol_bench::{Baseline, Difficulty, generate};
///
/// let tasks = generate(7, 4, Difficulty::Easy, |_, _| {})?;
/// assert_eq!(tasks.iter().filter(|task| task.is_violated()).count(), 2);
/// assert_eq!(Baseline::Bfs.score(&tasks)?.balanced_accuracy, 1.0);
/// # Ok::<(), protocol_bench::Error>(())
/// ```
pub fn generate(
    seed: u64,
    count: usize,
    difficulty: Difficulty,
    progress: impl Fn(usize, usize) + Sync,
) -> Result<TaskSet, Error> {
    if !count.is_multiple_of(2) || !(2..=MOST_TASKS).contains(&count) {
        let rule = format!("tasks come in pairs, so the count must be an even number from 2 to {MOST_TASKS}");
        return Err(Error::new(format_args!("{rule}, not {count}")));
    }
    let stream = |purpose: &str| Random::named(&format!("{} {seed} {difficulty} {purpose}", Record::VERSION));
    let make_pair = |&number: &usize| {
        // Each pair has its own stream, so that threads cannot change a result.
        let random = &mut stream(&number.to_string());
        let family = &FAMILIES[number % FAMILIES.len()];
        let no_pair = || Error::new(format_args!("no {difficulty} {} pair was found; try another seed", family.name));
        let Pair { safe, violated } = Pair::find(family, difficulty, random).ok_or_else(no_pair)?;
        let mut labelled = |half| {
            let machine = disguise::disguised(half, random);
            let id = format!("gen_{:016x}", hash(&format!("{} {}", random.word(), machine.text())));
            let (family, setting) = (family.name.to_owned(), family.setting.to_owned());
            let (version, seed, pair) = (Record::VERSION, seed.to_string(), number);
            Task::of_record(Record { version, seed, difficulty, count, pair, family, setting, machine }, id)
        };
        Ok([labelled(&safe)?, labelled(&violated)?])
    };
    let pairs = map_in_order(&Vec::from_iter(0..count / 2), make_pair, |done| progress(2 * done, count))?;
    let mut tasks: Vec<Task> = pairs.into_iter().flatten().collect();
    stream("order").shuffle(&mut tasks);
    TaskSet::new(tasks)
}
