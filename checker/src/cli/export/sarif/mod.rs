//! A report as SARIF 2.1.0, which code hosts show at the line of the property, with the trace as a code flow.

mod rules;
mod sources;

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::lazy::{LazyList, splice};
use crate::api::{AnyModel, AnyState};
use crate::base::{Count, Escaped};
use crate::cli::finding::{About, Finding, doubts, headline, shortfall};
use crate::cli::write_json;
use crate::program::{Annotation, Outline, Property};
use crate::verdict::{Report, Verdict};
use rules::RULES;
use sources::Sources;

/// GitHub refuses a file with more locations in a thread flow, or more results in a run.
const MOST_LOCATIONS: usize = 10_000;
const MOST_RESULTS: usize = 25_000;

/// `entry` is the file and line where the model comes from.
pub(in crate::cli) fn write(
    out: &mut dyn Write,
    name: &str,
    model: &AnyModel,
    entry: (String, u32),
    report: &Report<AnyState>,
) -> io::Result<()> {
    let (outline, sources) = (model.program.outline(), Sources::new(entry));
    let of_rule =
        |name: &str| outline.rule_annotation(outline.rules.iter().find(|it| it.name == name)?.instances.start);
    let result = |id: &str, text: &str, place: Option<&Annotation>| {
        let index = RULES.iter().position(|rule| rule.id == id).expect("a listed rule");
        // What concerns the whole model is put at its first rule.
        let mut location = sources.location(place.or(outline.rule_annotation(0)));
        location["logicalLocations"] = json!([{ "name": name, "kind": "type" }]);
        let message = message(&format!("{name}: {text}."));
        json!({ "ruleId": id, "ruleIndex": index, "level": RULES[index].level, "message": message, "locations": [location] })
    };

    let mut errors = Vec::new();
    for property in report.properties().iter().filter(|property| property.verdict() == Verdict::Violated) {
        let finding = Finding::of_property(property);
        let lines = [headline(property)].into_iter().chain(finding.iter().flat_map(Finding::remarks));
        let text = lines.collect::<Vec<_>>().join(". ").replace(":. ", ": ");
        errors.push((result("violated", &text, outline.property_annotation(property.name())), finding));
    }
    if let Some(fault) = report.fault() {
        let place = culprit(outline, fault.culprit());
        errors.push((result("fault", &fault.to_string(), place), Some(Finding::of_fault(fault))));
    }
    let mut others = Vec::new();
    if report.verdict() == Verdict::Incomplete {
        let reason = shortfall(report).unwrap_or("The search did not decide every property".into());
        others.push(result("incomplete", &reason, None));
    }
    others.extend(doubts(report).iter().map(|doubt| match doubt.about {
        About::VacuousProperty(name) => result("vacuous", &doubt.message, outline.property_annotation(name)),
        About::RuleNeverEnabled(name) => result("never-enabled", &doubt.message, of_rule(name)),
        About::UnchangingFields => result("unchanging-fields", &doubt.message, None),
        About::Warning => result("model-warning", &doubt.message, None),
    }));
    others.extend(report.left_out().map(|(name, _)| {
        result("left-out", &format!("`{name}` was left out, and not checked"), outline.property_annotation(name))
    }));
    let results = errors.into_iter().chain(others.into_iter().map(|result| (result, None))).take(MOST_RESULTS);
    let results: Vec<_> = results.collect();
    let results = results.iter().map(|(result, finding)| with_flow(result, outline, &sources, finding.as_ref()));

    let rules = RULES.map(|rule| rule.descriptor());
    let fired: Vec<_> = report.firings().map(|(name, fired)| json!({ "name": name, "fired": fired })).collect();
    let run = json!({
        "tool": { "driver": { "name": "statepack", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
        "automationDetails": { "id": category(name, report) },
        "results": [],
        "properties": {
            "model": name,
            "verdict": report.verdict(),
            "states": report.states(),
            "transitions": report.transitions(),
            "cut_off": report.cut_off(),
            "depth": report.depth(),
            "rules": fired,
        },
    });
    let log = json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [] });
    write_json(out, &splice(log, "runs", [splice(run, "results", Vec::from_iter(results))]))
}

/// GitHub replaces the results of an earlier run with the same text up to the last slash.
fn category(name: &str, report: &Report<AnyState>) -> String {
    let chosen: Vec<_> = report.properties().iter().map(|property| property.name()).collect();
    let chosen = report.left_out().next().map_or(String::new(), |_| chosen.join(",") + "/");
    Escaped(format!("statepack/{name}/{chosen}")).to_string()
}

/// The source of the method that a fault names, such as ``rule `send(1)` ``.
fn culprit<'a>(outline: &'a Outline, culprit: &str) -> Option<&'a Annotation> {
    let names = |kind: &str, name: &str| {
        culprit.strip_prefix(&format!("{kind} `{name}")).is_some_and(|rest| rest == "`" || rest.starts_with('('))
    };
    match outline.rules.iter().find(|rule| names("rule", &rule.name)) {
        Some(rule) => outline.rule_annotation(rule.instances.start),
        None => {
            let is_named = |it: &&Property| names(if it.is_constraint() { "constraint" } else { "property" }, &it.name);
            outline.property_annotation(&outline.properties.iter().find(is_named)?.name)
        }
    }
}

/// A result, with the trace of its finding as a code flow if it has one.
fn with_flow(result: &Json, outline: &Outline, sources: &Sources, finding: Option<&Finding<'_>>) -> impl Serialize {
    let mut result = result.clone();
    let flows = finding.filter(|finding| finding.trace.states().len() > 0).map(|finding| {
        result["codeFlows"] = json!([]);
        let thread = splice(json!({ "locations": [] }), "locations", LazyList(move || flow(outline, sources, finding)));
        [splice(json!({ "threadFlows": [] }), "threadFlows", [thread])]
    });
    splice(result, "codeFlows", flows)
}

/// The states of a trace, or the last ones of a long trace.
fn flow(outline: &Outline, sources: &Sources, finding: &Finding<'_>) -> impl Iterator<Item = Json> {
    let first = finding.trace.states().len().saturating_sub(MOST_LOCATIONS);
    (first..).zip(finding.steps_from(first)).map(move |(index, step)| {
        let changes: Vec<_> = step.changes().collect();
        let mut text = step.label.clone().unwrap_or("initial state".into());
        if !changes.is_empty() {
            text = format!("{text} ({})", changes.join("; "));
        }
        if index == first && first > 0 {
            text +=
                &format!(". The flow leaves out the initial state and {} before this", Count(first as u64 - 1, "step"));
            if let Some(start) = finding.trace.loop_start().filter(|&start| start < first) {
                text += &format!(". The steps after step {start} repeat for ever");
            }
        }
        if step.is_beyond {
            text += ". This state is beyond a constraint";
        }
        if finding.trace.loop_start() == Some(index) {
            let stays = index == finding.trace.steps();
            text += if stays { ". The run stays here for ever" } else { ". The steps after this repeat for ever" };
        }
        let mut location = sources.location(outline.rule_annotation(step.instance.unwrap_or(0)));
        location["message"] = message(&text);
        let fields = step.fields.into_iter().chain(step.derived);
        let state: Map<_, _> = fields.map(|field| (field.path, message(&field.value))).collect();
        json!({ "location": location, "state": state, "executionOrder": index })
    })
}

/// In a message, braces mark placeholders and `[text](target)` is a link.
fn message(text: &str) -> Json {
    json!({ "text": Escaped(text).to_string().replace('{', "{{").replace('}', "}}").replace("](", "] (") })
}
