//! What the snapshot tests of `checker/cli-tests/` and `eval/` share.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

type Kinds = BTreeMap<String, BTreeSet<&'static str>>;

/// Compares with a file in this folder, or with `UPDATE_EXPECT=1` writes it.
#[track_caller]
pub fn assert_snapshot(name: &str, actual: &str) {
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().map(|above| above.join(".ci/snapshots"));
    let folder = folders.find(|folder| folder.is_dir()).unwrap();
    expect_test::expect_file![folder.join(name)].assert_eq(actual);
}

/// Every key in these documents, with the kinds of its values. The objects at `opaque` keys hold a model's own names.
pub fn shape(heading: &str, documents: impl IntoIterator<Item = Value>, opaque: &[&str]) -> String {
    let mut kinds = Kinds::new();
    documents.into_iter().for_each(|document| note(&document, "$".into(), opaque, &mut kinds));
    let lines = kinds.iter().map(|(path, kinds)| format!("{path}: {}\n", Vec::from_iter(kinds.clone()).join(" or ")));
    format!("# {heading}\n{}\n", lines.collect::<String>())
}

fn note(value: &Value, path: String, opaque: &[&str], kinds: &mut Kinds) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| note(item, format!("{path}[]"), opaque, kinds));
            "array"
        }
        Value::Object(_) if opaque.iter().any(|key| path.ends_with(key)) => "object",
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| note(field, format!("{path}.{key}"), opaque, kinds));
            "object"
        }
    };
    kinds.entry(path).or_default().insert(kind);
}
