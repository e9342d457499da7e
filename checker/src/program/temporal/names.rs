//! Names each leaf of a formula by its source text.

use std::path::Path;

use super::{Formula, Node, Operator};

/// The line and column of a call or an operator, then its name and the text of each operand.
type Written<'a> = (u32, u32, &'a [&'a str]);

impl Formula {
    /// A distinct name for each leaf: the one that is `given`, its text among `texts`, or else where it was written.
    pub(crate) fn leaf_names(&self, given: &[String], texts: &[Written<'_>]) -> Vec<String> {
        let parents = self.parents();
        let leaves = (0..self.nodes.len()).filter(|&node| self.nodes[node].operator == Operator::Leaf);
        let names: Vec<_> = leaves
            .enumerate()
            .map(|(position, leaf)| {
                let at = self.nodes[leaf].written_at;
                let file = Path::new(at.file()).file_name().unwrap_or_default().to_string_lossy();
                let text = given.get(position).map(String::as_str).or_else(|| self.text_of(leaf, &parents, texts));
                text.map_or(format!("leaf at {file}:{}", at.line()), str::to_owned)
            })
            .collect();
        let repeats = |name: &String, among: &[String]| among.iter().filter(|other| *other == name).count();
        let distinct = |(k, name): (usize, &String)| match repeats(name, &names) {
            1 => name.clone(),
            _ => format!("{name} #{}", repeats(name, &names[..=k])),
        };
        names.iter().enumerate().map(distinct).collect()
    }

    /// For each node but the root, its parent and which operand of that it is.
    fn parents(&self) -> Vec<Option<(usize, usize)>> {
        let (mut parents, mut stack) = (vec![None; self.nodes.len()], Vec::<usize>::new());
        for (index, node) in self.nodes.iter().enumerate() {
            for (position, operand) in stack.drain(stack.len() - node.operator.arity()..).enumerate() {
                parents[operand] = Some((index, position));
            }
            stack.push(index);
        }
        parents
    }

    fn text_of<'a>(&self, leaf: usize, parents: &[Option<(usize, usize)>], texts: &[Written<'a>]) -> Option<&'a str> {
        let at = self.nodes[leaf].written_at;
        let operands_of = |node: Node| -> Vec<&'a [&'a str]> {
            let here = texts.iter().filter(|(line, column, _)| (*line, *column) == (at.line(), at.column()));
            let calls = here.filter_map(|(_, _, texts)| texts.split_first());
            calls.filter(|(name, _)| node.operator.names().contains(name)).map(|(_, operands)| operands).collect()
        };
        let is_on_the_right = parents[leaf].is_some_and(|(_, position)| position == 1);
        let converted = operands_of(self.nodes[leaf]).first().and_then(|operands| operands.first().copied());
        let is_here = |&(node, _): &(usize, usize)| self.nodes[node].written_at == at;
        // In `Formula::from(a) & b`, both leaves are made at the start of the call.
        let Some((parent, position)) = parents[leaf].filter(is_here).filter(|_| is_on_the_right || converted.is_none())
        else {
            return converted;
        };
        // The operators of `a & b | c` all start at `a`. They are listed outermost first, and a loop repeats them.
        let ancestors = std::iter::successors(parents[parent], |&(node, _)| parents[node]).filter(is_here);
        let names = self.nodes[parent].operator.names();
        let outer = ancestors.filter(|&(node, _)| self.nodes[node].operator.names() == names).count();
        let candidates = operands_of(self.nodes[parent]);
        candidates[outer.checked_rem(candidates.len())?].get(position).copied()
    }
}

impl Operator {
    /// How the source may spell what makes it from a `bool`.
    fn names(self) -> &'static [&'static str] {
        match self {
            Operator::True | Operator::False | Operator::Not => &[],
            Operator::Leaf => &["from", "into"],
            Operator::Next => &["next"],
            Operator::Always => &["always"],
            Operator::Eventually => &["eventually"],
            Operator::And | Operator::Or => &["&", "|"],
            Operator::Implies => &["implies"],
            Operator::Until => &["until"],
            Operator::LeadsTo => &["leads_to"],
        }
    }
}
