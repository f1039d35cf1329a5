//! Names the files that are given by mistake. Nothing here accepts an input: it only words a refusal better.

use crate::error::{Error, Result};

const SPIRV_ASSEMBLY: &str = "SPIR-V assembly, not LLVM IR; assemble it with `spirv-as`";
const ELF: &str = "an ELF object file or program, not LLVM IR; compile with `-emit-llvm`";
const MACH_O: &str = "a Mach-O object file or program, not LLVM IR; compile with `-emit-llvm`";
const COFF: &str = "a COFF object file or Windows program, not LLVM IR; compile with `-emit-llvm`";
const ARCHIVE: &str = "an archive, not LLVM IR; extract its members, or join them with `llvm-link`";
const COMPRESSED: &str = "a compressed file, not LLVM IR; unpack it first";
const BUNDLE: &str = "an offload bundle, not LLVM IR; take the device code out with `clang-offload-bundler --unbundle`";
const PACKAGE: &str = "an offload binary, not LLVM IR; take the device code out with `llvm-offload-binary`";
const SOURCE: &str = "source code in C or a language like it, not LLVM IR; compile it with `clang -c -emit-llvm` first";

/// How each kind of file starts. No text of LLVM's starts so, in any encoding.
const MAGICS: &[(&[u8], &str)] = &[
    (b"\x7fELF", ELF),
    (b"\xce\xfa\xed\xfe", MACH_O),
    (b"\xcf\xfa\xed\xfe", MACH_O),
    (b"\xfe\xed\xfa", MACH_O),
    (b"\xca\xfe\xba\xbe", MACH_O),
    (b"MZ", COFF),
    (b"\x4c\x01", COFF),
    (b"\x64\x86", COFF),
    (b"\x64\xaa", COFF),
    (b"\0\0\xff\xff", COFF),
    (b"!<arch>\n", ARCHIVE),
    (b"!<thin>\n", ARCHIVE),
    (b"\x1f\x8b", COMPRESSED),
    (b"\x28\xb5\x2f\xfd", COMPRESSED),
    (b"\xfd7zXZ", COMPRESSED),
    (b"BZh", COMPRESSED),
    (b"PK\x03\x04", COMPRESSED),
    (b"__CLANG_OFFLOAD_BUNDLE__", BUNDLE),
    (b"CCOB", BUNDLE),
    (b"\x10\xff\x10\xad", PACKAGE),
];

/// How source code goes on after its first comments.
const SOURCE_STARTS: &[&str] = &[
    "#",
    "//",
    "kernel ",
    "__",
    "void ",
    "int ",
    "float",
    "double",
    "unsigned ",
    "static ",
    "inline ",
    "extern ",
    "const",
    "typedef ",
    "struct ",
    "enum ",
    "template",
    "namespace ",
    "using ",
];

fn refuse(what: Option<&str>) -> Result<()> {
    what.map_or(Ok(()), |what| Err(Error::invalid(format!("the input is {what}"))))
}

pub fn check_magic(bytes: &[u8]) -> Result<()> {
    refuse(MAGICS.iter().find(|entry| bytes.starts_with(entry.0)).map(|entry| entry.1))
}

/// Looks at the start of a decoded text.
pub fn check_text(text: &[u8]) -> Result<()> {
    let code = &text[super::text::first_token_offset(text)..];
    let starts = |start: &str| code.starts_with(start.as_bytes());
    refuse(if text.is_empty() {
        // A blank line is a module, but nothing at all is what a producer that failed leaves in a pipe.
        Some("empty")
    } else if text.trim_ascii_start().starts_with(b"; __CLANG_OFFLOAD_BUNDLE__") {
        Some(BUNDLE)
    } else if starts("OpCapability") || starts("119734787 ") {
        Some(SPIRV_ASSEMBLY)
    } else if SOURCE_STARTS.iter().copied().any(starts) {
        Some(SOURCE)
    } else if starts("\x1b[") {
        Some("text with a terminal's colour codes; save it without them")
    } else if code.iter().take(4).any(|&byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()) {
        Some("neither LLVM bitcode nor LLVM text")
    } else {
        None
    })
}

#[cfg(test)]
mod tests {
    use crate::read::Input;

    #[test]
    fn a_file_of_another_kind_is_named() {
        let cases: [(&[u8], &str); 14] = [
            (b"", "the input is empty"),
            (b"\x03\x02\x23\x07\0\0\x01\0", "SPIR-V module is cut short"),
            (b"; SPIR-V\n; Version: 1.0\n   OpCapability Kernel\n", "SPIR-V assembly"),
            (b"\x7fELF\x02\x01", "an ELF object"),
            (b"\xcf\xfa\xed\xfe\x07", "a Mach-O object"),
            (b"\x64\x86\x05\0", "a COFF object"),
            (b"!<arch>\n/ ", "an archive"),
            (b"\x1f\x8b\x08", "a compressed file"),
            (b"__CLANG_OFFLOAD_BUNDLE__\x02", "an offload bundle"),
            (b"\n; __CLANG_OFFLOAD_BUNDLE____START__ hip-spirv64\n", "an offload bundle"),
            (b"/* A kernel. */\nkernel void k() {}", "source code"),
            (b"\xff\xfe#\0i\0f\0", "source code"),
            (b"\x1b[1mdefine", "colour codes"),
            (b"\0\0\0\0\0\0", "neither LLVM bitcode nor LLVM text"),
        ];
        for (bytes, name) in cases {
            let error = Input::new(bytes).err().expect(name);
            assert!(error.message().contains(name), "{error}");
        }
    }

    #[test]
    fn comments_alone_are_an_empty_module() {
        assert!(Input::new(b"; ModuleID = 'a.cl'\n/* kernel void */").is_ok_and(|input| input.text().is_some()));
    }
}
