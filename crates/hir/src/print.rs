//! The tree as text: one node a line, its parts indented below it.

use std::fmt::{self, Display, Formatter};

use crate::{Callee, ExprId, ExprKind, Mode, Order, Overflow, Program, TypeId, VariableId};

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (id, body) in self.bodies() {
            let routine = &self.routines[id];
            let parameters: Vec<String> = routine.parameters.iter().map(|&p| self.declaration(p)).collect();
            write!(f, "routine {}({})", routine.name, parameters.join(", "))?;
            self.write_type(f, routine.signature.result)?;
            if let Some(parent) = routine.parent {
                write!(f, " in {}", self.routines[parent].name)?;
            }
            writeln!(f)?;
            let mut pending = vec![(body, 1)];
            while let Some((expr, depth)) = pending.pop() {
                write!(f, "{}{}", "  ".repeat(depth), self.heading(expr))?;
                self.write_type(f, self.exprs[expr].ty)?;
                writeln!(f)?;
                let first_part = pending.len();
                self.exprs[expr].kind.for_each_part(|part| pending.push((part, depth + 1)));
                pending[first_part..].reverse();
            }
        }
        Ok(())
    }
}

impl Program {
    fn write_type(&self, f: &mut Formatter<'_>, ty: TypeId) -> fmt::Result {
        if ty == TypeId::UNIT { Ok(()) } else { write!(f, ": {}", self.types[ty].name) }
    }

    fn declaration(&self, id: VariableId) -> String {
        let variable = &self.variables[id];
        let mode = if variable.mode == Mode::Reference { "ref " } else { "" };
        format!("{mode}{}: {}", variable.name, self.types[variable.ty].name)
    }

    fn heading(&self, expr: ExprId) -> String {
        use ExprKind::*;
        let unless = |holds: bool, word: &'static str| if holds { "" } else { word };
        let reversed = |order: &Order| unless(*order == Order::Written, " in reverse");
        match &self.exprs[expr].kind {
            Integer(value) => value.to_string(),
            Float(value) => format!("{value:?}"),
            Bytes(bytes) => format!("\"{}\"", bytes.escape_ascii()),
            Null => "null".into(),
            Zero => "zero".into(),
            Routine(routine) => format!("routine {}", self.routines[*routine].name),
            Aggregate(_) => "aggregate".into(),
            Variable(variable) => format!("variable {}", self.variables[*variable].name),
            Field { record, field } => format!("field {}", self.type_of(*record).fields()[*field].name),
            Element { checked, .. } => format!("element{}", unless(*checked, " unchecked")),
            Dereference { checked, .. } => format!("dereference{}", unless(*checked, " unchecked")),
            Reinterpret(_) => "reinterpret".into(),
            AddressOf(_) => "address".into(),
            Advance { .. } => "advance".into(),
            SizeOf(ty) => format!("size of {}", self.types[*ty].name),
            Unary { op, .. } => format!("{op:?}"),
            Binary { op, overflow: Overflow::Wrap, .. } => format!("{op:?}"),
            Binary { op, overflow: Overflow::Beyond { limit }, .. } => format!("{op:?} within ±{limit}"),
            Binary { op, overflow: Overflow::NotFinite, .. } => format!("{op:?} finite"),
            Compare { op, .. } => format!("{op:?}"),
            And(..) => "and".into(),
            Or(..) => "or".into(),
            Convert(_) => "convert".into(),
            Within { range, .. } => format!("within {range:?}"),
            NewRecord(_) => "new record".into(),
            NewSequence { .. } => "new sequence".into(),
            Length(_) => "length".into(),
            Call { callee: Callee::Routine(routine), order, .. } => {
                format!("call {}{}", self.routines[*routine].name, reversed(order))
            }
            Call { order, .. } => format!("call value{}", reversed(order)),
            Assign { order, .. } => format!("assign{}", reversed(order)),
            Update { .. } => "update".into(),
            Previous => "previous".into(),
            Block(_) => "block".into(),
            Declare { variable, .. } => format!("declare {}", self.declaration(*variable)),
            DeclareRoutine(routine) => format!("declare routine {}", self.routines[*routine].name),
            Defer(_) => "defer".into(),
            Statement(_) => "statement".into(),
            If { .. } => "if".into(),
            Loop { test_first, .. } => format!("loop{}", unless(*test_first, " at least once")),
            For { downward, .. } => format!("for{}", unless(!downward, " downward")),
            Switch { cases, otherwise, .. } => {
                let cases: String =
                    cases.iter().map(|case| format!("{:?} to {}, ", case.values, case.label)).collect();
                format!("switch {cases}else to {otherwise}")
            }
            Label(label) => format!("{label} ({})", self.labels[*label].name),
            Goto(label) => format!("goto {label}"),
            SaveLabel { label, .. } => format!("save {label}"),
            GotoSaved(_) => "goto saved".into(),
            Return(_) => "return".into(),
            Try { .. } => "try".into(),
        }
    }
}
