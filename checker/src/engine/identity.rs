//! What must be the same for one search to go on from another: the model, and the options that change results.

use xxhash_rust::xxh64::xxh64;

use super::options::Options;
use crate::program::{Outline, Property};
use crate::state::encoding::{Bounds, Layout, Variant};
use crate::store::checkpoint::{Decoder, Encoder, Unusable};

const DIVISION: &str = "division among processes";
/// Only a search that is reduced has this fact.
const REDUCTION: &str = "partial-order reduction";

/// Facts with names. Both are part of the format, and a value that starts with `#` is a hash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Identity(Vec<(&'static str, String)>);

impl Identity {
    pub(crate) fn of(outline: &Outline, initial: &[Vec<u64>], options: &Options, properties: &[Property]) -> Self {
        let switch = |is_on| if is_on { "on" } else { "off" }.to_owned();
        let mut parts: [Encoder; 4] = Default::default();
        let [shape, rules, starts, checks] = &mut parts;
        outline.layout.into_iter().for_each(|layout| describe(layout, shape));
        outline.rules.iter().for_each(|rule| _ = rules.text(&rule.name).number(rule.instances.len() as u64));
        initial.iter().for_each(|state| _ = starts.list(state));
        for property in properties {
            let numbers = [property.checks.start, property.checks.end, property.all_checks().end];
            checks.text(property.kind.name()).list(&numbers.map(|number| number as u64));
        }
        let hash = |hash: u64| format!("#{hash:016x}");
        let [shape, rules, starts, checks] = parts.map(|part| hash(xxh64(part.bytes(), 0)));
        let names: Vec<_> = properties.iter().map(|property| property.name.as_str()).collect();
        let (member, division) = options.peers.partition.as_ref().map(|part| part.identity()).unzip();
        let source = if outline.layout.is_none() && outline.source_hash != 0 { "definition" } else { "source code" };
        let mut facts = vec![
            ("model", member.map_or(outline.name.clone(), |member| format!("{} in {member}", outline.name))),
            ("width of a state", format!("{} bits", outline.bits)),
            ("type of the state", shape),
            ("list of rules", rules),
            ("list of properties", format!("[{}]", names.join(", "))),
            ("kind or number of checks", checks),
            (source, hash(outline.source_hash)),
            ("list of initial states", starts),
            ("symmetry option", switch(options.reductions.symmetry.is_some())),
            ("keep-going option", switch(options.keep_going)),
        ];
        facts.extend(options.reductions.stubborn.as_ref().map(|_| (REDUCTION, switch(true))));
        let spell = |words: Vec<u64>| words.iter().map(|word| format!("{word:x}")).collect::<Vec<_>>().join(" ");
        facts.extend(division.map(|division| (DIVISION, spell(division))));
        Identity(facts)
    }

    #[cfg(feature = "cluster")]
    pub(crate) fn into_facts(self) -> Vec<(&'static str, String)> {
        self.0
    }

    /// How the states were divided, if a saved identity is that of a member of a cluster.
    #[cfg(feature = "cluster")]
    pub(crate) fn division(saved: &[u8]) -> Option<Vec<u64>> {
        fact(saved, DIVISION)?.split(' ').map(|word| u64::from_str_radix(word, 16).ok()).collect()
    }

    pub(crate) fn encode(&self) -> Encoder {
        let mut encoder = Encoder::default();
        encoder.number(self.0.len() as u64);
        self.0.iter().for_each(|(name, value)| _ = encoder.text(name).text(value));
        encoder
    }

    /// Refuses a saved identity that differs from this one, naming the first difference.
    pub(crate) fn confirm(&self, saved: &[u8]) -> Result<(), Unusable> {
        let (was_reduced, mut saved) = (fact(saved, REDUCTION).is_some(), Decoder(saved));
        let count = saved.number()?;
        let is_shared = was_reduced == self.0.iter().any(|(name, _)| *name == REDUCTION);
        let mut facts = self.0.iter().take_while(|(name, _)| is_shared || ![REDUCTION, DIVISION].contains(name));
        facts.try_for_each(|(name, now)| match (saved.text()?, saved.text()?) {
            (other, _) if other != *name => Err(Unusable::malformed()),
            (_, then) if then == now => Ok(()),
            _ if now.starts_with('#') => Err(Unusable::Refused(format!("the model's {name} has changed"))),
            (_, then) => Err(Unusable::Refused(format!("the {name} was {then}, and is now {now}"))),
        })?;
        if !is_shared {
            let (then, now) = if was_reduced { ("on", "off") } else { ("off", "on") };
            return Err(Unusable::Refused(format!("{REDUCTION} was {then}, and is now {now}")));
        }
        if count == self.0.len() as u64 { Ok(()) } else { Err(Unusable::malformed()) }
    }
}

/// The value of one fact of a saved identity.
fn fact(saved: &[u8], wanted: &str) -> Option<String> {
    let mut saved = Decoder(saved);
    let mut facts = (0..saved.number().ok()?).map_while(|_| saved.text().ok().zip(saved.text().ok()));
    facts.find(|(name, _)| *name == wanted).map(|(_, value)| value.to_owned())
}

/// Everything about a type that decides what its bits mean.
fn describe(layout: &Layout, out: &mut Encoder) {
    let (tag, numbers, inner): (_, &[usize], _) = match *layout {
        Layout::Bool => ("bool", &[], &[][..]),
        Layout::Int { bits, signed } => ("int", &[bits as usize, signed.into()], &[]),
        Layout::Id { parties } => ("id", &[parties], &[]),
        Layout::Option(payload) => ("option", &[], std::slice::from_ref(payload)),
        Layout::Tuple(parts) => ("tuple", &[parts.len()], parts),
        Layout::Array { item, len, by_id } => ("array", &[len, by_id.into()], std::slice::from_ref(item)),
        Layout::Set(item) => ("set", &[], std::slice::from_ref(item)),
        Layout::Channel { item, capacity, .. } => {
            ("channel", &[capacity, layout.arrangement() as usize], std::slice::from_ref(item))
        }
        Layout::Struct(_) => ("struct", &[], &[]),
        Layout::Enum(variants) => ("enum", &[variants.len()], &[]),
    };
    numbers.iter().fold(out.text(tag), |out, &number| out.number(number as u64));
    inner.iter().for_each(|layout| describe(layout, out));
    layout.variants().iter().for_each(|variant| describe_variant(variant, out));
}

/// Names count, because two fields or variants of one type may have changed places.
fn describe_variant(variant: &Variant, out: &mut Encoder) {
    out.text(variant.name).number(variant.fields.len() as u64);
    for field in variant.fields {
        out.text(field.name).text(&match field.bounds {
            Bounds::Full => String::new(),
            Bounds::Within { low, high } => format!("{low}..={high}"),
        });
        describe(field.layout, out);
    }
}
