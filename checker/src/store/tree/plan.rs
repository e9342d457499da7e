//! Chooses the shape of a tree from a sample of states. A poor choice costs time and memory, and never a state.
//!
//! A word with nearly as many values as there are states is cut into pieces. Then neighbours are joined, those with the
//! fewest values between them first, until the codes that are left have room to grow in the root.

use std::collections::HashMap;
use std::sync::Arc;

use super::codes::FreeBits;
use super::dictionary::Dictionary;
use super::{Node, Source, Subtree, Tree};
use crate::base::{Budget, Isa, OutOfMemory, mix};

/// A piece is halved if it has a value for fewer states than this, down to the narrowest.
const FEWEST_STATES_A_VALUE: f64 = 4.0;
const NARROWEST: u32 = 16;
/// Neighbours are joined even without need if the sample has this many states for each of their values. Their dictionary
/// stays in the cache, and leaves the root to the parts that vary.
const MANY_STATES_A_VALUE: f64 = 32.0;
/// With more children than this, a root is likely to run out of bits, so fewer states a value are enough for a join.
const FEW_CHILDREN: usize = 4;
const ENOUGH_STATES_A_VALUE: f64 = 4.0;
/// With fewer states a value than this, two parts are joined only if the root has no room for them as they are.
const DEAR_STATES_A_VALUE: f64 = 8.0;
/// Codes get room for a search of this many states, or of as many times more than there are.
const LIKELY_STATES: f64 = 16e6;
const LIKELY_GROWTH: f64 = 16.0;
/// The least and the most bits that are kept free for a code.
const ROOM: (u32, u32) = (8, 32);

/// What a tree is planned from.
pub(crate) struct Planning<'a> {
    /// Some states, end to end.
    pub(crate) sample: &'a [u64],
    pub(crate) words: usize,
    /// How many states the sample stands for.
    pub(crate) states: u64,
    /// How many more bits to keep free for each code.
    pub(crate) caution: u32,
    /// The bits of an inner word.
    pub(crate) width: u32,
}

/// Some bits of a state, which will have one code.
struct Part {
    shape: Shape,
    /// A hash of its value in each state of the sample.
    hashes: Vec<u32>,
    /// About how many values it has in all states.
    values: f64,
    /// Its lowest bit, and how many it has. No other part ever has both the same.
    start: usize,
    bits: u32,
}

enum Shape {
    Piece { word: usize, mask: u64 },
    Inner(Vec<Part>),
}

impl Planning<'_> {
    pub(crate) fn tree(&self, isa: Isa, budget: &Arc<Budget>) -> Result<Tree, OutOfMemory> {
        let mut parts = Vec::new();
        (0..self.words).for_each(|word| self.cut(word, 0, 64, &mut parts));
        let whole = Subtree::new(&[], &[], &[]);
        let (nodes, free, budget) = (Vec::new(), Vec::new(), Arc::clone(budget));
        let mut tree = Tree { words: self.words, nodes, free, whole, components: None, isa, budget };
        self.add_children(&self.join(parts), &mut tree)?;
        let all = vec![u64::MAX; self.words];
        Ok(Tree { whole: tree.subtree(&all, &all), ..tree })
    }

    fn cut(&self, word: usize, start: u32, bits: u32, parts: &mut Vec<Part>) {
        let mask = u64::MAX >> (64 - bits) << start;
        let hashes: Vec<_> = self.sample.chunks(self.words).map(|state| mix(0, state[word] & mask) as u32).collect();
        let values = self.count_values(&hashes);
        if bits > NARROWEST && values * FEWEST_STATES_A_VALUE > self.states as f64 {
            self.cut(word, start, bits / 2, parts);
            self.cut(word, start + bits / 2, bits / 2, parts);
        } else {
            parts.push(Part {
                shape: Shape::Piece { word, mask },
                hashes,
                values,
                start: 64 * word + start as usize,
                bits,
            });
        }
    }

    /// The children of the root.
    fn join(&self, mut parts: Vec<Part>) -> Vec<Part> {
        let (sampled, mut counted) = ((self.sample.len() / self.words) as f64, HashMap::new());
        while parts.len() > 2 {
            // Neighbours tend to vary together, and to be written together. Among few parts, any two may be tried.
            let is_needed = !self.fit(&parts, self.growth());
            let reach = if is_needed && parts.len() <= 2 * FEW_CHILDREN { parts.len() } else { 2 };
            let pairs =
                (0..parts.len()).flat_map(|low| (low + 1..parts.len().min(low + reach)).map(move |high| (low, high)));
            let scored = pairs.map(|(low, high)| {
                let (pair, count) =
                    ([&parts[low], &parts[high]], || self.count_values(&joint_hashes(&parts[low], &parts[high])));
                let values: f64 = *counted.entry(pair.map(|part| (part.start, part.bits))).or_insert_with(count);
                // Of pairs that are about as good, the narrowest goes first, which keeps the tree shallow.
                ((values.log2() as u32, pair[0].bits + pair[1].bits), values, low, high)
            });
            let ((_, bits), values, at, high) = scored.min_by_key(|&(merit, ..)| merit).expect("there are pairs");
            let wanted = if parts.len() > FEW_CHILDREN { ENOUGH_STATES_A_VALUE } else { MANY_STATES_A_VALUE };
            // A dictionary with a value for every few states is too dear to buy room that may never be needed.
            let is_dear = values * DEAR_STATES_A_VALUE > self.states as f64;
            if values * wanted > sampled && (!is_needed || is_dear && self.fit(&parts, 1.0)) {
                break;
            }
            let (high, low) = (parts.remove(high), parts.remove(at));
            let (hashes, start) = (joint_hashes(&low, &high), low.start);
            parts.insert(at, Part { shape: Shape::Inner(self.children(low, high)), hashes, values, start, bits });
        }
        parts
    }

    /// The children of a node that joins two parts. A part gives way to its own children if they fit.
    fn children(&self, low: Part, high: Part) -> Vec<Part> {
        let mut children = vec![low, high];
        children.iter_mut().for_each(|child| child.hashes = Vec::new());
        for k in [1, 0] {
            if let Shape::Inner(own) = &children[k].shape
                && self.fit(children[..k].iter().chain(own).chain(&children[k + 1..]), self.growth())
                && let Shape::Inner(own) = children.remove(k).shape
            {
                children.splice(k..k, own);
            }
        }
        children
    }

    /// By what factor the bits of a code are likely to grow. The values of a part tend to be some power of the states.
    fn growth(&self) -> f64 {
        let states = self.states.max(2) as f64;
        LIKELY_STATES.max(LIKELY_GROWTH * states).log(states).min(1.5)
    }

    /// Whether one inner word has room for the codes of some parts, once they have grown.
    fn fit<'a>(&self, parts: impl IntoIterator<Item = &'a Part>, growth: f64) -> bool {
        let room = |part: &Part| ((growth * part.values.log2()) as u32 + 2).max(ROOM.0) + self.caution;
        parts.into_iter().map(|part| room(part).min(ROOM.1).min(part.bits)).sum::<u32>() <= 64
    }

    fn count_values(&self, hashes: &[u32]) -> f64 {
        count_values(hashes.iter().copied(), self.states as f64 / hashes.len().max(1) as f64)
    }

    /// Returns the inner word that holds their codes.
    fn add_children(&self, children: &[Part], tree: &mut Tree) -> Result<usize, OutOfMemory> {
        let parent = tree.free.len();
        tree.free.push(FreeBits::new(self.width));
        for part in children {
            let source = match &part.shape {
                &Shape::Piece { word, mask } => Source::Piece { word, mask },
                Shape::Inner(own) => Source::Inner(self.add_children(own, tree)?),
            };
            let mask = tree.free[parent].take((part.values.log2() as u32 + 2).min(part.bits).min(ROOM.1));
            tree.nodes.push(Node { source, parent, dictionary: Dictionary::new(mask, &tree.budget)? });
        }
        Ok(parent)
    }
}

/// About how many values a part has in so many times the states of a sample, from a hash of its value in each of those.
///
/// A value that the sample has once suggests others that it lacks, and the more so the commoner such values are.
pub(crate) fn count_values(hashes: impl ExactSizeIterator<Item = u32>, times: f64) -> f64 {
    let (sampled, mut counts) = (hashes.len().max(1) as f64, vec![0_u8; (8 * hashes.len()).next_power_of_two()]);
    let (last, mut distinct, mut repeated) = (counts.len() - 1, 0_u32, 0_u32);
    for hash in hashes {
        let count = &mut counts[hash as usize & last];
        (distinct, repeated) = (distinct + u32::from(*count == 0), repeated + u32::from(*count == 1));
        *count = count.saturating_add(1);
    }
    let once = f64::from(distinct - repeated);
    f64::from(distinct.max(1)) + once * (times - 1.0).max(0.0) * (once / sampled).sqrt()
}

fn joint_hashes(low: &Part, high: &Part) -> Vec<u32> {
    low.hashes
        .iter()
        .zip(&high.hashes)
        .map(|(&low, &high)| mix(0, u64::from(high) << 32 | u64::from(low)) as u32)
        .collect()
}
