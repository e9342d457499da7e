//! The footprint of a plain method: the bits of the places that the macro saw it name.
//!
//! `analyse/places.rs` in the macro says how a place is written. The macro sees no types, so a step counts only where
//! the layout shows that it means what it seems to. Otherwise the place ends there, which can only add bits.

use super::call::Parameter;
use crate::program::Footprint;
use crate::program::footprint::{note, note_end_of_guard};
use crate::state::encoding::{Bounds, Layout};

/// The arguments of one instance.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub parameters: &'a [Parameter],
    pub codes: &'a [u64],
}

/// `places` are those of the guard and of the body.
pub(super) fn footprint(state: &'static Layout, places: [&str; 2], arguments: Arguments<'_>) -> Footprint {
    let note_all = |places: &str| {
        for place in places.split_whitespace() {
            note_place((state, Bounds::Full, 0), place.split('.').skip(1), arguments, place.starts_with('!'));
        }
    };
    Footprint::record(state.width(Bounds::Full).div_ceil(64).max(1), || {
        note_all(places[0]);
        note_end_of_guard();
        note_all(places[1]);
    })
}

/// The type, range and offset of a part of the state.
type Part = (&'static Layout, Bounds, usize);

fn note_place<'a>(
    mut part: Part,
    mut steps: impl Iterator<Item = &'a str> + Clone,
    arguments: Arguments<'_>,
    is_written: bool,
) {
    while let Some(step) = steps.next() {
        let (layout, bounds, at) = part;
        if step == "_" {
            return;
        }
        if let (&Layout::Array { item, len, .. }, "*") = (layout, step) {
            let items = (0..len).map(|index| (item, bounds, at + index * item.width(bounds)));
            return items.for_each(|item| note_place(item, steps.clone(), arguments, is_written));
        }
        let Some(inner) = follow(layout, bounds, step, arguments) else { break };
        part = (inner.0, inner.1, at + inner.2);
    }
    note(part.2..part.2 + part.0.width(part.1), is_written);
}

/// The part that a step leads to, with its offset from the start of the whole.
fn follow(layout: &Layout, bounds: Bounds, step: &str, arguments: Arguments<'_>) -> Option<Part> {
    let position = match *layout {
        Layout::Array { item, len, .. } => {
            let index = arguments.index(step).filter(|&index| index < len)?;
            return Some((item, bounds, index * item.width(bounds)));
        }
        Layout::Struct(variant) if !variant.has_deref => variant.fields.iter().position(|field| field.name == step)?,
        Layout::Tuple(_) => step.parse().ok()?,
        _ => return None,
    };
    layout.parts(bounds, 0).get(position).map(|&(_, layout, bounds, offset)| (layout, bounds, offset))
}

impl Arguments<'_> {
    fn index(self, step: &str) -> Option<usize> {
        let (kind, number) = step.split_at_checked(1)?;
        let number: usize = number.parse().ok()?;
        let value = || self.parameters.get(number)?.value(self.codes[number]);
        match kind {
            "@" => Some(number),
            "#" | "$" => match value()? {
                (Layout::Id { .. }, index) => index.try_into().ok(),
                (Layout::Int { .. }, index) if kind == "#" => index.try_into().ok(),
                _ => None,
            },
            _ => None,
        }
    }
}
