//! What the C library offers. The headers hold only macros and structures, so including one costs little;
//! a prototype is read from a table when its name is first used.

mod functions;
mod headers;

use uplevel_hir::UnaryOp;

pub(crate) use headers::{HEADERS, header_with, typedef, why_missing};

use crate::token::Symbol;
use crate::tree::Tree;
use crate::types::{CONST, Signature, Type};

/// A function that needs no source.
#[derive(Clone, Copy)]
pub(crate) struct Supply {
    pub primitive: &'static str,
    /// What a direct call is translated to instead.
    pub inline: Option<Inline>,
}

#[derive(Clone, Copy)]
pub(crate) enum Inline {
    Operator(UnaryOp),
    /// Of an integer.
    Absolute,
    /// Gives this bit for a character in one of the ranges, which include their ends.
    Class {
        bit: u8,
        ranges: &'static [(u8, u8)],
    },
    /// Moves the alphabet that starts at `from` to `to`.
    Recase {
        from: u8,
        to: u8,
    },
    /// These two only for a small constant size.
    Copy,
    Fill,
}

#[derive(Clone, Copy)]
pub(crate) enum Implementation {
    Supplied(Supply),
    /// A translation unit that defines it.
    Source(&'static str),
}

#[derive(Clone, Copy)]
pub(crate) struct Function {
    pub header: &'static str,
    /// As a C type name.
    prototype: &'static str,
    /// What `double` in the prototype stands for: `sinf` and `sinl` are `sin` between conversions.
    real: Type,
    pub implementation: Implementation,
}

pub(crate) fn function(name: &str) -> Option<Function> {
    let find = |name: &str| {
        functions::BY_HEADER.iter().find_map(|&(header, entries)| {
            let &(_, prototype, implementation) = entries.iter().find(|(known, ..)| *known == name)?;
            Some(Function { header, prototype, real: Type::DOUBLE, implementation })
        })
    };
    find(name).or_else(|| {
        let (stem, real) = match name.strip_suffix('f') {
            Some(stem) => (stem, Type::FLOAT),
            None => (name.strip_suffix('l')?, Type::LONG_DOUBLE),
        };
        let entry =
            find(stem).filter(|entry| entry.header == "math.h" && !entry.prototype.contains("double *"))?;
        Some(Function { real, ..entry })
    })
}

pub(crate) fn function_names<'a>() -> impl Iterator<Item = &'a str> {
    functions::BY_HEADER.iter().flat_map(|(_, entries)| entries.iter().map(|&(name, ..)| name))
}

/// Why a well-known function is left out.
pub(crate) fn why_no_function(name: &str) -> Option<&'static str> {
    match name {
        "fork" | "wait" | "waitpid" | "pipe" | "popen" | "execl" | "execlp" | "execv" | "execvp" => {
            why_missing("sys/wait.h")
        }
        "socket" | "bind" | "listen" | "accept" | "connect" => why_missing("sys/socket.h"),
        "pthread_create" | "thrd_create" => why_missing("pthread.h"),
        "alloca" | "__builtin_alloca" => Some("use an array of variable length, or `malloc`"),
        _ => None,
    }
}

impl Function {
    pub(crate) fn of_implementation(self) -> Function {
        Function { real: Type::DOUBLE, ..self }
    }

    /// A structure whose tag is not known is `void`, which serves as well behind a pointer.
    pub(crate) fn signature(&self, tree: &mut Tree, find_tag: impl Fn(Symbol) -> Option<Type>) -> Signature {
        let mut read = |text: &str| {
            let base = text.trim_end_matches([' ', '*']);
            let (name, qualifiers) = base.strip_prefix("const ").map_or((base, 0), |name| (name, CONST));
            let mut ty = match name {
                "double" => self.real,
                "va_list" => tree.types.pointer_to(Type::VOID),
                "comparison" | "action" | "handler" => callback(name, tree),
                _ => Type::named(name).or_else(|| typedef(name)).unwrap_or_else(|| {
                    let tag = if name == "FILE" { "_IO_FILE" } else { name.trim_start_matches("struct ") };
                    tree.names.find(tag).and_then(&find_tag).unwrap_or(Type::VOID)
                }),
            };
            ty = tree.types.qualified(ty, qualifiers);
            text.matches('*').fold(ty, |ty, _| tree.types.pointer_to(ty))
        };
        let (result, list) = self.prototype.trim_end_matches(')').split_once('(').expect("a function type");
        let parameters =
            list.split(", ").filter(|&text| !matches!(text, "void" | "...")).map(&mut read).collect();
        Signature { result: read(result), parameters, is_variadic: list.ends_with("..."), is_prototype: true }
    }
}

/// The pointers to functions that the table names with one word.
fn callback(name: &str, tree: &mut Tree) -> Type {
    let constant = tree.types.qualified(Type::VOID, CONST);
    let (result, parameters) = match name {
        "comparison" => (Type::INT, vec![tree.types.pointer_to(constant); 2]),
        "handler" => (Type::VOID, vec![Type::INT]),
        _ => (Type::VOID, Vec::new()),
    };
    let function =
        tree.types.function(Signature { result, parameters, is_variadic: false, is_prototype: true });
    tree.types.pointer_to(function)
}
