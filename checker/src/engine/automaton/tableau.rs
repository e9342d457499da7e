//! Builds an automaton whose states are sets of terms that the rest of a run must satisfy.
//!
//! Each "until" has a mark. An edge lacks it if it puts that goal off, so an accepted run puts none off for ever.

use std::collections::HashMap;
use std::rc::Rc;

use super::condition::{Condition, Cube};
use super::terms::{Term, TermId, Terms};
use super::{Automaton, State, Transition};

const MAX_STATES: usize = 1024;
/// Of one state, or of a part of it.
const MAX_BRANCHES: usize = 4096;
/// Comparisons of two branches, which take most of the time. So many take about a second.
const MAX_WORK: usize = 200_000_000;

pub(super) fn build(terms: &Terms, root: TermId) -> Result<Automaton, String> {
    let mut tableau = Tableau { terms, expanded: HashMap::new(), promises: Vec::new(), recurring: Vec::new(), work: 0 };
    let mut sets = vec![tableau.without_implied(terms.conjuncts(root))];
    let mut numbers = HashMap::from([(sets[0].clone(), 0)]);
    let mut states = Vec::new();
    while let Some(set) = sets.get(states.len()).cloned() {
        let mut transitions = Vec::new();
        for Branch { now, later, put_off } in tableau.all(&set)? {
            let to = *numbers.entry(tableau.without_implied(later)).or_insert_with_key(|later| {
                sets.push(later.clone());
                sets.len() - 1
            });
            transitions.push(Transition { to, guard: now, marks: !put_off });
        }
        if sets.len() > MAX_STATES {
            return Err(format!("needs an automaton of more than {MAX_STATES} states"));
        }
        let staying = Condition::All(set.iter().map(|&term| terms.when_staying(term)).collect());
        states.push(State { transitions, staying, component: None });
    }
    let all_marks = ((1u64 << tableau.promises.len()) - 1) as u32;
    states.iter_mut().flat_map(|state| &mut state.transitions).for_each(|it| it.marks &= all_marks);
    Ok(Automaton { states, all_marks, recurring: tableau.recurring })
}

/// One way to satisfy some terms.
#[derive(Clone, Default)]
struct Branch {
    now: Cube,
    /// Sorted.
    later: Vec<TermId>,
    /// The marks of the goals that it leaves for later.
    put_off: u32,
}

impl Branch {
    fn and(&self, other: &Branch) -> Option<Branch> {
        let (now, mut later) = (self.now.and(other.now)?, [&self.later[..], &other.later].concat());
        later.sort_unstable();
        later.dedup();
        Some(Branch { now, later, put_off: self.put_off | other.put_off })
    }

    fn asks_no_more_than(&self, other: &Branch) -> bool {
        self.now.follows_from(other.now)
            && self.put_off & !other.put_off == 0
            && self.later.iter().all(|term| other.later.binary_search(term).is_ok())
    }
}

struct Tableau<'a> {
    terms: &'a Terms,
    expanded: HashMap<TermId, Rc<[Branch]>>,
    /// The term that each mark stands for.
    promises: Vec<TermId>,
    recurring: Vec<(u32, Condition)>,
    work: usize,
}

impl Tableau<'_> {
    /// The ways to satisfy a term.
    fn expand(&mut self, id: TermId) -> Result<Rc<[Branch]>, String> {
        if let Some(known) = self.expanded.get(&id) {
            return Ok(Rc::clone(known));
        }
        let terms = self.terms;
        let again = |now, put_off| [Branch { now, later: vec![id], put_off }];
        let mut branches = Vec::new();
        match (terms.get(id), terms.recurring_goal(id)) {
            (_, Some(goal)) => {
                let mark = self.mark(id)?;
                self.recurring.push((mark, terms.when_staying(goal)));
                branches.extend(again(Cube::default(), mark));
            }
            (&Term::Leaf(leaf, value), _) => branches.push(Branch { now: Cube::of(leaf, value), ..Branch::default() }),
            (&Term::Next(then), _) => branches.push(Branch { later: terms.conjuncts(then), ..Branch::default() }),
            (Term::All(parts), _) => branches = self.all(parts)?,
            (Term::Any(parts), _) => {
                for &part in parts {
                    for branch in self.expand(part)?.iter() {
                        self.add(&mut branches, branch.clone())?;
                    }
                }
            }
            (&Term::Until(meanwhile, goal), _) => {
                let (waiting, mark) = (self.expand(meanwhile)?, self.mark(id)?);
                branches = self.expand(goal)?.to_vec();
                self.add_products(&mut branches, &waiting, &again(terms.unless(goal), mark))?;
            }
            (&Term::Release(end, kept), _) => {
                let (ending, keeping) = (self.expand(end)?, self.expand(kept)?);
                self.add_products(&mut branches, &keeping, &ending)?;
                self.add_products(&mut branches, &keeping, &again(terms.unless(end), 0))?;
            }
        }
        Ok(Rc::clone(self.expanded.entry(id).or_insert(branches.into())))
    }

    fn all(&mut self, parts: &[TermId]) -> Result<Vec<Branch>, String> {
        let mut branches = vec![Branch::default()];
        for &part in parts {
            let (so_far, ways) = (std::mem::take(&mut branches), self.expand(part)?);
            self.add_products(&mut branches, &so_far, &ways)?;
        }
        Ok(branches)
    }

    fn add_products(&mut self, branches: &mut Vec<Branch>, left: &[Branch], right: &[Branch]) -> Result<(), String> {
        self.work += left.len() * right.len();
        let mut products = left.iter().flat_map(|a| right.iter().filter_map(move |b| a.and(b)));
        products.try_for_each(|product| self.add(branches, product))
    }

    /// Keeps only the branches that no other makes needless.
    fn add(&mut self, branches: &mut Vec<Branch>, branch: Branch) -> Result<(), String> {
        // Making a branch takes about as long as this many comparisons.
        self.work += 32 + 2 * branches.len();
        if !branches.iter().any(|known| known.asks_no_more_than(&branch)) {
            branches.retain(|known| !branch.asks_no_more_than(known));
            branches.push(branch);
        }
        if branches.len() > MAX_BRANCHES {
            Err(format!("needs an automaton with more than {MAX_BRANCHES} edges from one state"))
        } else if self.work > MAX_WORK {
            Err("needs an automaton with too many edges to build".into())
        } else {
            Ok(())
        }
    }

    fn mark(&mut self, promise: TermId) -> Result<u32, String> {
        let mark = 1u32.checked_shl(self.promises.len() as u32);
        self.promises.push(promise);
        mark.ok_or_else(|| format!("needs an automaton of more than {} acceptance sets", u32::BITS))
    }

    /// Drops each term that the expansion of another expands anyway, as that of `[]a` does `a`.
    fn without_implied(&self, mut set: Vec<TermId>) -> Vec<TermId> {
        let kept = |&id: &TermId| match *self.terms.get(id) {
            Term::Release(_, kept) => self.terms.conjuncts(kept),
            _ => Vec::new(),
        };
        let implied: Vec<_> = set.iter().flat_map(kept).collect();
        set.retain(|term| !implied.contains(term));
        set
    }
}
