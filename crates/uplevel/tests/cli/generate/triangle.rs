use super::{Generator, Routine};

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Integer,
    Boolean,
    Pair,
    Pairs,
    /// The two kinds of parameter that are no values: a `var` Integer, and a function of an Integer.
    Reference,
    Function,
}

const VALUES: [Type; 5] = [Type::Integer, Type::Integer, Type::Boolean, Type::Pair, Type::Pairs];

fn name(ty: Type) -> &'static str {
    match ty {
        Type::Boolean => "Boolean",
        Type::Pair => "Pair",
        Type::Pairs => "array 2 of Pair",
        _ => "Integer",
    }
}

pub(crate) fn triangle(seed: u64) -> String {
    let mut generator = Generator::<Type>::new(seed, ());
    generator.variables.push(("g".to_owned(), Type::Integer, true));
    generator.routines.push(Routine {
        name: "half".to_owned(),
        parameters: vec![Type::Integer],
        result: Some(Type::Integer),
    });
    let declarations = generator.several(5, ";\n", |g| g.declaration(3));
    let body = generator.several(4, ";\n", |g| g.command(3));
    let (array_loop, recursion) = (generator.array_loop(), generator.recursion());
    let (last, depth) = (generator.random.u8(28..38), generator.random.u8(3..9));
    let other = generator.pick(&["a", "b"]);
    format!(
        "let type Pair ~ record b: Boolean, n: Integer end; var g: Integer;
         func half(n: Integer): Integer ~ n / 2;
         type Row ~ array 40 of Integer; var a: Row; var b: Row; var lap: Integer;
         {array_loop};\n{recursion}
         in begin g := 1; putint(g); let {declarations}\nin begin {body} end;
         lap := 0; while lap < 40 do begin a[lap] := lap - 9; b[lap] := 50 - lap; lap := lap + 1 end;
         lap := 0; while lap < 4 do begin
           sweep(var a, var {other}, var b[lap], {last} + lap, lap); putint(recur({depth} + lap, lap));
           g := 0; while g < 40 do begin putint(a[g]); putint(b[g]); g := g + 1 end; lap := lap + 1
         end end"
    )
}

impl Generator<Type> {
    /// The procedure `sweep`, which may overflow or overrun its rows part-way.
    fn array_loop(&mut self) -> String {
        let element = |g: &mut Self| {
            format!("{}[{}]", g.pick(&["p", "q"]), g.pick(&["i", "i", "i + 1", "i + shift", "shift"]))
        };
        let turn = self.several(2, ";\n", |g| match (g.random.u8(..5), g.pick(&["sum", "r"])) {
            (0, sum) => format!("{sum} := {sum} + {}", element(g)),
            (1, sum) => format!("if {} > 5 then {sum} := {sum} + 1 else", element(g)),
            (2, sum) => format!("{} := {}", element(g), g.pick(&["shift", "last", "i", sum])),
            _ => format!("{} := {} {} {}", element(g), element(g), g.pick(&["+", "-"]), element(g)),
        });
        let step = self.pick(&["1", "1", "2", "(shift + 1)"]);
        let turns = match self.random.u8(..3) {
            0 => format!("i := last; while i >= 0 do begin {turn}; i := i - {step} end"),
            _ => format!("i := 0; while i < last do begin {turn}; i := i + {step} end"),
        };
        format!(
            "proc sweep(var p: Row, var q: Row, var r: Integer, last: Integer, shift: Integer) ~
             let var i: Integer; var sum: Integer in begin sum := 0; {turns}; putint(sum) end"
        )
    }

    /// The function `recur`, which may fault deep down.
    fn recursion(&mut self) -> String {
        let term = |g: &mut Self| g.pick(&["n", "x", "a[n]", "(x * 3)", "half(x)", "(100 / (n + 1 - x))"]);
        let again = |g: &mut Self| format!("recur(n - {}, {})", g.random.u8(1..3), term(g));
        let deeper = match self.random.u8(..4) {
            0 => format!("{} + {}", again(self), again(self)),
            1 => format!("{} {} {}", term(self), self.pick(&["+", "*"]), again(self)),
            _ => again(self),
        };
        format!("func recur(n: Integer, x: Integer): Integer ~\nif n < 2 then {} else {deeper}", term(self))
    }

    fn declaration(&mut self, depth: u32) -> String {
        let ty = self.pick(&VALUES);
        if depth == 0 || self.random.u8(..3) == 0 {
            let (constant, value) = (self.fresh("c"), self.value(ty, depth));
            self.variables.push((constant.clone(), ty, false));
            return format!("const {constant} ~ {value}");
        }
        let (routine, result) = (self.fresh("r"), (self.random.u8(..3) > 0).then_some(ty));
        let kinds = [&VALUES[..], &[Type::Reference, Type::Function]].concat();
        let parameters: Vec<Type> = match self.random.bool() {
            true => vec![Type::Integer],
            false => (0..self.random.usize(..6)).map(|_| self.pick(&kinds)).collect(),
        };
        let definition = self.scoped(|g| {
            let heading = parameters.iter().map(|&ty| g.parameter(ty)).collect::<Vec<_>>().join(", ");
            match result {
                Some(ty) => format!("func {routine}({heading}): {} ~\n{}", name(ty), g.value(ty, depth - 1)),
                None => format!("proc {routine}({heading}) ~\n{}", g.command(depth - 1)),
            }
        });
        self.routines.push(Routine { name: routine, parameters, result });
        definition
    }

    fn parameter(&mut self, ty: Type) -> String {
        let parameter = self.fresh("p");
        if ty == Type::Function {
            self.routines.push(Routine {
                name: parameter.clone(),
                parameters: vec![Type::Integer],
                result: Some(Type::Integer),
            });
            return format!("func {parameter}(n: Integer): Integer");
        }
        let by_reference = ty == Type::Reference;
        self.variables.push((parameter.clone(), if by_reference { Type::Integer } else { ty }, by_reference));
        format!("{}{parameter}: {}", if by_reference { "var " } else { "" }, name(ty))
    }

    fn call(&mut self, result: Option<Type>, depth: u32) -> Option<String> {
        let (routine, parameters) = self.routine(result)?;
        let argument = |&ty: &Type| match ty {
            Type::Reference => {
                format!("var {}", self.place(Type::Integer, true, depth - 1).unwrap_or("g".to_owned()))
            }
            Type::Function => {
                let fitting = self
                    .routines
                    .iter()
                    .filter(|r| r.parameters == [Type::Integer] && r.result == Some(Type::Integer));
                format!("func {}", self.random.choice(fitting.collect::<Vec<_>>()).unwrap().name)
            }
            _ => self.value(ty, depth - 1),
        };
        Some(format!("{routine}({})", parameters.iter().map(argument).collect::<Vec<_>>().join(", ")))
    }

    fn place(&mut self, ty: Type, assignable: bool, depth: u32) -> Option<String> {
        let part = match (self.random.bool(), ty) {
            (true, Type::Integer) => {
                self.place(Type::Pair, assignable, depth).map(|pair| format!("{pair}.n"))
            }
            (true, Type::Boolean) => {
                self.place(Type::Pair, assignable, depth).map(|pair| format!("{pair}.b"))
            }
            (true, Type::Pair) if depth > 0 => self
                .variable(Type::Pairs, assignable)
                .map(|pairs| format!("{pairs}[if {} then 1 else 0]", self.value(Type::Boolean, depth - 1))),
            _ => None,
        };
        part.or_else(|| self.variable(ty, assignable))
    }

    fn command(&mut self, depth: u32) -> String {
        let (ty, less) = (self.pick(&VALUES), depth.saturating_sub(1));
        let made = match self.random.u8(..if depth == 0 { 2 } else { 7 }) {
            0 => None,
            1 => self.place(ty, true, depth).map(|place| format!("{place} := {}", self.value(ty, depth))),
            2 | 3 => self.call(None, depth),
            4 => Some(format!("if {} then {} else {}", self.value(Type::Boolean, less), self.command(less), self.command(less))),
            _ => Some(self.scoped(|g| {
                let (variable, value) = (g.fresh("v"), g.value(ty, less));
                g.variables.push((variable.clone(), ty, true));
                let (declaration, body) = (g.declaration(less), g.several(3, ";\n", |g| g.command(less)));
                format!("let var {variable}: {} in begin {variable} := {value};\nlet {declaration} in begin {body} end end", name(ty))
            })),
        };
        made.unwrap_or_else(|| format!("putint({})", self.value(Type::Integer, depth)))
    }

    fn value(&mut self, ty: Type, depth: u32) -> String {
        let less = depth.saturating_sub(1);
        let made = match self.random.u8(..if depth == 0 { 1 } else { 8 }) {
            0 => self.place(ty, false, depth),
            1 | 2 => self.call(Some(ty), depth),
            3 => Some(format!(
                "(if {} then {} else {})",
                self.value(Type::Boolean, less),
                self.value(ty, less),
                self.value(ty, less)
            )),
            4 | 5 => Some(self.scoped(|g| {
                format!("(let {} in {})", g.several(2, "; ", |g| g.declaration(less)), g.value(ty, less))
            })),
            _ => None,
        };
        made.unwrap_or_else(|| match (ty, depth) {
            (Type::Integer, 0) => self.random.u8(..9).to_string(),
            (Type::Boolean, 0) => self.random.bool().to_string(),
            (Type::Integer, _) => {
                format!("({} {} {})", self.value(ty, less), self.pick(&["+", "-", "*"]), self.value(ty, less))
            }
            (Type::Boolean, _) => {
                let operands = self.pick(&VALUES);
                format!(
                    "({} {} {})",
                    self.value(operands, less),
                    self.pick(&["=", "\\="]),
                    self.value(operands, less)
                )
            }
            (Type::Pair, _) => format!(
                "{{b ~ {}, n ~ {}}}",
                self.value(Type::Boolean, less),
                self.value(Type::Integer, less)
            ),
            _ => format!("[{}, {}]", self.value(Type::Pair, less), self.value(Type::Pair, less)),
        })
    }
}
