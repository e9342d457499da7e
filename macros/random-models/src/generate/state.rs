//! Chooses the types of a model and the fields of its state.

use std::rc::Rc;

use fastrand::Rng;

use super::pick;
use super::types::{Declaration, Field, Int, Many, Span, Ty, Variant};

/// More sets than this make unpacked states too large for a naive search.
const MOST_SETS: usize = 2;

/// Whether a state of this width has a `Set<u8>` with no range.
pub fn has_byte_set(width: usize) -> bool {
    (300..=800).contains(&width)
}

/// The struct `State`, which comes last, and the types that it may use. `width` is what it takes in bits.
pub fn declarations(rng: &mut Rng, width: usize) -> Vec<Rc<Declaration>> {
    let mut chooser = Chooser { rng, declared: Vec::new() };
    let field_width = (width / 3).clamp(4, 200);
    for _ in 0..3 {
        chooser.declare(field_width);
    }
    let (mut fields, mut bits, mut sets) = (Vec::new(), width, MOST_SETS);
    if width >= 40 {
        fields.push(chooser.counters());
        bits -= fields[0].ty.width();
    }
    if has_byte_set(width) {
        let byte = Ty::Int(Int::U8, Int::U8.span());
        fields.push(Field { name: String::new(), ty: Ty::Many(Many::Set, Box::new(byte), 256), range: None });
        (bits, sets) = (bits - 256, sets - 1);
    }
    while fields.len() < 9 && bits > 0 {
        let field = chooser.field(bits.min(field_width), sets, 2);
        (bits, sets) = (bits - field.ty.width(), sets - field.ty.sets());
        fields.push(field);
    }
    while bits > 0 {
        let row = chooser.row(bits);
        bits -= row.ty.width();
        fields.push(row);
    }
    chooser.rng.shuffle(&mut fields);
    let variant = variant("State".into(), fields, true);
    chooser.declared.push(Rc::new(Declaration { name: "State".into(), is_enum: false, variants: vec![variant] }));
    chooser.declared
}

struct Chooser<'a> {
    rng: &'a mut Rng,
    declared: Vec<Rc<Declaration>>,
}

impl Chooser<'_> {
    fn declare(&mut self, width: usize) {
        let number = self.declared.len();
        let is_enum = number == 0 || self.rng.bool();
        let name = format!("{}{number}", if is_enum { "Enum" } else { "Struct" });
        let with_fields = |this: &mut Self, path: String, count: usize| {
            let fields = (0..count).map(|_| this.field((width / count).max(1), 1, 1)).collect();
            variant(path, fields, this.rng.bool())
        };
        let mut variants = Vec::new();
        if is_enum {
            let mut numbers = [-200, -3, -1, 0, 1, 2, 7, 128, 300];
            self.rng.shuffle(&mut numbers);
            let is_numbered = number == 0 && self.rng.bool();
            for (position, discriminant) in numbers.into_iter().enumerate().take(self.rng.usize(1..=5).max(number)) {
                let count = if number == 0 { 0 } else { self.rng.usize(..=2) };
                let variant = with_fields(self, format!("{name}::V{position}"), count);
                variants.push(Variant { discriminant: is_numbered.then_some(discriminant), ..variant });
            }
        } else {
            let count = self.rng.usize(1..=3);
            variants.push(with_fields(self, name.clone(), count));
        }
        self.declared.push(Rc::new(Declaration { name, is_enum, variants }));
    }

    /// A field of at most so many bits and sets, whose type nests at most `depth` deep.
    fn field(&mut self, bits: usize, sets: usize, depth: u32) -> Field {
        loop {
            let range = (self.rng.u8(..6) > 0).then(|| self.span());
            let ty = self.ty(range, depth);
            if ty.width() <= bits && ty.sets() <= sets {
                return Field { name: String::new(), range: ty.span().and(range), ty };
            }
        }
    }

    /// An array for `rules::row_of_counters`, of at most 24 bits.
    fn counters(&mut self) -> Field {
        let low = self.rng.i128(-2..=2);
        let range = Some(Span::new(low, low + self.rng.i128(3..=7)));
        let item =
            std::iter::repeat_with(|| self.int(range)).find(|ty| matches!(ty, Ty::Int(int, _) if int.is_narrow()));
        let ty = Ty::Many(Many::Array, Box::new(item.expect("the draws never end")), self.rng.usize(6..=8));
        Field { name: String::new(), ty, range }
    }

    /// An array that takes up most of these bits, so that many of its items lie across the edges of words.
    fn row(&mut self, bits: usize) -> Field {
        loop {
            let depth = u32::from(self.rng.u8(..4) == 0);
            let item = self.field(bits.min(70), 0, depth);
            let is_suitable = item.ty.width() > bits / 500 && (bits < 64 || item.range.is_some());
            if is_suitable {
                let len = bits / item.ty.width();
                return Field { ty: Ty::Many(Many::Array, Box::new(item.ty), len), ..item };
            }
        }
    }

    fn span(&mut self) -> Span {
        let low = match self.rng.u8(..16) {
            0..6 => 0,
            6..10 => self.rng.i128(1..=4),
            10..14 => self.rng.i128(-5..0),
            _ => pick(self.rng, &[100, 250, -128, -32_768, 65_530, i64::MIN.into(), (1 << 63) - 2, 1 << 70]),
        };
        let reach = match self.rng.u8(..10) {
            0..7 => self.rng.i128(1..=6),
            7 => self.rng.i128(..).rem_euclid(40),
            _ => (1 << pick(self.rng, &[4, 7, 8, 8, 10, 16, 31, 32, 47, 63, 64])) - self.rng.i128(0..=1),
        };
        Span::new(low, low + reach)
    }

    fn ty(&mut self, range: Option<Span>, depth: u32) -> Ty {
        let inner = |this: &mut Self| this.ty(range, depth - 1);
        match self.rng.u8(..if depth == 0 { 10 } else { 24 }) {
            0..5 => self.int(range),
            5 => Ty::Bool,
            6 => Ty::Id(self.rng.usize(1..=4)),
            7..10 if !self.declared.is_empty() => Ty::Named(pick(self.rng, &self.declared)),
            7..10 => Ty::Bool,
            10..12 => Ty::option(&inner(self)),
            12..15 => {
                let most = if self.rng.u8(..8) == 0 { 7 } else { 3 };
                let mut parts: Vec<_> = (0..self.rng.usize(..=most)).map(|_| inner(self)).collect();
                parts.insert(self.rng.usize(..=parts.len()), self.int(range));
                Ty::Tuple(parts)
            }
            15 | 16 => {
                let item = inner(self);
                let most = if self.rng.u8(..4) == 0 { 512 } else { 16 };
                item.values(most).map_or(item.clone(), |values| Ty::Many(Many::Set, Box::new(item), values.len()))
            }
            17 => Ty::Many(Many::Map, Box::new(Ty::Tuple(vec![inner(self), inner(self)])), self.rng.usize(1..=4)),
            kind => {
                let kinds = [Many::Array, Many::ById, Many::Fifo, Many::Bag, Many::Seq, Many::SparseSet];
                let kind = kinds[usize::from(kind - 18)];
                Ty::Many(kind, Box::new(inner(self)), self.rng.usize(1..=4))
            }
        }
    }

    fn int(&mut self, range: Option<Span>) -> Ty {
        let fitting: Vec<_> = Int::ALL.into_iter().filter(|int| range.is_none_or(|r| int.span().contains(r))).collect();
        // The lesser of two draws favours narrow types, as models do.
        let int = fitting[self.rng.usize(..fitting.len()).min(self.rng.usize(..fitting.len()))];
        Ty::Int(int, range.unwrap_or(int.span()))
    }
}

fn variant(path: String, mut fields: Vec<Field>, has_names: bool) -> Variant {
    for (position, field) in fields.iter_mut().enumerate() {
        field.name = format!("{}{position}", if has_names { "f" } else { "" });
    }
    Variant { path, fields, discriminant: None }
}
