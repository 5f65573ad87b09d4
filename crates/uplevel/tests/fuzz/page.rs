//! A mutant in the page, with requests in any order, some of them mutants too.

use serde_json::{Map, Value, json};
use uplevel_driver::page::{Session, Setup, Stretch, record};

use crate::case::Case;
use crate::flags::{MOST_OUTPUT_BYTES, USUAL_HEAP_BYTES};
use crate::mutate::mutate;
use crate::programs::{SOURCE_LANGUAGES, Specimen, breed};
use crate::texts::mutate_line;

pub(crate) fn session(case: &mut Case) {
    let language = case.pick(&SOURCE_LANGUAGES);
    let Some(specimen) = breed(case, language, |_| {}) else { return };
    let mut setup = Setup { files: specimen.input.files.clone(), ..Setup::default() };
    (setup.choices.heap.bytes, setup.choices.limits.output) =
        (Some(USUAL_HEAP_BYTES), Some(MOST_OUTPUT_BYTES));
    if case.one_in(4) {
        let (look, from) = (serde_json::from_value(look(case)).unwrap(), case.random.u64(..200));
        let stretch = Stretch { from, to: from + case.random.u64(..100), most_pictures: 8 };
        case.stage("recording");
        let recording = case.accept(record(setup, look, stretch, &specimen.typed[..]));
        return drop(serde_json::to_string(&recording).unwrap());
    }
    let mut session = Session::new(setup);
    let menus = ask(case, &mut session, r#"{"ask": "catalog"}"#)["menus"].take();
    let mut keys = vec![json!("")];
    for position in 0..12 {
        let request = match position == 0 || case.one_in(12) {
            true => load(case, &specimen, &menus),
            false => request(case, &keys),
        };
        let mut text = request.to_string();
        if case.one_in(5) {
            text = mutate_line(case, &text, "{}");
        }
        if let Some(rows) = ask(case, &mut session, &text)["views"][0]["rows"].as_array() {
            keys.extend(rows.iter().map(|row| row[0].clone()));
        }
    }
}

fn ask(case: &Case, session: &mut Session, request: &str) -> Value {
    case.stage("page");
    case.note(request);
    let reply: Value = serde_json::from_str(&session.answer_json(request)).unwrap();
    assert!(reply["is"].is_string(), "{reply}");
    reply
}

fn look(case: &mut Case) -> Value {
    json!({
        "labels": case.pick(&["en", "zh", "pt"]),
        "detail": case.pick(&["frames", "variables", "cells", "all"]),
        "grain": case.pick(&["statement", "sequence", "instruction"]),
    })
}

fn step(case: &mut Case) -> u64 {
    let most = case.pick(&[1, 30, 300, 3000, u64::MAX]);
    if case.one_in(8) { most } else { case.random.u64(..most) }
}

fn load(case: &mut Case, specimen: &Specimen, menus: &Value) -> Value {
    let mut source = specimen.source().to_vec();
    if case.one_in(6) {
        source = mutate(case, &source, specimen.input.language.extension());
    }
    let mut panes = vec![Map::new(); case.pick(&[1, 1, 2])];
    for (menu, pane) in menus.as_array().unwrap().iter().flat_map(|menu| [(menu, 0), (menu, 1)]) {
        if let Some(flags) = panes.get_mut(pane).filter(|_| case.one_in(6)) {
            flags.insert(
                menu["flag"].as_str().unwrap().into(),
                case.pick(menu["choices"].as_array().unwrap()),
            );
        }
    }
    let project = json!({
        "name": specimen.input.files[0].0,
        "source": String::from_utf8_lossy(&source),
        "input": String::from_utf8_lossy(&specimen.typed),
        "has_all_input": case.random.bool(),
        "panes": panes,
    });
    let place = json!({ "point": step(case) / 8, "offset": step(case) });
    json!({ "ask": "load", "project": project, "place": place, "look": look(case) })
}

/// A comparison is left out, since its runs are long; other cases make short ones.
fn request(case: &mut Case, keys: &[Value]) -> Value {
    let (back, pane) = (case.one_in(3), case.pick(&[0, 0, 1, 2]));
    let motion = match case.random.u8(..14) {
        0 => return json!({ "ask": "look", "look": look(case) }),
        1 => return json!({ "ask": case.pick(&["resume", "explore"]) }),
        2 => return json!({ "ask": "input", "text": case.pick(&["", "7\n", "é 汉\n"]), "is_last": back }),
        3 => return json!({ "ask": "tikz", "pane": pane }),
        4 => json!({ "to": "breakpoint", "back": back, "lines": [case.random.u32(..40)] }),
        5 => json!({ "to": "collection" }),
        6 | 7 => json!({ "to": "last-write", "pane": pane, "key": case.pick(keys) }),
        8..=10 => json!({ "to": case.pick(&["step", "near"]), "step": step(case) }),
        _ => json!({ "to": case.pick(&["in", "over", "out"]), "back": back }),
    };
    json!({ "ask": "go", "motion": motion })
}
