//! Reads packed bits as a [`Value`], from the layout alone.

use super::layout::bits_for;
use super::{Arrangement, Bounds, Field, Layout, Runs, Variant, bits};
use crate::state::value::Value;

impl Layout {
    /// The value whose code starts at bit `at`.
    pub(crate) fn view(&self, bounds: Bounds, words: &[u64], at: usize) -> Value {
        let items = |item: &Layout, len: usize| {
            (0..len).map(|k| item.view(bounds, words, at + k * item.width(bounds))).collect::<Vec<_>>()
        };
        let mut tag = 0;
        let parts = match *self {
            Layout::Bool => return Value::Bool(bits::get(words, at, 1) != 0),
            Layout::Int { .. } | Layout::Id { .. } => {
                let code = bits::get_wide(words, at, self.width(bounds));
                return self.limits(bounds).0.checked_add_unsigned(code).map_or(Value::Huge(code), Value::Int);
            }
            Layout::Option(payload) => {
                Vec::from_iter((bits::get(words, at, 1) != 0).then(|| payload.view(bounds, words, at + 1)))
            }
            Layout::Tuple(_) => {
                let parts = self.parts(bounds, 0).into_iter();
                parts.map(|(_, part, bounds, offset)| part.view(bounds, words, at + offset)).collect()
            }
            Layout::Array { item, len, .. } => items(item, len),
            Layout::Set(item) => {
                let ranks = (0..self.width(bounds)).filter(|rank| bits::get(words, at + rank, 1) != 0);
                ranks.map(|rank| item.view(bounds, &[item.unrank(bounds, rank as u64)], 0)).collect()
            }
            Layout::Channel { item, capacity, .. } => {
                items(item, bits::get(words, at + capacity * item.width(bounds), bits_for(capacity as u128)) as usize)
            }
            Layout::Struct(_) | Layout::Enum(_) => {
                tag = bits::get(words, at + self.tag_offset(), self.tag_width()) as usize;
                // Only wrong lowered code can write such a tag, and the warning about that code shows the state.
                let Some(variant) = self.variants().get(tag) else { return Value::Int(tag as i128) };
                let fields = variant.fields.iter().enumerate();
                fields.map(|(k, field)| field.layout.view(field.bounds, words, at + self.offset(tag, k))).collect()
            }
        };
        self.assemble(tag, parts)
    }

    /// The value that has these items, or these fields of the variant at `tag`.
    pub fn assemble(&self, tag: usize, mut parts: Vec<Value>) -> Value {
        match *self {
            Layout::Bool | Layout::Int { .. } | Layout::Id { .. } => unreachable!("a scalar has no parts"),
            Layout::Option(_) => Value::Option(parts.pop().map(Box::new)),
            Layout::Tuple(_) => Value::Tuple(parts),
            Layout::Array { .. } => Value::Array(parts),
            Layout::Set(_) | Layout::Channel { arrangement: Arrangement::Distinct, .. } => Value::Set(parts),
            Layout::Channel { arrangement: Arrangement::Listed | Arrangement::Sorted, .. } => Value::List(parts),
            Layout::Channel { arrangement: Arrangement::Keyed, .. } => {
                Value::Map(parts.into_iter().filter_map(entry).collect())
            }
            Layout::Struct(variant) => fields(variant, parts),
            Layout::Enum(variants) => {
                let variant = &variants[tag];
                Value::Variant(variant.name.to_owned(), (!parts.is_empty()).then(|| Box::new(fields(variant, parts))))
            }
        }
    }

    /// The name, type and offset of each part of a tuple, or of each field of a struct or of one variant.
    pub(crate) fn parts(
        &self,
        bounds: Bounds,
        tag: usize,
    ) -> Vec<(Option<&'static str>, &'static Layout, Bounds, usize)> {
        if let Layout::Tuple(parts) = *self {
            let offset = |k: usize| Layout::Tuple(&parts[k + 1..]).width(bounds);
            return parts.iter().enumerate().map(|(k, part)| (None, part, bounds, offset(k))).collect();
        }
        let Variant { named, fields, .. } = self.variants()[tag];
        let part = |(k, field): (usize, &Field)| {
            (named.then_some(field.name), field.layout, field.bounds, self.offset(tag, k))
        };
        fields.iter().enumerate().map(part).collect()
    }

    /// The type, range and offset of each of the smallest parts that can take any of their values, whatever the others hold.
    pub(crate) fn leaves(&'static self, bounds: Bounds, at: usize) -> Vec<(&'static Layout, Bounds, usize)> {
        match *self {
            Layout::Struct(_) | Layout::Tuple(_) => {
                let parts = self.parts(bounds, 0).into_iter();
                parts.flat_map(|(_, part, bounds, offset)| part.leaves(bounds, at + offset)).collect()
            }
            Layout::Array { item, len, .. } => {
                (0..len).flat_map(|k| item.leaves(bounds, at + k * item.width(bounds))).collect()
            }
            _ => vec![(self, bounds, at)],
        }
    }

    /// The plain twin of [`Packed::unrank`](super::Packed::unrank).
    pub(crate) fn unrank(&self, bounds: Bounds, rank: u64) -> u64 {
        match *self {
            Layout::Option(payload) => rank.checked_sub(1).map_or(0, |rank| payload.unrank(bounds, rank) << 1 | 1),
            Layout::Tuple(parts) => unrank_parts(parts.iter().rev().map(|part| (part, bounds)), rank),
            Layout::Array { item, len, .. } => unrank_parts(std::iter::repeat_n((item, bounds), len), rank),
            Layout::Struct(_) | Layout::Enum(_) => {
                let tag = (0..self.variants().len()).rfind(|&tag| self.first_rank(tag) <= rank).unwrap_or(0);
                let fields = self.variants()[tag].fields.iter().rev().map(|field| (field.layout, field.bounds));
                (tag as u64).unbounded_shl(self.tag_offset() as u32) | unrank_parts(fields, rank - self.first_rank(tag))
            }
            Layout::Channel { item, .. } => Runs::of(self, bounds).unrank(rank, |rank| item.unrank(bounds, rank)),
            _ => rank,
        }
    }
}

fn fields(variant: &Variant, values: Vec<Value>) -> Value {
    let names = variant.fields.iter().map(|field| field.name.to_owned());
    if variant.named { Value::Record(names.zip(values).collect()) } else { Value::Tuple(values) }
}

fn entry(pair: Value) -> Option<(Value, Value)> {
    let Value::Tuple(parts) = pair else { return None };
    <[Value; 2]>::try_from(parts).ok().map(Into::into)
}

/// Unranks parts that are given least significant first.
fn unrank_parts<'a>(parts: impl Iterator<Item = (&'a Layout, Bounds)>, mut rank: u64) -> u64 {
    let (mut code, mut at) = (0, 0);
    for (layout, bounds) in parts {
        let radix = layout.count(bounds);
        code |= layout.unrank(bounds, rank % radix).unbounded_shl(at as u32);
        rank /= radix;
        at += layout.width(bounds);
    }
    code
}
