//! Defines nodes in an order in which each comes after those that it names.
//!
//! The graph has cycles and no limit on depth, so the walk has a stack of its own. A node that names one that is still
//! on the stack gets a stand-in: a declaration for a type, and the compile unit for a scope.

use std::collections::VecDeque;

use llspv_spirv::{Builder, Capability, Id, ShaderDebugInfo as Debug};

use super::files::{self, Files};
use super::members::Member;
use super::set::{Operand, Set, operands};
use super::types::DebugType;
use super::{Uses, dwarf, is, listed, members, units};
use crate::emit::printable;
use crate::ir::{DebugKind, Field, Metadata, MetadataTable, Module, SideTable};

/// What can wait until the walk's stack is empty, and so needs no stand-in.
pub enum Later {
    /// The members that a composite of `OpenCL.DebugInfo.100` has named ahead.
    Members(Id, Vec<(Id, Member)>),
    /// The template parameters of a composite or a function.
    Template(Id, Metadata),
    Node(Metadata),
}

pub struct Graph<'a> {
    pub builder: &'a mut Builder,
    pub module: &'a Module,
    pub metadata: &'a MetadataTable,
    pub set: Set,
    pub uses: Uses,
    pub later: VecDeque<Later>,
    pub types: SideTable<Metadata, Option<DebugType>>,
    /// The names that typedefs give to types that have none.
    pub given_names: SideTable<Metadata, Option<Metadata>>,
    /// The nodes that are defined and can be a parent, each with its compile unit.
    pub scopes: SideTable<Metadata, Option<(Id, Metadata)>>,
    /// The nodes that are defined and are neither a type nor a scope.
    pub others: SideTable<Metadata, Option<Id>>,
    /// The compile unit of a node that names none.
    pub unit: Option<(Id, Metadata)>,
    files: Files,
    strings: SideTable<Metadata, Option<Id>>,
    visited: SideTable<Metadata, bool>,
}

impl<'a> Graph<'a> {
    pub fn new(builder: &'a mut Builder, module: &'a Module, set: Set, files: Files, uses: Uses) -> Self {
        Self {
            builder,
            module,
            metadata: &module.metadata,
            set,
            uses,
            later: VecDeque::new(),
            types: SideTable::default(),
            given_names: SideTable::default(),
            scopes: SideTable::default(),
            others: SideTable::default(),
            unit: None,
            files,
            strings: SideTable::default(),
            visited: SideTable::default(),
        }
    }

    pub fn define_all(mut self, variables: &[(Metadata, Id)]) {
        let metadata = self.metadata;
        units(metadata).for_each(|unit| self.visit(unit));
        std::mem::take(&mut self.uses.order).into_iter().for_each(|node| self.visit(node));
        let mut owners = SideTable::<Metadata, Option<(Id, Metadata)>>::default();
        let of_units =
            || units(metadata).flat_map(|unit| listed(metadata, unit, Field::Globals).map(move |node| (unit, node)));
        of_units().for_each(|(unit, node)| owners[node] = self.scopes[unit]);
        let in_module = variables.iter().map(|&(node, id)| (node, Some(id)));
        for (node, id) in in_module.chain(of_units().map(|(_, node)| (node, None))) {
            self.unit = owners[node].or(self.unit);
            self.global_variable(node, id);
        }
        for unit in units(metadata) {
            self.unit = self.scopes[unit];
            let kept = listed(metadata, unit, Field::Enums).chain(listed(metadata, unit, Field::RetainedTypes));
            kept.for_each(|node| self.visit(node));
        }
        while let Some(later) = self.later.pop_front().filter(|_| self.builder.error().is_none()) {
            match later {
                Later::Members(parent, members) => self.members_named_ahead(parent, &members),
                Later::Template(target, node) => self.template(target, node),
                Later::Node(node) => self.visit(node),
            }
        }
    }

    /// Defines a node after all that it needs. It must not be called while a node is being defined.
    pub fn visit(&mut self, root: Metadata) {
        let mut stack = vec![(root, false)];
        while let Some((node, is_ready)) = stack.pop().filter(|_| self.builder.error().is_none()) {
            if is_ready {
                self.define_node(node);
            } else if !std::mem::replace(&mut self.visited[node], true) {
                stack.push((node, true));
                let height = stack.len();
                self.for_each_need(node, |need| stack.push((need, false)));
                stack[height..].reverse();
            }
        }
    }

    fn for_each_need(&mut self, node: Metadata, mut need: impl FnMut(Metadata)) {
        use DebugKind as Kind;
        let metadata = self.metadata;
        let Some(kind) = metadata.debug_kind(node) else { return };
        let tag = metadata.field_number(node, Field::Tag);
        let fields: &[Field] = match kind {
            Kind::Location => &[Field::Scope, Field::InlinedAt],
            Kind::Subprogram => &[Field::Unit, Field::Scope, Field::Type, Field::Declaration],
            Kind::LexicalBlock | Kind::LexicalBlockFile | Kind::Namespace | Kind::Module => &[Field::Scope],
            Kind::LocalVariable | Kind::GlobalVariable => &[Field::Scope, Field::Type],
            Kind::DerivedType if tag == dwarf::tag::POINTER_TO_MEMBER => &[Field::BaseType, Field::ExtraData],
            Kind::DerivedType | Kind::CompositeType => &[Field::BaseType, Field::Scope],
            _ => &[],
        };
        fields.iter().filter_map(|&field| metadata.field_node(node, field)).for_each(&mut need);
        match (kind, metadata.field_node(node, Field::BaseType)) {
            (Kind::SubroutineType, _) => listed(metadata, node, Field::Types).for_each(need),
            (Kind::CompositeType, _) if self.set.is_non_semantic() => {
                members::of(metadata, node).into_iter().filter_map(|member| member.ty(metadata)).for_each(need);
            }
            (Kind::DerivedType, Some(base)) if tag == dwarf::tag::TYPEDEF => {
                self.given_names[base].get_or_insert(node);
            }
            _ => {}
        }
    }

    fn define_node(&mut self, node: Metadata) {
        use DebugKind as Kind;
        match self.metadata.debug_kind(node) {
            Some(Kind::CompileUnit) => self.compile_unit(node),
            Some(Kind::Subprogram) => self.subprogram(node),
            Some(Kind::LexicalBlock) => self.lexical_block(node),
            Some(Kind::LexicalBlockFile) => self.scopes[node] = self.enclosing(node),
            Some(Kind::Namespace | Kind::Module) => self.namespace(node),
            Some(Kind::Location) => self.inlined_at(node),
            Some(Kind::LocalVariable) => self.local_variable(node),
            Some(
                Kind::BasicType | Kind::StringType | Kind::DerivedType | Kind::CompositeType | Kind::SubroutineType,
            ) => {
                self.define_type(node);
            }
            _ => {}
        }
    }
}

/// # The operands that many instructions have
impl Graph<'_> {
    /// Defines `node`, under the id that functions know it by if there is one.
    pub fn define(&mut self, node: Metadata, instruction: Debug, operands: &[Operand]) -> Id {
        let id = self.uses.ids[node].unwrap_or_else(|| self.builder.id());
        self.set.define(self.builder, id, instruction, operands);
        id
    }

    pub fn intern(&mut self, instruction: Debug, operands: &[Operand]) -> Id {
        self.set.intern(self.builder, instruction, operands)
    }

    pub fn none(&mut self) -> Id {
        self.intern(Debug::DebugInfoNone, &[])
    }

    pub fn string(&mut self, node: Metadata, field: Field) -> Id {
        let Some(string) = self.metadata.field_node(node, field) else { return self.builder.string("") };
        *self.strings[string]
            .get_or_insert_with(|| self.builder.string(printable(self.metadata.field_string(node, field))))
    }

    pub fn number(&self, node: Metadata, field: Field) -> u32 {
        u32::try_from(self.metadata.field_number(node, field)).unwrap_or(0)
    }

    pub fn flags(&self, node: Metadata) -> u32 {
        dwarf::flags(self.metadata.field_number(node, Field::Flags))
    }

    /// A constant of 32 bits, or if it needs more, of 64 bits where the module has those anyway.
    pub fn constant(&mut self, number: u64) -> Option<Id> {
        match u32::try_from(number) {
            Ok(number) => Some(self.builder.constant_u32(number)),
            Err(_) => self.wide_constant(number),
        }
    }

    pub fn wide_constant(&mut self, bits: u64) -> Option<Id> {
        let ty = self.builder.is_free(Capability::Int64).then(|| self.builder.type_int(64, false))?;
        Some(self.builder.constant(ty, bits))
    }

    /// The size in bits. Zero says that it is unknown.
    pub fn size(&mut self, node: Metadata) -> Id {
        self.constant(self.metadata.field_number(node, Field::Size)).unwrap_or_else(|| self.builder.constant_u32(0))
    }

    pub fn source(&mut self, node: Metadata) -> Id {
        let of_unit = || files::of(self.metadata, self.unit?.1);
        let file = files::of(self.metadata, node).or_else(of_unit);
        self.files.source(self.builder, self.set, self.metadata, file)
    }

    /// The source, the line and the column.
    pub fn place(&mut self, node: Metadata) -> [Operand; 3] {
        operands![self.source(node), self.number(node, Field::Line), self.number(node, Field::Column)]
    }

    /// The scope around a node, with its compile unit.
    pub fn enclosing(&self, node: Metadata) -> Option<(Id, Metadata)> {
        let scope = |field| self.scopes[self.metadata.field_node(node, field)?];
        let unit = self.metadata.field_node(node, Field::Unit).filter(is(self.metadata, DebugKind::CompileUnit));
        scope(Field::Scope).or(unit.and_then(|unit| self.scopes[unit])).or(self.unit)
    }

    pub fn parent(&self, node: Metadata) -> Option<Id> {
        self.enclosing(node).map(|scope| scope.0)
    }

    /// Lets `id` be the parent of the nodes that are in `node`.
    pub fn open_scope(&mut self, node: Metadata, id: Id) {
        self.scopes[node] = self.enclosing(node).map(|(_, unit)| (id, unit));
    }
}
