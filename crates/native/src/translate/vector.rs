//! Moving values into and out of vectors. Only lanes of 32 bits are loaded from, or stored as, narrower scalars.

use cranelift_codegen::ir::{ConstantData, Endianness, InstBuilder, MemFlagsData, Value, types};
use uplevel_lir::{Address, Lane, Operand, Type};

use super::{Translator, clif_type};

impl Translator<'_> {
    pub(super) fn splat(&mut self, vector: Type, from: Operand) -> Value {
        let mut value = self.operand(from);
        if vector.scalar().bytes() < 4 {
            value = self.builder.ins().ireduce(clif_type(vector.scalar()), value);
        }
        self.builder.ins().splat(clif_type(vector), value)
    }

    fn as_lanes(&mut self, ty: types::Type, vector: Value) -> Value {
        self.builder.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), vector)
    }

    pub(super) fn load_vector(&mut self, lane: Lane, stored: Type, address: &Address) -> Value {
        let ((base, offset), flags) = (self.address(address), self.flags(address));
        match stored {
            Type::I16 => self.builder.ins().sload16x4(flags, base, offset),
            Type::U16 => self.builder.ins().uload16x4(flags, base, offset),
            Type::I8 | Type::U8 => {
                let four = self.builder.ins().load(types::I32, flags, base, offset);
                let four = self.builder.ins().scalar_to_vector(types::I32X4, four);
                let bytes = self.as_lanes(types::I8X16, four);
                let mut widen = |vector| match stored {
                    Type::I8 => self.builder.ins().swiden_low(vector),
                    _ => self.builder.ins().uwiden_low(vector),
                };
                let halves = widen(bytes);
                widen(halves)
            }
            _ => self.builder.ins().load(clif_type(Type::Vector(lane)), flags, base, offset),
        }
    }

    pub(super) fn store_vector(&mut self, lane: Lane, stored: Type, address: &Address, mut value: Value) {
        let ((base, offset), flags) = (self.address(address), self.flags(address));
        if stored.bytes() < lane.scalar().bytes() {
            let size = stored.bytes() as u8;
            let low_bytes: Vec<u8> = (0..16).map(|at| (at / size * 4 + at % size) % 16).collect();
            let order = self.builder.func.dfg.immediates.push(ConstantData::from(low_bytes));
            let bytes = self.as_lanes(types::I8X16, value);
            let packed = self.builder.ins().shuffle(bytes, bytes, order);
            let packed = self.as_lanes(if size == 1 { types::I32X4 } else { types::I64X2 }, packed);
            value = self.builder.ins().extractlane(packed, 0);
        }
        self.builder.ins().store(flags, value, base, offset);
    }
}
