//! Pictures: a snapshot becomes a [`Scene`], which says where each box and arrow goes, and a painter draws
//! that. Knows no engine.

mod arrows;
mod layout_text;
mod scene;
mod text;
mod words;

pub use arrows::{Arrow, ArrowKind, Side};
pub use layout_text::layout_text;
pub use scene::{Group, Row, Scene, Zone};
pub use text::paint_text;
