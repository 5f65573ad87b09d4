//! The library: a scope round the program, so a program may use its names for other things.

use super::types::Type::{self, Int, String, Unit};
use super::{Checker, Function, Implementation, Parameter};

pub(super) struct LibraryFunction {
    pub(super) name: &'static str,
    pub(super) parameters: &'static [(&'static str, Type)],
    pub(super) result: Type,
    work: Work,
}

#[derive(Clone, Copy)]
enum Work {
    Primitive(&'static str),
    Inline(Implementation),
}

const fn function(
    name: &'static str,
    parameters: &'static [(&'static str, Type)],
    result: Type,
    work: Work,
) -> LibraryFunction {
    LibraryFunction { name, parameters, result, work }
}

pub(super) static LIBRARY: [LibraryFunction; 18] = {
    use Work::{Inline, Primitive};
    [
        // The book's.
        function("print", &[("s", String)], Unit, Primitive("tiger.print")),
        function("flush", &[], Unit, Primitive("tiger.flush")),
        function("getchar", &[], String, Primitive("tiger.getchar")),
        function("ord", &[("s", String)], Int, Primitive("tiger.ord")),
        function("chr", &[("i", Int)], String, Primitive("tiger.chr")),
        function("size", &[("s", String)], Int, Inline(Implementation::Length)),
        function("concat", &[("s", String), ("t", String)], String, Primitive("tiger.concat")),
        function(
            "substring",
            &[("s", String), ("first", Int), ("n", Int)],
            String,
            Primitive("tiger.substring"),
        ),
        function("not", &[("i", Int)], Int, Inline(Implementation::Not)),
        function("exit", &[("i", Int)], Unit, Primitive("exit")),
        // What courses add.
        function("printi", &[("i", Int)], Unit, Primitive("tiger.printi")),
        function("print_int", &[("i", Int)], Unit, Primitive("tiger.printi")),
        function("print_err", &[("s", String)], Unit, Primitive("tiger.print_err")),
        function("strcmp", &[("s", String), ("t", String)], Int, Primitive("tiger.strcmp")),
        function("streq", &[("s", String), ("t", String)], Int, Primitive("tiger.streq")),
        function("printline", &[("s", String)], Unit, Primitive("tiger.printline")),
        function("getline", &[], String, Primitive("tiger.getline")),
        function("MaxFree", &[], Int, Primitive("tiger.max_free")),
    ]
};

impl Checker<'_> {
    /// The index in `self.functions` of the library's function `name`, which is made on its first use.
    pub(super) fn library_function(&mut self, name: &str) -> Option<usize> {
        if let Some(&made) = self.library_in_use.get(name) {
            return Some(made);
        }
        let entry = LIBRARY.iter().find(|entry| entry.name == name)?;
        let parameters: Vec<_> =
            entry.parameters.iter().map(|&(name, ty)| Parameter { name, declared: None, ty }).collect();
        let implementation = match entry.work {
            Work::Inline(implementation) => implementation,
            Work::Primitive(primitive) => {
                let signature = self.signature(&parameters, entry.result);
                Implementation::Routine(self.program.add_primitive(name, primitive, signature))
            }
        };
        self.library_in_use.insert(entry.name, self.functions.len());
        self.functions.push(Function { declared: None, parameters, result: entry.result, implementation });
        Some(self.functions.len() - 1)
    }
}
