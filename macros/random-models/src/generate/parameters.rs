//! The parameters of a method, and the loops with which the naive search gives them every value.

use super::declare::range_attribute;
use super::places::Place;
use super::types::{Int, Many, Span, Ty};
use super::writer::Writer;

/// The most choices of arguments that a method has.
pub const MOST_INSTANCES: usize = 8;

#[derive(Default)]
pub struct Parameters {
    /// As the method declares them.
    pub marked: String,
    /// The same without `#[range]` and `#[from]`.
    pub unmarked: String,
    pub arguments: String,
    loops: Vec<String>,
}

impl Parameters {
    /// Runs `body` for every choice of arguments.
    pub fn around(&self, body: &str) -> String {
        format!("{}{body}\n{}", self.loops.concat(), "}\n".repeat(self.loops.len()))
    }

    pub fn add(&mut self, mark: &str, name: &str, ty: &Ty, values: &str) {
        self.marked += &format!("{mark}{name}: {ty}, ");
        self.unmarked += &format!("{name}: {ty}, ");
        self.arguments += &format!("{name}, ");
        self.loops.push(format!("for {name} in {values} {{\n"));
    }
}

impl Writer {
    /// Adds up to two to the scope, which together have at most `room` values.
    pub fn parameters(&mut self, mut room: usize, may_draw: bool) -> Parameters {
        let mut parameters = Parameters::default();
        for _ in 0..self.rng.usize(..=2) {
            let drawn = if may_draw && self.rng.bool() { self.drawn(&mut parameters, room) } else { None };
            let ty = self.parameter_type();
            room /= drawn.or_else(|| Some(self.given(&mut parameters, &ty, room)?.1)).unwrap_or(1);
        }
        parameters
    }

    /// Adds a parameter that takes every value of `ty`, if it has at most `room`. Returns its name and their count.
    pub fn given(&mut self, parameters: &mut Parameters, ty: &Ty, room: usize) -> Option<(String, usize)> {
        let values = ty.values(room).filter(|_| self.can_hold(ty))?;
        let (mark, name) = (range_attribute(&mut self.rng, ty.span()), self.bind(ty, 0, false));
        parameters.add(&mark, &name, ty, &format!("[{}]", values.join(", ")));
        Some((name, values.len()))
    }

    /// The indices of up to `count` neighbours in an array.
    pub fn window(&mut self, len: usize, count: usize) -> Ty {
        let low = self.rng.usize(..=len.saturating_sub(count));
        Ty::Int(Int::USIZE, Span::new(low as i128, (low + count).min(len) as i128 - 1))
    }

    /// The same type with at most three values for each integer.
    pub fn narrowed(&mut self, ty: &Ty) -> Ty {
        // Integers without a range may be of several types, and all of those have the small ones.
        let Some(span) = ty.span() else { return ty.clone() };
        let low = self.integer_in(if ty.has_integer(&|_, other| other != span) { Span::up_to(100) } else { span });
        let low = low.min(span.high - 2).max(span.low);
        ty.with_range(Some(Span::new(low, span.high.min(low + 2))))
    }

    /// Adds a parameter marked `#[from]`, and returns the most values that it can have.
    fn drawn(&mut self, parameters: &mut Parameters, room: usize) -> Option<usize> {
        // The naive search works out what `#[from]` names before it starts to catch faults.
        let Place { code, ty, .. } = self.without_faults(|this| {
            this.place(|w, ty| match ty {
                Ty::Many(_, item, len) => *len <= room && w.can_hold(item),
                _ => matches!(ty, Ty::Option(_)) && w.can_hold(ty),
            })
        })?;
        let item;
        let (pool, values) = match (&ty, self.rng.usize(..3)) {
            (Ty::Many(Many::Map, entry, _), part @ 0..2) => {
                item = entry.parts()[part];
                let pool = format!("{code}.{}()", ["keys", "values"][part]);
                (pool.clone(), pool + ".copied()")
            }
            _ => {
                item = ty.parts()[0];
                let kind = if let Ty::Many(kind, ..) = ty { kind } else { Many::Array };
                (code.clone(), format!("{code}.{}", kind.copies()))
            }
        };
        let name = self.bind(item, 0, false);
        parameters.add(&format!("#[from({pool})] "), &name, item, &format!("distinct({values})"));
        Some(if let Ty::Many(_, _, len) = ty { len } else { 1 })
    }

    /// A type that the state has, or that indexes a part of it.
    fn parameter_type(&mut self) -> Ty {
        let ty = match self.place(|_, ty| matches!(ty, Ty::Many(..))).filter(|_| self.rng.bool()).map(|place| place.ty)
        {
            Some(Ty::Many(Many::ById, _, parties)) => return Ty::Id(parties),
            Some(Ty::Many(Many::Array, _, len)) => return self.window(len, 4),
            Some(Ty::Many(_, item, _)) => *item,
            _ => self.some_type(),
        };
        self.narrowed(&ty)
    }
}
