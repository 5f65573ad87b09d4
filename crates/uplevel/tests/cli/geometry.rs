//! Figures keep their rules, at seeded random moments of the examples and the test programs.

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use uplevel_driver::picture::{Blank, Detail, Figure, Labels, Medium, Options, Part, Point, Rect, Scene};
use uplevel_driver::{
    CapturingHost, Choices, Collector, Engine, HeapChoices, Input, Language, Moment, Organisation, PRESETS,
    Program, Snapshot,
};

use crate::support::project;

const MOST_STEPS: u64 = 100_000;

fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom()
}

fn holds(outer: Rect, inner: Rect) -> bool {
    outer.x <= inner.x
        && outer.y <= inner.y
        && inner.right() <= outer.right()
        && inner.bottom() <= outer.bottom()
}

fn between([x, y]: Point, [u, v]: Point) -> Rect {
    Rect { x: x.min(u), y: y.min(v), width: (x - u).abs(), height: (y - v).abs() }
}

fn check(figure: &Figure, what: &str) {
    let page = Rect { x: 0, y: 0, width: figure.width, height: figure.height };
    let filled: Vec<Rect> =
        figure.boxes.iter().filter(|shape| shape.fill.is_some()).map(|shape| shape.rect).collect();
    for (at, &rect) in filled.iter().enumerate() {
        assert!(holds(page, rect), "{what}: {rect:?} is off the page");
        assert!(!filled[..at].iter().any(|&other| overlap(rect, other)), "{what}: {rect:?} overlaps a box");
    }
    let bounds: Vec<Rect> = figure.texts.iter().map(|text| text.bounds()).collect();
    for (at, (text, &rect)) in figure.texts.iter().zip(&bounds).enumerate() {
        assert!(holds(page, rect), "{what}: {text:?} is off the page");
        assert!(!bounds[..at].iter().any(|&other| overlap(rect, other)), "{what}: {text:?} overlaps a text");
        assert!(
            filled.iter().all(|&shape| !overlap(shape, rect) || holds(shape, rect)),
            "{what}: {text:?} is cut by a box"
        );
    }
    for (line, (_, target)) in figure.lines.iter().filter_map(|line| Some((line, line.arrow.as_ref()?))) {
        for (key, end) in [(&line.tag.key, line.points[0]), (target, line.points[line.points.len() - 1])] {
            let mut boxes = figure.boxes.iter().filter(|shape| shape.tag.key == *key);
            assert!(boxes.any(|shape| holds(shape.rect, between(end, end))), "{what}: {line:?} misses {key}");
        }
        for stretch in line.points.windows(2).map(|pair| between(pair[0], pair[1])) {
            assert!(
                holds(page, stretch) && (stretch.width == 0) != (stretch.height == 0),
                "{what}: {line:?} strays"
            );
            assert!(
                !filled.iter().chain(&bounds).any(|&rect| overlap(rect, stretch)),
                "{what}: {line:?} runs through something"
            );
        }
    }
}

fn compiled(path: &PathBuf) -> Option<Program> {
    let language = Language::ALL
        .into_iter()
        .find(|language| path.extension().is_some_and(|end| end == language.extension()))?;
    let input = Input::new(path.file_name()?.to_str()?, fs::read(path).unwrap(), language);
    (!language.is_tam_code()).then(|| Program::compile(&input).ok())?
}

fn snapshots(program: &Program, moment: &str, choices: &Choices) -> Vec<Snapshot> {
    let (moment, mut host) = (moment.parse::<Moment>().unwrap(), CapturingHost::new(std::io::empty()));
    program
        .snapshots(Engine::Machine, &moment, choices, &mut host, MOST_STEPS)
        .map_or(Vec::new(), |series| series.snapshots)
}

fn random_options(random: &mut Rng) -> Options {
    use Part::*;
    let parts = [
        Title,
        Code,
        Static,
        Display,
        Registers,
        Stack,
        Dope,
        Heap,
        Objects,
        StaticLinks,
        DynamicLinks,
        Pointers,
    ];
    let picks_parts = random.u8(..4) == 0;
    Options {
        is_hurried: random.bool(),
        labels: random.choice([Labels::English, Labels::Chinese, Labels::Portuguese]).unwrap(),
        detail: random
            .choice([Detail::Frames, Detail::Variables, Detail::Cells, Detail::Cells, Detail::All])
            .unwrap(),
        parts: parts.into_iter().filter(|_| picks_parts && random.u8(..3) > 0).collect(),
        blanks: [Blank::Links, Blank::Values, Blank::Addresses]
            .into_iter()
            .filter(|_| random.u8(..8) == 0)
            .collect(),
    }
}

/// `UPLEVEL_FIGURE_FOLDERS` may name more folders of programs, with colons between them.
#[test]
fn no_boxes_or_texts_overlap_and_every_arrow_ends_on_its_target() {
    let own =
        ["c", "pascal", "tiger", "triangle"].map(|name| format!("crates/uplevel/tests/programs/{name}"));
    let more = std::env::var("UPLEVEL_FIGURE_FOLDERS").unwrap_or_default();
    let folders = own.iter().map(String::as_str).chain(["examples"]).chain(more.split_terminator(':'));
    let entries = folders.flat_map(|folder| fs::read_dir(project().join(folder)).unwrap());
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let (mut random, mut pictures, mut arrows) = (Rng::with_seed(10), 0, 0);
    for (path, program) in paths.iter().filter_map(|path| Some((path, compiled(path)?))) {
        let (preset, options) = (random.choice(PRESETS).unwrap().0, random_options(&mut random));
        let choices = Choices { organisation: Organisation::preset(preset), ..Choices::default() };
        let mut host = CapturingHost::new(std::io::empty());
        let Ok(history) = program.history(&choices, &mut host, None, MOST_STEPS) else { continue };
        let mut steps = [(); 3].map(|()| random.u64(..history.steps));
        steps.sort_unstable();
        let series: Vec<Snapshot> =
            steps.iter().flat_map(|step| snapshots(&program, &format!("step:{step}"), &choices)).collect();
        let layout = program.layout(&choices, false).unwrap();

        let mut figures = Figure::of_series(&Scene::series(&series, None, &options, Medium::Figure));
        figures.extend([
            Figure::of_tree(&history, &options),
            Figure::of_lifetimes(&history, &options),
            Figure::of_scopes(&layout, &options),
        ]);
        figures.extend(Scene::templates(&layout, &options).iter().take(3).map(Figure::of_scene));
        for (number, figure) in figures.iter().enumerate() {
            check(
                figure,
                &format!(
                    "{} under {preset} at steps {steps:?}, {options:?}, figure {number}",
                    path.display()
                ),
            );
            arrows += figure.lines.iter().filter(|line| line.arrow.is_some()).count();
        }
        pictures += series.len();
    }
    assert!(pictures > 200 && arrows > 200, "only {pictures} pictures with {arrows} arrows");
}

fn figures_of(name: &str, moment: &str) -> Vec<Figure> {
    let series = snapshots(&compiled(&project().join(name)).unwrap(), moment, &Choices::default());
    let figures = Figure::of_series(&Scene::series(&series, None, &Options::default(), Medium::Figure));
    figures.iter().for_each(|figure| check(figure, name));
    figures
}

/// The key and the outline of each linked object.
fn objects(figure: &Figure) -> Vec<(&str, Rect)> {
    let outlines =
        figure.boxes.iter().filter(|shape| shape.fill.is_none() && shape.tag.key.starts_with("block:"));
    outlines.map(|shape| (shape.tag.key.as_str(), shape.rect)).collect()
}

#[test]
fn every_step_of_a_collection_keeps_the_rules() {
    let program = compiled(&project().join("examples/garbage.tig")).unwrap();
    for collector in
        [Collector::MarkSweep, Collector::MarkCompact, Collector::Copying, Collector::Generational]
    {
        let heap = HeapChoices { collector: Some(collector), gc_stress: true, ..HeapChoices::default() };
        let series = snapshots(&program, "gc:6", &Choices { heap, ..Choices::default() });
        assert!(series.len() > 2, "{collector:?}");
        let figures = Figure::of_series(&Scene::series(&series, None, &Options::default(), Medium::Figure));
        check(&Figure::side_by_side(figures, 0, Labels::English), &format!("{collector:?}"));
    }
}

#[test]
fn a_tree_hangs_from_its_root_and_no_arrows_cross() {
    let figure = &figures_of("examples/tree.c", "20")[0];
    let objects = objects(figure);
    let rect = |key: &str| objects.iter().find(|object| object.0 == key).map(|object| object.1);
    let edges: Vec<_> = figure.lines.iter().filter(|line| rect(&line.tag.owner).is_some()).collect();
    assert_eq!((objects.len(), edges.len()), (30, 29));
    for (at, edge) in edges.iter().enumerate() {
        let (parent, child) =
            (rect(&edge.tag.owner).unwrap(), rect(&edge.arrow.as_ref().unwrap().1).unwrap());
        let is_left_field = edge.points[0][1] < parent.bottom() - 20;
        assert!(child.y > parent.bottom() && is_left_field == (child.x < parent.x), "{edge:?}");
        for other in edges[..at].iter().flat_map(|other| other.points.windows(2)) {
            assert!(
                !edge
                    .points
                    .windows(2)
                    .any(|own| overlap(between(own[0], own[1]), between(other[0], other[1]))),
                "{edge:?}"
            );
        }
    }
}

#[test]
fn a_doubly_linked_ring_lies_in_a_row() {
    let figure = &figures_of("examples/ring.pas", "end")[0];
    let top = objects(figure).iter().map(|object| object.1.y).min().unwrap();
    assert_eq!(objects(figure).iter().filter(|object| object.1.y == top).count(), 4);
    // Three variables, and two fields in each of five records.
    assert_eq!(figure.lines.len(), 13);
}

#[test]
fn things_stay_in_place_through_a_series() {
    let figures = figures_of("examples/ring.pas", "calls");
    let last = objects(figures.last().unwrap());
    assert_eq!((figures.len(), last.len()), (9, 4));
    let first_global =
        |figure: &Figure| figure.boxes.iter().find(|shape| shape.tag.key == "cell:0").unwrap().rect;
    for figure in &figures {
        assert!(objects(figure).iter().all(|object| last.contains(object)));
        assert_eq!((figure.width, first_global(figure)), (figures[0].width, first_global(&figures[0])));
    }
}
