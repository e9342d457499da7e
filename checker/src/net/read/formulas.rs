//! The formula files of the Model Checking Contest, for reachability and LTL.

use super::names::Directory;
use super::xml::{self, Element, at, child, children, describe, quote, tag};
use crate::net::claim::{Claim, Condition, Ltl, Question, Sum};
use crate::net::structure::Structure;

/// Formulas are read, evaluated and dropped by recursion.
const MOST_DEPTH: usize = 200;
/// Operators, constants, places and transitions.
const MOST_TERMS: usize = 1_000_000;
const MOST_TERMS_IN_A_FILE: usize = 10_000_000;
const MOST_PROPERTIES: usize = 10_000;
/// The constants of a whole formula then add up to well within 64 bits.
const LARGEST_CONSTANT: i64 = 1_000_000_000_000;

pub(in crate::net) fn claims(text: &str, net: &Structure, directory: &Directory) -> Result<Vec<Claim>, String> {
    let document = xml::parse(text)?;
    let root = document.root_element();
    if tag(root) != "property-set" {
        return Err(at(root, format!("expected <property-set>, but found {}", describe(root))));
    }
    let (mut claims, mut terms) = (Vec::new(), 0);
    for property in children(root) {
        if tag(property) != "property" {
            return Err(at(property, format!("expected <property>, but found {}", describe(property))));
        }
        if claims.len() == MOST_PROPERTIES {
            return Err(at(property, format!("the file has more than the limit of {MOST_PROPERTIES} properties")));
        }
        let name = xml::text(required(property, "id")?).into_owned();
        if name.is_empty() {
            return Err(at(property, "the <id> of this property is empty"));
        }
        let mut reader = Reader { net, directory, terms: 0 };
        let question = required(property, "formula").and_then(|formula| reader.question(only(formula)?));
        let question = question.map_err(|problem| format!("property {}: {problem}", quote(&name)))?;
        terms += reader.terms;
        if terms > MOST_TERMS_IN_A_FILE {
            return Err(at(property, format!("the file has more than the limit of {MOST_TERMS_IN_A_FILE} terms")));
        }
        claims.push(Claim { name, question });
    }
    if claims.is_empty() { Err(at(root, "the file has no <property>")) } else { Ok(claims) }
}

/// Reads one formula.
struct Reader<'a> {
    net: &'a Structure,
    directory: &'a Directory,
    terms: usize,
}

/// An integer expression.
#[derive(Default)]
struct Linear {
    added: Vec<usize>,
    subtracted: Vec<usize>,
    constant: i64,
}

impl Linear {
    fn plus(mut self, other: Linear) -> Self {
        self.added.extend(other.added);
        self.subtracted.extend(other.subtracted);
        Linear { constant: self.constant + other.constant, ..self }
    }
}

impl Reader<'_> {
    fn question(&mut self, formula: Element<'_>) -> Result<Question, String> {
        let (mut top, mut is_negated) = (formula, false);
        while tag(top) == "negation" {
            (top, is_negated) = (only(top)?, !is_negated);
        }
        // It becomes a statement about all runs, and whether that statement is denied.
        let (runs, is_denied) = match tag(top) {
            "all-paths" => (self.formula(only(top)?, 0)?, is_negated),
            "exists-path" => match self.formula(only(top)?, 0)? {
                Ltl::Finally(goal) => (Ltl::Globally(not(*goal).into()), !is_negated),
                other => (not(other), !is_negated),
            },
            "invariant" => (Ltl::Globally(self.formula(only(top)?, 0)?.into()), is_negated),
            "impossibility" => (Ltl::Globally(not(self.formula(only(top)?, 0)?).into()), is_negated),
            "possibility" => (Ltl::Globally(not(self.formula(only(top)?, 0)?).into()), !is_negated),
            _ => (self.formula(formula, 0)?, false),
        };
        let ctl = || {
            at(top, "a claim that some run exists is CTL, which is not supported, unless it asks to reach a marking")
        };
        match (runs, is_denied) {
            (Ltl::Globally(part), _) => match (*part, is_denied) {
                (Ltl::Now(condition), false) => Ok(Question::Always(condition)),
                (Ltl::Now(condition), true) => Ok(Question::Sometimes(opposite(condition))),
                (part, false) => Ok(Question::Runs(Ltl::Globally(part.into()))),
                (_, true) => Err(ctl()),
            },
            (runs, false) => Ok(Question::Runs(runs)),
            (_, true) => Err(ctl()),
        }
    }

    fn formula(&mut self, element: Element<'_>, depth: usize) -> Result<Ltl, String> {
        self.count(element, 1, depth)?;
        let mut read = |part| self.formula(part, depth + 1);
        Ok(match tag(element) {
            "negation" => not(read(only(element)?)?),
            "conjunction" => join(several(element)?.map(read).collect::<Result<_, _>>()?, Condition::And, Ltl::And),
            "disjunction" => join(several(element)?.map(read).collect::<Result<_, _>>()?, Condition::Or, Ltl::Or),
            "implication" => {
                let [premise, conclusion] = exactly(element)?;
                implies(read(premise)?, read(conclusion)?)
            }
            name @ ("equivalence" | "exclusive-disjunction") => {
                // Each side is read twice, so that its copy counts towards the size.
                let [left, right] = exactly(element)?;
                let both = vec![implies(read(left)?, read(right)?), implies(read(right)?, read(left)?)];
                let same = join(both, Condition::And, Ltl::And);
                if name == "equivalence" { same } else { not(same) }
            }
            "next" => Ltl::Next(read(only(element)?)?.into()),
            "finally" => Ltl::Finally(read(only(element)?)?.into()),
            "globally" => Ltl::Globally(read(only(element)?)?.into()),
            "until" => {
                let [before, reach] = sides_of_until(element)?;
                Ltl::Until([read(before)?, read(reach)?].into())
            }
            _ => Ltl::Now(self.atom(element, depth)?),
        })
    }

    fn atom(&mut self, element: Element<'_>, depth: usize) -> Result<Condition, String> {
        match tag(element) {
            "true" => exactly(element).map(|[]| Condition::And(Vec::new())),
            "false" => exactly(element).map(|[]| Condition::Or(Vec::new())),
            "deadlock" => {
                let [] = exactly(element)?;
                self.count(element, self.net.transitions.len(), depth)?;
                Ok(opposite(Condition::Fireable((0..self.net.transitions.len()).collect())))
            }
            "is-fireable" => self.nodes(element, "transition").map(Condition::Fireable),
            name @ ("integer-le" | "integer-ge" | "integer-lt" | "integer-gt" | "integer-eq" | "integer-ne") => {
                let [left, right] = exactly(element)?;
                let (left, right) = (self.integer(left, depth + 1)?, self.integer(right, depth + 1)?);
                let equal = || Condition::And(vec![at_most(&left, &right), at_most(&right, &left)]);
                Ok(match name {
                    "integer-le" => at_most(&left, &right),
                    "integer-ge" => at_most(&right, &left),
                    "integer-lt" => opposite(at_most(&right, &left)),
                    "integer-gt" => opposite(at_most(&left, &right)),
                    "integer-eq" => equal(),
                    _ => opposite(equal()),
                })
            }
            _ => Err(unsupported(element, "a condition")),
        }
    }

    fn integer(&mut self, element: Element<'_>, depth: usize) -> Result<Linear, String> {
        self.count(element, 1, depth)?;
        let mut total = Linear::default();
        match tag(element) {
            "integer-constant" => total.constant = constant(element)?,
            "tokens-count" => total.added = self.nodes(element, "place")?,
            "integer-sum" => {
                for part in several(element)? {
                    total = total.plus(self.integer(part, depth + 1)?);
                }
            }
            "integer-difference" => {
                let [left, right] = exactly(element)?;
                let (left, right) = (self.integer(left, depth + 1)?, self.integer(right, depth + 1)?);
                total =
                    left.plus(Linear { added: right.subtracted, subtracted: right.added, constant: -right.constant });
            }
            _ => return Err(unsupported(element, "an integer")),
        }
        Ok(total)
    }

    fn nodes(&mut self, list: Element<'_>, kind: &str) -> Result<Vec<usize>, String> {
        self.count(list, children(list).count(), 0)?;
        let Directory { places, transitions } = self.directory;
        let (names, other_kind, others) =
            if kind == "place" { (places, "transition", transitions) } else { (transitions, "place", places) };
        let explain = |node, problem| match others.find(other_kind, &xml::text(node)) {
            Ok(_) => at(node, format!("{problem}; {} is a {other_kind}", quote(&xml::text(node)))),
            Err(_) => at(node, problem),
        };
        let find = |node| match tag(node) == kind {
            true => names.find(kind, &xml::text(node)).map_err(|problem| explain(node, problem)),
            false => Err(at(node, format!("expected <{kind}>, but found {}", describe(node)))),
        };
        several(list)?.map(find).collect()
    }

    fn count(&mut self, element: Element<'_>, terms: usize, depth: usize) -> Result<(), String> {
        self.terms += terms;
        if depth > MOST_DEPTH {
            Err(at(element, format!("the formula is nested deeper than the limit of {MOST_DEPTH}")))
        } else if self.terms > MOST_TERMS {
            Err(at(element, format!("the formula has more than the limit of {MOST_TERMS} terms")))
        } else {
            Ok(())
        }
    }
}

fn unsupported(element: Element<'_>, expected: &str) -> String {
    let name = describe(element);
    let problem = match tag(element) {
        "all-paths" | "exists-path" | "invariant" | "possibility" | "impossibility" => {
            format!("{name} inside another operator is CTL, which is not supported")
        }
        "place-bound" => format!("{name} belongs to UpperBounds, which is not supported"),
        _ => format!("{name} is not supported as {expected}"),
    };
    at(element, problem)
}

fn constant(element: Element<'_>) -> Result<i64, String> {
    let text = xml::text(element);
    text.parse().ok().filter(|value| (-LARGEST_CONSTANT..=LARGEST_CONSTANT).contains(value)).ok_or_else(|| {
        at(element, format!("{} is not a whole number from -{LARGEST_CONSTANT} to {LARGEST_CONSTANT}", quote(&text)))
    })
}

fn sides_of_until(until: Element<'_>) -> Result<[Element<'_>; 2], String> {
    let is_known = |&part: &Element<'_>| match tag(part) {
        "strength" => xml::text(part) == "strong",
        name => name == "before" || name == "reach",
    };
    match children(until).find(|part| !is_known(part)) {
        Some(other) if tag(other) != "strength" => Err(at(
            other,
            format!("<until> needs its operands in a <before> and a <reach>, but has {}", describe(other)),
        )),
        Some(other) => Err(at(other, format!("this {} is not supported in <until>", describe(other)))),
        None => Ok([only(required(until, "before")?)?, only(required(until, "reach")?)?]),
    }
}

fn required<'a>(parent: Element<'a>, name: &str) -> Result<Element<'a>, String> {
    child(parent, name)?.ok_or_else(|| at(parent, format!("{} has no <{name}>", describe(parent))))
}

fn only(parent: Element<'_>) -> Result<Element<'_>, String> {
    exactly(parent).map(|[part]| part)
}

fn exactly<const N: usize>(parent: Element<'_>) -> Result<[Element<'_>; N], String> {
    children(parent).collect::<Vec<_>>().try_into().map_err(|parts: Vec<_>| {
        let wanted = ["no operand", "one operand", "two operands"][N];
        at(parent, format!("{} takes {wanted}, but has {}", describe(parent), parts.len()))
    })
}

fn several(parent: Element<'_>) -> Result<impl Iterator<Item = Element<'_>>, String> {
    match children(parent).next() {
        Some(_) => Ok(children(parent)),
        None => Err(at(parent, format!("{} has no operand", describe(parent)))),
    }
}

fn at_most(left: &Linear, right: &Linear) -> Condition {
    let side = |own: &Linear, other: &Linear| Sum {
        places: [&own.added[..], &other.subtracted].concat(),
        constant: own.constant,
    };
    Condition::AtMost(side(left, right), side(right, left))
}

fn opposite(condition: Condition) -> Condition {
    match condition {
        Condition::Not(part) => *part,
        condition => Condition::Not(condition.into()),
    }
}

fn not(formula: Ltl) -> Ltl {
    match formula {
        Ltl::Now(condition) => Ltl::Now(opposite(condition)),
        Ltl::Not(part) => *part,
        formula => Ltl::Not(formula.into()),
    }
}

fn implies(premise: Ltl, conclusion: Ltl) -> Ltl {
    join(vec![not(premise), conclusion], Condition::Or, Ltl::Or)
}

/// The parts that are about one marking become one condition.
fn join(parts: Vec<Ltl>, of_conditions: fn(Vec<Condition>) -> Condition, of_formulas: fn(Vec<Ltl>) -> Ltl) -> Ltl {
    let (mut conditions, mut formulas) = (Vec::new(), Vec::new());
    for part in parts {
        match part {
            Ltl::Now(condition) => conditions.push(condition),
            formula => formulas.push(formula),
        }
    }
    match conditions.len() {
        0 | 1 => formulas.extend(conditions.pop().map(Ltl::Now)),
        _ => formulas.push(Ltl::Now(of_conditions(conditions))),
    }
    if formulas.len() == 1 { formulas.remove(0) } else { of_formulas(formulas) }
}
