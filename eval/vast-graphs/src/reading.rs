//! The prompt's side: the interpreter's answers, kept by the bits of the fields that it was given.

use std::collections::hash_map::Entry;
use std::ops::Range;

use prompt_interpreter::Program;

use crate::HashMap;
use crate::dictionary::Dictionary;
use crate::model::Packed;

pub struct Reading<'a> {
    prompt: &'a Program,
    dictionary: Dictionary<'a>,
    /// A rule's answer is a part of `results`.
    rules: Vec<Answers<Range<u32>>>,
    results: Vec<u64>,
    property: Answers<bool>,
}

struct Answers<Answer> {
    mask: u64,
    known: HashMap<u64, Answer>,
}

impl<Answer> Answers<Answer> {
    fn new(mask: u64) -> Self {
        Answers { mask, known: HashMap::default() }
    }
}

impl<'a> Reading<'a> {
    pub fn new(prompt: &'a Program, model: &'a Packed) -> Self {
        let dictionary = Dictionary::new(prompt, model);
        let rules = prompt.fields_of_rules().map(|names| Answers::new(dictionary.mask(&names))).collect();
        let property = Answers::new(dictionary.mask(&prompt.fields_of_property()));
        Reading { prompt, dictionary, rules, results: Vec::new(), property }
    }

    /// Fails if a rule gives a value that has no known bits. The model's successors serve only to learn those.
    pub fn successors(&mut self, state: u64, of_model: &[u64], successors: &mut Vec<u64>) -> Option<()> {
        successors.clear();
        for (rule, &mut Answers { mask, ref mut known }) in self.rules.iter_mut().enumerate() {
            let Range { start, end } = *match known.entry(state & mask) {
                Entry::Occupied(answer) => answer.into_mut(),
                Entry::Vacant(answer) => {
                    of_model.iter().for_each(|&next| self.dictionary.learn(next));
                    let start = self.results.len() as u32;
                    for next in self.prompt.successors_by(rule, &self.dictionary.read(state, mask)) {
                        self.results.push(self.dictionary.write(&next, mask)?);
                    }
                    answer.insert(start..self.results.len() as u32)
                }
            };
            successors.extend(self.results[start as usize..end as usize].iter().map(|bits| state & !mask | bits));
        }
        Some(())
    }

    pub fn holds(&mut self, state: u64) -> bool {
        let Answers { mask, known } = &mut self.property;
        *known.entry(state & *mask).or_insert_with(|| self.prompt.holds(&self.dictionary.read(state, *mask)))
    }
}
