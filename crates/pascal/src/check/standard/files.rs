//! Opening, closing and testing files (6.6.5.2).
//!
//! The runtime knows a file by a handle, which a file variable holds. Under `{$I-}` a bit is added to it.

use uplevel_hir::{BinaryOp, ExprId, TypeId};

use crate::check::build::Operand;
use crate::check::places::Use;
use crate::check::types::{FileKind, Kind};
use crate::check::value::{Form, Value};
use crate::check::{Checked, Checker};
use crate::syntax::Expr;

pub(super) const INPUT: i128 = 1;
pub(super) const OUTPUT: i128 = 2;
/// What is written to this is gathered for `str`.
pub(super) const GATHERED: i128 = 4;
const UNCHECKED: i128 = 1 << 32;

#[derive(Clone, Copy)]
pub(super) enum Opening {
    Reset,
    Rewrite,
    Append,
}

impl Checker<'_> {
    fn file_variable(&mut self, argument: &Expr) -> Checked<(ExprId, FileKind)> {
        let value = self.value(argument)?;
        match (self.kind(value.ty), &value.form) {
            (Kind::File(file), Form::Variable(access)) => Ok((access.place, file)),
            _ => Err(self.wrong_value(&value, "a file")),
        }
    }

    fn check_bit(&self) -> i128 {
        if self.switches().io_checks { 0 } else { UNCHECKED }
    }

    pub(super) fn handle_of(&mut self, file: ExprId) -> ExprId {
        let handle = self.field(file, 0);
        if self.check_bit() == 0 { handle } else { self.binary_with(BinaryOp::BitOr, handle, UNCHECKED) }
    }

    /// The file that is meant where none is named.
    pub(super) fn standard_handle(&mut self, handle: i128) -> Checked<ExprId> {
        if self.iso && !self.environment.heading_files[handle as usize - 1] {
            // Once is enough to say so.
            self.environment.heading_files[handle as usize - 1] = true;
            let name = if handle == INPUT { "input" } else { "output" };
            let message = format!("this uses `{name}`, which the program's heading does not name");
            return Err(self.error_with_help(self.span, message, format!("write `program ...({name});`")));
        }
        Ok(self.literal(handle | self.check_bit(), self.basic.int64))
    }

    fn handle_argument(
        &mut self,
        arguments: &[Expr],
        standard: i128,
        must_be_text: bool,
    ) -> Checked<Operand> {
        let Some(argument) = arguments.first() else {
            return self.standard_handle(standard).map(Operand::Value);
        };
        let (place, file) = self.file_variable(argument)?;
        if must_be_text && file != FileKind::Text {
            return Err(self.only_text_has_lines(argument));
        }
        Ok(Operand::Value(self.handle_of(place)))
    }

    pub(super) fn only_text_has_lines(&mut self, file: &Expr) -> crate::check::Reported {
        self.error(file.span, "only a file of type `text` has lines")
    }

    pub(super) fn open_file(&mut self, arguments: &[Expr], opening: Opening) -> Checked<Value> {
        let (place, file) = self.file_variable(&arguments[0])?;
        let component_bytes = match (file, arguments.get(1)) {
            (FileKind::Untyped, Some(size)) => self.integer_operand(size)?,
            (_, Some(extra)) => {
                let help = "give a file its name with `assign(f, name)`, before opening it";
                return Err(self.error_with_help(
                    extra.span,
                    "only an untyped file is opened with a second argument",
                    help,
                ));
            }
            (FileKind::Untyped, None) => Operand::Number(128),
            (FileKind::Text, None) => Operand::Number(-1),
            (FileKind::Of(component), None) => Operand::Number(self.facts(component).bytes as i64),
        };
        let [opening, check] = [opening as i64, self.check_bit() as i64].map(Operand::Number);
        self.performed("pascal.open", &[Operand::Place(place), opening, component_bytes, check])
    }

    pub(super) fn name_file(&mut self, arguments: &[Expr]) -> Checked<Value> {
        let (file, name) = (self.file_variable(&arguments[0]), self.text_argument(&arguments[1])?);
        let [name, shape] = self.text_operands(name);
        self.performed("pascal.assign", &[Operand::Place(file?.0), name, shape])
    }

    pub(super) fn rename_file(&mut self, arguments: &[Expr]) -> Checked<Value> {
        let (handle, name) =
            (self.handle_argument(arguments, INPUT, false), self.text_argument(&arguments[1])?);
        let [name, shape] = self.text_operands(name);
        self.performed("pascal.rename", &[handle?, name, shape])
    }

    pub(super) fn file_procedure(&mut self, arguments: &[Expr], primitive: &'static str) -> Checked<Value> {
        let handle = self.handle_argument(arguments, INPUT, false)?;
        self.performed(primitive, &[handle])
    }

    pub(super) fn page(&mut self, arguments: &[Expr]) -> Checked<Value> {
        let handle = self.handle_argument(arguments, OUTPUT, true)?;
        self.performed("pascal.page", &[handle])
    }

    pub(super) fn file_test(
        &mut self,
        arguments: &[Expr],
        primitive: &'static str,
        must_be_text: bool,
    ) -> Checked<Value> {
        let handle = self.handle_argument(arguments, INPUT, must_be_text)?;
        self.result_of_primitive(primitive, &[handle], self.basic.boolean)
    }

    pub(super) fn file_measure(&mut self, arguments: &[Expr], primitive: &'static str) -> Checked<Value> {
        let handle = self.handle_argument(arguments, INPUT, false)?;
        self.result_of_primitive(primitive, &[handle], self.basic.int64)
    }

    pub(super) fn seek(&mut self, arguments: &[Expr]) -> Checked<Value> {
        let (handle, position) =
            (self.handle_argument(arguments, INPUT, false), self.integer_operand(&arguments[1]));
        self.performed("pascal.seek", &[handle?, position?])
    }

    /// `blockread` and `blockwrite`. With a variable for the count, a short transfer is no error.
    pub(super) fn move_block(&mut self, arguments: &[Expr], primitive: &'static str) -> Checked<Value> {
        let (handle, buffer) =
            (self.handle_argument(arguments, INPUT, false)?, self.value_used(&arguments[1], Use::Write)?);
        let (buffer, count) = (Operand::Place(self.raw_place(buffer)), self.integer_operand(&arguments[2])?);
        let may_be_short = Operand::Number((arguments.len() == 4).into());
        let mut action = self.primitive(primitive, &[handle, buffer, count, may_be_short], self.basic.int64);
        if let Some(result) = arguments.get(3) {
            let target = self.variable(result, Use::Write)?;
            action = self.assign(target.place, self.computed(action))?;
        }
        self.done(vec![action])
    }

    /// `file^`. The runtime fills it only when it is asked for, so that a prompt can come before the input.
    pub(in crate::check) fn buffer_variable(&mut self, file: ExprId, kind: FileKind, usage: Use) -> ExprId {
        self.component_from(
            "pascal.buffer",
            &[Operand::Place(file), Operand::Number((usage != Use::Read).into())],
            self.component(kind),
        )
    }

    pub(super) fn component_from(
        &mut self,
        primitive: &'static str,
        operands: &[Operand],
        ty: TypeId,
    ) -> ExprId {
        let pointer = self.pointer_to(ty);
        let address = self.primitive(primitive, operands, pointer);
        self.follow(address, ty)
    }
}
