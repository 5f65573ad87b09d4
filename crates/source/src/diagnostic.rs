//! A message about a program, as data, and its one renderer.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use crate::{SourceFile, Sources, Span};

/// The renderer's cost grows with the text that it is given, however little of that it shows.
const LONGEST_QUOTATION: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Warning,
    Error,
    RuntimeError,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub primary: Option<Label>,
    pub secondary: Vec<Label>,
    pub help: Vec<String>,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Diagnostic {
            severity,
            message: message.into(),
            primary: None,
            secondary: Vec::new(),
            help: Vec::new(),
        }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    /// Sets the place that the message is about.
    pub fn primary(mut self, span: Span, text: impl Into<String>) -> Self {
        self.primary = Some(Label { span, text: text.into() });
        self
    }

    /// Adds another place that explains it.
    pub fn secondary(mut self, span: Span, text: impl Into<String>) -> Self {
        self.secondary.push(Label { span, text: text.into() });
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help.push(text.into());
        self
    }

    /// Adds "did you mean", if there is a [`near_miss`](crate::near_miss).
    pub fn suggest(self, name: Option<&str>) -> Self {
        match name {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// The message with its source lines, without a last line end. With `colour` it holds ANSI styles.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let level = match self.severity {
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
            Severity::RuntimeError => Level::ERROR.with_name("runtime error"),
        };
        let primary = self.primary.iter().map(|label| (AnnotationKind::Primary, label));
        let secondary = self.secondary.iter().map(|label| (AnnotationKind::Context, label));
        let mut by_file: Vec<(&SourceFile, Vec<(AnnotationKind, &Label)>)> = Vec::new();
        for (kind, label) in primary.chain(secondary) {
            let file = sources.file_of(label.span);
            match by_file.iter_mut().find(|(seen, _)| std::ptr::eq(*seen, file)) {
                Some((_, labels)) => labels.push((kind, label)),
                None => by_file.push((file, vec![(kind, label)])),
            }
        }
        let group = Group::with_title(level.primary_title(&self.message))
            .elements(by_file.iter().flat_map(|(file, labels)| quote(file, labels)))
            .elements(self.help.iter().map(|text| Level::HELP.message(text)));
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// The lines between the labels. If those are too long, each label's own lines, or else only its place.
fn quote<'a>(file: &'a SourceFile, labels: &[(AnnotationKind, &'a Label)]) -> Vec<Element<'a>> {
    let first = labels.iter().map(|(_, label)| file.line_of(label.span)).min().unwrap_or(1);
    let last = labels.iter().map(|(_, label)| file.line_of(label.span.after())).max().unwrap_or(first);
    let lines = file.lines(first, last);
    if lines.len() > LONGEST_QUOTATION {
        let [(_, Label { span, text })] = labels else {
            return labels.chunks(1).flat_map(|label| quote(file, label)).collect();
        };
        let place =
            Origin::path(file.name()).line(first as usize).char_column(file.column_of(*span) as usize);
        let note = (!text.is_empty()).then(|| Level::NOTE.message(text).into());
        return [place.into()].into_iter().chain(note).collect();
    }
    let shown = file.text()[lines.clone()].trim_end_matches('\r');
    let within = |position: usize| (position - lines.start).min(shown.len());
    let annotations = labels.iter().map(|(kind, label)| {
        let range = file.range(label.span);
        let text = Some(label.text.as_str()).filter(|text| !text.is_empty());
        kind.span(within(range.start)..within(range.end)).label(text)
    });
    vec![Snippet::source(shown).path(file.name()).line_start(first as usize).annotations(annotations).into()]
}
