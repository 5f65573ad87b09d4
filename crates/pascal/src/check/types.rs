//! What Pascal knows of each type, beside what the HIR does.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use uplevel_hir::{IntegerType, Packing, Reading, Type, TypeId, TypeKind, VariableId, View};

use super::Checker;
use super::headings::Heading;
use super::sets::SetType;
use crate::lex::Symbol;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Its declaration had an error.
    Unknown,
    /// A record whose fields are being read.
    Unfinished,
    Nothing,
    /// What an untyped pointer or parameter leads to.
    Untyped,
    Ordinal(Ordinal),
    Real(Precision),
    Nil,
    Pointer(TypeId),
    Array {
        index: TypeId,
        element: TypeId,
        packed: bool,
    },
    /// A conformant array, or without `index` an open one.
    Open {
        index: Option<TypeId>,
        element: TypeId,
        packed: bool,
        low: VariableId,
        high: VariableId,
    },
    Dynamic(TypeId),
    Record(usize),
    Set(SetType),
    /// `[...]`, before its use shows what it makes.
    List,
    File(FileKind),
    ShortString(u8),
    LongString,
    Routine {
        heading: usize,
        nested: bool,
    },
}

/// Two ordinal types are compatible if they have the same host.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ordinal {
    pub(super) host: TypeId,
    pub(super) low: i128,
    pub(super) high: i128,
}

/// `Extended` is held as a double. It is told apart because Free Pascal writes it differently.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precision {
    Single,
    Double,
    Extended,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FileKind {
    Text,
    Of(TypeId),
    Untyped,
}

#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub(super) kind: Kind,
    /// Size and alignment under natural packing.
    pub(super) bytes: u64,
    pub(super) align: u64,
    /// It holds a counted reference or a file, so it must start as zero and be released.
    pub(super) is_managed: bool,
    pub(super) holds_file: bool,
    /// How many arrays and records lie one inside another in it.
    pub(super) depth: u32,
}

#[derive(Default)]
pub(super) struct Record {
    pub(super) packed: bool,
    pub(super) fields: Vec<RecordField>,
    pub(super) by_name: FxHashMap<Symbol, usize>,
    pub(super) variant_parts: Vec<VariantPart>,
}

pub(super) struct RecordField {
    pub(super) name: crate::syntax::Name,
    /// Among the HIR fields of its record or variant. A variant part is a union of unnamed records.
    pub(super) position: usize,
    pub(super) is_tag: bool,
    /// The variant part and the variant that it lies in.
    pub(super) within: Option<(usize, usize)>,
}

/// The outermost comes first in its record's list.
pub(super) struct VariantPart {
    pub(super) position: usize,
    pub(super) tag_type: TypeId,
    pub(super) tag_field: Option<usize>,
    pub(super) within: Option<(usize, usize)>,
    /// The tag's values for each variant.
    pub(super) variants: Vec<Vec<(i128, i128)>>,
}

#[derive(Default)]
pub(super) struct Types {
    facts: Vec<Facts>,
    pub(super) records: Vec<Rc<Record>>,
    pub(super) headings: Vec<Rc<Heading>>,
    /// Types that stand for each other, and so must be packed alike.
    twins: FxHashMap<TypeId, Vec<TypeId>>,
    byte_arrays: FxHashMap<u64, TypeId>,
    pointers: FxHashMap<TypeId, TypeId>,
}

macro_rules! basic_types {
    ($($name:ident)*) => {
        #[derive(Clone, Copy)]
        pub(super) struct Basic { $(pub(super) $name: TypeId,)* }

        impl Basic {
            pub(super) const UNMADE: Basic = Basic { $($name: TypeId::UNIT,)* };
        }
    };
}

basic_types! {
    unknown untyped nil list integer shortint byte smallint word longint cardinal int64 qword boolean char
    single double extended pointer short_string long_string text
}

const LONGEST_NAME: usize = 60;

pub(super) fn integer_bounds(bytes: u8, signed: bool) -> (i128, i128) {
    let count = 1i128 << (8 * bytes);
    if signed { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
}

impl Checker<'_> {
    pub(super) fn make_basic_types(&mut self) {
        let nothing =
            Facts { kind: Kind::Nothing, bytes: 0, align: 1, is_managed: false, holds_file: false, depth: 0 };
        self.types.facts.push(nothing);
        let integer_bytes = if self.iso || self.lexed.mode.is_modern() { 4 } else { 2 };
        self.basic.integer = self.program.types.next_key();
        self.whole_type("integer", integer_bytes, true);
        self.basic.shortint = self.whole_type("shortint", 1, true);
        self.basic.byte = self.whole_type("byte", 1, false);
        self.basic.smallint = self.whole_type("smallint", 2, true);
        self.basic.word = self.whole_type("word", 2, false);
        self.basic.longint = self.whole_type("longint", 4, true);
        self.basic.cardinal = self.whole_type("cardinal", 4, false);
        self.basic.int64 = self.whole_type("int64", 8, true);
        self.basic.qword = self.whole_type("qword", 8, false);
        self.basic.boolean = self.host_type("boolean", (0, 1), 1, Reading::Truth);
        self.basic.char = self.host_type("char", (0, 255), 1, Reading::Character);
        self.basic.single =
            self.new_type("single", Kind::Real(Precision::Single), TypeKind::Float { bytes: 4 });
        self.basic.double =
            self.new_type("real", Kind::Real(Precision::Double), TypeKind::Float { bytes: 8 });
        self.basic.extended =
            self.new_type("extended", Kind::Real(Precision::Extended), TypeKind::Float { bytes: 8 });
        self.basic.unknown = self.new_type("unknown", Kind::Unknown, TypeKind::Record(Vec::new()));
        self.basic.list = self.new_type("set", Kind::List, TypeKind::Record(Vec::new()));
        let byte = self.program.types[self.basic.byte].kind.clone();
        self.basic.untyped = self.new_type("untyped", Kind::Untyped, byte);
        self.basic.nil = self.new_type("nil", Kind::Nil, TypeKind::Pointer(self.basic.untyped));
        self.basic.pointer = self.pointer_to(self.basic.untyped);
        self.program.types[self.basic.pointer].name = "pointer".to_owned();
        self.basic.short_string = self.short_string_type(255);
        self.basic.long_string =
            self.new_type("ansistring", Kind::LongString, TypeKind::Pointer(self.basic.char));
        self.program.types[self.basic.long_string].view = View::PrefixedText;
        self.basic.text = self.file_type("text", FileKind::Text);
    }

    fn whole_type(&mut self, name: &str, bytes: u8, signed: bool) -> TypeId {
        let (low, high) = integer_bounds(bytes, signed);
        let held = TypeKind::Integer(IntegerType { bytes, signed, reading: Reading::Number });
        self.new_type(name, Kind::Ordinal(Ordinal { host: self.basic.integer, low, high }), held)
    }

    pub(super) fn host_type(
        &mut self,
        name: &str,
        (low, high): (i128, i128),
        bytes: u8,
        reading: Reading,
    ) -> TypeId {
        let ordinal = Ordinal { host: self.program.types.next_key(), low, high };
        let held = TypeKind::Integer(IntegerType { bytes, signed: bytes == 4, reading });
        self.new_type(name, Kind::Ordinal(ordinal), held)
    }

    pub(super) fn new_type(&mut self, name: &str, kind: Kind, held: TypeKind) -> TypeId {
        let name = match name.char_indices().nth(LONGEST_NAME) {
            Some((end, _)) => format!("{}...", &name[..end]),
            None => name.to_owned(),
        };
        let ty = self.program.types.push(Type::new(name, held));
        self.types.facts.push(self.types.facts[0]);
        self.settle_type(ty, kind);
        ty
    }

    /// Works out the facts of a type whose parts are in the HIR.
    pub(super) fn settle_type(&mut self, ty: TypeId, kind: Kind) {
        let held = &self.program.types[ty];
        let holds_file = matches!(kind, Kind::File(_));
        let is_managed = holds_file || matches!(kind, Kind::LongString | Kind::Dynamic(_));
        let mut facts = Facts { kind, bytes: 8, align: 8, is_managed, holds_file, depth: 0 };
        for part in held.fields().iter().map(|field| field.ty).chain(held.element()) {
            facts.is_managed |= self.facts(part).is_managed;
            facts.holds_file |= self.facts(part).holds_file;
            facts.depth = facts.depth.max(self.facts(part).depth + 1);
        }
        (facts.bytes, facts.align) = match held.kind {
            TypeKind::Integer(IntegerType { bytes, .. }) | TypeKind::Float { bytes } => {
                (bytes.into(), bytes.into())
            }
            TypeKind::Array { element, length, .. } => {
                (self.facts(element).bytes.saturating_mul(length).min(1 << 62), self.facts(element).align)
            }
            TypeKind::Record(_) | TypeKind::Union(_) => {
                let (_, bytes, align) = self.natural_layout(ty);
                (bytes, align)
            }
            TypeKind::Closure(_) => (16, 8),
            _ => (8, 8),
        };
        self.types.facts[ty.as_u32() as usize] = facts;
        if facts.is_managed {
            self.observe(ty);
        }
    }

    /// The offsets of a record's or union's fields, its size and its alignment, as every organisation has
    /// them for an observed type.
    pub(super) fn natural_layout(&self, ty: TypeId) -> (Vec<u64>, u64, u64) {
        let held = &self.program.types[ty];
        let (mut offsets, mut bytes, mut align) = (Vec::new(), 0u64, 1);
        for field in held.fields() {
            let part = self.facts(field.ty);
            let part_align = if held.packing == Packing::Tight { 1 } else { part.align };
            let offset =
                if matches!(held.kind, TypeKind::Union(_)) { 0 } else { bytes.next_multiple_of(part_align) };
            offsets.push(offset);
            (bytes, align) = (bytes.max(offset + part.bytes).min(1 << 62), align.max(part_align));
        }
        (offsets, bytes.next_multiple_of(align), align)
    }

    pub(super) fn facts(&self, ty: TypeId) -> Facts {
        self.types.facts[ty.as_u32() as usize]
    }

    pub(super) fn kind(&self, ty: TypeId) -> Kind {
        self.facts(ty).kind
    }

    pub(super) fn ordinal(&self, ty: TypeId) -> Option<Ordinal> {
        if let Kind::Ordinal(ordinal) = self.kind(ty) { Some(ordinal) } else { None }
    }

    pub(super) fn host(&self, ty: TypeId) -> Option<TypeId> {
        self.ordinal(ty).map(|ordinal| ordinal.host)
    }

    pub(super) fn is_integer(&self, ty: TypeId) -> bool {
        self.host(ty) == Some(self.basic.integer)
    }

    pub(super) fn is_boolean(&self, ty: TypeId) -> bool {
        self.host(ty) == Some(self.basic.boolean)
    }

    pub(super) fn is_char(&self, ty: TypeId) -> bool {
        self.host(ty) == Some(self.basic.char)
    }

    pub(super) fn is_number(&self, ty: TypeId) -> bool {
        self.is_integer(ty) || matches!(self.kind(ty), Kind::Real(_))
    }

    /// The declared bounds of an ordinal type.
    pub(super) fn bounds(&self, ty: TypeId) -> (i128, i128) {
        self.ordinal(ty).map_or((0, 0), |ordinal| (ordinal.low, ordinal.high))
    }

    pub(super) fn real_type(&self, precision: Precision) -> TypeId {
        [self.basic.single, self.basic.double, self.basic.extended][precision as usize]
    }

    /// A pointer type for the compiler's own use. Each that the program writes is a new one.
    pub(super) fn pointer_to(&mut self, target: TypeId) -> TypeId {
        if let Some(&known) = self.types.pointers.get(&target) {
            return known;
        }
        let name = format!("^{}", self.type_name(target));
        let pointer = self.new_type(&name, Kind::Pointer(target), TypeKind::Pointer(target));
        self.types.pointers.insert(target, pointer);
        pointer
    }

    /// The type of a string constant in the standard: `packed array [1..length] of char`.
    pub(super) fn byte_array(&mut self, length: u64) -> TypeId {
        if let Some(&known) = self.types.byte_arrays.get(&length) {
            return known;
        }
        let index = self.subrange_type(self.basic.integer, 1, length.into());
        let ty = self.array_type(index, self.basic.char, true);
        self.types.byte_arrays.insert(length, ty);
        ty
    }

    /// Takes the fewest bytes that hold it, as in Free Pascal.
    pub(super) fn subrange_type(&mut self, host: TypeId, low: i128, high: i128) -> TypeId {
        let like = if host == self.basic.integer { self.smallest_integer(low, high, low >= 0) } else { host };
        let name = format!("{}..{}", self.ordinal_text(host, low), self.ordinal_text(host, high));
        let held = self.program.types[like].kind.clone();
        self.new_type(&name, Kind::Ordinal(Ordinal { host, low, high }), held)
    }

    pub(super) fn smallest_integer(&self, low: i128, high: i128, prefer_unsigned: bool) -> TypeId {
        let Basic { shortint, byte, smallint, word, longint, cardinal, int64, qword, .. } = self.basic;
        let order = match prefer_unsigned {
            true => [byte, shortint, word, smallint, longint, cardinal, int64],
            false => [shortint, byte, smallint, word, longint, cardinal, int64],
        };
        let holds = |&ty: &TypeId| self.bounds(ty).0 <= low && high <= self.bounds(ty).1;
        order.into_iter().find(holds).unwrap_or(qword)
    }

    pub(super) fn array_type(&mut self, index: TypeId, element: TypeId, packed: bool) -> TypeId {
        let (low, high) = self.bounds(index);
        let length = u64::try_from(high - low + 1).unwrap_or(u64::MAX);
        let packing = if packed { "packed " } else { "" };
        let name = format!("{packing}array [{}] of {}", self.type_name(index), self.type_name(element));
        let held = TypeKind::Array { element, low: low as i64, length };
        let ty = self.new_type(&name, Kind::Array { index, element, packed }, held);
        if packed && element == self.basic.char {
            self.program.types[ty].view = View::Text;
            self.observe(ty);
        }
        ty
    }

    pub(super) fn short_string_type(&mut self, capacity: u8) -> TypeId {
        let name = if capacity == 255 { "string".to_owned() } else { format!("string[{capacity}]") };
        let held = TypeKind::Array { element: self.basic.char, low: 0, length: u64::from(capacity) + 1 };
        let ty = self.new_type(&name, Kind::ShortString(capacity), held);
        self.program.types[ty].view = View::CountedText;
        self.observe(ty);
        ty
    }

    /// A file variable is the runtime's handle, and then the buffer variable.
    pub(super) fn file_type(&mut self, name: &str, file: FileKind) -> TypeId {
        let field = |name: &str, ty| uplevel_hir::Field { name: name.to_owned(), ty };
        let fields = vec![field("handle", self.basic.int64), field("buffer", self.component(file))];
        let ty = self.new_type(name, Kind::File(file), TypeKind::Record(fields));
        self.program.types[ty].view = View::Opaque;
        ty
    }

    pub(super) fn component(&self, file: FileKind) -> TypeId {
        match file {
            FileKind::Text => self.basic.char,
            FileKind::Of(component) => component,
            FileKind::Untyped => self.basic.byte,
        }
    }

    /// Notes that the program or the library can see the bytes of this type.
    pub(super) fn observe(&mut self, ty: TypeId) {
        let held = &mut self.program.types[ty];
        if held.is_aggregate() && held.packing == Packing::Free {
            held.packing = Packing::Natural;
        }
    }

    pub(super) fn pack_alike(&mut self, one: TypeId, other: TypeId) {
        for (from, to) in [(one, other), (other, one)] {
            self.types.twins.entry(from).or_default().push(to);
        }
    }

    /// Observing a type observes its parts and its twins.
    pub(super) fn spread_packing(&mut self) {
        let types = &self.program.types;
        let mut pending: Vec<TypeId> =
            types.keys().filter(|&ty| types[ty].packing != Packing::Free).collect();
        let mut is_done = vec![false; types.len()];
        while let Some(ty) = pending.pop() {
            if !std::mem::replace(&mut is_done[ty.as_u32() as usize], true) {
                self.observe(ty);
                let held = &self.program.types[ty];
                pending.extend(held.fields().iter().map(|field| field.ty).chain(held.element()));
                pending.extend(self.types.twins.remove(&ty).unwrap_or_default());
            }
        }
    }

    /// The standard goes by names alone (6.4.1). Free Pascal goes by structure, but for records and
    /// enumerations.
    pub(super) fn is_same_type(&mut self, one: TypeId, other: TypeId) -> bool {
        one == other || (!self.iso && self.is_alike(one, other, 32))
    }

    /// `depth` ends the comparison of types that point to themselves.
    fn is_alike(&mut self, one: TypeId, other: TypeId, depth: u32) -> bool {
        match (self.kind(one), self.kind(other)) {
            _ if one == other => true,
            _ if depth == 0 => false,
            (Kind::Pointer(a), Kind::Pointer(b))
            | (Kind::Dynamic(a), Kind::Dynamic(b))
            | (Kind::File(FileKind::Of(a)), Kind::File(FileKind::Of(b))) => self.is_alike(a, b, depth - 1),
            (Kind::Array { index: i, element: a, .. }, Kind::Array { index: j, element: b, .. }) => {
                let is_alike = self.bounds(i) == self.bounds(j) && self.is_alike(a, b, depth - 1);
                if is_alike {
                    self.pack_alike(one, other);
                }
                is_alike
            }
            (Kind::Routine { heading: a, nested }, Kind::Routine { heading: b, nested: also_nested }) => {
                let (a, b) = (self.types.headings[a].clone(), self.types.headings[b].clone());
                nested == also_nested && self.is_congruent(&a, &b)
            }
            (Kind::Unknown | Kind::Unfinished, _) => false,
            (a, b) => a == b && self.facts(one).bytes == self.facts(other).bytes,
        }
    }

    /// An ordinal value as the program would write it.
    pub(super) fn ordinal_text(&self, ty: TypeId, value: i128) -> String {
        let TypeKind::Integer(held) = &self.program.types[ty].kind else { return value.to_string() };
        match (&held.reading, u8::try_from(value)) {
            (Reading::Truth, _) => (value != 0).to_string(),
            (Reading::Character, Ok(byte @ b' '..=b'~')) => format!("'{}'", char::from(byte)),
            (Reading::Character, _) => format!("chr({value})"),
            (Reading::Enumeration(names), _) => match names.iter().find(|name| i128::from(name.1) == value) {
                Some((name, _)) => name.clone(),
                None => value.to_string(),
            },
            (Reading::Number, _) => value.to_string(),
        }
    }
}
