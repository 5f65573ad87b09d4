use super::syntax::{Declaration, Definition, LENGTH, Record, Scalar, Syntax, Type, View};

pub(super) struct C;

fn name(ty: Scalar) -> &'static str {
    match ty {
        Scalar::I8 => "signed char",
        Scalar::U8 => "unsigned char",
        Scalar::I16 => "short",
        Scalar::U16 => "unsigned short",
        Scalar::I32 => "int",
        Scalar::U32 => "unsigned",
        Scalar::I64 => "long",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    }
}

fn declare((variable, ty): &Declaration) -> String {
    match *ty {
        Type::Scalar(ty) => format!("{} {variable}", name(ty)),
        Type::Array(ty) => format!("{} {variable}[{LENGTH}]", name(ty)),
        Type::Record => format!("struct item {variable}"),
        Type::Reference(ty) | Type::View(ty, _) => format!("{} *{variable}", name(ty)),
        Type::Function => format!("int (*{variable})(int, int)"),
    }
}

fn variables(list: &[Declaration]) -> String {
    list.iter().map(|variable| declare(variable) + ";\n").collect()
}

impl Syntax for C {
    fn checks_indexes(&self) -> bool {
        false
    }

    fn convert(&self, to: Scalar, value: &str) -> String {
        format!("({})({value})", name(to))
    }

    fn arithmetic(&self, ty: Scalar, left: &str, operator: &str, right: &str) -> String {
        let unsigned = match ty {
            _ if ty.is_float() || !matches!(operator, "+" | "-" | "*" | "<<") => "",
            Scalar::I64 => "(unsigned long)",
            _ => "(unsigned)",
        };
        self.convert(ty, &format!("{unsigned}{left} {operator} {right}"))
    }

    fn compare(&self, left: &str, operator: &str, right: &str) -> String {
        format!("({left} {operator} {right})")
    }

    fn truncate(&self, float: &str) -> String {
        self.convert(Scalar::I64, float)
    }

    fn referent(&self, reference: &str) -> String {
        format!("(*{reference})")
    }

    fn reference_to(&self, place: &str) -> String {
        format!("&{place}")
    }

    fn view_of(&self, array: &str, _: View, start: i64) -> String {
        format!("{array} + {start}")
    }

    fn code_of(&self, function: &str) -> String {
        function.to_owned()
    }

    fn assign(&self, place: &str, value: &str) -> String {
        format!("{place} = {value};\n")
    }

    fn print(&self, integer: &str) -> String {
        format!("printf(\"%ld\\n\", (long){integer});\n")
    }

    fn choose(&self, test: &str, then: &str, otherwise: &str) -> String {
        format!("if ({test}) {{\n{then}}} else {{\n{otherwise}}}\n")
    }

    /// The second arm falls through.
    fn switch(&self, value: &str, arms: &[String]) -> String {
        let arm = |(at, arm): (usize, &String)| match at {
            _ if at + 1 == arms.len() => format!("default:\n{arm}"),
            1 => format!("case 1:\n{arm}"),
            _ => format!("case {at}:\n{arm}break;\n"),
        };
        format!("switch ({value}) {{\n{}}}\n", arms.iter().enumerate().map(arm).collect::<String>())
    }

    fn repeat_while(&self, test: &str, body: &str) -> String {
        format!("while ({test}) {{\n{body}}}\n")
    }

    fn count(&self, counter: &str, first: &str, last: &str, is_upward: bool, body: &str) -> String {
        let (order, step) = if is_upward { ("<=", "++") } else { (">=", "--") };
        format!(
            "if ({first} {order} {last}) for ({counter} = {first}; ; {counter}{step}) {{\n\
             {body}if ({counter} == {last}) break;\n}}\n"
        )
    }

    fn jump_to_end(&self) -> String {
        "goto done;\n".to_owned()
    }

    fn routine(&self, Definition { name, parameters, locals, nested, body, result }: &Definition) -> String {
        let heading = declare(&(name.clone(), result.0));
        let parameters = parameters.iter().map(declare).collect::<Vec<_>>().join(", ");
        format!(
            "{heading}({parameters}) {{\n{}{nested}{body}done: return {};\n}}\n",
            variables(locals),
            result.1
        )
    }

    fn program(&self, record: &Record, globals: &[Declaration], routines: &str, start: &str) -> String {
        let [fields, overlaid] = [&record.fields, &record.overlaid].map(|list| {
            list.iter().map(|(field, ty)| format!("{} {field}; ", name(*ty))).collect::<String>()
        });
        let unused = if record.is_large { "char unused[70]; " } else { "" };
        let union = if overlaid.is_empty() { overlaid } else { format!("union {{ {overlaid}}}; ") };
        format!(
            "#include <stdio.h>\nstruct item {{ {unused}{fields}{union}}};\n{}{routines}int main(void) {{\n{start}}}\n",
            variables(globals)
        )
    }
}
