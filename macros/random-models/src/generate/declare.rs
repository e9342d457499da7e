//! Writes a struct or enum, and its `impl Domain`, which is how the naive search knows its ranges.

use fastrand::Rng;

use super::types::{Declaration, Field, Span, Variant};

pub fn declaration(rng: &mut Rng, declared: &Declaration) -> String {
    let (name, variants) = (&declared.name, &declared.variants);
    if !declared.is_enum {
        let end = if variants[0].has_names() { "" } else { ";" };
        return format!("#[protocol]\nstruct {}{end}\n", variant(rng, &variants[0]));
    }
    let order = if variants.iter().all(|each| each.fields.is_empty()) { "#[derive(PartialOrd, Ord)]\n" } else { "" };
    let variants: Vec<_> =
        variants.iter().map(|each| variant(rng, each).replacen(&format!("{name}::"), "", 1)).collect();
    format!("#[protocol]\n{order}enum {name} {{\n{}\n}}\n", variants.join(",\n"))
}

pub fn domain(declared: &Declaration) -> String {
    let range =
        |field: &Field| field.range.map_or("None".into(), |Span { low, high }| format!("Some(({low}, {high}))"));
    let (mut fits, mut random) = (String::new(), String::new());
    for (position, variant) in declared.variants.iter().enumerate() {
        let fields = variant.fields.iter();
        let names: Vec<_> = fields.clone().map(|field| format!("part_{}", field.name)).collect();
        let tests = fields.clone().zip(&names).map(|(field, name)| format!(" && {name}.fits({})", range(field)));
        fits += &format!("{} => true{},\n", variant.with(&names), tests.collect::<String>());
        let parts: Vec<_> = fields.map(|field| format!("Domain::random(rng, {})", range(field))).collect();
        random += &format!("{position} => {},\n", variant.with(&parts));
    }
    let (name, count) = (&declared.name, declared.variants.len());
    format!(
        "impl Domain for {name} {{
            fn fits(&self, _: Range) -> bool {{ match self {{\n{fits}}} }}
            fn random(rng: &mut Rng, _: Range) -> Self {{
                match rng.usize(..{count}) {{\n{random}_ => unreachable!() }}
            }}
        }}\n"
    )
}

/// The attribute, in any of the ways to spell it.
pub fn range_attribute(rng: &mut Rng, range: Option<Span>) -> String {
    let Some(Span { low, high }) = range else { return String::new() };
    match rng.u8(..4) {
        0 => format!("#[range({low}..{})] ", high + 1),
        1 => format!("#[range({low}..={} - 1)] ", high + 1),
        _ => format!("#[range({low}..={high})] "),
    }
}

fn variant(rng: &mut Rng, variant: &Variant) -> String {
    let field = |field: &Field| {
        let name = if variant.has_names() { format!("{}: ", field.name) } else { String::new() };
        format!("{}{name}{}", range_attribute(rng, field.range), field.ty)
    };
    let (path, fields) = (&variant.path, variant.fields.iter().map(field).collect::<Vec<_>>());
    match variant.discriminant {
        Some(number) => format!("{path} = {number}"),
        None if variant.has_names() => format!("{path} {{\n{}\n}}", fields.join(",\n")),
        None => variant.with(&fields),
    }
}
