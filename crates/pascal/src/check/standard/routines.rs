//! The standard routines that no plain heading describes.

use uplevel_hir::{Comparison, UnaryOp};

use super::Home::{self, Iso, Math, StrUtils, SysUtils, System};
use super::files::Opening;
use crate::check::value::Value;
use crate::check::{Checked, Checker};
use crate::syntax::{Expr, Operator};

type Check = fn(&mut Checker, &[Expr]) -> Checked<Value>;

pub(in crate::check) struct Special {
    pub(super) name: &'static str,
    pub(super) home: Home,
    /// How many arguments it takes.
    pub(super) least: usize,
    pub(super) most: usize,
    pub(super) most_in_standard: usize,
    pub(super) check: Check,
}

const ANY: usize = usize::MAX;

const fn routine(name: &'static str, home: Home, least: usize, most: usize, check: Check) -> Special {
    Special { name, home, least, most, most_in_standard: most, check }
}

#[rustfmt::skip]
pub(super) static ROUTINES: &[Special] = &[
    routine("write", Iso, 0, ANY, |this, given| this.write(given, false)),
    routine("writeln", Iso, 0, ANY, |this, given| this.write(given, true)),
    routine("read", Iso, 0, ANY, |this, given| this.read_from(given, false)),
    routine("readln", Iso, 0, ANY, |this, given| this.read_from(given, true)),
    Special { most: 2, ..routine("reset", Iso, 1, 1, |this, given| this.open_file(given, Opening::Reset)) },
    Special { most: 2, ..routine("rewrite", Iso, 1, 1, |this, given| this.open_file(given, Opening::Rewrite)) },
    routine("append", System, 1, 1, |this, given| this.open_file(given, Opening::Append)),
    routine("assign", System, 2, 2, |this, given| this.name_file(given)),
    routine("assignfile", System, 2, 2, |this, given| this.name_file(given)),
    routine("rename", System, 2, 2, |this, given| this.rename_file(given)),
    routine("get", Iso, 1, 1, |this, given| this.file_procedure(given, "pascal.get")),
    routine("put", Iso, 1, 1, |this, given| this.file_procedure(given, "pascal.put")),
    routine("close", System, 1, 1, |this, given| this.file_procedure(given, "pascal.close")),
    routine("closefile", System, 1, 1, |this, given| this.file_procedure(given, "pascal.close")),
    routine("flush", System, 1, 1, |this, given| this.file_procedure(given, "pascal.flush")),
    routine("settextbuf", System, 2, 3, |this, given| this.file_procedure(given, "identity")),
    routine("erase", System, 1, 1, |this, given| this.file_procedure(given, "pascal.erase")),
    routine("truncate", System, 1, 1, |this, given| this.file_procedure(given, "pascal.truncate")),
    routine("page", Iso, 0, 1, |this, given| this.page(given)),
    routine("eof", Iso, 0, 1, |this, given| this.file_test(given, "pascal.eof", false)),
    routine("eoln", Iso, 0, 1, |this, given| this.file_test(given, "pascal.eoln", true)),
    routine("seekeof", System, 0, 1, |this, given| this.file_test(given, "pascal.seek_eof", true)),
    routine("seekeoln", System, 0, 1, |this, given| this.file_test(given, "pascal.seek_eoln", true)),
    routine("seek", System, 2, 2, |this, given| this.seek(given)),
    routine("filepos", System, 1, 1, |this, given| this.file_measure(given, "pascal.file_position")),
    routine("filesize", System, 1, 1, |this, given| this.file_measure(given, "pascal.file_size")),
    routine("blockread", System, 3, 4, |this, given| this.move_block(given, "pascal.read_block")),
    routine("blockwrite", System, 3, 4, |this, given| this.move_block(given, "pascal.write_block")),

    routine("new", Iso, 1, ANY, |this, given| this.allocate(given)),
    routine("dispose", Iso, 1, ANY, |this, given| this.dispose(given)),
    routine("pack", Iso, 3, 3, |this, given| this.repack(&given[0], &given[1], &given[2], true)),
    routine("unpack", Iso, 3, 3, |this, given| this.repack(&given[1], &given[2], &given[0], false)),
    routine("getmem", System, 1, 2, |this, given| this.get_memory(given)),
    routine("reallocmem", System, 2, 2, |this, given| this.resize_memory(given)),
    routine("freemem", System, 1, 2, |this, given| this.free_memory(given)),
    routine("fillchar", System, 3, 3, |this, given| this.fill(given, 1)),
    routine("fillbyte", System, 3, 3, |this, given| this.fill(given, 1)),
    routine("fillword", System, 3, 3, |this, given| this.fill(given, 2)),
    routine("filldword", System, 3, 3, |this, given| this.fill(given, 4)),
    routine("fillqword", System, 3, 3, |this, given| this.fill(given, 8)),
    routine("move", System, 3, 3, |this, given| this.move_bytes(given)),
    routine("sizeof", System, 1, 1, |this, given| this.size(&given[0])),
    routine("assigned", System, 1, 1, |this, given| this.is_assigned(&given[0])),
    routine("addr", System, 1, 1, |this, given| this.address(&given[0])),
    routine("default", System, 1, 1, |this, given| this.default_value(&given[0])),
    routine("low", System, 1, 1, |this, given| this.bound(&given[0], false)),
    routine("high", System, 1, 1, |this, given| this.bound(&given[0], true)),
    routine("include", System, 2, 2, |this, given| this.change_set(given, Operator::Add)),
    routine("exclude", System, 2, 2, |this, given| this.change_set(given, Operator::Subtract)),

    routine("ord", Iso, 1, 1, |this, given| this.ord(&given[0])),
    routine("chr", Iso, 1, 1, |this, given| this.chr(&given[0])),
    routine("succ", Iso, 1, 1, |this, given| this.neighbour(&given[0], 1)),
    routine("pred", Iso, 1, 1, |this, given| this.neighbour(&given[0], -1)),
    routine("odd", Iso, 1, 1, |this, given| this.odd(&given[0])),
    routine("abs", Iso, 1, 1, |this, given| this.absolute(&given[0])),
    routine("sqr", Iso, 1, 1, |this, given| this.square(&given[0])),
    routine("sqrt", Iso, 1, 1, |this, given| this.square_root(&given[0])),
    routine("trunc", Iso, 1, 1, |this, given| this.whole_number(&given[0], None)),
    routine("round", Iso, 1, 1, |this, given| this.whole_number(&given[0], Some(UnaryOp::Nearest))),
    routine("sin", Iso, 1, 1, |this, given| this.elementary(&given[0], "pascal.sin", libm::sin)),
    routine("cos", Iso, 1, 1, |this, given| this.elementary(&given[0], "pascal.cos", libm::cos)),
    routine("exp", Iso, 1, 1, |this, given| this.elementary(&given[0], "pascal.exp", libm::exp)),
    routine("ln", Iso, 1, 1, |this, given| this.elementary(&given[0], "pascal.ln", libm::log)),
    routine("arctan", Iso, 1, 1, |this, given| this.elementary(&given[0], "pascal.arctan", libm::atan)),
    routine("int", System, 1, 1, |this, given| this.elementary(&given[0], "pascal.int", f64::trunc)),
    routine("frac", System, 1, 1, |this, given| this.elementary(&given[0], "pascal.frac", f64::fract)),
    routine("pi", System, 0, 0, |this, _| Ok(this.real_constant(std::f64::consts::PI, this.basic.extended))),
    routine("inc", System, 1, 2, |this, given| this.step(given, Operator::Add)),
    routine("dec", System, 1, 2, |this, given| this.step(given, Operator::Subtract)),
    routine("lo", System, 1, 1, |this, given| this.half(&given[0], false)),
    routine("hi", System, 1, 1, |this, given| this.half(&given[0], true)),
    routine("random", System, 0, 1, |this, given| this.random(given)),
    routine("min", Math, 2, 2, |this, given| this.extreme(given, Comparison::Less)),
    routine("max", Math, 2, 2, |this, given| this.extreme(given, Comparison::Greater)),
    routine("ifthen", Math, 2, 3, |this, given| this.if_then(given)),
    routine("ifthen", StrUtils, 2, 3, |this, given| this.if_then(given)),

    routine("break", System, 0, 0, |this, _| this.leave_loop(false)),
    routine("continue", System, 0, 0, |this, _| this.leave_loop(true)),
    routine("exit", System, 0, 1, |this, given| this.exit(given.first())),
    routine("assert", System, 1, 2, |this, given| this.assertion(given)),

    routine("length", System, 1, 1, |this, given| this.value(&given[0]).and_then(|value| this.length(value))),
    routine("setlength", System, 2, ANY, |this, given| this.set_length(given)),
    routine("copy", System, 1, 3, |this, given| this.copy(given)),
    routine("concat", System, 1, ANY, |this, given| this.concat(given)),
    routine("delete", System, 3, 3, |this, given| this.delete(given)),
    routine("insert", System, 3, 3, |this, given| this.insert(given)),
    routine("upcase", System, 1, 1, |this, given| this.change_case(&given[0], true)),
    routine("lowercase", System, 1, 1, |this, given| this.change_case(&given[0], false)),
    routine("str", System, 2, 2, |this, given| this.write_to_string(&given[1], &given[..1])),
    routine("writestr", System, 2, ANY, |this, given| this.write_to_string(&given[0], &given[1..])),
    routine("val", System, 2, 3, |this, given| this.val(given)),
    routine("format", SysUtils, 2, 2, |this, given| this.format(given)),
    routine("inttostr", SysUtils, 1, 1, |this, given| this.decimal_text(&given[0])),
];
