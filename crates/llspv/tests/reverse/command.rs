//! The command lines of PoCL and clvk, and the text that they parse.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use llspv_testkit::llvm_dis;

use crate::{assert_has, compile};

const SPECIALIZED: &str = "
    declare i1 @_Z20__spirv_SpecConstantib(i32, i1)
    declare i64 @_Z20__spirv_SpecConstantil(i32, i64)
    declare float @_Z20__spirv_SpecConstantif(i32, float)
    define i1 @flag() { %x = call i1 @_Z20__spirv_SpecConstantib(i32 1, i1 false) ret i1 %x }
    define i64 @count() { %x = call i64 @_Z20__spirv_SpecConstantil(i32 20, i64 5) ret i64 %x }
    define float @scale() { %x = call float @_Z20__spirv_SpecConstantif(i32 3, float 1.0) ret float %x }";

/// A folder with the module `m.spv`.
fn folder(test: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("reverse").join(test);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("m.spv"), bytemuck::cast_slice(&compile(SPECIALIZED, ""))).unwrap();
    folder
}

/// What the command prints: its output after a success, and else its message.
#[track_caller]
fn llspv(folder: &Path, arguments: &[&str], status: i32) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_llspv")).current_dir(folder).args(arguments).output().unwrap();
    let said = String::from_utf8_lossy(if output.status.success() { &output.stdout } else { &output.stderr });
    assert_eq!(output.status.code(), Some(status), "{said}");
    said.into()
}

#[test]
fn the_list_of_constants_is_in_the_translators_words() {
    assert_eq!(
        llspv(&folder("list"), &["--spec-const-info", "m.spv"], 0),
        "Number of scalar specialization constants in the module = 3\n\
         Spec const id = 1, size in bytes = 1, type = i1\n\
         Spec const id = 20, size in bytes = 8, type = i64\n\
         Spec const id = 3, size in bytes = 4, type = f32\n"
    );
}

#[test]
fn constants_take_their_values_or_their_defaults() {
    let folder = folder("values");
    let with = |values: &str| llspv(&folder, &[&format!("--spec-const={values}"), "-r", "-S", "-o", "-", "m.spv"], 0);
    assert_has(&with(""), &["ret i1 false", "ret i64 5", "ret float 1.0"]);
    // PoCL gives all as integers of their size, with a space after each.
    assert_has(&with("1:i8:2 20:i64:18446744073709551615 3:i32:1075838976 "), &["true", "ret i64 -1", "ret float 2.5"]);
    assert_has(&with("1:i1:1 20:i64:7 20:i64:-8 3:f32:0.25"), &["ret i1 true", "ret i64 -8", "ret float 0.25"]);
    assert_has(&with("3:f32:0x40400000"), &["ret float 3.0"]);
}

#[test]
fn a_value_that_fits_no_constant_is_refused() {
    let folder = folder("misfits");
    let cases = [
        ("9:i32:1", 1, "no specialization constant 9"),
        ("20:f32:1", 1, "has 8 bytes"),
        ("1:i8:256", 2, "no value of the type i8"),
        ("1:int:1", 2, "is not ID:TYPE:VALUE"),
    ];
    for (value, status, message) in cases {
        assert_has(&llspv(&folder, &["-r", "--spec-const", value, "m.spv"], status), &[message]);
    }
}

#[test]
fn the_output_is_named_after_the_module() {
    let folder = folder("names");
    llspv(&folder, &["--spirv-target-env=CL2.0", "--spirv-ext=-all,+SPV_KHR_linkonce_odr", "-r", "m.spv"], 0);
    assert_has(&llvm_dis(&fs::read(folder.join("m.bc")).unwrap()), &["define spir_func i64 @count()"]);
    llspv(&folder, &["-r", "-S", "m.spv"], 0);
    assert_has(&fs::read_to_string(folder.join("m.ll")).unwrap(), &["target triple = \"spir64-unknown-unknown\""]);
}

#[test]
fn only_one_module_of_kernels_is_translated() {
    let folder = folder("wrong");
    fs::write(folder.join("k.ll"), "define spir_kernel void @k() { ret void }").unwrap();
    llspv(&folder, &["k.ll", "--target=vulkan1.1"], 0);
    assert_has(&llspv(&folder, &["-r", "k.spv"], 1), &["shader"]);
    assert_has(&llspv(&folder, &["-r", "k.ll"], 1), &["SPIR-V"]);
    assert_has(&llspv(&folder, &["-r", "m.spv", "k.spv"], 2), &["take one module"]);
    assert_has(&llspv(&folder, &["-r", "m.spv", "--target=vulkan1.1"], 2), &["for compiling"]);
}
