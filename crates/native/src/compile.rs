//! Compiles each function by Cranelift, on several threads where there is enough to share.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::ExternalName;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedRelocTarget};
use cranelift_frontend::FunctionBuilderContext;
use uplevel_lir::{Collecting, FunctionId, Program, SiteId};

use crate::frames::SlotPlaces;
use crate::image::{Image, Piece, Reference, StackMap};
use crate::translate::{Symbol, translate};

/// Each thread must have so many instructions to compile to be worth starting.
const INSTRUCTIONS_FOR_A_THREAD: usize = 1500;

/// The processors that the code must run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    ThisMachine,
    /// Any of level x86-64-v2, which is all those made since about 2010.
    AnyMachine,
}

/// The program must have been through the optimiser.
pub fn compile(program: &Program, target: Target) -> Image {
    let slots = SlotPlaces::new(program);
    let pieces = Compiler::new(program, &slots, target, false).all();
    Image::link(program, slots, pieces)
}

/// The machine code as text.
pub fn listing(program: &Program, target: Target) -> String {
    let pieces = Compiler::new(program, &SlotPlaces::new(program), target, true).all();
    let listed = |piece: Piece| {
        format!("{} \"{}\":\n{}\n", piece.function, program.functions[piece.function].name, piece.listing)
    };
    pieces.into_iter().map(listed).collect()
}

type LazyIsa = LazyLock<OwnedTargetIsa, Box<dyn Fn() -> OwnedTargetIsa + Send>>;

struct Compiler<'a> {
    program: &'a Program,
    slots: &'a SlotPlaces,
    collecting: Collecting,
    careful: LazyIsa,
    quick: LazyIsa,
    wants_listing: bool,
}

impl<'a> Compiler<'a> {
    fn new(program: &'a Program, slots: &'a SlotPlaces, target: Target, wants_listing: bool) -> Self {
        let [careful, quick] = [false, true].map(|quick| LazyIsa::new(Box::new(move || isa(target, quick))));
        Compiler { program, slots, collecting: Collecting::new(program), careful, quick, wants_listing }
    }

    /// In the order of the functions, however the work was shared.
    fn all(&self) -> Vec<Piece> {
        let functions = self.program.functions.iter().filter(|(_, function)| !function.blocks.is_empty());
        let mut queue: Vec<(usize, FunctionId)> =
            functions.map(|(id, function)| (function.ops().count(), id)).collect();
        queue.sort_unstable_by(|a, b| b.cmp(a));
        let next = AtomicUsize::new(0);
        let work = || {
            let (mut context, mut builder_context) = (Context::new(), FunctionBuilderContext::new());
            let turns = std::iter::from_fn(|| queue.get(next.fetch_add(1, Ordering::Relaxed)));
            turns
                .map(|&(_, id)| self.function(id, &mut context, &mut builder_context))
                .collect::<Vec<Piece>>()
        };
        let threads = match queue.iter().map(|&(size, _)| size).sum::<usize>() / INSTRUCTIONS_FOR_A_THREAD {
            0 | 1 => 1,
            wanted => thread::available_parallelism().map_or(1, usize::from).min(wanted),
        };
        let mut pieces = thread::scope(|scope| {
            // Where no more threads can be had, those that there are do it all.
            let helpers: Vec<_> =
                (1..threads).filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
            let mut pieces = work();
            pieces.extend(
                helpers.into_iter().flat_map(|helper| helper.join().expect("compiling does not panic")),
            );
            pieces
        });
        pieces.sort_unstable_by_key(|piece| piece.function);
        pieces
    }

    fn function(
        &self,
        id: FunctionId,
        context: &mut Context,
        builder_context: &mut FunctionBuilderContext,
    ) -> Piece {
        let function = &self.program.functions[id];
        let isa = if function.is_hurried { &**self.quick } else { &**self.careful };
        context.clear();
        context.set_disasm(self.wants_listing);
        translate(
            self.program,
            self.slots,
            &self.collecting,
            id,
            &mut context.func,
            builder_context,
            isa.frontend_config(),
        );
        if let Err(error) = context.compile(isa, &mut ControlPlane::default()) {
            panic!("cannot compile `{}`: {:?}", function.name, error.inner);
        }
        piece(id, context)
    }
}

/// With `quick` it compiles more than twice as fast, into slower code.
fn isa(target: Target, quick: bool) -> OwnedTargetIsa {
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", if quick { "none" } else { "speed" }),
        ("regalloc_algorithm", if quick { "single_pass" } else { "backtracking" }),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let mut isa = cranelift_native::builder_with_options(target == Target::ThisMachine)
        .expect("Cranelift supports x86-64");
    if target == Target::AnyMachine {
        isa.enable("x86-64-v2").expect("Cranelift has this preset");
    }
    isa.finish(settings::Flags::new(flags)).expect("the settings suit the processor")
}

fn piece(function: FunctionId, context: &mut Context) -> Piece {
    let compiled = context.take_compiled_code().expect("the function was compiled");
    let buffer = &compiled.buffer;
    let references = buffer.relocs().iter().map(|reloc| {
        assert!(
            matches!(reloc.kind, Reloc::X86PCRel4 | Reloc::X86CallPCRel4),
            "all symbols are near: {reloc:?}"
        );
        let (target, offset) = match &reloc.target {
            FinalizedRelocTarget::ExternalName(ExternalName::User(name)) => {
                (Symbol::named(&context.func.params.user_named_funcs()[*name]), 0)
            }
            FinalizedRelocTarget::Func(offset) => (Symbol::Function(function), i64::from(*offset)),
            FinalizedRelocTarget::ExternalName(other) => unreachable!("the code calls no library: {other:?}"),
        };
        Reference { at: reloc.offset, target, addend: reloc.addend + offset }
    });
    let located = buffer.get_srclocs_sorted().iter().filter(|code| !code.loc.is_default());
    let stack_maps = buffer.user_stack_maps().iter().map(|(return_address, frame_bytes, map)| StackMap {
        return_address: *return_address,
        offsets: map.entries().map(|(_, offset)| offset as i32 - *frame_bytes as i32).collect(),
    });
    let frame = buffer.frame_layout().expect("x86-64 frames have a layout");
    let area = context.func.sized_stack_slots.keys().next();
    Piece {
        function,
        code: buffer.data().to_vec(),
        references: references.collect(),
        sites: located.map(|code| (code.start..code.end, SiteId::from_u32(code.loc.bits()))).collect(),
        stack_maps: stack_maps.collect(),
        frame_bytes: u64::from(frame.frame_to_fp_offset),
        area_offset: area
            .map_or(0, |area| i64::from(frame.stackslots[area].offset) - i64::from(frame.frame_to_fp_offset)),
        listing: compiled.vcode.clone().unwrap_or_default(),
    }
}
