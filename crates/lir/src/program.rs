//! Functions, their storage, and the table of places in the source.

use cranelift_entity::{PrimaryMap, entity_impl};
use serde::{Deserialize, Serialize};
use uplevel_source::Span;

use crate::{Exit, Op, Operand, Shape, ShapeId, Thing, ThingId, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "function");

impl FunctionId {
    pub const MAIN: FunctionId = FunctionId(0);
}

/// A virtual register of one function. It may be assigned many times, except in optimised code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Reg(u32);
entity_impl!(Reg, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SlotId(u32);
entity_impl!(SlotId, "slot");

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ConstantId(u32);
entity_impl!(ConstantId, "constant");

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SiteId(u32);
entity_impl!(SiteId, "site");

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ScopeId(u32);
entity_impl!(ScopeId, "scope");

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FieldsId(u32);
entity_impl!(FieldsId, "fields");

/// A piece of memory that a back end places.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Slot {
    pub bytes: u64,
    /// `None` for an aggregate, which never holds a `Ref`.
    pub scalar: Option<Type>,
    /// The scalars that a small aggregate is made of. Copies go best in those, since a load that spans several
    /// recent stores must wait for them all.
    pub fields: Option<FieldsId>,
    /// The function in whose frame it lies; `None` if it has a fixed address.
    pub owner: Option<FunctionId>,
    /// Whether other functions reach it through an environment.
    pub captured: bool,
}

impl Slot {
    /// For a value that only its owner uses, and of whose parts nothing is known.
    pub fn plain(bytes: u64, scalar: Option<Type>, owner: Option<FunctionId>) -> Slot {
        Slot { bytes, scalar, fields: None, owner, captured: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Local {
    Reg(Reg),
    Slot(SlotId),
}

/// One link in a chain of the variables and temporary slots that exist at some site, the newest first.
///
/// A slot lives exactly where it is on the chain. So a lifetime ends where control passes to a site
/// without it, and the `Ref` slots on the chain are the frame's roots in memory.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Scope {
    pub local: Local,
    pub outer: Option<ScopeId>,
    /// The nearest link, this one included, that is a `Ref` slot.
    pub root: Option<ScopeId>,
}

/// Where an instruction came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    pub span: Span,
    pub scope: Option<ScopeId>,
    /// The function whose source it is, even where that has been inlined in another.
    pub function: FunctionId,
    /// The call that the optimiser did away with, to put this code in its place.
    pub caller: Option<SiteId>,
    /// Where a call of a function by itself became a jump, this site is no place of its own. It stands for the
    /// site of that call, as many times as the `I64` in the slot says.
    pub repeats: Option<(SiteId, SlotId)>,
}

/// A place in the source, which all the copies of a site share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub span: Span,
    pub function: FunctionId,
}

impl Site {
    pub fn origin(&self) -> Origin {
        Origin { span: self.span, function: self.function }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passed {
    Scalar(Type),
    /// An aggregate, copied whole.
    Bytes(u64),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// Whether a call also hands over the frame of the enclosing function.
    pub environment: bool,
    pub parameters: Vec<Passed>,
    pub result: Option<Passed>,
}

#[derive(Clone, Debug)]
pub struct Instruction<T> {
    pub op: T,
    pub site: SiteId,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub body: Vec<Instruction<Op>>,
    pub exit: Instruction<Exit>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    /// It has no place in the user's source.
    pub is_library: bool,
    #[serde(skip)]
    pub signature: Signature,
    /// Where the environment and each argument are on entry.
    #[serde(skip)]
    pub environment: Option<Local>,
    #[serde(skip)]
    pub parameters: Vec<Local>,
    #[serde(skip)]
    pub registers: PrimaryMap<Reg, Type>,
    /// The slots that this function owns.
    #[serde(skip)]
    pub slots: Vec<SlotId>,
    /// Those of them that some site names as its `repeats`, which must stay in memory.
    #[serde(skip)]
    pub counters: Vec<SlotId>,
    /// Quick compiling matters more than quick code: it runs once, or its loops are nested beyond reason.
    #[serde(skip)]
    pub is_hurried: bool,
    /// In source order, or once optimised in reverse postorder. The first is the entry, which no block jumps to.
    #[serde(skip)]
    pub blocks: PrimaryMap<BlockId, Block>,
}

impl Function {
    /// What callers and reports need of it.
    pub fn without_body(&self) -> Function {
        let (name, signature) = (self.name.clone(), self.signature.clone());
        Function { name, is_library: self.is_library, signature, ..Function::default() }
    }

    pub fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Reg(reg) => self.registers[reg],
            Operand::Constant(ty, _) => ty,
        }
    }

    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.blocks.values().flat_map(|block| &block.body).map(|instruction| &instruction.op)
    }

    pub fn reserves_stack(&self) -> bool {
        self.ops().any(|op| matches!(op, Op::Reserve { .. }))
    }

    /// Whether it calls no function. Primitives do not count.
    pub fn is_leaf(&self) -> bool {
        !self.ops().any(|op| matches!(op, Op::Call(_)))
    }
}

/// What is serialised is only the tables that a running program and its reports need.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Program {
    pub functions: PrimaryMap<FunctionId, Function>,
    pub slots: PrimaryMap<SlotId, Slot>,
    /// Data that is never written, each piece aligned to 8 bytes.
    #[serde(skip)]
    pub constants: PrimaryMap<ConstantId, Vec<u8>>,
    /// Each by offset.
    #[serde(skip)]
    pub fields: PrimaryMap<FieldsId, Vec<(i64, Type)>>,
    pub shapes: PrimaryMap<ShapeId, Shape>,
    pub sites: PrimaryMap<SiteId, Site>,
    pub scopes: PrimaryMap<ScopeId, Scope>,
    /// Whether a chain of calls should end above the main function.
    pub main_is_implicit: bool,
    /// What its probes name, if its memory is checked.
    pub things: Option<PrimaryMap<ThingId, Thing>>,
    /// Once probes are expanded, the slot that stands for the checker's [tables](crate::ledger). Any primitive may
    /// change those, and any load from them is safe.
    pub ledger: Option<SlotId>,
}

impl Program {
    /// What exists under `scope`, the newest first.
    pub fn locals(&self, scope: Option<ScopeId>) -> impl Iterator<Item = Local> {
        std::iter::successors(scope, |&link| self.scopes[link].outer).map(|link| self.scopes[link].local)
    }

    pub fn fields_of(&self, slot: SlotId) -> &[(i64, Type)] {
        self.slots[slot].fields.map_or(&[], |fields| &self.fields[fields])
    }

    /// Adds a link to a chain.
    pub fn add_scope(&mut self, local: Local, outer: Option<ScopeId>) -> ScopeId {
        let is_root = matches!(local, Local::Slot(slot) if self.slots[slot].scalar == Some(Type::Ref));
        let root = if is_root {
            Some(self.scopes.next_key())
        } else {
            outer.and_then(|outer| self.scopes[outer].root)
        };
        self.scopes.push(Scope { local, outer, root })
    }

    /// The slots that hold references at a site.
    pub fn root_slots(&self, site: SiteId) -> impl Iterator<Item = SlotId> {
        let nearest = |scope: Option<ScopeId>| self.scopes[scope?].root;
        std::iter::successors(nearest(self.sites[site].scope), move |&link| nearest(self.scopes[link].outer))
            .filter_map(|link| match self.scopes[link].local {
                Local::Slot(slot) if self.slots[slot].scalar == Some(Type::Ref) => Some(slot),
                _ => None,
            })
    }
}
