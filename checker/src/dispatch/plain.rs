//! One thread's way to answer lanes without lowered code: from memo tables where it can, and else by the method.

use super::memo::Lanes;
use super::memos::Memos;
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
    memos: Memos,
}

impl Settler {
    pub(super) fn new(room: usize) -> Self {
        Settler { unpacked: Unpacked::default(), memos: Memos::new(room) }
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
        let memberships = self.memos.of(program, site);
        if self.memos.is_always_no(memberships) {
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
            work.run = self.memos.answer(memberships, run, open, from, to, marks);
        }
        let count = |wanted| marks.0[..lanes].iter().filter(|&&mark| mark == wanted).count();
        (Tally { yes: count(YES), faulted: work.run > 0 && count(FAULT) > 0, escaped: 0 }, work)
    }
}
