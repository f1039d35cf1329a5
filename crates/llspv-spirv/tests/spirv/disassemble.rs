//! The assembly is readable, and `spirv-as` makes the same instructions of it.

use llspv_spirv::*;

use crate::support::*;

/// Checks that the module survives assembling, and that its text has each of the lines.
fn assert_lines(b: Builder, lines: &[&str]) {
    let module = finish(b);
    assert_reassembles(&module);
    let text = module.to_string();
    for line in lines {
        assert!(text.lines().any(|found| found.trim() == *line), "no `{line}` in\n{text}");
    }
}

#[test]
fn every_16_bit_float_keeps_its_bits() {
    let mut b = kernel_builder(Target::new());
    for ty in [b.type_float(16), b.type_float_encoded(16, FPEncoding::BFloat16KHR)] {
        (0..=0xFFFF).for_each(|bits| _ = b.constant(ty, bits));
    }
    assert_lines(b, &["%half_1 = OpConstant %half 1", "%half_0x1p16 = OpConstant %half 0x1p+16"]);
}

#[test]
fn floats_keep_their_bits() {
    let mut b = kernel_builder(Target::new());
    for (width, fraction_bits) in [(32, 23), (64, 52)] {
        let ty = b.type_float(width);
        for sign_and_exponent in 0..1 << (width - fraction_bits) {
            for fraction in [0, 1, 5, 0x55_5555, 1 << (fraction_bits - 1), (1 << fraction_bits) - 1] {
                b.constant(ty, sign_and_exponent << fraction_bits | fraction);
            }
        }
    }
    b.constant_f32(0.1);
    let tiny = b.type_float_encoded(8, FPEncoding::Float8E4M3EXT);
    (0..=0xFF).for_each(|bits| _ = b.constant(tiny, bits));
    let lines = [
        "%float_1 = OpConstant %float 1",
        "%float_0_1 = OpConstant %float 0.1",
        "%float_n0 = OpConstant %float -0",
        "%float_0x1pn149 = OpConstant %float 0x1p-149",
        "%double_0x1_8p1024 = OpConstant %double 0x1.8p+1024",
    ];
    assert_lines(b, &lines);
}

#[test]
fn integers_of_any_width_keep_their_bits_in_constants_and_switches() {
    let mut b = shader_builder(Target::new());
    for width in [1, 4, 7, 8, 16, 24, 32, 33, 48, 64, 65, 128] {
        for is_signed in [false, true] {
            let ty = b.type_int(width, is_signed);
            let values = [0, 1, u64::MAX, 1 << (width.min(64) - 1)];
            let constants = values.map(|bits| b.constant(ty, bits));
            function(&mut b, |b| {
                let next = b.id();
                b.switch(ty, constants[0], next, &values.map(|bits| (bits, next)));
                b.label(next);
            });
        }
    }
    let lines = [
        "%uchar_255 = OpConstant %uchar 255",
        "%int24_n1 = OpConstant %int24 -1",
        "%uint33_8589934591 = OpConstant %uint33 8589934591",
        "%long_n9223372036854775808 = OpConstant %long -9223372036854775808",
    ];
    assert_lines(b, &lines);
}

#[test]
fn any_bytes_survive_as_a_name() {
    let mut b = kernel_builder(Target::new());
    let names: [&[u8]; 10] =
        [b"", b"a\"b\\", b"two\nlines\r\n", b"; no\tcomment", b"caf\xC3\xA9", b"bad\xFF\n", b"7", b"uint", b"x", b"x"];
    for name in names {
        let id = function(&mut b, |b| _ = built_in_scalar(b, BuiltIn::WorkDim));
        b.name(id, name);
        b.decorate(id, Decoration::LinkageAttributes, (Text(name), LinkageType::Export));
        b.entry_point(ExecutionModel::Kernel, id, name);
    }
    let lines = [
        r#"OpName %a_b_ "a\"b\\""#,
        r#"OpName %bad__ !0xff646162 !0xa ; "bad\xff\n""#,
        r#"OpName %_7 "7""#,
        r#"OpName %x_1 "x""#,
        "%uint_1 = OpTypeInt 32 0",
    ];
    assert_lines(b, &lines);
}

#[test]
fn operands_are_spelled_by_name() {
    let mut b = kernel_builder(Target::new());
    let (uint, float, void) = (b.type_int(32, false), b.type_float(32), b.type_void());
    let (one, half) = (b.constant_u32(1), b.constant_f32(0.5));
    let sum = b.spec_constant_op(uint, Op::IAdd, [one, one]);
    let float4 = b.type_vector(float, 4);
    let vector = b.constant_null(float4);
    let lane = b.spec_constant_op(float, Op::CompositeExtract, (vector, 3));
    let global = b.variable_of(float, StorageClass::CrossWorkgroup, None);
    let file = b.string("a.cl");
    let source = b.global_ext_inst(void, OpenClDebugInfo::DebugSource, file);
    let unit = b.global_ext_inst(void, OpenClDebugInfo::DebugCompilationUnit, (1, 5, source, SourceLanguage::OpenCL_C));
    let flags = [DebugInfoFlags::None, DebugInfoFlags::FlagIsPublic | DebugInfoFlags::FlagIsOptimized];
    flags.into_iter().for_each(|flags| _ = b.global_ext_inst(void, OpenClDebugInfo::DebugTypeFunction, (flags, void)));
    b.global_ext_inst(void, ShaderDebugInfo::DebugInfoNone, ());
    b.global_ext_inst(void, ClspvReflection::SpecConstantWorkDim, one);
    for name in ["NonSemantic.Other", "NonSemantic.Shader.DebugInfo.200"] {
        let set = b.ext_inst_import(name);
        b.intern(Op::ExtInst, void, (set, 0));
        b.intern(Op::ExtInst, void, (set, 110, one));
    }
    function(&mut b, |b| {
        let root = b.ext_inst(float, OpenClStd::Sqrt, half);
        b.name(root, "root");
        b.decorate(root, Decoration::FPMaxErrorDecorationINTEL, 2.5_f32.to_bits());
        b.ext_inst(void, OpenClStd::VstoreHalfR, (half, one, global, FPRoundingMode::RTZ));
        b.store(global, root, (MemoryAccess::Aligned | MemoryAccess::Volatile, 4));
    });
    for (id, name) in [(sum, "sum"), (lane, "lane"), (global, "global"), (source, "source"), (unit, "unit")] {
        b.name(id, name);
    }
    let lines = [
        "%sum = OpSpecConstantOp %uint IAdd %uint_1 %uint_1",
        "%lane = OpSpecConstantOp %float CompositeExtract %v4float_null 3",
        "%global = OpVariable %ptr_CrossWorkgroup_float CrossWorkgroup",
        "%unit = OpExtInst %void %OpenCL_DebugInfo_100 DebugCompilationUnit 1 5 %source OpenCL_C",
        "%root = OpExtInst %float %OpenCL_std sqrt %float_0_5",
        "OpDecorate %root FPMaxErrorDecorationINTEL 2.5",
        "OpStore %global %root Volatile|Aligned 4",
    ];
    assert_lines(b, &lines);
}

#[test]
fn names_of_nested_types_stay_short() {
    let mut b = kernel_builder(Target::new());
    let (uint, two) = (b.type_int(32, false), b.constant_u32(2));
    (0..2000).fold(uint, |element, _| b.type_array(element, two));
    let text = finish(b).to_string();
    assert!(text.contains("%array2_array2_uint = OpTypeArray %array2_uint %uint_2"));
    assert!(text.lines().all(|line| line.len() < 200));
}

#[test]
fn what_is_newer_than_the_grammar_comes_back_as_raw_words() {
    let mut b = kernel_builder(Target::new());
    let uint = b.type_int(32, false);
    let mut words = b.finish().unwrap();
    words.extend([2 << 16 | 0xF000, uint.word()]);
    words.extend([4 << 16 | Op::Decorate.0, uint.word(), 0xF001, 9]);
    let module = Module::from_words(words).unwrap();
    assert!(module.to_string().contains("OpDecorate %1 !0xf001 !0x9"), "{module}");
    assert_reassembles(&module);
}
