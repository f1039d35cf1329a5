; options: --spirv-ext=+SPV_INTEL_usm_storage_classes
; Loads and stores keep the storage classes of USM. Atomics and builtins take only global memory as a whole.
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(5) %device, ptr addrspace(6) %host, ptr addrspace(3) %local) {
  %x = load i32, ptr addrspace(5) %device
  %old = atomicrmw add ptr addrspace(6) %host, i32 %x monotonic
  %pair = call spir_func <2 x i32> @_Z6vload2mPU3AS5Ki(i64 0, ptr addrspace(5) %device)
  %generic = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %event = call spir_func target("spirv.Event") @_Z21async_work_group_copyPU3AS4vPU3AS6Kvm9ocl_event(ptr addrspace(4) %generic, ptr addrspace(6) %host, i64 8, target("spirv.Event") zeroinitializer)
  ret void
}

declare spir_func <2 x i32> @_Z6vload2mPU3AS5Ki(i64, ptr addrspace(5))
declare spir_func target("spirv.Event") @_Z21async_work_group_copyPU3AS4vPU3AS6Kvm9ocl_event(ptr addrspace(4), ptr addrspace(6), i64, target("spirv.Event"))
