//! Small functions, recursions, and functions of records.

use super::syntax::Scalar::{self, *};
use super::syntax::{Definition, Record, Type};
use super::{Builder, Calls, INTEGERS, SCALARS};
use crate::generate::Routine;

impl Builder {
    /// `build` returns the nested routines, the body and the result.
    pub(super) fn define(
        &mut self,
        name: &str,
        parameters: &[(&str, Type)],
        build: impl FnOnce(&mut Self) -> (String, String, (Type, String)),
    ) -> String {
        let outer = (
            std::mem::take(&mut self.context.locals),
            self.context.arrays.clone(),
            self.context.nested.clone(),
        );
        let text = self.scoped(|g| {
            let (nested, body, result) = build(g);
            let parameters = parameters.iter().map(|&(name, ty)| (name.to_owned(), ty)).collect();
            let locals = std::mem::take(&mut g.context.locals);
            g.context.syntax.routine(&Definition {
                name: name.to_owned(),
                parameters,
                locals,
                nested,
                body,
                result,
            })
        });
        (self.context.locals, self.context.arrays, self.context.nested) = outer;
        text
    }

    /// A function of two scalars that changes nothing outside it.
    pub(super) fn helper(&mut self, ty: Scalar) -> String {
        let name = self.fresh("helper");
        let text = self.define(&name, &["x", "y"].map(|name| (name, Type::Scalar(ty))), |g| {
            g.variables.extend(["x", "y"].map(|name| (name.to_owned(), ty, true)));
            (String::new(), g.statement(1), (Type::Scalar(ty), g.value(ty, 1)))
        });
        self.routines.push(Routine { name, parameters: vec![ty; 2], result: Some(ty) });
        text
    }

    /// The function `holds`, which gives 0 or 1.
    pub(super) fn predicate(&mut self) -> String {
        let syntax = self.context.syntax;
        self.define("holds", &[("x", Type::Scalar(I32))], |g| {
            g.variables.push(("x".to_owned(), I32, true));
            let body = syntax.choose(&g.test(I32, 0), &syntax.assign("x", "1"), &syntax.assign("x", "0"));
            (String::new(), body, (Type::Scalar(I32), "x".to_owned()))
        })
    }

    pub(super) fn nested_function(&mut self) -> String {
        let name = self.fresh("inner");
        let text = self.define(&name, &[("z", Type::Scalar(I32))], |g| {
            g.variables.push(("z".to_owned(), I32, true));
            (String::new(), g.statement(0), (Type::Scalar(I32), g.value(I32, 1)))
        });
        self.context.nested.push(name);
        text
    }

    /// The parameter `n` falls with each call.
    pub(super) fn recursion(&mut self) -> (String, Calls) {
        let (syntax, name, ty) =
            (self.context.syntax, self.fresh("recur"), self.pick(&[I32, I32, I64, U8, U32]));
        let is_tree = self.random.u8(..3) == 0;
        let scalars = [("n", I32), ("x", ty), ("y", ty)].map(|(name, ty)| (name, Type::Scalar(ty)));
        let definition = self.define(&name, &[&scalars[..], &[("f", Type::Function)]].concat(), |g| {
            g.variables
                .extend([("n", I32), ("x", ty), ("y", ty)].map(|(name, ty)| (name.to_owned(), ty, false)));
            let term = |g: &mut Builder| match g.random.u8(..6) {
                0 => syntax.convert(ty, &g.quotient("n")),
                1 => syntax.convert(ty, &format!("f(n, {})", g.value(I32, 0))),
                2 => g.pick(&["x", "y"]).to_owned(),
                _ => g.value(ty, 1),
            };
            let again = |g: &mut Builder| {
                format!("{name}(n - {}, {}, {}, f)", g.random.u8(1..3), g.pick(&["x", "y"]), term(g))
            };
            let deeper = |g: &mut Builder| {
                let (call, other) = (again(g), if is_tree { again(g) } else { term(g) });
                match (g.random.u8(..4), g.pick(&["+", "+", "*", "-"])) {
                    (0, _) => call,
                    (1, operator) => syntax.arithmetic(ty, &call, operator, &other),
                    (_, operator) => syntax.arithmetic(ty, &other, operator, &call),
                }
            };
            let result = g.local(Type::Scalar(ty));
            let mut rest = syntax.assign(&result, &deeper(g));
            if g.random.u8(..3) == 0 {
                rest = syntax.choose(&g.test(ty, 0), &rest, &syntax.assign(&result, &deeper(g)));
            }
            let body =
                syntax.choose(&syntax.compare("n", "<=", "1"), &syntax.assign(&result, &term(g)), &rest);
            (String::new(), body, (Type::Scalar(ty), result))
        });
        let call = |g: &mut Builder| {
            let (depth, function) =
                (g.argument(if is_tree { 4..=10 } else { 1..=45 }), g.routine(Some(I32)).unwrap().0);
            let (x, y) = (g.constant(ty), g.operand(ty));
            syntax.print(&format!("{name}({depth}, {x}, {y}, {})", syntax.code_of(&function)))
        };
        (definition, Calls { sound: call(self), faulty: call(self) })
    }

    pub(super) fn record(&mut self) -> Record {
        let fields = (0..self.random.u8(1..5)).map(|_| (self.fresh("m"), self.pick(&SCALARS))).collect();
        let mut overlaid: Vec<_> =
            (0..self.pick(&[0, 2, 3])).map(|_| self.random.usize(..INTEGERS.len())).collect();
        overlaid.sort_unstable();
        Record {
            fields,
            overlaid: overlaid.into_iter().rev().map(|at| (self.fresh("u"), INTEGERS[at])).collect(),
            is_large: self.random.u8(..3) == 0,
        }
    }

    fn fields_of(&self, record: &str) -> Vec<(String, Scalar, bool)> {
        let Record { fields, overlaid, .. } = &self.context.record;
        fields.iter().chain(overlaid).map(|(field, ty)| (format!("{record}.{field}"), *ty, true)).collect()
    }

    /// One function changes its copies of two records and returns one, and another calls it in a loop.
    pub(super) fn record_routines(&mut self) -> (String, Calls) {
        let (syntax, change, user) = (self.context.syntax, self.fresh("change"), self.fresh("user"));
        let mut definitions = self.define(&change, &[("s", Type::Record), ("t", Type::Record)], |g| {
            g.variables.extend([g.fields_of("s"), g.fields_of("t")].concat());
            (String::new(), g.statements(1), (Type::Record, g.pick(&["s", "t"]).to_owned()))
        });
        definitions += &self.define(&user, &[("n", Type::Scalar(I32))], |g| {
            let (records, counter) = ([(); 2].map(|()| g.local(Type::Record)), g.local(Type::Scalar(I32)));
            let fields = [g.fields_of(&records[0]), g.fields_of(&records[1])].concat();
            let mut body: String = fields
                .iter()
                .map(|(field, ty, _)| syntax.assign(field, &g.operand_or_constant(*ty)))
                .collect();
            g.variables.extend(fields.clone());
            let turn = g.several(3, "", |g| {
                let [to, one, other] = [(); 3].map(|()| &records[g.random.usize(..2)]);
                let value = match g.random.u8(..5) {
                    0 => one.clone(),
                    1 => format!("{change}({one}, {change}({other}, {to}))"),
                    2 => format!("{change}({change}({one}, {to}), {other})"),
                    _ => format!("{change}({one}, {other})"),
                };
                syntax.assign(to, &value) + &g.statement(0)
            });
            body += &syntax.count(&counter, "0", "n", true, &turn);
            body.extend(fields.iter().map(|(field, ty, _)| syntax.print(&g.converted(field, *ty, I64))));
            (String::new(), body, (Type::Scalar(I32), "n".to_owned()))
        });
        let call = syntax.print(&format!("{user}({})", self.argument(0..=9)));
        (definitions, Calls { sound: call.clone(), faulty: call })
    }
}
