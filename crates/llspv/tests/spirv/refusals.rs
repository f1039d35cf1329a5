//! What is refused, and by which name.

use llspv::{ErrorKind, Options, Pointers};

use crate::kernel::{Kernel, assert_has, bytes, for_vulkan};

fn needing(needs: &str) -> Kernel<'_> {
    Kernel { needs, ..Kernel::default() }
}

fn declaring<'a>(notes: &'a str, declarations: &'a str) -> Kernel<'a> {
    Kernel { notes, declarations, ..Kernel::default() }
}

fn running(code: &str) -> Kernel<'_> {
    Kernel { code, ..Kernel::default() }
}

#[track_caller]
fn assert_refused(kind: ErrorKind, cases: &[(Kernel<'_>, &str)]) {
    for (kernel, words) in cases {
        let error = kernel.refusal();
        assert!(error.kind() == kind && error.to_string().contains(words), "{error:?} lacks `{words}`");
    }
}

#[test]
fn a_shader_is_named() {
    let shader = llspv::compile(&running("").bytes(), &for_vulkan(&Options::default(), Pointers::Logical)).unwrap();
    let error = llspv::compile(&bytes(&shader), &Options::default()).unwrap_err();
    assert_has(error.message(), &["shader module", "`GLCompute`"]);
}

#[test]
fn what_no_kernel_can_have_is_named() {
    let cases = [
        (needing("OpExtension \"SPV_INTEL_function_variants\""), "the extension `SPV_INTEL_function_variants`"),
        (needing("%glsl = OpExtInstImport \"GLSL.std.450\""), "the instruction set `GLSL.std.450`"),
        (declaring("OpExecutionMode %test OriginUpperLeft", ""), "the execution mode `OriginUpperLeft`"),
        (declaring("", "%p = OpTypePointer StorageBuffer %int"), "the storage class `StorageBuffer`"),
        (declaring("", "%m = OpTypeMatrix %int2 2"), "`OpTypeMatrix`"),
        (declaring("OpMemberDecorate %s 1 Offset 8", "%s = OpTypeStruct %int %int"), "the `Offset` of member 1"),
        (declaring("OpDecorate %a ArrayStride 16", "%a = OpTypeArray %int %c2"), "`ArrayStride`"),
        (running("%d = OpDPdx %float %c1"), "`OpDPdx`"),
        (running("%x = OpLoad %int %out NonPrivatePointer"), "`NonPrivatePointer`"),
    ];
    assert_refused(ErrorKind::Unsupported, &cases);
}

#[test]
fn an_invalid_module_is_refused() {
    let cases = [
        (running("%x = OpIAdd %int %c1 %nothing"), "is not a value"),
        (running("%x = OpIAdd %int %c1 %c1 %x = OpIAdd %int %c1 %c1"), "is defined twice"),
        (running("%x = OpIAdd %int %y %c1 %y = OpIAdd %int %c1 %c1"), "does not dominate"),
        (running("%x = OpFAdd %int %c1 %c1"), "floating-point operands"),
        (running("%x = OpConvertFToS %int %c1"), "do not suit"),
        (running("%x = OpCompositeExtract %int %c1 0"), "do not lead to a member"),
        (running("%x = OpExtInst %int %std sin %c1"), "do not fit the builtin `__spirv_ocl_sin`"),
        (running("%x = OpAtomicLoad %int %c1 %c1 %c0"), "do not fit the builtin `__spirv_AtomicLoad`"),
        (running("OpBranch %nowhere %next = OpLabel"), "never defined"),
        (running("%next = OpLabel"), "without a terminator"),
        (declaring("", "%a = OpSpecConstantOp %int IAdd %a %c1"), "is not a constant"),
        (declaring("", "%s = OpTypeStruct %s"), "is not a type"),
    ];
    assert_refused(ErrorKind::Invalid, &cases);
}

#[test]
fn an_error_says_which_instruction_it_is_in() {
    assert_has(
        &running("%x = OpIAdd %int %c1 %nothing").refusal().report("k.spv").to_string(),
        &["OpIAdd at word", "`test`"],
    );
}

#[test]
fn the_default_output_never_replaces_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kernel.spv");
    let module = running("").bytes();
    std::fs::write(&path, &module).unwrap();
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_llspv")).arg(&path).output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), &["would replace the input", "`-o`"]);
    assert!(!output.status.success());
    assert_eq!(std::fs::read(&path).unwrap(), module);
}
