//! An endless supply of tasks, in pairs of one safe and one violated, each labelled by the checker.

mod compose;
mod search;
mod version_1;

use std::ops::RangeInclusive;

use crate::base::{Error, Random, excerpt, hash, map_in_order};
use crate::models::Rules;
use crate::task::{Difficulty, Record, Task, TaskSet};
use compose::{FAMILIES, Family};
use search::{Pair, Scale};
pub(crate) use version_1::without_synonyms;

/// The most tasks in a set, whose file must stay small enough to read.
const MOST_TASKS: usize = 5_000;
/// The longest counterexamples that can be asked for. Longer ones are too rare to find in good time.
const MOST_STEPS: usize = 30;

/// Makes `count` tasks with the latest [`Generator`] and its training families. `count` is even, from 2 to 5,000.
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
    Generator::new(seed, difficulty).tasks(count, progress)
}

/// Makes tasks. The same settings give the same tasks on any machine and with any number of threads.
///
/// ```
/// use protocol_bench::{Difficulty, Generator};
///
/// let generator = Generator::new(7, Difficulty::Easy).families(&["paging"])?.depth(5..=6)?;
/// for task in generator.stream().take(2) {
///     assert_eq!(task?.family(), "paging");
/// }
/// # Ok::<(), protocol_bench::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    version: u64,
    seed: u64,
    difficulty: Difficulty,
    families: Option<Vec<&'static Family>>,
    depth: Option<RangeInclusive<usize>>,
}

impl Generator {
    /// The latest version, with the training families and every depth that the difficulty allows.
    pub fn new(seed: u64, difficulty: Difficulty) -> Self {
        Generator { version: Record::VERSION, seed, difficulty, families: None, depth: None }
    }

    /// Takes these families equally often. A name may also be a group: `training`, `held-out` or `all`.
    pub fn families(self, names: &[impl AsRef<str>]) -> Result<Self, Error> {
        let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        let is_unknown = |name: &&&str| !FAMILIES.iter().any(|family| family.answers_to(name));
        let cause = match names.iter().find(is_unknown) {
            Some(name) => format!("there is no family `{}`", excerpt(name)),
            None if names.is_empty() => "no family is named".to_owned(),
            None => return Generator { families: Some(Family::named(&names)), ..self }.checked(),
        };
        let known: Vec<_> = FAMILIES.iter().map(|family| family.name).collect();
        Err(Error::new(format_args!("{cause}; choose from training, held-out, all, {}", known.join(", "))))
    }

    /// Narrows the steps of the shortest counterexamples, within 3 to 6 if easy, 7 to 14 if medium, or 15 to 30 if hard.
    pub fn depth(self, steps: RangeInclusive<usize>) -> Result<Self, Error> {
        let allowed = self.difficulty.steps();
        let (fewest, most) = (*allowed.start(), MOST_STEPS.min(*allowed.end()));
        if steps.is_empty() || *steps.start() < fewest || *steps.end() > most {
            let rule = format!("the depth of {} tasks must lie within {fewest} to {most} steps", self.difficulty);
            return Err(Error::new(format_args!("{rule}, not {} to {}", steps.start(), steps.end())));
        }
        Generator { depth: Some(steps), ..self }.checked()
    }

    /// Makes the tasks that this version made. Version 1 has no choice of family or depth.
    pub fn version(self, version: u64) -> Result<Self, Error> {
        Generator { version, ..self }.checked()
    }

    /// The first `count` tasks of the [stream](Self::stream), shuffled, and made on every core. `count` is even, from 2
    /// to 5,000. `progress` hears how many are done, and of how many.
    pub fn tasks(&self, count: usize, progress: impl Fn(usize, usize) + Sync) -> Result<TaskSet, Error> {
        if !count.is_multiple_of(2) || !(2..=MOST_TASKS).contains(&count) {
            let rule = format!("tasks come in pairs, so the count must be an even number from 2 to {MOST_TASKS}");
            return Err(Error::new(format_args!("{rule}, not {count}")));
        }
        let numbers = Vec::from_iter(0..count / 2);
        let pairs = map_in_order(&numbers, |&number| self.pair_among(count, number), |done| progress(2 * done, count))?;
        let mut tasks: Vec<Task> = pairs.into_iter().flatten().collect();
        Random::named(&format!("{} {} {} order", self.version, self.seed, self.difficulty)).shuffle(&mut tasks);
        TaskSet::new(tasks)
    }

    /// A safe task and a violated one, in random order. No pair depends on another, so workers can share the numbers.
    pub fn pair(&self, number: usize) -> Result<[Task; 2], Error> {
        let mut halves = self.pair_among(0, number)?;
        halves.sort_by(|first, second| first.facts().id.cmp(&second.facts().id));
        Ok(halves)
    }

    /// The halves of the pairs 0, 1, 2 and so on, without end. Each pair is made when it is asked for.
    pub fn stream(&self) -> impl Iterator<Item = Result<Task, Error>> + Send + use<> {
        let generator = self.clone();
        (0..).flat_map(move |number| match generator.pair(number) {
            Ok(halves) => halves.map(Ok).into(),
            Err(error) => vec![Err(error)],
        })
    }

    fn checked(self) -> Result<Self, Error> {
        match self.version {
            1 if self.families.is_some() || self.depth.is_some() => {
                Err(Error::new("generator version 1 has no choice of family or depth"))
            }
            1..=Record::VERSION => Ok(self),
            other => Err(Error::new(format_args!("there is no generator version {other}; choose 1 or 2"))),
        }
    }

    /// The safe half and the violated half.
    fn pair_among(&self, count: usize, number: usize) -> Result<[Task; 2], Error> {
        let Generator { version, seed, difficulty, .. } = *self;
        if version == 1 {
            return version_1::pair(seed, difficulty, count, number);
        }
        let mut families = self.families.clone().unwrap_or_else(|| Family::named(&["training"]));
        // Each round of pairs has every family, in an order of its own, so that every n-th pair is of no one family.
        Random::named(&format!("{version} {seed} {difficulty} round {}", number / families.len()))
            .shuffle(&mut families);
        let family = families[number % families.len()];
        let record = Record {
            version,
            seed: seed.to_string(),
            difficulty,
            depth: self.depth.as_ref().map(|steps| [*steps.start(), *steps.end()]),
            count,
            pair: number,
            family: family.name.to_owned(),
            setting: String::new(),
            machine: Default::default(),
        };
        // Each pair has its own random numbers, so that threads cannot change a result.
        let random = &mut Random::named(&record.pair_name());
        let scale = &Scale::of(difficulty, self.depth.clone());
        let Pair { halves: [safe, violated], setting } = search::pair(family, scale, random).map_err(|drawn| {
            let cause = format!("no {difficulty} {} pair was found in {drawn} protocols", family.name);
            Error::new(format_args!("{cause}; try a wider depth or another seed"))
        })?;
        let mut labelled = |machine: Rules| {
            let id = format!("gen_{:016x}", hash(&format!("{} {}", random.word(), machine.text())));
            Task::of_record(Record { machine, setting: setting.clone(), ..record.clone() }, id)
        };
        Ok([labelled(safe)?, labelled(violated)?])
    }
}
