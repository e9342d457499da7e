//! What editors add to place/transition nets. Whatever could change how a net runs is refused.

use super::xml::{Element, at, describe};

pub(super) fn refuse(element: Element<'_>) -> Result<(), String> {
    match element.children().find(|it| ["type", "hlinscription", "hlinitialMarking"].contains(&it.tag_name().name())) {
        Some(found) => Err(at(found, format!("{} has {}, which is not supported", describe(element), describe(found)))),
        None => Ok(()),
    }
}
