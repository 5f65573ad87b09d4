//! Types as C writes them.

use super::{BASIC_TYPES, CONST, Kind, Length, TagName, Type, VOLATILE};
use crate::tree::Tree;

/// What lies beyond this many bytes of stars and brackets is left out.
const LONGEST_DECLARATOR: usize = 300;

impl Tree {
    pub(crate) fn spell(&self, mut ty: Type) -> String {
        // What stands round the place of a name, built from the inside out.
        let mut declarator = String::new();
        let base = loop {
            if declarator.len() > LONGEST_DECLARATOR {
                break "...".to_owned();
            }
            let qualifiers = qualifier_words(ty);
            if declarator.starts_with('*') && matches!(self.types[ty], Kind::Array(..) | Kind::Function(_)) {
                declarator = format!("({declarator})");
            }
            match self.types[ty] {
                Kind::Pointer(target) => {
                    declarator.insert_str(0, qualifiers);
                    declarator.insert(0, '*');
                    ty = target;
                }
                Kind::Array(element, length) => {
                    declarator += &match length {
                        Length::Fixed(length) => format!("[{length}]"),
                        Length::Unknown => "[]".to_owned(),
                        Length::Variable(_) => "[*]".to_owned(),
                    };
                    ty = element;
                }
                Kind::Function(id) => {
                    let signature = &self.types.signatures[id];
                    let mut parameters: Vec<_> =
                        signature.parameters.iter().map(|&ty| self.spell(ty)).collect();
                    if signature.is_variadic {
                        parameters.push("...".into());
                    } else if signature.is_prototype && parameters.is_empty() {
                        parameters.push("void".into());
                    }
                    declarator += &format!("({})", parameters.join(", "));
                    ty = signature.result;
                }
                Kind::Record(id) => {
                    let record = &self.types.records[id];
                    break self.spell_tag(if record.is_union { "union" } else { "struct" }, record.name);
                }
                Kind::Enum(id) => break self.spell_tag("enum", self.types.enums[id].name),
                _ => break BASIC_TYPES[ty.index as usize].0.to_owned(),
            }
        };
        let gap = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
        [qualifier_words(ty), &base, gap, declarator.trim_end()].concat()
    }

    fn spell_tag(&self, keyword: &str, name: TagName) -> String {
        match name {
            TagName::Tag(tag) if &self.names[tag] == "_IO_FILE" => "FILE".to_owned(),
            TagName::Tag(tag) => format!("{keyword} {}", &self.names[tag]),
            TagName::Typedef(name) => self.names[name].to_owned(),
            TagName::None => format!("{keyword} {{...}}"),
        }
    }
}

fn qualifier_words(ty: Type) -> &'static str {
    match ty.qualifiers {
        0 => "",
        CONST => "const ",
        VOLATILE => "volatile ",
        _ => "const volatile ",
    }
}
