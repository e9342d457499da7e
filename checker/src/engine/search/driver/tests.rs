//! Runs searches a level at a time, to see what becomes of their tables.

use std::collections::BTreeSet;

use super::*;
use crate::api::audit::{compressing, uncompared};
use crate::program::Program;
use crate::tests::counting::nets::Net;
use crate::tests::counting::tabled;

/// The size of each level and the firings of each rule. Adds what happened to the tables to `events`.
fn run(net: &Net, options: &Options, events: &mut BTreeSet<&str>) -> (Vec<u64>, Vec<u64>) {
    let (mut search, initial) = (Search::checking(net, options, &[]), net.initial().unwrap());
    let (mut level, mut last) = (Level { room: options.max_states.into(), ..Level::default() }, None);
    search.set_baseline(&initial);
    search.workers[0].seed(&search.shared, &level, &initial);
    for depth in 0.. {
        let Some(next) = search.begin_next(level, depth, None).unwrap() else { break };
        let (tables, tree) = (search.shared.tables.as_ref(), search.shared.visited.tree());
        let now = tables.zip(tree).map(|(tables, tree)| (tables.parts.as_ptr(), tree.root_bits()));
        match (std::mem::replace(&mut last, now), now) {
            (Some(_), None) => events.extend(["given up"]),
            (Some(old), Some(new)) if old.0 != new.0 => events.extend(["divided again"]),
            (Some(old), Some(new)) if old.1 < new.1 => events.extend(["widened"]),
            _ => {}
        }
        level = next;
        search.expand(&mut level, None).unwrap();
        search.count(&level);
        if let Some((tables, tree)) = search.shared.tables.as_ref().zip(search.shared.visited.tree()) {
            events.extend(tree.has_overflowed().then_some("out of bits"));
            events.extend((tables.instances.len() > 256).then_some("over 256 instances"));
            events.extend(tables.routes.iter().any(|route| route.len() > 4).then_some("a step in five components"));
        }
    }
    (search.outcome.levels, search.outcome.fired)
}

#[test]
fn tables_that_are_widened_divided_again_or_given_up_lose_no_state() {
    let mut events = BTreeSet::new();
    for seed in 0..80 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let net = Net::random(random);
        let search = tabled(&net.checker(), random);
        let mut without = search.options.clone();
        (without.tuning.forms.first_tree, without.tuning.states_to_skip) = (u64::MAX, 1 << 32);
        assert_eq!(run(&net, &search.options, &mut events), run(&net, &without, &mut events), "seed {seed}");
    }
    // Walks see little of this one, so its first roots are too narrow.
    let net = Net::cube(30);
    let search = compressing(uncompared(net.checker())).max_states(u64::MAX).threads(1);
    let (levels, fired) = run(&net, &search.options, &mut events);
    assert_eq!((levels.iter().sum::<u64>(), fired.iter().sum::<u64>()), (2 * 4096, 3 * 15 * 256 + 31 * 4096));
    let all =
        ["given up", "divided again", "widened", "out of bits", "over 256 instances", "a step in five components"];
    assert_eq!(events, all.into());
}
