//! What a user may choose about a picture.

use serde::{Deserialize, Serialize};

use crate::Labels;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub labels: Labels,
    pub detail: Detail,
    /// None stands for all.
    pub parts: Vec<Part>,
    pub blanks: Vec<Blank>,
    /// Whether a crowd of arrows may take worse ways, so that the figure is ready sooner.
    pub is_hurried: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Detail {
    /// A plain box for each frame.
    Frames,
    /// The variables, with the cells between them run together.
    Variables,
    #[default]
    Cells,
    /// Every cell, and far more frames and blocks before any are folded.
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Title,
    // The zones, in the order in which a figure has them.
    Code,
    Static,
    Display,
    Registers,
    Stack,
    Dope,
    Heap,
    /// The heap's blocks as linked records.
    Objects,
    StaticLinks,
    DynamicLinks,
    Pointers,
    Notes,
}

/// What an exam leaves for the student to fill in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blank {
    Links,
    Values,
    Addresses,
}

impl Options {
    pub(crate) fn shows(&self, part: Part) -> bool {
        self.parts.is_empty() || self.parts.contains(&part)
    }

    pub(crate) fn blanks(&self, blank: Blank) -> bool {
        self.blanks.contains(&blank)
    }

    /// How many things of a kind are shown before the rest are folded.
    pub(crate) fn most(&self, usually: usize) -> usize {
        if self.detail == Detail::All { 8 * usually } else { usually }
    }

    /// Spaces as wide as the text, if it is to be left blank: a question and its answer key have one layout.
    pub(crate) fn unless_blank(&self, blank: Blank, text: String) -> String {
        if self.blanks(blank) { crate::words::spaces_for(&text) } else { text }
    }
}
