//! The languages: the one place that knows which front ends there are.

use uplevel_hir as hir;
use uplevel_source::{Diagnostic, SourceFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Triangle,
    Tiger,
}

impl Language {
    pub const ALL: [Language; 2] = [Language::Triangle, Language::Tiger];

    pub fn name(self) -> &'static str {
        match self {
            Language::Triangle => "triangle",
            Language::Tiger => "tiger",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Language::Triangle => "tri",
            Language::Tiger => "tig",
        }
    }

    /// The organisation of the book that the language comes from.
    pub(crate) fn preset(self) -> &'static str {
        match self {
            Language::Triangle => "tam",
            Language::Tiger => "appel",
        }
    }

    pub(crate) fn compile(
        self,
        file: &SourceFile,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<hir::Program> {
        match self {
            Language::Triangle => uplevel_triangle::compile(file, diagnostics),
            Language::Tiger => uplevel_tiger::compile(file, diagnostics),
        }
    }
}
