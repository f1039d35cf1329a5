//! Types, in the forms that the validator accepts.

use llspv_spirv::{
    Capability, DebugBaseTypeAttributeEncoding as Encoding, DebugCompositeType as Tag, DebugInfoFlags as Flags,
    DebugTypeQualifier as Qualifier, Id, ShaderDebugInfo as Debug, StorageClass,
};

use super::dwarf::{self, tag};
use super::graph::{Graph, Later};
use super::set::{MAX_LISTED, Operand, operands};
use super::{is, listed};
use crate::ir::{AddressSpace, DebugKind, Field, FieldValue, Metadata};

/// How many pointers, qualifiers and typedefs a stand-in may have before its declaration.
const STAND_IN_DEPTH: u32 = 16;
/// The validator's limit. A longer vector is an array.
const MAX_LANES: u32 = 4;

#[derive(Clone, Copy)]
pub struct DebugType {
    pub id: Id,
    /// The `DebugTypeBasic` that it is or that it renames. A typedef or a vector can have no other base.
    basic: Option<Id>,
    /// Whether it is a class or a struct, as both ends of an inheritance must be.
    pub is_class: bool,
}

impl From<Id> for DebugType {
    fn from(id: Id) -> Self {
        Self { id, basic: None, is_class: false }
    }
}

impl Graph<'_> {
    /// Replaces the node's stand-in, if it has one.
    pub(super) fn define_type(&mut self, node: Metadata) {
        self.types[node] = Some(self.new_type(node, 0));
    }

    /// The type in a field of a node.
    pub(super) fn type_in(&mut self, node: Metadata, field: Field) -> DebugType {
        self.type_or_stand_in(self.metadata.field_node(node, field), 0)
    }

    /// Only a type that is defined already is complete. A stand-in is kept, so that no type is written more than twice.
    fn type_or_stand_in(&mut self, node: Option<Metadata>, depth: u32) -> DebugType {
        let Some(node) = node else { return self.opaque("void") };
        if let Some(ty) = self.types[node] {
            return ty;
        }
        let unknown = self.opaque("<unknown>");
        self.types[node] = Some(unknown);
        let ty = if depth < STAND_IN_DEPTH { self.new_type(node, depth + 1) } else { unknown };
        *self.types[node].insert(ty)
    }

    /// A `depth` above zero asks for a stand-in.
    fn new_type(&mut self, node: Metadata, depth: u32) -> DebugType {
        let metadata = self.metadata;
        let base = |graph: &mut Self| graph.type_or_stand_in(metadata.field_node(node, Field::BaseType), depth);
        match (metadata.debug_kind(node), metadata.field_number(node, Field::Tag)) {
            (Some(DebugKind::SubroutineType), _) => self.function_type(node, depth).into(),
            (Some(DebugKind::DerivedType), tag) => {
                let base = base(self);
                self.derived(node, tag, base, depth)
            }
            (Some(DebugKind::CompositeType), tag::ARRAY) => {
                let element = base(self);
                self.array(node, element).into()
            }
            (Some(DebugKind::CompositeType), tag::ENUMERATION) if self.number(node, Field::Size) != 0 => {
                let underlying = metadata.field_node(node, Field::BaseType).map(|_| base(self).id);
                self.enumeration(node, underlying).into()
            }
            (Some(DebugKind::CompositeType), tag::CLASS) => self.composite(node, Tag::Class, depth > 0),
            (Some(DebugKind::CompositeType), tag::STRUCTURE) => self.composite(node, Tag::Structure, depth > 0),
            (Some(DebugKind::CompositeType), tag::UNION) => self.composite(node, Tag::Union, depth > 0),
            (kind, _) => {
                let is_basic = kind == Some(DebugKind::BasicType);
                let encoding = dwarf::encoding(if is_basic { metadata.field_number(node, Field::Encoding) } else { 0 });
                let name = self.string(node, Field::Name);
                let size = self.size(node);
                self.basic(name, size, encoding)
            }
        }
    }

    fn basic(&mut self, name: Id, size: Id, encoding: Encoding) -> DebugType {
        let flags = self.set.is_non_semantic().then_some(0);
        let id = self.intern(Debug::DebugTypeBasic, &operands![name, size, encoding.0, flags]);
        DebugType { basic: Some(id), ..id.into() }
    }

    /// A type of which only the name is known. Most operands that are types cannot be `DebugInfoNone`.
    fn opaque(&mut self, name: &str) -> DebugType {
        let name = self.builder.string(name);
        let size = self.builder.constant_u32(0);
        self.basic(name, size, Encoding::Unspecified)
    }

    fn derived(&mut self, node: Metadata, tag: u64, base: DebugType, depth: u32) -> DebugType {
        let qualifier = match tag {
            tag::POINTER => return self.pointer(node, base, Flags::None),
            tag::REFERENCE => return self.pointer(node, base, Flags::FlagLValueReference),
            tag::RVALUE_REFERENCE => return self.pointer(node, base, Flags::FlagRValueReference),
            tag::POINTER_TO_MEMBER => {
                let class = self.type_or_stand_in(self.metadata.field_node(node, Field::ExtraData), depth);
                return self.intern(Debug::DebugTypePtrToMember, &operands![base.id, class.id]).into();
            }
            tag::TYPEDEF if base.basic.is_some() => {
                let [source, line, column] = self.place(node);
                let operands =
                    operands![self.string(node, Field::Name), base.basic, source, line, column, self.parent(node)];
                return DebugType { id: self.intern(Debug::DebugTypedef, &operands), ..base };
            }
            tag::CONST => Qualifier::ConstType,
            tag::VOLATILE => Qualifier::VolatileType,
            tag::RESTRICT => Qualifier::RestrictType,
            tag::ATOMIC => Qualifier::AtomicType,
            _ => return base,
        };
        self.intern(Debug::DebugTypeQualifier, &operands![base.id, qualifier.0]).into()
    }

    fn pointer(&mut self, node: Metadata, pointee: DebugType, flags: Flags) -> DebugType {
        let class = match AddressSpace(self.number(node, Field::AddressSpace)) {
            AddressSpace::PRIVATE => StorageClass::Function,
            AddressSpace::CONSTANT => StorageClass::UniformConstant,
            AddressSpace::LOCAL => StorageClass::Workgroup,
            // As a literal, it needs its capability.
            AddressSpace::GENERIC if self.set.is_non_semantic() || self.builder.is_free(Capability::GenericPointer) => {
                StorageClass::Generic
            }
            _ => StorageClass::CrossWorkgroup,
        };
        self.intern(Debug::DebugTypePointer, &operands![pointee.id, class.0, self.flags(node) | flags.0]).into()
    }

    /// Each dimension is an array of its own, since runtimes read further counts as lower bounds.
    fn array(&mut self, node: Metadata, element: DebugType) -> Id {
        let metadata = self.metadata;
        let counts: Vec<_> = listed(metadata, node, Field::Elements).map(|range| self.count(range)).collect();
        let is_vector = metadata.field_number(node, Field::Flags) & dwarf::VECTOR != 0;
        if let (true, Some(basic), &[Some(lanes @ ..=MAX_LANES)]) = (is_vector, element.basic, &counts[..]) {
            return self.intern(Debug::DebugTypeVector, &operands![basic, lanes]);
        }
        let counts = if counts.is_empty() { &[None] } else { &counts[..] };
        counts.iter().rfold(element.id, |element, count| {
            // The non-semantic sets say "unknown" with a zero. The other forbids one, and can only leave it out.
            let count = count.or(self.set.is_non_semantic().then_some(0)).map(|count| self.builder.constant_u32(count));
            self.intern(Debug::DebugTypeArray, &operands![element, count])
        })
    }

    /// The length of a `!DISubrange`, if it is a constant above zero.
    fn count(&self, range: Metadata) -> Option<u32> {
        let bound = |field| match self.metadata.field_values(range, field).next() {
            Some(FieldValue::Number(number)) => Some(number),
            Some(FieldValue::Node(_)) => None,
            None => (field == Field::LowerBound).then_some(0),
        };
        let between = || Some(bound(Field::UpperBound)?.wrapping_sub(bound(Field::LowerBound)?).wrapping_add(1));
        u32::try_from(bound(Field::Count).or_else(between)?).ok().filter(|&count| count != 0)
    }

    /// The type of a subprogram. With only line tables it has none.
    pub(super) fn signature(&mut self, node: Option<Metadata>) -> Id {
        match node.filter(is(self.metadata, DebugKind::SubroutineType)) {
            Some(node) => self.type_or_stand_in(Some(node), 0).id,
            None => self.intern(Debug::DebugTypeFunction, &operands![0, self.set.void]),
        }
    }

    fn function_type(&mut self, node: Metadata, depth: u32) -> Id {
        let types = self.metadata.field_node(node, Field::Types).map_or(&[][..], |list| self.metadata.tuple(list));
        let result = types.first().copied().flatten();
        let result = result.map_or(self.set.void, |result| self.type_or_stand_in(Some(result), depth).id);
        let mut operands = operands![self.flags(node), result].to_vec();
        let parameters = types.iter().skip(1).flatten().take(MAX_LISTED);
        operands.extend(parameters.map(|&parameter| Operand::Id(self.type_or_stand_in(Some(parameter), depth).id)));
        self.intern(Debug::DebugTypeFunction, &operands)
    }

    /// Its own name, or else that of the typedef that cannot be written for it.
    fn type_name(&mut self, node: Metadata) -> Id {
        let given = self.given_names[node].filter(|_| self.metadata.field_string(node, Field::Name).is_empty());
        self.string(given.unwrap_or(node), Field::Name)
    }

    fn enumeration(&mut self, node: Metadata, underlying: Option<Id>) -> Id {
        let metadata = self.metadata;
        let name = self.type_name(node);
        let underlying = underlying.unwrap_or_else(|| self.none());
        let [source, line, column] = self.place(node);
        let is_wide = self.number(node, Field::Size) > 32;
        let mut operands =
            operands![name, underlying, source, line, column, self.parent(node), self.size(node), self.flags(node)]
                .to_vec();
        for enumerator in listed(metadata, node, Field::Elements).take(MAX_LISTED / 2) {
            let value = metadata.field_number(enumerator, Field::Value);
            if let Some(value) = self.constant(if is_wide { value } else { value & u64::from(u32::MAX) }) {
                operands.extend(operands![value, self.string(enumerator, Field::Name)]);
            }
        }
        self.intern(Debug::DebugTypeEnum, &operands)
    }

    fn composite(&mut self, node: Metadata, tag: Tag, is_stand_in: bool) -> DebugType {
        let flags = self.flags(node) | if is_stand_in { Flags::FlagFwdDecl.0 } else { 0 };
        let name = self.type_name(node);
        let [source, line, column] = self.place(node);
        let identifier = self.string(node, Field::Identifier);
        let size = self.size(node);
        let mut operands =
            operands![name, tag.0, source, line, column, self.parent(node), identifier, size, flags].to_vec();
        let id = self.builder.id();
        if !is_stand_in {
            operands.extend(self.members(node, id).into_iter().map(Operand::Id));
            self.open_scope(node, id);
            self.later.push_back(Later::Template(id, node));
        }
        self.set.define(self.builder, id, Debug::DebugTypeComposite, &operands);
        DebugType { is_class: tag != Tag::Union, ..id.into() }
    }
}
