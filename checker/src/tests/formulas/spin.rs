//! Formulas get the verdicts that SPIN gives them.

use std::path::Path;
use std::process::Command;

use super::claims::{Claim, FACTS};
use super::graphs::Graph;
use crate::Verdict;
use crate::tests::seeded;

#[test]
#[ignore = "it needs `spin` and a C compiler"]
fn formulas_agree_with_spin() {
    let mut outcomes = [0, 0];
    for (seed, mut random) in seeded(0..10) {
        let claims: Vec<_> = (0..40).map(|k| Claim::random(&mut random, 1 + k % 4)).collect();
        let must_move = seed % 3 != 0;
        let graph = Graph::random(&mut random, claims).with_one_action(must_move);
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("graph.pml"), promela(&graph, must_move)).unwrap();
        run(folder.path(), "spin", &["-a", "graph.pml"]);
        run(folder.path(), "cc", &["-w", "-DNOREDUCE", "-o", "pan", "pan.c"]);

        let report = graph.checker().threads(1).run().unwrap();
        for (claim, property) in graph.claims.iter().zip(report.properties()) {
            let out = run(folder.path(), folder.path().join("pan"), &["-a", "-w12", "-N", property.name()]);
            assert!(out.contains("errors: ") && !out.contains("too small"), "{out}");
            let verdict = if out.contains("errors: 0") { Verdict::Holds } else { Verdict::Violated };
            assert_eq!(property.verdict(), verdict, "{claim:?}\n{out}");
            outcomes[usize::from(verdict == Verdict::Holds)] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count >= 100), "{outcomes:?}");
}

fn run(folder: &Path, program: impl AsRef<Path>, arguments: &[&str]) -> String {
    let program = program.as_ref();
    let output = Command::new(program).args(arguments).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {}: {error}", program.display()));
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// A process of SPIN moves while it can, and then stays for ever. So it must be told if it may stutter.
fn promela(graph: &Graph, must_move: bool) -> String {
    let states = 0..graph.facts.len();
    let mut lines = vec![format!("byte s = {};", graph.initial[0])];
    for fact in 0..FACTS {
        let mask: u32 = states.clone().map(|state| u32::from(graph.facts[state] >> fact & 1) << state).sum();
        lines.push(format!("#define p{fact} ((({mask} >> s) & 1) == 1)"));
    }
    lines.push(format!(
        "active proctype graph() {{ do :: d_step {{ {} -> s = s }}",
        if must_move { "s == 255" } else { "s < 255" }
    ));
    for from in states {
        lines.extend(graph.steps(from).map(|(_, to)| format!(":: d_step {{ s == {from} -> s = {to} }}")));
    }
    lines.push("od }".into());
    lines.extend(graph.claims.iter().enumerate().map(|(k, claim)| format!("ltl f{k} {{ {} }}", ltl(claim))));
    lines.join("\n") + "\n"
}

fn ltl(claim: &Claim) -> String {
    let parts: Vec<_> = claim.parts().into_iter().map(|part| format!("({})", ltl(part))).collect();
    match claim {
        Claim::Fact(fact) => format!("p{fact}"),
        Claim::Not(_) => format!("! {}", parts[0]),
        Claim::Next(_) => unreachable!("these runs may pause"),
        Claim::Always(_) => format!("[] {}", parts[0]),
        Claim::Eventually(_) => format!("<> {}", parts[0]),
        Claim::All(_) if parts.is_empty() => "s < 255".into(),
        Claim::All(_) => parts.join(" && "),
        Claim::Any(_) => parts.join(" || "),
        Claim::Implies(..) => parts.join(" -> "),
        Claim::Until(..) => parts.join(" U "),
        Claim::LeadsTo(..) => format!("[] ({} -> <> {})", parts[0], parts[1]),
    }
}
