//! The types of a model, each with the range of every integer in it.

use std::fmt;
use std::rc::Rc;

/// One of Rust's integer types.
#[derive(Clone, Copy, PartialEq)]
pub struct Int {
    pub name: &'static str,
    pub bits: u32,
}

/// The integers from `low` to `high`.
#[derive(Clone, Copy, PartialEq)]
pub struct Span {
    pub low: i128,
    pub high: i128,
}

#[derive(Clone, PartialEq)]
pub enum Ty {
    Bool,
    Int(Int, Span),
    Id(usize),
    Option(Box<Ty>),
    Tuple(Vec<Ty>),
    /// The item, and the length or capacity. That of a `Set` is how many values its item has.
    Many(Many, Box<Ty>, usize),
    Named(Rc<Declaration>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Many {
    Array,
    ById,
    Set,
    Fifo,
    Bag,
    Seq,
    SparseSet,
    /// Its item is the tuple of a key and a value.
    Map,
}

/// An enum, or a struct as its only variant.
#[derive(PartialEq)]
pub struct Declaration {
    pub name: String,
    pub is_enum: bool,
    pub variants: Vec<Variant>,
}

#[derive(PartialEq)]
pub struct Variant {
    /// Such as `Enum1::V0`, or the name of the struct.
    pub path: String,
    pub fields: Vec<Field>,
    pub discriminant: Option<i128>,
}

#[derive(Clone, PartialEq)]
pub struct Field {
    /// An identifier, or a position.
    pub name: String,
    pub ty: Ty,
    pub range: Option<Span>,
}

impl Int {
    pub const USIZE: Int = Int { name: "usize", bits: usize::BITS };
    pub const U8: Int = Int { name: "u8", bits: 8 };
    pub const U32: Int = Int { name: "u32", bits: 32 };
    pub const ALL: [Int; 12] = [
        Int { name: "u8", bits: 8 },
        Int { name: "i8", bits: 8 },
        Int { name: "u16", bits: 16 },
        Int { name: "i16", bits: 16 },
        Int::U32,
        Int { name: "i32", bits: 32 },
        Int { name: "u64", bits: 64 },
        Int { name: "i64", bits: 64 },
        Int::USIZE,
        Int { name: "isize", bits: isize::BITS },
        Int { name: "u128", bits: 128 },
        Int { name: "i128", bits: 128 },
    ];

    pub fn is_signed(self) -> bool {
        self.name.starts_with('i')
    }

    /// Whether its arithmetic is lowered.
    pub fn is_narrow(self) -> bool {
        self.bits <= 64
    }

    /// All its values, but of a `u128` only those that an `i128` has too.
    pub fn span(self) -> Span {
        match self.is_signed() {
            true => Span::new(i128::MIN >> (128 - self.bits), i128::MAX >> (128 - self.bits)),
            false => Span::new(0, i128::MAX >> 127u32.saturating_sub(self.bits)),
        }
    }

    pub fn literal(self, value: i128) -> String {
        if value < 0 { format!("({value}{})", self.name) } else { format!("{value}{}", self.name) }
    }
}

impl Many {
    pub fn is_set(self) -> bool {
        matches!(self, Many::Set | Many::SparseSet)
    }

    /// Whether it has a capacity, and so an `is_full`.
    pub fn is_bounded(self) -> bool {
        !matches!(self, Many::Array | Many::ById | Many::Set)
    }

    /// The call that adds an item.
    pub fn adding(self, item: &str) -> String {
        match self {
            Many::Fifo | Many::Seq => format!("push({item})"),
            Many::Map => format!("insert({item}.0, {item}.1)"),
            _ => format!("insert({item})"),
        }
    }

    /// The calls that give its items by value.
    pub fn copies(self) -> &'static str {
        match self {
            Many::Set | Many::SparseSet => "iter()",
            Many::Map => "into_iter()",
            _ => "iter().copied()",
        }
    }
}

impl Span {
    pub fn new(low: i128, high: i128) -> Span {
        Span { low, high }
    }

    /// From zero to `high`.
    pub fn up_to(high: usize) -> Span {
        Span::new(0, high as i128)
    }

    pub fn contains(self, other: Span) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// One less than the count of its values.
    pub fn reach(self) -> u128 {
        self.high.abs_diff(self.low)
    }
}

impl Ty {
    /// A `usize` from zero to `high`.
    pub fn size(high: usize) -> Ty {
        Ty::Int(Int::USIZE, Span::up_to(high))
    }

    pub fn option(payload: &Ty) -> Ty {
        Ty::Option(Box::new(payload.clone()))
    }

    /// The types directly within it.
    pub fn parts(&self) -> Vec<&Ty> {
        match self {
            Ty::Bool | Ty::Int(..) | Ty::Id(_) => Vec::new(),
            Ty::Option(item) | Ty::Many(_, item, _) => vec![item],
            Ty::Tuple(parts) => parts.iter().collect(),
            Ty::Named(declared) => declared.variants.iter().flat_map(|each| &each.fields).map(|f| &f.ty).collect(),
        }
    }

    /// Whether the test is true of any integer that a `#[range]` on this type would narrow.
    pub fn has_integer(&self, test: &impl Fn(Int, Span) -> bool) -> bool {
        match self {
            Ty::Int(int, span) => test(*int, *span),
            Ty::Named(_) => false,
            _ => self.parts().iter().any(|part| part.has_integer(test)),
        }
    }

    /// Whether Rust takes the two for one type.
    pub fn is_like(&self, other: &Ty) -> bool {
        self.to_string() == other.to_string()
    }

    /// Whether every value of `other` is one of this type.
    pub fn includes(&self, other: &Ty) -> bool {
        match (self, other) {
            (Ty::Int(int, span), Ty::Int(other, inner)) => int == other && span.contains(*inner),
            _ => self.is_like(other) && self.parts().iter().zip(other.parts()).all(|(own, other)| own.includes(other)),
        }
    }

    /// Whether it is an enum without payloads, which has `as` and `<`.
    pub fn is_plain_enum(&self) -> bool {
        matches!(self, Ty::Named(declared) if declared.is_enum) && self.parts().is_empty()
    }

    /// The bits that it takes in a state.
    pub fn width(&self) -> usize {
        match self {
            Ty::Bool => 1,
            Ty::Int(int, span) if *span == int.span() => int.bits as usize,
            Ty::Int(_, span) => bits_for(span.reach()),
            Ty::Id(parties) => bits_for(*parties as u128 - 1),
            Ty::Option(payload) => 1 + payload.width(),
            Ty::Tuple(parts) => parts.iter().map(Ty::width).sum(),
            Ty::Many(Many::Array | Many::ById, item, len) => item.width() * len,
            Ty::Many(Many::Set, _, values) => *values,
            Ty::Many(_, item, len) => item.width() * len + bits_for(*len as u128),
            Ty::Named(declared) => {
                let widest = declared.variants.iter().map(|each| each.fields.iter().map(|f| f.ty.width()).sum()).max();
                widest.unwrap_or(0) + bits_for(declared.variants.len() as u128 - 1)
            }
        }
    }

    /// The same type without a `#[range]`, as a local value has it.
    pub fn widened(&self) -> Ty {
        self.with_range(None)
    }

    /// The same type under another `#[range]`.
    pub fn with_range(&self, range: Option<Span>) -> Ty {
        match self {
            Ty::Int(int, _) => Ty::Int(*int, range.unwrap_or(int.span())),
            Ty::Option(payload) => Ty::option(&payload.with_range(range)),
            Ty::Tuple(parts) => Ty::Tuple(parts.iter().map(|part| part.with_range(range)).collect()),
            Ty::Many(kind, item, len) => Ty::Many(*kind, Box::new(item.with_range(range)), *len),
            Ty::Bool | Ty::Id(_) | Ty::Named(_) => self.clone(),
        }
    }

    /// The values of the first integer that a `#[range]` on this type would narrow.
    pub fn span(&self) -> Option<Span> {
        match self {
            Ty::Int(_, span) => Some(*span),
            Ty::Named(_) => None,
            _ => self.parts().into_iter().find_map(Ty::span),
        }
    }

    /// The sets in a value, each of which takes kilobytes when it is unpacked.
    pub fn sets(&self) -> usize {
        match self {
            Ty::Many(Many::Set, item, _) => 1 + 512 * item.sets(),
            Ty::Many(_, item, len) => len * item.sets(),
            _ => self.parts().iter().map(|part| part.sets()).sum(),
        }
    }

    /// An expression for each of its values, if it has at most `most` and they need no collection.
    pub fn values(&self, most: usize) -> Option<Vec<String>> {
        let values: Vec<String> = match self {
            Ty::Bool => vec!["false".into(), "true".into()],
            Ty::Int(int, span) if span.reach() < most as u128 => {
                (span.low..=span.high).map(|value| int.literal(value)).collect()
            }
            Ty::Id(parties) => (0..*parties).map(|index| format!("Id::<{parties}>::new({index})")).collect(),
            Ty::Option(payload) => {
                payload.values(most)?.iter().map(|value| format!("Some({value})")).chain(["None".into()]).collect()
            }
            Ty::Tuple(parts) => product(parts.iter(), most)?.iter().map(|parts| tuple(parts)).collect(),
            Ty::Many(Many::Array, item, len) => {
                let lists = product(std::iter::repeat_n(&**item, *len), most)?;
                lists.iter().map(|items| format!("[{}]", items.join(", "))).collect()
            }
            Ty::Named(declared) => {
                let mut values = Vec::new();
                for variant in &declared.variants {
                    let lists = product(variant.fields.iter().map(|field| &field.ty), most)?;
                    values.extend(lists.iter().map(|fields| variant.with(fields)));
                }
                values
            }
            Ty::Int(..) | Ty::Many(..) => return None,
        };
        (values.len() <= most).then_some(values)
    }
}

impl Variant {
    pub fn has_names(&self) -> bool {
        self.fields.first().is_some_and(|field| field.name != "0")
    }

    /// The expression or pattern that has these parts for its fields.
    pub fn with(&self, parts: &[String]) -> String {
        if self.has_names() {
            let named = self.fields.iter().zip(parts).map(|(field, part)| format!("{}: {part}", field.name));
            format!("{} {{ {} }}", self.path, named.collect::<Vec<_>>().join(", "))
        } else if parts.is_empty() {
            self.path.clone()
        } else {
            format!("{}({})", self.path, parts.join(", "))
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Bool => write!(f, "bool"),
            Ty::Int(int, _) => write!(f, "{}", int.name),
            Ty::Id(parties) => write!(f, "Id<{parties}>"),
            Ty::Option(payload) => write!(f, "Option<{payload}>"),
            Ty::Tuple(parts) => write!(f, "{}", tuple(&parts.iter().map(Ty::to_string).collect::<Vec<_>>())),
            Ty::Many(Many::Array, item, len) => write!(f, "[{item}; {len}]"),
            Ty::Many(Many::Set, item, _) => write!(f, "Set<{item}>"),
            Ty::Many(Many::Map, entry, len) => write!(f, "Map<{}, {}, {len}>", entry.parts()[0], entry.parts()[1]),
            Ty::Many(kind, item, len) => write!(f, "{kind:?}<{item}, {len}>"),
            Ty::Named(declared) => write!(f, "{}", declared.name),
        }
    }
}

/// A tuple of these types, expressions or patterns.
pub fn tuple(parts: &[String]) -> String {
    format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
}

fn product<'a>(mut types: impl Iterator<Item = &'a Ty>, most: usize) -> Option<Vec<Vec<String>>> {
    types.try_fold(vec![Vec::new()], |lists, ty| {
        let values = ty.values(most)?;
        let longer = |list: &Vec<String>| values.iter().map(|v| [&list[..], &[v.into()]].concat()).collect::<Vec<_>>();
        (lists.len() * values.len() <= most).then(|| lists.iter().flat_map(longer).collect())
    })
}

fn bits_for(highest: u128) -> usize {
    (u128::BITS - highest.leading_zeros()) as usize
}
