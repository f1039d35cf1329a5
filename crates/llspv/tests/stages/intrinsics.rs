//! The value of each `llvm.spv.*` intrinsic in four threads. They are written as IR, since clang 22 lacks many.

use llspv_testkit::job;

use crate::{PUT, assembly, compile, compile_with, shader};

/// Code that sets `%r`, and what that is in each thread. It has `%i`, which is -1, 0, 1 and 2, and that as a `float %f`.
/// A `float %x` stands for eight times itself, rounded.
type Case = (&'static str, [i32; 4]);

fn module(cases: &[Case]) -> String {
    let mut functions = String::from(PUT);
    let mut calls = String::from("%id = call i32 @llvm.spv.thread.id.i32(i32 0)\n");
    for (number, (code, _)) in cases.iter().enumerate() {
        let rounding = "%eighths = fmul float %x, 8.0; %whole = call float @llvm.roundeven.f32(float %eighths)
                        %r = fptosi float %whole to i32";
        let result = match code {
            _ if code.contains("%x =") => rounding,
            _ if code.contains("%b =") => "%r = zext i1 %b to i32",
            _ => "",
        };
        let function = format!(
            "define void @case{number}(i32 %id) {{
               %i = sub i32 %id, 1; %f = sitofp i32 %i to float; %odd = trunc i32 %id to i1
               {code}; {result}
               %at = add i32 %id, {}; call void @put(i32 %at, i32 %r); ret void
             }}\n",
            4 * number
        );
        functions += &function.replace(';', "\n").replace("@.", "@llvm.spv.");
        calls += &format!("call void @case{number}(i32 %id)\n");
    }
    shader("compute", &functions, &calls)
}

#[track_caller]
fn check(cases: &[Case]) {
    let plain = ["--target=vulkan1.1", "--without=int8,int16,int64,float16"];
    for words in [compile(module(cases)), compile_with(module(cases), &plain, "vulkan1.1")] {
        let done = job().storage(0, &vec![0i32; 4 * cases.len()]).dispatch(&words, [1; 3]).unwrap();
        for ((code, expected), got) in cases.iter().zip(done.read::<i32>(0).chunks(4)) {
            assert_eq!(got, expected, "{code}");
        }
    }
}

#[test]
#[rustfmt::skip]
fn integers() {
    check(&[
        ("%r = call i32 @.sign.i32(i32 %i)", [-1, 0, 1, 1]),
        ("%r = call i32 @.firstbitlow.i32(i32 %i)", [0, -1, 0, 1]),
        ("%r = call i32 @.firstbituhigh.i32(i32 %i)", [31, -1, 0, 1]),
        ("%n = mul i32 %i, 5; %r = call i32 @.firstbitshigh.i32(i32 %n)", [2, -1, 2, 3]),
        ("%n = trunc i32 %i to i16; %r = call i32 @.firstbituhigh.i16(i16 %n)", [15, -1, 0, 1]),
        ("%n = sext i32 %i to i64; %m = shl i64 %n, 40; %r = call i32 @.firstbitlow.i64(i64 %m)", [40, -1, 40, 41]),
        ("%n = sext i32 %i to i64; %m = shl i64 %n, 40; %r = call i32 @.firstbitshigh.i64(i64 %m)", [39, -1, 40, 41]),
        ("%r = call i32 @.sclamp.i32(i32 %i, i32 0, i32 1)", [0, 0, 1, 1]),
        ("%r = call i32 @.uclamp.i32(i32 %i, i32 0, i32 1)", [1, 0, 1, 1]),
        ("%v = insertelement <2 x i32> <i32 0, i32 3>, i32 %i, i32 0
          %r = call i32 @.sdot.v2i32(<2 x i32> %v, <2 x i32> <i32 5, i32 -1>)", [-8, -3, 2, 7]),
        ("%r = call i32 @.dot4add.i8packed(i32 100, i32 %i, i32 33489155)", [96, 100, 103, 106]),
        ("%r = call i32 @.dot4add.u8packed(i32 100, i32 %i, i32 33489155)", [66400, 100, 103, 106]),
        ("%v = insertelement <6 x i32> splat (i32 1), i32 %i, i32 5; %b = call i1 @.all.v6i32(<6 x i32> %v)", [1, 0, 1, 1]),
        ("%v = insertelement <2 x float> <float 0.0, float -0.0>, float %f, i32 0
          %b = call i1 @.any.v2f32(<2 x float> %v)", [1, 0, 1, 1]),
    ]);
}

#[test]
#[rustfmt::skip]
fn floats() {
    check(&[
        ("%r = call i32 @.sign.f32(float %f)", [-1, 0, 1, 1]),
        ("%q = fmul float %f, 0.75; %x = call float @.frac.f32(float %q)", [2, 0, 6, 4]),
        ("%q = fmul float %f, 0.75; %x = call float @.saturate.f32(float %q)", [0, 0, 6, 8]),
        ("%q = fdiv float %f, %f; %x = call float @.saturate.f32(float %q)", [8, 0, 8, 8]),
        ("%x = call float @.lerp.f32(float 1.0, float 3.0, float %f)", [-8, 8, 24, 40]),
        ("%x = call float @.step.f32(float 1.0, float %f)", [0, 0, 8, 8]),
        ("%x = call float @.smoothstep.f32(float 0.0, float 2.0, float %f)", [0, 0, 4, 8]),
        ("%x = frem float %f, 0.75", [-2, 0, 2, 4]),
        ("%q = fdiv float 1.0, %f; %b = call i1 @.isfinite.f32(float %q)", [1, 0, 1, 1]),
        ("%q = fdiv float 1.0, %f; %b = call i1 @.isinf.f32(float %q)", [0, 1, 0, 0]),
        ("%b = call i1 @.isnormal.f32(float %f)", [1, 0, 1, 1]),
        ("%v = insertelement <2 x float> <float 0.0, float 1.0>, float %f, i32 0
          %x = call float @.distance.v2f32(<2 x float> %v, <2 x float> <float 2.0, float 5.0>)", [40, 36, 33, 32]),
        ("%x = call float @.faceforward.f32(float 2.0, float %f, float 1.0)", [16, -16, -16, -16]),
        ("%x = call float @.reflect.f32(float %f, float 1.0)", [8, 0, -8, -16]),
        ("%v = call <2 x float> @.refract.v2f32.f32(<2 x float> <float 0.0, float -1.0>, <2 x float> <float 0.0, float 1.0>, float %f)
          %x = extractelement <2 x float> %v, i32 1", [-8, -8, -8, -8]),
        ("%v = insertelement <2 x float> zeroinitializer, float %f, i32 0
          %r = call i32 @.packhalf2x16.i32.v2f32(<2 x float> %v)", [0xbc00, 0, 0x3c00, 0x4000]),
        ("%n = shl i32 %id, 26; %m = or i32 %n, 1073741824; %v = call <2 x float> @.unpackhalf2x16.v2f32(i32 %m)
          %x = extractelement <2 x float> %v, i32 1", [16, 32, 64, 128]),
        ("%v = insertelement <6 x float> <float 1.0, float 2.0, float 3.0, float 4.0, float 5.0, float 0.0>, float %f, i32 5
          %t = call <6 x float> @llvm.matrix.transpose.v6f32(<6 x float> %v, i32 2, i32 3)
          %p = call <4 x float> @llvm.matrix.multiply.v4f32.v6f32.v6f32(<6 x float> %v, <6 x float> %t, i32 2, i32 3, i32 2)
          %x = extractelement <4 x float> %p, i32 1", [72, 112, 152, 192]),
    ]);
}

#[test]
#[rustfmt::skip]
fn waves() {
    check(&[
        ("%r = call i32 @.wave.reduce.sum.i32(i32 %i)", [2; 4]),
        ("%n = add i32 %id, 1; %r = call i32 @.wave.product.i32(i32 %n)", [24; 4]),
        ("%q = fadd float %f, 0.5; %x = call float @.wave.product.f32(float %q)", [-8; 4]),
        ("%r = call i32 @.wave.reduce.min.i32(i32 %i)", [-1; 4]),
        ("%r = call i32 @.wave.reduce.umin.i32(i32 %i)", [0; 4]),
        ("%r = call i32 @.wave.reduce.max.i32(i32 %i)", [2; 4]),
        ("%r = call i32 @.wave.reduce.umax.i32(i32 %i)", [-1; 4]),
        ("%n = trunc i32 %i to i16; %m = call i16 @.wave.reduce.umax.i16(i16 %n); %r = zext i16 %m to i32", [0xffff; 4]),
        ("%n = zext i32 %i to i64; %m = call i64 @.wave.reduce.sum.i64(i64 %n); %h = lshr i64 %m, 32; %r = trunc i64 %h to i32", [1; 4]),
        ("%h = fptrunc float %f to half; %m = call half @.wave.reduce.max.f16(half %h); %x = fpext half %m to float", [16; 4]),
        ("%r = call i32 @.wave.reduce.xor.i32(i32 %i)", [!3; 4]),
        ("%r = call i32 @.wave.reduce.or.i32(i32 %id)", [3; 4]),
        ("%b = call i1 @.wave.reduce.and.i1(i1 %odd)", [0; 4]),
        ("%r = call i32 @.wave.prefix.sum.i32(i32 %i)", [0, -1, -1, 0]),
        ("%q = fadd float %f, 3.0; %x = call float @.wave.prefix.product.f32(float %q)", [8, 16, 48, 192]),
        ("%r = call i32 @.wave.active.countbits(i1 %odd)", [2; 4]),
        ("%r = call i32 @.subgroup.prefix.bit.count(i1 %odd)", [0, 0, 1, 1]),
        ("%v = call <4 x i32> @.subgroup.ballot(i1 %odd); %r = extractelement <4 x i32> %v, i32 0", [10; 4]),
        ("%b = call i1 @.wave.is.first.lane()", [1, 0, 0, 0]),
        ("%b = call i1 @.wave.all(i1 %odd)", [0; 4]),
        ("%b = call i1 @.wave.any(i1 %odd)", [1; 4]),
        ("%v = insertelement <2 x i32> zeroinitializer, i32 %i, i32 0; %e = call <2 x i1> @.wave.all.equal.v2i32(<2 x i32> %v)
          %n = bitcast <2 x i1> %e to i2; %r = zext i2 %n to i32", [2; 4]),
        ("%n = xor i32 %id, 3; %r = call i32 @.wave.readlane.i32(i32 %i, i32 %n)", [2, 1, 0, -1]),
        ("%b = call i1 @.wave.readlane.i1(i1 %odd, i32 1)", [1; 4]),
        ("%r = call i32 @.quad.read.across.x.i32(i32 %i)", [0, -1, 2, 1]),
        ("%x = call float @.quad.read.across.y.f32(float %f)", [8, 16, -8, 0]),
        ("%b = call i1 @.quad.read.across.diagonal.i1(i1 %odd)", [1, 0, 1, 0]),
    ]);
}

#[test]
#[rustfmt::skip]
fn threads() {
    check(&[
        ("%r = call i32 @.workgroup.size.i32(i32 0)", [4; 4]),
        ("%r = call i32 @.num.workgroups.i32(i32 1)", [1; 4]),
        ("%r = call i32 @.global.size.i32(i32 0)", [4; 4]),
        ("%r = call i32 @.global.offset.i32(i32 0)", [0; 4]),
        ("%r = call i32 @.num.subgroups()", [1; 4]),
        ("%r = call i32 @.subgroup.id()", [0; 4]),
        ("%r = call i32 @.subgroup.local.invocation.id()", [0, 1, 2, 3]),
        ("%n = call i32 @.subgroup.size(); %m = call i32 @.subgroup.max.size(); %b = icmp eq i32 %n, %m", [1; 4]),
        ("%b = call i1 @.named.boolean.spec.constant(i32 3, i1 true, metadata !\"fast\")", [1; 4]),
    ]);
}

#[test]
fn each_barrier_orders_its_own_memory() {
    // Scopes are 1 for the device and 2 for the group. Semantics are 8 for the order, 64 for buffers, 256 for
    // `groupshared` and 2048 for images.
    for (memory, operands) in
        [("group", "%uint_2 %uint_264"), ("device", "%uint_1 %uint_2376"), ("all", "%uint_1 %uint_2376")]
    {
        let code = format!(
            "call void @llvm.spv.{memory}.memory.barrier()\ncall void @llvm.spv.{memory}.memory.barrier.with.group.sync()"
        );
        let text = assembly(&compile(shader("compute", "", &code)));
        assert!(text.contains(&format!("OpMemoryBarrier {operands}")), "{text}");
        assert!(text.contains(&format!("OpControlBarrier %uint_2 {operands}")), "{text}");
    }
}

#[test]
fn a_compute_shader_has_derivatives_if_its_threads_form_quads() {
    let code = "%id = call i32 @llvm.spv.flattened.thread.id.in.group()
                %x = uitofp i32 %id to float
                %d = call float @llvm.spv.ddy.fine.f32(float %x)
                %r = fptoui float %d to i32
                call void @put(i32 %id, i32 %r)";
    let module = |size: &str| shader("compute", PUT, code).replace("4,1,1", size);
    assert!(assembly(&compile(module("8,1,1"))).contains("DerivativeGroupLinear"));
    assert!(assembly(&compile(module("4,2,1"))).contains("DerivativeGroupQuads"));
    let error = llspv::compile(module("3,2,1").as_bytes(), &llspv::Options::default()).unwrap_err();
    assert!(error.message().contains("numthreads"), "{error}");
}

#[test]
fn an_abort_ends_its_block() {
    let ir = shader("compute", "", "call void @llvm.spv.abort.i32(i32 7)");
    let text = assembly(&llspv::compile(ir.as_bytes(), &llspv::Options::default()).unwrap());
    assert!(text.contains("OpAbortKHR %uint %uint_7") && !text.contains("OpReturn"), "{text}");
}
