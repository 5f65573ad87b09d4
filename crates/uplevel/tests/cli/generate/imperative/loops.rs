//! Routines that loop over arrays, which may overlap.

use super::code::literal;
use super::syntax::Scalar::{self, *};
use super::syntax::{LENGTH, Type, View};
use super::{Builder, Calls, LAST_LAP};

/// The parameters `from` and `upto` are at most this, `step` and `shift` at most `SLACK`, and a pointer starts
/// at most twice `SLACK` into its array.
pub(super) const REACH: i64 = LENGTH - 1 - 3 * SLACK;
const SLACK: i64 = 6;

pub(super) fn arrays_of(ty: Scalar) -> [String; 2] {
    [format!("a{ty:?}"), format!("b{ty:?}")]
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Counted,
    /// A `while` loop with a step, which includes its limit or not.
    Inclusive,
    Exclusive,
    /// It steps by one until it meets its limit, and may wrap round on the way.
    Unequal,
}

impl Builder {
    /// Defines a function that mixes all the elements of the two arrays of a type.
    pub(super) fn checksum(&mut self, ty: Scalar) -> String {
        let syntax = self.context.syntax;
        self.define(&format!("sum{ty:?}"), &[("sum", Type::Scalar(I64))], |g| {
            let at = g.local(Type::Scalar(I32));
            let mix = |array: String| {
                let (earlier, element) = (syntax.arithmetic(I64, "sum", "*", "31"), format!("{array}[{at}]"));
                syntax.assign("sum", &syntax.arithmetic(I64, &earlier, "+", &g.converted(&element, ty, I64)))
            };
            let body =
                syntax.count(&at, "0", &(LENGTH - 1).to_string(), true, &arrays_of(ty).map(mix).concat());
            (String::new(), body, (Type::Scalar(I64), "sum".to_owned()))
        })
    }

    pub(super) fn kernel(&mut self, ty: Scalar) -> (String, Calls) {
        let (syntax, name) = (self.context.syntax, self.fresh("kernel"));
        let views = [(); 2].map(|()| self.pick(&[View::Whole, View::Open, View::Pointer]));
        let mut parameters = vec![("p", Type::View(ty, views[0])), ("q", Type::View(ty, views[1]))];
        parameters.extend([("r", Type::Reference(ty)), ("x", Type::Scalar(ty))]);
        parameters.extend(["from", "upto", "step", "shift"].map(|name| (name, Type::Scalar(I32))));
        self.context.is_regular = self.random.bool();
        let definition = self.define(&name, &parameters, |g| g.kernel_body(ty));

        let call = |g: &mut Builder, is_faulty: bool| {
            let mut arguments = Vec::new();
            for view in views {
                let start = if view == View::Pointer { g.random.i64(0..=2 * SLACK) } else { 0 };
                arguments.push(syntax.view_of(
                    &arrays_of(ty)[usize::from(g.random.u8(..3) == 0)],
                    view,
                    start,
                ));
            }
            let element = format!("{}[{}]", arrays_of(ty)[0], g.random.i64(0..LENGTH));
            arguments.push(syntax.reference_to(&if g.random.bool() { element } else { format!("g{ty:?}") }));
            arguments.push(g.constant(ty));
            let overruns = is_faulty && syntax.checks_indexes() && !views.contains(&View::Pointer);
            let shift = match g.random.bool() {
                _ if !overruns => 0..=SLACK,
                true => 30..=70,
                false => -9..=-1,
            };
            let upto = g.pick(&[REACH..=REACH, 0..=REACH, 35..=REACH].each_ref()).clone();
            arguments.extend([0..=4, upto, 1..=SLACK, shift].map(|range| g.argument(range)));
            syntax.print(&format!("{name}({})", arguments.join(", ")))
                + &syntax.print(&format!("sum{ty:?}({})", g.converted(&format!("g{ty:?}"), ty, I64)))
        };
        let sound = self.several(2, "", |g| call(g, false));
        (definition, Calls { sound, faulty: call(self, true) })
    }

    /// A number in the range, which the optimiser may or may not be able to see.
    pub(super) fn argument(&mut self, range: std::ops::RangeInclusive<i64>) -> String {
        let value = self.random.i64(range.clone());
        match self.random.u8(..3) {
            0 => literal(value),
            _ if range.contains(&(value + LAST_LAP)) => format!("{} + lap", literal(value)),
            _ if range.contains(&(value - LAST_LAP)) => format!("{} - lap", literal(value)),
            _ => format!("{} + (lap - lap)", literal(value)),
        }
    }

    fn kernel_body(&mut self, ty: Scalar) -> (String, String, (Type, String)) {
        let syntax = self.context.syntax;
        self.context.arrays =
            ["p", "q", "p", "q", &arrays_of(ty)[0]].map(|array| (array.to_owned(), ty)).into();
        self.variables
            .extend([syntax.referent("r"), "x".to_owned(), format!("g{ty:?}")].map(|v| (v, ty, true)));
        let total_type = if ty.is_float() || self.random.u8(..4) == 0 { self.pick(&[I32, I64]) } else { ty };
        let [(total, set_total), (count, set_count)] = [total_type, I32].map(|ty| self.set_local(ty));
        let nested = if self.random.u8(..5) == 0 { self.nested_function() } else { String::new() };
        let turn = |g: &mut Builder| match g.random.u8(..3) {
            0 | 1 if g.context.is_regular => g.plain_statement(ty, (&total, total_type), &count),
            0 => g.statements(2),
            _ => g.several(2, "", |g| g.plain_statement(ty, (&total, total_type), &count)),
        };
        let loops = self.several(2, "", |g| match g.random.u8(..6) {
            0 => g.counting_loop(|g| g.counting_loop(turn)),
            _ => g.counting_loop(turn),
        });
        let result = [(total.as_str(), total_type), (&count, I32), ("x", ty)]
            .map(|(variable, ty)| self.converted(variable, ty, I64))
            .into_iter()
            .reduce(|all, one| syntax.arithmetic(I64, &all, "^", &one));
        (nested, set_total + &set_count + &loops, (Type::Scalar(I64), result.unwrap()))
    }

    /// A fill, a map, a sum, a conditional count or a choice.
    fn plain_statement(&mut self, ty: Scalar, (total, total_type): (&str, Scalar), count: &str) -> String {
        let (syntax, element) = (self.context.syntax, self.element(ty).unwrap());
        match self.random.u8(..11) {
            0 => {
                syntax.assign(&element, &if self.random.bool() { self.constant(ty) } else { "x".to_owned() })
            }
            1 | 2 => {
                let term = self.plain_value(ty);
                syntax.assign(
                    total,
                    &syntax.arithmetic(total_type, total, "+", &self.converted(&term, ty, total_type)),
                )
            }
            3 => syntax.choose(
                &self.test(ty, 0),
                &syntax.assign(count, &syntax.arithmetic(I32, count, "+", "1")),
                "",
            ),
            4 => {
                let (test, one, other) = (self.test(ty, 0), self.operand(ty), self.operand_or_constant(ty));
                syntax.assign("x", &other)
                    + &syntax.choose(&test, &syntax.assign("x", &one), "")
                    + &syntax.assign(&element, "x")
            }
            5 => syntax.assign(&self.variable(ty, true).unwrap(), &self.plain_value(ty)),
            _ => syntax.assign(&element, &self.plain_value(ty)),
        }
    }

    /// The counter is `base` more than a position between `from` and `upto`, and so may be near an end of its type.
    fn counting_loop(&mut self, body: impl FnOnce(&mut Self) -> String) -> String {
        use Form::*;
        let (syntax, form) =
            (self.context.syntax, self.pick(&[Counted, Counted, Inclusive, Exclusive, Exclusive, Unequal]));
        let is_regular = self.context.is_regular;
        let ty =
            self.pick(if is_regular { &[I32, I32, I64] } else { &[I32, I32, I32, I64, I64, U32, I16, U8] });
        let is_upward = is_regular || self.random.bool();
        let steps_by_one = is_regular || matches!(form, Counted | Unequal);
        let step = if steps_by_one { "1" } else { self.pick(&["1", "2", "3", "step", "step"]) };
        let overshoot = match form {
            Counted => 0,
            Unequal => -self.random.i64(0..REACH),
            Inclusive => step.parse().unwrap_or(SLACK),
            Exclusive => step.parse().unwrap_or(SLACK) - 1,
        };
        let (low, high) = ty.ends();
        let base = match (self.random.u8(..4), is_upward) {
            (0, true) => high - (REACH + overshoot),
            (0, false) => low + overshoot.max(0),
            (_, false) if low == 0 => overshoot.max(0),
            _ => 0,
        };
        let moved = |value: &str, operator| match base {
            0 => syntax.convert(ty, value),
            _ => syntax.arithmetic(
                ty,
                &syntax.convert(ty, value),
                operator,
                &syntax.convert(ty, &literal(base)),
            ),
        };
        let from = self.pick(&["from", "from", "0"]);
        let upto = self.pick(&["upto", "upto", "size"]);
        let [first, last] = if is_upward { [from, upto] } else { [upto, from] }.map(|end| moved(end, "+"));

        let counter = self.local(Type::Scalar(ty));
        let index_type = if ty == I64 { I64 } else { I32 };
        let position = syntax.convert(index_type, &moved(&counter, "-"));
        let outer_positions = self.context.positions.len();
        for offset in ["0", "shift", self.pick(&["0", "0", "1", "4", "shift"])] {
            self.context.positions.push(syntax.arithmetic(index_type, &position, "+", offset));
        }
        if !is_regular && self.random.u8(..4) == 0 {
            self.context.positions.push(syntax.arithmetic(index_type, &REACH.to_string(), "-", &position));
        }
        let body = self.scoped(|g| {
            g.variables.extend((!is_regular).then(|| (counter.clone(), ty, false)));
            body(g)
        });
        self.context.positions.truncate(outer_positions);

        let order = match (form, is_upward) {
            (Counted, _) => return syntax.count(&counter, &first, &last, is_upward, &body),
            (Unequal, _) => "!=",
            (Inclusive, true) => "<=",
            (Inclusive, false) => ">=",
            (Exclusive, true) => "<",
            (Exclusive, false) => ">",
        };
        let next = syntax.arithmetic(ty, &counter, if is_upward { "+" } else { "-" }, step);
        let turns = syntax.assign(&counter, &first)
            + &syntax.repeat_while(
                &syntax.compare(&counter, order, &last),
                &(body + &syntax.assign(&counter, &next)),
            );
        if form == Unequal { syntax.choose(&syntax.compare(from, "<=", upto), &turns, "") } else { turns }
    }
}
