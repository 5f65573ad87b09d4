//! The situations that every course draws. The figures are those of Watt and Brown's and Appel's chapter 6.

use serde_json::json;

use crate::support::{columns, example, homes, items, named};

#[test]
fn globals_have_fixed_addresses() {
    let layout = example("globals.tri").layout("");
    assert_eq!(layout["unit"], "cell");
    assert_eq!(homes(&layout["globals"]), "a 0[SB], b 3[SB], c 4[SB], t 5[SB]");
    assert_eq!(columns(&layout["globals"], &["size"]), "3, 1, 1, 3");
    assert_eq!(homes(&named(&layout["globals"], "t")["fields"]), "t.y 5[SB], t.m 6[SB], t.d 7[SB]");
}

#[test]
fn frames_without_static_links_have_two_link_cells() {
    let layout = example("frames.tri").layout("--links none");
    let y = named(&layout["routines"], "Y");
    assert_eq!(columns(&y["cells"], &["role"]), "dynamic_link, return_address");
    assert_eq!(homes(&y["variables"]), "d 2[LB], e 3[LB]");
    assert_eq!(homes(&named(&y["variables"], "e")["fields"]), "e.c 3[LB], e.n 4[LB]");
    assert_eq!(homes(&named(&layout["routines"], "Z")["variables"]), "f 2[LB]");
}

#[test]
fn frame_size_counts_links_and_locals() {
    let layout = example("frames.tri").layout("");
    assert_eq!(
        columns(&layout["routines"], &["name", "parent", "level", "frame_size"]),
        "Y null 1 6, Z null 1 4"
    );
}

#[test]
fn a_frame_lies_at_another_address_on_each_call() {
    let frames = |at: &str| {
        let snapshot = example("frames.tri").snapshot(&format!("{at} --links none"));
        columns(&snapshot["frames"], &["routine", "base", "dynamic_link", "static_link"])
    };
    assert_eq!(frames("13"), "Y 5 0 null");
    assert_eq!(frames("13:2"), "Z 5 0 null, Y 8 5 null");
}

#[test]
fn calls_gives_the_start_and_each_call_and_return() {
    let series = example("frames.tri").snapshot("calls");
    let stacks: Vec<String> =
        items(&series).iter().map(|snapshot| columns(&snapshot["frames"], &["routine"])).collect();
    assert_eq!(stacks, ["", "Y", "", "Z", "Z, Y", "Z", ""]);
    assert_eq!(example("frames.tri").output("draw --at calls").matches("frames.tri:").count(), 7);
}

#[test]
fn non_locals_are_reached_through_static_links() {
    let layout = example("nesting.tri").layout("");
    let r = named(&layout["routines"], "R");
    assert_eq!(homes(&r["variables"]), "r 3[LB]");
    assert_eq!(homes(&r["non_locals"]), "q 3[L1], g1 0[SB], p2 4[L2]");
}

#[test]
fn static_and_dynamic_links_differ() {
    let snapshot = example("nesting.tri").snapshot("19");
    let links = columns(&snapshot["frames"], &["routine", "base", "static_link", "dynamic_link"]);
    assert_eq!(links, "P 4 0 0, S 9 4 4, Q 16 4 9, R 22 16 16");
    assert_eq!(snapshot["registers"], json!({"SB": 0, "LB": 22, "ST": 26, "L1": 16, "L2": 4}));
    assert_eq!(
        columns(&snapshot["frames"][0]["variables"], &["name", "address", "value"]),
        "p1 7 true, p2 8 7"
    );
    assert_eq!(
        columns(&snapshot["globals"], &["name", "address", "value"]),
        "g1 0 100, g2 1 [true, false, true]"
    );
    assert_eq!(snapshot["frames"][3]["variables"][0]["value"], "?");
}

#[test]
fn non_locals_are_refused_without_links() {
    insta::assert_snapshot!(example("nesting.tri").errors("run --links none", 1));
}

#[test]
fn only_variables_that_escape_live_in_the_frame() {
    let layout = example("escapes.tig").layout("");
    let variables =
        ["sum", "add"].iter().flat_map(|routine| items(&named(&layout["routines"], routine)["variables"]));
    let described: Vec<String> = variables
        .map(|v| {
            format!(
                "{} {} {} {}",
                v["name"],
                v["escapes"],
                v["why"]["line"],
                v["home"].get("register").is_some()
            )
        })
        .collect();
    let expected = [
        r#""limit" false null true"#,
        r#""step" true 9 false"#,
        r#""total" true 9 false"#,
        r#""spare" false null true"#,
        r#""times" false null true"#,
    ];
    assert_eq!(described, expected);
}

#[test]
fn the_first_arguments_arrive_in_registers() {
    for (registers, arrivals) in
        [(4, "a0 a1 a2 a3 8[FP] 16[FP] 24[FP] 32[FP]"), (6, "a0 a1 a2 a3 a4 a5 8[FP] 16[FP]")]
    {
        let layout = example("arguments.tig").layout(&format!("--arg-regs {registers}"));
        let weigh = &named(&layout["routines"], "weigh")["variables"];
        let places: Vec<String> = items(weigh).iter().map(|v| crate::support::place(&v["arrives"])).collect();
        assert_eq!(places.join(" "), arrivals);
        assert_eq!(named(weigh, "a")["home"], json!({"register": "s0"}));
        assert_eq!(homes(&named(&layout["routines"], "twice")["variables"]), "z a0");
    }
}

#[test]
fn c_has_four_zones_with_a_pointer_into_each() {
    let snapshot = example("zones.c").snapshot("10");
    assert_eq!(columns(&snapshot["globals"], &["name", "value"]), "calls 1, kept 5");
    assert_eq!(columns(&snapshot["heap"], &["type", "size", "line"]), "int 4 19");
    let [outer, inner] = [1, 2].map(|depth| &snapshot["frames"][depth]["variables"]);
    assert_eq!(named(inner, "from_stack")["points_to"], named(outer, "local")["address"]);
    assert_eq!(named(inner, "from_heap")["points_to"], snapshot["heap"][0]["address"]);
    assert_eq!(named(outer, "routine")["value"], named(&snapshot["code"], "inner")["name"]);
}

#[test]
fn a_conformant_array_travels_with_its_bounds() {
    let snapshot = example("dope.pas").snapshot("sum");
    let variables = &snapshot["frames"][0]["variables"];
    let bounds = items(variables).iter().filter(|variable| variable["role"] == "dope_vector");
    assert_eq!(columns(&bounds.cloned().collect(), &["name", "value"]), "top 2, bottom 4, left 5, right 8");
    assert_eq!(named(variables, "m")["points_to"], named(&snapshot["globals"], "grid")["address"]);
}
