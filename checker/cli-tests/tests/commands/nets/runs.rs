//! LTL on nets, whose runs never pause.

use serde_json::json;

use super::{Folder, arc, formula_file, place, pnml};

const IS_LIT: &str = "integer-le(1, #lit)";

/// `light` fires once. With `can_wait`, `wait` may fire any number of times before that, and changes nothing.
fn lamp(can_wait: bool) -> String {
    let light = [place("dark", 1), place("lit", 0), arc("dark", "light", 1), arc("light", "lit", 1)].concat();
    let wait = format!("<transition id='wait'/>{}{}", arc("dark", "wait", 1), arc("wait", "dark", 1));
    pnml(&format!("{light}<transition id='light'/>{}", if can_wait { &wait } else { "" }))
}

fn folder_with(net: &str, formula: &str) -> Folder {
    let folder = Folder::new();
    folder.write("net.pnml", net);
    folder.write("f.xml", formula_file(&[("f", &format!("all-paths({})", formula.replace('_', IS_LIT)))]));
    folder
}

#[test]
fn each_step_fires_a_transition_and_only_a_dead_marking_repeats() {
    for (formula, statuses) in [
        ("next(_)", [0, 1]),
        ("finally(_)", [0, 1]),
        ("next(next(next(_)))", [0, 1]),
        ("next(negation(_))", [1, 1]),
        ("globally(implication(_, next(_)))", [0, 0]),
        ("until(before(is-fireable(transition(light))), reach(globally(_)))", [0, 1]),
        ("globally(finally(is-fireable(transition(light))))", [1, 1]),
    ] {
        let status = |can_wait| folder_with(&lamp(can_wait), formula).run("check net.pnml --formulas f.xml").status;
        assert_eq!([false, true].map(status), statuses, "{formula}");
    }
}

#[test]
fn a_lasso_names_its_conditions_as_the_net_does() {
    let formula = "finally(disjunction(_, negation(is-fireable(transition(light), transition(wait)))))";
    let out = folder_with(&lamp(true), formula).run("check net.pnml --formulas f.xml").out;
    assert!(out.contains("`f` is false of a run that closes its loop after 1 step"), "{out}");
    assert!(out.contains("repeat for ever --\n  1  wait\n"), "{out}");
    assert!(out.contains(". .  1 <= lit || !fireable(light, wait)\n"), "{out}");
}

#[test]
fn a_saved_lasso_replays_unless_it_pauses() {
    const NET: &str = "net.pnml --formulas f.xml";
    for (can_wait, formula) in [(true, "next(_)"), (true, "finally(_)"), (false, "next(next(negation(_)))")] {
        let folder = folder_with(&lamp(can_wait), formula);
        for format in ["json", "itf"] {
            folder.write("saved.json", folder.run(&format!("trace {NET} --format {format}")).out);
            let ran = folder.run(&format!("replay {NET} saved.json"));
            assert_eq!(ran.status, 0, "{formula}: {}{}", ran.out, ran.err);
        }
    }
    let folder = folder_with(&lamp(true), "finally(_)");
    let mut saved = folder.run(&format!("trace {NET} --format json")).json();
    (saved["trace"], saved["loop_start"]) = (json!([saved["trace"][0]]), 0.into());
    folder.write("saved.json", saved.to_string());
    let ran = folder.run(&format!("replay {NET} saved.json"));
    assert!(ran.status == 1 && ran.out.contains("runs of this model never pause"), "{}", ran.out);
}

#[test]
fn an_unbounded_net_can_violate_a_formula_but_never_keep_one() {
    let fill = format!("{}<transition id='fill'/>{}</page>", place("heap", 0), arc("fill", "heap", 1));
    let check = |formula| {
        let folder = folder_with(&lamp(true).replace("</page>", &fill), formula);
        folder.run("check net.pnml --formulas f.xml --max-states 100").status
    };
    assert_eq!(["finally(_)", "next(integer-le(#heap, 1))"].map(check), [1, 3]);
}

#[test]
fn a_formula_gets_the_same_report_from_a_checkpoint_and_none_from_walks() {
    let folder = folder_with(&lamp(false), "next(globally(_))");
    let run = |command: &str, more: &str| folder.run(&format!("{command} net.pnml --formulas f.xml {more}")).status;
    let limits = ["--checkpoint saved --max-depth 0", "--checkpoint saved --resume"];
    assert_eq!((limits.map(|more| run("check", more)), run("simulate", "--walks 1")), ([3, 0], 3));
}
