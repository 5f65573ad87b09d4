//! Initialisers (C17 6.7.9), flattened to pieces at offsets.

use uplevel_source::Span;

use super::Parser;
use crate::check::Purpose;
use crate::tree::{ExprId, ExprKind, Initial, Piece};
use crate::types::{Kind, Length, MAX_TYPE_BYTES, Type};
use crate::{Fatal, error};

/// The most pieces that GNU C's `[first ... last]` may make in one file.
const MAX_REPEATED_PIECES: u64 = 1 << 22;

/// An object that is being filled, and the number of its part that comes next.
#[derive(Clone, Copy)]
struct Level {
    whole: Piece,
    next: u64,
}

/// A range in a designator: what is given for its last element goes into `count` earlier ones too.
struct Repeat {
    count: u64,
    stride: u64,
}

struct Filling {
    initial: Initial,
    is_static: bool,
    /// Where the pieces so far end, in bits, for telling whether the next overlaps one.
    end_in_bits: u128,
}

impl Parser<'_> {
    /// initialiser: assignment-expression | `{` [ designation ] initialiser { `,` ... } [ `,` ] `}`
    ///
    /// Also gives the type, which for an array of unknown length now has one.
    pub(super) fn initialiser(&mut self, mut ty: Type, is_static: bool) -> Fatal<(Initial, Type)> {
        let (types, start) = (&self.check.tree.types, self.peek().span);
        if types.has_variable_length(ty) {
            let error = error(start, "an array whose size is a variable cannot have an initial value");
            self.check.report(error.help("fill it with a loop, or make its size a constant with `#define`"));
            ty = Type::ERROR;
        } else if !types.is_complete(ty) && types.element(ty).is_none() {
            self.check.report(self.check.incomplete(ty, start));
            ty = Type::ERROR;
        }
        let mut filling = Filling { initial: Initial::default(), is_static, end_in_bits: 0 };
        let whole = Piece { offset: 0, ty, bits: None, value: None };
        let length = if self.is_at("{") {
            self.braced(whole, &mut filling)?
        } else {
            let value = self.assignment()?;
            self.fill(whole, value, &mut filling)
        };
        let types = &mut self.check.tree.types;
        match types[ty] {
            Kind::Array(element, Length::Unknown) => {
                ty = types.of(Kind::Array(element, Length::Fixed(length)))
            }
            Kind::Record(_) if !is_static && Some(filling.initial.extent) > types.size(ty) => {
                self.check.error(start, "only a static variable can have values for a flexible array member");
            }
            _ => {}
        }
        self.limit_type(ty, start)?;
        Ok((filling.initial, ty))
    }

    /// The part that a level fills next. A scalar in braces is its own only part.
    fn part(&self, Level { whole, next }: Level) -> Option<Piece> {
        let types = &self.check.tree.types;
        match types[whole.ty] {
            Kind::Error => Some(whole),
            Kind::Array(_, Length::Fixed(length)) if next >= length => None,
            Kind::Array(ty, _) => {
                let offset = whole.offset.saturating_add(next.saturating_mul(types.size(ty)?));
                (offset <= MAX_TYPE_BYTES).then_some(Piece { offset, ty, ..whole })
            }
            Kind::Record(_) => {
                let member = types.members(whole.ty).get(next as usize)?;
                Some(Piece {
                    offset: whole.offset + member.offset,
                    ty: member.ty,
                    bits: member.bits,
                    value: None,
                })
            }
            _ => (next == 0).then_some(whole),
        }
    }

    /// Moves on from the current part, and out of every level that is then full, but the outermost.
    fn step(&self, levels: &mut Vec<Level>) {
        while let Some(level) = levels.last_mut() {
            let is_union = self.check.tree.types.record(level.whole.ty).is_some_and(|record| record.is_union);
            level.next = if is_union { u64::from(u32::MAX) } else { level.next + 1 };
            if self.part(*level).is_some() || levels.len() == 1 {
                return;
            }
            levels.pop();
        }
    }

    /// Gives the number of the outermost parts that were reached.
    fn braced(&mut self, whole: Piece, filling: &mut Filling) -> Fatal<u64> {
        let opening = self.expect("{")?;
        let is_aggregate = self.check.tree.types.is_aggregate(whole.ty);
        if is_aggregate && 8 * u128::from(whole.offset) < filling.end_in_bits {
            self.add_piece(whole, filling);
        }
        let (mut levels, mut reached, mut has_excess) = (vec![Level { whole, next: 0 }], 0, false);
        while !self.is_at("}") {
            let (start, first_piece) = (self.peek().span, filling.initial.pieces.len());
            let repeats = self.designation(&mut levels)?;
            let mut value = if self.is_at("{") { None } else { Some(self.nested(Self::assignment)?) };
            if let Some(text) =
                value.filter(|&text| reached == 0 && levels.len() == 1 && self.is_text_for(whole, text))
            {
                reached = self.fill(whole, text, filling);
                levels[0].next = MAX_TYPE_BYTES + 1;
            } else if let Some(part) = self.part_for(&mut levels, value) {
                match value.take() {
                    Some(value) => self.fill(part, value, filling),
                    None => self.nested(|this| this.braced(part, filling))?,
                };
                self.repeat(&repeats, first_piece, filling, start)?;
                reached = reached.max(levels[0].next + 1);
                self.step(&mut levels);
            } else {
                if value.is_none() {
                    let nothing = Piece { ty: Type::ERROR, ..whole };
                    self.nested(|this| this.braced(nothing, filling))?;
                }
                if !std::mem::replace(&mut has_excess, true) {
                    let ty = self.check.tree.spell(whole.ty);
                    self.check.warn(
                        self.since(start),
                        format!("`{ty}` has no room for this value, so it is dropped"),
                    );
                }
            }
            if !self.eat(",") {
                break;
            }
        }
        if !self.eat("}") {
            let is_unended = self.is_at(";") || self.peek().kind == crate::token::Kind::End;
            return Err(if is_unended { self.unclosed("}", opening) } else { self.missing(",") }.into());
        }
        Ok(reached)
    }

    /// The next part that `value` can initialise, going into those whose braces were left out.
    fn part_for(&self, levels: &mut Vec<Level>, value: Option<ExprId>) -> Option<Piece> {
        let types = &self.check.tree.types;
        loop {
            let part = self.part(*levels.last()?)?;
            let Some(value) = value.filter(|_| types.is_aggregate(part.ty)) else { return Some(part) };
            let is_whole_record = types.record(part.ty).is_some() && self.check.ty(value).is(part.ty);
            let inner = Level { whole: part, next: 0 };
            if is_whole_record || self.is_text_for(part, value) || self.part(inner).is_none() {
                return Some(part);
            }
            levels.push(inner);
        }
    }

    /// designation: { `[` constant [ `...` constant ] `]` | `.` name } `=`
    fn designation(&mut self, levels: &mut Vec<Level>) -> Fatal<Vec<Repeat>> {
        let mut repeats = Vec::new();
        let is_old_form = self.peek().name().is_some() && self.ahead(1).fixed() == ":";
        if !self.is_at("[") && !self.is_at(".") && !is_old_form {
            return Ok(repeats);
        }
        levels.truncate(1);
        let mut whole = levels.pop().expect("the outermost level stays").whole;
        loop {
            let opening = self.peek().span;
            if self.eat("[") {
                let first = self.conditional()?;
                let last = if self.eat("...") { self.conditional()? } else { first };
                self.close("]", opening)?;
                let (level, repeat) = self.designate_elements(whole, first, last, self.since(opening))?;
                levels.push(level);
                repeats.extend(repeat);
            } else {
                self.eat(".");
                let name = self.name()?;
                let path = match self.check.tree.types.path_to_member(whole.ty, name.symbol) {
                    _ if whole.ty.is(Type::ERROR) => vec![0],
                    path => path.ok_or_else(|| self.check.no_such_member(whole.ty, name))?,
                };
                for position in path {
                    levels.push(Level { whole, next: position as u64 });
                    whole = self.part(levels[levels.len() - 1]).expect("the member exists");
                }
            }
            whole = self.part(levels[levels.len() - 1]).expect("the designated part exists");
            if !self.is_at("[") && !self.is_at(".") {
                self.eat(if is_old_form { ":" } else { "=" });
                return Ok(repeats);
            }
        }
    }

    fn designate_elements(
        &mut self,
        whole: Piece,
        first: ExprId,
        last: ExprId,
        span: Span,
    ) -> Fatal<(Level, Option<Repeat>)> {
        let tree = &self.check.tree;
        if whole.ty.is(Type::ERROR) || self.check.is_erroneous(first) || self.check.is_erroneous(last) {
            return Ok((Level { whole: Piece { ty: Type::ERROR, ..whole }, next: 0 }, None));
        }
        let element =
            tree.types.element(whole.ty).ok_or_else(|| error(span, "only an array has numbered elements"))?;
        let bounds = tree.integer_constant(first).zip(tree.integer_constant(last));
        let (first, last) =
            bounds.ok_or_else(|| error(span, "this index must be a whole-number constant"))?;
        let level = Level { whole, next: last as u64 };
        if !(0..=last).contains(&first) || self.part(level).is_none() {
            return Err(error(span, format!("`{}` has no such element", tree.spell(whole.ty))).into());
        }
        let stride = tree.types.size(element).unwrap_or(0);
        Ok((level, (first < last).then_some(Repeat { count: (last - first) as u64, stride })))
    }

    fn repeat(
        &mut self,
        repeats: &[Repeat],
        first_piece: usize,
        filling: &mut Filling,
        span: Span,
    ) -> Fatal<()> {
        for &Repeat { count, stride } in repeats {
            let given = filling.initial.pieces[first_piece..].to_vec();
            self.repeated_pieces =
                self.repeated_pieces.saturating_add(count.saturating_mul(given.len().max(1) as u64));
            if self.repeated_pieces > MAX_REPEATED_PIECES {
                return Err(error(
                    span,
                    format!("the ranges up to here set more than {MAX_REPEATED_PIECES} values"),
                )
                .into());
            }
            if given.iter().filter_map(|piece| piece.value).any(|value| self.check.tree[value].has_effects) {
                return Err(error(span, "the value for a range cannot have side effects").into());
            }
            for back in 1..=count {
                for &piece in &given {
                    self.add_piece(Piece { offset: piece.offset - back * stride, ..piece }, filling);
                }
            }
        }
        Ok(())
    }

    fn is_text_for(&self, part: Piece, value: ExprId) -> bool {
        let tree = &self.check.tree;
        let unit_bytes = |ty| Some(tree.types.integer(tree.types.element(ty)?)?.bytes);
        matches!(tree[value].kind, ExprKind::String(_)) && unit_bytes(part.ty) == unit_bytes(tree[value].ty)
    }

    /// Gives one expression to one part. For a string, returns the number of elements that it sets.
    fn fill(&mut self, part: Piece, value: ExprId, filling: &mut Filling) -> u64 {
        let (types, span) = (&self.check.tree.types, self.check.span(value));
        if let Kind::Array(_, room) = types[part.ty] {
            let Kind::Array(_, Length::Fixed(length)) = types[self.check.ty(value)] else {
                return self.refuse_array_value(value);
            };
            if !self.is_text_for(part, value) {
                return self.refuse_array_value(value);
            }
            if let Length::Fixed(room) = room
                && room + 1 < length
            {
                self.check.warn(span, format!("this string is cut short: the array has room for {room}"));
            }
            let ty = if room == Length::Unknown { self.check.ty(value) } else { part.ty };
            self.add_piece(Piece { ty, value: Some(value), ..part }, filling);
            return length;
        }
        let value = self.check.coerce(value, part.ty, Purpose::Initialiser);
        let tree = &self.check.tree;
        match tree[value].kind {
            _ if self.check.is_erroneous(value) => {}
            // GNU C takes a compound literal here as if only its braces were written.
            ExprKind::Object(literal)
                if filling.is_static && tree.objects[literal].role == uplevel_hir::Role::Nameless =>
            {
                for &piece in tree.objects[literal].initial.iter().flat_map(|initial| &initial.pieces) {
                    self.add_piece(Piece { offset: part.offset + piece.offset, ..piece }, filling);
                }
            }
            _ if filling.is_static && !self.check.is_known_at_start(value) => {
                let error =
                    error(span, "the initial value of a global or static variable must be a constant");
                self.check.report(error.help("assign this value inside a function"));
            }
            _ => self.add_piece(Piece { value: Some(value), ..part }, filling),
        }
        1
    }

    fn refuse_array_value(&mut self, value: ExprId) -> u64 {
        if !self.check.is_erroneous(value) {
            let rule =
                "an array takes its initial values from a list in braces, or a `char` array from a string";
            self.check.report(self.check.unsuitable(value, rule));
        }
        1
    }

    fn add_piece(&self, piece: Piece, filling: &mut Filling) {
        let bytes = self.check.tree.types.size(piece.ty).unwrap_or(0);
        let (shift, width) =
            piece.bits.map_or((0, 8 * u128::from(bytes)), |bits| (bits.shift, bits.width.into()));
        let start = 8 * u128::from(piece.offset) + u128::from(shift);
        filling.initial.overlaps |= start < filling.end_in_bits;
        filling.end_in_bits = filling.end_in_bits.max(start + width);
        filling.initial.extent = filling.end_in_bits.div_ceil(8) as u64;
        filling.initial.pieces.push(piece);
    }
}
