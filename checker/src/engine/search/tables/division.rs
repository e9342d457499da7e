//! Divides fields into a few components that each have few values. A poor choice costs time and memory, never a state.
//!
//! Each field starts alone, and groups are joined in rounds, under a limit on their values that rises. Two groups are
//! worth joining if they have fewer values together than if they were independent, or if rules change both.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::base::mix;
use crate::program::arithmetic::Term;
use crate::state::encoding::bits;
use crate::store::count_values;

/// Each component costs every state and step a lookup, and wastes some of a root's bits.
pub(crate) const MOST_COMPONENTS: usize = 6;
/// The first limit on the values of a group, and the factor by which it rises.
const FIRST_LIMIT: f64 = 4.0;
const RISE: f64 = 4.0;
/// Groups are joined up to so many values even if they are few enough already.
const FEW_VALUES: f64 = 64.0;
/// Values are counted for so many times the states of the sample.
const EXTRAPOLATION: f64 = 17.0;
/// Among up to so many groups, any two may be joined. Among more, each is tried with its closest few and with the next.
const FEW_GROUPS: usize = 16;
const CLOSEST: usize = 2;
/// Two groups that are always changed together count as if joining them saved so many bits.
const BITS_OF_CLOSENESS: f64 = 2.0;

struct Group {
    fields: Vec<usize>,
    /// A hash of its value in each state of the sample, which is the sum of those of its fields.
    hashes: Vec<u32>,
    values: f64,
    /// Its fields that never vary in the sample. Each will probably add a value.
    unseen: usize,
    /// How much rules change it together with each other group, and with any other field.
    ties: BTreeMap<usize, f64>,
    all_ties: f64,
}

/// Each is known by its first field.
struct Groups {
    all: BTreeMap<usize, Group>,
    /// The joint values of two groups, by the name and the number of fields of each.
    counted: HashMap<[usize; 4], f64>,
}

/// Up to `most` components, each as a state with its bits set and about how many values it has.
pub(crate) fn divide(
    fields: &[Range<usize>],
    rules: &[&[Term]],
    (sample, words): (&[u64], usize),
    most: usize,
) -> Vec<(Vec<u64>, f64)> {
    let (mut groups, mut limit) = (Groups::new(fields, rules, sample, words), FIRST_LIMIT);
    while limit <= FEW_VALUES || groups.all.len() > most {
        if !groups.join_some(limit, if limit <= FEW_VALUES { 1 } else { most }) {
            limit *= RISE;
        }
    }
    let component = |group: Group| {
        let mut own = vec![0; words];
        group.fields.iter().for_each(|&field| bits::set_all(&mut own, &fields[field]));
        (own, group.values)
    };
    groups.all.into_values().map(component).collect()
}

impl Groups {
    fn new(fields: &[Range<usize>], rules: &[&[Term]], sample: &[u64], words: usize) -> Self {
        let group = |(number, field): (usize, &Range<usize>)| {
            let factor = mix(0, number as u64) as u32 | 1;
            let hash = |state| (bits::get(state, field.start, field.len()) as u32).wrapping_mul(factor);
            let hashes = Vec::from_iter(sample.chunks(words).map(hash));
            let is_unseen = hashes.iter().all(|&hash| hash == hashes[0]);
            let values = if is_unseen { 1.0 } else { count(hashes.iter().copied()) };
            let (ties, all_ties) = (BTreeMap::new(), f64::EPSILON);
            Group { fields: vec![number], hashes, values, unseen: is_unseen.into(), ties, all_ties }
        };
        let mut all = Vec::from_iter(fields.iter().enumerate().map(group));
        for terms in rules {
            let number = |term: &Term| fields.partition_point(|field| field.start < term.bits.start);
            let changed = Vec::from_iter(terms.iter().filter(|term| term.amount != 0).map(number));
            // A rule that changes many fields says little of any two, and there would be too many pairs.
            for &own in changed.iter().filter(|_| changed.len() <= FEW_GROUPS) {
                for &other in changed.iter().filter(|&&other| other != own) {
                    let tie = ((changed.len() - 1) as f64).powi(-2);
                    *all[own].ties.entry(other).or_default() += tie;
                    all[own].all_ties += tie;
                }
            }
        }
        Groups { all: all.into_iter().enumerate().collect(), counted: HashMap::new() }
    }

    /// Joins the best pairs that stay within a limit, but leaves at least `fewest` groups. Returns whether it joined any.
    fn join_some(&mut self, limit: f64, fewest: usize) -> bool {
        let mut pairs = Vec::from_iter(self.pairs().into_iter().filter_map(|pair| self.rate(pair, limit)));
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (best, mut joined) = (pairs.first().map_or(0.0, |pair| pair.0), std::collections::HashSet::new());
        for (_, [low, high], values) in pairs.into_iter().take_while(|pair| 2.0 * pair.0 >= best) {
            if self.all.len() > fewest && !joined.contains(&low) && !joined.contains(&high) {
                joined.extend([low, high]);
                self.join(low, high, values);
            }
        }
        !joined.is_empty()
    }

    /// Those that are worth rating, each in order.
    fn pairs(&self) -> Vec<[usize; 2]> {
        let (names, mut pairs) = (Vec::from_iter(self.all.keys().copied()), Vec::new());
        for (position, (&own, group)) in self.all.iter().enumerate() {
            let later = names[position + 1..].iter().take(if names.len() <= FEW_GROUPS { FEW_GROUPS } else { 1 });
            let mut tied = Vec::from_iter(group.ties.keys().map(|&other| (self.closeness(own, other), other)));
            tied.sort_by(|a, b| b.0.total_cmp(&a.0));
            let others = tied.iter().take(CLOSEST).map(|(_, other)| other).chain(later);
            pairs.extend(others.map(|&other| [own.min(other), own.max(other)]));
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    /// The share of the ties of one group or the other that lie between the two.
    fn closeness(&self, own: usize, other: usize) -> f64 {
        let group = &self.all[&own];
        group.ties.get(&other).map_or(0.0, |tie| tie / group.all_ties.min(self.all[&other].all_ties))
    }

    /// What joining a pair gains for each bit that it then takes, the pair, and its values, if those are within a limit.
    fn rate(&mut self, [low, high]: [usize; 2], limit: f64) -> Option<(f64, [usize; 2], f64)> {
        let (first, second) = (&self.all[&low], &self.all[&high]);
        let (unseen, mut values) = ((first.unseen + second.unseen) as f64, first.values.max(second.values));
        if values + unseen <= limit && first.values.min(second.values) > 1.0 {
            let joint = || count(first.hashes.iter().zip(&second.hashes).map(|(a, b)| a.wrapping_add(*b)));
            values = *self.counted.entry([low, first.fields.len(), high, second.fields.len()]).or_insert_with(joint);
        }
        let saved = (first.values * second.values / values).log2().max(0.0);
        let gain = (saved + BITS_OF_CLOSENESS * self.closeness(low, high)) / ((values + unseen).log2() + 1.0);
        (values + unseen <= limit).then_some((gain, [low, high], values))
    }

    fn join(&mut self, low: usize, high: usize, values: f64) {
        let [mut group, other] = [low, high].map(|name| self.all.remove(&name).expect("it is a group"));
        for (name, tie) in other.ties {
            if let Some(neighbour) = self.all.get_mut(&name) {
                neighbour.ties.remove(&high);
                *neighbour.ties.entry(low).or_default() += tie;
                *group.ties.entry(name).or_default() += tie;
            }
        }
        group.ties.remove(&high);
        group.fields.extend(other.fields);
        group.hashes.iter_mut().zip(other.hashes).for_each(|(own, other)| *own = own.wrapping_add(other));
        let (unseen, all_ties) = (group.unseen + other.unseen, group.all_ties + other.all_ties);
        self.all.insert(low, Group { values, unseen, all_ties, ..group });
    }
}

/// The top bits of a sum of multiples are its best.
fn count(hashes: impl ExactSizeIterator<Item = u32>) -> f64 {
    count_values(hashes.map(|hash| hash.rotate_left(12)), EXTRAPOLATION)
}
