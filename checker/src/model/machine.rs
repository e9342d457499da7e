//! Machines built at run time, over integer states.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use crate::base::panics::catch;
use crate::base::{Column, Error, Isa};
use crate::program::{Fairness, NO, Outline, Program, Property, PropertyKind, Rule, Tally, YES, mark_lanes};
use crate::state::value::Value;

/// A state machine built at run time. Its methods must be pure, and a panic in one is a fault.
///
/// ```
/// use statepack::prelude::*;
///
/// struct Clock {
///     hours: u64,
/// }
///
/// impl Machine for Clock {
///     fn initial(&self) -> Vec<u64> {
///         vec![0]
///     }
///     fn rules(&self) -> Vec<String> {
///         vec!["tick".into()]
///     }
///     fn step(&self, _rule: usize, hour: u64) -> Option<u64> {
///         Some((hour + 1) % self.hours)
///     }
///     fn properties(&self) -> Vec<(String, PropertyKind)> {
///         vec![("morning".into(), PropertyKind::Always)]
///     }
///     fn holds(&self, _property: usize, hour: u64) -> bool {
///         hour < 12
///     }
/// }
///
/// let report = Checker::of_machine(Clock { hours: 24 }).run()?;
/// assert_eq!(report.trace("morning").unwrap().steps(), 12);
/// # Ok::<(), statepack::Error>(())
/// ```
pub trait Machine: Send + Sync + 'static {
    /// The initial states.
    fn initial(&self) -> Vec<u64>;

    /// The label of each rule.
    fn rules(&self) -> Vec<String>;

    /// The successor of a state under the rule with this index, if it is enabled.
    fn step(&self, rule: usize, state: u64) -> Option<u64>;

    /// The name and kind of each property. No two may share a name.
    fn properties(&self) -> Vec<(String, PropertyKind)>;

    /// Whether the property with this index is true in a state.
    fn holds(&self, property: usize, state: u64) -> bool;

    /// What runs owe to the rule with this index, for `eventually` properties.
    fn fairness(&self, _rule: usize) -> Fairness {
        Fairness::Unfair
    }

    /// Whether the `eventually` with this index must come true at or after a state: by default, after an initial one.
    fn after(&self, _property: usize, _state: u64, is_initial: bool) -> bool {
        is_initial
    }

    /// The name in reports.
    fn name(&self) -> String {
        "machine".into()
    }

    /// How many low bits a state uses. Fewer take less memory, and a state beyond them is a fault.
    fn bits(&self) -> u32 {
        u64::BITS
    }

    /// A state as traces show it.
    fn view(&self, state: u64) -> Value {
        Value::Int(state.into())
    }
}

/// A machine as the search sees it.
pub(crate) fn program(machine: impl Machine) -> Result<Arc<dyn Program>, Error> {
    let (name, bits) = (machine.name(), machine.bits());
    if bits > u64::BITS {
        return Err(Error::InvalidModel(format!("`{name}` claims {bits} bits, but its states have only 64")));
    }
    let rules = machine.rules().into_iter().enumerate().map(|(i, name)| (name, machine.fairness(i)));
    let (outline, checks) = outline(&name, bits as usize, rules, &machine.properties(), false)?;
    Ok(Arc::new(Adapter { machine, outline, checks, initial: OnceLock::new() }))
}

/// The outline of either kind of machine, and what each of its checks calls.
pub(super) fn outline(
    name: &str,
    bits: usize,
    rules: impl Iterator<Item = (String, Fairness)>,
    claims: &[(String, PropertyKind)],
    has_formulas: bool,
) -> Result<(Outline, Vec<Check>), Error> {
    let rules = rules.enumerate().map(|(i, (name, fairness))| Rule { fairness, ..Rule::new(name, i..i + 1) }).collect();
    let (mut properties, mut checks) = (Vec::new(), Vec::new());
    for (i, (name, kind)) in claims.iter().enumerate() {
        let is_formula = kind.meaning().has_formula();
        if !(kind.meaning().is_about_one_state() || is_formula && has_formulas) {
            let (kind, other) = (kind.name(), if is_formula { " or a `WideMachine`" } else { "" });
            return Err(Error::InvalidModel(format!(
                "`{name}` is a `{kind}`, which only a #[protocol] model{other} can have"
            )));
        }
        let (has_after, own) = (kind.meaning().needs_fairness() && !is_formula, checks.len()..checks.len() + 1);
        properties.push(Property { has_after, ..Property::new(name.clone(), *kind, own) });
        checks.push(if is_formula { Check::Formula(i) } else { Check::Holds(i) });
        checks.extend(has_after.then_some(Check::After(i)));
    }
    let mut names = HashSet::new();
    if let Some(repeat) = properties.iter().find(|property| !names.insert(&property.name)) {
        return Err(Error::InvalidModel(format!("`{name}` has two properties named `{}`", repeat.name)));
    }
    Ok((Outline { rules, properties, ..Outline::new(name.into(), bits) }, checks))
}

struct Adapter<T> {
    machine: T,
    outline: Outline,
    checks: Vec<Check>,
    initial: OnceLock<HashSet<u64>>,
}

/// A method of a machine, with the index of a property.
#[derive(Clone, Copy)]
pub(super) enum Check {
    Holds(usize),
    After(usize),
    Formula(usize),
}

impl Check {
    pub(super) fn property(self) -> usize {
        let (Check::Holds(property) | Check::After(property) | Check::Formula(property)) = self;
        property
    }
}

impl<T: Machine> Adapter<T> {
    fn in_range(&self, state: u64) -> Result<u64, String> {
        match state.unbounded_shr(self.outline.bits as u32) {
            0 => Ok(state),
            _ => Err(format!("the state {state} does not fit in {} bits", self.outline.bits)),
        }
    }

    fn successor(&self, rule: usize, state: u64) -> Result<Option<u64>, String> {
        catch(|| self.machine.step(rule, state))?.map(|next| self.in_range(next)).transpose()
    }
}

impl<T: Machine> Program for Adapter<T> {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn initial(&self) -> Result<Vec<Vec<u64>>, String> {
        catch(|| self.machine.initial())?.into_iter().map(|state| Ok(vec![self.in_range(state)?])).collect()
    }

    fn fire(&self, _: Isa, rule: usize, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) -> Tally {
        // One handler for the whole block is much cheaper than one for each lane, which only a fault needs.
        let (from, to, mut yes, mut all_bits) = (&from[0].0[..lanes], &mut to[0].0, 0, 0);
        let whole = catch(|| {
            for ((&state, to), mark) in from.iter().zip(&mut *to).zip(&mut marks.0) {
                let next = self.machine.step(rule, state);
                (*to, *mark) = next.map_or((state, NO), |next| (next, YES));
                (yes, all_bits) = (yes + usize::from(next.is_some()), all_bits | *to);
            }
        });
        if whole.and_then(|()| self.in_range(all_bits)).is_ok() {
            return Tally { yes, ..Tally::default() };
        }
        mark_lanes(lanes, marks, |lane| {
            to[lane] = from[lane];
            Ok(self.successor(rule, from[lane])?.map(|next| to[lane] = next).is_some())
        })
    }

    fn step(&self, rule: usize, state: &[u64]) -> Result<Option<Vec<u64>>, String> {
        Ok(self.successor(rule, state[0])?.map(|next| vec![next]))
    }

    fn holds(&self, check: usize, state: &[u64]) -> Result<bool, String> {
        catch(|| match self.checks[check] {
            Check::Holds(property) => self.machine.holds(property, state[0]),
            Check::After(property) => {
                let initial = self.initial.get_or_init(|| self.machine.initial().into_iter().collect());
                self.machine.after(property, state[0], initial.contains(&state[0]))
            }
            Check::Formula(_) => unreachable!("such a machine is refused"),
        })
    }

    fn view(&self, state: &[u64]) -> Value {
        self.machine.view(state[0])
    }

    fn has_lowered_code(&self) -> bool {
        false
    }
}
