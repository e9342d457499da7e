//! The places, transitions and arcs of a PNML file.

use std::borrow::Cow;
use std::collections::HashMap;

use super::names::{Directory, Names};
use super::xml::{self, Element, at, child, children, describe, quote, tag};
use super::{attributes, extensions};
use crate::net::structure::{Arcs, Place, Structure, Transition};

/// A searched state has at most so many bits.
const MOST_PLACES: usize = 65_536;
const MOST_TRANSITIONS: usize = 500_000;
const MOST_ARCS: usize = 4_000_000;
/// Each state of a saved trace repeats every name.
const LONGEST_NAME: usize = 1000;

pub(in crate::net) fn net(text: &str) -> Result<(Structure, Directory), String> {
    let document = xml::parse(text)?;
    let net = only_net(document.root_element())?;
    let objects = Objects::of(net)?;
    extensions::refuse_priorities(&objects.transitions)?;
    let (places, place_names) = names(&objects.places)?;
    let (transitions, transition_names) = names(&objects.transitions)?;
    let mut directory = Directory { places, transitions };
    follow_references(&objects.place_references, "place", &mut directory.places)?;
    follow_references(&objects.transition_references, "transition", &mut directory.transitions)?;

    let place = |(name, &place)| Ok(Place { name, tokens: number(place, "initialMarking")?.unwrap_or(0) });
    let places = place_names.into_iter().zip(&objects.places).map(place).collect::<Result<_, String>>()?;
    let mut transitions: Vec<_> = transition_names.into_iter().map(|name| Transition { name, arcs: vec![] }).collect();
    connect(&objects.arcs, &directory, &mut transitions)?;
    let name = xml::shorten(&label(net, "name")?.unwrap_or(net.attribute("id").unwrap_or("net").into()));
    Ok((Structure { name, places, transitions }, directory))
}

fn only_net(root: Element<'_>) -> Result<Element<'_>, String> {
    if tag(root) != "pnml" {
        return Err(at(root, format!("expected <pnml>, but found {}", describe(root))));
    }
    let mut nets = children(root).filter(|&it| tag(it) == "net");
    match (nets.next(), nets.next()) {
        (None, _) => Err(at(root, "the file has no <net>")),
        (Some(net), None) => Ok(net),
        (_, Some(second)) => Err(at(second, "the file has several nets: save each in a file of its own")),
    }
}

/// What is on the pages of a net, in the order of the file.
#[derive(Default)]
struct Objects<'a> {
    places: Vec<Element<'a>>,
    transitions: Vec<Element<'a>>,
    place_references: Vec<Element<'a>>,
    transition_references: Vec<Element<'a>>,
    arcs: Vec<Element<'a>>,
}

impl<'a> Objects<'a> {
    fn of(net: Element<'a>) -> Result<Self, String> {
        let (mut objects, mut ids) = (Objects::default(), HashMap::new());
        let mut waiting = vec![net];
        while let Some(element) = waiting.pop() {
            let (list, most) = match tag(element) {
                "net" | "page" => {
                    extensions::refuse(element)?;
                    waiting.extend(children(element).rev());
                    continue;
                }
                "place" => (&mut objects.places, MOST_PLACES),
                "transition" => (&mut objects.transitions, MOST_TRANSITIONS),
                "referencePlace" => (&mut objects.place_references, MOST_ARCS),
                "referenceTransition" => (&mut objects.transition_references, MOST_ARCS),
                "arc" => (&mut objects.arcs, MOST_ARCS),
                _ => continue,
            };
            if list.len() == most {
                return Err(at(element, format!("the net has more than the limit of {most} {}s", tag(element))));
            }
            extensions::refuse(element)?;
            attributes::refuse_unknown(element)?;
            attributes::refuse_bare_text(element)?;
            list.push(element);
            // Nothing refers to an arc, and some editors give two arcs one id.
            if tag(element) != "arc"
                && let Some(first) = ids.insert(attribute(element, "id")?, element)
            {
                return Err(at(element, format!("{} has the id of an earlier {}", describe(element), tag(first))));
            }
        }
        Ok(objects)
    }
}

fn names(nodes: &[Element<'_>]) -> Result<(Names, Vec<String>), String> {
    let named = |&node| {
        let (id, name) = (attribute(node, "id")?, label(node, "name")?.unwrap_or_default());
        match id.len().max(name.len()) > LONGEST_NAME {
            true => {
                Err(at(node, format!("{} has an id or name beyond the limit of {LONGEST_NAME} bytes", describe(node))))
            }
            false => Ok((id, name)),
        }
    };
    Ok(Names::new(nodes.iter().map(named).collect::<Result<_, String>>()?))
}

/// Makes the id of each reference stand for the node at the end of its chain.
fn follow_references(references: &[Element<'_>], kind: &str, names: &mut Names) -> Result<(), String> {
    let by_id = references.iter().map(|&reference| Ok((attribute(reference, "id")?, reference)));
    let by_id = by_id.collect::<Result<HashMap<_, _>, String>>()?;
    for &first in references {
        let (mut reference, mut chain) = (first, Vec::new());
        let index = loop {
            chain.push(attribute(reference, "id")?);
            let target = attribute(reference, "ref")?;
            let problem = match (names.by_id.get(target), by_id.get(target)) {
                (Some(&index), _) => break index,
                (_, Some(&next)) if chain.len() <= references.len() => {
                    reference = next;
                    continue;
                }
                (_, Some(_)) => "is in a cycle of references".into(),
                (_, None) => format!("refers to {}, which is not a {kind} of the net", quote(target)),
            };
            return Err(at(reference, format!("{} {problem}", describe(reference))));
        };
        names.by_id.extend(chain.into_iter().map(|id| (id.to_owned(), index)));
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum End {
    Place(usize),
    Transition(usize),
}

fn connect(arcs: &[Element<'_>], directory: &Directory, transitions: &mut [Transition]) -> Result<(), String> {
    let mut weights = Vec::with_capacity(arcs.len());
    for &arc in arcs {
        let problem = |problem: &str| at(arc, format!("{} {problem}", describe(arc)));
        let end = |side: &str| {
            let id = attribute(arc, side)?;
            let place = directory.places.by_id.get(id).map(|&place| End::Place(place));
            let end = place.or_else(|| directory.transitions.by_id.get(id).map(|&it| End::Transition(it)));
            end.ok_or_else(|| problem(&format!("has the {side} {}, which is no place or transition", quote(id))))
        };
        let weight = weight(arc)?;
        weights.push(match (end("source")?, end("target")?) {
            (End::Place(place), End::Transition(it)) => (it, Arcs { place, takes: weight, gives: 0 }, arc),
            (End::Transition(it), End::Place(place)) => (it, Arcs { place, takes: 0, gives: weight }, arc),
            (End::Place(_), End::Place(_)) => return Err(problem("joins two places")),
            (End::Transition(_), End::Transition(_)) => return Err(problem("joins two transitions")),
        });
    }
    weights.retain(|(_, arcs, _)| arcs.takes > 0 || arcs.gives > 0);
    let ends = |&(transition, arcs, _): &(usize, Arcs, _)| (transition, arcs.place, arcs.gives > 0);
    weights.sort_by(|a, b| ends(a).cmp(&ends(b)).then_with(|| a.2.attribute("id").cmp(&b.2.attribute("id"))));
    for [first, second] in weights.windows(2).map(|pair| [pair[0], pair[1]]) {
        if ends(&first) == ends(&second)
            && first.2.attribute("id").is_some_and(|id| second.2.attribute("id") == Some(id))
        {
            return Err(at(second.2, format!("{} has the id and the ends of an earlier arc", describe(second.2))));
        }
    }
    for (transition, new, arc) in weights {
        let known = &mut transitions[transition].arcs;
        let Some(old) = known.last_mut().filter(|old| old.place == new.place) else {
            known.push(new);
            continue;
        };
        let too_heavy = || format!("{} and those parallel to it weigh more than {}", describe(arc), u32::MAX);
        let sums = old.takes.checked_add(new.takes).zip(old.gives.checked_add(new.gives));
        (old.takes, old.gives) = sums.ok_or_else(|| at(arc, too_heavy()))?;
    }
    Ok(())
}

fn attribute<'a>(element: Element<'a>, name: &str) -> Result<&'a str, String> {
    let value = element.attribute(name).map(str::trim).filter(|value| !value.is_empty());
    value.ok_or_else(|| at(element, format!("{} has no `{name}`", describe(element))))
}

/// A label is a child in the standard, and an attribute in TAPAAL.
fn label<'a>(owner: Element<'a>, name: &str) -> Result<Option<Cow<'a, str>>, String> {
    let value = child(owner, name)?.map(xml::value).or_else(|| Some(owner.attribute(name)?.trim().into()));
    Ok(value.filter(|value| !value.is_empty()))
}

fn weight(arc: Element<'_>) -> Result<u32, String> {
    // TAPAAL has the weight apart, and may have an interval of time for an inscription.
    let is_interval = label(arc, "inscription")?.is_some_and(|it| it.starts_with('['));
    let inscription = if is_interval { None } else { number(arc, "inscription")? };
    // It gives every arc from a transition the attribute `inscription="1"`, whatever the weight.
    let is_filler = inscription == Some(1) && arc.has_attribute("inscription");
    match (number(arc, "weight")?, inscription) {
        (Some(weight), Some(other)) if weight != other && !is_filler => {
            Err(at(arc, format!("{} has the weight {weight}, but the inscription {other}", describe(arc))))
        }
        (weight, _) => Ok(weight.or(inscription).unwrap_or(1)),
    }
}

fn number(owner: Element<'_>, name: &str) -> Result<Option<u32>, String> {
    let problem = |problem: String| at(owner, format!("the {name} of {} {problem}", describe(owner)));
    if let Some(label) = child(owner, name)? {
        let is_plain = |it| matches!(tag(it), "text" | "value" | "graphics" | "toolspecific");
        if let Some(other) = children(label).find(|&it| !is_plain(it)) {
            return Err(problem(format!("has {}, and not a plain number", describe(other))));
        }
        attributes::refuse_unknown(label)?;
        let value = xml::value(label);
        let others = [xml::text(label), owner.attribute(name).unwrap_or_default().trim().into()];
        if let Some(other) = others.iter().find(|&other| !other.is_empty() && *other != value) {
            return Err(problem(format!("is given both as {} and as {}", quote(&value), quote(other))));
        }
    }
    let Some(text) = label(owner, name)? else { return Ok(None) };
    // PIPE lists each colour with its count, as in `Default,2,Red,0`.
    let words = || text.split(',').map(str::trim);
    let is_by_colour = text.contains(',') && words().count() % 2 == 0 && text.starts_with(char::is_alphabetic);
    let mut used = words().step_by(2).zip(words().skip(1).step_by(2)).filter(|&(_, count)| count != "0");
    let count = match is_by_colour.then(|| (used.next(), used.next())) {
        None => &text,
        Some((None, _)) => "0",
        Some((Some(("Default", count)), None)) => count,
        Some(_) => return Err(problem(format!("is {}, and {}", quote(&text), extensions::UNFOLD))),
    };
    let no_number = |_| problem(format!("is {}, and not a whole number from 0 to {}", quote(&text), u32::MAX));
    count.parse().map(Some).map_err(no_number)
}
