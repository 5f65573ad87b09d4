//! Expressions. Where C leaves the order of evaluation open, it is the one that gcc has with no optimising.

use uplevel_hir::{
    self as hir, BinaryOp, Comparison, ExprKind as Node, Order, Overflow, RoutineId, TypeId, TypeKind, View,
};

use super::Translator;
use crate::error;
use crate::tree::{ExprId, ExprKind};
use crate::types::Type;

/// The bytes at the start of a `jmp_buf` that hold the saved label.
const SAVED_LABEL_BYTES: u64 = 16;

impl Translator<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, left: hir::ExprId, right: hir::ExprId) -> hir::ExprId {
        self.node(Node::Binary { op, left, right, overflow: Overflow::Wrap }, self.type_of(left))
    }

    pub(super) fn convert_to(&mut self, value: hir::ExprId, ty: TypeId) -> hir::ExprId {
        if self.type_of(value) == ty { value } else { self.node(Node::Convert(value), ty) }
    }

    pub(super) fn convert(&mut self, value: hir::ExprId, to: Type) -> hir::ExprId {
        let ty = self.value_type(to);
        if !to.is(Type::BOOL) || self.type_of(value) == ty {
            return self.convert_to(value, ty);
        }
        let right = self.zero(self.type_of(value));
        self.node(Node::Compare { op: Comparison::NotEqual, left: value, right }, ty)
    }

    /// An aggregate has no zero, and is left unset.
    pub(super) fn zero(&mut self, ty: TypeId) -> hir::ExprId {
        let kind = match self.out.types[ty].kind {
            TypeKind::Unit => Node::Block(Vec::new()),
            TypeKind::Integer(_) => Node::Integer(0),
            TypeKind::Float { .. } => Node::Float(0.0),
            TypeKind::Pointer(_) | TypeKind::Code(_) => Node::Null,
            _ => {
                let unset = self.temporary("unset", ty);
                Node::Block(vec![self.declare(unset, None), self.read(unset)])
            }
        };
        self.node(kind, ty)
    }

    /// An integer, or a pointer made from one.
    pub(super) fn number(&mut self, value: i64, ty: Type) -> hir::ExprId {
        if self.tree.types.is_integer(ty) {
            return self.integer(value, ty);
        }
        let pointer = self.value_type(ty);
        if value == 0 {
            return self.zero(pointer);
        }
        let address = self.integer(value, Type::LONG);
        self.convert_to(address, pointer)
    }

    pub(super) fn value(&mut self, id: ExprId) -> hir::ExprId {
        match self.tree[id].ty.is(Type::VOID) {
            true => self.effect(id),
            false => self.at(self.tree[id].span, |this| this.value_here(id)),
        }
    }

    fn value_here(&mut self, id: ExprId) -> hir::ExprId {
        let (tree, expr) = (self.tree, &self.tree[id]);
        let kind = match expr.kind {
            ExprKind::Integer(value) => return self.number(value, expr.ty),
            ExprKind::Float(value) => Node::Float(value),
            ExprKind::String(_)
            | ExprKind::Object(_)
            | ExprKind::Member(..)
            | ExprKind::Element(..)
            | ExprKind::Dereference(_)
            | ExprKind::CompoundLiteral(..) => {
                let target = self.target(id);
                return self.extract(target.place, target.bits, expr.ty);
            }
            ExprKind::AddressOf(place) => match tree[place].kind {
                ExprKind::Function(function) => {
                    if tree.functions[function].parent.is_some() {
                        let message =
                            "a function that is defined inside another can only be called by its name";
                        self.diagnostics
                            .push(error(expr.span, message).help("move it out to take its address"));
                    }
                    Node::Routine(self.routine_of(self.replacement(function)))
                }
                _ => Node::AddressOf(self.place(place)),
            },
            ExprKind::Convert(from) => {
                let value = self.value(from);
                return if tree.types.is_scalar(expr.ty) { self.convert(value, expr.ty) } else { value };
            }
            ExprKind::Unary(op, operand) => Node::Unary { op, operand: self.value(operand) },
            ExprKind::Arithmetic(op, left, right) => {
                use BinaryOp::{Add, BitAnd, BitOr, BitXor, Multiply};
                let is_variable = matches!(tree[left].kind, ExprKind::Object(_)) && !self.is_private(left);
                let reads_last = is_variable
                    && tree[right].has_effects
                    && matches!(op, Add | Multiply | BitAnd | BitOr | BitXor);
                let (left, right) = if reads_last { (right, left) } else { (left, right) };
                Node::Binary {
                    op,
                    left: self.value(left),
                    right: self.value(right),
                    overflow: Overflow::Wrap,
                }
            }
            ExprKind::Compare(op, left, right) => {
                Node::Compare { op, left: self.value(left), right: self.value(right) }
            }
            ExprKind::And(left, right) => Node::And(self.value(left), self.value(right)),
            ExprKind::Or(left, right) => Node::Or(self.value(left), self.value(right)),
            ExprKind::Advance(pointer, count) => return self.advance(pointer, count),
            ExprKind::SizeOf(ty) => Node::SizeOf(self.value_type(ty)),
            ExprKind::Conditional(condition, then, otherwise) => Node::If {
                condition: self.value(condition),
                then: self.value(then),
                otherwise: Some(self.value(otherwise)),
            },
            ExprKind::Comma(first, second) => Node::Block(vec![self.effect(first), self.value(second)]),
            ExprKind::Assign(target, value) => return self.assign(target, value, true),
            ExprKind::Update { .. } => return self.update(id, true),
            ExprKind::Previous => {
                return self.update_parts[0].take().expect("an update reads its target once");
            }
            ExprKind::Operand => return self.update_parts[1].take().expect("an update has one operand"),
            ExprKind::Call(callee, ref arguments) => {
                self.warn_of_missing_return(callee);
                return self.call(callee, arguments, expr.ty);
            }
            ExprKind::Statements(ref statements, value) => {
                let mut items = self.items(statements);
                items.extend(value.map(|value| self.value(value)));
                Node::Block(items)
            }
            ExprKind::SetJump(buffer) => self.set_jump(buffer),
            ExprKind::Error | ExprKind::Function(_) | ExprKind::SetBound(_) | ExprKind::LongJump(..) => {
                unreachable!("these have no value")
            }
        };
        let ty = self.value_type(expr.ty);
        self.node(kind, ty)
    }

    /// An expression whose value is not wanted.
    pub(super) fn effect(&mut self, id: ExprId) -> hir::ExprId {
        self.at(self.tree[id].span, |this| this.effect_here(id))
    }

    fn effect_here(&mut self, id: ExprId) -> hir::ExprId {
        let (tree, expr) = (self.tree, &self.tree[id]);
        let is_literal = |expr: ExprId| matches!(tree[expr].kind, ExprKind::Integer(_));
        let kind = match expr.kind {
            ExprKind::Integer(_) | ExprKind::Object(_) => Node::Block(Vec::new()),
            ExprKind::Convert(inner) => return self.effect(inner),
            ExprKind::Dereference(inner) if expr.ty.is(Type::VOID) => return self.effect(inner),
            ExprKind::Arithmetic(BinaryOp::Add, inner, step) | ExprKind::Advance(inner, step)
                if is_literal(step) =>
            {
                return self.effect(inner);
            }
            ExprKind::Assign(target, value) => return self.assign(target, value, false),
            ExprKind::Update { .. } => return self.update(id, false),
            ExprKind::Comma(first, second) => Node::Block(vec![self.effect(first), self.effect(second)]),
            ExprKind::Conditional(condition, then, otherwise) => Node::If {
                condition: self.value(condition),
                then: self.effect(then),
                otherwise: Some(self.effect(otherwise)),
            },
            ExprKind::Call(callee, ref arguments) => {
                let call = self.call(callee, arguments, expr.ty);
                if expr.ty.is(Type::VOID) {
                    return call;
                }
                Node::Block(vec![call])
            }
            ExprKind::Statements(ref statements, value) => {
                let mut items = self.items(statements);
                items.extend(value.map(|value| self.effect(value)));
                Node::Block(items)
            }
            ExprKind::SetBound(bound) => {
                let ends = self.bound_values(bound);
                let set = |(variable, value)| {
                    let target = self.read(variable);
                    self.store(target, value)
                };
                Node::Block(ends.map(set).into())
            }
            ExprKind::LongJump(buffer, value) => self.long_jump(buffer, value),
            _ => Node::Block(vec![self.value_here(id)]),
        };
        self.node(kind, TypeId::UNIT)
    }

    /// Whether an expression is a variable that no call can change.
    fn is_private(&self, expr: ExprId) -> bool {
        let ExprKind::Object(object) = self.tree[expr].kind else { return false };
        !self.tree.objects[object].is_static && !self.tree.objects[object].is_address_taken
    }

    fn advance(&mut self, pointer: ExprId, count: ExprId) -> hir::ExprId {
        let (types, ty) = (&self.tree.types, self.tree[pointer].ty);
        let target = types.target(ty).expect("only pointers advance");
        let (mut pointer, mut count) = (self.value(pointer), self.value(count));
        if types.size(target).is_none() {
            let bytes = self.address_type();
            pointer = self.convert_to(pointer, bytes);
        }
        if types.has_variable_length(target) {
            let (row, long) = (self.value_type(target), self.value_type(Type::LONG));
            let (rows, stride) = (self.convert_to(count, long), self.node(Node::SizeOf(row), long));
            count = self.binary(BinaryOp::Multiply, rows, stride);
        }
        let advanced = self.node(Node::Advance { pointer, count }, self.type_of(pointer));
        self.convert(advanced, ty)
    }

    fn assign(&mut self, target: ExprId, source: ExprId, is_used: bool) -> hir::ExprId {
        let (tree, ty) = (self.tree, self.tree[target].ty);
        let (target, value) = (self.target(target), self.value(source));
        if target.bits.is_some() || (is_used && tree.types.is_scalar(ty)) {
            let stored = self.update_target(target, value, is_used);
            return self.extract(stored, target.bits.filter(|_| is_used), ty);
        } else if is_used {
            let mut items = Vec::new();
            let kept = self.keep(value, &mut items);
            let (copy, result) = (self.read(kept), self.read(kept));
            items.push(self.store(target.place, copy));
            return self.after(items, result);
        }
        let order =
            if matches!(tree[source].kind, ExprKind::Call(..)) { Order::Written } else { Order::Reverse };
        self.node(Node::Assign { target: target.place, value, order }, TypeId::UNIT)
    }

    fn update(&mut self, id: ExprId, is_used: bool) -> hir::ExprId {
        let ExprKind::Update { target: place, operand, value, gives_previous } = self.tree[id].kind else {
            unreachable!("only updates come here")
        };
        let (ty, mut items) = (self.tree[id].ty, Vec::new());
        let mut right = self.value(operand);
        // A call in the operand must not come between the reading and the writing of the target.
        if self.tree[operand].has_effects && !self.is_private(place) {
            let kept = self.keep(right, &mut items);
            right = self.read(kept);
        }
        let target = self.target(place);
        let stored = self.node(Node::Previous, self.type_of(target.place));
        let mut previous = self.extract(stored, target.bits, ty);
        let old = (gives_previous && is_used).then(|| self.temporary("previous", self.type_of(previous)));
        if let Some(old) = old {
            items.push(self.declare(old, None));
            let (place, copy) = (self.read(old), self.read(old));
            let remember = self.store(place, previous);
            previous = self.after(vec![remember], copy);
        }
        self.update_parts = [Some(previous), Some(right)];
        let value = self.value(value);
        let updated = self.update_target(target, value, is_used && old.is_none());
        let result = match old {
            Some(old) => {
                items.push(updated);
                self.read(old)
            }
            None => self.extract(updated, target.bits.filter(|_| is_used), ty),
        };
        self.after(items, result)
    }

    /// It is static because the cells of a frame's temporaries may be reused before the jump comes.
    fn jump_value(&mut self) -> hir::ExprId {
        let variable = self.jump_value.unwrap_or_else(|| {
            let ty = self.value_type(Type::INT);
            let variable = self.temporary("longjmp value", ty);
            self.out.variables[variable].owner = RoutineId::MAIN;
            *self.jump_value.insert(variable)
        });
        self.read(variable)
    }

    fn saved_label(&mut self, buffer: ExprId) -> hir::ExprId {
        let (bytes, pointer) = (self.byte_array(SAVED_LABEL_BYTES), self.value(buffer));
        let ty = self.new_type("jmp_buf", TypeKind::Pointer(bytes), View::Opaque);
        let pointer = self.convert_to(pointer, ty);
        self.node(Node::Dereference { pointer, checked: false }, bytes)
    }

    fn set_jump(&mut self, buffer: ExprId) -> Node {
        let label = self.out.labels.push(hir::Label { name: "setjmp".into(), owner: self.routine });
        let (target, value, zero) = (self.saved_label(buffer), self.jump_value(), self.integer(0, Type::INT));
        Node::Block(vec![
            self.node(Node::SaveLabel { label, target }, TypeId::UNIT),
            self.store(value, zero),
            self.node(Node::Label(label), TypeId::UNIT),
            self.jump_value(),
        ])
    }

    /// `setjmp` never gives 0 the second time.
    fn long_jump(&mut self, buffer: ExprId, value: ExprId) -> Node {
        let (target, value) = (self.jump_value(), self.value(value));
        let given = self.node(Node::Update { target, value }, self.type_of(target));
        let condition = self.node(Node::Unary { op: hir::UnaryOp::Not, operand: given }, self.type_of(given));
        let (target, one) = (self.jump_value(), self.integer(1, Type::INT));
        let (then, saved) = (self.store(target, one), self.saved_label(buffer));
        Node::Block(vec![
            self.node(Node::If { condition, then, otherwise: None }, TypeId::UNIT),
            self.node(Node::GotoSaved(saved), TypeId::UNIT),
        ])
    }
}
