//! For each variable, the rows of a scene that hold it and the links that the running routine follows to it.

use std::collections::{BTreeMap, HashMap, HashSet};

use uplevel_hir::{Role, RoutineId, VariableId};
use uplevel_machine::Compiled;
use uplevel_picture::{Row, RowIndex, Scene};
use uplevel_snapshot::{Cell, CellRole, Frame, Snapshot, Variable};

use super::protocol::Light;

pub(super) fn lights(compiled: Compiled, snapshot: &Snapshot, scene: &Scene) -> BTreeMap<u32, Light> {
    let lighter = Lighter { compiled, snapshot, scene, rows: RowIndex::new(scene.rows()) };
    let active: HashSet<&str> = snapshot.frames.iter().map(|frame| frame.routine.as_str()).collect();
    let mut lights = BTreeMap::new();
    for (owner, routine) in &compiled.tree.routines {
        if routine.is_library || (owner != RoutineId::MAIN && !active.contains(routine.name.as_str())) {
            continue;
        }
        let mut by_name: HashMap<&str, Vec<VariableId>> = HashMap::new();
        for &id in &compiled.plan.routines[owner].variables {
            by_name.entry(&compiled.tree.variables[id].name).or_default().push(id);
        }
        let mut holders = HashMap::new();
        for (name, namesakes) in &by_name {
            let Some((frame, links)) = lighter.holder_of(owner, name) else { continue };
            let holder =
                holders.entry(frame.map(|frame| frame.depth)).or_insert_with(|| Holder::new(snapshot, frame));
            for (id, variable) in lighter.in_scope(namesakes, holder) {
                let light = |cells| (id.as_u32(), Light { cells, links: links.clone() });
                lights.extend(lighter.rows_of(variable, holder).map(light));
            }
        }
    }
    lights
}

struct Lighter<'a> {
    compiled: Compiled<'a>,
    snapshot: &'a Snapshot,
    scene: &'a Scene,
    rows: RowIndex<'a>,
}

/// A frame, or the globals.
struct Holder<'a> {
    /// What is in scope, the outer of two namesakes first.
    variables: HashMap<&'a str, Vec<&'a Variable>>,
    cells: Vec<&'a Cell>,
    /// The position of the first cell at each address.
    starts: HashMap<u64, usize>,
    line: Option<u32>,
}

impl<'a> Holder<'a> {
    fn new(snapshot: &'a Snapshot, frame: Option<&'a Frame>) -> Self {
        let (listed, cells, line) = match frame {
            Some(frame) => (&frame.variables, [&frame.cells[..], &[]], Some(frame.line)),
            None => {
                let line = snapshot.frames.is_empty().then_some(snapshot.line);
                (&snapshot.globals, [&snapshot.static_cells[..], &snapshot.main_cells], line)
            }
        };
        let mut variables: HashMap<&str, Vec<&Variable>> = HashMap::new();
        listed.iter().for_each(|variable| variables.entry(&variable.name).or_default().push(variable));
        let cells: Vec<&Cell> = cells.into_iter().flatten().collect();
        let starts = cells.iter().enumerate().rev().map(|(at, cell)| (cell.address, at)).collect();
        Holder { variables, cells, starts, line }
    }
}

fn keys<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<String> {
    rows.into_iter().map(|row| row.key.clone()).collect()
}

fn holds(frame: &Frame, address: u64) -> bool {
    frame.base == address
        || frame.cells.iter().any(|cell| (cell.address..cell.address + cell.size).contains(&address))
}

impl<'a> Lighter<'a> {
    fn row(&self, cell: &Cell) -> Option<&'a Row> {
        self.rows.row_at(cell.address, cell.byte)
    }

    /// The globals have no frame.
    fn holder_of(&self, owner: RoutineId, name: &str) -> Option<(Option<&'a Frame>, Vec<String>)> {
        match owner {
            RoutineId::MAIN => Some((None, Vec::new())),
            _ => self.way_to(owner, name).map(|(frame, links)| (Some(frame), links)),
        }
    }

    /// Which of one routine's namesakes, in order of declaration, are which variables of the holder.
    fn in_scope(&self, namesakes: &[VariableId], holder: &Holder<'a>) -> Vec<(VariableId, &'a Variable)> {
        let Compiled { tree, plan, sources, .. } = self.compiled;
        let Some(listed) = holder.variables.get(tree.variables[namesakes[0]].name.as_str()) else {
            return Vec::new();
        };
        let (mut found, mut around) = (Vec::new(), Vec::<VariableId>::new());
        for &id in namesakes {
            let has_ended = |other: &mut VariableId| {
                plan.variables[*other].block.is_some_and(|block| !block.contains(tree.variables[id].span))
            };
            while around.pop_if(has_ended).is_some() {}
            let is_elsewhere = namesakes.len() > 1
                && plan.variables[id].block.zip(holder.line).is_some_and(|(block, line)| {
                    !(sources.locate(block).line..=sources.locate(block.after()).line).contains(&line)
                });
            if !is_elsewhere && tree.variables[id].role != Role::Temporary {
                found.extend(listed.get(around.len()).map(|&variable| (id, variable)));
            }
            around.push(id);
        }
        found
    }

    fn rows_of(&self, variable: &Variable, holder: &Holder) -> Option<Vec<String>> {
        let name = &variable.name;
        let Some(address) = variable.address else {
            return Some(keys(self.scene.row_named(variable.register.as_ref()?)));
        };
        let is_part =
            |cell: &&Cell| cell.name.strip_prefix(name).is_some_and(|rest| rest.starts_with(['[', '.']));
        let from_there =
            holder.starts.get(&address).map_or(&[][..], |&start| &holder.cells[start..]).iter().copied();
        let mut own = from_there.skip_while(|cell| cell.address == address && !cell.name.contains(name));
        let first = own.next().filter(|cell| cell.address == address);
        let parts = own.take_while(|cell| is_part(cell) || cell.role == CellRole::Unused).filter(is_part);
        let rows = first.into_iter().chain(parts).filter_map(|cell| self.row(cell));
        Some(keys(rows))
    }

    /// The activation of `owner` that the newest one sees, or else the newest activation of `owner`.
    fn way_to(&self, owner: RoutineId, variable: &str) -> Option<(&'a Frame, Vec<String>)> {
        let (frames, routine) = (&self.snapshot.frames, &self.compiled.tree.routines[owner].name);
        let owners = || frames.iter().rev().filter(|frame| frame.routine == *routine);
        let (newest, latest) = (frames.last()?, owners().next()?);
        if newest.routine == *routine || newest.level <= latest.level {
            return Some((latest, Vec::new()));
        }
        let owner_at = |address: Option<u64>| {
            let by_base = owners().find(|frame| Some(frame.base) == address);
            by_base.or_else(|| owners().find(|frame| address.is_some_and(|address| holds(frame, address))))
        };
        let is_direct = |cell: &&Cell| match cell.role {
            CellRole::Lifted => {
                cell.name.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == variable)
            }
            role => role == CellRole::Display,
        };
        let in_display =
            self.snapshot.extras.display.iter().filter(|entry| entry.routine.as_ref() == Some(routine));
        let mut direct = (in_display.map(|entry| (entry.frame, self.scene.row_named(&entry.name))))
            .chain(newest.cells.iter().filter(is_direct).map(|cell| (cell.points_to, self.row(cell))));
        if let Some(found) = direct.find_map(|(address, row)| Some((owner_at(address)?, keys(row)))) {
            return Some(found);
        }

        let (mut frame, mut links) = (newest, Vec::new());
        while frame.level > latest.level {
            let is_target =
                |outer: &&Frame| outer.level < frame.level && Some(outer.base) == frame.static_link;
            let Some(outer) = frames.iter().rev().find(is_target) else { break };
            let link = frame.cells.iter().find(|cell| cell.role == CellRole::StaticLink);
            links.extend(link.and_then(|cell| self.row(cell)));
            frame = outer;
        }
        Some(if frame.routine == *routine { (frame, keys(links)) } else { (latest, Vec::new()) })
    }
}
