//! The kinds of rule. Random statements alone seldom get far, so the simpler kinds keep the state moving.

use super::changes::Change;
use super::methods::Method;
use super::parameters::{MOST_INSTANCES, Parameters};
use super::places::Place;
use super::types::{Int, Many, Span, Ty};
use super::writer::Writer;

/// Writes the parameters, guard and body of a rule, if the state has what it needs.
pub type Kind = fn(&mut Writer, &mut Parameters) -> Option<Change>;

impl Writer {
    pub fn rule(&mut self, number: usize, kind: Kind, may_be_fair: bool) -> Method {
        let write = |kind: Kind| {
            self.scoped(|this| {
                let mut parameters = Parameters::default();
                this.scope.result = Some(Ty::Tuple(Vec::new()));
                Some((kind(this, &mut parameters)?, parameters))
            })
        };
        let written = [kind, kind, kind, random_statements].into_iter().find_map(write);
        let (Change { guard, code }, parameters) = written.expect("any state allows random statements");
        let Parameters { marked, unmarked, arguments, .. } = &parameters;
        // A function makes the guard fall back, but not what comes before it.
        let guard = guard.map(|guard| match self.may_fall_back && self.one_in(3) {
            true => format!("({guard}) && std::convert::identity({guard})"),
            false => guard,
        });
        let plain = (self.may_fall_back && self.one_in(6)).then(|| "plain".to_owned());
        let (fairness, action) = (may_be_fair && !self.one_in(4)).then(|| self.fairness(number, arguments)).unzip();
        let options: Vec<_> =
            plain.into_iter().chain(fairness).chain(guard.iter().map(|guard| format!("when = {guard}"))).collect();
        let mark = if options.is_empty() { "#[rule]".into() } else { format!("#[rule({})]", options.join(", ")) };
        let guard = guard.as_deref().unwrap_or("true");
        let action = action.as_deref().unwrap_or("None");
        let calls =
            format!("&|| {action}, &|| self.guard{number}({arguments}), &|next| next.rule{number}({arguments})");
        Method {
            source: format!("{mark}\nfn rule{number}(&mut self, {marked}) {{\n{code}}}\n"),
            guard: format!("#[plain]\nfn guard{number}(&self, {unmarked}) -> bool {{\n{guard}\n}}\n"),
            visits: parameters.around(&format!("visit({number}, {calls});")),
        }
    }

    /// The option that makes a rule fair, and an expression for the `Action` of one of its instances.
    fn fairness(&mut self, rule: usize, arguments: &str) -> (String, String) {
        let is_strong = self.one_in(3);
        let mark = if is_strong { "strongly_fair" } else { "fair" };
        let (options, name, key) = match (self.rng.u8(..3), arguments.split_once(',')) {
            // The rules of a group are all weakly fair or all strongly.
            (0, _) => (format!("(group = \"{mark}\")"), mark.to_owned(), ""),
            (1, Some((first, _))) => (format!("(per = {first})"), rule.to_string(), first),
            _ => (String::new(), rule.to_string(), arguments),
        };
        (format!("{mark}{options}"), format!("Some(Action::of({is_strong}, \"{name}\", ({key})))"))
    }
}

pub fn random_statements(w: &mut Writer, parameters: &mut Parameters) -> Option<Change> {
    *parameters = w.parameters(MOST_INSTANCES, true);
    w.scope.depth = 2;
    let guard = (!w.one_in(4)).then(|| w.condition());
    w.scope.depth = w.rng.u32(2..=3);
    Some(Change { guard, code: w.block(2) })
}

/// It touches few bits, so it gets a guard diagram and commutes with other rules.
pub fn one_change(w: &mut Writer, parameters: &mut Parameters) -> Option<Change> {
    *parameters = w.parameters(4, true);
    w.change()
}

/// Steps two counters, as a transition of a Petri net does.
pub fn two_counters(w: &mut Writer, _: &mut Parameters) -> Option<Change> {
    w.scope.has_constant_indices = true;
    let (first, second) = (w.counter_step()?, w.counter_step()?);
    let guard =
        [first.guard, second.guard].into_iter().flatten().reduce(|first, second| format!("{first} && {second}"));
    Some(Change { guard, code: first.code + &second.code })
}

/// Stores its argument, or adds it to a collection.
pub fn setter(w: &mut Writer, parameters: &mut Parameters) -> Option<Change> {
    let Place { code, ty, .. } = w.writable_place(|_, ty| !matches!(ty, Ty::Many(Many::Array | Many::ById, ..)))?;
    let stored = w.narrowed(if let Ty::Many(_, item, _) = &ty { item } else { &ty });
    let (name, _) = w.given(parameters, &stored, MOST_INSTANCES).filter(|(_, count)| *count > 1)?;
    let (guard, code) = match ty {
        Ty::Many(Many::Set, ..) => (None, format!("{code}.insert({name});\n")),
        Ty::Many(Many::Fifo | Many::Seq, ..) => {
            (None, format!("if {code}.is_full() {{ {code}.pop(); }}\n{code}.push({name});\n"))
        }
        Ty::Many(kind, ..) => (Some(format!("!{code}.is_full()")), format!("{code}.{};\n", kind.adding(&name))),
        _ => (None, format!("{code} = {name};\n")),
    };
    Some(Change { guard, code })
}

/// Steps any one of a row of counters, which makes the graph large.
pub fn row_of_counters(w: &mut Writer, parameters: &mut Parameters) -> Option<Change> {
    let is_counter = |ty: &Ty| matches!(ty, Ty::Int(int, span) if int.is_narrow() && span.reach() >= 3);
    let row = w.writable_place(|_, ty| matches!(ty, Ty::Many(Many::Array, item, 6..) if is_counter(item)))?;
    let Ty::Many(_, item, len) = row.ty else { return None };
    let indices = w.window(len, MOST_INSTANCES);
    let counter = format!("{}[{}]", row.code, w.given(parameters, &indices, MOST_INSTANCES)?.0);
    Some(Change { guard: Some(format!("{counter} < {}", item.span()?.high)), code: format!("{counter} += 1;\n") })
}

/// Puts one of a few far-apart bytes in a `Set<u8>`.
pub fn add_byte(w: &mut Writer, parameters: &mut Parameters) -> Option<Change> {
    let (set, step) = (byte_set(w)?.code, w.rng.u8(1..=127));
    let (name, _) = w.given(parameters, &Ty::Int(Int::U8, Span::up_to(2)), MOST_INSTANCES)?;
    Some(Change { guard: None, code: format!("{set}.insert({name} * {step});\n") })
}

/// Takes any byte out of such a set. Nearly all its instances have no argument.
pub fn take_byte(w: &mut Writer, parameters: &mut Parameters) -> Option<Change> {
    let Place { code, ty, .. } = byte_set(w)?;
    let name = w.bind(ty.parts()[0], 0, false);
    parameters.add(&format!("#[from({code})] "), &name, ty.parts()[0], &format!("{code}.iter()"));
    Some(Change { guard: None, code: format!("{code}.remove(&{name});\n") })
}

fn byte_set(w: &mut Writer) -> Option<Place> {
    let is_byte = |ty: &Ty| matches!(ty, Ty::Int(Int::U8, _));
    w.without_faults(|w| w.writable_place(|_, ty| matches!(ty, Ty::Many(Many::Set, item, 256) if is_byte(item))))
}
