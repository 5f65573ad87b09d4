//! Decodes a stopped machine into a snapshot, and the frame tables into a layout.

mod control;
mod frame;
mod heap;
mod layout;
mod registers;
mod sequence;
mod variables;

use uplevel_hir::TypeId;
use uplevel_lir::{FunctionId, HEADER_BYTES, Local, Passed, Type};
use uplevel_lower::scalar_type;
use uplevel_runtime::{Address, Object};
use uplevel_snapshot::{self as snapshot, Cell, Event, Extras, Frame, Inspect, Reader, Snapshot};
use uplevel_storage::{Part, WORD};

use crate::backend::analysis::live_before;
use crate::code::{Code, Point};
use crate::execute::{Machine, State};
use crate::registers::Register;
use crate::sequence::Step;
use crate::stack::{Activation, Spot, Walk};
use frame::{Found, Gathered};
use heap::HeapSource;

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
        Some((&self.code.compiled.ir().functions[self.code.function_at(pc)].name, self.code.shown_code(pc)))
    }

    fn elements(&self, object: u64) -> Option<(u64, u64)> {
        let object = Object::or_copy(&self.code.compiled.ir().shapes, self, object).ok()?;
        Some((object.address + HEADER_BYTES, object.header.length()))
    }
}

pub(crate) struct View<'v, 'a> {
    steps: u64,
    heap: HeapSource<'v>,
    state: &'v State<'a>,
    code: &'a Code<'a>,
    /// Not yet started.
    walk: Walk<'a>,
    /// Whether the machine was stopped by a count of steps, and so may hold temporaries in its registers.
    is_inside_statement: bool,
    /// The function whose result is in its register.
    returning: Option<FunctionId>,
    reader: Reader<'v>,
    /// Whether a reference with no further use is shown as it last was, which is safe while nothing has been freed.
    pub shows_dead: bool,
    /// Whether only a picture is wanted, so that what it would fold away need not be decoded.
    pub is_for_picture: bool,
}

impl<'v, 'a> View<'v, 'a> {
    /// At an event, or at the instruction that stopped the run.
    pub(crate) fn new(machine: &'v Machine<'a>, point: &'a Point, event: Option<Event>) -> Self {
        let view = View::of(machine, Walk::new(&machine.state, point));
        let is_returning = matches!(event, Some(Event::Returning(_)));
        View { returning: is_returning.then_some(view.walk.newest().function), ..view }
    }

    pub(crate) fn before_any_instruction(machine: &'v Machine<'a>) -> Self {
        let view = View::of(machine, Walk::from_any_instruction(&machine.state));
        let (code, pc) = (view.code, view.state.pc);
        let returning = match code.steps[pc as usize] {
            Some(next) if (Step::RestoreDisplay..=Step::Return).contains(&next) => Some(code.function_at(pc)),
            Some(next) if (Step::TakeResult..=Step::KeepResult).contains(&next) => {
                code.named_callee(code.point_at(pc))
            }
            _ => None,
        };
        View { is_inside_statement: true, returning, ..view }
    }

    fn of(machine: &'v Machine<'a>, walk: Walk<'a>) -> Self {
        View::of_parts(&machine.state, walk, machine.steps(), HeapSource::Runtime(&machine.runtime))
    }

    fn of_parts(state: &'v State<'a>, walk: Walk<'a>, steps: u64, heap: HeapSource<'v>) -> Self {
        let (code, compiled) = (state.code, state.code.compiled);
        let reader = Reader {
            program: compiled.tree,
            layouts: &compiled.plan.layouts,
            file: compiled.sources.main(),
            addressing: compiled.addressing(),
            memory: state,
            bounds: &[],
        };
        View {
            steps,
            heap,
            state,
            code,
            walk,
            is_inside_statement: false,
            shows_dead: false,
            is_for_picture: false,
            returning: None,
            reader,
        }
    }

    /// The values of the newest activation's parameters.
    pub(crate) fn arguments(&self) -> Vec<String> {
        let activation = self.walk.newest();
        let parameters = self.code.compiled.ir().functions[activation.function].parameters.iter().copied();
        self.argument_values(&Found::new(self.code, &self.walk, activation, parameters, self.top()))
    }

    fn top(&self) -> Address {
        self.state.registers[Register::TOP.index()]
    }

    /// Without the program's output.
    pub(crate) fn snapshot(&self, moment: String) -> Snapshot {
        let compiled = self.code.compiled;
        let (roots, depth) = self.roots_and_depth();
        let mut found = self.kept_activations(depth);
        let main = found.pop_if(|(_, oldest)| oldest.activation.function == FunctionId::MAIN);
        let calls = depth - u64::from(main.is_some());

        // Each older frame is decoded before the newer ones, in whose cells its registers are saved.
        let mut gathered = Gathered::default();
        let main = main.map(|(_, main)| self.frame(&main, 0, &mut gathered));
        let mut frames: Vec<Frame> =
            found.iter().rev().map(|(age, found)| self.frame(found, calls - age, &mut gathered)).collect();
        let (globals, main_cells) = main.map(|main| (main.variables, main.cells)).unwrap_or_default();
        let statics =
            [self.code.map.statics.start, self.code.map.statics.end].map(|end| self.state.shown(end));
        let in_statics = |cell: &Cell| (statics[0]..statics[1]).contains(&Some(cell.address));
        let (static_cells, mut main_cells): (_, Vec<Cell>) = main_cells.into_iter().partition(in_statics);
        let newest = self.walk.newest();
        let extras = Extras {
            instruction: None,
            unset_use: self.state.unset_use.map(|span| compiled.sources.locate(span).line),
            display: self.display(&frames),
            register_file: self.register_file(newest, std::mem::take(&mut gathered.registers)),
            dope_vectors: gathered.dope_vectors.drain(..).rev().collect(),
            idle_frames: compiled.plan.has_static_frames().then(|| self.idle_frames(&found)),
        };

        let heap = self.heap(roots, gathered.pointers);
        let top = if compiled.plan.has_static_frames() { self.top() } else { self.edge_of_newest(newest) };
        let [base, top] = [self.code.map.stack_base(), top].map(|end| self.state.shown(end).unwrap_or(0));
        let stack = base.min(top)..base.max(top);
        // Between two instructions, the newest frame may not yet have room for all that it will hold, or no longer.
        if self.is_inside_statement && !compiled.plan.has_static_frames() {
            frames
                .last_mut()
                .map_or(&mut main_cells, |newest| &mut newest.cells)
                .retain(|cell| stack.contains(&cell.address));
        }
        // Inside the library, the place is that of the call that led there.
        let started = found.iter().filter(|(_, found)| found.activation.has_done(Step::Jump));
        let mut sites = started.map(|(_, found)| found.activation.point.site);
        let site = sites
            .find(|&site| !compiled.is_in_library(site))
            .unwrap_or(self.code.point_at(self.state.pc).site);
        let (file, line) = (compiled.sources.file_of(compiled.ir().sites[site].span), compiled.line(site));
        Snapshot {
            step: self.steps,
            file: file.name().to_owned(),
            line,
            source: file.line_text(line).to_owned(),
            moment,
            organisation: compiled.organisation().name.clone(),
            addressing: compiled.addressing(),
            registers: self.pointer_registers(newest),
            stack,
            code: self.routines(),
            globals,
            static_cells,
            main_cells,
            omitted_frames: calls - frames.len() as u64,
            frames,
            extras,
            heap,
            result: self.result(),
            output: String::new(),
        }
    }

    fn routines(&self) -> Vec<snapshot::Routine> {
        let starts = self.code.entries.values().map(|&entry| self.code.shown_code(entry));
        let ends = starts.clone().skip(1).chain([self.code.shown_code(self.code.instructions.len() as u32)]);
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
        let mut walk = self.walk.clone();
        while let Some(activation) = walk.next(self.state) {
            roots.extend(walk.roots(self.code, activation).map(|root| root.read(self.state, Type::Ref).0));
            depth += 1;
        }
        let functions = &self.code.compiled.ir().functions;
        if self.returning.is_some_and(|id| functions[id].signature.result == Some(Passed::Scalar(Type::Ref)))
        {
            roots.push(self.state.registers[Register::RESULT.index()]);
        }
        (roots, depth)
    }

    /// The top of the stack, but past a dynamic link that lies beyond it.
    fn edge_of_newest(&self, newest: Activation) -> Address {
        let link = self.code.frames[newest.function].layout.heights(Part::DynamicLink);
        let is_in_use =
            newest.midway.is_some_and(|next| Step::DynamicLink < next && next <= Step::RestoreFrame);
        let edges = link.filter(|_| is_in_use).map(|link| newest.at_height(self.code, link.end)).into_iter();
        edges.chain([self.top()]).max_by_key(|&edge| self.code.map.growth.along(edge as i64)).unwrap_or(0)
    }

    fn idle_frames(&self, active: &[(u64, Found)]) -> Vec<Frame> {
        let code = self.code;
        let functions =
            code.compiled.ir().functions.iter().skip(1).filter(|(_, function)| !function.is_library);
        let idle =
            functions.filter(|&(id, _)| active.iter().all(|(_, found)| found.activation.function != id));
        let decode = |function: FunctionId| {
            let (point, frame) = (code.point_at(code.entries[function]), code.static_frame(function)?);
            let activation = Activation { function, point, frame, is_waiting: false, midway: None };
            let found = Found::in_static_frame(code, &self.walk, activation, Vec::new());
            Some(self.frame(&found, 0, &mut Gathered::default()))
        };
        idle.filter_map(|(function, _)| decode(function)).collect()
    }

    /// The newest first, each with the number of activations that are newer.
    fn kept_activations(&self, depth: u64) -> Vec<(u64, Found<'a>)> {
        let program = self.code.compiled.ir();
        let mut kept = Vec::new();
        let mut walk = self.walk.clone();
        let mut end = self.edge_of_newest(walk.newest());
        for age in 0..depth {
            let activation = walk.next(self.state).expect("the first walk came this far");
            if age < KEPT_FRAMES || depth - age <= KEPT_FRAMES + 1 {
                let mut in_scope: Vec<_> =
                    program.locals(program.sites[activation.point.site].scope).collect();
                in_scope.reverse();
                let function = &program.functions[activation.function];
                let is_running = age == 0 && activation.midway.is_none() && !activation.is_waiting;
                let live = if is_running {
                    live_before(
                        function,
                        &self.code.frames[activation.function].liveness,
                        activation.point.number as usize,
                    )
                } else {
                    activation.point.pending.iter().copied().collect()
                };
                let variables = &self.code.frames[activation.function].variables;
                let temporaries =
                    live.iter().filter(|&&reg| variables[reg].is_none()).map(|&reg| Local::Reg(reg));
                let temporaries = temporaries
                    .filter(|&reg| !function.parameters.contains(&reg) && function.environment != Some(reg));
                in_scope.extend(temporaries.filter(|_| !is_running || self.is_inside_statement));
                let found = match self.code.compiled.plan.has_static_frames() {
                    true => Found::in_static_frame(self.code, &walk, activation, in_scope),
                    false => Found::new(self.code, &walk, activation, in_scope.into_iter(), end),
                };
                kept.push((age, Found { live, ..found }));
            }
            end = activation.start(self.code);
        }
        kept
    }

    fn link(&self, function: FunctionId, frame: Address, part: Part) -> Option<Address> {
        self.state.bits(frame.wrapping_add_signed(self.code.frames[function].layout.offset_of(part)?), WORD)
    }

    pub(crate) fn result(&self) -> Option<String> {
        let (tree, routine) = (self.code.compiled.tree, self.code.compiled.lowered.routines[self.returning?]);
        let ty = tree.routines[routine].signature.result;
        let bits = Spot::Register(Register::RESULT).bits(self.state, Type::I64);
        match scalar_type(&tree.types[ty]) {
            Some(_) => Some(self.reader.scalar(bits, ty).0),
            None => Some(self.reader.text(self.reader.value(bits.filter(|_| ty != TypeId::UNIT)?, ty))),
        }
    }
}
