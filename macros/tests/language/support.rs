//! Random states from all of a type's values, reachable or not.

use fastrand::Rng;
use statepack::__private::audit::{self, Outcomes};
use statepack::__private::{Bounds, Full, Layout, Packed, bits, width};
use statepack::{AnyModel, Checker, Model};

const STATES: usize = 300;

pub fn checker<M: Model>() -> Checker<M> {
    Checker::new()
}

pub fn words<T: Packed>() -> Vec<u64> {
    vec![0; width::<T, Full>().div_ceil(64).max(1)]
}

pub fn pack<T: Packed>(value: &T) -> Vec<u64> {
    let mut words = words::<T>();
    value.pack::<Full>(&mut words, 0).unwrap();
    words
}

/// Valid codes, built from the layout and not by `pack`.
pub fn random_codes<T: Packed>(seed: u64) -> Vec<Vec<u64>> {
    let mut rng = Rng::with_seed(seed);
    let mut one = |_| {
        let mut words = words::<T>();
        fill(&mut rng, &T::LAYOUT, Bounds::Full, &mut words, 0);
        words
    };
    (0..STATES).map(&mut one).collect()
}

pub fn compare<M: Model + Packed>() -> Vec<Outcomes> {
    let outcomes = audit::compare(&AnyModel::of::<M>().unwrap(), &random_codes::<M>(7));
    for each in &outcomes {
        assert!(each.yes > 0, "`{}` never ran to its end: {each:?}", each.name);
    }
    outcomes
}

/// Lowered code agrees with the plain methods and leaves them nothing but faults, which exactly these rules have.
#[track_caller]
pub fn assert_lowered<M: Model + Packed>(faulting: &str) {
    assert_eq!(AnyModel::of::<M>().unwrap().fallbacks(), []);
    let outcomes = compare::<M>();
    let named =
        |wanted: fn(&Outcomes) -> bool| outcomes.iter().filter(|o| wanted(o)).map(|o| &*o.name).collect::<Vec<_>>();
    assert_eq!(named(|each| each.escapes > 0), [""; 0], "these ran as plain Rust on some states");
    assert_eq!(named(|each| each.faults > 0), faulting.split_whitespace().collect::<Vec<_>>());
}

/// The methods that fall back, once lowered code is seen to agree with the plain methods.
pub fn plain_items<M: Model + Packed>() -> String {
    compare::<M>();
    let model = AnyModel::of::<M>().unwrap();
    let mut names: Vec<_> = model.fallbacks().iter().map(|fallback| fallback.item.split('`').nth(1).unwrap()).collect();
    names.dedup();
    names.join(" ")
}

fn fill(rng: &mut Rng, layout: &Layout, bounds: Bounds, words: &mut [u64], at: usize) {
    let width = layout.width(bounds);
    match *layout {
        Layout::Bool | Layout::Id { .. } => bits::set(words, at, width, rng.u64(..layout.count(bounds))),
        Layout::Int { signed, .. } => {
            let (low, high) = layout.limits(bounds);
            let span = high.abs_diff(low);
            let zero = if signed && low < 0 { low.unsigned_abs() } else { 0 };
            // Faults and carries happen near the ends and near zero.
            let near = [0, span, zero][rng.usize(..3)].saturating_add_signed(rng.i128(-3..=3)).min(span);
            let code = if rng.u8(..4) == 0 { rng.u128(..=span) } else { near };
            bits::set(words, at, width.min(64), code as u64);
            bits::set(words, at + 64, width.saturating_sub(64), (code >> 64) as u64);
        }
        Layout::Option(payload) if rng.u8(..3) > 0 => {
            bits::set(words, at, 1, 1);
            fill(rng, payload, bounds, words, at + 1);
        }
        Layout::Option(_) => {}
        Layout::Tuple(parts) => {
            for (k, part) in parts.iter().enumerate() {
                fill(rng, part, bounds, words, at + Layout::Tuple(&parts[k + 1..]).width(bounds));
            }
        }
        Layout::Array { item, len, .. } => {
            (0..len).for_each(|k| fill(rng, item, bounds, words, at + k * item.width(bounds)))
        }
        Layout::Set(_) => {
            let density = rng.u8(..4);
            (0..width).for_each(|k| bits::set(words, at + k, 1, u64::from(rng.u8(..3) < density)));
        }
        Layout::Channel { item, capacity, sorted } => {
            let (len, stride) = (rng.usize(..=capacity), item.width(bounds));
            let mut items = vec![vec![0; stride.div_ceil(64)]; len];
            items.iter_mut().for_each(|code| fill(rng, item, bounds, code, 0));
            if sorted {
                items.sort_by(|a, b| a.iter().rev().cmp(b.iter().rev()));
            }
            for (k, code) in items.iter().enumerate() {
                code.iter().enumerate().for_each(|(w, &word)| bits::set(words, at + k * stride + 64 * w, 64, word));
            }
            bits::set(words, at + capacity * stride, width - capacity * stride, len as u64);
        }
        Layout::Struct(_) | Layout::Enum(_) => {
            let tag = rng.usize(..layout.variants().len());
            bits::set(words, at + layout.tag_offset(), layout.tag_width(), tag as u64);
            for (k, field) in layout.variants()[tag].fields.iter().enumerate() {
                fill(rng, field.layout, field.bounds, words, at + layout.offset(tag, k));
            }
        }
    }
}
