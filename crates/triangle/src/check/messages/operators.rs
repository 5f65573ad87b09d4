//! Errors in the use of operators.

use uplevel_hir::TypeId;
use uplevel_source::Diagnostic;

use crate::check::Checker;
use crate::check::expressions::Operation;
use crate::standard::{self, NOT, Operator};
use crate::syntax::{Expression, ExpressionKind, Word};

const ONE_OPERATOR: &str = "signs that touch are read as one operator";

pub(in crate::check) fn not_unary(operator: Word, operand: &Expression) -> Diagnostic {
    let text = operator.text;
    match text {
        "-" => {
            let operand = match &operand.kind {
                ExpressionKind::Integer(digits) => digits.text,
                _ => operand.as_identifier().map_or("...", |name| name.text),
            };
            Diagnostic::error("Triangle has no unary minus")
                .primary(operator.span, format!("write `0-{operand}`"))
                .help(format!("after another operator it needs parentheses: `(0-{operand})`"))
        }
        _ if standard::binary_operator(text).is_some() => {
            Diagnostic::error(format!("`{text}` needs an operand on each side"))
                .primary(operator.span, "there is none on its left")
        }
        _ if text.bytes().all(|sign| sign == b'\\') => {
            unknown(operator).help(format!("{ONE_OPERATOR}: write `\\ \\`"))
        }
        _ => unknown(operator).help("the only operator with one operand is `\\`, which means \"not\""),
    }
}

pub(in crate::check) fn not_binary(operator: Word) -> Diagnostic {
    let text = operator.text;
    if text == NOT {
        return Diagnostic::error("`\\` means \"not\", and takes only one operand")
            .primary(operator.span, "this stands between two")
            .help("`/\\` is \"and\", `\\/` is \"or\", `\\=` is \"not equal\" and `/` divides");
    }
    let error = unknown(operator);
    if let Some(meant) = standard::operator_for(text) {
        return error.primary(operator.span, format!("write `{meant}`"));
    }
    let (first, last) = text.split_at(text.len() - 1);
    match (standard::binary_operator(first), last) {
        (Some(_), NOT) => error.help(format!("{ONE_OPERATOR}: write `{first} {NOT}`")),
        (Some(_), "-") => error.help(format!("there is no unary minus: write `{first} (0-...)`")),
        _ => error.help("the binary operators are `+ - * / // < <= > >= = \\= /\\ \\/`"),
    }
}

fn unknown(operator: Word) -> Diagnostic {
    Diagnostic::error(format!("Triangle has no operator `{}`", operator.text)).primary(operator.span, "")
}

pub(in crate::check) fn negation_mismatch() -> Diagnostic {
    Diagnostic::error("the operand of `\\` must have type `Boolean`")
        .help("`\\` takes only the nearest operand; to negate a comparison, write `\\(a = b)`")
}

impl Checker<'_> {
    pub(in crate::check) fn operand_mismatch(
        &self,
        operation: Operation,
        meaning: Operator,
        wanted: TypeId,
    ) -> Diagnostic {
        let subject = format!("both operands of `{}`", operation.operator.text);
        let error = match meaning {
            Operator::Equality(_) => self.unlike(&subject, operation.left),
            _ => Diagnostic::error(format!("{subject} must have type {}", self.type_name(wanted))),
        };
        if !operation.is_mixed {
            return error;
        }
        error.help(
            "all operators group from left to right; use parentheses, as in `(a < b) /\\ (c = (d + 1))`",
        )
    }
}
