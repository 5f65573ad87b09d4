//! What each name means at the current place (C17 6.2.1).

use cranelift_entity::SecondaryMap;
use uplevel_source::Span;

use crate::token::Symbol;
use crate::tree::{FunctionId, Name, ObjectId};
use crate::types::Type;

#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    Object(ObjectId, Type),
    Function(FunctionId, Type),
    Typedef(Type),
    Enumerator(i64, Type),
}

#[derive(Clone, Copy)]
pub(crate) struct Binding<T> {
    pub meaning: T,
    pub span: Span,
    level: usize,
}

/// One name space. A lookup costs the same at any depth.
pub(crate) struct Space<T: Copy> {
    visible: SecondaryMap<Symbol, Option<Binding<T>>>,
    /// What each declaration of the open inner scopes hides.
    hidden: Vec<(Symbol, Option<Binding<T>>)>,
    /// Where each inner scope starts in `hidden`.
    starts: Vec<usize>,
    /// The last declaration of each name whose scope has ended.
    ended: SecondaryMap<Symbol, Option<Span>>,
}

impl<T: Copy> Default for Space<T> {
    fn default() -> Self {
        Space {
            visible: SecondaryMap::new(),
            hidden: Vec::new(),
            starts: Vec::new(),
            ended: SecondaryMap::new(),
        }
    }
}

impl<T: Copy> Space<T> {
    pub(crate) fn find(&self, name: Symbol) -> Option<Binding<T>> {
        self.visible[name]
    }

    pub(crate) fn find_in_innermost(&self, name: Symbol) -> Option<Binding<T>> {
        self.find(name).filter(|binding| binding.level == self.starts.len())
    }

    pub(crate) fn bind(&mut self, name: Name, meaning: T) {
        let binding = Binding { meaning, span: name.span, level: self.starts.len() };
        let hidden = self.visible[name.symbol].replace(binding);
        if !self.starts.is_empty() {
            self.hidden.push((name.symbol, hidden));
        }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = (Symbol, T)> {
        self.visible.iter().filter_map(|(name, binding)| Some((name, binding.as_ref()?.meaning)))
    }

    pub(crate) fn ended(&self, name: Symbol) -> Option<Span> {
        self.ended[name]
    }

    fn close(&mut self) {
        let start = self.starts.pop().expect("scopes are opened before they are closed");
        for (name, hidden) in self.hidden.drain(start..).rev() {
            self.ended[name] = std::mem::replace(&mut self.visible[name], hidden).map(|binding| binding.span);
        }
    }
}

#[derive(Default)]
pub(crate) struct Scopes {
    pub names: Space<Meaning>,
    pub tags: Space<Type>,
}

impl Scopes {
    pub(crate) fn open(&mut self) {
        self.names.starts.push(self.names.hidden.len());
        self.tags.starts.push(self.tags.hidden.len());
    }

    pub(crate) fn close(&mut self) {
        self.names.close();
        self.tags.close();
    }

    pub(crate) fn is_at_file_level(&self) -> bool {
        self.names.starts.is_empty()
    }
}
