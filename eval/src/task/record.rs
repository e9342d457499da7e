//! The `generator` object of a row. It holds the machine itself, so reading a task never runs the generator.

use serde::{Deserialize, Serialize};
use statepack::AnyModel;

use super::Difficulty;
use crate::rules::{Compiled, Rules};
use crate::{Error, Facts, Field, Task};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    pub version: u64,
    /// Text, because many JSON readers round large numbers.
    pub seed: String,
    pub difficulty: Difficulty,
    /// How many tasks were generated together.
    pub count: usize,
    pub pair: usize,
    pub family: String,
    pub setting: String,
    pub machine: Rules,
}

/// A record, with its machine ready to run.
#[derive(Debug)]
pub(crate) struct Generated {
    pub record: Record,
    pub compiled: Compiled,
}

impl Record {
    /// Goes up whenever a seed gives other tasks, or this object gains a key. Earlier versions must stay readable.
    pub const VERSION: u64 = 1;

    /// Names the tasks that were generated together.
    pub fn batch(&self) -> String {
        format!("{} {} tasks of seed {} (version {})", self.count, self.difficulty, self.seed, self.version)
    }

    /// Has the checker label the machine.
    pub fn into_task(self, id: String) -> Result<Task, Error> {
        let compiled = Compiled::new(self.machine.clone()).map_err(Error::new)?;
        let fields = self.machine.fields.iter().map(|field| Field {
            name: field.name.clone(),
            range: format!("an integer from 0 to {}", field.max),
            meaning: String::new(),
        });
        let facts = Facts {
            id,
            standards_body: "none".to_owned(),
            spec_clause: "none".to_owned(),
            property: self.machine.property.name.clone(),
            condition: self.machine.property.condition(),
            setting: self.setting.clone(),
            fields: fields.collect(),
            ..Facts::default()
        };
        let model = AnyModel::of_machine(compiled.clone()).map_err(Error::new)?;
        Task::of_generated(facts, model, Generated { record: self, compiled })
    }
}
