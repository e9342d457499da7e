//! A wide machine as the search sees it. Its declarations are footprints, and its code for blocks is lowered code.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::access::mask;
use super::{States, Step, Successors, WideMachine};
use crate::base::panics::catch;
use crate::base::{Column, Digits, Error, Isa, with_narrow_vectors};
use crate::model::declarations::MAX_STATE_BITS;
use crate::model::machine::{Check, outline};
use crate::program::temporal::Formula;
use crate::program::{
    Anatomy, Arithmetic, Encoding, FAULT, Facts, Footprint, Outline, Program, Site, Tally, YES, settle,
};
use crate::state::encoding::bits;
use crate::state::value::Value;

/// Code for blocks gets a multiple of this many lanes, so that its loops need no second one for the rest.
const GROUP: usize = 8;

/// Each rule has a footprint as wide as a state, so the rules times the words of a state may be at most this.
const MOST_WORDS_OF_RULES: usize = 1 << 25;

pub(crate) fn program(machine: impl WideMachine) -> Result<Arc<dyn Program>, Error> {
    let mut encodings = Vec::from_iter(machine.encodings().into_iter().map(Arc::new));
    let rules = machine.rules().len();
    // The first stays, to be refused if it is too wide.
    encodings.truncate(1 + encodings.iter().skip(1).take_while(|it| excess(it.bits(), rules).is_none()).count());
    Ok(Arc::new(Adapter::new(Arc::new(machine), encodings)?))
}

/// The limit on a search that a machine is beyond, if any.
fn excess(width: usize, rules: usize) -> Option<String> {
    let [bits, most_bits, count, most] =
        [width as u64, MAX_STATE_BITS as u64, rules as u64, 64 * MOST_WORDS_OF_RULES as u64].map(Digits);
    if width > MAX_STATE_BITS {
        Some(format!("needs {bits} bits for a state, and the limit is {most_bits}"))
    } else {
        (rules * width.div_ceil(64) > MOST_WORDS_OF_RULES).then(|| {
            format!("has {count} rules and needs {bits} bits for a state, and the limit on their product is {most}")
        })
    }
}

struct Adapter<T> {
    machine: Arc<T>,
    encodings: Vec<Arc<T>>,
    outline: Outline,
    checks: Vec<Check>,
    footprints: Vec<Option<Footprint>>,
    arithmetic: OnceLock<Option<Vec<Arithmetic>>>,
    /// For each property, if the machine declares them.
    reads: Vec<Option<Vec<u64>>>,
    /// For each site, whether the machine has code for blocks.
    has_block_code: Vec<bool>,
    has_fast_paths: bool,
    initial: OnceLock<HashSet<Vec<u64>>>,
}

impl<T: WideMachine> Adapter<T> {
    fn new(machine: Arc<T>, encodings: Vec<Arc<T>>) -> Result<Self, Error> {
        let (name, width) = (machine.name(), machine.bits());
        let invalid = |problem: String| Error::InvalidModel(format!("`{name}` {problem}"));
        // A machine that is never searched may be very wide, and needs nothing that makes a search faster.
        let is_searched = encodings.is_empty();
        let labels = machine.rules();
        if let Some(excess) = excess(width, labels.len()).filter(|_| is_searched) {
            return Err(invalid(excess));
        }
        let beyond = |what: String, Range { start, end }| {
            invalid(match end > width {
                true => format!("declares the bits {start}..{end} for {what}, but a state has {width}"),
                false => format!(
                    "declares the bits {start}..{end} for {what}, but a number has 1 to 32 bits, lies within one word, \
                     and overlaps no other"
                ),
            })
        };
        let rules = labels.into_iter().enumerate().map(|(i, name)| (name, machine.fairness(i)));
        let properties = machine.properties();
        let (outline, checks) = outline(&name, width, rules, &properties, true)?;
        let fields = machine.fields();
        mask(&fields, width).map_err(|bits| beyond("a field".into(), bits))?;
        if !fields.is_sorted_by(|low, high| low.end <= high.start) {
            return Err(invalid("has fields that overlap, or that are not in order".into()));
        }
        let footprint = |(i, rule): (usize, &crate::program::Rule)| {
            let footprint =
                is_searched.then(|| machine.access(i)).flatten().map(|access| access.footprint(width)).transpose();
            footprint.map_err(|bits| beyond(format!("rule `{}`", rule.name), bits))
        };
        let footprints: Vec<_> = outline.rules.iter().enumerate().map(footprint).collect::<Result<_, _>>()?;
        let reads = |(i, (name, _)): (usize, &(String, _))| {
            let reads = is_searched.then(|| machine.reads(i)).flatten().map(|ranges| mask(&ranges, width)).transpose();
            reads.map_err(|bits| beyond(format!("property `{name}`"), bits))
        };
        let reads: Vec<_> = properties.iter().enumerate().map(reads).collect::<Result<_, _>>()?;
        let outline = Outline { fields, warnings: machine.warnings(), source_hash: machine.fingerprint(), ..outline };
        let outline = Outline { hides_zeros: machine.hides_zeros(), never_pauses: !machine.may_pause(), ..outline };

        let (has_block_code, initial, arithmetic) = Default::default();
        let has_fast_paths = footprints.iter().any(Option::is_some) || reads.iter().any(Option::is_some);
        let mut new = Adapter {
            machine,
            encodings,
            outline,
            checks,
            footprints,
            arithmetic,
            reads,
            has_block_code,
            has_fast_paths,
            initial,
        };
        let (from, mut marks) = (vec![Column::ZERO; if is_searched { new.outline.words() } else { 0 }], Column::ZERO);
        let mut to = from.clone();
        let has_code = |site| is_searched && new.run_block(Isa::best(), site, 0, &from, &mut to, &mut marks);
        new.has_block_code = new.outline.sites().map(has_code).collect();
        new.has_fast_paths |= new.has_block_code.contains(&true);
        new.has_fast_paths = new.has_fast_paths || is_searched && new.machine.dependence().is_some();
        Ok(new)
    }

    fn in_range(&self, state: Vec<u64>) -> Result<Vec<u64>, String> {
        let (width, words) = (self.outline.bits, self.outline.words());
        if state.len() != words {
            Err(format!("a state of {width} bits must have {words} words, and this one has {}", state.len()))
        } else if state[words - 1] & !bits::mask(width - 64 * (words - 1)) != 0 {
            Err(format!("the state {state:?} does not fit in {width} bits"))
        } else {
            Ok(state)
        }
    }

    /// Returns whether the machine has code for blocks at this site. If that panics, no lane is decided.
    #[inline(always)]
    fn run_block(
        &self,
        isa: Isa,
        site: Site,
        lanes: usize,
        from: &[Column],
        to: &mut [Column],
        marks: &mut Column,
    ) -> bool {
        let lanes = lanes.next_multiple_of(GROUP);
        let (states, own) = (States { columns: from, lanes }, &mut marks.0[..lanes]);
        let outcome = catch(|| match site {
            Site::Instance(rule) => {
                let next = Successors { columns: to, lanes };
                with_narrow_vectors!(isa, |_vectors| self.machine.step_block(rule, states, next, own))
            }
            Site::Check(check) => match self.checks[check] {
                Check::Holds(it) => with_narrow_vectors!(isa, |_vectors| self.machine.holds_block(it, states, own)),
                // A search only looks for faults in a formula, and one that has code for blocks has none.
                Check::Formula(it) => {
                    own.fill(YES);
                    lanes > 0 || self.machine.leaves_block(it, states, own)
                }
                Check::After(_) => false,
            },
        });
        outcome.unwrap_or_else(|_| {
            marks.0.fill(FAULT);
            true
        })
    }

    /// Runs the plain method in each lane that is not decided.
    fn settle(&self, site: Site, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) -> Tally {
        match site {
            Site::Instance(rule) => settle((lanes, from), to, marks, |state| self.step(rule, state)),
            Site::Check(it) => settle((lanes, from), &mut [], marks, |state| Ok(self.holds(it, state)?.then(Vec::new))),
        }
    }

    /// Without code for blocks, the plain method stands in for it.
    #[inline(always)]
    fn run_as_declared(
        &self,
        isa: Isa,
        site: Site,
        lanes: usize,
        from: &[Column],
        to: &mut [Column],
        marks: &mut Column,
    ) {
        if self.runs_lowered(site) {
            self.run_block(isa, site, lanes, from, to, marks);
        } else {
            marks.0.fill(FAULT);
            self.settle(site, lanes, from, to, marks);
        }
    }

    fn run(&self, isa: Isa, site: Site, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) -> Tally {
        self.run_lowered(isa, site, lanes, from, to, marks);
        let decided = with_narrow_vectors!(isa, |_vectors| Tally::if_decided(&marks.0[..lanes]));
        decided.unwrap_or_else(|| self.settle(site, lanes, from, to, marks))
    }
}

impl<T: WideMachine> Program for Adapter<T> {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn initial(&self) -> Result<Vec<Vec<u64>>, String> {
        catch(|| self.machine.initial())?.into_iter().map(|state| self.in_range(state)).collect()
    }

    fn fire(&self, isa: Isa, i: usize, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) -> Tally {
        self.run(isa, Site::Instance(i), lanes, from, to, marks)
    }

    fn test(&self, isa: Isa, check: usize, lanes: usize, states: &[Column], marks: &mut Column) -> Tally {
        self.run(isa, Site::Check(check), lanes, states, &mut [], marks)
    }

    fn footprints(&self) -> &[Option<Footprint>] {
        &self.footprints
    }

    fn arithmetic(&self) -> Option<&[Arithmetic]> {
        let declared = |footprint: &Option<Footprint>| footprint.as_ref()?.complete_arithmetic().cloned();
        self.arithmetic.get_or_init(|| self.footprints.iter().map(declared).collect()).as_deref()
    }

    fn run_lowered(&self, isa: Isa, site: Site, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) {
        if let Site::Instance(rule) = site {
            let written = self.footprints[rule].as_ref().map(Footprint::written);
            for (k, (to, from)) in to.iter_mut().zip(from).enumerate() {
                if written.is_none_or(|written| written[k] == 0) {
                    to.0[..lanes].copy_from_slice(&from.0[..lanes]);
                }
            }
        }
        self.run_as_declared(isa, site, lanes, from, to, marks);
    }

    fn run_on_footprint(
        &self,
        isa: Isa,
        i: usize,
        lanes: usize,
        from: &[Column],
        to: &mut [Column],
        marks: &mut Column,
    ) {
        self.run_as_declared(isa, Site::Instance(i), lanes, from, to, marks);
    }

    fn step(&self, rule: usize, state: &[u64]) -> Result<Option<Vec<u64>>, String> {
        match catch(|| self.machine.step(rule, state))? {
            Step::Disabled => Ok(None),
            Step::To(next) => self.in_range(next).map(Some),
            Step::NoRoom(reason) => Err(reason),
        }
    }

    fn holds(&self, check: usize, state: &[u64]) -> Result<bool, String> {
        catch(|| match self.checks[check] {
            Check::Holds(property) => self.machine.holds(property, state),
            Check::After(property) => {
                let initial = self.initial.get_or_init(|| self.machine.initial().into_iter().collect());
                self.machine.after(property, state, initial.contains(state))
            }
            // The search only looks for faults in it.
            Check::Formula(property) => {
                _ = self.machine.formula(property, state);
                true
            }
        })
    }

    fn formula(&self, check: usize, state: &[u64]) -> Result<Formula, String> {
        catch(|| self.machine.formula(self.checks[check].property(), state))
    }

    fn leaves(&self, isa: Isa, check: usize, lanes: usize, states: &[Column], leaves: &mut Column) -> bool {
        let Check::Formula(it) = self.checks[check] else { return false };
        let states = States { columns: states, lanes: lanes.next_multiple_of(GROUP) };
        let leaves = &mut leaves.0[..states.lanes];
        catch(|| with_narrow_vectors!(isa, |_vectors| self.machine.leaves_block(it, states, leaves))).unwrap_or(false)
    }

    fn leaf_names(&self, check: usize) -> Vec<String> {
        catch(|| self.machine.leaf_names(self.checks[check].property())).unwrap_or_default()
    }

    fn view(&self, state: &[u64]) -> Value {
        self.machine.view(state)
    }

    fn has_lowered_code(&self) -> bool {
        self.has_fast_paths
    }

    #[inline(always)]
    fn runs_lowered(&self, site: Site) -> bool {
        self.has_block_code[self.outline.site_number(site)]
    }

    fn declared_reads(&self, check: usize) -> Option<&[u64]> {
        self.reads[self.checks[check].property()].as_deref().filter(|_| !matches!(self.checks[check], Check::After(_)))
    }

    fn facts(&self) -> Option<Result<Facts, Error>> {
        let name = &self.outline.name;
        let unknown = |noun| Error::InvalidModel(format!("the dependence of `{name}` names a {noun} that it lacks"));
        Some(self.machine.dependence()?.into_facts(&self.outline).map_err(unknown))
    }

    fn anatomy(&self, site: Site) -> Option<Anatomy> {
        let Site::Instance(rule) = site else { return None };
        Some(Anatomy::of_guard(bits::positions(self.footprints[rule].as_ref()?.guard())))
    }

    fn failed_condition(&self, rule: usize, words: &[u64]) -> Option<usize> {
        (self.step(rule, words) == Ok(None)).then_some(0)
    }

    fn lacks_room(&self, site: Site, state: &[u64]) -> bool {
        let Site::Instance(rule) = site else { return false };
        matches!(catch(|| self.machine.step(rule, state)), Ok(Step::NoRoom(_)))
    }

    fn encoding(&self, number: usize) -> Option<Encoding> {
        let adapter = Adapter::new(Arc::clone(self.encodings.get(number)?), Vec::new());
        let program = adapter.map(|adapter| Arc::new(adapter) as Arc<dyn Program>);
        Some(Encoding { program, is_last: number + 1 == self.encodings.len() })
    }
}
