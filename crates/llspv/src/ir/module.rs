//! A module's tables. Bodies are not among them: they are decoded one at a time.

use super::entity::entity;
use super::op::keywords;
use super::{
    AddressSpace, Align, Attachment, AttributeList, Attributes, Budget, Const, ConstKind, Constants, Features,
    ForeignConst, Metadata, MetadataTable, Port, Stage, Table, Type, Types, Value,
};

entity! {
    /// A variable, function or alias. Those of one kind are numbered in the order of the input, but the two readers
    /// interleave the kinds differently.
    Global
}

keywords! {
    Linkage {
        External = "external", Internal = "internal", Private = "private", LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr", Weak = "weak", WeakOdr = "weak_odr", Common = "common", Appending = "appending",
        ExternWeak = "extern_weak", AvailableExternally = "available_externally",
    }
}

impl Linkage {
    /// Whether no other module can name it.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }
}

#[derive(Clone, Debug)]
pub struct GlobalData {
    /// Empty if it has only a number.
    pub name: Box<[u8]>,
    pub linkage: Linkage,
    pub space: AddressSpace,
    /// What lies at its address: for a function, the function's type.
    pub value_type: Type,
    pub section: Box<[u8]>,
    pub attachments: Vec<Attachment>,
    /// Where a text defines it, in bytes.
    pub offset: Option<u32>,
    pub kind: GlobalKind,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable(Variable),
    Function(Function),
    /// The target is `None` only while the module is being read.
    Alias(Option<Const>),
    IFunc,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Variable {
    pub initializer: Option<Const>,
    pub is_constant: bool,
    pub thread_local: bool,
    pub externally_initialized: bool,
    /// Whether the initializer is what a constructor has left, when it ran at compile time.
    pub is_constructed: bool,
    pub align: Option<Align>,
    /// They lie where a function has its own.
    pub attributes: Attributes,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub role: Role,
    pub has_body: bool,
    pub attributes: Attributes,
    /// With typed pointers, what each parameter points to. Otherwise empty.
    pub pointees: Vec<Option<Type>>,
}

/// What a function is to the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Only other functions call it.
    Callee,
    /// It has a kernel's calling convention. The front decides what that means in the module's dialect.
    Marked(Convention),
    EntryPoint(Stage),
}

keywords! {
    Convention { Spir = "spir_kernel", Ptx = "ptx_kernel", Amdgpu = "amdgpu_kernel", }
}

impl Role {
    pub const KERNEL: Self = Self::EntryPoint(Stage::Compute);

    /// For a calling convention, by LLVM's number.
    pub fn of_convention(number: u64) -> Self {
        match number {
            71 => Self::Marked(Convention::Ptx),
            76 => Self::Marked(Convention::Spir),
            91 => Self::Marked(Convention::Amdgpu),
            _ => Self::Callee,
        }
    }
}

impl Function {
    pub fn is_entry_point(&self) -> bool {
        matches!(self.role, Role::EntryPoint(_))
    }
}

impl GlobalData {
    pub fn is_entry_point(&self) -> bool {
        self.function().is_some_and(Function::is_entry_point)
    }

    /// An external global with no section or metadata.
    pub fn new(name: &[u8], space: AddressSpace, value_type: Type, kind: GlobalKind) -> Self {
        let (name, linkage) = (name.into(), Linkage::External);
        Self { name, linkage, space, value_type, section: Box::default(), attachments: Vec::new(), offset: None, kind }
    }

    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// A variable's initializer, or an alias's target.
    pub fn value(&self) -> Option<Const> {
        match self.kind {
            GlobalKind::Variable(variable) => variable.initializer,
            GlobalKind::Alias(target) => target,
            GlobalKind::Function(_) | GlobalKind::IFunc => None,
        }
    }

    /// Whether it is meant for LLVM's own tools, as `llvm.used` and the strings of annotations are.
    pub fn is_message(&self) -> bool {
        self.name.starts_with(b"llvm.") || *self.section == *b"llvm.metadata"
    }

    /// Whether its section puts a variable of address space 0 in local memory.
    pub fn is_in_local_section(&self) -> bool {
        !self.section.is_empty() && memchr::memmem::find(&self.section, b"llspv_local").is_some()
    }

    /// The initializer of a variable that is no message.
    pub fn data_initializer(&self) -> Option<Const> {
        self.variable()?.initializer.filter(|_| !self.is_message())
    }

    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(function) => !function.has_body,
            GlobalKind::Alias(_) | GlobalKind::IFunc => false,
        }
    }

    /// The name for a message.
    pub fn display_name(&self) -> std::borrow::Cow<'_, str> {
        if self.name.is_empty() { "(unnamed)".into() } else { String::from_utf8_lossy(&self.name) }
    }
}

#[derive(Clone, Debug)]
pub struct Module {
    pub triple: Box<[u8]>,
    pub source_filename: Box<[u8]>,
    /// Whether there is any `module asm`.
    pub has_assembly: bool,
    pub types: Types,
    pub constants: Constants,
    pub globals: Table<Global, GlobalData>,
    pub attributes: Table<Attributes, AttributeList>,
    pub metadata: MetadataTable,
    pub ports: Vec<Port>,
    pub budget: Budget,
}

impl Default for Module {
    fn default() -> Self {
        let mut attributes = Table::default();
        attributes.push(AttributeList::default());
        Self {
            triple: Box::default(),
            source_filename: Box::default(),
            has_assembly: false,
            types: Types::default(),
            constants: Constants::default(),
            globals: Table::default(),
            attributes,
            metadata: MetadataTable::default(),
            ports: Vec::new(),
            budget: Budget::default(),
        }
    }
}

impl Module {
    pub fn address_of(&mut self, global: Global) -> Const {
        let ty = self.types.pointer(self.globals[global].space);
        self.address_as(global, ty)
    }

    /// The same where the address space of `global` may not have been read yet.
    pub fn address_as(&mut self, global: Global, ty: Type) -> Const {
        let is_function = self.globals[global].function().is_some();
        let features = if is_function { Features::FUNCTION_POINTER } else { Features::empty() };
        self.constants.address(&self.types, ty, global, features)
    }

    /// The global whose address `value` is, with no cast or offset.
    #[inline]
    pub fn as_global(&self, value: Value) -> Option<Global> {
        match self.constants.kind(value.as_const()?) {
            ConstKind::Global(global) => Some(global),
            _ => None,
        }
    }

    /// The text and the constraints of the inline assembly that `value` is.
    pub fn as_assembly(&self, value: Value) -> Option<[&[u8]; 2]> {
        match self.constants.kind(value.as_const()?) {
            ConstKind::Foreign(ForeignConst::InlineAsm { text, constraints, .. }) => {
                Some([text, constraints].map(|string| self.constants.bytes(string)))
            }
            _ => None,
        }
    }

    /// The bits of a constant integer or float, if they fit in 64.
    #[inline]
    pub fn as_bits(&self, value: Value) -> Option<u64> {
        self.constants.as_bits(value.as_const()?)
    }

    pub fn attributes_of(&self, global: Global) -> &AttributeList {
        match self.globals[global].kind {
            GlobalKind::Function(Function { attributes, .. }) | GlobalKind::Variable(Variable { attributes, .. }) => {
                &self.attributes[attributes]
            }
            GlobalKind::Alias(_) | GlobalKind::IFunc => &self.attributes[Attributes::NONE],
        }
    }

    pub fn is_undefined(&self, value: Value) -> bool {
        value.as_const().is_some_and(|constant| self.constants.is_undefined(constant))
    }

    /// Whether each invocation has its own copy of a variable, as Intel's vector compute extension allows.
    pub fn is_private_variable(&self, global: Global) -> bool {
        self.globals[global].space == AddressSpace::PRIVATE
            && self.attributes_of(global).function.string("VCGlobalVariable").is_some()
    }

    /// The type that a `getelementptr` leads to.
    pub fn reached_type(&self, source: Type, indices: &[Value]) -> Option<Type> {
        indices.iter().skip(1).try_fold(source, |ty, &index| self.types.member(ty, self.as_bits(index).unwrap_or(0)))
    }

    pub fn attachment(&self, global: Global, name: &str) -> Option<Metadata> {
        self.metadata.find(&self.globals[global].attachments, name)
    }

    /// The bits of a constant number, or of each lane of a constant vector if all are alike.
    #[inline(always)]
    pub fn uniform_bits(&self, value: Value) -> Option<u64> {
        let constant = value.as_const()?;
        self.constants.as_bits(constant).or_else(|| self.bits_of_lanes(constant))
    }

    #[inline(never)]
    fn bits_of_lanes(&self, constant: Const) -> Option<u64> {
        let constants = &self.constants;
        self.types.lanes(constants.ty(constant))?;
        match constants.kind(constant) {
            ConstKind::Null => Some(0),
            ConstKind::Aggregate(lanes) => {
                let (first, rest) = constants.list(lanes).split_first()?;
                constants.as_bits(*first).filter(|_| rest.iter().all(|lane| lane == first))
            }
            _ => None,
        }
    }

    /// The integer that a metadata node holds.
    pub fn metadata_number(&self, node: Metadata) -> Option<u64> {
        self.constants.as_bits(self.metadata.constant(node)?)
    }

    /// What `value` adds to its user's features, which is nothing unless it is a constant.
    #[inline(always)]
    pub fn operand_features(&self, value: Value) -> Features {
        value.as_const().map_or(Features::empty(), |constant| self.constants.features(constant))
    }

    /// The same for several.
    pub fn constant_features(&self, values: &[Value]) -> Features {
        values.iter().map(|&value| self.operand_features(value)).collect()
    }

    /// What a call to `callee` adds to its caller's features.
    #[inline]
    pub(super) fn call_features(&self, callee: Value) -> Features {
        match self.as_global(callee).map(|global| &self.globals[global]) {
            Some(global) if global.name.starts_with(b"llvm.spv.") => Features::INTRINSIC | Features::EXTERNAL_CALL,
            Some(global) if global.name.starts_with(b"llvm.") => Features::INTRINSIC,
            Some(global) if !global.is_declaration() => Features::empty(),
            Some(global) if global.function().is_some() => Features::EXTERNAL_CALL,
            _ => Features::EXTERNAL_CALL | Features::FUNCTION_POINTER,
        }
    }
}
