//! The vocabulary of debug information. It lies beside the instructions, so that it cannot change what they compute.

use super::op::keywords;
use super::{Body, Entity, Inst, Metadata, Module, Op, SideTable, Value};

keywords! {
    /// The debug nodes that are kept. Readers make any other [`Node::Skipped`](super::Node::Skipped).
    DebugKind {
        Location = "DILocation", Expression = "DIExpression", File = "DIFile", CompileUnit = "DICompileUnit",
        Subprogram = "DISubprogram", LexicalBlock = "DILexicalBlock", LexicalBlockFile = "DILexicalBlockFile",
        Namespace = "DINamespace", Module = "DIModule", BasicType = "DIBasicType", DerivedType = "DIDerivedType",
        CompositeType = "DICompositeType", SubroutineType = "DISubroutineType", StringType = "DIStringType",
        Subrange = "DISubrange", Enumerator = "DIEnumerator", TemplateTypeParameter = "DITemplateTypeParameter",
        TemplateValueParameter = "DITemplateValueParameter", LocalVariable = "DILocalVariable",
        GlobalVariable = "DIGlobalVariable", GlobalVariableExpression = "DIGlobalVariableExpression",
        ImportedEntity = "DIImportedEntity",
    }
}

keywords! {
    /// The fields that are kept, under their names in the text.
    ///
    /// What the text may write as a number or as a reference to a constant, such as `count` and `size`, is a number
    /// in both readers. The old `isLocal`, `isDefinition`, `isOptimized` and `virtuality` of a subprogram are read
    /// into its `spFlags`.
    Field {
        Name = "name", Scope = "scope", File = "file", Line = "line", Column = "column", Type = "type", Tag = "tag",
        InlinedAt = "inlinedAt", LinkageName = "linkageName", BaseType = "baseType", Size = "size", Align = "align",
        Offset = "offset", Flags = "flags", Encoding = "encoding", Elements = "elements", Types = "types",
        Filename = "filename", Directory = "directory", Source = "source", ChecksumKind = "checksumkind",
        Checksum = "checksum", Language = "language", Producer = "producer", IsOptimized = "isOptimized",
        Enums = "enums", RetainedTypes = "retainedTypes", Globals = "globals", Imports = "imports",
        ScopeLine = "scopeLine", SpFlags = "spFlags", Unit = "unit", Declaration = "declaration",
        RetainedNodes = "retainedNodes", TemplateParams = "templateParams", Identifier = "identifier",
        ExtraData = "extraData", AddressSpace = "dwarfAddressSpace", Count = "count", LowerBound = "lowerBound",
        UpperBound = "upperBound", Stride = "stride", Value = "value", IsUnsigned = "isUnsigned", Arg = "arg",
        IsLocal = "isLocal", IsDefinition = "isDefinition", Var = "var", Expr = "expr", Entity = "entity",
        Discriminator = "discriminator", ExportSymbols = "exportSymbols",
        /// One number of a `!DIExpression`, whose operations have no field names. Zeros are kept.
        Operation = "",
    }
}

/// Where an instruction came from in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: Metadata,
    /// A `!DILocation`.
    pub inlined_at: Option<Metadata>,
}

impl Location {
    /// `file:line:column`, if there is a line.
    pub fn describe(self, module: &Module) -> Option<String> {
        let metadata = &module.metadata;
        let file = metadata.field_string(metadata.field_node(self.scope, Field::File)?, Field::Filename);
        (self.line != 0).then(|| format!("{}:{}:{}", String::from_utf8_lossy(file), self.line, self.column))
    }
}

/// A `#dbg_declare` or `#dbg_value` record, or a call to the intrinsic that it replaced. `assign` is read as `value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DebugRecord {
    /// The origin of the instruction that it stands before.
    pub before: Inst,
    /// Whether `value` is the variable's address.
    pub is_address: bool,
    /// No pass keeps it alive or legal, and it need not dominate the record. `None` for a list of values.
    pub value: Option<Value>,
    pub variable: Metadata,
    pub expression: Metadata,
    pub location: Option<Location>,
}

impl DebugRecord {
    /// What the value has become, unless a pass has changed its type. It may be in no block.
    pub fn current_value(&self, module: &Module, body: &Body) -> Option<Value> {
        let (original, current) = (self.value?, body.resolve(self.value?));
        (body.type_of(module, original) == body.type_of(module, current)).then_some(current)
    }
}

impl Body {
    /// Each debug record with the instruction that it now stands before, which is no phi or alloca. If its own is gone,
    /// that is the next one that ran after it. A record whose block is gone is left out.
    pub fn placed_debug_records(&self) -> Vec<(Inst, &DebugRecord)> {
        if self.source.debug_records.is_empty() {
            return Vec::new();
        }
        // `Some(None)` is for an origin that is known to lead nowhere.
        let mut places = SideTable::<Inst, Option<Option<Inst>>>::default();
        for inst in self.all_insts().filter(|&inst| !matches!(self.insts[inst].op, Op::Phi(_) | Op::Alloca { .. })) {
            places[self.insts[inst].origin].get_or_insert(Some(inst));
        }
        // The input's blocks, and those that are inlined, are runs of the arena.
        let after = |origin: Inst| {
            let is_last = self.insts.get(origin)?.op.is_terminator();
            self.source.joins[origin].or((!is_last).then(|| Inst::new(origin.index() + 1)))
        };
        let mut path = Vec::new();
        let mut place = |mut next: Option<Inst>| {
            while let Some(origin) = next.filter(|&origin| places[origin].is_none()) {
                places[origin] = Some(None);
                path.push(origin);
                next = after(origin);
            }
            let found = next.and_then(|origin| places[origin]?);
            path.drain(..).for_each(|origin| places[origin] = Some(found));
            found
        };
        self.source.debug_records.iter().filter_map(|record| Some((place(Some(record.before))?, record))).collect()
    }
}
