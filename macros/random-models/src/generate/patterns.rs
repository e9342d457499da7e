//! Patterns, and the arms of a `match`.

use super::types::{Many, Ty, tuple};
use super::writer::Writer;

/// How a pattern's variables hold what they match.
#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    /// The pattern has none, as within a `|`.
    Nothing,
    Copy,
    /// The subject is a `&` reference.
    Shared,
    /// The subject is a `&mut` reference.
    Mutable,
    /// Each variable is marked `ref`.
    Ref,
    /// Each variable is marked `ref mut`.
    RefMut,
}

impl Writer {
    /// Something to match by value, and its type.
    pub fn subject(&mut self) -> (String, Ty) {
        let compound = self.place(|w, ty| w.can_hold(ty) && is_worth_matching(ty)).filter(|_| !self.one_in(3));
        if let Some(place) = compound {
            return (place.code, place.ty);
        }
        if self.rng.bool()
            && let Some((option, payload)) = self.some_option()
        {
            return (option, Ty::option(&payload));
        }
        let pair = Ty::Tuple(vec![self.some_type(), self.some_type()]);
        let ty = if self.can_hold(&pair) && self.rng.bool() { pair } else { self.some_type() };
        (self.value(&ty), ty)
    }

    /// Arms that cover every value.
    pub fn arms(&mut self, ty: &Ty, binding: Binding, body: impl Fn(&mut Self) -> String) -> String {
        let arms = (0..self.rng.usize(1..=2))
            .map(|_| self.scoped(|this| format!("{} => {},\n", this.guarded_pattern(ty, binding), body(this))));
        format!("{}_ => {},\n", arms.collect::<String>(), body(self))
    }

    pub fn guarded_pattern(&mut self, ty: &Ty, binding: Binding) -> String {
        let pattern = self.pattern(ty, binding);
        if self.one_in(3) { format!("{pattern} if {}", self.condition()) } else { pattern }
    }

    /// Adds its variables to the scope.
    pub fn pattern(&mut self, ty: &Ty, binding: Binding) -> String {
        match self.rng.u8(..10) {
            0 => format!("({} | {})", self.shape(ty, Binding::Nothing), self.shape(ty, Binding::Nothing)),
            1 if binding == Binding::Copy => {
                format!("{} @ {}", self.bind(ty, 0, false), self.shape(ty, Binding::Nothing))
            }
            _ => self.shape(ty, binding),
        }
    }

    fn part(&mut self, ty: &Ty, binding: Binding) -> String {
        match self.rng.u8(..5) {
            0 | 1 => self.pattern(ty, binding),
            2 => "_".into(),
            _ => self.variable(ty, binding),
        }
    }

    fn variable(&mut self, ty: &Ty, binding: Binding) -> String {
        match binding {
            Binding::Nothing => "_".into(),
            Binding::Copy if self.one_in(6) => format!("mut {}", self.bind(ty, 0, true)),
            Binding::Copy => self.bind(ty, 0, false),
            Binding::Shared => self.bind(ty, 1, false),
            Binding::Mutable => self.bind(ty, 1, true),
            Binding::Ref => format!("ref {}", self.bind(ty, 1, false)),
            Binding::RefMut => format!("ref mut {}", self.bind(ty, 1, true)),
        }
    }

    fn shape(&mut self, ty: &Ty, binding: Binding) -> String {
        let parts = |this: &mut Self, types: &[&Ty]| types.iter().map(|ty| this.part(ty, binding)).collect::<Vec<_>>();
        match ty {
            Ty::Bool => self.rng.bool().to_string(),
            Ty::Int(int, span) if int.is_narrow() => {
                let (a, b) = (self.integer_in(*span), self.integer_in(*span));
                match self.rng.u8(..4) {
                    0 => format!("({a}..)"),
                    1 | 2 if a != b => format!("({}{}{})", a.min(b), self.pick(&["..", "..="]), a.max(b)),
                    // A constant is not matched through a reference as a literal is.
                    1..=3 if binding == Binding::Copy && self.one_in(3) => self.named_constant(*int, a),
                    _ => a.to_string(),
                }
            }
            Ty::Option(_) if self.one_in(4) => "None".into(),
            Ty::Option(payload) => format!("Some({})", self.part(payload, binding)),
            Ty::Tuple(types) if types.len() > 2 && self.one_in(3) => format!("({}, ..)", self.part(&types[0], binding)),
            Ty::Tuple(_) => tuple(&parts(self, &ty.parts())),
            Ty::Many(Many::Array, item, len) => {
                let shown = self.rng.usize(1..=(*len).min(3));
                let rest = if shown < *len { ", .." } else { "" };
                format!("[{}{rest}]", parts(self, &vec![&**item; shown]).join(", "))
            }
            Ty::Named(declared) => {
                let variant = &declared.variants[self.rng.usize(..declared.variants.len())];
                match variant.fields.first() {
                    Some(field) if variant.has_names() && self.one_in(3) => {
                        format!("{} {{ {}: {}, .. }}", variant.path, field.name, self.part(&field.ty, binding))
                    }
                    _ => variant.with(&parts(self, &variant.fields.iter().map(|field| &field.ty).collect::<Vec<_>>())),
                }
            }
            Ty::Int(..) | Ty::Id(_) | Ty::Many(..) => self.variable(ty, binding),
        }
    }
}

pub fn is_worth_matching(ty: &Ty) -> bool {
    matches!(ty, Ty::Option(_) | Ty::Tuple(_) | Ty::Named(_) | Ty::Many(Many::Array, ..))
}
