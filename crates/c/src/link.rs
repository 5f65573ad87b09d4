//! Gives a body from the library to each function that the program declares and does not define.

use cranelift_entity::EntityRef;

use crate::library::{self, Implementation};
use crate::parse;
use crate::preprocess::{self, Files};
use crate::tree::{Body, Entity, FunctionId, Tree};

/// What the library lacks too is reported only if it is used, which translation finds out.
pub(crate) fn supply_library(tree: &mut Tree, files: &mut Files) {
    // Parts of the library that are written in C add functions of their own as they are read.
    for id in (0..).map(FunctionId::new) {
        let Some(function) = tree.functions.get(id) else { return };
        let name = function.name.symbol;
        let is_wanted = matches!(function.body, Body::Missing)
            && tree.externals.get(&name) == Some(&Entity::Function(id));
        let Some(entry) = is_wanted.then(|| library::function(&tree.names[name])).flatten() else { continue };
        match entry.implementation {
            Implementation::Supplied(supply) => {
                let signature = entry.of_implementation().signature(tree, |_| None);
                let ty = tree.types.function(signature);
                let function = &mut tree.functions[id];
                (function.ty, function.body, function.is_library) = (ty, Body::Supplied(supply), true);
            }
            Implementation::Source(text) => {
                let mut diagnostics = Vec::new();
                let read = preprocess::library_unit(files, text, &mut tree.names)
                    .and_then(|unit| parse::unit(&unit, files.sources, tree, &mut diagnostics));
                debug_assert!(read.is_ok() && diagnostics.is_empty(), "{read:?} {diagnostics:?}");
            }
        }
    }
}
