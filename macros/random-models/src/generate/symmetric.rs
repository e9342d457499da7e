//! Writes a model that treats its parties alike, to be searched with symmetry. Each rule takes two parties, `p` and `q`.

use fastrand::Rng;

use super::{HEADER, pick};

/// The naive search tries every renaming of every successor.
const MOST_STATES: usize = 3_000;

/// A type, and some of its values.
type Item = (&'static str, &'static [&'static str]);

/// The first two hold no id.
const ITEMS: [Item; 6] = [
    ("bool", &["true", "true", "false"]),
    ("Option<bool>", &["None", "Some(false)", "Some(true)"]),
    ("Id<N>", &["p", "q"]),
    ("Option<Id<N>>", &["None", "Some(p)", "Some(q)"]),
    ("(Id<N>, bool)", &["(p, true)", "(q, false)", "(q, true)"]),
    ("(Id<N>, Id<N>)", &["(p, q)", "(q, p)", "(p, p)"]),
];

/// What holds the items of a field, and what a rule may do with it. `$T` is their type, `$v` one of them, and `$f` the place.
#[derive(Clone, Copy)]
struct Holder {
    ty: &'static str,
    test: &'static str,
    /// The first of the changes needs this.
    has_room: &'static str,
    changes: [&'static str; 2],
}

const ALONE: Holder = Holder { ty: "$T", test: "$f == $v", has_room: "true", changes: ["$f = $v", "$f = $v"] };
const SET: Holder =
    Holder { ty: "Set<$T>", test: "$f.contains(&$v)", has_room: "true", changes: ["$f.insert($v)", "$f.remove(&$v)"] };
const BAG: Holder = Holder { ty: "Bag<$T, 3>", has_room: "!$f.is_full()", ..SET };
const FIFO: Holder = Holder { ty: "Fifo<$T, 2>", changes: ["$f.push($v)", "$f.pop()"], ..BAG };
const MAP: Holder = Holder {
    ty: "Map<Id<N>, $T, 2>",
    test: "$f.get(&q) == Some(&$v)",
    has_room: "$f.len() < 2",
    changes: ["$f.insert(p, $v)", "$f.remove(&q)"],
};
const HOLDERS: [Holder; 7] =
    [ALONE, SET, BAG, FIFO, MAP, Holder { ty: "SparseSet<$T, 2>", ..BAG }, Holder { ty: "Seq<$T, 2>", ..FIFO }];

struct Field {
    number: usize,
    holder: Holder,
    item: Item,
    /// How many times it is wrapped in a `ById`.
    rows: usize,
}

/// The same seed always gives the same program.
pub fn program(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    // Taking these in turn puts each kind of model into any short run of seeds.
    let (parties, is_flat, is_faulty) = (2 + seed % 3, seed % 4 == 1, seed % 5 == 3);
    let fields = Vec::from_iter((0..rng.usize(3..=5)).map(|number| Field::new(rng, number, is_flat, seed as usize)));
    let each = |write: fn(&Field) -> String| String::from_iter(fields.iter().map(write));
    let declared = each(|it| format!("f{}: {},\n", it.number, it.ty()));
    let random = each(|it| format!("f{}: Domain::random(rng, None),\n", it.number));
    let renamed = each(|it| format!("f{0}: self.f{0}.renamed(names),\n", it.number));

    let (mut marked, mut guards, mut instances, mut checks) = <(String, String, String, String)>::default();
    let rules = 2 * fields.len();
    for k in 0..rules {
        let (guard, code) = rule(rng, &fields, k, is_faulty);
        marked += &format!("#[rule(when = {guard})]\nfn rule{k}(&mut self, p: Id<N>, q: Id<N>) {{\n{code}}}\n\n");
        guards += &format!("#[plain]\nfn guard{k}(&self, p: Id<N>, q: Id<N>) -> bool {{\n{guard}\n}}\n");
        instances += &format!("visit({k}, &|| None, &|| self.guard{k}(p, q), &|next| next.rule{k}(p, q));\n");
    }
    for (k, mark) in ["always", "sometimes", "terminal"].into_iter().enumerate() {
        let tests = Vec::from_iter((k..4).map(|_| test(rng, &fields))).join(" && ");
        let body = format!("Id::<N>::all().any(|p| Id::<N>::all().any(|q| p != q && {tests}))");
        marked +=
            &format!("#[{mark}]\nfn property{k}(&self) -> bool {{\n{}{body}\n}}\n\n", if k == 0 { "!" } else { "" });
        checks += &format!("visit({k}, &|| self.property{k}());\n");
    }
    format!(
        "{HEADER}\nconst N: usize = {parties};

        #[protocol]\n#[derive(PartialOrd, Ord)]\nstruct State {{\n{declared}}}

        #[protocol]\nimpl State {{\n#[init]\nfn start() -> Self {{ Self::default() }}\n\n{marked}}}

        #[protocol]\nimpl State {{\n{guards}}}

        impl Domain for State {{
            fn fits(&self, _: Range) -> bool {{ true }}
            fn random(rng: &mut Rng, _: Range) -> Self {{ State {{\n{random}}} }}
        }}

        impl Renamed for State {{
            fn renamed(&self, names: &[usize]) -> Self {{ State {{\n{renamed}}} }}
        }}

        impl Naive for State {{
            const RULES: usize = {rules};
            const PROPERTIES: &[PropertyKind] = &[PropertyKind::Always, PropertyKind::Sometimes, PropertyKind::Terminal];
            const IS_SYMMETRIC: bool = true;
            fn representative(self) -> Self {{ least_renaming(&self, N) }}
            fn initial() -> Vec<Self> {{ vec![Self::start()] }}
            fn is_within_constraints(&self) -> bool {{ true }}
            fn instances(&self, visit: &mut Instances<'_, Self>) {{
                for p in Id::<N>::all() {{ for q in Id::<N>::all() {{\n{instances}}} }}
            }}
            fn checks(&self, visit: &mut Checks<'_>) {{\n{checks}}}
            fn steps(&self, _: &mut Steps<'_, Self>) {{}}
            fn runs(&self, _: &mut dyn FnMut(usize, Run)) {{}}
        }}

        fn main() {{\ncompare::<State>({seed}, {MOST_STATES});\n}}\n"
    )
}

/// The guard and body of a rule. Each field has one for each of its changes, which may change the next field too.
fn rule(rng: &mut Rng, fields: &[Field], number: usize, is_faulty: bool) -> (String, String) {
    let mut guard = vec![pick(rng, &["true", "p != q"]).to_owned()];
    guard.extend((number % 2 == 1 || rng.u8(..4) == 0).then(|| test(rng, fields)));
    let mut code = String::new();
    for k in 0..if rng.u8(..3) == 0 { 2 } else { 1 } {
        let (field, change) = (&fields[(number / 2 + k) % fields.len()], (number + k) % 2);
        let [has_room, statement] = field.fill(rng, [field.holder.has_room, field.holder.changes[change]]);
        guard.extend((change == 0 && !(is_faulty && rng.bool())).then_some(has_room));
        code += &format!("{statement};\n");
    }
    (guard.join(" && "), code)
}

fn test(rng: &mut Rng, fields: &[Field]) -> String {
    let field = &fields[rng.usize(..fields.len())];
    let [test] = field.fill(rng, [field.holder.test]);
    format!("{}({test})", pick(rng, &["", "", "!"]))
}

impl Field {
    /// In a flat state, each party has some bits of its own, and none names another.
    fn new(rng: &mut Rng, number: usize, is_flat: bool, turn: usize) -> Self {
        if is_flat {
            let (holder, item, rows) = pick(rng, &[(ALONE, ITEMS[0], 1), (ALONE, ITEMS[1], 1), (SET, ITEMS[2], 0)]);
            return Field { number, holder, item, rows };
        }
        let holder = if number == 0 { HOLDERS[turn % HOLDERS.len()] } else { pick(rng, &HOLDERS) };
        // An unpacked `Set` is too large for a naive search to have many.
        let rows = if holder.ty == SET.ty { rng.usize(..=1) } else { pick(rng, &[0, 0, 1, 1, 2]) };
        Field { number, holder, item: pick(rng, &ITEMS), rows }
    }

    fn ty(&self) -> String {
        (0..self.rows).fold(self.holder.ty.replace("$T", self.item.0), |ty, _| format!("ById<{ty}, N>"))
    }

    /// Some code of its holder, all for one place and one value.
    fn fill<const N: usize>(&self, rng: &mut Rng, code: [&str; N]) -> [String; N] {
        let indices = String::from_iter((0..self.rows).map(|_| pick(rng, &["[p]", "[q]"])));
        let (place, value) = (format!("self.f{}{indices}", self.number), pick(rng, self.item.1));
        code.map(|code| code.replace("$f", &place).replace("$v", value))
    }
}
