//! The numbers of DWARF and LLVM that debug nodes hold, and what they are in SPIR-V.

use llspv_spirv::{DebugBaseTypeAttributeEncoding as Encoding, DebugInfoFlags as Flags, SourceLanguage};

use crate::options::DebugFormat;

/// `DW_TAG_*`
pub mod tag {
    pub const ARRAY: u64 = 0x01;
    pub const CLASS: u64 = 0x02;
    pub const ENUMERATION: u64 = 0x04;
    pub const MEMBER: u64 = 0x0d;
    pub const POINTER: u64 = 0x0f;
    pub const REFERENCE: u64 = 0x10;
    pub const STRUCTURE: u64 = 0x13;
    pub const TYPEDEF: u64 = 0x16;
    pub const UNION: u64 = 0x17;
    pub const INHERITANCE: u64 = 0x1c;
    pub const POINTER_TO_MEMBER: u64 = 0x1f;
    pub const CONST: u64 = 0x26;
    pub const VARIANT_PART: u64 = 0x33;
    pub const VARIABLE: u64 = 0x34;
    pub const VOLATILE: u64 = 0x35;
    pub const RESTRICT: u64 = 0x37;
    pub const RVALUE_REFERENCE: u64 = 0x42;
    pub const ATOMIC: u64 = 0x47;
}

/// `DIFlag*`
pub const FORWARD_DECLARATION: u64 = 1 << 2;
pub const VIRTUAL: u64 = 1 << 5;
pub const VECTOR: u64 = 1 << 11;

/// `DISPFlag*`
const SUBPROGRAM_LOCAL: u64 = 1 << 2;
pub const SUBPROGRAM_DEFINITION: u64 = 1 << 3;
const SUBPROGRAM_OPTIMIZED: u64 = 1 << 4;

/// Private and protected are bits 0 and 1 in LLVM, and the other way round in SPIR-V. Public is both.
const FLAGS: &[(u64, Flags)] = &[
    (1 << 0, Flags::FlagIsPrivate),
    (1 << 1, Flags::FlagIsProtected),
    (FORWARD_DECLARATION, Flags::FlagFwdDecl),
    (1 << 6, Flags::FlagArtificial),
    (1 << 7, Flags::FlagExplicit),
    (1 << 8, Flags::FlagPrototyped),
    (1 << 10, Flags::FlagObjectPointer),
    (1 << 12, Flags::FlagStaticMember),
    (1 << 13, Flags::FlagLValueReference),
    (1 << 14, Flags::FlagRValueReference),
    (1 << 22, Flags::FlagTypePassByValue),
    (1 << 23, Flags::FlagTypePassByReference),
    (1 << 24, Flags::FlagIsEnumClass),
];

const SUBPROGRAM_FLAGS: &[(u64, Flags)] = &[
    (SUBPROGRAM_LOCAL, Flags::FlagIsLocal),
    (SUBPROGRAM_DEFINITION, Flags::FlagIsDefinition),
    (SUBPROGRAM_OPTIMIZED, Flags::FlagIsOptimized),
];

pub fn flags(bits: u64) -> u32 {
    translate(FLAGS, bits)
}

pub fn subprogram_flags(bits: u64) -> u32 {
    translate(SUBPROGRAM_FLAGS, bits)
}

fn translate(table: &[(u64, Flags)], bits: u64) -> u32 {
    table.iter().filter(|row| bits & row.0 != 0).fold(0, |all, row| all | row.1.0)
}

/// For a `DW_ATE_*`.
pub fn encoding(number: u64) -> Encoding {
    match number {
        0x01 => Encoding::Address,
        0x02 => Encoding::Boolean,
        0x04 => Encoding::Float,
        0x05 => Encoding::Signed,
        0x06 => Encoding::SignedChar,
        // The second is for `char16_t` and its like.
        0x07 | 0x10 => Encoding::Unsigned,
        0x08 => Encoding::UnsignedChar,
        _ => Encoding::Unspecified,
    }
}

/// For a `DW_LANG_*`. Revision 200 has numbers of its own for more languages.
pub fn language(number: u64, format: DebugFormat) -> u32 {
    match (number, format) {
        (0x15, _) => SourceLanguage::OpenCL_C.0,
        (0x37, _) => SourceLanguage::OpenCL_CPP.0,
        (0x04 | 0x19 | 0x1a | 0x21 | 0x2a | 0x2b | 0x30 | 0x38, _) => SourceLanguage::CPP_for_OpenCL.0,
        (0x36, _) => SourceLanguage::HLSL.0,
        (0x39, _) => SourceLanguage::SYCL.0,
        (0x14, DebugFormat::Shader200) => 101,
        (0x1f, DebugFormat::Shader200) => 102,
        (0x1c, DebugFormat::Shader200) => 103,
        (0x13, DebugFormat::Shader200) => 104,
        _ => SourceLanguage::Unknown.0,
    }
}
