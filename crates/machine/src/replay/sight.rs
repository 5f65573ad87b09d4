//! What can be seen of a run at one step.

use uplevel_hir::RoutineId;
use uplevel_runtime::{Stream, Transcript};
use uplevel_snapshot::{Event, Snapshot};
use uplevel_source::Span;

use super::{Beyond, Progress, Timeline};
use crate::view::View;

#[derive(Clone, Debug)]
pub struct Sight {
    pub progress: Progress,
    /// It has no output; the transcript has.
    pub snapshot: Snapshot,
    /// What is about to run, unless that is part of the library.
    pub span: Option<Span>,
    /// The next instruction, as the listing numbers it.
    pub instruction: u64,
    pub transcript: Transcript,
}

impl Timeline<'_> {
    pub fn sight(&mut self, step: u64) -> Sight {
        let progress = self.seek(step);
        let (place, code, pc) = (self.place(), self.machine.state.code, self.machine.state.pc);
        let (compiled, mark) = (code.compiled, place.mark.filter(|_| !progress.is_over));
        let point = mark.map_or(code.point_at(pc), |mark| &code.points[mark.point]);
        let mut span =
            Some(compiled.ir().sites[point.site].span).filter(|_| !compiled.is_in_library(point.site));
        let caption = match (mark.map(|mark| mark.event), code.steps[pc as usize]) {
            _ if progress.is_over => self.last_caption.clone(),
            _ if self.frontier() == (progress.step, Beyond::Input) => {
                "the program waits for input".to_owned()
            }
            (Some(Event::Statement(statement)), _) => {
                span = Some(statement);
                format!("line {} is about to run", compiled.sources.locate(statement).line)
            }
            (Some(Event::Returning(RoutineId::MAIN)), _) => "the program is about to end".to_owned(),
            (Some(Event::Returning(routine)), _) => {
                format!("{} is about to return", compiled.tree.routines[routine].name)
            }
            (_, Some(next)) => format!("next, the {} {}", next.doer(), code.describe(next)),
            _ => "between two instructions".to_owned(),
        };
        let mut view = match mark.is_some() || progress.is_over {
            true => View::new(&self.machine, point, mark.map(|mark| mark.event)),
            false => View::before_any_instruction(&self.machine),
        };
        view.is_for_picture = true;
        let snapshot = view.snapshot(caption);
        let mut transcript = self.tape.transcript().clone();
        transcript.add(Some(Stream::Output), self.machine.runtime.unflushed_output());
        Sight { progress, snapshot, span, instruction: code.shown_code(pc), transcript }
    }

    /// The steps of the collection that the instruction before `step` made, if it made one.
    pub fn collection_before(&mut self, step: u64) -> Vec<Snapshot> {
        let after = self.seek(step);
        if !after.has_collected {
            return Vec::new();
        }
        self.seek(after.step - 1);
        self.machine.state.collection.number = after.collections;
        self.breaks.last_step = after.step;
        let _ = self.machine.advance(&mut self.tape, &self.breaks);
        let snapshots = std::mem::take(&mut self.machine.state.collection).snapshots;
        // A collector that is watched may take other ways, so its work is not kept.
        self.restore(after.step - 1);
        snapshots.into_iter().map(|snapshot| Snapshot { step: after.step, ..snapshot }).collect()
    }

    /// Every byte, shadow and register that the program has used, for telling whether two states are the same.
    pub fn raw_state(&mut self, step: u64) -> Vec<u8> {
        self.seek(step);
        let state = &mut self.machine.state;
        let (map, stack_bytes) = (&state.code.map, state.control.peak_stack + state.control.greatest_reach);
        let around = |base: u64, bytes: u64| base.saturating_sub(bytes)..(base + bytes).min(map.zones.end);
        let used = [
            map.workspace..map.zones.start,
            map.statics.clone(),
            around(map.stack_base(), stack_bytes),
            around(map.heap_base(), state.heap_bytes),
        ];
        let registers = &state.registers[..usize::from(crate::registers::FIRST_CONSTANT)];
        let mut bytes = bytemuck::cast_slice(registers).to_vec();
        for layer in state.memory.layers() {
            used.iter().for_each(|range| bytes.extend(&layer[range.start as usize..range.end as usize]));
        }
        bytes
    }
}
