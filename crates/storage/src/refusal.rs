//! The programs that an organisation cannot hold, each refused with the lines that cause it.

use uplevel_hir::{Body, Callee, ExprKind, Mode, Program, RoutineId, TypeId, TypeKind};
use uplevel_source::{Diagnostic, Span, prose_list};

use crate::{Links, MAX_OBJECT_BYTES, Plan, calls};

type Verdict = Result<(), Vec<Diagnostic>>;

fn verdict(diagnostics: impl Iterator<Item = Diagnostic>) -> Verdict {
    let diagnostics: Vec<Diagnostic> = diagnostics.collect();
    if diagnostics.is_empty() { Ok(()) } else { Err(diagnostics) }
}

fn too_large(what: String, span: Span) -> Diagnostic {
    Diagnostic::error(format!("{what} would take more than the limit of {} MiB", MAX_OBJECT_BYTES >> 20))
        .primary(span, "")
}

pub(crate) fn oversized_values(program: &Program, plan: &Plan) -> Verdict {
    let oversized = |ty: TypeId| plan.layouts.room(ty) > MAX_OBJECT_BYTES;
    let variables = program.variables.values().filter(|v| v.mode == Mode::Value && oversized(v.ty));
    verdict(variables.map(|variable| too_large(format!("`{}`", variable.name), variable.span)))?;
    let values =
        program.exprs.values().filter(|e| oversized(e.ty) && !matches!(e.kind, ExprKind::Statement(_)));
    verdict(values.take(1).map(|expr| too_large("this value".into(), expr.span)))
}

pub(crate) fn oversized_frames(program: &Program, plan: &Plan) -> Verdict {
    verdict(program.bodies().filter_map(|(id, _)| {
        let routine = &plan.routines[id];
        let statics = if id == RoutineId::MAIN { plan.static_bytes } else { 0 };
        let largest = routine.variables.iter().max_by_key(|&&v| plan.layouts.of_variable(program, v))?;
        (routine.locals_bytes + routine.arguments.bytes + statics > MAX_OBJECT_BYTES).then(|| {
            let largest = &program.variables[*largest];
            too_large(format!("`{}` and the variables beside it", largest.name), largest.span)
        })
    }))
}

pub(crate) fn out_of_reach(program: &Program, plan: &Plan) -> Verdict {
    if plan.organisation.strategy.links != Links::None {
        return Ok(());
    }
    verdict(program.bodies().filter_map(|(id, _)| {
        let routine = &plan.routines[id];
        let variables = routine.non_locals.iter().map(|used| {
            let variable = &program.variables[used.variable];
            (format!("`{}`", variable.name), variable.owner, used.span)
        });
        let labels = routine.jumps_out.iter().map(|&(label, span)| {
            let label = &program.labels[label];
            (format!("label `{}`", label.name), label.owner, span)
        });
        let uses: Vec<_> =
            variables.chain(labels).filter(|&(_, owner, _)| owner != RoutineId::MAIN).collect();
        let names: Vec<&String> = uses.iter().map(|(name, ..)| name).collect();
        let belong =
            if uses.len() == 1 { "belongs to an enclosing routine" } else { "belong to enclosing routines" };
        let mut labels = uses
            .iter()
            .map(|&(_, owner, span)| (span, format!("belongs to `{}`", program.routines[owner].name)));

        let (span, text) = labels.next()?;
        let message =
            format!("`{}` uses {}, which {belong}", program.routines[id].name, prose_list(&names, "and"));
        let diagnostic = Diagnostic::error(message)
            .primary(span, text)
            .help("with `--links none` a routine reaches only its own variables and the globals")
            .help("choose `--links static`, or pass what it needs as arguments");
        Some(labels.fold(diagnostic, |diagnostic, (span, text)| diagnostic.secondary(span, text)))
    }))
}

pub(crate) fn beyond_static_frames(program: &Program, plan: &Plan) -> Verdict {
    let own = || program.bodies().filter(|&(id, _)| !program.routines[id].is_library);
    let variables = own().flat_map(|(id, _)| &plan.routines[id].variables).map(|&id| &program.variables[id]);
    let mut open = variables.filter(|v| matches!(program.types[v.ty].kind, TypeKind::OpenArray { .. }));
    let bounds = open.next().map(|array| {
        Diagnostic::error(format!("the bounds of `{}` are known only at run time", array.name))
            .primary(array.span, "")
            .help("with `--frames static` the size of everything is fixed before the run")
    });

    let mut allocation = None;
    for (_, body) in own() {
        program.walk(body, &mut |expr| {
            let allocates = match program.exprs[expr].kind {
                ExprKind::NewRecord(_) | ExprKind::NewSequence { .. } => true,
                ExprKind::Call { callee: Callee::Routine(routine), .. } | ExprKind::Routine(routine) => {
                    matches!(program.routines[routine].body, Body::Primitive(name) if program.allocators.contains(&name))
                }
                _ => false,
            };
            allocation = allocation.into_iter().chain(allocates.then_some(program.exprs[expr].span)).min();
        });
    }
    let allocation = allocation.map(|span| {
        Diagnostic::error("this makes dynamic data, as the program runs")
            .primary(span, "")
            .help("with `--frames static` everything has its address before the run")
    });

    let found = [recursion(program, plan), bounds, allocation].into_iter().flatten();
    verdict(found.map(|diagnostic| diagnostic.help("choose `--frames stack`")))
}

fn recursion(program: &Program, plan: &Plan) -> Option<Diagnostic> {
    let mut cycle = calls::cycle(program, plan)?;
    let is_written = |call: &calls::Call| !program.routines[call.caller].is_library;
    let first_written = cycle.iter().position(is_written).unwrap_or(0);
    cycle.rotate_left(first_written);
    let name = |routine: RoutineId| format!("`{}`", program.routines[routine].name);
    let verb = |is_certain: bool| if is_certain { "calls" } else { "may call" };
    let others: Vec<String> = cycle[1..].iter().map(|call| name(call.caller)).collect();
    let through =
        if others.is_empty() { String::new() } else { format!(", through {}", prose_list(&others, "and")) };
    let calls = verb(cycle.iter().all(|call| call.is_direct));
    let label =
        |call: &calls::Call| format!("{} {} {}", name(call.caller), verb(call.is_direct), name(call.callee));
    let diagnostic = Diagnostic::error(format!("{} {calls} itself{through}", name(cycle[0].caller)))
        .primary(cycle[0].span, if others.is_empty() { String::new() } else { label(&cycle[0]) })
        .help("with `--frames static` a routine has one frame, so it cannot be active twice");
    let rest = cycle[1..].iter().filter(|call| is_written(call));
    Some(rest.fold(diagnostic, |diagnostic, call| diagnostic.secondary(call.span, label(call))))
}
