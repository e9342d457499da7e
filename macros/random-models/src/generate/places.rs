//! Finds a variable, or a field or item of one, that has a wanted type.

use super::types::{Int, Many, Span, Ty};
use super::writer::{Variable, Writer};

#[derive(Clone)]
pub struct Place {
    pub code: String,
    pub ty: Ty,
    /// The variable that it is part of.
    pub root: String,
    /// Where it starts in the packed state, if that is known. It only steers choices, and no result depends on it.
    pub offset: Option<usize>,
}

#[derive(Clone)]
enum Step {
    /// A name or position, and the bits before it.
    Field(String, usize),
    /// An array or a `ById`, its length, and the bits in an item.
    Item(Many, usize, usize),
}

impl Place {
    pub fn lies_across_words(&self) -> bool {
        self.offset.is_some_and(|offset| offset % 64 + self.ty.width() > 64)
    }
}

impl Writer {
    /// A place to read.
    pub fn place(&mut self, is_wanted: impl Fn(&Self, &Ty) -> bool) -> Option<Place> {
        self.find_place(false, &is_wanted)
    }

    /// A place to change.
    pub fn writable_place(&mut self, is_wanted: impl Fn(&Self, &Ty) -> bool) -> Option<Place> {
        self.find_place(true, &is_wanted)
    }

    /// The type of some place, if values of it can be written.
    pub fn some_type(&mut self) -> Ty {
        self.scoped(|this| {
            this.scope.has_constant_indices = true;
            this.place(Self::can_hold).map_or(Ty::Bool, |place| place.ty)
        })
    }

    fn find_place(&mut self, must_write: bool, is_wanted: &dyn Fn(&Self, &Ty) -> bool) -> Option<Place> {
        let mut found = Vec::new();
        for variable in self.scope.variables.iter().filter(|variable| variable.is_writable || !must_write) {
            let mut paths = Vec::new();
            list_paths(&variable.ty, Vec::new(), &mut paths);
            found.extend(paths.into_iter().filter(|(_, ty)| is_wanted(self, ty)).map(|path| (variable.clone(), path)));
        }
        if found.is_empty() {
            return None;
        }
        // Favouring parameters and bindings puts them to use.
        let is_local = |variable: &Variable| variable.offset.is_none();
        if self.one_in(3) && found.iter().any(|(variable, _)| is_local(variable)) {
            found.retain(|(variable, _)| is_local(variable));
        }
        let (variable, (steps, ty)) = self.pick(&found);
        // `ById` is indexed by a method, which borrows it before the index is worked out.
        if must_write && steps.iter().any(|step| matches!(step, Step::Item(Many::ById, ..))) {
            return Some(self.without(&variable.code, |this| this.follow(&variable, &steps, ty)));
        }
        Some(self.follow(&variable, &steps, ty))
    }

    fn follow(&mut self, variable: &Variable, steps: &[Step], ty: Ty) -> Place {
        let (mut code, mut offset) = (variable.code.clone(), variable.offset);
        for step in steps {
            let (suffix, bits) = match *step {
                Step::Field(ref name, bits) => (format!(".{name}"), Some(bits)),
                Step::Item(kind, len, stride) if self.scope.has_constant_indices || self.one_in(2) => {
                    let index = self.constant_index(offset.unwrap_or(0), len, stride);
                    let text = if kind == Many::ById { format!("[Id::new({index})]") } else { format!("[{index}]") };
                    (text, Some(index * stride))
                }
                Step::Item(kind, len, _) => (format!("[{}]", self.index(kind, len)), None),
            };
            code += &suffix;
            offset = offset.zip(bits).map(|(start, bits)| start + bits);
        }
        Place { code, ty, root: variable.code.clone(), offset }
    }

    /// Half of the time it is that of an item that lies across two words, if there is one.
    fn constant_index(&mut self, start: usize, len: usize, stride: usize) -> usize {
        let across: Vec<_> = (0..len).filter(|index| (start + index * stride) % 64 + stride > 64).collect();
        if !across.is_empty() && self.one_in(2) { self.pick(&across) } else { self.rng.usize(..len) }
    }

    fn index(&mut self, kind: Many, len: usize) -> String {
        self.scoped(|this| {
            (this.scope.has_constant_indices, this.scope.depth) = (true, this.scope.depth.min(1));
            match kind {
                Many::ById => this.value(&Ty::Id(len)),
                _ => this.number_within(Int::USIZE, Span::up_to(len - 1)),
            }
        })
    }
}

fn list_paths(ty: &Ty, steps: Vec<Step>, paths: &mut Vec<(Vec<Step>, Ty)>) {
    let names: Vec<String> = match ty {
        Ty::Tuple(parts) => (0..parts.len()).map(|position| position.to_string()).collect(),
        Ty::Named(declared) if !declared.is_enum => {
            declared.variants[0].fields.iter().map(|f| f.name.clone()).collect()
        }
        _ => Vec::new(),
    };
    let mut offset = ty.width();
    for (name, part) in names.into_iter().zip(ty.parts()) {
        offset -= part.width();
        list_paths(part, [&steps[..], &[Step::Field(name, offset)]].concat(), paths);
    }
    if let Ty::Many(kind @ (Many::Array | Many::ById), item, len) = ty {
        list_paths(item, [&steps[..], &[Step::Item(*kind, *len, item.width())]].concat(), paths);
    }
    paths.push((steps, ty.clone()));
}
