//! The fields of a model that only counts, and what one rule may do with each.

use fastrand::Rng;

use crate::generate::declare::range_attribute;
use crate::generate::pick;
use crate::generate::types::Span;

/// The items of every array, which are also the values of the parameter `i`.
pub const LEN: usize = 4;

pub const TYPES: &str = "#[protocol]\nenum Phase { Idle, Busy, Done }

    #[protocol]\nstruct Tank { #[range(2..=6)] level: u16, is_open: bool }

    #[protocol]\nimpl Tank {
        fn has(&self, count: u16) -> bool { self.level >= 2 + count }
        fn has_room(&self, count: u16) -> bool { self.level + count <= 6 }
        fn add(&mut self, count: u16) { self.level += count; }
        fn take(&mut self, count: u16) { self.level -= count; }
    }

    impl Domain for Phase {
        fn fits(&self, _: Range) -> bool { true }
        fn random(rng: &mut Rng, _: Range) -> Self { [Phase::Idle, Phase::Busy, Phase::Done][rng.usize(..3)] }
    }

    impl Domain for Tank {
        fn fits(&self, _: Range) -> bool { self.level.fits(Some((2, 6))) }
        fn random(rng: &mut Rng, _: Range) -> Self { Tank { level: rng.u16(2..=6), is_open: rng.bool() } }
    }\n";

const TOKENS: [(&str, &[&str]); 3] = [
    ("bool", &["false", "true"]),
    ("Phase", &["Phase::Idle", "Phase::Busy", "Phase::Done"]),
    ("Option<Id<3>>", &["None", "Some(Id::new(0))", "Some(Id::new(2))"]),
];

pub struct Field {
    pub name: String,
    /// That of an item, if it `is_array`.
    pub ty: &'static str,
    pub is_array: bool,
    pub range: Option<Span>,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// Guards keep it between these two, which are at least two apart.
    Number(i128, i128),
    /// It is only ever compared with these, and given them.
    Token(&'static [&'static str]),
    Tank,
}

/// What a rule needs of one field, and does with it.
#[derive(Clone)]
pub struct Move {
    pub guard: String,
    pub code: String,
}

impl Field {
    pub fn number(rng: &mut Rng, name: String) -> Self {
        let (ty, reach) = (pick(rng, &["u8", "u8", "u16", "u32", "usize", "i8", "i32", "i64"]), rng.i128(2..=6));
        let low = if ty.starts_with('i') { pick(rng, &[-100, -3, -1, 0, 5]) } else { pick(rng, &[0, 0, 1, 200]) };
        let (low, range) = match (ty, rng.u8(..3)) {
            ("u8", 0) => (255 - reach, None),
            ("i8", 0) => (-128, None),
            _ => (low, Some(Span { low, high: low + reach })),
        };
        Field { name, ty, is_array: false, range, kind: Kind::Number(low, low + reach) }
    }

    pub fn random(rng: &mut Rng, name: String) -> Self {
        let ((token, values), is_array) = (pick(rng, &TOKENS), rng.bool());
        match rng.u8(..6) {
            0 => Field { name, ty: "Tank", is_array, range: None, kind: Kind::Tank },
            1..=3 => Field { name, ty: token, is_array, range: None, kind: Kind::Token(values) },
            _ => Field { is_array, ..Field::number(rng, name) },
        }
    }

    pub fn declaration(&self, rng: &mut Rng) -> String {
        format!("{}{}: {},\n", range_attribute(rng, self.range), self.name, self.repeated(self.ty))
    }

    /// An item or its type, as often as the field has it.
    pub fn repeated(&self, item: &str) -> String {
        if self.is_array { format!("[{item}; {LEN}]") } else { item.to_owned() }
    }

    pub fn value(&self, rng: &mut Rng) -> String {
        match self.kind {
            Kind::Number(low, high) => rng.i128(low..=high).to_string(),
            Kind::Token(values) => pick(rng, values).to_owned(),
            Kind::Tank => format!("Tank {{ level: {}, is_open: true }}", rng.u8(2..=6)),
        }
    }

    /// The field, or its item at this index.
    pub fn place(&self, index: &str) -> String {
        if self.is_array { format!("self.{}[{index}]", self.name) } else { format!("self.{}", self.name) }
    }

    /// A condition that is true of one range of values.
    pub fn test(&self, rng: &mut Rng) -> String {
        let place = self.place(pick(rng, &["i", "1"]));
        match self.kind {
            Kind::Number(low, high) => format!("({low}..{high}).contains(&{place})"),
            Kind::Token(["None", ..]) => format!("{place}.{}()", pick(rng, &["is_none", "is_some"])),
            Kind::Token(_) => format!("{place} == {}", self.value(rng)),
            Kind::Tank => format!("{place}.is_open"),
        }
    }

    /// A move and the one that undoes it, in either order. They may use the parameters `i` and `n`.
    pub fn moves(&self, rng: &mut Rng) -> [Move; 2] {
        let (place, ty) = (self.place(pick(rng, &["i", "i", "0", "3"])), self.ty);
        let amount =
            |rng: &mut Rng, ty: &str| pick(rng, &["1".to_owned(), "1".into(), "2".into(), format!("(n as {ty})")]);
        let replace = |old: &str, new: &str| (format!("{place} == {old}"), format!("{place} = {new};\n"));
        let mut both = match self.kind {
            // Where `i` is 1, these have two sums on one item.
            Kind::Number(low, high) if self.is_array && rng.u8(..3) == 0 => [["i", "1"], ["1", "i"]].map(|ends| {
                let [from, to] = ends.map(|index| self.place(index));
                (format!("{from} > {low} && (i == 1 || {to} < {high})"), format!("{from} -= 1;\n{to} += 1;\n"))
            }),
            Kind::Number(low, high) if self.is_array && rng.bool() => {
                [("<", high, '+'), (">", low, '-')].map(|(is, end, sign)| {
                    let tests = (0..LEN).map(|k| format!("(i == {k} || {} {is} {end})", self.place(&k.to_string())));
                    let code = format!("for k in 0..{LEN} {{ if k != i {{ {} {sign}= 1; }} }}\n", self.place("k"));
                    (Vec::from_iter(tests).join(" && "), code)
                })
            }
            Kind::Number(low, high) if rng.u8(..6) == 0 => {
                let [low, high] = [low, high].map(|end| end.to_string());
                [replace(&low, &high), replace(&high, &low)]
            }
            Kind::Number(low, high) => {
                let amount = amount(rng, ty);
                [
                    (format!("{place} <= {high} - {amount}"), format!("{place} += {amount};\n")),
                    (format!("{place} >= {low} + {amount}"), format!("{place} -= {amount};\n")),
                ]
            }
            Kind::Token(values) => {
                let first = rng.usize(..values.len());
                let (old, new) = (values[first], values[(first + 1) % values.len()]);
                [replace(old, new), replace(new, old)]
            }
            Kind::Tank => {
                let amount = amount(rng, "u16");
                [("has_room", "add"), ("has", "take")].map(|(test, change)| {
                    (format!("{place}.{test}({amount})"), format!("{place}.{change}({amount});\n"))
                })
            }
        };
        rng.shuffle(&mut both);
        both.map(|(guard, code)| Move { guard, code })
    }
}
