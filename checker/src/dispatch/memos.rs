//! One thread's memo tables, and which of them serve each site.

use super::memo::{Lanes, MOST_MEMBERS, Memo};
use crate::base::{Column, FastPath};
use crate::program::{Picked, Program, Site};

/// The instances of a rule share tables only if it has more than this. The tables of fewer stay in the cache anyway.
const FEW_INSTANCES: usize = 16;

/// The position of a table, and a site's number among its members.
type Membership = (usize, usize);
/// Those of a site in the table of its guard, and in that of all of it.
type Memberships = [Option<Membership>; 2];
/// What a table's key is made of, and what its answers change unless it is of a guard.
type Shape = (Vec<u64>, Option<Vec<u64>>);

pub(super) struct Memos {
    tables: Vec<Memo>,
    /// By the number of each site, once it has been run.
    memberships: Vec<Option<Memberships>>,
    /// The words by which the tables may still grow.
    room: usize,
}

impl Memos {
    pub(super) fn new(room: usize) -> Self {
        Memos { tables: Vec::new(), memberships: Vec::new(), room }
    }

    pub(super) fn of(&mut self, program: &dyn Program, site: Site) -> Memberships {
        let number = program.outline().site_number(site);
        match self.memberships.get(number).copied().flatten() {
            None => self.add_tables(program, &neighbours(program, site)),
            Some([_, Some((table, _))]) if self.tables[table].is_sparse() => self.split(table, program, site),
            Some(_) => {}
        }
        self.memberships[number].expect("a site is among its neighbours")
    }

    /// Gives each member of a site's table one of its own.
    #[cold]
    fn split(&mut self, shared: usize, program: &dyn Program, site: Site) {
        let (first, tables) = (self.tables.len(), self.tables[shared].split(&mut self.room));
        self.tables.extend(tables);
        FastPath::SplitMemo.note();
        for neighbour in neighbours(program, site) {
            let memberships = self.memberships[program.outline().site_number(neighbour)].iter_mut().flatten();
            for (table, member) in memberships.flatten().filter(|(table, _)| *table == shared) {
                (*table, *member) = (first + *member, 0);
            }
        }
    }

    /// Gives some sites their tables, one for all that have the same shape.
    #[cold]
    fn add_tables(&mut self, program: &dyn Program, sites: &[Site]) {
        let (first, mut shared) = (self.tables.len(), Vec::<(Shape, usize)>::new());
        for &site in sites {
            let mut join = |shape: Shape| {
                let table = shared.iter().position(|(known, _)| *known == shape).unwrap_or_else(|| {
                    shared.push((shape, 0));
                    shared.len() - 1
                });
                shared[table].1 += 1;
                (first + table, shared[table].1 - 1)
            };
            let number = program.outline().site_number(site);
            self.memberships.resize(self.memberships.len().max(number + 1), None);
            self.memberships[number] = Some(shapes(program, site).map(|shape| shape.map(&mut join)));
        }
        let table = |((read, written), members): (Shape, usize)| Memo::new(&read, written.as_deref(), members);
        self.tables.extend(shared.into_iter().map(table));
    }

    /// Whether a site is known to be disabled or false in every state.
    pub(super) fn is_always_no(&self, memberships: Memberships) -> bool {
        memberships.into_iter().flatten().any(|(table, member)| self.tables[table].is_always_no(member))
    }

    /// Answers the open lanes from the tables, and else by `run`. Returns in how many lanes that was needed.
    pub(super) fn answer(
        &mut self,
        memberships: Memberships,
        run: impl FnOnce(Picked<'_>),
        mut open: Lanes,
        from: &[Column],
        to: &mut [Column],
        marks: &mut Column,
    ) -> usize {
        let mut unanswered = [None, None];
        for (membership, unanswered) in memberships.into_iter().zip(&mut unanswered) {
            if let Some((table, member)) = membership.filter(|_| !open.list().is_empty())
                && self.tables[table].is_worth_asking(member, open.list())
            {
                open = self.tables[table].look_up(member, Picked { lanes: open.list(), from, to, marks });
                *unanswered = Some((table, member, open.clone()));
            }
        }
        if !open.list().is_empty() {
            run(Picked { lanes: open.list(), from, to, marks });
        }
        for (table, member, lanes) in unanswered.iter().flatten().filter(|(.., lanes)| !lanes.list().is_empty()) {
            self.tables[*table].store(*member, Picked { lanes: lanes.list(), from, to, marks }, &mut self.room);
        }
        open.list().len()
    }
}

/// The sites that may share a table with this one, which is among them.
fn neighbours(program: &dyn Program, site: Site) -> Vec<Site> {
    let (Site::Instance(instance), outline) = (site, program.outline()) else { return vec![site] };
    let all = &outline.rules[outline.rule_number(instance)].instances;
    let members = if all.len() > FEW_INSTANCES { MOST_MEMBERS } else { 1 };
    let first = instance - (instance - all.start) % members;
    (first..all.end.min(first + members)).map(Site::Instance).collect()
}

/// A table is no use if its key is the whole state, or for a guard if the body reads no more.
fn shapes(program: &dyn Program, site: Site) -> [Option<Shape>; 2] {
    let footprint = program.plain_footprint(site).expect("only a program with plain footprints is run this way");
    let (guard, touched) = (footprint.guard(), footprint.touched());
    let is_part = footprint.bits().len() < program.outline().bits;
    [
        (guard != touched).then(|| (guard.to_vec(), None)),
        is_part.then(|| (touched.to_vec(), Some(footprint.written().to_vec()))),
    ]
}
