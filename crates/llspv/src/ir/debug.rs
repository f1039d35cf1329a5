//! The vocabulary of debug information. It lies beside the instructions, so that it cannot change what they compute.

use super::op::keywords;
use super::{Inst, Metadata, Value};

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
