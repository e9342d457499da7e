//! The second fixed set: the catalogue's wireless models, flawed and repaired, each at its smallest size.

use serde::Deserialize;

use crate::base::{Error, map_in_order};
use crate::task::{Facts, Field, Task, TaskSet, fields_of};

/// The variants of one procedure. They share every word of a prompt but the code.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Family {
    family: String,
    body: String,
    clause: String,
    setting: String,
    property: String,
    /// The catalogue's names. The last is the repaired one.
    models: Vec<String>,
    /// The publication that reports the flaw of the first.
    citation: Option<String>,
}

/// The wireless models as tasks, labelled afresh by the checker. A task's id is the model's name in the catalogue.
pub fn wireless() -> Result<TaskSet, Error> {
    let families: Vec<Family> = serde_json::from_str(include_str!("wireless.json")).map_err(Error::new)?;
    TaskSet::new(map_in_order(&families, Family::tasks, |_| {})?.concat())
}

impl Family {
    fn tasks(&self) -> Result<Vec<Task>, Error> {
        let tasks = self.models.iter().map(|id| self.task(id)).collect::<Result<Vec<_>, _>>()?;
        let twinned = |task: &Task| match tasks.last().filter(|_| task.is_violated()) {
            Some(repaired) => task.clone().with_twin_task(repaired),
            None => task.clone(),
        };
        Ok(tasks.iter().map(twinned).collect())
    }

    fn task(&self, id: &String) -> Result<Task, Error> {
        let catalogue = statepack_protocols::catalogue();
        let model = catalogue.find(id).map_err(Error::new)?;
        let starts = model.initial_states().map_err(|fault| Error::at(id, fault))?;
        let names = starts.iter().take(1).flat_map(|start| fields_of(&model.view(start)));
        let field = |(name, _)| Field { name, range: "as the code declares".to_owned(), meaning: String::new() };
        let facts = Facts {
            id: id.clone(),
            standards_body: self.body.clone(),
            spec_clause: self.clause.clone(),
            property: self.property.clone(),
            condition: format!("{}() returns true", self.property),
            setting: self.setting.clone(),
            fields: names.map(field).collect(),
            citation: self.citation.clone().filter(|_| self.models.first() == Some(id)),
            ..Facts::default()
        };
        Task::of_catalogue(facts, model, &self.family)
    }
}
