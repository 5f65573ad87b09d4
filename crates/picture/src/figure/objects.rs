//! The heap as linked objects beside the memory map, and the arrows that start or end at one.

use std::collections::HashMap;

use uplevel_snapshot::BlockState;

use super::column::{Spot, draw_value, value_style};
use super::forest::{self, Node};
use super::router::{Heading, Port, Router};
use super::{Anchor, Edge, Figure, Font, GRID, ROW, Rect, Tag, Tone, on_grid};
use crate::RowIndex;
use crate::scene::{BlockFacts, Target};
use crate::{Detail, Group, Part, Row, Scene};

/// Room for arrows around the objects.
const BORDER: i32 = 3 * GRID;
/// More garbage is shown only in the strip, since its arrows into the live objects would hide theirs.
const MOST_GARBAGE: usize = 8;
const WIDEST_CHANNEL: usize = 24;
/// What an arrow pays to end beside a field and not at its object's heading: less than two bends.
const BESIDE_FIELD: u32 = 12;

/// What one from a higher object pays to end at the side.
const NOT_ON_TOP: u32 = 30;

struct Object<'a> {
    group: &'a Group,
    facts: &'a BlockFacts,
    /// The number of its first row in the scene.
    first: usize,
    /// The rows that are drawn, by their numbers in the scene.
    fields: Vec<(usize, &'a Row)>,
}

fn objects(scene: &Scene) -> Vec<Object<'_>> {
    let (mut objects, mut first) = (Vec::new(), 0);
    let mut garbage = 0;
    let shows_overhead = scene.options.detail == Detail::All;
    for group in scene.zones.iter().flat_map(|zone| &zone.groups) {
        // Arrows to all the live blocks that are folded would meet in a tangle, so those are only counted.
        let facts =
            group.block.as_ref().filter(|facts| facts.state.is_some_and(|state| state != BlockState::Free));
        garbage += usize::from(facts.is_some_and(|facts| facts.is_lost));
        let has_room = |facts: &&BlockFacts| !facts.is_lost || garbage <= scene.options.most(MOST_GARBAGE);
        if let Some(facts) = facts.filter(has_room).filter(|_| scene.options.shows(Part::Objects)) {
            let fields = (first..)
                .zip(&group.rows)
                .filter(|(_, row)| row.role.is_some() && (shows_overhead || !row.is_overhead));
            objects.push(Object { group, facts, first, fields: fields.collect() });
        }
        first += group.rows.len();
    }
    objects
}

/// How many of the scene's blocks, holes aside, have no object.
pub(super) fn left_out(scene: &Scene) -> u64 {
    let blocks = scene.zones.iter().flat_map(|zone| &zone.groups).filter_map(|group| group.block.as_ref());
    let wanted =
        blocks.filter(|facts| facts.state != Some(BlockState::Free) && scene.options.shows(Part::Objects));
    wanted.map(|facts| facts.count).sum::<u64>()
        - objects(scene).iter().map(|object| object.facts.count).sum::<u64>()
}

/// For each row of a scene, the number of the object that it belongs to.
fn owners(objects: &[Object], rows: usize) -> Vec<Option<usize>> {
    let mut owners = vec![None; rows];
    for (number, object) in objects.iter().enumerate() {
        owners[object.first..][..object.group.rows.len()].fill(Some(number));
    }
    owners
}

/// An arrow says that it is a pointer, so the address is enough.
fn shown_value(row: &Row) -> &str {
    match row.value.strip_prefix("→ ") {
        Some(address) => address,
        None if row.is_blank && !row.links.is_empty() => row.value.get(2..).unwrap_or_default(),
        None => &row.value,
    }
}

impl Object<'_> {
    fn name_width(&self) -> i32 {
        self.fields.iter().map(|(_, row)| Font::Small.padded(&row.name)).max().unwrap_or(0)
    }

    fn size(&self) -> [i32; 2] {
        let values = self.fields.iter().map(|(_, row)| value_style(row).0.padded(shown_value(row)));
        let band = Font::SmallBold.padded(&self.facts.kind) + Font::Small.width(&self.facts.place) + GRID / 2;
        let width = (self.name_width() + values.max().unwrap_or(0))
            .max(band)
            .max(Font::Small.padded(&self.facts.remark));
        let bands = if self.facts.remark.is_empty() { 1 } else { 2 };
        [on_grid(width), (bands + self.fields.len() as i32) * ROW]
    }

    fn draw(&self, figure: &mut Figure, rect: Rect, spots: &mut [Option<Spot>]) {
        let (key, is_faded) = (&self.group.key, self.group.is_faded);
        let (whole, mut line) = (Tag::of(key, key), Rect { height: ROW, ..rect });
        figure.fill(&whole, line, if is_faded { Tone::Garbage } else { Tone::Object }, Edge::Thin);
        figure.write(&whole, line, Anchor::Start, (Font::SmallBold, Tone::Ink), &self.facts.kind);
        figure.write(&whole, line, Anchor::End, (Font::Small, Tone::Faint), &self.facts.place);
        for &(number, row) in &self.fields {
            line.y += ROW;
            let (tag, names) =
                (Tag::of(&row.key, key), if row.name.is_empty() { 0 } else { self.name_width() });
            let tone = row.role.filter(|_| !is_faded).map_or(Tone::Spare, Tone::of_role);
            if names > 0 {
                figure.fill(&tag, Rect { width: names, ..line }, Tone::Gutter, Edge::Thin);
                figure.write(&tag, line, Anchor::Start, (Font::Small, Tone::Faint), &row.name);
            }
            let room = Rect { x: line.x + names, width: line.width - names, ..line };
            draw_value(figure, &tag, room, tone, row, shown_value(row));
            spots[number] = Some(Spot { rect: line, tag });
        }
        if !self.facts.remark.is_empty() {
            line.y += ROW;
            figure.fill(&whole, line, Tone::Paper, Edge::Thin);
            figure.write(&whole, line, Anchor::Middle, (Font::Small, Tone::Register), &self.facts.remark);
        }
        figure.outline(&whole, rect, if is_faded { Edge::Dashed } else { Edge::Solid });
    }
}

/// The place of every object that any picture of a series has.
pub(super) struct Objects {
    rects: HashMap<String, Rect>,
    /// All the room that they and their arrows may take.
    pub area: Rect,
    /// Where the lowest ends.
    pub bottom: i32,
}

impl Objects {
    /// They lie to the right of `left`. `spots` are those of the column in each scene, and `height` is its own.
    pub(super) fn plan(scenes: &[Scene], spots: &[Vec<Option<Spot>>], left: i32, height: i32) -> Objects {
        let (mut numbers, mut nodes) = (HashMap::new(), Vec::<Node>::new());
        // Links are taken from the last picture first, since a structure is mostly built up.
        for (scene, spots) in scenes.iter().zip(spots).rev() {
            let (objects, rows) = (objects(scene), scene.rows().collect::<Vec<_>>());
            let mut own = Vec::new();
            for object in &objects {
                let number = *numbers.entry(object.group.key.as_str()).or_insert(nodes.len());
                if number == nodes.len() {
                    nodes.push(Node {
                        kind: &object.facts.kind,
                        is_live: !object.group.is_faded,
                        ..Node::default()
                    });
                }
                let (was, size) = (nodes[number].size, object.size());
                nodes[number].size = [was[0].max(size[0]), was[1].max(size[1])];
                own.push(number);
            }
            let (owners, index) = (owners(&objects, rows.len()), RowIndex::new(rows.iter().copied()));
            for (from, row) in rows.iter().enumerate().filter(|_| !objects.is_empty()) {
                for to in row.links.iter().filter_map(|&(_, target)| owners[index.position_of(target)?]) {
                    if let Some(owner) = owners[from] {
                        let (edges, field) = (&mut nodes[own[owner]].edges, from - objects[owner].first);
                        if edges.iter().all(|edge| edge.0 != field) {
                            edges.push((field, own[to]));
                        }
                    } else if let Some(spot) = &spots[from] {
                        nodes[own[to]].held_at.get_or_insert(spot.rect.y);
                    }
                }
            }
        }
        let corners = forest::place(&nodes);
        // Each arrow from the column may need a way of its own down to its object.
        let held = nodes.iter().filter(|node| node.held_at.is_some()).count();
        let channel = BORDER + GRID * held.saturating_sub(1).min(WIDEST_CHANNEL) as i32;
        let rect = |number: usize| {
            let ([x, y], [width, height]) = (corners[number], nodes[number].size);
            Rect::new(left + channel + x, y.max(0), width, height)
        };
        let lowered = (0..nodes.len()).map(|number| BORDER - rect(number).y).max().unwrap_or(0).max(0);
        let rects: HashMap<String, Rect> = numbers
            .into_iter()
            .map(|(key, number)| (key.to_owned(), Rect { y: rect(number).y + lowered, ..rect(number) }))
            .collect();
        let [right, bottom] = [Rect::right, Rect::bottom]
            .map(|edge| rects.values().map(|&rect| edge(rect) + BORDER).max().unwrap_or(0));
        Objects { rects, area: Rect::new(left, 0, (right - left).max(0), bottom.max(height)), bottom }
    }

    /// Returns how many arrows found no way.
    pub(super) fn draw(&self, figure: &mut Figure, scene: &Scene, mut spots: Vec<Option<Spot>>) -> u64 {
        let objects = objects(scene);
        if objects.is_empty() {
            return 0;
        }
        let rects: Vec<Rect> = objects
            .iter()
            .map(|object| Rect { height: object.size()[1], ..self.rects[&object.group.key] })
            .collect();
        objects.iter().zip(&rects).for_each(|(object, &rect)| object.draw(figure, rect, &mut spots));
        let (rows, owners) = (scene.rows().collect::<Vec<_>>(), owners(&objects, spots.len()));
        // The column's side of the area, with the ports just outside it.
        let gate = |spot: &Spot, heading| {
            vec![Port { at: [self.area.x - GRID, spot.rect.middle()[1]], heading, cost: 0 }]
        };

        let mut requests = Vec::new();
        for (arrow, &from) in
            scene.arrows.iter().flat_map(|arrow| arrow.from.iter().map(move |from| (arrow, from)))
        {
            let (Some(source), true) = (&spots[from], owners[from].or(owners[arrow.to]).is_some()) else {
                continue;
            };
            let is_to_start = |owner: &usize| {
                rows[from].links.iter().any(|link| link.1 == Target::Data(objects[*owner].facts.address, 0))
            };
            let (ends, key) = match (owners[arrow.to], &spots[arrow.to]) {
                (Some(owner), spot) if spot.is_none() || is_to_start(&owner) => (
                    around(
                        rects[owner],
                        owners[from].is_some_and(|from| rects[from].bottom() < rects[owner].y),
                    ),
                    &objects[owner].group.key,
                ),
                (Some(_), Some(spot)) => {
                    (sides(spot.rect, [Heading::Right, Heading::Left], 0), &spot.tag.key)
                }
                (None, Some(spot)) => (gate(spot, Heading::Left), &spot.tag.key),
                (_, None) => continue,
            };
            let starts = match owners[from] {
                Some(_) => sides(source.rect, [Heading::Left, Heading::Right], 0),
                None => gate(source, Heading::Right),
            };
            requests.push((arrow, from, source, starts, ends, key));
        }
        // Short arrows choose first, and those between objects before those from outside.
        requests.sort_by_key(|(_, from, _, starts, ends, _)| {
            (
                owners[*from].is_none(),
                (0..2).map(|axis| (starts[0].at[axis] - ends[0].at[axis]).abs()).sum::<i32>(),
            )
        });

        let mut router = Router::new(self.area, rects.iter().copied(), scene.options.is_hurried);
        for (arrow, _, _, starts, ..) in requests.iter().filter(|request| owners[request.1].is_none()) {
            router.reserve(starts[0], arrow.to as u32 + 1);
        }
        let mut left_out = 0;
        for (arrow, from, source, starts, ends, key) in requests {
            let Some(mut points) = router.route(&starts, &ends, arrow.to as u32 + 1) else {
                left_out += 1;
                continue;
            };
            for (row, end) in [(from, 0), (arrow.to, points.len() - 1)] {
                if let (None, Some(spot)) = (owners[row], &spots[row]) {
                    points[end][0] = spot.rect.right();
                }
            }
            figure.arrow(arrow.kind, &source.tag, key, points);
        }
        left_out
    }
}

/// At the left and at the right of a row.
fn sides(row: Rect, headings: [Heading; 2], cost: u32) -> Vec<Port> {
    let ports = [row.x, row.right()].into_iter().zip(headings);
    ports.map(|(x, heading)| Port { at: [x, row.middle()[1]], heading, cost }).collect()
}

/// Where an arrow to a whole object may end: best at its heading, from the side or from above the middle.
fn around(object: Rect, is_from_above: bool) -> Vec<Port> {
    let beside = (object.y..object.bottom()).step_by(ROW as usize).flat_map(|y| {
        let cost = if y == object.y { 0 } else { BESIDE_FIELD } + if is_from_above { NOT_ON_TOP } else { 0 };
        sides(Rect { y, height: ROW, ..object }, [Heading::Right, Heading::Left], cost)
    });
    let above = (object.x + GRID..object.right()).step_by(GRID as usize).map(|x| Port {
        at: [x, object.y],
        heading: Heading::Down,
        cost: (x - object.middle()[0]).unsigned_abs() * 3 / GRID as u32,
    });
    beside.chain(above).collect()
}
