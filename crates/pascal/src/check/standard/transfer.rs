//! `read`, `readln`, `write` and `writeln` (6.6.5.2, 6.9).

use uplevel_hir::{ExprId, Reading, TypeId, TypeKind};

use super::files::{GATHERED, INPUT, OUTPUT};
use crate::check::build::Operand;
use crate::check::places::Use;
use crate::check::types::{FileKind, Kind};
use crate::check::value::{Form, Value};
use crate::check::{Checked, Checker, all};
use crate::syntax::{Expr, ExprKind};

/// For a width or a number of decimals that is not given.
const ABSENT: Operand = Operand::Number(i64::MIN);

/// The file of one call, and what the call has done so far.
struct Transfer {
    /// They can be repeated.
    handle: ExprId,
    place: Option<ExprId>,
    file: FileKind,
    actions: Vec<ExprId>,
}

fn unformatted(argument: &Expr) -> &Expr {
    if let ExprKind::Formatted { value, .. } = &argument.kind { value } else { argument }
}

impl Checker<'_> {
    /// Each argument but a leading file goes through `each`, with its value.
    fn transfer(
        &mut self,
        arguments: &[Expr],
        standard: i128,
        ends_line: bool,
        each: fn(&mut Self, &mut Transfer, &Expr, Value) -> Checked<()>,
    ) -> Checked<Value> {
        let usage = if standard == INPUT { Use::Write } else { Use::Read };
        let mut values: Vec<_> = arguments
            .iter()
            .map(|argument| (argument, self.value_used(unformatted(argument), usage)))
            .collect();
        let mut actions = Vec::new();
        let (handle, place, file) = match values.first() {
            Some(&(argument, Ok(Value { form: Form::Variable(access), ty, .. })))
                if matches!(self.kind(ty), Kind::File(_)) =>
            {
                let Kind::File(file) = self.kind(ty) else { unreachable!("the guard has looked") };
                if ends_line && file != FileKind::Text {
                    return Err(self.only_text_has_lines(argument));
                }
                self.refuse_format(argument)?;
                values.remove(0).1?;
                let place = self.hold_place(access.place, &mut actions);
                let handle = self.handle_of(place);
                (self.hold_briefly(handle, &mut actions), Some(place), file)
            }
            Some(&(_, Err(reported))) => return Err(reported),
            _ => (self.standard_handle(standard)?, None, FileKind::Text),
        };
        if values.is_empty() && !ends_line && self.iso {
            return Err(self.error(
                self.span,
                format!("there is nothing to {}", if standard == INPUT { "read" } else { "write" }),
            ));
        }
        let mut transfer = Transfer { handle, place, file, actions };
        all(values.into_iter().map(|(argument, value)| each(self, &mut transfer, argument, value?)))?;
        if ends_line {
            let primitive = if standard == INPUT { "pascal.read_line" } else { "pascal.write_line" };
            transfer.actions.push(self.perform(primitive, &[Operand::Value(handle)]));
        }
        self.done(transfer.actions)
    }

    fn refuse_format(&mut self, argument: &Expr) -> Checked<()> {
        match &argument.kind {
            ExprKind::Formatted { width, .. } => {
                Err(self.error(width.span, "only a value that is written as text has a width"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn write(&mut self, arguments: &[Expr], ends_line: bool) -> Checked<Value> {
        self.transfer(arguments, OUTPUT, ends_line, |this, transfer, argument, value| {
            let handle = Operand::Value(this.again(transfer.handle));
            let (FileKind::Of(_), Some(place)) = (transfer.file, transfer.place) else {
                transfer.actions.push(this.write_text(handle, argument, value)?);
                return Ok(());
            };
            this.refuse_format(argument)?;
            let place = this.again(place);
            let buffer = this.field(place, 1);
            let actions = [this.assign(buffer, value)?, this.perform("pascal.write_component", &[handle])];
            transfer.actions.extend(actions);
            Ok(())
        })
    }

    fn write_text(&mut self, handle: Operand, argument: &Expr, value: Value) -> Checked<ExprId> {
        let (mut width, mut decimals) = (ABSENT, ABSENT);
        if let ExprKind::Formatted { width: written, decimals: fraction, .. } = &argument.kind {
            width = self.integer_operand(written)?;
            if let Some(fraction) = fraction {
                if !matches!(self.kind(value.ty), Kind::Real(_)) {
                    return Err(self.report(
                        self.needs(&value, "a real number")
                            .secondary(fraction.span, "only a real has decimals"),
                    ));
                }
                decimals = self.integer_operand(fraction)?;
            }
        }
        let ty = value.ty;
        let (primitive, operands) = match self.kind(ty) {
            _ if self.is_text(ty) => ("pascal.write_text", self.text_operands(value).to_vec()),
            Kind::Real(precision) => {
                let value = self.emit_real(value, self.basic.double);
                let operands =
                    [handle, Operand::Value(value), width, decimals, Operand::Number(precision as i64)];
                return Ok(self.perform("pascal.write_real", &operands));
            }
            _ if self.is_boolean(ty) => ("pascal.write_truth", vec![Operand::Value(self.emit(value))]),
            _ if self.is_integer(ty) => {
                let is_unsigned = self.bounds(ty).1 > i64::MAX.into();
                (
                    if is_unsigned { "pascal.write_unsigned" } else { "pascal.write_integer" },
                    vec![Operand::Value(self.emit(value))],
                )
            }
            Kind::Ordinal(_) if !self.iso => {
                let [names, shape] = self.names_of(ty);
                ("pascal.write_name", vec![Operand::Value(self.emit(value)), names, shape])
            }
            kind => {
                let help = match kind {
                    Kind::Array { .. } | Kind::Open { .. } | Kind::Dynamic(_) => {
                        "write its elements one by one, in a loop"
                    }
                    Kind::Record(_) => "write its fields one by one",
                    Kind::Ordinal(_) => "write its `ord`, or its name by a `case` statement",
                    _ => "numbers, characters, strings and booleans can be",
                };
                let message = format!("a value of type `{}` cannot be written as text", self.type_name(ty));
                return Err(self.error_with_help(value.span, message, help));
            }
        };
        Ok(self.perform(primitive, &[&[handle], operands.as_slice(), &[width]].concat()))
    }

    /// The values of an enumeration, as `name=number` with spaces between.
    fn names_of(&mut self, ty: TypeId) -> [Operand; 2] {
        let names = match &self.program.types[ty].kind {
            TypeKind::Integer(uplevel_hir::IntegerType { reading: Reading::Enumeration(names), .. }) => {
                names.as_slice()
            }
            _ => &[],
        };
        let entries: Vec<String> = names.iter().map(|(name, number)| format!("{name}={number}")).collect();
        self.constant_text(entries.join(" ").as_bytes())
    }

    /// `str` and `writestr`.
    pub(super) fn write_to_string(&mut self, target: &Expr, arguments: &[Expr]) -> Checked<Value> {
        let mut actions = vec![self.perform("pascal.start_gathering", &[])];
        let target = self.variable(target, Use::Write);
        actions.extend(all(arguments.iter().map(|argument| {
            let value = self.value(unformatted(argument))?;
            self.write_text(Operand::Number(GATHERED as i64), argument, value)
        }))?);
        let gathered = self.value_of(Form::Produced("pascal.gathered", Vec::new()), self.basic.long_string);
        actions.push(self.assign(target?.place, gathered)?);
        self.done(actions)
    }

    pub(super) fn read_from(&mut self, arguments: &[Expr], ends_line: bool) -> Checked<Value> {
        self.transfer(arguments, INPUT, ends_line, |this, transfer, argument, variable| {
            this.refuse_format(argument)?;
            let target = this.require_variable(&variable, Use::Write)?.place;
            let handle = Operand::Value(this.again(transfer.handle));
            let value = this.at(argument.span, |this| match transfer.file {
                FileKind::Of(component) => {
                    let buffer = this.component_from("pascal.read_component", &[handle], component);
                    Ok(this.computed(buffer))
                }
                _ => this.read_text(handle, &variable),
            })?;
            transfer.actions.push(this.assign(target, value)?);
            Ok(())
        })
    }

    fn read_text(&mut self, handle: Operand, variable: &Value) -> Checked<Value> {
        let ty = variable.ty;
        match self.kind(ty) {
            Kind::Real(_) => self.result_of_primitive("pascal.read_real", &[handle], self.basic.double),
            _ if self.is_char(ty) => {
                self.result_of_primitive("pascal.read_character", &[handle], self.basic.char)
            }
            _ if self.is_integer(ty) => {
                let read_as = if self.facts(ty).bytes == 8 { ty } else { self.basic.int64 };
                self.result_of_primitive("pascal.read_integer", &[handle], read_as)
            }
            _ if self.is_string(ty) && !self.iso => {
                Ok(self.value_of(Form::Produced("pascal.read_text", vec![handle]), self.basic.long_string))
            }
            Kind::Ordinal(ordinal) if !self.iso && !self.is_boolean(ty) => {
                let [names, shape] = self.names_of(ty);
                self.result_of_primitive("pascal.read_name", &[handle, names, shape], ordinal.host)
            }
            _ => {
                let message = format!("a value of type `{}` cannot be read from text", self.type_name(ty));
                let help = if self.iso {
                    "numbers and characters can be"
                } else {
                    "numbers, characters, strings and enumerations can be"
                };
                Err(self.error_with_help(variable.span, message, help))
            }
        }
    }
}
