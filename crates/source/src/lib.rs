//! Source files, places in them, and messages about those places. Knows no language.

mod diagnostic;
mod file;
mod indentation;
mod limits;
mod message;
mod pasted;
mod spelling;

pub use diagnostic::{Diagnostic, Label, Severity};
pub use file::{Location, SourceFile, Sources, Span};
pub use indentation::likely_unclosed;
pub use limits::{MAX_NESTING, MAX_SOURCE_BYTES, too_deeply_nested};
pub use message::{Message, Place};
pub use pasted::{pasted_character, pasted_quote, stray_character};
pub use spelling::{near_miss, printable, prose_list, quantity};
