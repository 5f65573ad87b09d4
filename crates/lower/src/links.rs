//! The link strategy as operations: finding the frame of an enclosing routine.

use uplevel_hir::RoutineId;
use uplevel_lir::{Base, Frame, Local, Op, Operand, Reg, SlotId, Type};
use uplevel_storage::Links;

use crate::builder::Builder;

impl Builder<'_, '_> {
    /// The frame of `outer`, which is this routine or encloses it.
    pub(crate) fn frame_of(&mut self, outer: RoutineId) -> Reg {
        if outer == RoutineId::MAIN || outer == self.routine {
            let frame = if outer == RoutineId::MAIN { Frame::Main } else { Frame::Own };
            return self.define(Type::Ptr, |to| Op::FrameOf { to, frame });
        }
        let mut frame =
            match self.function.environment.expect("the plan gives a link to a routine that needs one") {
                Local::Reg(link) => link,
                Local::Slot(link) => self.load(Type::Ptr, Base::Slot(link).into()),
            };
        let parent = |routine: RoutineId| self.program.routines[routine].parent;
        let passed_through = std::iter::successors(parent(self.routine), |&routine| parent(routine));
        for routine in passed_through.take_while(|&routine| routine != outer).collect::<Vec<_>>() {
            let link = self.module.link_slot(routine);
            frame = self.load(Type::Ptr, Base::Outer(frame, link).into());
        }
        frame
    }

    /// How this routine reaches a slot that `owner` declares.
    pub(crate) fn reach(&mut self, owner: RoutineId, slot: SlotId) -> Base {
        if owner == self.routine || owner == RoutineId::MAIN {
            Base::Slot(slot)
        } else {
            Base::Outer(self.frame_of(owner), slot)
        }
    }

    /// What a call of `callee` hands it as its static link.
    pub(crate) fn environment_for(&mut self, callee: RoutineId) -> Option<Operand> {
        let parent = self.program.routines[callee].parent.unwrap_or(RoutineId::MAIN);
        self.plan.routines[callee].has_link.then(|| Operand::Reg(self.frame_of(parent)))
    }

    pub(crate) fn values_have_environments(&self) -> bool {
        self.plan.organisation.strategy.links != Links::None
    }
}
