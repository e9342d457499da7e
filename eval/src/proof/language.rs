//! Reads an invariant as people and language models write it. Task files have a stricter parser, whose meaning is fixed.

use crate::base::excerpt;
use crate::models::{Compiled, Expression, Operator, spaced};

const MOST_BYTES: usize = 200_000;
const MOST_TOKENS: usize = 20_000;
/// Of brackets and operators, so that no walk of the tree can exhaust the stack.
const DEEPEST: usize = 200;

/// Each sign, and then its other spellings.
const SIGNS: [&[&str]; 19] = [
    &["iff", "<==>", "<=>", "<->", "↔", "⇔"],
    &["implies", "==>", "-->", "=>", "->", "→", "⇒", "⟹"],
    &["or", "||", "|", "\\/", "∨"],
    &["and", "&&", "&", "/\\", "∧"],
    &["not", "¬"],
    &["==", "===", "="],
    &["!=", "!==", "<>", "≠"],
    &["<=", "≤"],
    &[">=", "≥"],
    &["<"],
    &[">"],
    &["!"],
    &["+"],
    &["-", "−"],
    &["%", "mod"],
    &["("],
    &[")"],
    &[","],
    // Markdown's quotes, which are dropped.
    &["`"],
];

/// How tightly a sign binds, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Iff,
    Implies,
    Or,
    And,
    Comparison,
    Sum,
    Remainder,
    Operand,
}

/// An expression, and the height of its tree.
struct Tree(Expression, usize);

struct Parser<'a> {
    rest: &'a [&'a str],
    machine: &'a Compiled,
    depth: usize,
}

pub(super) fn parse(text: &str, machine: &Compiled) -> Result<Expression, String> {
    if text.starts_with('[') {
        return Err("it is a list; give one string, with `and` between its parts".to_owned());
    }
    of_tokens(&tokens(text, machine)?, machine)
}

/// The first of the parts that `and` joins to be false in a state. None unless the invariant has several.
pub(super) fn false_conjunct(text: &str, machine: &Compiled, state: u64) -> Option<String> {
    let (tokens, mut depth, mut is_conjunction) = (tokens(text, machine).ok()?, 0, true);
    let parts = Vec::from_iter(tokens.split(|&token| {
        depth += i32::from(token == "(") - i32::from(token == ")");
        is_conjunction &= depth > 0 || !["iff", "implies", "or"].contains(&token);
        depth == 0 && token == "and"
    }));
    let is_false = |part: &&&[&str]| of_tokens(part, machine).is_ok_and(|part| part.value(state) == 0);
    (is_conjunction && parts.len() > 1).then(|| parts.iter().find(is_false))?.map(|part| spaced(part))
}

fn of_tokens(tokens: &[&str], machine: &Compiled) -> Result<Expression, String> {
    let mut parser = Parser { rest: tokens, machine, depth: 0 };
    let Tree(whole, _) = parser.from(Level::Iff)?;
    parser.rest.first().map_or(Ok(whole), |extra| Err(format!("`{}` is out of place", excerpt(extra))))
}

/// Words, numbers, and signs in their first spelling.
fn tokens<'a>(text: &'a str, machine: &Compiled) -> Result<Vec<&'a str>, String> {
    if text.len() > MOST_BYTES {
        return Err(format!("it is longer than the limit of {MOST_BYTES} bytes"));
    }
    let spellings = || SIGNS.iter().flat_map(|sign| sign.iter().map(|spelling| (sign[0], *spelling)));
    let (mut rest, mut tokens) = (text.trim().trim_end_matches(['.', ';']), Vec::new());
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.')).unwrap_or(rest.len());
        // The rules of a published task are Rust, which names a field in this way.
        let word = rest[..length].strip_prefix("self.").unwrap_or(&rest[..length]);
        let (token, length) = if length == 0 {
            let fitting = spellings().filter(|(_, spelling)| spelling.starts_with(first) && rest.starts_with(spelling));
            let longest = fitting.map(|(sign, spelling)| (sign, spelling.len())).max_by_key(|(_, length)| *length);
            longest.ok_or_else(|| format!("`{}` is not in the language", excerpt(&first.to_string())))?
        } else {
            let sign = spellings().find(|(_, spelling)| spelling.eq_ignore_ascii_case(word));
            (sign.filter(|_| machine.slot(word).is_none()).map_or(word, |(sign, _)| sign), length)
        };
        if first != '`' {
            tokens.push(token);
        }
        if tokens.len() > MOST_TOKENS {
            return Err(format!("it is longer than the limit of {MOST_TOKENS} tokens"));
        }
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

impl Parser<'_> {
    /// An expression whose signs bind at least as tightly as `loosest`.
    fn from(&mut self, loosest: Level) -> Result<Tree, String> {
        self.depth = within_depth(self.depth + 1)?;
        let mut left = self.operand()?;
        while let Some((level, operator)) = self.sign().filter(|(level, _)| *level >= loosest) {
            self.rest = &self.rest[1..];
            left = match level {
                Level::Iff => Tree::of(operator, left.not()?, self.from(Level::Implies)?.not()?)?,
                Level::Implies => Tree::of(operator, left.not()?, self.from(Level::Implies)?)?,
                Level::Or => self.list(left, (level, operator), Level::And)?,
                Level::And => self.list(left, (level, operator), Level::Comparison)?,
                Level::Comparison => Tree::of(operator, left, self.from(Level::Sum)?)?,
                Level::Sum => Tree::of(operator, left, self.from(Level::Remainder)?)?,
                _ => match self.from(Level::Operand)? {
                    modulus @ Tree(Expression::Number(1..), _) => Tree::of(operator, left, modulus)?,
                    _ => return Err("`%` needs a number above 0 after it".to_owned()),
                },
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn sign(&self) -> Option<(Level, Operator)> {
        let sign = *self.rest.first()?;
        Some(match (sign, Operator::of_sign(sign)) {
            ("iff", _) => (Level::Iff, Operator::Equal),
            ("implies", _) => (Level::Implies, Operator::Or),
            (_, Some(Operator::Or)) => (Level::Or, Operator::Or),
            (_, Some(Operator::And)) => (Level::And, Operator::And),
            (_, Some(Operator::Remainder)) => (Level::Remainder, Operator::Remainder),
            (_, Some(operator)) if operator.is_arithmetic() => (Level::Sum, operator),
            (_, operator) => (Level::Comparison, operator?),
        })
    }

    /// The rest of a run of `and` or of `or`, as a balanced tree, so that its length does not count as depth.
    fn list(&mut self, first: Tree, sign: (Level, Operator), tighter: Level) -> Result<Tree, String> {
        let mut parts = vec![first, self.from(tighter)?];
        while self.sign() == Some(sign) {
            self.rest = &self.rest[1..];
            parts.push(self.from(tighter)?);
        }
        let height = parts.iter().map(|part| part.1).max().unwrap_or(0) + parts.len().ilog2() as usize + 1;
        Ok(Tree(sign.1.join(parts.into_iter().map(|part| part.0).collect()), within_depth(height)?))
    }

    fn operand(&mut self) -> Result<Tree, String> {
        let token = *self.rest.split_off_first().ok_or("a value is missing at the end")?;
        if let Some(slot) = self.machine.slot(token) {
            return Ok(Tree(Expression::Field(slot), 0));
        }
        match token.to_ascii_lowercase().as_str() {
            "(" => self.closed_by(")"),
            "not" => self.from(Level::Comparison)?.not(),
            "!" => self.from(Level::Operand)?.not(),
            "-" => self.from(Level::Operand)?.minus(),
            "true" => Ok(Tree::number(1)),
            "false" => Ok(Tree::number(0)),
            name @ ("max" | "min") => {
                self.expect("(")?;
                let (left, right) = (self.closed_by(",")?, self.closed_by(")")?);
                match name {
                    "max" => Tree::of(Operator::Max, left, right),
                    _ => Tree::of(Operator::Max, left.minus()?, right.minus()?)?.minus(),
                }
            }
            word => word.parse::<u16>().map(|number| Tree::number(number.into())).map_err(|_| {
                let problem = match SIGNS.iter().any(|sign| sign[0] == word) {
                    true => "is where a value should be",
                    false => "is neither a field nor a whole number up to 65535",
                };
                format!("`{}` {problem}", excerpt(token))
            }),
        }
    }

    fn closed_by(&mut self, end: &str) -> Result<Tree, String> {
        let inner = self.from(Level::Iff)?;
        self.expect(end).map(|()| inner)
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        match self.rest.split_off_first() {
            Some(found) if *found == token => Ok(()),
            Some(found) => Err(format!("`{token}` is missing before `{}`", excerpt(found))),
            None => Err(format!("`{token}` is missing at the end")),
        }
    }
}

impl Tree {
    fn number(number: i64) -> Self {
        Tree(Expression::Number(number), 0)
    }

    fn of(operator: Operator, left: Tree, right: Tree) -> Result<Self, String> {
        let height = within_depth(1 + left.1.max(right.1))?;
        Ok(Tree(operator.of(left.0, right.0), height))
    }

    fn not(self) -> Result<Self, String> {
        Tree::of(Operator::Equal, self, Tree::number(0))
    }

    fn minus(self) -> Result<Self, String> {
        Tree::of(Operator::Minus, Tree::number(0), self)
    }
}

fn within_depth(depth: usize) -> Result<usize, String> {
    if depth > DEEPEST { Err(format!("it nests beyond the limit of {DEEPEST} levels")) } else { Ok(depth) }
}
