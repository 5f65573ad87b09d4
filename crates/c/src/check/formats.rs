//! Warnings for a literal format whose arguments would make `printf` or `scanf` go wrong.

use uplevel_source::printable;

use super::Checker;
use crate::token::Symbol;
use crate::tree::ExprId;
use crate::types::Type;
use crate::warning;

impl Checker<'_> {
    /// `arguments` starts with the format.
    pub(super) fn check_format(&mut self, function: Symbol, arguments: &[ExprId]) {
        let reads = self.text(function).ends_with("scanf");
        let Some(format) = self.tree.string(arguments[0]).map(<[u8]>::to_vec) else { return };
        let (mut rest, mut values) = (&format[..], arguments[1..].iter());
        while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
            let is_modifier = |byte: &&u8| b"-+ #'0123456789.*hlLqjzt".contains(byte);
            let length = rest[start + 1..].iter().take_while(is_modifier).count() + 2;
            let Some(directive) = rest.get(start..start + length) else { return };
            rest = &rest[start + length..];
            let (letter, stars) =
                (directive[length - 1], directive.iter().filter(|&&byte| byte == b'*').count());
            if letter == b'[' {
                rest = &rest[rest.iter().skip(1).position(|&byte| byte == b']').map_or(0, |at| at + 2)..];
            }
            if !b"diouxXcsp[aAeEfFgGn".contains(&letter) || (reads && stars > 0) {
                continue;
            }
            let shown = || printable(&String::from_utf8_lossy(directive));
            let Some(&value) = values.nth(stars) else {
                return self.warn(self.span(arguments[0]), format!("no argument is given for `{}`", shown()));
            };
            let ty = self.ty(value);
            let wanted =
                if reads { self.wanted_to_read(directive, ty) } else { self.wanted_to_print(letter, ty) };
            if let Some(wanted) = wanted.filter(|_| ty != Type::ERROR) {
                let (span, label) = (self.span(value), format!("this is `{}`", self.tree.spell(ty)));
                let mut warning = warning(span, format!("`{}` needs {wanted}", shown())).primary(span, label);
                if reads && !self.tree.types.is_pointer(ty) {
                    warning = warning.help("put `&` before the variable");
                }
                self.report(warning);
            }
        }
    }

    /// What the conversion needs, if a value of type `ty` will not do.
    fn wanted_to_print(&self, letter: u8, ty: Type) -> Option<&'static str> {
        let types = &self.tree.types;
        match letter.to_ascii_lowercase() {
            b'a' | b'e' | b'f' | b'g' => (!types.is_float(ty)).then_some("a `float` or a `double`"),
            b's' => (!types.is_pointer(ty)).then_some("a string"),
            _ => (!types.is_integer(ty) && !types.is_pointer(ty)).then_some("a whole number"),
        }
    }

    fn wanted_to_read(&self, directive: &[u8], ty: Type) -> Option<&'static str> {
        let types = &self.tree.types;
        let Some(target) = types.target(ty) else { return Some("an address") };
        let (letter, is_long) = (directive[directive.len() - 1], directive.contains(&b'l'));
        match letter.to_ascii_lowercase() {
            _ if !types.is_arithmetic(target) || directive.contains(&b'L') => None,
            b'a' | b'e' | b'f' | b'g' if is_long => {
                (!target.is(Type::DOUBLE)).then_some("the address of a `double`")
            }
            b'a' | b'e' | b'f' | b'g' => (!target.is(Type::FLOAT)).then_some("the address of a `float`"),
            _ => types.is_float(target).then_some("the address of a whole number"),
        }
    }
}
