//! Writes the program for a seed: a random model, its description for the naive search, and a `main`.
//!
//! `state` chooses the types. The methods come from tables of constructs in `values`, `numbers`, `conditions`,
//! `collections`, `changes` and `statements`, which call on one another through a [`Writer`]. `counting` and
//! `symmetric` write families of their own.

mod behaviours;
mod changes;
mod collections;
mod conditions;
pub mod counting;
mod declare;
mod iterators;
mod methods;
mod numbers;
mod parameters;
mod patterns;
mod places;
mod rules;
mod state;
mod statements;
pub mod symmetric;
mod types;
mod values;
mod writer;

use fastrand::Rng;

use methods::Method;
use rules::{add_byte, one_change, random_statements, row_of_counters, setter, take_byte, two_counters};
use types::Ty;
use writer::{Scope, Writer};

/// Searches make guard diagrams only after 32,768 states, so a large one goes well past that.
const MANY_STATES: usize = 100_000;

const HEADER: &str = "#![allow(warnings, arithmetic_overflow, unconditional_panic)]
use random_models_harness::*;
use statepack::prelude::*;
use statepack::temporal::*;
";

/// The same seed always gives the same program.
pub fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    // Taking these in turn puts each kind of model into any short run of seeds.
    let width = match seed % 5 {
        0 => rng.usize(10..=20),
        1 => rng.usize(40..=70),
        2 => rng.usize(100..=260),
        3 => rng.usize(300..=800),
        // A state of over 4,096 bits has no vector loops.
        _ => match rng.u8(..4) {
            0 => 4096,
            1 => rng.usize(4097..=9000),
            _ => rng.usize(800..=4096),
        },
    };
    let (is_faulty, may_fall_back) = (seed.is_multiple_of(3), seed % 7 == 6);

    let declarations = state::declarations(&mut rng, width);
    let types: String = declarations.iter().map(|each| declare::declaration(&mut rng, each) + "\n").collect();
    let domains: String = declarations.iter().map(|each| declare::domain(each) + "\n").collect();
    let named: Vec<_> = declarations.into_iter().map(Ty::Named).collect();
    let (widest, scope, items) = (width.clamp(128, 256), Scope::default(), String::new());
    let mut writer = Writer { rng, scope, items, is_faulty, may_fall_back, widest, names: 0 };
    let methods = methods(&mut writer, &named, width);

    let most_states = if may_fall_back { MANY_STATES / 20 } else { MANY_STATES };
    let main = format!("fn main() {{\ncompare::<State>({seed}, {most_states});\n}}\n");
    [HEADER, &types, &writer.items, &methods, &domains, &main].join("\n")
}

/// The `impl` blocks of these types, of which the last is the state.
fn methods(writer: &mut Writer, types: &[Ty], width: usize) -> String {
    let (state, others) = types.split_last().expect("there is a state");
    let mut source = String::new();
    for ty in others.iter().skip(1) {
        writer.enter("self", ty, false);
        let changes = writer.rng.bool();
        source += &format!(
            "#[protocol]\nimpl {ty} {{\n{}\n{}}}\n\n",
            writer.constructor_of(ty),
            writer.helper(Some(ty), changes)
        );
    }
    writer.enter("self", state, true);
    let init = writer.init(state);
    let helpers = [false, true].map(|changes| writer.helper(None, changes)).join("\n");

    let mut rules: Vec<rules::Kind> = vec![row_of_counters, setter, setter, two_counters, one_change];
    // The time to compile a rule grows with the width of the state.
    rules.extend(std::iter::repeat_n(random_statements as rules::Kind, if width > 800 { 1 } else { 3 }));
    rules.extend(std::iter::repeat_n(two_counters as rules::Kind, if width > 260 { 2 } else { 0 }));
    rules.extend([add_byte as rules::Kind, take_byte].into_iter().filter(|_| state::has_byte_set(width)));
    writer.rng.shuffle(&mut rules);
    // Liveness is decided only on a whole graph, which a wide state seldom has.
    let has_liveness = width <= 70;
    let rules = Vec::from_iter(rules.into_iter().enumerate().map(|(number, it)| writer.rule(number, it, has_liveness)));
    let mut kinds = vec!["Always", "Sometimes", pick(&mut writer.rng, &["Terminal", "Recoverable"])];
    let properties: Vec<_> = kinds.iter().enumerate().map(|(number, kind)| writer.property(number, kind)).collect();
    let constraint = writer.rng.bool().then(|| writer.constraint()).flatten();
    let (mut steps, mut runs) = (Vec::new(), Vec::new());
    // A property of steps makes some fast paths run less, so half of the models have none.
    if writer.rng.bool() {
        steps = vec![writer.step_property(kinds.len(), state), writer.refinement(kinds.len() + 1)];
        kinds.extend(["Step", "Refines"]);
    }
    for kind in ["Eventually", "Temporal"].into_iter().filter(|_| has_liveness) {
        runs.push(writer.liveness(kinds.len(), kind));
        kinds.push(kind);
    }

    let all = |methods: &[Method], part: fn(&Method) -> &str| methods.iter().map(part).collect::<Vec<_>>().join("\n");
    let marked = [&rules, &properties, &steps, &runs].map(|methods| all(methods, |m| &m.source)).join("\n");
    let (steps, runs) = (all(&steps, |m| &m.visits), all(&runs, |m| &m.visits));
    let (blank, is_within) = match constraint {
        Some(_) => ("states.push(Self::default());\n", "self.constraint()"),
        None => ("", "true"),
    };
    let constraint = constraint.unwrap_or_default();
    let (guards, instances, checks) =
        (all(&rules, |m| &m.guard), all(&rules, |m| &m.visits), all(&properties, |m| &m.visits));
    let (count, kinds) =
        (rules.len(), Vec::from_iter(kinds.iter().map(|kind| format!("PropertyKind::{kind}"))).join(", "));
    let Method { source: init, visits: initial, .. } = init;
    format!(
        "{source}#[protocol]\nimpl State {{\n{init}\n{helpers}\n{constraint}\n{marked}}}

        // The guards are in a marked block so that they overflow as the model's own do.
        #[protocol]\nimpl State {{\n{guards}}}

        impl Naive for State {{
            const RULES: usize = {count};
            const PROPERTIES: &[PropertyKind] = &[{kinds}];
            fn initial() -> Vec<Self> {{\nlet mut states = Vec::new();\n{initial}{blank}states\n}}
            fn is_within_constraints(&self) -> bool {{ {is_within} }}
            fn instances(&self, visit: &mut Instances<'_, Self>) {{\n{instances}}}
            fn checks(&self, visit: &mut Checks<'_>) {{\n{checks}}}
            fn steps(&self, visit: &mut Steps<'_, Self>) {{\n{steps}}}
            fn runs(&self, visit: &mut dyn FnMut(usize, Run)) {{\n{runs}}}
        }}\n"
    )
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}
