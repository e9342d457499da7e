//! Writes a model whose rules only count, so that a search takes its steps from tables. One in four has a near miss, which
//! must rule tables out.

mod fields;

use fastrand::Rng;

use super::types::Span;
use super::{HEADER, pick};
use fields::{Field, Kind, LEN, Move, TYPES};

/// A search makes tables by itself after 2,048 states.
const MOST_STATES: usize = 20_000;

/// The same seed always gives the same program.
pub fn program(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    // Taking these in turn puts each kind of model into any short run of seeds.
    let (is_wide, is_faulty, has_near_miss) = (seed % 5 > 1, seed.is_multiple_of(3), seed.is_multiple_of(4));
    let field = |k| if k < 2 { Field::number } else { Field::random }(rng, format!("f{k}"));
    let fields = Vec::from_iter((0..5 + seed % 5).map(field));
    let mut rules = rules(rng, &fields, is_faulty);
    rules.extend(has_near_miss.then(|| near_miss(rng, &fields)));
    rng.shuffle(&mut rules);

    // Gaps that no rule touches push fields into other words, and across their ends.
    let gaps = Vec::from_iter((0..if is_wide { rng.usize(1..=3) } else { 0 }).map(|k| {
        let range = Some(Span { low: 0, high: (1 << rng.u32(55..64)) - 1 });
        Field { name: format!("gap{k}"), ty: "u64", is_array: false, range, kind: Kind::Number(0, 99) }
    }));
    let mut all = Vec::from_iter(fields.iter().chain(&gaps));
    rng.shuffle(&mut all);
    // A search has tables with several initial states only if it makes them late, as it does for a wide state.
    let inits = if seed % 5 == 2 { 3 } else { 1 };
    // Tables take the instances 256 at a time.
    let copies = if seed % 5 == 1 { 9 } else { 1 };
    let (state, methods) = (state(rng, &all), methods(rng, &all, &rules, (inits, copies), !has_near_miss));
    let main = format!("fn main() {{\ncompare::<State>({seed}, {MOST_STATES});\n}}\n");
    [HEADER, TYPES, &state, &methods, &main].join("\n")
}

/// Each field has a rule, which may move others too. Some have a rule that undoes them, or one with the same effect.
fn rules(rng: &mut Rng, fields: &[Field], is_faulty: bool) -> Vec<Move> {
    let mut rules = Vec::new();
    for own in 0..fields.len() {
        let mut both = [Vec::new(), Vec::new()];
        for (number, field) in fields.iter().enumerate() {
            if number == own || rng.usize(..3 * fields.len() / 2) == 0 {
                both.iter_mut().zip(field.moves(rng)).for_each(|(moves, new)| moves.push(new));
            }
        }
        let [forth, back] = both.map(|moves| {
            let is_guarded = |it: &&Move| !is_faulty || it.guard.contains("==") || rng.u8(..5) > 0;
            let guards = moves.iter().filter(is_guarded).map(|it| format!(" && {}", it.guard)).collect::<String>();
            let start = pick(rng, &["true", "true", "n == 1", "i != 2"]);
            Move { guard: format!("{start}{guards}"), code: moves.iter().map(|it| &*it.code).collect() }
        });
        let test = fields[rng.usize(..fields.len())].test(rng);
        rules.extend((rng.u8(..4) == 0).then(|| Move { guard: format!("{} && {test}", back.guard), ..back.clone() }));
        rules.extend((rng.u8(..3) > 0).then_some(back).into_iter().chain([forth]));
    }
    rules
}

/// A rule on the first two fields that does a little more than count.
fn near_miss(rng: &mut Rng, fields: &[Field]) -> Move {
    let (Kind::Number(low, high), Kind::Number(other, _)) = (fields[0].kind, fields[1].kind) else {
        unreachable!("the first two fields are numbers");
    };
    let (ty, rise) = (fields[0].ty, "self.f0 += 1;");
    let misses = [
        (format!("self.f0 < {high} && self.f0 as i64 - {low} < self.f1 as i64 - {other}"), rise.to_owned()),
        (format!("self.f0 != {low} + 1 && self.f0 < {high}"), rise.to_owned()),
        (format!("std::convert::identity(self.f0) < {high}"), rise.to_owned()),
        (format!("self.f0 < {high}"), format!("if self.f1 > {other} {{ {rise} }}")),
        (format!("self.f0 < {high}"), format!("self.f0 += (self.f1 > {other}) as {ty};")),
        ("true".into(), format!("{rise} self.f0 -= 1;")),
        (format!("self.f0 > {low}"), format!("self.f0 = {low};")),
    ];
    let (guard, code) = pick(rng, &misses);
    Move { guard, code }
}

fn state(rng: &mut Rng, fields: &[&Field]) -> String {
    let (mut declared, mut fits, mut random) = (String::new(), String::new(), String::new());
    for field @ Field { name, range, .. } in fields {
        let range = range.map_or("None".into(), |Span { low, high }| format!("Some(({low}, {high}))"));
        declared += &field.declaration(rng);
        fits += &format!(" && self.{name}.fits({range})");
        random += &format!("{name}: Domain::random(rng, {range}),\n");
    }
    format!(
        "#[protocol]\nstruct State {{\n{declared}}}

        impl Domain for State {{
            fn fits(&self, _: Range) -> bool {{ true{fits} }}
            fn random(rng: &mut Rng, _: Range) -> Self {{ State {{\n{random}}} }}
        }}\n"
    )
}

fn methods(
    rng: &mut Rng,
    fields: &[&Field],
    rules: &[Move],
    (inits, copies): (usize, usize),
    only_counts: bool,
) -> String {
    let values: String = fields.iter().map(|it| format!("{}: {},\n", it.name, it.repeated(&it.value(rng)))).collect();
    let first = fields.iter().find(|field| field.name == "f0").expect("there is a first field");
    let others = (1..inits).map(|_| format!(", State {{ f0: {}, ..first }}", first.value(rng)));
    let initial = format!("let first = State {{\n{values}}};\n[first{}].into_iter()", String::from_iter(others));

    let (mut marked, mut guards, mut instances, mut checks) = <(String, String, String, String)>::default();
    for (k, Move { guard, code }) in rules.iter().enumerate() {
        let parameters = format!("#[range(0..{LEN})] i: usize, #[range(1..=2)] n: u8, #[range(0..{copies})] copy: u8");
        marked += &format!("#[rule(when = {guard})]\nfn rule{k}(&mut self, {parameters}) {{\n{code}}}\n\n");
        guards += &format!("#[plain]\nfn guard{k}(&self, i: usize, n: u8) -> bool {{\n{guard}\n}}\n");
        instances += &format!("visit({k}, &|| None, &|| self.guard{k}(i, n), &|next| next.rule{k}(i, n, copy));\n");
    }
    for (k, mark) in ["always", "sometimes", "terminal", "recoverable"].into_iter().enumerate() {
        let mut test = || {
            let field = fields[rng.usize(..fields.len())];
            format!("{} == ({})", field.place("2"), field.value(rng))
        };
        let (not, tests) = (if k == 0 { "!" } else { "" }, Vec::from_iter((k..4).map(|_| test())).join(" && "));
        marked += &format!("#[{mark}]\nfn property{k}(&self) -> bool {{\n{not}({tests})\n}}\n\n");
        checks += &format!("visit({k}, &|| self.property{k}());\n");
    }
    let count = rules.len();
    format!(
        "#[protocol]\nimpl State {{\n#[init]\nfn start() -> impl Iterator<Item = Self> {{\n{initial}\n}}\n\n{marked}}}

        #[protocol]\nimpl State {{\n{guards}}}

        impl Naive for State {{
            const RULES: usize = {count};
            const PROPERTIES: &[PropertyKind] =
                &[PropertyKind::Always, PropertyKind::Sometimes, PropertyKind::Terminal, PropertyKind::Recoverable];
            const ONLY_COUNTS: Option<bool> = Some({only_counts});
            fn initial() -> Vec<Self> {{ Self::start().collect() }}
            fn is_within_constraints(&self) -> bool {{ true }}
            fn instances(&self, visit: &mut Instances<'_, Self>) {{
                for i in 0..{LEN} {{ for n in 1..=2 {{ for copy in 0..{copies} {{\n{instances}}} }} }}
            }}
            fn checks(&self, visit: &mut Checks<'_>) {{\n{checks}}}
            fn steps(&self, _: &mut Steps<'_, Self>) {{}}
            fn runs(&self, _: &mut dyn FnMut(usize, Run)) {{}}
        }}\n"
    )
}
