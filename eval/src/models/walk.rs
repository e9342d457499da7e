//! Looks for a violation by chance.

use std::convert::Infallible;

use super::compiled::Compiled;
use crate::base::Random;

const STEPS: usize = 100;

/// The states of the first of some walks of 100 steps that reaches a bad one. `step` takes an enabled rule at random.
pub(crate) fn first_bad_walk<State, Failure>(
    walks: usize,
    start: State,
    mut step: impl FnMut(&State) -> Result<Option<State>, Failure>,
    is_good: impl Fn(&State) -> Result<bool, Failure>,
) -> Result<Option<Vec<State>>, Failure> {
    let mut path = vec![start];
    for _ in 0..walks {
        path.truncate(1);
        for taken in 0..=STEPS {
            if !is_good(&path[taken])? {
                return Ok(Some(path));
            }
            let Some(next) = step(&path[taken])? else { break };
            path.push(next);
        }
    }
    Ok(None)
}

impl Compiled {
    /// [`first_bad_walk`] on packed states. The machine must have no fault.
    pub(crate) fn first_bad_walk(&self, walks: usize, random: &mut Random) -> Option<Vec<u64>> {
        let step = |&state: &u64| Ok::<_, Infallible>(self.random_successor(state, random));
        let Ok(path) = first_bad_walk(walks, self.start(), step, |&state| Ok(self.satisfied_in(state)));
        path
    }
}
