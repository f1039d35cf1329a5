; What clang makes of this OpenCL C, without its attributes. Press Run.
;
;   kernel void draw(global uchar4 *pixels) {
;     int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
;     float2 z = (float2)(x - width / 2, y - height / 2) * (3.2f / width);
;     int steps = 0;
;     for (; steps < 200 && dot(z, z) < 64; steps++)
;       z = (float2)(z.x * z.x - z.y * z.y - 0.79f, 2 * z.x * z.y + 0.15f);
;     float depth = steps < 200 ? sqrt((steps + 3 - native_log2(native_log2(dot(z, z)))) / 200) : 0;
;     float4 colour = depth * (0.6f + 0.4f * native_cos(7 * depth + (float4)(2.6f, 1.7f, 0.6f, 0)));
;     pixels[y * width + x] = convert_uchar4_sat((float4)(colour.xyz * 440, 255));
;   }
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"

define spir_kernel void @draw(ptr addrspace(1) writeonly align 4 %pixels) {
entry:
  %call.i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %call1.i = call spir_func i64 @_Z13get_global_idj(i32 1)
  %call3.i = call spir_func i64 @_Z15get_global_sizej(i32 0)
  %call5.i = call spir_func i64 @_Z15get_global_sizej(i32 1)
  %0 = insertelement <2 x i64> poison, i64 %call.i, i64 0
  %1 = insertelement <2 x i64> %0, i64 %call1.i, i64 1
  %2 = trunc <2 x i64> %1 to <2 x i32>
  %3 = insertelement <2 x i64> poison, i64 %call3.i, i64 0
  %4 = insertelement <2 x i64> %3, i64 %call5.i, i64 1
  %5 = trunc <2 x i64> %4 to <2 x i32>
  %conv4.i = trunc i64 %call3.i to i32
  %6 = sdiv <2 x i32> %5, splat (i32 -2)
  %7 = add <2 x i32> %6, %2
  %8 = sitofp <2 x i32> %7 to <2 x float>
  %conv12.i = sitofp i32 %conv4.i to float
  %div13.i = fdiv float 0x40099999A0000000, %conv12.i, !fpmath !13
  %splat.splatinsert.i = insertelement <2 x float> poison, float %div13.i, i64 0
  %splat.splat.i = shufflevector <2 x float> %splat.splatinsert.i, <2 x float> poison, <2 x i32> zeroinitializer
  %mul.i = fmul <2 x float> %splat.splat.i, %8
  br label %land.rhs.i

land.rhs.i:
  %z.0.i4 = phi <2 x float> [ %mul.i, %entry ], [ %vecinit25.i, %for.body.i ]
  %steps.0.i3 = phi i32 [ 0, %entry ], [ %inc.i, %for.body.i ]
  %call15.i = call spir_func float @_Z3dotDv2_fS_(<2 x float> %z.0.i4, <2 x float> %z.0.i4)
  %cmp16.i = fcmp olt float %call15.i, 6.400000e+01
  br i1 %cmp16.i, label %for.body.i, label %cond.true.i

for.body.i:
  %9 = extractelement <2 x float> %z.0.i4, i64 0
  %10 = extractelement <2 x float> %z.0.i4, i64 1
  %11 = fneg float %10
  %neg.i = fmul float %10, %11
  %12 = call float @llvm.fmuladd.f32(float %9, float %9, float %neg.i)
  %sub21.i = fadd float %12, 0xBFE947AE20000000
  %vecinit22.i = insertelement <2 x float> poison, float %sub21.i, i64 0
  %mul23.i = fmul float %9, 2.000000e+00
  %13 = call float @llvm.fmuladd.f32(float %mul23.i, float %10, float 0x3FC3333340000000)
  %vecinit25.i = insertelement <2 x float> %vecinit22.i, float %13, i64 1
  %inc.i = add nuw nsw i32 %steps.0.i3, 1
  %cmp.i = icmp samesign ult i32 %steps.0.i3, 199
  br i1 %cmp.i, label %land.rhs.i, label %__clang_ocl_kern_imp_draw.exit

cond.true.i:
  %add.i = add nuw nsw i32 %steps.0.i3, 3
  %conv28.i = uitofp nneg i32 %add.i to float
  %call29.i = call spir_func float @_Z3dotDv2_fS_(<2 x float> %z.0.i4, <2 x float> %z.0.i4)
  %call30.i = call spir_func float @_Z11native_log2f(float %call29.i)
  %call31.i = call spir_func float @_Z11native_log2f(float %call30.i)
  %sub32.i = fsub float %conv28.i, %call31.i
  %div33.i = fdiv float %sub32.i, 2.000000e+02, !fpmath !13
  %call34.i = call spir_func float @_Z4sqrtf(float %div33.i), !fpmath !14
  br label %__clang_ocl_kern_imp_draw.exit

__clang_ocl_kern_imp_draw.exit:
  %cond.i = phi float [ %call34.i, %cond.true.i ], [ 0.000000e+00, %for.body.i ]
  %splat.splatinsert35.i = insertelement <4 x float> poison, float %cond.i, i64 0
  %mul37.i = fmul float %cond.i, 7.000000e+00
  %splat.splatinsert38.i = insertelement <4 x float> poison, float %mul37.i, i64 0
  %splat.splat39.i = shufflevector <4 x float> %splat.splatinsert38.i, <4 x float> poison, <4 x i32> zeroinitializer
  %add41.i = fadd <4 x float> %splat.splat39.i, <float 0x4004CCCCC0000000, float 0x3FFB333340000000, float 0x3FE3333340000000, float 0.000000e+00>
  %call42.i = call spir_func <4 x float> @_Z10native_cosDv4_f(<4 x float> %add41.i)
  %14 = call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %call42.i, <4 x float> splat (float 0x3FD99999A0000000), <4 x float> splat (float 0x3FE3333340000000))
  %15 = shufflevector <4 x float> %splat.splatinsert35.i, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 poison>
  %16 = fmul <4 x float> %15, %14
  %vecinit47.i = fmul <4 x float> %16, <float 4.400000e+02, float 4.400000e+02, float 4.400000e+02, float poison>
  %vecinit48.i = insertelement <4 x float> %vecinit47.i, float 2.550000e+02, i64 3
  %call49.i = call spir_func <4 x i8> @_Z18convert_uchar4_satDv4_f(<4 x float> %vecinit48.i)
  %17 = extractelement <2 x i32> %2, i64 1
  %mul50.i = mul nsw i32 %17, %conv4.i
  %18 = extractelement <2 x i32> %2, i64 0
  %add51.i = add nsw i32 %mul50.i, %18
  %idxprom.i = sext i32 %add51.i to i64
  %arrayidx.i = getelementptr inbounds <4 x i8>, ptr addrspace(1) %pixels, i64 %idxprom.i
  store <4 x i8> %call49.i, ptr addrspace(1) %arrayidx.i, align 4
  ret void
}

define spir_func void @__clang_ocl_kern_imp_draw(ptr addrspace(1) writeonly align 4 %pixels) {
entry:
  %call = call spir_func i64 @_Z13get_global_idj(i32 0)
  %call1 = call spir_func i64 @_Z13get_global_idj(i32 1)
  %call3 = call spir_func i64 @_Z15get_global_sizej(i32 0)
  %call5 = call spir_func i64 @_Z15get_global_sizej(i32 1)
  %0 = insertelement <2 x i64> poison, i64 %call, i64 0
  %1 = insertelement <2 x i64> %0, i64 %call1, i64 1
  %2 = trunc <2 x i64> %1 to <2 x i32>
  %3 = insertelement <2 x i64> poison, i64 %call3, i64 0
  %4 = insertelement <2 x i64> %3, i64 %call5, i64 1
  %5 = trunc <2 x i64> %4 to <2 x i32>
  %conv4 = trunc i64 %call3 to i32
  %6 = sdiv <2 x i32> %5, splat (i32 -2)
  %7 = add <2 x i32> %6, %2
  %8 = sitofp <2 x i32> %7 to <2 x float>
  %conv12 = sitofp i32 %conv4 to float
  %div13 = fdiv float 0x40099999A0000000, %conv12, !fpmath !13
  %splat.splatinsert = insertelement <2 x float> poison, float %div13, i64 0
  %splat.splat = shufflevector <2 x float> %splat.splatinsert, <2 x float> poison, <2 x i32> zeroinitializer
  %mul = fmul <2 x float> %splat.splat, %8
  br label %land.rhs

land.rhs:
  %z.072 = phi <2 x float> [ %mul, %entry ], [ %vecinit25, %for.body ]
  %steps.071 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %call15 = call spir_func float @_Z3dotDv2_fS_(<2 x float> %z.072, <2 x float> %z.072)
  %cmp16 = fcmp olt float %call15, 6.400000e+01
  br i1 %cmp16, label %for.body, label %cond.true

for.body:
  %9 = extractelement <2 x float> %z.072, i64 0
  %10 = extractelement <2 x float> %z.072, i64 1
  %11 = fneg float %10
  %neg = fmul float %10, %11
  %12 = call float @llvm.fmuladd.f32(float %9, float %9, float %neg)
  %sub21 = fadd float %12, 0xBFE947AE20000000
  %vecinit22 = insertelement <2 x float> poison, float %sub21, i64 0
  %mul23 = fmul float %9, 2.000000e+00
  %13 = call float @llvm.fmuladd.f32(float %mul23, float %10, float 0x3FC3333340000000)
  %vecinit25 = insertelement <2 x float> %vecinit22, float %13, i64 1
  %inc = add nuw nsw i32 %steps.071, 1
  %cmp = icmp samesign ult i32 %steps.071, 199
  br i1 %cmp, label %land.rhs, label %cond.end

cond.true:
  %add = add nuw nsw i32 %steps.071, 3
  %conv28 = uitofp nneg i32 %add to float
  %call29 = call spir_func float @_Z3dotDv2_fS_(<2 x float> %z.072, <2 x float> %z.072)
  %call30 = call spir_func float @_Z11native_log2f(float %call29)
  %call31 = call spir_func float @_Z11native_log2f(float %call30)
  %sub32 = fsub float %conv28, %call31
  %div33 = fdiv float %sub32, 2.000000e+02, !fpmath !13
  %call34 = call spir_func float @_Z4sqrtf(float %div33), !fpmath !14
  br label %cond.end

cond.end:
  %cond = phi float [ %call34, %cond.true ], [ 0.000000e+00, %for.body ]
  %splat.splatinsert35 = insertelement <4 x float> poison, float %cond, i64 0
  %mul37 = fmul float %cond, 7.000000e+00
  %splat.splatinsert38 = insertelement <4 x float> poison, float %mul37, i64 0
  %splat.splat39 = shufflevector <4 x float> %splat.splatinsert38, <4 x float> poison, <4 x i32> zeroinitializer
  %add41 = fadd <4 x float> %splat.splat39, <float 0x4004CCCCC0000000, float 0x3FFB333340000000, float 0x3FE3333340000000, float 0.000000e+00>
  %call42 = call spir_func <4 x float> @_Z10native_cosDv4_f(<4 x float> %add41)
  %14 = call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %call42, <4 x float> splat (float 0x3FD99999A0000000), <4 x float> splat (float 0x3FE3333340000000))
  %15 = shufflevector <4 x float> %splat.splatinsert35, <4 x float> poison, <4 x i32> <i32 0, i32 0, i32 0, i32 poison>
  %16 = fmul <4 x float> %15, %14
  %vecinit47 = fmul <4 x float> %16, <float 4.400000e+02, float 4.400000e+02, float 4.400000e+02, float poison>
  %vecinit48 = insertelement <4 x float> %vecinit47, float 2.550000e+02, i64 3
  %call49 = call spir_func <4 x i8> @_Z18convert_uchar4_satDv4_f(<4 x float> %vecinit48)
  %17 = extractelement <2 x i32> %2, i64 1
  %mul50 = mul nsw i32 %17, %conv4
  %18 = extractelement <2 x i32> %2, i64 0
  %add51 = add nsw i32 %mul50, %18
  %idxprom = sext i32 %add51 to i64
  %arrayidx = getelementptr inbounds <4 x i8>, ptr addrspace(1) %pixels, i64 %idxprom
  store <4 x i8> %call49, ptr addrspace(1) %arrayidx, align 4
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32)

declare spir_func i64 @_Z15get_global_sizej(i32)

declare spir_func float @_Z3dotDv2_fS_(<2 x float>, <2 x float>)

declare float @llvm.fmuladd.f32(float, float, float)

declare spir_func float @_Z4sqrtf(float)

declare spir_func float @_Z11native_log2f(float)

declare spir_func <4 x float> @_Z10native_cosDv4_f(<4 x float>)

declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>)

declare spir_func <4 x i8> @_Z18convert_uchar4_satDv4_f(<4 x float>)

!13 = !{float 2.500000e+00}
!14 = !{float 3.000000e+00}
