//! The page of `check --html`.

use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::api::{AnyModel, AnyState};
use crate::base::Escaped;
use crate::cli::commentary::Commentary;
use crate::cli::export::lazy::{LazyList, splice};
use crate::cli::finding::{Finding, brief_doubts, cut_off, headline, shortfall};
use crate::cli::messages::drawn_once;
use crate::verdict::Report;

/// Of a longer trace, the page has this many steps from the end.
pub(super) const MOST_STEPS: usize = 2000;

pub(in crate::cli) fn report(name: &str, model: &AnyModel, report: &Report<AnyState>) -> String {
    let shown = |text: &str| Escaped(text).to_string();
    let properties = report.properties().iter().map(|property| {
        json!({
            "name": shown(property.name()),
            "kind": property.kind().name(),
            "verdict": property.verdict(),
            "vacuous": property.is_vacuous(),
            "headline": headline(property),
        })
    });
    let rules = report.firings().map(|(name, fired)| json!({ "name": shown(name), "fired": fired }));
    let fallbacks = report.fallbacks().iter();
    let notes = fallbacks.map(|it| shown(&format!("{} runs as plain Rust ({}): {}", it.item, it.location, it.reason)));
    let (graph, graph_script) = super::graph::graph(model, report);
    let data = json!({
        "model": shown(name),
        "verdict": report.verdict(),
        "states": report.states(),
        "is_reduced": report.is_reduced(),
        "is_order_reduced": report.is_order_reduced(),
        "transitions": report.transitions(),
        "depth": report.depth(),
        "elapsed": format!("{:.1?}", report.elapsed()),
        "memory": bytesize::ByteSize(report.peak_memory()).display().iec().to_string(),
        "shortfall": shortfall(report),
        "cut_off": cut_off(report),
        "properties": properties.collect::<Json>(),
        "left_out": left_out(report),
        "traces": [],
        "rules": rules.collect::<Json>(),
        "levels": report.levels(),
        "doubts": brief_doubts(report),
        "notes": notes.collect::<Json>(),
        "graph": graph,
    });
    let findings = Finding::all(report);
    let data = splice(data, "traces", Vec::from_iter(findings.iter().map(trace)));
    super::document(&data, "", &[&graph_script, include_str!("trace.js"), include_str!("report.js")])
}

pub(super) fn left_out(report: &Report<AnyState>) -> Json {
    report.left_out().map(|(name, kind)| json!({ "name": Escaped(name).to_string(), "kind": kind.name() })).collect()
}

fn trace(finding: &Finding<'_>) -> impl Serialize {
    let first = finding.trace.steps().saturating_sub(MOST_STEPS);
    let trace = json!({
        "property": finding.property().map(|property| Escaped(property.name()).to_string()),
        "headline": finding.headline,
        "is_failure": finding.is_failure(),
        "remarks": finding.remarks(),
        "derived": finding.commentary.as_ref().map(Commentary::title),
        "has_leaves": matches!(finding.commentary, Some(Commentary::Formula(_))),
        "first": first,
        "loop_start": finding.trace.loop_start(),
        "steps": [],
    });
    splice(trace, "steps", LazyList(move || drawn_once(finding.steps_from(first))))
}
