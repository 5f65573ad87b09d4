//! A layout as text: a table for the globals and one for each routine.

use anstyle::Style;
use uplevel_snapshot::{CellRole, Growth, Layout, NonLocal, Place, RoutineLayout, VariableLayout};
use uplevel_source::quantity;

use crate::words::{BOLD, FAINT, column_widths, padding, role_name, role_style, shortened, styled};

const HEADINGS: [&str; 6] = ["home", "size", "role", "name", "type", ""];
const LONGEST_TYPE: usize = 40;

struct Entry {
    home: Place,
    /// The line for the whole, and those for its fields.
    lines: Vec<(Style, [String; 6])>,
}

/// With `colour` the text holds ANSI styles.
pub fn layout_text(layout: &Layout, colour: bool) -> String {
    let unit = layout.addressing.unit.name();
    let mut text =
        format!("organisation {}: {}\noffsets and sizes count {unit}s\n", layout.organisation, layout.title);
    if !layout.globals.is_empty() {
        text += &format!("\n{}\n", styled("globals", BOLD, colour));
        text += &table(layout.globals.iter().map(variable_entry).collect(), Growth::Up, colour);
    }
    for routine in &layout.routines {
        let inside = routine.parent.as_ref().map_or(String::new(), |parent| format!(", inside {parent}"));
        let size = quantity(routine.frame_size, unit);
        let name = styled(&routine.name, BOLD, colour);
        text += &format!(
            "\n{name} (line {}): level {}{inside}, a frame of {size}\n",
            routine.line, routine.level
        );
        text += &table(frame_entries(routine), layout.addressing.stack_growth, colour);
        for used in &routine.non_locals {
            text += &format!("  {}\n", reach(used));
        }
    }
    text
}

fn frame_entries(routine: &RoutineLayout) -> Vec<Entry> {
    let control = routine.cells.iter().map(|cell| {
        let line = [
            cell.home.to_string(),
            cell.size.to_string(),
            role_name(cell.role).into(),
            cell.name.clone(),
            "".into(),
            "".into(),
        ];
        Entry { home: cell.home.clone(), lines: vec![(role_style(cell.role), line)] }
    });
    routine.variables.iter().map(variable_entry).chain(control).collect()
}

fn variable_entry(variable: &VariableLayout) -> Entry {
    let mut notes = Vec::new();
    notes.extend(variable.by_reference.then(|| "holds an address".to_owned()));
    notes.extend(
        variable
            .arrives
            .iter()
            .filter(|&arrival| *arrival != variable.home)
            .map(|arrival| format!("arrives in {arrival}")),
    );
    notes.extend(variable.why.iter().map(|why| format!("escapes: {} on line {}", why.cause, why.line)));
    let line = |home: &Place, size: u64, role: CellRole, name: &str, type_name: &str, notes: String| {
        [
            home.to_string(),
            size.to_string(),
            role_name(role).into(),
            name.into(),
            shortened(type_name, LONGEST_TYPE),
            notes,
        ]
    };
    let whole = line(
        &variable.home,
        variable.size,
        variable.role,
        &variable.name,
        &variable.type_name,
        notes.join("; "),
    );
    let fields = variable.fields.iter().map(|field| {
        line(&field.home, field.size, CellRole::Field, &field.name, &field.type_name, String::new())
    });
    let lines = std::iter::once((role_style(variable.role), whole)).chain(fields.map(|field| (FAINT, field)));
    Entry { home: variable.home.clone(), lines: lines.collect() }
}

fn reach(used: &NonLocal) -> String {
    let how = match &used.owner {
        Some(owner) => format!("{} out to {owner}", quantity(u64::from(used.hops), "static link")),
        None => "a global".to_owned(),
    };
    format!("reaches {} at {} ({how}, line {})", used.name, used.home, used.line)
}

/// What is in registers comes first, and then memory in the order in which it grows.
fn table(mut entries: Vec<Entry>, growth: Growth, colour: bool) -> String {
    entries.sort_by_key(|entry| match &entry.home {
        Place::Register { .. } => None,
        Place::Memory { base, offset } => Some((base.clone(), growth.along(*offset))),
    });
    let headings = (FAINT, HEADINGS.map(String::from));
    let lines: Vec<_> =
        std::iter::once(headings).chain(entries.into_iter().flat_map(|entry| entry.lines)).collect();
    let widths = column_widths(lines.iter().map(|(_, line)| line.each_ref().map(String::as_str)));
    let mut text = String::new();
    for (style, line) in &lines {
        let cell = |column: usize| {
            let (content, space) = (&line[column], padding(&line[column], widths[column]));
            if column < 2 { format!("  {space}{content}") } else { format!("  {content}{space}") }
        };
        text += &styled((0..HEADINGS.len()).map(cell).collect::<String>().trim_end(), *style, colour);
        text.push('\n');
    }
    text
}
