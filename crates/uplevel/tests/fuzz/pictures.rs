//! Draws a mutant's memory, layout and history.

use uplevel_driver::picture::{self, Blank, Detail, Figure, Labels, Medium, Options, Part, Scene};
use uplevel_driver::{Choices, Engine};
use uplevel_print::Fonts;

use crate::case::Case;
use crate::engines::MOST_STEPS;
use crate::programs::Specimen;
use crate::texts;

/// Of a series, so many are drawn.
const MOST_PICTURES: usize = 3;

fn options(case: &mut Case) -> Options {
    use Part::*;
    let parts =
        [Title, Code, Static, Display, Registers, Stack, Dope, Heap, Objects, StaticLinks, Pointers, Notes];
    let has_all_parts = !case.one_in(5);
    let options = Options {
        is_hurried: case.random.bool(),
        labels: case.pick(&[Labels::English, Labels::Chinese, Labels::Portuguese]),
        detail: case.pick(&[Detail::Frames, Detail::Variables, Detail::Cells, Detail::Cells, Detail::All]),
        parts: parts.into_iter().filter(|_| !has_all_parts && case.random.bool()).collect(),
        blanks: [Blank::Links, Blank::Values, Blank::Addresses]
            .into_iter()
            .filter(|_| case.one_in(8))
            .collect(),
    };
    case.note(&format!("{options:?}"));
    options
}

fn write_scenes(scenes: &[Scene]) {
    scenes.iter().for_each(|scene| drop(picture::paint_text(scene, true)));
    picture::markdown_table(scenes);
    picture::latex_table(scenes, true);
}

fn write_figure(case: &mut Case, figure: &Figure) {
    case.stage("figure");
    roxmltree::Document::parse(&picture::svg(figure)).expect("an SVG file is well formed");
    assert!(picture::tikz(figure, false).contains("tikzpicture"));
    // Other letters depend on the system's fonts.
    if case.one_in(40)
        && figure.texts.iter().flat_map(|text| text.text.chars()).all(|letter| letter < '\u{2400}')
        && let Ok(fonts) = Fonts::for_figures(std::slice::from_ref(figure), None)
    {
        case.stage("print");
        assert!(uplevel_print::pdf(figure, &fonts).map_or(true, |file| file.starts_with(b"%PDF")));
        assert!(uplevel_print::png(figure, &fonts).map_or(true, |file| file.starts_with(b"\x89PNG")));
    }
}

pub(crate) fn memory(case: &mut Case, specimen: &Specimen, engine: Engine, choices: &Choices) {
    let (moment, options) = (texts::moment(case, specimen.source()), options(case));
    let most_steps = if moment.is_series() { MOST_STEPS / 50 } else { MOST_STEPS };
    case.stage("snapshots");
    let series = specimen.program.snapshots(engine, &moment, choices, &mut specimen.host(), most_steps);
    let Some(series) = case.accept(series) else { return };
    assert!(series.fault.is_none_or(|fault| fault.render(false).contains("error")));
    let start = case.random.usize(..series.snapshots.len());
    let (earlier, later) = series.snapshots.split_at(start);
    let shown = &later[..later.len().min(MOST_PICTURES)];
    case.stage("scenes");
    serde_json::to_string(shown).unwrap();
    write_scenes(&Scene::series(shown, earlier.last(), &options, Medium::Text));
    let figures = Figure::of_series(&Scene::series(shown, earlier.last(), &options, Medium::Figure));
    write_figure(case, &Figure::side_by_side(figures, 0, options.labels));
}

pub(crate) fn layout(case: &mut Case, specimen: &Specimen, choices: &Choices) {
    let options = options(case);
    case.stage("layout");
    let Some(layout) = case.accept(specimen.program.layout(choices, true)) else { return };
    assert!(!picture::layout_text(&layout, options.labels, false).is_empty());
    serde_json::to_string(&layout).unwrap();
    let scenes = Scene::templates(&layout, &options);
    write_scenes(&scenes);
    scenes.iter().take(MOST_PICTURES).for_each(|scene| write_figure(case, &Figure::of_scene(scene)));
    write_figure(case, &Figure::of_scopes(&layout, &options));
}

pub(crate) fn history(case: &mut Case, specimen: &Specimen, choices: &Choices) {
    let (options, until) = (options(case), case.random.bool().then(|| case.random.u64(..2000)));
    case.stage("history");
    let history = specimen.program.history(choices, &mut specimen.host(), until, MOST_STEPS);
    let Some(history) = case.accept(history) else { return };
    picture::tree_text(&history, &options);
    picture::lifetimes_text(&history, &options);
    write_figure(case, &Figure::of_tree(&history, &options));
    write_figure(case, &Figure::of_lifetimes(&history, &options));
}
