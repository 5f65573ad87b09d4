//! The library interface of uplevel: from source text to runs, layouts and snapshots. It knows no terminal and
//! no file system.
//!
//! An [`Input`] is compiled once into a [`Program`]. Each use of that takes [`Choices`], which hold the
//! organisation of its storage, and a [`Host`], which holds its input, output and files.
//!
//! ```
//! use uplevel_driver::{CapturingHost, Choices, Engine, Input, Language, Program};
//!
//! let source = b"let func twice(n: Integer): Integer ~ n + n in putint(twice(21))";
//! let program = Program::compile(&Input::new("twice.tri", source.to_vec(), Language::Triangle))?;
//! let mut host = CapturingHost::new(std::io::empty());
//! let run = program.run(Engine::Machine, &Choices::default(), &mut host);
//! assert_eq!(run.status?, 0);
//! assert_eq!(host.output, b"42");
//! # Ok::<(), uplevel_driver::Failure>(())
//! ```
//!
//! | to | call |
//! | --- | --- |
//! | choose an organisation | [`Organisation::preset`], [`read_organisation`] |
//! | run, and count the costs | [`Program::run`] |
//! | see each frame and variable without running | [`Program::layout`] |
//! | see memory at a [`Moment`], such as `"deepest".parse()` | [`Program::snapshots`], then [`picture`] |
//! | run under every choice on an [`Axis`] | [`compare`] |
//! | show what went wrong | [`Report::render`], [`Report::messages`] |
//!
//! The example `two_organisations` runs a program under two presets, and draws its stack under each. Without the
//! feature `native`, the model machine runs everything and Cranelift is not built.

#![warn(missing_docs)]

mod choices;
mod compare;
pub mod exercise;
mod heap;
mod language;
mod mistakes;
pub mod names;
#[cfg_attr(not(all(feature = "native", target_arch = "x86_64", target_os = "linux")), path = "no_native.rs")]
mod native;
#[doc(hidden)]
pub mod page;
mod program;
mod report;
mod tam;

pub use choices::{Choices, Engine, read_organisation};
pub use compare::{Answer, Axis, Dependence, End, Outcome, Progress, Row, compare, comparison_text};
pub use heap::HeapChoices;
pub use language::{Input, Language};
pub use native::{Executable, interrupt_native_code};
pub use program::{Failure, Form, Program, Run};
pub use report::Report;
pub use tam::{ObjectFile, TamChoices, tam_conflict};
pub use uplevel_binding::{CopyBackAddress, CopyBackOrder, Meaning, ParameterChoice, Pass, Scope};
pub use uplevel_lower::Checks;
pub use uplevel_machine::Counts;
pub use uplevel_opt::Effort;
pub use uplevel_picture as picture;
pub use uplevel_runtime::{Access, CapturingHost, Cutoff, File, Host, Limits, OpenFiles, Stream};
pub use uplevel_snapshot::{FinalValue, History, Layout, Moment, Series, Snapshot, Trace};
pub use uplevel_source::{Diagnostic, MAX_SOURCE_BYTES, Message, Place, Severity, near_miss, prose_list};
pub use uplevel_storage::{Collector, Frames, Links, Organisation, PRESETS, Policy, Saves};
pub use uplevel_tam::Stores;
