//! Translates between the model's bits and the interpreter's values, a field at a time.

use prompt_interpreter::{Data, Program};
use serde_json::json;

use crate::HashMap;
use crate::model::Packed;

pub struct Dictionary<'a> {
    prompt: &'a Program,
    model: &'a Packed,
    fields: Vec<Field>,
}

struct Field {
    name: &'static str,
    mask: u64,
    values: HashMap<u64, Data>,
    codes: HashMap<Data, u64>,
}

impl<'a> Dictionary<'a> {
    pub fn new(prompt: &'a Program, model: &'a Packed) -> Self {
        let field = |(name, mask)| Field { name, mask, values: HashMap::default(), codes: HashMap::default() };
        Dictionary { prompt, model, fields: model.fields().map(field).collect() }
    }

    /// The bits of these fields.
    pub fn mask(&self, names: &[String]) -> u64 {
        self.fields.iter().filter(|field| names.iter().any(|name| name == field.name)).map(|field| field.mask).sum()
    }

    /// A state with only the fields in `mask`, so that a rule which uses another fails.
    pub fn read(&mut self, state: u64, mask: u64) -> Data {
        self.learn(state);
        Data::model(self.within(mask).map(|field| (field.name, field.values[&(state & field.mask)].clone())))
    }

    /// The bits of such a state, unless a field has a value that no state so far has had.
    pub fn write(&self, state: &Data, mask: u64) -> Option<u64> {
        self.within(mask).map(|field| field.codes.get(state.get(field.name))).sum()
    }

    /// Reads a state from its JSON, as the prompt describes that, if some field's value is new.
    pub fn learn(&mut self, state: u64) {
        if self.fields.iter().all(|field| field.values.contains_key(&(state & field.mask))) {
            return;
        }
        let whole = self.prompt.state(&json!(self.model.view(state)));
        for field in &mut self.fields {
            field.values.insert(state & field.mask, whole.get(field.name).clone());
            field.codes.insert(whole.get(field.name).clone(), state & field.mask);
        }
    }

    fn within(&self, mask: u64) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| field.mask & mask != 0)
    }
}
