; All that the writers keep as it is. LLVM must make the same module of this file, and of what they write for it.
source_filename = "written.ll"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"

%pair = type { i32, <3 x float> }
%"packed one" = type <{ i8, i64 }>
%hidden = type opaque

@bytes = private addrspace(2) constant [4 x i8] c"a\22\FF\00", align 1
@words = addrspace(1) global [3 x i16] [i16 1, i16 -2, i16 3], section "data", !note !0 #0
@integers = weak_odr global { i1, i24, i64, i100, i128 } { i1 true, i24 -5, i64 -9223372036854775808, i100 -2, i128 18446744073709551615 }
@floats = linkonce_odr global { half, bfloat, [5 x float], <2 x double> } { half 0xH3C01, bfloat 0xRC040, [5 x float] [float 0x3FB99999A0000000, float -0.0, float 0x7FF4000020000000, float 0x36A0000000000000, float 2.5], <2 x double> <double 1.0e300, double undef> }
@wide = internal thread_local global { x86_fp80, fp128, fp128 } { x86_fp80 0xK4000C000000000000001, fp128 0xL00000000000000014000800000000000, fp128 0xL00000000000000070000000000000000 }
@addresses = externally_initialized global { ptr addrspace(4), i32, %"packed one" } { ptr addrspace(4) addrspacecast (ptr addrspace(1) getelementptr inbounds ([3 x i16], ptr addrspace(1) @words, i64 0, i64 2) to ptr addrspace(4)), i32 add (i32 ptrtoint (ptr @imported to i32), i32 4), %"packed one" <{ i8 1, i64 poison }> }
@imported = extern_weak global %hidden
@0 = internal global ptr @numbers
@other = alias i16, ptr addrspace(1) @words

declare !note !0 spir_func i32 @printf(ptr addrspace(2) noundef, ...) nounwind

define internal spir_func signext i8 @numbers(i32 %"a b", float, <4 x i32> %v) noinline "key"="value" {
  %2 = add nuw nsw i32 %"a b", 1
  %3 = sdiv exact i32 %2, -3
  %4 = fmul nnan contract float %0, 1.5, !fpmath !2
  %5 = fneg fast float %4
  %6 = fcmp nsz ult float %5, %0
  %7 = icmp sle i32 %3, 7
  %8 = select i1 %6, i1 %7, i1 false
  %9 = shufflevector <4 x i32> %v, <4 x i32> poison, <3 x i32> <i32 3, i32 poison, i32 0>
  %10 = insertelement <3 x i32> %9, i32 %3, i64 1
  %11 = sitofp <3 x i32> %10 to <3 x float>
  %12 = insertvalue %pair zeroinitializer, <3 x float> %11, 1
  %13 = extractvalue %pair %12, 0
  %14 = extractelement <3 x i32> %10, i32 %13
  %15 = freeze i32 %14
  %16 = call afn float @llvm.sqrt.f32(float %5)
  %17 = trunc i32 %15 to i8
  ret i8 %17
}

define spir_kernel void @memory(ptr addrspace(1) noalias align 8 dereferenceable(16) %p, ptr byval(%pair) %s, target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 1) %image, ptr %f) !note !0 {
  %1 = alloca %pair, align 4096
  %2 = getelementptr inbounds %pair, ptr %1, i64 0, i32 1
  %3 = load volatile i32, ptr addrspace(1) %p, align 2
  store atomic i32 %3, ptr addrspace(1) %p syncscope("workgroup") release, align 4
  %4 = load atomic i32, ptr addrspace(1) %p seq_cst, align 4
  %5 = atomicrmw volatile umax ptr addrspace(1) %p, i32 %4 syncscope("device") acq_rel, align 4
  %6 = cmpxchg ptr addrspace(1) %p, i32 %4, i32 %5 syncscope("singlethread") acquire monotonic, align 8
  fence syncscope("subgroup") acquire
  %7 = call spir_func i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @bytes, i32 %5, double 0.25)
  call spir_func void %f(ptr byval(%pair) %s) convergent
  %8 = call spir_func i32 asm sideeffect "nop", "=r,r"(i32 %7)
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  br label %9
9:
  %10 = phi i32 [ 0, %0 ], [ %11, %9 ], [ %11, %9 ], [ 1, %12 ], [ 1, %12 ]
  %11 = add i32 %10, 1
  switch i32 %11, label %12 [ i32 1, label %9  i32 -4, label %9  i32 9, label %13 ], !llvm.loop !1
12:
  br i1 true, label %9, label %9
13:
  unreachable
}

declare float @llvm.sqrt.f32(float)
declare void @llvm.experimental.noalias.scope.decl(metadata)

attributes #0 = { "place"="far" }

!a\20name = !{!0}
!0 = !{!"text", null, i64 3, ptr @memory, !{}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}}
!2 = !{float 2.5}
!3 = !{!4}
!4 = distinct !{!4, !5}
!5 = distinct !{!5}
