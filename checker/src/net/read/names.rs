//! What traces and formulas call places and transitions.

use std::borrow::Cow;
use std::collections::HashMap;

use super::xml::quote;

/// The Informal Trace Format keeps this key of a state for itself.
const RESERVED: &str = "#meta";

/// How formulas find the nodes of a net.
#[derive(Debug, Default)]
pub(in crate::net) struct Directory {
    pub(super) places: Names,
    pub(super) transitions: Names,
}

/// The places, or the transitions.
#[derive(Debug, Default)]
pub(super) struct Names {
    /// References are here too, with the index of the node that they stand for.
    pub(super) by_id: HashMap<String, usize>,
    /// A name that several nodes have gives none.
    by_name: HashMap<String, Option<usize>>,
}

impl Names {
    /// Takes the id and the name of each node, and also returns what traces call each.
    pub(super) fn new(nodes: Vec<(&str, Cow<'_, str>)>) -> (Self, Vec<String>) {
        let nodes: Vec<_> = nodes.into_iter().map(|(id, name)| (id, on_one_line(&name))).collect();
        let by_id: HashMap<_, _> = nodes.iter().enumerate().map(|(index, &(id, _))| (id.to_owned(), index)).collect();
        let mut by_name = HashMap::with_capacity(nodes.len());
        for (index, (_, name)) in nodes.iter().enumerate().filter(|(_, (_, name))| !name.is_empty() && name != RESERVED)
        {
            by_name.entry(name.clone()).and_modify(|owner| *owner = None).or_insert(Some(index));
        }
        let is_owned = |name: &str| by_name.get(name).is_some_and(Option::is_some);
        let is_free = |it: &String| !is_owned(it) && !by_id.contains_key(it);
        let shown = nodes.into_iter().map(|(id, name)| match (is_owned(&name), is_owned(id) || id == RESERVED) {
            (true, _) => name,
            (false, false) => id.to_owned(),
            // Its id is the name of another node.
            (false, true) => (2..).map(|count| format!("{id}#{count}")).find(is_free).expect("names are finite"),
        });
        let shown = shown.collect();
        (Names { by_id, by_name }, shown)
    }

    /// The node with this id, or else the only one with this name.
    pub(super) fn find(&self, kind: &str, word: &str) -> Result<usize, String> {
        match self.by_id.get(word).map(|&index| Some(index)).or_else(|| self.by_name.get(&on_one_line(word)).copied()) {
            Some(Some(index)) => Ok(index),
            Some(None) => Err(format!("several {kind}s are named {}: give the id of one", quote(word))),
            None => Err(format!("the net has no {kind} {}", quote(word))),
        }
    }
}

/// An editor may wrap a long name.
fn on_one_line(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}
