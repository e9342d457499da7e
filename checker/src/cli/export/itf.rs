//! A trace in the Informal Trace Format, which Apalache and Quint write and model-based tests read.
//!
//! An enum or an `Option` is `{"tag": .., "value": ..}`, an integer is a `#bigint`, and a lasso has a `loop`.
//! The `itf` crate takes only strings for keys of a `#meta` that it does not know.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::lazy::{LazyList, splice};
use crate::cli::commentary::Commentary;
use crate::cli::finding::{Finding, Subject};
use crate::conform::matching::WHOLE_STATE;
use crate::state::value::Value;

pub(in crate::cli) fn trace(model: &str, finding: &Finding<'_>) -> impl Serialize {
    let mut meta = json!({ "format": "ITF", "source": model, "description": finding.headline });
    match finding.subject {
        Subject::Property(property) => {
            meta["property"] = property.name().into();
            meta["kind"] = property.kind().name().into();
        }
        Subject::Fault(fault) => meta["culprit"] = fault.culprit().into(),
    }
    match &finding.commentary {
        Some(Commentary::Formula(leaves)) => meta["formula"] = leaves.formula.clone().into(),
        Some(Commentary::Refinement { refinement }) => {
            meta["refines"] = refinement.model.clone().into();
            meta["reasons"] = refinement.reasons.join("\n").into();
        }
        None => {}
    }
    let mut seen = HashSet::new();
    let names = finding.trace.values().flat_map(variables).map(|(name, _)| name);
    let vars: Vec<_> = names.filter(|name| seen.insert(name.clone())).collect();
    let mut document = json!({ "#meta": meta, "vars": vars, "states": [] });
    if let Some(start) = finding.trace.loop_start() {
        document["loop"] = start.into();
    }
    splice(document, "states", LazyList(|| states(finding)))
}

fn states(finding: &Finding<'_>) -> impl Iterator<Item = Map<String, Json>> {
    let labels = [None].into_iter().chain(finding.trace.each_label().map(Some));
    labels.zip(finding.trace.values()).enumerate().map(|(index, (label, value))| {
        let mut meta = label.map_or(json!({ "index": index }), |label| json!({ "index": index, "action": label }));
        match &finding.commentary {
            Some(Commentary::Formula(formula)) => {
                for leaf in &formula.leaves {
                    meta[format!("leaf {}", leaf.text)] = leaf.values[index].to_string().into();
                }
            }
            Some(Commentary::Refinement { refinement }) => meta["image"] = refinement.images[index].to_string().into(),
            None => {}
        }
        let fields = variables(value).into_iter().map(|(name, field)| (name, expression(&field)));
        [("#meta".into(), meta)].into_iter().chain(fields).collect()
    })
}

fn variables(state: Value) -> Vec<(String, Value)> {
    match state {
        Value::Record(fields) => fields,
        whole => vec![(WHOLE_STATE.to_owned(), whole)],
    }
}

/// Enums and `Option` are variants with a tag and a value, as Quint writes them.
pub(crate) fn expression(value: &Value) -> Json {
    let all = |items: &[Value]| items.iter().map(expression).collect::<Json>();
    let variant = |tag: &str, payload: Option<&Value>| json!({ "tag": tag, "value": payload.map_or(json!({ "#tup": [] }), expression) });
    match value {
        Value::Bool(value) => json!(value),
        Value::Int(_) | Value::Huge(_) => json!({ "#bigint": value.to_string() }),
        Value::Option(None) => variant("None", None),
        Value::Option(Some(value)) => variant("Some", Some(value)),
        Value::Tuple(items) => json!({ "#tup": all(items) }),
        Value::Array(items) | Value::List(items) => all(items),
        Value::Set(items) => json!({ "#set": all(items) }),
        Value::Map(entries) => {
            let pairs = entries.iter().map(|(key, value)| json!([expression(key), expression(value)]));
            json!({ "#map": pairs.collect::<Json>() })
        }
        Value::Record(fields) => fields.iter().map(|(name, field)| (name.clone(), expression(field))).collect(),
        Value::Variant(name, payload) => match payload.as_deref() {
            Some(Value::Tuple(items)) if items.len() == 1 => variant(name, items.first()),
            payload => variant(name, payload),
        },
    }
}
