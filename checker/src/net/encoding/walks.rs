//! Seeded random runs of a net, which show about how full its places get, and may show that one is unbounded.

use std::cmp::Ordering;

use crate::net::structure::Structure;

/// The most arcs that all runs look at.
const MOST_WORK: usize = 1 << 18;
/// Runs take from one step to two to the power of this.
const LONGEST: u32 = 11;

pub(super) struct Walks {
    /// The most tokens that each place was seen to hold.
    pub(super) most: Vec<u64>,
    /// A place that gains from some steps which take nothing from any, and so can be repeated for ever.
    pub(super) unbounded: Option<usize>,
}

impl Walks {
    pub(super) fn of(net: &Structure) -> Self {
        let mut run = Run::new(net);
        let mut walks = Walks { most: run.tokens.clone(), unbounded: None };
        let (mut random, mut work) = (0_u64, 0);
        for turn in 0.. {
            // As in Brent's search for a cycle, the marking to compare with moves on at each power of two.
            let (mut earlier, mut fallen) = (run.tokens.clone(), 0);
            for step in 1..=1_usize << (turn % (LONGEST + 1)) {
                random = random.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
                let Some(&chosen) = run.enabled.get((random >> 33) as usize % run.enabled.len().max(1)) else { break };
                let arcs = &net.transitions[chosen].arcs;
                for arcs in arcs {
                    let (place, old) = (arcs.place, run.tokens[arcs.place]);
                    let new = old.saturating_add_signed(arcs.change());
                    work += run.set(place, new);
                    walks.most[place] = walks.most[place].max(new);
                    fallen = fallen + usize::from(new < earlier[place]) - usize::from(old < earlier[place]);
                }
                if fallen == 0 {
                    walks.unbounded = (0..earlier.len()).find(|&place| run.tokens[place] > earlier[place]);
                    work += earlier.len() / 8;
                }
                if walks.unbounded.is_some() || work > MOST_WORK {
                    return walks;
                } else if step.is_power_of_two() {
                    (earlier, fallen) = (run.tokens.clone(), 0);
                }
            }
            work +=
                1 + net.places.iter().enumerate().map(|(p, place)| run.set(p, place.tokens.into())).sum::<usize>() / 8;
            if work > MOST_WORK {
                break;
            }
        }
        walks
    }
}

/// A marking, and the transitions that it enables.
struct Run {
    tokens: Vec<u64>,
    /// For each place, each transition that takes from it, with the weight.
    takers: Vec<Vec<(usize, u64)>>,
    /// For each transition, how many of its places have too few tokens, and if none does, its position in `enabled`.
    lacking: Vec<usize>,
    positions: Vec<usize>,
    enabled: Vec<usize>,
}

impl Run {
    fn new(net: &Structure) -> Self {
        let mut takers = vec![Vec::new(); net.places.len()];
        for (number, transition) in net.transitions.iter().enumerate() {
            transition.inputs().for_each(|arcs| takers[arcs.place].push((number, arcs.takes.into())));
        }
        let lacking = Vec::from_iter(net.transitions.iter().map(|transition| transition.inputs().count()));
        let (tokens, positions) = (vec![0; net.places.len()], vec![0; lacking.len()]);
        let mut run = Run { tokens, takers, lacking, positions, enabled: Vec::new() };
        for transition in (0..run.lacking.len()).filter(|&transition| run.lacking[transition] == 0) {
            run.positions[transition] = run.enabled.len();
            run.enabled.push(transition);
        }
        net.places.iter().enumerate().for_each(|(p, place)| _ = run.set(p, place.tokens.into()));
        run
    }

    /// Returns the work that it took.
    fn set(&mut self, place: usize, tokens: u64) -> usize {
        let Run { takers, lacking, positions, enabled, .. } = self;
        let old = std::mem::replace(&mut self.tokens[place], tokens);
        let takers = if old == tokens { &[] } else { &takers[place][..] };
        for &(transition, weight) in takers {
            let was_enabled = lacking[transition] == 0;
            match (old < weight).cmp(&(tokens < weight)) {
                Ordering::Less => lacking[transition] += 1,
                Ordering::Greater => lacking[transition] -= 1,
                Ordering::Equal => continue,
            }
            if was_enabled {
                let position = positions[transition];
                enabled.swap_remove(position);
                enabled.get(position).into_iter().for_each(|&moved| positions[moved] = position);
            } else if lacking[transition] == 0 {
                positions[transition] = enabled.len();
                enabled.push(transition);
            }
        }
        1 + takers.len()
    }
}
