//! Rules over states packed into a word, as the checker searches them.

use std::collections::HashSet;
use std::sync::Arc;

use statepack::{Machine, PropertyKind, Value};

use super::expression::{Expression, Operator, Slot};
use super::rules::{Rule, Rules};
use crate::base::Random;

const MOST_BITS: u32 = 63;
const MOST_RULES: usize = 1_000;

/// Rules that are parsed and ready to run. Its properties are the task's own, and then [`Compiled::PREMISE`].
#[derive(Clone, Debug)]
pub(crate) struct Compiled(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    source: Rules,
    slots: Vec<Slot>,
    steps: Vec<Step>,
    whenever: Expression,
    require: Expression,
}

/// A rule, parsed.
#[derive(Debug, Default)]
pub(crate) struct Step {
    pub when: Vec<Expression>,
    pub assignments: Vec<(Slot, Expression)>,
    /// The guards that pin a field to one value, tested at once as `state & pinned == values`.
    pinned: u64,
    values: u64,
    /// The other guards on one small field, each with a bit for every value that passes.
    tables: Vec<(Slot, u64)>,
    /// The rest of the guards.
    guards: Vec<Expression>,
}

impl Compiled {
    /// The `sometimes` property that the `whenever` part is true. No name in a file has a space.
    pub const PREMISE: &str = "the premise";
    /// A state beyond any machine's bits, which the checker reports as a fault.
    pub const OUT_OF_RANGE: u64 = u64::MAX;

    pub fn new(source: Rules) -> Result<Self, String> {
        check_names(&source)?;
        Self::with_any_names(source)
    }

    /// For rules that come from no file, and may share a name.
    pub fn with_any_names(source: Rules) -> Result<Self, String> {
        if source.rules.len() > MOST_RULES {
            return Err(format!("the machine has more than the limit of {MOST_RULES} rules"));
        }
        let (mut slots, mut shift) = (Vec::new(), 0);
        for field in &source.fields {
            if field.max == 0 || field.initial > field.max {
                return Err(format!("`{}` needs a `max` above 0 and no lower than its `initial`", field.name));
            }
            let width = field.max.ilog2() + 1;
            slots.push(Slot { shift, mask: (1 << width) - 1, max: field.max });
            shift += width;
            if shift > MOST_BITS {
                return Err(format!("the fields take more than the limit of {MOST_BITS} bits"));
            }
        }
        let slot = |name: &str| source.fields.iter().position(|field| field.name == name).map(|at| slots[at]);
        let steps = source.rules.iter().map(|rule| Step::new(rule, &slot)).collect::<Result<_, _>>()?;
        let whenever = Expression::parse(&source.property.whenever, &slot)?;
        let require = Expression::parse(&source.property.require, &slot)?;
        Ok(Compiled(Arc::new(Parts { source, slots, steps, whenever, require })))
    }

    pub fn source(&self) -> &Rules {
        &self.0.source
    }

    /// Where each field lies, in the order of the source.
    pub fn slots(&self) -> &[Slot] {
        &self.0.slots
    }

    pub fn slot(&self, name: &str) -> Option<Slot> {
        self.0.source.fields.iter().position(|field| field.name == name).map(|at| self.0.slots[at])
    }

    pub fn steps(&self) -> &[Step] {
        &self.0.steps
    }

    /// The property as one condition.
    pub fn property(&self) -> Expression {
        Operator::Or.of(self.0.whenever.clone().negated(), self.0.require.clone())
    }

    /// An expression about its fields, as a task file would write it.
    pub fn text_of(&self, expression: &Expression) -> String {
        let position = |slot: Slot| self.0.slots.partition_point(|other| other.shift < slot.shift);
        expression.text(&|slot| self.0.source.fields[position(slot)].name.clone())
    }

    pub fn start(&self) -> u64 {
        self.0.slots.iter().zip(&self.0.source.fields).map(|(slot, field)| u64::from(field.initial) << slot.shift).sum()
    }

    /// The successor under one of the enabled rules, each as likely as another.
    pub fn random_successor(&self, state: u64, random: &mut Random) -> Option<u64> {
        // Drawing until a rule is enabled tests fewer guards than listing them does.
        let steps = &self.0.steps;
        (0..steps.len()).find_map(|_| random.pick(steps).apply(state)).or_else(|| {
            let successors: Vec<_> = steps.iter().filter_map(|step| step.apply(state)).collect();
            (!successors.is_empty()).then(|| *random.pick(&successors))
        })
    }

    pub fn satisfied_in(&self, state: u64) -> bool {
        self.0.whenever.value(state) == 0 || self.0.require.value(state) != 0
    }
}

fn check_names(source: &Rules) -> Result<(), String> {
    let (fields, rules) = (source.fields.iter().map(|f| &f.name), source.rules.iter().map(|rule| &rule.name));
    let mut taken = HashSet::from(["and", "or", "max", "implies", "when", "then"]);
    for name in fields.chain(rules).chain([&source.property.name]) {
        let plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        if !plain || !name.starts_with(|first: char| first.is_ascii_lowercase()) {
            return Err(format!("the name `{name}` is not a small letter and then small letters, digits or `_`"));
        }
        if !taken.insert(name) {
            return Err(format!("the name `{name}` is already taken"));
        }
    }
    Ok(())
}

impl Step {
    pub fn new(rule: &Rule, slot: &dyn Fn(&str) -> Option<Slot>) -> Result<Self, String> {
        if rule.when.is_empty() || rule.then.is_empty() {
            return Err(format!("the rule `{}` needs a guard and an assignment", rule.name));
        }
        let mut step = Step::default();
        for guard in &rule.when {
            let guard = Expression::parse(guard, slot)?;
            step.add_guard(&guard);
            step.when.push(guard);
        }
        for assignment in &rule.then {
            let parts = assignment.split_once(" = ").and_then(|(field, value)| Some((slot(field)?, value)));
            let (target, value) = parts.ok_or_else(|| format!("`{assignment}` is not `field = value`"))?;
            if step.assignments.iter().any(|(earlier, _)| *earlier == target) {
                return Err(format!("the rule `{}` sets a field twice", rule.name));
            }
            step.assignments.push((target, Expression::parse(value, slot)?));
        }
        Ok(step)
    }

    /// An expression whose value before the step is that of `expression` after it.
    pub fn after(&self, expression: &Expression) -> Expression {
        match expression {
            Expression::Number(_) => expression.clone(),
            Expression::Field(slot) => {
                self.assignments.iter().find(|(target, _)| target == slot).map_or(expression, |(_, it)| it).clone()
            }
            Expression::Binary(operator, sides) => operator.of(self.after(&sides[0]), self.after(&sides[1])),
        }
    }

    fn add_guard(&mut self, guard: &Expression) {
        if let Ok(Some(slot)) = guard.only_field() {
            let field = slot.bits();
            let mut passing =
                (0..=slot.max).map(|value| u64::from(value) << slot.shift).filter(|&s| guard.value(s) != 0);
            if let (Some(value), None, 0) = (passing.next(), passing.next(), self.pinned & field) {
                self.pinned |= field;
                self.values |= value;
                return;
            }
            if slot.max < 64 {
                let passes = |&value: &u8| guard.value(u64::from(value) << slot.shift) != 0;
                self.tables.push((slot, (0..=slot.max).filter(passes).map(|value| 1 << value).sum()));
                return;
            }
        }
        self.guards.push(guard.clone());
    }

    #[inline]
    pub fn apply(&self, state: u64) -> Option<u64> {
        if state & self.pinned != self.values
            || self.tables.iter().any(|(slot, passing)| passing >> slot.read(state) & 1 == 0)
            || self.guards.iter().any(|guard| guard.value(state) == 0)
        {
            return None;
        }
        let mut next = state;
        for (slot, value) in &self.assignments {
            let value = value.value(state) as u64;
            if value > slot.max.into() {
                return Some(Compiled::OUT_OF_RANGE);
            }
            next = next & !slot.bits() | value << slot.shift;
        }
        Some(next)
    }
}

impl Machine for Compiled {
    fn initial(&self) -> Vec<u64> {
        vec![self.start()]
    }

    fn rules(&self) -> Vec<String> {
        self.0.source.rules.iter().map(|rule| rule.name.clone()).collect()
    }

    #[inline]
    fn step(&self, rule: usize, state: u64) -> Option<u64> {
        self.0.steps[rule].apply(state)
    }

    fn properties(&self) -> Vec<(String, PropertyKind)> {
        let own = self.0.source.property.name.clone();
        vec![(own, PropertyKind::Always), (Self::PREMISE.to_owned(), PropertyKind::Sometimes)]
    }

    fn holds(&self, property: usize, state: u64) -> bool {
        if property == 0 { self.satisfied_in(state) } else { self.0.whenever.value(state) != 0 }
    }

    fn bits(&self) -> u32 {
        self.0.slots.iter().map(|slot| slot.mask.count_ones()).sum()
    }

    fn view(&self, state: u64) -> Value {
        let fields = self.0.source.fields.iter().zip(&self.0.slots);
        Value::Record(fields.map(|(field, slot)| (field.name.clone(), Value::Int(slot.read(state).into()))).collect())
    }
}
