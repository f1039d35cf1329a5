//! The numbers behind the names that debug nodes use: DWARF's constants, and LLVM's flags.

use super::lexer::decimal;

/// Runs of names with consecutive numbers, each after the number of its first.
type Runs = &'static [(u64, &'static [&'static str])];

/// `DW_TAG_*`
#[rustfmt::skip]
const TAGS: Runs = &[
    (0x01, &["array_type", "class_type", "entry_point", "enumeration_type", "formal_parameter"]),
    (0x08, &["imported_declaration"]),
    (0x0a, &["label", "lexical_block"]),
    (0x0d, &["member"]),
    (0x0f, &["pointer_type", "reference_type", "compile_unit", "string_type", "structure_type"]),
    (0x15, &[
        "subroutine_type", "typedef", "union_type", "unspecified_parameters", "variant", "common_block",
        "common_inclusion", "inheritance", "inlined_subroutine", "module", "ptr_to_member_type", "set_type",
        "subrange_type", "with_stmt", "access_declaration", "base_type", "catch_block", "const_type", "constant",
        "enumerator", "file_type", "friend", "namelist", "namelist_item", "packed_type", "subprogram",
        "template_type_parameter", "template_value_parameter", "thrown_type", "try_block", "variant_part", "variable",
        "volatile_type", "dwarf_procedure", "restrict_type", "interface_type", "namespace", "imported_module",
        "unspecified_type", "partial_unit", "imported_unit",
    ]),
    (0x3f, &[
        "condition", "shared_type", "type_unit", "rvalue_reference_type", "template_alias", "coarray_type",
        "generic_subrange", "dynamic_type", "atomic_type", "call_site", "call_site_parameter", "skeleton_unit",
        "immutable_type",
    ]),
    (0x4106, &["GNU_template_template_param", "GNU_template_parameter_pack", "GNU_formal_parameter_pack"]),
    (0x4200, &["APPLE_property"]),
    (0x4300, &["LLVM_ptrauth_type"]),
];

/// `DW_ATE_*`
#[rustfmt::skip]
const ENCODINGS: Runs = &[
    (0x01, &[
        "address", "boolean", "complex_float", "float", "signed", "signed_char", "unsigned", "unsigned_char",
        "imaginary_float", "packed_decimal", "numeric_string", "edited", "signed_fixed", "unsigned_fixed",
        "decimal_float", "UTF", "UCS", "ASCII",
    ]),
];

/// `DW_LANG_*`
#[rustfmt::skip]
const LANGUAGES: Runs = &[
    (0x01, &[
        "C89", "C", "Ada83", "C_plus_plus", "Cobol74", "Cobol85", "Fortran77", "Fortran90", "Pascal83", "Modula2",
        "Java", "C99", "Ada95", "Fortran95", "PLI", "ObjC", "ObjC_plus_plus", "UPC", "D", "Python", "OpenCL", "Go",
        "Modula3", "Haskell", "C_plus_plus_03", "C_plus_plus_11", "OCaml", "Rust", "C11", "Swift", "Julia", "Dylan",
        "C_plus_plus_14", "Fortran03", "Fortran08", "RenderScript", "BLISS", "Kotlin", "Zig", "Crystal",
    ]),
    (0x2a, &[
        "C_plus_plus_17", "C_plus_plus_20", "C17", "Fortran18", "Ada2005", "Ada2012", "HIP", "Assembly", "C_sharp",
        "Mojo", "GLSL", "GLSL_ES", "HLSL", "OpenCL_CPP", "CPP_for_OpenCL", "SYCL",
    ]),
    (0x8001, &["Mips_Assembler"]),
];

/// `DW_OP_*`, less those of [`NUMBERED_OPERATIONS`].
#[rustfmt::skip]
const OPERATIONS: Runs = &[
    (0x03, &["addr"]),
    (0x06, &["deref"]),
    (0x08, &[
        "const1u", "const1s", "const2u", "const2s", "const4u", "const4s", "const8u", "const8s", "constu", "consts",
        "dup", "drop", "over", "pick", "swap", "rot", "xderef", "abs", "and", "div", "minus", "mod", "mul", "neg",
        "not", "or", "plus", "plus_uconst", "shl", "shr", "shra", "xor", "bra", "eq", "ge", "gt", "le", "lt", "ne",
        "skip",
    ]),
    (0x90, &[
        "regx", "fbreg", "bregx", "piece", "deref_size", "xderef_size", "nop", "push_object_address", "call2", "call4",
        "call_ref", "form_tls_address", "call_frame_cfa", "bit_piece", "implicit_value", "stack_value",
        "implicit_pointer", "addrx", "constx", "entry_value", "const_type", "regval_type", "deref_type", "xderef_type",
        "convert", "reinterpret",
    ]),
    (0x1000, &[
        "LLVM_fragment", "LLVM_convert", "LLVM_tag_offset", "LLVM_entry_value", "LLVM_implicit_pointer", "LLVM_arg",
        "LLVM_extract_bits_sext", "LLVM_extract_bits_zext",
    ]),
];

/// Each of these is followed by a number from 0 to 31.
const NUMBERED_OPERATIONS: [(u64, &str); 3] = [(0x30, "lit"), (0x50, "reg"), (0x70, "breg")];

/// `DIFlag*`, by the position of their bit.
#[rustfmt::skip]
const FLAG_BITS: Runs = &[
    (2, &[
        "FwdDecl", "AppleBlock", "BlockByrefStruct", "Virtual", "Artificial", "Explicit", "Prototyped",
        "ObjcClassComplete", "ObjectPointer", "Vector", "StaticMember", "LValueReference", "RValueReference",
        "ExportSymbols",
    ]),
    (18, &[
        "IntroducedVirtual", "BitField", "NoReturn", "MainSubprogram", "TypePassByValue", "TypePassByReference",
        "EnumClass", "Thunk", "NonTrivial", "BigEndian", "LittleEndian", "AllCallsDescribed",
    ]),
    (24, &["FixedEnum"]),
];

/// The `DIFlag*` that are no single bit.
#[rustfmt::skip]
const FLAG_VALUES: Runs = &[
    (0, &["Zero", "Private", "Protected", "Public"]),
    (0x24, &["IndirectVirtualBase"]),
    (1 << 16, &["SingleInheritance"]),
    (2 << 16, &["MultipleInheritance"]),
    (3 << 16, &["VirtualInheritance"]),
];

/// `DISPFlag*`, by the position of their bit.
#[rustfmt::skip]
const SUBPROGRAM_FLAG_BITS: Runs = &[
    (0, &[
        "Virtual", "PureVirtual", "LocalToUnit", "Definition", "Optimized", "Pure", "Elemental", "Recursive",
        "MainSubprogram", "Deleted",
    ]),
    (11, &["ObjCDirect"]),
];

/// Whole words.
#[rustfmt::skip]
const OTHERS: Runs = &[
    (0, &["false", "true"]),
    (0, &["DISPFlagZero"]),
    (1, &["CSK_MD5", "CSK_SHA1", "CSK_SHA256"]),
    (0, &["DW_VIRTUALITY_none", "DW_VIRTUALITY_virtual", "DW_VIRTUALITY_pure_virtual"]),
];

pub fn value_of(word: &[u8]) -> Option<u64> {
    let within = |prefix: &str, runs: Runs| find(runs, word.strip_prefix(prefix.as_bytes())?);
    within("DW_TAG_", TAGS)
        .or_else(|| within("DW_ATE_", ENCODINGS))
        .or_else(|| within("DW_LANG_", LANGUAGES))
        .or_else(|| within("DW_OP_", OPERATIONS))
        .or_else(|| numbered_operation(word.strip_prefix(b"DW_OP_")?))
        .or_else(|| within("DIFlag", FLAG_BITS).map(|bit| 1 << bit))
        .or_else(|| within("DIFlag", FLAG_VALUES))
        .or_else(|| within("DISPFlag", SUBPROGRAM_FLAG_BITS).map(|bit| 1 << bit))
        .or_else(|| find(OTHERS, word))
}

fn find(runs: Runs, name: &[u8]) -> Option<u64> {
    runs.iter().find_map(|(first, names)| Some(first + names.iter().position(|each| each.as_bytes() == name)? as u64))
}

fn numbered_operation(name: &[u8]) -> Option<u64> {
    NUMBERED_OPERATIONS.iter().find_map(|(first, stem)| {
        decimal(name.strip_prefix(stem.as_bytes())?).filter(|number| *number < 32).map(|number| first + number)
    })
}
