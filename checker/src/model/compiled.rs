//! A model as a [`Program`]: lowered code for every lane, and the plain methods for the lanes that escape it.

use std::sync::OnceLock;

use super::call::Call;
use super::definition::{Defined, Definition, Routine, define};
use super::kernel::{Block, ESCAPED};
use crate::base::column::Column;
use crate::base::isa::Isa;
use crate::base::panics::catch;
use crate::program::annotation::Annotation;
use crate::program::footprint::Footprint;
use crate::program::{FAULT, NO, Outline, PlainRunner, Program, Site, Tally, YES};
use crate::state::encoding::{Full, Packed, Range};
use crate::state::value::Value;

/// The plain method of one instance, on packed states.
type PlainStep<'a> = dyn Fn(&[u64]) -> Result<Option<Vec<u64>>, String> + 'a;

/// The program of a model, or the limit that it is beyond.
pub fn program<M: Defined>() -> Result<Box<dyn Program>, String> {
    Ok(Box::new(Compiled { definition: define::<M>()?, footprints: OnceLock::new() }))
}

struct Compiled<M> {
    definition: Definition<M>,
    footprints: OnceLock<Vec<Option<Footprint>>>,
}

impl<M: Packed> Compiled<M> {
    fn routine(&self, site: Site) -> (&Routine<M>, usize) {
        match site {
            Site::Instance(instance) => (owner(&self.definition.rules, instance), instance),
            Site::Check(check) => (owner(&self.definition.properties, check), check),
        }
    }

    #[inline(never)]
    fn pack(&self, state: &M) -> Result<Vec<u64>, String> {
        let mut words = vec![0; self.outline().words()];
        state.pack::<Full>(&mut words, 0).map_err(|error| error.to_string())?;
        Ok(words)
    }
}

/// The state in these words.
#[inline(never)]
pub fn unpack<M: Packed>(words: &[u64]) -> M {
    M::unpack::<Full>(words, 0)
}

/// The routine that has this instance.
fn owner<M>(routines: &[Routine<M>], instance: usize) -> &Routine<M> {
    &routines[routines.partition_point(|routine| routine.instances.numbers.end <= instance)]
}

/// Calls a plain method: the state after it if it fired or held, or the message of its fault.
fn call<M: Packed>(
    routines: &[Routine<M>],
    instance: usize,
    mut state: M,
    shown: Option<&mut Vec<Value>>,
) -> Result<Option<M>, String> {
    let Routine { instances, plain, .. } = owner(routines, instance);
    let mut call = Call::run(&instances.parameters, instances.codes(instance), shown);
    Ok(catch(|| plain(&mut state, &mut call))?.map(|()| state))
}

/// Runs lowered code on a block, then lets `plain` decide each lane that escaped it.
#[inline(always)]
fn run<M>(
    routines: &[Routine<M>],
    isa: Isa,
    instance: usize,
    Block { lanes, from, to, marks }: Block<'_>,
    plain: &PlainStep<'_>,
) -> Tally {
    let Routine { instances, kernel, .. } = owner(routines, instance);
    let sum = kernel.run(isa, instances.codes(instance), Block { lanes, from, to, marks });
    let tally = Tally { yes: (sum % ESCAPED) as usize, faulted: false, escaped: (sum / ESCAPED) as usize };
    if tally.escaped == 0 { tally } else { settle_escapes(Block { lanes, from, to, marks }, plain, tally) }
}

#[inline(never)]
fn settle_escapes(block: Block<'_>, plain: &PlainStep<'_>, mut tally: Tally) -> Tally {
    let mut state = Vec::new();
    for (lane, mark) in block.marks.0[..block.lanes].iter_mut().enumerate().filter(|(_, mark)| **mark == ESCAPED) {
        state.clear();
        state.extend(block.from.iter().map(|column| column.0[lane]));
        let outcome = plain(&state);
        let (settled, next) = match &outcome {
            Ok(Some(next)) => (YES, next),
            Ok(None) => (NO, &state),
            Err(_) => (FAULT, &state),
        };
        *mark = settled;
        tally.yes += usize::from(settled == YES);
        tally.faulted |= settled == FAULT;
        block.to.iter_mut().zip(next).for_each(|(column, &word)| column.0[lane] = word);
    }
    tally
}

impl<M: Packed> Program for Compiled<M> {
    fn outline(&self) -> &Outline {
        &self.definition.outline
    }

    fn initial(&self) -> Result<Vec<Vec<u64>>, String> {
        let mut states = Vec::new();
        for (instances, init) in &self.definition.inits {
            for instance in instances.numbers.clone() {
                let mut call = Call::run(&instances.parameters, instances.codes(instance), None);
                if let Some(state) = catch(|| init(&mut call))? {
                    states.push(self.pack(&state)?);
                }
            }
        }
        Ok(states)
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
        run(&self.definition.rules, isa, instance, Block { lanes, from, to, marks }, &|state| {
            self.step(instance, state)
        })
    }

    fn test(&self, isa: Isa, check: usize, lanes: usize, states: &[Column], marks: &mut Column) -> Tally {
        let block = Block { lanes, from: states, to: &mut [], marks };
        run(&self.definition.properties, isa, check, block, &|state| Ok(self.holds(check, state)?.then(Vec::new)))
    }

    fn footprints(&self) -> &[Option<Footprint>] {
        let record = |instance| {
            let Routine { instances, kernel, .. } = owner(&self.definition.rules, instance);
            Some(kernel.footprint(instances.codes(instance)))
        };
        let known = if self.fires_cheaply() { self.outline().instances() } else { 0 };
        self.footprints.get_or_init(|| (0..known).map(record).collect())
    }

    fn run_lowered(&self, isa: Isa, site: Site, lanes: usize, from: &[Column], to: &mut [Column], marks: &mut Column) {
        let (Routine { instances, kernel, .. }, number) = self.routine(site);
        kernel.run(isa, instances.codes(number), Block { lanes, from, to, marks });
    }

    fn step(&self, instance: usize, state: &[u64]) -> Result<Option<Vec<u64>>, String> {
        call(&self.definition.rules, instance, unpack(state), None)?.map(|next| self.pack(&next)).transpose()
    }

    fn holds(&self, check: usize, state: &[u64]) -> Result<bool, String> {
        Ok(call(&self.definition.properties, check, unpack(state), None)?.is_some())
    }

    /// A state is unpacked again only once a rule has changed it, which a guard cannot.
    fn plain_runner<'a>(&'a self, states: &'a [u64]) -> PlainRunner<'a> {
        let words = self.outline().words();
        let mut values: Vec<M> = states.chunks(words).map(unpack).collect();
        Box::new(move |site, index| {
            let ((Routine { instances, plain, .. }, number), value) = (self.routine(site), &mut values[index]);
            let outcome = catch(|| plain(value, &mut Call::run(&instances.parameters, instances.codes(number), None)));
            if matches!(site, Site::Check(_)) || outcome == Ok(None) {
                return Ok(outcome?.map(|()| Vec::new()));
            }
            let next = outcome.and_then(|_| self.pack(value));
            *value = unpack(&states[index * words..][..words]);
            next.map(Some)
        })
    }

    fn arguments(&self, instance: usize, state: &[u64]) -> Vec<Value> {
        let mut shown = Vec::new();
        // If drawing an argument faults, those before it are all that there is to show.
        let _ = call(&self.definition.rules, instance, unpack(state), Some(&mut shown));
        shown
    }

    fn check_arguments(&self, check: usize) -> Vec<Value> {
        let mut shown = Vec::new();
        // Properties draw nothing from the state, so any state will do and nothing can fault.
        let _ = call(&self.definition.properties, check, M::SAMPLE, Some(&mut shown));
        shown
    }

    fn rule_annotation(&self, instance: usize) -> Option<&Annotation> {
        self.definition.rule_annotations.iter().find(|(end, _)| instance < *end).map(|(_, annotation)| annotation)
    }

    fn property_annotation(&self, name: &str) -> Option<&Annotation> {
        self.definition.property_annotations.iter().find(|(label, _)| *label == name).map(|(_, annotation)| annotation)
    }

    fn view(&self, state: &[u64]) -> Value {
        M::LAYOUT.view(Full::BOUNDS, state, 0)
    }
}
