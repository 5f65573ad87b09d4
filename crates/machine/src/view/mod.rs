//! Decodes a stopped machine into a snapshot, and the frame tables into a layout.

mod frame;
mod heap;
mod layout;

use uplevel_hir::{RoutineId, TypeId};
use uplevel_lir::{FunctionId, HEADER_BYTES, Header, Type};
use uplevel_lower::scalar_type;
use uplevel_runtime::Address;
use uplevel_snapshot::{self as snapshot, Cell, Event, Frame, Inspect, Reader, Snapshot};
use uplevel_storage::{Globals, Part, WORD};

use crate::code::{Code, Point};
use crate::execute::{Machine, State};
use crate::registers::Register;
use crate::stack::{Spot, Walk};
use frame::{Found, Gathered};

/// So many of the oldest frames are kept, and as many of the newest.
const KEPT_FRAMES: u64 = 10_000;

/// A pointer's type and what it holds.
type TypedPointer = (TypeId, Address);

impl Inspect for State<'_> {
    fn bits(&self, address: u64, bytes: u64) -> Option<u64> {
        let read = self.memory.read(address, bytes).ok().filter(|_| self.memory.is_set(address, bytes))?;
        Some(read.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    fn shown(&self, address: u64) -> Option<u64> {
        self.code.map.shown(address)
    }

    fn routine_at(&self, code: u64) -> Option<(&str, u64)> {
        let pc = self.code.pc_of(code)?;
        Some((&self.code.compiled.ir().functions[self.code.function_at(pc)].name, pc.into()))
    }

    fn elements(&self, object: u64) -> Option<(u64, u64)> {
        let length = Header(self.bits(object, HEADER_BYTES)?).length();
        Some((object + HEADER_BYTES, length))
    }
}

pub(crate) struct View<'v, 'a> {
    machine: &'v Machine<'a>,
    state: &'v State<'a>,
    code: &'a Code<'a>,
    /// Where the newest activation stands.
    point: &'a Point,
    reader: Reader<'v>,
}

impl<'v, 'a> View<'v, 'a> {
    pub(crate) fn new(machine: &'v Machine<'a>, point: &'a Point) -> Self {
        let (state, code) = (&machine.state, machine.state.code);
        let compiled = code.compiled;
        let reader = Reader {
            program: compiled.tree,
            layouts: &compiled.plan.layouts,
            file: compiled.sources.main(),
            addressing: compiled.addressing(),
            memory: state,
            bounds: &[],
        };
        View { machine, state, code, point, reader }
    }

    /// The values of the newest activation's parameters.
    pub(crate) fn arguments(&self) -> Vec<String> {
        let mut walk = Walk::new(self.state, self.point);
        let activation = walk.next(self.state).expect("there is a newest activation");
        let parameters = self.code.compiled.ir().functions[activation.function].parameters.iter().copied();
        self.argument_values(&Found::new(self.code, &walk, activation, parameters, self.top()))
    }

    fn top(&self) -> Address {
        self.state.registers[Register::TOP.index()]
    }

    /// Without the program's output.
    pub(crate) fn snapshot(&self, moment: String, event: Option<Event>) -> Snapshot {
        let compiled = self.code.compiled;
        let (roots, depth) = self.roots_and_depth();
        let mut found = self.kept_activations(depth);
        let main = found.pop_if(|(_, oldest)| oldest.activation.function == FunctionId::MAIN);
        let calls = depth - u64::from(main.is_some());

        // Each older frame is decoded before the newer ones, in whose cells its registers are saved.
        let mut gathered = Gathered::default();
        let main = main.map(|(_, main)| self.frame(&main, 0, &mut gathered));
        let frames: Vec<Frame> =
            found.iter().rev().map(|(age, found)| self.frame(found, calls - age, &mut gathered)).collect();
        let (globals, main_cells) = main.map(|main| (main.variables, main.cells)).unwrap_or_default();
        let in_statics =
            |cell: &Cell| self.state.shown(self.code.map.shared.start).is_some_and(|end| cell.address < end);
        let (static_cells, main_cells) = main_cells.into_iter().partition(in_statics);

        let (heap, omitted_blocks) = self.heap(roots, gathered.pointers);
        let [base, top] =
            [self.code.map.stack_base(), self.top()].map(|end| self.state.shown(end).unwrap_or(0));
        // Inside the library, the place is that of the call that led there.
        let mut sites = found.iter().map(|(_, found)| found.activation.point.site);
        let site = sites.find(|&site| !compiled.is_in_library(site)).unwrap_or(self.point.site);
        let (file, line) = (compiled.sources.file_of(compiled.ir().sites[site].span), compiled.line(site));
        Snapshot {
            step: self.machine.steps(),
            file: file.name().to_owned(),
            line,
            source: file.line_text(line).to_owned(),
            moment,
            organisation: compiled.organisation().name.clone(),
            addressing: compiled.addressing(),
            registers: self.registers(),
            stack: base.min(top)..base.max(top),
            code: self.routines(),
            globals,
            static_cells,
            main_cells,
            omitted_frames: calls - frames.len() as u64,
            frames,
            heap,
            omitted_blocks,
            result: if let Some(Event::Returning(routine)) = event { self.result(routine) } else { None },
            output: String::new(),
        }
    }

    fn routines(&self) -> Vec<snapshot::Routine> {
        let starts = self.code.entries.values().map(|&entry| u64::from(entry));
        let ends = starts.clone().skip(1).chain([self.code.instructions.len() as u64]);
        let functions = self.code.compiled.ir().functions.values().zip(starts.zip(ends));
        functions
            .map(|(function, (address, end))| snapshot::Routine {
                name: function.name.clone(),
                address,
                size: end - address,
            })
            .collect()
    }

    /// The references that the program can still use, and the number of activations.
    fn roots_and_depth(&self) -> (Vec<Address>, u64) {
        let (mut roots, mut depth) = (Vec::new(), 0);
        let mut walk = Walk::new(self.state, self.point);
        while let Some(activation) = walk.next(self.state) {
            roots.extend(walk.roots(self.code, activation).map(|root| root.read(self.state, Type::Ref).0));
            depth += 1;
        }
        (roots, depth)
    }

    /// The newest first, each with the number of activations that are newer.
    fn kept_activations(&self, depth: u64) -> Vec<(u64, Found<'a>)> {
        let program = self.code.compiled.ir();
        let mut kept = Vec::new();
        let mut walk = Walk::new(self.state, self.point);
        let mut end = self.top();
        for age in 0..depth {
            let activation = walk.next(self.state).expect("the first walk came this far");
            if age < KEPT_FRAMES || depth - age <= KEPT_FRAMES + 1 {
                let mut in_scope: Vec<_> =
                    program.locals(program.sites[activation.point.site].scope).collect();
                in_scope.reverse();
                kept.push((age, Found::new(self.code, &walk, activation, in_scope.into_iter(), end)));
            }
            end = activation.start(self.code);
        }
        kept
    }

    fn link(&self, function: FunctionId, frame: Address, part: Part) -> Option<Address> {
        self.state.bits(frame.wrapping_add_signed(self.code.frames[function].layout.offset_of(part)?), WORD)
    }

    fn registers(&self) -> Vec<snapshot::Register> {
        let (code, compiled) = (self.code, self.code.compiled);
        let organisation = compiled.organisation();
        let has_statics = organisation.memory.globals == Globals::MainFrame || compiled.plan.static_bytes > 0;
        let pointers =
            has_statics.then_some(Register::STATIC_BASE).into_iter().chain([Register::FRAME, Register::TOP]);
        let mut registers: Vec<(String, Address)> = pointers
            .map(|register| (code.register_name(register), self.state.registers[register.index()]))
            .collect();

        // The outer frames are not stored in registers, but found along the static links as they are needed.
        if let Some(prefix) = &organisation.registers.outer_frames {
            let mut routine = compiled.lowered.routines[compiled.ir().sites[self.point.site].function];
            let mut frame = Some(self.state.registers[Register::FRAME.index()]);
            for hops in 1..compiled.plan.routines[routine].level.0 {
                let function = compiled.lowered.functions[routine];
                frame = frame
                    .zip(function)
                    .and_then(|(frame, function)| self.link(function, frame, Part::StaticLink));
                registers.extend(frame.map(|frame| (format!("{prefix}{hops}"), frame)));
                routine = compiled.tree.routines[routine].parent.unwrap_or(RoutineId::MAIN);
            }
        }
        if self.state.heap_bytes > 0 {
            let base = code.map.heap_base();
            let top = base.wrapping_add_signed(-code.map.growth.along(self.state.heap_bytes as i64));
            registers.extend(organisation.registers.heap_base.clone().map(|name| (name, base)));
            registers.extend(organisation.registers.heap_top.clone().map(|name| (name, top)));
        }
        let shown = |(name, address)| Some(snapshot::Register { name, address: self.state.shown(address)? });
        registers.into_iter().filter_map(shown).collect()
    }

    fn result(&self, routine: RoutineId) -> Option<String> {
        let tree = self.code.compiled.tree;
        let ty = tree.routines[routine].signature.result;
        let bits = Spot::Register(Register::RESULT).bits(self.state, Type::I64);
        match scalar_type(&tree.types[ty]) {
            Some(_) => Some(self.reader.scalar(bits, ty).0),
            None => Some(self.reader.text(self.reader.value(bits.filter(|_| ty != TypeId::UNIT)?, ty))),
        }
    }
}
