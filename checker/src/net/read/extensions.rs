//! What editors add to place/transition nets. Whatever could change how a net runs is refused.
//!
//! An unknown element could mean anything, so only those listed here pass. Most of what is in a `<toolspecific>` is
//! by custom safe to ignore, so there only the known extensions are refused.

use std::borrow::Cow;

use super::attributes::UNKNOWN;
use super::xml::{self, Element, at, children, describe, quote, tag};

/// These are for people, or for drawing.
const ANYWHERE: &[&str] = &["name", "graphics", "toolspecific", "description", "label", "comment"];
const ON_A_PAGE: &[&str] = &[
    "page",
    "place",
    "transition",
    "arc",
    "referencePlace",
    "referenceTransition",
    "labels",
    "token",
    "tokenclass",
    "definition",
    "stategroup",
    "finalmarkings",
    "variables",
];
const ON_A_PLACE: &[&str] = &["initialMarking", "capacity", "type"];
/// Rates and weights say how likely a run is, and not whether it is possible.
const ON_A_TRANSITION: &[&str] = &["orientation", "rate", "weight", "infiniteServer", "timed", "priority", "type"];
const ON_AN_ARC: &[&str] = &["inscription", "weight", "arcpath", "tagged", "type", "arctype"];

const OF_COLOURED_NETS: &[&str] = &["declaration", "hlinitialMarking", "hlinscription", "condition"];
/// Parts of the `type` of a net.
const COLOURED_TYPES: [&str; 6] = ["symmetricnet", "highlevelnet", "hlpn", "hlcore", "colored", "coloured"];
const SPECIAL_ARCS: &str = "inhibitor, reset, read and other special arcs";
pub(super) const UNFOLD: &str = "coloured nets are not supported: unfold it into a place/transition net";

/// Refuses a net, a page, a node or an arc that means more than its kind does in a place/transition net.
pub(super) fn refuse(owner: Element<'_>) -> Result<(), String> {
    let refusal = |place, what: String| Err(at(place, format!("{} {what}", describe(owner))));
    if let Some(kind) = owner.attribute("type").filter(|_| tag(owner) == "net")
        && COLOURED_TYPES.iter().any(|it| kind.to_lowercase().contains(it))
    {
        return refusal(owner, format!("has the type {}, and {UNFOLD}", quote(kind)));
    }
    let known = match tag(owner) {
        "net" | "page" => ON_A_PAGE,
        "place" => ON_A_PLACE,
        "transition" => ON_A_TRANSITION,
        "arc" => ON_AN_ARC,
        _ => &[],
    };
    for part in children(owner) {
        let is_sort = tag(part) == "type" && children(part).any(|it| tag(it) == "structure");
        if is_sort || OF_COLOURED_NETS.contains(&tag(part)) {
            return refusal(part, format!("has <{}>, and {UNFOLD}", tag(part)));
        } else if !known.contains(&tag(part)) && !ANYWHERE.contains(&tag(part)) {
            let extension = match tag(part) {
                "delay" | "interval" | "time" => ", and time is not supported",
                "net" => ", and several nets in one file are not supported",
                _ => UNKNOWN,
            };
            return refusal(part, format!("has <{}>{extension}", xml::shorten(tag(part))));
        }
    }
    settings(owner).try_for_each(|setting| match setting.extension(tag(owner)) {
        Some(what) => {
            let (key, value) = (setting.key, quote(&setting.value));
            refusal(setting.place, format!("has the {key} {value}, and {what} are not supported"))
        }
        None => Ok(()),
    })
}

/// Refuses transitions of which some go before others. Many editors give all the same priority, which says nothing.
pub(super) fn refuse_priorities(transitions: &[Element<'_>]) -> Result<(), String> {
    let rank = |transition| {
        let (mut priority, mut is_timed) = (None, false);
        for Setting { key, value, .. } in settings(transition) {
            match key {
                "priority" => priority = Some(value),
                "timed" => is_timed = value.eq_ignore_ascii_case("true"),
                "distributionType" => is_timed = !value.eq_ignore_ascii_case("immediate"),
                _ => {}
            }
        }
        (priority, is_timed)
    };
    let Some(&first) = transitions.first() else { return Ok(()) };
    let usual = rank(first);
    let Some(&other) = transitions.iter().find(|&&it| rank(it) != usual) else { return Ok(()) };
    let difference = if rank(other).0 == usual.0 { "only one is immediate" } else { "they differ in priority" };
    let (one, another) = (describe(first), describe(other));
    Err(at(other, format!("of {one} and {another}, {difference}, and priorities are not supported")))
}

/// Something that an editor says of a node or an arc, in whichever way it says it.
struct Setting<'a> {
    key: &'a str,
    value: Cow<'a, str>,
    place: Element<'a>,
    is_for_one_tool: bool,
}

fn settings(owner: Element<'_>) -> impl Iterator<Item = Setting<'_>> {
    let attributes = owner.attributes().map(move |it| Setting {
        key: it.name(),
        value: it.value().trim().into(),
        place: owner,
        is_for_one_tool: false,
    });
    let labels = children(owner).filter(|&it| !ANYWHERE.contains(&tag(it)) && !ON_A_PAGE.contains(&tag(it)));
    let for_one_tool = children(owner).filter(|&it| tag(it) == "toolspecific").flat_map(children);
    let parts = labels.map(|it| (it, false)).chain(for_one_tool.map(|it| (it, true)));
    attributes.chain(parts.map(|(place, is_for_one_tool)| {
        let key = place.attribute("key").filter(|_| tag(place) == "property").unwrap_or(tag(place));
        Setting { key, value: xml::value(place), place, is_for_one_tool }
    }))
}

impl Setting<'_> {
    /// The extension that it belongs to, unless its value is the one that changes nothing.
    fn extension(&self, owner: &str) -> Option<&'static str> {
        let is_one_of = |values: &[&str]| {
            self.value.is_empty() || values.iter().any(|it| it.eq_ignore_ascii_case(&self.value.replace(' ', "")))
        };
        let is_type = ["type", "arctype", "kind"].iter().any(|it| it.eq_ignore_ascii_case(self.key));
        let (extension, is_harmless) = match (owner, self.key) {
            // A tool may also mean the way that it draws the arc.
            ("arc", _) if is_type && self.is_for_one_tool => (
                SPECIAL_ARCS,
                !["inhib", "reset", "read", "test"].iter().any(|it| self.value.to_lowercase().contains(it)),
            ),
            ("arc", _) if is_type => (SPECIAL_ARCS, is_one_of(&["normal", "regular", "ordinary", "timed"])),
            ("arc", "inhibitor" | "reset") => ("inhibitor and reset arcs", self.value.eq_ignore_ascii_case("false")),
            ("arc", "inscription") if self.value.starts_with(['[', '(']) => ("timed arcs", is_one_of(&["[0,inf)"])),
            ("place", "capacity") => ("capacities", is_one_of(&["0", "-1", "inf", "infinity"])),
            ("place", "invariant") => ("limits on the age of tokens", is_one_of(&["<inf"])),
            ("transition", "guard") => ("guards", is_one_of(&["true"])),
            _ if self.is_for_one_tool => return None,
            ("place", "type") => ("special places", is_one_of(&["normal", "channel", "discrete"])),
            ("transition", "type") => ("special transitions", is_one_of(&["normal", "and", "discrete"])),
            _ => return None,
        };
        (!is_harmless).then_some(extension)
    }
}
