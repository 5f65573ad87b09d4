//! Compiles each function, lays the code end to end and resolves the references between the pieces.

use std::cell::LazyCell;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::ExternalName;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedRelocTarget};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use cranelift_frontend::FunctionBuilderContext;
use uplevel_lir::{ConstantId, FunctionId, Program, SiteId};

use crate::frames::SlotPlaces;
use crate::image::{GATE_BYTES, GATE_JUMP, Image, StackMap};
use crate::roots::Collecting;
use crate::translate::{Symbol, translate};

/// Four bytes of the text that must hold the distance to a symbol.
struct Reference {
    at: usize,
    target: Symbol,
    addend: i64,
}

pub fn compile(program: &Program) -> Image<'_> {
    let mut text = GATE_JUMP.to_vec();
    text.resize(GATE_BYTES, 0);
    let constants: PrimaryMap<ConstantId, usize> =
        program.constants.values().map(|c| append(&mut text, c, 8)).collect();
    let mut image = Image {
        program,
        text,
        entry: 0,
        slots: SlotPlaces::new(program),
        area_offsets: SecondaryMap::new(),
        largest_frame: 0,
        sites: Vec::new(),
        stack_maps: Vec::new(),
    };

    let collecting = Collecting::new(program);
    let [careful, quick] = [false, true].map(|quick| LazyCell::new(move || host_isa(quick)));
    let (mut context, mut builder_context) = (Context::new(), FunctionBuilderContext::new());
    let mut starts: PrimaryMap<FunctionId, usize> = PrimaryMap::new();
    let mut references = Vec::new();
    for (id, function) in &program.functions {
        if function.blocks.is_empty() {
            starts.push(0);
            continue;
        }
        let isa = if function.runs_once { &*quick } else { &*careful };
        context.clear();
        translate(
            program,
            &image.slots,
            &collecting,
            id,
            &mut context.func,
            &mut builder_context,
            isa.frontend_config(),
        );
        if let Err(error) = context.compile(&**isa, &mut ControlPlane::default()) {
            panic!("cannot compile `{}`: {:?}", program.functions[id].name, error.inner);
        }
        starts.push(add_function(&mut image, id, &context, &mut references));
    }

    image.entry = starts[FunctionId::MAIN];
    for Reference { at, target, addend } in references {
        let target = match target {
            Symbol::Gate => 0,
            Symbol::Data => image.data_offset(),
            Symbol::Constant(constant) => constants[constant],
            Symbol::Function(function) => starts[function],
        };
        let distance = i32::try_from(target as i64 + addend - at as i64).expect("the text is under 2 GiB");
        image.text[at..at + 4].copy_from_slice(&distance.to_le_bytes());
    }
    image
}

/// With `quick` it compiles more than twice as fast, into slower code.
fn host_isa(quick: bool) -> OwnedTargetIsa {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in [
        ("opt_level", if quick { "none" } else { "speed" }),
        ("regalloc_algorithm", if quick { "single_pass" } else { "backtracking" }),
        ("enable_verifier", verify),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let isa = cranelift_native::builder().expect("Cranelift supports x86-64");
    isa.finish(settings::Flags::new(flags)).expect("the settings suit the host")
}

fn append(text: &mut Vec<u8>, bytes: &[u8], align: usize) -> usize {
    let start = text.len().next_multiple_of(align);
    text.resize(start, 0);
    text.extend_from_slice(bytes);
    start
}

/// Returns where the function starts.
fn add_function(
    image: &mut Image,
    id: FunctionId,
    context: &Context,
    references: &mut Vec<Reference>,
) -> usize {
    let buffer = &context.compiled_code().expect("the function was compiled").buffer;
    let start = append(&mut image.text, buffer.data(), 32);
    let place = |offset: u32| start as u32 + offset;

    references.extend(buffer.relocs().iter().map(|reloc| match (&reloc.target, reloc.kind) {
        (
            FinalizedRelocTarget::ExternalName(ExternalName::User(name)),
            Reloc::X86PCRel4 | Reloc::X86CallPCRel4,
        ) => {
            let target = Symbol::named(&context.func.params.user_named_funcs()[*name]);
            Reference { at: place(reloc.offset) as usize, target, addend: reloc.addend }
        }
        (FinalizedRelocTarget::Func(offset), Reloc::X86PCRel4 | Reloc::X86CallPCRel4) => {
            let addend = reloc.addend + i64::from(*offset);
            Reference { at: place(reloc.offset) as usize, target: Symbol::Function(id), addend }
        }
        _ => unreachable!("all symbols are near: {reloc:?}"),
    }));

    let located = buffer.get_srclocs_sorted().iter().filter(|code| !code.loc.is_default());
    image
        .sites
        .extend(located.map(|code| (place(code.start)..place(code.end), SiteId::from_u32(code.loc.bits()))));

    image.stack_maps.extend(buffer.user_stack_maps().iter().map(|(return_address, frame_bytes, map)| {
        StackMap {
            return_address: place(*return_address),
            offsets: map.entries().map(|(_, offset)| offset as i32 - *frame_bytes as i32).collect(),
        }
    }));

    let frame = buffer.frame_layout().expect("x86-64 frames have a layout");
    image.largest_frame = image.largest_frame.max(u64::from(frame.frame_to_fp_offset));
    if let Some(area) = context.func.sized_stack_slots.keys().next() {
        image.area_offsets[id] =
            i64::from(frame.stackslots[area].offset) - i64::from(frame.frame_to_fp_offset);
    }
    start
}
