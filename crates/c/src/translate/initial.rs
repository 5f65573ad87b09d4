//! Initial values. The constant pieces of an aggregate become one image, and the others assignments.

use uplevel_hir::{self as hir, BinaryOp, ExprKind as Node, TypeId, UnaryOp};

use super::Translator;
use super::places::Target;
use crate::constant::Constant;
use crate::tree::{Entity, Initial, ObjectId, Piece};
use crate::types::{Bits, Kind, Type};

/// An object up to this size gets a whole image, however much of that is zeros.
const SMALL_BYTES: u64 = 256;
/// For all images together. Pieces beyond it are assigned, so that sparse arrays make no huge images.
const MAX_IMAGE_BYTES: u64 = 1 << 26;

impl Translator<'_> {
    pub(super) fn static_storage(&mut self) -> Vec<hir::ExprId> {
        let (mut items, mut names) = (Vec::new(), rustc_hash::FxHashSet::default());
        for (id, object) in &self.tree.objects {
            if let Some(initial) = &object.initial {
                self.at(object.name.span, |this| this.declare_object(id, Some(initial), &mut items));
                let is_external = self.tree.externals.get(&object.name.symbol) == Some(&Entity::Object(id));
                // Of the files' own globals, only one of each name can stand for that name everywhere.
                if !is_external
                    && (object.is_in_block
                        || self.tree.externals.contains_key(&object.name.symbol)
                        || !names.insert(object.name.symbol))
                {
                    let variable = self.variable(id);
                    self.out.private.push(variable);
                }
            }
        }
        items
    }

    pub(super) fn declare_object(
        &mut self,
        id: ObjectId,
        initial: Option<&Initial>,
        items: &mut Vec<hir::ExprId>,
    ) {
        let (variable, mut later) = (self.variable(id), Vec::new());
        let mut value = initial.and_then(|initial| self.initialise(id, initial, &mut later));
        // As in `int n = n + 1`. The variable must exist by then, and not be set.
        let mut names_itself = false;
        if let Some(value) = value.filter(|_| !self.tree.objects[id].is_static) {
            self.out.walk(value, &mut |part| {
                names_itself |=
                    matches!(self.out.exprs[part].kind, Node::Variable(named) if named == variable);
            });
        }
        let room = self.extra_alignment(id).map(|align| self.aligned_room(id, align, items));
        value.take_if(|value| room.is_some() && matches!(self.out.exprs[*value].kind, Node::Zero));
        let stored = self.out.variables[variable].ty;
        let is_part =
            |value| self.out.types[stored].is_aggregate() && !self.out.type_of(value).is_aggregate();
        if let Some(value) = value.take_if(|value| room.is_some() || names_itself || is_part(*value)) {
            let whole = self.read(variable);
            let place = self.scalar(whole, self.tree.objects[id].ty);
            later.insert(0, self.store(place, value));
        }
        items.push(self.declare(variable, room.or(value)));
        items.append(&mut later);
    }

    /// A place for the object at a multiple of `align`, inside a zeroed temporary whose declaration goes into `items`.
    fn aligned_room(&mut self, id: ObjectId, align: u64, items: &mut Vec<hir::ExprId>) -> hir::ExprId {
        let size = self.tree.types.size(self.tree.objects[id].ty).unwrap_or(0) + self.excess_bytes(id);
        let (variable, bytes, address) =
            (self.variable(id), self.byte_array(size + align), self.address_type());
        let room = self.temporary("room", bytes);
        let zero = self.node(Node::Zero, bytes);
        items.push(self.declare(room, Some(zero)));
        let whole = self.read(room);
        let start = self.node(Node::AddressOf(whole), address);
        let operand = self.convert(start, Type::LONG);
        let negated = self.node(Node::Unary { op: UnaryOp::Negate, operand }, self.type_of(operand));
        let (mask, array) = (self.integer(align as i64 - 1, Type::LONG), self.read(room));
        let (index, byte) =
            (self.binary(BinaryOp::BitAnd, negated, mask), self.value_type(Type::UNSIGNED_CHAR));
        let first = self.node(Node::Element { array, index, checked: false }, byte);
        self.node(Node::Reinterpret(first), self.out.variables[variable].ty)
    }

    /// Gives the value that the whole object gets first, if any, and adds what must be done after that.
    pub(super) fn initialise(
        &mut self,
        id: ObjectId,
        initial: &Initial,
        later: &mut Vec<hir::ExprId>,
    ) -> Option<hir::ExprId> {
        let (tree, object) = (self.tree, &self.tree.objects[id]);
        let constant =
            |value| if object.is_static { tree.static_constant(value) } else { tree.constant(value) };
        if !tree.types.is_aggregate(object.ty) {
            let ty = self.value_type(object.ty);
            let Some(value) = initial.pieces.first().and_then(|piece| piece.value) else {
                return Some(self.zero(ty));
            };
            return Some(match object.is_static.then(|| constant(value)).flatten() {
                Some(Constant::Integer(value)) => self.number(value, object.ty),
                Some(Constant::Float(value)) => self.node(Node::Float(value), ty),
                _ => self.value(value),
            });
        }
        if let [Piece { ty, value: Some(value), .. }] = initial.pieces[..]
            && tree.types.record(ty).is_some()
            && ty.is(object.ty)
        {
            return Some(self.value(value));
        }

        let (mut image, mut assigned) = (Vec::new(), Vec::new());
        let room = MAX_IMAGE_BYTES.saturating_sub(self.image_bytes).max(SMALL_BYTES);
        for &piece in &initial.pieces {
            // Once a piece is assigned, one that may override it has to come later still.
            let may_join = piece.offset < room && (assigned.is_empty() || !initial.overlaps);
            if !(may_join && self.paint(&mut image, piece, piece.value.and_then(constant))) {
                assigned.push(piece);
            }
        }
        self.image_bytes += image.len() as u64;
        let size = tree.types.size(object.ty).unwrap_or(0) + self.excess_bytes(id);
        let assigned_bytes = assigned
            .iter()
            .filter(|piece| piece.bits.is_none())
            .filter_map(|piece| tree.types.size(piece.ty));
        let is_all_assigned = !initial.overlaps && assigned_bytes.sum::<u64>() == size;
        let whole = if is_all_assigned { None } else { Some(self.background(id, image, size, later)) };
        assigned.into_iter().for_each(|piece| self.assign_piece(id, piece, later));
        whole
    }

    /// The image as a value of the whole object; or, if it is mostly zeros, those and a step that adds the rest.
    fn background(
        &mut self,
        id: ObjectId,
        mut image: Vec<u8>,
        size: u64,
        later: &mut Vec<hir::ExprId>,
    ) -> hir::ExprId {
        let variable = self.variable(id);
        let whole_type = self.out.variables[variable].ty;
        if size <= SMALL_BYTES.max(2 * image.len() as u64) {
            image.resize(size as usize, 0);
            return self.node(Node::Bytes(image), whole_type);
        }
        let whole = self.read(variable);
        later.extend(self.store_at_start(whole, image));
        self.node(Node::Zero, whole_type)
    }

    fn store_at_start(&mut self, whole: hir::ExprId, bytes: Vec<u8>) -> Option<hir::ExprId> {
        (!bytes.is_empty()).then(|| {
            let ty = self.byte_array(bytes.len() as u64);
            let (start, bytes) = (self.at_offset(whole, 0, ty), self.node(Node::Bytes(bytes), ty));
            self.store(start, bytes)
        })
    }

    /// Gives an object that already lives what [`Self::initialise`] gave.
    pub(super) fn store_initial(&mut self, place: hir::ExprId, value: hir::ExprId) -> hir::ExprId {
        if !matches!(self.out.exprs[value].kind, Node::Zero) {
            return self.store(place, value);
        }
        let (address, size) = (self.address_type(), self.value_type(Type::UNSIGNED_LONG));
        let arguments = vec![
            self.node(Node::AddressOf(place), address),
            self.node(Node::SizeOf(self.type_of(place)), size),
        ];
        self.call_helper("memory.clear", arguments, TypeId::UNIT)
    }

    /// Puts a piece into an image, which grows only for bytes that are not zero. False if it is no constant.
    fn paint(&self, image: &mut Vec<u8>, piece: Piece, constant: Option<Constant>) -> bool {
        let (start, size) = (piece.offset as usize, self.tree.types.size(piece.ty).unwrap_or(0) as usize);
        let word = match constant {
            Some(Constant::Integer(value)) => value as u64,
            Some(Constant::Float(value)) if size == 4 => u64::from((value as f32).to_bits()),
            Some(Constant::Float(value)) => value.to_bits(),
            _ if piece.value.is_none() || self.tree.types.element(piece.ty).is_some() => 0,
            _ => return false,
        };
        let mut word = word.to_le_bytes();
        let (bytes, size) = match (piece.bits, piece.value.and_then(|value| self.tree.string(value))) {
            (Some(bits @ Bits { shift, width }), _) => {
                let before =
                    u64::from_le_bytes(std::array::from_fn(|at| image.get(start + at).copied().unwrap_or(0)));
                let mask = u64::MAX >> (64 - width) << shift;
                word = (before & !mask | u64::from_le_bytes(word) << shift & mask).to_le_bytes();
                (&word[..], bits.bytes_touched() as usize)
            }
            (_, Some(text)) if constant.is_none() => (text, size),
            _ => (&word[..], size),
        };
        let bytes = &bytes[..bytes.len().min(size)];
        image.iter_mut().skip(start).take(size).for_each(|byte| *byte = 0);
        if let Some(last) = bytes.iter().rposition(|&byte| byte != 0) {
            image.resize(image.len().max(start + last + 1), 0);
            image[start..=start + last].copy_from_slice(&bytes[..=last]);
        }
        true
    }

    fn assign_piece(&mut self, id: ObjectId, piece: Piece, later: &mut Vec<hir::ExprId>) {
        let target = self.target_of_piece(id, piece);
        let Some(value) = piece.value.filter(|_| self.tree.types.element(piece.ty).is_none()) else {
            let zero = self.node(Node::Zero, self.type_of(target.place));
            later.push(self.store_initial(target.place, zero));
            let mut bytes = piece.value.and_then(|text| self.tree.string(text)).unwrap_or_default().to_vec();
            bytes.truncate(self.tree.types.size(piece.ty).unwrap_or(0) as usize);
            let whole = self.target_of_piece(id, piece).place;
            return later.extend(self.store_at_start(whole, bytes));
        };
        let value = self.value(value);
        later.push(match target.bits {
            Some(_) => self.update_target(target, value, false),
            None => self.store(target.place, value),
        });
    }

    /// Goes by elements and members as far as those lead to the piece, and from there by bytes.
    fn target_of_piece(&mut self, id: ObjectId, piece: Piece) -> Target {
        let (types, mut ty, mut offset) = (&self.tree.types, self.tree.objects[id].ty, piece.offset);
        let mut place = self.object(id, ty);
        while !(offset == 0 && ty.is(piece.ty)) {
            let kind = match types[ty] {
                Kind::Array(element, _) if let Some(stride @ 1..) = types.size(element) => {
                    let index = self.integer((offset / stride) as i64, Type::LONG);
                    (ty, offset) = (element, offset % stride);
                    Node::Element { array: place, index, checked: false }
                }
                Kind::Record(_) if let Some(position) = self.member_holding(ty, offset, piece) => {
                    let (member, field) = (types.members(ty)[position], self.field_of(ty, position));
                    (ty, offset) = (member.ty, offset - member.offset);
                    Node::Field { record: place, field }
                }
                _ => {
                    if let Some(bits) = piece.bits {
                        return self.bit_field(place, ty, offset, bits);
                    }
                    let stored = self.stored_type(piece.ty);
                    place = self.at_offset(place, offset, stored);
                    break;
                }
            };
            let stored = self.stored_type(ty);
            place = self.node(kind, stored);
        }
        Target { place: self.scalar(place, piece.ty), bits: None }
    }

    /// The member, other than a bit-field, that is the piece or an aggregate round it.
    fn member_holding(&self, record: Type, offset: u64, piece: Piece) -> Option<usize> {
        let types = &self.tree.types;
        let members = types.members(record);
        let position = members.partition_point(|member| member.offset <= offset).checked_sub(1)?;
        let member = members[position];
        let end = offset - member.offset + piece.bits.map_or(types.size(piece.ty)?, Bits::bytes_touched);
        let suits = types.is_aggregate(member.ty) || (member.ty.is(piece.ty) && piece.bits.is_none());
        (member.bits.is_none() && suits && end <= types.size(member.ty).unwrap_or(end)).then_some(position)
    }
}
