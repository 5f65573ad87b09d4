//! Seeded random programs print the same under every engine and organisation.

use crate::generate;
use crate::support::{PRESETS, items, program};

/// `UPLEVEL_SEEDS=1000` makes a longer search.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("UPLEVEL_SEEDS").map_or(40, |count| count.parse().unwrap())
}

fn agree_everywhere(name: &str, source: &str) {
    let program = program(name, source);
    let native = program.attempt("run");
    assert!(matches!(native.status, 0 | 70) && !native.output.is_empty(), "{source}\n{}", native.errors);
    for flags in PRESETS.into_iter().chain(["--engine native", "--org appel --arg-regs 1"]) {
        let other = program.attempt(&format!("run --gc-stress {flags}"));
        assert_eq!((&other.output, &other.errors), (&native.output, &native.errors), "{flags}\n{source}");
    }
}

#[test]
fn tiger_programs_agree() {
    seeds().for_each(|seed| agree_everywhere("p.tig", &generate::tiger(seed)));
}

#[test]
fn triangle_programs_agree() {
    seeds().for_each(|seed| agree_everywhere("p.tri", &generate::triangle(seed)));
}

#[test]
fn the_cells_of_a_stack_never_overlap() {
    for (seed, preset) in seeds().zip(PRESETS.into_iter().cycle()) {
        for (name, source) in [("p.tig", generate::tiger(seed)), ("p.tri", generate::triangle(seed))] {
            let snapshot = program(name, &source).snapshot(&format!("deepest {preset}"));
            let frames = items(&snapshot["frames"]).iter().map(|frame| &frame["cells"]);
            let cells = frames.chain([&snapshot["main_cells"]]).flat_map(items);
            let mut stretches: Vec<(u64, u64)> = cells
                .map(|cell| (cell["address"].as_u64().unwrap(), cell["size"].as_u64().unwrap()))
                .collect();
            stretches.sort_unstable();
            stretches.push((snapshot["stack"]["end"].as_u64().unwrap(), 0));
            assert!(stretches.is_sorted_by(|a, b| a.0 + a.1 <= b.0), "{preset} {stretches:?}\n{source}");
        }
    }
}
