; options: --spirv-ext=+SPV_INTEL_fpga_memory_attributes,+SPV_INTEL_cache_controls,+SPV_INTEL_fpga_reg,+SPV_GOOGLE_hlsl_functionality1
; A variable and a field take the decorations of declarations. Those of accesses get a pointer of their own.
target triple = "spir64"

%pair = type { i32, float }

@banks = private addrspace(1) constant [17 x i8] c"{5827:\224\22}{5831}\00", section "llvm.metadata"
@register = private addrspace(1) constant [13 x i8] c"{register:1}\00", section "llvm.metadata"
@cached = private addrspace(1) constant [13 x i8] c"{6442:\220,1\22}\00", section "llvm.metadata"
@stage = private addrspace(1) constant [25 x i8] c"__builtin_intel_fpga_reg\00", section "llvm.metadata"
@hot = private addrspace(1) constant [4 x i8] c"hot\00", section "llvm.metadata"

@table = addrspace(1) global [4 x i32] zeroinitializer
@llvm.global.annotations = appending global [2 x { ptr addrspace(1), ptr addrspace(1) }] [
  { ptr addrspace(1), ptr addrspace(1) } { ptr addrspace(1) @table, ptr addrspace(1) @banks },
  { ptr addrspace(1), ptr addrspace(1) } { ptr addrspace(1) @table, ptr addrspace(1) @hot }
], section "llvm.metadata"

define spir_kernel void @annotated(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %slot = alloca %pair, align 4
  call void @llvm.var.annotation.p0.p1(ptr %slot, ptr addrspace(1) @banks, ptr addrspace(1) null, i32 0, ptr addrspace(1) null)
  %field = getelementptr inbounds %pair, ptr %slot, i32 0, i32 1
  %once = call ptr @llvm.ptr.annotation.p0.p1(ptr %field, ptr addrspace(1) @register, ptr addrspace(1) null, i32 0, ptr addrspace(1) null)
  %twice = call ptr @llvm.ptr.annotation.p0.p1(ptr %field, ptr addrspace(1) @register, ptr addrspace(1) null, i32 0, ptr addrspace(1) null)
  store float 1.0, ptr %twice, align 4
  %near = call ptr addrspace(1) @llvm.ptr.annotation.p1.p1(ptr addrspace(1) %in, ptr addrspace(1) @cached, ptr addrspace(1) null, i32 0, ptr addrspace(1) null)
  %x = load i32, ptr addrspace(1) %near, align 4
  %staged = call i32 @llvm.annotation.i32.p1(i32 %x, ptr addrspace(1) @stage, ptr addrspace(1) null, i32 0)
  store i32 %staged, ptr addrspace(1) %out, align 4, !spirv.DecorationCacheControlINTEL !0
  call spir_func void @consume(ptr addrspace(1) %in, ptr addrspace(1) %out), !spirv.DecorationCacheControlINTEL !0
  ret void
}

declare spir_func void @consume(ptr addrspace(1), ptr addrspace(1))
declare void @llvm.var.annotation.p0.p1(ptr, ptr addrspace(1), ptr addrspace(1), i32, ptr addrspace(1))
declare ptr @llvm.ptr.annotation.p0.p1(ptr, ptr addrspace(1), ptr addrspace(1), i32, ptr addrspace(1))
declare ptr addrspace(1) @llvm.ptr.annotation.p1.p1(ptr addrspace(1), ptr addrspace(1), ptr addrspace(1), i32, ptr addrspace(1))
declare i32 @llvm.annotation.i32.p1(i32, ptr addrspace(1), ptr addrspace(1), i32)

!0 = !{!1, !2}
!1 = !{i32 6443, i32 0, i32 2, i32 1}
!2 = !{i32 6443, i32 1, i32 3, i32 1}
