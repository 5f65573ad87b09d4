//! Addresses, loads and stores.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    AliasRegionData, ExternalName, GlobalValueData, InstBuilder, MemFlagsData, Value, types,
};
use uplevel_lir::{Address, Base, Operand, Pieces, SlotId, Type};
use uplevel_runtime::STACK_BYTES;

use super::{Symbol, Translator, clif_type};
use crate::frames::RESERVED_OFFSET;

/// Longer copies and clearings go to the runtime.
const LONGEST_INLINE_BYTES: u64 = 128;

/// Memory that no access to another region can touch.
#[derive(Clone, Copy)]
pub(super) enum Region {
    Objects,
    Allocator,
}

impl Translator<'_> {
    pub(super) fn symbol(&mut self, symbol: Symbol) -> Value {
        let global = *self.imports.data.entry(symbol).or_insert_with(|| {
            let name = ExternalName::user(self.builder.func.declare_imported_user_function(symbol.name()));
            let data = GlobalValueData::Symbol { name, offset: 0.into(), colocated: true, tls: false };
            self.builder.create_global_value(data)
        });
        self.builder.ins().symbol_value(types::I64, global)
    }

    pub(super) fn area_address(&mut self, offset: u64) -> Value {
        self.builder.ins().stack_addr(types::I64, self.area.expect("the function has slots"), offset as i32)
    }

    pub(super) fn load_static(&mut self, offset: u64) -> Value {
        let data = self.symbol(Symbol::Data);
        self.builder.ins().load(types::I64, MemFlagsData::trusted(), data, offset as i32)
    }

    pub(super) fn store_static(&mut self, offset: u64, value: Value) {
        let data = self.symbol(Symbol::Data);
        self.builder.ins().store(MemFlagsData::trusted(), value, data, offset as i32);
    }

    pub(super) fn reserve(&mut self, bytes: Operand) -> Value {
        let (bytes, used, size) =
            (self.operand(bytes), self.load_static(RESERVED_OFFSET), self.integer(STACK_BYTES as i64));
        let left = self.builder.ins().isub(size, used);
        let fits = self.builder.ins().icmp(IntCC::UnsignedLessThanOrEqual, bytes, left);
        self.unless(fits, |translator| translator.fail("fault.stack", &[]));
        let end = self.builder.ins().iadd(used, bytes);
        let (end, mask) = (self.plus(end, 15), self.integer(!15));
        let end = self.builder.ins().band(end, mask);
        self.store_static(RESERVED_OFFSET, end);
        let data = self.symbol(Symbol::Data);
        let start = self.plus(data, self.slots.second_stack as i64);
        self.builder.ins().iadd(start, used)
    }

    /// A value and a displacement from it.
    pub(super) fn address(&mut self, address: &Address) -> (Value, i32) {
        let offsets = &self.slots.offsets;
        let (mut base, start) = match address.base {
            Base::Slot(slot) if self.program.slots[slot].owner.is_none() => {
                (self.symbol(Symbol::Data), offsets[slot])
            }
            Base::Slot(slot) => (self.area_address(0), offsets[slot]),
            Base::Outer(frame, slot) => (self.register(frame), offsets[slot]),
            Base::Constant(constant) => (self.symbol(Symbol::Constant(constant)), 0),
            Base::Pointer(pointer) => (self.register(pointer), 0),
        };
        if let Some(index) = address.index {
            let (position, stride) =
                (self.as_word(Operand::Reg(index.reg)), self.integer(index.stride as i64));
            let distance = self.builder.ins().imul(position, stride);
            base = self.builder.ins().iadd(base, distance);
        }
        let offset = address.offset.wrapping_add(start as i64);
        match i32::try_from(offset) {
            Ok(near) => (base, near),
            Err(_) => (self.plus(base, offset), 0),
        }
    }

    pub(super) fn plus(&mut self, value: Value, offset: i64) -> Value {
        let offset = self.integer(offset);
        self.builder.ins().iadd(value, offset)
    }

    pub(super) fn address_value(&mut self, address: &Address) -> Value {
        match self.address(address) {
            (base, 0) => base,
            (base, offset) => self.plus(base, i64::from(offset)),
        }
    }

    pub(super) fn in_region(&mut self, region: Region, flags: MemFlagsData) -> MemFlagsData {
        let regions = &mut self.builder.func.dfg.alias_regions;
        let user_id = region as u32;
        let region = regions.get(user_id);
        let region =
            region.unwrap_or_else(|| regions.insert(AliasRegionData { user_id, description: "".into() }));
        flags.with_alias_region(Some(region))
    }

    /// No load from an object may be marked as free to move, or it could sink past a collection.
    pub(super) fn flags(&mut self, address: &Address) -> MemFlagsData {
        match address.base {
            Base::Pointer(reg) if self.function.registers[reg] == Type::Ref => {
                self.in_region(Region::Objects, MemFlagsData::new())
            }
            Base::Pointer(_) => MemFlagsData::new(),
            _ => MemFlagsData::new().with_notrap(),
        }
    }

    pub(super) fn load(&mut self, ty: Type, address: &Address) -> Value {
        let ((base, offset), flags) = (self.address(address), self.flags(address));
        let value = self.builder.ins().load(clif_type(ty), flags, base, offset);
        self.widen(ty, value)
    }

    pub(super) fn store(&mut self, ty: Type, address: &Address, mut value: Value) {
        let ((base, offset), flags) = (self.address(address), self.flags(address));
        if ty.widened() != ty {
            value = self.builder.ins().ireduce(clif_type(ty), value);
        }
        self.builder.ins().store(flags, value, base, offset);
    }

    /// Loads everything before it stores anything, since the two may overlap. It goes by the fields of an end that
    /// is `known`.
    pub(super) fn copy(&mut self, to: Value, from: Value, bytes: u64, known: &[Address]) {
        if bytes > LONGEST_INLINE_BYTES {
            let bytes = self.integer(bytes as i64);
            self.call_runtime("memory.copy", &[to, from, bytes]);
            return;
        }
        let flags = MemFlagsData::new();
        let mut pieces = Pieces::default();
        for address in known {
            if let (Base::Slot(slot), None) = (address.base, address.index) {
                pieces.add_from(self.program.fields_of(slot), address.offset, bytes);
            }
        }
        let load = |(at, ty): (i64, Type)| {
            (at as i32, self.builder.ins().load(clif_type(ty), flags, from, at as i32))
        };
        let loaded: Vec<_> = pieces.filled_to(bytes).into_iter().map(load).collect();
        for (at, value) in loaded {
            self.builder.ins().store(flags, value, to, at);
        }
    }

    pub(super) fn clear(&mut self, slot: SlotId) {
        let bytes = self.program.slots[slot].bytes;
        let start = self.address_value(&Base::Slot(slot).into());
        if bytes > LONGEST_INLINE_BYTES {
            let bytes = self.integer(bytes as i64);
            self.call_runtime("memory.clear", &[start, bytes]);
            return;
        }
        for (at, ty) in Pieces::default().filled_to(bytes) {
            let zero = self.builder.ins().iconst(clif_type(ty), 0);
            self.builder.ins().store(MemFlagsData::new().with_notrap(), zero, start, at as i32);
        }
    }
}
