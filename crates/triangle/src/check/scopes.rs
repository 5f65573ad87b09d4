//! What each name stands for at the place being checked.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use uplevel_hir::{RoutineId, TypeId, VariableId};
use uplevel_source::Span;

/// What kind of thing a name is declared as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Type,
    Constant,
    /// A `var` parameter is one too.
    Variable,
    ValueParameter,
    Procedure,
    Function,
}

#[derive(Clone)]
pub(super) struct Entity<'a> {
    pub name: &'a str,
    /// The name in the declaration; a standard name has none.
    pub span: Option<Span>,
    pub sort: Sort,
    pub meaning: Meaning<'a>,
}

#[derive(Clone)]
pub(super) enum Meaning<'a> {
    Type(TypeId),
    Variable(VariableId),
    StandardConstant(TypeId, i64),
    Routine(Rc<Routine<'a>>),
    /// A routine or parameter whose heading is still being read. Only types are looked up there.
    Pending,
    /// Declared twice in one scope, so no use of it can be called wrong.
    Ambiguous,
}

pub(super) struct Routine<'a> {
    pub heading: Rc<Heading<'a>>,
    pub target: Target,
}

/// What a call must match.
pub(super) struct Heading<'a> {
    pub parameters: Vec<Parameter<'a>>,
    /// The unit type for a procedure.
    pub result: TypeId,
    /// The routine's own type when it is passed.
    pub closure: TypeId,
}

pub(super) struct Parameter<'a> {
    /// The name, and the whole of its declaration. A standard routine's parameter has neither.
    pub declared: Option<(&'a str, Span)>,
    pub sort: Sort,
    pub ty: TypeId,
    /// For a parameter that is a routine.
    pub heading: Option<Rc<Heading<'a>>>,
}

pub(super) enum Target {
    Routine(RoutineId),
    Parameter(VariableId),
    /// `chr` or `ord`, which needs a routine only once it is passed.
    Conversion(OnceCell<RoutineId>),
}

pub(super) struct Binding<'a> {
    pub entity: Entity<'a>,
    /// The `let`, routine or heading that it belongs to.
    pub scope: Span,
    /// How many scopes were open.
    level: usize,
    hides: Option<BindingId>,
}

#[derive(Clone, Copy)]
pub(super) struct BindingId(usize);

/// One table for all scopes, so that a look-up costs the same at any depth.
#[derive(Default)]
pub(super) struct Scopes<'a> {
    /// Those of closed scopes too.
    bindings: Vec<Binding<'a>>,
    visible: FxHashMap<&'a str, BindingId>,
    /// The span of each open scope and the bindings that it has made, innermost last.
    open: Vec<(Span, Vec<BindingId>)>,
}

impl<'a> Scopes<'a> {
    pub(super) fn open(&mut self, span: Span) {
        self.open.push((span, Vec::new()));
    }

    pub(super) fn close(&mut self) {
        let (_, made) = self.open.pop().expect("a scope is open");
        for id in made.into_iter().rev() {
            let Binding { entity, hides, .. } = &self.bindings[id.0];
            match *hides {
                Some(hidden) => self.visible.insert(entity.name, hidden),
                None => self.visible.remove(entity.name),
            };
        }
    }

    pub(super) fn find(&self, name: &str) -> Option<&Entity<'a>> {
        self.visible.get(name).map(|id| &self.bindings[id.0].entity)
    }

    /// What the visible declaration of `name` hides.
    pub(super) fn find_hidden(&self, name: &str) -> Option<&Entity<'a>> {
        let hidden = self.bindings[self.visible.get(name)?.0].hides?;
        Some(&self.bindings[hidden.0].entity)
    }

    pub(super) fn find_in_innermost(&self, name: &str) -> Option<&Entity<'a>> {
        let binding = &self.bindings[self.visible.get(name)?.0];
        (binding.level == self.open.len()).then_some(&binding.entity)
    }

    pub(super) fn bind(&mut self, entity: Entity<'a>) -> BindingId {
        let id = BindingId(self.bindings.len());
        let level = self.open.len();
        let (scope, made) = self.open.last_mut().expect("a declaration stands in a scope");
        made.push(id);
        let hides = self.visible.insert(entity.name, id);
        self.bindings.push(Binding { entity, scope: *scope, level, hides });
        id
    }

    /// Binds a name that nothing hides at present, outside all scopes.
    pub(super) fn bind_standard(&mut self, entity: Entity<'a>) {
        self.visible.insert(entity.name, BindingId(self.bindings.len()));
        self.bindings.push(Binding { entity, scope: Span::default(), level: 0, hides: None });
    }

    /// Gives a pending name its meaning. An ambiguous one stays so.
    pub(super) fn complete(&mut self, id: BindingId, meaning: Meaning<'a>) {
        if let pending @ Meaning::Pending = &mut self.bindings[id.0].entity.meaning {
            *pending = meaning;
        }
    }

    pub(super) fn visible(&self) -> impl Iterator<Item = &Entity<'a>> {
        self.visible.values().map(|id| &self.bindings[id.0].entity)
    }

    /// In the order in which they were made.
    pub(super) fn all_bindings(&self) -> &[Binding<'a>] {
        &self.bindings
    }
}
