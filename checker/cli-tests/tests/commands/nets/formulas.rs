//! The contest's formula files. The net's markings, as coins and cups, are (3, 0), (1, 1), (2, 0), (0, 1) and (1, 0).

use statepack::PropertyKind::{self, Always, Sometimes, Temporal};
use statepack::Verdict;
use statepack::net::Net;

use super::{block, cups, formula_file, pnml};

fn decide(net: Net, formula: &str) -> (PropertyKind, bool) {
    let model = net.parse_formulas(&formula_file(&[("it", formula)])).unwrap().model().unwrap();
    let report = model.checker().keep_going(true).run().unwrap();
    assert_ne!(report.verdict(), Verdict::Incomplete, "{report}");
    (report.properties()[0].kind(), report.verdict() == Verdict::Holds)
}

#[track_caller]
fn assert_refused(net: Net, text: &str, cause: &str) {
    let error = net.parse_formulas(text).err().unwrap_or_else(|| panic!("it reads, despite {cause}")).to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn each_way_to_ask_about_reachability_gives_the_verdict_of_the_contest() {
    let conditions = ["true", "integer-le(#coins, 0)", "false"];
    for (form, kind, verdicts) in [
        ("all-paths(globally(_))", Always, [true, false, false]),
        ("invariant(_)", Always, [true, false, false]),
        ("impossibility(_)", Always, [false, false, true]),
        ("negation(exists-path(finally(_)))", Always, [false, false, true]),
        ("exists-path(finally(_))", Sometimes, [true, true, false]),
        ("negation(negation(possibility(_)))", Sometimes, [true, true, false]),
        ("negation(all-paths(globally(_)))", Sometimes, [false, true, true]),
    ] {
        assert_eq!(
            conditions.map(|it| decide(cups(), &form.replace('_', it))),
            verdicts.map(|it| (kind, it)),
            "{form}"
        );
    }
}

#[test]
fn each_condition_is_true_in_just_the_markings_where_it_should_be() {
    let markings = [(3, 0), (1, 1), (2, 0), (0, 1), (1, 0)];
    for (condition, expected) in [
        ("integer-le(#coins, 1)", "-+-++"),
        ("integer-lt(#coins, 1)", "---+-"),
        ("integer-ge(#coins, 2)", "+-+--"),
        ("integer-gt(#coins, 2)", "+----"),
        ("integer-eq(#coins, #cups)", "-+---"),
        ("integer-ne(1, #coins)", "+-++-"),
        ("integer-eq(tokens-count(place(coins), place(cups), place(cups)), 3)", "++---"),
        ("integer-eq(integer-sum(#coins, #cups, -1), 1)", "-++--"),
        ("integer-le(integer-difference(#cups, integer-difference(#coins, 1)), -1)", "+-+--"),
        ("is-fireable(transition(buy))", "+-+--"),
        ("is-fireable(transition(buy), transition(return))", "++++-"),
        ("deadlock", "----+"),
        ("disjunction(deadlock, false, integer-le(3, #coins))", "+---+"),
        ("implication(integer-eq(#coins, 1), deadlock)", "+-+++"),
        ("equivalence(integer-eq(#coins, 1), integer-eq(#cups, 1))", "+++--"),
        ("exclusive-disjunction(integer-eq(#coins, 1), integer-eq(#cups, 1))", "---++"),
    ] {
        let sign = |(coins, count)| {
            let there = format!("conjunction(integer-eq(#coins, {coins}), integer-eq(#cups, {count}), {condition})");
            if decide(cups(), &format!("exists-path(finally({there}))")).1 { '+' } else { '-' }
        };
        assert_eq!(String::from_iter(markings.map(sign)), expected, "{condition}");
    }
}

#[test]
fn any_other_claim_about_all_runs_is_temporal() {
    for (formula, holds) in [
        ("all-paths(finally(globally(deadlock)))", true),
        ("all-paths(globally(finally(is-fireable(transition(buy)))))", false),
        ("all-paths(next(integer-eq(#cups, 1)))", true),
        ("all-paths(until(before(integer-le(1, #coins)), reach(integer-le(#coins, 0))))", true),
        ("all-paths(until(reach(deadlock), before(integer-le(1, #coins)), strength(strong)))", false),
        ("negation(exists-path(globally(negation(deadlock))))", true),
    ] {
        assert_eq!(decide(cups(), formula), (Temporal, holds), "{formula}");
    }
}

#[test]
fn a_formula_finds_a_node_by_its_id_and_then_by_a_name_of_its_own() {
    let places = [("a", "b", 1), ("b", "only", 2), ("c", "twin", 3), ("d", "twin", 4)];
    let places = places.map(|(id, name, tokens)| format!("<place id='{id}' name='{name}' initialMarking='{tokens}'/>"));
    let net = Net::parse(&pnml(&(places.concat() + "<referencePlace id='far' ref='d'/>"))).unwrap();
    for (word, tokens) in [("b", 2), ("only", 2), ("far", 4)] {
        assert!(decide(net.clone(), &format!("invariant(integer-eq(#{word}, {tokens}))")).1, "{word}");
    }
    assert_refused(net, &formula_file(&[("it", "invariant(integer-eq(#twin, 3))")]), "several places are named `twin`");
}

#[test]
fn a_formula_that_is_broken_or_of_another_logic_is_refused_by_name() {
    for (formula, cause) in [
        ("all-paths(globally(exists-path(finally(true))))", "<exists-path> inside another operator is CTL"),
        ("conjunction(invariant(true), invariant(true))", "is CTL"),
        ("exists-path(globally(true))", "is CTL"),
        ("negation(all-paths(finally(true)))", "is CTL"),
        ("place-bound(place(cups))", "UpperBounds"),
        ("invariant(integer-le(integer-product(2, #cups), 1))", "<integer-product> is not supported as an integer"),
        ("invariant(is-live(transition(buy)))", "<is-live> is not supported as a condition"),
        ("all-paths(until(before(true), reach(true), strength(weak)))", "this <strength> is not supported"),
        ("all-paths(until(before(true)))", "<until> has no <reach>"),
        ("invariant(integer-le(#mugs, 1))", "property `it`: line 2, column 101: the net has no place `mugs`"),
        ("invariant(is-fireable(transition(cups)))", "the net has no transition `cups`; `cups` is a place"),
        ("invariant(integer-le(#buy, 1))", "the net has no place `buy`; `buy` is a transition"),
        ("all-paths(until(true, deadlock))", "<until> needs its operands in a <before> and a <reach>"),
        ("invariant(is-fireable(place(cups)))", "expected <transition>, but found <place>"),
        ("invariant(integer-le(1))", "<integer-le> takes two operands, but has 1"),
        ("invariant(conjunction)", "<conjunction> has no operand"),
        ("invariant(integer-le(1000000000001, 1))", "is not a whole number from"),
    ] {
        assert_refused(cups(), &formula_file(&[("it", formula)]), cause);
    }
    assert_refused(cups(), block("cups.pnml"), "expected <property-set>, but found <pnml>");
    assert_refused(cups(), "<property-set/>", "no <property>");
    assert_refused(cups().parse_formulas(block("cups.xml")).unwrap(), block("cups.xml"), "have the id `one_cup`");
}

#[test]
fn a_formula_as_deep_as_the_limit_is_decided_and_a_deeper_or_larger_one_is_refused() {
    let nested = |start: &str, times| {
        format!("invariant({}true{})", start.repeat(times), ")".repeat(times * start.matches('(').count()))
    };
    assert_eq!(decide(cups(), &nested("conjunction(true, disjunction(deadlock, ", 100)), (Always, true));
    let refuse = |formula: &str, cause| assert_refused(cups(), &formula_file(&[("it", formula)]), cause);
    refuse(&nested("negation(", 201), "deeper than the limit of 200");
    refuse(&nested("next(", 20_000), "deeper than the limit of 200");
    let transitions: String = (0..1000).map(|i| format!("<transition id='t{i}'/>")).collect();
    let doubling = formula_file(&[("it", &nested("equivalence(deadlock, ", 60))]);
    assert_refused(Net::parse(&pnml(&transitions)).unwrap(), &doubling, "the limit of 1000000 terms");
}
