//! Debug information, for both targets. `docs/debug-information.md` says what is kept.
//!
//! While functions are written, [`DebugInfo`] marks their instructions, and only draws ids for the scopes and variables
//! that the marks name. At the end it defines those, and all that they lead to. By then it is known which functions
//! and variables the module has. Every node has some valid form, so a drawn id is never left undefined.

mod dwarf;
mod expressions;
mod files;
mod graph;
mod members;
mod set;
mod symbols;
mod types;

use llspv_spirv::{Builder, Id, Op as Opcode, ShaderDebugInfo as Debug};

use crate::ir::{DebugKind, DebugRecord, Field, Location, Metadata, MetadataTable, Module, SideTable};
use crate::options::Options;
use expressions::Expression;
use files::Files;
use graph::Graph;
use set::{Set, operands};

/// What a debug record can say of its variable.
#[derive(Clone, Copy)]
pub enum Subject {
    /// An `OpVariable` or a parameter that is the variable's memory.
    Storage(Id),
    /// The value of the record, which is the address if the record says so.
    Value(Id),
    /// Whatever was said before holds no longer.
    Unavailable,
}

/// A function of the module that a subprogram describes.
#[derive(Clone, Copy)]
struct Definition {
    function: Id,
    is_kernel: bool,
}

/// The nodes that functions have named.
#[derive(Default)]
struct Uses {
    ids: SideTable<Metadata, Option<Id>>,
    /// In the order of first use, which unlike their numbers is the same for text and bitcode.
    order: Vec<Metadata>,
    definitions: SideTable<Metadata, Option<Definition>>,
}

impl Uses {
    fn id(&mut self, builder: &mut Builder, node: Metadata) -> Id {
        *self.ids[node].get_or_insert_with(|| {
            self.order.push(node);
            builder.id()
        })
    }
}

#[derive(Default)]
pub struct DebugInfo {
    /// `None` if there are only lines.
    set: Option<Set>,
    files: Files,
    uses: Uses,
    /// The subprogram of the current function. Without one, the function gets only lines.
    subprogram: Option<Metadata>,
    /// The `DebugFunctionDefinition` that waits for the entry block.
    undeclared: Option<(Id, Id)>,
    /// What is in force in the current block: a file, a line and a column; a scope and where it was inlined.
    line: Option<(Metadata, u32, u32)>,
    scope: Option<(Metadata, Option<Metadata>)>,
    has_debug_line: bool,
}

impl DebugInfo {
    pub fn new(builder: &mut Builder, module: &Module, options: &Options) -> Self {
        Self { set: units(&module.metadata).next().and_then(|_| Set::import(builder, options)), ..Self::default() }
    }

    /// Whether scopes and variables are wanted in the current function.
    pub fn has_scopes(&self) -> bool {
        self.subprogram.is_some()
    }

    /// Says that the open function, `function`, is what `subprogram` describes.
    pub fn begin_function(
        &mut self,
        builder: &mut Builder,
        metadata: &MetadataTable,
        subprogram: Option<Metadata>,
        function: Id,
        is_kernel: bool,
    ) {
        let Some(set) = self.set else { return };
        // A subprogram has one function, though a kernel that is also called has two.
        self.subprogram =
            subprogram.filter(|&node| is_definition(metadata, node) && self.uses.definitions[node].is_none());
        let Some(subprogram) = self.subprogram else { return };
        self.uses.definitions[subprogram] = Some(Definition { function, is_kernel });
        let id = self.uses.id(builder, subprogram);
        self.undeclared = set.is_non_semantic().then_some((id, function));
    }

    /// Marks end with their block.
    pub fn begin_block(&mut self) {
        (self.line, self.scope, self.has_debug_line) = (None, None, false);
    }

    /// Marks a phi, before which only an `OpLine` may stand. Gives whether the line is a new one.
    pub fn mark_line(&mut self, builder: &mut Builder, metadata: &MetadataTable, location: Option<Location>) -> bool {
        let line = location
            .filter(|location| location.line != 0)
            .and_then(|Location { line, column, scope, .. }| Some((files::of(metadata, scope)?, line, column)));
        if std::mem::replace(&mut self.line, line) == line {
            return false;
        }
        match line {
            Some((file, line, column)) => {
                let path = self.files.path(builder, metadata, file);
                builder.line(path, line, column);
            }
            None => builder.no_line(),
        }
        true
    }

    /// Marks the instructions that follow. With no location they stay in the last scope, since LLVM-based runtimes
    /// refuse a call that is in none.
    pub fn mark(&mut self, builder: &mut Builder, metadata: &MetadataTable, location: Option<Location>) {
        let is_new_line = self.mark_line(builder, metadata, location);
        let (Some(set), Some(subprogram)) = (self.set, self.subprogram) else { return };
        let own = location.and_then(|location| {
            Some((
                local_scope(metadata, location.scope)?,
                location.inlined_at.filter(is(metadata, DebugKind::Location)),
            ))
        });
        let scope = own.or(self.scope).unwrap_or((subprogram, None));
        if self.scope.replace(scope) != Some(scope) {
            let (scope, inlined_at) = (self.uses.id(builder, scope.0), scope.1.map(|node| self.uses.id(builder, node)));
            set.local(builder, Debug::DebugScope, &operands![scope, inlined_at]);
        }
        if let Some((subprogram, function)) = self.undeclared.take() {
            set.local(builder, Debug::DebugFunctionDefinition, &operands![subprogram, function]);
        }
        if set.is_non_semantic() && (is_new_line || self.has_debug_line != self.line.is_some()) {
            self.has_debug_line = self.line.is_some();
            match self.line {
                Some((file, line, column)) => {
                    let source = self.files.source(builder, set, metadata, Some(file));
                    set.local(builder, Debug::DebugLine, &operands![source, line, line, column, column]);
                }
                None => set.local(builder, Debug::DebugNoLine, &[]),
            }
        }
    }

    /// Writes a `DebugDeclare` or a `DebugValue`.
    pub fn record(&mut self, builder: &mut Builder, metadata: &MetadataTable, record: &DebugRecord, subject: Subject) {
        let (Some(set), Some(location)) = (self.set, record.location) else { return };
        let Some(mut expression) = Expression::parse(metadata, record.expression, set) else { return };
        let (instruction, value) = match subject {
            Subject::Storage(id) if expression.is_whole() => (Debug::DebugDeclare, id),
            Subject::Value(id) if expression.is_whole() => {
                if record.is_address {
                    expression.dereference();
                }
                (Debug::DebugValue, id)
            }
            _ => {
                expression.keep_only_fragment();
                let ty = builder.type_int(32, false);
                (Debug::DebugValue, builder.intern(Opcode::Undef, ty, ()))
            }
        };
        self.mark(builder, metadata, Some(location));
        let (variable, expression) = (self.uses.id(builder, record.variable), expression.define(builder, set));
        set.local(builder, instruction, &operands![variable, value, expression]);
    }

    /// Defines all that the functions have named, and the global variables. `variables` pairs each
    /// `!DIGlobalVariableExpression` that has an `OpVariable` with it.
    pub fn finish(self, builder: &mut Builder, module: &Module, variables: &[(Metadata, Id)]) {
        if let Some(set) = self.set {
            Graph::new(builder, module, set, self.files, self.uses).define_all(variables);
        }
    }
}

fn is(metadata: &MetadataTable, kind: DebugKind) -> impl Fn(&Metadata) -> bool {
    move |&node| metadata.debug_kind(node) == Some(kind)
}

fn units(metadata: &MetadataTable) -> impl Iterator<Item = Metadata> {
    metadata.named("llvm.dbg.cu").filter(is(metadata, DebugKind::CompileUnit))
}

/// The nodes of the tuple in a field.
fn listed(metadata: &MetadataTable, node: Metadata, field: Field) -> impl Iterator<Item = Metadata> {
    metadata.field_node(node, field).into_iter().flat_map(|list| metadata.tuple(list)).copied().flatten()
}

/// Whether a node is the subprogram of a definition.
fn is_definition(metadata: &MetadataTable, node: Metadata) -> bool {
    metadata.debug_kind(node) == Some(DebugKind::Subprogram)
        && metadata.field_number(node, Field::SpFlags) & dwarf::SUBPROGRAM_DEFINITION != 0
}

/// The function or the block that a location's scope stands for. A `!DILexicalBlockFile` only changes the file.
fn local_scope(metadata: &MetadataTable, scope: Metadata) -> Option<Metadata> {
    const MAX_WRAPPERS: usize = 16;
    let outward = std::iter::successors(Some(scope), |&node| metadata.field_node(node, Field::Scope));
    let scope = outward.take(MAX_WRAPPERS).find(|node| !is(metadata, DebugKind::LexicalBlockFile)(node))?;
    (is(metadata, DebugKind::LexicalBlock)(&scope) || is_definition(metadata, scope)).then_some(scope)
}
