//! Ends an attempt, on every member of a cluster, once lowered code is found to differ from the plain methods.

use super::options::Options;
use super::peers::Topic;
use crate::base::Error;
use crate::compare::{Difference, Distrust, FastPaths};
use crate::program::{Outline, Program, Property};

/// Of a longer trace, only the last so many states are compared.
const STATES_OF_A_TRACE: usize = 1024;

impl Options {
    /// Compares the states of a trace, so that one which does not replay is blamed on the right method.
    pub(crate) fn compare_trace(
        &self,
        program: &dyn Program,
        properties: &[Property],
        states: &[u64],
    ) -> Result<(), Error> {
        if self.differences.is_none() {
            return Ok(());
        }
        let last = &states[states.len().saturating_sub(STATES_OF_A_TRACE * program.outline().words())..];
        self.report(program.outline(), FastPaths::lowered(program, self.isa, properties).compare(last))
    }

    /// Ends the attempt on every member if any has differences.
    pub(crate) fn report(&self, outline: &Outline, found: Vec<Difference>) -> Result<(), Error> {
        let Some(attempt) = &self.differences else { return Ok(()) };
        let differences = self.of_all_members(outline, found)?;
        if differences.is_empty() {
            Ok(())
        } else {
            Err(attempt.end_attempt(Distrust { differences, is_saved: false }))
        }
    }

    /// The least difference that any member has for each method.
    pub(super) fn of_all_members(
        &self,
        outline: &Outline,
        mut found: Vec<Difference>,
    ) -> Result<Vec<Difference>, Error> {
        if let Some(transport) = &self.peers.transport {
            let notes = transport.gather(Topic::Differences, &Difference::encode(&found))?;
            found = Difference::decode(&notes.concat(), outline)
                .ok_or_else(|| Error::Cluster("a process reported a method that the model lacks".into()))?;
        }
        Difference::keep_one_a_method(&mut found, outline);
        Ok(found)
    }
}
