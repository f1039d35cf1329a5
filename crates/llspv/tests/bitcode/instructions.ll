target triple = "spir64"
%Pair = type { i8, [2 x float] }
@bytes = addrspace(2) constant [3 x i8] c"ab\00", align 1
@shorts = internal addrspace(1) global [2 x i16] [i16 1, i16 -1], section "mine", align 64
@wide = weak_odr global i128 u0x00000000000000010000000000000002
@pair = private externally_initialized global %Pair { i8 -128, [2 x float] [float 1.5, float -0.0] }
@inner = global ptr getelementptr inbounds (%Pair, ptr @pair, i64 0, i32 1, i64 1)
@distance = global i64 sub (i64 ptrtoint (ptr @inner to i64), i64 -9223372036854775808)
@missing = external thread_local global <2 x i1>
@other = internal alias i128, ptr @wide
declare i32 @print(ptr nocapture readonly, ...) nounwind "key"="value"
declare void @pass(ptr sret(%Pair) align 4, ptr byval(%Pair), ptr dereferenceable(8), i8 signext)

define i32 @integers(i32 %0, i32 %1) {
2:
  %3 = add nuw i32 %0, %1
  %4 = sub nsw i32 %3, 1
  %5 = mul i32 %4, -2
  %6 = udiv exact i32 %5, %1
  %7 = sdiv i32 %6, %1
  %8 = urem i32 %7, %1
  %9 = srem i32 %8, %1
  %10 = shl nuw nsw i32 %9, %1
  %11 = lshr i32 %10, %1
  %12 = ashr exact i32 %11, %1
  %13 = and i32 %12, %1
  %14 = or disjoint i32 %13, %1
  %15 = xor i32 %14, undef
  %16 = icmp sle i32 %15, poison
  %17 = select i1 %16, i32 %15, i32 0
  %18 = trunc nsw i32 %17 to i7
  %19 = zext nneg i7 %18 to i16
  %20 = sext i16 %19 to i32
  %21 = freeze i32 %20
  ret i32 %21
}

define i1 @floats(float %0, i32 %1) {
2:
  %3 = fneg nnan float %0
  %4 = fadd fast float %3, 2.0
  %5 = fsub ninf float %4, %0
  %6 = fmul contract float %5, %0
  %7 = fdiv arcp afn float %6, %0
  %8 = frem nsz float %7, %0
  %9 = fpext float %8 to double
  %10 = fptrunc double %9 to half
  %11 = fptoui half %10 to i8
  %12 = uitofp i8 %11 to bfloat
  %13 = fptosi bfloat %12 to i64
  %14 = sitofp i64 %13 to float
  %15 = bitcast i32 %1 to float
  %16 = fcmp reassoc ult float %14, %15
  ret i1 %16
}

define <3 x i1> @composites(<2 x i32> %0, %Pair %1, ptr %2) {
3:
  %4 = extractelement <2 x i32> %0, i64 1
  %5 = insertelement <2 x i32> <i32 3, i32 4>, i32 %4, i8 0
  %6 = shufflevector <2 x i32> %5, <2 x i32> %0, <3 x i32> <i32 3, i32 poison, i32 0>
  %7 = extractvalue %Pair %1, 1, 0
  %8 = insertvalue %Pair zeroinitializer, float %7, 1, 1
  %9 = getelementptr float, ptr %2, <3 x i32> %6
  %10 = icmp ne <3 x ptr> %9, zeroinitializer
  ret <3 x i1> %10
}

define spir_kernel void @memory(ptr addrspace(1) noalias %0, i32 %1) {
2:
  %3 = alloca %Pair, align 4
  %4 = alloca i8, i32 %1, align 2147483648, addrspace(5)
  %5 = addrspacecast ptr addrspace(1) %0 to ptr addrspace(4)
  %6 = ptrtoint ptr addrspace(4) %5 to i64
  %7 = inttoptr i64 %6 to ptr
  %8 = load volatile i32, ptr %7, align 1
  store i32 %8, ptr %3, align 4
  %9 = load atomic i32, ptr %7 syncscope("workgroup") acquire, align 4
  store atomic volatile i32 %9, ptr %7 syncscope("singlethread") release, align 8
  %10 = atomicrmw umin ptr %7, i32 %9 syncscope("device") monotonic, align 4
  %11 = cmpxchg volatile ptr %7, i32 %10, i32 1 acq_rel monotonic, align 16
  fence syncscope("subgroup") seq_cst
  %12 = call i32 @print(ptr null, i32 %1, double 0.5) nounwind
  call void @pass(ptr sret(%Pair) %3, ptr byval(%Pair) %3, ptr %3, i8 signext 1)
  ret void
}

define i32 @control(i32 %0, i1 %1) {
2:
  br label %7
3:
  %4 = phi i32 [ %8, %7 ], [ %5, %3 ]
  %5 = add i32 %8, %4
  br i1 %1, label %3, label %6
6:
  ret i32 %8
7:
  %8 = mul i32 %0, %0
  switch i32 %8, label %3 [ i32 -1, label %6 i32 2, label %9 ]
9:
  unreachable
}
