//! Each command on a net.

use super::{Folder, arc, block, formula_file, place, pnml};
use crate::cluster::{Hosts, without_measurements};
use crate::explore::Explorer;

const CUPS: &str = "cups.pnml --formulas cups.xml --deadlock";

/// Each of 40 seeds becomes 20 grains or a loaf, so one place outgrows every count in the initial marking.
fn harvest(grains: u32) -> String {
    let nodes = [place("seeds", 40), place("grains", 0), place("loaves", 0)].concat();
    let arcs =
        [arc("seeds", "sow", 1), arc("sow", "grains", grains), arc("seeds", "bake", 1), arc("bake", "loaves", 1)];
    pnml(&format!("{nodes}<transition id='sow'/><transition id='bake'/>{}", arcs.concat()))
}

#[test]
fn the_manual_shows_the_real_report() {
    let untimed = |report: &str| {
        let (start, rest) = report.split_once(", in ").unwrap();
        format!("{start}\n{}", rest.split_once('\n').unwrap().1)
    };
    let ran = Folder::new().run(block("command").trim().strip_prefix("protocol-bench ").unwrap());
    assert_eq!((ran.status, untimed(&ran.out), &*ran.err), (1, untimed(block("report")), ""));
}

#[test]
fn a_report_says_how_to_get_the_verdicts_that_it_lacks() {
    let folder = Folder::new();
    let bare = folder.run("check cups.pnml");
    assert!(bare.status == 0 && !bare.out.contains("#[") && bare.err.contains("--deadlock and --formulas"));
    folder.write("early.xml", formula_file(&[("no_cup", "invariant(integer-le(#cups, 0))")]));
    let advises =
        |more: &str| folder.run(&format!("check cups.pnml --formulas early.xml{more}")).out.contains("--keep-going");
    assert_eq!(
        ["", " --deadlock", " --deadlock --html -", " --deadlock --keep-going"].map(advises),
        [false, true, true, false]
    );
}

#[test]
fn the_other_commands_name_the_flags_that_give_a_net_properties() {
    let folder = Folder::new();
    for command in ["trace cups.pnml", "simulate cups.pnml --walks 1"] {
        let hints = |more: &str| folder.run(&format!("{command}{more}")).err.contains("--deadlock and --formulas");
        assert_eq!(["", " --formulas cups.xml"].map(hints), [true, false], "{command}");
    }
    folder.write("early.xml", formula_file(&[("no_cup", "invariant(integer-le(#cups, 0))")]));
    for (flags, advice) in [("--deadlock", "pass --deadlock"), ("--formulas early.xml", "pass --formulas")] {
        folder.write("saved.json", folder.run(&format!("trace cups.pnml {flags} --format json")).out);
        let ran = folder.run("replay cups.pnml saved.json");
        assert!(ran.status == 1 && ran.err.contains(advice), "{}", ran.err);
        assert_eq!(folder.run(&format!("replay cups.pnml saved.json {flags}")).err, "");
    }
}

#[test]
fn a_replay_names_a_few_new_places_and_a_graph_says_that_it_omits_them() {
    let folder = Folder::new();
    folder.write("saved.json", folder.run("trace cups.pnml --deadlock --format json").out);
    let more: String = (10..22).map(|i| place(&format!("p{i}"), 1)).collect();
    folder.write("cups.pnml", block("cups.pnml").replace("</page>", &format!("{more}</page>")));
    let text = folder.run("replay cups.pnml saved.json --deadlock").out;
    assert!(text.contains("`p17`, and 4 more, which is not compared"), "{text}");
    let dot = folder.run("graph cups.pnml").out;
    assert!(dot.contains("0, or the same in every state, are left out") && !dot.contains("p10 = 1"), "{dot}");
}

#[test]
fn resuming_is_not_advised_at_the_width_limit() {
    let folder = Folder::new();
    folder.write("tap.pnml", pnml(&format!("{}<transition id='drip'/>{}", place("tub", 0), arc("drip", "tub", 1))));
    for (more, limit, is_advised) in [("a --max-depth 3", "depth", true), ("b", "width", false)] {
        let ran = folder.run(&format!("check tap.pnml --json --checkpoint {more}"));
        assert_eq!((&ran.json()["limit"], ran.err.contains("--resume")), (&limit.into(), is_advised), "{}", ran.err);
    }
}

#[test]
fn a_report_on_hundreds_of_idle_nodes_stays_short() {
    let link = |i: usize| {
        let [here, fire, next] = [format!("p{i}"), format!("t{i}"), format!("p{}", i + 1)];
        format!(
            "{}<transition id='{fire}'/>{}{}",
            place(&here, (i == 298).into()),
            arc(&here, &fire, 1),
            arc(&fire, &next, 1)
        )
    };
    let folder = Folder::new();
    folder.write("chain.pnml", pnml(&((0..300).map(link).collect::<String>() + &place("p300", 0))));
    let text = folder.run("check chain.pnml --deadlock --keep-going").out;
    assert!(text.contains("Rules fired: t298 (1), t299 (1)\n") && text.contains("and 198 more\n"), "{text}");
    assert!(text.lines().count() < 40, "{text}");
    let dot = folder.run("graph chain.pnml").out;
    assert!(dot.contains("`t19` is never enabled, nor 278 more") && !dot.contains("`t20`"), "{dot}");
}

#[test]
fn a_misuse_exits_with_two_and_names_the_cause() {
    let folder = Folder::new();
    folder.write("clash.xml", formula_file(&[("no_deadlock", "invariant(true)")]));
    folder.write("cups.txt", block("cups.pnml"));
    for (arguments, cause) in [
        ("check cups.txt", "but only a Petri net is read from one, and its name must end in .pnml, .xml or .tapn"),
        ("check cups.pnml --property no_deadlock", "pass --deadlock"),
        ("trace cups.pnml --formulas cups.xml --property no_deadlock", "pass --deadlock"),
        ("simulate cups.pnml --deadlock --property one_cup", "pass --formulas"),
        ("check transfer --deadlock", "--deadlock is for a net in a PNML file, but `transfer` is a compiled model"),
        ("graph transfer --formulas cups.xml", "--formulas is for a net"),
        ("check absent.pnml", "error: absent.pnml: "),
        ("check cups.xml", "cups.xml: line 1, column 1: expected <pnml>"),
        (
            "simulate cups.pnml --formulas cups.xml --formulas cups.xml",
            "cups.xml: two properties have the id `one_cup`",
        ),
        ("check cups.pnml --formulas clash.xml --deadlock", "two properties named `no_deadlock`"),
        ("check cups.pnml --formulas cups.xml --junit ./cups.xml", "it is the net or a file of its formulas"),
        ("conform cups.pnml cups.xml --html cups.pnml", "it is the net or a file of its formulas"),
    ] {
        let ran = folder.run(arguments);
        assert!(ran.status == 2 && ran.out.is_empty() && ran.err.contains(cause), "{}", ran.err);
    }
}

#[test]
fn a_saved_trace_replays_whatever_its_names_and_diverges_on_a_changed_net() {
    let folder = Folder::new();
    for [coins, cups, buy] in
        [["coins", "cups", "buy"], ["a.b[0]", "state", "return(1)"], ["#bigint", "#meta", "é \u{202e}"]]
    {
        let rename = |text: String, (id, name)| {
            text.replacen(&format!("e id=\"{id}\""), &format!("e id=\"{id}\" name=\"{name}\""), 1)
        };
        let text = [("coins", coins), ("cups", cups)].into_iter().fold(block("cups.pnml").into(), rename);
        let text = text.replace("id=\"buy\"", &format!("id=\"buy\" name=\"{buy}\""));
        for save in ["check _ --json", "trace _ --format json", "trace _ --format itf"] {
            folder.write("cups.pnml", &text);
            folder.write("saved.json", folder.run(&save.replace('_', CUPS)).out);
            let replay = || folder.run(&format!("replay {CUPS} saved.json"));
            let ran = replay();
            assert!(ran.status == 0 && ran.out.contains("replays in 4 steps"), "{save}: {}{}", ran.out, ran.err);
            folder.write("cups.pnml", text.replace("<text>2<", "<text>1<"));
            assert!(replay().out.contains("diverges at step 1 of 4"), "{save}");
        }
    }
}

#[test]
fn walks_logs_drawings_and_the_explorer_use_the_names_of_the_net() {
    let folder = Folder::new();
    let walked = folder.run(&format!("simulate {CUPS} --walks 1"));
    assert!(walked.status == 1 && walked.out.contains("  4  return\n"), "{}", walked.out);

    for (coins, status) in [(2, 0), (3, 1)] {
        folder.write(
            "log",
            format!("{{\"rule\": \"buy\"}}\n{{\"rule\": \"return\", \"state\": {{\"coins\": {coins}}}}}\n"),
        );
        assert_eq!(folder.run("conform cups.pnml log --formulas cups.xml").status, status);
    }

    let dot = folder.run(&format!("graph {CUPS}")).out;
    assert!(dot.contains(r#"s1 [label="coins = 1\lcups = 1\l""#) && dot.contains(r#"s3 [label="cups = 1\l""#), "{dot}");

    let explorer = Explorer::start(&format!("{} --deadlock", folder.write("cups.pnml", block("cups.pnml"))));
    let page = explorer.ask("POST /walk", "localhost", r#"{"path": [0, 0]}"#);
    assert!(page.contains(r#"{"path":"cups","value":"1","was":"0"}"#) && page.contains("return"), "{page}");
}

#[test]
fn junit_and_sarif_name_the_file_and_keep_markup_as_text() {
    let folder = Folder::new();
    folder.write("cups.pnml", block("cups.pnml").replace("id=\"buy\"", "id=\"buy\" name=\"&lt;/script>]]>&#x9b;\""));
    let [text, junit, page] =
        ["", " --junit -", " --html -"].map(|flag| folder.run(&format!("check {CUPS}{flag}")).out);
    let document = roxmltree::Document::parse(&junit).unwrap();
    let failure = document.descendants().find(|it| it.has_tag_name("failure")).unwrap();
    assert!([&*text, failure.text().unwrap()].iter().all(|it| it.contains("1  </script>]]>\\u{9b}\n")), "{text}");
    assert!(page.contains("\\u003c/script>]]>") && !page.contains("</script>]]>"));
    let sarif = folder.run(&format!("check {CUPS} --sarif -")).json();
    let location = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert!(location["artifactLocation"]["uri"].as_str().unwrap().ends_with("/cups.pnml"), "{location}");
}

#[test]
fn a_net_that_must_widen_resumes_from_a_checkpoint_that_refuses_any_change() {
    let folder = Folder::new();
    let claim = |most| formula_file(&[("enough", &format!("invariant(integer-le(#grains, {most}))"))]);
    let write = |grains, most| (folder.write("harvest.pnml", harvest(grains)), folder.write("most.xml", claim(most)));
    let check = |more: &str| folder.run(&format!("check harvest.pnml --formulas most.xml --json --keep-going{more}"));
    write(20, 799);
    let whole = check("");
    assert_eq!((whole.status, &whole.json()["states"]), (1, &(41 * 42 / 2).into()));
    for depth in [5, 30] {
        assert_eq!(check(&format!(" --checkpoint saved --resume --max-depth {depth}")).status, 3);
    }
    for (grains, most) in [(21, 799), (20, 800)] {
        write(grains, most);
        let ran = check(" --checkpoint saved --resume");
        assert!(ran.status == 2 && ran.err.contains("the model's definition has changed"), "{}", ran.err);
    }
    write(20, 799);
    let resumed = check(" --checkpoint saved --resume");
    assert!(resumed.err.contains("resumed at depth 3"), "{}", resumed.err);
    assert_eq!(without_measurements(&resumed), without_measurements(&whole));
}

#[test]
fn two_processes_widen_together_and_report_what_one_does() {
    let folder = Folder::new();
    let arguments = format!("{} --deadlock --keep-going --json", folder.write("harvest.pnml", harvest(20)));
    let alone = folder.run(&format!("check {arguments}"));
    assert_eq!((alone.status, &alone.json()["states"]), (1, &(41 * 42 / 2).into()));
    assert_eq!(without_measurements(&Hosts::new(2).check(&arguments)), without_measurements(&alone));
}
