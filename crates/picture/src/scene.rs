//! What a picture shows and in which order: zones, their groups of rows, and arrows between rows.

mod detail;
mod heap;
mod lookup;
mod notes;
mod templates;
mod zones;

use std::collections::HashMap;
use std::ops::Range;

use uplevel_snapshot::{Addressing, BlockState, Cell, CellRole, Register, Snapshot, UNSET};
use uplevel_source::printable;

pub use self::lookup::RowIndex;
use crate::arrows::{self, Arrow, ArrowKind};
use crate::words::{role_name, shortened};
use crate::{Blank, Labels, Options, Part};

const LONGEST_TEXT: usize = 44;

pub struct Scene {
    pub title: String,
    pub source: String,
    pub zones: Vec<Zone>,
    /// Between rows, which are numbered through all the zones.
    pub arrows: Vec<Arrow>,
    pub notes: Vec<String>,
    pub options: Options,
}

/// A figure has room for a table of each dope vector, and none for the free registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Text,
    Figure,
}

pub struct Zone {
    pub part: Part,
    pub title: String,
    pub remark: String,
    pub groups: Vec<Group>,
}

/// A frame, a heap block, or rows with no label that belong to none.
#[derive(Default)]
pub struct Group {
    /// The same from moment to moment, as a row's is.
    pub key: String,
    pub label: String,
    pub is_faded: bool,
    pub rows: Vec<Row>,
    pub block: Option<BlockFacts>,
}

/// What a group of the heap says of itself where it is drawn as one thing.
pub struct BlockFacts {
    /// None for several blocks that are folded.
    pub state: Option<BlockState>,
    /// Garbage, but not the original of a copy.
    pub is_lost: bool,
    pub place: String,
    pub kind: String,
    pub size: String,
    /// What a collector or the allocator has to say of it.
    pub remark: String,
    pub(crate) address: u64,
    pub(crate) units: u64,
    /// How many blocks it stands for.
    pub(crate) count: u64,
}

#[derive(Default)]
pub struct Row {
    pub key: String,
    /// An address or a register.
    pub place: String,
    pub role: Option<CellRole>,
    pub role_name: String,
    pub name: String,
    pub value: String,
    /// The registers that point here.
    pub registers: Vec<String>,
    pub is_changed: bool,
    /// Whether its value is left for the student.
    pub is_blank: bool,
    /// Whether it tells only of the allocator's doings, so that an object can be drawn without it.
    pub(crate) is_overhead: bool,
    pub(crate) addresses: Range<u64>,
    /// Of the first cell, at which it starts.
    pub(crate) byte: u64,
    /// Its address, if it is a routine's code.
    pub(crate) code: Option<u64>,
    pub(crate) links: Vec<(ArrowKind, Target)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// An address, and a byte of its cell.
    Data(u64, u64),
    Code(u64),
}

impl Scene {
    pub fn of(snapshot: &Snapshot, options: &Options, medium: Medium) -> Scene {
        let labels = options.labels;
        let builder = Builder { snapshot, addressing: snapshot.addressing, options, labels, medium };
        let mut zones = builder.zones();
        zones.retain(|zone| !zone.groups.is_empty());
        zones.iter_mut().for_each(|zone| detail::reduce(zone, options));
        let elsewhere = builder.place_registers(&mut zones);
        zones.retain(|zone| {
            options.shows(zone.part) || zone.part == Part::Heap && options.shows(Part::Objects)
        });

        let moment = labels.translate(&snapshot.moment);
        let title =
            labels.say("{}:{}: {} (step {})", &[&snapshot.file, &snapshot.line, &moment, &snapshot.step]);
        let heading = [printable(&title), shortened(snapshot.source.trim(), 2 * LONGEST_TEXT)];
        let [title, source] = if options.shows(Part::Title) { heading } else { Default::default() };
        Scene::finished(title, source, zones, builder.notes(elsewhere), options)
    }

    /// Each has the cells marked that differ from the one before it, the first from `before`.
    pub fn series(
        snapshots: &[Snapshot],
        before: Option<&Snapshot>,
        options: &Options,
        medium: Medium,
    ) -> Vec<Scene> {
        let all = before.into_iter().chain(snapshots);
        let mut scenes: Vec<Scene> = all.map(|snapshot| Scene::of(snapshot, options, medium)).collect();
        for at in 1..scenes.len() {
            let (earlier, later) = scenes.split_at_mut(at);
            later[0].mark_changes(&earlier[at - 1]);
        }
        scenes.split_off(before.iter().len())
    }

    /// Marks the cells that have got a value since `earlier`. Of what that had folded, nothing is known.
    pub fn mark_changes(&mut self, earlier: &Scene) {
        let held: HashMap<&str, &Row> = earlier.rows().map(|row| (row.key.as_str(), row)).collect();
        let folds: Vec<&Row> = earlier.rows().filter(|row| row.place == FOLD).collect();
        for row in self.zones.iter_mut().flat_map(Zone::rows_mut) {
            let is_set = !row.is_blank && !["", UNSET].contains(&row.value.as_str());
            let differs = match held.get(row.key.as_str()) {
                Some(was) => was.value != row.value,
                None => !folds.iter().any(|fold| fold.addresses.contains(&row.addresses.start)),
            };
            row.is_changed = is_set && differs && row.role.is_some_and(|role| role != CellRole::Unused);
        }
    }

    fn finished(
        title: String,
        source: String,
        mut zones: Vec<Zone>,
        notes: Vec<String>,
        options: &Options,
    ) -> Scene {
        zones.iter_mut().flat_map(Zone::rows_mut).for_each(|row| detail::blank(row, options));
        let notes = if options.shows(Part::Notes) { notes } else { Vec::new() };
        let scene = Scene { title, source, zones, arrows: Vec::new(), notes, options: options.clone() };
        Scene { arrows: arrows::between(&scene.rows().collect::<Vec<_>>(), options), ..scene }
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.zones.iter().flat_map(|zone| &zone.groups).flat_map(|group| &group.rows)
    }
}

impl Zone {
    /// The title with its remark.
    pub fn heading(&self) -> String {
        if self.remark.is_empty() { self.title.clone() } else { format!("{} ({})", self.title, self.remark) }
    }

    fn rows_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        self.groups.iter_mut().flat_map(|group| &mut group.rows)
    }
}

struct Builder<'a> {
    snapshot: &'a Snapshot,
    addressing: Addressing,
    options: &'a Options,
    labels: Labels,
    medium: Medium,
}

/// In the place of the address of what is left out.
const FOLD: &str = "⋮";

fn group(key: impl Into<String>, label: impl Into<String>, rows: Vec<Row>) -> Option<Group> {
    (!rows.is_empty()).then(|| Group { key: key.into(), label: label.into(), rows, ..Group::default() })
}

fn aside(row: Row) -> Group {
    Group { key: row.key.clone(), is_faded: true, rows: vec![row], ..Group::default() }
}

/// From the lowest of the addresses to the highest.
fn hull(stretches: impl Iterator<Item = Range<u64>>) -> Range<u64> {
    stretches.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
}

fn extent<'a>(cells: impl Iterator<Item = &'a Cell>) -> Range<u64> {
    hull(cells.map(|cell| cell.address..cell.address + cell.size))
}

fn link(role: CellRole, address: Option<u64>, value: &str) -> Vec<(ArrowKind, Target)> {
    Vec::from_iter(
        address
            .map(|address| (ArrowKind::of(role), Target::Data(address, Addressing::byte_of_pointer(value)))),
    )
}

impl Builder<'_> {
    fn units(&self, size: u64) -> String {
        self.labels.count(size, self.addressing.unit.name())
    }

    /// An address outside any cell's own columns.
    fn address(&self, address: u64) -> String {
        self.options.unless_blank(Blank::Addresses, self.addressing.show(address))
    }

    /// An engine's own names have a space in them, or are a header's. The program's stay as they are.
    fn name(&self, role: CellRole, name: &str) -> String {
        let is_engines = role == CellRole::Header || name.contains(' ');
        shortened(&if is_engines { self.labels.translate(name) } else { name.to_owned() }, LONGEST_TEXT)
    }

    fn value(&self, role: CellRole, value: &str) -> String {
        let is_engines = !detail::is_variable(role) || value.starts_with(['…', '→']);
        shortened(&if is_engines { self.labels.translate(value) } else { value.to_owned() }, LONGEST_TEXT)
    }

    fn row(&self, cell: &Cell) -> Row {
        let code = cell.points_to_code.map(|address| (ArrowKind::Pointer, Target::Code(address)));
        Row {
            key: match cell.byte {
                0 => format!("cell:{}", cell.address),
                byte => format!("cell:{}+{byte}", cell.address),
            },
            place: self.addressing.show_byte(cell.address, cell.byte),
            role: Some(cell.role),
            role_name: role_name(cell.role, self.labels).to_owned(),
            is_overhead: cell.role == CellRole::Unused
                || cell.role == CellRole::Header && ["", "size"].contains(&cell.name.as_str()),
            name: self.name(cell.role, &cell.name),
            value: match cell.role {
                CellRole::Unused | CellRole::Bytes if cell.size > 1 => self.units(cell.size),
                _ => self.value(cell.role, &cell.value),
            },
            byte: cell.byte,
            addresses: cell.address..cell.address + cell.size,
            links: link(cell.role, cell.points_to, &cell.value).into_iter().chain(code).collect(),
            ..Row::default()
        }
    }

    fn rows(&self, cells: &[Cell]) -> Vec<Row> {
        cells.iter().map(|cell| self.row(cell)).collect()
    }

    fn fold(&self, what: &str, addresses: Range<u64>) -> Group {
        let row =
            Row { key: format!("fold:{}", addresses.start), place: FOLD.into(), addresses, ..Row::default() };
        Group { label: self.labels.say("{} left out", &[&what]), ..aside(row) }
    }

    /// Returns those that point at no row, in words.
    fn place_registers(&self, zones: &mut [Zone]) -> Vec<String> {
        let mut elsewhere = Vec::new();
        // Such as TAM's L1 and L2, which spell out the static chain.
        let gives_link_away = |register: &Register| {
            register.name.ends_with(|c: char| c.is_ascii_digit())
                && self.snapshot.frames.iter().any(|frame| frame.static_link == Some(register.address))
        };
        let own = self
            .snapshot
            .registers
            .iter()
            .filter(|register| !(self.options.blanks(Blank::Links) && gives_link_away(register)));
        for register in own.chain(&self.heap_pointers()) {
            let mut rows = zones.iter_mut().flat_map(Zone::rows_mut);
            match rows.find(|row| row.addresses.contains(&register.address)) {
                Some(row) => row.registers.push(register.name.clone()),
                None => elsewhere.push(format!("{} = {}", register.name, self.address(register.address))),
            }
        }
        elsewhere
    }
}
