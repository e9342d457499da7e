//! One thread's way to answer lanes without lowered code: from memo tables where it can, and else by the method.

use super::memo::{Lanes, Memo};
use crate::base::{Column, Isa, LANES};
use crate::program::{FAULT, NO, Picked, Program, Site, Tally, Unpacked, YES};

/// How many lanes a plain method was asked for, and in how many of them it had to run.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    pub(super) asked: usize,
    pub(super) run: usize,
}

pub(super) struct Settler {
    pub(super) unpacked: Unpacked,
    /// For each site that has been run, the table of its guard and that of all of it.
    memos: Vec<Option<Box<[Option<Memo>; 2]>>>,
    /// The words by which the tables may still grow.
    room: usize,
}

impl Settler {
    pub(super) fn new(room: usize) -> Self {
        Settler { unpacked: Unpacked::default(), memos: Vec::new(), room }
    }

    /// Answers as `Program::fire` does. With an `Isa`, lowered code first decides the lanes that it can.
    pub(super) fn settle(
        &mut self,
        program: &dyn Program,
        (site, isa): (Site, Option<Isa>),
        (lanes, from): (usize, &[Column]),
        to: &mut [Column],
        marks: &mut Column,
    ) -> (Tally, Work) {
        let index = program.outline().site_number(site);
        if self.memos.len() <= index {
            self.memos.resize_with(index + 1, || None);
        }
        let memos = self.memos[index].get_or_insert_with(|| Box::new(memos(program, site)));
        if memos.iter().flatten().any(Memo::is_always_no) {
            marks.0[..lanes].fill(NO);
            to.iter_mut().zip(from).for_each(|(to, from)| to.0[..lanes].copy_from_slice(&from.0[..lanes]));
            return (Tally::default(), Work { asked: lanes, run: 0 });
        }
        match isa {
            Some(isa) => program.run_lowered(isa, site, lanes, from, to, marks),
            None => marks.0.fill(FAULT),
        }
        let mut open = Lanes::NONE;
        (0..=u8::MAX).zip(&marks.0[..lanes.min(LANES)]).for_each(|(lane, &mark)| open.push_if(lane, mark > YES));
        let mut work = Work { asked: open.list().len(), run: 0 };
        if work.asked > 0 {
            for (to, from) in to.iter_mut().zip(from) {
                open.list().iter().for_each(|&lane| to.0[usize::from(lane)] = from.0[usize::from(lane)]);
            }
            let run = |block: Picked<'_>| program.run_plain(site, &mut self.unpacked, block);
            work.run = answer(memos, &mut self.room, run, open, from, to, marks);
        }
        let count = |wanted| marks.0[..lanes].iter().filter(|&&mark| mark == wanted).count();
        (Tally { yes: count(YES), faulted: work.run > 0 && count(FAULT) > 0, escaped: 0 }, work)
    }
}

/// Answers the open lanes from the tables, and else by `run`. Returns in how many lanes that was needed.
fn answer(
    memos: &mut [Option<Memo>; 2],
    room: &mut usize,
    run: impl FnOnce(Picked<'_>),
    mut open: Lanes,
    from: &[Column],
    to: &mut [Column],
    marks: &mut Column,
) -> usize {
    let mut unanswered = [None, None];
    for (memo, unanswered) in memos.iter_mut().zip(&mut unanswered) {
        if let Some(memo) = memo.as_mut().filter(|_| !open.list().is_empty())
            && memo.is_worth_asking(open.list().len())
        {
            open = memo.look_up(Picked { lanes: open.list(), from, to, marks });
            *unanswered = Some((memo, open.clone()));
        }
    }
    if !open.list().is_empty() {
        run(Picked { lanes: open.list(), from, to, marks });
    }
    for (memo, lanes) in unanswered.iter_mut().flatten().filter(|(_, lanes)| !lanes.list().is_empty()) {
        memo.store(Picked { lanes: lanes.list(), from, to, marks }, room);
    }
    open.list().len()
}

/// A table is no use if its key is the whole state, or for a guard if the body reads no more.
fn memos(program: &dyn Program, site: Site) -> [Option<Memo>; 2] {
    let footprint = program.plain_footprint(site).expect("only a program with plain footprints is run this way");
    let (guard, touched) = (footprint.guard(), footprint.touched());
    let is_part = footprint.bits().len() < program.outline().bits;
    [(guard != touched).then(|| Memo::new(guard, None)), is_part.then(|| Memo::new(touched, Some(footprint.written())))]
}
