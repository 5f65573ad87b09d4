//! One function of the IR as one of Cranelift's: its entry, blocks and registers.

mod arithmetic;
mod call;
mod memory;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    self as clif, InstBuilder, SourceLoc, StackSlotData, StackSlotKind, UserExternalName, Value, types,
};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch, Variable};
use uplevel_lir::{
    BlockId, Case, ConstantId, Exit, Frame, Function, FunctionId, Local, Op, Operand, Program, Reg, Type,
};
use uplevel_runtime::STACK_BYTES;

use crate::frames::{RESERVED_OFFSET, STACK_LIMIT_OFFSET, SlotPlaces};

/// Something in the image that code refers to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    Gate,
    Data,
    Constant(ConstantId),
    Function(FunctionId),
}

impl Symbol {
    fn name(self) -> UserExternalName {
        match self {
            Symbol::Gate => UserExternalName::new(0, 0),
            Symbol::Data => UserExternalName::new(1, 0),
            Symbol::Constant(constant) => UserExternalName::new(2, constant.as_u32()),
            Symbol::Function(function) => UserExternalName::new(3, function.as_u32()),
        }
    }

    pub(crate) fn named(name: &UserExternalName) -> Symbol {
        match name.namespace {
            0 => Symbol::Gate,
            1 => Symbol::Data,
            2 => Symbol::Constant(ConstantId::from_u32(name.index)),
            _ => Symbol::Function(FunctionId::from_u32(name.index)),
        }
    }
}

/// A range of at most so many cases goes into the jump table value by value.
const WIDEST_TABLED_CASE: i64 = 64;

struct Translator<'a> {
    program: &'a Program,
    slots: &'a SlotPlaces,
    function: &'a Function,
    builder: FunctionBuilder<'a>,
    blocks: PrimaryMap<BlockId, clif::Block>,
    /// Only registers that live across blocks are Cranelift variables, which cost memory for every block.
    variables: SecondaryMap<Reg, Option<Variable>>,
    values: SecondaryMap<Reg, Option<Value>>,
    area: Option<clif::StackSlot>,
    /// Where the caller wants an aggregate result.
    result_address: Option<Value>,
    /// A load that may fault must not be merged into an instruction of the next statement, whose line it
    /// would then be reported on.
    has_followed_pointer: bool,
    imports: call::Imports,
}

pub(crate) fn translate(
    program: &Program,
    slots: &SlotPlaces,
    id: FunctionId,
    target: &mut clif::Function,
    context: &mut FunctionBuilderContext,
    config: TargetFrontendConfig,
) {
    let function = &program.functions[id];
    target.signature = call::signature(&function.signature);
    let mut builder = FunctionBuilder::new(target, context);
    let blocks: PrimaryMap<BlockId, clif::Block> =
        function.blocks.keys().map(|_| builder.create_block()).collect();
    let mut translator = Translator {
        program,
        slots,
        function,
        builder,
        blocks,
        variables: SecondaryMap::new(),
        values: SecondaryMap::new(),
        area: None,
        result_address: None,
        has_followed_pointer: false,
        imports: call::Imports::default(),
    };
    translator.body(slots.area_bytes[id]);
    translator.builder.seal_all_blocks();
    translator.builder.finalize(config);
}

fn clif_type(ty: Type) -> clif::Type {
    match ty {
        Type::I8 | Type::U8 => types::I8,
        Type::I16 | Type::U16 => types::I16,
        Type::I32 => types::I32,
        Type::I64 | Type::Ptr | Type::Ref => types::I64,
        Type::F32 => types::F32,
        Type::F64 => types::F64,
    }
}

impl Translator<'_> {
    fn body(&mut self, area_bytes: u64) {
        let function = self.function;
        let entry = *self.blocks.values().next().expect("a function has an entry");
        self.builder.append_block_params_for_function_params(entry);
        self.builder.switch_to_block(entry);
        self.builder.seal_block(entry);
        if area_bytes > STACK_BYTES {
            return self.fail("fault.stack", &[]);
        }
        if area_bytes > 0 || function.ops().any(|op| matches!(op, Op::FrameOf { frame: Frame::Own, .. })) {
            // Made first, which is how the image finds it. Never empty, since its address names the frame.
            let area = StackSlotData::new(StackSlotKind::ExplicitSlot, area_bytes.max(8) as u32, 3);
            self.area = Some(self.builder.create_sized_stack_slot(area));
        }
        self.declare_variables();
        if !function.is_leaf() {
            self.check_stack();
        }
        self.receive_arguments(entry);

        for (id, block) in &function.blocks {
            if self.blocks[id] != entry {
                self.builder.switch_to_block(self.blocks[id]);
            }
            for instruction in &block.body {
                self.builder.set_srcloc(SourceLoc::new(instruction.site.as_u32()));
                self.op(&instruction.op);
            }
            self.builder.set_srcloc(SourceLoc::new(block.exit.site.as_u32()));
            self.exit(&block.exit.op);
        }
    }

    fn declare_variables(&mut self) {
        let function = self.function;
        let mut defined_in: SecondaryMap<Reg, Option<BlockId>> = SecondaryMap::new();
        for (id, block) in &function.blocks {
            let mut read = |reg: Reg, defined_in: &SecondaryMap<Reg, Option<BlockId>>| {
                if defined_in[reg] != Some(id) && self.variables[reg].is_none() {
                    let variable = self.builder.declare_var(clif_type(function.registers[reg]));
                    if function.registers[reg] == Type::Ref {
                        self.builder.declare_var_needs_stack_map(variable);
                    }
                    self.variables[reg] = Some(variable);
                }
            };
            for instruction in &block.body {
                instruction.op.for_each_use(|reg| read(reg, &defined_in));
                if let Some(reg) = instruction.op.defined() {
                    defined_in[reg] = Some(id);
                }
            }
            block.exit.op.for_each_use(|reg| read(reg, &defined_in));
        }
    }

    /// The frame is already made by now, and leaves are not checked; the stack has a margin for both.
    fn check_stack(&mut self) {
        let pointer = self.builder.ins().get_stack_pointer(types::I64);
        let limit = self.load_static(STACK_LIMIT_OFFSET);
        let has_room = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, pointer, limit);
        self.unless(has_room, |translator| translator.fail("fault.stack", &[]));
    }

    fn op(&mut self, op: &Op) {
        let value = match op {
            Op::Move { from, .. } => self.operand(*from),
            Op::Unary { op, to, from } => self.unary(*op, self.function.registers[*to], *from),
            Op::Binary { op, left, right, .. } => self.binary(*op, *left, *right),
            Op::Compare { to, test } => {
                let holds = self.test(test);
                self.builder.ins().uextend(clif_type(self.function.registers[*to]), holds)
            }
            Op::AddressOf { address, .. } => self.address_value(address),
            Op::CodeOf { function, .. } => {
                let function = self.import(Symbol::Function(*function), 0);
                self.builder.ins().func_addr(types::I64, function)
            }
            // The globals have fixed addresses, so nothing is reached through the main program's frame.
            Op::FrameOf { frame: Frame::Main, .. } => self.integer(0),
            Op::FrameOf { frame: Frame::Own, .. } => self.area_address(0),
            Op::Load { ty, address, .. } => self.load(*ty, address),
            Op::MarkStack { .. } => self.load_static(RESERVED_OFFSET),
            Op::Reserve { bytes, .. } => self.reserve(*bytes),
            Op::Release { mark } => {
                let mark = self.register(*mark);
                return self.store_static(RESERVED_OFFSET, mark);
            }
            Op::New { shape, .. } => self.new_record(*shape),
            Op::Begin { local: Local::Reg(reg), .. } => self.zero(self.function.registers[*reg]),
            Op::Begin { local: Local::Slot(slot), cleared: true } => return self.clear(*slot),
            Op::Store { ty, address, from } => {
                let value = self.operand(*from);
                return self.store(*ty, address, value);
            }
            Op::Copy { to, from, bytes } => {
                let (to, from) = (self.address_value(to), self.address_value(from));
                return self.copy(to, from, *bytes);
            }
            Op::Check(check) => return self.check(check),
            Op::Call(call) => return self.call(call),
            Op::Primitive { primitive, arguments, result } => {
                return self.primitive(*primitive, arguments, *result);
            }
            Op::Statement if std::mem::take(&mut self.has_followed_pointer) => {
                self.builder.ins().sequence_point();
                return;
            }
            Op::Begin { .. } | Op::Statement => return,
        };
        self.define(op.defined().expect("these instructions define a register"), value);
    }

    fn exit(&mut self, exit: &Exit) {
        match exit {
            Exit::Jump(target) => _ = self.builder.ins().jump(self.blocks[*target], &[]),
            Exit::Branch { test, then, otherwise } => {
                let holds = self.test(test);
                self.builder.ins().brif(holds, self.blocks[*then], &[], self.blocks[*otherwise], &[]);
            }
            Exit::Switch { value, cases, otherwise } => self.switch(*value, cases, *otherwise),
            Exit::Return(result) => self.give_result(*result),
        }
    }

    fn switch(&mut self, operand: Operand, cases: &[Case], otherwise: BlockId) {
        let ty = self.function.type_of(operand);
        let value = self.operand(operand);
        let mut table = Switch::new();
        for Case { values, target } in cases {
            if values.end().saturating_sub(*values.start()) < WIDEST_TABLED_CASE {
                let mask = u64::MAX >> (64 - 8 * ty.bytes());
                values
                    .clone()
                    .for_each(|case| table.set_entry(u128::from(case as u64 & mask), self.blocks[*target]));
            } else {
                let (holds, next) =
                    (self.between(value, ty, *values.start(), *values.end()), self.builder.create_block());
                self.builder.ins().brif(holds, self.blocks[*target], &[], next, &[]);
                self.builder.switch_to_block(next);
            }
        }
        table.emit(&mut self.builder, value, self.blocks[otherwise]);
    }

    /// Goes on if `condition` holds; else runs `cold`, out of line, which must end its block.
    fn unless(&mut self, condition: Value, cold: impl FnOnce(&mut Self)) {
        let (next, rare) = (self.builder.create_block(), self.builder.create_block());
        self.builder.set_cold_block(rare);
        self.builder.ins().brif(condition, next, &[], rare, &[]);
        self.builder.seal_block(rare);
        self.builder.seal_block(next);
        self.builder.switch_to_block(rare);
        cold(self);
        self.builder.switch_to_block(next);
    }

    /// The value of `usual` if `condition` holds, and else that of `rare`, which is out of line.
    fn choose(
        &mut self,
        condition: Value,
        ty: clif::Type,
        usual: impl FnOnce(&mut Self) -> Value,
        rare: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let join = self.builder.create_block();
        let result = self.builder.append_block_param(join, ty);
        self.unless(condition, |translator| {
            let value = rare(translator);
            translator.builder.ins().jump(join, &[value.into()]);
        });
        let value = usual(self);
        self.builder.ins().jump(join, &[value.into()]);
        self.builder.seal_block(join);
        self.builder.switch_to_block(join);
        result
    }

    fn define(&mut self, reg: Reg, value: Value) {
        if let Some(variable) = self.variables[reg] {
            return self.builder.def_var(variable, value);
        }
        if self.function.registers[reg] == Type::Ref {
            self.builder.declare_value_needs_stack_map(value);
        }
        self.values[reg] = Some(value);
    }

    fn register(&mut self, reg: Reg) -> Value {
        match self.variables[reg] {
            Some(variable) => self.builder.use_var(variable),
            None => self.values[reg].expect("it is defined earlier in this block"),
        }
    }

    fn operand(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Reg(reg) => self.register(reg),
            Operand::Constant(Type::F32, bits) => self.builder.ins().f32const(f32::from_bits(bits as u32)),
            Operand::Constant(Type::F64, bits) => self.builder.ins().f64const(f64::from_bits(bits)),
            Operand::Constant(Type::I32, bits) => {
                self.builder.ins().iconst(types::I32, i64::from(bits as u32))
            }
            Operand::Constant(_, bits) => self.integer(bits as i64),
        }
    }

    fn integer(&mut self, value: i64) -> Value {
        self.builder.ins().iconst(types::I64, value)
    }

    fn zero(&mut self, ty: Type) -> Value {
        self.operand(Operand::Constant(ty, 0))
    }
}
