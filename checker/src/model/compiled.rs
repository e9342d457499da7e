//! A model as a [`Program`]: lowered code for every lane, and the plain methods for the lanes that escape it.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use super::Model;
use super::arithmetic::Deriver;
use super::call::{Call, Shown, Slots, Sparseness};
use super::declarations::{Declarations, Pairs, Routine};
use super::definition::{Defined, Definition, define};
use super::kernel::ESCAPED;
use super::methods::{Answer, Methods};
use super::places::{self, Arguments};
use super::words::{Operands, Words};
use crate::base::panics::catch;
use crate::base::{Column, FastPath, Isa, stack};
use crate::program::temporal::Formula;
use crate::program::{
    Anatomy, Arithmetic, Footprint, Outline, Picked, PlainRunner, Program, Relation, Site, Tally, Unpacked, settle,
};
use crate::state::encoding::{Full, Range, bits};
use crate::state::value::Value;

/// A build without optimisation keeps many copies of a state on the stack.
const STACKED_STATES: usize = 32;
/// A set of sets takes a megabyte, and a method may hold a few whatever its state is.
const STACK_FOR_LOCALS: usize = 5 << 20;

/// Each footprint is as wide as a state, and no budget counts it. Beyond this in all, a model has none.
const MOST_FOOTPRINT_WORDS: usize = 1 << 21;

/// The plain method of one instance, on packed states.
type PlainStep<'a> = dyn Fn(&[u64]) -> Answer + 'a;

/// The program of a model, or the limit that it is beyond.
pub fn program<M: Defined>() -> Result<Box<dyn Program>, String> {
    compile::<M, false>()
}

/// The model `M` without vector loops, which for a graph of few states take longer to compile than they save.
///
/// Its reports and checkpoints are those of `M`.
pub struct Small<M>(PhantomData<M>);

impl<M: Defined> Model for Small<M> {
    fn program() -> Result<Box<dyn Program>, String> {
        compile::<M, true>()
    }

    fn from_words(_: &[u64]) -> Self {
        Small(PhantomData)
    }
}

fn compile<M: Defined, const SMALL: bool>() -> Result<Box<dyn Program>, String> {
    let stack = STACKED_STATES * size_of::<M>() + if SMALL { 0 } else { STACK_FOR_LOCALS };
    if !stack::has_room(stack) {
        return Err("memory ran out before the search could start".into());
    }
    let Definition { methods, mut declared } = stack::with_room(stack, define::<M, SMALL>)?;
    declared.outline.stack = stack;
    Ok(Compiled::boxed(declared, Box::new(methods)))
}

struct Compiled {
    declared: Declarations,
    methods: Box<dyn Methods>,
    /// The rule of each instance, and the property or `after` of each check.
    owners: [Vec<u32>; 2],
    footprints: OnceLock<Vec<Option<Footprint>>>,
    /// The words of each footprint.
    words: OnceLock<Vec<Option<Words>>>,
    arithmetic: OnceLock<Option<Vec<Arithmetic>>>,
}

impl Compiled {
    #[inline(never)]
    fn boxed(mut declared: Declarations, methods: Box<dyn Methods>) -> Box<dyn Program> {
        let Declarations { outline, inits, rules, relations, .. } = &mut declared;
        // A search reserves the stack once, for the largest pair.
        let other_stack = |pairs: &Pairs| pairs.target.as_ref().map_or(outline.stack, |it| it.outline().stack);
        outline.stack += relations.iter().map(|(_, pairs)| other_stack(pairs)).max().unwrap_or(0);
        for (position, Pairs { mut declared, methods, target }) in relations.drain(..) {
            declared.outline.stack = outline.stack;
            let (pairs, property) = (Self::boxed(declared, methods).into(), &mut outline.properties[position]);
            property.relation = Some(Arc::new(Relation::new(pairs, target, property.checks.start, outline.bits)));
        }
        outline.init_instances = inits.iter().map(|init| init.numbers.len()).sum();
        for Routine { instances, method, places: [guard, _], .. } in rules {
            let (parameters, layout) = (&instances.parameters[..], outline.layout.expect("a model has a layout"));
            method.may_spoil = guard.contains(['!', '?'])
                && instances.numbers.clone().take(1).any(|first| {
                    let arguments = Arguments { parameters, codes: instances.codes(first) };
                    places::footprint(layout, [guard, ""], arguments).bits_written() > 0
                });
        }
        let is_sparse = |rule: &Routine| {
            !rule.method.may_spoil && rule.instances.parameters.iter().any(|it| it.sparseness != Sparseness::Never)
        };
        declared.outline.sparse_rules = (0..declared.rules.len()).filter(|&k| is_sparse(&declared.rules[k])).collect();
        let owners = [&declared.rules, &declared.properties].map(|routines| {
            (0..).zip(routines).flat_map(|(owner, it)| it.instances.numbers.clone().map(move |_| owner)).collect()
        });
        let (footprints, words, arithmetic) = Default::default();
        Box::new(Compiled { declared, methods, owners, footprints, words, arithmetic })
    }

    #[inline(always)]
    fn routine(&self, site: Site) -> (&Routine, usize) {
        match site {
            Site::Instance(instance) => (&self.declared.rules[self.owners[0][instance] as usize], instance),
            Site::Check(check) => (&self.declared.properties[self.owners[1][check] as usize], check),
        }
    }

    fn call(&self, site: Site, state: &[u64], shown: Option<&mut Shown>) -> Answer {
        let (Routine { instances, method, .. }, number) = self.routine(site);
        self.with_stack(|| self.methods.call(*method, state, &mut instances.call(number, shown)))
    }

    fn shown(&self, instance: usize, state: &[u64]) -> Shown {
        let mut shown = Shown::default();
        // If drawing an argument faults, those before it are all that there is to show.
        let _ = self.call(Site::Instance(instance), state, Some(&mut shown));
        shown
    }

    fn relation_of(&self, check: usize) -> Option<&Relation> {
        self.outline().property_of(check).relation.as_deref()
    }

    fn arguments_of(&self, site: Site) -> Arguments<'_> {
        let (Routine { instances, .. }, number) = self.routine(site);
        Arguments { parameters: &instances.parameters, codes: instances.codes(number) }
    }

    /// That of each instance in turn, if it has any.
    fn derive_arithmetic(&self) -> impl Iterator<Item = Option<Arithmetic>> {
        let outline = self.outline();
        let mut deriver = Deriver::new(outline.layout.expect("a model has a layout"));
        (0..outline.instances()).map(move |instance| {
            let (Routine { instances, kernel, .. }, _) = self.routine(Site::Instance(instance));
            let anatomy = self.anatomy(Site::Instance(instance)).filter(|_| !outline.rule_of(instance).has_slots)?;
            deriver.derive(&**kernel, instances.codes(instance), &anatomy)
        })
    }

    fn with_stack<T>(&self, plain_code: impl FnOnce() -> T) -> T {
        stack::with_room(self.outline().stack, plain_code)
    }
}

/// Runs lowered code on a block, then lets `plain` decide each lane that escaped it.
#[inline(always)]
fn run(
    (Routine { instances, kernel, .. }, instance): (&Routine, usize),
    isa: Isa,
    Operands { lanes, from, to, marks }: Operands<'_>,
    plain: &PlainStep<'_>,
) -> Tally {
    let sum = kernel.run(isa, instances.codes(instance), Operands { lanes, from, to, marks });
    if sum < ESCAPED {
        Tally { yes: sum as usize, ..Tally::default() }
    } else {
        settle_escapes((lanes, from), to, marks, plain)
    }
}

#[inline(never)]
fn settle_escapes(block: (usize, &[Column]), to: &mut [Column], marks: &mut Column, plain: &PlainStep<'_>) -> Tally {
    settle(block, to, marks, plain)
}

impl Program for Compiled {
    fn outline(&self) -> &Outline {
        &self.declared.outline
    }

    fn initial(&self) -> Result<Vec<Vec<u64>>, String> {
        self.with_stack(|| {
            let mut states = Vec::new();
            for (index, instances) in self.declared.inits.iter().enumerate() {
                for instance in instances.numbers.clone() {
                    self.methods.init(index, &mut instances.call(instance, None), &mut states)?;
                }
            }
            Ok(states)
        })
    }

    fn fire(
        &self,
        isa: Isa,
        instance: usize,
        lanes: usize,
        from: &[Column],
        to: &mut [Column],
        marks: &mut Column,
    ) -> Tally {
        run(self.routine(Site::Instance(instance)), isa, Operands { lanes, from, to, marks }, &|state| {
            self.step(instance, state)
        })
    }

    fn test(&self, isa: Isa, check: usize, lanes: usize, states: &[Column], marks: &mut Column) -> Tally {
        let block = Operands { lanes, from: states, to: &mut [], marks };
        run(self.routine(Site::Check(check)), isa, block, &|state| Ok(self.holds(check, state)?.then(Vec::new)))
    }

    fn footprints(&self) -> &[Option<Footprint>] {
        let record = |instance| {
            let Routine { instances, kernel, .. } = self.routine(Site::Instance(instance)).0;
            let (site, lowered) = (Site::Instance(instance), kernel.footprint(instances.codes(instance)));
            Some(if self.runs_lowered(site) { lowered } else { self.plain_footprint(site)?.behind(&lowered) })
        };
        let (instances, words) = (self.outline().instances(), self.outline().words());
        let known = if instances * words <= MOST_FOOTPRINT_WORDS { instances } else { 0 };
        self.footprints.get_or_init(|| (0..known).map(record).collect())
    }

    fn arithmetic(&self) -> Option<&[Arithmetic]> {
        self.arithmetic.get_or_init(|| self.derive_arithmetic().collect()).as_deref()
    }

    fn instances_without_arithmetic(&self) -> Vec<usize> {
        self.derive_arithmetic().enumerate().filter_map(|(instance, it)| it.is_none().then_some(instance)).collect()
    }

    fn runs_lowered(&self, site: Site) -> bool {
        self.routine(site).0.is_plain == [false; 2]
    }

    fn plain_footprint(&self, site: Site) -> Option<Footprint> {
        let (Routine { method, places, .. }, arguments, mut passes) =
            (self.routine(site).0, self.arguments_of(site), true);
        // A panic leaves it true, and is a fault once the guard runs.
        _ = self
            .with_stack(|| catch(|| self.methods.inspect(*method, &mut Call::filtering(arguments.codes, &mut passes))));
        Some(places::footprint(self.outline().layout?, if passes { *places } else { [""; 2] }, arguments))
    }

    fn anatomy(&self, site: Site) -> Option<Anatomy> {
        let ((Routine { instances, kernel, .. }, number), is_lowered) = (self.routine(site), self.runs_lowered(site));
        let record = || Anatomy::record(|| _ = kernel.footprint(instances.codes(number)));
        let mut anatomy = (is_lowered || matches!(site, Site::Instance(_))).then(record)?;
        anatomy.is_partial = !is_lowered || !anatomy.covers_escapes();
        Some(anatomy)
    }

    fn failed_condition(&self, instance: usize, words: &[u64]) -> Option<usize> {
        let Routine { instances, kernel, .. } = self.routine(Site::Instance(instance)).0;
        kernel.run_guard(instances.codes(instance), words).failed
    }

    fn run_plain(&self, site: Site, unpacked: &mut Unpacked, block: Picked<'_>) {
        let method = self.routine(site).0.method;
        self.with_stack(|| self.methods.call_on_lanes(method, self.arguments_of(site), unpacked, block));
    }

    fn sift_by_slots(
        &self,
        (rule, is_replaced): (usize, bool),
        unpacked: &mut Unpacked,
        (lanes, states): (usize, &[Column]),
        open: &mut [u64],
    ) {
        let Routine { instances, method, is_plain: [has_plain_guard, _], .. } = &self.declared.rules[rule];
        let is_plain = is_replaced || *has_plain_guard;
        let (parameters, mut span) = (&instances.parameters[..], instances.numbers.len());
        for (position, parameter) in parameters.iter().enumerate().take_while(|_| !instances.numbers.is_empty()) {
            // The instances that agree on the earlier arguments lie together, and so do those with one slot.
            let (group, slot_size) = (span, span / parameter.count as usize);
            span = slot_size;
            let pays = parameter.sparseness == Sparseness::Always
                || is_plain && parameter.sparseness == Sparseness::InPlainCode;
            for first in instances.numbers.clone().step_by(group).take_while(|_| pays) {
                let mut slots = Slots::default();
                let call = &mut Call::listing(parameters, instances.codes(first), position, &mut slots);
                // After a fault every instance must run, so that the first to meet it reports it.
                if bits::first_one(open, first, first + group).is_some()
                    && self.with_stack(|| self.methods.inspect_lanes(*method, call, unpacked, lanes, states))
                {
                    FastPath::SlotSifting.note();
                    let is_empty = |offset: &usize| bits::get(&slots, offset / slot_size, 1) == 0;
                    (0..group).filter(is_empty).for_each(|k| open[(first + k) / 64] &= !(1 << ((first + k) % 64)));
                }
            }
        }
    }

    fn run_lowered(&self, isa: Isa, site: Site, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) {
        let (Routine { instances, kernel, .. }, number) = self.routine(site);
        kernel.run(isa, instances.codes(number), Operands { lanes, from, to, marks });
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
        let of = |footprint: &Option<Footprint>| Some(Words::of(footprint.as_ref()?, self.outline().words()));
        let words = self.words.get_or_init(|| self.footprints().iter().map(of).collect());
        let words = words[i].as_ref().expect("the instance has a footprint");
        let Routine { instances, kernel, .. } = self.routine(Site::Instance(i)).0;
        kernel.run_on(isa, instances.codes(i), words, Operands { lanes, from, to, marks });
    }

    fn step(&self, instance: usize, state: &[u64]) -> Result<Option<Vec<u64>>, String> {
        self.call(Site::Instance(instance), state, None)
    }

    fn holds(&self, check: usize, state: &[u64]) -> Result<bool, String> {
        let Some(relation) = self.relation_of(check) else {
            return Ok(self.call(Site::Check(check), state, None)?.is_some());
        };
        relation.allows_all(check, state, &(self as &dyn Program).successors(state)).remove(0)
    }

    fn formula(&self, check: usize, state: &[u64]) -> Result<Formula, String> {
        let (Routine { instances, method, .. }, mut formula) = (self.routine(Site::Check(check)).0, None);
        let mut call = instances.call(check, None);
        call.formula = Some(&mut formula);
        self.with_stack(|| self.methods.call(*method, state, &mut call))?;
        Ok(formula.expect("only a `temporal` is asked for its formula"))
    }

    fn plain_runner<'a>(&'a self, states: &'a [u64]) -> PlainRunner<'a> {
        let mut runner = self.with_stack(|| self.methods.runner(states));
        let words = self.outline().words();
        Box::new(move |site, index| {
            if let Site::Check(check) = site
                && self.relation_of(check).is_some()
            {
                return Ok(self.holds(check, &states[index * words..][..words])?.then(Vec::new));
            }
            let (Routine { instances, method, .. }, number) = self.routine(site);
            self.with_stack(|| runner(*method, index, &mut instances.call(number, None)))
        })
    }

    fn arguments(&self, instance: usize, state: &[u64]) -> Vec<Value> {
        self.shown(instance, state).values
    }

    fn typed_arguments(&self, instance: usize, state: &[u64]) -> Vec<Box<dyn Any>> {
        self.shown(instance, state).typed
    }

    fn false_condition(&self, instance: usize, state: &[u64]) -> Option<&'static str> {
        let (Routine { instances, method, .. }, annotation) =
            (self.routine(Site::Instance(instance)).0, self.outline().rule_annotation(instance)?);
        let mut call = instances.call(instance, None);
        let is_disabled = self.with_stack(|| self.methods.call(*method, state, &mut call)) == Ok(None);
        let has_arguments = self.arguments(instance, state).len() == instances.parameters.len();
        annotation.conditions.get(call.passed).copied().filter(|_| is_disabled && has_arguments)
    }

    fn check_arguments(&self, check: usize) -> Vec<Value> {
        let mut shown = Shown::default();
        // Properties draw nothing from the state, so any state will do and nothing can fault.
        let Routine { instances, method, .. } = self.routine(Site::Check(check)).0;
        self.with_stack(|| self.methods.inspect(*method, &mut instances.call(check, Some(&mut shown))));
        shown.values
    }

    fn view(&self, state: &[u64]) -> Value {
        self.outline().layout.expect("a #[protocol] model has a layout").view(Full::BOUNDS, state, 0)
    }
}
