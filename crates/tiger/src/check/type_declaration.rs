//! A batch of type declarations, which may refer to each other in any order.

use rustc_hash::FxHashMap;

use super::messages::{self, Group};
use super::{Checker, Type};
use crate::syntax::{Name, TypeDeclaration, TypeDefinition};

/// How much is known of what a name in the batch means.
#[derive(Clone, Copy)]
enum Meaning<'a> {
    Known(Type),
    AliasOf(Name<'a>),
    /// An alias at this place in the chain that is being followed.
    Following(usize),
}

impl<'a> Checker<'a> {
    pub(super) fn declare_types(&mut self, batch: &[TypeDeclaration<'a>]) {
        let repeated = self.repeated(batch.iter().map(|declaration| declaration.name), Group::Types);
        let meanings = batch.iter().zip(repeated).map(|(declaration, repeated)| {
            if repeated { Meaning::Known(Type::Error) } else { self.new_type(declaration) }
        });
        let meanings = meanings.collect();
        let types = self.resolve_aliases(batch, meanings);
        for (declaration, &ty) in batch.iter().zip(&types) {
            self.type_names.declare(declaration.name, ty);
        }
        for (declaration, ty) in batch.iter().zip(types) {
            self.fill_in(&declaration.definition, ty);
        }
    }

    fn new_type(&mut self, declaration: &TypeDeclaration<'a>) -> Meaning<'a> {
        Meaning::Known(match &declaration.definition {
            TypeDefinition::Alias(other) => return Meaning::AliasOf(*other),
            TypeDefinition::Array(_) => self.types.add_array(&mut self.program, declaration.name),
            TypeDefinition::Record(fields) => {
                if self.repeated(fields.iter().map(|field| field.name), Group::Fields).contains(&true) {
                    Type::Error
                } else {
                    self.types.add_record(&mut self.program, declaration.name)
                }
            }
        })
    }

    /// The type of each declaration. A chain of aliases is followed once, in a loop: it may be of any length.
    fn resolve_aliases(
        &mut self,
        batch: &[TypeDeclaration<'a>],
        mut meanings: Vec<Meaning<'a>>,
    ) -> Vec<Type> {
        let positions: FxHashMap<&str, usize> = batch
            .iter()
            .enumerate()
            .map(|(position, declaration)| (declaration.name.text, position))
            .collect();
        let mut chain: Vec<usize> = Vec::new();
        let resolve = |mut position: usize| {
            let ty = loop {
                match meanings[position] {
                    Meaning::Known(ty) => break ty,
                    Meaning::Following(start) => {
                        let cycle: Vec<Name> = chain[start..].iter().map(|&link| batch[link].name).collect();
                        self.report(messages::alias_cycle(&cycle));
                        break Type::Error;
                    }
                    Meaning::AliasOf(other) => {
                        meanings[position] = Meaning::Following(chain.len());
                        chain.push(position);
                        match positions.get(other.text) {
                            Some(&next) => position = next,
                            // If it is undeclared, `fill_in` says so, with the batch's names to suggest.
                            None => break self.type_names.get(other.text).unwrap_or(Type::Error),
                        }
                    }
                }
            };
            for link in chain.drain(..) {
                meanings[link] = Meaning::Known(ty);
            }
            ty
        };
        (0..batch.len()).map(resolve).collect()
    }

    fn fill_in(&mut self, definition: &TypeDefinition<'a>, ty: Type) {
        match definition {
            TypeDefinition::Alias(other) => {
                self.type_named(*other);
            }
            TypeDefinition::Array(element) => {
                let element = self.type_named(*element);
                if let Type::Array(array) = ty {
                    self.types.set_element(&mut self.program, array, element);
                }
            }
            TypeDefinition::Record(fields) => {
                let fields = fields.iter().map(|field| (field.name, self.type_named(field.ty))).collect();
                if let Type::Record(record) = ty {
                    self.types.set_fields(&mut self.program, record, fields);
                }
            }
        }
    }
}
