//! One name space of nested scopes.

use rustc_hash::{FxHashMap, FxHashSet};
use uplevel_source::Span;

use crate::syntax::Name;

pub(super) struct Scopes<'a, T> {
    visible: FxHashMap<&'a str, T>,
    /// The declarations of all open scopes, oldest first, each with the meaning that it hides.
    declared: Vec<(Name<'a>, Option<T>)>,
    /// The declarations of the scopes that have closed.
    ended: Vec<Name<'a>>,
    reported_missing: FxHashSet<&'a str>,
}

/// Where a scope starts.
pub(super) struct Mark(usize);

impl<'a, T: Copy> Scopes<'a, T> {
    pub(super) fn new(predeclared: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        Scopes {
            visible: predeclared.into_iter().collect(),
            declared: Vec::new(),
            ended: Vec::new(),
            reported_missing: FxHashSet::default(),
        }
    }

    pub(super) fn open(&self) -> Mark {
        Mark(self.declared.len())
    }

    pub(super) fn close(&mut self, mark: Mark) {
        for (name, hidden) in self.declared.drain(mark.0..).rev() {
            match hidden {
                Some(meaning) => self.visible.insert(name.text, meaning),
                None => self.visible.remove(name.text),
            };
            self.ended.push(name);
        }
    }

    pub(super) fn declare(&mut self, name: Name<'a>, meaning: T) {
        self.declared.push((name, self.visible.insert(name.text, meaning)));
    }

    pub(super) fn get(&self, name: &str) -> Option<T> {
        self.visible.get(name).copied()
    }

    pub(super) fn visible(&self) -> impl Iterator<Item = (&'a str, T)> {
        self.visible.iter().map(|(&name, &meaning)| (name, meaning))
    }

    /// The declaration of `name` whose scope closed last.
    pub(super) fn ended(&self, name: &str) -> Option<Span> {
        self.ended.iter().rfind(|ended| ended.text == name).map(|ended| ended.span)
    }

    /// Notes that `name` was not found, and tells whether that is news.
    pub(super) fn first_miss(&mut self, name: &'a str) -> bool {
        self.reported_missing.insert(name)
    }
}
