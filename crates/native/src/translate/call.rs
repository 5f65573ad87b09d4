//! The native calling convention.
//!
//! The address for an aggregate result comes first, then the environment, then the arguments. An aggregate
//! argument is an address, and the callee copies from it.

use cranelift_codegen::ir::{
    self as clif, AbiParam, ExtFuncData, ExternalName, InstBuilder, MemFlagsData, TrapCode, Value, types,
};
use cranelift_codegen::isa::CallConv;
use rustc_hash::FxHashMap;
use uplevel_lir::{Argument, Base, Call, Callee, Local, Operand, Passed, Primitive, Reg, Signature, Type};
use uplevel_runtime::{ALLOCATING, FREEING, REMEMBERING};

use super::{Symbol, Translator, clif_type};

/// What one function has declared so far. A gate is declared once for each number of arguments.
#[derive(Default)]
pub(super) struct Imports {
    functions: FxHashMap<(Symbol, usize), clif::FuncRef>,
    pub data: FxHashMap<Symbol, clif::GlobalValue>,
}

pub(super) fn signature(signature: &Signature) -> clif::Signature {
    let of = |passed: &Passed| match passed {
        Passed::Scalar(ty) => AbiParam::new(clif_type(*ty)),
        Passed::Bytes(_) => AbiParam::new(types::I64),
    };
    let mut native = clif::Signature::new(CallConv::SystemV);
    match &signature.result {
        Some(result @ Passed::Bytes(_)) => native.params.push(of(result)),
        result => native.returns.extend(result.iter().map(of)),
    }
    native.params.extend(signature.environment.then(|| AbiParam::new(types::I64)));
    native.params.extend(signature.parameters.iter().map(of));
    native
}

impl Translator<'_> {
    pub(super) fn receive_arguments(&mut self, entry: clif::Block) {
        let function = self.function;
        let mut incoming = self.builder.block_params(entry).to_vec().into_iter();
        if let Some(Passed::Bytes(_)) = function.signature.result {
            self.result_address = incoming.next();
        }
        let environment = function.environment.map(|local| (local, Passed::Scalar(Type::Ptr)));
        let parameters =
            function.parameters.iter().copied().zip(function.signature.parameters.iter().copied());
        for ((local, passed), value) in environment.into_iter().chain(parameters).zip(incoming) {
            match (local, passed) {
                (Local::Reg(reg), _) => self.define(reg, value),
                (Local::Slot(slot), Passed::Scalar(ty)) => {
                    self.store(
                        self.program.slots[slot].scalar.unwrap_or(ty),
                        &Base::Slot(slot).into(),
                        value,
                    );
                }
                (Local::Slot(slot), Passed::Bytes(bytes)) => {
                    let to = self.address_value(&Base::Slot(slot).into());
                    self.copy(to, value, bytes, &[Base::Slot(slot).into()]);
                }
            }
        }
    }

    pub(super) fn give_result(&mut self, result: Option<Argument>) {
        let scalar = match (self.function.signature.result, result) {
            (_, Some(Argument::Scalar(operand))) => Some(self.operand(operand)),
            (Some(Passed::Scalar(ty)), None) => Some(self.zero(ty)),
            (Some(Passed::Bytes(bytes)), Some(Argument::Bytes(from))) => {
                let source = self.address_value(&from);
                self.copy(self.result_address.expect("the caller passed it"), source, bytes, &[from]);
                None
            }
            _ => None,
        };
        self.builder.ins().return_(scalar.as_slice());
    }

    pub(super) fn call(&mut self, call: &Call) {
        let mut arguments = Vec::with_capacity(call.arguments.len() + 2);
        if let Some(Local::Slot(result)) = call.result {
            arguments.push(self.address_value(&Base::Slot(result).into()));
        }
        arguments.extend(call.environment.map(|environment| self.operand(environment)));
        arguments.extend(call.arguments.iter().map(|argument| match argument {
            Argument::Scalar(operand) => self.operand(*operand),
            Argument::Bytes(address) => self.address_value(address),
        }));
        let instruction = match &call.callee {
            Callee::Function(function) => {
                let function = self.import(Symbol::Function(*function), 0);
                self.builder.ins().call(function, &arguments)
            }
            Callee::Code(code, expected) => {
                let (code, expected) =
                    (self.register(*code), self.builder.import_signature(signature(expected)));
                self.builder.ins().call_indirect(expected, code, &arguments)
            }
        };
        if let Some(Local::Reg(result)) = call.result {
            self.define(result, self.builder.inst_results(instruction)[0]);
        }
    }

    pub(super) fn import(&mut self, symbol: Symbol, gate_words: usize) -> clif::FuncRef {
        *self.imports.functions.entry((symbol, gate_words)).or_insert_with(|| {
            let word = Passed::Scalar(Type::I64);
            let native = match symbol {
                Symbol::Function(function) => signature(&self.program.functions[function].signature),
                _ => signature(&Signature {
                    environment: false,
                    parameters: vec![word; gate_words],
                    result: Some(word),
                }),
            };
            let signature = self.builder.import_signature(native);
            let name = ExternalName::user(self.builder.func.declare_imported_user_function(symbol.name()));
            self.builder.import_function(ExtFuncData { name, signature, colocated: true, patchable: false })
        })
    }

    /// An operand in the 64 bits in which the runtime takes it.
    pub(super) fn as_word(&mut self, operand: Operand) -> Value {
        let value = self.operand(operand);
        match self.function.type_of(operand) {
            Type::I32 => self.builder.ins().sextend(types::I64, value),
            Type::F64 => self.builder.ins().bitcast(types::I64, MemFlagsData::new(), value),
            Type::F32 => {
                let bits = self.builder.ins().bitcast(types::I32, MemFlagsData::new(), value);
                self.builder.ins().uextend(types::I64, bits)
            }
            _ => value,
        }
    }

    pub(super) fn primitive(&mut self, primitive: Primitive, arguments: &[Operand], result: Option<Reg>) {
        let arguments: Vec<Value> = arguments.iter().map(|&argument| self.as_word(argument)).collect();
        let in_line = |names: &[&str]| !self.function.is_hurried && names.contains(&primitive.name);
        let mut value = match arguments[..] {
            [size] if in_line(&ALLOCATING) => self.allocate_block(primitive, size),
            [block] if in_line(&FREEING) => self.free_block(primitive, block),
            [_, _, ..] if in_line(&[REMEMBERING]) => return self.write_barrier(primitive, &arguments),
            _ => self.through_gate(primitive, &arguments),
        };
        let Some(result) = result else { return };
        let ty = self.function.registers[result];
        if ty.bytes() == 4 {
            value = self.builder.ins().ireduce(types::I32, value);
        }
        if ty.is_float() {
            value = self.builder.ins().bitcast(clif_type(ty), MemFlagsData::new(), value);
        }
        self.define(result, value);
    }

    pub(super) fn through_gate(&mut self, primitive: Primitive, arguments: &[Value]) -> Value {
        let gate = self.import(Symbol::Gate(primitive.number), arguments.len());
        let call = self.builder.ins().call(gate, arguments);
        self.builder.inst_results(call)[0]
    }

    pub(super) fn call_runtime(&mut self, name: &str, arguments: &[Value]) -> Value {
        self.through_gate(uplevel_runtime::primitive(name), arguments)
    }

    /// Calls a primitive that stops the program.
    pub(super) fn fail(&mut self, name: &str, arguments: &[Value]) {
        self.call_runtime(name, arguments);
        self.builder.ins().trap(TrapCode::unwrap_user(1));
    }
}
