//! Compile units, functions, scopes and variables.

use llspv_spirv::{DebugInfoFlags as Flags, Id, ShaderDebugInfo as Debug};

use super::graph::{Graph, Later};
use super::set::operands;
use super::{dwarf, expressions, is, is_definition, listed};
use crate::ir::{DebugKind, Field, Metadata};
use crate::options::DebugFormat;

const DEFAULT_DWARF_VERSION: u32 = 4;

impl Graph<'_> {
    pub(super) fn compile_unit(&mut self, node: Metadata) {
        let format = self.set.format;
        let version: u32 = if self.set.is_non_semantic() { 100 } else { 0x1_0000 };
        let language = dwarf::language(self.metadata.field_number(node, Field::Language), format);
        let producer = (format == DebugFormat::Shader200).then(|| self.string(node, Field::Producer));
        let operands = operands![version, self.dwarf_version(), self.source(node), language, producer];
        self.scopes[node] = Some((self.define(node, Debug::DebugCompilationUnit, &operands), node));
        self.unit = self.unit.or(self.scopes[node]);
    }

    fn dwarf_version(&self) -> u32 {
        let metadata = self.metadata;
        let version = |flag| {
            metadata.string(metadata.operand(flag, 1)?).filter(|name| *name == b"Dwarf Version")?;
            u32::try_from(self.module.metadata_number(metadata.operand(flag, 2)?)?).ok()
        };
        metadata.named("llvm.module.flags").find_map(version).unwrap_or(DEFAULT_DWARF_VERSION)
    }

    pub(super) fn subprogram(&mut self, node: Metadata) {
        let metadata = self.metadata;
        let flags = self.flags(node) | dwarf::subprogram_flags(metadata.field_number(node, Field::SpFlags));
        let ty = self.signature(metadata.field_node(node, Field::Type));
        let name = self.string(node, Field::Name);
        let [source, line, column] = self.place(node);
        let shared =
            operands![name, ty, source, line, column, self.parent(node), self.string(node, Field::LinkageName), flags];
        if !is_definition(metadata, node) {
            self.others[node] = Some(self.define(node, Debug::DebugFunctionDeclaration, &shared));
            return;
        }
        let definition = self.uses.definitions[node];
        let function = (!self.set.is_non_semantic())
            .then(|| definition.map_or_else(|| self.none(), |definition| definition.function));
        let declaration = metadata.field_node(node, Field::Declaration).filter(is(metadata, DebugKind::Subprogram));
        let own =
            operands![self.number(node, Field::ScopeLine), function, declaration.and_then(|node| self.others[node])];
        let id = self.define(node, Debug::DebugFunction, &[&shared[..], &own].concat());
        self.open_scope(node, id);
        if self.set.is_for_vulkan && definition.is_some_and(|definition| definition.is_kernel) {
            self.entry_point(node);
        }
        self.later.push_back(Later::Template(id, node));
        let variables = listed(metadata, node, Field::RetainedNodes).filter(is(metadata, DebugKind::LocalVariable));
        self.later.extend(variables.map(Later::Node));
    }

    /// Shader debuggers start from this.
    fn entry_point(&mut self, node: Metadata) {
        let Some((function, unit)) = self.scopes[node] else { return };
        let (producer, arguments) = (self.string(unit, Field::Producer), self.string(unit, Field::Flags));
        self.intern(
            Debug::DebugEntryPoint,
            &operands![function, self.scopes[unit].map(|unit| unit.0), producer, arguments],
        );
    }

    pub(super) fn lexical_block(&mut self, node: Metadata) {
        let [source, _, column] = self.place(node);
        // Runtimes refuse a block that has no line.
        let line = self.number(node, Field::Line).max(1);
        let id = self.define(node, Debug::DebugLexicalBlock, &operands![source, line, column, self.parent(node)]);
        self.open_scope(node, id);
    }

    /// A namespace is a block with a name.
    pub(super) fn namespace(&mut self, node: Metadata) {
        let is_inline = (self.set.format == DebugFormat::Shader200)
            .then(|| self.builder.constant_bool(self.number(node, Field::ExportSymbols) != 0));
        let [source, line, column] = self.place(node);
        let operands = operands![source, line, column, self.parent(node), self.string(node, Field::Name), is_inline];
        let id = self.define(node, Debug::DebugLexicalBlock, &operands);
        self.open_scope(node, id);
    }

    pub(super) fn inlined_at(&mut self, node: Metadata) {
        let outer = self.metadata.field_node(node, Field::InlinedAt).filter(is(self.metadata, DebugKind::Location));
        let operands =
            operands![self.number(node, Field::Line), self.parent(node), outer.and_then(|node| self.others[node])];
        self.others[node] = Some(self.define(node, Debug::DebugInlinedAt, &operands));
    }

    pub(super) fn local_variable(&mut self, node: Metadata) {
        let name = self.string(node, Field::Name);
        let ty = self.type_in(node, Field::Type).id;
        let argument = Some(self.number(node, Field::Arg)).filter(|&number| number != 0);
        let [source, line, column] = self.place(node);
        let operands = operands![name, ty, source, line, column, self.parent(node), self.flags(node), argument];
        self.define(node, Debug::DebugLocalVariable, &operands);
    }

    /// `pair` is a `!DIGlobalVariableExpression`, or before LLVM 4 the variable itself.
    pub(super) fn global_variable(&mut self, pair: Metadata, storage: Option<Id>) {
        let metadata = self.metadata;
        let node = metadata.field_node(pair, Field::Var).unwrap_or(pair);
        if !is(metadata, DebugKind::GlobalVariable)(&node) || self.others[node].is_some() {
            return;
        }
        self.visit(node);
        let expression = metadata.field_node(pair, Field::Expr);
        let storage =
            storage.filter(|_| !expression.is_some_and(|each| expressions::is_fragment(metadata, each, self.set)));
        let value = storage.or_else(|| self.constant(expressions::constant(metadata, expression?)?));
        let value = value.unwrap_or_else(|| self.none());
        let flag = |field, flag: Flags| if self.number(node, field) != 0 { flag.0 } else { 0 };
        let flags = flag(Field::IsLocal, Flags::FlagIsLocal) | flag(Field::IsDefinition, Flags::FlagIsDefinition);
        let name = self.string(node, Field::Name);
        let ty = self.type_in(node, Field::Type).id;
        let [source, line, column] = self.place(node);
        let linkage_name = self.string(node, Field::LinkageName);
        let operands = operands![name, ty, source, line, column, self.parent(node), linkage_name, value, flags];
        self.others[node] = Some(self.define(node, Debug::DebugGlobalVariable, &operands));
    }

    pub(super) fn template(&mut self, target: Id, node: Metadata) {
        let metadata = self.metadata;
        let mut operands = operands![target].to_vec();
        for parameter in listed(metadata, node, Field::TemplateParams).take(super::set::MAX_LISTED) {
            let Some(ty) = metadata.field_node(parameter, Field::Type) else { continue };
            self.visit(ty);
            let value = match metadata.debug_kind(parameter) {
                Some(DebugKind::TemplateTypeParameter) => Some(self.none()),
                _ => {
                    let value = metadata.field_node(parameter, Field::Value);
                    value.and_then(|value| self.constant(self.module.metadata_number(value)?))
                }
            };
            let Some(value) = value else { continue };
            let name = self.string(parameter, Field::Name);
            let ty = self.type_in(parameter, Field::Type).id;
            let [source, line, column] = self.place(node);
            let parameter =
                self.intern(Debug::DebugTypeTemplateParameter, &operands![name, ty, value, source, line, column]);
            operands.push(parameter.into());
        }
        if operands.len() > 1 {
            self.intern(Debug::DebugTypeTemplate, &operands);
        }
    }
}
