//! Numbers and strings.

use uplevel_source::{Diagnostic, pasted_quote};

use super::{Lexer, Scanned, Token};

impl Lexer<'_> {
    fn refuse<T>(&self, start: usize, message: &str, label: &str) -> Scanned<T> {
        Err(Diagnostic::error(message).primary(self.span_from(start), label).into())
    }

    /// Digits, in the base that a mark before them chooses.
    pub(super) fn whole_number(&mut self) -> Scanned<u64> {
        let start = self.at;
        let radix = match self.peek(0) {
            b'$' => 16,
            b'&' => 8,
            b'%' => 2,
            _ => 10,
        };
        self.at += usize::from(radix != 10);
        let digits = self.at;
        self.skip_while(|byte| char::from(byte).is_digit(radix));
        match u64::from_str_radix(&self.text[digits..self.at], radix) {
            Ok(value) => Ok(value),
            Err(_) if digits == self.at => self.refuse(start, "a number is missing here", ""),
            Err(_) => self.refuse(start, "this number is too large", "it does not fit 64 bits"),
        }
    }

    /// unsigned-number = digits [ "." digits ] [ "e" [ sign ] digits ]
    pub(super) fn number(&mut self) -> Scanned<Token> {
        let start = self.at;
        self.skip_while(|byte| byte.is_ascii_digit());
        let whole_end = self.at;
        let bare_point = !self.is_iso() && !matches!(self.peek(1), b'.' | b')');
        if self.peek(0) == b'.' && (self.peek(1).is_ascii_digit() || bare_point) {
            self.at += 1;
            self.skip_while(|byte| byte.is_ascii_digit());
        }
        let sign = usize::from(matches!(self.peek(1), b'+' | b'-'));
        if matches!(self.peek(0), b'e' | b'E') && self.peek(1 + sign).is_ascii_digit() {
            self.at += 1 + sign;
            self.skip_while(|byte| byte.is_ascii_digit());
        }
        if self.is_iso() && self.peek(0).is_ascii_alphabetic() {
            return self.refuse(start, "a word cannot follow a number directly", "put a space after this");
        }
        let written = &self.text[start..self.at];
        match (written.parse(), written.parse::<f64>()) {
            (Ok(whole), _) => Ok(Token::Integer(whole)),
            (_, Ok(real)) if real.is_finite() && (self.at > whole_end || !self.is_iso()) => {
                Ok(Token::Real(real))
            }
            _ => self.refuse(start, "this number is too large", ""),
        }
    }

    /// Quoted pieces and `#` codes, with nothing between them.
    pub(super) fn string(&mut self) -> Scanned<Token> {
        let start = self.at;
        let mut bytes = Vec::new();
        loop {
            match self.peek(0) {
                b'\'' => self.quoted(&mut bytes)?,
                b'#' if !self.is_iso() => {
                    self.at += 1;
                    let code = self.whole_number()?;
                    match (u8::try_from(code), u32::try_from(code).ok().and_then(char::from_u32)) {
                        (Ok(byte), _) => bytes.push(byte),
                        (_, Some(wide)) => bytes.extend(wide.encode_utf8(&mut [0; 4]).bytes()),
                        _ => return self.refuse(start, "no character has this code", ""),
                    }
                }
                _ => break,
            }
        }
        if bytes.is_empty() && self.is_iso() {
            return self.refuse(start, "a string cannot be empty in standard Pascal", "");
        }
        self.out.strings.push(bytes);
        Ok(Token::Text(self.out.strings.len() as u32 - 1))
    }

    fn quoted(&mut self, bytes: &mut Vec<u8>) -> Scanned<()> {
        let start = self.at;
        self.at += 1;
        self.skip_while(|byte| !matches!(byte, b'\'' | b'\n' | b'\r'));
        if self.peek(0) != b'\'' {
            let mut error = Diagnostic::error("this string is never closed");
            error.help.extend(pasted_quote(&self.text[start..self.at]));
            return Err(error.primary(self.span_from(start), "it needs a `'` before the line ends").into());
        }
        bytes.extend_from_slice(&self.file.bytes_of(&self.text[start + 1..self.at]));
        self.at += 1;
        if self.peek(0) == b'\'' {
            bytes.push(b'\'');
        }
        Ok(())
    }
}
