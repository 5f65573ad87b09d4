//! An organisation as data, and the presets.

use serde::{Deserialize, Serialize};

use crate::WORD;

const PRESETS: &[(&str, &str)] = &[
    ("tam", include_str!("../presets/tam.toml")),
    ("appel", include_str!("../presets/appel.toml")),
    ("dragon", include_str!("../presets/dragon.toml")),
    ("x86-64", include_str!("../presets/x86-64.toml")),
];

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Organisation {
    #[serde(skip)]
    pub name: String,
    pub title: String,
    pub strategy: Strategy,
    pub memory: MemoryConvention,
    pub frame: FrameConvention,
    pub registers: RegisterConvention,
}

/// The choices that shape the generated code, and so hold on every engine.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Strategy {
    pub links: Links,
    /// A program in which no routine declares another has no links.
    #[serde(default)]
    pub links_only_with_nesting: bool,
    /// Leave out the links and routines that nothing uses, as no book's figure does.
    #[serde(skip)]
    pub lean: bool,
}

/// How a routine reaches the variables of the routines around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Links {
    /// It cannot: only its own variables and the globals are in reach.
    None,
    /// Each frame holds the address of the frame of the enclosing routine.
    Static,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct MemoryConvention {
    pub unit: Unit,
    pub radix: Radix,
    /// In units.
    pub size: u64,
    /// The heap starts at the other end of memory and grows the other way.
    pub stack_growth: Growth,
    pub globals: Globals,
}

/// What the addresses and sizes that are shown count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    /// Words, each scalar having one to itself.
    Cell,
    #[default]
    Byte,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Radix {
    Decimal,
    Hexadecimal,
}

/// Toward higher or lower addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Growth {
    Up,
    Down,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Globals {
    /// The globals are the main program's frame, at the base of the stack.
    MainFrame,
    /// They have a zone of their own.
    Static,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct FrameConvention {
    pub size: FrameSize,
    /// In the order in which the stack grows.
    pub parts: Vec<Part>,
    /// Each part but the links takes a multiple of 16 bytes, and an aggregate of that size or more starts at one.
    #[serde(default)]
    pub aligned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FrameSize {
    /// The whole frame is made on entry.
    Fixed,
    /// Locals and pending operands are pushed and popped as blocks and expressions come and go. The locals
    /// are the last part, and temporaries lie among them.
    Varying,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    /// Those that do not travel in registers; the first has the lowest address.
    Arguments,
    /// Where a function leaves its result; without this part, results travel in a register.
    Result,
    /// Takes no room: the frame pointer holds the address of this boundary.
    FramePointer,
    StaticLink,
    DynamicLink,
    ReturnAddress,
    SavedRegisters,
    Locals,
    Temporaries,
    /// Room for what calls hand over, which then needs no pushing. The last part of a fixed frame.
    OutgoingArguments,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct RegisterConvention {
    pub static_base: String,
    pub frame_pointer: String,
    pub stack_top: String,
    pub heap_base: Option<String>,
    pub heap_top: Option<String>,
    /// The frame one static link away is named by this and 1, the next by this and 2, and so on.
    pub outer_frames: Option<String>,
    /// Whether variables that do not escape may live in registers.
    pub hold_variables: bool,
    pub arguments: u8,
    pub caller_saved: u8,
    pub callee_saved: u8,
    #[serde(default)]
    pub names: RegisterNames,
}

/// A register with no name here is known by a letter and its number.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RegisterNames {
    pub result: Option<String>,
    pub arguments: Vec<String>,
    pub caller_saved: Vec<String>,
    pub callee_saved: Vec<String>,
}

impl Organisation {
    pub fn preset_names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|&(name, _)| name)
    }

    pub fn preset(name: &str) -> Option<Organisation> {
        let (_, text) = PRESETS.iter().find(|&&(known, _)| known == name)?;
        let preset = toml::from_str(text).expect("the presets are well formed");
        Some(Organisation { name: name.to_owned(), ..preset })
    }

    /// Whether operands and arguments are pushed one above the other as they are evaluated, as on a stack machine.
    pub fn pushes_operands(&self) -> bool {
        self.frame.size == FrameSize::Varying && self.memory.stack_growth == Growth::Up
    }

    /// For an engine that lays out its own frames: true sizes, and nothing that the run does not need.
    pub fn lean() -> Organisation {
        let mut lean = Organisation::preset("appel").expect("a preset");
        lean.strategy.lean = true;
        lean
    }
}

impl Unit {
    pub fn bytes(self) -> u64 {
        match self {
            Unit::Cell => WORD,
            Unit::Byte => 1,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Unit::Cell => "cell",
            Unit::Byte => "byte",
        }
    }
}

impl Growth {
    /// The signed distance that `bytes` of growth cover.
    pub fn along(self, bytes: i64) -> i64 {
        match self {
            Growth::Up => bytes,
            Growth::Down => -bytes,
        }
    }

    /// The offset of the lowest byte of something `bytes` long that starts after `grown` bytes of growth.
    pub fn offset(self, grown: i64, bytes: u64) -> i64 {
        match self {
            Growth::Up => grown,
            Growth::Down => -grown - bytes as i64,
        }
    }
}
