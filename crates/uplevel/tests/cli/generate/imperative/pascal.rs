use super::SCALARS;
use super::syntax::{Declaration, Definition, LENGTH, Record, Scalar, Syntax, Type, View};

pub(super) struct Pascal;

fn name(ty: Scalar) -> &'static str {
    match ty {
        Scalar::I8 => "shortint",
        Scalar::U8 => "byte",
        Scalar::I16 => "smallint",
        Scalar::U16 => "word",
        Scalar::I32 => "longint",
        Scalar::U32 => "cardinal",
        Scalar::I64 => "int64",
        Scalar::F32 => "single",
        Scalar::F64 => "double",
    }
}

fn type_name(ty: Type) -> String {
    match ty {
        Type::Scalar(ty) | Type::Reference(ty) => name(ty).to_owned(),
        Type::Array(ty) | Type::View(ty, View::Whole) => format!("{}s", name(ty)),
        Type::View(ty, View::Open) => format!("array of {}", name(ty)),
        Type::View(ty, View::Pointer) => format!("to_{}", name(ty)),
        Type::Record => "item".to_owned(),
        Type::Function => "operation".to_owned(),
    }
}

fn declare((variable, ty): &Declaration) -> String {
    let by_reference = matches!(ty, Type::Reference(_) | Type::View(_, View::Whole | View::Open));
    format!("{}{variable}: {}", if by_reference { "var " } else { "" }, type_name(*ty))
}

fn variables(list: &[Declaration]) -> String {
    list.iter().map(|variable| format!("var {};\n", declare(variable))).collect()
}

fn spelling(operator: &str) -> &str {
    match operator {
        "/" => "div",
        "%" => "mod",
        "&" | "&&" => "and",
        "|" | "||" => "or",
        "^" => "xor",
        "<<" => "shl",
        ">>" => "shr",
        "==" => "=",
        "!=" => "<>",
        _ => operator,
    }
}

impl Syntax for Pascal {
    fn checks_indexes(&self) -> bool {
        true
    }

    fn convert(&self, to: Scalar, value: &str) -> String {
        if to.is_float() { format!("({value})") } else { format!("{}({value})", name(to)) }
    }

    fn arithmetic(&self, ty: Scalar, left: &str, operator: &str, right: &str) -> String {
        self.convert(ty, &format!("{left} {} {right}", spelling(operator)))
    }

    fn compare(&self, left: &str, operator: &str, right: &str) -> String {
        format!("({left} {} {right})", spelling(operator))
    }

    fn truncate(&self, float: &str) -> String {
        format!("trunc({float})")
    }

    fn referent(&self, reference: &str) -> String {
        reference.to_owned()
    }

    fn reference_to(&self, place: &str) -> String {
        place.to_owned()
    }

    fn view_of(&self, array: &str, view: View, start: i64) -> String {
        if view == View::Pointer { format!("@{array}[{start}]") } else { array.to_owned() }
    }

    fn code_of(&self, function: &str) -> String {
        format!("@{function}")
    }

    fn assign(&self, place: &str, value: &str) -> String {
        format!("{place} := {value};\n")
    }

    fn print(&self, integer: &str) -> String {
        format!("writeln({integer});\n")
    }

    fn choose(&self, test: &str, then: &str, otherwise: &str) -> String {
        format!("if {test} then begin\n{then}end else begin\n{otherwise}end;\n")
    }

    fn switch(&self, value: &str, arms: &[String]) -> String {
        let arm = |(at, arm): (usize, &String)| {
            if at + 1 == arms.len() { format!("else\n{arm}") } else { format!("{at}: begin\n{arm}end;\n") }
        };
        format!("case {value} of\n{}end;\n", arms.iter().enumerate().map(arm).collect::<String>())
    }

    fn repeat_while(&self, test: &str, body: &str) -> String {
        format!("while {test} do begin\n{body}end;\n")
    }

    fn count(&self, counter: &str, first: &str, last: &str, is_upward: bool, body: &str) -> String {
        format!(
            "for {counter} := {first} {} {last} do begin\n{body}end;\n",
            if is_upward { "to" } else { "downto" }
        )
    }

    fn jump_to_end(&self) -> String {
        "goto done;\n".to_owned()
    }

    fn routine(&self, Definition { name, parameters, locals, nested, body, result }: &Definition) -> String {
        format!(
            "function {name}({}): {};\nlabel done;\n{}{nested}begin\n{body}done: {name} := {}\nend;\n",
            parameters.iter().map(declare).collect::<Vec<_>>().join("; "),
            type_name(result.0),
            variables(locals),
            result.1
        )
    }

    fn program(&self, record: &Record, globals: &[Declaration], routines: &str, start: &str) -> String {
        let types: String = SCALARS
            .map(name)
            .map(|ty| format!("{ty}s = array[0..{}] of {ty}; to_{ty} = ^{ty};\n", LENGTH - 1))
            .concat();
        let fields: String =
            record.fields.iter().map(|(field, ty)| format!("{field}: {}; ", name(*ty))).collect();
        let variant = |(at, (field, ty)): (usize, &(String, Scalar))| {
            format!("{}{at}: ({field}: {}); ", if at == 0 { "case byte of " } else { "" }, name(*ty))
        };
        let unused = if record.is_large { "unused: array[1..70] of char; " } else { "" };
        let variants: String = record.overlaid.iter().enumerate().map(variant).collect();
        format!(
            "program generated;\n{{$mode objfpc}}{{$goto on}}\ntype {types}item = record {unused}{fields}{variants}end;\n\
             operation = function(x, y: longint): longint;\n{}{routines}begin\n{start}end.\n",
            variables(globals)
        )
    }
}
