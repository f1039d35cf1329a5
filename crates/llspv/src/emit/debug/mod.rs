//! Debug information, for both targets. `docs/reference/debug-information.md` says what is kept.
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
    /// The `OpLine` and the `DebugLine` that are in force, each as a file, a line and a column.
    line: Option<(Metadata, u32, u32)>,
    debug_line: Option<(Metadata, u32, u32)>,
    /// The scope that is in force, and where it was inlined.
    scope: Option<(Metadata, Option<Metadata>)>,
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
        (self.line, self.debug_line, self.scope) = (None, None, None);
    }

    /// Marks a phi, before which only an `OpLine` may stand.
    pub fn mark_line(&mut self, builder: &mut Builder, metadata: &MetadataTable, location: Option<Location>) {
        let line = location
            .filter(|location| location.line != 0)
            .and_then(|Location { line, column, scope, .. }| Some((files::of(metadata, scope)?, line, column)));
        if std::mem::replace(&mut self.line, line) == line {
            return;
        }
        match line {
            Some((file, line, column)) => {
                let path = self.files.path(builder, metadata, file);
                builder.line(path, line, column);
            }
            None => builder.no_line(),
        }
    }

    /// Marks the instructions that follow.
    pub fn mark(&mut self, builder: &mut Builder, metadata: &MetadataTable, location: Option<Location>) {
        self.mark_line(builder, metadata, location);
        self.mark_scope(builder, metadata, location);
        let Some(set) = self.set.filter(|set| set.is_non_semantic() && self.has_scopes()) else { return };
        if std::mem::replace(&mut self.debug_line, self.line) == self.line {
            return;
        }
        match self.line {
            Some((file, line, column)) => {
                let source = self.files.source(builder, set, metadata, Some(file));
                set.local(builder, Debug::DebugLine, &operands![source, line, line, column, column]);
            }
            None => set.local(builder, Debug::DebugNoLine, &[]),
        }
    }

    /// With no location the last scope stays in force, since LLVM-based runtimes refuse a call that is in none.
    fn mark_scope(&mut self, builder: &mut Builder, metadata: &MetadataTable, location: Option<Location>) {
        let (Some(set), Some(subprogram)) = (self.set, self.subprogram) else { return };
        let own = location.and_then(|location| {
            let inlined_at = location.inlined_at.filter(is(metadata, DebugKind::Location));
            Some((local_scope(metadata, location.scope)?, inlined_at))
        });
        let scope = own.or(self.scope).unwrap_or((subprogram, None));
        if self.scope.replace(scope) != Some(scope) {
            let (scope, inlined_at) = (self.uses.id(builder, scope.0), scope.1.map(|node| self.uses.id(builder, node)));
            set.local(builder, Debug::DebugScope, &operands![scope, inlined_at]);
        }
        if let Some((subprogram, function)) = self.undeclared.take() {
            set.local(builder, Debug::DebugFunctionDefinition, &operands![subprogram, function]);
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
        // A record's line is where its variable is declared, and a debugger should not step back there.
        self.mark_scope(builder, metadata, Some(location));
        let variable = self.uses.id(builder, record.variable);
        let expression = expression.define(builder, set);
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
