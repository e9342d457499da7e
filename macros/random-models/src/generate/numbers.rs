//! Integer expressions. Each knows what values it can have, so that it overflows only where the model is meant to.

use std::fmt;

use super::types::{Int, Many, Span, Ty};
use super::values::GENERIC;
use super::writer::{Construct, Writer};

pub struct Number {
    pub code: String,
    pub span: Span,
}

const NUMBERS: &[Construct<Int, Number>] = &[
    (10, |w, &int| Some(w.leaf(int))),
    (8, arithmetic),
    (3, division),
    (3, bitwise),
    (2, shift),
    (2, unary),
    (2, extreme),
    (3, |w, &int| {
        let from = w.some_int();
        let number = w.number(from);
        Some(w.converted(number, from, int))
    }),
    (1, |w, &int| {
        let from = w.some_int();
        let code = format!("{}.count_ones()", w.number(from));
        Some(w.converted(Number { code, span: Span::up_to(64) }, Int::U32, int))
    }),
    (1, |w, &int| {
        let (from, span) = (w.some_int(), int.span());
        Some(Number { code: format!("({}.abs_diff({}) as {})", w.number(from), w.number(from), int.name), span })
    }),
    (1, |w, &int| Some(Number { code: format!("{}::from({})", int.name, w.condition()), span: Span::up_to(1) })),
    (3, |w, &int| w.counted_items(int)),
    (2, |w, &int| w.summed_items(int)),
    (3, |w, &int| {
        let span = if let Ty::Int(other, span) = w.some_type()
            && other == int
        {
            span
        } else {
            Span::up_to(5)
        };
        Some(Number { code: w.choose(GENERIC, &Ty::Int(int, span))?, span })
    }),
];

impl Writer {
    /// Any expression of a type of up to 64 bits.
    pub fn number(&mut self, int: Int) -> Number {
        self.choose(NUMBERS, &int).unwrap_or_else(|| self.leaf(int))
    }

    pub fn number_within(&mut self, int: Int, span: Span) -> String {
        if self.one_in(6) {
            return int.literal(self.integer_in(span));
        }
        let number = self.number(int);
        if span.contains(number.span) || self.takes_risk() {
            return number.code;
        }
        let (low, high) = (int.literal(span.low), int.literal(span.high));
        if span.reach() >= int.span().high as u128 || self.one_in(3) {
            return format!("{number}.max({low}).min({high})");
        }
        let count = int.literal(span.high - span.low + 1);
        let remainder =
            if number.span.low < 0 { format!("{number}.rem_euclid({count})") } else { format!("({number} % {count})") };
        if span.low == 0 { remainder } else { format!("({remainder} + {low})") }
    }

    /// An integer type of up to 64 bits, most often one that the scope has.
    pub fn some_int(&mut self) -> Int {
        match self.some_type() {
            Ty::Int(int, _) if int.is_narrow() => int,
            _ => self.pick(&Int::ALL[..10]),
        }
    }

    /// The same number as a `to`, by `as`, `from` or `into`.
    pub fn converted(&mut self, number: Number, from: Int, to: Int) -> Number {
        let is_sized = |int: Int| !int.name.ends_with("size");
        let has_from = to.span().contains(from.span()) && is_sized(from) && is_sized(to);
        let code = match self.rng.u8(..4) {
            _ if from == to => return number,
            0 if has_from => format!("{}::from({number})", to.name),
            1 if has_from => format!("({{ let wider: {} = {number}.into(); wider }})", to.name),
            _ => format!("({number} as {})", to.name),
        };
        Number { code, span: if to.span().contains(number.span) { number.span } else { to.span() } }
    }

    pub fn named_constant(&mut self, int: Int, value: i128) -> String {
        let name = self.name("NUMBER");
        self.items += &format!("const {name}: {} = {};\n", int.name, int.literal(value));
        name
    }

    fn leaf(&mut self, int: Int) -> Number {
        let has_number = |_: &Self, ty: &Ty| match ty {
            Ty::Int(int, _) => int.is_narrow(),
            Ty::Many(kind, ..) => *kind != Many::ById,
            _ => matches!(ty, Ty::Bool | Ty::Id(_)) || ty.is_plain_enum(),
        };
        let Some(place) = self.place(has_number).filter(|_| !self.one_in(6)) else { return self.constant(int) };
        let (code, cast) = (&place.code, format!("({} as {})", place.code, int.name));
        let size = |code, high| Number { code, span: Span::up_to(high) };
        match place.ty {
            Ty::Int(from, span) => self.converted(Number { code: place.code, span }, from, int),
            Ty::Id(parties) => self.converted(size(format!("{code}.index()"), parties - 1), Int::USIZE, int),
            Ty::Many(_, _, len) => self.converted(size(format!("{code}.len()"), len), Int::USIZE, int),
            Ty::Bool => size(cast, 1),
            _ => Number { code: cast, span: int.span() },
        }
    }

    fn constant(&mut self, int: Int) -> Number {
        let span = if self.one_in(4) { int.span() } else { Span::new(int.span().low.max(-4), 9) };
        let value = self.integer_in(span);
        let code = if self.one_in(5) { self.named_constant(int, value) } else { int.literal(value) };
        Number { code, span: Span::new(value, value) }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.code)
    }
}

/// What an operation gives at the ends of its operands, and so between them if it is monotonic in each.
fn corners(left: Span, right: Span, operation: fn(i128, i128) -> i128) -> Span {
    let results = [left.low, left.high].map(|a| [right.low, right.high].map(|b| operation(a, b))).concat();
    Span::new(results.iter().copied().fold(i128::MAX, i128::min), results.iter().copied().fold(i128::MIN, i128::max))
}

fn arithmetic(w: &mut Writer, &int: &Int) -> Option<Number> {
    let (left, right) = (w.number(int), w.number(int));
    let (operator, name, span) = match w.rng.u8(..5) {
        0 | 1 => ("+", "add", corners(left.span, right.span, i128::saturating_add)),
        2 | 3 => ("-", "sub", corners(left.span, right.span, i128::saturating_sub)),
        _ => ("*", "mul", corners(left.span, right.span, i128::saturating_mul)),
    };
    let fits = int.span().contains(span);
    let code = match fits || w.takes_risk() {
        true => format!("({left} {operator} {right})"),
        false => {
            format!("{left}.{}_{name}({right})", if name == "mul" || w.rng.bool() { "wrapping" } else { "saturating" })
        }
    };
    Some(Number { code, span: if fits { span } else { int.span() } })
}

fn division(w: &mut Writer, &int: &Int) -> Option<Number> {
    let divisors = if int.is_signed() && w.one_in(3) { Span::new(-9, -2) } else { Span::new(1, 9) };
    let (left, right) = (w.number(int), w.number_within(int, divisors));
    let (code, span) = match w.rng.u8(..4) {
        3 => (format!("{left}.div_euclid({right})"), corners(left.span, divisors, i128::div_euclid)),
        0 => (format!("({left} / {right})"), corners(left.span, divisors, |a, b| a / b)),
        1 => (format!("({left} % {right})"), Span::new(left.span.low.clamp(-8, 0), 8)),
        _ => (format!("{left}.rem_euclid({right})"), Span::up_to(8)),
    };
    Some(Number { code, span })
}

fn bitwise(w: &mut Writer, &int: &Int) -> Option<Number> {
    let (left, right) = (w.number(int), w.number(int));
    let span = match left.span.low < 0 || right.span.low < 0 {
        true => int.span(),
        false => Span::new(0, (left.span.high.max(right.span.high) as u128 + 1).next_power_of_two() as i128 - 1),
    };
    Some(Number { code: format!("({left} {} {right})", w.pick(&["&", "|", "^"])), span })
}

fn shift(w: &mut Writer, &int: &Int) -> Option<Number> {
    let (left, by) = (w.number(int), w.some_int());
    let code = match w.one_in(3) {
        true => format!("{left}.wrapping_{}({})", w.pick(&["shl", "shr"]), w.number(Int::U32)),
        false => {
            format!("({left} {} {})", w.pick(&["<<", ">>"]), w.number_within(by, Span::up_to(int.bits as usize - 1)))
        }
    };
    Some(Number { code, span: int.span() })
}

fn unary(w: &mut Writer, &int: &Int) -> Option<Number> {
    let number = w.number(int);
    let can_negate = int.is_signed() && (number.span.low > int.span().low || w.takes_risk());
    let code = match w.rng.u8(..if can_negate { 6 } else { 2 }) {
        0 => format!("(!{number})"),
        1 => format!("{number}.wrapping_neg()"),
        2 | 3 => format!("(-{number})"),
        _ => format!("{number}.abs()"),
    };
    Some(Number { code, span: int.span() })
}

fn extreme(w: &mut Writer, &int: &Int) -> Option<Number> {
    let (left, right) = (w.number(int), w.number(int));
    Some(match w.rng.bool() {
        true => Number { code: format!("{left}.min({right})"), span: corners(left.span, right.span, i128::min) },
        false => Number { code: format!("{left}.max({right})"), span: corners(left.span, right.span, i128::max) },
    })
}
