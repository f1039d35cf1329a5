//! The writers, against LLVM's own tools.

use llspv_testkit::{clang, llvm_as, llvm_dis};

use super::Format;
use crate::error::{ErrorKind, Result};
use crate::program::Program;
use crate::read::{Input, ReadOptions};

fn written(input: &[u8], format: Format) -> Result<Vec<u8>> {
    let input = Input::new(input)?;
    let (module, bodies) = input.open(ReadOptions { debug_info: true })?;
    super::module(&mut Program::new(module, bodies)?, format)
}

/// What LLVM verifies and prints, which must be the same for both formats.
#[track_caller]
fn through_llvm(input: impl AsRef<[u8]>) -> String {
    let text = written(input.as_ref(), Format::Text).unwrap();
    let bitcode = written(input.as_ref(), Format::Bitcode).unwrap();
    let [from_text, from_bitcode] = [text, llvm_dis(&bitcode).into()].map(|text| llvm_dis(&llvm_as(text)));
    assert_eq!(without_comments(&from_text), without_comments(&from_bitcode));
    // Our own reader takes both too.
    written(&bitcode, Format::Text).and_then(|text| written(&text, Format::Bitcode)).unwrap();
    from_text
}

/// They list the predecessors of blocks in no fixed order.
fn without_comments(text: &str) -> String {
    text.lines().flat_map(|line| [line.split(';').next().unwrap_or(line), "\n"]).collect()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in\n{text}"));
}

#[test]
fn llvm_reads_back_the_module_that_was_given() {
    let source = include_str!("../../tests/bitcode/written.ll");
    assert_eq!(without_comments(&through_llvm(source)), without_comments(&llvm_dis(&llvm_as(source))));
}

#[test]
fn the_ir_of_old_and_new_compilers_stays_valid() {
    for bitcode in
        [&include_bytes!("../../tests/bitcode/clang-6.bc")[..], include_bytes!("../../tests/bitcode/clang-23.bc")]
    {
        assert_has(&through_llvm(bitcode), &["spir_kernel void"]);
    }
}

#[test]
fn lines_stay_through_inlining() {
    let source = "#line 40 \"helper.h\"\nint twice(int x) { return 2 * x; }\n#line 7 \"k.cl\"\n\
                  kernel void k(global int *p) {\n  *p = twice(*p); }";
    let text = through_llvm(clang(source, &["-g", "-O2"]));
    assert_has(&text, &["DILocation(line: 8,", "DILocation(line: 40,", "filename: \"helper.h\"", "LineTablesOnly"]);
}

#[test]
fn what_only_some_llvms_have_is_rewritten() {
    let text = written(
        b"@g = global i32 0
          define spir_kernel void @k(ptr %p) {
            %slot = alloca { i8, i32 }
            call void @llvm.lifetime.start.p0(ptr %slot)
            %field = getelementptr { i8, i32 }, ptr %slot, i64 0, i64 1
            %bits = or disjoint i64 mul (i64 ptrtoint (ptr @g to i64), i64 3), 1
            %cut = trunc nuw i64 %bits to i32
            ret void
          }
          define void @caller(float zeroext %x) optnone { call spir_kernel void @k(ptr null) ret void }",
        Format::Text,
    );
    let text = String::from_utf8(text.unwrap()).unwrap();
    assert_has(&text, &["= mul i64 %", "= or i64", "= trunc i64", "i64 0, i32 1", "call void @k.callee("]);
    assert_has(&through_llvm(&text), &["@caller(float %x)", "noinline optnone"]);
    assert!(!text.contains("lifetime"));
}

#[test]
fn what_cannot_be_written_is_refused_by_name() {
    let cases = [
        ("@g = global i64 mul (i64 ptrtoint (ptr @g to i64), i64 3)", "not every LLVM can compute `i64 mul"),
        ("define void @f(ptr %list) { %x = va_arg ptr %list, i32 ret void }", "`va_arg` cannot be written"),
    ];
    for (source, message) in cases {
        let error = written(source.as_bytes(), Format::Bitcode).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert_has(error.message(), &[message]);
    }
}
