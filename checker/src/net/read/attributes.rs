//! The attributes that editors write on nodes and arcs. Any other could mean anything, and so is refused.

use super::xml::{self, Element, at, describe, quote, tag};

/// These are for people, or for drawing.
const ANYWHERE: &[&str] = &[
    "id",
    "name",
    "label",
    "description",
    "comment",
    "displayName",
    "x",
    "y",
    "positionX",
    "positionY",
    "nameOffsetX",
    "nameOffsetY",
    "markingOffsetX",
    "markingOffsetY",
    "width",
    "height",
    "angle",
    "orientation",
];
const ON_A_PLACE: &[&str] = &["initialMarking", "capacity", "invariant", "type"];
const ON_A_TRANSITION: &[&str] = &["priority", "timed", "guard", "type", "urgent", "player", "infiniteServer"];
/// TAPAAL's, which say how likely a run is, and not whether it is possible.
const OF_CHANCE: &[&str] = &["weight", "rate", "firingMode", "distribution"];
const OF_A_DISTRIBUTION: &[&str] =
    &["value", "a", "b", "c", "mean", "stddev", "shape", "scale", "logMean", "logStddev"];
const ON_AN_ARC: &[&str] =
    &["source", "target", "inscription", "weight", "type", "arctype", "arcType", "kind", "inhibitor", "reset"];

/// Refuses a node, an arc or a label with a number that has an attribute which would go unread.
pub(super) fn refuse_unknown(owner: Element<'_>) -> Result<(), String> {
    let known: &[&[&str]] = match tag(owner) {
        "place" => &[ON_A_PLACE],
        "transition" if owner.has_attribute("distribution") => &[ON_A_TRANSITION, OF_CHANCE, OF_A_DISTRIBUTION],
        "transition" => &[ON_A_TRANSITION, OF_CHANCE],
        "arc" => &[ON_AN_ARC],
        "referencePlace" | "referenceTransition" => &[&["ref"]],
        _ => &[&["value"]],
    };
    let is_known = |name: &str| ANYWHERE.contains(&name) || known.iter().any(|names| names.contains(&name));
    let mut own =
        owner.attributes().filter(|it| it.namespace().is_none_or(|it| Some(it) == owner.tag_name().namespace()));
    match own.find(|it| !is_known(it.name())) {
        Some(it) => Err(at(owner, format!("{} has the attribute {}{UNKNOWN}", describe(owner), quote(it.name())))),
        None => Ok(()),
    }
}

/// Refuses text that is in no label, as in `<place>5</place>`.
pub(super) fn refuse_bare_text(owner: Element<'_>) -> Result<(), String> {
    match &*xml::text(owner) {
        "" => Ok(()),
        text => Err(at(owner, format!("{} has the bare text {}{UNKNOWN}", describe(owner), quote(text)))),
    }
}

pub(super) const UNKNOWN: &str =
    ", which is no part of a place/transition net: remove it if it does not change how the net runs";
