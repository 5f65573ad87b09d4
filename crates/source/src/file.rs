//! Decoded source files and spans of them.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

/// A stretch of decoded text. All files of a program share one range of positions, so a span
/// also tells its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end.max(self.start) }
    }

    /// The empty span just after this one: where something missing should have been.
    pub fn after(self) -> Span {
        Span { start: self.end, end: self.end }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceFile {
    name: String,
    text: String,
    encoding: &'static Encoding,
    /// The position of the first byte of `text`.
    origin: u32,
    line_starts: Vec<u32>,
    /// The number of the first line.
    first_line: u32,
}

impl SourceFile {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The span of a range of [`Self::text`].
    pub fn span(&self, range: Range<usize>) -> Span {
        Span { start: self.origin + range.start as u32, end: self.origin + range.end as u32 }
    }

    pub fn range(&self, span: Span) -> Range<usize> {
        (span.start - self.origin) as usize..(span.end - self.origin) as usize
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[self.range(span)]
    }

    /// The bytes that a piece of the text has in the file. Literals keep those.
    pub fn bytes_of<'a>(&self, text: &'a str) -> Cow<'a, [u8]> {
        self.encoding.encode(text).0
    }

    /// Bytes of the running program as text, for display.
    pub fn text_of<'a>(&self, bytes: &'a [u8]) -> Cow<'a, str> {
        self.encoding.output_encoding().decode_without_bom_handling(bytes).0
    }

    /// The line of a span's start.
    pub fn line_of(&self, span: Span) -> u32 {
        self.line_starts.partition_point(|&start| start <= span.start - self.origin) as u32 - 1
            + self.first_line
    }

    /// The column of a span's start, in characters from 1.
    pub(crate) fn column_of(&self, span: Span) -> u32 {
        let (line, at) = (self.line_of(span), self.text.floor_char_boundary(self.range(span).start));
        self.text[self.lines(line, line).start..at].chars().count() as u32 + 1
    }

    /// Where lines `first..=last` lie in the text, without the last line end.
    pub(crate) fn lines(&self, first: u32, last: u32) -> Range<usize> {
        let [first, last] = [first, last].map(|line| (line - self.first_line) as usize);
        let end = self.line_starts.get(last + 1).map_or(self.text.len(), |&next| next as usize - 1);
        self.line_starts[first] as usize..end
    }

    pub fn line_span(&self, line: u32) -> Span {
        self.span(self.lines(line, line))
    }

    pub fn line_text(&self, line: u32) -> &str {
        self.text[self.lines(line, line)].trim_end()
    }
}

/// A line of a file, shown as `FILE:LINE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// The files of one program. The first is the one that the user named.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sources {
    files: Vec<SourceFile>,
}

impl Sources {
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> &SourceFile {
        self.add_numbered(name, bytes, 1)
    }

    /// For a listing in which the number of a line is an address.
    pub fn add_numbered_from_zero(&mut self, name: &str, bytes: &[u8]) -> &SourceFile {
        self.add_numbered(name, bytes, 0)
    }

    fn add_numbered(&mut self, name: &str, bytes: &[u8], first_line: u32) -> &SourceFile {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        let (text, encoding, _) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
        let text = with_line_feeds(without_control_z(text.into_owned()));

        // The gap keeps the end of one file apart from the start of the next.
        let origin = self.files.last().map_or(0, |last| last.origin + last.text.len() as u32 + 1);
        let later_lines = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(later_lines).collect();
        let file = SourceFile { name: name.to_owned(), text, encoding, origin, line_starts, first_line };
        self.files.push_mut(file)
    }

    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    pub fn main(&self) -> &SourceFile {
        &self.files[0]
    }

    pub fn file_of(&self, span: Span) -> &SourceFile {
        &self.files[self.files.partition_point(|file| file.origin <= span.start) - 1]
    }

    pub fn locate(&self, span: Span) -> Location<'_> {
        let file = self.file_of(span);
        Location { file: &file.name, line: file.line_of(span) }
    }
}

/// DOS editors end a file with Ctrl-Z, and others then add a line end.
fn without_control_z(mut text: String) -> String {
    let body = text.trim_end_matches(|last: char| last == '\x1a' || last.is_ascii_whitespace()).len();
    text.truncate(text[body..].find('\x1a').map_or(text.len(), |at| body + at));
    text
}

/// A carriage return that stands alone ends a line, in every language.
fn with_line_feeds(mut text: String) -> String {
    let returns = text.match_indices('\r').map(|(at, _)| at);
    for at in returns.filter(|at| !text[at + 1..].starts_with('\n')).collect::<Vec<usize>>() {
        text.replace_range(at..=at, "\n");
    }
    text
}
