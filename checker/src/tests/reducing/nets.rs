//! Random nets, with weights, test arcs and places that outgrow the narrowest encoding.

use fastrand::Rng;

use super::{assert_keeps_verdicts, checker_of, testing, trusting};
use crate::net::Net;
use crate::tests::seeded;

const PLACES: usize = 12;
const TRANSITIONS: usize = 11;

/// No transition gives more than it takes, so it is bounded. Most keep to a few neighbouring places.
fn net(random: &mut Rng) -> String {
    let mut page = String::new();
    for place in 0..PLACES {
        let tokens = [0, 0, 0, 1, 1, 2][random.usize(..6)];
        page += &format!("<place id='p{place}'><initialMarking><text>{tokens}</text></initialMarking></place>");
    }
    let arc = |source: &str, target: &str, weight: usize| {
        let inscription = format!("<inscription><text>{weight}</text></inscription>");
        format!("<arc id='{source}-{target}' source='{source}' target='{target}'>{inscription}</arc>")
    };
    for transition in (0..TRANSITIONS).map(|number| format!("t{number}")) {
        page += &format!("<transition id='{transition}'/>");
        let (home, mut arcs) = (3 * random.usize(..PLACES / 3), [[0; 2]; PLACES]);
        for _ in 0..[1, 1, 1, 2, 2, 3][random.usize(..6)] {
            let [source, target] = [(); 2].map(|()| (home + random.usize(..4)) % PLACES);
            arcs[source][0] += 1;
            arcs[target][1] += usize::from(random.u8(..8) > 0);
        }
        for (place, [takes, gives]) in (0..).map(|place| format!("p{place}")).zip(arcs) {
            page.extend((takes > 0).then(|| arc(&place, &transition, takes)));
            page.extend((gives > 0).then(|| arc(&transition, &place, gives)));
        }
    }
    let kind = "http://www.pnml.org/version-2009/grammar/ptnet";
    format!("<pnml><net id='random' type='{kind}'><page id='page'>{page}</page></net></pnml>")
}

fn condition(depth: u32, random: &mut Rng) -> String {
    let tag = |name: &str, inner: String| format!("<{name}>{inner}</{name}>");
    let some = |name: &str, prefix: &str, among: usize, random: &mut Rng| -> String {
        (0..random.usize(1..=2)).map(|_| tag(name, format!("{prefix}{}", random.usize(..among)))).collect()
    };
    let sum = |random: &mut Rng| match random.u8(..3) {
        0 => tag("integer-constant", random.u8(..4).to_string()),
        _ => tag("tokens-count", some("place", "p", PLACES, random)),
    };
    match random.u8(..if depth == 0 { 2 } else { 6 }) {
        0 => tag("integer-le", sum(random) + &sum(random)),
        1 => tag("is-fireable", some("transition", "t", TRANSITIONS, random)),
        2 => tag("negation", condition(depth - 1, random)),
        3 => tag("disjunction", condition(depth - 1, random) + &condition(depth - 1, random)),
        _ => tag("conjunction", condition(depth - 1, random) + &condition(depth - 1, random)),
    }
}

fn formula(id: usize, random: &mut Rng) -> String {
    let inner = match (random.bool(), condition(2, random)) {
        (true, goal) => format!("<exists-path><finally>{goal}</finally></exists-path>"),
        (false, bad) => format!("<all-paths><globally><negation>{bad}</negation></globally></all-paths>"),
    };
    format!("<property-set><property><id>f{id}</id><formula>{inner}</formula></property></property-set>")
}

#[test]
fn reduction_keeps_the_verdicts_of_random_nets() {
    let is_smaller = |(seed, mut random): (u64, Rng)| {
        let (net, formulas) = (Net::parse(&net(&mut random)).unwrap(), random.usize(..3));
        let net = (0..formulas).fold(net, |net, id| net.parse_formulas(&formula(id, &mut random)).unwrap());
        let model = net.deadlock(formulas == 0 || random.u8(..4) == 0).model().unwrap();
        assert_keeps_verdicts(&checker_of(&model), if seed % 4 == 0 { testing } else { trusting })
    };
    let smaller = seeded(0..1500).map(is_smaller).filter(|&it| it).count();
    assert!(smaller > 750, "{smaller}");
}
