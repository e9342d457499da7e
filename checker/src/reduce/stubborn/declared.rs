//! The plan for a machine that declares how its rules depend on one another.

use std::ops::Range;

use super::graph::{Graph, NodeId};
use super::plan::{Plan, Source, Test};
use crate::base::{Column, Isa, LANES};
use crate::program::{BlockTest, Fact, Facts, Outline, Property, Scope};

/// There is none if a property about all states has no condition.
pub(super) fn plan(outline: &Outline, facts: Facts, properties: &[Property]) -> Option<Plan> {
    let is_of_dead_ends = |property: &&Property| property.meaning().scope == Scope::DeadEnds;
    let checks = properties.iter().filter(|it| !is_of_dead_ends(it)).flat_map(|property| property.checks.clone());
    let evidence = checks.map(|check| facts.evidence.iter().copied().find(|&(other, _)| other == check));
    let evidence: Vec<_> = evidence.collect::<Option<_>>()?;

    // For each condition, the instances whose guards depend on it, and whether anything does.
    let (mut users, mut is_used) = (vec![Vec::new(); facts.conditions.len()], vec![false; facts.conditions.len()]);
    facts.guards.iter().for_each(|&(instance, condition)| users[condition].push(instance));
    facts.guards.iter().chain(&evidence).for_each(|&(_, condition)| is_used[condition] = true);
    for (condition, fact) in facts.conditions.iter().enumerate().rev() {
        users[condition].sort_unstable();
        users[condition].dedup();
        if let Fact::All(parts) | Fact::Any(parts) = fact {
            let (earlier, own) = users.split_at_mut(condition);
            for &part in parts {
                earlier[part].extend(&own[0]);
                is_used[part] |= is_used[condition];
            }
        }
    }

    let (mut graph, mut conditions, isa) = (Graph::new(outline.instances()), Vec::new(), Isa::best());
    let (mut nodes, mut block) = (vec![0; users.len()], vec![Column::ZERO; outline.words()]);
    for (condition, fact) in facts.conditions.into_iter().enumerate().filter(|&(condition, _)| is_used[condition]) {
        let (node, test) = match fact {
            Fact::Atom { reads, test, makes_true, makes_false } => {
                graph.set_against(&users[condition], &makes_false);
                (
                    graph.add(makes_true.into_iter().map(|instance| instance as NodeId), false),
                    tabulate(&reads, &test, isa, &mut block).unwrap_or(Test::Declared(test)),
                )
            }
            Fact::All(parts) => (graph.add(parts.iter().map(|&part| nodes[part]), true), Test::Parts),
            Fact::Any(parts) => (graph.add(parts.iter().map(|&part| nodes[part]), false), Test::Parts),
        };
        nodes[condition] = node;
        conditions.push((node, test));
    }
    facts.guards.iter().for_each(|&(instance, condition)| graph.nodes[instance].inputs.push(nodes[condition]));
    facts.conflicts.iter().for_each(|[these, those]| graph.set_against(these, those));
    let goals = Vec::from_iter(evidence.into_iter().map(|(check, condition)| (check, nodes[condition])));
    let needs_key = goals.is_empty() || properties.iter().any(|it| is_of_dead_ends(&it));
    Some(Plan { graph: graph.finish(), conditions, source: Source::Declared { goals }, needs_key })
}

/// A faster form of a test that reads few bits, from its answer for each of their values. The block must be all zeros.
fn tabulate(reads: &[Range<usize>], test: &BlockTest, isa: Isa, block: &mut [Column]) -> Option<Test> {
    let mut bits = Vec::from_iter(reads.iter().cloned().flatten());
    bits.sort_unstable();
    bits.dedup();
    let rows = Some(1_usize << bits.len().min(16)).filter(|&rows| rows <= LANES)?;
    Column::count_through(block, &bits);
    let lanes = test(isa, rows, block);
    Column::count_through(block, &bits);
    Test::of_table(&bits, &Vec::from_iter((0..rows).map(|row| lanes.contains(row as u8))))
}
