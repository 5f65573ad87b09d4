//! Writes a long program, line for line the same in C and in Pascal.
//!
//! The program is a series of stages, each with its own data and a dozen routines. Every variable stays in
//! `0..MODULUS`, so nothing overflows, and no expression has an effect, so the order of evaluation is free.

const MODULUS: u32 = 10007;
const TABLE_LENGTH: u32 = 64;
const ITEM_COUNT: u32 = 16;
const ROUTINES_PER_STAGE: usize = 12;
/// The first routines of a stage call nothing, and the others call only those. That bounds a stage's time.
const LEAVES_PER_STAGE: usize = 3;
/// All stages run once; one in so many runs again in every round.
const HOT_STAGE_INTERVAL: usize = 10;
const LOCALS: [&str; 4] = ["a", "b", "x", "y"];
const COUNTERS: [&str; 2] = ["i", "j"];
const FIELDS: [&str; 3] = ["weight", "price", "stock"];

/// The same text in both languages.
#[derive(Clone, Default)]
pub(crate) struct Twin {
    pub c: String,
    pub pascal: String,
}

/// Formats each language's pattern with that language's side of the named twins.
macro_rules! twin {
    ($c:literal, $pascal:literal $(, $part:ident)*) => {
        Twin { c: format!($c $(, $part = $part.c)*), pascal: format!($pascal $(, $part = $part.pascal)*) }
    };
    ($both:literal $(, $part:ident)*) => { twin!($both, $both $(, $part)*) };
}

/// A program of at least so many lines, which reads a number of rounds and prints two checksums.
pub(crate) fn program(least_lines: usize) -> Twin {
    let mut writer = Writer { seed: 1, ..Writer::default() };
    writer.line(twin!("#include <stdio.h>", "program Generated;"));
    writer.line(twin!(
        "typedef struct {{ int weight, price, stock; }} Item;",
        "type Item = record weight, price, stock: longint end;"
    ));
    while writer.lines < least_lines {
        writer.stage();
    }
    writer.main();
    writer.text
}

#[derive(Default)]
struct Writer {
    text: Twin,
    lines: usize,
    indent: usize,
    seed: u64,
    stage: usize,
    may_call: bool,
    /// How many of the counters are in use, and how many statements enclose the next one.
    loops: usize,
    nesting: usize,
}

impl Writer {
    /// A generator of our own, since the expected outputs depend on every number that it gives.
    fn below(&mut self, bound: u32) -> u32 {
        self.seed = self.seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.seed >> 33) as u32 % bound
    }

    fn pick(&mut self, names: &[&'static str]) -> &'static str {
        names[self.below(names.len() as u32) as usize]
    }

    fn line(&mut self, line: Twin) {
        for (text, line) in [(&mut self.text.c, line.c), (&mut self.text.pascal, line.pascal)] {
            text.extend([&"  ".repeat(self.indent), &line, "\n"]);
        }
        self.lines += 1;
    }

    fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.indent += 1;
        write(self);
        self.indent -= 1;
    }

    fn end(&mut self) {
        self.line(twin!("}}", "end;"));
    }

    fn main(&mut self) {
        self.line(twin!("int main(void) {{", "var rounds, r, sum: longint;"));
        self.line(twin!("  int rounds, r, sum;", "begin"));
        self.indented(|writer| {
            writer.line(twin!("if (scanf(\"%d\", &rounds) != 1) return 1;", "readln(rounds);"));
            writer.line(twin!("sum = 1;", "sum := 1;"));
            for stage in 0..writer.stage {
                writer.line(twin!("prepare{stage}();", "prepare{stage};"));
                writer.line(twin!("sum = stage{stage}(sum);", "sum := stage{stage}(sum);"));
            }
            writer.line(twin!("printf(\"%d\\n\", sum);", "writeln(sum);"));
            writer.line(twin!("for (r = 1; r <= rounds; r++) {{", "for r := 1 to rounds do begin"));
            for stage in (0..writer.stage).step_by(HOT_STAGE_INTERVAL) {
                writer.line(twin!(
                    "  sum = stage{stage}((sum + r) % {MODULUS});",
                    "  sum := stage{stage}((sum + r) mod {MODULUS});"
                ));
            }
            writer.end();
            writer.line(twin!("printf(\"%d\\n\", sum);", "writeln(sum);"));
        });
        self.line(twin!("}}", "end."));
    }

    fn stage(&mut self) {
        let stage = self.stage;
        self.data();
        for routine in 0..ROUTINES_PER_STAGE {
            self.may_call = routine >= LEAVES_PER_STAGE;
            self.routine(routine);
        }
        self.line(twin!("static int stage{stage}(int sum)", "function stage{stage}(sum: longint): longint;"));
        self.line(twin!("{{", "begin"));
        for routine in 0..ROUTINES_PER_STAGE {
            let (other, item) = (self.below(MODULUS), self.below(ITEM_COUNT));
            self.line(twin!(
                "  sum = (sum + step{stage}_{routine}(sum, {other}, &items{stage}[{item}])) % {MODULUS};",
                "  sum := (sum + step{stage}_{routine}(sum, {other}, items{stage}[{item}])) mod {MODULUS};"
            ));
        }
        self.line(twin!("  return sum;", "  stage{stage} := sum;"));
        self.end();
        self.stage += 1;
    }

    fn data(&mut self) {
        let (stage, last_entry, last_item) = (self.stage, TABLE_LENGTH - 1, ITEM_COUNT - 1);
        self.line(twin!(
            "static int table{stage}[{TABLE_LENGTH}];",
            "var table{stage}: array[0..{last_entry}] of longint;"
        ));
        self.line(twin!(
            "static Item items{stage}[{ITEM_COUNT}];",
            "var items{stage}: array[0..{last_item}] of Item;"
        ));
        self.line(twin!("static void prepare{stage}(void) {{", "procedure prepare{stage};"));
        self.line(twin!("  int i;", "var i: longint; begin"));
        let fields = FIELDS.map(|field| (format!("items{stage}[i].{field}"), last_item));
        for (place, last) in fields.into_iter().chain([(format!("table{stage}[i]"), last_entry)]) {
            let factor = self.below(MODULUS);
            self.line(twin!(
                "  for (i = 0; i <= {last}; i++) {place} = i * {factor} % {MODULUS};",
                "  for i := 0 to {last} do {place} := i * {factor} mod {MODULUS};"
            ));
        }
        self.end();
    }

    fn routine(&mut self, routine: usize) {
        let (stage, start) = (self.stage, self.below(MODULUS));
        self.line(twin!(
            "static int step{stage}_{routine}(int a, int b, Item *it) {{",
            "function step{stage}_{routine}(a, b: longint; var it: Item): longint;"
        ));
        self.line(twin!("  int x, y; Item kept;", "var x, y, i, j: longint; kept: Item; begin"));
        self.line(twin!("  x = a; y = {start}; kept = *it;", "  x := a; y := {start}; kept := it;"));
        let statements = 3 + self.below(6);
        self.block(statements);
        self.line(twin!(
            "  return (a + b + x + y + kept.stock) % {MODULUS};",
            "  step{stage}_{routine} := (a + b + x + y + kept.stock) mod {MODULUS};"
        ));
        self.end();
    }

    fn block(&mut self, statements: u32) {
        self.nesting += 1;
        self.indented(|writer| (0..statements).for_each(|_| writer.statement()));
        self.nesting -= 1;
    }

    fn short_block(&mut self) {
        let statements = 1 + self.below(3);
        self.block(statements);
    }

    fn statement(&mut self) {
        let (may_nest, stage) = (self.nesting < 4, self.stage);
        match self.below(20) {
            0..=2 if may_nest && self.loops < COUNTERS.len() => self.counted_loop(),
            3..=5 if may_nest => self.conditional(),
            6 if may_nest => self.selection(),
            7 => self.digit_loop(),
            8 => {
                let index = self.index(ITEM_COUNT);
                let copy = match self.below(2) {
                    0 => twin!("kept = items{stage}[{index}];", "kept := items{stage}[{index}];", index),
                    _ => twin!("items{stage}[{index}] = kept;", "items{stage}[{index}] := kept;", index),
                };
                self.line(copy);
            }
            9 | 10 if self.may_call && self.loops == 0 => {
                let (to, leaf) = (self.pick(&LOCALS), self.below(LEAVES_PER_STAGE as u32));
                let (first, second) = (self.place(), self.expression());
                self.line(twin!(
                    "{to} = step{stage}_{leaf}({first}, {second}, &kept);",
                    "{to} := step{stage}_{leaf}({first}, {second}, kept);",
                    first,
                    second
                ));
            }
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) {
        let (place, value) = (self.place(), self.expression());
        self.line(twin!("{place} = {value};", "{place} := {value};", place, value));
    }

    fn counted_loop(&mut self) {
        let (counter, last) = (COUNTERS[self.loops], 2 + self.below(ITEM_COUNT - 2));
        let head = match self.below(4) {
            0 => twin!(
                "for (int {counter} = {last}; {counter} >= 0; {counter}--) {{",
                "for {counter} := {last} downto 0 do begin"
            ),
            _ => twin!(
                "for (int {counter} = 0; {counter} <= {last}; {counter}++) {{",
                "for {counter} := 0 to {last} do begin"
            ),
        };
        self.line(head);
        self.loops += 1;
        self.short_block();
        self.loops -= 1;
        self.end();
    }

    fn digit_loop(&mut self) {
        let (start, base) = (self.place(), 2 + self.below(9));
        self.line(twin!("x = {start};", "x := {start};", start));
        self.line(twin!("while (x > 0) {{", "while x > 0 do begin"));
        self.line(twin!(
            "  y = (y * 3 + x % {base}) % {MODULUS};",
            "  y := (y * 3 + x mod {base}) mod {MODULUS};"
        ));
        self.line(twin!("  x = x / {base};", "  x := x div {base};"));
        self.end();
    }

    fn conditional(&mut self) {
        let (first, second) = (self.comparison(), self.comparison());
        let condition = match self.below(4) {
            0 => twin!("{first} && {second}", "({first}) and ({second})", first, second),
            1 => twin!("{first} || {second}", "({first}) or ({second})", first, second),
            _ => first,
        };
        self.line(twin!("if ({condition}) {{", "if {condition} then begin", condition));
        self.short_block();
        if self.below(2) == 0 {
            self.line(twin!("}} else {{", "end else begin"));
            self.short_block();
        }
        self.end();
    }

    fn selection(&mut self) {
        let (selector, cases) = (self.place(), 3 + self.below(4));
        self.line(twin!("switch ({selector} % {cases}) {{", "case {selector} mod {cases} of", selector));
        for case in 0..cases {
            self.line(twin!("case {case}:", "{case}: begin"));
            self.indented(Self::assignment);
            self.line(twin!("  break;", "end;"));
        }
        self.end();
    }

    fn comparison(&mut self) -> Twin {
        let (left, right, number) = (self.place(), self.place(), 2 + self.below(7));
        match self.below(4) {
            0 => twin!("{left} % {number} == 0", "{left} mod {number} = 0", left),
            1 => twin!("{left} > {number}000", left),
            _ => twin!("{left} < {right} + {number}", left, right),
        }
    }

    fn expression(&mut self) -> Twin {
        let (left, right, number) = (self.place(), self.place(), 2 + self.below(97));
        match self.below(7) {
            0 => twin!(
                "({left} * {right} + {number}) % {MODULUS}",
                "({left} * {right} + {number}) mod {MODULUS}",
                left,
                right
            ),
            1 => twin!(
                "({left} * {number} + {right}) % {MODULUS}",
                "({left} * {number} + {right}) mod {MODULUS}",
                left,
                right
            ),
            2 => twin!(
                "({left} + {MODULUS} - {right}) % {MODULUS}",
                "({left} + {MODULUS} - {right}) mod {MODULUS}",
                left,
                right
            ),
            3 => twin!("({left} + {right}) / 2", "({left} + {right}) div 2", left, right),
            4 => twin!(
                "(({left} + {number}) ^ {right}) & 8191",
                "(({left} + {number}) xor {right}) and 8191",
                left,
                right
            ),
            5 => twin!("({left} >> 1) + {number}", "({left} shr 1) + {number}", left),
            _ => twin!("{left} / 3 + {right} % {number}", "{left} div 3 + {right} mod {number}", left, right),
        }
    }

    fn place(&mut self) -> Twin {
        let (stage, field, local) = (self.stage, self.pick(&FIELDS), self.pick(&LOCALS));
        match self.below(10) {
            0 | 1 => {
                let index = self.index(TABLE_LENGTH);
                twin!("table{stage}[{index}]", index)
            }
            2 => {
                let index = self.index(ITEM_COUNT);
                twin!("items{stage}[{index}].{field}", index)
            }
            3 => twin!("it->{field}", "it.{field}"),
            4 => twin!("kept.{field}"),
            _ => twin!("{local}"),
        }
    }

    /// No loop counts past the shortest array.
    fn index(&mut self, length: u32) -> Twin {
        if self.loops > 0 && self.below(4) > 0 {
            let counter = self.pick(&COUNTERS[..self.loops]);
            return twin!("{counter}");
        }
        let local = self.pick(&LOCALS);
        twin!("{local} % {length}", "{local} mod {length}")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_programs_are_as_long_as_was_asked() {
        let program = super::program(20_000);
        assert!((20_000..21_000).contains(&program.c.lines().count()));
        assert_eq!(program.c.lines().count(), program.pascal.lines().count());
    }
}
