//! What is wrong with a submission as a whole, where a score alone would hide it.

use std::collections::BTreeMap;

use super::answer::Status;
use super::submission::Submission;
use crate::base::excerpt;
use crate::task::TaskSet;

/// How many unknown ids get a warning each. The rest are counted.
const MOST_WARNINGS: usize = 20;

pub(super) const OTHER_TASKS: &str = "If the replies answer other tasks, name those with --tasks, or `tasks` in Python. If the ids are an API's own, save each task's id as \"task_id\"";

impl Submission {
    /// A line for each id that names no task, with the nearest that does. Scoring ignores such entries.
    pub fn warnings(&self, tasks: &TaskSet) -> Vec<String> {
        let mut unknown = self.answers.keys().filter(|id| tasks.get(id).is_none());
        let named = unknown.by_ref().take(MOST_WARNINGS).filter_map(|id| tasks.find(id).err());
        let mut warnings: Vec<_> = named.map(|error| error.to_string()).collect();
        match unknown.count() {
            0 => {}
            more => warnings.push(format!("further ids that name no task: {more}")),
        }
        warnings
    }

    /// A line for each sign that the score says more about how replies were saved than about the model, with the likely cause.
    pub(crate) fn doubts(&self, tasks: &TaskSet) -> Vec<String> {
        [self.mostly_unknown(tasks), self.mostly_unread(tasks), self.uneven(tasks)].into_iter().flatten().collect()
    }

    fn mostly_unknown(&self, tasks: &TaskSet) -> Option<String> {
        let (unknown, all) = (self.answers.keys().filter(|id| tasks.get(id).is_none()).count(), self.answers.len());
        (2 * unknown > all).then(|| format!("{unknown} of the {all} ids name no task. {OTHER_TASKS}"))
    }

    fn mostly_unread(&self, tasks: &TaskSet) -> Option<String> {
        let (mut causes, mut all) = (BTreeMap::<_, usize>::new(), 0);
        for entry in tasks.iter().flat_map(|task| self.samples(&task.facts().id)) {
            all += 1;
            if entry.status != Status::Read {
                *causes.entry(entry.problem.unwrap_or("it is null or blank")).or_default() += 1;
            }
        }
        let unread: usize = causes.values().sum();
        let (cause, count) = causes.into_iter().max_by_key(|&(_, count)| count).filter(|_| 2 * unread > all)?;
        Some(format!(
            "{unread} of the {all} replies could not be read, and they count as right on safe tasks. \
             The commonest cause, in {count}: {cause}"
        ))
    }

    fn uneven(&self, tasks: &TaskSet) -> Option<String> {
        let counts = tasks.iter().map(|task| (self.samples(&task.facts().id).count(), &task.facts().id));
        let counts: Vec<_> = counts.filter(|&(count, _)| count > 0).collect();
        let (&(fewest, rare), &(most, common)) = (counts.iter().min()?, counts.iter().max()?);
        let (rare, common) = (excerpt(rare), excerpt(common));
        (fewest < most)
            .then(|| format!("`{common}` has {most} samples and `{rare}` has {fewest}, so pass@k stops at {fewest}"))
    }
}
