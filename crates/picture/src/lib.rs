//! Pictures. A snapshot becomes a [`Scene`], which says what is shown; text and tables paint that. A [`Figure`]
//! says where each box, arrow and word of it goes, and the other writers paint that. Knows no engine.

mod arrows;
mod dope;
mod figure;
mod labels;
mod layout_text;
mod options;
mod scene;
mod sketch;
mod story;
mod table;
mod text;
mod words;
mod write;

pub use arrows::{Arrow, ArrowKind, Side};
pub use figure::{Anchor, Edge, Figure, Font, Line, Mark, Pen, Point, Rect, Segment, Shape, Tag, Text, Tone};
pub use labels::Labels;
pub use layout_text::layout_text;
pub use options::{Blank, Detail, Options, Part};
pub use scene::{BlockFacts, Group, Medium, Row, RowIndex, Scene, Zone};
pub use sketch::Sketch;
pub use story::{lifetimes_text, tree_text};
pub use table::{Column, cell_lines, table_text};
pub use text::paint_text;
pub use write::{dark_style, latex_table, markdown_table, svg, tikz};
