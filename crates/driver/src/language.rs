//! The languages: the one place that knows which front ends there are.

use std::io;
use std::path::Path;

use uplevel_binding::Meaning;
use uplevel_hir as hir;
use uplevel_pascal::Dialect;
use uplevel_source::{Diagnostic, Sources};

const LOOK_AHEAD: &str = "look-ahead";

/// What a source file can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Watt and Brown's.
    Triangle,
    /// Appel's.
    Tiger,
    /// ISO 7185, or procedural Free Pascal.
    Pascal,
    /// C17, with a library of its own.
    C,
    /// An object file of the Triangle Abstract Machine.
    Tam,
    /// The same code as text.
    TamListing,
}

impl Language {
    /// The source languages come first.
    pub const ALL: [Language; 6] = [
        Language::Triangle,
        Language::Tiger,
        Language::Pascal,
        Language::C,
        Language::Tam,
        Language::TamListing,
    ];

    /// As `--lang` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Language::Triangle => "triangle",
            Language::Tiger => "tiger",
            Language::Pascal => "pascal",
            Language::C => "c",
            Language::Tam => "tam",
            Language::TamListing => "tam-listing",
        }
    }

    /// As a sentence has it.
    pub fn title(self) -> &'static str {
        match self {
            Language::Triangle => "Triangle",
            Language::Tiger => "Tiger",
            Language::Pascal => "Pascal",
            Language::C => "C",
            Language::Tam | Language::TamListing => "TAM",
        }
    }

    /// The usual extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        self.extensions()[0]
    }

    fn extensions(self) -> &'static [&'static str] {
        match self {
            Language::Triangle => &["tri"],
            Language::Tiger => &["tig"],
            Language::Pascal => &["pas", "pp", "p", "lpr", "dpr"],
            Language::C => &["c"],
            Language::Tam => &["tam"],
            Language::TamListing => &["dis"],
        }
    }

    /// The language that a file's extension names, in any letter case.
    pub fn of_file(path: &Path) -> Option<Language> {
        let extension = path.extension()?;
        let fits =
            |language: &Language| language.extensions().iter().any(|own| extension.eq_ignore_ascii_case(own));
        Language::ALL.into_iter().find(fits)
    }

    /// The organisation of the book that the language comes from.
    pub(crate) fn preset(self) -> &'static str {
        match self {
            Language::Triangle | Language::Tam | Language::TamListing => "tam",
            Language::Tiger => "appel",
            Language::Pascal => "dragon",
            Language::C => "x86-64",
        }
    }

    /// If its programs manage memory themselves: where they can hide a pointer from a collector.
    pub(crate) fn hiding_place(self) -> Option<&'static str> {
        match self {
            Language::C => Some("an integer or a union"),
            Language::Pascal => Some("a variant record"),
            _ => None,
        }
    }

    pub(crate) fn has_pointers(self) -> bool {
        self.hiding_place().is_some()
    }

    pub(crate) fn is_collected(self) -> bool {
        self == Language::Tiger
    }

    /// The names of its dialects, the default first.
    pub fn dialects(self) -> &'static [&'static str] {
        match self {
            Language::Triangle | Language::Tam | Language::TamListing => &["java", LOOK_AHEAD],
            Language::Pascal => &["fpc", "iso"],
            _ => &[],
        }
    }

    /// Whether only [`Engine::Tam`](crate::Engine::Tam) can run it.
    pub fn is_tam_code(self) -> bool {
        matches!(self, Language::Tam | Language::TamListing)
    }

    /// Whether several files can make one program.
    pub fn links_files(self) -> bool {
        self == Language::C
    }
}

/// What a front end is given.
#[derive(Clone)]
pub struct Input<'a> {
    /// That of all the files.
    pub language: Language,
    /// Each file's name, as messages will show it, and its bytes. There is at least one.
    pub files: Vec<(String, Vec<u8>)>,
    /// One of the language's [`dialects`](Language::dialects).
    pub dialect: Option<&'a str>,
    /// Passing modes and the scope rule, where they are not to be the language's own.
    pub meaning: Meaning,
    /// Whether it is going to run with [`Checks::Memory`](crate::Checks), and its language's own rules on what is
    /// undefined are to hold.
    pub memory_is_checked: bool,
    /// Where `#include` looks, before the bundled headers.
    pub include_folders: &'a [String],
    /// The macros that a C program starts with, as `NAME` or `NAME=VALUE`.
    pub defines: &'a [String],
    /// Gives `#include` the bytes at a path.
    pub read_file: &'a dyn Fn(&str) -> io::Result<Vec<u8>>,
}

impl Input<'_> {
    /// A program of one file, in the default dialect.
    pub fn new(name: &str, bytes: Vec<u8>, language: Language) -> Self {
        let files = vec![(name.to_owned(), bytes)];
        Input {
            language,
            files,
            dialect: None,
            meaning: Meaning::default(),
            memory_is_checked: false,
            include_folders: &[],
            defines: &[],
            read_file: &|_| Err(io::ErrorKind::NotFound.into()),
        }
    }

    pub(crate) fn looks_ahead(&self) -> bool {
        self.dialect == Some(LOOK_AHEAD)
    }

    pub(crate) fn to_tree(
        &self,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<hir::Program> {
        let leeway = hir::Leeway { memory_is_checked: self.memory_is_checked, ..self.meaning.leeway() };
        match self.language {
            Language::Triangle => {
                use uplevel_triangle::Dialect::{Java, LookAhead};
                let dialect = if self.looks_ahead() { LookAhead } else { Java };
                uplevel_triangle::compile(sources.main(), dialect, leeway, diagnostics)
            }
            Language::Tiger => uplevel_tiger::compile(sources.main(), leeway, diagnostics),
            Language::Pascal => {
                let dialect = if self.dialect == Some("iso") { Dialect::Iso } else { Dialect::Fpc };
                uplevel_pascal::compile(sources.main(), dialect, leeway, diagnostics)
            }
            Language::C => {
                let Input { include_folders, defines, read_file, .. } = *self;
                uplevel_c::compile(
                    sources,
                    &uplevel_c::Options { include_folders, defines, read_file, leeway },
                    diagnostics,
                )
            }
            Language::Tam | Language::TamListing => unreachable!("TAM code has no front end"),
        }
    }
}
