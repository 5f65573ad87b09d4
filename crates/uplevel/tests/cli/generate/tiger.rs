use super::{Generator, Routine};

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Int,
    String,
    Node,
    Nodes,
}

const TYPES: [Type; 5] = [Type::Int, Type::Int, Type::String, Type::Node, Type::Nodes];

fn name(ty: Type) -> &'static str {
    match ty {
        Type::Int => "int",
        Type::String => "string",
        Type::Node => "node",
        Type::Nodes => "nodes",
    }
}

pub(crate) fn tiger(seed: u64) -> String {
    let mut generator = Generator::<Type>::new(seed, ());
    let declarations = generator.several(8, "\n", |g| g.declaration(3));
    let body = generator.several(6, ";\n", |g| g.statement(3));
    let (mut workers, mut calls) = (String::new(), String::new());
    for _ in 0..3 {
        let (worker, call) =
            if generator.random.bool() { generator.array_loop() } else { generator.recursion() };
        workers += &worker;
        calls += &format!("printi({call}); print(\" \");\n");
    }
    format!(
        "let type node = {{value: int, text: string, next: node}} type nodes = array of node
         function after(n: node): node = if n.next = nil then n else n.next
         type row = array of int var size := 50 var a := row[size] of 1 var b := row[size] of 2 var total := 0
         {declarations}\n{workers}in print(\"go\");\n{body};
         for i := 0 to size - 1 do (a[i] := i * i - 90; b[i] := 7 - i);
         for lap := 0 to 3 do ({calls}for i := 0 to size - 1 do total := total * 31 + a[i] - b[i]; printi(total))
         end"
    )
}

impl Generator<Type> {
    /// A function that loops over rows, and a call of it. The last lap may overrun them.
    fn array_loop(&mut self) -> (String, String) {
        let element = |g: &mut Self| {
            format!(
                "{}[{}]",
                g.pick(&["p", "q", "a"]),
                g.pick(&["i", "i", "i", "i + 1", "i + shift", "shift"])
            )
        };
        let term = |g: &mut Self| match g.random.u8(..6) {
            0 => g.pick(&["i", "shift", "sum", "total", "cell.value", "1000 / (last - 49)"]).to_owned(),
            _ => element(g),
        };
        let turn = self.several(2, ";\n", |g| {
            let (value, sum) = (term(g), g.pick(&["sum", "sum", "total", "cell.value"]));
            match g.random.u8(..6) {
                0 => format!("{sum} := {sum} + {value}"),
                1 => format!("if {value} > {} then {sum} := {sum} + 1", term(g)),
                2 => format!("{} := shift", element(g)),
                3 if g.random.bool() => format!("if {value} = 10 then break"),
                _ => format!("{} := {value} {} {}", element(g), g.pick(&["+", "-", "*"]), term(g)),
            }
        });
        let turns = match (self.random.u8(..4), self.pick(&["1", "1", "3", "shift + 1"])) {
            (0, step) => format!("let var i := 0 in while i < last do ({turn}; i := i + ({step})) end"),
            (1, step) => format!("let var i := last in while i >= 0 do ({turn}; i := i - ({step})) end"),
            _ => format!("for i := 0 to last do ({turn})"),
        };
        let name = self.fresh("loop");
        let function = format!(
            "function {name}(p: row, q: row, last: int, shift: int): int =
             let var sum := 0 var cell := node {{value = 3, text = \"\", next = nil}}
             in {turns}; sum + cell.value end\n"
        );
        let (p, q) = (self.pick(&["a", "b"]), self.pick(&["a", "b"]));
        (
            function,
            format!(
                "{name}({p}, {q}, {} + lap, {})",
                self.random.u8(30..44),
                self.pick(&["1", "2", "lap", "lap * 3"])
            ),
        )
    }

    /// A function that calls itself, perhaps by way of another, and a call of it. The last lap may fault.
    fn recursion(&mut self) -> (String, String) {
        let name = self.fresh("recur");
        let term = |g: &mut Self| g.pick(&["n", "x", "3", "a[n]", "x * 3", "100 / (n + 7 - x)", "b[n * 4]"]);
        let again = |g: &mut Self| {
            format!("{name}{}(n - {}, {})", g.pick(&["", "", "_again"]), g.random.u8(1..3), term(g))
        };
        let (call, operator) = (again(self), self.pick(&["+", "*", "-"]));
        let deeper = match self.random.u8(..4) {
            0 => call,
            1 => format!("{} {operator} {call}", again(self)),
            2 => format!("if x > n then {call} else {}", again(self)),
            _ => format!("{} {operator} {call}", term(self)),
        };
        let function = format!(
            "function {name}(n: int, x: int): int =\nif n < 2 then {} else {deeper}
             function {name}_again(n: int, x: int): int =\n{name}(n, {})\n",
            term(self),
            self.pick(&["x", "x + 1", "a[x]"])
        );
        (function, format!("{name}({} + lap, lap)", self.random.u8(5..11)))
    }

    fn declaration(&mut self, depth: u32) -> String {
        let ty = self.pick(&TYPES);
        if depth == 0 || self.random.bool() {
            let (variable, value) = (self.fresh("v"), self.value(ty, depth));
            self.variables.push((variable.clone(), ty, true));
            return format!("var {variable} := {value}");
        }
        let (routine, result) = (self.fresh("f"), (self.random.u8(..4) > 0).then_some(ty));
        let parameters: Vec<Type> = (0..self.random.usize(..8)).map(|_| self.pick(&TYPES)).collect();
        let definition = self.scoped(|g| {
            let declare = |&ty: &Type| {
                let parameter = g.fresh("p");
                g.variables.push((parameter.clone(), ty, true));
                format!("{parameter}: {}", name(ty))
            };
            let heading = parameters.iter().map(declare).collect::<Vec<_>>().join(", ");
            match result {
                Some(ty) => {
                    format!("({heading}): {} =\n{}", name(ty), g.block(depth, |g| g.value(ty, depth - 1)))
                }
                None => format!("({heading}) =\n{}", g.block(depth, |g| g.statement(depth - 1))),
            }
        });
        self.routines.push(Routine { name: routine.clone(), parameters, result });
        format!("function {routine}{definition}")
    }

    fn block(&mut self, depth: u32, last: impl FnOnce(&mut Self) -> String) -> String {
        self.scoped(|g| {
            let declarations = g.several(3, "\n", |g| g.declaration(depth - 1));
            format!("let {declarations}\nin {}; {} end", g.statement(depth - 1), last(g))
        })
    }

    fn call(&mut self, result: Option<Type>, depth: u32) -> Option<String> {
        let (routine, parameters) = self.routine(result)?;
        let arguments: Vec<String> =
            parameters.iter().map(|&ty| self.value(ty, depth.saturating_sub(1))).collect();
        Some(format!("{routine}({})", arguments.join(", ")))
    }

    fn place(&mut self, ty: Type, depth: u32) -> Option<String> {
        match (self.random.bool(), ty) {
            (true, Type::Int) => Some(format!("{}.value", self.variable(Type::Node, false)?)),
            (true, Type::String) => Some(format!("{}.text", self.variable(Type::Node, false)?)),
            (true, Type::Node) => Some(format!(
                "{}[{} > 0]",
                self.variable(Type::Nodes, false)?,
                self.value(Type::Int, depth / 2)
            )),
            _ => self.variable(ty, true),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        let (ty, less) = (self.pick(&TYPES), depth.saturating_sub(1));
        let made = match self.random.u8(..if depth == 0 { 3 } else { 7 }) {
            0 => Some(format!("print({})", self.value(Type::String, depth))),
            1 | 2 => self.place(ty, depth).map(|place| format!("{place} := {}", self.value(ty, depth))),
            3 => self.call(None, depth),
            4 => Some(format!("if {} then ({})", self.value(Type::Int, less), self.statement(less))),
            5 => Some(self.scoped(|g| {
                let (counter, last) = (g.fresh("i"), g.value(Type::Int, less));
                g.variables.push((counter.clone(), Type::Int, false));
                let (body, stop) = (g.statement(less), g.value(Type::Int, less));
                format!("for {counter} := 0 to 1 + ({last} > 2) do ({body}; printi({counter} + (if {stop} > 5 then break; 1)))")
            })),
            _ => Some(self.block(depth, |g| g.statement(less))),
        };
        made.unwrap_or_else(|| format!("printi({})", self.value(Type::Int, depth)))
    }

    fn value(&mut self, ty: Type, depth: u32) -> String {
        let less = depth.saturating_sub(1);
        let made = match self.random.u8(..if depth == 0 { 2 } else { 10 }) {
            0 => self.variable(ty, false),
            1 => self.place(ty, less),
            2 | 3 => self.call(Some(ty), depth),
            4 => Some(format!(
                "(if {} then {} else {})",
                self.value(Type::Int, less),
                self.value(ty, less),
                self.value(ty, less)
            )),
            5 => Some(format!("({}; {})", self.statement(less), self.value(ty, less))),
            6 => Some(self.block(depth, |g| g.value(ty, less))),
            _ => None,
        };
        made.unwrap_or_else(|| self.fresh_value(ty, depth))
    }

    fn fresh_value(&mut self, ty: Type, depth: u32) -> String {
        let less = depth.saturating_sub(1);
        match (ty, depth) {
            (Type::Int, 0) => self.random.u8(..9).to_string(),
            (Type::String, 0) => format!("\"{}\"", self.random.lowercase()),
            (Type::Node, 0) => format!("node {{value = {}, text = \"t\", next = nil}}", self.random.u8(..9)),
            (Type::Int, _) => {
                let operands = self.pick(&TYPES);
                let operators = if operands == Type::Int {
                    &["+", "-", "*", "<", "&", "|", "+"][..]
                } else {
                    &["=", "<>"]
                };
                format!(
                    "({} {} {})",
                    self.value(operands, less),
                    self.pick(operators),
                    self.value(operands, less)
                )
            }
            (Type::String, _) => format!(
                "substring(concat({}, concat({}, \"xyz\")), 1, 3)",
                self.value(ty, less),
                self.value(ty, less)
            ),
            (Type::Node, _) => {
                let [value, text, next] =
                    [Type::Int, Type::String, Type::Node].map(|ty| self.value(ty, less));
                format!("node {{value = {value}, text = {text}, next = after({next})}}")
            }
            (Type::Nodes, _) => format!("(nodes [2] of {})", self.value(Type::Node, less)),
        }
    }
}
