//! The model's side: the lowered code that labels a task, on states of one word.

// The catalogue's copies of these are not optimised in a test.
#[path = "../../../protocols/src/wireless/block_ack.rs"]
mod block_ack;
#[path = "../../../protocols/src/wireless/rlc.rs"]
mod rlc;

use std::ops::Range;

use statepack::__private::{Column, LANES, Layout, Program, YES};
use statepack::{Isa, Model, Value};

use block_ack::BlockAck;
use rlc::Rlc;

/// What the model makes of one state.
#[derive(Clone, Default)]
pub struct Outcome {
    pub successors: Vec<u64>,
    pub holds: bool,
}

pub struct Packed {
    program: Box<dyn Program>,
    isa: Isa,
    instances: usize,
    checks: Range<usize>,
}

impl Packed {
    pub fn named(name: &str, property: &str) -> Self {
        let builders = [
            BlockAck::<6, 2, false>::program,
            Rlc::<4, 3, false>::program,
            Rlc::<4, 2, true>::program,
            Rlc::<4, 2, false>::program,
        ];
        let mut programs = builders.into_iter().map(|build| build().unwrap());
        let program = programs.find(|it| it.outline().name == name).expect("the model is listed here");
        let outline = program.outline();
        assert_eq!(outline.words(), 1);
        let instances = outline.rules.last().unwrap().instances.end;
        let checks = outline.properties.iter().find(|it| it.name == property).unwrap().checks.clone();
        Packed { program, isa: Isa::best(), instances, checks }
    }

    pub fn start(&self) -> u64 {
        let [state] = self.program.initial().unwrap().concat()[..] else { panic!("a task has one initial state") };
        state
    }

    /// Overwrites an outcome for each state of a block.
    pub fn run(&self, states: &[u64], outcomes: &mut [Outcome]) {
        let zeros = || Column([0; LANES]);
        let (mut from, mut to, mut marks) = ([zeros()], [zeros()], zeros());
        from[0].0[..states.len()].copy_from_slice(states);
        for outcome in &mut *outcomes {
            outcome.successors.clear();
            outcome.holds = true;
        }
        for instance in 0..self.instances {
            assert!(!self.program.fire(self.isa, instance, states.len(), &from, &mut to, &mut marks).faulted);
            for lane in (0..states.len()).filter(|&lane| marks.0[lane] == YES) {
                outcomes[lane].successors.push(to[0].0[lane]);
            }
        }
        for check in self.checks.clone() {
            assert!(!self.program.test(self.isa, check, states.len(), &from, &mut marks).faulted);
            outcomes.iter_mut().zip(&marks.0).for_each(|(outcome, &mark)| outcome.holds &= mark == YES);
        }
    }

    pub fn view(&self, state: u64) -> Value {
        self.program.view(&[state])
    }

    /// Each field's name, and a mask of its bits.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, u64)> {
        let layout = self.layout();
        let fields = layout.variants()[0].fields.iter().enumerate();
        fields.map(|(at, field)| (field.name, ((1 << field.layout.width(field.bounds)) - 1) << layout.offset(0, at)))
    }

    /// The first bit of the first queue.
    pub fn queue_offset(&self) -> u32 {
        let mut fields = self.layout().variants()[0].fields.iter();
        self.layout().offset(0, fields.position(|it| matches!(it.layout, Layout::Channel { .. })).unwrap()) as u32
    }

    fn layout(&self) -> &'static Layout {
        self.program.outline().layout.unwrap()
    }
}
