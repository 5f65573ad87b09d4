//! The standard routines that are primitives with a plain heading.

use uplevel_hir::{ExprId, TypeId};

use super::Home::{self, Crt, Dos, Math, StrUtils, SysUtils, System};
use super::names::{FLOAT_FORMATS, REPLACE_FLAGS};
use crate::check::build::Operand;
use crate::check::places::Use;
use crate::check::value::{Form, Value};
use crate::check::{Checked, Checker, all};
use crate::syntax::Expr;

#[derive(Clone, Copy)]
enum Takes {
    Whole,
    Real,
    /// A string, as two operands.
    Text,
    /// A long string, as its place alone.
    Long,
    Letter,
    /// These may be left out, and then have this value.
    WholeOr(i64),
    TruthOr(bool),
    LetterOr(u8),
    /// A variable that the primitive sets.
    NewWhole,
    NewReal,
    FloatFormat,
    ReplaceFlags,
}

#[derive(Clone, Copy)]
enum Gives {
    Nothing,
    Longint,
    Int64,
    Double,
    Extended,
    Boolean,
    Char,
    LongText,
    ShortText,
}

use Gives::{Boolean, Char, Double, Extended, Int64, LongText, Longint, Nothing, ShortText};
use Takes::{
    FloatFormat, Letter, LetterOr, Long, NewReal, NewWhole, Real, ReplaceFlags, Text, TruthOr, Whole, WholeOr,
};

pub(in crate::check) struct Entry {
    pub(super) name: &'static str,
    pub(super) home: Home,
    takes: &'static [Takes],
    gives: Gives,
    primitive: &'static str,
}

impl Entry {
    pub(super) fn arity(&self) -> (usize, usize) {
        let needed =
            self.takes.iter().filter(|takes| !matches!(takes, WholeOr(_) | TruthOr(_) | LetterOr(_)));
        (needed.count(), self.takes.len())
    }
}

macro_rules! library {
    ($($home:ident { $($name:literal ($($takes:expr),*) $gives:ident = $primitive:literal;)* })*) => {
        pub(super) static LIBRARY: &[Entry] = &[
            $($(Entry {
                name: $name,
                home: $home,
                takes: &[$($takes),*],
                gives: $gives,
                primitive: $primitive,
            },)*)*
        ];
    };
}

library! {
    System {
        "halt" (WholeOr(0)) Nothing = "exit";
        "runerror" (WholeOr(0)) Nothing = "pascal.run_error";
        "paramcount" () Longint = "pascal.argument_count";
        "paramstr" (Whole) LongText = "pascal.argument";
        "ioresult" () Longint = "pascal.io_result";
        "randomize" () Nothing = "pascal.randomize";
        "pos" (Text, Text, WholeOr(1)) Int64 = "pascal.position";
        "hexstr" (Whole, Whole) ShortText = "pascal.hexadecimal";
        "octstr" (Whole, Whole) ShortText = "pascal.octal";
        "binstr" (Whole, Whole) ShortText = "pascal.binary";
        "stringofchar" (Text, Whole) LongText = "pascal.repeated";
        "space" (Whole) ShortText = "pascal.spaces";
        "strpas" (Text) ShortText = "pascal.store_text";
        "strlen" (Text) Int64 = "pascal.text_length";
    }
    Crt {
        "clrscr" () Nothing = "pascal.clear_screen";
        "clreol" () Nothing = "pascal.clear_line";
        "insline" () Nothing = "pascal.insert_line";
        "delline" () Nothing = "pascal.delete_line";
        "gotoxy" (Whole, Whole) Nothing = "pascal.move_cursor";
        "wherex" () Longint = "pascal.cursor_column";
        "wherey" () Longint = "pascal.cursor_row";
        "window" (Whole, Whole, Whole, Whole) Nothing = "pascal.window";
        "textcolor" (Whole) Nothing = "pascal.text_colour";
        "textbackground" (Whole) Nothing = "pascal.text_background";
        "highvideo" () Nothing = "pascal.bright_text";
        "lowvideo" () Nothing = "pascal.dim_text";
        "normvideo" () Nothing = "pascal.normal_text";
        "cursoron" () Nothing = "pascal.show_cursor";
        "cursorbig" () Nothing = "pascal.show_cursor";
        "cursoroff" () Nothing = "pascal.hide_cursor";
        "textmode" (Whole) Nothing = "pascal.text_mode";
        "sound" (Whole) Nothing = "identity";
        "nosound" () Nothing = "identity";
        "delay" (Whole) Nothing = "pascal.sleep";
        "keypressed" () Boolean = "pascal.key_pressed";
        "readkey" () Char = "pascal.read_key";
    }
    SysUtils {
        "strtoint" (Text) Longint = "pascal.text_to_integer";
        "strtoint64" (Text) Int64 = "pascal.text_to_integer";
        "strtointdef" (Text, Whole) Longint = "pascal.text_to_integer_or";
        "strtoint64def" (Text, Whole) Int64 = "pascal.text_to_integer_or";
        "trystrtoint" (Text, NewWhole) Boolean = "pascal.try_text_to_integer";
        "trystrtoint64" (Text, NewWhole) Boolean = "pascal.try_text_to_integer";
        "strtofloat" (Text) Extended = "pascal.text_to_real";
        "strtofloatdef" (Text, Real) Extended = "pascal.text_to_real_or";
        "trystrtofloat" (Text, NewReal) Boolean = "pascal.try_text_to_real";
        "floattostr" (Real) LongText = "pascal.real_to_text";
        "floattostrf" (Real, FloatFormat, Whole, Whole) LongText = "pascal.real_to_styled_text";
        "formatfloat" (Text, Real) LongText = "pascal.real_by_picture";
        "booltostr" (TruthOr(false), TruthOr(false)) LongText = "pascal.truth_to_text";
        "inttohex" (Whole, WholeOr(8)) LongText = "pascal.padded_hexadecimal";
        "trim" (Text) LongText = "pascal.trim";
        "trimleft" (Text) LongText = "pascal.trim_left";
        "trimright" (Text) LongText = "pascal.trim_right";
        "uppercase" (Text) LongText = "pascal.upper_case";
        "ansiuppercase" (Text) LongText = "pascal.upper_case";
        "ansilowercase" (Text) LongText = "pascal.lower_case";
        "comparestr" (Text, Text) Longint = "pascal.text_difference";
        "ansicomparestr" (Text, Text) Longint = "pascal.text_difference";
        "comparetext" (Text, Text) Longint = "pascal.caseless_difference";
        "ansicomparetext" (Text, Text) Longint = "pascal.caseless_difference";
        "sametext" (Text, Text) Boolean = "pascal.is_same_but_for_case";
        "ansipos" (Text, Text, WholeOr(1)) Int64 = "pascal.position";
        "stringreplace" (Long, Long, Long, ReplaceFlags) LongText = "pascal.replace";
        "quotedstr" (Text) LongText = "pascal.quoted";
        "leftstr" (Text, Whole) LongText = "pascal.left_part";
        "rightstr" (Text, Whole) LongText = "pascal.right_part";
        "fileexists" (Text) Boolean = "pascal.file_exists";
        "deletefile" (Text) Boolean = "pascal.delete_file";
        "renamefile" (Text, Text) Boolean = "pascal.rename_file";
        "sleep" (Whole) Nothing = "pascal.sleep";
        "gettickcount64" () Int64 = "pascal.milliseconds";
        "gettickcount" () Int64 = "pascal.milliseconds";
        "now" () Double = "pascal.now";
        "date" () Double = "pascal.today";
        "time" () Double = "pascal.time_of_day";
        "encodedate" (Whole, Whole, Whole) Double = "pascal.encode_date";
        "encodetime" (Whole, Whole, Whole, Whole) Double = "pascal.encode_time";
        "decodedate" (Real, NewWhole, NewWhole, NewWhole) Nothing = "pascal.decode_date";
        "decodetime" (Real, NewWhole, NewWhole, NewWhole, NewWhole) Nothing = "pascal.decode_time";
        "dayofweek" (Real) Longint = "pascal.day_of_week";
        "isleapyear" (Whole) Boolean = "pascal.is_leap_year";
        "datetostr" (Real) LongText = "pascal.date_to_text";
        "timetostr" (Real) LongText = "pascal.time_to_text";
        "datetimetostr" (Real) LongText = "pascal.moment_to_text";
        "formatdatetime" (Text, Real) LongText = "pascal.moment_by_picture";
    }
    Math {
        "power" (Real, Real) Extended = "pascal.power";
        "intpower" (Real, Real) Extended = "pascal.power";
        "tan" (Real) Extended = "pascal.tan";
        "cotan" (Real) Extended = "pascal.cotan";
        "cot" (Real) Extended = "pascal.cotan";
        "arcsin" (Real) Extended = "pascal.arcsin";
        "arccos" (Real) Extended = "pascal.arccos";
        "arctan2" (Real, Real) Extended = "pascal.arctan2";
        "sinh" (Real) Extended = "pascal.sinh";
        "cosh" (Real) Extended = "pascal.cosh";
        "tanh" (Real) Extended = "pascal.tanh";
        "log10" (Real) Extended = "pascal.log10";
        "log2" (Real) Extended = "pascal.log2";
        "logn" (Real, Real) Extended = "pascal.logn";
        "hypot" (Real, Real) Extended = "pascal.hypot";
        "degtorad" (Real) Extended = "pascal.radians";
        "radtodeg" (Real) Extended = "pascal.degrees";
        "roundto" (Real, Whole) Double = "pascal.round_to";
        "floor" (Real) Longint = "pascal.floor";
        "floor64" (Real) Int64 = "pascal.floor";
        "ceil" (Real) Longint = "pascal.ceiling";
        "ceil64" (Real) Int64 = "pascal.ceiling";
        "sign" (Real) Longint = "pascal.sign";
        "inrange" (Real, Real, Real) Boolean = "pascal.is_in_range";
        "isnan" (Real) Boolean = "pascal.is_not_a_number";
        "isinfinite" (Real) Boolean = "pascal.is_infinite";
        "randomrange" (Whole, Whole) Longint = "pascal.random_range";
        "divmod" (Whole, Whole, NewWhole, NewWhole) Nothing = "pascal.divide";
    }
    StrUtils {
        "reversestring" (Text) LongText = "pascal.reversed";
        "ansireversestring" (Text) LongText = "pascal.reversed";
        "dupestring" (Text, Whole) LongText = "pascal.repeated";
        "posex" (Text, Text, WholeOr(1)) Int64 = "pascal.position";
        "rpos" (Text, Text) Int64 = "pascal.last_position";
        "leftstr" (Text, Whole) LongText = "pascal.left_part";
        "rightstr" (Text, Whole) LongText = "pascal.right_part";
        "midstr" (Text, Whole, Whole) LongText = "pascal.substring";
        "replacestr" (Long, Long, Long, WholeOr(1)) LongText = "pascal.replace";
        "ansireplacestr" (Long, Long, Long, WholeOr(1)) LongText = "pascal.replace";
        "replacetext" (Long, Long, Long, WholeOr(3)) LongText = "pascal.replace";
        "ansireplacetext" (Long, Long, Long, WholeOr(3)) LongText = "pascal.replace";
        "startsstr" (Text, Text) Boolean = "pascal.is_prefix";
        "ansistartsstr" (Text, Text) Boolean = "pascal.is_prefix";
        "endsstr" (Text, Text) Boolean = "pascal.is_suffix";
        "ansiendsstr" (Text, Text) Boolean = "pascal.is_suffix";
        "containsstr" (Text, Text) Boolean = "pascal.contains";
        "ansicontainsstr" (Text, Text) Boolean = "pascal.contains";
        "padleft" (Text, Whole, LetterOr(b' ')) LongText = "pascal.pad_left";
        "padright" (Text, Whole, LetterOr(b' ')) LongText = "pascal.pad_right";
        "delchars" (Text, Letter) LongText = "pascal.without_character";
        "delspace" (Text, LetterOr(b' ')) LongText = "pascal.without_character";
        "inttobin" (Whole, Whole) LongText = "pascal.binary";
    }
    Dos {
        "getdate" (NewWhole, NewWhole, NewWhole, NewWhole) Nothing = "pascal.get_date";
        "gettime" (NewWhole, NewWhole, NewWhole, NewWhole) Nothing = "pascal.get_time";
    }
}

impl Checker<'_> {
    pub(super) fn call_library(&mut self, entry: &Entry, arguments: &[Expr]) -> Checked<Value> {
        let mut afterwards = Vec::new();
        let takes = entry.takes.iter().enumerate();
        let operands =
            all(takes.map(|(at, &takes)| self.library_operands(takes, arguments.get(at), &mut afterwards)))?
                .concat();
        let ty = match entry.gives {
            LongText => {
                return Ok(self.value_of(Form::Produced(entry.primitive, operands), self.basic.long_string));
            }
            ShortText => {
                return Ok(self.value_of(Form::Produced(entry.primitive, operands), self.basic.short_string));
            }
            Nothing => TypeId::UNIT,
            Longint | Int64 => self.basic.int64,
            Double => self.basic.double,
            Extended => self.basic.extended,
            Boolean => self.basic.boolean,
            Char => self.basic.char,
        };
        let (mut result, mut items) = (self.primitive(entry.primitive, &operands, ty), Vec::new());
        if ty == TypeId::UNIT {
            return self.done([vec![result], afterwards].concat());
        } else if let Longint = entry.gives {
            result = self.convert(result, self.basic.longint);
        } else if !afterwards.is_empty() {
            result = self.hold(result, &mut items);
        }
        let result = self.after([items, afterwards].concat(), result);
        Ok(self.computed(result))
    }

    fn library_operands(
        &mut self,
        takes: Takes,
        argument: Option<&Expr>,
        afterwards: &mut Vec<ExprId>,
    ) -> Checked<Vec<Operand>> {
        let (argument, ty) = match (takes, argument) {
            (WholeOr(default), None) => return Ok(vec![Operand::Number(default)]),
            (TruthOr(default), None) => return Ok(vec![Operand::Number(default.into())]),
            (LetterOr(default), None) => return Ok(vec![Operand::Number(default.into())]),
            (_, None) => unreachable!("the arguments have been counted"),
            (Whole | WholeOr(_), Some(argument)) => return Ok(vec![self.integer_operand(argument)?]),
            (Text, Some(argument)) => {
                return self.text_argument(argument).map(|text| self.text_operands(text).to_vec());
            }
            (NewWhole, Some(argument)) => {
                return Ok(vec![self.result_operand(argument, self.basic.int64, afterwards)?]);
            }
            (NewReal, Some(argument)) => {
                return Ok(vec![self.result_operand(argument, self.basic.double, afterwards)?]);
            }
            (Real, Some(argument)) => (argument, self.basic.double),
            (Long, Some(argument)) => (argument, self.basic.long_string),
            (Letter | LetterOr(_), Some(argument)) => (argument, self.basic.char),
            (TruthOr(_), Some(argument)) => (argument, self.basic.boolean),
            (FloatFormat, Some(argument)) => (argument, self.library_enumeration(FLOAT_FORMATS)),
            (ReplaceFlags, Some(argument)) => {
                let flag = self.library_enumeration(REPLACE_FLAGS);
                (argument, self.declared_set_type(flag, false)?)
            }
        };
        let value = self.value(argument)?;
        let value = self.coerce(value, ty)?;
        Ok(vec![if let Long = takes { Operand::Place(value) } else { Operand::Value(value) }])
    }

    /// A place of type `ty` for a primitive to set, from which the variable `argument` is set `afterwards`.
    pub(super) fn result_operand(
        &mut self,
        argument: &Expr,
        ty: TypeId,
        afterwards: &mut Vec<ExprId>,
    ) -> Checked<Operand> {
        let (target, result) = (self.variable(argument, Use::Write)?, self.scratch(ty));
        let value = self.again(result);
        afterwards.push(self.assign(target.place, Value { span: argument.span, ..self.computed(value) })?);
        Ok(Operand::Place(result))
    }
}
