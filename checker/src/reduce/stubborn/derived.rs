//! The plan for a model that has only footprints.
//!
//! Two instances conflict if one writes a bit that the other touches, unless they are at opposite ends of a queue. A
//! guard has a condition for each part of the state that its first few conditions read, such as a program counter. The
//! rest of it is one condition, which any writer of its bits may make true.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::graph::{Graph, NodeId};
use super::guards::{End, Guard, overlap};
use super::plan::{Effect, Plan, Source, Test};
use crate::program::{Footprint, Program, Property, Queue, Scope, Site};
use crate::state::encoding::bits;

/// The most pairs of an instance with a bit that it touches or with a check. The tables of a plan grow with them.
const MOST_PAIRS: usize = 1 << 26;

/// How an instance uses a bit: whether it may write it, and at which end of a queue.
type Use = (bool, Option<End>);

/// Bits that every instance uses alike.
#[derive(Default)]
struct Class {
    users: Vec<(Use, Vec<usize>)>,
    writers: Vec<usize>,
}

struct Builder {
    graph: Graph,
    classes: Vec<Class>,
    class_of_bit: Vec<usize>,
    queues: Vec<Queue>,
    conditions: Vec<(NodeId, Test)>,
    known: HashMap<(Vec<usize>, Vec<bool>), NodeId>,
}

/// If there is none, the reason.
pub(super) fn plan(model: &dyn Program, properties: &[Property]) -> Result<Plan, &'static str> {
    let (words, all) = (model.outline().words(), vec![u64::MAX; model.outline().words()]);
    model.footprints().iter().flatten().next().ok_or("nothing reliable is known of what its rules read and write")?;
    let unknown = Footprint::new(all.clone(), all.clone(), all, None);
    let guards = Vec::from_iter((0..model.footprints().len()).map(|instance| Guard::of(model, instance)));
    let whole = |(instance, guard): (usize, &Guard)| match &model.footprints()[instance] {
        Some(own) if guard.is_partial => {
            Cow::Owned(own.union(model.plain_footprint(Site::Instance(instance)).as_ref().unwrap_or(&unknown)))
        }
        own => Cow::Borrowed(own.as_ref().unwrap_or(&unknown)),
    };
    let footprints = Vec::from_iter(guards.iter().enumerate().map(whole));
    let footprints = Vec::from_iter(footprints.iter().map(Cow::as_ref));
    let touched: usize = footprints.iter().flat_map(|it| it.touched()).map(|word| word.count_ones() as usize).sum();
    let checks: usize = properties.iter().map(|property| property.checks.len()).sum();
    if touched + checks * footprints.len() > MOST_PAIRS {
        return Err("it has too many rules for the size of its states and the number of its checks");
    }
    let mut builder = Builder::new(words, &footprints, &guards);
    builder.add_conflicts();
    for (instance, (guard, footprint)) in guards.iter().zip(&footprints).enumerate() {
        builder.graph.nodes[instance].inputs = builder.conditions_of(guard, footprint);
    }

    let mut effects = builder.effects(words, &footprints, &guards);
    let writers = builder.add_checks(model, properties, &mut effects);
    let source = Source::Footprints { writers, effects, has_proviso: true };
    Ok(Plan { graph: builder.graph.finish(), conditions: builder.conditions, source, needs_key: true })
}

/// Lowered code and the places that a check names each bound what it reads.
fn reads(model: &dyn Program, check: usize) -> Vec<u64> {
    let mut reads = model.reads(check);
    if let Some(anatomy) = model.anatomy(Site::Check(check)).filter(|anatomy| !anatomy.is_partial) {
        let mut loaded = vec![0; reads.len()];
        anatomy.spans.iter().for_each(|(span, _)| bits::set_all(&mut loaded, span));
        reads.iter_mut().zip(loaded).for_each(|(reads, loaded)| *reads &= loaded);
    }
    reads
}

impl Builder {
    fn new(words: usize, footprints: &[&Footprint], guards: &[Guard]) -> Self {
        let mut queues = Vec::from_iter(guards.iter().flat_map(|guard| &guard.ends).map(|(queue, _)| queue.clone()));
        queues.sort_unstable_by_key(|queue| (queue.bits.start, queue.bits.end, queue.capacity));
        queues.dedup();
        // The variants of an enum share their bits.
        let is_alone =
            |queue: &&Queue| queues.iter().all(|other| other == *queue || !overlap(&other.bits, &queue.bits));
        let queues = Vec::from_iter(queues.iter().filter(is_alone).cloned());
        let uses = |instance: usize| {
            let (footprint, guard) = (footprints[instance], &guards[instance]);
            let ends = Vec::from_iter(guard.ends.iter().filter(|(queue, _)| queues.contains(queue)));
            bits::positions(footprint.touched()).take_while(|_| !guard.never_passes()).map(move |bit| {
                let end = ends.iter().find(|(queue, _)| queue.bits.contains(&bit)).map(|(_, end)| *end);
                (bit, (bits::get(footprint.written(), bit, 1) == 1, end))
            })
        };

        // Each instance splits the classes that it uses in part, or in two ways.
        let (mut labels, mut count) = (vec![0; 64 * words], 1);
        for instance in 0..footprints.len() {
            let mut split = HashMap::new();
            for (bit, how) in uses(instance) {
                let fresh = count + split.len();
                labels[bit] = *split.entry((labels[bit], how)).or_insert(fresh);
            }
            count += split.len();
        }
        let mut firsts = HashMap::new();
        let class_of_bit = Vec::from_iter((0..64 * words).map(|bit| *firsts.entry(labels[bit]).or_insert(bit)));
        let mut classes = Vec::from_iter(class_of_bit.iter().map(|_| Class::default()));
        for instance in 0..footprints.len() {
            for (bit, how @ (is_written, _)) in uses(instance).filter(|&(bit, _)| class_of_bit[bit] == bit) {
                let Class { users, writers } = &mut classes[bit];
                writers.extend(is_written.then_some(instance));
                match users.iter_mut().find(|(other, _)| *other == how) {
                    Some((_, alike)) => alike.push(instance),
                    None => users.push((how, vec![instance])),
                }
            }
        }
        let graph = Graph::new(footprints.len());
        Builder { graph, classes, class_of_bit, queues, conditions: Vec::new(), known: HashMap::new() }
    }

    fn add_conflicts(&mut self) {
        for Class { users, .. } in &self.classes {
            for (k, ((writes, end), these)) in users.iter().enumerate() {
                for ((other_writes, other_end), those) in &users[k..] {
                    if (*writes || *other_writes) && end.zip(*other_end).is_none_or(|(end, other)| end == other) {
                        self.graph.set_against(these, those);
                    }
                }
            }
        }
    }

    /// Returns each check that is asked of all states, with the group of its writers.
    fn add_checks(
        &mut self,
        model: &dyn Program,
        properties: &[Property],
        effects: &mut [Effect],
    ) -> Vec<(usize, NodeId)> {
        let mut may_be_cut_off = vec![false; effects.len()];
        for instance in model.outline().constraints().flat_map(|check| self.writers_of(&reads(model, check))) {
            may_be_cut_off[instance] = true;
        }
        let (mut checked, mut groups, mut distinct) = (vec![0; model.outline().words()], Vec::new(), HashSet::new());
        let asked = properties.iter().filter(|property| property.meaning().scope != Scope::DeadEnds);
        for check in asked.flat_map(|property| property.checks.clone()) {
            let reads = reads(model, check);
            checked.iter_mut().zip(&reads).for_each(|(checked, reads)| *checked |= reads);
            let writers = self.writers_of(&reads);
            // No step follows one that is cut off, so it cannot be put before the other writers.
            self.graph.set_against(&Vec::from_iter(writers.iter().copied().filter(|&it| may_be_cut_off[it])), &writers);
            let group = self.graph.group(writers.iter().copied());
            if distinct.insert(group) {
                writers.iter().for_each(|&instance| effects[instance].fellow_writers.push(group));
            }
            groups.push((check, group));
        }
        for (effect, may_be_cut_off) in effects.iter_mut().zip(may_be_cut_off) {
            effect.digits.retain(|_| !may_be_cut_off);
            let parts = effect.digits.iter().map(|&(word, bits)| (word, bits & checked[word]));
            effect.checked = parts.filter(|&(_, bits)| bits != 0).collect();
        }
        groups
    }

    /// The classes of some bits.
    fn classes_of(&self, bits: &[u64]) -> Vec<usize> {
        let mut classes = Vec::from_iter(bits::positions(bits).map(|bit| self.class_of_bit[bit]));
        classes.sort_unstable();
        classes.dedup();
        classes
    }

    fn writers_of(&self, bits: &[u64]) -> Vec<usize> {
        let mut writers =
            Vec::from_iter(self.classes_of(bits).iter().flat_map(|&it| &self.classes[it].writers).copied());
        writers.sort_unstable();
        writers.dedup();
        writers
    }

    fn group_of_writers(&mut self, class: usize) -> NodeId {
        self.graph.group(self.classes[class].writers.iter().copied())
    }

    fn conditions_of(&mut self, guard: &Guard, footprint: &Footprint) -> Vec<NodeId> {
        if guard.never_passes() {
            let never = self.condition(Vec::new(), vec![false], None);
            return never.into_iter().chain([self.graph.add([], false)]).collect();
        }
        let mut parts = BTreeMap::<_, Vec<usize>>::new();
        for &bit in &guard.bits {
            let writers = self.group_of_writers(self.class_of_bit[bit]);
            parts
                .entry((writers, self.queues.iter().position(|queue| queue.len.contains(&bit))))
                .or_default()
                .push(bit);
        }
        let mut conditions = Vec::new();
        for ((writers, _), bits) in parts {
            let allowed = guard.allowed(&bits).expect("they are bits of the guard");
            conditions.extend(self.condition(bits, allowed, Some(writers)));
        }
        let groups = Vec::from_iter(self.classes_of(footprint.guard()).into_iter().map(|it| self.group_of_writers(it)));
        conditions.push(self.graph.add(groups, false));
        conditions
    }

    /// There is none if it is always true, or too slow to test.
    fn condition(&mut self, bits: Vec<usize>, allowed: Vec<bool>, writers: Option<NodeId>) -> Option<NodeId> {
        let test = Test::of_table(&bits, &allowed).filter(|_| allowed.contains(&false))?;
        Some(*self.known.entry((bits, allowed)).or_insert_with(|| {
            let node = self.graph.add(writers, false);
            self.conditions.push((node, test));
            node
        }))
    }

    /// States are ordered as numbers, but first by the bits that guards test first, since program counters mostly rise.
    fn effects(&self, words: usize, footprints: &[&Footprint], guards: &[Guard]) -> Vec<Effect> {
        let mut counters = vec![0; words];
        let firsts = guards.iter().flat_map(|guard| &guard.first);
        let is_queued = |bit: &usize| self.queues.iter().any(|queue| queue.bits.contains(bit));
        firsts.filter(|bit| !is_queued(bit)).for_each(|&bit| bits::set(&mut counters, bit, 1, 1));
        let of = |footprint: &&Footprint| {
            let written = || footprint.written().iter().zip(&counters).enumerate();
            let low = written().map(|(k, (written, counters))| (k, written & !counters));
            let high = written().map(|(k, (written, counters))| (k, written & counters));
            let digits = low.chain(high).filter(|&(_, bits)| bits != 0).collect();
            Effect { digits, checked: Vec::new(), fellow_writers: Vec::new() }
        };
        footprints.iter().map(of).collect()
    }
}
