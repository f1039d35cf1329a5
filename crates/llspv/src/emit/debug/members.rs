//! The fields and the base classes of a composite.
//!
//! In `OpenCL.DebugInfo.100` a composite names its members before they are defined, so a type can point to itself.
//! The non-semantic sets forbid that: there the members come first.

use llspv_spirv::{DebugInfoFlags as Flags, Id, ShaderDebugInfo as Debug};

use super::dwarf::{self, tag};
use super::graph::{Graph, Later};
use super::set::{MAX_LISTED, operands};
use super::{is, listed};
use crate::ir::{DebugKind, Field, Metadata, MetadataTable};

#[derive(Clone, Copy)]
pub struct Member {
    node: Metadata,
    /// Whether it is a base class of a class or a struct.
    is_base: bool,
}

impl Member {
    pub fn ty(self, metadata: &MetadataTable) -> Option<Metadata> {
        metadata.field_node(self.node, Field::BaseType)
    }
}

/// The discriminant and the variants of a Rust enum become fields that overlap. A virtual base has no fixed offset.
pub fn of(metadata: &MetadataTable, composite: Metadata) -> Vec<Member> {
    let tag_of = |node| metadata.field_number(node, Field::Tag);
    let elements = listed(metadata, composite, Field::Elements).flat_map(|element| {
        let variants = (tag_of(element) == tag::VARIANT_PART).then(|| listed(metadata, element, Field::Elements));
        let first = if variants.is_some() { metadata.field_node(element, Field::Discriminator) } else { Some(element) };
        first.into_iter().chain(variants.into_iter().flatten())
    });
    let member = |node| match tag_of(node) {
        tag::MEMBER | tag::VARIABLE => Some(Member { node, is_base: false }),
        tag::INHERITANCE if metadata.field_number(node, Field::Flags) & dwarf::VIRTUAL == 0 => {
            Some(Member { node, is_base: tag_of(composite) != tag::UNION })
        }
        _ => None,
    };
    elements.take(MAX_LISTED).filter(is(metadata, DebugKind::DerivedType)).filter_map(member).collect()
}

impl Graph<'_> {
    /// The ids of the members of `composite`, which is about to be defined as `id`.
    pub(super) fn members(&mut self, composite: Metadata, id: Id) -> Vec<Id> {
        let members: Vec<_> = of(self.metadata, composite).into_iter().map(|each| (self.builder.id(), each)).collect();
        let ids = members.iter().map(|member| member.0).collect();
        match self.set.is_non_semantic() {
            true => members.into_iter().for_each(|(id, member)| self.member(id, member, None)),
            false => self.later.push_back(Later::Members(id, members)),
        }
        ids
    }

    pub(super) fn members_named_ahead(&mut self, parent: Id, members: &[(Id, Member)]) {
        for &(id, member) in members {
            if let Some(ty) = member.ty(self.metadata) {
                self.visit(ty);
            }
            self.member(id, member, Some(parent));
        }
    }

    fn member(&mut self, id: Id, member: Member, parent: Option<Id>) {
        let metadata = self.metadata;
        let node = member.node;
        let ty = self.type_in(node, Field::BaseType);
        let size = self.size(node);
        let mut flags = self.flags(node);
        let offset = self.constant(metadata.field_number(node, Field::Offset));
        let offset = offset.unwrap_or_else(|| self.builder.constant_u32(u32::MAX));
        if member.is_base && ty.is_class && parent.is_some() {
            let operands = operands![parent, ty.id, offset, size, flags];
            return self.set.define(self.builder, id, Debug::DebugTypeInheritance, &operands);
        }
        // The validator refuses every inheritance of the non-semantic sets, so there a base is a field of its name.
        let base = member.ty(metadata).filter(|_| member.is_base);
        let name = self.string(base.unwrap_or(node), Field::Name);
        let size = base.map_or(size, |base| self.size(base));
        if metadata.field_number(node, Field::Tag) == tag::VARIABLE {
            flags |= Flags::FlagStaticMember.0;
        }
        let value = metadata.field_node(node, Field::ExtraData).filter(|_| flags & Flags::FlagStaticMember.0 != 0);
        let value = value.and_then(|value| self.constant(self.module.metadata_number(value)?));
        let [source, line, column] = self.place(node);
        let operands = operands![name, ty.id, source, line, column, parent, offset, size, flags, value];
        self.set.define(self.builder, id, Debug::DebugTypeMember, &operands);
    }
}
