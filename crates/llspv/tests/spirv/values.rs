//! What instructions compute, above all those that LLVM lacks or defines otherwise.

use llspv::{Options, Pointers};
use llspv_testkit::run::{Arg, Range};
use llspv_testkit::{clang, lavapipe};

use crate::kernel::{Kernel, bytes, compile, for_vulkan, targets};

/// `%zero` is 0, but not before the kernel runs.
pub const ARITHMETIC: Kernel = Kernel {
    needs: "",
    notes: "OpDecorate %up FPRoundingMode RTP
            OpDecorate %clamped SaturatedConversion",
    declarations: "%far = OpConstant %long 4
                   %large = OpConstant %int 300
                   %quarter = OpConstant %float 2.25
                   %float2 = OpTypeVector %float 2",
    functions: "",
    code: "%zero = OpLoad %int %out
           %a = OpIAdd %int %minus7 %zero
           %b = OpSNegate %int %a
           %smod = OpSMod %int %a %c3
           %smod2 = OpSMod %int %b %minus3
           %exact = OpSMod %int %a %c7
           %srem = OpSRem %int %a %c3
           %x = OpConvertSToF %float %a
           %y = OpConvertSToF %float %c3
           %m = OpFMod %float %x %y
           %fmod = OpConvertFToS %int %m
           %r = OpFRem %float %x %y
           %frem = OpConvertFToS %int %r
           %shifted = OpShiftLeftLogical %int %b %far
           %not = OpNot %int %b
           %product = OpFMul %float %quarter %y
           %up = OpConvertFToS %int %product
           %wide = OpIAdd %int %large %zero
           %clamped = OpUConvert %byte %wide
           %saturated = OpUConvert %int %clamped
           %positive = OpSatConvertSToU %int %a
           %pair = OpCompositeConstruct %float2 %x %y
           %scaled = OpVectorTimesScalar %float2 %pair %y
           %d = OpDot %float %scaled %pair
           %dot = OpConvertFToS %int %d
           %ones = OpBitCount %int %far
           %max = OpExtInst %int %std u_max %a %b",
    results: &[
        ("%smod", 2),
        ("%smod2", -2),
        ("%exact", 0),
        ("%srem", -1),
        ("%fmod", 2),
        ("%frem", -1),
        ("%shifted", 112),
        ("%not", -8),
        ("%up", 7),
        ("%saturated", 255),
        ("%positive", 0),
        ("%dot", 174),
        ("%ones", 1),
        ("%max", -7),
    ],
};

pub const COMPOSITES: Kernel = Kernel {
    needs: "",
    notes: "OpName %twin \"twin\"",
    declarations: "%record = OpTypeStruct %int %int3
                   %twin = OpTypeStruct %int %int3
                   %carry = OpTypeStruct %int %int
                   %blank = OpConstantNull %record",
    functions: "",
    code: "%zero = OpLoad %int %out
           %short = OpCompositeConstruct %int2 %zero %c1
           %joined = OpCompositeConstruct %int4 %c9 %short %c8
           %mixed = OpVectorShuffle %int3 %short %joined 5 1 2
           %a = OpCompositeExtract %int %mixed 0
           %b = OpCompositeExtract %int %mixed 1
           %c = OpVectorExtractDynamic %int %mixed %c2
           %filled = OpCompositeInsert %record %mixed %blank 1
           %changed = OpCompositeInsert %record %c5 %filled 1 1
           %copy = OpCopyLogical %twin %changed
           %d = OpCompositeExtract %int %copy 1 1
           %e = OpCompositeExtract %int %copy 1 2
           %sum = OpIAddCarry %carry %minus3 %d
           %low = OpCompositeExtract %int %sum 0
           %high = OpCompositeExtract %int %sum 1",
    results: &[("%a", 8), ("%b", 1), ("%c", 9), ("%d", 5), ("%e", 9), ("%low", 2), ("%high", 1)],
};

pub const MEMORY: Kernel = Kernel {
    needs: "",
    notes: "OpDecorate %group CPacked
            %group = OpDecorationGroup
            OpGroupDecorate %group %packed",
    declarations: "OpTypeForwardPointer %link Function
                   %node = OpTypeStruct %int %link
                   %link = OpTypePointer Function %node
                   %to_link = OpTypePointer Function %link
                   %packed = OpTypeStruct %byte %int
                   %to_packed = OpTypePointer Function %packed
                   %row = OpTypeArray %int %c3
                   %to_row = OpTypePointer Function %row
                   %fixed_row = OpTypePointer UniformConstant %row
                   %numbers = OpConstantComposite %row %c4 %c5 %c6
                   %table = OpVariable %fixed_row UniformConstant %numbers
                   %counter = OpVariable %global CrossWorkgroup",
    functions: "",
    code: "%first = OpVariable %link Function
           %second = OpVariable %link Function
           %tight = OpVariable %to_packed Function
           %copy = OpVariable %to_row Function
           %given = OpVariable %private Function %c9
           %next = OpAccessChain %to_link %first %c1
           OpStore %next %second
           %payload = OpAccessChain %private %second %c0
           OpStore %payload %c7
           %followed = OpLoad %link %next
           %as_int = OpBitcast %private %followed
           %linked = OpLoad %int %as_int
           %size = OpSizeOf %int %tight
           OpCopyMemory %copy %table
           %start = OpInBoundsAccessChain %private %copy %c0
           %last = OpPtrAccessChain %private %start %c2
           %copied = OpLoad %int %last
           %distance = OpPtrDiff %int %start %last
           %flat = OpPtrCastToGeneric %generic %given
           %initial = OpLoad %int %flat Aligned 4
           %is_same = OpPtrEqual %bool %start %last
           %same = OpSelect %int %is_same %c1 %c2
           %before = OpAtomicIAdd %int %counter %c1 %c0 %c3
           %after = OpAtomicLoad %int %counter %c1 %c0",
    results: &[
        ("%linked", 7),
        ("%size", 5),
        ("%copied", 6),
        ("%distance", -2),
        ("%initial", 9),
        ("%same", 2),
        ("%before", 0),
        ("%after", 3),
    ],
};

/// `%late` is laid out before the block that defines what it uses, as the translator leaves it.
pub const CONTROL: Kernel = Kernel {
    needs: "",
    notes: "%file = OpString \"control.cl\"",
    declarations: "%unary = OpTypeFunction %int %int",
    functions: "%twice = OpFunction %int DontInline %unary
                %n = OpFunctionParameter %int
                %only = OpLabel
                OpLine %file 3 9
                %doubled = OpIMul %int %n %c2
                OpReturnValue %doubled
                OpFunctionEnd",
    code: "%zero = OpLoad %int %out
           OpBranch %header
           %late = OpLabel
           %called = OpFunctionCall %int %twice %sum
           %wide = OpUConvert %long %called
           OpSwitch %wide %other 0x100000014 %other 20 %end
           %other = OpLabel
           OpBranch %end
           %header = OpLabel
           %i = OpPhi %int %zero %entry %step %header
           %total = OpPhi %int %zero %entry %sum %header
           %sum = OpIAdd %int %total %i
           %step = OpIAdd %int %i %c1
           %more = OpULessThan %bool %step %c5
           OpLoopMerge %late %header DontUnroll
           OpBranchConditional %more %header %late
           %end = OpLabel
           %chosen = OpPhi %int %c1 %late %c2 %other",
    results: &[("%called", 20), ("%chosen", 1)],
};

#[test]
fn arithmetic() {
    ARITHMETIC.check();
}

#[test]
fn composites() {
    COMPOSITES.check();
}

#[test]
fn memory() {
    MEMORY.check();
}

#[test]
fn control_flow() {
    CONTROL.check();
}

#[test]
fn untyped_pointers() {
    Kernel {
        needs: "OpCapability UntypedPointersKHR OpExtension \"SPV_KHR_untyped_pointers\"",
        declarations: "%any = OpTypeUntypedPointerKHR Function
                       %row = OpTypeArray %int %c3
                       %numbers = OpConstantComposite %row %c4 %c5 %c6",
        code: "%memory = OpUntypedVariableKHR %any Function %row %numbers
               %second = OpUntypedInBoundsAccessChainKHR %any %row %memory %c1
               %third = OpUntypedPtrAccessChainKHR %any %byte %second %c4
               %a = OpLoad %int %second
               %b = OpLoad %int %third
               %bytes = OpPtrDiff %int %third %memory",
        results: &[("%a", 5), ("%b", 6), ("%bytes", 8)],
        ..Kernel::default()
    }
    .check();
}

/// Compensated summation finds the error of a sum, which is zero to a driver that may reassociate.
#[test]
fn leave_to_fuse_is_no_leave_to_reassociate() {
    Kernel {
        declarations: "%huge = OpConstant %float 0x1p24",
        code: "%zero = OpLoad %int %out
               %one = OpIAdd %int %zero %c1
               %small = OpConvertSToF %float %one
               %large = OpFMul %float %huge %small
               %sum = OpFAdd %float %large %small
               %kept = OpFSub %float %sum %large
               %result = OpConvertFToS %int %kept",
        results: &[("%result", 0)],
        ..Kernel::default()
    }
    .check();
}

/// SYCL passes a struct by value, reaches it and the built-in variables through generic pointers, and has sub-groups.
#[test]
fn a_kernel_as_sycl_writes_it() {
    let module = Kernel {
        needs: "OpCapability Groups",
        notes: "OpEntryPoint Kernel %front \"scale\" %id
                OpDecorate %scale LinkageAttributes \"scale\" LinkOnceODR
                OpDecorate %id BuiltIn GlobalInvocationId
                OpDecorate %id LinkageAttributes \"__spirv_BuiltInGlobalInvocationId\" Import
                OpDecorate %outer FuncParamAttr ByVal
                OpDecorate %inner FuncParamAttr ByVal",
        declarations: "%to_ids = OpTypePointer CrossWorkgroup %long3
                       %any_ids = OpTypePointer Generic %long3
                       %any_long = OpTypePointer Generic %long
                       %id = OpVariable %to_ids CrossWorkgroup
                       %captures = OpTypeStruct %byte %int
                       %by_value = OpTypePointer Function %captures
                       %any_captures = OpTypePointer Generic %captures
                       %takes_both = OpTypeFunction %void %global %by_value",
        functions: "%scale = OpFunction %void None %takes_both
                    %data = OpFunctionParameter %global
                    %inner = OpFunctionParameter %by_value
                    %start = OpLabel
                    %ids = OpPtrCastToGeneric %any_ids %id
                    %to_x = OpInBoundsPtrAccessChain %any_long %ids %c0 %c0
                    %x = OpLoad %long %to_x Aligned 32
                    %this = OpPtrCastToGeneric %any_captures %inner
                    %to_factor = OpInBoundsPtrAccessChain %generic %this %c0 %c1
                    %factor = OpLoad %int %to_factor
                    %flat = OpPtrCastToGeneric %generic %data
                    %own = OpInBoundsPtrAccessChain %generic %flat %x
                    %old = OpLoad %int %own
                    %largest = OpGroupSMax %int %c3 Reduce %old
                    %sum = OpIAdd %int %old %largest
                    %new = OpIMul %int %sum %factor
                    OpStore %own %new
                    OpReturn OpFunctionEnd
                    %front = OpFunction %void None %takes_both
                    %buffer = OpFunctionParameter %global
                    %outer = OpFunctionParameter %by_value
                    %forward = OpLabel
                    %nothing = OpFunctionCall %void %scale %buffer %outer
                    OpReturn OpFunctionEnd",
        ..Kernel::default()
    };
    let physical = (lavapipe(), for_vulkan(&Options::default(), Pointers::Physical));
    for (device, options) in targets(&Options::default()).into_iter().chain([physical]) {
        let program = device.load(&compile(&module.bytes(), &options)).unwrap();
        let mut data = [1, 4, 2, 3];
        program.run("scale", Range::new([4]).local([4]), [Arg::buffer(&mut data), Arg::value([0, 10])]).unwrap();
        assert_eq!(data, [50, 80, 60, 70]);
    }
}

/// These kernels check OpenCL C's builtins, and report the line of the last check that held and of the last that failed.
#[test]
fn builtins_survive_a_module_of_our_own() {
    let sources = [
        (include_str!("../device/builtins/math.cl"), "-O2", 1),
        (include_str!("../device/builtins/convert.cl"), "-O2", 1),
        (include_str!("../device/builtins/memory.cl"), "-O0", 8),
        (include_str!("../device/builtins/generic.cl"), "-O0", 1),
        (include_str!("../device/builtins/atomic.cl"), "-O2", 8),
    ];
    for (source, level, size) in sources {
        let bitcode = clang(source, &["-cl-std=CL2.0", level, "-DCHECK(holds)=report[(holds) ? 0 : 1] = __LINE__"]);
        let module = bytes(&llspv::compile(&bitcode, &Options::default()).unwrap());
        for (device, options) in targets(&Options::default()) {
            let program = device.load(&compile(&module, &options)).unwrap();
            let mut report = [0; 2];
            program
                .run("test", Range::new([size]).local([size]), [Arg::buffer(&mut report), Arg::buffer(&mut [0; 64])])
                .unwrap();
            assert!(report[0] != 0 && report[1] == 0, "{report:?} on {}, for\n{source}", device.info().name);
        }
    }
}
